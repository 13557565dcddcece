//! An arm or a leg, and how two-bone IK turns its bones.
//!
//! The upper bone is an upper arm or a thigh, the lower a forearm or a shin, and the end a hand or a
//! foot. The pole is the direction in which the middle joint, the elbow or the knee, sticks out.

use super::{ik::TwoBone, pose::Pose, twist};
use crate::{
    math::{self, Quat, Vec3},
    rig::{Rig, Role},
    simd,
};

/// How far IK straightens a limb, as a fraction of its length. A knee snaps as it locks straight.
const MAX_EXTENSION: f32 = 0.995;
/// How far the middle joint is nudged to choose the side it bends to, as a fraction of the upper bone.
const POLE_BIAS: f32 = 0.03;
/// A knee that is further behind a straight leg in the bind pose, as a fraction of the thigh, bends that way.
const MAX_HYPEREXTENSION: f32 = 0.15;
/// A limb whose end is nearer to its base than this fraction of its length counts as folded flat.
const FOLDED_REACH: f32 = 0.35;
/// How far a limb stays from being fully folded, as a fraction of the upper bone.
const FOLD_MARGIN: f32 = 1e-3;

/// The three bones of an arm or a leg.
#[derive(Clone, Copy)]
pub struct Limb {
    /// The bone that starts at the shoulder or the hip.
    pub upper: usize,
    /// The bone that starts at the elbow or the knee.
    pub lower: usize,
    /// The bone that starts at the wrist or the ankle. In some rigs it is no child of `lower`.
    pub end: usize,
    /// The position of the wrist or the ankle, in the space of `lower`.
    pub(super) end_in_lower: Vec3,
    /// The pole of the bent limb, in the space of `upper`.
    pub(super) pole_in_upper: Vec3,
    /// Whether it is a leg whose knee must never bend backwards. That of a bird does so in the bind pose.
    is_human_leg: bool,
}

/// The positions of a limb's joints in a pose.
pub(super) struct LimbJoints {
    /// The shoulder or the hip.
    pub base: Vec3,
    pub middle: Vec3,
    /// The tip of the lower bone. An end bone that is no child of that may be elsewhere.
    pub end: Vec3,
}

impl LimbJoints {
    pub fn upper_length(&self) -> f32 {
        (self.middle - self.base).norm()
    }

    pub fn lower_length(&self) -> f32 {
        (self.end - self.middle).norm()
    }

    /// The length of both bones together.
    pub fn length(&self) -> f32 {
        self.upper_length() + self.lower_length()
    }

    /// How far IK may stretch the limb: to just short of straight, or as far as its clip has it.
    pub fn max_reach(&self) -> f32 {
        (MAX_EXTENSION * self.length()).max((self.end - self.base).norm())
    }
}

impl Limb {
    /// The limb that ends in a hand or a foot. `ahead` is where the body faces, in model space.
    pub(super) fn ending_in(rig: &Rig, end_role: Role, ahead: Vec3) -> Option<Self> {
        use Role::*;

        let (upper, lower, pole) = match end_role {
            LeftHand => (LeftUpperArm, LeftForearm, -ahead),
            RightHand => (RightUpperArm, RightForearm, -ahead),
            LeftFoot => (LeftThigh, LeftShin, ahead),
            RightFoot => (RightThigh, RightShin, ahead),
            _ => return None,
        };
        let upper = rig.humanoid.bone(upper)?;
        let lower = rig.humanoid.bone(lower)?;
        let end = rig.humanoid.bone(end_role)?;
        let model_to = |bone: usize| math::inverse(&rig.bones[bone].bind);
        let [base, middle, tip] = [upper, lower, end].map(|bone| rig.bind_position(bone));
        let bind_bend =
            math::perpendicular_part(middle - base, math::direction(tip - base)?).dot(&pole);
        Some(Self {
            is_human_leg: !end_role.is_hand()
                && bind_bend > -MAX_HYPEREXTENSION * (middle - base).norm(),
            upper,
            lower,
            end,
            end_in_lower: math::point(&model_to(lower), rig.bind_position(end)),
            pole_in_upper: model_to(upper).transform_vector(&pole),
        })
    }

    pub(super) fn joints(&self, pose: &Pose) -> LimbJoints {
        let lower = pose.world(self.lower);
        LimbJoints {
            base: pose.position(self.upper),
            middle: math::position(&lower),
            end: math::point(&lower, self.end_in_lower),
        }
    }

    /// Turns the whole limb to point at `target`, and then about its own length, until its pole is a blend of
    /// its own and `pole`. Before a long move, this keeps [`Self::bend`] from bending the middle joint sideways.
    pub(super) fn swing(&self, pose: &mut Pose, target: Vec3, pole: Vec3, pole_weight: f32) {
        let joints = self.joints(pose);
        if pose.rig().is_under(self.lower, self.upper)
            && let Some(to_target) = math::direction(target - joints.base)
            && let Some(own_pole) = self.swung_pole(pose, &joints, to_target)
        {
            // A limb that is nearly straight has a short pole of its own, which so counts for little.
            let wanted_pole = own_pole.lerp(
                &(math::perpendicular_part(pole, to_target) * joints.upper_length()),
                pole_weight,
            );
            let swivel_radians =
                (own_pole.cross(&wanted_pole).dot(&to_target)).atan2(own_pole.dot(&wanted_pole));
            let swivel = Quat::new(to_target * swivel_radians);
            pose.turn(
                self.upper,
                swivel * math::arc(joints.end - joints.base, to_target),
            );
        }
    }

    /// Bends the limb so that its end is as near to `target` as it gets. The middle joint keeps
    /// pointing as it does now.
    pub(super) fn bend(&self, pose: &mut Pose, target: Vec3) {
        let joints = self.joints(pose);
        let base = joints.base;
        let Some(to_target) = math::direction(target - base) else {
            return;
        };
        let Some(pole) = self
            .swung_pole(pose, &joints, to_target)
            .and_then(math::direction)
        else {
            return;
        };

        let solution = TwoBone {
            upper_bone_length: joints.upper_length(),
            lower_bone_length: joints.lower_length(),
            direction: simd::vector(to_target),
            distance: (target - base).norm(),
            max_reach: joints.max_reach(),
            fold_margin: FOLD_MARGIN * joints.upper_length(),
            bend_direction: simd::vector(pole),
        }
        .solve();
        let solved_middle = base + simd::vec3(solution.middle_joint);
        let solved_end = base + simd::vec3(solution.end_joint);

        // In some rigs a bone is no child of the one above it, and so does not follow.
        pose.turn(
            self.upper,
            math::arc(joints.middle - base, solved_middle - base),
        );
        if !pose.rig().is_under(self.lower, self.upper) {
            pose.move_to(self.lower, solved_middle);
        }

        let LimbJoints { middle, end, .. } = self.joints(pose);
        pose.turn(self.lower, math::arc(end - middle, solved_end - middle));
        if !pose.rig().is_under(self.end, self.lower) {
            pose.move_to(self.end, solved_end);
        }
    }

    /// Gives a hand a rotation in the world. The forearm takes half of the roll, or the skin would
    /// wring at the wrist.
    pub(super) fn turn_hand_to(&self, pose: &mut Pose, rotation: Quat) {
        let joints = self.joints(pose);
        if let Some(axis) = math::direction(joints.end - joints.middle) {
            let wrist_turn = rotation * math::rotation(&pose.world(self.end)).inverse();
            let roll = twist::roll_radians(wrist_turn, axis);
            // The share falls off toward a half turn, where the roll changes its sign.
            pose.turn(
                self.lower,
                Quat::new(axis * 0.5 * roll * (roll / 2.0).cos().abs().sqrt()),
            );
        }
        pose.turn_to(self.end, rotation);
    }

    /// How far the middle joint would stick out if the limb were swung to point along `direction`.
    fn swung_pole(&self, pose: &Pose, joints: &LimbJoints, direction: Vec3) -> Option<Vec3> {
        let to_end = math::direction(joints.end - joints.base)?;
        // A straight limb has no pole, so its middle joint is first nudged the way that it bends.
        let bend_side = pose.world(self.upper).transform_vector(&self.pole_in_upper);
        let bend_side = bend_side.normalize();
        let mut nudge = POLE_BIAS * joints.upper_length();
        if self.is_human_leg {
            // A clip from another body may have a knee bent backwards, which would flip in a blend.
            nudge += (-math::perpendicular_part(joints.middle - joints.base, to_end)
                .dot(&bend_side))
            .max(0.0);
        }
        // The end of a limb that is folded flat is in no steady direction, so its upper bone is left as it is.
        let openness = (joints.end - joints.base).norm() / (FOLDED_REACH * joints.length());
        let mut swing = math::arc(to_end, direction);
        if openness < 1.0 {
            swing = Quat::new(swing.scaled_axis() * openness * openness);
        }
        let swung_upper = swing * (joints.middle - joints.base + bend_side * nudge);
        Some(math::perpendicular_part(swung_upper, direction))
    }
}
