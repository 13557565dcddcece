//! Measures how a humanoid stands in its bind pose: which direction is up, and which it faces.

use super::{
    bones::Rig,
    humanoid::Humanoid,
    role::Role::{self, *},
};
use crate::math::{self, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

/// The most, in radians, that the lines between joints lean in a model that stands along its axes.
const MAX_LEAN: f32 = 0.3;
/// Hips and shoulders that are level and parallel to within this, in radians, were rotated with
/// the whole model and not by a pose.
const PARALLEL_TOLERANCE: f32 = 0.02;

impl Humanoid {
    /// The orientation of a whole humanoid in model space: X to its left, Y up, Z ahead.
    ///
    /// It snaps to an axis-aligned rotation, after [`Self::yaw`], if one is near. `None` if the
    /// rig lacks a thigh, an upper arm, a foot or the head.
    pub fn stance(&self, rig: &Rig) -> Option<Quat> {
        let position = |role: Role| Some(rig.bind_position(self.bone(role)?));
        let left = position(LeftThigh)? - position(RightThigh)? + position(LeftUpperArm)?
            - position(RightUpperArm)?;
        let measure_from = |[left_joint, right_joint]: [Role; 2]| {
            let up = position(Head)? - self.between(rig, left_joint, right_joint)?;
            // `frame` makes a rotation from its Y axis and its approximate Z axis.
            Some(math::frame(up, left.cross(&up)))
        };
        let yaw = self.yaw(rig).unwrap_or_default();
        let snap = |measured: Quat| {
            math::cube_rotations()
                .map(|axis_aligned| yaw * axis_aligned)
                .find(|candidate| candidate.angle_to(&measured) < MAX_LEAN)
        };

        let from_feet = measure_from([LeftFoot, RightFoot])?;
        // An automatic rigger may put the ankles far ahead, in the toes.
        let snapped = snap(from_feet).or_else(|| snap(measure_from([LeftShin, RightShin])?));
        Some(snapped.unwrap_or(from_feet))
    }

    /// How far the model is rotated about Y from the nearest axis.
    ///
    /// It is the identity for an angle so small that a pose may explain it. `None` if the rig has
    /// neither both thighs nor both upper arms to tell by.
    pub fn yaw(&self, rig: &Rig) -> Option<Quat> {
        let position = |role: Role| Some(rig.bind_position(self.bone(role)?));
        let leftward =
            |[left, right]: [Role; 2]| math::direction(position(left)? - position(right)?);
        let lines: Vec<Vec3> = [[LeftThigh, RightThigh], [LeftUpperArm, RightUpperArm]]
            .into_iter()
            .filter_map(leftward)
            .collect();
        let first = lines.first()?;

        // Whole quarter turns are dropped, which leaves an angle within 45 degrees of 0.
        let heading = (-first.z).atan2(first.x);
        let angle = (heading + FRAC_PI_4).rem_euclid(FRAC_PI_2) - FRAC_PI_4;

        let is_level_and_parallel = lines.iter().all(|line| {
            line.y.abs() < PARALLEL_TOLERANCE && line.angle(first) < PARALLEL_TOLERANCE
        });
        let min_angle = if is_level_and_parallel {
            PARALLEL_TOLERANCE
        } else {
            MAX_LEAN
        };
        if first.y.abs() < MAX_LEAN && angle.abs() > min_angle {
            Some(Quat::new(Vec3::y() * angle))
        } else {
            Some(Quat::identity())
        }
    }

    /// The point midway between a pair of bones, such as the two thighs, in the bind pose.
    pub fn between(&self, rig: &Rig, left: Role, right: Role) -> Option<Vec3> {
        Some((rig.bind_position(self.bone(left)?) + rig.bind_position(self.bone(right)?)) / 2.0)
    }
}
