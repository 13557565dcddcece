//! Floors that move or go, and what lies, stands or is held on them.

use super::*;

/// Something that a game does to a node.
type Change = fn(&mut World, Handle<Node>);

fn remove(world: &mut World, node: Handle<Node>) {
    world.graph_mut().remove_node(node);
}

fn disable(world: &mut World, node: Handle<Node>) {
    world.graph_mut()[node].set_enabled(false);
}

fn only_collider(world: &World, body: Handle<Node>) -> Handle<Node> {
    let mut children = world.graph()[body].children().iter().copied();
    children
        .find(|&child| world.graph()[child].is_collider())
        .unwrap()
}

/// Adds a platform whose top is at `height`, over the origin.
fn add_platform(world: &mut World, height: f32) -> Handle<Node> {
    let half_size = Vec3::new(6.0, 0.1, 6.0);
    let centre = Vec3::y() * (height - half_size.y);
    world.add_block(centre, half_size, Quat::identity())
}

#[test]
fn a_corpse_falls_when_its_floor_goes_whether_it_is_packed_or_loaded() {
    let ways_to_go: [Change; 4] = [
        remove,
        disable,
        |world, platform| remove(world, only_collider(world, platform)),
        |world, platform| {
            let collider = only_collider(world, platform);
            world.graph_mut()[collider]
                .as_collider_mut()
                .set_is_sensor(true);
        },
    ];
    let preparations: [Change; 3] = [
        |_, _| {},
        |world, doll| {
            Packing::of_all(world);
            run_until_packed(world, doll);
        },
        |world, _| {
            world.save_and_load();
            world.wait_for_files();
            world.run(10);
        },
    ];

    for (way, go) in ways_to_go.into_iter().enumerate() {
        for prepare in preparations {
            let mut world = world_with_floor();
            let platform = add_platform(&mut world, 5.0);
            // A scene that is left with one collider trips a fault of the engine.
            add_platform(&mut world, -50.0);
            let doll = add_mortal(&mut world);
            world.place(doll, Vec3::y() * 5.0);
            kill_and_let_freeze(&mut world, doll);
            prepare(&mut world, doll);

            go(&mut world, platform);
            world.run(5);
            world.run_until_frozen(doll);

            let height = lowest_y(&world, doll);
            assert!(height.abs() < 0.05, "way {way}: it is at {height} m");
        }
    }
}

#[test]
fn a_corpse_slides_off_a_trapdoor() {
    let mut world = world_with_floor();
    let trapdoor = add_platform(&mut world, 8.0);
    let doll = add_mortal(&mut world);
    world.place(doll, Vec3::y() * 8.0);
    kill_and_let_freeze(&mut world, doll);

    for degrees in 1..=85 {
        let rotation = Quat::new(Vec3::z() * (degrees as f32).to_radians());
        world.graph_mut()[trapdoor]
            .local_transform_mut()
            .set_rotation(rotation);
        world.run(1);
    }
    world.run_until_frozen(doll);

    assert!(lowest_y(&world, doll).abs() < 0.05);
}

#[test]
fn a_corpse_comes_down_when_a_crate_under_its_legs_goes() {
    let ways_to_go: [Change; 2] = [remove, |world, node| move_by(world, node, Vec3::x() * 5.0)];
    for go in ways_to_go {
        let mut world = world_with_floor();
        add_platform(&mut world, -50.0);
        let doll = add_mortal(&mut world);
        kill_and_let_freeze(&mut world, doll);
        let [left, right] = ["LeftFoot", "RightFoot"].map(|foot| world.position(doll, foot));
        let under_feet = Vec3::new(left.x + right.x, 0.0, left.z + right.z) / 2.0;
        let half_size = Vec3::new(0.4, 0.35, 0.4);
        let support = world.add_block(under_feet, half_size, Quat::identity());
        let mut posture = world.controller(doll).posture(world.graph()).unwrap();
        posture.centre[1] += 0.5;
        world.ragdoll(doll).set_posture(posture);
        world.ragdoll(doll).wake();
        world.run_until_frozen(doll);
        let higher_foot = |world: &World| {
            let [left, right] = ["LeftFoot", "RightFoot"].map(|foot| world.position(doll, foot));
            left.y.max(right.y)
        };
        assert!(higher_foot(&world) > 0.35, "no foot is on the crate");

        go(&mut world, support);
        world.run(5);
        world.run_until_frozen(doll);

        assert!(higher_foot(&world) < 0.25);
    }
}

#[test]
fn a_corpse_comes_down_when_the_one_under_it_goes() {
    let ways_to_go: [Change; 4] = [
        remove,
        disable,
        |world, lower| world.ragdoll(lower).reset(),
        |world, lower| move_by(world, lower, Vec3::x() * 10.0),
    ];
    for (way, go) in ways_to_go.into_iter().enumerate() {
        let mut world = world_with_floor();
        let Pile { lower, upper } = Pile::add(&mut world);
        world.run(60);
        let before = body_centre(&world, upper).y;

        go(&mut world, lower);
        world.run(5);
        world.run_until_frozen(upper);

        let drop = before - body_centre(&world, upper).y;
        assert!(drop > 0.03, "way {way}: it came down {drop} m");
    }
}

#[test]
fn a_wall_stops_a_corpse_that_rides_toward_it() {
    for speed in [0.5, 3.0] {
        let mut world = world_with_floor();
        let belt = add_platform(&mut world, 1.0);
        let wall_face_x = 3.0;
        let half_size = Vec3::new(0.1, 2.0, 20.0);
        let wall_centre = Vec3::new(wall_face_x + half_size.x, 3.01, 0.0);
        world.add_block(wall_centre, half_size, Quat::identity());
        let doll = add_mortal(&mut world);
        world.place(doll, Vec3::y());
        kill_and_let_freeze(&mut world, doll);

        let belt_travel = 6.0;
        for _ in 0..(belt_travel / speed / TICK) as usize {
            move_by(&mut world, belt, Vec3::x() * speed * TICK);
            world.run(1);
        }

        assert!(body_centre(&world, doll).x > 1.5, "it did not ride");
        for limb in world.limb_capsules(doll) {
            let is_before_wall = limb.ends.iter().all(|end| end.x < wall_face_x);
            assert!(is_before_wall, "at {speed} m/s: {limb:?}");
        }
    }
}

#[test]
fn a_wall_that_moves_with_the_floor_does_not_wake_a_corpse() {
    let mut world = world_with_floor();
    let deck = add_platform(&mut world, 1.0);
    let half_size = Vec3::new(20.0, 2.0, 0.1);
    let wall = world.add_block(Vec3::new(0.0, 3.0, -0.8), half_size, Quat::identity());
    let doll = add_mortal(&mut world);
    world.place(doll, Vec3::y());
    kill_and_let_freeze(&mut world, doll);

    for _ in 0..120 {
        for part_of_ship in [deck, wall] {
            move_by(&mut world, part_of_ship, Vec3::z() * -3.0 * TICK);
        }
        world.run(1);
        assert_eq!(world.controller(doll).state(), RagdollState::Frozen);
    }
}

#[test]
fn a_character_that_a_floor_carries_stands_still_on_it() {
    // A train, a lift and a turntable, each as a velocity and a spin about the vertical.
    let motions = [
        (Vec3::x() * 4.0, 0.0),
        (Vec3::y() * 2.0, 0.0),
        (Vec3::zeros(), 1.0),
    ];
    for (velocity, spin) in motions {
        let mut world = World::shipped();
        let platform = add_platform(&mut world, 0.0);
        let doll = add_walker(&mut world);
        world.graph_mut().link_nodes(doll, platform);
        world.place(doll, Vec3::new(3.0, 0.1, 0.0));
        world.wait_for_files();
        world.run(60);

        let feet_on_platform = |world: &World| {
            let to_platform = math::inverse(&world.graph()[platform].global_transform());
            ["LeftFoot", "RightFoot"]
                .map(|foot| math::point(&to_platform, world.position(doll, foot)))
        };
        let before = feet_on_platform(&world);
        for tick in 1..=120 {
            world.graph_mut()[platform]
                .local_transform_mut()
                .offset(velocity * TICK)
                .set_rotation(Quat::new(Vec3::y() * spin * tick as f32 * TICK));
            world.run(1);
            let slide = max_pairwise_gap(&before, &feet_on_platform(&world));
            assert!(slide < 0.02, "{velocity:?} and {spin}: {slide} m");
        }
    }
}

#[test]
fn what_a_corpse_holds_does_not_sink_into_the_floor() {
    const SWORD: &str = "data/characters/shared/weapon/sword.glb";
    let mut world = world_with_floor();
    let doll = world.add_wearer_with_held_slots(DOLL);
    world.wear(doll, "weapon=sword");
    let attached = world.spawn(SWORD);
    world.add(attached, BoneAttachment::new(doll, "LeftHand"));
    world.add(doll, RagdollController::default());

    for seed in 1..=12 {
        *world.ragdoll(doll).seed = seed;
        kill_and_let_freeze(&mut world, doll);
        world.run(1);

        let worn = world.manager(doll).meshes().to_vec();
        for vertices in [world.mesh_vertices(&worn), world.vertices(attached)] {
            let lowest = vertices.iter().map(|vertex| vertex.y).fold(0.0, f32::min);
            assert!(lowest > -0.04, "seed {seed}: a sword reaches {lowest} m");
        }
        world.ragdoll(doll).reset();
        world.run(3);
    }
}

#[test]
fn a_corpse_that_is_carried_onto_a_lift_rides_that_and_not_its_old_floor() {
    let mut world = world_with_floor();
    let [old_lift, new_lift] = [1.0, 11.0].map(|height| add_platform(&mut world, height));
    let doll = add_mortal(&mut world);
    world.place(doll, Vec3::y());
    kill_and_let_freeze(&mut world, doll);
    move_by(&mut world, doll, Vec3::y() * 10.0);
    world.run(5);

    for _ in 0..50 {
        move_by(&mut world, old_lift, Vec3::y() * 0.04);
        move_by(&mut world, new_lift, Vec3::y() * -0.02);
        world.run(1);
    }

    assert!((lowest_y(&world, doll) - 10.0).abs() < 0.05);
}
