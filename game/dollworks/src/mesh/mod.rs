//! The mesh pipeline: from a body and its items to the meshes that are drawn.
//!
//! ```text
//! fit to the bones > undress > tailor > paint > layer > press hair > hide what is covered > shape > atlas > combine
//! ```
//!
//! The steps make plans, and never touch a scene. [`Worn`] then puts the plans into one.
//! `pipeline.rs` starts the work, and `steps.rs` runs the steps in order.
//!
//! - The *host* is the character that wears things.
//! - A *part* or an *item* is a model that is worn, and a *look* is a body with all of its items.
//! - To *fit* a model is to bind it to the host's bones. To *tailor* it is to move its vertices, so
//!   that it sits on the host's body.
//! - A body's *first outfit* is the hair, clothes and props in its own model. To *undress* it is to
//!   take off those that the look leaves out.
//! - To *paint* an item is to give it the colours of a variant. To *layer* items is to keep the
//!   outer ones outside the inner ones. To *shape* a look is to apply its body sliders.
//! - A *plan* describes a mesh that is not yet in a scene.
//! - An *anchor* is one entry in a surface's bone list: a host bone and an inverse bind matrix.

mod atlas;
pub(crate) mod binding;
pub(crate) mod body;
pub(crate) mod bounds;
mod combine;
mod derivation;
pub(crate) mod fit;
mod hat_hair;
mod hide;
pub(crate) mod icon;
pub(crate) mod item;
pub(crate) mod live;
pub(crate) mod masks;
mod paint;
pub(crate) mod part;
pub(crate) mod pieces;
pub(crate) mod pipeline;
mod plan;
mod shaping;
mod skinning;
mod steps;
mod tailoring;
mod tone;
mod undressing;
pub(crate) mod unworn;
pub(crate) mod worn;

pub use fit::plan_fit;
pub use masks::Masks;
pub use paint::{CellSwap, Recolour};
pub use skinning::{sunk, world_triangles, world_vertices};
pub use worn::{Worn, wear};

pub(crate) use derivation::Derivation;
pub(crate) use paint::Paint;
pub(crate) use plan::MeshPlan;
pub(crate) use steps::{LookMeshes, LookOptions};
pub(crate) use undressing::KeptItem;
