//! A ragdoll's rigid bodies and joints in the engine's physics. Nothing here writes a bone.
//!
//! Start with `rig.rs`. It builds the bodies with `bodies.rs`, and calls each pass: a correction
//! that is laid over the engine's physics. Their numbers are in `dollworks_core::ragdoll::tuning`.
//!
//! In this folder, "the hips" are the first limb, which all the others hang from. "The level" is
//! whatever the limbs collide with, apart from other limbs.

pub(super) mod bodies;
pub(super) mod collapse;
mod depenetration;
pub(super) mod ground;
pub(super) mod impact;
pub(super) mod obstacle;
pub(super) mod rig;
pub(crate) mod solver_boost;
pub(super) mod time_scale;
mod tunneling;
