//! Blasts and shots: the two kinds of hit that a game can give a ragdoll.

use super::capsule::Capsule;
#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::math::{self, Vec3};

/// The fastest that any limb moves, in metres per second.
pub const MAX_SPEED: f32 = 100.0;

/// An explosion. It changes the speed of every limb alike, so a hand flies no faster than a thigh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect))]
#[cfg_attr(feature = "fyrox", visit(optional))]
pub struct Blast {
    /// Its centre, in metres.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.1))]
    pub point: Vec3,
    /// The speed that it gives a limb at its centre, in metres per second.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 100.0, step = 0.5)
    )]
    pub strength: f32,
    /// The distance at which it has faded to nothing, in metres. 0 means that it does not fade.
    #[cfg_attr(feature = "fyrox", reflect(min_value = 0.0, step = 0.5))]
    pub radius: f32,
    /// Pushes as if the centre were this many metres lower, which throws limbs upward.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.1))]
    pub lift: f32,
}

impl Blast {
    /// The velocity that it adds to a limb with this capsule in the world. It points away from the
    /// blast, and fades evenly with the distance to the capsule's surface. `up` is the unit
    /// direction against gravity, along which `lift` is measured.
    pub fn velocity(&self, limb: &Capsule, up: Vec3) -> Vec3 {
        let falloff = if self.radius > 0.0 {
            (1.0 - limb.distance(self.point) / self.radius).max(0.0)
        } else {
            1.0
        };
        let away = math::direction(limb.centre() - self.point + up * self.lift).unwrap_or(up);
        away * self.strength * falloff
    }

    /// Checks that its numbers can work. The error says which one cannot, and how to fix it.
    pub fn check(&self) -> Result<(), String> {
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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit))]
pub struct Shot {
    /// Where it lands, in the world. It pushes the limb nearest to this.
    pub point: Vec3,
    /// Its impulse, in newton-seconds. A rifle bullet carries about 10; a film's carries 100.
    pub impulse: Vec3,
}

/// Something that says where a shot lands.
pub trait Hit {
    /// The point that is hit, in the world.
    fn point(&self) -> Vec3;
}

impl<T: Hit> Hit for &T {
    fn point(&self) -> Vec3 {
        T::point(self)
    }
}

impl Shot {
    /// A shot that lands where a ray has met a limb.
    pub fn at(hit: &impl Hit, impulse: Vec3) -> Self {
        Self {
            point: hit.point(),
            impulse,
        }
    }

    /// The index of the capsule that it pushes, which is the nearest. `None` for an empty list.
    pub fn nearest_limb(&self, limbs: &[Capsule]) -> Option<usize> {
        let distance = |index: usize| limbs[index].distance(self.point);
        (0..limbs.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// Checks that its numbers are finite. The error says how to fix them.
    pub fn check(&self) -> Result<(), String> {
        if !math::is_finite(&self.point) || !self.impulse.norm().is_finite() {
            return Err(
                "a shot's point or impulse is not a number. Check how it is worked out.".into(),
            );
        }
        Ok(())
    }
}
