//! What all features share: the scene's character system, and access to a character's nodes.
//!
//! [`system`] sets the order of a tick. Features keep all per-scene data in the [`SceneState`].
//! They go through [`bones`] to reach bone nodes, which a Crowd Budget may have taken out of the
//! graph.

pub(crate) mod bones;
pub(crate) mod capsule;
mod latecomers;
mod make;
pub(crate) mod node_search;
mod scene_state;
mod skeletons;
pub(crate) mod sweeper;
pub(crate) mod system;
mod tick;
mod work_budget;

pub use make::{add_character_scripts, make_character};

pub(crate) use scene_state::{SceneState, Stage};
pub(crate) use tick::Tick;
pub(crate) use work_budget::Work;
