//! Geometry as plain data: reading it, skinning it, and finding what clothes cover.

pub mod cover;
mod geometry;
mod shared;
pub mod skinning;
#[cfg(test)]
mod tests;

pub use geometry::{Extra, Geometry, MorphOffsets, MorphTargets, Vertex, pieces};
pub use shared::{GeometryStore, SharedGeometry, SkinnedSurface};
pub use skinning::{MAX_BONES, influences, strongest_joint};
