//! The events that a designer adds to clips, in a Clip Player's Marks.

use super::clip_set::ClipSet;
use dollworks_core::{animation::Mark, rig::names};
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};

/// An event of your own in a clip: a signal at one moment, or a range that begins and ends.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a109")]
#[visit(optional)]
#[non_exhaustive]
pub struct ClipMark {
    /// The name of the clip.
    pub clip: String,
    /// The name that the event is sent with. One that is called `strike` replaces the strikes that were
    /// found in the clip.
    pub name: String,
    /// When it comes, in seconds from the clip's start.
    #[reflect(min_value = 0.0, max_value = 600.0, step = 0.01)]
    pub time: f32,
    /// How many seconds it lasts, as a range. With 0 it is a signal.
    #[reflect(min_value = 0.0, max_value = 600.0, step = 0.01)]
    pub length: f32,
}

impl ClipMark {
    /// A signal at a time of a clip, in seconds.
    pub fn signal(clip: &str, name: &str, time: f32) -> Self {
        Self::range(clip, name, time..time)
    }

    /// A range between two times of a clip, in seconds.
    pub fn range(clip: &str, name: &str, seconds: std::ops::Range<f32>) -> Self {
        Self {
            clip: clip.into(),
            name: name.into(),
            time: seconds.start,
            length: seconds.end - seconds.start,
        }
    }

    /// Says what is wrong with it, on the body that has these clips.
    pub(super) fn check(&self, clip_set: &ClipSet) -> Result<(), String> {
        let Self {
            clip,
            name,
            time,
            length,
        } = self;
        let duration = clip_set.find(clip)?.duration_seconds();
        if (0.0..=duration).contains(time) && *length >= 0.0 {
            return Ok(());
        }
        Err(format!(
            "\"{name}\" has a Time of {time} and a Length of {length}. Use a Time from 0 to {duration:.2}, \
             where \"{clip}\" ends, and a Length of 0 or more."
        ))
    }
}

/// Those of the `marks` that are for the clip of this name.
pub(super) fn for_clip(marks: &[ClipMark], clip: &str) -> Vec<Mark> {
    marks
        .iter()
        .filter(|mark| names::key(&mark.clip) == names::key(clip) && mark.time.is_finite())
        .map(|mark| Mark {
            name: mark.name.clone(),
            time: mark.time,
            length: mark.length,
        })
        .collect()
}
