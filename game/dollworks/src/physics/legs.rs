//! Finds the limbs that a body stands on, and keeps their feet in place while the rest of it moves.

use super::plan::RagdollPlan;
use crate::math::{self, Mat4, Quat, Vec3};
use fyrox::core::algebra::{Isometry3, Point3};

/// A foot is within this share of the body's height from its lowest point.
const SOLE: f32 = 0.08;
/// The body sinks by at most this share of a leg, for a foot that is out of reach.
const MOST_CROUCH: f32 = 0.25;

/// How far each limb is from where the animation has it. `None` for one that has not moved.
pub(super) type Moves = [Option<Isometry3<f32>>];

#[derive(Clone)]
pub(super) struct Leg {
    /// From the top down.
    pub limbs: Vec<usize>,
    /// In the bind pose: the point that stays, and the limb that it is on.
    ankle: (Vec3, usize),
}

pub(super) fn find(plan: &RagdollPlan) -> Vec<Leg> {
    let up = plan.stance.unwrap_or_default() * Vec3::y();
    let low = |limb: usize| {
        let capsule = plan.limbs[limb].capsule;
        capsule.ends[0].dot(&up).min(capsule.ends[1].dot(&up)) - capsule.radius
    };
    let all = 0..plan.limbs.len();
    let (floor, top) =
        all.clone().map(low).fold((f32::MAX, f32::MIN), |(a, b), own| (a.min(own), b.max(own)));
    let feet = all
        .skip(1)
        .filter(|&limb| plan.children(limb).count() == 0 && low(limb) <= floor + SOLE * (top - floor));
    let leg = |foot: usize| {
        let mut limbs: Vec<_> =
            plan.above(foot).take_while(|&limb| limb != 0 && plan.children(limb).count() < 2).collect();
        limbs.reverse();
        let own = &plan.limbs[foot];
        let ankle = match limbs[..] {
            [.., _, shin, _] => (own.joint_position, shin),
            _ => (own.capsule.centre() * 2.0 - own.joint_position, foot),
        };
        Leg { limbs, ankle }
    };
    feet.map(leg).collect()
}

impl Leg {
    /// The hip, the knee and the ankle, as the animation has them. A leg of one limb has its knee at its hip.
    fn joints(&self, plan: &RagdollPlan, pose: &[Mat4]) -> [Vec3; 3] {
        let joint = |place: usize| {
            math::position(&pose[plan.limbs[self.limbs[place.min(self.limbs.len() - 1)]].bone])
        };
        let on = &plan.limbs[self.ankle.1];
        [joint(0), joint(1), math::point(&pose[on.bone], math::point(&on.to_bone, self.ankle.0))]
    }

    pub fn length(&self, plan: &RagdollPlan, pose: &[Mat4]) -> f32 {
        let [hip, knee, ankle] = self.joints(plan, pose);
        (knee - hip).norm() + (ankle - knee).norm()
    }

    fn hip_move(&self, plan: &RagdollPlan, moves: &Moves) -> Option<Isometry3<f32>> {
        moves[plan.limbs[self.limbs[0]].parent?]
    }

    /// How far the body must sink, for the foot to be `step` from where the animation has it.
    pub fn crouch(&self, plan: &RagdollPlan, pose: &[Mat4], moves: &Moves, step: Vec3) -> f32 {
        let [hip, knee, ankle] = self.joints(plan, pose);
        let length = (knee - hip).norm() + (ankle - knee).norm();
        let way = (self.hip_move(plan, moves).unwrap_or_default() * Point3::from(hip)).coords - ankle - step;
        (way.y - (length * length - way.xz().norm_squared()).max(0.0).sqrt())
            .min(MOST_CROUCH * length)
            .max(0.0)
    }

    /// Puts the foot there. `push` is a turn of the leg's top limb, which only swings the knee aside.
    pub fn plant(&self, plan: &RagdollPlan, pose: &[Mat4], moves: &mut Moves, step: Vec3, push: Vec3) {
        let [was_hip, was_knee, was_ankle] = self.joints(plan, pose);
        let hip = (self.hip_move(plan, moves).unwrap_or_default() * Point3::from(was_hip)).coords;
        let (upper, lower, goal) = (was_knee - was_hip, was_ankle - was_knee, was_ankle + step - hip);
        let moved =
            |turn: Quat, from: Vec3, to: Vec3| Some(Isometry3::from_parts((to - turn * from).into(), turn));
        let (swing, along) = (math::arc(upper + lower, goal), math::direction(goal).unwrap_or(-Vec3::y()));
        let [top, shin, ..] = self.limbs[..] else {
            moves[self.limbs[0]] = moved(swing, was_hip, hip);
            return;
        };
        let (a, b) = (upper.norm(), lower.norm());
        let span = goal.norm().min(a + b).max((a - b).abs() + 1e-3 * a);
        // A straight leg does not say where its knee points.
        let own = &plan.limbs[shin];
        let behind = pose[own.bone].transform_vector(&own.to_bone.transform_vector(&(own.frame * Vec3::z())));
        let out = upper - math::direction(behind).unwrap_or_default() * 1e-3 * a;
        let out =
            math::direction((swing * out).cross(&along)).map_or(Vec3::zeros(), |side| along.cross(&side));
        let aside = Quat::new(along * push.cross(&along).dot(&along.cross(&out)));
        let forward = (span * span + a * a - b * b) / (2.0 * span);
        let knee = along * forward + aside * out * (a * a - forward * forward).max(0.0).sqrt();

        let (whole, ankle) = (aside * swing, along * span);
        moves[top] = moved(math::arc(whole * upper, knee) * whole, was_hip, hip);
        let below = moved(math::arc(whole * lower, ankle - knee) * whole, was_knee, hip + knee);
        for &limb in &self.limbs[1..] {
            let is_foot = plan.limbs[limb].parent == Some(self.ankle.1);
            moves[limb] = if is_foot { moved(Quat::identity(), was_ankle, hip + ankle) } else { below };
        }
    }
}
