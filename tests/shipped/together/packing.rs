//! Packing keeps its promises to the game's own code.

use super::*;

#[test]
fn packing_leaves_the_games_own_nodes_in_the_scene() {
    for parent_bone in [None, Some("Head")] {
        let mut world = world_with_floor();
        Packing::of_all(&mut world);
        let doll = world.spawn(DOLL);
        let name_plate = add_pivot(&mut world);
        let parent = parent_bone.map_or(doll, |bone| world.bone(doll, bone));
        world.graph_mut().link_nodes(name_plate, parent);
        world.add(doll, Locomotion::default());
        world.wait_for_files();
        world.run(100);

        assert!(world.graph().is_valid_handle(name_plate));
        // A node under a bone needs that bone, and so keeps the whole body in the scene.
        assert_eq!(is_packed(world.graph(), doll), parent_bone.is_none());
    }
}

#[test]
fn the_bone_of_a_hit_is_there_after_the_next_update_on_any_tick() {
    for is_dead in [false, true] {
        let mut world = world_with_floor();
        Packing::of_all(&mut world);
        let doll = add_mortal(&mut world);
        world.add(doll, Locomotion::default());
        if is_dead {
            kill_and_let_freeze(&mut world, doll);
        }
        run_until_packed(&mut world, doll);

        // Shots after pauses of many lengths meet each moment of the wait before packing.
        for pause in 0..70 {
            world.run(pause);
            let above = body_centre(&world, doll) + Vec3::y() * 3.0;
            let (_, hit) =
                cast_ray_all(world.graph(), above, -Vec3::y(), 9.0, Handle::NONE).unwrap();
            world.run(1);
            assert!(
                world.graph().is_valid_handle(hit.bone),
                "after {pause} ticks"
            );
        }
    }
}

#[test]
fn one_that_is_put_under_keep_is_unpacked_dead_or_alive() {
    for is_dead in [false, true] {
        let mut world = world_with_floor();
        let packing = Packing::of_all(&mut world);
        let doll = add_mortal(&mut world);
        world.add(doll, Locomotion::default());
        if is_dead {
            kill_and_let_freeze(&mut world, doll);
        }
        run_until_packed(&mut world, doll);

        world.script::<CrowdBudget>(packing.budget).keep.push(doll);
        for _ in 0..100 {
            world.run(1);
            assert!(!is_packed(world.graph(), doll));
        }
    }
}

#[test]
fn each_script_can_be_added_to_a_packed_character() {
    let mut world = world_with_floor();
    let packing = Packing::of_all(&mut world);
    let doll = add_walker(&mut world);

    run_until_packed(&mut world, doll);
    world.add(doll, Springs::default());
    run_until_packed(&mut world, doll);
    world.add(doll, ClipPlayer::default());
    run_until_packed(&mut world, doll);
    world.add(doll, RagdollController::default());
    run_until_packed(&mut world, doll);
    world.dress(doll, &["ponytail"]);
    run_until_packed(&mut world, doll);
    let gown = drop_in(
        &mut world,
        doll,
        "data/characters/doll/cloth/robe.glb",
        "gown.glb",
    );
    packing.come_near(&mut world);

    assert!(matches!(gown, Arrival::Item(..)));
    assert_eq!(dollworks::tooling::problems(world.graph(), doll), []);
    assert_eq!(world.look(doll), "doll; hair=ponytail");
    assert!(!world.springs(doll).list().is_empty());
}

#[test]
fn a_long_frame_does_not_unpack_the_crowd() {
    let mut world = world_with_floor();
    let crowd = [(); 20].map(|()| add_walker(&mut world));
    world.run(3);
    Packing::of_all(&mut world);
    run_until_packed(&mut world, crowd[19]);

    world.step(0.3);
    world.run(1);

    assert!(crowd.iter().all(|&doll| is_packed(world.graph(), doll)));
}

/// Each tick costs time in proportion to the crowd, so the number of ticks must not grow with it.
#[test]
fn a_large_crowd_is_packed_in_hardly_more_ticks_than_a_small_one() {
    let mut world = world_with_floor();
    let crowd: Vec<_> = (0..600).map(|_| add_walker(&mut world)).collect();
    world.wait_for_files();
    world.run(70);

    Packing::of_all(&mut world);
    world.run(40);

    assert!(crowd.iter().all(|&doll| is_packed(world.graph(), doll)));
}
