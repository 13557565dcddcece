//! Tests of a ragdoll's life cycle: dying, freezing, being reset and getting up.
//!
//! A mortal is a character with a ragdoll, and a passive one has no muscle, so physics alone moves
//! it. A predictable doll is a passive one in its rest pose, with no randomness. A doll in a
//! capsule is a child of a dynamic rigid body. A corpse freezes when its fall ends: it keeps its
//! pose and loses its rigid bodies. `Blast::default()` kills with no push. A tick is 1/60 s.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s. `listen` adds
//! a node that records every announcement. `hold_clip_at` holds a clip still at a time in seconds.

use crate::mortals::*;
use fyrox::scene::{
    animation::AnimationPlayer,
    base::BaseBuilder,
    collider::{Collider, ColliderBuilder, ColliderShape},
    joint::Joint,
    rigidbody::{RigidBody, RigidBodyBuilder, RigidBodyType},
    transform::TransformBuilder,
};
use tests::{death::*, prelude::*};

/// The number of rigid bodies in the doll's ragdoll.
const LIMB_COUNT: usize = 14;

/// Every limb but the hips has a joint to its parent.
const JOINT_COUNT: usize = LIMB_COUNT - 1;

/// The largest distance between two points that have the same index.
fn max_distance(first: &[Vec3], second: &[Vec3]) -> f32 {
    first
        .iter()
        .zip(second)
        .map(|(a, b)| (a - b).norm())
        .fold(0.0, f32::max)
}

/// The changes of ragdoll state that the listener has been told of, in order.
fn heard_changes(world: &mut World, listener: Handle<Node>) -> Vec<RagdollChange> {
    let events = &world.script::<Listener>(listener).ragdoll;
    events.iter().map(|event| event.change).collect()
}

#[test]
fn twenty_deaths_end_on_the_floor_joined_up_and_all_different() {
    let mut world = World::with_floor();
    let mut corpses: Vec<Vec<Vec3>> = Vec::new();
    for seed in 1..=20 {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(seed));
        world.dress(character, &OUTFIT);
        world.play_clip_from(character, "idle", 0.0);
        world.ragdoll(character).kill();
        world.step(TICK);
        // A `Watch` measures how far the joints open, how far hinges bend past straight, and how
        // long the fall takes.
        let max_joint_gap_mm = 50.0;
        let max_backward_bend_degrees = 15.0;
        let max_seconds = 6.0;
        Watch::new(&world, character)
            .until_frozen(&mut world, TICK)
            .assert_within(max_joint_gap_mm, max_backward_bend_degrees, max_seconds);

        // The corpse lies low, has not sunk into the floor, and touches it. Heights are in metres.
        let heights: Vec<_> = world
            .vertices(character)
            .iter()
            .map(|vertex| vertex.y)
            .collect();
        assert!(
            heights.iter().all(|y| (-0.1..0.9).contains(y)) && heights.iter().any(|&y| y < 0.02),
            "seed {seed}"
        );

        let hips = world.position(character, "Hips");
        // The first joint is the hips, from which the others are measured.
        let pose: Vec<_> = world.bone_positions(character)[1..]
            .iter()
            .map(|bone| bone - hips)
            .collect();
        assert!(
            corpses
                .iter()
                .all(|other| other.iter().zip(&pose).any(|(a, b)| (a - b).norm() > 0.1)),
            "seed {seed}"
        );
        corpses.push(pose);
        world.graph_mut().remove_node(character);
    }
}

#[test]
fn a_seed_repeats_a_death() {
    let corpse = |seed| {
        let mut world = World::with_floor();
        let character = world.add_passive_ragdoll_character(DOLL, Seed(seed));
        world.ragdoll(character).kill();
        world.run_until_frozen(character);
        world.bone_positions(character)
    };
    assert!(corpse(5) == corpse(5) && corpse(5) != corpse(6));
}

#[test]
fn the_living_and_the_frozen_have_no_physics_and_reset_is_exact() {
    let mut world = World::with_floor();
    let listener = world.listen();
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.hold_clip_at(character, "walk", 0.4);
    let physics_counts = |world: &World| {
        (
            world.count::<RigidBody>(),
            world.count::<Collider>(),
            world.count::<Joint>(),
        )
    };
    let before = local_bone_transforms(&world, character);
    let node_count = world.node_count();
    // The one body and collider are the floor's.
    assert_eq!(physics_counts(&world), (1, 1, 0));

    world.send(character, RagdollMessage::Kill);
    world.run(1);
    assert_eq!(
        physics_counts(&world),
        (1 + LIMB_COUNT, 1 + LIMB_COUNT, JOINT_COUNT)
    );
    world.run_until_frozen(character);
    assert_eq!(
        (physics_counts(&world), world.node_count()),
        ((1, 1, 0), node_count)
    );

    // With no clip to overwrite them, only the reset can put the bones back.
    world.stop_clips(character);
    world.send(character, RagdollMessage::Reset);
    world.run(1);
    assert!(local_bone_transforms(&world, character) == before);

    let heard = heard_changes(&mut world, listener);
    assert_eq!(
        heard,
        [
            RagdollChange::Fell,
            RagdollChange::Froze,
            RagdollChange::Revived
        ]
    );
}

#[test]
fn a_hundred_rounds_of_dying_and_moving_leave_no_trace() {
    let mut world = World::with_floor();
    let character = add_predictable_doll(&mut world);
    let node_count = world.node_count();
    let pose = local_bone_transforms(&world, character);
    for round in 0..100 {
        world.ragdoll(character).kill_with(Blast::default());
        world.run(3);
        // It has moved 3 m for each round, and its hips are still about 0.9 m up, as when it stood.
        let hips = world.position(character, "Hips");
        assert!(
            (hips - Vec3::new(round as f32 * 3.0, 0.9, 0.0)).norm() < 0.1,
            "round {round}: {hips}"
        );

        world.run(round % 20);
        world.ragdoll(character).reset();
        world.run(1);
        // A teleport on the very tick of the next death must not be taken for velocity.
        world.graph_mut()[character]
            .local_transform_mut()
            .offset(Vec3::x() * 3.0);
    }
    assert!(world.node_count() == node_count && local_bone_transforms(&world, character) == pose);
}

/// The world positions of the bones. A skeleton lists every node of the model, so this skips the
/// first two, which are above the bones, and the meshes and the animation player.
fn drawn_bone_positions(world: &World, character: Handle<Node>) -> Vec<Vec3> {
    let graph = world.graph();
    world.skeleton(character).nodes[2..]
        .iter()
        .filter(|&&node| {
            graph[node].cast::<Mesh>().is_none() && graph[node].cast::<AnimationPlayer>().is_none()
        })
        .map(|&node| graph[node].global_position())
        .collect()
}

#[test]
fn death_begins_at_the_current_pose_and_keeps_each_limbs_momentum() {
    let mut world = world_without_gravity();
    let dead = world.add_passive_ragdoll_character(DOLL, Seed(1));
    let twin = world.add_passive_ragdoll_character(DOLL, Seed(2));
    let velocity = Vec3::z() * 3.0;
    // Starting a clip runs two ticks, so the twin starts two ticks in, to be in step.
    world.play_clip_from(dead, "run", 0.0);
    world.play_clip_from(twin, "run", 2.0 * TICK);

    let mut twin_before_last_tick = Vec::new();
    for tick in 0..12 {
        twin_before_last_tick = world.bone_positions(twin);
        for character in [dead, twin] {
            world.graph_mut()[character]
                .local_transform_mut()
                .offset(velocity * TICK);
        }
        if tick == 10 {
            world.ragdoll(dead).kill_with(Blast::default());
        }
        world.step(TICK);
    }

    // The corpse has had one step of physics, and is where the animation took its twin.
    let apart = max_distance(
        &drawn_bone_positions(&world, dead),
        &drawn_bone_positions(&world, twin),
    );
    let moved = max_distance(&twin_before_last_tick, &world.bone_positions(twin));
    assert!(apart < 0.01 && moved > 0.06, "{apart} against {moved}");

    let default_mass_kg: f32 = 70.0;
    assert!((momentum(&world).z / default_mass_kg - 3.0).abs() < 0.3);
}

#[test]
fn with_no_gravity_and_no_push_nothing_stirs() {
    // In `coat_rolled.glb`, every bone is rolled by 90 degrees.
    for model in [
        DOLL.into(),
        case_fixture("body.fbx"),
        case_fixture("coat_rolled.glb"),
    ] {
        let mut world = world_without_gravity();
        let character = world.add_passive_ragdoll_character(&model, Seed(1));
        world.stop_clips(character);
        world.run(2);
        let before = world.bone_positions(character);
        world.ragdoll(character).kill_with(Blast::default());
        world.run_until_frozen(character);
        assert_points_within_mm(
            &world.bone_positions(character),
            &before,
            5.0,
            &model.display().to_string(),
        );
    }
}

#[test]
fn a_motionless_victim_falls_before_it_freezes() {
    let mut world = World::with_floor();
    for seed in 1..6 {
        let character = add_predictable_doll(&mut world);
        *world.ragdoll(character).seed = seed;
        world.ragdoll(character).kill_with(Blast::default());
        world.run_until_frozen(character);
        assert!(world.position(character, "Head").y < 0.6, "seed {seed}");
        world.graph_mut().remove_node(character);
    }
}

/// Kills the character, and checks that it stays alive with one problem that has `expected_text`.
#[track_caller]
fn assert_death_is_refused(world: &mut World, character: Handle<Node>, expected_text: &str) {
    world.ragdoll(character).kill();
    world.run(2);

    let ragdoll = world.ragdoll(character);
    assert!(
        matches!(ragdoll.problems(), [only] if only.message.contains(expected_text)),
        "{expected_text}: {:?}",
        ragdoll.problems()
    );
    assert!(ragdoll.state() == RagdollState::Alive && world.count::<Joint>() == 0);
}

#[test]
fn bad_numbers_are_refused_by_name_and_change_nothing() {
    type Spoil = fn(&mut RagdollController);
    let cases: [(Spoil, &str); 10] = [
        (|ragdoll| *ragdoll.mass = 0.0, "Mass is 0"),
        (|ragdoll| *ragdoll.mass = f32::NAN, "Mass is NaN"),
        (
            |ragdoll| ragdoll.death_blast.strength = f32::NAN,
            "Strength is NaN",
        ),
        (|ragdoll| ragdoll.death_blast.strength = 500.0, "0 to 100"),
        (|ragdoll| ragdoll.death_blast.radius = -1.0, "Radius is -1"),
        (
            |ragdoll| ragdoll.death_blast.point.x = f32::INFINITY,
            "Point",
        ),
        (|ragdoll| *ragdoll.time_limit = f32::NAN, "Time Limit"),
        (
            |ragdoll| {
                ragdoll.limbs.push(Limb {
                    radius: f32::NAN,
                    ..Limb::on("Hips")
                })
            },
            "\"Hips\" is wrong: Radius",
        ),
        (
            |ragdoll| ragdoll.limbs.extend(["LeftArm", "RightArm"].map(Limb::on)),
            "not joined",
        ),
        (
            |ragdoll| ragdoll.limbs.extend(["Hips", "Tail"].map(Limb::on)),
            "no bone \"Tail\"",
        ),
    ];

    let mut world = World::with_floor();
    for (spoil, expected_text) in cases {
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        spoil(world.ragdoll(character));
        assert_death_is_refused(&mut world, character, expected_text);
    }

    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.graph_mut()[character]
        .local_transform_mut()
        .set_scale(Vec3::zeros());
    assert_death_is_refused(&mut world, character, "scale is zero");
}

#[test]
fn killing_twice_and_removing_in_mid_fall_are_harmless() {
    let mut world = World::with_floor();
    let node_count = world.node_count();
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    for _ in 0..5 {
        world.ragdoll(character).kill();
        world.ragdoll(character).kill();
        world.run(2);
        assert_eq!(world.count::<Joint>(), JOINT_COUNT);
    }
    world.graph_mut().remove_node(character);
    world.run(2);
    assert_eq!(world.node_count(), node_count);
}

#[test]
fn death_switches_off_the_body_the_state_machine_and_listed_nodes() {
    let mut world = World::with_floor();
    let (character, collider) = add_doll_in_capsule(&mut world, Vec3::zeros());
    let player = find_player(world.graph(), character).unwrap();
    let machine = add_state_machine(&mut world, character, "idle");
    world.graph_mut().link_nodes(machine, character);
    // Any node will do, and `listen` adds one.
    let listed_node = world.listen();
    world.ragdoll(character).switch_off.push(listed_node);

    // Five seconds at 2 m/s take it to Z = 10.
    for _ in 0..300 {
        world.graph_mut()[character]
            .as_rigid_body_mut()
            .set_lin_vel(Vec3::z() * 2.0);
        world.step(TICK);
    }
    assert!(
        (world.graph()[character].global_position().z - 10.0).abs() < 0.1,
        "nothing of the ragdoll is in its way"
    );

    let enabled = |world: &World| {
        [collider, player.to_base(), machine, listed_node]
            .map(|node| world.graph()[node].is_enabled())
    };
    world.ragdoll(character).kill_with(Blast::default());
    world.run_until_frozen(character);
    let corpse = world.bone_positions(character);
    world.run(30);
    assert!(enabled(&world) == [false; 4] && corpse == world.bone_positions(character));
    assert!(
        (10.5..13.0).contains(&world.position(character, "Hips").z),
        "it fell forward from where it was"
    );

    world.ragdoll(character).get_up();
    world.run(90);
    assert_eq!(
        (
            enabled(&world),
            world.graph()[character].as_rigid_body().body_type()
        ),
        ([true; 4], RigidBodyType::Dynamic)
    );
    let position = world.graph()[character].global_position();
    assert!(
        position.z > 10.5 && position.y.abs() < 0.02 && world.position(character, "Head").y > 1.3,
        "{position}"
    );
}

/// The settings with which one ragdoll is thrown at another character.
#[derive(Clone, Copy)]
struct Throw {
    /// Whether falling corpses hit the target while it lives.
    hit_while_alive: bool,
    kill_target: bool,
    /// Whether the thrown ragdoll's limbs hit those of other falling corpses.
    hits_corpses: bool,
}

impl Throw {
    /// Plays the throw in a new world, and returns whether it pushed the target away.
    fn moves_target(self) -> bool {
        let mut world = world_without_gravity();
        let thrown = add_predictable_doll(&mut world);
        let (target, _) = add_doll_in_capsule(&mut world, Vec3::z() * 1.5);
        *world.ragdoll(target).hit_while_alive = self.hit_while_alive;
        *world.ragdoll(thrown).hits_corpses = self.hits_corpses;
        world.hold_clip_at(target, "idle", 0.0);
        *world.ragdoll(target).freeze = Freeze::AfterDelay;

        if self.kill_target {
            world.ragdoll(target).kill_with(Blast::default());
        }
        world
            .ragdoll(thrown)
            .kill_with(uniform_blast(Vec3::z() * 3.0));
        world.run(70);
        world.position(target, "Hips").z > 1.7
    }
}

#[test]
fn limbs_pass_the_living_and_hit_corpses_as_set() {
    let passing_the_living = Throw {
        hit_while_alive: false,
        kill_target: false,
        hits_corpses: true,
    };
    let hitting_the_living = Throw {
        hit_while_alive: true,
        ..passing_the_living
    };
    let hitting_a_corpse = Throw {
        kill_target: true,
        ..passing_the_living
    };
    let passing_a_corpse = Throw {
        hits_corpses: false,
        ..hitting_a_corpse
    };
    let throws = [
        passing_the_living,
        hitting_the_living,
        hitting_a_corpse,
        passing_a_corpse,
    ];
    assert_eq!(throws.map(Throw::moves_target), [false, true, true, false]);
}

#[test]
fn getting_up_reports_the_side_moves_the_character_and_never_jumps() {
    // The doll faces +Z, so a shot towards -Z lays it on its back.
    for (direction, face_up) in [(-1.0, true), (1.0, false)] {
        let mut world = World::with_floor();
        let listener = world.listen();
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        // Variety is how much chance adds to a push.
        *world.ragdoll(character).variety = 0.0;
        let shot = Shot {
            point: world.position(character, "Chest"),
            impulse: Vec3::z() * direction * 120.0,
        };
        world.ragdoll(character).shoot(shot);
        world.run_until_frozen(character);
        let hips = world.position(character, "Hips");
        let mut last = world.vertices(character);

        world.ragdoll(character).get_up();
        for tick in 0..40 {
            world.step(TICK);
            let now = world.vertices(character);
            let jump = max_distance(&last, &now);
            let max_jump = if tick == 0 { 1e-3 } else { 0.2 };
            assert!(jump < max_jump, "tick {tick}: {jump}");
            last = now;
        }

        let heard = heard_changes(&mut world, listener);
        // The first two changes are the fall and the freeze.
        assert_eq!(
            heard[2..],
            [
                RagdollChange::BeganGettingUp { face_up },
                RagdollChange::Revived
            ]
        );
        let node = &world.graph()[character];
        assert!(
            (node.global_position() - Vec3::new(hips.x, 0.0, hips.z)).norm() < 1e-3
                && node.look_vector().z > 0.5
        );
        assert!(world.position(character, "Head").y > 1.3);
    }
}

/// Adds an ordinary dynamic body that has nothing to do with any ragdoll.
fn add_prop(
    world: &mut World,
    position: Vec3,
    shape: ColliderShape,
    velocity: Vec3,
) -> Handle<Node> {
    let collider = ColliderBuilder::new(BaseBuilder::new())
        .with_shape(shape)
        .with_friction(0.6)
        .with_restitution(0.3)
        .build(world.graph_mut());
    let transform = TransformBuilder::new()
        .with_local_position(position)
        .build();
    let base = BaseBuilder::new()
        .with_child(collider)
        .with_local_transform(transform);
    RigidBodyBuilder::new(base)
        .with_lin_vel(velocity)
        .build(world.graph_mut())
        .to_base()
}

struct PropSimulation {
    /// The most internal solver iterations that the scene had in any tick.
    solver_passes: usize,
    /// The position of every prop after every tick.
    positions: Vec<Vec3>,
}

/// Simulates a stack, a sliding crate and a bouncing ball, far from a doll that may die.
fn simulate_props(with_death: bool) -> PropSimulation {
    let mut world = World::with_floor();
    let cube = ColliderShape::cuboid(0.25, 0.25, 0.25);
    let mut props = Vec::new();
    for level in 0..5 {
        let position = Vec3::new(10.0, 0.25 + 0.5 * level as f32, 0.0);
        props.push(add_prop(&mut world, position, cube.clone(), Vec3::zeros()));
    }
    let crate_position = Vec3::new(15.0, 0.25, 0.0);
    props.push(add_prop(&mut world, crate_position, cube, Vec3::z() * 3.0));
    let ball_position = Vec3::new(20.0, 3.0, 0.0);
    let ball = ColliderShape::ball(0.2);
    props.push(add_prop(&mut world, ball_position, ball, Vec3::zeros()));

    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    if with_death {
        world.ragdoll(character).kill();
    }

    let mut positions = Vec::new();
    let mut solver_passes = 0;
    for _ in 0..240 {
        world.step(TICK);
        let parameters = &world.graph().physics.integration_parameters;
        solver_passes = solver_passes.max(parameters.num_internal_pgs_iterations);
        for &prop in &props {
            positions.push(world.graph()[prop].global_position());
        }
    }
    PropSimulation {
        solver_passes,
        positions,
    }
}

#[test]
fn more_solver_passes_do_not_upset_ordinary_bodies() {
    let without_death = simulate_props(false);
    let with_death = simulate_props(true);
    // A fall raises the whole scene's setting from the engine's default to the ragdoll's.
    assert_eq!(
        (without_death.solver_passes, with_death.solver_passes),
        (1, 4)
    );
    let apart = max_distance(&without_death.positions, &with_death.positions);
    assert!(apart < 0.01, "{apart}");
}
