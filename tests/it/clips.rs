//! Clips from files of their own.

use tests::prelude::*;

fn with_clips(
    world: &mut World,
    body: std::path::PathBuf,
    file: std::path::PathBuf,
    clip: &str,
) -> Handle<Node> {
    let (host, file) = (world.character(body), world.load_model(file).unwrap());
    let mut player = ClipPlayer::default();
    player.files.push(Some(file));
    player.play(clip);
    world.add(host, player);
    world.run(2);
    host
}

fn without_clips(world: &World, mut body: Glb) -> std::path::PathBuf {
    body.list("animations").clear();
    body.write(world.path("hero.glb"))
}

#[test]
fn an_fbx_clip_plays_on_a_gltf_body_and_brings_no_nodes() {
    let mut world = World::default();
    let body = without_clips(&world, Glb::read(case("body.glb")).renamed(|bone| format!("mixamorig:{bone}")));
    let file = world.copy(case("body.fbx"), "hero@stretch.fbx");
    let plain = world.character(&body);
    let host = with_clips(&mut world, body, file, "stretch");
    world.run(20);
    assert_same_points(&world.vertices(host), &expected("body"), 1.0, "retargeted");
    let count = |node| world.graph().traverse_iter(node).count();
    assert_eq!(count(host), count(plain) + 1, "only a player is added");

    world.save_and_load();
    world.run(20);
    assert_same_points(&world.vertices(host), &expected("body"), 1.0, "loaded");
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
    let (host, source) = (with_clips(&mut world, body, DOLL.into(), "run"), world.character(DOLL));
    for time in [0.0, 0.2, 0.4] {
        [host, source].into_iter().for_each(|character| world.play(character, "run", time, 0.0));
        for [from, to] in [
            ["LeftUpperArm", "LeftForearm"],
            ["RightForearm", "RightHand"],
            ["LeftThigh", "LeftShin"],
            ["RightShin", "RightFoot"],
        ] {
            let [a, b] = [host, source]
                .map(|character| world.position(character, to) - world.position(character, from));
            assert!(a.angle(&b).to_degrees() < 2.0, "{from} at {time}");
        }
        assert!((world.position(host, "Hips").y - 0.95).abs() < 0.15);
    }
}

#[test]
fn a_wrong_name_or_file_is_named() {
    let mut world = World::default();
    let host = with_clips(&mut world, DOLL.into(), case("coat.glb"), "dance");
    let problems = world.script::<ClipPlayer>(host).problems();
    assert!(problems[0].subject.ends_with("coat.glb") && problems[0].message.contains("no clips"));
    assert!(problems[1].message.contains("no clip \"dance\". Choose from idle, walk, run"));
}

#[test]
fn a_fast_clip_at_24_frames_a_second_keeps_its_extremes() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo());
    let body = glb.write(world.path("hero.glb"));
    let times: Vec<_> = (0..=24).map(|frame| frame as f32 / 24.0).collect();
    let turns = (0..=24).map(|frame| Quat::new(Vec3::z() * (frame % 2) as f32));
    let turns: Vec<_> = turns.flat_map(|turn| [turn.i, turn.j, turn.k, turn.w]).collect();
    let sampler = json!({ "input": glb.floats(1, &times), "output": glb.floats(4, &turns) });
    let channel = json!({ "sampler": 0, "target": { "node": glb.index_of("LeftArm"), "path": "rotation" } });
    glb.push("animations", json!({ "name": "flap", "samplers": [sampler], "channels": [channel] }));
    let file = glb.write(world.path("flap.glb"));

    let (source, host) = (world.character(&file), with_clips(&mut world, body, file, "flap"));
    [host, source].into_iter().for_each(|character| world.play(character, "flap", 3.0 / 24.0, 0.0));
    assert!(world.position(host, "LeftHand").y > 1.8);
    assert_same_points(&world.vertices(host), &world.vertices(source), 1.0, "on a key");
}
