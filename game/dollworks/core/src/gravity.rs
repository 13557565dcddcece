//! Which way is up for a body that falls, and how slowly it falls.

use crate::math::{self, Quat, Vec3};

/// The engine's default gravity, which all times of a fall are tuned for. In metres per second
/// squared.
const EARTH_STRENGTH: f32 = 9.81;
/// A weaker gravity counts as none. In metres per second squared.
const MIN_STRENGTH: f32 = 0.01;

/// A scene's gravity, as a direction and a strength.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gravity {
    /// The unit direction against gravity, in the world. It is +Y where there is no gravity.
    pub up: Vec3,
    /// The acceleration, in metres per second squared. It is 0 where there is no gravity.
    pub strength: f32,
}

impl Gravity {
    /// The engine's default.
    pub const EARTH: Self = Self {
        up: Vec3::new(0.0, 1.0, 0.0),
        strength: EARTH_STRENGTH,
    };

    /// The gravity that gives things this acceleration in the world.
    pub fn of(acceleration: Vec3) -> Self {
        let strength = acceleration.norm();
        if (MIN_STRENGTH..f32::INFINITY).contains(&strength) {
            let up = -acceleration / strength;
            return Self { up, strength };
        }
        Self {
            strength: 0.0,
            ..Self::EARTH
        }
    }

    /// Whether there is any gravity.
    pub fn pulls(&self) -> bool {
        self.strength > 0.0
    }

    /// How many times weaker than Earth's it is. A fall takes longer by the square root of that.
    /// It is 1 for a stronger gravity, and for none.
    pub fn weakness(&self) -> f32 {
        if self.pulls() {
            (EARTH_STRENGTH / self.strength).max(1.0)
        } else {
            1.0
        }
    }

    /// How far a point is above the world's origin, or how far a vector points upward.
    pub fn height(&self, vector: Vec3) -> f32 {
        vector.dot(&self.up)
    }

    /// The horizontal part of a vector.
    pub fn horizontal(&self, vector: Vec3) -> Vec3 {
        math::perpendicular_part(vector, self.up)
    }

    /// The point at `height` that is straight above or below `point`.
    pub fn at_height(&self, point: Vec3, height: f32) -> Vec3 {
        self.horizontal(point) + self.up * height
    }

    /// The shortest rotation that takes +Y to [`Self::up`]. Its X and Z are horizontal.
    pub fn frame(&self) -> Quat {
        math::arc(Vec3::y(), self.up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heights_are_measured_against_gravity() {
        let gravity = Gravity::of(Vec3::x() * 2.0);
        let point = Vec3::new(-3.0, 5.0, 7.0);
        assert_eq!(gravity.height(point), 3.0);
        assert_eq!(gravity.at_height(point, 1.0), Vec3::new(-1.0, 5.0, 7.0));
        assert_eq!(gravity.weakness(), 9.81 / 2.0);
    }

    #[test]
    fn no_gravity_and_a_wrong_one_leave_y_up_and_slow_nothing() {
        for acceleration in [Vec3::zeros(), Vec3::repeat(f32::NAN)] {
            let gravity = Gravity::of(acceleration);
            assert!(!gravity.pulls());
            assert_eq!((gravity.up, gravity.weakness()), (Vec3::y(), 1.0));
        }
    }
}
