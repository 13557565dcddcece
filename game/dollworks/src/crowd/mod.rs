//! Makes small, unseen and dead characters cheap. A [`CrowdBudget`] switches on both techniques.
//!
//! - Animation LOD poses a character less often the smaller it is on the screen.
//! - Packing takes a body's bone and mesh nodes out of the scene graph, and leaves one node that
//!   holds and draws them all.

mod budget;
mod drawing;
pub(crate) mod lod;
pub(crate) mod packed;
mod store;

pub use budget::{CrowdBudget, is_packed, unpack};
