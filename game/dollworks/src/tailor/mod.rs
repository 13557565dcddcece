//! Reshapes items for the body that wears them, and bodies for a look.
//!
//! It needs only the skin weights and the humanoid roles of both bodies. All of it works in a body's
//! "form space": the bind pose, upright, facing +Z, standing on 0 and 1.7 tall. So a length here is in
//! metres for a body of human size. `docs/tailoring.md` describes the method.

mod anatomy;
mod build;
mod cloud;
mod field;
mod form;
mod garment;
mod keep;
mod layers;
mod let_out;
mod measure;
mod morph;
mod press;
mod probes;
mod rebuild;
mod replace;
mod shape;
mod shell;
mod snug;
mod solid;
mod stride;
mod weights;

pub use measure::Sunk;
pub use shape::{BlendShapeWeight, BodyShape};

pub(crate) use anatomy::{Anatomy, Bound};
pub(crate) use build::{reshape, shaped_skin};
pub(crate) use garment::{Garment, Source, refusal};
pub(crate) use layers::layer;
pub(crate) use morph::{bake, morphed};
pub(crate) use replace::replaced_meshes;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    field::FIELDS.trim(keep);
    form::FORMS.trim(keep);
    morph::MORPHED.trim(keep);
    anatomy::ANATOMIES.trim(keep);
}
