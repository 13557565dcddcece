//! The fixed parts of a bone's transform that FBX files add to position, rotation and scale.

use super::local_pose::LocalPose;
use crate::{
    math::Quat,
    simd::{self, Affine, Rotation},
};

/// The transforms between a bone's position, rotation and scale. The whole is
/// `position * before_rotation * rotation * before_scale * scale * after_scale`.
#[derive(Clone, Copy, Debug)]
pub struct Pivots {
    /// The rotation's offset and pivot, and the pre-rotation.
    pub before_rotation: Affine,
    /// The inverse post-rotation, and the step from the rotation's pivot to the scale's.
    pub before_scale: Affine,
    /// The step back from the scale's pivot.
    pub after_scale: Affine,
}

impl Pivots {
    /// The whole transform of a bone with this pose.
    pub fn transform(&self, local: &LocalPose) -> Affine {
        Affine::from_translation(simd::vector(local.position).into())
            * self.before_rotation
            * Affine::from_quat(simd::rotation(local.rotation))
            * self.before_scale
            * Affine::from_scale(simd::vector(local.scale).into())
            * self.after_scale
    }

    /// The rotation that a bone needs for its whole transform to have the rotation `whole`.
    pub fn rotation_for(&self, whole: Quat) -> Quat {
        let [before, after] = [self.before_rotation, self.before_scale]
            .map(|part| simd::quat(Rotation::from_mat3a(&part.matrix3)));
        before.inverse() * whole * after.inverse()
    }
}
