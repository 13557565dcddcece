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
    let feet = |world: &World| ["foot_l", "foot_r"].map(|foot| world.position(character, foot));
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
fn scratch() {
    for f in ["plain.glb", "knee_3cm.glb", "aim_sleeves.vrm"] {
        let mut world = World::default();
        let character = world.character_playing(fault_fixture(f), "loot");
        for _ in 0..8 {
            world.run(8);
            println!(
                "{f} {:?} {:?}",
                world.position(character, "LeftFoot"),
                world.position(character, "RightFoot")
            );
        }
        world.script::<ClipPlayer>(character).play("idle");
        world.add_camera(Vec3::new(0.0, 1.7, -100.0), Vec3::z());
        let budget = world.add_budget_packing_after(0.5);
        *world.script::<CrowdBudget>(budget).pack_below_size = 0.06;
        for _ in 0..4 {
            world.run(100);
            println!("{}", is_packed(world.graph(), character));
        }
    }
}
