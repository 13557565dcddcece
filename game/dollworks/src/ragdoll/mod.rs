//! Makes characters flinch, fall, lie as corpses, and come back.
//!
//! Rigid bodies and joints exist only while a character falls. A living character's ragdoll has no
//! physics at all. A frozen corpse has fixed colliders only while a ragdoll with the setting
//! Piles Up falls near it.
//!
//! `lifecycle.rs` has the phases of a ragdoll and the steps between them. What happens within each
//! is in `reactions.rs`, `fall.rs`, `corpse.rs` and `rise.rs`.

mod bed;
pub(crate) mod blows;
pub(crate) mod budget;
mod context;
pub(crate) mod controller;
mod corpse;
mod culling;
pub(crate) mod downed;
mod fall;
pub(crate) mod fall_broadphase;
mod held_things;
mod lifecycle;
mod made_for;
mod messages;
pub(crate) mod physics;
mod posture;
mod reactions;
pub(crate) mod recording;
mod relocation;
mod rise;
mod scene_wide;
mod settings;
mod shapes;
mod suspend;
mod sweeps;
mod velocity_tracker;

pub use blows::MeleeHit;
pub use budget::{OldCorpse, RagdollBudget};
pub use controller::RagdollController;
pub use dollworks_core::ragdoll::{
    Blast, Capsule, FitLimbsError, JointKind, Limb, Shot, fit_limbs,
};
pub use messages::{LimbImpact, RagdollChange, RagdollEvent, RagdollMessage, RagdollState};
pub use posture::Posture;
pub use scene_wide::{blast_all, cast_ray_all, overlap_all, sweep_all};
pub use settings::{Freeze, LimbStrength};
pub use shapes::LimbHit;
