//! Decides when a ragdoll has stopped moving. The physics' own sleep is of no use, since a jointed body
//! trembles for ever.
//!
//! Times are for a human. A larger body falls more slowly, so they grow with the root of its size.

use super::{
    limbs::{LimbState, Limbs},
    pace::LONGEST_STEP,
    shape::Capsule,
};
use crate::math::Mat4;

/// In seconds. Long enough for gravity to show, at the top of a throw.
pub(super) const REST_TIME: f32 = 0.5;
/// A ragdoll with a caught limb gets this long to come free.
pub(super) const LONGEST_REST_TIME: f32 = 2.5 * REST_TIME;
/// The seconds that a plain fall takes.
const FALL_TIME: f32 = 1.5;
/// On a slow machine the engine skips seconds in one tick. A ragdoll hardly moves in it, and would reach its Time Limit in the air.
const LONGEST_TICK: f32 = 0.25;

// How far a limb may move and count as still, in metres. A limp body creeps for a long time, so the
// distance grows with the square of the overtime.
const FIRST_TOLERANCE: f32 = 0.015;
const TOLERANCE_GROWTH: f32 = 0.02;
const LAST_TOLERANCE: f32 = 0.15;

#[derive(Default)]
pub(super) struct Rest {
    /// Seconds since the last push. This one does not depend on the size.
    pub age: f32,
    /// Seconds since a plain fall would have been over.
    pub overtime: f32,
    /// For how long the limbs have stayed near `places`.
    pub still_for: f32,
    places: Vec<Capsule>,
}

impl Rest {
    /// Limbs that go with the ground are still.
    pub fn carry(&mut self, shift: &Mat4) {
        self.places
            .iter_mut()
            .for_each(|place| *place = place.transformed(shift));
    }

    pub fn watch(&mut self, Limbs { states, size, .. }: &Limbs, dt: f32, pace: f32) {
        self.age += dt.min(LONGEST_TICK);
        self.overtime = (self.age / size.sqrt() - FALL_TIME).max(0.0);
        // `pace` is that of the last step, which may have been far shorter than this tick.
        self.still_for += (dt * pace).min(LONGEST_STEP) / size.sqrt();
        let near =
            (FIRST_TOLERANCE + TOLERANCE_GROWTH * self.overtime.powi(2)).min(LAST_TOLERANCE) * size;
        let moved = |(limb, was): (&LimbState, &Capsule)| {
            (0..2).any(|end| (limb.capsule.ends[end] - was.ends[end]).norm() > near)
        };
        if self.places.is_empty() || states.iter().zip(&self.places).any(moved) {
            (self.places, self.still_for) = (states.iter().map(|limb| limb.capsule).collect(), 0.0);
        }
    }
}
