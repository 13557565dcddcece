//! Makes small, unseen and dead characters cheap: animation LOD, and bodies packed into one node.

mod budget;
mod drawing;
pub(crate) mod lod;
pub(crate) mod packed;
mod store;

pub use budget::{CrowdBudget, is_packed, unpack};
