//! Spring bones: hair, skirts, capes and tails that swing.
//!
//! The [`Springs`] script swings a character's chains of bones, and a [`Spring`] tunes them. This
//! module ties the chains to the nodes of a scene, and `dollworks-core` has the solver.

pub(crate) mod item_bones;
mod joints;
pub(crate) mod model_chains;
mod script;

pub use dollworks_core::springs::{Spring, SpringPreset};
pub use script::{Chain, Springs};

pub(crate) use script::swing;
