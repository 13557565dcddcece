//! One clip in the mixer: its playhead, its fade, and the events and root motion that it passes.
//!
//! Each clip that is started ends with one event, `Ended` or `Interrupted`, and each range that it
//! begins is ended before that.

use super::{
    analysis::ClipAnalysis,
    baked_clip::{BakedClip, MIN_SECONDS},
    clip_request::{ClipRequest, Ending, Travel},
    footfalls::Footfall,
    layers::{ArmUse, Layer, Part},
    mixer::Lane,
    motion,
    root_path::RootPath,
    root_step::{Facing, RootStep, Warp},
    swing::{StrikeId, Swing},
    timeline::{Cue, Mark, STRIKE, Stretch, Timeline},
};
use crate::{
    math::{self, Vec3},
    rig::Rig,
};
use nalgebra::Isometry3;
use std::sync::Arc;

/// What has happened to a clip. Each has the name that the clip was started by.
#[derive(Debug, PartialEq)]
pub enum MixerEvent {
    /// A clip that plays once has reached its end.
    Ended(String),
    /// A clip has been stopped, replaced or refused before its end.
    Interrupted(String),
    /// A clip has passed one of its signals.
    Signal {
        /// The clip's name.
        clip: String,
        /// The signal's name.
        signal: String,
    },
    /// A clip has entered one of its ranges.
    RangeBegan {
        /// The clip's name.
        clip: String,
        /// The range's name.
        range: String,
    },
    /// A clip has left one of its ranges, or was cut short in it.
    RangeEnded {
        /// The clip's name.
        clip: String,
        /// The range's name.
        range: String,
    },
    /// The clip that shows on the legs has put a foot down.
    Footstep(Footfall),
    /// A clip has played some of a strike.
    Swing(Swing),
}

/// What a clip's name stands for on one character.
pub struct FoundClip {
    /// The clip, as it is on the character's body.
    pub analysis: Arc<ClipAnalysis>,
    /// The events that a designer has added to it.
    pub marks: Vec<Mark>,
}

/// A clip that has been started, and has not yet faded out.
pub(super) struct ActiveClip {
    pub request: ClipRequest,
    pub lane: Lane,
    /// `None` until the request's names have been looked up for the present body.
    pub resolved: Option<ResolvedClip>,
    /// How far it has faded in, from 0 to 1, before easing.
    pub weight: f32,
    pub phase: Phase,
    /// The playhead, in seconds. `None` until the clip is first resolved. It survives a change of
    /// body, so the clip goes on from where it was.
    time: Option<f32>,
    /// The time that the playhead is to jump to, before it next moves.
    seek_time: Option<f32>,
    /// The names of the ranges that have begun, and not yet ended.
    open_ranges: Vec<String>,
    /// Whether those may not be the ranges that the playhead is in, as after a jump.
    has_stale_ranges: bool,
    /// The strike that it began last.
    strike: StrikeId,
    /// How far its playhead has moved in the last tick, either way.
    tick_length: f32,
}

/// What the names in a [`ClipRequest`] stand for on one body.
pub(super) struct ResolvedClip {
    analysis: Arc<ClipAnalysis>,
    /// What is blended. An action's has no root motion.
    shown: Arc<BakedClip>,
    timeline: Timeline,
    pub part: Part,
    moves_legs: bool,
    arms: ArmUse,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Playing,
    /// It has ended, and stays in its last pose.
    Held,
    /// A newer clip is fading in over it, and it stays until that one hides it.
    Replaced,
    /// It is dropped once its weight is 0.
    FadingOut,
}

impl ResolvedClip {
    /// Checks a request, and looks up its part and its clip. The error is for the user.
    pub fn new(
        active: &ActiveClip,
        rig: &Rig,
        find_clip: impl Fn(&str) -> Result<FoundClip, String>,
    ) -> Result<Self, String> {
        active.request.check()?;
        let part = match &active.request.part {
            // The clip moves this bone and those under it.
            Some(top_bone) => Part::From(rig.find(top_bone)?),
            None => Part::Whole,
        };
        let FoundClip { analysis, marks } = find_clip(&active.request.clip)?;

        let extracts_path = active.lane == Lane::Action;
        let shown = match &analysis.root_motion {
            Some(root_motion) if extracts_path => root_motion.in_place.clone(),
            _ => analysis.clip.clone(),
        };
        let timeline = Timeline::new(&analysis, marks, extracts_path);
        let keeps_both_hands = active.request.keeps_both_hands.unwrap_or_else(|| {
            motion::suggests_both_hands(&active.request.clip, timeline.first_strike().is_some())
        });
        let arms = match active.lane {
            _ if keeps_both_hands => ArmUse::Gripping,
            Lane::Setting => ArmUse::Carrying,
            Lane::Action | Lane::Overlay => ArmUse::Free,
        };
        Ok(Self {
            timeline,
            arms,
            analysis,
            shown,
            part,
            moves_legs: part.has_legs(rig),
        })
    }

    fn path(&self) -> Option<&RootPath> {
        Some(&self.analysis.root_motion.as_ref()?.path)
    }

    /// The state of the turn toward a point, in a tick that covers `stretch`.
    fn facing(&self, world_point: Vec3, stretch: Stretch) -> Facing {
        /// The turn is over this many seconds into the clip, which is within the wind-up of most blows.
        const TURN_SECONDS: f32 = 0.2;

        let duration = self.shown.duration_seconds();
        let played = if stretch.is_backwards {
            duration - stretch.from
        } else {
            stretch.from
        };
        let seconds_left = TURN_SECONDS.min(duration) - played;
        let progress = (stretch.to - stretch.from).abs() / seconds_left;
        Facing {
            world_point,
            progress: if seconds_left > 0.0 {
                progress.min(1.0)
            } else {
                0.0
            },
        }
    }

    /// The state of a warp in a tick that covers `stretch`.
    fn warp(&self, world_target: Vec3, stretch: Stretch) -> Warp {
        let duration = self.shown.duration_seconds();
        let (start, end) = if stretch.is_backwards {
            (duration, 0.0)
        } else {
            (0.0, duration)
        };
        let fraction = |covered: f32, left: f32| {
            if stretch.runs_out {
                1.0
            } else {
                (covered / left.max(MIN_SECONDS)).min(1.0)
            }
        };

        // An attack must have made up the difference by the time that it lands.
        let is_ahead = |&time: &f32| !stretch.is_backwards && time > stretch.from;
        let arrival = self.timeline.first_strike().filter(is_ahead).unwrap_or(end);
        let progress = match self.path() {
            Some(path) if path.travels => fraction(
                path.distance_between(stretch.from, stretch.to),
                path.distance_between(stretch.from, arrival),
            ),
            // A clip with no travel of its own slides evenly.
            _ => fraction(
                (stretch.to - stretch.from).abs(),
                (arrival - stretch.from).abs(),
            ),
        };
        let travel_from = |time: f32| {
            self.path().map_or(Vec3::zeros(), |path| {
                path.between(time, end).translation.vector
            })
        };
        Warp {
            world_target,
            travel: if self.path().is_some_and(|path| path.travels) {
                travel_from(start)
            } else {
                Vec3::zeros()
            },
            travel_left: travel_from(stretch.from),
            progress,
        }
    }
}

impl ActiveClip {
    /// `number` is how many clips its mixer has started before.
    pub fn new(request: ClipRequest, lane: Lane, number: u64) -> Self {
        Self {
            request,
            lane,
            resolved: None,
            weight: 0.0,
            phase: Phase::Playing,
            time: None,
            seek_time: None,
            open_ranges: Vec::new(),
            has_stale_ranges: true,
            strike: StrikeId {
                clip: number,
                count: 0,
            },
            tick_length: 0.0,
        }
    }

    /// Whether it has ever been resolved.
    pub fn has_begun(&self) -> bool {
        self.time.is_some()
    }

    /// Its playhead, in seconds. `None` if it has yet to begin.
    pub fn time(&self) -> Option<f32> {
        self.time
    }

    /// Has the playhead jump, before it next moves.
    pub fn seek(&mut self, seconds: f32) {
        if seconds.is_finite() {
            self.seek_time = Some(seconds);
        }
    }

    /// Takes its data for the present body. If it is only now beginning, that places its playhead.
    pub fn begin_or_go_on(&mut self, resolved: ResolvedClip) {
        let skipped = self.request.start_fraction;
        let plays_backwards = self.request.speed < 0.0;
        let fraction = if plays_backwards {
            1.0 - skipped
        } else {
            skipped
        };
        let duration = resolved.shown.duration_seconds();
        // Another body's clip of the same name may be shorter.
        self.time = Some(self.time.unwrap_or(fraction * duration).min(duration));
        self.resolved = Some(resolved);
        self.has_stale_ranges = true;
    }

    /// Whether it moves this part in this lane, and is not already fading out.
    pub fn is_showing_on(&self, lane: Lane, part: Part) -> bool {
        self.lane == lane
            && self.phase != Phase::FadingOut
            && self
                .resolved
                .as_ref()
                .is_some_and(|resolved| resolved.part == part)
    }

    /// Whether it moves the legs, and is not mostly faded out.
    pub fn covers_legs(&self) -> bool {
        let is_showing = self.phase != Phase::FadingOut || self.weight > 0.5;
        is_showing
            && self
                .resolved
                .as_ref()
                .is_some_and(|resolved| resolved.moves_legs)
    }

    /// Begins the cross-fade to a `newer` clip of the same lane and part.
    pub fn make_way_for(&mut self, newer: &Self, events: &mut Vec<MixerEvent>) {
        if newer.lane == Lane::Overlay {
            // The newer overlay may key fewer bones, and those it leaves out would snap if this
            // one were dropped at full weight.
            self.cut_short(Phase::FadingOut, events);
            self.request.fade = newer.request.fade;
        } else {
            self.cut_short(Phase::Replaced, events);
        }
    }

    /// Goes on to a later phase. If it was still playing, it says that it was interrupted.
    pub fn cut_short(&mut self, phase: Phase, events: &mut Vec<MixerEvent>) {
        if self.phase == Phase::Playing {
            self.end_ranges(events);
            events.push(MixerEvent::Interrupted(self.request.clip.clone()));
        }
        self.phase = phase;
    }

    /// Ends its open ranges. They begin again if it goes on.
    pub fn end_ranges(&mut self, events: &mut Vec<MixerEvent>) {
        for range in std::mem::take(&mut self.open_ranges) {
            let clip = self.request.clip.clone();
            events.push(MixerEvent::RangeEnded { clip, range });
        }
        self.has_stale_ranges = true;
    }

    /// Moves its fade and its playhead on. Only a clip in [`Phase::Playing`] adds to `events` or has
    /// root motion, and footsteps come only with `sends_footsteps`.
    pub fn advance(
        &mut self,
        dt: f32,
        sends_footsteps: bool,
        events: &mut Vec<MixerEvent>,
    ) -> Option<RootStep> {
        let resolved = self.resolved.take()?;
        self.weight = self.weight_after(dt);
        let root_step = self.move_playhead(&resolved, dt, sends_footsteps, events);
        self.resolved = Some(resolved);
        root_step
    }

    fn move_playhead(
        &mut self,
        resolved: &ResolvedClip,
        dt: f32,
        sends_footsteps: bool,
        events: &mut Vec<MixerEvent>,
    ) -> Option<RootStep> {
        let duration = resolved.shown.duration_seconds();
        if let Some(seconds) = self.seek_time.take() {
            self.time = Some(seconds.clamp(0.0, duration));
            self.has_stale_ranges = true;
        }
        let from = self.time?;
        let seconds = (self.request.speed * dt).clamp(f32::MIN, f32::MAX);
        self.tick_length = seconds.abs();
        let loops = self.request.ending == Ending::Loop;
        let stretches = || Stretch::split(from, seconds, duration, loops);
        self.time = stretches().last().map(|stretch| stretch.to);
        if self.phase != Phase::Playing {
            return None;
        }

        // The ends of ranges that lie at this time have been dealt with, and must not be passed again.
        let mut matched_time = None;
        if self.has_stale_ranges {
            let is_backwards = self.request.speed < 0.0;
            self.match_ranges(&resolved.timeline.ranges_from(from, is_backwards), events);
            matched_time = Some(from);
            self.has_stale_ranges = seconds == 0.0;
        }
        let mut shift = Isometry3::identity();
        let mut warp = None;
        let mut facing = None;
        for stretch in stretches() {
            // A clip of one pose has no time in which anything could happen again.
            if !loops || duration > MIN_SECONDS {
                self.pass_cues(resolved, stretch, matched_time, sends_footsteps, events);
            }
            matched_time = None;
            if let Some(path) = resolved.path() {
                shift *= path.between(stretch.from, stretch.to);
            }
            if let Travel::WarpedTo(target) = self.request.travel {
                warp = Some(resolved.warp(target, stretch));
            }
            if let Some(point) = self.request.faced_point {
                facing.get_or_insert(resolved.facing(point, stretch));
            }
            if stretch.runs_out && !loops {
                self.end(events);
            }
        }

        let is_turning = facing.as_ref().is_some_and(|facing| facing.progress > 0.0);
        let has_step = resolved.path().is_some() || warp.is_some() || is_turning;
        (self.lane == Lane::Action && has_step).then_some(RootStep {
            shift,
            moves_character: self.request.travel != Travel::InPlace,
            warp,
            facing,
        })
    }

    fn end(&mut self, events: &mut Vec<MixerEvent>) {
        self.end_ranges(events);
        events.push(MixerEvent::Ended(self.request.clip.clone()));
        self.phase = if self.request.ending == Ending::Hold {
            Phase::Held
        } else {
            Phase::FadingOut
        };
    }

    /// Sends the events of one stretch, but for the ends of ranges at `matched_time`.
    fn pass_cues(
        &mut self,
        resolved: &ResolvedClip,
        stretch: Stretch,
        matched_time: Option<f32>,
        sends_footsteps: bool,
        events: &mut Vec<MixerEvent>,
    ) {
        let mut swing_start = self.is_striking().then_some(stretch.from);
        for timed in resolved.timeline.passed_in(stretch) {
            let is_range = matches!(timed.cue, Cue::RangeStart(_) | Cue::RangeEnd(_));
            if is_range && matched_time == Some(timed.time) {
                continue;
            }
            self.pass(&timed.cue, stretch.is_backwards, sends_footsteps, events);
            if self.is_striking() {
                swing_start.get_or_insert(timed.time);
            } else if let Some(start) = swing_start.take() {
                events.push(self.swing(resolved, start, timed.time));
            }
        }
        if let Some(start) = swing_start {
            events.push(self.swing(resolved, start, stretch.to));
        }
    }

    fn is_striking(&self) -> bool {
        self.open_ranges.iter().any(|range| range == STRIKE)
    }

    fn swing(&self, resolved: &ResolvedClip, from: f32, to: f32) -> MixerEvent {
        let strikes = resolved.analysis.strikes.iter();
        let nearest = strikes.min_by(|a, b| (a.time - to).abs().total_cmp(&(b.time - to).abs()));
        MixerEvent::Swing(Swing {
            clip: resolved.shown.clone(),
            from,
            to,
            shown_time: self.time.unwrap_or(to),
            tick_length: self.tick_length,
            strike: self.strike,
            limb: nearest.map(|strike| strike.limb),
        })
    }

    fn pass(
        &mut self,
        cue: &Cue,
        is_backwards: bool,
        sends_footsteps: bool,
        events: &mut Vec<MixerEvent>,
    ) {
        match cue {
            Cue::Signal(signal) => events.push(MixerEvent::Signal {
                clip: self.request.clip.clone(),
                signal: signal.clone(),
            }),
            Cue::RangeStart(range) => self.set_range_open(range, !is_backwards, events),
            Cue::RangeEnd(range) => self.set_range_open(range, is_backwards, events),
            Cue::Footstep(footfall) if sends_footsteps => {
                events.push(MixerEvent::Footstep(*footfall))
            }
            Cue::Footstep(_) => {}
        }
    }

    /// Ends and begins ranges, until just the `wanted` ones are open.
    fn match_ranges(&mut self, wanted: &[&str], events: &mut Vec<MixerEvent>) {
        for range in self.open_ranges.clone() {
            self.set_range_open(&range, wanted.contains(&range.as_str()), events);
        }
        for range in wanted {
            self.set_range_open(range, true, events);
        }
    }

    fn set_range_open(&mut self, name: &str, is_open: bool, events: &mut Vec<MixerEvent>) {
        if self.open_ranges.iter().any(|open| open == name) == is_open {
            return;
        }
        let (clip, range) = (self.request.clip.clone(), name.to_owned());
        if is_open {
            if name == STRIKE {
                self.strike.count += 1;
            }
            self.open_ranges.push(range.clone());
            events.push(MixerEvent::RangeBegan { clip, range });
        } else {
            self.open_ranges.retain(|open| open != name);
            events.push(MixerEvent::RangeEnded { clip, range });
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

    /// What it gives to be blended. `None` until it is resolved.
    pub fn layer(&self) -> Option<Layer> {
        let resolved = self.resolved.as_ref()?;
        Some(Layer {
            clip: resolved.shown.clone(),
            time: self.time?,
            weight: math::smoothstep(self.weight),
            part: resolved.part,
            arms: resolved.arms,
        })
    }
}
