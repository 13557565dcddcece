//! The arithmetic of Dollworks characters: plain data and functions, with no scene, script or
//! resource. The crate `dollworks` joins it to Fyrox, and is the one that a game uses.
//!
//! | Module | What it works out |
//! |---|---|
//! | [`rig`] | A model's bones and roles, and how one model's bones fit another's |
//! | [`mesh`] | Geometry, skinning, and which skin clothes cover |
//! | [`animation`] | Poses, baked clips, mixing, retargeting, gaits and IK |
//! | [`tailor`] | Clothes reshaped for another body, and body shapes |
//! | [`ragdoll`] | Limbs fitted to a skin, pushes, muscle and flinches |
//! | [`springs`] | Spring bones: finding chains, and swinging them |
//! | [`crowd`] | Members with no nodes: their few bones, baked loops, footing and spacing |
//!
//! Each of these uses only those above it in the table.

pub mod animation;
pub mod cache;
pub mod crowd;
pub mod gravity;
pub mod json;
pub mod math;
pub mod mesh;
pub mod prefetch;
pub mod problem;
pub mod ragdoll;
pub mod ray;
pub mod rig;
#[cfg(test)]
mod samples;
pub mod simd;
pub mod springs;
pub mod tailor;
pub mod teleport;
pub mod text;

/// What the derives for the engine's Inspector need in scope.
#[cfg(feature = "fyrox")]
mod inspectable {
    pub use fyrox_core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
}
