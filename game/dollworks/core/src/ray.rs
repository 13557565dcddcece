//! How the arithmetic asks a scene what a ray meets.

use crate::math::Vec3;

/// Where a ray meets the level, in the world.
#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    /// The point that it meets.
    pub position: Vec3,
    /// The normal of the surface there.
    pub normal: Vec3,
    /// The distance from the ray's origin.
    pub distance: f32,
}

/// Finds the nearest hit of a ray, given its origin, its direction and its length.
pub type CastRay<'a> = &'a dyn Fn(Vec3, Vec3, f32) -> Option<RayHit>;
