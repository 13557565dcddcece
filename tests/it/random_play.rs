//! Whatever is done in whatever order, the scene ends up matching the look.

use fyrox::resource::model::ModelResourceExtension;
use tests::prelude::*;

/// A prefab, since that is what the engine tries to repair when a scene loads.
fn hero(world: &mut World, seed: u64) -> Handle<Node> {
    let mut ragdoll = RagdollController::default();
    *ragdoll.seed = seed + 1;
    let character = world.character(DOLL);
    world.add(character, ragdoll);
    world.add(character, EquipmentManager::default());
    let prefab = world.save(&format!("hero{seed}.rgs"));
    world.graph_mut().remove_node(character);
    let root = world
        .load_model(prefab)
        .unwrap()
        .instantiate(world.scene_mut());
    world.graph()[root].children()[0]
}

#[test]
fn the_scene_matches_the_look_after_random_operations() {
    for seed in 0..10 {
        let (mut world, mut random) = (World::default(), StdRng::seed_from_u64(seed));
        let character = hero(&mut world, seed);
        world.add_floor(2.0);
        let (nodes, catalog) = (
            world.node_count(),
            Catalog::list(&world.executor.resource_manager, Catalog::DEFAULT_FOLDER),
        );
        let (mut wanted, mut stalled) = (Look::new("doll"), Vec::<Stalled>::new());
        world.settle(character);

        for _ in 0..50 {
            let slot = Slot::DEFAULTS.choose(&mut random).unwrap().clone();
            match random.gen_range(0..12) {
                0..=3 => {
                    let item = (*catalog
                        .items(&wanted.character, &slot)
                        .choose(&mut random)
                        .unwrap())
                    .clone();
                    // Several loads hang, to be finished later in any order.
                    if stalled.is_empty() && random.gen_bool(0.6) {
                        let others = Slot::DEFAULTS.map(|slot| {
                            catalog
                                .items(&wanted.character, &slot)
                                .choose(&mut random)
                                .unwrap()
                                .path
                                .clone()
                        });
                        let paths: std::collections::BTreeSet<_> =
                            others.into_iter().chain([item.path.clone()]).collect();
                        stalled.extend(
                            paths
                                .into_iter()
                                .map(|path| Stalled::new(&world.load_model(path).unwrap())),
                        );
                    }
                    world
                        .manager(character)
                        .equip(slot.clone(), item.name.as_str());
                    wanted = wanted.with(&slot, &item.name, "");
                }
                4 => {
                    world.manager(character).unequip(slot.clone());
                    wanted.items.remove(&slot.name().to_lowercase());
                }
                5 => {
                    let Some(item) = wanted.item(&slot).map(|worn| worn.item.clone()) else {
                        continue;
                    };
                    stalled.drain(..).for_each(Stalled::finish);
                    let outfit = Outfit::of(
                        &world
                            .load_model(
                                &catalog.item(&wanted.character, &slot, &item).unwrap().path,
                            )
                            .unwrap(),
                    )
                    .unwrap();
                    let variant = &outfit.variants.choose(&mut random).unwrap().name;
                    world.manager(character).set_variant(slot.clone(), variant);
                    wanted = wanted.with(&slot, &item, variant);
                }
                6 => {
                    wanted.character = ["doll", "burly"].choose(&mut random).unwrap().to_string();
                    world.manager(character).set_character(&wanted.character);
                }
                7 => world.ragdoll(character).kill(),
                8 if random.gen_bool(0.5) => world.ragdoll(character).reset(),
                8 => world.ragdoll(character).get_up(),
                9 => *world.manager(character).combine = random.gen_bool(0.5),
                10 => {
                    // A save holds what is on show, so let that catch up.
                    stalled.drain(..).for_each(Stalled::finish);
                    world.settle(character);
                    world.save_and_load();
                }
                _ => {
                    stalled.shuffle(&mut random);
                    stalled.pop().into_iter().for_each(Stalled::finish);
                }
            }
            world.run(random.gen_range(0..6));
        }
        stalled.drain(..).for_each(Stalled::finish);
        world.settle(character);
        world.ragdoll(character).reset();
        world.run(2);
        assert_eq!(
            (
                world.manager(character).look(),
                world.manager(character).problems()
            ),
            (wanted.clone(), &[][..]),
            "seed {seed}"
        );

        let fresh = world.character(&catalog.character(&wanted.character).unwrap().body);
        world.dress(fresh, &[]);
        world.manager(fresh).apply_look(wanted);
        world.settle(fresh);
        *world.graph_mut()[character].local_transform_mut() = Default::default();
        [character, fresh]
            .into_iter()
            .for_each(|character| world.play(character, "walk", 0.3, 0.0));
        assert_same_points(
            &world.vertices(character),
            &world.vertices(fresh),
            0.2,
            &format!("seed {seed}"),
        );
        assert_eq!(
            world.triangles(character),
            world.triangles(fresh),
            "seed {seed}"
        );

        world.graph_mut().remove_node(fresh);
        *world.manager(character).combine = false;
        world.manager(character).apply_look(Look::new("doll"));
        world.settle(character);
        assert_eq!(world.node_count(), nodes, "seed {seed}");
    }
}
