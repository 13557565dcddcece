//! Lets the weak limbs of a living character swing under gravity, as pendulums with no bodies.

use super::plan::RagdollPlan;
use crate::math::{self, Mat4, Quat, Vec3};

/// How quickly a limb goes slack or firm, in shares per second.
const CHANGE: f32 = 4.0;
/// Of the swing, per second.
const DAMPING: f32 = 4.0;
/// In seconds.
const LONGEST_STEP: f32 = 1.0 / 30.0;

#[derive(Clone, Copy, Default)]
struct Pendulum {
    /// How much of the limb's direction is this one's, from 0 to 1.
    slack: f32,
    // In the world.
    joint: Vec3,
    arm: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Default)]
pub(super) struct Hang {
    /// One for each limb, or none while all are firm.
    limbs: Vec<Pendulum>,
}

impl Hang {
    pub fn is_over(&self) -> bool {
        self.limbs.is_empty()
    }

    /// `pose` has each bone's world transform, and `strengths` each limb's, from 0 to 1.
    pub fn advance(
        &mut self,
        plan: &RagdollPlan,
        pose: &[Mat4],
        strengths: &[f32],
        gravity: Vec3,
        dt: f32,
    ) {
        let capsules: Vec<_> = plan.world_capsules(pose).collect();
        let joint_of = |limb: usize| math::position(&pose[plan.limbs[limb].bone]);
        let arm_of = |limb: usize| (capsules[limb].centre() - joint_of(limb)) * 2.0;
        // The game may have changed the list of limbs.
        let (step, strength) = (dt.min(LONGEST_STEP), |limb: usize| {
            strengths.get(limb).copied().unwrap_or(1.0)
        });
        self.limbs.resize(capsules.len(), Pendulum::default());
        for (index, limb) in plan.limbs.iter().enumerate() {
            let Some(parent) = limb.parent else { continue };
            let (own, above) = (self.limbs[index], self.limbs[parent]);
            let slack =
                own.slack + (1.0 - strength(index) - own.slack).clamp(-CHANGE * dt, CHANGE * dt);
            let joint = match self.turn(parent, arm_of(parent)) {
                Some(turn) => above.joint + turn * (joint_of(index) - joint_of(parent)),
                None => joint_of(index),
            };
            let length = arm_of(index).norm();
            if own.slack == 0.0 || slack == 0.0 {
                self.limbs[index] = Pendulum {
                    slack,
                    joint,
                    arm: arm_of(index),
                    velocity: Vec3::zeros(),
                };
                continue;
            }
            // A teleport does not swing it.
            let carried = Some(joint - own.joint)
                .filter(|by| by.norm() < length)
                .unwrap_or_default()
                * step
                / dt;
            let velocity = own
                .velocity
                .lerp(&(carried / step), math::ease(DAMPING, step))
                + gravity * step;
            let mut tip = joint + own.arm - carried + velocity * step;
            for (_, firm) in capsules
                .iter()
                .enumerate()
                .filter(|&(other, _)| other == 0 || strength(other) >= 1.0)
            {
                let (core, clear) = (
                    firm.nearest_on_axis(tip),
                    firm.radius + capsules[index].radius / 2.0,
                );
                tip = math::direction(tip - core)
                    .map_or(tip, |out| core + out * (tip - core).norm().max(clear));
            }
            let arm = math::direction(tip - joint).map_or(arm_of(index), |way| way * length);
            self.limbs[index] = Pendulum {
                slack,
                joint,
                arm,
                velocity: (arm - own.arm + carried) / step,
            };
        }
        if self.limbs.iter().all(|limb| limb.slack == 0.0) {
            self.limbs.clear();
        }
    }

    pub fn is_slack(&self, limb: usize) -> bool {
        self.limbs.get(limb).is_some_and(|own| own.slack > 0.0)
    }

    /// For a slack limb that points along `way`.
    pub fn turn(&self, limb: usize, way: Vec3) -> Option<Quat> {
        let own = self.limbs.get(limb).filter(|own| own.slack > 0.0)?;
        Some(Quat::new(math::arc(way, own.arm).scaled_axis() * own.slack))
    }
}
