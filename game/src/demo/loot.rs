//! Finds corpses, and takes their clothes.
//!
//! A slot is a place for one item, such as Hat. The catalog lists the items for each body, and a
//! variant is one of an item's colours or textures. `tell` calls a closure with a node's script of
//! the closure's type, and does nothing if there is none.

use super::{fighter::Fighter, opponent::Opponent, prelude::*};
use dollworks::equipment::Catalog;
use fyrox::asset::manager::ResourceManager;

/// Returns the dead opponents within `reach` metres of `position`, the nearest first.
pub fn corpses(graph: &Graph, position: Vec3, reach: f32) -> Vec<Handle<Node>> {
    let mut in_reach: Vec<(Handle<Node>, f32)> = Vec::new();
    for opponent in Opponent::all(graph) {
        let is_dead = script::<Fighter>(graph, opponent).is_some_and(Fighter::is_dead);
        if is_dead && let Some(ragdoll) = script::<RagdollController>(graph, opponent) {
            let distance = (ragdoll.centre(graph) - position).norm();
            if distance < reach {
                in_reach.push((opponent, distance));
            }
        }
    }

    in_reach.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    in_reach.into_iter().map(|(corpse, _)| corpse).collect()
}

/// Returns those of `slots` in which the corpse still wears something.
pub fn filled_slots(graph: &Graph, corpse: Handle<Node>, slots: &[Slot]) -> Vec<Slot> {
    let manager = script::<EquipmentManager>(graph, corpse);
    slots
        .iter()
        .filter(|slot| manager.is_some_and(|manager| manager.worn(slot).is_some()))
        .cloned()
        .collect()
}

/// Moves the item in `slot` from a corpse to the taker. It is asked for by name, so the taker gets
/// the size that fits its body.
pub fn take(
    graph: &mut Graph,
    corpse: Handle<Node>,
    taker: Handle<Node>,
    slot: &Slot,
    resources: &ResourceManager,
) {
    let Some(manager) = script::<EquipmentManager>(graph, corpse) else {
        return;
    };
    let Some(item) = manager.worn(slot).cloned() else {
        return;
    };
    let catalog = Catalog::list(resources, &*manager.folder);

    tell(graph, corpse, |manager: &mut EquipmentManager| {
        manager.unequip(item.slot.clone())
    });
    tell(graph, taker, |manager: &mut EquipmentManager| {
        // If the catalog has no such item for the taker's body, use the corpse's model.
        match catalog.item(manager.character(), &item.slot, &item.name) {
            Some(_) => manager.equip(item.slot.clone(), item.name.as_str()),
            None => manager.equip(item.slot.clone(), item.model.clone()),
        }
        manager.set_variant(item.slot, &item.variant);
    });
}
