//! Tests what a game ordinarily does to a character, alive or dead: moving, pooling, pausing and
//! copying it, and changing its body.
//!
//! A mortal is a character with a ragdoll, and a passive one has no muscle, so physics alone moves
//! it. A predictable doll is a passive one in its rest pose, with no randomness. A doll in a
//! capsule is a child of a dynamic rigid body. A corpse freezes when its fall ends: it keeps its
//! pose and loses its rigid bodies. `Blast::default()` kills with no push. `add_block` takes a
//! box's centre and half extents.
//!
//! `uniform_blast` gives every limb nearly the same velocity, which it takes in m/s.

use crate::mortals::{
    add_doll_in_capsule, add_predictable_doll, flat_ground, local_bone_transforms, momentum,
    uniform_blast, world_without_gravity,
};
use fyrox::scene::{
    collider::InteractionGroups,
    joint::Joint,
    rigidbody::{RigidBody, RigidBodyType},
};
use tests::{death::*, prelude::*};

/// The mass of every ragdoll in these tests.
const MASS_KILOGRAMS: f32 = 70.0;

fn offset(world: &mut World, node: Handle<Node>, translation: Vec3) {
    world.graph_mut()[node]
        .local_transform_mut()
        .offset(translation);
}

#[test]
fn falls_come_and_go_in_a_scene_with_one_collider() {
    // The stock engine's physics can panic after the number of colliders drops to one.
    for (coordinate, pause) in [(100.0, false), (0.0, false), (-30.0, true), (7.0, true)] {
        let mut world = World::default();
        let position = Vec3::new(coordinate, 0.0, coordinate);
        world.add_block(position, Vec3::new(20.0, 0.5, 20.0), Quat::identity());
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        offset(&mut world, character, position + Vec3::y() * 0.5);
        for round in 0..8 {
            world.ragdoll(character).kill();
            world.run(40);
            *world.graph_mut().physics.enabled = !pause;
            match round % 3 {
                0 => world.ragdoll(character).freeze_now(),
                1 => {
                    world.graph_mut()[character].set_enabled(false);
                }
                _ => world.ragdoll(character).reset(),
            }
            world.run(3);
            *world.graph_mut().physics.enabled = true;
            world.run(1);
            // Only the floor's body is left.
            assert_eq!(world.count::<RigidBody>(), 1, "round {round}");

            world.graph_mut()[character].set_enabled(true);
            world.ragdoll(character).reset();
            world.run(2);
        }
    }
}

#[test]
fn a_jump_in_place_is_no_speed_and_running_still_is() {
    // A jump is a teleport just before the death. The ragdoll must not inherit it as velocity.
    type Jump = fn(&mut World, Handle<Node>);
    let jumps: [Jump; 5] = [
        |_, _| {},
        |world, character| offset(world, character, Vec3::x() * 0.5),
        |world, character| offset(world, character, Vec3::y() * 0.05),
        |world, character| {
            offset(
                world,
                world.graph()[character].children()[0],
                Vec3::x() * 0.2,
            )
        },
        |world, character| {
            world.graph_mut()[character]
                .local_transform_mut()
                .set_rotation(Quat::new(Vec3::y() * 0.4));
        },
    ];
    for (number, jump) in jumps.into_iter().enumerate() {
        // The speed of the run in m/s, and how many ticks before the death the jump comes.
        for (speed, ticks_before) in [(0.0, 0), (0.0, 1), (4.0, 0), (4.0, 1)] {
            let mut world = world_without_gravity();
            let character = add_predictable_doll(&mut world);
            for ticks_left in (0..6).rev() {
                offset(&mut world, character, Vec3::z() * speed * TICK);
                if ticks_left == ticks_before {
                    jump(&mut world, character);
                }
                if ticks_left == 0 {
                    world.ragdoll(character).kill_with(Blast::default());
                }
                world.step(TICK);
            }
            let fastest = crate::mortals::limb_bodies(&world)
                .map(|body| body.lin_vel().norm())
                .fold(0.0, f32::max);
            let velocity = momentum(&world) / MASS_KILOGRAMS;
            assert!(
                (velocity - Vec3::z() * speed).norm() < 0.3 && fastest < speed + 0.5,
                "{number}, {ticks_before}: {velocity} {fastest}"
            );
        }
    }
}

#[test]
fn a_character_that_is_spawned_or_unpooled_and_then_placed_dies_where_it_is_put() {
    for (is_pooled, ticks) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
        let mut world = world_without_gravity();
        let character = world.character(DOLL);
        world.stop_clips(character);
        world.add(character, passive_ragdoll());
        if is_pooled {
            world.run(3);
            world.graph_mut()[character].set_enabled(false);
            world.run(3);
            world.graph_mut()[character].set_enabled(true);
        }
        offset(&mut world, character, Vec3::x() * 0.4);
        world.run(ticks);
        offset(&mut world, character, Vec3::x() * 0.4);
        world.ragdoll(character).kill_with(Blast::default());
        world.run(20);
        assert_eq!(world.ragdoll(character).state(), RagdollState::Falling);
        assert!(
            (world.position(character, "Hips").x - 0.8).abs() < 0.02,
            "{is_pooled}, {ticks}"
        );
    }
}

#[test]
fn a_disabled_character_has_no_bodies_and_falls_on_when_enabled() {
    let mut world = World::with_floor();
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world
        .ragdoll(character)
        .kill_with(uniform_blast(Vec3::new(4.0, 4.0, 0.0)));
    world.run(20);
    let hips = world.position(character, "Hips");
    world.graph_mut()[character].set_enabled(false);
    world.run(2);
    // A ray through where the hips were must reach the floor, which has the only body left.
    let max_distance = 9.0;
    let hit = dollworks::ray::first_solid(
        world.graph(),
        hips + Vec3::y() * 3.0,
        -Vec3::y(),
        max_distance,
        InteractionGroups::default(),
    );
    assert!(hit.unwrap().position.y < 1e-3 && world.count::<RigidBody>() == 1);

    world.graph_mut()[character].set_enabled(true);
    world.run_until_frozen(character);
    assert!(
        world.position(character, "Hips").x > hips.x + 1.5
            && world.position(character, "Head").y < 0.6
    );
}

#[test]
fn no_bodies_outlive_a_character_that_is_removed_around_a_save() {
    for (is_removed_first, ticks) in [(true, 0), (false, 0), (false, 1)] {
        let mut world = World::with_floor();
        let nodes = world.node_count();
        let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
        world.ragdoll(character).kill();
        world.run(5);
        if is_removed_first {
            world.graph_mut().remove_node(character);
        }
        world.save_and_load();
        world.run(ticks);
        if !is_removed_first {
            world.graph_mut().remove_node(character);
        }
        world.wait_for_files();
        world.run(2);
        assert_eq!(world.node_count(), nodes);
    }
}

#[test]
fn a_pause_or_slow_motion_ends_no_fall() {
    type SetPaused = fn(&mut World, bool);
    let pause_methods: [SetPaused; 2] = [
        |world, paused| *world.graph_mut().physics.enabled = !paused,
        |world, paused| {
            world.graph_mut().physics.integration_parameters.dt = paused.then_some(TICK / 200.0)
        },
    ];
    for (number, set_paused) in pause_methods.into_iter().enumerate() {
        for (freeze, ticks) in [
            (Freeze::AtRest, 0),
            (Freeze::AtRest, 5),
            (Freeze::AfterDelay, 5),
        ] {
            let mut world = World::with_floor();
            let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
            *world.ragdoll(character).freeze = freeze;
            world.ragdoll(character).kill();
            world.run(ticks);
            set_paused(&mut world, true);
            world.run(200);
            assert_eq!(
                world.ragdoll(character).state(),
                RagdollState::Falling,
                "{number}"
            );

            set_paused(&mut world, false);
            world.run_until_frozen(character);
            assert!(
                world.position(character, "Head").y < 0.7,
                "{number}, {ticks}"
            );
        }
    }
}

#[test]
fn a_copy_of_a_corpse_comes_back_by_itself() {
    // After 20 ticks the original is still falling, and after 400 it is frozen.
    for (ticks, is_original_removed) in [(20, false), (400, false), (400, true)] {
        let mut world = World::with_floor();
        let (original, collider) = add_doll_in_capsule(&mut world, Vec3::zeros());
        world.hold_clip_at(original, "walk", 0.3);
        let living_pose = local_bone_transforms(&world, original);
        world.ragdoll(original).kill();
        world.run(ticks);
        let twin = world.copy_node(original);
        offset(&mut world, twin, Vec3::x() * 9.0);
        if is_original_removed {
            world.graph_mut().remove_node(original);
        }
        world.ragdoll(twin).reset();
        world.run(200);

        assert!(
            local_bone_transforms(&world, twin) == living_pose,
            "{ticks}"
        );
        assert!(
            world
                .graph()
                .traverse_iter(twin)
                .all(|(_, node)| node.is_enabled())
        );
        assert_eq!(
            world.graph()[twin].as_rigid_body().body_type(),
            RigidBodyType::Dynamic
        );

        if !is_original_removed {
            assert!(
                world.position(original, "Head").y < 0.7 && !world.graph()[collider].is_enabled()
            );

            world.ragdoll(original).reset();
            world.run(2);
            assert!(local_bone_transforms(&world, original) == living_pose);
        }
    }
}

/// Spawns a doll whose ragdoll lists its limbs, as the editor's Make Character command writes them.
/// Its catalog also has the bodies `burly`, `plain` and `small`.
fn with_other_bodies(world: &mut World) -> Handle<Node> {
    let doll = world.copy_file(DOLL, "doll/doll.glb");
    world.copy_file("data/characters/burly/burly.glb", "burly/burly.glb");
    world.copy_file(case_fixture("body.fbx"), "plain/plain.fbx");
    // The bone names of the trunk, and then of the limbs, where `*` stands for each side's letter.
    let mut bones = Glb::humanoid(
        "pelvis,spine_01,spine_02,neck_01,head",
        "clavicle_*,upperarm_*,lowerarm_*,hand_*,thigh_*,calf_*,foot_*",
        ["l", "r"],
    );
    for (_, _, position) in &mut bones {
        *position *= 0.8;
    }
    Glb::rig(&bones).write(world.path("small/small.glb"));
    world.rescan();
    let character = world.character(doll);
    let mut ragdoll = RagdollController::default();
    let mut manager = EquipmentManager::default();
    *ragdoll.limbs = fit_limbs(&world.skeleton(character).rig, MASS_KILOGRAMS).unwrap();
    *ragdoll.seed = 1;
    *manager.folder = world.folder.path().display().to_string();
    world.add(character, ragdoll);
    world.add(character, manager);
    world.settle(character);
    character
}

fn limb_radii_millimetres(world: &World, character: Handle<Node>) -> Vec<f32> {
    let ragdoll = world.graph()[character]
        .try_get_script::<RagdollController>()
        .unwrap();
    ragdoll
        .limb_shapes(world.graph())
        .iter()
        .map(|(_, capsule)| (capsule.radius * 1000.0).round())
        .collect()
}

#[test]
fn another_body_gets_limbs_of_its_own_and_the_first_keeps_those_that_were_set() {
    let mut world = World::with_floor();
    let character = with_other_bodies(&mut world);
    world.ragdoll(character).limbs[0].radius = 0.2;
    // A death and a reset put the edited limbs to use on the first body.
    world.ragdoll(character).kill();
    world.ragdoll(character).reset();
    world.run(2);
    for body in ["burly", "small", "plain"] {
        world.manager(character).set_character(body);
        world.settle(character);
        let fitted = fit_limbs(&world.skeleton(character).rig, MASS_KILOGRAMS).unwrap();
        assert_eq!(
            limb_radii_millimetres(&world, character),
            fitted
                .iter()
                .map(|limb| (limb.radius * 1000.0).round())
                .collect::<Vec<_>>()
        );

        world.ragdoll(character).kill();
        world.run_until_frozen(character);
        world.ragdoll(character).reset();
        world.run(1);
    }
    world.manager(character).set_character("doll");
    world.settle(character);
    assert_eq!(
        (
            limb_radii_millimetres(&world, character)[0],
            world.ragdoll(character).problems()
        ),
        (200.0, &[][..])
    );

    // Limbs that the game edits while another body is in use apply to that body.
    world.manager(character).set_character("burly");
    world.settle(character);
    world.ragdoll(character).limbs[0].radius = 0.25;
    assert_eq!(limb_radii_millimetres(&world, character)[0], 250.0);
}

#[test]
fn the_new_body_of_a_corpse_lies_where_the_old_one_did() {
    let mut world = World::with_floor();
    let character = with_other_bodies(&mut world);
    let listener = world.listen();
    world
        .ragdoll(character)
        .kill_with(uniform_blast(Vec3::new(6.0, 2.0, 0.0)));
    world.run_until_frozen(character);
    for body in ["burly", "small", "plain", "doll"] {
        let [hips, head] = ["Hips", "Head"].map(|bone| world.position(character, bone));
        world.manager(character).set_character(body);
        world.wait_until(|world| {
            assert!(
                world
                    .vertices(character)
                    .iter()
                    .all(|vertex| vertex.y < 1.0 && vertex.x > 2.0),
                "{body} stands"
            );

            world.manager(character).is_ready()
        });
        world.run_until_frozen(character);
        let [new_hips, new_head] = ["Hips", "Head"].map(|bone| world.position(character, bone));
        assert!(
            (new_hips - hips).norm() < 0.25 && (new_head - new_hips).angle(&(head - hips)) < 0.5,
            "{body}: {hips} {new_hips}"
        );
        assert_above(&world, character, flat_ground, body);
    }
    assert!(
        world
            .script::<Listener>(listener)
            .ragdoll
            .iter()
            .all(|event| event.change != RagdollChange::Revived)
    );

    world.stop_clips(character);
    world.ragdoll(character).reset();
    world.run(2);
    assert!(
        world.position(character, "Head").y > 1.3
            && world.position(character, "Hips").xz().norm() < 0.1
            && world.count::<Joint>() == 0
    );
}

#[test]
fn a_corpse_that_has_lost_a_node_is_in_view_after_a_reset() {
    let mut world = World::with_floor();
    let character = world.character(DOLL);
    // Any node will do, and `listen` adds one.
    let trinket = world.listen();
    let hand = world.bone(character, "LeftHand");
    world.graph_mut().link_nodes(trinket, hand);
    world.add(character, RagdollController::default());
    world.dress(character, &OUTFIT);
    world
        .ragdoll(character)
        .kill_with(uniform_blast(Vec3::new(9.0, 4.0, 0.0)));
    world.run_until_frozen(character);
    world.graph_mut().remove_node(trinket);
    world.ragdoll(character).reset();
    world.run(2);
    crate::corpses::assert_not_culled(&world, character);
}
