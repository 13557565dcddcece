//! The collision groups of the demo's scene, and a ray through it.

use super::prelude::*;
use dollworks::ray::first_solid;
use fyrox::scene::collider::{BitMask, InteractionGroups};

pub const LEVEL: BitMask = BitMask(1 << 0);
/// The level, smooth ramps over its stairs, and fences. Bombs and corpses pass through those two.
pub const FLOORS: BitMask = BitMask(LEVEL.0 | 1 << 1);
/// The level, and the awnings, roofs and treetops, which stop nothing else.
pub const IN_THE_CAMERAS_WAY: BitMask = BitMask(LEVEL.0 | 1 << 4);

/// How far a ray gets through the level, up to `length`.
pub fn clear_distance(graph: &Graph, from: Vec3, direction: Vec3, length: f32) -> f32 {
    let groups = InteractionGroups::new(BitMask::all(), LEVEL);
    first_solid(graph, from, direction, length, groups).map_or(length, |hit| hit.toi)
}
