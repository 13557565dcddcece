//! Chooses the baked loop that a member shows, and keeps its place in that.

use super::{baked::FrameBlend, body::Body};
use dollworks_core::animation::Stride;

/// The seconds in which one loop fades into the next.
const FADE_SECONDS: f32 = 0.2;
/// A member that is slower than this, in metres per second, stands.
const MIN_WALKING_SPEED: f32 = 0.1;
/// Another gait takes over only if its speed is nearer by this factor, so that two cannot flicker.
const GAIT_HYSTERESIS: f32 = 1.1;

/// One of a body's loops. The numbers are indices into its lists.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Showing {
    #[default]
    Idle,
    Gait(u16),
    Clip(u16),
    /// No loop, since the member has died.
    Death,
}

/// Where one member is in its animation.
#[derive(Clone, Copy, Default)]
pub(super) struct Playhead {
    showing: Showing,
    /// What it showed before that.
    fading_out: Showing,
    /// The weight that `fading_out` still has.
    fade: f32,
    /// The fraction of the idle that it has played, and likewise of a cycle of steps and of its clip.
    idle_fraction: f32,
    gait_fraction: f32,
    clip_fraction: f32,
    /// The fraction of a cycle that the last tick took.
    last_gait_step: f32,
}

impl Playhead {
    /// A playhead that starts at this fraction of every loop.
    pub fn starting_at(fraction: f32) -> Self {
        Self {
            idle_fraction: fraction,
            gait_fraction: fraction,
            clip_fraction: fraction,
            ..Self::default()
        }
    }

    /// Fades to another loop.
    pub fn show(&mut self, next: Showing) {
        if next != self.showing {
            self.fading_out = std::mem::replace(&mut self.showing, next);
            self.fade = 1.0;
        }
    }

    /// Ends any fade at once.
    pub fn cut(&mut self) {
        self.fade = 0.0;
    }

    /// Forgets which loop it showed, since that was one of another body.
    pub fn change_body(&mut self) {
        self.showing = Showing::Idle;
        self.cut();
    }

    /// Fades to the idle or to the gait that suits a speed, which is scaled to the body's usual height.
    pub fn follow_speed(&mut self, body: &Body, speed: f32) {
        if speed < MIN_WALKING_SPEED {
            return self.show(Showing::Idle);
        }
        let mismatch = |gait: usize| {
            let ratio = body.gaits[gait].speed / speed;
            ratio.max(ratio.recip())
        };
        let present_mismatch = match self.showing {
            Showing::Gait(gait) => mismatch(gait.into()),
            _ => f32::INFINITY,
        };
        // Most members keep their speed, and are spared the search.
        if present_mismatch > GAIT_HYSTERESIS
            && let Some(best) =
                (0..body.gaits.len()).min_by(|&a, &b| mismatch(a).total_cmp(&mismatch(b)))
            && mismatch(best) * GAIT_HYSTERESIS < present_mismatch
        {
            self.show(Showing::Gait(best as u16));
        }
    }

    /// Moves on by `dt` seconds. The steps go as fast as they must for `speed`, so that no foot slides.
    pub fn advance(&mut self, body: &Body, speed: f32, dt: f32) {
        self.fade = (self.fade - dt / FADE_SECONDS).max(0.0);
        match self.showing {
            Showing::Idle => {
                self.idle_fraction = (self.idle_fraction + dt / body.idle.seconds).fract()
            }
            Showing::Gait(gait) => {
                let gait = &body.gaits[usize::from(gait)];
                self.last_gait_step = dt * speed / (gait.speed * gait.track.seconds);
                self.gait_fraction = (self.gait_fraction + self.last_gait_step).fract();
            }
            Showing::Clip(clip) => {
                self.clip_fraction =
                    (self.clip_fraction + dt / body.clips[usize::from(clip)].seconds).fract();
            }
            Showing::Death => {}
        }
    }

    /// The pose that it shows. `death` is that of the member's fall, if it has one.
    pub fn pose(&self, body: &Body, death: Option<FrameBlend>) -> FrameBlend {
        let pose_of = |showing: Showing| match showing {
            Showing::Gait(gait) => body.gaits[usize::from(gait)]
                .track
                .looping_at(self.gait_fraction),
            Showing::Clip(clip) => body.clips[usize::from(clip)].looping_at(self.clip_fraction),
            Showing::Idle | Showing::Death => body.idle.looping_at(self.idle_fraction),
        };
        let pose = death.unwrap_or_else(|| pose_of(self.showing));
        if self.fade == 0.0 {
            return pose;
        }
        // The shader blends only two frames.
        FrameBlend {
            from: pose.nearest(),
            to: pose_of(self.fading_out).nearest(),
            weight: self.fade,
        }
    }

    /// Its place in the idle and in the gaits a tick of `dt` seconds ago. A full character that starts
    /// this tick there ends it where the member is.
    pub fn stride_before(&self, body: &Body, dt: f32) -> Stride {
        Stride {
            idle_seconds: (self.idle_fraction * body.idle.seconds - dt).into(),
            gait_cycles: (1.0 + self.gait_fraction - self.last_gait_step).into(),
        }
    }

    /// Takes those places over from a full character.
    pub fn set_stride(&mut self, body: &Body, stride: Stride) {
        self.idle_fraction =
            (stride.idle_seconds / f64::from(body.idle.seconds)).rem_euclid(1.0) as f32;
        self.gait_fraction = stride.gait_cycles.rem_euclid(1.0) as f32;
    }

    /// The seconds since the start of its clip, if it shows one.
    pub fn clip_seconds(&self, body: &Body) -> Option<f32> {
        let Showing::Clip(clip) = self.showing else {
            return None;
        };
        Some(self.clip_fraction * body.clips[usize::from(clip)].seconds)
    }
}
