//! Where the limbs of one ragdoll are, and how they move. Nothing here touches a scene.
//!
//! The *plan* lists the limbs and their joints. A limb *drives* a bone if it sets that bone's
//! transform.

use super::{capsule::Capsule, plan::RagdollPlan, tuning::time_scale::MAX_OWN_SPEED_GAIN};
use crate::{
    gravity::Gravity,
    math::{self, Mat4, Quat, Vec3},
};
use nalgebra::Isometry3;
use std::sync::Arc;

/// The mean length of a human's limbs, in metres.
pub const HUMAN_LIMB: f32 = 0.35;

/// The position and motion of one limb, in the world.
#[derive(Clone, Copy)]
pub struct LimbState {
    /// Where the limb is.
    pub capsule: Capsule,
    /// How it has rotated since the start pose.
    pub rotation_since_start: Quat,
    /// The velocity of its centre, in metres per second.
    pub velocity: Vec3,
    /// Its angular velocity, in radians per second.
    pub spin: Vec3,
}

impl LimbState {
    /// The velocity of a point in the world that moves with this limb.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(&(point - self.capsule.centre()))
    }
}

/// The limbs of one ragdoll during a fall.
///
/// Each list of limbs is in the order of the plan. So the first limb is the root that the others
/// hang from, which on a humanoid is the hips.
pub struct Limbs {
    /// What the limbs are, and how they are joined.
    pub plan: Arc<RagdollPlan>,
    /// Each bone's world transform in the pose that the rigid bodies are built around.
    pub start_pose: Vec<Mat4>,
    /// Each limb's capsule in the world, in that pose.
    pub start_capsules: Vec<Capsule>,
    /// Each limb's position and motion now.
    pub states: Vec<LimbState>,
    /// The body's size relative to a human's, by the mean length of its limbs.
    pub size_relative_to_human: f32,
    /// The gravity that it falls in.
    pub gravity: Gravity,
}

impl Limbs {
    /// Makes limbs that are still, in Earth's gravity. `start_pose` has each bone's world transform.
    pub fn at_rest(plan: Arc<RagdollPlan>, start_pose: Vec<Mat4>) -> Self {
        let start_capsules: Vec<_> = plan.world_capsules(&start_pose).collect();
        let states = start_capsules
            .iter()
            .map(|&capsule| LimbState {
                capsule,
                rotation_since_start: Quat::identity(),
                velocity: Vec3::zeros(),
                spin: Vec3::zeros(),
            })
            .collect();

        let total_length: f32 = start_capsules.iter().map(Capsule::length).sum();
        let size = total_length / start_capsules.len() as f32 / HUMAN_LIMB;
        Self {
            plan,
            start_pose,
            start_capsules,
            states,
            size_relative_to_human: size,
            gravity: Gravity::EARTH,
        }
    }

    /// Moves the start pose, and the limbs with it. Call it only before the rigid bodies are built.
    pub fn shift(&mut self, shift: &Isometry3<f32>) {
        self.shift_some(shift, |_| true);
    }

    /// The same as [`Self::shift`], for only the limbs whose index `is_moved` accepts.
    pub fn shift_some(&mut self, shift: &Isometry3<f32>, is_moved: impl Fn(usize) -> bool) {
        for (transform, driver) in self
            .start_pose
            .iter_mut()
            .zip(&self.plan.driving_limb_of_bone)
        {
            if driver.is_some_and(&is_moved) {
                *transform = shift.to_homogeneous() * *transform;
            }
        }

        self.start_capsules = self.plan.world_capsules(&self.start_pose).collect();
        for (limb, start_capsule) in self.states.iter_mut().zip(&self.start_capsules) {
            limb.capsule = *start_capsule;
        }
    }

    /// Returns these limbs after a `change` of the world that moves, turns or scales them as a
    /// whole. Their present pose is the start pose of the result, and they keep their speeds.
    pub fn transformed(&self, change: &Mat4) -> Self {
        let targets = self.bone_targets().into_iter().zip(&self.start_pose);
        let pose = targets.map(|(target, &start)| change * target.unwrap_or(start));
        let mut changed = Self::at_rest(self.plan.clone(), pose.collect());
        changed.gravity = self.gravity;
        let rotation = math::rotation(change);
        for (new, old) in changed.states.iter_mut().zip(&self.states) {
            new.velocity = rotation * old.velocity;
            new.spin = rotation * old.spin;
        }
        changed
    }

    /// How many times longer than a human on Earth this body takes to fall its own height.
    pub fn fall_slowness(&self) -> f32 {
        (self.size_relative_to_human * self.gravity.weakness()).sqrt()
    }

    /// The point under the centre of the first limb that is as low as the body's lowest point.
    pub fn point_under_hips(&self) -> Vec3 {
        let capsules: Vec<Capsule> = self.states.iter().map(|limb| limb.capsule).collect();
        point_under_first(&capsules, self.gravity)
    }

    /// The velocity of the body's centre of mass.
    pub fn velocity(&self) -> Vec3 {
        self.states
            .iter()
            .zip(&self.plan.limbs)
            .map(|(limb, planned)| limb.velocity * planned.mass_fraction)
            .sum()
    }

    /// Takes back the speed that slowed time has made out of a push in the last step.
    ///
    /// A body that runs at a `time_scale` under 1 has its velocities divided by that after each
    /// step. A push from a body at another time scale would grow by the same factor, and two such
    /// bodies would drive each other ever faster. `before` has the limbs as they were before the
    /// step. Returns whether it has changed any velocity.
    pub fn undo_amplified_push(&mut self, before: &[LimbState], time_scale: f32) -> bool {
        let speed = self.root_mean_square_speed(&self.states);
        let excess = speed - self.root_mean_square_speed(before) - MAX_OWN_SPEED_GAIN;
        let is_amplified = time_scale < 1.0 && excess > 0.0;
        if is_amplified {
            let factor = 1.0 - excess * (1.0 - time_scale) / speed;
            for limb in &mut self.states {
                limb.velocity *= factor;
                limb.spin *= factor;
            }
        }
        is_amplified
    }

    /// The one speed at which these limbs would have the kinetic energy of their movement.
    fn root_mean_square_speed(&self, states: &[LimbState]) -> f32 {
        let limbs = states.iter().zip(&self.plan.limbs);
        let mean_square: f32 = limbs
            .map(|(limb, planned)| limb.velocity.norm_squared() * planned.mass_fraction)
            .sum();
        mean_square.sqrt()
    }

    /// The matrix that takes a point on a limb from the model's bind pose to where it is now.
    pub fn bind_to_world(&self, index: usize) -> Mat4 {
        let limb = &self.states[index];
        let planned = &self.plan.limbs[index];
        let translation =
            limb.capsule.centre() - limb.rotation_since_start * self.start_capsules[index].centre();
        let start_to_now = limb
            .rotation_since_start
            .to_homogeneous()
            .append_translation(&translation);
        start_to_now * self.start_pose[planned.bone] * planned.inverse_bind
    }

    /// Carries a frame of the model's bind pose along with a limb, to where the limb is now.
    pub fn bind_axes_to_world(&self, index: usize, frame: Quat) -> Quat {
        self.states[index].rotation_since_start
            * self.plan.limbs[index].bind_axes_to_world(&self.start_pose, frame)
    }

    /// Adds an angular velocity to the whole body, as if it were rigid and turned about `pivot`.
    pub fn spin_about(&mut self, pivot: Vec3, spin: Vec3) {
        for limb in &mut self.states {
            limb.velocity += spin.cross(&(limb.capsule.centre() - pivot));
            limb.spin += spin;
        }
    }

    /// How far a limb's joint to its parent has come apart, in metres.
    pub fn joint_gap(&self, index: usize) -> f32 {
        let planned = &self.plan.limbs[index];
        let start_joint = math::position(&self.start_pose[planned.bone]);
        let joint_on = |limb: usize| {
            let start_offset = start_joint - self.start_capsules[limb].centre();
            self.states[limb].capsule.centre()
                + self.states[limb].rotation_since_start * start_offset
        };
        planned
            .parent
            .map_or(0.0, |parent| (joint_on(parent) - joint_on(index)).norm())
    }

    /// The world transform that each bone should have now, or `None` for one that no limb drives.
    ///
    /// It uses only the first limb's position and each limb's rotation. So bones keep their
    /// lengths, and the skin cannot tear even when a joint gives.
    pub fn bone_targets(&self) -> Vec<Option<Mat4>> {
        // For each limb, the rigid transform from the start pose to now.
        let mut moves: Vec<Mat4> = Vec::with_capacity(self.states.len());
        for (limb, planned) in self.states.iter().zip(&self.plan.limbs) {
            let start_joint = math::position(&self.start_pose[planned.bone]);
            let (start_pivot, pivot) = match planned.parent {
                Some(parent) => (start_joint, math::point(&moves[parent], start_joint)),
                None => (self.start_capsules[0].centre(), limb.capsule.centre()),
            };
            let translation = pivot - limb.rotation_since_start * start_pivot;
            moves.push(
                limb.rotation_since_start
                    .to_homogeneous()
                    .append_translation(&translation),
            );
        }

        let bones = self.plan.driving_limb_of_bone.iter().zip(&self.start_pose);
        bones
            .map(|(driver, start)| driver.map(|limb| moves[limb] * start))
            .collect()
    }
}

/// The point under the centre of the first capsule that is as low as the lowest point of any.
pub fn point_under_first(capsules: &[Capsule], gravity: Gravity) -> Vec3 {
    let bottoms = capsules
        .iter()
        .map(|capsule| capsule.bottom_along(gravity.up));
    gravity.at_height(capsules[0].centre(), bottoms.fold(f32::MAX, f32::min))
}
