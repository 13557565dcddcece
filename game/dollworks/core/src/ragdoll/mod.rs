//! The limbs of a ragdoll, and all that moves them apart from the physics engine.
//!
//! A list of [`Limb`]s, fitted to the skin or written by hand, becomes a [`RagdollPlan`] that
//! characters share. [`Limbs`] is that plan in a fall: [`Push`]es and [`Muscle`] change its
//! velocities, which the caller hands to its physics. A [`Reaction`] moves the same limbs on a
//! living character, with no physics at all. The numbers behind the corrections to a fall are in
//! [`tuning`].

mod blast;
mod capsule;
mod crumple;
mod curl;
mod death_pose;
mod flinch;
mod hang;
mod humanoid_limbs;
mod legs;
mod limb;
mod limbs;
mod mass;
mod muscle;
mod plan;
mod planned_limb;
mod push;
mod reaction;
mod reflex;
pub mod rest;
mod skin_limbs;
mod striking_shape;
mod stumble;
#[cfg(test)]
mod tests;
mod topple_assist;
pub mod tuning;
pub mod wrist;

pub use blast::{Blast, Hit, MAX_SPEED, Shot};
pub use capsule::{Capsule, Touch};
pub use crumple::Crumple;
pub use limb::{JointKind, Limb};
pub use limbs::{LimbState, Limbs, point_under_first};
pub use mass::MassProperties;
pub use muscle::{Aim, Guide, Muscle};
pub use plan::{FitLimbsError, RagdollPlan, fit_limbs};
pub use planned_limb::PlannedLimb;
pub use push::{LimbMotion, Push, jitter};
pub use reaction::Reaction;
pub use reflex::{Cause, Reflex};
pub use striking_shape::StrikingShape;
pub use topple_assist::ToppleAssist;
