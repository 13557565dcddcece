//! Tests `BoneAttachment`, which holds a node on a bone of a character.
//!
//! That character is the attachment's host. A mortal is a character with a ragdoll, and a passive
//! one has no muscle, so physics alone moves it.

use tests::prelude::*;

/// Attaches a triangle to the host's bone. Its first corner is at its origin, and its second is a
/// metre away.
fn attach_sword(world: &mut World, host: Handle<Node>, bone: &str) -> Handle<Node> {
    let sword = world.spawn(Glb::triangle().write(world.path("sword.glb")));
    world.add(sword, BoneAttachment::new(host, bone));
    world.run(1);
    sword
}

#[test]
fn it_is_life_size_under_a_scaled_armature_and_keeps_its_offset() {
    let mut world = World::default();
    // This model's bones are in centimetres, under an armature scaled by 0.01.
    let host = world.character(case_fixture("coat_cm.glb"));
    let sword = attach_sword(&mut world, host, "LeftForeArm");
    *world.script::<BoneAttachment>(sword).position = Vec3::y() * 0.25;
    world.run(1);
    let corners = world.vertices(sword);
    assert!(((corners[1] - corners[0]).norm() - 1.0).abs() < 1e-4);
    assert!(((corners[0] - world.position(host, "LeftForeArm")).norm() - 0.25).abs() < 1e-4);
}

#[test]
fn it_is_never_a_frame_behind() {
    let mut world = World::with_floor();
    let host = world.add_passive_ragdoll_character(DOLL, Seed(1));
    // The host runs, moves and dies fast enough that a lag of one tick would show.
    let start_seconds = 0.0;
    let speed = 3.0;
    world.play_clip_at_speed(host, "run", start_seconds, speed);
    let sword = attach_sword(&mut world, host, "RightHand");
    for tick in 0..60 {
        world.graph_mut()[host]
            .local_transform_mut()
            .offset(Vec3::x() * 10.0 * TICK);
        if tick == 30 {
            world.ragdoll(host).kill();
        }
        world.run(1);
        assert!((world.vertices(sword)[0] - world.position(host, "RightHand")).norm() < 1e-4);
    }
}

#[test]
fn a_rider_keeps_its_own_animation_bones_and_life() {
    let mut world = World::with_floor();
    let mount = world.add_passive_ragdoll_character(DOLL, Seed(1));
    let rider = world.add_passive_ragdoll_character(DOLL, Seed(2));
    let bones = world.skeleton(mount).nodes.len();
    world.add(rider, BoneAttachment::new(mount, "Head"));
    // The number is the time in the clip to start from, in seconds.
    world.play_clip_from(rider, "run", 0.0);
    assert_eq!(world.skeleton(mount).nodes.len(), bones);

    world.ragdoll(mount).kill();
    world.run_until_frozen(mount);
    let foot = world.position(rider, "LeftFoot");
    world.run(10);
    assert!(
        (world.position(rider, "LeftFoot") - foot).norm() > 0.05,
        "the rider still runs"
    );
    assert!((world.graph()[rider].global_position() - world.position(mount, "Head")).norm() < 1e-4);
}

#[test]
fn it_survives_saving_and_lets_go_in_place() {
    let mut world = World::default();
    let host = world.character(DOLL);
    world.hold_clip_at(host, "walk", 0.3);
    let sword = attach_sword(&mut world, host, "left_hand");
    let held = world.vertices(sword);
    let nodes = world.node_count();
    world.save_and_load();
    world.run(3);
    assert_points_within_mm(&world.vertices(sword), &held, 0.1, "loaded");
    assert_eq!(world.node_count(), nodes);

    world.script::<BoneAttachment>(sword).detach();
    world.run(1);
    world.hold_clip_at(host, "run", 0.1);
    assert_points_within_mm(&world.vertices(sword), &held, 0.1, "let go");
    // Letting go removes the one helper node that held the sword on the bone.
    assert_eq!(world.node_count(), nodes - 1);
}

#[test]
fn a_wrong_bone_is_named() {
    let mut world = World::default();
    let host = world.character(DOLL);
    let sword = attach_sword(&mut world, host, "RihgtHand");
    assert!(
        world.script::<BoneAttachment>(sword).problems()[0]
            .message
            .contains("nearest names are RightHand")
    );
}
