//! Dresses characters.
//!
//! A request edits a pending look: the body, items and shape that the character should have. Once
//! its files have loaded, the mesh pipeline works out its meshes in the background. Only then does
//! the scene change, all at once.
//!
//! Games use the [`EquipmentManager`] script. To follow a request through the code, start at
//! `look_updater.rs`.

mod attached_items;
pub(crate) mod body_names;
mod body_shape;
mod body_swap;
mod boxes;
mod catalog;
mod change_watch;
mod drop_in;
mod dropped;
mod first_outfit_map;
mod item_info;
mod item_steps;
mod loading;
mod look;
mod look_file;
mod look_updater;
pub(crate) mod loot;
mod manager;
mod manager_state;
mod maps;
mod messages;
mod names;
mod outfit;
mod own_item_name;
mod own_items;
mod pending;
mod random_pick;
mod renamed_meshes;
mod request_handler;
mod request_queue;
pub(crate) mod resolver;
pub(crate) mod scene_catalogs;
mod shelf;
mod slot;
mod sorting;
pub(crate) mod tools;
mod topic;
mod transfer;
pub(crate) mod try_on;
mod wielding;
mod worn_item;

pub use crate::mesh::{CellSwap, Recolour};
pub use catalog::{Catalog, Character};
pub use dollworks_core::{
    rig::{Correction, Holster, ItemKind, Offset, Origin, OwnItem, SecondGrip, StrikingCapsule},
    tailor::{BlendShapeWeight, BodyShape},
};
pub use drop_in::{Arrival, DropIn};
pub use dropped::DroppedItem;
pub use first_outfit_map::FirstOutfitMap;
pub use look::{Look, LookItem};
pub use look_file::LookFile;
pub use manager::EquipmentManager;
pub use messages::{EquipmentChange, EquipmentEvent, EquipmentMessage, ItemRef};
pub use outfit::{HideSkin, Outfit, Variant, script_of};
pub use shelf::Item;
pub use slot::{Slot, SlotSettings};
pub use worn_item::WornItem;
