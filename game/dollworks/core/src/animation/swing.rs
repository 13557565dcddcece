//! The part of a strike that is played in one tick, and the way that a bone goes in it.

use super::{baked_clip::BakedClip, metrics::HumanoidMetrics};
use crate::{
    math::{self, Mat4},
    rig::Role,
};
use std::sync::Arc;

/// How finely a swing is followed, in steps for each second of its clip. A sword can turn a quarter of a
/// circle in one long tick, and a straight line from end to end would cut the corner.
const STEPS_PER_SECOND: f32 = 240.0;
/// Bounds the work on a long range that is played very fast.
const MAX_STEPS: usize = 120;

/// The part of a strike that a clip has played in one tick. Its times are in seconds of that clip.
#[derive(Debug, PartialEq)]
pub struct Swing {
    pub(super) clip: Arc<BakedClip>,
    pub(super) from: f32,
    pub(super) to: f32,
    /// The time that the body shows at the end of the tick.
    pub(super) shown_time: f32,
    /// How fast the clip plays, either way.
    pub(super) speed: f32,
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
        // This has all that else moves the bone, such as a run under an overlay, or an aim.
        let clip_to_world = shown_in_world * math::inverse(&in_clip(self.shown_time));

        let steps = self.step_count();
        let time_of = |step: usize| self.from + (self.to - self.from) * step as f32 / steps as f32;
        (0..=steps)
            .map(|step| clip_to_world * in_clip(time_of(step)))
            .collect()
    }

    /// How many of those steps are taken in a second of the game. It is 0 for a clip that stands still.
    pub fn steps_per_second(&self) -> f32 {
        let seconds = (self.to - self.from).abs();
        if seconds > 0.0 {
            self.step_count() as f32 * self.speed / seconds
        } else {
            0.0
        }
    }

    fn step_count(&self) -> usize {
        (((self.to - self.from).abs() * STEPS_PER_SECOND).ceil() as usize).clamp(1, MAX_STEPS)
    }
}
