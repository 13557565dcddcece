//! Takes the clothes of the dead. They go by name, so that each body gets its own size.

use super::{fighter::Fighter, opponent::Opponent, prelude::*};
use dollworks::equipment::Catalog;
use fyrox::asset::manager::ResourceManager;

/// The nearest first.
pub fn corpses(graph: &Graph, to: Vec3, reach: f32) -> Vec<Handle<Node>> {
    let distance = |corpse: Handle<Node>| {
        script::<Fighter>(graph, corpse).filter(|fighter| fighter.is_dead())?;
        let distance = (script::<RagdollController>(graph, corpse)?.centre(graph) - to).norm();
        (distance < reach).then_some((corpse, distance))
    };
    let mut near: Vec<_> = Opponent::all(graph).filter_map(distance).collect();
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    near.into_iter().map(|(corpse, _)| corpse).collect()
}

/// Those of `slots` in which the corpse still wears something.
pub fn left_on(graph: &Graph, corpse: Handle<Node>, slots: &[Slot]) -> Vec<Slot> {
    let manager = script::<EquipmentManager>(graph, corpse);
    slots
        .iter()
        .filter(|slot| manager.is_some_and(|own| own.worn(slot).is_some()))
        .cloned()
        .collect()
}

pub fn take(
    graph: &mut Graph,
    corpse: Handle<Node>,
    taker: Handle<Node>,
    slots: &[Slot],
    resources: &ResourceManager,
) {
    let Some(manager) = script::<EquipmentManager>(graph, corpse) else {
        return;
    };
    let catalog = Catalog::list(resources, &*manager.folder);
    let items: Vec<_> = slots
        .iter()
        .filter_map(|slot| manager.worn(slot).cloned())
        .collect();
    for item in items {
        tell(graph, corpse, |manager: &mut EquipmentManager| {
            manager.unequip(item.slot.clone())
        });
        tell(graph, taker, |manager: &mut EquipmentManager| {
            // A body with no wardrobe takes the corpse's own item.
            match catalog.item(manager.character(), &item.slot, &item.name) {
                Some(_) => manager.equip(item.slot.clone(), item.name.as_str()),
                None => manager.equip(item.slot.clone(), item.model.clone()),
            }
            manager.set_variant(item.slot, &item.variant);
        });
    }
}
