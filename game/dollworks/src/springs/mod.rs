//! Spring bones: hair, skirts, capes and tails that swing.

pub(crate) mod item_bones;
mod joints;
pub(crate) mod model_chains;
mod script;

pub use dollworks_core::springs::{Spring, SpringPreset};
pub use script::{Chain, Springs};

pub(crate) use script::swing;
