//! Makes characters flinch, fall, lie as corpses, and come back.
//!
//! Bodies and joints exist only while a character falls. A living character has no physics at all, and a
//! frozen corpse has fixed shapes only while a body that piles up falls near it.

mod budget;
mod calls;
mod controller;
mod corpse;
mod culling;
mod falling;
mod get_up;
mod lifecycle;
mod lying;
mod made_for;
mod messages;
mod packing;
mod reacting;
mod ride;
mod run;
mod scene_wide;
mod settings;
mod shapes;
mod suspend;

pub use crate::physics::{Blast, Capsule, JointKind, Limb, Posture, Shot, fit_limbs};
pub use budget::{OldCorpse, RagdollBudget};
pub use controller::RagdollController;
pub use messages::{LimbImpact, RagdollChange, RagdollEvent, RagdollMessage, RagdollState};
pub use scene_wide::{blast_all, cast_ray_all};
pub use settings::{Freeze, LimbStrength};
pub use shapes::LimbHit;
