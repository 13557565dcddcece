//! Deaths inside the level, and on floors that move.

use crate::{mortals::push, stability::seeds};
use fyrox::scene::rigidbody::RigidBodyType;
use tests::{death::*, prelude::*};

fn limb_ends(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let ragdoll = world.graph()[character]
        .try_get_script::<RagdollController>()
        .unwrap();
    ragdoll
        .limb_shapes(world.graph())
        .iter()
        .flat_map(|(_, capsule)| capsule.ends)
        .collect()
}

/// A gentle death at `at`. Returns where the limbs' ends come to rest.
fn die_at(world: &mut World, at: Vec3, seed: u64) -> (Figures, Vec<Vec3>) {
    let character = world.mortal(DOLL, seed + 1);
    world.place(character, at);
    doom(world, character, seed, 0.0..=5.0);
    world.step(TICK);
    let result = (
        Watch::new(world, character).until_frozen(world, TICK),
        limb_ends(world, character),
    );
    world.graph_mut().remove_node(character);
    result
}

#[test]
fn a_body_that_has_sunk_into_the_floor_comes_to_lie_on_it() {
    for (thickness, depth) in [
        (2.0, 0.1),
        (1.0, 0.5),
        (2.0, 1.2),
        (0.05, 0.5),
        (0.05, 1.2),
        (4.0, 2.2),
    ] {
        let mut world = World::default();
        world.add_floor(thickness);
        for seed in seeds() {
            let (figures, ends) = die_at(&mut world, Vec3::y() * -depth, seed);
            assert!(
                ends.iter()
                    .all(|end| (0.0..1.0).contains(&end.y) && end.norm() < 9.0),
                "{depth} in {thickness}, seed {seed}: {ends:?}"
            );
            assert!(
                figures.gap < 50.0 && figures.seconds < 8.0,
                "{depth} in {thickness}, seed {seed}: {figures:?}"
            );
        }
    }
}

#[test]
fn a_body_that_dies_against_a_wall_stays_on_its_side() {
    for (thickness, distance, is_corner) in [
        (0.02, 0.1, false),
        (0.1, 0.1, false),
        (0.1, 0.25, true),
        (2.0, 0.1, true),
    ] {
        let mut world = World::with_floor();
        let middle = distance + thickness / 2.0;
        world.add_block(
            Vec3::x() * middle,
            Vec3::new(thickness / 2.0, 9.0, 30.0),
            Quat::identity(),
        );
        if is_corner {
            world.add_block(
                Vec3::z() * middle,
                Vec3::new(30.0, 9.0, thickness / 2.0),
                Quat::identity(),
            );
        }
        for seed in seeds() {
            let (figures, ends) = die_at(&mut world, Vec3::zeros(), seed);
            let is_clear = |end: &Vec3| {
                end.x < distance && (!is_corner || end.z < distance) && (0.0..1.3).contains(&end.y)
            };
            assert!(
                ends.iter().all(is_clear),
                "{distance} from {thickness}, seed {seed}: {ends:?}"
            );
            assert!(
                figures.gap < 50.0,
                "{distance} from {thickness}, seed {seed}: {figures:?}"
            );
        }
    }
}

#[test]
fn an_arm_in_a_wall_neither_moves_the_body_nor_holds_it_up() {
    for (half_width, sides) in [(0.35, &[1.0][..]), (0.4, &[1.0, -1.0]), (0.5, &[1.0, -1.0])] {
        let mut world = World::with_floor();
        for &side in sides {
            world.add_block(
                Vec3::x() * side * (half_width + 0.025),
                Vec3::new(0.025, 9.0, 30.0),
                Quat::identity(),
            );
        }
        // Its arms are straight out to the sides.
        let body = Glb::rig(&Glb::mixamo()).write(world.path("t_pose.glb"));
        for seed in seeds().take(4) {
            let character = world.mortal(&body, seed + 1);
            let hips = world.position(character, "Hips");
            world.ragdoll(character).kill();
            world.step(TICK);
            assert!((world.position(character, "Hips") - hips).norm() < 0.01);
            world.run_until_frozen(character);
            assert!(
                limb_ends(&world, character)
                    .iter()
                    .all(|end| end.x < half_width && end.y < 0.9),
                "{half_width}, seed {seed}"
            );
            world.graph_mut().remove_node(character);
        }
    }
}

#[test]
fn a_body_that_leans_through_a_wall_falls_on_the_side_that_it_stands_on() {
    let mut world = World::with_floor();
    world.add_block(
        Vec3::z() * 0.2,
        Vec3::new(30.0, 9.0, 0.025),
        Quat::identity(),
    );
    let character = crate::mortals::plain(&mut world);
    let hips = world.bone(character, "Hips");
    let leaning = math::world_transform(world.graph(), hips).append_translation(&(Vec3::z() * 0.4));
    let local = math::inverse(&math::world_transform(
        world.graph(),
        world.graph()[hips].parent(),
    )) * leaning;
    math::set_local(&mut world.graph_mut()[hips], &local);
    world.run(3);
    world.ragdoll(character).kill_with(Blast::default());
    world.run_until_frozen(character);
    assert!(limb_ends(&world, character).iter().all(|end| end.z < 0.2));
}

#[test]
fn a_body_that_is_wholly_inside_a_solid_is_not_thrown_out() {
    // One with a side in reach, and one with none.
    for half_width in [1.0, 20.0] {
        let mut world = World::with_floor();
        world.add_block(
            Vec3::y() * 10.0,
            Vec3::new(half_width, 10.0, 25.0),
            Quat::identity(),
        );
        for seed in seeds().take(4) {
            let (_, ends) = die_at(&mut world, Vec3::new(0.3, 0.0, 0.0), seed);
            assert!(
                ends.iter().all(|end| end.norm() < 30.0),
                "{half_width}, seed {seed}: {}",
                ends[0]
            );
            assert!(
                half_width > 1.0 || ends.iter().all(|end| end.x > 1.0 && end.y < 1.3),
                "seed {seed}: {}",
                ends[0]
            );
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Platform {
    kind: RigidBodyType,
    velocity: Vec3,
    /// About the upright, in radians per second.
    spin: f32,
}

impl Platform {
    fn add(self, world: &mut World) -> Handle<Node> {
        let node = world.add_block(
            Vec3::y() * -0.25,
            Vec3::new(5.0, 0.25, 5.0),
            Quat::identity(),
        );
        let body = world.graph_mut()[node].as_rigid_body_mut();
        body.set_body_type(self.kind);
        if self.kind == RigidBodyType::KinematicVelocityBased {
            body.set_lin_vel(self.velocity);
            body.set_ang_vel(Vec3::y() * self.spin);
        }
        node
    }

    fn step(self, world: &mut World, node: Handle<Node>) {
        if self.kind != RigidBodyType::KinematicVelocityBased {
            let transform = world.graph_mut()[node].local_transform_mut();
            let turn = Quat::new(Vec3::y() * self.spin * TICK) * **transform.rotation();
            transform.offset(self.velocity * TICK).set_rotation(turn);
        }
        world.step(TICK);
    }
}

#[test]
fn a_corpse_comes_to_rest_on_a_moving_floor_and_rides_along() {
    let motions = [
        (Vec3::x() * 0.5, 0.0),
        (Vec3::z() * 4.0, 0.0),
        (Vec3::y() * -2.0, 0.0),
        (Vec3::y() * 2.0, 0.0),
        (Vec3::zeros(), 0.15),
    ];
    let kinds = [
        RigidBodyType::KinematicVelocityBased,
        RigidBodyType::KinematicPositionBased,
        RigidBodyType::Static,
    ];
    let platforms = kinds.into_iter().flat_map(|kind| {
        motions.map(|(velocity, spin)| Platform {
            kind,
            velocity,
            spin,
        })
    });
    for (platform, seed) in platforms
        .cycle()
        .zip(seeds().chain(seeds().map(|seed| seed + 1_000_000)))
    {
        let mut world = World::default();
        let (floor, character, what) = (
            platform.add(&mut world),
            world.mortal(DOLL, seed + 1),
            format!("{platform:?}, seed {seed}"),
        );
        world.graph_mut().link_nodes(character, floor);
        world.place(character, Vec3::new(1.0, 0.25, 0.0));
        (0..10).for_each(|_| platform.step(&mut world, floor));
        if seed % 2 == 0 {
            // The game moves it along by itself, until it dies.
            let root = world.graph().get_root();
            let place = math::world_transform(world.graph(), character);
            world.graph_mut().link_nodes(character, root);
            math::set_local(&mut world.graph_mut()[character], &place);
        }
        world.ragdoll(character).kill_with(push(Vec3::z()));
        let ticks = (0..420).find(|_| {
            platform.step(&mut world, floor);
            world.ragdoll(character).state() == RagdollState::Frozen
        });
        assert!(ticks.is_some(), "{what}: it does not rest");

        let aboard = |world: &World| {
            let to_floor = math::inverse(&world.graph()[floor].global_transform());
            world
                .vertices(character)
                .iter()
                .map(|&vertex| math::point(&to_floor, vertex))
                .collect::<Vec<_>>()
        };
        platform.step(&mut world, floor);
        let lying = aboard(&world);
        assert!(
            lying
                .iter()
                .all(|at| (0.15..1.2).contains(&at.y) && (at.xz() - Vec3::x().xz()).norm() < 3.0),
            "{what}: {}",
            lying[0]
        );
        (0..200).for_each(|_| platform.step(&mut world, floor));
        assert_same_points(&aboard(&world), &lying, 2.0, &what);
        crate::corpses::assert_not_culled(&world, character);
    }
}

#[test]
fn a_saved_corpse_rides_a_floor_that_starts_to_move_and_is_not_taken_by_a_crate() {
    let mut world = World::default();
    let platform = Platform {
        kind: RigidBodyType::Static,
        velocity: Vec3::x(),
        spin: 0.0,
    };
    let (floor, character) = (platform.add(&mut world), world.mortal(DOLL, 1));
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    world.save_and_load();
    world.wait_for_files();
    world.run(5);
    let hips = world.position(character, "Hips");
    (0..60).for_each(|_| platform.step(&mut world, floor));
    world.run(2);
    assert!(
        (world.position(character, "Hips") - hips - Vec3::x()).norm() < 1e-3,
        "{hips} {}",
        world.position(character, "Hips")
    );

    world.ragdoll(character).reset();
    world.run(2);
    let hips = world.position(character, "Hips");
    assert!(hips.xz().norm() < 0.1, "a reset is still exact");
    let loose = world.add_block(
        Vec3::new(hips.x, 0.1, hips.z),
        Vec3::new(0.04, 0.1, 0.04),
        Quat::identity(),
    );
    world.graph_mut()[loose]
        .as_rigid_body_mut()
        .set_body_type(RigidBodyType::Dynamic);
    world.run(2);
    world.ragdoll(character).kill_with(Blast::default());
    world.ragdoll(character).freeze_now();
    world.run(2);
    let hips = world.position(character, "Hips");
    world.graph_mut()[loose]
        .as_rigid_body_mut()
        .set_lin_vel(Vec3::z() * 3.0);
    world.run(30);
    assert_eq!(world.position(character, "Hips"), hips);
}

#[test]
fn a_crowd_that_dies_at_once_on_a_moving_floor_stays_aboard_with_a_budget_or_without() {
    let kinds = [
        RigidBodyType::KinematicVelocityBased,
        RigidBodyType::KinematicPositionBased,
    ];
    let velocities = [Vec3::y() * 3.0, Vec3::y() * -3.0, Vec3::x() * 6.0];
    for (kind, velocity) in kinds
        .into_iter()
        .flat_map(|kind| velocities.map(|velocity| (kind, velocity)))
    {
        for (count, max_falling) in [(3, 1), (25, 0)] {
            let (mut world, mut budget) = (World::default(), RagdollBudget::default());
            *budget.max_falling = max_falling;
            let crowd: Vec<_> = (1..=count).map(|seed| world.mortal(DOLL, seed)).collect();
            let platform = Platform {
                kind,
                velocity,
                spin: 0.0,
            };
            let floor = platform.add(&mut world);
            world.add(floor, budget);
            let place = |index: usize| {
                Vec3::new(
                    (index % 5) as f32 * 1.3 - 2.6,
                    0.25,
                    (index / 5) as f32 * 1.3 - 2.6,
                )
            };
            for (index, &one) in crowd.iter().enumerate() {
                world.graph_mut().link_nodes(one, floor);
                world.place(one, place(index));
            }
            (0..10).for_each(|_| platform.step(&mut world, floor));
            crowd
                .iter()
                .for_each(|&one| world.ragdoll(one).kill_with(Blast::default()));
            for tick in 0..if count == 3 { 500 } else { 100 } {
                platform.step(&mut world, floor);
                for (index, &one) in crowd.iter().enumerate() {
                    let hips = world.position(one, "Hips")
                        - world.graph()[floor].global_position()
                        - place(index);
                    let highest = if tick < 90 { 1.2 } else { 0.7 };
                    assert!(
                        (0.0..highest).contains(&hips.y) && hips.xz().norm() < 1.4,
                        "{platform:?}, {index} of {count}, tick {tick}: {hips}"
                    );
                }
            }
        }
    }
}
