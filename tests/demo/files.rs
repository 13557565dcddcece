//! Tests of the files that the project ships: that they fit, are registered, and are small enough.
//!
//! The catalog lists the bodies, and the items for each slot, such as Hat. `borrowing` the doll
//! offers its items to the other bodies too. A variant is one of an item's colours or textures, and
//! a look is a body with its items. A `Demo`'s `me` is the player's character.

use crate::{dressing_room::SLOTS, player::Demo};
use fyrox::{core::futures::executor::block_on, walkdir::WalkDir};
use std::path::Path;
use tests::prelude::*;

#[test]
fn every_item_fits_every_character_in_every_variant() {
    let mut world = Demo::start();
    let character = world.me;
    world.keep_opponents(0);
    let catalog = Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER)
        .borrowing(&["doll".into()]);
    for body in catalog.characters() {
        for slot in catalog.slots(&body.name) {
            for item in catalog.items(&body.name, &slot) {
                let request = world.executor.resource_manager.request(&item.path);
                // `Outfit` is the script with one item's settings. A plain model file has none.
                let outfit = Outfit::of(&block_on(request).unwrap()).unwrap_or_default();
                // The empty name is the item with no variant.
                let variants = outfit.variants.iter().map(|variant| variant.name.as_str());
                for variant in variants.chain([""]) {
                    let look = Look::new(&body.name).with(&slot, &item.name, variant);
                    world.manager(character).apply_look(look.clone());
                    world.settle(character);
                    assert_eq!(
                        (
                            world.manager(character).look(),
                            world.manager(character).problems()
                        ),
                        (look, &[][..])
                    );
                }
            }
        }
    }
}

#[test]
fn every_asset_has_its_meta_file_and_is_in_the_registry() {
    // `shipped` makes the project's root the working directory, and loads from its `data/`.
    let world = World::shipped();
    let saved = std::fs::read_to_string("data/resources.registry").unwrap();
    let registry = world
        .executor
        .resource_manager
        .state()
        .resource_registry
        .lock()
        .inner()
        .clone();
    assert_eq!(saved.matches("\"data/").count(), registry.len());
    for (id, path) in registry {
        // A file with no `.meta` gets a new id at every scan.
        assert!(
            saved.contains(&id.to_string()),
            "{}: run the game once, and commit what it writes",
            path.display()
        );
    }

    for meta in WalkDir::new("data").into_iter().flatten().filter(|entry| {
        entry
            .path()
            .extension()
            .is_some_and(|extension| extension == "meta")
    }) {
        assert!(
            Path::new(&meta.path().with_extension("")).exists(),
            "{} is left over",
            meta.path().display()
        );
    }
}

#[test]
fn the_art_is_within_its_budgets() {
    let sizes = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../data"))
        .into_iter()
        .flatten()
        .flat_map(|file| file.metadata());
    // All of `data/` must stay under 25 MB.
    assert!(sizes.map(|file| file.len()).sum::<u64>() < 25_000_000);

    let mut demo = Demo::start();
    let catalog = Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let catalog = catalog.borrowing(&["doll".into()]);
    demo.keep_opponents(0);
    // The bodies are doll, burly and critter.
    assert_eq!(catalog.characters().len(), 3);
    for body in catalog.characters() {
        // The search would stop at the robe, which hides the pants, so it is also run without.
        for left_out in ["", "robe"] {
            let (look, triangles) = heaviest_look(&mut demo, &catalog, &body.name, left_out);
            println!("{triangles} triangles: {look}");
            // `docs/art.md` gives a dressed character this budget.
            assert!(triangles < 8000, "{triangles} triangles: {look}");
        }
    }
}

/// Searches for the look that draws the most triangles on a body, and returns it with their count.
/// Items cover skin and each other, so it changes one slot at a time for as long as that adds any.
/// It also asserts that each slot has enough items to choose from.
fn heaviest_look(demo: &mut Demo, catalog: &Catalog, body: &str, left_out: &str) -> (Look, usize) {
    let me = demo.me;
    let mut heaviest = Look::new(body);
    let mut max_triangles = 0;
    loop {
        let max_before = max_triangles;
        for slot in SLOTS.map(Slot::named) {
            let items = catalog.items(body, &slot);
            // The library's default slots must offer more choice than those that the demo adds.
            let min_items = if Slot::DEFAULTS.contains(&slot) { 5 } else { 3 };
            assert!(items.len() >= min_items, "{slot}");

            for item in items.into_iter().filter(|item| item.name != left_out) {
                let candidate = heaviest.clone().with(&slot, &item.name, "");
                demo.manager(me).apply_look(candidate.clone());
                demo.settle(me);
                let triangles = demo.triangles(me);
                if triangles > max_triangles {
                    heaviest = candidate;
                    max_triangles = triangles;
                }
            }
        }
        if max_triangles == max_before {
            return (heaviest, max_triangles);
        }
    }
}
