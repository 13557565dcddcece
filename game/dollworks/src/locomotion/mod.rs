//! Animates any humanoid from its velocity.

mod motions;
mod script;
mod stature;
mod tracker;

pub use crate::pose::Motion;
pub use motions::Motions;
pub use script::Locomotion;
