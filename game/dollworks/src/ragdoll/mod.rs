//! Makes characters fall, lie as corpses, and come back.
//!
//! Bodies and joints exist only while a character falls. A living character and a frozen corpse have no
//! physics at all.

mod budget;
mod controller;
mod corpse;
mod culling;
mod get_up;
mod lifecycle;
mod made_for;
mod messages;
mod ride;
mod run;
mod scene_wide;
mod settings;
mod shapes;
mod suspend;

pub use crate::physics::{Blast, Capsule, JointKind, Limb, Shot, fit_limbs};
pub use budget::{OldCorpse, RagdollBudget};
pub use controller::RagdollController;
pub use messages::{RagdollChange, RagdollEvent, RagdollMessage, RagdollState};
pub use scene_wide::{blast_all, cast_ray_all};
pub use settings::Freeze;
pub use shapes::LimbHit;
