//! A clip's travel and its events, as `try` and the editor show them.

use super::{clip_set::ClipSet, footstep};
use crate::{
    math::{self, Vec3},
    skeleton::Skeleton,
};
use dollworks_core::animation::{Cue, FoundClip, Timeline};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::{
    collections::BTreeMap,
    fmt::{self, Display},
    ops::Range,
};

/// What a clip does on one body. Its text form has a line for its travel, and one for each event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClipSummary {
    /// How far it takes the character, in metres: X to its left, and Z ahead.
    pub travel: Vec3,
    /// How far it turns the character to its left, in degrees from -180 to 180.
    pub turn_degrees: f32,
    /// Its length, in seconds.
    pub seconds: f32,
    timeline: Timeline,
}

/// All the events of one name in a clip. Times are in seconds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EventTrack {
    /// The name of its signals and ranges, or the foot whose steps they are.
    pub name: String,
    /// When each of its signals or footsteps comes.
    pub signals: Vec<f32>,
    /// When each of its ranges begins and ends.
    pub ranges: Vec<Range<f32>>,
}

impl ClipSummary {
    /// Sums up a clip of the model at or under a node, or one of the library's.
    pub fn of_model(graph: &Graph, node: Handle<Node>, clip: &str) -> Option<Self> {
        let clip_set = ClipSet::new(graph, Skeleton::of_animated(graph, node).ok()?);
        let found = FoundClip {
            analysis: clip_set.analysis(clip).ok()?,
            marks: Vec::new(),
        };
        Some(Self::new(graph, &clip_set, found))
    }

    /// Its events, by their names.
    pub fn tracks(&self) -> Vec<EventTrack> {
        let mut tracks = BTreeMap::<String, EventTrack>::new();
        for timed in self.timeline.cues() {
            let name = match &timed.cue {
                Cue::Signal(name) | Cue::RangeStart(name) | Cue::RangeEnd(name) => name.clone(),
                Cue::Footstep(footfall) => format!("footstep, {}", footstep::foot_of(*footfall)),
            };
            let track = tracks.entry(name.clone()).or_default();
            track.name = name;
            match &timed.cue {
                Cue::Signal(_) | Cue::Footstep(_) => track.signals.push(timed.time),
                Cue::RangeStart(_) => track.ranges.push(timed.time..self.seconds),
                Cue::RangeEnd(_) => {
                    if let Some(range) = track.ranges.last_mut() {
                        range.end = timed.time;
                    }
                }
            }
        }
        tracks.into_values().collect()
    }

    pub(super) fn new(graph: &Graph, clip_set: &ClipSet, found: FoundClip) -> Self {
        let FoundClip { analysis, marks } = found;
        let whole_way = (analysis.root_motion.as_ref())
            .map(|root_motion| {
                root_motion
                    .path
                    .between(0.0, analysis.clip.duration_seconds())
            })
            .unwrap_or_default();
        let extracts_path = true;
        Self {
            travel: whole_way.translation.vector * math::scale(&clip_set.upright_to_world(graph)),
            turn_degrees: whole_way.rotation.scaled_axis().y.to_degrees(),
            seconds: analysis.clip.duration_seconds(),
            timeline: Timeline::new(&analysis, marks, extracts_path),
        }
    }
}

impl Display for ClipSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.travel == Vec3::zeros() && self.turn_degrees == 0.0 {
            writeln!(f, "Travel: none")?;
        } else {
            let side = |to_left: f32| if to_left < 0.0 { "right" } else { "left" };
            write!(
                f,
                "Travel: {:.2} m {}, {:.2} m to the {}",
                self.travel.z.abs(),
                if self.travel.z < 0.0 { "back" } else { "ahead" },
                self.travel.x.abs(),
                side(self.travel.x),
            )?;
            if self.turn_degrees != 0.0 {
                write!(
                    f,
                    ", turning {:.0}° to the {}",
                    self.turn_degrees.abs(),
                    side(self.turn_degrees)
                )?;
            }
            writeln!(f)?;
        }

        for timed in self.timeline.cues() {
            write!(f, "{:.2} s: ", timed.time)?;
            // A name may come from a file, so characters that a terminal would obey are escaped.
            match &timed.cue {
                Cue::Signal(name) => writeln!(f, "{}", name.escape_debug())?,
                Cue::RangeStart(name) => writeln!(f, "{} begins", name.escape_debug())?,
                Cue::RangeEnd(name) => writeln!(f, "{} ends", name.escape_debug())?,
                Cue::Footstep(footfall) => {
                    writeln!(f, "footstep, {}", footstep::foot_of(*footfall))?
                }
            }
        }
        Ok(())
    }
}
