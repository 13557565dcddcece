//! Ragdolls that exist only while they fall.
//!
//! A list of [`Limb`]s, fitted to the skin or written by hand, becomes a `Plan`. At death the plan
//! becomes rigid bodies and joints around the current pose, which drive the bones until they come to
//! rest and are removed. A living character and a frozen corpse have no physics at all.

mod blast;
mod bodies;
mod budget;
mod controller;
mod fall;
mod fitting;
mod get_up;
mod hit;
mod life;
mod limb;
mod messages;
mod pace;
mod plan;
mod push;
mod rest;
mod shape;
mod snag;
mod states;

pub use blast::{Blast, Shot, blast_all};
pub use budget::{OldCorpse, RagdollBudget};
pub use controller::{Freeze, RagdollController};
pub use fitting::fit_limbs;
pub use hit::{LimbHit, cast_ray_all};
pub use limb::{JointKind, Limb};
pub use messages::{RagdollChange, RagdollEvent, RagdollMessage, RagdollState};
pub use shape::Capsule;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    plan::PLANS.trim(keep);
}
