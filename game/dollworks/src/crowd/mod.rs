//! Many characters at once. A [`Crowd`] has thousands of members with no nodes.
//!
//! A [`CrowdBudget`] makes full characters cheap while they are small, unseen or dead, in two ways:
//!
//! - Animation LOD poses a character less often the smaller it is on the screen.
//! - Packing takes a body's bone and mesh nodes out of the scene graph, and leaves one node that
//!   holds and draws them all.

mod budget;
mod drawing;
pub(crate) mod lod;
pub(crate) mod members;
pub(crate) mod packed;
mod store;

pub use budget::{CrowdBudget, is_packed, unpack};
pub use members::{Crowd, CrowdChange, CrowdEvent, Member, MemberHit};
