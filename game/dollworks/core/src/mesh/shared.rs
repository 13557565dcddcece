//! Geometry that many characters share, and that nobody changes.
//!
//! In a game it lives in the engine's buffers, and is read only when something has to be worked
//! out from it. So this crate knows it through a trait, and holds no second copy.

use super::geometry::Geometry;
use std::{any::Any, sync::Arc};

/// Where a surface's geometry is stored.
pub trait GeometryStore: Any + Send + Sync {
    /// A copy of the vertices and triangles.
    fn read(&self) -> Geometry;

    /// Stores other geometry in the same way as this.
    fn store_alike(&self, geometry: Geometry) -> SharedGeometry;

    /// The names of its morph targets.
    fn shape_names(&self) -> Vec<String>;

    /// The size of its vertices and triangles.
    fn bytes(&self) -> usize;

    /// Equal for two handles to the same stored geometry.
    fn id(&self) -> u64;
}

/// A handle to stored geometry.
pub type SharedGeometry = Arc<dyn GeometryStore>;
