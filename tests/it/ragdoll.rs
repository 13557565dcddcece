//! Dying and coming back.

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

#[test]
fn twenty_deaths_end_on_the_floor_joined_up_and_all_different() {
    let mut world = World::with_floor();
    let mut corpses: Vec<Vec<Vec3>> = Vec::new();
    for seed in 1..=20 {
        let character = world.mortal(DOLL, seed);
        world.dress(character, &OUTFIT);
        world.play(character, "idle", 0.0, 1.0);
        world.ragdoll(character).kill();
        world.step(TICK);
        Watch::new(&world, character)
            .until_frozen(&mut world, TICK)
            .assert_within(50.0, 15.0, 6.0);
        let heights: Vec<_> = world.vertices(character).iter().map(|v| v.y).collect();
        assert!(
            heights.iter().all(|y| (-0.1..0.9).contains(y)) && heights.iter().any(|&y| y < 0.02),
            "seed {seed}"
        );
        let hips = world.position(character, "Hips");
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
        let character = world.mortal(DOLL, seed);
        world.ragdoll(character).kill();
        world.run_until_frozen(character);
        world.bone_positions(character)
    };
    assert!(corpse(5) == corpse(5) && corpse(5) != corpse(6));
}

#[test]
fn the_living_and_the_frozen_have_no_physics_and_reset_is_exact() {
    let mut world = World::with_floor();
    let (listener, character) = (world.listen(), world.mortal(DOLL, 1));
    world.play(character, "walk", 0.4, 0.0);
    let physics = |world: &World| {
        (
            world.count::<RigidBody>(),
            world.count::<Collider>(),
            world.count::<Joint>(),
        )
    };
    let (before, nodes) = (locals(&world, character), world.node_count());
    assert_eq!(physics(&world), (1, 1, 0));

    world.send(character, RagdollMessage::Kill);
    world.run(1);
    assert_eq!(physics(&world), (15, 15, 13));
    world.run_until_frozen(character);
    assert_eq!((physics(&world), world.node_count()), ((1, 1, 0), nodes));

    // With no clip to overwrite them, only the reset can put the bones back.
    world.stop_clips(character);
    world.send(character, RagdollMessage::Reset);
    world.run(1);
    assert!(locals(&world, character) == before);
    let heard: Vec<_> = world
        .script::<Listener>(listener)
        .ragdoll
        .iter()
        .map(|event| event.change)
        .collect();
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
    let character = plain(&mut world);
    let (nodes, pose) = (world.node_count(), locals(&world, character));
    for round in 0..100 {
        world.ragdoll(character).kill_with(Blast::default());
        world.run(3);
        let hips = world.position(character, "Hips");
        assert!(
            (hips - Vec3::new(round as f32 * 3.0, 0.9, 0.0)).norm() < 0.1,
            "round {round}: {hips}"
        );
        world.run(round % 20);
        world.ragdoll(character).reset();
        world.run(1);
        // A teleport on the very tick of the next death is no momentum.
        world.graph_mut()[character]
            .local_transform_mut()
            .offset(Vec3::x() * 3.0);
    }
    assert!(world.node_count() == nodes && locals(&world, character) == pose);
}

#[test]
fn death_begins_at_the_current_pose_and_keeps_each_limbs_momentum() {
    let mut world = weightless();
    let [dead, twin] = [1, 2].map(|seed| world.mortal(DOLL, seed));
    let speed = Vec3::z() * 3.0;
    world.play(dead, "run", 0.0, 1.0);
    world.play(twin, "run", 2.0 * TICK, 1.0);
    let mut last = Vec::new();
    for tick in 0..12 {
        last = world.bone_positions(twin);
        [dead, twin].into_iter().for_each(|character| {
            _ = world.graph_mut()[character]
                .local_transform_mut()
                .offset(speed * TICK)
        });
        if tick == 10 {
            world.ragdoll(dead).kill_with(Blast::default());
        }
        world.step(TICK);
    }
    // The corpse has had one step of physics, and is where the animation took its twin.
    let drawn = |character| {
        world.skeleton(character).nodes[2..]
            .iter()
            .filter(|&&node| {
                world.graph()[node].cast::<Mesh>().is_none()
                    && world.graph()[node].cast::<AnimationPlayer>().is_none()
            })
            .map(|&node| world.graph()[node].global_position())
            .collect::<Vec<_>>()
    };
    let apart = drawn(dead)
        .iter()
        .zip(drawn(twin))
        .map(|(a, b)| (a - b).norm())
        .fold(0.0, f32::max);
    let moved = last
        .iter()
        .zip(world.bone_positions(twin))
        .map(|(a, b)| (a - b).norm())
        .fold(0.0, f32::max);
    assert!(apart < 0.01 && moved > 0.06, "{apart} against {moved}");
    assert!((momentum(&world).z / 70.0 - 3.0).abs() < 0.3);
}

#[test]
fn with_no_gravity_and_no_push_nothing_stirs() {
    for model in [DOLL.into(), case("body.fbx"), case("coat_rolled.glb")] {
        let mut world = weightless();
        let character = world.mortal(&model, 1);
        world.stop_clips(character);
        world.run(2);
        let before = world.bone_positions(character);
        world.ragdoll(character).kill_with(Blast::default());
        world.run_until_frozen(character);
        assert_same_points(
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
        let character = plain(&mut world);
        *world.ragdoll(character).seed = seed;
        world.ragdoll(character).kill_with(Blast::default());
        world.run_until_frozen(character);
        assert!(world.position(character, "Head").y < 0.6, "seed {seed}");
        world.graph_mut().remove_node(character);
    }
}

#[test]
fn bad_numbers_are_refused_by_name_and_change_nothing() {
    type Setting = fn(&mut RagdollController);
    let cases: [(Setting, &str); 10] = [
        (|r| *r.mass = 0.0, "Mass is 0"),
        (|r| *r.mass = f32::NAN, "Mass is NaN"),
        (|r| r.death_blast.strength = f32::NAN, "Strength is NaN"),
        (|r| r.death_blast.strength = 500.0, "0 to 100"),
        (|r| r.death_blast.radius = -1.0, "Radius is -1"),
        (|r| r.death_blast.point.x = f32::INFINITY, "Point"),
        (|r| *r.time_limit = f32::NAN, "Time Limit"),
        (
            |r| {
                r.limbs.push(Limb {
                    radius: f32::NAN,
                    ..Limb::on("Hips")
                })
            },
            "\"Hips\" is wrong: Radius",
        ),
        (
            |r| r.limbs.extend(["LeftArm", "RightArm"].map(Limb::on)),
            "not joined",
        ),
        (
            |r| r.limbs.extend(["Hips", "Tail"].map(Limb::on)),
            "no bone \"Tail\"",
        ),
    ];
    let mut world = World::with_floor();
    for case in cases.map(Some).into_iter().chain([None]) {
        let character = world.mortal(DOLL, 1);
        match case {
            Some((spoil, _)) => spoil(world.ragdoll(character)),
            None => {
                _ = world.graph_mut()[character]
                    .local_transform_mut()
                    .set_scale(Vec3::zeros())
            }
        }
        world.ragdoll(character).kill();
        world.run(2);
        let (says, ragdoll) = (
            case.map_or("scale is zero", |case| case.1),
            world.ragdoll(character),
        );
        assert!(
            matches!(ragdoll.problems(), [only] if only.message.contains(says)),
            "{says}: {:?}",
            ragdoll.problems()
        );
        assert!(ragdoll.state() == RagdollState::Alive && world.count::<Joint>() == 0);
    }
}

#[test]
fn killing_twice_and_removing_in_mid_fall_are_harmless() {
    let mut world = World::with_floor();
    let nodes = world.node_count();
    let character = world.mortal(DOLL, 1);
    for _ in 0..5 {
        (0..2).for_each(|_| world.ragdoll(character).kill());
        world.run(2);
        assert_eq!(world.count::<Joint>(), 13);
    }
    world.graph_mut().remove_node(character);
    world.run(2);
    assert_eq!(world.node_count(), nodes);
}

#[test]
fn death_switches_off_the_body_the_state_machine_and_listed_nodes() {
    let mut world = World::with_floor();
    let (character, collider) = walker(&mut world, Vec3::zeros());
    let player = find_player(world.graph(), character).unwrap();
    let machine = state_machine(&mut world, character, "idle");
    world.graph_mut().link_nodes(machine, character);
    let agent = world.listen();
    world.ragdoll(character).switch_off.push(agent);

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
        [collider, player.to_base(), machine, agent].map(|node| world.graph()[node].is_enabled())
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
    let at = world.graph()[character].global_position();
    assert!(
        at.z > 10.5 && at.y.abs() < 0.02 && world.position(character, "Head").y > 1.3,
        "{at}"
    );
}

#[test]
fn limbs_pass_the_living_and_hit_corpses_as_set() {
    let moved = |hit_while_alive, kill_target, hits_corpses| {
        let mut world = weightless();
        let (thrown, (target, _)) = (plain(&mut world), walker(&mut world, Vec3::z() * 1.5));
        *world.ragdoll(target).hit_while_alive = hit_while_alive;
        *world.ragdoll(thrown).hits_corpses = hits_corpses;
        world.play(target, "idle", 0.0, 0.0);
        *world.ragdoll(target).freeze = Freeze::AfterDelay;
        if kill_target {
            world.ragdoll(target).kill_with(Blast::default());
        }
        world.ragdoll(thrown).kill_with(push(Vec3::z() * 3.0));
        world.run(70);
        world.position(target, "Hips").z > 1.7
    };
    assert_eq!(
        [
            moved(false, false, true),
            moved(true, false, true),
            moved(false, true, true),
            moved(false, true, false)
        ],
        [false, true, true, false]
    );
}

#[test]
fn getting_up_reports_the_side_moves_the_character_and_never_jumps() {
    for (direction, face_up) in [(-1.0, true), (1.0, false)] {
        let mut world = World::with_floor();
        let (listener, character) = (world.listen(), world.mortal(DOLL, 1));
        *world.ragdoll(character).variety = 0.0;
        let shot = Shot {
            point: world.position(character, "Chest"),
            impulse: Vec3::z() * direction * 120.0,
        };
        world.ragdoll(character).shoot(shot);
        world.run_until_frozen(character);
        let (hips, mut last) = (world.position(character, "Hips"), world.vertices(character));

        world.ragdoll(character).get_up();
        for tick in 0..40 {
            world.step(TICK);
            let now = world.vertices(character);
            let jump = last
                .iter()
                .zip(&now)
                .map(|(a, b)| (a - b).norm())
                .fold(0.0, f32::max);
            assert!(
                jump < if tick == 0 { 1e-3 } else { 0.2 },
                "tick {tick}: {jump}"
            );
            last = now;
        }
        let heard: Vec<_> = world
            .script::<Listener>(listener)
            .ragdoll
            .iter()
            .map(|event| event.change)
            .collect();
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

#[test]
fn more_solver_passes_do_not_upset_ordinary_bodies() {
    let outcome = |with_death: bool| {
        let mut world = World::with_floor();
        let mut add = |at: Vec3, shape, velocity| {
            let collider = ColliderBuilder::new(BaseBuilder::new())
                .with_shape(shape)
                .with_friction(0.6)
                .with_restitution(0.3)
                .build(world.graph_mut());
            let base = BaseBuilder::new()
                .with_child(collider)
                .with_local_transform(TransformBuilder::new().with_local_position(at).build());
            RigidBodyBuilder::new(base)
                .with_lin_vel(velocity)
                .build(world.graph_mut())
        };
        let cube = ColliderShape::cuboid(0.25, 0.25, 0.25);
        // A stack, a sliding crate and a bouncing ball.
        let mut bodies: Vec<_> = (0..5)
            .map(|level| {
                add(
                    Vec3::new(10.0, 0.25 + 0.5 * level as f32, 0.0),
                    cube.clone(),
                    Vec3::zeros(),
                )
            })
            .collect();
        bodies.extend([
            add(Vec3::new(15.0, 0.25, 0.0), cube, Vec3::z() * 3.0),
            add(
                Vec3::new(20.0, 3.0, 0.0),
                ColliderShape::ball(0.2),
                Vec3::zeros(),
            ),
        ]);
        let character = world.mortal(DOLL, 1);
        if with_death {
            world.ragdoll(character).kill();
        }
        let path: Vec<_> = (0..240)
            .flat_map(|_| {
                world.step(TICK);
                bodies
                    .iter()
                    .map(|&body| world.graph()[body].global_position())
                    .collect::<Vec<_>>()
            })
            .collect();
        (
            world
                .graph()
                .physics
                .integration_parameters
                .num_internal_pgs_iterations,
            path,
        )
    };
    let ((plain_passes, plain), (passes, with_death)) = (outcome(false), outcome(true));
    assert_eq!((plain_passes, passes), (1, 4));
    let apart = plain
        .iter()
        .zip(with_death)
        .map(|(a, b)| (a - b).norm())
        .fold(0.0, f32::max);
    assert!(apart < 0.01, "{apart}");
}
