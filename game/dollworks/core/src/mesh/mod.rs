//! Geometry as plain data: reading it, sharing it, skinning it and simplifying it.

mod charts;
mod geometry;
pub mod lod;
mod shared;
pub mod skinning;
#[cfg(test)]
mod tests;

pub use geometry::{Extra, Geometry, MorphOffsets, MorphTargets, Vertex, pieces, triangle_pieces};
pub use shared::{GeometryStore, SharedGeometry};
pub use skinning::{MAX_BONES, influences, strongest_joint};
