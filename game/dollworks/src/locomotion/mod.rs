//! Animates any humanoid from its velocity.

mod choice;
mod motions;
mod script;
mod stature;
mod tracker;

pub use dollworks_core::animation::Motion;
pub use motions::Motions;
pub use script::Locomotion;

pub(crate) use script::animate;
