//! Tests of tailoring, layers and body shapes, on the art that ships.
//!
//! To tailor an item is to reshape it for the body that wears it. An item of a higher layer lies
//! over one of a lower.

mod fit;
mod layers;
mod shapes;
mod use_cases;

use tests::prelude::*;
use tests::stored::fixture;

const BURLY: &str = "data/characters/burly/burly.glb";

/// Each item in the doll's own folder, with its slot. Shared items are left out.
fn doll_items(world: &World) -> Vec<(Slot, Item)> {
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let slots = catalog.slots("doll");
    let items = slots.iter().flat_map(|slot| {
        catalog
            .items("doll", slot)
            .into_iter()
            .map(|item| (slot.clone(), item.clone()))
    });

    items
        .filter(|(_, item)| item.path.starts_with("data/characters/doll"))
        .collect()
}
