//! A smooth threshold, for effects that must fade in without leaving a crease in the cloth.

use crate::math;

/// A smoothstep between two inputs. It falls if `one_at` is below `zero_at`.
#[derive(Clone, Copy)]
pub struct Ramp {
    /// The input at and beyond which the weight is 0.
    pub zero_at: f32,
    /// The input at and beyond which the weight is 1.
    pub one_at: f32,
}

impl Ramp {
    /// Returns the weight for an input, from 0 to 1.
    pub fn weight(self, input: f32) -> f32 {
        let fraction = (input - self.zero_at) / (self.one_at - self.zero_at);
        math::smoothstep(fraction.clamp(0.0, 1.0))
    }
}
