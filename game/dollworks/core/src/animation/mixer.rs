//! The clips that a character has been told to play, with their times and their fades.
//!
//! A clip is started by its name, and [`Mixer::find_clips`] looks it up later, since its file may
//! still be loading. In each tick, [`Mixer::advance`] moves the clips on, [`Mixer::layers`]
//! gives what to blend, and [`Mixer::take_events`] what has happened.

use super::{
    active_clip::{ActiveClip, FoundClip, MixerEvent, Phase, ResolvedClip},
    clip_request::ClipRequest,
    layers::Layer,
    root_step::RootStep,
};
use crate::rig::Rig;

/// A group of clips in which a new one replaces the others. Later lanes cover earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    /// The clip that is named in the Clip field of the character's clip player.
    Setting,
    /// A clip for the whole body that the game has started.
    Action,
    /// Clips for a part of the body. A new one replaces only those for the same part.
    Overlay,
}

/// Keeps the playheads and the cross-fades of one character's clips.
#[derive(Default)]
pub struct Mixer {
    /// The oldest first.
    clips: Vec<ActiveClip>,
    /// What has happened since these were last taken.
    events: Vec<MixerEvent>,
    started_count: u64,
}

impl Mixer {
    /// Queues a clip, which begins once [`Self::find_clips`] has found it. `is_setting` puts it in
    /// [`Lane::Setting`]. Otherwise it is an overlay if it names a part, and an action if not.
    pub fn start(&mut self, request: ClipRequest, is_setting: bool) {
        let lane = if is_setting {
            Lane::Setting
        } else if request.part.is_none() {
            Lane::Action
        } else {
            Lane::Overlay
        };
        self.clips
            .push(ActiveClip::new(request, lane, self.started_count));
        self.started_count += 1;
    }

    /// Fades out the clips of a lane. With a `part`, it fades out only those started for that part.
    pub fn stop(&mut self, lane: Lane, part: Option<&str>) {
        for active in &mut self.clips {
            if active.lane == lane
                && part.is_none_or(|part| active.request.part.as_deref() == Some(part))
            {
                active.cut_short(Phase::FadingOut, &mut self.events);
            }
        }
    }

    /// Drops the clips of a lane with no fade.
    pub fn clear(&mut self, lane: Lane) {
        let any_part = None;
        self.stop(lane, any_part);
        self.clips.retain(|active| active.lane != lane);
    }

    /// Ends all open ranges, as the clips are about to stand still. They begin again when those go on.
    pub fn end_ranges(&mut self) {
        for active in &mut self.clips {
            active.end_ranges(&mut self.events);
        }
    }

    /// Sets the playback rate of each clip whose lane and name `is_selected` accepts, unless it is no number.
    pub fn set_speed(&mut self, is_selected: impl Fn(Lane, &str) -> bool, speed: f32) {
        for active in &mut self.clips {
            if speed.is_finite() && is_selected(active.lane, &active.request.clip) {
                active.request.speed = speed;
            }
        }
    }

    /// Moves the playhead of each clip whose lane and name `is_selected` accepts. The events and the root
    /// motion in between are skipped.
    pub fn set_time(&mut self, is_selected: impl Fn(Lane, &str) -> bool, seconds: f32) {
        for active in &mut self.clips {
            if is_selected(active.lane, &active.request.clip) {
                active.seek(seconds);
            }
        }
    }

    /// The names of the clips that have not ended, been stopped or been replaced.
    pub fn playing(&self) -> impl Iterator<Item = &str> {
        self.clips
            .iter()
            .filter(|active| active.phase == Phase::Playing)
            .map(|active| active.request.clip.as_str())
    }

    /// Makes [`Self::find_clips`] look every clip up again, after the body or its clip files have
    /// changed. Playheads and fades are kept.
    pub fn forget_clips(&mut self) {
        for active in &mut self.clips {
            active.resolved = None;
        }
    }

    /// Looks up the clips that are not yet found. It drops each that cannot play, and returns the
    /// reasons.
    ///
    /// While files are `loading`, no clip is dropped, and a new one waits unless it is in
    /// [`Lane::Setting`]. `is_bare` says that no other animation lies under the mixer's, so the
    /// first clip of that lane needs no fade.
    pub fn find_clips(
        &mut self,
        rig: &Rig,
        find_clip: impl Fn(&str) -> Result<FoundClip, String>,
        loading: bool,
        is_bare: bool,
    ) -> Vec<String> {
        let mut reasons = Vec::new();
        let mut index = 0;
        while let Some(active) = self.clips.get(index) {
            let waits_for_files = loading && !active.has_begun() && active.lane != Lane::Setting;
            if active.resolved.is_some() || waits_for_files {
                index += 1;
                continue;
            }
            match ResolvedClip::new(active, rig, &find_clip) {
                Ok(resolved) => self.activate(index, resolved, is_bare),
                Err(_) if loading => {}
                Err(reason) => {
                    reasons.push(reason);
                    let mut refused = self.clips.remove(index);
                    refused.cut_short(Phase::FadingOut, &mut self.events);
                    continue;
                }
            }
            index += 1;
        }
        reasons
    }

    /// Gives the clip at `index` its data. If it is only now beginning, it replaces the older
    /// clips of its lane and part.
    fn activate(&mut self, index: usize, resolved: ResolvedClip, is_bare: bool) {
        let (older, [active, ..]) = self.clips.split_at_mut(index) else {
            return;
        };

        if !active.has_begun() && active.phase == Phase::Playing {
            for other in older.iter_mut() {
                if other.is_showing_on(active.lane, resolved.part) {
                    other.make_way_for(active, &mut self.events);
                }
            }
            let skips_fade = is_bare
                && active.lane == Lane::Setting
                && older.iter().all(|other| other.lane != active.lane);
            active.weight = if skips_fade { 1.0 } else { 0.0 };
        }

        active.begin_or_go_on(resolved);
    }

    /// Moves every clip on by `dt` seconds, and returns the root motion of the whole body's clip.
    pub fn advance(&mut self, dt: f32) -> Option<RootStep> {
        let on_legs = self.topmost_on_legs();
        let has_action =
            (self.clips.iter()).any(|active| active.lane == Lane::Action && active.covers_legs());
        let mut root_step = None;
        for (index, active) in self.clips.iter_mut().enumerate() {
            let sends_footsteps = on_legs == Some(index);
            let mut events = Vec::new();
            root_step = active
                .advance(dt, sends_footsteps, &mut events)
                .or(root_step);
            if has_action && active.lane == Lane::Setting {
                // A blow that does not show must hit nobody.
                events.retain(|event| !matches!(event, MixerEvent::Swing(_)));
            }
            self.events.append(&mut events);
        }

        for lane in [Lane::Setting, Lane::Action] {
            self.retire_replaced(lane);
        }
        self.clips
            .retain(|active| active.phase != Phase::FadingOut || active.weight > 0.0);
        root_step
    }

    /// Returns what has happened since the last call, the earliest first.
    pub fn take_events(&mut self) -> Vec<MixerEvent> {
        std::mem::take(&mut self.events)
    }

    /// Whether a clip has the legs, so that the steps of what lies under the mixer do not show.
    pub fn covers_legs(&self) -> bool {
        self.topmost_on_legs().is_some()
    }

    /// The index of the clip whose footsteps show.
    fn topmost_on_legs(&self) -> Option<usize> {
        (0..self.clips.len())
            .filter(|&index| self.clips[index].covers_legs())
            .max_by_key(|&index| self.clips[index].lane)
    }

    /// Ends the older clips of a lane: at once where a newer one hides them, and with a fade if
    /// the newest is fading out, which would otherwise uncover them.
    fn retire_replaced(&mut self, lane: Lane) {
        let Some(newest) = self
            .clips
            .iter()
            .rposition(|active| active.lane == lane && active.resolved.is_some())
        else {
            return;
        };
        let is_newest_fading_out = self.clips[newest].phase == Phase::FadingOut;
        let lowest_shown = self
            .clips
            .iter()
            .rposition(|active| active.lane == lane && active.weight >= 1.0)
            .unwrap_or(0);

        for (index, older) in self.clips[..newest].iter_mut().enumerate() {
            if older.lane != lane {
                continue;
            }
            if index < lowest_shown {
                older.cut_short(Phase::FadingOut, &mut self.events);
                older.weight = 0.0;
            } else if is_newest_fading_out {
                older.cut_short(Phase::FadingOut, &mut self.events);
            }
        }
    }

    /// The playhead of the newest clip whose lane and name `is_selected` accepts, in seconds. `None` if
    /// there is none, or it has yet to begin.
    pub fn time(&self, is_selected: impl Fn(Lane, &str) -> bool) -> Option<f32> {
        self.clips
            .iter()
            .rfind(|active| is_selected(active.lane, &active.request.clip))?
            .time()
    }

    /// How much of what lies under a lane its clips hide, from 0 to 1.
    pub fn coverage(&self, lane: Lane) -> f32 {
        1.0 - self
            .layers(lane)
            .map(|layer| 1.0 - layer.weight)
            .product::<f32>()
    }

    /// A layer for each clip of a lane that has been found, the lowest first.
    pub fn layers(&self, lane: Lane) -> impl Iterator<Item = Layer> {
        self.clips
            .iter()
            .filter(move |active| active.lane == lane)
            .filter_map(ActiveClip::layer)
    }
}
