//! Loads the small files of `fixtures/faults`, each of which has one fault that downloaded
//! characters have. Their colours are tested in `pixels/`.
//!
//! A part is a skinned model, such as a coat, that is bound to the skeleton of a character, its
//! host. `blender_vertices` returns the vertices that Blender has recorded for a fixture, at 0.5 s
//! of the body's clip. A role is a bone's place in a humanoid, such as the left thigh.

use crate::{binding::spawn_in_blender_pose, import::bound_texture};
use fyrox::scene::mesh::surface::Surface;
use tests::{death::Watch, prelude::*};

/// Asserts that the model's vertices are within 5 mm of those in the fixture `<points>.xyz`.
#[track_caller]
fn assert_vertices_match(world: &World, model: Handle<Node>, points: &str) {
    assert_points_within_mm(
        &world.vertices(model),
        &read_points(fault_fixture(&format!("{points}.xyz"))),
        5.0,
        points,
    );
}

/// Returns the name of the bone that has each role, or "none" where no bone has it.
fn bone_names(world: &World, character: Handle<Node>, roles: &[Role]) -> Vec<String> {
    let rig = world.skeleton(character).rig;
    roles
        .iter()
        .map(|&role| {
            rig.humanoid
                .bone(role)
                .map_or("none".into(), |bone| rig.bones[bone].name.clone())
        })
        .collect()
}

/// Kills the character, and asserts that it ends in one piece with its hips and head down.
#[track_caller]
pub fn assert_falls(world: &mut World, character: Handle<Node>) {
    world.ragdoll(character).kill();
    world.step(TICK);
    assert_eq!(world.ragdoll(character).problems(), []);

    // A `Watch` measures the joints throughout the fall: their gaps, and how far they overbend.
    Watch::new(world, character)
        .until_frozen(world, TICK)
        .assert_whole();
    assert!(
        ["Hips", "Head"]
            .iter()
            .all(|bone| world.position(character, bone).y < 0.6)
    );
}

#[test]
fn a_body_with_no_arms_loads_and_is_no_humanoid() {
    let mut world = World::default();
    let body = world.character(fault_fixture("armless_body.glb"));
    world.run(1);
    assert_vertices_match(&world, body, "armless_body.glb");
    assert!(
        world
            .skeleton(body)
            .rig
            .humanoid
            .incomplete_reason()
            .unwrap()
            .contains("LeftUpperArm")
    );
}

#[test]
fn a_body_that_faces_along_x_has_its_sides_and_falls() {
    let mut world = World::with_floor();
    let body =
        world.add_passive_ragdoll_character(fault_fixture("metarig_sideways_body.glb"), Seed(1));
    let roles = [
        Role::LeftThigh,
        Role::RightThigh,
        Role::LeftHand,
        Role::Hips,
        Role::Neck,
        Role::Head,
    ];
    assert_eq!(
        bone_names(&world, body, &roles),
        [
            "thigh.L",
            "thigh.R",
            "hand.L",
            "spine",
            "spine.004",
            "spine.005"
        ]
    );

    let rig = world.skeleton(body).rig;
    // The stance is the body's orientation, which turns +Z to the way that it faces.
    assert!((rig.humanoid.stance(&rig).unwrap() * Vec3::z()).x.abs() > 0.999);
    assert_falls(&mut world, body);
}

#[test]
fn a_robot_with_no_hands_falls() {
    let mut world = World::with_floor();
    let body =
        world.add_passive_ragdoll_character(fault_fixture("robot_skinned_body.glb"), Seed(1));
    assert_eq!(
        bone_names(&world, body, &[Role::LeftForearm, Role::LeftHand]),
        ["LeftForeArm", "none"]
    );
    assert_falls(&mut world, body);
}

#[test]
fn a_body_with_japanese_names_wears_the_coat() {
    let mut world = World::default();
    let host = world.character(fault_fixture("names_mmd_body.glb"));
    let clips = world.load_model(case_fixture("body.glb")).unwrap();
    assert_eq!(
        bone_names(&world, host, &[Role::LeftClavicle, Role::RightToes]),
        ["左肩", "右つま先"]
    );

    let skeleton = world.skeleton(host);
    add_clips(
        world.graph_mut(),
        &skeleton,
        &clips,
        &case_fixture("body.glb"),
    )
    .unwrap();
    world.hold_clip_at(host, "body", 0.5);
    let coat = world.add_shared_part(host, case_fixture("coat.glb"));
    assert_points_within_mm(
        &world.vertices(coat),
        &blender_vertices("coat.glb"),
        5.0,
        "coat",
    );
}

#[test]
fn a_caps_bone_is_not_a_tails_bone() {
    let mut world = World::default();
    // The body and the cap each have a bone named `Bone`: a tail on one, and a piece of the cap on
    // the other.
    let host = world.character(fault_fixture("namesake_body.glb"));
    let cap = world.add_shared_part(host, fault_fixture("namesake_cap.glb"));
    assert_vertices_match(&world, cap, "namesake_cap.glb");

    let model = world.load_model(fault_fixture("namesake_cap.glb")).unwrap();
    let fit = plan_fit(
        &world.skeleton(host).rig,
        &model,
        "cap",
        &FitOptions::default(),
    )
    .unwrap();
    // `fit.scale` is the host's size over the cap's, and `fit.part` is the cap's rig.
    assert_eq!(
        (
            fit.scale,
            fit.unmatched_bones()
                .map(|bone| &*fit.part.bones[bone].name)
                .collect()
        ),
        (1.0, vec!["Bone"])
    );
}

#[test]
fn a_file_with_two_rigs_says_which_is_used() {
    // This lock keeps other tests from switching the log off.
    let _log = hold_log();
    // All tests share one log, so the 4711 in the file names picks out the lines of this one.
    let mut flat = Glb::read(fault_fixture("two_rigs.glb"));
    // As in many FBX files, the meshes are beside the bones and not under them.
    for (mesh, armature) in [("A", "Armature"), ("B", "Armature.001")] {
        let mesh = flat.index_of(mesh);
        flat.node(armature)["children"]
            .as_array_mut()
            .unwrap()
            .retain(|child| *child != mesh);
        flat.json["scenes"][0]["nodes"]
            .as_array_mut()
            .unwrap()
            .push(mesh.into());
    }
    for (glb, name) in [
        (Glb::read(fault_fixture("two_rigs.glb")), "pair-4711.glb"),
        (flat, "flat-4711.glb"),
    ] {
        let mut world = World::default();
        let host = world.character(glb.write(world.path(name)));
        assert!(world.skeleton(host).rig.humanoid.is_complete());
        assert_eq!(
            world.graph()[world.graph()[world.bone(host, "Hips")].parent()].name(),
            "Armature"
        );
        assert_eq!(
            log_lines_with(&format!("{name}: it holds 2 rigs. \"Armature\" is used")).len(),
            1
        );
    }
}

#[test]
fn bones_with_no_weights_do_not_count_towards_the_limit() {
    let mut world = World::default();
    let body = world.character(fault_fixture("rigify_human_body.glb"));
    world.run(1);
    assert_vertices_match(&world, body, "rigify_human_rest");

    let rig = world.skeleton(body).rig;
    // The file's skin lists 706 joints, far over the limit of 255, but only 31 move a vertex. A
    // bone's `weight` is the sum of its skin weights.
    assert!(rig.joints().count() >= 706);
    assert_eq!(
        rig.bones.iter().filter(|bone| bone.weight > 0.0).count(),
        31
    );
}

#[test]
fn only_the_default_scene_is_loaded() {
    let mut world = World::default();
    let [body, cube] = ["scenes_body.glb", "second_scene_selected.glb"]
        .map(|file| world.spawn(fault_fixture(file)));
    world.run(1);
    assert_vertices_match(&world, body, "scenes_body.glb");
    // A cube has two triangles on each of its six faces.
    assert_eq!(world.triangles(cube), 12);
}

#[test]
fn a_clip_starts_at_its_first_key() {
    let mut world = World::default();
    let body = spawn_in_blender_pose(&mut world, fault_fixture("latestart_body.glb"));
    assert_vertices_match(&world, body, "latestart_body.glb");

    let clips = world.graph()[find_player(world.graph(), body).unwrap()].animations();
    assert!(clips.iter().all(|clip| (clip.length() - 1.0).abs() < 1e-4));
}

/// Returns the volume that a closed surface encloses. It is negative if the surface is inside out.
fn surface_volume(world: &World, mesh: &Mesh, surface: &Surface) -> f32 {
    let positions = world_vertices(world.graph(), mesh, surface);
    let data = surface.data();
    let data = data.data_ref();
    let corners = data
        .geometry_buffer
        .iter()
        .map(|triangle| triangle.0.map(|index| positions[index as usize]));
    corners.map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0).sum()
}

/// Sums the signed volumes of all the surfaces that are drawn at or under `root`.
fn signed_volume(world: &World, root: Handle<Node>) -> f32 {
    world
        .drawn_meshes(root)
        .into_iter()
        .flat_map(|mesh| {
            mesh.surfaces()
                .iter()
                .map(move |surface| surface_volume(world, mesh, surface))
        })
        .sum()
}

#[test]
fn a_mirrored_object_is_not_inside_out() {
    let mut world = World::default();
    let mut skinned = Glb::read(fault_fixture("green_body.glb"));
    skinned.node("Armature")["scale"] = json!([-1, 1, 1]);
    let files = [
        fault_fixture("mirrored_pad.glb"),
        fault_fixture("green_body.glb"),
        skinned.write(world.path("mirrored.glb")),
    ];
    let models = files.map(|file| world.spawn(file));
    world.run(1);
    let [pad, plain, mirrored] = models.map(|model| signed_volume(&world, model));
    // The pad is a box of 0.2 by 0.1 by 0.2 m.
    assert!((pad - 0.004).abs() < 1e-4, "{pad}");
    assert!(
        plain > 0.0 && (mirrored - plain).abs() < 1e-4,
        "{mirrored} for {plain}"
    );
}

#[test]
fn every_encoding_gives_the_same_body() {
    for kind in ["green", "specgloss", "unlit", "gltfpack", "webp", "draco"] {
        let mut world = World::default();
        let body = world.character(fault_fixture(&format!("{kind}_body.glb")));
        world.run(1);
        assert_vertices_match(&world, body, "plain_body.glb");
        assert!(world.skeleton(body).rig.humanoid.is_complete(), "{kind}");
    }
}

#[test]
fn a_meshopt_body_plays_and_wears_the_coat() {
    let mut world = World::default();
    let body = spawn_in_blender_pose(&mut world, fault_fixture("meshopt_body.glb"));
    assert_points_within_mm(
        &world.vertices(body),
        &blender_vertices("body"),
        5.0,
        "body",
    );

    let coat = world.add_shared_part(body, case_fixture("coat.glb"));
    assert_points_within_mm(
        &world.vertices(coat),
        &blender_vertices("coat.glb"),
        5.0,
        "coat",
    );
}

#[test]
fn a_texture_is_found_in_another_letter_case() {
    let mut world = World::default();
    let model = world.spawn(fault_fixture("texture_case.fbx"));
    let halves = image::open(fault_fixture("halves.png")).unwrap();
    assert!(
        bound_texture(&world, model, "diffuseTexture")
            .unwrap()
            .data_ref()
            .data()
            .starts_with(halves.as_bytes())
    );
}
