//! Decides when a ragdoll has stopped moving.
//!
//! The physics engine's sleep is of no use for this, since a jointed body trembles for ever.
//! Instead, the limbs count as still for as long as they all stay near a snapshot of themselves.

use super::{
    capsule::Capsule,
    limbs::Limbs,
    tuning::rest::{
        BASE_TOLERANCE, FALL_TIME, LONGEST_STEP, LONGEST_TICK, MAX_TOLERANCE, TOLERANCE_GROWTH,
    },
};
use crate::math::Mat4;

/// The timers that say how near a ragdoll is to rest. Make a new one after each push.
///
/// A body falls more slowly if it is large or gravity is weak. So a time "for a human" is the real
/// time divided by [`Limbs::fall_slowness`].
#[derive(Default)]
pub struct Rest {
    /// The seconds since the last push, whatever the body's size.
    pub seconds_since_push: f32,
    /// The seconds since a plain fall would have been over, for a human.
    pub overtime_seconds: f32,
    /// The simulated seconds for which every limb has been still, for a human.
    pub seconds_still: f32,
    /// Each limb's capsule in the world, as of the last time that any limb moved.
    snapshot: Vec<Capsule>,
}

impl Rest {
    /// Tells it that the ground has moved by `shift`, so that limbs that ride on it count as still.
    pub fn move_with_ground(&mut self, shift: &Mat4) {
        for capsule in &mut self.snapshot {
            *capsule = capsule.transformed(shift);
        }
    }

    /// Advances the timers by a tick of `dt` seconds, and restarts `seconds_still` if a limb has
    /// moved.
    ///
    /// `time_scale` is the fraction of real time at which the last physics step ran for this body.
    pub fn advance_timers(&mut self, limbs: &Limbs, dt: f32, time_scale: f32) {
        let slowness = limbs.fall_slowness();
        // A slow machine can skip seconds in one tick, in which the ragdoll hardly moves.
        self.seconds_since_push += dt.min(LONGEST_TICK);
        self.overtime_seconds = (self.seconds_since_push / slowness - FALL_TIME).max(0.0);
        // The last physics step may have been far shorter than this tick.
        self.seconds_still += (dt * time_scale).min(LONGEST_STEP) / slowness;

        if self.snapshot.is_empty() || self.has_moved(limbs) {
            self.snapshot = limbs.states.iter().map(|limb| limb.capsule).collect();
            self.seconds_still = 0.0;
        }
    }

    /// Whether either end of any limb is further from the snapshot than the tolerance.
    fn has_moved(&self, limbs: &Limbs) -> bool {
        // The tolerance, in metres, grows because a limp body would otherwise creep for a long
        // time.
        let human_tolerance = BASE_TOLERANCE + TOLERANCE_GROWTH * self.overtime_seconds.powi(2);
        let tolerance = human_tolerance.min(MAX_TOLERANCE) * limbs.size_relative_to_human;
        limbs
            .states
            .iter()
            .zip(&self.snapshot)
            .any(|(limb, before)| {
                (0..2).any(|end| (limb.capsule.ends[end] - before.ends[end]).norm() > tolerance)
            })
    }
}
