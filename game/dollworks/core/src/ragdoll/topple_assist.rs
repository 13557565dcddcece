//! Leans over a body that would come to rest sitting, kneeling, or on stiff legs.
//!
//! The first limb, at index 0, is the root that the others hang from. On a humanoid it is the hips.
//!
//! The tuning is for a human on Earth. A gravity's *weakness* is how many times weaker than Earth's
//! it is, and a body's *slowness* is how many times longer than that human it takes to fall its own
//! height. `human_age` is the time that the human would take to get as far through the fall.

use super::{
    limbs::Limbs,
    tuning::topple_assist::{
        ACTIVE_SECONDS, ANGULAR_ACCELERATION, LIMP_SECONDS, MAX_HIPS_SPEED, MAX_LIFT, MAX_SPIN,
        RAISED_HIPS_RADII, UPRIGHT_COSINE,
    },
};
use crate::{
    math::{self, Vec3},
    rig::Role,
};

/// Rolls a propped-up ragdoll to one side, about the ground under its hips, until it falls over.
///
/// If that lifts a body that should be limp, something blocks that side. The assist then waits for
/// the body to sink back, and tries the other side.
#[derive(Default)]
pub struct ToppleAssist {
    /// The side that it leans the body to, once it has begun: 1 for the left, -1 for the right.
    side: Option<f32>,
    /// The lowest that the centre of mass has been since the body went limp.
    min_height: Option<f32>,
    /// Whether the centre of mass was too far above `min_height` when last measured.
    is_lifted: bool,
}

impl ToppleAssist {
    /// Acts for a step of `dt` seconds, `age` seconds after the last push. Returns true if it is
    /// leaning the body, and false if it leaves the body alone.
    pub fn lean_body_over(&mut self, limbs: &mut Limbs, age: f32, dt: f32) -> bool {
        let gravity = limbs.gravity;
        let slowness = limbs.fall_slowness();
        let human_age = age / slowness;
        let hips = limbs.states[0];
        // The speeds of a fall grow with the square root of the body's size, and of gravity.
        let max_speed = MAX_HIPS_SPEED * (limbs.size_relative_to_human / gravity.weakness()).sqrt();
        if !ACTIVE_SECONDS.contains(&human_age) || hips.velocity.norm() > max_speed {
            return false;
        }

        let pivot = limbs.point_under_hips();
        if !is_propped_up(limbs, gravity.height(pivot)) {
            return false;
        }

        let left = world_axis(limbs, 0, Vec3::x());
        let Some(leftward_roll_axis) = math::direction(gravity.up.cross(&left)) else {
            return false;
        };

        self.watch_for_lift(limbs, human_age);
        if self.is_lifted {
            return false;
        }

        // The first side to try is the one that is lower already.
        let side = *self.side.get_or_insert(-gravity.height(left).signum());
        let roll_axis = leftward_roll_axis * side;
        let missing_spin = MAX_SPIN / slowness - hips.spin.dot(&roll_axis);
        let max_added_spin =
            ANGULAR_ACCELERATION * dt / (limbs.size_relative_to_human * gravity.weakness());
        let added_spin = missing_spin.min(max_added_spin).max(0.0);
        limbs.spin_about(pivot, roll_axis * added_spin);
        true
    }

    /// Updates `is_lifted`, and changes sides at the moment when it becomes true.
    fn watch_for_lift(&mut self, limbs: &Limbs, human_age: f32) {
        let height = centre_of_mass_height(limbs);
        // The body counts as limp once `LIMP_SECONDS` have passed.
        self.min_height = if human_age > LIMP_SECONDS {
            Some(self.min_height.unwrap_or(height).min(height))
        } else {
            None
        };

        let was_lifted = self.is_lifted;
        self.is_lifted = self.min_height.is_some_and(|min_height| {
            height - min_height > MAX_LIFT * limbs.size_relative_to_human
        });
        if self.is_lifted && !was_lifted {
            self.side = self.side.map(|side| -side);
        }
    }
}

/// Whether a humanoid sits or kneels, or another creature still stands on its legs.
fn is_propped_up(limbs: &Limbs, floor_height: f32) -> bool {
    let hips = limbs.states[0].capsule;
    let are_hips_raised =
        limbs.gravity.height(hips.centre()) - floor_height > RAISED_HIPS_RADII * hips.radius;
    // 1 for a limb that points straight up, and -1 for one that points straight down.
    let upness = |limb: usize| limbs.gravity.height(world_axis(limbs, limb, Vec3::y()));

    // The plan records which way the body faces in its bind pose only for a whole humanoid.
    let is_humanoid = limbs.plan.bind_stance_rotation.is_some();
    if !is_humanoid {
        return are_hips_raised && upness(0) > UPRIGHT_COSINE;
    }

    let role = |limb: usize| limbs.plan.limbs[limb].role;
    let is_trunk_upright = (0..limbs.plan.limbs.len())
        .filter(|&limb| matches!(role(limb), Some(Role::Hips | Role::Spine)))
        .any(|limb| upness(limb) > UPRIGHT_COSINE);
    let mut thighs = (0..limbs.plan.limbs.len())
        .filter(|&limb| matches!(role(limb), Some(Role::LeftThigh | Role::RightThigh)));
    is_trunk_upright || (are_hips_raised && thighs.all(|limb| upness(limb) < -UPRIGHT_COSINE))
}

/// The direction in the world of an axis of a limb's frame, in which Y runs along the limb.
fn world_axis(limbs: &Limbs, limb: usize, local_axis: Vec3) -> Vec3 {
    let axes_in_bind_pose = limbs.plan.limbs[limb].bind_axes;
    let axes_now = limbs.bind_axes_to_world(limb, axes_in_bind_pose);
    axes_now * local_axis
}

fn centre_of_mass_height(limbs: &Limbs) -> f32 {
    limbs
        .states
        .iter()
        .zip(&limbs.plan.limbs)
        .map(|(state, planned)| {
            limbs.gravity.height(state.capsule.centre()) * planned.mass_fraction
        })
        .sum()
}
