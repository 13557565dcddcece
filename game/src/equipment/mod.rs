//! Dresses characters.
//!
//! A request edits a `Wish`: the whole look that the character should have. Once its files have
//! loaded, the wish becomes a `Dress`: the meshes to draw, recoloured, with covered skin left out, and
//! perhaps combined. That is worked out off the frame and shared between characters. Only then does
//! the scene change, all at once.

mod catalog;
mod combine;
mod dress;
mod dresser;
mod facts;
mod hide_skin;
mod look;
mod look_file;
mod manager;
mod messages;
mod outfit;
mod recolour;
mod requests;
mod slot;
mod swatch;
mod wish;

pub use catalog::{Catalog, Character, Item};
pub use look::{Look, LookItem};
pub use look_file::LookFile;
pub use manager::{EquipmentManager, WornItem};
pub use messages::{EquipmentChange, EquipmentEvent, EquipmentMessage, ItemRef};
pub use outfit::{CellSwap, HideSkin, Outfit, Recolour, Variant};
pub use slot::{Slot, SlotSettings};

pub(crate) use catalog::tidy_folder;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    dress::DRESSES.trim(keep);
    dress::COVERS.trim(keep);
    facts::FACTS.trim(keep);
}

/// How names of slots, items, variants and characters compare.
fn same_name(a: &str, b: &str) -> bool {
    a == b || a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}
