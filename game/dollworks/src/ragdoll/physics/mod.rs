//! A ragdoll's rigid bodies and joints in the engine's physics. Nothing here writes a bone.

pub(super) mod bodies;
pub(super) mod collapse;
mod depenetration;
mod ground;
pub(super) mod impact;
pub(super) mod obstacle;
pub(super) mod rig;
pub(super) mod time_scale;
mod tunneling;
