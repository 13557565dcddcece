//! Scenes that move, bodies that change size, and characters far from the origin.

use super::*;

/// The ways in which a game shifts its origin.
#[derive(Clone, Copy, Debug)]
enum OriginShift {
    OfTheRoot,
    ChildByChild,
    LevelAndCharacter,
}

impl OriginShift {
    const ALL: [Self; 3] = [Self::OfTheRoot, Self::ChildByChild, Self::LevelAndCharacter];

    fn apply(self, world: &mut World, level_and_character: [Handle<Node>; 2], offset: Vec3) {
        let root = world.graph().get_root();
        let moved = match self {
            Self::OfTheRoot => vec![root],
            Self::ChildByChild => world.graph()[root].children().to_vec(),
            Self::LevelAndCharacter => level_and_character.to_vec(),
        };
        for node in moved {
            move_by(world, node, offset);
        }
    }
}

/// A blast that keeps a body in the air for over a second.
const HIGH_THROW: Blast = Blast {
    point: Vec3::new(0.0, 0.0, 0.5),
    strength: 9.0,
    radius: 0.0,
    lift: 3.0,
};

#[test]
fn a_death_under_a_moved_and_turned_scene_root_stays_where_it_is() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    let root = world.graph().get_root();
    world.graph_mut()[root]
        .local_transform_mut()
        .set_position(Vec3::new(1.0, 3.0, 0.0))
        .set_rotation(Quat::new(Vec3::y()));
    world.run(5);

    kill_and_let_freeze(&mut world, doll);

    let distance = (body_centre(&world, doll) - world.graph()[doll].global_position()).norm();
    assert!(distance < 3.0, "the corpse is {distance} m from its node");
    assert!((lowest_y(&world, doll) - 3.0).abs() < 0.05);
}

#[test]
fn a_fall_goes_along_with_a_shift_of_the_origin_at_any_moment() {
    // In the first tick, at the top of the flight, on the ground, and frozen.
    for ticks_before in [1, 45, 130, 600] {
        for shift in OriginShift::ALL {
            for offset in [Vec3::new(-1000.0, 0.0, 500.0), Vec3::y(), -Vec3::y()] {
                let (mut world, floor) = world_and_floor();
                let doll = add_mortal(&mut world);
                world.ragdoll(doll).kill_with(HIGH_THROW);
                world.run(ticks_before);
                let before = body_centre(&world, doll);

                shift.apply(&mut world, [floor, doll], offset);
                world.run(1);

                let case = format!("{shift:?} by {offset:?} after {ticks_before} ticks");
                let jump = (body_centre(&world, doll) - offset - before).norm();
                assert!(jump < 0.25, "{case}: it jumped {jump} m");
                world.run_until_frozen(doll);
                let distance = (body_centre(&world, doll) - offset).norm();
                assert!(distance < 10.0, "{case}: it is {distance} m away");
                let height = lowest_y(&world, doll) - offset.y;
                assert!(height.abs() < 0.05, "{case}: it lies at {height} m");
            }
        }
    }
}

#[test]
fn a_fall_rides_a_scene_root_that_moves_on_every_tick() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    let root = world.graph().get_root();
    for tick in 0..400 {
        if tick == 10 {
            world.ragdoll(doll).kill();
        }
        move_by(&mut world, root, Vec3::x() * 4.0 * TICK);
        world.run(1);
    }

    assert_eq!(world.controller(doll).state(), RagdollState::Frozen);
    let distance = (body_centre(&world, doll) - world.graph()[doll].global_position()).norm();
    assert!(distance < 3.0, "the corpse is {distance} m from its node");
}

#[test]
fn what_is_let_go_under_a_moved_scene_root_starts_where_it_was() {
    let mut world = world_with_floor();
    let doll = world.character(DOLL);
    world.dress(doll, &["bob"]);
    let sword = world.spawn("data/characters/shared/weapon/sword.glb");
    world.add(sword, BoneAttachment::new(doll, "RightHand"));
    let root = world.graph().get_root();
    world.place(root, Vec3::x() * 50.0);
    world.run(3);

    world.script::<BoneAttachment>(sword).detach();
    world.manager(doll).drop_item(Slot::Hair);
    world.settle(doll);
    world.run(2);

    for node in [sword, world.node_with::<DroppedItem>()] {
        let distance = (world.graph()[node].global_position() - Vec3::x() * 50.0).norm();
        assert!(distance < 2.0, "it is {distance} m from the doll's feet");
    }
}

/// The most that a standing doll's knee turns in one tick, in degrees.
fn largest_knee_turn(position: Vec3, yaw: f32) -> f32 {
    let mut world = World::shipped();
    let half_size = Vec3::new(50.0, 1.0, 50.0);
    world.add_block(position - Vec3::y(), half_size, Quat::identity());
    let doll = add_walker(&mut world);
    world.graph_mut()[doll]
        .local_transform_mut()
        .set_position(position)
        .set_rotation(Quat::new(Vec3::y() * yaw));
    world.wait_for_files();
    world.run(60);

    let knee = world.bone(doll, "LeftShin");
    let rotation = |world: &World| **world.graph()[knee].local_transform().rotation();
    let mut largest = 0.0_f32;
    for _ in 0..120 {
        let before = rotation(&world);
        world.run(1);
        largest = largest.max(before.angle_to(&rotation(&world)).to_degrees());
    }
    largest
}

#[test]
fn a_character_that_stands_5_km_out_does_not_jerk_its_legs() {
    for position in [Vec3::new(3535.0, 0.0, 3535.0), Vec3::repeat(2887.0)] {
        for heading in 0..10 {
            let degrees = largest_knee_turn(position, 0.1 + 0.6 * heading as f32);
            assert!(degrees < 1.0, "{degrees}° in a tick at {position:?}");
        }
    }
}

/// The distance from the middle of the body to its furthest drawn vertex, in metres.
fn skin_reach(world: &World, character: Handle<Node>) -> f32 {
    let centre = body_centre(world, character);
    let vertices = world.draw_calls(character).concat();
    let distances = vertices.iter().map(|vertex| (vertex - centre).norm());
    distances.fold(0.0, f32::max)
}

fn set_scale(world: &mut World, node: Handle<Node>, scale: f32) {
    world.graph_mut()[node]
        .local_transform_mut()
        .set_scale(Vec3::repeat(scale));
}

#[test]
fn a_body_that_is_scaled_in_mid_fall_stays_whole_and_lands() {
    for scale in [0.1, 3.0] {
        let mut world = world_with_floor();
        let doll = add_mortal(&mut world);
        world.ragdoll(doll).kill();
        world.run(15);

        set_scale(&mut world, doll, scale);
        world.run(3);

        let reach = skin_reach(&world, doll) / scale;
        assert!((0.6..1.5).contains(&reach), "at {scale}: {reach}");
        world.run_until_frozen(doll);
        assert!(lowest_y(&world, doll).abs() < 0.05);
    }
}

#[test]
fn a_falling_body_can_be_shrunk_away_and_used_again() {
    let mut world = world_with_floor();
    let doll = add_mortal(&mut world);
    world.ragdoll(doll).kill();
    for ticks_left in (0..60).rev() {
        let scale = ticks_left as f32 / 60.0;
        set_scale(&mut world, doll, scale);
        world.run(1);
        let reach = skin_reach(&world, doll);
        assert!(reach <= 1.5 * scale + 0.001, "at {scale}: {reach} m");
    }

    set_scale(&mut world, doll, 1.0);
    world.ragdoll(doll).reset();
    world.run(2);
    assert!((1.3..1.7).contains(&world.position(doll, "Head").y));
}

#[test]
fn a_corpse_stays_in_its_place_when_its_size_changes() {
    let grow_by_look = |world: &mut World, doll| {
        let tall = BodyShape::default().with("height", 100);
        world.manager(doll).set_shape(tall);
        world.settle(doll);
    };
    let shrink_by_scale = |world: &mut World, doll| {
        set_scale(world, doll, 0.5);
        world.run(1);
    };
    let changes: [fn(&mut World, Handle<Node>); 2] = [grow_by_look, shrink_by_scale];

    for change in changes {
        let mut world = world_with_floor();
        let doll = add_mortal(&mut world);
        world.dress(doll, &[]);
        // The corpse ends far from its node, about which the engine scales it.
        world.place(doll, Vec3::y() * 10.0);
        kill_and_let_freeze(&mut world, doll);
        let before = body_centre(&world, doll);

        change(&mut world, doll);

        assert!(lowest_y(&world, doll).abs() < 0.03);
        assert!((body_centre(&world, doll) - before).norm() < 0.15);
    }
}
