//! Vectors for loops that run for each bone on each tick. They use the processor's vector instructions, which the
//! engine's types do not. The physics library brings them along.

use crate::math::{Mat4, Quat, Vec3};
pub(crate) use rapier3d::glamx::{Affine3A as Affine, Mat3A as Linear, Quat as Rotation, Vec3A as Vector};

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
