//! Tests clips that come from a separate file and are retargeted onto a body.
//!
//! The host is the body that plays them, and the source is a reference that the engine plays from
//! the clip's file. `blender_vertices` returns the vertices that Blender has recorded for a
//! fixture, at 0.5 s of the body's clip.
//!
//! `Glb::clip` adds a clip of one second, with two keys for each channel. `Glb::humanoid` takes the
//! names of the trunk's bones, those of the limbs' bones, and the two sides that replace `*`.

use tests::prelude::*;

/// How far the elbow is from the shoulder joint in `Glb::mixamo`, in metres along X.
const FOREARM_OFFSET: f32 = 0.28;

/// Spawns `body` with a `ClipPlayer` that takes its clips from `file` and plays `clip`.
fn with_clips(
    world: &mut World,
    body: std::path::PathBuf,
    file: std::path::PathBuf,
    clip: &str,
) -> Handle<Node> {
    let host = world.character(body);
    let file = world.load_model(file).unwrap();
    let mut player = ClipPlayer::default();
    *player.fade = 0.0;
    player.files.push(Some(file));
    player.play(clip);
    world.add(host, player);
    world.run(2);
    host
}

/// Has a `ClipPlayer` show a clip at `seconds`, which it reaches in one tick and then holds.
fn hold_at(world: &mut World, host: Handle<Node>, clip: &str, seconds: f32) {
    let player = world.script::<ClipPlayer>(host);
    *player.fade = 0.0;
    player.play(clip);
    *player.speed = seconds / TICK;
    world.run(1);
    *world.script::<ClipPlayer>(host).speed = 0.0;
    world.run(1);
}

/// Writes the body with its animations removed, and returns the path.
fn without_clips(world: &World, mut body: Glb) -> std::path::PathBuf {
    body.list("animations").clear();
    body.write(world.path("hero.glb"))
}

#[test]
fn an_fbx_clip_plays_on_a_gltf_body_and_brings_no_nodes() {
    let mut world = World::default();
    let body = without_clips(
        &world,
        Glb::read(case_fixture("body.glb")).renamed(|bone| format!("mixamorig:{bone}")),
    );
    // A file's only clip is named after what follows the `@`.
    let file = world.copy_file(case_fixture("body.fbx"), "hero@stretch.fbx");
    let plain = world.character(&body);
    let host = with_clips(&mut world, body, file, "stretch");
    world.run(20);
    assert_points_within_mm(
        &world.vertices(host),
        &blender_vertices("body"),
        1.0,
        "retargeted",
    );

    // `Pose` is the helper node under a model that applies its clips and pose edits.
    let count = |node| world.graph().traverse_iter(node).count();
    assert_eq!(
        count(host),
        count(plain) + 2,
        "only an animation player and the Pose node are added"
    );

    world.save_and_load();
    world.run(20);
    assert_points_within_mm(
        &world.vertices(host),
        &blender_vertices("body"),
        1.0,
        "loaded",
    );
}

#[test]
fn a_clip_for_another_humanoid_points_the_limbs_the_same_way() {
    let mut world = World::default();
    let unreal = Glb::humanoid(
        "pelvis,spine_01,spine_02,spine_03,neck_01,head",
        "clavicle_*,upperarm_*,lowerarm_*,hand_*,thigh_*,calf_*,foot_*",
        ["l", "r"],
    );
    let body = Glb::rig(&unreal).write(world.path("hero.glb"));
    let host = with_clips(&mut world, body, DOLL.into(), "run");
    let source = world.character(DOLL);
    // A rider's feet are off the floor. Near it, the legs bend to keep the soles on it.
    for (clip, time, limb_count) in [
        ("ride", 0.2, 4),
        ("run", 0.0, 2),
        ("run", 0.2, 2),
        ("run", 0.4, 2),
    ] {
        hold_at(&mut world, host, clip, time);
        world.hold_clip_at(source, clip, time);
        for [from, to] in [
            ["LeftUpperArm", "LeftForearm"],
            ["RightForearm", "RightHand"],
            ["LeftThigh", "LeftShin"],
            ["RightShin", "RightFoot"],
        ]
        .into_iter()
        .take(limb_count)
        {
            let [retargeted, original] = [host, source]
                .map(|character| world.position(character, to) - world.position(character, from));
            assert!(
                retargeted.angle(&original).to_degrees() < 2.0,
                "{from} at {time}"
            );
        }
    }
    // `Glb::humanoid` rests its hips at 0.95 m.
    assert!((world.position(host, "Hips").y - 0.95).abs() < 0.15);
}

#[test]
fn a_wrong_name_or_file_is_named() {
    let mut world = World::default();
    let host = with_clips(&mut world, DOLL.into(), case_fixture("coat.glb"), "dance");
    let problems = world.script::<ClipPlayer>(host).problems();
    assert!(problems[0].subject.ends_with("coat.glb") && problems[0].message.contains("no clips"));
    assert!(
        problems[1]
            .message
            .contains("no clip \"dance\". Choose from idle, walk, run")
    );
}

#[test]
fn a_fast_clip_at_24_frames_a_second_keeps_its_extremes() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo());
    let body = glb.write(world.path("hero.glb"));
    let times: Vec<_> = (0..=24).map(|frame| frame as f32 / 24.0).collect();
    // The arm is level on even frames, and raised by a radian on odd ones.
    let rotations: Vec<_> = (0..=24)
        .map(|frame| Quat::new(Vec3::z() * (frame % 2) as f32))
        .flat_map(|rotation| [rotation.i, rotation.j, rotation.k, rotation.w])
        .collect();
    let sampler = json!({ "input": glb.floats(1, &times), "output": glb.floats(4, &rotations) });
    let channel =
        json!({ "sampler": 0, "target": { "node": glb.index_of("LeftArm"), "path": "rotation" } });
    glb.push(
        "animations",
        json!({ "name": "flap", "samplers": [sampler], "channels": [channel] }),
    );
    let file = glb.write(world.path("flap.glb"));

    let source = world.character(&file);
    let host = with_clips(&mut world, body, file, "flap");
    hold_at(&mut world, host, "flap", 3.0 / 24.0);
    world.hold_clip_at(source, "flap", 3.0 / 24.0);
    // The hand rests at 1.43 m, and the clip has raised it.
    assert!(world.position(host, "LeftHand").y > 1.8);
    assert_points_within_mm(
        &world.vertices(host),
        &world.vertices(source),
        1.0,
        "on a key",
    );
}

/// Returns two quaternion keys as eight numbers: no rotation, then `radians` about Z.
fn rotation_keys(radians: f32) -> Vec<f32> {
    [Quat::identity(), Quat::new(Vec3::z() * radians)]
        .iter()
        .flat_map(|rotation| [rotation.i, rotation.j, rotation.k, rotation.w])
        .collect()
}

#[test]
fn a_clip_for_the_same_rig_keeps_its_moves_scales_and_blend_shapes() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo()).with_shape("Smile", Vec3::z() * 0.3);
    let mesh = glb.mesh(&[Vec3::zeros(), Vec3::x(), Vec3::y()]);
    glb.add_node(Some("RightHand"), json!({ "name": "Sword", "mesh": mesh }));
    let body = glb.write(world.path("hero.glb"));
    glb.clip(
        "all",
        &[
            ("Armature", "translation", &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
            ("Hips", "rotation", &rotation_keys(0.4)),
            (
                "LeftForeArm",
                "translation",
                &[FOREARM_OFFSET, 0.0, 0.0, 0.5, 0.1, 0.0],
            ),
            ("Head", "scale", &[1.0, 1.0, 1.0, 3.0, 2.0, 1.0]),
            ("Sword", "rotation", &rotation_keys(1.0)),
            ("Skin", "weights", &[0.0, 1.0]),
        ],
    );
    let file = glb.write(world.path("all.glb"));
    let source = world.character(&file);
    let host = with_clips(&mut world, body, file, "all");
    hold_at(&mut world, host, "all", 0.7);
    world.hold_clip_at(source, "all", 0.7);
    assert_points_within_mm(
        &world.vertices(host),
        &world.vertices(source),
        0.01,
        "a copy",
    );
    assert!(
        (world.position(host, "Armature").z - 0.7).abs() < 1e-4,
        "root motion stays on the root"
    );
}

#[test]
fn on_another_build_a_bone_slides_from_its_own_place() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo());
    let mut wide = Glb::mixamo();
    for (_, _, position) in &mut wide {
        position.x *= 1.5;
    }
    let body = Glb::rig(&wide).write(world.path("hero.glb"));
    glb.clip(
        "reach",
        &[(
            "LeftForeArm",
            "translation",
            &[FOREARM_OFFSET, 0.0, 0.0, 0.48, 0.0, 0.0],
        )],
    );
    let file = glb.write(world.path("reach.glb"));
    let host = with_clips(&mut world, body, file, "reach");
    hold_at(&mut world, host, "reach", 0.5);
    // The elbow rests at X = 0.48 before widening. Halfway through, the clip has slid it by 0.1 m.
    assert!((world.position(host, "LeftForeArm").x - (0.48 * 1.5 + 0.1)).abs() < 1e-4);
}

#[test]
fn an_overlay_moves_only_its_own_bones() {
    let unreal = Glb::humanoid(
        "pelvis,spine_01,spine_02,spine_03,neck_01,head",
        "clavicle_*,upperarm_*,lowerarm_*,hand_*,thigh_*,calf_*,foot_*",
        ["l", "r"],
    );
    for bones in [Glb::mixamo(), unreal] {
        let mut world = World::default();
        let mut glb = Glb::rig(&Glb::mixamo());
        glb.clip(
            "wave",
            &[
                ("LeftArm", "rotation", &rotation_keys(1.0)),
                ("RightLeg", "rotation", &rotation_keys(0.0)),
            ],
        );
        let body = Glb::rig(&bones).write(world.path("hero.glb"));
        let file = glb.write(world.path("wave.glb"));
        let host = with_clips(&mut world, body, file, "wave");
        let clips = world.graph()[find_player(world.graph(), host).unwrap()].animations();
        // The leg's track never leaves the rest pose, so only the arm's is kept.
        let keyed: Vec<_> = clips
            .iter()
            .flat_map(|clip| clip.track_bindings().values())
            .map(|track| track.target())
            .collect();
        assert_eq!(keyed, [world.bone(host, "LeftUpperArm")]);
    }
}

#[test]
fn a_file_with_no_mesh_still_holds_the_bones_that_it_rests_in_a_pose() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo());
    let body = glb.write(world.path("hero.glb"));
    // `[4..]` is the second key. The right arm rests in that rotation, and the clip holds it there.
    glb.node("RightArm")["rotation"] = rotation_keys(1.0)[4..].into();
    glb.clip(
        "wave",
        &[
            ("LeftArm", "rotation", &rotation_keys(1.0)),
            ("RightArm", "rotation", &rotation_keys(1.0)[4..].repeat(2)),
        ],
    );
    let source = world.character(glb.write(world.path("whole.glb")));
    // The clip's file loses its mesh, and with it the bind pose.
    *glb.node("Skin") = json!({});
    let file = glb.write(world.path("wave.glb"));
    let host = with_clips(&mut world, body, file, "wave");
    hold_at(&mut world, host, "wave", 0.5);
    world.hold_clip_at(source, "wave", 0.5);
    assert_points_within_mm(&world.vertices(host), &world.vertices(source), 0.01, "held");
}

#[test]
fn the_next_clip_does_not_keep_what_the_last_one_moved() {
    let mut world = World::default();
    let files = [("wave", "LeftArm"), ("kick", "RightUpLeg")].map(|(name, bone)| {
        let mut glb = Glb::rig(&Glb::mixamo());
        glb.clip(name, &[(bone, "rotation", &rotation_keys(1.0))]);
        glb.write(world.path(&format!("{name}.glb")))
    });
    let body = Glb::rig(&Glb::mixamo()).write(world.path("hero.glb"));
    let kick = world.load_model(&files[1]).unwrap();
    let host = with_clips(&mut world, body, files[0].clone(), "wave");
    world.run(30);
    assert!(world.position(host, "LeftHand").y > 1.6);

    world.script::<ClipPlayer>(host).files.push(Some(kick));
    world.script::<ClipPlayer>(host).play("kick");
    world.run(3);
    // `Glb::mixamo` rests its hands at 1.43 m.
    assert!((world.position(host, "LeftHand").y - 1.43).abs() < 1e-4);
}
