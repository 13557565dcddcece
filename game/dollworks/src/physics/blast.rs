//! The pushes that a ragdoll can take.

use super::shape::Capsule;
use crate::math::{self, Vec3};
use fyrox::core::{reflect::prelude::*, visitor::prelude::*};

/// In metres per second. No limb goes faster.
pub(super) const MAX_SPEED: f32 = 100.0;

/// An explosion. It changes the speed of every limb alike, so a hand flies no faster than a thigh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit, Reflect)]
#[visit(optional)]
pub struct Blast {
    /// Its centre, in metres.
    #[reflect(step = 0.1)]
    pub point: Vec3,
    /// The speed that it gives a limb at its centre, in metres per second.
    #[reflect(min_value = 0.0, max_value = 100.0, step = 0.5)]
    pub strength: f32,
    /// The distance at which it has faded to nothing, in metres. 0 means that it does not fade.
    #[reflect(min_value = 0.0, step = 0.5)]
    pub radius: f32,
    /// Pushes as if the centre were this many metres lower, which throws limbs upward.
    #[reflect(step = 0.1)]
    pub lift: f32,
}

impl Blast {
    pub(crate) fn velocity(&self, limb: &Capsule) -> Vec3 {
        let fade = if self.radius > 0.0 {
            (1.0 - limb.distance(self.point) / self.radius).max(0.0)
        } else {
            1.0
        };
        let away = math::direction(limb.centre() - self.point + Vec3::y() * self.lift)
            .unwrap_or(Vec3::y());
        away * self.strength * fade
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if !(0.0..=MAX_SPEED).contains(&self.strength) {
            return Err(format!(
                "a blast's Strength is {}. Use a speed from 0 to {MAX_SPEED} m/s.",
                self.strength
            ));
        }
        if !(0.0..f32::INFINITY).contains(&self.radius) {
            return Err(format!(
                "a blast's Radius is {}. Use a distance, or 0 for no fall-off.",
                self.radius
            ));
        }
        if !math::is_finite(&self.point) || !self.lift.is_finite() {
            return Err(
                "a blast's Point or Lift is not a number. Check how it is worked out.".into(),
            );
        }
        Ok(())
    }
}

/// A push on one limb.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    /// Where it lands, in the world. It pushes the limb nearest to this.
    pub point: Vec3,
    /// In newton-seconds. A rifle bullet carries about 10; a film's carries 100.
    pub impulse: Vec3,
}

impl Shot {
    /// Which of these it pushes.
    pub(super) fn limb(&self, limbs: &[Capsule]) -> Option<usize> {
        (0..limbs.len()).min_by(|&a, &b| {
            limbs[a]
                .distance(self.point)
                .total_cmp(&limbs[b].distance(self.point))
        })
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let finite = math::is_finite(&self.point) && self.impulse.norm().is_finite();
        finite.then_some(()).ok_or_else(|| {
            "a shot's point or impulse is not a number. Check how it is worked out.".into()
        })
    }
}
