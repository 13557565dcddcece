//! What all features share: the scene's character system, and access to a character's nodes.
//!
//! [`system`] has the order of a tick. Features keep nothing that is shared in a scene anywhere but
//! in its [`SceneState`], and reach bone nodes that may be packed only through [`bones`].

pub(crate) mod bones;
mod make;
mod scene_state;
pub(crate) mod sweeper;
pub(crate) mod system;
mod tick;
mod work_budget;

pub use make::{add_character_scripts, make_character};

pub(crate) use scene_state::{SceneState, Stage};
pub(crate) use tick::Tick;
pub(crate) use work_budget::Work;
