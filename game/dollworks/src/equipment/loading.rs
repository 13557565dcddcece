//! Waits for the items of a pending look to load, and reverts each slot whose item is refused.
//!
//! A "pending look" is the body, items and shape that a character is about to have. The look that
//! the character has now is "on show".

use super::{
    manager_state::ManagerState,
    pending::{LoadedChoice, NextBody, NextMeshes, PendingLook, Wearer},
    slot::{Slot, SlotSettings},
    topic::Topic,
    worn_item::WornItem,
};
use crate::{mesh::item::LoadedItem, problem::Problem};
use dollworks_core::rig::ItemKind;
use fyrox::asset::manager::ResourceManager;
use std::task::{Poll, ready};

/// The items of a look, in two forms. Both lists have the same order, and no entry for an empty
/// slot.
#[derive(Default)]
pub(super) struct LookItems {
    /// The items as the mesh pipeline takes them.
    pub loaded: Vec<LoadedItem>,
    /// The items as a game sees them.
    pub worn: Vec<WornItem>,
    /// The slots in which these hide what the body comes with.
    pub covered_slots: Vec<Slot>,
}

/// Polls the item of every slot, and updates the look's progress. Returns `None` while any of them
/// is loading.
pub(super) fn load_items(
    look: &mut PendingLook,
    state: &mut ManagerState,
    slots: &[SlotSettings],
    units_per_metre: f32,
    resources: &ResourceManager,
) -> Option<LookItems> {
    let mut finished = Vec::new();
    let mut loading_count: usize = 0;
    let mut warnings = Vec::new();

    for index in 0..look.slot_choices.len() {
        if settle_random_pick(look, index, state, resources).is_pending() {
            loading_count += 1;
            continue;
        }

        // A refusal changes the slot's item, so repeat until one is accepted or the slot is empty.
        while let Some(model) = look.slot_choices[index].settings.item.clone() {
            let wearer = Wearer {
                catalog: &look.catalog,
                character: &look.character,
                slots,
                // This is false only for an item on the ground, or in an icon.
                has_wearer: true,
                tailors_items: state.options.tailor,
                units_per_metre,
            };
            let choice = &mut look.slot_choices[index];
            let mut slot_warnings = Vec::new();
            let outcome = choice.load(&model, &wearer, resources, &mut slot_warnings);
            warnings.extend(
                slot_warnings
                    .into_iter()
                    .map(|problem| (choice.settings.slot.clone(), problem)),
            );
            match outcome {
                Some(Ok(item)) => {
                    finished.push(item);
                    break;
                }
                None => {
                    loading_count += 1;
                    break;
                }
                Some(Err(problem)) => {
                    let slot = look.slot_choices[index].settings.slot.clone();
                    revert_slot(look, state, &slot, problem);
                }
            }
        }
    }

    // `refuse` only logs the problem and queues a `Refused` event. It changes no slot.
    for (slot, problem) in warnings {
        state.refuse(Topic::Slot(slot), problem);
    }

    // Each item is a step, and so is a body that is loading. Building the meshes is one more.
    let mut step_count = finished.len() + loading_count + 1;
    if matches!(look.body, NextBody::Loading(_)) {
        step_count += 1;
    }
    look.progress = finished.len() as f32 / step_count as f32;

    if loading_count > 0 {
        return None;
    }
    Some(mark_covered(finished))
}

/// Reports why the slot's new item is refused, and puts the slot back to the item on show. If that
/// is the refused item, the slot is emptied.
pub(super) fn revert_slot(
    look: &mut PendingLook,
    state: &mut ManagerState,
    slot: &Slot,
    problem: Problem,
) {
    state.refuse(Topic::Slot(slot.clone()), problem);
    // Cancel a drop or a pick-up in this slot.
    look.transfer.take_if(|transfer| transfer.slot == *slot);

    for choice in &mut look.slot_choices {
        if choice.settings.slot != *slot {
            continue;
        }
        let refused = &choice.settings;
        let is_on_show = state.shown_item_in(slot).is_some_and(|shown| {
            Some(&shown.model) == refused.item.as_ref()
                && shown.variant == refused.variant
                && shown.own_item == refused.own_item
        });
        // An own prop that is still to be put away would be asked for, and refused, without end.
        if !refused.own_item.is_empty() {
            choice.settings.is_put_away = false;
        }
        if is_on_show {
            choice.clear();
        } else {
            state.restore(choice);
        }
    }
}

/// Reports why a pick-up is off, and gives the slot the item on show again.
pub(super) fn cancel_pick_up(
    look: &mut PendingLook,
    state: &mut ManagerState,
    slot: &Slot,
    problem: Problem,
) {
    state.refuse(Topic::PickUp, problem);
    look.transfer = None;
    look.meshes = NextMeshes::Waiting { ticks_waited: 0 };
    for choice in look
        .slot_choices
        .iter_mut()
        .filter(|choice| choice.settings.slot == *slot)
    {
        state.restore(choice);
    }
}

/// Finishes the random pick of the choice at `index`, if it has one: items are drawn until one
/// passes the rules on tags and weights. If none does, the slot is emptied, or keeps the item on
/// show if it may not be empty.
fn settle_random_pick(
    look: &mut PendingLook,
    index: usize,
    state: &ManagerState,
    resources: &ResourceManager,
) -> Poll<()> {
    let choice = &mut look.slot_choices[index];
    if let Some(pick) = &mut choice.random_pick
        && let Some(item) = &mut choice.settings.item
    {
        // The shelf holds the catalog's items for this body and slot.
        let shelf = look.catalog.shelf(&look.character, &choice.settings.slot);
        let has_found_item =
            ready!(pick.redraw_until_accepted(item, shelf, &look.catalog, resources));
        if !has_found_item {
            if choice.settings.may_be_empty {
                choice.clear();
            } else {
                state.restore(choice);
            }
        }
    }
    choice.random_pick = None;
    Poll::Ready(())
}

/// Flags each item that another one hides, as a robe hides the pants.
fn mark_covered(choices: Vec<LoadedChoice>) -> LookItems {
    let covered_flags: Vec<bool> = (0..choices.len())
        .map(|index| is_covered(&choices, index))
        .collect();

    let mut covered_slots = Vec::new();
    for choice in &choices {
        // A body's own hair is pressed under a hat, where taking it off would leave the wearer bald.
        let is_hat = choice.loaded.kind == Some(ItemKind::Hat);
        let slots = choice.covered_slots.iter().cloned();
        covered_slots.extend(slots.filter(|slot| !is_hat || *slot != Slot::Hair));
    }

    let mut loaded = Vec::with_capacity(choices.len());
    let mut worn = Vec::with_capacity(choices.len());
    for (mut choice, covered) in choices.into_iter().zip(covered_flags) {
        choice.loaded.covered = covered;
        choice.worn.covered = covered;
        loaded.push(choice.loaded);
        worn.push(choice.worn);
    }
    LookItems {
        loaded,
        worn,
        covered_slots,
    }
}

/// Tells whether another item covers the slot of the item at `index`. Of two items that cover each
/// other, the one in the earlier slot shows.
fn is_covered(choices: &[LoadedChoice], index: usize) -> bool {
    let item = &choices[index];
    choices.iter().enumerate().any(|(other_index, other)| {
        if other_index == index || !other.covered_slots.contains(&item.worn.slot) {
            return false;
        }
        let wins_tie = item.covered_slots.contains(&other.worn.slot) && index < other_index;
        !wins_tie
    })
}
