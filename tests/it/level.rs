//! Tests of ragdolls that start inside the level's floors and walls, or on floors that move.
//!
//! A mortal is a character with a ragdoll, and a passive one has no muscle, so physics alone moves
//! it. A corpse freezes when its fall ends: it keeps its pose and loses its rigid bodies.
//! `Blast::default()` kills with no push. A fall's `figures.gap` is the widest that a joint came
//! apart, in millimetres, and `figures.seconds` is the time until it froze. `add_block` takes a
//! box's centre and half extents.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s.

use crate::{mortals::uniform_blast, stability::seeds};
use fyrox::scene::rigidbody::RigidBodyType;
use tests::{death::*, prelude::*};

/// The world positions of both ends of every limb's capsule.
fn limb_ends(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let capsules = world.limb_capsules(character);
    capsules.iter().flat_map(|capsule| capsule.ends).collect()
}

/// Kills a new doll at `position` with a gentle blast. Returns the measurements of the fall, and
/// where the limbs' ends come to rest.
fn die_at(world: &mut World, position: Vec3, seed: u64) -> (Figures, Vec<Vec3>) {
    let character = world.add_passive_ragdoll_character(DOLL, Seed(seed + 1));
    world.place(character, position);
    // `pose_and_queue_blast` picks a pose and queues a blast, both from the seed.
    let blast_speeds = 0.0..=5.0;
    pose_and_queue_blast(world, character, seed, blast_speeds);
    world.step(TICK);

    let figures = Watch::new(world, character).until_frozen(world, TICK);
    let ends = limb_ends(world, character);
    world.graph_mut().remove_node(character);
    (figures, ends)
}

#[test]
fn a_body_that_has_sunk_into_the_floor_comes_to_lie_on_it() {
    // The floor's thickness, and how far the feet start under its top, in metres.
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
        let wall_centre = distance + thickness / 2.0;
        world.add_block(
            Vec3::x() * wall_centre,
            Vec3::new(thickness / 2.0, 9.0, 30.0),
            Quat::identity(),
        );
        if is_corner {
            world.add_block(
                Vec3::z() * wall_centre,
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

        // This body's arms are straight out to the sides, so they reach into the walls.
        let body = Glb::rig(&Glb::mixamo()).write(world.path("t_pose.glb"));
        for seed in seeds().take(4) {
            let character = world.add_passive_ragdoll_character(&body, Seed(seed + 1));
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
    let character = crate::mortals::add_predictable_doll(&mut world);

    // Move the hips through the wall, while the character's node stays on the near side.
    let hips = world.bone(character, "Hips");
    let leaning = math::world_transform(world.graph(), hips).append_translation(&(Vec3::z() * 0.4));
    let parent_to_world = math::world_transform(world.graph(), world.graph()[hips].parent());
    let local = math::inverse(&parent_to_world) * leaning;
    math::set_local(&mut world.graph_mut()[hips], &local);
    world.run(3);

    world.ragdoll(character).kill_with(Blast::default());
    world.run_until_frozen(character);
    assert!(limb_ends(&world, character).iter().all(|end| end.z < 0.2));
}

#[test]
fn a_body_that_is_wholly_inside_a_solid_is_not_thrown_out() {
    // The narrow solid has a side that the body can be moved out through. The wide one has none.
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

/// A floor that moves and spins at a steady rate.
#[derive(Clone, Copy, Debug)]
struct Platform {
    kind: RigidBodyType,
    velocity: Vec3,
    /// The angular velocity about the vertical axis, in radians per second.
    spin: f32,
}

impl Platform {
    /// Adds the floor to the scene, with its top at height zero.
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

    /// Runs one tick, after moving the floor by hand if the physics does not move it.
    fn step(self, world: &mut World, node: Handle<Node>) {
        if self.kind != RigidBodyType::KinematicVelocityBased {
            let transform = world.graph_mut()[node].local_transform_mut();
            let rotation = Quat::new(Vec3::y() * self.spin * TICK) * **transform.rotation();
            transform
                .offset(self.velocity * TICK)
                .set_rotation(rotation);
        }
        world.step(TICK);
    }

    fn run(self, world: &mut World, node: Handle<Node>, ticks: usize) {
        for _ in 0..ticks {
            self.step(world, node);
        }
    }

    /// Runs until the character's ragdoll freezes. Returns false if that takes too long.
    fn run_until_frozen(
        self,
        world: &mut World,
        node: Handle<Node>,
        character: Handle<Node>,
    ) -> bool {
        const MAX_TICKS: usize = 420;
        for _ in 0..MAX_TICKS {
            self.step(world, node);
            if world.ragdoll(character).state() == RagdollState::Frozen {
                return true;
            }
        }
        false
    }
}

/// The character's vertices in the local space of the floor's node.
fn vertices_on_floor(world: &World, character: Handle<Node>, floor: Handle<Node>) -> Vec<Vec3> {
    let world_to_floor = math::inverse(&world.graph()[floor].global_transform());
    world
        .vertices(character)
        .iter()
        .map(|&vertex| math::point(&world_to_floor, vertex))
        .collect()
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

    // Two runs of the seeds, so that there are enough for every platform.
    let all_seeds = seeds().chain(seeds().map(|seed| seed + 1_000_000));
    for (platform, seed) in platforms.cycle().zip(all_seeds) {
        let mut world = World::default();
        let floor = platform.add(&mut world);
        let character = world.add_passive_ragdoll_character(DOLL, Seed(seed + 1));
        let label = format!("{platform:?}, seed {seed}");
        world.graph_mut().link_nodes(character, floor);
        // The floor's top is 0.25 m above its node.
        world.place(character, Vec3::new(1.0, 0.25, 0.0));
        // Ride for a moment, so that the character has the speed of the floor when it dies.
        platform.run(&mut world, floor, 10);
        if seed % 2 == 0 {
            // Half of the characters are not the floor's children when they die, as in a game that
            // moves its characters along by itself.
            let root = world.graph().get_root();
            let transform = math::world_transform(world.graph(), character);
            world.graph_mut().link_nodes(character, root);
            math::set_local(&mut world.graph_mut()[character], &transform);
        }

        world.ragdoll(character).kill_with(uniform_blast(Vec3::z()));
        let is_frozen = platform.run_until_frozen(&mut world, floor, character);
        assert!(is_frozen, "{label}: it does not rest");

        platform.step(&mut world, floor);
        let lying = vertices_on_floor(&world, character, floor);
        assert!(
            lying.iter().all(|vertex| (0.15..1.2).contains(&vertex.y)
                && (vertex.xz() - Vec3::x().xz()).norm() < 3.0),
            "{label}: {}",
            lying[0]
        );

        platform.run(&mut world, floor, 200);
        let later = vertices_on_floor(&world, character, floor);
        assert_points_within_mm(&later, &lying, 2.0, &label);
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
    let floor = platform.add(&mut world);
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.ragdoll(character).kill();
    world.run_until_frozen(character);
    world.save_and_load();
    world.wait_for_files();
    world.run(5);

    let hips = world.position(character, "Hips");
    // In these 60 ticks, or one second, the floor moves by a metre.
    platform.run(&mut world, floor, 60);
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

    // The corpse freezes on a loose crate, and must stay put when the crate slides away.
    let loose_crate = world.add_block(
        Vec3::new(hips.x, 0.1, hips.z),
        Vec3::new(0.04, 0.1, 0.04),
        Quat::identity(),
    );
    world.graph_mut()[loose_crate]
        .as_rigid_body_mut()
        .set_body_type(RigidBodyType::Dynamic);
    world.run(2);
    world.ragdoll(character).kill_with(Blast::default());
    world.ragdoll(character).freeze_now();
    world.run(2);
    let hips = world.position(character, "Hips");
    world.graph_mut()[loose_crate]
        .as_rigid_body_mut()
        .set_lin_vel(Vec3::z() * 3.0);
    world.run(30);
    assert_eq!(world.position(character, "Hips"), hips);
}

/// Where a member of the crowd stands, relative to the floor's node: in rows of five.
fn grid_position(index: usize) -> Vec3 {
    Vec3::new(
        (index % 5) as f32 * 1.3 - 2.6,
        0.25,
        (index / 5) as f32 * 1.3 - 2.6,
    )
}

/// Stands the crowd on the floor and kills it, then checks in each tick that everyone's hips are
/// above the floor and near where they stood.
fn assert_crowd_dies_aboard(
    world: &mut World,
    platform: Platform,
    floor: Handle<Node>,
    crowd: &[Handle<Node>],
    ticks: usize,
) {
    /// By this tick, everyone must be down.
    const FALL_TICKS: usize = 90;

    for (index, &character) in crowd.iter().enumerate() {
        world.graph_mut().link_nodes(character, floor);
        world.place(character, grid_position(index));
    }
    platform.run(world, floor, 10);
    for &character in crowd {
        world.ragdoll(character).kill_with(Blast::default());
    }

    let count = crowd.len();
    for tick in 0..ticks {
        platform.step(world, floor);
        let max_height = if tick < FALL_TICKS { 1.2 } else { 0.7 };
        for (index, &character) in crowd.iter().enumerate() {
            let hips = world.position(character, "Hips")
                - world.graph()[floor].global_position()
                - grid_position(index);
            assert!(
                (0.0..max_height).contains(&hips.y) && hips.xz().norm() < 1.4,
                "{platform:?}, {index} of {count}, tick {tick}: {hips}"
            );
        }
    }
}

#[test]
fn a_crowd_that_dies_at_once_on_a_moving_floor_stays_aboard_with_a_budget_or_without() {
    let kinds = [
        RigidBodyType::KinematicVelocityBased,
        RigidBodyType::KinematicPositionBased,
    ];
    for kind in kinds {
        for velocity in [Vec3::y() * 3.0, Vec3::y() * -3.0, Vec3::x() * 6.0] {
            let platform = Platform {
                kind,
                velocity,
                spin: 0.0,
            };
            // A `max_falling` of zero is no limit.
            for (count, max_falling, ticks) in [(3, 1, 500), (25, 0, 100)] {
                let mut world = World::default();
                let mut budget = RagdollBudget::default();
                *budget.max_falling = max_falling;
                let mut crowd = Vec::new();
                for seed in 1..=count {
                    crowd.push(world.add_passive_ragdoll_character(DOLL, Seed(seed)));
                }
                let floor = platform.add(&mut world);
                world.add(floor, budget);
                assert_crowd_dies_aboard(&mut world, platform, floor, &crowd, ticks);
            }
        }
    }
}
