//! Bodies and joints for a skeleton. Nothing here knows of life and death, or writes a bone.
//!
//! A list of [`Limb`]s, fitted to the skin or written by hand, becomes a [`RagdollPlan`] that characters
//! share. A [`PhysicalRig`] builds that plan around one pose. A [`Reaction`] moves the same limbs with no bodies.

mod blast;
mod bodies;
mod boxes;
mod flinch;
mod ground;
mod hang;
mod humanoid_limbs;
mod impact;
mod keel;
mod legs;
mod limb;
mod limbs;
mod momentum;
mod muscle;
pub(crate) mod notices;
mod obstacle;
mod pace;
mod plan;
mod posture;
mod push;
mod range;
mod reaction;
mod reflex;
mod removal;
mod rest;
mod rig;
mod shape;
mod skin_limbs;
mod slump;
mod snag;
mod stumble;
mod way_out;

pub use blast::{Blast, Shot};
pub use limb::{JointKind, Limb};
pub use plan::fit_limbs;
pub use posture::Posture;
pub use shape::Capsule;

pub(crate) use bodies::{BodySettings, remove_saved_bodies};
pub(crate) use boxes::{Block, Tipper, fit_boxes};
pub(crate) use impact::Impact;
pub(crate) use momentum::Track;
pub(crate) use muscle::Guide;
pub(crate) use obstacle::Obstacle;
pub(crate) use pace::step_time;
pub(crate) use plan::{PlannedLimb, RagdollPlan};
pub(crate) use push::{Push, jitter};
pub(crate) use reaction::Reaction;
pub(crate) use reflex::Cause;
pub(crate) use removal::{Sweeper, remove};
pub(crate) use rig::PhysicalRig;
pub(crate) use slump::Slump;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    plan::SHAPED.trim(keep);
    plan::PLANS.trim(keep);
}
