//! All that animates a character in one tick, and the order in which it is applied:
//!
//! ```text
//! layers > lean > carry > inertia > foot IK > gaze > barrel > second grip
//! ```
//!
//! What comes before inertia may change suddenly. What comes after it must be exact, and fades by itself.
//! All of it is in upright space: the model's units, with the floor at 0, Y up, Z ahead and X to the left.

use super::{
    aim::Aim,
    foot_ik::{FootIk, FootIkInput},
    gaze::Gaze,
    inertia::{Inertia, PlaybackClock},
    layers::{self, ArmUse, Layer, Part},
    metrics::HumanoidMetrics,
    pose::Pose,
    two_handed::{BothHands, Wielded},
};
use crate::{
    math::{self, Mat4},
    ray::CastRay,
    rig::{Rig, Role, ShapeWeight},
};
use std::sync::Arc;

/// All that animates a character in one tick.
#[derive(Default)]
pub struct Playback {
    /// The clips to blend, the lowest first.
    pub layers: Vec<Layer>,
    /// The body's measures, if it is a humanoid. Without them only the layers are applied.
    pub metrics: Option<Arc<HumanoidMetrics>>,
    /// The time and the cuts of the layers.
    pub clock: PlaybackClock,
    /// The input for foot IK. `None` leaves the feet where the clips put them.
    pub foot_ik: Option<FootIkInput>,
    /// Where it aims. The aim's overlay is one of the layers.
    pub aim: Option<Aim>,
    /// Where it looks.
    pub gaze: Option<Gaze>,
    /// The item that it may hold in both hands.
    pub wielded: Option<Wielded>,
    /// The blend shapes of its expressions and its eyelids, which go over those of the clips.
    pub face_shapes: Vec<ShapeWeight>,
}

/// What one character's playback remembers from tick to tick.
#[derive(Clone, Default)]
pub struct PlaybackState {
    /// Where its feet are planted.
    pub foot_ik: FootIk,
    /// What is left of its last cuts.
    pub inertia: Inertia,
}

impl Playback {
    /// Whether it would leave the character as it is.
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
            && self.gaze.is_none()
            && self.wielded.is_none()
            && self.face_shapes.is_empty()
    }

    /// The layers that affect the pose: the topmost that hides all under it, and those above it.
    pub fn visible_layers(&self) -> &[Layer] {
        let lowest_shown = self.layers.iter().rposition(Layer::is_opaque).unwrap_or(0);
        &self.layers[lowest_shown..]
    }

    /// Applies it to `pose`, with the feet on what `cast_ray` finds. A bone that would get a value that is
    /// not finite stays as it was.
    pub fn apply(&self, pose: &mut Pose, state: &mut PlaybackState, cast_ray: CastRay, tick: u64) {
        let original = pose.clone();
        let metrics = self.metrics.as_deref();
        // With this root, the pose's "world" is upright space until the root is put back below.
        pose.root = metrics.map_or(Mat4::identity(), |metrics| metrics.model_to_upright);
        let rig = original.rig();
        let both_hands = (metrics.zip(self.wielded.as_ref()))
            .and_then(|(metrics, wielded)| BothHands::of(metrics, wielded));

        let mut flipping_bones = layers::blend(self.visible_layers(), &original.locals, pose);
        if let Some(aim) = &self.aim {
            aim.lean(pose);
        }
        if let Some(hands) = &both_hands {
            let is_carrying = |layer: &Layer| layer.arms == ArmUse::Carrying;
            if hands.carry(pose, self.share_of(rig, hands.main_arm.lower, is_carrying)) {
                flipping_bones.extend([hands.main_arm.lower, hands.main_arm.end]);
            }
        }

        // Only locomotion has cuts, and only a blend can flip.
        let is_one_clip =
            self.foot_ik.is_none() && matches!(self.visible_layers(), [layer] if layer.is_opaque());
        let is_cut = if is_one_clip && state.inertia.rest() {
            false
        } else {
            state
                .inertia
                .apply(&mut pose.locals, self.clock, &flipping_bones)
        };

        if let Some(metrics) = metrics {
            if let Some(input) = self.foot_ik {
                let upright_to_world = original.root * math::inverse(&pose.root);
                let input = FootIkInput { is_cut, ..input };
                state
                    .foot_ik
                    .plant(cast_ray, metrics, &input, upright_to_world, pose, tick);
            }
            if let Some(gaze) = &self.gaze {
                let spine_weight = 1.0 - self.aim.map_or(0.0, |aim| aim.weight);
                gaze.apply(metrics, pose, spine_weight);
            }
            if let Some(aim) = &self.aim
                && let Some(arm) = metrics.arm(Role::RightHand)
            {
                // The aim's is the only steady layer. A clip above it, such as a reload, moves the barrel.
                let is_aim = |layer: &Layer| matches!(layer.part, Part::Steady(_));
                aim.point_barrel(metrics, pose, self.share_of(rig, arm.lower, is_aim));
            }
        }
        if let Some(hands) = &both_hands {
            let is_free = |layer: &Layer| layer.arms == ArmUse::Free;
            hands.grip(pose, 1.0 - self.share_of(rig, hands.off_arm.lower, is_free));
        }

        pose.root = original.root;
        for (local, original_local) in pose.locals.iter_mut().zip(original.locals) {
            if !local.is_finite() {
                *local = original_local;
            }
        }
    }

    /// How much of a bone's rotation comes from the layers that `is_counted` accepts, from 0 to 1.
    fn share_of(&self, rig: &Rig, bone: usize, is_counted: impl Fn(&Layer) -> bool) -> f32 {
        let mut share = 0.0;
        for layer in self.visible_layers() {
            if layer.turns(rig, bone) {
                let share_in_layer = if is_counted(layer) { 1.0 } else { 0.0 };
                share += (share_in_layer - share) * layer.weight;
            }
        }
        share
    }
}
