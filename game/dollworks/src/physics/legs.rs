//! Finds the limbs that a body stands on, and keeps their feet in place while the rest of it moves.

use super::plan::RagdollPlan;
use crate::{
    math::{self, Vec3},
    simd::{self, Affine, Move, Rotation, Vector},
};

/// A foot is within this share of the body's height from its lowest point.
const SOLE: f32 = 0.08;
/// The body sinks by at most this share of a leg, for a foot that is out of reach.
const MOST_CROUCH: f32 = 0.25;

#[derive(Clone)]
pub(super) struct Leg {
    /// From the top down.
    pub limbs: Vec<usize>,
    /// The point that stays, in the space of the limb that it is on, and that limb.
    ankle: (Vector, usize),
    /// The way in which the knee bends, in the shin's space.
    behind: Vector,
}

pub(super) fn find(plan: &RagdollPlan) -> Vec<Leg> {
    let up = plan.stance.unwrap_or_default() * Vec3::y();
    let low = |limb: usize| {
        let capsule = plan.limbs[limb].capsule;
        capsule.ends[0].dot(&up).min(capsule.ends[1].dot(&up)) - capsule.radius
    };
    let all = 0..plan.limbs.len();
    let (floor, top) = all
        .clone()
        .map(low)
        .fold((f32::MAX, f32::MIN), |(a, b), own| (a.min(own), b.max(own)));
    let feet = all.skip(1).filter(|&limb| {
        plan.children(limb).count() == 0 && low(limb) <= floor + SOLE * (top - floor)
    });
    let leg = |foot: usize| {
        let mut limbs: Vec<_> = plan
            .above(foot)
            .take_while(|&limb| limb != 0 && plan.children(limb).count() < 2)
            .collect();
        limbs.reverse();
        let own = &plan.limbs[foot];
        let ankle = match limbs[..] {
            [.., _, shin, _] => (own.joint_position, shin),
            _ => (own.capsule.centre() * 2.0 - own.joint_position, foot),
        };
        let (on, shin) = (
            &plan.limbs[ankle.1],
            &plan.limbs[limbs.get(1).copied().unwrap_or(foot)],
        );
        let behind = simd::vector(shin.to_bone.transform_vector(&(shin.frame * Vec3::z())));
        Leg {
            limbs,
            ankle: (simd::vector(math::point(&on.to_bone, ankle.0)), ankle.1),
            behind,
        }
    };
    feet.map(leg).collect()
}

// `pose` has each bone as the animation has it, and `moves` how far each limb is from there.
impl Leg {
    /// The hip, the knee and the ankle, as the animation has them. A leg of one limb has its knee at its hip.
    fn joints(&self, plan: &RagdollPlan, pose: &[Affine]) -> [Vector; 3] {
        let joint = |place: usize| {
            pose[plan.limbs[self.limbs[place.min(self.limbs.len() - 1)]].bone].translation
        };
        [
            joint(0),
            joint(1),
            pose[plan.limbs[self.ankle.1].bone].transform_point3a(self.ankle.0),
        ]
    }

    pub fn length(&self, plan: &RagdollPlan, pose: &[Affine]) -> f32 {
        let [hip, knee, ankle] = self.joints(plan, pose);
        hip.distance(knee) + knee.distance(ankle)
    }

    fn hip(&self, plan: &RagdollPlan, moves: &[Move], was: Vector) -> Vector {
        plan.limbs[self.limbs[0]]
            .parent
            .map_or(was, |parent| moves[parent].point(was))
    }

    /// How far the body must sink, for the foot to be `step` from where the animation has it.
    pub fn crouch(&self, plan: &RagdollPlan, pose: &[Affine], moves: &[Move], step: Vector) -> f32 {
        let [hip, knee, ankle] = self.joints(plan, pose);
        let (length, way) = (
            hip.distance(knee) + knee.distance(ankle),
            self.hip(plan, moves, hip) - ankle - step,
        );
        let height = (length * length - way.with_y(0.0).length_squared())
            .max(0.0)
            .sqrt();
        (way.y - height).min(MOST_CROUCH * length).max(0.0)
    }

    /// Puts the foot there. `push` is a turn of the leg's top limb, which only swings the knee aside.
    pub fn plant(
        &self,
        plan: &RagdollPlan,
        pose: &[Affine],
        moves: &mut [Move],
        step: Vector,
        push: Option<Vector>,
    ) {
        let [was_hip, was_knee, was_ankle] = self.joints(plan, pose);
        let hip = self.hip(plan, moves, was_hip);
        let (upper, lower, goal) = (
            was_knee - was_hip,
            was_ankle - was_knee,
            was_ankle + step - hip,
        );
        let (swing, along) = (
            simd::arc(upper + lower, goal),
            goal.normalize_or(-Vector::Y),
        );
        let [top, shin, ..] = self.limbs[..] else {
            moves[self.limbs[0]] = Move::new(swing, was_hip, hip);
            return;
        };
        let (a, b) = (upper.length(), lower.length());
        let span = goal.length().min(a + b).max((a - b).abs() + 1e-3 * a);
        // A straight leg does not say where its knee points.
        let out = upper
            - (pose[plan.limbs[shin].bone].matrix3 * self.behind).normalize_or_zero() * 1e-3 * a;
        let out = along.cross((swing * out).cross(along).normalize_or_zero());
        let aside = push.map(|push| {
            Rotation::from_axis_angle(along.into(), push.cross(along).dot(along.cross(out)))
        });
        let (aside, (forward, sideways)) =
            (aside.unwrap_or_default(), math::two_bone_bend(a, b, span));
        let knee = along * forward + aside * out * sideways;

        let (whole, ankle) = (aside * swing, along * span);
        moves[top] = Move::new(simd::arc(whole * upper, knee) * whole, was_hip, hip);
        let below = Move::new(
            simd::arc(whole * lower, ankle - knee) * whole,
            was_knee,
            hip + knee,
        );
        for &limb in &self.limbs[1..] {
            let is_foot = plan.limbs[limb].parent == Some(self.ankle.1);
            moves[limb] = if is_foot {
                Move::new(Rotation::IDENTITY, was_ankle, hip + ankle)
            } else {
                below
            };
        }
    }
}
