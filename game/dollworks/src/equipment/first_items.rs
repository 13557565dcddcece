//! Decides which items of a body's first outfit a look keeps on. The first outfit is the hair,
//! clothes and props that the body's own model comes with.
//!
//! A slot with no item shows the first item of its kind, unless its First Item setting names
//! another, or `none`. A kind that has no slot always shows.

use super::{
    first_item_name::{FirstItemName, NONE, OWN},
    loading::LookItems,
    names::same_name,
    pending::SlotChoice,
    slot::{Slot, SlotSettings},
    worn_item::WornItem,
};
use crate::{
    mesh::{
        KeptItem,
        body::is_visible_within,
        fit,
        item::{ItemSettings, LoadedItem},
    },
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
    text,
};
use dollworks_core::rig::{FirstItem, ItemKind, Rig};
use fyrox::{resource::model::ModelResource, scene::graph::Graph};
use std::sync::Arc;

/// The first outfit of one character's body.
pub(super) struct FirstItems {
    rig: Arc<Rig>,
    /// The body's file. A body that was made in code has none, and so cannot drop or lend its items.
    model: Option<ModelResource>,
    /// The indices of the items that the designer has not hidden.
    available: Vec<usize>,
}

/// What a look keeps of a first outfit.
#[derive(Default)]
pub(super) struct KeptItems {
    /// All that stay on, as the mesh pipeline takes them.
    pub kept: Vec<KeptItem>,
    /// Those that are in slots.
    pub in_slots: LookItems,
    /// The slots whose first item has been taken off, with nothing in its place.
    pub bare_slots: Vec<Slot>,
}

impl FirstItems {
    pub fn of(graph: &Graph, host: &Skeleton) -> Self {
        let is_visible = |&mesh: &usize| is_visible_within(graph, host.nodes[mesh], host.root());
        let items = &host.rig.first_outfit().items;
        Self {
            rig: host.rig.clone(),
            model: (!items.is_empty()).then(|| host.model(graph)).flatten(),
            available: (0..items.len())
                .filter(|&index| items[index].meshes.iter().any(is_visible))
                .collect(),
        }
    }

    fn item(&self, index: usize) -> &FirstItem {
        &self.rig.first_outfit().items[index]
    }

    /// The indices of the available items of a kind. The first is the usual one.
    fn of_kind(&self, kind: Option<ItemKind>) -> impl Iterator<Item = usize> {
        (self.available.iter().copied()).filter(move |&index| Some(self.item(index).kind) == kind)
    }

    /// The names of the items that the body has for a slot, as a look spells them.
    pub fn names_for(&self, settings: &SlotSettings) -> Vec<String> {
        let indices = self.of_kind(settings.kind());
        indices.map(|index| self.name_of(index)).collect()
    }

    fn name_of(&self, index: usize) -> String {
        let item = self.item(index);
        let is_usual = self.of_kind(Some(item.kind)).next() == Some(index);
        let name = FirstItemName {
            lender: None,
            item: if is_usual { "" } else { &item.name },
        };
        name.text()
    }

    /// The body's item that a slot asks for, if it has no other item.
    fn wanted_by(&self, settings: &SlotSettings) -> Option<usize> {
        let mut candidates = self.of_kind(settings.kind());
        match settings.first_item.trim() {
            _ if settings.item.is_some() => None,
            "" => candidates.next(),
            name => {
                let named = self.rig.first_outfit().index_of(name);
                candidates.find(|&index| Some(index) == named)
            }
        }
    }

    /// Makes a slot's choice say what this body can do. Returns a problem if it asks for an item that
    /// the body lacks, and the slot then shows the usual one. `subject` is the character's name.
    pub fn settle(&self, choice: &mut SlotChoice, subject: &str) -> Option<Problem> {
        let settings = &mut choice.settings;
        // The body's own item stays where it is in the model, unless it has to go on the back.
        if settings.item == self.model && !settings.first_item.is_empty() {
            settings.item = None;
        }
        if settings.item.is_some() {
            return None;
        }

        if let Some(index) = self.wanted_by(settings) {
            if self.name_of(index) == OWN {
                settings.first_item.clear();
            }
            if settings.is_put_away && self.item(index).kind.is_in_hand() && self.model.is_some() {
                settings.item.clone_from(&self.model);
                settings.first_item.clone_from(&self.item(index).name);
            }
            return None;
        }
        let is_bare = same_name(&settings.first_item, NONE);
        if is_bare && self.of_kind(settings.kind()).next().is_some() {
            return None;
        }

        let name = std::mem::take(&mut settings.first_item);
        (!is_bare && !name.trim().is_empty()).then(|| {
            let outfit = self.rig.first_outfit();
            let message = match outfit.index_of(&name) {
                Some(_) => format!(
                    "its \"{name}\" is hidden, or does not go in the slot {}. Show its mesh, or ask for it in its own slot.",
                    settings.slot
                ),
                None => outfit.missing_item_message(&name),
            };
            Problem::new(ProblemKind::NotInCatalog, subject, message)
        })
    }

    /// Chooses what stays on. `covered_slots` are those whose items the look's other items hide.
    pub fn keep(&self, choices: &[SlotChoice], covered_slots: &[Slot]) -> KeptItems {
        let mut kinds: Vec<ItemKind> = (self.available.iter())
            .map(|&index| self.item(index).kind)
            .collect();
        kinds.dedup();

        let mut result = KeptItems::default();
        for kind in kinds {
            let slots: Vec<&SlotSettings> = (choices.iter().map(|choice| &choice.settings))
                .filter(|settings| settings.kind() == Some(kind))
                .collect();
            let Some(settings) = slots.first() else {
                let layer = Slot::usual_for(kind).usual_layer();
                let usual = self.of_kind(Some(kind)).next();
                result
                    .kept
                    .extend(usual.map(|index| KeptItem { index, layer }));
                continue;
            };
            // Two slots may be for one hand. An item in either takes the place of the prop.
            if slots.iter().any(|settings| settings.item.is_some()) {
                continue;
            }
            let Some(index) = self.wanted_by(settings) else {
                result.bare_slots.push(settings.slot.clone());
                continue;
            };

            let is_covered = covered_slots.contains(&settings.slot);
            if !is_covered {
                let layer = settings.layer_or_usual();
                result.kept.push(KeptItem { index, layer });
            }
            self.list_in_slot(index, settings, is_covered, &mut result.in_slots);
        }
        result
    }

    /// Adds a kept item to `items`, so that a game can see it and drop it.
    fn list_in_slot(
        &self,
        index: usize,
        slot: &SlotSettings,
        covered: bool,
        items: &mut LookItems,
    ) {
        let Some((model, id)) =
            (self.model.as_ref()).and_then(|model| Some((model, fit::id_of(model)?)))
        else {
            return;
        };
        let item = self.item(index);
        let name = self.name_of(index);
        let display_name = text::capitalised(&format!("{OWN} {}", item.name.replace('_', " ")));
        items.loaded.push(LoadedItem {
            covered,
            ..LoadedItem::new(ItemSettings::of_first_item(id, &name, item), model)
        });
        items.worn.push(WornItem {
            covered,
            display_name,
            comes_with_body: true,
            ..WornItem::of_first_item(slot, name, model, item)
        });
    }
}
