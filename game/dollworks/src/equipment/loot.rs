//! Drop At Death: the items that a character lets go of when its ragdoll falls.
//!
//! They are on the ground before the game hears of the fall, so that it may remove, move or reset
//! the character at once. They leave its look then too, and its meshes follow a few ticks later. If any request is unfinished
//! at the fall, the drop waits for it instead.

use super::{
    manager::EquipmentManager,
    messages::EquipmentMessage,
    own_item_name::NONE,
    transfer::{self, Transfer},
};
use crate::{
    character::{Stage, Tick},
    math,
    pose::limp,
    skeleton::Skeleton,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// Has the manager of a body that has just fallen drop its loot in this pass.
pub(crate) fn note_fall(tick: &mut Tick, body: &Skeleton) {
    if let Some(character) = manager_node(tick.graph, body) {
        tick.shared.enrol(Stage::Loot, character);
    }
}

/// Lets a body that has come back to life drop loot again, even if it falls in the same tick.
pub(crate) fn note_revival(graph: &mut Graph, body: &Skeleton) {
    if let Some(character) = manager_node(graph, body)
        && let Ok(manager) = graph.try_get_script_of_mut::<EquipmentManager>(character)
    {
        manager.state.has_dropped_loot = false;
    }
}

fn manager_node(graph: &Graph, body: &Skeleton) -> Option<Handle<Node>> {
    math::ancestors(graph, body.root()).find(|&node| graph[node].has_script::<EquipmentManager>())
}

/// Drops the loot of a character that has fallen in this pass, and announces each item.
pub(crate) fn drop_after_fall(tick: &mut Tick, character: Handle<Node>) {
    tick.with_script(character, |manager: &mut EquipmentManager, tick| {
        drop_once(manager, tick.graph, tick.dt);
        if let Some(sender) = tick.sender {
            manager.send_events(sender, character);
        }
    });
}

/// Drops the loot that a limp character has had to wait with. Call it on every tick.
pub(super) fn drop_if_overdue(manager: &mut EquipmentManager, graph: &mut Graph, dt: f32) {
    let state = &mut manager.state;
    let Some(body) = &state.skeleton else {
        return;
    };
    let has_loot = manager.slots.iter().any(|settings| settings.drop_at_death);
    if !has_loot || limp::holder(graph, body).is_none() {
        state.has_dropped_loot = false;
    } else if !state.has_dropped_loot {
        state.unpack_bodies(graph);
        drop_once(manager, graph, dt);
    }
}

/// Drops the item of each slot that has Drop At Death. It does nothing if that is done already, or
/// if a request is unfinished.
fn drop_once(manager: &mut EquipmentManager, graph: &mut Graph, dt: f32) {
    let EquipmentManager {
        state,
        slots,
        folder,
        ..
    } = manager;
    // The game may have changed Slots since the manager's last update.
    if state.change_watch.update_items(slots) {
        state.start_over();
    }
    if state.has_dropped_loot || state.is_preview || !state.is_ready() {
        return;
    }
    state.has_dropped_loot = true;

    for index in 0..slots.len() {
        let slot = slots[index].slot.clone();
        if !slots[index].drop_at_death || state.shown_item_in(&slot).is_none() {
            continue;
        }
        // A slot that may not be empty refuses this request, and says why.
        state.requests.push(EquipmentMessage::Unequip(slot.clone()));
        if !slots[index].may_be_empty {
            continue;
        }

        let transfer = Transfer {
            slot: slot.clone(),
            claim: None,
        };
        transfer::carry_out(state, graph, transfer, folder, dt);
        state.forget_shown_item(slot);
        slots[index].item = None;
        slots[index].variant.clear();
        slots[index].own_item = NONE.into();
    }
    // The game has not made these changes to Slots.
    state.change_watch.update_items(slots);
}
