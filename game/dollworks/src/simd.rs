//! Vectors for loops that run for each bone on each tick. They use the processor's vector instructions, which the
//! engine's types do not. The physics library brings them along.

use crate::math::{self, Mat4, Quat, Vec3};
pub(crate) use rapier3d::glamx::{
    Affine3A as Affine, Mat3A as Linear, Quat as Rotation, Vec3A as Vector,
};

pub(crate) fn vector(own: Vec3) -> Vector {
    Vector::new(own.x, own.y, own.z)
}

pub(crate) fn rotation(own: Quat) -> Rotation {
    Rotation::from_array(own.coords.into())
}

pub(crate) fn affine(own: &Mat4) -> Affine {
    Affine::from_mat4(rapier3d::glamx::Mat4::from_cols_array_2d(&own.data.0))
}

pub(crate) fn quat(own: Rotation) -> Quat {
    Quat::new_unchecked(own.to_array().into())
}

pub(crate) fn matrix(own: Affine) -> Mat4 {
    rapier3d::glamx::Mat4::from(own).to_cols_array_2d().into()
}

pub(crate) fn vec3(own: Vector) -> Vec3 {
    own.to_array().into()
}

/// The shortest turn that points `from` along `to`. The library's own drops the smallest turns.
#[inline]
pub(crate) fn arc(from: Vector, to: Vector) -> Rotation {
    let lengths = (from.length_squared() * to.length_squared()).sqrt();
    match from
        .cross(to)
        .extend(lengths + from.dot(to))
        .try_normalize()
    {
        Some(turn) if from.dot(to) > -0.999_999 * lengths => Rotation::from_vec4(turn),
        _ => rotation(math::arc(vec3(from), vec3(to))),
    }
}

/// The rotation whose Y axis is `y`, and whose Z axis is as near to `z` as that allows.
#[inline]
pub(crate) fn frame(y: Vector, z: Vector) -> Rotation {
    let y = y.normalize_or(Vector::Y);
    let x = y
        .cross(z)
        .try_normalize()
        .unwrap_or_else(|| y.any_orthonormal_vector());
    Rotation::from_mat3a(&Linear::from_cols(x, y, x.cross(y)))
}

/// A turn about the origin, and then a shift.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Move {
    pub turn: Rotation,
    pub shift: Vector,
}

impl Move {
    /// Turns about `from`, and takes that to `to`.
    pub fn new(turn: Rotation, from: Vector, to: Vector) -> Self {
        Self {
            turn,
            shift: to - turn * from,
        }
    }

    pub fn point(&self, point: Vector) -> Vector {
        self.turn * point + self.shift
    }
}
