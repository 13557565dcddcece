//! One bone's position, rotation and scale in the space of its parent.

use crate::{
    math::{self, Mat4, Quat, Vec3},
    simd::{self, Affine},
};
#[cfg(feature = "fyrox")]
use fyrox_core::visitor::prelude::*;

/// A bone's position, rotation and scale in the space of its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit))]
pub struct LocalPose {
    /// Where its joint is.
    pub position: Vec3,
    /// How it is turned about that joint.
    pub rotation: Quat,
    /// Its scale along each of its axes.
    pub scale: Vec3,
}

impl LocalPose {
    /// A pose of these parts.
    pub fn new(position: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self {
            position,
            rotation,
            scale,
        }
    }

    /// The pose of a bone that coincides with its parent.
    pub fn identity() -> Self {
        Self::new(Vec3::zeros(), Quat::identity(), Vec3::repeat(1.0))
    }

    /// Decomposes a matrix. Any shear is lost, and a mirroring becomes a negative scale along X.
    pub fn from_matrix(matrix: &Mat4) -> Self {
        let mut scale = Vec3::from_fn(|axis, _| matrix.column(axis).norm());
        scale.x *= matrix.determinant().signum();
        Self {
            position: math::position(matrix),
            rotation: math::rotation(matrix),
            scale,
        }
    }

    /// The transform from the bone's space to its parent's.
    pub fn matrix(&self) -> Mat4 {
        self.rotation
            .to_homogeneous()
            .prepend_nonuniform_scaling(&self.scale)
            .append_translation(&self.position)
    }

    /// The same transform as [`Self::matrix`], in the form that is faster to multiply.
    pub fn to_simd_affine(&self) -> Affine {
        let position = simd::vector(self.position).into();
        let scale = simd::vector(self.scale).into();
        Affine::from_scale_rotation_translation(scale, simd::rotation(self.rotation), position)
    }

    /// Interpolates from this pose at a `fraction` of 0 to `to` at 1, rotating the short way.
    pub fn lerp(&self, to: &Self, fraction: f32) -> Self {
        Self {
            position: self.position.lerp(&to.position, fraction),
            rotation: math::blend(self.rotation, to.rotation, fraction),
            scale: self.scale.lerp(&to.scale, fraction),
        }
    }

    /// Whether none of its numbers is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        simd::vector(self.position).is_finite()
            && simd::rotation(self.rotation).is_finite()
            && simd::vector(self.scale).is_finite()
    }
}
