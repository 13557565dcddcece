//! Measures how a humanoid stands in its bind pose.

use super::{
    bones::Rig,
    humanoid::Humanoid,
    role::Role::{self, *},
};
use crate::math::{self, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

// In radians.
/// Joints lean a little where the model itself stands square.
const NEARLY_SQUARE: f32 = 0.3;
/// Hips and shoulders that agree this well were turned together, and not by a pose.
const PARALLEL: f32 = 0.02;

impl Humanoid {
    /// How a whole humanoid stands in the bind pose: X to its left, Y up, Z ahead.
    pub fn stance(&self, rig: &Rig) -> Option<Quat> {
        let at = |role| Some(rig.bind_position(self.bone(role)?));
        let left = at(LeftThigh)? - at(RightThigh)? + at(LeftUpperArm)? - at(RightUpperArm)?;
        let up = at(Head)? * 2.0 - at(LeftFoot)? - at(RightFoot)?;
        let (stance, yaw) = (
            math::frame(up, left.cross(&up)),
            self.yaw(rig).unwrap_or_default(),
        );
        let mut squares = math::quarter_turns().map(|square| yaw * square);
        Some(
            squares
                .find(|square| square.angle_to(&stance) < NEARLY_SQUARE)
                .unwrap_or(stance),
        )
    }

    /// How far the model is turned about Y from the nearest axis. `None` if it has no pair of limbs to tell by.
    pub(super) fn yaw(&self, rig: &Rig) -> Option<Quat> {
        let line = |[left, right]: [Role; 2]| {
            math::direction(
                rig.bind_position(self.bone(left)?) - rig.bind_position(self.bone(right)?),
            )
        };
        let lines: Vec<_> = [[LeftThigh, RightThigh], [LeftUpperArm, RightUpperArm]]
            .into_iter()
            .filter_map(line)
            .collect();
        let first = lines.first()?;
        let angle = ((-first.z).atan2(first.x) + FRAC_PI_4).rem_euclid(FRAC_PI_2) - FRAC_PI_4;
        let is_even = lines
            .iter()
            .all(|line| line.y.abs() < PARALLEL && line.angle(first) < PARALLEL);
        let is_turned = first.y.abs() < NEARLY_SQUARE
            && angle.abs() > if is_even { PARALLEL } else { NEARLY_SQUARE };
        Some(if is_turned {
            Quat::new(Vec3::y() * angle)
        } else {
            Quat::identity()
        })
    }

    /// The point between a pair of bones, such as the two thighs.
    pub(crate) fn between(&self, rig: &Rig, left: Role, right: Role) -> Option<Vec3> {
        Some((rig.bind_position(self.bone(left)?) + rig.bind_position(self.bone(right)?)) / 2.0)
    }
}
