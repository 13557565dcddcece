//! Tests on other people's rigs. The files are not ours to ship, so the tests are skipped where
//! `build.rs` does not find their folder.
//!
//! A role is a bone's place in a humanoid, such as the left thigh. A part is a skinned model, such
//! as a coat, that is bound to the skeleton of a character, its host. A passive ragdoll has no
//! muscle, so physics alone moves it.

use std::path::Path;
use tests::{death::*, prelude::*, wardrobe::third_party_rig};

/// The expected bone names for each role, keyed by the path of the humanoid in the rigs folder.
fn humanoids() -> serde_json::Map<String, serde_json::Value> {
    serde_json::from_slice(&std::fs::read(third_party_rig("humanoids.json")).unwrap()).unwrap()
}

/// Each file's path, triangle count and size in metres with Y up, as Blender 4.5 imports it with
/// no clip.
const IN_BLENDER: &[(&str, usize, [f32; 3])] = &[
    (
        "gdquest-mannequin/mannequiny-0.3.0.glb",
        13932,
        [1.334, 1.507, 0.658],
    ),
    ("kaykit-adventurers/Knight.glb", 6952, [2.689, 2.467, 2.577]),
    ("kaykit-adventurers/Mage.glb", 5683, [2.426, 2.716, 2.271]),
    (
        "kenney-animated/characterLargeMale.fbx",
        1772,
        [3.069, 3.083, 0.563],
    ),
    (
        "kenney-animated/characterMedium.fbx",
        1604,
        [3.619, 3.765, 1.048],
    ),
    ("khronos/CesiumMan.glb", 4672, [0.312, 1.507, 1.138]),
    ("khronos/Fox.glb", 576, [25.185, 79.029, 154.720]),
    ("khronos/RiggedFigure.glb", 256, [1.179, 1.450, 0.326]),
    ("khronos/RiggedSimple.glb", 188, [2.000, 9.150, 2.000]),
    (
        "mesh2motion-horse/horse-animations.glb",
        3414,
        [0.642, 2.035, 3.267],
    ),
    (
        "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
        13743,
        [1.944, 1.829, 0.370],
    ),
    (
        "quaternius-classic-fbx/Animated Woman.fbx",
        1908,
        [1.630, 5.208, 1.084],
    ),
    (
        "quaternius-classic-fbx/Male_Casual.fbx",
        1854,
        [1.426, 4.827, 0.823],
    ),
    (
        "quaternius-universal-fbx/Male_Peasant_Body.fbx",
        3856,
        [0.747, 0.637, 0.310],
    ),
    (
        "quaternius-universal-fbx/Male_Peasant_Legs.fbx",
        1112,
        [0.423, 0.651, 0.229],
    ),
    (
        "quaternius-universal-fbx/Superhero_Male_FullBody.fbx",
        14318,
        [1.859, 1.820, 0.291],
    ),
    (
        "quaternius-universal-gltf/Female_Peasant_Body.gltf",
        2188,
        [0.344, 0.531, 0.276],
    ),
    (
        "quaternius-universal-gltf/Hair_Long.gltf",
        2906,
        [0.245, 0.276, 0.270],
    ),
    (
        "quaternius-universal-gltf/Male_Peasant_Body.gltf",
        3856,
        [0.747, 0.637, 0.310],
    ),
    (
        "quaternius-universal-gltf/Male_Peasant_Feet.gltf",
        2588,
        [0.351, 0.452, 0.330],
    ),
    (
        "quaternius-universal-gltf/Male_Peasant_Legs.gltf",
        1112,
        [0.423, 0.651, 0.229],
    ),
    (
        "quaternius-universal-gltf/Male_Ranger_Arms.gltf",
        4928,
        [1.799, 0.164, 0.160],
    ),
    (
        "quaternius-universal-gltf/Male_Ranger_Head_Hood.gltf",
        2136,
        [0.303, 0.340, 0.335],
    ),
    (
        "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
        14318,
        [1.859, 1.820, 0.291],
    ),
];

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn every_model_loads_whole_at_blenders_size_with_its_textures() {
    let mut world = World::default();
    for &(name, triangles, size) in IN_BLENDER {
        let model = world.spawn(third_party_rig(name));
        let bounds =
            fyrox::core::math::aabb::AxisAlignedBoundingBox::from_points(&world.vertices(model));
        assert_eq!(world.triangles(model), triangles, "{name}");
        let expected_size = Vec3::from(size);
        let loaded_size = bounds.max - bounds.min;
        assert!(
            (loaded_size - expected_size).amax() < 0.005 * expected_size.max(),
            "{name}: {loaded_size}"
        );

        if name.contains("universal-gltf") || name.contains("kaykit") || name.contains("Superhero")
        {
            let mut surfaces = world
                .drawn_meshes(model)
                .into_iter()
                .flat_map(Mesh::surfaces);
            assert!(
                surfaces.all(|surface| surface
                    .material()
                    .data_ref()
                    .texture("diffuseTexture")
                    .is_some()),
                "{name}"
            );
        }
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn the_humanoid_map_agrees_with_the_labels() {
    let mut world = World::default();
    for (file, labels) in humanoids() {
        let model = world.spawn(third_party_rig(&file));
        let rig = world.skeleton(model).rig;
        for (role, label) in labels.as_object().unwrap() {
            let found = match role.as_str() {
                "spine" => {
                    json!(
                        rig.humanoid
                            .spine()
                            .iter()
                            .map(|&bone| &rig.bones[bone].name)
                            .collect::<Vec<_>>()
                    )
                }
                role => json!(
                    rig.humanoid
                        .bone(role.replace('_', "").parse().unwrap())
                        .map(|bone| &rig.bones[bone].name)
                ),
            };
            assert_eq!(&found, label, "{file}: {role}");
        }
    }

    let others = [
        ("khronos/CesiumMan.glb", true),
        ("khronos/RiggedFigure.glb", true),
        ("khronos/RiggedSimple.glb", false),
        ("khronos/Fox.glb", false),
        ("mesh2motion-horse/horse-animations.glb", false),
    ];
    for (file, is_humanoid) in others {
        let model = world.spawn(third_party_rig(file));
        assert_eq!(
            world.skeleton(model).rig.humanoid.is_complete(),
            is_humanoid,
            "{file}"
        );
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn outfits_follow_their_body_across_formats() {
    let mut world = World::with_floor();
    let file = |format: &str, name: &str| {
        third_party_rig(&format!("quaternius-universal-{format}/{name}.{format}"))
    };
    let library = world
        .load_model(third_party_rig(
            "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
        ))
        .unwrap();

    let mut hosts = Vec::new();
    for format in ["gltf", "fbx"] {
        let host = world.character(file(format, "Superhero_Male_FullBody"));
        let skeleton = world.skeleton(host);
        // The two files face opposite ways. Undoing the stance, which is the body's orientation in
        // its file, makes both face +Z.
        let facing = skeleton.rig.humanoid.stance(&skeleton.rig).unwrap();
        world.graph_mut()[host]
            .local_transform_mut()
            .set_rotation(facing.inverse());
        add_clips(world.graph_mut(), &skeleton, &library, Path::new("library")).unwrap();
        world.hold_clip_at(host, "Sprint_Loop", 0.2);
        hosts.push(host);
    }
    assert!(
        world.position(hosts[0], "LeftHand").x.abs() < 0.5,
        "it has left the T-pose"
    );

    for name in ["Male_Peasant_Body", "Male_Peasant_Legs"] {
        let mut parts = Vec::new();
        for &host in &hosts {
            for format in ["gltf", "fbx"] {
                parts.push(world.add_shared_part(host, file(format, name)));
            }
        }
        // No vertex of the part is more than 15 cm from the body.
        assert!(
            max_gap_to_nearest(&world.vertices(parts[0]), &world.vertices(hosts[0])) < 0.15,
            "{name}"
        );
        for part in &parts[1..] {
            assert_points_within_mm(&world.vertices(*part), &world.vertices(parts[0]), 5.0, name);
        }
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn every_humanoid_falls_and_lies_down() {
    for file in humanoids().keys() {
        for seed in 1..=3 {
            let mut world = World::default();
            let character = world.add_passive_ragdoll_character(third_party_rig(file), Seed(seed));
            let highest_bone = world
                .bone_positions(character)
                .iter()
                .map(|position| position.y)
                .fold(f32::MIN, f32::max);
            let floor = world
                .vertices(character)
                .iter()
                .map(|vertex| vertex.y)
                .fold(f32::MAX, f32::min);
            let height = highest_bone - floor;
            // A floor whose top is at the model's lowest vertex.
            world.add_block(
                Vec3::y() * (floor - 1.0),
                Vec3::new(100.0, 1.0, 100.0),
                Quat::identity(),
            );
            world.run(2);

            world.ragdoll(character).kill();
            world.step(TICK);
            // `Watch` measures the fall until the corpse comes to rest and freezes.
            let figures = Watch::new(&world, character).until_frozen(&mut world, TICK);
            // The gap in a joint and the stretch of a bone are in millimetres. These rigs differ in
            // size, so the gap may be 30 mm for each metre of height.
            assert!(
                figures.gap < 30.0 * height && figures.bone_stretch < 1.0 && figures.seconds < 10.0,
                "{file}, seed {seed}: {figures:?}"
            );
            assert!(
                ["Hips", "Head"]
                    .iter()
                    .all(|bone| world.position(character, bone).y - floor < 0.45 * height),
                "{file}, seed {seed}"
            );
            let ground_height_at = |_: Vec3| floor;
            assert_above(&world, character, ground_height_at, file);
        }
    }
}

/// The names of the clips in the character's animation player, in order.
fn clip_names(world: &World, character: Handle<Node>) -> Vec<String> {
    let player = find_player(world.graph(), character).unwrap();
    world.graph()[player]
        .animations()
        .iter()
        .map(|clip| clip.name().into())
        .collect()
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_bodys_own_clips_from_a_second_copy_play_the_same() {
    for file in [
        "kaykit-adventurers/Knight.glb",
        "quaternius-classic-fbx/Male_Casual.fbx",
        "khronos/Fox.glb",
        "khronos/CesiumMan.glb",
    ] {
        let mut world = World::default();
        let path = world.copy_file(third_party_rig(file), &file.replace('/', "_"));
        let source = world.character(third_party_rig(file));
        let host = world.character(third_party_rig(file));
        let copy = world.load_model(&path).unwrap();
        let skeleton = world.skeleton(host);
        let added = add_clips(world.graph_mut(), &skeleton, &copy, &path).unwrap();

        // The added clips come last in the host's list. Every fourth is compared.
        let host_clips = clip_names(&world, host);
        let copied_clips = &host_clips[host_clips.len() - added.len()..];
        let source_clips = clip_names(&world, source);
        assert!(
            !copied_clips.is_empty() && !source_clips.is_empty(),
            "{file} has no clips to compare"
        );
        for (copied, original) in copied_clips.iter().zip(source_clips).step_by(4) {
            world.hold_clip_at(host, copied, 0.3);
            world.hold_clip_at(source, &original, 0.3);
            assert_points_within_mm(
                &world.vertices(host),
                &world.vertices(source),
                0.1,
                &format!("{original} of {file}"),
            );
        }
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_death_starts_from_a_clip_whose_files_were_still_loading_when_the_body_was_spawned() {
    let mut world = World::with_floor();
    let hero = world.character(third_party_rig(
        "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
    ));
    let mut clips = ClipPlayer::default();
    for file in [
        "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
        "kaykit-adventurers/Knight.glb",
    ] {
        let resources = &world.executor.resource_manager;
        clips
            .files
            .push(dollworks::import::request(resources, &third_party_rig(file)).ok());
    }
    world.add(hero, clips);
    world.add(hero, RagdollController::default());
    world.wait_until(|world| world.script::<ClipPlayer>(hero).is_ready());
    world.script::<ClipPlayer>(hero).play("get_up_back");
    world.run(30);
    let before = world.bone_positions(hero);

    world.ragdoll(hero).kill();
    world.run(1);

    let jump = max_pairwise_gap(&before, &world.bone_positions(hero));
    // The body lies, so its T-pose is over a metre away.
    assert!(jump < 0.25, "a bone jumped {jump} m");
}
