//! The mass and the inertia of one limb.

use super::{capsule::Capsule, planned_limb::PlannedLimb};

/// The factor on each limb's inertia. Limbs that are harder to spin than real ones hold their
/// joints and limits far better.
const INERTIA_BOOST: f32 = 2.0;

/// How hard one limb is to move and to spin.
#[derive(Clone, Copy)]
pub struct MassProperties {
    /// Its mass, in kilograms.
    pub mass: f32,
    /// Its moment of inertia, in kilogram square metres. It is the same about every axis.
    pub inertia: f32,
}

impl MassProperties {
    /// Works them out for a limb whose capsule in the world is `capsule`, on a body of `body_mass`
    /// kilograms.
    pub fn of(limb: &PlannedLimb, capsule: &Capsule, body_mass: f32) -> Self {
        let mass = limb.mass_fraction * body_mass;
        // That of a thin rod about its middle, with a term for the thickness.
        let inertia_per_kilogram = capsule.length().powi(2) / 12.0 + capsule.radius.powi(2);
        Self {
            mass,
            inertia: INERTIA_BOOST * mass * inertia_per_kilogram,
        }
    }
}
