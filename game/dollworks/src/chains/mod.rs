//! Chains of bones that hang off a body, and the springs that swing them.
//!
//! [`Chains`] describes those of one item or body. An item's get nodes when it is bound. A [`Plan`] joins all of a
//! character's with their colliders, and a [`Swing`] is that in motion.

mod body;
mod colliders;
mod find;
mod item;
mod kept;
mod list;
mod plan;
mod settings;
mod sheets;
mod solver;
mod swing;
mod vrm;

pub use settings::{Spring, SpringPreset};

pub(crate) use body::of_body;
pub(crate) use item::{follow_tailoring, of_item, set_for_item};
pub(crate) use kept::{Kept, KeptBones, kept_on};
pub(crate) use list::Chains;
pub(crate) use plan::Plan;
pub(crate) use solver::Surroundings;
pub(crate) use swing::Swing;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    plan::PLANS.trim(keep);
    body::BODIES.trim(keep);
}
