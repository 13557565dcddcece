//! The part of a strike that is played in one tick, and the way that a bone goes in it.

use super::{
    baked_clip::{BakedClip, MIN_SECONDS},
    metrics::HumanoidMetrics,
};
use crate::{
    math::{self, Mat4},
    rig::Role,
};
use std::sync::Arc;

/// How finely a swing is followed, in steps for each second of its clip. A sword can turn a quarter of a
/// circle in one long tick, and a straight line from end to end would cut the corner.
const STEPS_PER_CLIP_SECOND: f32 = 240.0;
/// Bounds the work on a long range that is played very fast.
const MAX_STEPS: usize = 120;

/// One strike of one clip that a mixer has played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrikeId {
    /// How many clips the mixer had started before that one.
    pub(super) clip: u64,
    /// How many strikes that clip has begun.
    pub(super) count: u64,
}

/// The part of a strike that a clip has played in one tick. Its times are in seconds of that clip.
#[derive(Debug, PartialEq)]
pub struct Swing {
    /// Tells the strikes of one mixer apart. All the swings of a strike have the same.
    pub strike: StrikeId,
    pub(super) clip: Arc<BakedClip>,
    pub(super) from: f32,
    pub(super) to: f32,
    /// The time that the body shows at the end of the tick.
    pub(super) shown_time: f32,
    /// How far the clip has played in the whole tick, either way.
    pub(super) tick_length: f32,
    /// The hand or the foot that was found to land the blow, if any was.
    pub limb: Option<Role>,
}

impl Swing {
    /// A bone's transform in the world at even steps through the swing, given the one that it is shown
    /// with. The clip gives the way, so no earlier pose is needed. There are at least two.
    pub fn path_of(
        &self,
        metrics: &HumanoidMetrics,
        bone: usize,
        shown_in_world: &Mat4,
    ) -> Vec<Mat4> {
        let mut pose = metrics.at_rest();
        let mut in_clip = |time: f32| {
            self.clip.write_pose_at(time, &mut pose.locals);
            pose.world(bone)
        };
        // This has all else that places the bone at the tick's end, such as a run under an overlay, or an aim.
        let clip_to_world = shown_in_world * math::inverse(&in_clip(self.shown_time));

        self.step_times()
            .map(|time| clip_to_world * in_clip(time))
            .collect()
    }

    /// For each of those steps: how much of the tick is still to come, from 0 to 1.
    pub fn tick_fractions_left(&self) -> impl Iterator<Item = f32> {
        self.step_times().map(|time| {
            ((self.shown_time - time).abs() / self.tick_length.max(MIN_SECONDS)).min(1.0)
        })
    }

    /// How many of those steps would fill the whole tick.
    pub fn steps_per_tick(&self) -> f32 {
        self.step_count() as f32 * self.tick_length / (self.to - self.from).abs().max(MIN_SECONDS)
    }

    fn step_times(&self) -> impl Iterator<Item = f32> {
        let steps = self.step_count();
        (0..=steps).map(move |step| self.from + (self.to - self.from) * step as f32 / steps as f32)
    }

    fn step_count(&self) -> usize {
        (((self.to - self.from).abs() * STEPS_PER_CLIP_SECOND).ceil() as usize).clamp(1, MAX_STEPS)
    }
}
