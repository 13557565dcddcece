//! The pose pipeline: one buffer for each character, stages in a fixed order, and one writer of its bones.
//!
//! ```text
//! what the engine's player or state machine wrote > the game's edits > physics > write what changed
//! ```
//!
//! A game adds its own changes with [`edit`]. With no active stage, a character has no pipeline at all.

mod animators;
mod buffer;
pub(crate) mod clips;
mod held;
mod pipeline;
mod retarget;
mod runner;
mod sampling;
mod twins;

pub use buffer::{LocalPose, Pose};
pub use runner::edit;

pub(crate) use held::{BodyChanged, HeldLimp, leave_behind};
pub(crate) use pipeline::Physics;
pub(crate) use runner::{PoseRunner, with_pipeline};

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    clips::CLIPS.trim(keep);
}
