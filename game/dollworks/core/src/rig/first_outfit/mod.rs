//! The first outfit: the hair, clothes and props that a character's own model comes with.
//!
//! `figure.rs` lays the model's triangles out on the body, and `sorting.rs` decides which item each
//! belongs to. It goes by names where `words.rs` knows them, and otherwise by colour and position.
//! Whatever cannot be told from the body stays a part of it.

mod eyes;
mod figure;
mod item;
mod kind;
pub mod skin_colour;
mod sorting;
#[cfg(test)]
mod tests;
mod unnamed;
mod words;

pub use item::OwnItem;
pub use kind::{Correction, ItemKind};

use super::{bones::Rig, names};
use crate::{math::Vec3, problem::listed};
use figure::Figure;

/// The items that a body comes with, and what is found of the body under them.
#[derive(Default)]
pub struct FirstOutfit {
    /// The items, in the order of their kinds. Only a hand can have several.
    pub items: Vec<OwnItem>,
    /// The body's bare skin. `None` for a model that is no skinned humanoid.
    pub skin: Option<BareSkin>,
    /// The point between the body's eyes, in the bind pose, in model space, if they can be found.
    pub eyes: Option<Vec3>,
    /// The names of the corrections that match nothing in the model.
    pub unknown_corrections: Vec<String>,
    /// For each triangle of each of the rig's skins: its index in `items`, or `None` for the body.
    owners: Vec<Vec<Option<u16>>>,
}

/// The main colour of a body's face and hands, and a triangle that shows it.
#[derive(Clone, Copy)]
pub struct BareSkin {
    /// In sRGB, from 0 to 1.
    pub colour: Vec3,
    /// The triangle's surface, as an index into the rig's skins.
    pub surface: usize,
    /// The triangle's index in that surface.
    pub triangle: usize,
}

impl FirstOutfit {
    /// Sorts a rig's triangles into its body and its items.
    pub(super) fn find(rig: &Rig) -> Self {
        let Some(figure) = Figure::new(rig) else {
            return Self::default();
        };
        let sorted = sorting::sort(rig, &figure);

        let mut labels: Vec<_> = sorted.labels.iter().flatten().copied().collect();
        labels.sort_unstable();
        labels.dedup();
        let mut outfit = Self {
            items: (labels.iter().map(|&label| OwnItem::new(rig, label))).collect(),
            skin: sorted.skin,
            eyes: eyes::find(rig, &figure, &sorted.labels),
            unknown_corrections: sorted.unknown_corrections,
            owners: vec![Vec::new(); rig.skins.len()],
        };

        // A figure has a face for each triangle of each surface, in their order.
        for (face, label) in figure.faces.iter().zip(sorted.labels) {
            let owner = label.and_then(|label| labels.binary_search(&label).ok());
            outfit.owners[face.surface].push(owner.map(|index| index as u16));
            if let Some(index) = owner {
                outfit.items[index].add_surface(rig, face.surface);
            }
        }
        for (index, item) in (0..).zip(&mut outfit.items) {
            let surfaces = rig.skins.iter().zip(&outfit.owners);
            item.is_whole_meshes = surfaces
                .filter(|(skin, _)| item.meshes.contains(&skin.mesh_node))
                .all(|(_, owners)| owners.iter().all(|&owner| owner == Some(index)));
        }
        outfit
    }

    /// The index of the item that a triangle of one of the rig's skins belongs to.
    pub fn owner(&self, surface: usize, triangle: usize) -> Option<usize> {
        let owner = self.owners.get(surface)?.get(triangle)?;
        owner.map(usize::from)
    }

    /// Whether any triangle of one of the rig's skins belongs to an item that is no prop.
    pub fn has_clothes_in(&self, surface: usize) -> bool {
        (self.items.iter()).any(|item| !item.is_prop() && item.surfaces.contains(&surface))
    }

    /// The indices of the items of one kind.
    pub fn of_kind(&self, kind: ItemKind) -> impl Iterator<Item = usize> {
        (0..self.items.len()).filter(move |&index| self.items[index].kind == kind)
    }

    /// Says that it has no item of this name, and which it has.
    pub fn missing_item_message(&self, name: &str) -> String {
        if self.items.is_empty() {
            return format!(
                "it comes with no \"{name}\", and with nothing else that can be told from its body."
            );
        }
        let names = listed(self.items.iter().map(|item| &item.name));
        format!("it comes with no \"{name}\". Choose from {names}.")
    }

    /// Finds an item by its name, in any spelling. The name of a kind finds the first of that kind.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        let key = names::key(name);
        let items = || self.items.iter();
        items()
            .position(|item| names::key(&item.name) == key)
            .or_else(|| items().position(|item| names::key(item.kind.as_ref()) == key))
    }
}
