//! An item is dropped exactly once, and can always be picked up by exactly one character.

use super::*;

fn loot_count(world: &World) -> usize {
    let nodes = world.graph().linear_iter();
    nodes
        .filter(|node| node.has_script::<DroppedItem>())
        .count()
}

/// Adds a mortal doll that has been asked to wear the hoodie, and drops that at death.
fn add_dropper(world: &mut World) -> Handle<Node> {
    let character = add_mortal(world);
    let mut manager = EquipmentManager::default();
    for settings in manager.slots.iter_mut() {
        settings.drop_at_death = settings.slot == Slot::Cloth;
    }
    manager.equip(Slot::Cloth, "hoodie");
    world.add(character, manager);
    character
}

/// Runs until a manager has noticed a death, and has dropped what it must.
fn let_drop(world: &mut World, character: Handle<Node>) {
    world.settle(character);
    world.run(5);
    world.settle(character);
}

#[test]
fn a_pooled_character_does_not_lock_loot_and_gets_no_second_copy_of_it() {
    let mut world = world_with_floor();
    let [owner, pooled] = [(); 2].map(|()| world.character(DOLL));
    world.dress(owner, &["bob", "hoodie"]);
    world.dress(pooled, &[]);
    world.manager(owner).drop_item(Slot::Cloth);
    world.settle(owner);
    let nearest_item = |world: &World| DroppedItem::nearest(world.graph(), Vec3::zeros(), 5.0);
    let item = nearest_item(&world).unwrap();

    // The stall makes the pick-up take more than a tick on any machine. A load that is still under
    // way would end it.
    world.wait_for_background_tasks();
    let hoodie = Stalled::new(world.script::<DroppedItem>(item).item.as_ref().unwrap());
    world.manager(pooled).pick_up(item);
    world.run(1);
    assert!(
        world.graph().is_valid_handle(item),
        "the stall did not hold"
    );
    assert_eq!(nearest_item(&world), None);
    world.graph_mut()[pooled].set_enabled(false);
    // The engine runs a disabled node's scripts once more. With the look in the cache, that would be enough
    // to finish the pick-up.
    world.run(1);
    hoodie.finish();
    world.run(2);
    assert_eq!(nearest_item(&world), Some(item));

    world.manager(owner).pick_up(item);
    world.settle(owner);
    world.graph_mut()[pooled].set_enabled(true);
    world.settle(pooled);
    assert_eq!(world.look(owner), "doll; cloth=hoodie; hair=bob");
    assert_eq!(world.look(pooled), "doll");
}

#[test]
fn one_that_dies_while_its_look_loads_drops_its_item() {
    let mut world = world_with_floor();
    let hoodie = world.load_model(HOODIE).unwrap();
    let doll = add_dropper(&mut world);
    let hoodie = Stalled::new(&hoodie);
    world.ragdoll(doll).kill();
    world.run(5);

    hoodie.finish();
    let_drop(&mut world, doll);

    assert_eq!(loot_count(&world), 1);
}

#[test]
fn a_corpse_that_the_budget_takes_has_dropped_its_item_first() {
    let mut world = world_with_floor();
    let budget_node = add_pivot(&mut world);
    let mut budget = RagdollBudget::default();
    *budget.max_corpses = 1;
    world.add(budget_node, budget);
    let hoodie = world.load_model(HOODIE).unwrap();
    let droppers = [(); 3].map(|()| add_dropper(&mut world));
    let hoodie = Stalled::new(&hoodie);
    for (index, doll) in droppers.into_iter().enumerate() {
        world.place(doll, Vec3::x() * 5.0 * index as f32);
        world.ragdoll(doll).kill();
    }
    world.run(600);

    hoodie.finish();
    world.wait_until(|world| world.script::<RagdollBudget>(budget_node).corpses() == 1);
    let_drop(&mut world, droppers[2]);

    assert_eq!(loot_count(&world), 3);
}

#[test]
fn a_corpse_drops_nothing_more_after_a_load_or_a_change_of_body() {
    let mut world = world_with_floor();
    let doll = add_dropper(&mut world);
    world.settle(doll);
    kill_and_let_freeze(&mut world, doll);
    let_drop(&mut world, doll);
    world.equip(doll, Slot::Cloth, "hoodie");

    world.save_and_load();
    let_drop(&mut world, doll);
    world.manager(doll).set_character("burly");
    let_drop(&mut world, doll);
    assert_eq!(loot_count(&world), 1);

    // Its next life ends with a drop again.
    world.ragdoll(doll).reset();
    world.run(2);
    world.ragdoll(doll).kill();
    let_drop(&mut world, doll);
    assert_eq!(loot_count(&world), 2);
}

#[test]
fn a_save_on_any_tick_of_a_death_has_its_loot_exactly_once() {
    for ticks_before_save in 0..5 {
        let mut world = world_with_floor();
        let doll = add_dropper(&mut world);
        world.settle(doll);
        world.ragdoll(doll).kill();
        world.run(ticks_before_save);

        world.save_and_load();
        let_drop(&mut world, doll);

        assert_eq!(loot_count(&world), 1, "after {ticks_before_save} ticks");
        assert_eq!(world.look(doll), "doll");
    }
}

#[test]
fn loot_keeps_the_speed_of_a_runner_or_a_train() {
    for (speed, dies) in [(5.0, true), (25.0, true), (25.0, false)] {
        let mut world = World::shipped();
        let doll = add_dropper(&mut world);
        world.settle(doll);

        let mut tick = 0;
        world.wait_until(|world| {
            tick += 1;
            move_by(world, doll, Vec3::x() * speed * TICK);
            match (tick, dies) {
                (10, true) => world.ragdoll(doll).kill(),
                (10, false) => world.manager(doll).drop_item(Slot::Cloth),
                _ => {}
            }
            loot_count(world) > 0
        });

        let loot = world.graph()[world.node_with::<DroppedItem>()].as_rigid_body();
        assert!(
            (loot.lin_vel().x / speed - 1.0).abs() < 0.3,
            "{:?} at {speed} m/s",
            loot.lin_vel()
        );
    }
}

#[test]
fn loot_lies_where_its_owner_fell_although_that_goes_at_once() {
    let ways_to_go: [fn(&mut World, Handle<Node>); 3] = [
        |world, doll| world.graph_mut().remove_node(doll),
        |world, doll| {
            world.graph_mut()[doll].set_enabled(false);
        },
        |world, doll| {
            world.ragdoll(doll).reset();
            world.place(doll, Vec3::x() * 30.0);
        },
    ];
    for go in ways_to_go {
        let mut world = world_with_floor();
        let listener = world.listen();
        let doll = add_dropper(&mut world);
        world.settle(doll);
        world.ragdoll(doll).kill();
        world.run(1);

        go(&mut world, doll);
        world.run(30);

        assert_eq!(loot_count(&world), 1);
        assert!(DroppedItem::nearest(world.graph(), Vec3::zeros(), 2.0).is_some());
        let events = &world.script::<Listener>(listener).equipment;
        let is_drop =
            |event: &&EquipmentEvent| matches!(event.change, EquipmentChange::Dropped(..));
        assert_eq!(events.iter().filter(is_drop).count(), 1);
    }
}

#[test]
fn a_corpse_that_is_reset_and_killed_in_one_tick_drops_its_new_item() {
    let mut world = world_with_floor();
    let doll = add_dropper(&mut world);
    world.settle(doll);
    world.ragdoll(doll).kill();
    let_drop(&mut world, doll);
    world.equip(doll, Slot::Cloth, "hoodie");

    world.ragdoll(doll).reset();
    world.ragdoll(doll).kill();
    let_drop(&mut world, doll);

    assert_eq!(loot_count(&world), 2);
    assert_eq!(world.look(doll), "doll");
}

#[test]
fn a_fall_does_not_swallow_a_change_to_slots() {
    let mut world = world_with_floor();
    let doll = add_dropper(&mut world);
    world.settle(doll);
    // Under a Crowd Budget, a manager looks at its settings only every few ticks.
    world.add_budget_packing_after(0.0);
    world.run(2);

    let bob = world.load_model("data/characters/doll/hair/bob.rgs").ok();
    let slots = &mut world.manager(doll).slots;
    slots
        .iter_mut()
        .find(|settings| settings.slot == Slot::Hair)
        .unwrap()
        .item = bob;
    world.ragdoll(doll).kill();
    world.run(1);
    let_drop(&mut world, doll);

    assert_eq!(world.look(doll), "doll; hair=bob");
    assert_eq!(loot_count(&world), 1);
}
