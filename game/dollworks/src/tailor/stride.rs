//! A pose in which to try cloth on. Cloth and skin have different triangles, so they bend differently at a joint.

use super::{
    anatomy::{Anatomy, Weights},
    shell::Shell,
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::Role,
};

/// A body in the middle of a running step.
pub(super) struct Stride {
    bones: Vec<Mat4>,
    pub skin: Vec<Vec3>,
}

impl Stride {
    /// `lead` is 1 with the left leg in front, and -1 with the right.
    pub fn new(body: &Anatomy, skin: &Shell, lead: f32) -> Self {
        let rig = &body.rig;
        let turn = |bone: usize| {
            let along = body.frame(body.parts[bone]) * Vec3::y();
            let arm =
                |side: f32| math::arc(along, Vec3::new(0.35 * side, -0.8, -0.6 * side * lead));
            let thigh = |side: f32| Quat::new(Vec3::x() * (-0.3 - 0.75 * side * lead));
            let turn = match rig.humanoid.role(bone)? {
                Role::Spine | Role::Chest => Quat::new(Vec3::new(0.1, 0.35 * lead, 0.0)),
                Role::LeftUpperArm => arm(1.0),
                Role::RightUpperArm => arm(-1.0),
                Role::LeftForearm | Role::RightForearm => {
                    math::arc(along, Vec3::z() - along * 0.35)
                }
                Role::LeftThigh => thigh(1.0),
                Role::RightThigh => thigh(-1.0),
                Role::LeftShin | Role::RightShin => Quat::new(Vec3::x() * 1.5),
                _ => return None,
            };
            let joint = math::point(&body.space, rig.bind_position(bone));
            Some(
                turn.to_homogeneous()
                    .prepend_translation(&-joint)
                    .append_translation(&joint),
            )
        };
        let turns: Vec<_> = (0..rig.bones.len()).map(turn).collect();
        let posed = |bone: usize| {
            // A foot that is made for inverse kinematics hangs on the root, and not on its shin.
            let bone = body.limb_above(bone).unwrap_or(bone);
            let path = rig.upwards(bone);
            path.filter_map(|own| turns[own])
                .fold(Mat4::identity(), |inner, outer| outer * inner)
        };
        let mut stride = Self {
            bones: (0..turns.len()).map(posed).collect(),
            skin: Vec::new(),
        };
        stride.skin = stride.pose(skin);
        stride
    }

    pub fn pose(&self, shell: &Shell) -> Vec<Vec3> {
        let moved = |(&at, weights): (&Vec3, &Weights)| {
            weights
                .iter()
                .map(|(bone, weight)| math::point(&self.bones[bone], at) * weight)
                .sum()
        };
        shell.points.iter().zip(&shell.weights).map(moved).collect()
    }
}
