//! Twist bones: extra bones along a limb that each take a share of its roll, so that the skin does
//! not wring at the wrist or the shoulder. A clip from another rig has no tracks for them.
//!
//! A long bone is an upper arm, a forearm, a thigh or a shin. Its tip is the next joint of its limb.

use super::{baked_clip::BakedClip, pose::Pose};
use crate::{
    math::{self, Quat, Vec3},
    rig::{Rig, limb_joints, names},
};

/// Whether a word of a bone's name marks a twist bone. MikuMikuDance ends such a name in `捩`.
fn is_twist_word(word: &str) -> bool {
    word == "roll" || word.ends_with("twist") || word.ends_with('捩')
}

/// One twist bone, and the joint whose roll it shares.
pub(super) struct TwistBone {
    bone: usize,
    /// The long bone that it lies along.
    long_bone: usize,
    /// The bone whose roll it shares: the hand or the foot, or else the upper arm or the thigh.
    rolling_bone: usize,
    /// The bone before `rolling_bone`, which the roll is measured against.
    steady_bone: usize,
    /// The unit direction toward the long bone's tip, in the bind pose.
    axis: Vec3,
    /// Its roll relative to the long bone, as a fraction of the joint's. It is negative on an upper
    /// arm or a thigh, where it takes back some of the long bone's roll.
    share: f32,
    /// The long bone's tip, if that is under the twist bone and so must be turned back.
    carried_tip: Option<usize>,
}

/// Finds a rig's twist bones, parents first. Those with a constraint are left to that.
pub(super) fn find(rig: &Rig) -> Vec<TwistBone> {
    rig.joints()
        .filter(|&bone| {
            rig.bones[bone].weight > 0.0
                && rig.bones[bone].constraint.is_none()
                && rig.humanoid.role(bone).is_none()
        })
        .filter_map(|bone| TwistBone::new(rig, bone))
        .collect()
}

impl TwistBone {
    /// `None` unless the bone is along a long bone, and is either named as a twist bone, or is in the chain
    /// between a forearm or a shin and its tip.
    fn new(rig: &Rig, bone: usize) -> Option<Self> {
        let role = rig.nearest_role(bone)?;
        let long_bone = rig.humanoid.bone(role)?;
        let tip = rig.humanoid.bone(role.tip()?)?;
        let carried_tip = rig.is_under(tip, bone).then_some(tip);
        let is_named_as_twist = names::words(&rig.bones[bone].name)
            .iter()
            .any(|word| is_twist_word(word));
        let is_lower_half = limb_joints::limbs().any(|[_, lower, _]| lower == role);

        let whole = rig.bind_position(tip) - rig.bind_position(long_bone);
        let remainder = rig.bind_position(tip) - rig.bind_position(bone);
        let fraction_along = (1.0 - remainder.dot(&whole) / whole.norm_squared()).clamp(0.0, 1.0);
        // An axis through the tip leaves a tip that is carried in its place.
        let axis = math::direction(if carried_tip.is_some() {
            remainder
        } else {
            whole
        })?;

        // Toward the wrist the skin rolls ever more with the hand. Toward the shoulder it rolls ever
        // less with the upper arm.
        let (rolling_bone, steady_bone, share) =
            if is_lower_half && (is_named_as_twist || carried_tip.is_some()) {
                (tip, long_bone, fraction_along)
            } else if is_named_as_twist && carried_tip.is_none() {
                (
                    long_bone,
                    rig.bones[long_bone].parent?,
                    fraction_along - 1.0,
                )
            } else {
                return None;
            };
        Some(Self {
            bone,
            long_bone,
            rolling_bone,
            steady_bone,
            axis,
            share,
            carried_tip,
        })
    }

    /// Whether a clip rolls its joint, and does not turn the twist bone itself.
    pub fn is_needed_in(&self, clip: &BakedClip) -> bool {
        clip.keys_rotation(self.rolling_bone) && !clip.keys_rotation(self.bone)
    }

    /// The bones that [`Self::apply`] rotates.
    pub fn rotated_bones(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.bone).chain(self.carried_tip)
    }

    /// Turns the twist bone to suit a pose in model space.
    pub fn apply(&self, pose: &mut Pose) {
        let bind_rotation = |bone: usize| math::rotation(&pose.rig().bones[bone].bind);
        let turn_from_bind =
            |bone: usize| math::rotation(&pose.world(bone)) * bind_rotation(bone).inverse();

        let joint_turn =
            turn_from_bind(self.steady_bone).inverse() * turn_from_bind(self.rolling_bone);
        let roll = Quat::new(self.axis * self.share * roll_radians(joint_turn, self.axis));
        let wanted = turn_from_bind(self.long_bone) * roll * bind_rotation(self.bone);

        let carried = self
            .carried_tip
            .map(|tip| (tip, math::rotation(&pose.world(tip))));
        pose.turn_to(self.bone, wanted);
        if let Some((tip, rotation)) = carried {
            pose.turn_to(tip, rotation);
        }
    }
}

/// The angle, within half a turn of 0, by which a rotation rolls about a unit axis.
pub(super) fn roll_radians(rotation: Quat, axis: Vec3) -> f32 {
    let sine = rotation.imag().dot(&axis) * rotation.w.signum();
    2.0 * sine.atan2(rotation.w.abs())
}
