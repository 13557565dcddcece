//! The arithmetic of a crowd's members, which are characters with no nodes.
//!
//! A member's own space is in metres, with its feet at the origin, Y up and Z ahead.

mod few_bones;
mod footing;
pub mod loops;
mod separation;

pub use few_bones::FewBones;
pub use footing::Footing;
pub use separation::{Neighbourhood, Steering, Walker};
