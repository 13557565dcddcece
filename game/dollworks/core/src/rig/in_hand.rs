//! How a rigid item sits in a hand: its grip, its barrel, and where the other hand takes hold.
//!
//! "Grip space" is in metres from the middle of the fist, with Y up through the fist and Z along the
//! fingers, which is where a gun fires. The main hand has the item, and the other is the off hand.

use super::{
    bones::Rig,
    fist,
    role::Role,
    sockets::Sockets,
    weapon::{SecondGrip, StrikingCapsule},
};
use crate::math::{self, Mat4, Vec3};

/// An item in a hand of one body.
pub struct InHand {
    /// The id of that body's rig.
    pub rig_id: u64,
    /// The main hand.
    pub hand: Role,
    /// From grip space to the space of that hand's bone.
    pub grip_to_bone: Mat4,
    /// The direction of its node Muzzle in the space of that bone, if it has one.
    pub(super) muzzle: Option<Vec3>,
    /// `None` for an item with no second grip.
    pub off_hand: Option<OffHand>,
    /// The shape that it strikes with, in grip space, if one was set.
    pub striking_shape: Option<StrikingCapsule>,
}

/// How the off hand holds an item.
pub struct OffHand {
    /// Which hand that is.
    pub hand: Role,
    /// The middle of the second grip, in grip space.
    pub position: Vec3,
    /// The unit direction of the handle there, from the little finger to the thumb, in grip space.
    pub handle: Vec3,
    /// Whether that handle is a barrel, which lies on the palm.
    pub is_palm_up: bool,
    /// Whether the second grip is ahead of the first, as on a rifle, and not in line with it, as on a sword.
    pub is_ahead: bool,
    /// From the off hand's own grip to the space of its bone.
    pub grip_to_bone: Mat4,
    /// The bones that close round the grip, each with its local transform.
    pub fingers: Vec<(usize, Mat4)>,
    /// How far the front of the trunk is ahead of the shoulders, in the model's units.
    pub chest_depth: f32,
}

impl InHand {
    /// The direction in which it fires, in the space of the main hand's bone.
    pub fn barrel(&self) -> Vec3 {
        self.muzzle
            .unwrap_or_else(|| self.grip_to_bone.transform_vector(&Vec3::z()))
    }

    /// Whether it has a second grip ahead of its first, as a rifle has.
    pub fn is_long_gun(&self) -> bool {
        self.off_hand
            .as_ref()
            .is_some_and(|off_hand| off_hand.is_ahead)
    }

    /// From the grip of an empty hand to the space of its bone.
    pub fn bare_grip_to_bone(rig: &Rig, hand: usize) -> Option<Mat4> {
        Some(math::inverse(&rig.bones[hand].bind) * Sockets::of(rig)?.on(hand)?.matrix())
    }
}

impl OffHand {
    /// `None` if `grip` is not set, or the body has no other hand.
    pub(super) fn new(rig: &Rig, main_hand: Role, grip: &SecondGrip) -> Option<Self> {
        if grip.position == Vec3::zeros() {
            return None;
        }
        let hand = main_hand.other_hand();
        let bone = rig.humanoid.bone(hand)?;
        let is_ahead = grip.position.xz().norm() > grip.position.y.abs();
        Some(Self {
            hand,
            position: grip.position,
            handle: match (is_ahead, grip.is_upright) {
                (true, false) => Vec3::z(),
                (true, true) => Vec3::y(),
                // A hilt runs through both grips.
                (false, _) => math::direction(grip.position * grip.position.y)?,
            },
            is_palm_up: is_ahead && !grip.is_upright,
            is_ahead,
            grip_to_bone: InHand::bare_grip_to_bone(rig, bone)?,
            fingers: fist::close(rig, hand, &Sockets::of(rig)?.on(bone)?),
            chest_depth: chest_depth(rig)?,
        })
    }
}

fn chest_depth(rig: &Rig) -> Option<f32> {
    /// The fraction of the trunk's vertices that are behind its front. The rest may be a buckle or a beard.
    const FRONT_PERCENTILE: f32 = 0.98;

    let ahead = rig.humanoid.stance(rig)? * Vec3::z();
    let shoulders = rig
        .humanoid
        .between(rig, Role::LeftUpperArm, Role::RightUpperArm)?;
    let mut depths: Vec<f32> = (rig.bare_vertices().into_iter())
        .filter(|&(bone, _)| rig.nearest_role(bone) == Some(Role::Spine))
        .map(|(_, position)| (position - shoulders).dot(&ahead))
        .collect();
    Some(math::percentile(&mut depths, FRONT_PERCENTILE).unwrap_or(0.0))
}
