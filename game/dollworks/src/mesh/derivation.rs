//! Remembers how a surface was made from another, by swapping palette cells or by cutting.
//!
//! Drawing in batches uses that other surface, which many looks share, and has its shader make the
//! same changes.

use super::paint::CellSwap;
use dollworks_core::cache::Cache;
use fyrox::{
    core::{Uuid, algebra::Vector2},
    scene::mesh::surface::SurfaceResource,
};
use std::sync::Arc;

/// How a surface differs from the one that it was made from.
#[derive(Clone, PartialEq)]
pub(crate) struct Derivation {
    /// The surface that it was made from.
    pub base: SurfaceResource,
    /// The number of columns and rows in the palette.
    pub palette_size: Vector2<u32>,
    /// The cells whose vertices were moved to other cells.
    pub cell_swaps: Vec<CellSwap>,
    /// For each vertex of `base`, whether all of its triangles were cut out. It is empty if none was.
    pub hidden_vertices: Vec<bool>,
}

/// The derivations, by the ids of their results. A plan holds that of its surface, to keep it here.
static DERIVATIONS: Cache<Uuid, Derivation> = Cache::sized("mesh derivations", |derivation| {
    derivation.hidden_vertices.len()
});

impl Derivation {
    /// The most cell swaps that the batch shader makes. `batch/vertex.glsl` has the same number.
    pub const MAX_CELL_SWAPS: usize = 7;

    /// How a surface was made. One that is not known to be derived is its own base.
    pub fn of(surface: &SurfaceResource) -> Arc<Self> {
        let unchanged = |()| {
            Arc::new(Self {
                base: surface.clone(),
                palette_size: Vector2::zeros(),
                cell_swaps: Vec::new(),
                hidden_vertices: Vec::new(),
            })
        };
        DERIVATIONS
            .get(surface.resource_uuid(), || Err(()))
            .unwrap_or_else(unchanged)
    }

    /// Records that `result` was made in this way.
    pub(super) fn record(self, result: &SurfaceResource) -> Arc<Self> {
        DERIVATIONS.get_or_make(result.resource_uuid(), || self)
    }
}
