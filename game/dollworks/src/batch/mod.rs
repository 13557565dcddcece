//! Draws many characters in few draw calls, each at a level of detail that suits its distance.
//!
//! The engine makes a draw call for each skinned surface, and copies 17 KB of bone matrices for it.
//! Here the vertices and the poses are in textures instead, so one call can draw many copies.
//!
//! - A *part* is one surface with its levels of detail, such as a body or a shirt.
//! - A *batch* is all the copies of one part that have the same material, apart from its colour.
//! - An *instance* is one of those copies, with its own pose, colour and overlay.
//! - An *overlay* says which of a part's skin is hidden, and which cells of its palette are swapped.
//! - A *view* is one camera's picture: its own pass, and then the passes of the shadows in it.
//!
//! [`Batcher`] collects and draws instances. It is fed by a Crowd's members, and by `scene_node.rs`,
//! which takes over the drawing of all other characters.

mod batcher;
mod characters;
mod data_texture;
mod materials;
mod overlay;
mod part;
mod pass;
pub(crate) mod scene_node;
mod surfaces;
mod view;
mod worker;

pub(crate) use batcher::{Batcher, Instance, Style};
pub(crate) use characters::PosedSurface;
pub(crate) use data_texture::{DataTexture, TEXELS_PER_MATRIX};
pub(crate) use overlay::Overlay;
pub(crate) use part::{JointNumbers, Part};
pub(crate) use pass::Pass;
pub(crate) use view::{DEFAULT_SCREEN_LINES, View};
