//! Lets the weak limbs of a living character swing under gravity, with no rigid bodies.
//!
//! Each limb is a pendulum: a particle at its tip, held at a fixed distance from its joint, and
//! kept out of the limbs that are still firm. Everything here is in the world.
//!
//! The first limb, at index 0, is the root that the others hang from. On a humanoid it is the hips.
//! It never goes slack.

use super::{capsule::Capsule, limbs::HUMAN_LIMB, plan::RagdollPlan};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    teleport,
};

/// How quickly a limb goes slack or firm, in full changes per second.
const SLACK_RATE: f32 = 4.0;
/// How quickly a swing dies down, per second.
const DAMPING: f32 = 4.0;
/// The most time that one tick simulates, in seconds. A longer step would be unstable.
const MAX_STEP_SECONDS: f32 = 1.0 / 30.0;

#[derive(Clone, Copy, Default)]
struct Pendulum {
    /// The weight of the pendulum's direction against the animation's, from 0 to 1.
    slack: f32,
    joint: Vec3,
    joint_to_tip: Vec3,
    tip_velocity: Vec3,
}

impl Pendulum {
    /// How far the joint travels in the `step` seconds that are simulated, if it has reached
    /// `new_joint` in a tick of `dt` seconds. A teleport counts as none, so it causes no swing.
    /// `length` is the limb's, from which the body's size relative to a human's is estimated.
    fn joint_travel(&self, new_joint: Vec3, length: f32, step: f32, dt: f32) -> Vec3 {
        let travel = new_joint - self.joint;
        let body_size = length / HUMAN_LIMB;
        if teleport::is_teleport(travel, self.tip_velocity, dt, body_size) {
            Vec3::zeros()
        } else {
            travel * step / dt
        }
    }

    /// Where the tip would be after `step` seconds, if nothing held it.
    fn free_tip(&self, new_joint: Vec3, joint_travel: Vec3, gravity: Vec3, step: f32) -> Vec3 {
        // Damping is toward the joint's velocity, so a limb does not trail behind a steady run.
        let joint_velocity = joint_travel / step;
        let damped_velocity = self
            .tip_velocity
            .lerp(&joint_velocity, math::ease(DAMPING, step));
        let velocity = damped_velocity + gravity * step;
        let old_tip = new_joint + self.joint_to_tip - joint_travel;
        old_tip + velocity * step
    }
}

/// The pendulums of one character.
#[derive(Clone, Default)]
pub struct Hang {
    /// One for each limb, or none while all are firm.
    pendulums: Vec<Pendulum>,
}

impl Hang {
    /// Whether every limb is firm.
    pub fn is_over(&self) -> bool {
        self.pendulums.is_empty()
    }

    /// Swings the limbs for `dt` seconds, which must be above 0. `pose` has each bone's world
    /// transform, and `strengths` has each limb's strength, from 0 to 1.
    pub fn advance(
        &mut self,
        plan: &RagdollPlan,
        pose: &[Mat4],
        strengths: &[f32],
        gravity: Vec3,
        dt: f32,
    ) {
        let capsules: Vec<_> = plan.world_capsules(pose).collect();
        let animated_joint = |limb: usize| math::position(&pose[plan.limbs[limb].bone]);
        // The capsule's centre is taken to be halfway from the joint to the tip.
        let animated_joint_to_tip =
            |limb: usize| (capsules[limb].centre() - animated_joint(limb)) * 2.0;
        let step = dt.min(MAX_STEP_SECONDS);

        self.pendulums.resize(capsules.len(), Pendulum::default());
        for (index, limb) in plan.limbs.iter().enumerate() {
            let Some(parent) = limb.parent else { continue };
            let old = self.pendulums[index];

            let wanted_slack = 1.0 - strength_of(strengths, index);
            let slack =
                old.slack + (wanted_slack - old.slack).clamp(-SLACK_RATE * dt, SLACK_RATE * dt);

            // A parent that hangs takes this limb's joint along with it.
            let joint = match self.rotation(parent, animated_joint_to_tip(parent)) {
                Some(parent_rotation) => {
                    let from_parent = animated_joint(index) - animated_joint(parent);
                    self.pendulums[parent].joint + parent_rotation * from_parent
                }
                None => animated_joint(index),
            };

            // A firm limb follows the animation, and one that has just gone slack starts from it.
            let mut pendulum = Pendulum {
                slack,
                joint,
                joint_to_tip: animated_joint_to_tip(index),
                tip_velocity: Vec3::zeros(),
            };
            if old.slack != 0.0 && slack != 0.0 {
                let length = pendulum.joint_to_tip.norm();
                let joint_travel = old.joint_travel(joint, length, step, dt);
                let free_tip = old.free_tip(joint, joint_travel, gravity, step);
                let tip =
                    push_out_of_firm_limbs(free_tip, capsules[index].radius, &capsules, strengths);
                if let Some(direction) = math::direction(tip - joint) {
                    pendulum.joint_to_tip = direction * length;
                }
                pendulum.tip_velocity =
                    (pendulum.joint_to_tip - old.joint_to_tip + joint_travel) / step;
            }
            self.pendulums[index] = pendulum;
        }

        if self.pendulums.iter().all(|pendulum| pendulum.slack == 0.0) {
            self.pendulums.clear();
        }
    }

    /// Whether a limb hangs at all.
    pub fn is_slack(&self, limb: usize) -> bool {
        self.pendulums
            .get(limb)
            .is_some_and(|pendulum| pendulum.slack > 0.0)
    }

    /// The rotation that takes a limb that points along `direction` toward where it hangs, by as
    /// much as it is slack. Returns `None` for a firm limb.
    pub fn rotation(&self, limb: usize, direction: Vec3) -> Option<Quat> {
        let pendulum = self
            .pendulums
            .get(limb)
            .filter(|pendulum| pendulum.slack > 0.0)?;
        let full_rotation = math::arc(direction, pendulum.joint_to_tip);
        Some(Quat::new(full_rotation.scaled_axis() * pendulum.slack))
    }
}

/// A limb's strength. The game may have changed the list of limbs, so one with no entry is firm.
fn strength_of(strengths: &[f32], limb: usize) -> f32 {
    strengths.get(limb).copied().unwrap_or(1.0)
}

/// Moves the tip of a hanging limb out of the first limb, and out of each limb at full strength.
/// It keeps half of `limb_radius` clear of them.
fn push_out_of_firm_limbs(
    mut tip: Vec3,
    limb_radius: f32,
    capsules: &[Capsule],
    strengths: &[f32],
) -> Vec3 {
    for (index, capsule) in capsules.iter().enumerate() {
        let is_firm = index == 0 || strength_of(strengths, index) >= 1.0;
        if !is_firm {
            continue;
        }
        let on_axis = capsule.nearest_on_axis(tip);
        let min_distance = capsule.radius + limb_radius / 2.0;
        if let Some(outward) = math::direction(tip - on_axis) {
            tip = on_axis + outward * (tip - on_axis).norm().max(min_distance);
        }
    }
    tip
}
