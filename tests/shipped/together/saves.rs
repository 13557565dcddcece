//! A save on any tick loses nothing.

use super::*;

/// Saves the scene while `model` seems to load, and then goes on from that save.
fn save_and_load_during(world: &mut World, stalled: Stalled) {
    let file = world.save("auto.rgs");
    stalled.finish();
    let scene = world.load_scene(file).unwrap();
    world.set_scene(scene);
}

#[test]
fn a_save_keeps_the_clothes_that_are_still_loading() {
    for ticks_before_save in [0, 1, 3] {
        let mut world = world_with_floor();
        world.run(1);
        let hoodie = Stalled::new(&world.load_model(HOODIE).unwrap());
        let doll = world.character(DOLL);
        let mut manager = EquipmentManager::default();
        manager.equip(Slot::Cloth, "hoodie");
        world.add(doll, manager);
        world.run(ticks_before_save);

        save_and_load_during(&mut world, hoodie);
        world.settle(doll);

        assert_eq!(world.look(doll), "doll; cloth=hoodie");
    }
}

#[test]
fn a_save_or_a_copy_on_any_tick_of_a_change_ends_in_the_same_look() {
    let requests = [
        EquipmentMessage::Randomize(7, None),
        EquipmentMessage::Next(Slot::Hair),
        EquipmentMessage::SetCharacter("burly".into()),
        EquipmentMessage::ApplyLook("doll; hair=bob; weight:40".parse().unwrap()),
        EquipmentMessage::Equip(Slot::Cloth, HOODIE.into()),
    ];
    for request in requests {
        for ticks_before_save in 0..3 {
            let mut world = world_with_floor();
            let doll = world.character(DOLL);
            world.dress(doll, &["bob"]);
            world.manager(doll).request(request.clone());
            world.run(ticks_before_save);

            let file = world.save("auto.rgs");
            let copy = world.copy_node(doll);
            world.settle(doll);
            world.settle(copy);
            let wanted = world.look(doll);
            assert_eq!(world.look(copy), wanted, "{request:?}");

            let scene = world.load_scene(file).unwrap();
            world.set_scene(scene);
            world.settle(doll);
            assert_eq!(world.look(doll), wanted, "{request:?}");
        }
    }
}

#[test]
fn a_save_keeps_a_death_and_a_reset_that_have_only_been_asked_for() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);

    world.ragdoll(doll).kill();
    world.save_and_load();
    world.wait_for_files();
    world.run_until_frozen(doll);

    world.ragdoll(doll).reset();
    world.save_and_load();
    world.wait_for_files();
    world.run(2);
    assert_eq!(world.controller(doll).state(), RagdollState::Alive);
}

#[test]
fn a_game_saved_with_a_dropped_in_body_opens_with_the_old_body_and_says_why() {
    let mut world = world_with_floor();
    let player = world.character(DOLL);
    world.dress(player, &["bob"]);
    drop_in(&mut world, player, BURLY, "hero.glb");
    world.manager(player).set_character("hero");
    world.settle(player);
    let file = world.save("game.rgs");

    let mut next_run = World::shipped();
    let scene = next_run.load_scene(file).unwrap();
    next_run.set_scene(scene);
    next_run.settle(player);

    assert_eq!(next_run.manager(player).character(), "doll");
    assert!(drawn_vertex_count(&next_run, player) > 1000);
    let problems = next_run.manager(player).problems().to_vec();
    assert!(
        problems[0].message.contains("its body's file"),
        "{problems:?}"
    );

    next_run.manager(player).set_character("burly");
    next_run.settle(player);
    assert_eq!(next_run.manager(player).character(), "burly");
}

#[test]
fn a_death_raises_the_solver_passes_only_while_a_body_falls_even_through_a_save() {
    let solver_passes = |world: &World| {
        let parameters = &world.graph().physics.integration_parameters;
        parameters.num_internal_pgs_iterations
    };
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    let before = solver_passes(&world);

    world.ragdoll(doll).kill();
    world.run(10);
    assert!(solver_passes(&world) > before);
    world.save_and_load();
    world.wait_for_files();
    world.run_until_frozen(doll);
    world.run(2);

    assert_eq!(solver_passes(&world), before);
}

#[test]
fn a_corpse_can_be_found_and_hit_before_its_script_has_started() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    world.place(doll, Vec3::x() * 30.0);
    kill_and_let_freeze(&mut world, doll);
    let before = body_centre(&world, doll);

    world.save_and_load();

    assert!((body_centre(&world, doll) - before).norm() < 1e-3);
    let hit = cast_ray_all(
        world.graph(),
        before + Vec3::y(),
        -Vec3::y(),
        2.0,
        Handle::NONE,
    );
    assert_eq!(hit.map(|(character, _)| character), Some(doll));
}

#[test]
fn a_corpse_that_was_saved_while_packed_stands_up_in_the_next_run() {
    let mut world = world_with_floor();
    Packing::of_all(&mut world);
    let doll = add_mortal(&mut world);
    world.stop_clips(doll);
    kill_and_let_freeze(&mut world, doll);
    run_until_packed(&mut world, doll);
    let file = world.save("game.rgs");

    let mut next_run = World::shipped();
    next_run.open_fully_loaded(&file);
    next_run.wait_for_files();
    next_run.ragdoll(doll).reset();
    next_run.run(2);

    assert!(next_run.position(doll, "Head").y > 1.3);
}
