//! Samples a body's idle, its gaits and its clips as lists of poses, for members to play back.
//!
//! A *member* is one of a crowd's characters that has no nodes, and is drawn in these poses.
//!
//! The idle and the gaits go through the state machine and the foot IK that a full character has, so
//! that a member stands and walks just as that does. Each pose has every bone's transform, in the space
//! that the root of `rest` gives. That is in metres, with Y up and Z ahead.

use crate::{
    animation::{
        BakedClip, LocomotionState, Motion, MotionClips, Movement, PlaybackState, Pose, Stride,
        constraints,
    },
    math::{self, Mat4, Vec3},
};

/// The poses in each second of a clip, or of the idle.
const CLIP_POSES_PER_SECOND: f32 = 30.0;
/// The poses in a gait's cycle of two steps.
const POSES_PER_CYCLE: usize = 32;
/// The state machine has settled on a speed after this many ticks of [`TICK_SECONDS`].
const SETTLING_TICKS: usize = 30;
const TICK_SECONDS: f32 = 1.0 / 30.0;

/// The speeds that are sampled, as multiples of the walk clip's own.
const WALK_SPEEDS: [f32; 4] = [0.5, 0.75, 1.0, 1.25];
/// The same for the run.
const RUN_SPEEDS: [f32; 4] = [0.75, 1.0, 1.3, 1.7];

/// Poses at even steps through a loop, from its start.
pub struct Loop {
    /// There is at least one. After the last comes the first.
    pub poses: Vec<Vec<Mat4>>,
    /// The time that all of them take.
    pub seconds: f32,
}

/// One cycle of walking or running ahead.
pub struct GaitLoop {
    /// In metres per second.
    pub speed: f32,
    /// Its poses.
    pub cycle: Loop,
}

/// Samples a clip. One that travels is played on the spot.
pub fn of_clip(clip: &BakedClip, rest: &Pose) -> Loop {
    let mut clip = clip.clone();
    clip.keep_in_place();
    let (seconds, times) = steps_through(clip.duration_seconds());
    let pose_at = |time: f32| {
        let mut pose = rest.clone();
        clip.write_pose_at(time, &mut pose.locals);
        // A model's file may have some bones follow others, as twist bones do.
        constraints::apply(&mut pose);
        pose.all_in_world()
    };
    Loop {
        poses: times.map(pose_at).collect(),
        seconds,
    }
}

/// Samples a body that stands.
pub fn of_idle(clips: &MotionClips, rest: &Pose) -> Loop {
    let (seconds, times) = steps_through(clips.get(Motion::Idle).clip.duration_seconds());
    let mut walker = Walker::settled_at(0.0, clips, rest);
    let pose_at = |time: f32| {
        // Put the idle's playhead one tick early, since the pose comes from advancing by a tick.
        walker.state.set_stride(Stride {
            idle_seconds: (time - TICK_SECONDS).into(),
            gait_cycles: 0.0,
        });
        walker.advance(TICK_SECONDS)
    };
    Loop {
        poses: times.map(pose_at).collect(),
        seconds,
    }
}

/// Samples a body that goes ahead at each of several speeds.
pub fn of_gaits(clips: &MotionClips, rest: &Pose) -> Vec<GaitLoop> {
    let mut loops = Vec::new();
    for (motion, multiples) in [(Motion::Walk, WALK_SPEEDS), (Motion::Run, RUN_SPEEDS)] {
        if let Some(gait) = &clips.get(motion).gait {
            let speed = gait.speed() * math::scale(&rest.root);
            loops.extend(multiples.map(|multiple| of_gait(speed * multiple, clips, rest)));
        }
    }
    loops
}

fn of_gait(speed: f32, clips: &MotionClips, rest: &Pose) -> GaitLoop {
    let mut walker = Walker::settled_at(speed, clips, rest);
    let seconds = walker.cycles_per_second.max(f32::EPSILON).recip();
    let dt = seconds / POSES_PER_CYCLE as f32;

    // The next step then reaches the start of a cycle. Foot IK needs a whole one to get over the jump.
    let gait_cycles = 1.0 - 1.0 / POSES_PER_CYCLE as f64;
    walker.state.set_stride(Stride {
        idle_seconds: 0.0,
        gait_cycles,
    });
    let mut poses: Vec<_> = (0..2 * POSES_PER_CYCLE)
        .map(|_| walker.advance(dt))
        .collect();
    poses.drain(..POSES_PER_CYCLE);
    GaitLoop {
        speed,
        cycle: Loop { poses, seconds },
    }
}

/// The length of a loop of a clip, and the time of each of its poses.
fn steps_through(duration_seconds: f32) -> (f32, impl Iterator<Item = f32>) {
    let seconds = duration_seconds.max(CLIP_POSES_PER_SECOND.recip());
    let count = (seconds * CLIP_POSES_PER_SECOND).round() as usize;
    (
        seconds,
        (0..count).map(move |step| seconds * step as f32 / count as f32),
    )
}

/// A body that goes ahead on the spot, as on a treadmill.
struct Walker<'a> {
    clips: &'a MotionClips,
    rest: &'a Pose,
    /// In metres per second.
    speed: f32,
    state: LocomotionState,
    playback_state: PlaybackState,
    tick: u64,
    cycles_per_second: f32,
}

impl<'a> Walker<'a> {
    fn settled_at(speed: f32, clips: &'a MotionClips, rest: &'a Pose) -> Self {
        let mut walker = Self {
            clips,
            rest,
            speed,
            state: LocomotionState::default(),
            playback_state: PlaybackState::default(),
            tick: 0,
            cycles_per_second: 0.0,
        };
        for _ in 0..SETTLING_TICKS {
            walker.advance(TICK_SECONDS);
        }
        walker
    }

    fn advance(&mut self, dt: f32) -> Vec<Mat4> {
        // The state machine takes a velocity in the model's units, and foot IK one in metres.
        let movement = Movement {
            velocity: Vec3::z() * self.speed / math::scale(&self.rest.root),
            is_airborne: false,
            aim: None,
            wielded: None,
        };
        // The base playback has the layers of the idle and the gaits, without the aim overlay.
        let mut playback = self.state.advance(self.clips, &movement, dt).base_playback;
        if let Some(foot_ik) = &mut playback.foot_ik {
            foot_ik.velocity = Some(Vec3::z() * self.speed);
            self.cycles_per_second = foot_ik.gait_cycles_per_second;
        }

        let mut pose = self.rest.clone();
        // Foot IK's rays hit nothing, so it has no slope or step to fit the feet to.
        let level_floor = |_origin, _direction, _length| None;
        self.tick += 1;
        playback.apply(&mut pose, &mut self.playback_state, &level_floor, self.tick);
        constraints::apply(&mut pose);
        pose.all_in_world()
    }
}
