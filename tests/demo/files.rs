//! The shipped files.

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
                let outfit = Outfit::of(
                    &block_on(world.executor.resource_manager.request(&item.path)).unwrap(),
                )
                .unwrap_or_default();
                for variant in outfit
                    .variants
                    .iter()
                    .map(|variant| variant.name.as_str())
                    .chain([""])
                {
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
    for meta in WalkDir::new("data")
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|e| e == "meta"))
    {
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
    assert!(sizes.map(|file| file.len()).sum::<u64>() < 25_000_000);

    let mut demo = Demo::start();
    let (me, catalog) = (
        demo.me,
        Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER),
    );
    let catalog = catalog.borrowing(&["doll".into()]);
    demo.keep_opponents(0);
    assert_eq!(catalog.characters().len(), 3);
    // The search would stop at the robe, which hides the pants, so it is also run without.
    for (body, left_out) in catalog
        .characters()
        .iter()
        .flat_map(|body| [(body, ""), (body, "robe")])
    {
        let mut drawn = |look: Look| {
            demo.manager(me).apply_look(look);
            demo.settle(me);
            demo.triangles(me) as isize
        };
        // Changes one slot at a time for as long as that adds triangles. Items cover skin, and each other.
        let (mut look, mut most, mut before) = (Look::new(&body.name), 0, -1);
        while std::mem::replace(&mut before, most) != most {
            for slot in SLOTS.map(Slot::named) {
                let items = catalog.items(&body.name, &slot);
                assert!(
                    items.len() >= if Slot::DEFAULTS.contains(&slot) { 5 } else { 3 },
                    "{slot}"
                );
                for item in items.into_iter().filter(|item| item.name != left_out) {
                    let other = look.clone().with(&slot, &item.name, "");
                    let count = drawn(other.clone());
                    if count > most {
                        (look, most) = (other, count);
                    }
                }
            }
        }
        println!("{most} triangles: {look}");
        assert!(most < 8000, "{most} triangles: {look}");
    }
}
