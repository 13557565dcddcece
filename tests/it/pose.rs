//! Tests of a game's own pose edits, which apply on top of clips and give way to the physics.
//!
//! An edit is queued for one tick. A predictable doll has a ragdoll and stands in its rest pose.

use crate::mortals::{
    add_predictable_doll, add_state_machine, local_bone_transforms, world_without_gravity,
};
use dollworks::pose;
use tests::prelude::*;

/// Queues an edit for the next tick that rotates the head about the X axis.
fn nod(world: &mut World, character: Handle<Node>, radians: f32) {
    let edit = move |pose: &mut pose::Pose| {
        pose.turn(pose.find("Head")?, Quat::new(Vec3::x() * radians));
        Ok(())
    };
    pose::edit(world.graph_mut(), character, edit).unwrap();
}

/// The world rotation of the head, as it is drawn.
fn head_rotation(world: &World, character: Handle<Node>) -> Quat {
    math::rotation(&world.graph()[world.bone(character, "Head")].global_transform())
}

/// Checks that the character's head is rotated about X by `radians` from its unedited twin's.
#[track_caller]
fn assert_nodded(world: &World, character: Handle<Node>, twin: Handle<Node>, radians: f32) {
    let difference =
        (head_rotation(world, character) * head_rotation(world, twin).inverse()).scaled_axis();
    assert!(
        (difference - Vec3::x() * radians).norm() < 1e-3,
        "{difference:?}"
    );
}

/// Starts or stops a character's animation by one of the means that a game has.
type Animate = fn(&mut World, Handle<Node>);

/// A new world with one doll in it, animated by `animate`.
fn animated_doll(animate: Animate) -> (World, Handle<Node>) {
    let mut world = World::default();
    let character = world.character(DOLL);
    animate(&mut world, character);
    world.run(2);
    (world, character)
}

#[test]
fn an_edit_lies_on_top_of_any_animation_and_leaves_no_trace() {
    // No clip, the engine's player, and a state machine under the character or outside it.
    let sources: [Animate; 4] = [
        |world, character| world.stop_clips(character),
        |world, character| world.play_clip_from(character, "run", 0.0),
        |world, character| {
            let machine = add_state_machine(world, character, "run");
            world.graph_mut().link_nodes(machine, character);
        },
        |world, character| {
            add_state_machine(world, character, "run");
        },
    ];
    for (index, animate) in sources.into_iter().enumerate() {
        // Each doll has an engine of its own, so that their clips start on the same tick.
        let (mut world, character) = animated_doll(animate);
        let (mut twin_world, twin) = animated_doll(animate);
        let node_count = world.node_count();
        let start = head_rotation(&twin_world, twin);

        for tick in 0..20 {
            // Edits add up within a tick, and never from one tick to the next.
            nod(&mut world, character, 0.25);
            nod(&mut world, character, 0.25);
            world.run(1);
            twin_world.run(1);
            let difference = (head_rotation(&world, character)
                * head_rotation(&twin_world, twin).inverse())
            .scaled_axis();
            assert!(
                (difference - Vec3::x() * 0.5).norm() < 1e-3,
                "source {index}, tick {tick}: {difference:?}"
            );
        }
        // As a control, the twin has moved under every source but the first, which has no clip.
        assert_eq!(
            start.angle_to(&head_rotation(&twin_world, twin)) > 0.01,
            index > 0,
            "source {index}"
        );

        // One tick with no edit leaves the two dolls the same.
        world.run(1);
        twin_world.run(1);
        assert!(
            world.vertices(character) == twin_world.vertices(twin),
            "source {index}"
        );
        assert_eq!(world.node_count(), node_count);
    }
}

#[test]
fn an_edit_does_not_pile_up_when_the_clip_stops_or_starts() {
    let mut world = World::default();
    let character = world.character(DOLL);
    let twin = world.character(DOLL);
    for tick in 0..30 {
        for doll in [character, twin] {
            let player = find_player(world.graph(), doll).unwrap();
            let clips = world.graph_mut()[player].animations_mut();
            // The clip changes every third tick. There is no clip "none", so it stops them all.
            let clip = find_clip(clips, ["walk", "none", "run"][tick / 3 % 3]).unwrap_or_default();
            play_only(clips, clip);
        }
        nod(&mut world, character, 0.4);
        world.run(1);
        assert_nodded(&world, character, twin, 0.4);
    }
}

#[test]
fn a_head_faces_its_target_whatever_its_axes_and_the_characters_place() {
    let target = Vec3::new(4.0, 3.0, 1.0);
    // The bones of `coat_rolled.glb` are each rolled by 90 degrees.
    for (model, scale) in [
        (DOLL.into(), Vec3::repeat(1.0)),
        (case_fixture("body.fbx"), Vec3::new(-2.0, 2.0, 2.0)),
        (case_fixture("coat_rolled.glb"), Vec3::repeat(0.5)),
    ] {
        let mut world = World::default();
        let character = world.character(&model);
        world.stop_clips(character);
        world.graph_mut()[character]
            .local_transform_mut()
            .set_rotation(Quat::new(Vec3::y()))
            .set_scale(scale);
        world.run(1);

        // A nose: a point that starts straight ahead of the head.
        let bone = world.bone(character, "Head");
        let ahead = world.position(character, "Head") + Quat::new(Vec3::y()) * Vec3::z();
        let local_nose = math::point(
            &math::inverse(&world.graph()[bone].global_transform()),
            ahead,
        );

        let look = move |pose: &mut pose::Pose| {
            let head = pose.find("Head")?;
            pose.turn(
                head,
                math::arc(pose.facing(head), target - pose.position(head)),
            );
            Ok(())
        };
        pose::edit(world.graph_mut(), character, look).unwrap();
        world.run(1);

        let head = world.position(character, "Head");
        let nose = math::point(&world.graph()[bone].global_transform(), local_nose);
        assert!((nose - head).angle(&(target - head)) < 0.01, "{model:?}");
    }
}

#[test]
fn a_save_or_a_copy_in_mid_edit_goes_back_to_the_pose_before_it() {
    let mut world = World::default();
    let character = add_predictable_doll(&mut world);
    let rest = local_bone_transforms(&world, character);
    let node_count = world.node_count();
    nod(&mut world, character, 0.5);
    world.run(1);
    assert!(local_bone_transforms(&world, character) != rest);
    world.save_and_load();
    // An edit adds a helper node, which goes again once it has put the pose back.
    world.wait_until(|world| world.node_count() == node_count);
    assert!(local_bone_transforms(&world, character) == rest);

    let root = world.graph().get_root();
    nod(&mut world, character, 0.5);
    world.run(1);
    let source = world.scene_mut().clone();
    let preserve_handles = false;
    let (copy, _) = source.graph.copy_node(
        character,
        world.graph_mut(),
        preserve_handles,
        &mut |_, _| true,
        &mut |_, _| {},
        &mut |_, _, _| {},
    );
    world.graph_mut().link_nodes(copy, root);
    world.run(2);
    assert!(
        local_bone_transforms(&world, copy) == rest
            && local_bone_transforms(&world, character) == rest
    );
}

#[test]
fn death_keeps_the_edited_pose_a_corpse_takes_no_edit_and_a_reset_drops_it() {
    let mut world = world_without_gravity();
    let character = add_predictable_doll(&mut world);
    let twin = add_predictable_doll(&mut world);
    world.place(twin, Vec3::x() * 5.0);
    let rest = local_bone_transforms(&world, character);
    let model = world.skeleton(character).root();

    for tick in 0..90 {
        // Every other edit is addressed to the model's node, under the one with the controller.
        nod(&mut world, [character, model][tick % 2], 0.3);
        if tick == 4 {
            world.ragdoll(character).kill_with(Blast::default());
        }
        world.run(1);
        assert_nodded(&world, character, twin, 0.3);
    }
    assert_eq!(world.ragdoll(character).state(), RagdollState::Frozen);

    world.ragdoll(character).reset();
    world.run(1);
    assert!(local_bone_transforms(&world, character) == rest);
}

#[test]
fn getting_up_blends_into_the_edited_animation() {
    let mut world = World::with_floor();
    // A passive ragdoll has no muscle.
    let character = world.add_passive_ragdoll_character(DOLL, Seed(1));
    world.hold_clip_at(character, "idle", 0.0);
    let standing = head_rotation(&world, character);
    world.ragdoll(character).kill();
    world.run_until_frozen(character);

    world.ragdoll(character).get_up();
    let mut last = head_rotation(&world, character);
    // Getting up takes 0.6 s by default, which is 36 ticks.
    for tick in 0..45 {
        let facing = math::rotation(&world.graph()[character].global_transform());
        let edit = move |pose: &mut pose::Pose| {
            let head = pose.find("Head")?;
            let mut local = pose.local(head);
            local.rotation *= Quat::new(Vec3::y() * 0.8);
            pose.set_local(head, local);
            Ok(())
        };
        pose::edit(world.graph_mut(), character, edit).unwrap();
        world.run(1);

        let current = head_rotation(&world, character);
        let step = last.angle_to(&current);
        last = current;
        assert!(step < 0.25, "tick {tick}: {step}");
        if tick == 44 {
            assert!(last.angle_to(&(facing * standing * Quat::new(Vec3::y() * 0.8))) < 0.01);
        }
    }
}

#[test]
fn a_bad_edit_is_logged_once_and_spoils_nothing() {
    let _log = hold_log();
    let mut world = World::with_floor();
    let character = add_predictable_doll(&mut world);
    // All tests share one log, so a unique name picks out the lines of this one.
    world.graph_mut()[character].set_name("Editor4711");
    let rest = world.vertices(character);
    for _ in 0..5 {
        nod(&mut world, character, f32::NAN);
        pose::edit(world.graph_mut(), character, |pose| {
            pose.find("Haed").map(drop)
        })
        .unwrap();
        world.run(1);
        assert!(world.vertices(character) == rest);
    }

    let lines = log_lines_with("Editor4711");
    let [first, second] = &lines[..] else {
        panic!("{lines:?}")
    };
    assert!(
        first.contains("nearest names are Head") && second.contains("not a number"),
        "{lines:?}"
    );

    // A floor stands for a node with no bones.
    let floor = world.add_floor(1.0);
    for (node, expected_text) in [(floor, "no bones"), (Handle::NONE, "no longer exists")] {
        assert!(
            pose::edit(world.graph_mut(), node, |_| Ok(()))
                .unwrap_err()
                .message
                .contains(expected_text)
        );
    }
}

#[test]
fn an_edit_goes_on_through_a_change_of_body() {
    let mut world = World::default();
    let character = world.character(DOLL);
    let twin = world.character(DOLL);
    world.dress(character, &OUTFIT);
    world.dress(twin, &OUTFIT);

    for name in ["burly", "doll"] {
        world.manager(character).set_character(name);
        world.manager(twin).set_character(name);
        world.wait_until(|world| {
            nod(world, character, 0.4);
            world.manager(character).is_ready() && world.manager(twin).is_ready()
        });

        world.hold_clip_at(character, "idle", 0.0);
        world.hold_clip_at(twin, "idle", 0.0);
        nod(&mut world, character, 0.4);
        world.run(1);
        assert_nodded(&world, character, twin, 0.4);
    }
}
