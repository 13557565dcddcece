//! The mesh pipeline: from a body and its items to the meshes that are drawn.
//!
//! ```text
//! fit to the bones > tailor > paint > layer > hide what is covered > shape > atlas > combine
//! ```
//!
//! The steps make plans, and never touch a scene. [`Worn`] then puts the plans into one.

mod atlas;
pub(crate) mod binding;
mod body;
pub(crate) mod bounds;
mod combine;
pub(crate) mod fit;
mod hide;
pub(crate) mod icon;
pub(crate) mod item;
pub(crate) mod live;
pub(crate) mod masks;
mod paint;
pub(crate) mod part;
pub(crate) mod pipeline;
mod plan;
mod shaping;
mod skinning;
mod steps;
mod tailoring;
pub(crate) mod unworn;
pub(crate) mod worn;

pub use fit::plan_fit;
pub use masks::Masks;
pub use paint::{CellSwap, Recolour};
pub use part::{Fitted, Fitting, sunk, wear_held, wear_tailored};
pub use skinning::world_vertices;
pub use worn::{Worn, wear};

pub(crate) use paint::Paint;
pub(crate) use plan::MeshPlan;
pub(crate) use steps::{LookMeshes, LookOptions};
