//! Where the limbs of one ragdoll are, and how they move. Nothing here touches a scene.

use super::{plan::RagdollPlan, shape::Capsule};
use crate::math::{self, Mat4, Quat, Vec3};
use fyrox::core::algebra::Isometry3;
use std::sync::Arc;

/// The mean length of a human's limbs, in metres.
const HUMAN_LIMB: f32 = 0.35;

/// One limb in the world, as of now.
#[derive(Clone, Copy)]
pub(super) struct LimbState {
    pub capsule: Capsule,
    /// Since the start pose.
    pub turn: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl LimbState {
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(&(point - self.capsule.centre()))
    }
}

/// Each list is in the order of the plan, so the first limb is the one that the others hang from.
pub(super) struct Limbs {
    pub plan: Arc<RagdollPlan>,
    /// Each bone's world transform in the pose that the bodies are built around.
    pub start_pose: Vec<Mat4>,
    pub start_capsules: Vec<Capsule>,
    pub states: Vec<LimbState>,
    /// About 1 for a human.
    pub size: f32,
}

impl Limbs {
    pub fn at_rest(plan: Arc<RagdollPlan>, start_pose: Vec<Mat4>) -> Self {
        let capsules: Vec<_> = plan.world_capsules(&start_pose).collect();
        let still = |&capsule| LimbState {
            capsule,
            turn: Quat::identity(),
            velocity: Vec3::zeros(),
            spin: Vec3::zeros(),
        };
        let states = capsules.iter().map(still).collect();
        let size =
            capsules.iter().map(Capsule::length).sum::<f32>() / capsules.len() as f32 / HUMAN_LIMB;
        Self {
            plan,
            start_pose,
            start_capsules: capsules,
            states,
            size,
        }
    }

    /// Moves the start pose. That can be done only until there are bodies.
    pub fn shift(&mut self, shift: &Isometry3<f32>) {
        self.shift_some(shift, |_| true);
    }

    pub fn shift_some(&mut self, shift: &Isometry3<f32>, is_moved: impl Fn(usize) -> bool) {
        let bones = self.start_pose.iter_mut().zip(&self.plan.drivers);
        bones
            .filter(|(_, driver)| driver.is_some_and(&is_moved))
            .for_each(|(bone, _)| *bone = shift.to_homogeneous() * *bone);
        self.start_capsules = self.plan.world_capsules(&self.start_pose).collect();
        self.states
            .iter_mut()
            .zip(&self.start_capsules)
            .for_each(|(limb, start)| limb.capsule = *start);
    }

    /// Of the centre of mass.
    pub fn velocity(&self) -> Vec3 {
        self.states
            .iter()
            .zip(&self.plan.limbs)
            .map(|(limb, planned)| limb.velocity * planned.mass_share)
            .sum()
    }

    /// From the bind pose, to where a limb has taken it.
    pub fn to_world(&self, index: usize) -> Mat4 {
        let (limb, planned) = (&self.states[index], &self.plan.limbs[index]);
        let shift = limb.capsule.centre() - limb.turn * self.start_capsules[index].centre();
        limb.turn.to_homogeneous().append_translation(&shift)
            * self.start_pose[planned.bone]
            * planned.to_bone
    }

    /// The same for a frame.
    pub fn in_world(&self, index: usize, frame: Quat) -> Quat {
        self.states[index].turn * self.plan.limbs[index].in_world(&self.start_pose, frame)
    }

    /// Adds a turning of the whole body about a point.
    pub fn spin_about(&mut self, pivot: Vec3, spin: Vec3) {
        for limb in &mut self.states {
            limb.velocity += spin.cross(&(limb.capsule.centre() - pivot));
            limb.spin += spin;
        }
    }

    /// How far a limb's joint to its parent has come apart, in metres.
    pub fn joint_gap(&self, index: usize) -> f32 {
        let planned = &self.plan.limbs[index];
        let joint = math::position(&self.start_pose[planned.bone]);
        let on = |limb: usize| {
            self.states[limb].capsule.centre()
                + self.states[limb].turn * (joint - self.start_capsules[limb].centre())
        };
        planned
            .parent
            .map_or(0.0, |parent| (on(parent) - on(index)).norm())
    }

    /// Takes only the first limb's position and each limb's rotation, so that bones keep their lengths
    /// and the skin cannot tear even when a joint gives.
    pub fn bone_targets(&self) -> Vec<Option<Mat4>> {
        let mut moves: Vec<Mat4> = Vec::with_capacity(self.states.len());
        for (limb, planned) in self.states.iter().zip(&self.plan.limbs) {
            let joint = math::position(&self.start_pose[planned.bone]);
            let (from, to) = match planned.parent {
                Some(parent) => (joint, math::point(&moves[parent], joint)),
                None => (self.start_capsules[0].centre(), limb.capsule.centre()),
            };
            moves.push(
                limb.turn
                    .to_homogeneous()
                    .append_translation(&(to - limb.turn * from)),
            );
        }
        let bones = self.plan.drivers.iter().zip(&self.start_pose);
        bones
            .map(|(driver, start)| driver.map(|limb| moves[limb] * start))
            .collect()
    }
}
