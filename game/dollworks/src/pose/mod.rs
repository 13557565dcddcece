//! The pose pipeline: one buffer for each character, stages in a fixed order, and one writer of its bones.
//!
//! ```text
//! what the engine's player or state machine wrote > our clips > the game's edits > reactions > physics > write what changed
//! ```
//!
//! Springs come after that, and turn only the bones of their chains.
//!
//! A game adds its own changes with [`edit`]. With no active stage, a character has no pipeline at all.

mod buffer;
mod clip;
pub(crate) mod clips;
mod figure;
mod flat;
mod footwork;
mod frame;
mod gait;
mod girth;
mod guide;
mod held;
mod layers;
mod mixer;
mod motion;
mod moves;
mod pipeline;
pub(crate) mod repertoire;
mod retarget;
mod runner;
mod sampling;
mod spare;
mod stages;
mod stride;
mod twins;
mod waiting;

pub use buffer::{LocalPose, Pose};
pub use runner::edit;
// The manual has these under `skeleton` and `locomotion`.
#[doc(hidden)]
pub use {mixer::Play, motion::Motion};

pub(crate) use clip::own_clips;
pub(crate) use figure::Figure;
pub(crate) use flat::Flat;
pub(crate) use guide::guide;
pub(crate) use held::{BodyChanged, HeldLimp, Revived, holder, leave_behind};
pub(crate) use layers::{Layer, Part, Playback};
pub(crate) use mixer::{Lane, Mixer};
pub(crate) use moves::Moves;
pub(crate) use pipeline::Physics;
pub(crate) use repertoire::Repertoire;
pub(crate) use runner::{
    Feeder, PoseRunner, edit_skeleton, has_pipeline, true_pose, was_behind, with_pipeline,
};
pub(crate) use stride::{Movement, Stride, Strode};

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    moves::MOVES.trim(keep);
    clips::CLIPS.trim(keep);
    girth::GIRTHS.trim(keep);
    figure::FIGURES.trim(keep);
}
