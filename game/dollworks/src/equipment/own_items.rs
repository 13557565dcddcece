//! Decides which items of a body's first outfit a look keeps on. The first outfit is the hair,
//! clothes and props that the body's own model comes with.
//!
//! A slot with no item shows the own item of its kind, unless its Own Item setting names
//! another, or `none`. A kind that has no slot always shows.

use super::{
    loading::LookItems,
    names::same_name,
    own_item_name::{NONE, OWN, OwnItemName},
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
use dollworks_core::rig::{ItemKind, OwnItem, Rig};
use fyrox::{resource::model::ModelResource, scene::graph::Graph};
use std::sync::Arc;

/// The first outfit of one character's body.
pub(super) struct OwnItems {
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
    /// The slots whose own item has been taken off, with nothing in its place.
    pub bare_slots: Vec<Slot>,
}

impl OwnItems {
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

    fn item(&self, index: usize) -> &OwnItem {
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
        let name = OwnItemName {
            lender: None,
            item: if is_usual { "" } else { &item.name },
        };
        name.text()
    }

    /// The body's item that a slot asks for, if it has no other item.
    fn wanted_by(&self, settings: &SlotSettings) -> Option<usize> {
        if settings.item.is_some() {
            return None;
        }
        self.find(settings.kind()?, settings.own_item.trim())
    }

    /// Finds an available item of a kind by its name. No name, or that of the kind, finds the usual one.
    fn find(&self, kind: ItemKind, name: &str) -> Option<usize> {
        let mut candidates = self.of_kind(Some(kind));
        if name.is_empty() || same_name(name, kind.as_ref()) {
            return candidates.next();
        }
        let named = self.rig.first_outfit().index_of(name);
        candidates.find(|&index| Some(index) == named)
    }

    /// Marks those of a look's items that are the body's own. A prop that is put away is loaded from
    /// the body's file, as a borrowed one is.
    pub fn mark_own(&self, items: &mut [WornItem]) {
        for worn in items {
            let index = self.rig.first_outfit().index_of(&worn.own_item);
            if let Some(index) = index.filter(|index| self.available.contains(index))
                && Some(&worn.model) == self.model.as_ref()
            {
                self.label_as_own(index, worn);
            }
        }
    }

    fn label_as_own(&self, index: usize, worn: &mut WornItem) {
        let words = self.item(index).name.replace('_', " ");
        worn.name = self.name_of(index);
        worn.display_name = text::capitalised(&format!("{OWN} {words}"));
        worn.comes_with_body = true;
    }

    /// Makes a slot's choice say what this body can do. Returns a problem if it asks for an item that
    /// the body lacks, and the slot then shows the usual one. `subject` is the character's name.
    pub fn settle(&self, choice: &mut SlotChoice, subject: &str) -> Option<Problem> {
        if choice.yields_to_own_item && self.of_kind(choice.settings.kind()).next().is_some() {
            choice.clear();
        }

        let settings = &mut choice.settings;
        // The body's own item stays where it is in the model, unless it has to go on the back. One
        // that is hidden there, and has been picked up, is worn as a borrowed one.
        let is_available = |kind| self.find(kind, &settings.own_item).is_some();
        if settings.item == self.model
            && !settings.own_item.is_empty()
            && settings.kind().is_some_and(is_available)
        {
            settings.item = None;
        }
        if settings.item.is_some() {
            return None;
        }

        if let Some(index) = self.wanted_by(settings) {
            if self.name_of(index) == OWN {
                settings.own_item.clear();
            }
            if settings.is_put_away && self.item(index).kind.is_in_hand() && self.model.is_some() {
                settings.item.clone_from(&self.model);
                settings.own_item.clone_from(&self.item(index).name);
            }
            return None;
        }
        let is_bare = same_name(&settings.own_item, NONE);
        if is_bare && self.of_kind(settings.kind()).next().is_some() {
            return None;
        }

        let name = std::mem::take(&mut settings.own_item);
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
        items.loaded.push(LoadedItem {
            covered,
            ..LoadedItem::new(ItemSettings::of_own_item(id, &name, item), model)
        });
        let mut worn = WornItem::of_own_item(slot, name, model, item);
        worn.covered = covered;
        self.label_as_own(index, &mut worn);
        items.worn.push(worn);
    }
}
