//! VRM's aim, roll and rotation constraints.

use tests::prelude::*;

/// Asserts that the left sleeve's bone points at the elbow, to within 20 mm there.
#[track_caller]
fn assert_sleeve_on_arm(world: &World, character: Handle<Node>, when: &str) {
    let skeleton = world.skeleton(character);
    let pose = skeleton.world_pose(world.graph());
    let bone = |name: &str| pose[skeleton.rig.find(name).unwrap()];
    let upper_arm_length = 0.245;
    let cuff = math::point(&bone("J_Aim_L_Sleeve"), Vec3::x() * upper_arm_length);
    let gap = (cuff - math::position(&bone("LeftForearm"))).norm();
    assert!(gap < 0.02, "the sleeve is {gap} m off {when}");
}

#[test]
fn sleeves_follow_the_arms_in_a_clip_and_a_fall() {
    let mut world = World::with_floor();
    let character = world.character_playing(fault_fixture("aim_sleeves.vrm"), "idle");
    world.add(character, RagdollController::default());
    world.run(30);
    assert_sleeve_on_arm(&world, character, "in idle");

    world.ragdoll(character).kill();
    for _ in 0..10 {
        world.run(8);
        assert_sleeve_on_arm(&world, character, "in a fall");
    }
    world.run_until_frozen(character);
    assert_sleeve_on_arm(&world, character, "on a corpse");
}

#[test]
fn sleeves_follow_the_arms_in_the_engines_own_player() {
    let mut world = World::default();
    let character = world.character(fault_fixture("aim_sleeves.vrm"));
    let clips = world.add_clips_from(character, fault_fixture("walk.vrma"));
    world.hold_clip_at(character, &clips[0], 0.3);
    assert_sleeve_on_arm(&world, character, "in a walk");
}

#[test]
fn sleeves_follow_the_arms_of_a_packed_body() {
    let mut world = World::default();
    let character = world.character_playing(fault_fixture("aim_sleeves.vrm"), "run");
    world.run(2);
    let skeleton = world.skeleton(character);
    world.add_camera(Vec3::new(0.0, 1.7, -100.0), Vec3::z());
    let budget = world.add_budget_packing_after(0.5);
    *world.script::<CrowdBudget>(budget).pack_below_size = 0.06;
    world.wait_until(|world| is_packed(world.graph(), character));

    for _ in 0..4 {
        world.run(25);
        assert!(is_packed(world.graph(), character));
        let pose = skeleton.world_pose(world.graph());
        let direction =
            |name: &str| pose[skeleton.rig.find(name).unwrap()].transform_vector(&Vec3::x());
        assert!(direction("J_Aim_L_Sleeve").angle(&direction("LeftUpperArm")) < 0.02);
    }
}

#[test]
fn roll_and_rotation_take_their_weight_of_the_source_in_any_order() {
    let mut glb = Glb::rig(&Glb::mixamo());
    let hand = glb.index_of("LeftHand");
    let first_added = glb.list("nodes").len();
    for (name, constraint) in [
        (
            "Echo",
            json!({ "rotation": { "source": first_added + 1, "weight": 0.5 } }),
        ),
        (
            "Cuff",
            json!({ "roll": { "source": hand, "rollAxis": "X", "weight": 0.5 } }),
        ),
        ("Copy", json!({ "rotation": { "source": hand } })),
        ("Ring", json!({ "rotation": { "source": first_added + 4 } })),
        ("Rung", json!({ "rotation": { "source": first_added + 3 } })),
    ] {
        let extensions = json!({ "VRMC_node_constraint": { "constraint": constraint } });
        glb.add_node(
            Some("LeftForeArm"),
            json!({ "name": name, "extensions": extensions }),
        );
    }
    // The hand rolls by 1 radian, and is then bent by 0.5.
    let turn = Quat::new(Vec3::z() * 0.5) * Quat::new(Vec3::x());
    glb.clip(
        "turn",
        &[("LeftHand", "rotation", &turn.coords.as_slice().repeat(2))],
    );

    let mut world = World::default();
    let character = world.character_playing(glb.write(world.path("cuffs.vrm")), "turn");
    world.run(30);

    for (name, wanted) in [
        ("Cuff", Quat::new(Vec3::x() * 0.5)),
        ("Echo", Quat::new(Vec3::x() * 0.25)),
        ("Copy", turn),
        ("Ring", Quat::identity()),
    ] {
        let rotation = world.graph()[world.bone(character, name)]
            .local_transform()
            .rotation();
        assert!(
            rotation.angle_to(&wanted) < 0.01,
            "{name} has {:?}",
            **rotation
        );
    }
}
