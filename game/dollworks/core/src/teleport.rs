//! Tells a teleport from motion, so that nothing takes it for speed.

use crate::math::Vec3;

/// A velocity that differs from the expected one by more than this is a teleport. In metres per
/// second, for a human: faster than a sprint, so that a standing start is still motion.
const MAX_SPEED_CHANGE: f32 = 12.0;

/// A shorter step is never a teleport, however short the tick. In metres, for a human.
const MIN_DISTANCE: f32 = 0.1;

/// Whether a `step` fits neither the velocity that the point had before nor a standing start.
///
/// So a sudden stop is no teleport, and nor is the tick that follows a teleport. The arguments are as for
/// [`is_teleport`].
pub fn is_certain_teleport(step: Vec3, earlier_velocity: Vec3, dt: f32, metre: f32) -> bool {
    is_teleport(step, earlier_velocity, dt, metre) && is_teleport(step, Vec3::zeros(), dt, metre)
}

/// Whether a point that went `step` in `dt` seconds was put there, and did not move there.
///
/// `expected_velocity` is how it moved before, or zero if that is not known. `metre` is the length
/// that a metre has on this body, which is 1 for a human.
pub fn is_teleport(step: Vec3, expected_velocity: Vec3, dt: f32, metre: f32) -> bool {
    let surprise = (step - expected_velocity * dt).norm();
    surprise.is_nan() || surprise > (MAX_SPEED_CHANGE * dt).max(MIN_DISTANCE) * metre
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: f32 = 1.0 / 60.0;
    /// The length that a metre has on a body of human size.
    const HUMAN: f32 = 1.0;
    /// The same on a body ten times as large.
    const GIANT: f32 = 10.0;
    /// The expected velocity of a point that stood still.
    const AT_REST: Vec3 = Vec3::new(0.0, 0.0, 0.0);

    #[test]
    fn a_standing_start_is_motion_and_a_jump_of_a_metre_is_not() {
        let sprint = Vec3::z() * 8.0;
        assert!(!is_teleport(sprint * TICK, AT_REST, TICK, HUMAN));
        assert!(is_teleport(Vec3::z(), AT_REST, TICK, HUMAN));
        assert!(is_teleport(Vec3::repeat(f32::NAN), AT_REST, TICK, HUMAN));
    }

    #[test]
    fn a_steady_speed_is_motion_however_high() {
        let velocity = Vec3::x() * 200.0;
        assert!(!is_teleport(velocity * TICK, velocity, TICK, HUMAN));
    }

    #[test]
    fn a_giant_takes_longer_steps() {
        assert!(!is_teleport(Vec3::z(), AT_REST, TICK, GIANT));
    }
}
