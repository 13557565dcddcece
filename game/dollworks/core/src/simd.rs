//! SIMD vectors for loops that run for each bone on each tick, and conversions to and from the
//! types of [`crate::math`].
//!
//! These are glam's types, which use the processor's vector instructions as the engine's do not.
//! The physics library already depends on glam.

use crate::math::{self, Mat4, Quat, Vec3};

pub use glam::{Affine3A as Affine, Mat3A as Linear, Quat as Rotation, Vec3A as Vector};

/// Converts a vector to its SIMD type.
pub fn vector(value: Vec3) -> Vector {
    Vector::new(value.x, value.y, value.z)
}

/// Converts a rotation to its SIMD type.
pub fn rotation(value: Quat) -> Rotation {
    Rotation::from_array(value.coords.into())
}

/// Converts an affine transform to its SIMD type.
pub fn affine(value: &Mat4) -> Affine {
    Affine::from_mat4(glam::Mat4::from_cols_array_2d(&value.data.0))
}

/// Converts a SIMD rotation to the engine's type.
pub fn quat(value: Rotation) -> Quat {
    Quat::new_unchecked(value.to_array().into())
}

/// Converts a SIMD transform to the engine's type.
pub fn matrix(value: Affine) -> Mat4 {
    glam::Mat4::from(value).to_cols_array_2d().into()
}

/// Converts a SIMD vector to the engine's type.
pub fn vec3(value: Vector) -> Vec3 {
    value.to_array().into()
}

/// The shortest rotation that points `from` along `to`. Neither needs to be of unit length.
///
/// glam has such a function too, but it rounds the smallest rotations to none.
#[inline]
pub fn arc(from: Vector, to: Vector) -> Rotation {
    /// Below this cosine the vectors are nearly opposite, and their cross product is no good axis.
    const OPPOSITE_COSINE: f32 = -0.999_999;

    // The quaternion is (from × to, |from| |to| + from · to), normalized.
    let length_product = (from.length_squared() * to.length_squared()).sqrt();
    let dot = from.dot(to);
    match from.cross(to).extend(length_product + dot).try_normalize() {
        Some(coordinates) if dot > OPPOSITE_COSINE * length_product => {
            Rotation::from_vec4(coordinates)
        }
        _ => rotation(math::arc(vec3(from), vec3(to))),
    }
}

/// The rotation whose Y axis is `y`, and whose Z axis is as near to `z` as that allows.
#[inline]
pub fn frame(y: Vector, z: Vector) -> Rotation {
    let y = y.normalize_or(Vector::Y);
    let x = y
        .cross(z)
        .try_normalize()
        .unwrap_or_else(|| y.any_orthonormal_vector());
    Rotation::from_mat3a(&Linear::from_cols(x, y, x.cross(y)))
}

/// A rigid transform: a rotation about the origin, and then a translation.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RigidMove {
    /// The rotation.
    pub rotation: Rotation,
    /// The translation, which is applied after the rotation.
    pub translation: Vector,
}

impl RigidMove {
    /// The transform that rotates about the point `from`, and takes that point to `to`.
    pub fn new(rotation: Rotation, from: Vector, to: Vector) -> Self {
        Self {
            rotation,
            translation: to - rotation * from,
        }
    }

    /// Transforms a point.
    pub fn point(&self, point: Vector) -> Vector {
        self.rotation * point + self.translation
    }
}
