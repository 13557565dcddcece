//! The clips that a character has been told to play, with their times and their fades.
//!
//! A clip is started by its name, and [`Mixer::find_clips`] looks it up later, since its file may
//! still be loading. In each tick, [`Mixer::advance`] moves the clips on and [`Mixer::layers`]
//! gives what to blend.

use super::{
    baked_clip::{BakedClip, MIN_SECONDS},
    layers::{Layer, Part},
};
use crate::{math, rig::Rig};
use std::sync::Arc;

/// The longest fade that a request may ask for.
const MAX_FADE_SECONDS: f32 = 3600.0;

/// A clip, and how to play it.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipRequest {
    /// The clip's name.
    pub clip: String,
    /// What happens at its end.
    pub ending: Ending,
    /// Its playback rate, where 1 is as it was made. Below 0 it plays backwards.
    pub speed: f32,
    /// The seconds that it takes to fade in and out.
    pub fade: f32,
    /// For an overlay: the role or the name of the topmost bone that it moves.
    pub part: Option<String>,
    /// How much of the clip is skipped as it begins, from 0 to 1.
    pub start_fraction: f32,
}

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It starts again.
    Loop,
    /// It fades back to what is under it.
    FadeOut,
    /// It stays in its last pose.
    Hold,
}

/// What has happened to a clip while time went on. Each has the name that the clip was started by.
#[derive(Debug, PartialEq)]
pub enum MixerEvent {
    /// A clip that plays once has reached its end.
    Ended(String),
    /// A clip has passed one of its signals.
    Signal {
        /// The clip's name.
        clip: String,
        /// The signal's name.
        signal: String,
    },
}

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

/// A clip that has been started, and has not yet faded out.
struct ActiveClip {
    request: ClipRequest,
    lane: Lane,
    /// `None` until the request's names have been looked up for the present body.
    resolved: Option<ResolvedClip>,
    /// The playhead, in seconds. `None` until the clip is first resolved. It survives a change of
    /// body, so the clip goes on from where it was.
    time: Option<f32>,
    /// How far it has faded in, from 0 to 1, before easing.
    weight: f32,
    phase: Phase,
}

/// What the names in a [`ClipRequest`] stand for on one body.
#[derive(Clone)]
struct ResolvedClip {
    clip: Arc<BakedClip>,
    part: Part,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Playing,
    /// It has ended, and stays in its last pose.
    Held,
    /// A newer clip is fading in over it, and it stays until that one hides it.
    Replaced,
    /// It is dropped once its weight is 0.
    FadingOut,
}

/// Keeps the playheads and the cross-fades of one character's clips.
#[derive(Default)]
pub struct Mixer {
    /// The oldest first.
    clips: Vec<ActiveClip>,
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
        self.clips.push(ActiveClip {
            request,
            lane,
            resolved: None,
            time: None,
            weight: 0.0,
            phase: Phase::Playing,
        });
    }

    /// Fades out the clips of a lane. With a `part`, it fades out only those started for that part.
    pub fn stop(&mut self, lane: Lane, part: Option<&str>) {
        for active in &mut self.clips {
            if active.lane == lane
                && part.is_none_or(|part| active.request.part.as_deref() == Some(part))
            {
                active.phase = Phase::FadingOut;
            }
        }
    }

    /// Drops the clips of a lane with no fade.
    pub fn clear(&mut self, lane: Lane) {
        self.clips.retain(|active| active.lane != lane);
    }

    /// Sets the playback rate of each clip whose lane and name `is_selected` accepts.
    pub fn set_speed(&mut self, is_selected: impl Fn(Lane, &str) -> bool, speed: f32) {
        for active in &mut self.clips {
            if is_selected(active.lane, &active.request.clip) {
                active.request.speed = speed;
            }
        }
    }

    /// Moves the playhead of each clip of a lane that has begun.
    pub fn set_time(&mut self, lane: Lane, seconds: f32) {
        for active in self.clips.iter_mut().filter(|active| active.lane == lane) {
            active.time = active.time.map(|_| seconds);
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
        find_clip: impl Fn(&str) -> Result<Arc<BakedClip>, String>,
        loading: bool,
        is_bare: bool,
    ) -> Vec<String> {
        let mut reasons = Vec::new();
        let mut index = 0;
        while let Some(active) = self.clips.get(index) {
            let waits_for_files = loading && active.time.is_none() && active.lane != Lane::Setting;
            if active.resolved.is_some() || waits_for_files {
                index += 1;
                continue;
            }
            match resolve(&active.request, rig, &find_clip) {
                Ok(resolved) => self.activate(index, resolved, is_bare),
                Err(_) if loading => {}
                Err(reason) => {
                    reasons.push(reason);
                    self.clips.remove(index);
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

        if active.time.is_none() && active.phase == Phase::Playing {
            for other in older.iter_mut() {
                if other.is_showing_on(active.lane, resolved.part) {
                    other.make_way_for(active);
                }
            }
            let skips_fade = is_bare
                && active.lane == Lane::Setting
                && older.iter().all(|other| other.lane != active.lane);
            active.weight = if skips_fade { 1.0 } else { 0.0 };
        }

        if active.time.is_none() {
            let plays_backwards = active.request.speed < 0.0;
            let skipped = active.request.start_fraction;
            let fraction = if plays_backwards {
                1.0 - skipped
            } else {
                skipped
            };
            active.time = Some(fraction * resolved.clip.duration_seconds());
        }
        active.resolved = Some(resolved);
    }

    /// Moves every clip on by `dt` seconds, and returns the signals and ends that were passed.
    pub fn advance(&mut self, dt: f32) -> Vec<MixerEvent> {
        let mut events = Vec::new();
        for active in &mut self.clips {
            active.advance(dt, &mut events);
        }

        for lane in [Lane::Setting, Lane::Action] {
            self.retire_replaced(lane);
        }
        self.clips
            .retain(|active| active.phase != Phase::FadingOut || active.weight > 0.0);
        events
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
                older.phase = Phase::FadingOut;
                older.weight = 0.0;
            } else if is_newest_fading_out {
                older.phase = Phase::FadingOut;
            }
        }
    }

    /// The time of the newest clip in a lane, in seconds.
    pub fn time(&self, lane: Lane) -> Option<f32> {
        self.clips.iter().rfind(|active| active.lane == lane)?.time
    }

    /// A layer for each clip of a lane that has been found, the lowest first.
    pub fn layers(&self, lane: Lane) -> impl Iterator<Item = Layer> {
        self.clips
            .iter()
            .filter(move |active| active.lane == lane)
            .filter_map(ActiveClip::layer)
    }
}

impl ActiveClip {
    /// Whether it moves this part in this lane, and is not already fading out.
    fn is_showing_on(&self, lane: Lane, part: Part) -> bool {
        self.lane == lane
            && self.phase != Phase::FadingOut
            && self
                .resolved
                .as_ref()
                .is_some_and(|resolved| resolved.part == part)
    }

    /// Begins the cross-fade to a `newer` clip of the same lane and part.
    fn make_way_for(&mut self, newer: &Self) {
        if newer.lane == Lane::Overlay {
            // The newer overlay may key fewer bones, and those it leaves out would snap if this
            // one were dropped at full weight.
            self.phase = Phase::FadingOut;
            self.request.fade = newer.request.fade;
        } else {
            self.phase = Phase::Replaced;
        }
    }

    /// Moves its fade and its playhead on. Only a clip in [`Phase::Playing`] adds to `events`.
    fn advance(&mut self, dt: f32, events: &mut Vec<MixerEvent>) {
        let (Some(ResolvedClip { clip, .. }), Some(time)) = (&self.resolved, self.time) else {
            return;
        };
        let request = &self.request;
        let length = clip.duration_seconds();
        self.weight = self.weight_after(dt);

        let clip_seconds = if request.speed.is_finite() {
            request.speed * dt
        } else {
            0.0
        };
        let next_time = time + clip_seconds;
        if self.phase == Phase::Playing {
            for signal in &clip.signals {
                if passes(time, next_time, signal.time, length, request.ending) {
                    events.push(MixerEvent::Signal {
                        clip: request.clip.clone(),
                        signal: signal.name.clone(),
                    });
                }
            }
        }

        if request.ending == Ending::Loop {
            self.time = Some(next_time.rem_euclid(length.max(MIN_SECONDS)));
            return;
        }

        let clamped_time = next_time.clamp(0.0, length);
        self.time = Some(clamped_time);
        let has_ended = clamped_time != next_time;
        if has_ended && self.phase == Phase::Playing {
            self.phase = if request.ending == Ending::Hold {
                Phase::Held
            } else {
                Phase::FadingOut
            };
            events.push(MixerEvent::Ended(request.clip.clone()));
        }
    }

    /// Its weight once its fade has gone on for `dt` more seconds.
    fn weight_after(&self, dt: f32) -> f32 {
        let step = if self.request.fade > 0.0 {
            dt / self.request.fade
        } else {
            1.0
        };
        let change = if self.phase == Phase::FadingOut {
            -step
        } else {
            step
        };
        (self.weight + change).clamp(0.0, 1.0)
    }

    fn layer(&self) -> Option<Layer> {
        let ResolvedClip { clip, part } = self.resolved.clone()?;
        Some(Layer {
            clip,
            time: self.time?,
            weight: math::smoothstep(self.weight),
            part,
        })
    }
}

/// Checks a request's numbers, and looks up its part and its clip. The error is for the user.
fn resolve(
    request: &ClipRequest,
    rig: &Rig,
    find_clip: impl Fn(&str) -> Result<Arc<BakedClip>, String>,
) -> Result<ResolvedClip, String> {
    if !request.speed.is_finite() || !(0.0..=MAX_FADE_SECONDS).contains(&request.fade) {
        let ClipRequest {
            clip, speed, fade, ..
        } = request;
        return Err(format!(
            "\"{clip}\" has a speed of {speed} and a fade of {fade}. Use any speed, and a fade from 0 to 3600."
        ));
    }

    let part = match &request.part {
        // The clip moves this bone and those under it.
        Some(top_bone) => Part::From(rig.find(top_bone)?),
        None => Part::Whole,
    };
    let clip = find_clip(&request.clip)?;
    Ok(ResolvedClip { clip, part })
}

/// Whether a playhead that goes from `from` to `to` passes a `moment` of a clip. It passes the one
/// that it starts on, and not the one that it stops on, so that each is passed once.
fn passes(from: f32, to: f32, moment: f32, length: f32, ending: Ending) -> bool {
    let mut seconds_to_moment = if to >= from {
        moment - from
    } else {
        from - moment
    };
    if ending == Ending::Loop {
        seconds_to_moment = seconds_to_moment.rem_euclid(length.max(MIN_SECONDS));
    }
    (0.0..(to - from).abs()).contains(&seconds_to_moment)
}
