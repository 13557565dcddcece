//! Holds an item in both hands, by IK.
//!
//! The main hand has the item, and the off hand takes its second grip. Poses are in upright space: the
//! model's units, with the floor at 0, Y up, Z ahead and X to the left.
//!
//! The constants are in "chest space", which has those axes as the chest has turned them, but with X toward
//! the off hand. So they serve for either hand.

use super::{limb::Limb, metrics::HumanoidMetrics, pose::Pose};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::{InHand, OffHand, Role},
};
use std::sync::Arc;

/// How an item is carried when no clip says how.
struct Carry {
    /// Where its first grip is, in arm lengths, from the front of the chest at the height of the shoulders.
    grip: Vec3,
    /// The direction up through the main fist.
    up: Vec3,
    /// The direction of the main hand's fingers, and of a barrel.
    ahead: Vec3,
}

/// A gun lies across the chest, with its barrel low.
const GUN_CARRY: Carry = Carry {
    grip: Vec3::new(-0.22, -0.5, 0.2),
    up: Vec3::new(0.1, 1.0, 0.25),
    ahead: Vec3::new(0.7, -0.25, 0.65),
};
/// A sword or a staff stands before the belly, and leans away from the face.
const HILT_CARRY: Carry = Carry {
    grip: Vec3::new(-0.1, -0.5, 0.36),
    up: Vec3::new(-0.2, 0.85, 0.5),
    ahead: Vec3::new(0.3, -0.4, 0.85),
};

/// Where the off hand's elbow points. The main hand's is its mirror image.
const ELBOW_POLE: Vec3 = Vec3::new(0.55, -0.8, -0.2);
/// About where that elbow ends up, as a direction from its shoulder. The off hand lines up with it.
const ELBOW_GUESS: Vec3 = Vec3::new(0.15, -0.9, 0.4);
/// How far a handle may lie askew in the palm to spare the wrist, in radians.
const MAX_SKEW: f32 = 0.5;
/// How far the off shoulder comes forward for a grip that is out of reach, in radians.
const MAX_SHRUG: f32 = 0.35;
/// The off arm stays bent to this fraction of its length. The item comes nearer instead.
const COMFORTABLE_REACH: f32 = 0.96;

/// What a character has in its main hand.
#[derive(Clone)]
pub struct Wielded {
    /// How the item sits in that hand.
    pub item: Arc<InHand>,
    /// How far the off hand has taken hold of it, from 0 to 1.
    pub both_hands_weight: f32,
}

/// The arms that hold one item.
pub(super) struct BothHands<'a> {
    metrics: &'a HumanoidMetrics,
    item: &'a InHand,
    off_hand: &'a OffHand,
    pub main_arm: &'a Limb,
    pub off_arm: &'a Limb,
    weight: f32,
}

impl<'a> BothHands<'a> {
    /// `None` unless the off hand has some hold on the item.
    pub fn of(metrics: &'a HumanoidMetrics, wielded: &'a Wielded) -> Option<Self> {
        let item = &*wielded.item;
        let off_hand = item.off_hand.as_ref()?;
        (wielded.both_hands_weight > 0.0 && item.rig_id == metrics.rig.id).then_some(Self {
            metrics,
            item,
            off_hand,
            main_arm: metrics.arm(item.hand)?,
            off_arm: metrics.arm(off_hand.hand)?,
            weight: math::smoothstep(wielded.both_hands_weight),
        })
    }

    /// Brings the main hand before the body, where the off hand can reach the item.
    pub fn carry(&self, pose: &mut Pose, weight: f32) {
        let carry = if self.off_hand.is_under_barrel {
            GUN_CARRY
        } else {
            HILT_CARRY
        };
        blend_toward(pose, weight * self.weight, |pose| {
            let from_chest = self.chest_space(pose);
            let joints = self.main_arm.joints(pose);
            let neck = joints.base.lerp(&pose.position(self.off_arm.upper), 0.5);
            let grip = neck
                + from_chest(Vec3::z() * self.off_hand.chest_depth + carry.grip * joints.length());

            // A body that bends forward does not point the item into its own legs.
            let heading = math::yaw_and_pitch(from_chest(Vec3::z())).x;
            let level = |direction: Vec3| Quat::new(Vec3::y() * heading) * self.mirrored(direction);
            let ahead = level(carry.ahead);
            let up = math::perpendicular_part(level(carry.up), ahead.normalize());

            let hand = HandPlace::for_grip(
                pose,
                self.main_arm,
                &self.item.grip_to_bone,
                grip,
                math::frame(up, ahead),
            );
            let pole = from_chest(ELBOW_POLE.component_mul(&Vec3::new(-1.0, 1.0, 1.0)));
            hand.apply(pose, self.main_arm, pole);
        });
    }

    /// Closes the off hand round the second grip. The main hand keeps its rotation, so an aim holds.
    pub fn grip(&self, pose: &mut Pose, weight: f32) {
        blend_toward(pose, weight * self.weight, |pose| {
            let mut hand = self.off_hand_place(pose);
            self.shrug_toward(pose, hand.wrist);
            hand.wrist += self.bring_within_reach(pose, hand.wrist);
            let pole = self.chest_space(pose)(ELBOW_POLE);
            hand.apply(pose, self.off_arm, pole);
            for (bone, local) in &self.off_hand.fingers {
                pose.set_local_matrix(*bone, local);
            }
        });
    }

    /// Where the off hand must be. It may roll about the handle, and does so to keep its wrist straight.
    fn off_hand_place(&self, pose: &Pose) -> HandPlace {
        let first_grip = pose.world(self.main_arm.end) * self.item.grip_to_bone;
        let grip = math::point(&first_grip, self.off_hand.position);
        let item_axes = math::rotation(&first_grip);
        let handle = item_axes * self.off_hand.handle;

        let joints = self.off_arm.joints(pose);
        let elbow = joints.base + self.chest_space(pose)(ELBOW_GUESS) * joints.upper_length();
        let forearm = math::direction(grip - elbow).unwrap_or(handle);
        let mut fingers = math::perpendicular_part(forearm, handle);
        if self.off_hand.handle.z != 0.0 {
            // Under a barrel the palm faces up, so the fingers point across to the far side.
            fingers += item_axes * self.mirrored(-Vec3::x());
        }
        let skew = handle
            .dot(&forearm)
            .clamp(-1.0, 1.0)
            .asin()
            .clamp(-MAX_SKEW, MAX_SKEW);
        // X is the normal of the palm.
        let axes = math::frame(handle, fingers) * Quat::new(Vec3::x() * -skew);
        HandPlace::for_grip(pose, self.off_arm, &self.off_hand.grip_to_bone, grip, axes)
    }

    /// Turns the off clavicle toward a wrist's place that is out of the arm's reach.
    fn shrug_toward(&self, pose: &mut Pose, wrist: Vec3) {
        let role = if self.off_hand.hand == Role::LeftHand {
            Role::LeftClavicle
        } else {
            Role::RightClavicle
        };
        if let Some(clavicle) = self.metrics.rig.humanoid.bone(role) {
            let joint = pose.position(clavicle);
            let to_shoulder = pose.position(self.off_arm.upper) - joint;
            let needed_radians =
                self.shortfall(pose, wrist).norm() / to_shoulder.norm().max(f32::EPSILON);
            let turn = math::arc(to_shoulder, wrist - joint).scaled_axis();
            pose.turn(
                clavicle,
                Quat::new(turn.cap_magnitude(needed_radians.min(MAX_SHRUG))),
            );
        }
    }

    /// Moves the main hand until the off arm reaches `wrist`, which goes along. It returns that move.
    fn bring_within_reach(&self, pose: &mut Pose, wrist: Vec3) -> Vec3 {
        /// The main arm may come to the end of its own reach, and then gets there by steps.
        const MAX_STEPS: usize = 4;

        let start = pose.world(self.main_arm.end);
        let mut moved = Vec3::zeros();
        for _ in 0..MAX_STEPS {
            let shortfall = self.shortfall(pose, wrist + moved);
            if shortfall.norm() < 1e-3 * self.metrics.height {
                break;
            }
            self.main_arm
                .bend(pose, math::position(&start) + moved - shortfall);
            pose.turn_to(self.main_arm.end, math::rotation(&start));
            moved = pose.position(self.main_arm.end) - math::position(&start);
        }
        moved
    }

    /// From the furthest that the off wrist comfortably gets, to `wrist`. Zero if that is in reach.
    fn shortfall(&self, pose: &Pose, wrist: Vec3) -> Vec3 {
        let joints = self.off_arm.joints(pose);
        let to_wrist = wrist - joints.base;
        to_wrist - to_wrist.cap_magnitude(COMFORTABLE_REACH * joints.length())
    }

    /// Returns a function that takes a vector from chest space to upright space.
    fn chest_space(&self, pose: &Pose) -> impl Fn(Vec3) -> Vec3 + use<> {
        let chest = self.metrics.rig.humanoid.spine().last();
        let turn = chest.map_or(Quat::identity(), |&chest| {
            self.metrics.turn_from_bind(pose, chest)
        });
        let mirror = self.mirrored(Vec3::repeat(1.0));
        move |vector| turn * vector.component_mul(&mirror)
    }

    /// Takes a vector whose X is toward the off hand to one whose X is to the left.
    fn mirrored(&self, mut vector: Vec3) -> Vec3 {
        if self.off_hand.hand == Role::RightHand {
            vector.x = -vector.x;
        }
        vector
    }
}

/// Where a hand's bone is to go.
struct HandPlace {
    wrist: Vec3,
    rotation: Quat,
}

impl HandPlace {
    /// The place at which the hand's grip has this `position` and these `axes`.
    fn for_grip(pose: &Pose, arm: &Limb, grip_to_bone: &Mat4, position: Vec3, axes: Quat) -> Self {
        let hand = pose.world(arm.end);
        let grip = hand * grip_to_bone;
        let turn = axes * math::rotation(&grip).inverse();
        Self {
            wrist: position + turn * (math::position(&hand) - math::position(&grip)),
            rotation: turn * math::rotation(&hand),
        }
    }

    fn apply(&self, pose: &mut Pose, arm: &Limb, elbow_pole: Vec3) {
        let pole_weight = 1.0;
        // The arm starts from its bind pose, so that the result does not depend on the clip's roll.
        for bone in [arm.upper, arm.lower] {
            pose.straighten(bone);
        }
        arm.swing(pose, self.wrist, elbow_pole, pole_weight);
        arm.bend(pose, self.wrist);
        arm.turn_hand_to(pose, self.rotation);
    }
}

/// Blends a pose toward what `change` makes of it.
fn blend_toward(pose: &mut Pose, weight: f32, change: impl FnOnce(&mut Pose)) {
    if weight <= 0.0 {
        return;
    }
    let before = (weight < 1.0).then(|| pose.locals.clone());
    change(pose);
    for (local, before) in pose.locals.iter_mut().zip(before.iter().flatten()) {
        if local != before {
            *local = before.lerp(local, weight);
        }
    }
}
