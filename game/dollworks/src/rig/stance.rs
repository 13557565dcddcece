//! Measures how a humanoid stands in its bind pose.

use super::{
    bones::Rig,
    humanoid::Humanoid,
    role::Role::{self, *},
};
use crate::math::{self, Quat, Vec3};

/// Joints lean a little where the model itself stands square. In radians.
const NEARLY_SQUARE: f32 = 0.3;

impl Humanoid {
    /// How a whole humanoid stands in the bind pose: X to its left, Y up, Z ahead.
    pub fn stance(&self, rig: &Rig) -> Option<Quat> {
        let at = |role| Some(rig.bind_position(self.bone(role)?));
        let left = at(LeftThigh)? - at(RightThigh)? + at(LeftUpperArm)? - at(RightUpperArm)?;
        let up = at(Head)? * 2.0 - at(LeftFoot)? - at(RightFoot)?;
        let stance = math::frame(up, left.cross(&up));
        Some(math::quarter_turns().find(|square| square.angle_to(&stance) < NEARLY_SQUARE).unwrap_or(stance))
    }

    /// The point between a pair of bones, such as the two thighs.
    pub(crate) fn between(&self, rig: &Rig, left: Role, right: Role) -> Option<Vec3> {
        Some((rig.bind_position(self.bone(left)?) + rig.bind_position(self.bone(right)?)) / 2.0)
    }
}
