//! Finds the limbs that a body stands on, and keeps their feet planted by IK while the rest moves.
//!
//! Throughout, `pose` has each bone's transform as the animation has it, and `moves` has the rigid
//! move that takes each limb from there to where the reaction wants it.
//!
//! The first limb, at index 0, is the root that the others hang from. On a humanoid it is the hips.
//! It is in no leg.

use super::plan::RagdollPlan;
use crate::{
    animation::ik::{TwoBone, TwoBoneSolution},
    math::{self, Vec3},
    simd::{self, Affine, RigidMove, Rotation, Vector},
};

/// How near to the floor a limb must reach to be a foot, as a fraction of the height from the
/// lowest limb's underside to the highest's.
const FOOT_HEIGHT_FRACTION: f32 = 0.08;
/// The furthest that the body sinks for a foot that is out of reach, as a fraction of the leg.
const MAX_CROUCH: f32 = 0.25;
/// A forward nudge on the knee, as a fraction of the thigh. A straight leg would not otherwise say
/// where its knee points.
const KNEE_BIAS: f32 = 1e-3;
/// How far short of fully folded a leg stops, as a fraction of the thigh.
const FOLD_MARGIN: f32 = 1e-3;

/// A chain of limbs from the trunk to the ground.
#[derive(Clone)]
pub struct Leg {
    /// The indices of its limbs, from the top down. There is at least one.
    pub limbs: Vec<usize>,
    /// The limb that ends at the ankle.
    ankle_limb: usize,
    /// The point that stays planted, in the space of that limb's bone.
    local_ankle: Vector,
    /// The direction in which the shin swings as the knee bends, in the space of the shin's bone.
    local_bend_direction: Vector,
}

/// Finds a leg for each limb that has no children and is near the floor in the bind pose.
pub fn find(plan: &RagdollPlan) -> Vec<Leg> {
    // The stance is a humanoid's orientation in the model. Any other body has Y up.
    let up = plan.bind_stance_rotation.unwrap_or_default() * Vec3::y();
    let underside = |limb: usize| plan.limbs[limb].capsule.bottom_along(up);

    let count = plan.limbs.len();
    let floor = (0..count).map(underside).fold(f32::MAX, f32::min);
    let top = (0..count).map(underside).fold(f32::MIN, f32::max);
    let max_foot_height = floor + FOOT_HEIGHT_FRACTION * (top - floor);
    (1..count)
        .filter(|&limb| plan.children(limb).count() == 0 && underside(limb) <= max_foot_height)
        .map(|foot| Leg::ending_at(plan, foot))
        .collect()
}

impl Leg {
    /// The leg that runs up from a foot until the body forks.
    fn ending_at(plan: &RagdollPlan, foot: usize) -> Self {
        let mut limbs: Vec<_> = plan
            .limb_and_ancestors(foot)
            .take_while(|&limb| limb != 0 && plan.children(limb).count() < 2)
            .collect();
        limbs.reverse();

        // A leg of three limbs or more has a true foot, which is planted at its joint. A shorter
        // leg stands on the tip of its last limb.
        let last = &plan.limbs[foot];
        let (ankle_limb, bind_ankle) = match limbs[..] {
            [.., _, above_foot, _] => (above_foot, last.joint_position),
            _ => (foot, last.capsule.centre() * 2.0 - last.joint_position),
        };
        let local_ankle = math::point(&plan.limbs[ankle_limb].inverse_bind, bind_ankle);

        let shin = &plan.limbs[limbs.get(1).copied().unwrap_or(foot)];
        // A bend takes the shin toward the Z of its `bind_axes`.
        let local_bend_direction = shin
            .inverse_bind
            .transform_vector(&(shin.bind_axes * Vec3::z()));
        Self {
            limbs,
            ankle_limb,
            local_ankle: simd::vector(local_ankle),
            local_bend_direction: simd::vector(local_bend_direction),
        }
    }

    /// The hip, the knee and the ankle, as the animation has them. A leg of one limb has its knee
    /// at its hip.
    fn animated_joints(&self, plan: &RagdollPlan, pose: &[Affine]) -> [Vector; 3] {
        let transform = |limb: usize| &pose[plan.limbs[limb].bone];
        let thigh = self.limbs[0];
        let shin = self.limbs.get(1).copied().unwrap_or(thigh);
        [
            transform(thigh).translation,
            transform(shin).translation,
            transform(self.ankle_limb).transform_point3a(self.local_ankle),
        ]
    }

    /// Its length when straight, from the hip to the ankle.
    pub fn length(&self, plan: &RagdollPlan, pose: &[Affine]) -> f32 {
        let [hip, knee, ankle] = self.animated_joints(plan, pose);
        hip.distance(knee) + knee.distance(ankle)
    }

    /// Where the move of the trunk has taken the hip.
    fn moved_hip(&self, plan: &RagdollPlan, moves: &[RigidMove], animated_hip: Vector) -> Vector {
        let trunk = plan.limbs[self.limbs[0]].parent;
        trunk.map_or(animated_hip, |trunk| moves[trunk].point(animated_hip))
    }

    /// How far the body must sink for the foot to reach `foot_offset` from its animated position.
    /// `up` is the character's, as a unit vector.
    pub fn needed_crouch_depth(
        &self,
        plan: &RagdollPlan,
        pose: &[Affine],
        moves: &[RigidMove],
        foot_offset: Vector,
        up: Vector,
    ) -> f32 {
        let [hip, knee, ankle] = self.animated_joints(plan, pose);
        let length = hip.distance(knee) + knee.distance(ankle);
        let foot_to_hip = self.moved_hip(plan, moves, hip) - ankle - foot_offset;

        // By Pythagoras, with the leg straight.
        let hip_height = foot_to_hip.dot(up);
        let horizontal_squared = (foot_to_hip - up * hip_height).length_squared();
        let max_hip_height = (length * length - horizontal_squared).max(0.0).sqrt();
        (hip_height - max_hip_height)
            .min(MAX_CROUCH * length)
            .max(0.0)
    }

    /// Replaces the moves of this leg's limbs, so that its foot is `foot_offset` from its animated
    /// position. `thigh_flinch` is a rotation vector for the top limb, which only swings the knee
    /// aside.
    pub fn plant(
        &self,
        plan: &RagdollPlan,
        pose: &[Affine],
        moves: &mut [RigidMove],
        foot_offset: Vector,
        thigh_flinch: Option<Vector>,
    ) {
        let [animated_hip, animated_knee, animated_ankle] = self.animated_joints(plan, pose);
        let upper = animated_knee - animated_hip;
        let lower = animated_ankle - animated_knee;
        let hip = self.moved_hip(plan, moves, animated_hip);
        let hip_to_target = animated_ankle + foot_offset - hip;
        let direction = hip_to_target.normalize_or(-Vector::Y);

        // Point the whole leg at the target. A leg of one limb can do no more.
        // `arc` is the shortest rotation from one direction to another.
        let aim = simd::arc(upper + lower, hip_to_target);
        let [thigh, shin, ..] = self.limbs[..] else {
            moves[self.limbs[0]] = RigidMove::new(aim, animated_hip, hip);
            return;
        };
        let upper_length = upper.length();
        let lower_length = lower.length();

        // The pole is the side to which the animation's knee sticks out, square to the leg.
        let shin_axes = pose[plan.limbs[shin].bone].matrix3;
        let bend_direction = (shin_axes * self.local_bend_direction).normalize_or_zero();
        let knee_hint = aim * (upper - bend_direction * KNEE_BIAS * upper_length);
        let pole = direction.cross(knee_hint.cross(direction).normalize_or_zero());

        // The sideways part of the thigh's flinch swivels the knee about the line of the leg.
        let swivel = thigh_flinch.map_or(Rotation::IDENTITY, |flinch| {
            let angle = flinch.cross(direction).dot(direction.cross(pole));
            Rotation::from_axis_angle(direction.into(), angle)
        });

        let TwoBoneSolution {
            middle_joint: hip_to_knee,
            end_joint: hip_to_ankle,
        } = TwoBone {
            upper_bone_length: upper_length,
            lower_bone_length: lower_length,
            direction,
            distance: hip_to_target.length(),
            max_reach: upper_length + lower_length,
            fold_margin: FOLD_MARGIN * upper_length,
            bend_direction: swivel * pole,
        }
        .solve();

        let leg_rotation = swivel * aim;
        let thigh_rotation = simd::arc(leg_rotation * upper, hip_to_knee) * leg_rotation;
        let shin_rotation =
            simd::arc(leg_rotation * lower, hip_to_ankle - hip_to_knee) * leg_rotation;
        moves[thigh] = RigidMove::new(thigh_rotation, animated_hip, hip);

        // All limbs between the knee and the ankle move as one. The foot keeps its rotation.
        let shin_move = RigidMove::new(shin_rotation, animated_knee, hip + hip_to_knee);
        for &limb in &self.limbs[1..] {
            let is_foot = plan.limbs[limb].parent == Some(self.ankle_limb);
            moves[limb] = if is_foot {
                RigidMove::new(Rotation::IDENTITY, animated_ankle, hip + hip_to_ankle)
            } else {
                shin_move
            };
        }
    }
}
