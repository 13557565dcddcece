//! Holds an item in both hands, by IK.
//!
//! The main hand has the item, and the off hand takes its second grip. Poses are in upright space: the
//! model's units, with the floor at 0, Y up, Z ahead and X to the left.
//!
//! The constants are in "chest space", which has those axes as the chest has turned them, but with X toward
//! the off hand. So they serve for either hand.

use super::{
    inertia,
    limb::{Limb, LimbJoints},
    metrics::HumanoidMetrics,
    pose::Pose,
};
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

/// Where the off arm usually points. The main arm's direction is its mirror image.
const ARM_DIRECTION: Vec3 = Vec3::new(-0.3, -0.3, 0.9);
/// Where its elbow then points.
const ELBOW_POLE: Vec3 = Vec3::new(0.55, -0.8, -0.2);
/// About where that elbow ends up, as a direction from its shoulder. The off hand lines up with it.
const ELBOW_GUESS: Vec3 = Vec3::new(0.15, -0.9, 0.4);
/// Where the off hand's fingers point under a barrel: across it, with the palm up. This goes by the item's axes.
const FINGERS_UNDER_BARREL: Vec3 = Vec3::new(-1.0, 0.0, 0.0);
/// The same on a hilt or an upright grip: ahead, and a little across.
const FINGERS_ON_HANDLE: Vec3 = Vec3::new(-0.5, 0.0, 0.85);
/// How strongly the forearm's direction draws the fingers from there. Below 1, it cannot cancel them.
const FOREARM_PULL: f32 = 0.7;
/// How far a handle may lie askew in the palm to spare the wrist, in radians.
const MAX_SKEW: f32 = 0.5;
/// How far the off shoulder comes forward for a grip that is out of reach, in radians.
const MAX_SHRUG: f32 = 0.5;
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

    /// Brings the main hand before the body, where the off hand can reach the item. It returns whether the
    /// blend of that hand [may flip](inertia::may_flip).
    pub fn carry(&self, pose: &mut Pose, weight: f32) -> bool {
        let weight = weight * self.weight;
        if weight <= 0.0 {
            return false;
        }
        let carry = if self.item.is_long_gun() {
            GUN_CARRY
        } else {
            HILT_CARRY
        };
        let from_chest = self.chest_space(pose);
        let joints = self.main_arm.joints(pose);
        let neck = joints.base.lerp(&pose.position(self.off_arm.upper), 0.5);
        // The item comes up as the chest leans forward, or the knees of a crouch or a sprint would hit it.
        let uprightness = from_chest(Vec3::y()).y.max(0.0);
        let offset = Vec3::z() * self.off_hand.chest_depth + carry.grip * joints.length();
        let out = from_chest(Vec3::new(offset.x, 0.0, offset.z));
        let grip = neck + Vec3::new(out.x, offset.y * uprightness.powi(2), out.z);

        // The item goes by the character's axes and not the chest's, so that it does not swing with each step.
        let ahead = self.mirrored(carry.ahead).normalize();
        let axes = math::frame(
            math::perpendicular_part(self.mirrored(carry.up), ahead),
            ahead,
        );
        let place = HandPlace::for_grip(pose, self.main_arm, &self.item.grip_to_bone, grip, axes);
        let may_flip = weight < 1.0
            && inertia::may_flip(
                math::rotation(&pose.world(self.main_arm.end)),
                place.rotation,
            );
        self.move_hand(pose, self.item.hand, &place, weight);
        may_flip
    }

    /// Closes the off hand round the second grip. The main hand keeps its rotation, so an aim holds.
    pub fn grip(&self, pose: &mut Pose, weight: f32) {
        let weight = weight * self.weight;
        if weight <= 0.0 {
            return;
        }
        let mut place = self.off_hand_place(pose);
        self.shrug_toward(pose, place.wrist, weight);
        place.wrist += self.bring_within_reach(pose, place.wrist, weight);
        self.move_hand(pose, self.off_hand.hand, &place, weight);
        for &(bone, closed) in &self.off_hand.fingers {
            let open = pose.local(bone);
            pose.set_local_matrix(bone, &closed);
            pose.set_local(bone, open.lerp(&pose.local(bone), weight));
        }
    }

    /// Where the off hand must be. It rolls a little about the handle, to keep its wrist straight.
    fn off_hand_place(&self, pose: &Pose) -> HandPlace {
        let first_grip = pose.world(self.main_arm.end) * self.item.grip_to_bone;
        let grip = math::point(&first_grip, self.off_hand.position);
        let item_axes = math::rotation(&first_grip);
        let handle = item_axes * self.off_hand.handle;

        let joints = self.off_arm.joints(pose);
        let elbow = joints.base + self.chest_space(pose)(ELBOW_GUESS) * joints.upper_length();
        let forearm = math::direction(grip - elbow).unwrap_or(handle);
        let usual_fingers = if self.off_hand.is_palm_up {
            FINGERS_UNDER_BARREL
        } else {
            FINGERS_ON_HANDLE
        };
        let usual_fingers =
            math::perpendicular_part(item_axes * self.mirrored(usual_fingers), handle);
        let fingers = usual_fingers.normalize() + forearm * FOREARM_PULL;
        let skew = handle
            .dot(&forearm)
            .clamp(-1.0, 1.0)
            .asin()
            .clamp(-MAX_SKEW, MAX_SKEW);
        // X is the normal of the palm.
        let axes = math::frame(handle, fingers) * Quat::new(Vec3::x() * -skew);
        HandPlace::for_grip(pose, self.off_arm, &self.off_hand.grip_to_bone, grip, axes)
    }

    /// Takes a hand `weight` of the way to a place.
    fn move_hand(&self, pose: &mut Pose, hand: Role, place: &HandPlace, weight: f32) {
        let start = pose.world(self.arm(hand).end);
        let part_way = HandPlace {
            wrist: math::position(&start).lerp(&place.wrist, weight),
            rotation: math::blend(math::rotation(&start), place.rotation, weight),
        };
        self.place_hand(pose, hand, &part_way, weight);
    }

    /// Puts a hand in a place. Its elbow goes down and out by `pole_weight`.
    fn place_hand(&self, pose: &mut Pose, hand: Role, place: &HandPlace, pole_weight: f32) {
        let arm = self.arm(hand);
        // The pole turns with the arm, so that the arm never points along it.
        let from_chest = self.chest_space(pose);
        let side = Vec3::new(if hand == self.item.hand { -1.0 } else { 1.0 }, 1.0, 1.0);
        let [usual_arm, usual_pole] =
            [ARM_DIRECTION, ELBOW_POLE].map(|vector| from_chest(vector.component_mul(&side)));
        let pole = math::arc(usual_arm, place.wrist - pose.position(arm.upper)) * usual_pole;

        arm.swing(pose, place.wrist, pole, pole_weight);
        arm.bend(pose, place.wrist);
        arm.turn_hand_to(pose, place.rotation);
    }

    fn arm(&self, hand: Role) -> &Limb {
        if hand == self.item.hand {
            self.main_arm
        } else {
            self.off_arm
        }
    }

    /// Turns the off clavicle toward a wrist's place that is out of the arm's reach.
    fn shrug_toward(&self, pose: &mut Pose, wrist: Vec3, weight: f32) {
        let role = if self.off_hand.hand == Role::LeftHand {
            Role::LeftClavicle
        } else {
            Role::RightClavicle
        };
        if let Some(clavicle) = self.metrics.rig.humanoid.bone(role) {
            let joint = pose.position(clavicle);
            let to_shoulder = pose.position(self.off_arm.upper) - joint;
            let needed_radians = shortfall(&self.off_arm.joints(pose), wrist).norm()
                / to_shoulder.norm().max(f32::EPSILON);
            let turn = math::arc(to_shoulder, wrist - joint).scaled_axis();
            pose.turn(
                clavicle,
                Quat::new(turn.cap_magnitude(needed_radians.min(MAX_SHRUG)) * weight),
            );
        }
    }

    /// Moves the main hand `weight` of the way to where the off arm reaches `wrist`, which goes along. It
    /// returns that move.
    fn bring_within_reach(&self, pose: &mut Pose, wrist: Vec3, weight: f32) -> Vec3 {
        /// The main arm may come to the end of its own reach, so the two take turns to pull.
        const TURNS: usize = 12;
        /// The main wrist stays at least this fraction as far out from its shoulder as the clip
        /// has it. Nearer, a small move would whip the elbow round.
        const MIN_REACH: f32 = 0.4;

        let off = self.off_arm.joints(pose);
        if shortfall(&off, wrist) == Vec3::zeros() {
            return Vec3::zeros();
        }
        let main = self.main_arm.joints(pose);
        let start = main.end - main.base;
        let outward = math::direction(start).unwrap_or_default();
        let min_reach = MIN_REACH * start.norm();
        let mut shift = Vec3::zeros();
        for _ in 0..TURNS {
            shift -= shortfall(&off, wrist + shift);
            shift += outward * (min_reach - (start + shift).dot(&outward)).max(0.0);
            shift = (start + shift).cap_magnitude(main.max_reach()) - start;
        }
        shift *= weight;

        let place = HandPlace {
            wrist: main.end + shift,
            rotation: math::rotation(&pose.world(self.main_arm.end)),
        };
        // The clip keeps its say over the elbow.
        let pole_weight = 0.0;
        self.place_hand(pose, self.item.hand, &place, pole_weight);
        shift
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

/// From the furthest that an arm comfortably gets, to `wrist`. Zero if that is in reach.
fn shortfall(arm: &LimbJoints, wrist: Vec3) -> Vec3 {
    let to_wrist = wrist - arm.base;
    to_wrist - to_wrist.cap_magnitude(COMFORTABLE_REACH * arm.length())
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
}
