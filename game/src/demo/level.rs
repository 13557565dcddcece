//! The collision groups of the demo's scene, and a ray through it.

use super::prelude::*;
use dollworks::ray::first_solid;
use fyrox::scene::collider::{BitMask, InteractionGroups};

/// The solid parts of the level.
pub const LEVEL: BitMask = BitMask(1 << 0);
/// What characters walk on and into: the level, smooth ramps over its stairs, and fences. Bombs and
/// corpses pass through the ramps and fences.
pub const FLOORS: BitMask = BitMask(LEVEL.0 | 1 << 1);
/// What blocks the camera: the level, and the awnings, roofs and treetops, which block nothing
/// else.
pub const IN_THE_CAMERAS_WAY: BitMask = BitMask(LEVEL.0 | 1 << 4);

/// Returns how far a ray gets through the level, up to `length` metres.
pub fn clear_distance(graph: &Graph, from: Vec3, direction: Vec3, length: f32) -> f32 {
    let groups = InteractionGroups::new(BitMask::all(), LEVEL);
    // The engine's `toi` (time of impact) is the distance along the ray.
    first_solid(graph, from, direction, length, groups).map_or(length, |hit| hit.toi)
}
