//! Tests of what an inventory reads from items: scripts, tags, weights and icons.
//!
//! An item's weight is how often a random look takes it, from 0 for never to 1 for a common item.
//! Items in a catalog's `shared` folder belong to no character, and are looked up under the name
//! "".

use super::*;
use std::task::Poll;

/// A doll whose catalog has hats of these names, tags and weights, and a plain one called `cap`.
fn shop(hats: &[(&str, &[&str], f32)]) -> (World, Handle<Node>) {
    let mut world = world_for_items();
    world.copy_file(DOLL, "shop/doll/doll.glb");
    let cap = world.copy_file(HAT, "shop/shared/hat/cap.glb");
    // A model must be in the registry before a prefab refers to it.
    world.rescan();

    for &(name, tags, weight) in hats {
        let mut outfit = Outfit::new(Slot::named("Hat"));
        *outfit.tags = tags.iter().map(|&tag| tag.into()).collect();
        *outfit.weight = weight;
        world.prefab(&format!("shop/shared/hat/{name}.rgs"), &cap, outfit);
    }

    world.rescan();

    // The held slots are Hat, Eyes and Weapon, each of which attaches its item to one bone.
    let character = world.add_wearer_with_held_slots(world.path("shop/doll/doll.glb"));
    let folder = world.path("shop");
    *world.manager(character).folder = folder.to_string_lossy().into();
    (world, character)
}

/// Randomizes the look once for each seed. Returns the name of each hat, or "" for none.
fn roll(world: &mut World, character: Handle<Node>, seeds: u64) -> Vec<String> {
    let mut hats = Vec::new();
    for seed in 0..seeds {
        world.manager(character).randomize(seed, Some("doll"));
        world.settle(character);
        let name = world
            .manager(character)
            .worn(&Slot::named("Hat"))
            .map_or(String::new(), |hat| hat.name.clone());
        hats.push(name);
    }

    hats
}

#[test]
fn random_looks_heed_weights() {
    let (mut world, character) = shop(&[("crown", &[], 0.25), ("halo", &[], 0.0)]);
    let hats = roll(&mut world, character, 600);
    let count = |name: &str| hats.iter().filter(|hat| *hat == name).count();
    // The cap weighs 1, so the crown is expected in a fifth of the 600 rolls, which is 120.
    assert!(
        (90..150).contains(&count("crown")) && count("cap") + count("crown") == 600,
        "{}",
        count("crown")
    );
    assert_eq!(roll(&mut world, character, 40), hats[..40]);
}

#[test]
fn random_looks_ask_for_tags_and_rule_them_out() {
    let (mut world, character) = shop(&[
        ("bonnet", &["Women", "old"], 1.0),
        ("bowler", &["old"], 0.05),
        ("visor", &["new"], 1.0),
    ]);

    // Each row ends with the hats that can be rolled. If none has a wanted tag, an untagged one is
    // taken.
    for (wanted, ruled_out, hats) in [
        ("", "women", &["bowler", "cap", "visor"][..]),
        ("old", "women", &["bowler"]),
        ("new, WOMEN", "", &["bonnet", "visor"]),
        // If no item has a wanted tag, one with no tags is taken.
        ("unknown", "", &["cap"]),
    ] {
        let manager = world.manager(character);
        *manager.wanted_tags = wanted.split(',').map(String::from).collect();
        *manager.ruled_out_tags = ruled_out.split(',').map(String::from).collect();
        let mut seen = roll(&mut world, character, 150);
        seen.sort();
        seen.dedup();
        assert_eq!(seen, hats);
    }
}

#[test]
fn a_games_own_script_is_read_worn_or_not() {
    let mut world = world_for_items();
    let sword = world.copy_file(SWORD, "shop/shared/weapon/plain.glb");
    world.rescan();
    world.prefab(
        "shop/shared/weapon/torch.rgs",
        sword,
        Torch {
            fuel: 7,
            ..Torch::default()
        },
    );
    world.rescan();
    let resources = world.executor.resource_manager.clone();
    let catalog = Catalog::list(&resources, world.path("shop"));
    let fuel = |name| {
        catalog
            .item("", &weapon_slot(), name)
            .unwrap()
            .script::<Torch>(&resources)
            .map(|script| script.map(|torch| torch.fuel))
    };

    world.wait_until(|_| fuel("torch").is_ready());
    assert_eq!(
        [fuel("torch"), fuel("plain")],
        [Poll::Ready(Some(7)), Poll::Ready(None)]
    );

    let character = world.add_wearer_with_held_slots(DOLL);
    world.equip(
        character,
        weapon_slot(),
        catalog
            .item("", &weapon_slot(), "torch")
            .unwrap()
            .request(&resources),
    );
    assert_eq!(
        world
            .manager(character)
            .worn(&weapon_slot())
            .unwrap()
            .script::<Torch>()
            .unwrap()
            .fuel,
        7
    );
}

#[test]
fn every_item_ships_with_the_icon_that_would_be_drawn_and_it_is_no_variant() {
    let world = world_for_items();
    let resources = &world.executor.resource_manager;
    let catalog = Catalog::list(resources, Catalog::DEFAULT_FOLDER);

    for owner in ["doll", "burly"] {
        for slot in catalog.slots(owner) {
            for item in catalog.items(owner, &slot) {
                assert!(
                    item.textures
                        .iter()
                        .all(|(variant, _)| !variant.contains("icon"))
                );

                let model = world.load_model(&item.path).unwrap();
                let settings = SlotSettings::new(slot.clone());
                let icon_pixels = 128;
                // There is no result while a file is still loading.
                let drawn = loop {
                    if let Some(result) = dollworks::tooling::draw_icon(
                        &model,
                        &settings,
                        &catalog,
                        resources,
                        icon_pixels,
                    ) {
                        break result.unwrap();
                    }
                };
                let shipped = image::open(item.icon.as_ref().unwrap())
                    .unwrap()
                    .into_rgba8();

                // Few channel values may differ by over 40 of 255. Channel 3 is alpha: the icon
                // must show something, on a clear background.
                let differing = drawn
                    .iter()
                    .zip(shipped.iter())
                    .filter(|(a, b)| a.abs_diff(**b) > 40)
                    .count();
                let solid = shipped.pixels().filter(|pixel| pixel[3] > 127).count();
                assert!(
                    differing < 50 && solid > 400 && shipped[(0, 0)][3] == 0,
                    "{:?}: delete it, and run `editor icons`",
                    item.icon
                );
            }
        }
    }
}
