//! The pose pipeline: stages in a fixed order, and one writer of a character's bones.
//!
//! ```text
//! the source pose > our clips > the game's edits > reactions > physics > constraints > write
//! ```
//!
//! The source pose is what the engine's animation or the game has put on the bones. Our clips are
//! those that this library plays, reactions are a living body's responses to hits, and physics is
//! the ragdoll. Springs come after the pipeline, and turn only the bones of their chains.
//!
//! A game adds its own changes with [`edit`]. With no active stage, a character has no pipeline at
//! all.

mod baking;
mod blend_shapes;
pub(crate) mod clip;
pub(crate) mod clip_event;
pub(crate) mod clip_files;
pub(crate) mod clip_mark;
pub(crate) mod clip_player;
pub(crate) mod clip_set;
pub(crate) mod clip_source;
pub(crate) mod clip_summary;
pub(crate) mod clips;
mod engine_tracks;
mod face;
pub(crate) mod footstep;
pub(crate) mod limp;
pub(crate) mod missed_steps;
pub(crate) mod pipeline;
pub(crate) mod play;
mod retarget;
mod root_mover;
pub(crate) mod runner;
mod sampling;
pub(crate) mod scene_pose;
pub(crate) mod stages;
pub(crate) mod standing;
pub(crate) mod transforms;

pub use dollworks_core::animation::{LocalPose, Pose};
pub use runner::edit;
