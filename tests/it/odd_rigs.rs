//! Retargeting to rigs that are odd in one way. `plain.glb` is the same body with nothing odd.

use tests::prelude::*;

/// Asserts that a body stays near the plain one throughout a second of a library clip.
#[track_caller]
fn assert_plays_like_plain(file: &str, clip: &str, millimetres: f32) {
    let mut world = World::default();
    let [odd, plain] =
        [file, "plain.glb"].map(|file| world.character_playing(fault_fixture(file), clip));
    for _ in 0..6 {
        world.run(10);
        assert_points_within_mm(
            &world.vertices(odd),
            &world.vertices(plain),
            millimetres,
            clip,
        );
    }
}

#[test]
fn mirrored_limbs_play_as_plain_ones_do() {
    for clip in ["idle", "run"] {
        assert_plays_like_plain("mirrored.glb", clip, 10.0);
    }
}

#[test]
fn mirrored_limbs_walk_and_fall_as_plain_ones_do() {
    let mut world = World::with_floor();
    let [mirrored, plain] =
        ["mirrored.glb", "plain.glb"].map(|file| world.character(fault_fixture(file)));
    for character in [mirrored, plain] {
        world.add(character, player_in_step());
        world.add(character, Locomotion::default());
    }
    for tick in 0..90 {
        for character in [mirrored, plain] {
            world.place(character, Vec3::z() * tick as f32 * TICK);
        }
        world.run(1);
    }
    assert_points_within_mm(
        &world.vertices(mirrored),
        &world.vertices(plain),
        10.0,
        "walking",
    );

    world.add(mirrored, RagdollController::default());
    world.run(1);
    let standing = world.vertices(mirrored);
    world.ragdoll(mirrored).kill();
    world.run(1);
    assert_points_within_mm(
        &world.vertices(mirrored),
        &standing,
        100.0,
        "starting to fall",
    );
    world.run_until_frozen(mirrored);
    let (min, max) = math::bounds(world.vertices(mirrored));
    assert!(
        min.y > -0.05 && max.y < 0.6,
        "it lies from {} to {}",
        min.y,
        max.y
    );
}

#[test]
fn knees_beside_straight_legs_leave_the_legs_straight() {
    assert_plays_like_plain("knees_off.glb", "idle", 30.0);
}

#[test]
fn a_knee_that_is_too_high_leaves_the_feet_where_they_stand() {
    let mut world = World::default();
    let character = world.character_playing(fault_fixture("knee_3cm.glb"), "loot");
    // The clip lifts the heels, so it is the balls of the feet that stay.
    let feet = |world: &World| ["ball_l", "ball_r"].map(|foot| world.position(character, foot));
    world.run(2);
    let standing = feet(&world);
    for _ in 0..90 {
        world.run(1);
        let drift = max_pairwise_gap(&feet(&world), &standing);
        assert!(drift < 0.02, "a foot has moved by {drift} m");
    }
}

/// The least distance from the left forearm's axis of the skin at the wrist.
fn wrist_radius(world: &World, character: Handle<Node>) -> f32 {
    let wrist = world.position(character, "hand_l");
    let axis = (wrist - world.position(character, "lowerarm_l")).normalize();
    let offsets = world
        .vertices(character)
        .into_iter()
        .map(|vertex| vertex - wrist);
    offsets
        .filter(|offset| offset.dot(&axis).abs() < 0.02 && offset.norm() < 0.1)
        .map(|offset| math::perpendicular_part(offset, axis).norm())
        .fold(f32::MAX, f32::min)
}

#[test]
fn a_twist_bone_takes_its_share_of_a_roll_beside_the_chain_or_in_it() {
    let beside = Glb::read(fault_fixture("twist_leaf.glb"));
    let mut in_chain = beside.clone();
    let [twist, hand] = ["lowerarm_twist_01_l", "hand_l"].map(|name| in_chain.index_of(name));
    in_chain.node("lowerarm_l")["children"] = json!([twist]);
    in_chain.node("hand_l")["translation"] = json!([0.11, 0, 0]);
    in_chain.node("lowerarm_twist_01_l")["children"] = json!([hand]);
    in_chain.node("lowerarm_twist_01_l")["name"] = "lowerarm02_l".into();

    for glb in [beside, in_chain] {
        let mut world = World::default();
        let character = world.character(glb.write(world.path("arms.glb")));
        let clips = world.add_clips_from(character, fault_fixture("roll_clip.glb"));
        world.hold_clip_at(character, &clips[0], 0.0);
        let at_rest = wrist_radius(&world, character);
        world.hold_clip_at(character, &clips[0], 0.999);
        let kept = wrist_radius(&world, character) / at_rest;
        assert!(kept >= 0.8, "the wrist keeps {kept} of its radius");
    }
}

#[test]
fn names_that_mean_other_bones_in_the_clips_file_give_way_to_roles() {
    // Here `leftLowerLeg` is the thigh, and in the clip it is the shin.
    let renamed = Glb::read(fault_fixture("plain.glb")).renamed(|name| {
        match name {
            "thigh_l" => "leftLowerLeg",
            "calf_l" => "leftKnee",
            "thigh_r" => "rightLowerLeg",
            "calf_r" => "rightKnee",
            other => other,
        }
        .into()
    });
    let mut world = World::default();
    let bodies = [
        renamed.write(world.path("renamed.glb")),
        fault_fixture("plain.glb"),
    ]
    .map(|file| {
        let character = world.character(file);
        let clips = world.add_clips_from(character, fault_fixture("walk_clip.glb"));
        world.hold_clip_at(character, &clips[0], 0.1);
        world.vertices(character)
    });
    assert_points_within_mm(&bodies[0], &bodies[1], 10.0, "walking");
}

#[test]
fn a_body_that_clips_would_fold_is_a_problem_and_stays_as_it_is() {
    let mut bones = Glb::mixamo();
    for (name, _, position) in &mut bones {
        if name == "LeftForeArm" {
            position.x = 1.2;
        }
    }
    let mut world = World::default();
    let file = Glb::rig(&bones).write(world.path("folded.glb"));
    let playing = world.character_playing(&file, "run");
    let resting = world.character(&file);
    world.run(20);

    let problems = world.script::<ClipPlayer>(playing).problems();
    assert!(
        problems[0].message.contains("\"LeftForeArm\" points back"),
        "{problems:?}"
    );
    assert_points_within_mm(
        &world.vertices(playing),
        &world.vertices(resting),
        0.1,
        "refused",
    );
}

#[test]
fn a_bone_whose_whole_name_is_a_prefix_matches_its_namesake_under_another_parent() {
    let with_bone_under = |parent: &str| {
        let mut bones = Glb::mixamo();
        bones.push((String::new(), parent.into(), Vec3::new(0.0, 1.3, -0.3)));
        for (name, parent, _) in &mut bones {
            name.insert_str(0, "mixamorig:");
            if !parent.is_empty() {
                parent.insert_str(0, "mixamorig:");
            }
        }
        Glb::rig(&bones)
    };
    let mut world = World::default();
    let host = world.character(with_bone_under("Spine2").write(world.path("host.glb")));
    let part = world
        .load_model(with_bone_under("Hips").write(world.path("part.glb")))
        .unwrap();
    let host = world.skeleton(host);

    let (_, fit) = wear(
        world.graph_mut(),
        &host,
        &part,
        "part",
        &FitOptions::default(),
    )
    .unwrap();

    let matched = fit.matching.host_bone(fit.part.find("mixamorig:").unwrap());
    assert_eq!(matched, host.rig.find("mixamorig:").ok());
}

#[test]
fn a_body_whose_ankles_are_in_its_toes_stands_upright() {
    let mut bones = Glb::mixamo();
    for (name, _, position) in &mut bones {
        if name.ends_with("Foot") {
            position.z = 0.55;
        } else if ["LeftLeg", "RightLeg"].contains(&name.as_str()) {
            position.y = 0.12;
        }
    }
    let mut world = World::default();
    let character =
        world.character_playing(Glb::rig(&bones).write(world.path("boots.glb")), "idle");
    world.run(20);

    let [head, knee, ankle] =
        ["Head", "LeftShin", "LeftFoot"].map(|bone| world.position(character, bone));
    assert!(
        (head - Vec3::y() * 1.6).norm() < 0.1,
        "the head is at {head:?}"
    );
    assert!(
        knee.z.abs() < 0.15 && (ankle.y - 0.06).abs() < 0.05 && ankle.z > 0.4,
        "{knee:?}, {ankle:?}"
    );
}

#[test]
fn a_walk_that_starts_far_along_its_way_plays_at_the_character() {
    let mut glb = Glb::read(fault_fixture("walk_clip.glb"));
    let roots = std::mem::replace(&mut glb.json["scenes"][0]["nodes"], json!([]));
    glb.add_node(None, json!({ "name": "Take", "children": roots }));
    let times = glb.floats(1, &[0.0]);
    let far = glb.floats(3, &[0.0, 0.0, 3.0]);
    let target = json!({ "node": glb.index_of("Take"), "path": "translation" });
    let walk = &mut glb.json["animations"][0];
    let sampler = walk["samplers"].as_array().unwrap().len();
    walk["samplers"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "input": times, "output": far }));
    walk["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "sampler": sampler, "target": target }));

    let mut world = World::with_floor();
    let character = world.character(fault_fixture("plain.glb"));
    let mut player = ClipPlayer::default();
    player
        .files
        .push(world.load_model(glb.write(world.path("Walking.glb"))).ok());
    world.add(character, player);
    world.add(character, Locomotion::default());
    world
        .script::<Locomotion>(character)
        .set_velocity(Some(Vec3::z()));
    world.run(60);

    assert!(
        world
            .script::<Locomotion>(character)
            .clips()
            .any(|(_, clip)| clip == "Walking")
    );
    assert!(world.position(character, "Hips").z.abs() < 0.1);
}
