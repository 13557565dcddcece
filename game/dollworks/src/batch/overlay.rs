//! Hidden skin and swapped colours, for a part that many characters share.
//!
//! An overlay is a short list of texels in its part's table:
//!
//! 1. The palette's columns and rows, the number of cell swaps, and the fraction that is hidden.
//! 2. Room for those swaps, each as the column and the row of both cells.
//! 3. One bit for each of the part's vertices, which is set if clothes hide it. The shader leaves
//!    out a triangle that has three.

use super::{
    data_texture::{DataTexture, Texel},
    part::Part,
};
use crate::mesh::Derivation;
use std::sync::Arc;

/// The bits that one number of a texel holds exactly. `vertex.glsl` has the same number.
const BITS_PER_NUMBER: usize = f32::MANTISSA_DIGITS as usize;
const BITS_PER_TEXEL: usize = 4 * BITS_PER_NUMBER;

/// All the overlays of one part, which are equally long.
#[derive(Default)]
pub(super) struct OverlayTable {
    pub texels: DataTexture,
    /// The addresses of overlays that have been dropped.
    free_addresses: Vec<usize>,
}

/// One overlay in a part's table. Its place is freed when it is dropped.
pub(crate) struct Overlay {
    part: Arc<Part>,
    address: usize,
}

impl Overlay {
    /// The overlay that makes a part look as if it was derived in this way. `None` if that changes
    /// nothing, or if the table is full.
    pub fn new(part: &Arc<Part>, derivation: &Derivation) -> Option<Self> {
        let Derivation {
            palette_size,
            cell_swaps,
            hidden_vertices,
            ..
        } = derivation;
        if cell_swaps.is_empty() && !hidden_vertices.contains(&true) {
            return None;
        }

        let hidden_count = hidden_vertices
            .iter()
            .filter(|&&is_hidden| is_hidden)
            .count();
        let mut texels = vec![[
            palette_size.x as f32,
            palette_size.y as f32,
            cell_swaps.len() as f32,
            hidden_count as f32 / hidden_vertices.len().max(1) as f32,
        ]];
        for swap in cell_swaps {
            texels.push([swap.from.x, swap.from.y, swap.to.x, swap.to.y].map(|cell| cell as f32));
        }
        texels.resize(1 + Derivation::MAX_CELL_SWAPS, Texel::default());
        texels.extend(hidden_bits(part, hidden_vertices));

        let mut table = part.overlays.lock();
        if !table.texels.has_room_for(texels.len()) {
            return None;
        }
        let address = table
            .free_addresses
            .pop()
            .unwrap_or(table.texels.next_address());
        table.texels.write(address, &texels);
        Some(Self {
            part: part.clone(),
            address,
        })
    }

    /// Where it starts in the part's texture of overlays.
    pub fn address(&self) -> u32 {
        self.address as u32
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        self.part.overlays.lock().free_addresses.push(self.address);
    }
}

/// `is_hidden` has a flag for each vertex of the part's original surface.
fn hidden_bits(part: &Part, is_hidden: &[bool]) -> Vec<Texel> {
    let mut texels = vec![Texel::default(); part.original_indices.len().div_ceil(BITS_PER_TEXEL)];
    for (vertex, &original) in part.original_indices.iter().enumerate() {
        if is_hidden.get(original as usize) == Some(&true) {
            let bit = 1u32 << (vertex % BITS_PER_NUMBER);
            texels.as_flattened_mut()[vertex / BITS_PER_NUMBER] += bit as f32;
        }
    }
    texels
}
