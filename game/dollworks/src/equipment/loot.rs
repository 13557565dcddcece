//! Drop At Death: the items that a character lets go of when its ragdoll falls.
//!
//! They are on the ground before the game hears of the fall, so that it may remove, move or reset
//! the character at once. The look without them follows a few ticks later. If a look is on its way
//! at the fall, the drop waits for that look instead.

use super::{
    manager::EquipmentManager,
    manager_state::ManagerState,
    messages::EquipmentMessage,
    slot::SlotSettings,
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
        let EquipmentManager {
            state,
            slots,
            folder,
            ..
        } = manager;
        drop_once(state, tick.graph, slots, folder, tick.dt);
        manager.send_events(tick.sender, character);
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
        drop_once(state, graph, &manager.slots, &manager.folder, dt);
    }
}

/// Drops the item of each slot that has Drop At Death. It does nothing if that is done already, or
/// if a look is on its way.
fn drop_once(
    state: &mut ManagerState,
    graph: &mut Graph,
    slots: &[SlotSettings],
    folder: &str,
    dt: f32,
) {
    if state.has_dropped_loot || state.is_preview || !state.is_ready() {
        return;
    }
    state.has_dropped_loot = true;

    for settings in slots {
        if !settings.drop_at_death || state.shown_item_in(&settings.slot).is_none() {
            continue;
        }
        let slot = settings.slot.clone();
        // A slot that may not be empty refuses this request, and says why.
        state.requests.push(EquipmentMessage::Unequip(slot.clone()));
        if settings.may_be_empty {
            transfer::carry_out(state, graph, Transfer { slot, claim: None }, folder, dt);
        }
    }
}
