//! Leans over a body that would come to rest sitting, kneeling, or on stiff legs.

use super::limbs::Limbs;
use crate::{
    math::{self, Vec3},
    rig::Role,
};
use std::ops::Range;

// For a human, in radians and seconds.
/// The part of a fall in which it acts. One that is still upright after that is held by the level.
const WHEN: Range<f32> = 0.8..4.0;
const ACCELERATION: f32 = 16.0;
const MOST_SPIN: f32 = 1.8;
/// The cosine of the largest angle from upright at which a trunk or a thigh props the body up.
const UPRIGHT: f32 = 0.5;
/// From this age on, it lifts a body by no more than so many metres. That side is then barred, and it tries the other.
const LIMP: f32 = 1.6;
const MOST_LIFT: f32 = 0.008;

#[derive(Default)]
pub(super) struct Keel {
    /// It keeps to one side once it has begun: 1 for the left.
    side: Option<f32>,
    /// The least height of the body's mass since it has been limp.
    lowest: Option<f32>,
    is_lifted: bool,
}

impl Keel {
    /// Acts for a step of `dt` seconds, `age` seconds after the last push. Returns whether it did.
    pub fn lean(&mut self, limbs: &mut Limbs, age: f32, dt: f32) -> bool {
        let (slowness, hips) = (limbs.size.sqrt(), limbs.states[0]);
        if !WHEN.contains(&(age / slowness)) || hips.velocity.norm() > slowness {
            return false;
        }
        let axis =
            |limb: usize, axis: Vec3| limbs.in_world(limb, limbs.plan.limbs[limb].frame) * axis;
        let floor = limbs
            .states
            .iter()
            .map(|limb| limb.capsule.bottom())
            .fold(f32::MAX, f32::min);
        let is_raised = hips.capsule.centre().y - floor > 1.5 * hips.capsule.radius;
        let with_role = |roles: &'static [Role]| {
            let all = limbs.plan.limbs.iter().enumerate();
            all.filter(move |(_, limb)| limb.role.is_some_and(|role| roles.contains(&role)))
                .map(|(limb, _)| axis(limb, Vec3::y()).y)
        };
        let is_propped = match limbs.plan.stance {
            Some(_) => {
                with_role(&[Role::Hips, Role::Spine]).any(|up| up > UPRIGHT)
                    || is_raised
                        && with_role(&[Role::LeftThigh, Role::RightThigh]).all(|up| up < -UPRIGHT)
            }
            None => is_raised && axis(0, Vec3::y()).y > UPRIGHT,
        };
        let left = axis(0, Vec3::x());
        let Some(about) = math::direction(Vec3::y().cross(&left)).filter(|_| is_propped) else {
            return false;
        };
        let height = limbs
            .states
            .iter()
            .zip(&limbs.plan.limbs)
            .map(|(own, limb)| own.capsule.centre().y * limb.mass_share)
            .sum();
        self.lowest = (age / slowness > LIMP).then(|| self.lowest.unwrap_or(height).min(height));
        let is_lifted = self
            .lowest
            .is_some_and(|lowest| height - lowest > MOST_LIFT * limbs.size);
        if !std::mem::replace(&mut self.is_lifted, is_lifted) && is_lifted {
            self.side = self.side.map(|side| -side);
        }
        if is_lifted {
            return false;
        }
        let about = about * *self.side.get_or_insert(-left.y.signum());
        let more = (MOST_SPIN / slowness - hips.spin.dot(&about))
            .min(ACCELERATION * dt / limbs.size)
            .max(0.0);
        let centre = hips.capsule.centre();
        limbs.spin_about(Vec3::new(centre.x, floor, centre.z), about * more);
        true
    }
}
