//! Reshapes items for the body that wears them, and bodies by sliders such as weight and muscle.
//!
//! It needs only the skin weights and the humanoid roles of both bodies. All of it works in a
//! body's "form space": the bind pose, upright, facing +Z, standing on 0 and 1.7 tall. So a length
//! here is in metres for a body of human size. `docs/tailoring.md` describes the method.
//!
//! Start at `garment.rs`, which tailors one item from top to bottom. It maps the item onto the
//! wearer with `registration.rs`, and repairs it with the functions in `passes/`. Then `layers.rs`
//! keeps several items in their order. The constants of the passes and of layering are in
//! `tuning.rs`. Body shapes are separate, in `physique.rs` and `morph.rs`.
//! `undressed.rs` takes off what a body comes with, so that other clothes can be tailored to it.

mod anatomy;
mod barycentric;
mod body_part;
mod body_shape;
mod cloth;
mod contacts;
pub mod cover;
#[cfg(test)]
mod cover_tests;
mod dress_form;
mod garment;
mod grid;
mod hat_hair;
mod inflate;
mod layers;
mod lift;
mod made_skin;
mod measure;
mod mesh_query;
mod morph;
mod nose;
mod orientation;
mod passes;
mod pattern;
mod physique;
mod point_cloud;
mod probes;
mod ramp;
mod rebuild;
mod registration;
mod replace;
mod skin_weights;
mod test_pose;
#[cfg(test)]
mod tests;
mod tuning;
mod undressed;
mod welded_mesh;
mod winding;

pub use anatomy::Anatomy;
pub use body_shape::{BlendShapeWeight, BodyShape};
pub use garment::{Garment, Source, refusal};
pub use hat_hair::press_under_hat;
pub use layers::{layer, neighbouring_garments};
pub use lift::{lift, sole_height};
pub use measure::Sunk;
pub use morph::{bake, morphed};
pub use physique::{reshape, shaped_skin};
pub use replace::replaced_meshes;
pub use undressed::Undressed;
