//! Dresses characters.
//!
//! A request edits a pending look: the whole look that the character should have. Once its files have
//! loaded, the mesh pipeline works out its meshes in the background. Only then does the scene change,
//! all at once.

mod body;
mod catalog;
mod dresser;
mod item_info;
mod look;
mod look_file;
mod manager;
mod maps;
mod messages;
mod names;
mod outfit;
mod pending;
mod requests;
mod run;
mod shapes;
mod shelf;
mod slot;
mod worn_item;

pub use crate::{
    mesh::{CellSwap, Recolour},
    tailor::{BlendShapeWeight, BodyShape},
};
pub use catalog::{Catalog, Character};
pub use look::{Look, LookItem};
pub use look_file::LookFile;
pub use manager::EquipmentManager;
pub use messages::{EquipmentChange, EquipmentEvent, EquipmentMessage, ItemRef};
pub use outfit::{HideSkin, Outfit, Variant};
pub use shelf::Item;
pub use slot::{Slot, SlotSettings};
pub use worn_item::WornItem;

/// For the editor's previews.
#[doc(hidden)]
pub use crate::mesh::Masks;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    item_info::ITEMS.trim(keep);
}
