//! Tells when each foot of a blend of walks and runs touches down.
//!
//! It goes by the gaits' shared phase and not by the pose, so no step is lost in a long tick, or on a
//! character that nobody sees. Pairs are left, then right.

/// A foot that has been this far in the air, from 0 to 1, makes a step when the character stops.
const MIN_LIFT: f32 = 0.3;

/// Counts the steps of one character.
#[derive(Default)]
pub(super) struct StepCounter {
    /// The cycle of each foot's last touchdown. `None` until the character sets off.
    last_cycles: Option<[i64; 2]>,
    /// Whether each foot has been lifted since then.
    is_lifted: [bool; 2],
}

impl StepCounter {
    /// Returns which feet have touched down, now that the gaits have gone through these `cycles`. A foot
    /// touches down at its phase in each cycle.
    pub fn walk(
        &mut self,
        cycles: f64,
        phases: [f32; 2],
        airborne_fractions: [f32; 2],
    ) -> [bool; 2] {
        let now = phases.map(|phase| (cycles - f64::from(phase)).floor() as i64);
        let last_cycles = self.last_cycles.get_or_insert(now);
        [0, 1].map(|side| {
            // A change from a run to a walk can move the phase back, which must not repeat a step.
            let has_landed = now[side] > last_cycles[side];
            last_cycles[side] = last_cycles[side].max(now[side]);
            let is_lifted = self.is_lifted[side] || airborne_fractions[side] > MIN_LIFT;
            self.is_lifted[side] = is_lifted && !has_landed;
            has_landed
        })
    }

    /// Returns which feet come down because the character stands now.
    pub fn stand(&mut self) -> [bool; 2] {
        std::mem::take(self).is_lifted
    }
}
