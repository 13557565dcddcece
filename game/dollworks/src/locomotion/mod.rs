//! Animates any humanoid from its velocity.
//!
//! The [`Locomotion`] script measures how its character moves, and blends one clip for each
//! [`Motion`] to match. [`Motions`] says which clips those are, and a [`Stance`] is another set of them.

mod choice;
mod floor;
mod motion_sources;
mod motions;
mod script;
mod stance;
mod stature;
mod tracker;

pub use dollworks_core::animation::Motion;
pub use motions::Motions;
pub use script::Locomotion;
pub use stance::Stance;

pub(crate) use script::{animate, is_yet_to_be_animated};
