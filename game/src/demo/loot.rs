//! Takes the clothes of the dead. They go by name, so that each body gets its own size.

use super::{fighter::Fighter, opponent::Opponent, prelude::*};
use dollworks::equipment::Catalog;
use fyrox::asset::manager::ResourceManager;

/// The nearest corpse that still wears something in one of `slots`.
pub fn nearest(graph: &Graph, to: Vec3, reach: f32, slots: &[Slot]) -> Option<Handle<Node>> {
    let distance = |corpse: Handle<Node>| {
        script::<Fighter>(graph, corpse).filter(|fighter| fighter.is_dead())?;
        let distance = (script::<RagdollController>(graph, corpse)?.centre(graph) - to).norm();
        let manager = script::<EquipmentManager>(graph, corpse)?;
        (distance < reach && slots.iter().any(|slot| manager.worn(slot).is_some()))
            .then_some((corpse, distance))
    };
    Opponent::all(graph).filter_map(distance).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(corpse, _)| corpse)
}

pub fn take(
    graph: &mut Graph,
    corpse: Handle<Node>,
    taker: Handle<Node>,
    slots: &[Slot],
    resources: &ResourceManager,
) {
    let Some(manager) = script::<EquipmentManager>(graph, corpse) else { return };
    let catalog = Catalog::list(resources, &*manager.folder);
    let items: Vec<_> = slots.iter().filter_map(|slot| manager.worn(slot).cloned()).collect();
    for item in items {
        tell(graph, corpse, |manager: &mut EquipmentManager| manager.unequip(item.slot.clone()));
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
