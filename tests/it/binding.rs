//! Checks that a part's vertices end up where Blender puts them, whether `SharedSkeleton` or
//! `EquipmentManager` binds it.
//!
//! A part is a skinned model, such as a coat, that is bound to the skeleton of a character, its
//! host. `blender_vertices` returns the vertices that Blender has recorded for a fixture, at 0.5 s
//! of the body's clip. The tailor is the step that reshapes a part for its host's build.

use std::path::Path;
use tests::prelude::*;

/// The parts in `fixtures/cases` whose posed vertices Blender has recorded. The README there says
/// what is special about each.
const PARTS: [&str; 12] = [
    "coat.glb",
    "coat.fbx",
    "wings.glb",
    "wings.fbx",
    "trousers_reordered.glb",
    "coat_two_pieces.glb",
    "coat_prefixed.glb",
    "coat_numbered.glb",
    "coat_cm.glb",
    "coat_rolled.glb",
    "coat_apose.glb",
    "skirt_extra.glb",
];

/// Spawns a body and holds it at 0.5 s of its first clip, the pose of Blender's expected vertices.
pub fn spawn_in_blender_pose(world: &mut World, body: impl AsRef<Path>) -> Handle<Node> {
    let host = world.character(body);
    let player = find_player(world.graph(), host).unwrap();
    let clip = world.graph()[player]
        .animations()
        .iter()
        .next()
        .unwrap()
        .name()
        .to_owned();
    world.hold_clip_at(host, &clip, 0.5);
    host
}

#[test]
fn all_pairs_agree_with_blender() {
    for body in ["body.glb", "body.fbx"] {
        let mut world = World::default();
        // `host` gets each part through `SharedSkeleton`, and `dressed` through its manager.
        let host = spawn_in_blender_pose(&mut world, case_fixture(body));
        let dressed = spawn_in_blender_pose(&mut world, case_fixture(body));
        assert_points_within_mm(&world.vertices(host), &blender_vertices("body"), 5.0, body);

        world.dress(dressed, &[]);
        // With no skin hidden, the manager's meshes are the part's alone.
        *world.manager(dressed).hide_skin = false;
        for name in PARTS {
            let part = world.spawn(case_fixture(name));
            world.add(part, SharedSkeleton::new(host));
            // The tailor, which works in the background, must leave each of these as it is.
            world.wait_until(|world| world.script::<SharedSkeleton>(part).is_ready());
            world.run(1);
            // The rolled coat's bones are turned 90 degrees about their length. That turns the
            // coat's oval cross-section too, so the coat cuts into the body. It has too few
            // vertices for the tailor to widen it.
            let problems = world.script::<SharedSkeleton>(part).problems();
            let kinds: Vec<_> = problems.iter().map(|problem| problem.kind).collect();
            if name == "coat_rolled.glb" {
                assert_eq!(kinds, [ProblemKind::NotTailored]);
            } else {
                assert_eq!(kinds, [], "{name}");
            }
            assert_points_within_mm(
                &world.vertices(part),
                &blender_vertices(name),
                5.0,
                &format!("{name} shared with {body}"),
            );

            world.equip(dressed, Slot::Cloth, case_fixture(name));
            let meshes = world.manager(dressed).meshes().to_vec();
            let worn: Vec<_> = meshes
                .into_iter()
                .flat_map(|mesh| world.vertices(mesh))
                .collect();
            assert_points_within_mm(
                &worn,
                &blender_vertices(name),
                5.0,
                &format!("{name} worn on {body}"),
            );
        }
    }
}

#[test]
fn a_rolled_part_rests_as_it_was_authored() {
    let mut world = World::default();
    let host = world.character(case_fixture("body.glb"));
    world.stop_clips(host);
    // This coat's bones are rolled about their length, compared with the body's.
    let alone = world.spawn(case_fixture("coat_rolled.glb"));
    let bound = world.add_shared_part(host, case_fixture("coat_rolled.glb"));
    assert_points_within_mm(
        &world.vertices(bound),
        &world.vertices(alone),
        1.0,
        "at rest",
    );
}

#[test]
fn a_host_that_is_moved_and_scaled_fits_the_same() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.fbx"));
    let transform = world.graph_mut()[host].local_transform_mut();
    let host_to_world = transform
        .set_position(Vec3::new(9.0, -2.0, 4.0))
        .set_rotation(Quat::new(Vec3::new(0.3, 2.0, 0.1)))
        .set_scale(Vec3::repeat(2.0))
        .matrix();
    let part = world.add_shared_part(host, case_fixture("coat_rolled.glb"));
    let in_host_space: Vec<_> = world
        .vertices(part)
        .into_iter()
        .map(|vertex| math::point(&math::inverse(&host_to_world), vertex))
        .collect();
    assert_points_within_mm(
        &in_host_space,
        &blender_vertices("coat_rolled.glb"),
        1.0,
        "moved host",
    );
}

#[test]
fn a_rest_pose_that_is_not_the_bind_pose_changes_nothing() {
    let mut world = World::default();
    let mut coat = Glb::read(case_fixture("coat.glb"));
    for bone in ["Hips", "LeftArm", "Spine1", "RightForeArm"] {
        coat.node(bone)["rotation"] = json!(Quat::new(Vec3::new(0.3, 0.2, -0.4)).coords.as_slice());
    }
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let part = world.add_shared_part(host, coat.write(world.path("posed.glb")));
    assert_points_within_mm(
        &world.vertices(part),
        &blender_vertices("coat.glb"),
        1.0,
        "posed at rest",
    );
}

#[test]
fn a_part_in_centimetres_or_facing_backwards_is_fitted() {
    type Change = fn(Vec3) -> Vec3;
    let changes: [(&str, Change); 3] = [
        ("cm", |point| point * 100.0),
        ("backwards", |point| Vec3::new(-point.x, point.y, -point.z)),
        ("z_up", |point| Vec3::new(point.x, -point.z, point.y)),
    ];
    for (name, change) in changes {
        let mut world = World::default();
        let host = world.character(Glb::rig(&Glb::mixamo()).write(world.path("host.glb")));
        let bones: Vec<_> = Glb::mixamo()
            .into_iter()
            .map(|(name, parent, position)| (name, parent, change(position)))
            .collect();
        let part = world.add_shared_part(host, Glb::rig(&bones).write(world.path("part.glb")));
        // `Glb::rig` puts vertices 5 cm from each bone, whatever the scale. Once the part in
        // centimetres is scaled down they are 0.5 mm from it, and so up to 5 cm from the host's.
        let limit_millimetres = if name == "cm" { 50.0 } else { 0.1 };
        assert_points_within_mm(
            &world.vertices(part),
            &world.vertices(host),
            limit_millimetres,
            name,
        );
    }
}

/// Moves a bone so that the arms are half as long again. Bones of the trunk stay where they are.
fn with_longer_arms(position: Vec3) -> Vec3 {
    /// The distance from the middle of the body at which the stretch begins.
    const SHOULDER_METRES: f32 = 0.2;

    let mut stretched = position;
    if position.x.abs() > SHOULDER_METRES {
        let along_arm = position.x.abs() - SHOULDER_METRES;
        stretched.x = position.x.signum() * (SHOULDER_METRES + along_arm * 1.5);
    }
    stretched
}

#[test]
fn sleeves_stretch_to_longer_arms() {
    let mut world = World::default();

    let bones: Vec<_> = Glb::mixamo()
        .into_iter()
        .map(|(name, parent, position)| (name, parent, with_longer_arms(position)))
        .collect();
    // `Glb::rig` skins each bone with lumps: clusters of six vertices, 5 cm from their centre.
    let host = world.character(Glb::rig(&bones).write(world.path("host.glb")));
    let part = world.add_shared_part(host, Glb::rig(&Glb::mixamo()).write(world.path("part.glb")));
    // Unstretched, the skin near each elbow would fall 11 cm short. Stretched, the vertices that
    // are 5 cm along the arm from their lump's centre move 25 mm too far, hence the tolerance.
    assert_points_within_mm(
        &world.vertices(part),
        &world.vertices(host),
        26.0,
        "longer arms",
    );
}

/// Spells a bone's name in one of four styles: `leftarm`, `LEFTARM`, `Left_Arm` or unchanged.
fn respell(bone: &str, style: i32) -> String {
    match style {
        0 => bone.to_lowercase(),
        1 => bone.to_uppercase(),
        2 => {
            let mut spelled = String::new();
            for letter in bone.chars() {
                if letter.is_uppercase() {
                    spelled.push('_');
                }
                spelled.push(letter);
            }
            // Drop the underscore that the first capital was given.
            spelled.chars().skip(1).collect()
        }
        _ => bone.into(),
    }
}

#[test]
fn renamed_reordered_and_rescaled_rigs_fit() {
    for seed in 0..40 {
        let mut world = World::default();
        let mut random = StdRng::seed_from_u64(seed);
        let name = *[
            "coat.glb",
            "coat_rolled.glb",
            "wings.glb",
            "trousers_reordered.glb",
        ]
        .choose(&mut random)
        .unwrap();
        let prefix = *[
            "",
            "mixamorig:",
            "mixamorig7:",
            "mixamorig_",
            "Coat_",
            "Rig|",
        ]
        .choose(&mut random)
        .unwrap();
        let suffix = *["", ".001", "_jnt", ":1"].choose(&mut random).unwrap();
        let style = random.gen_range(0..4);
        let mut part = Glb::read(case_fixture(name)).renamed(|bone| {
            let spelled = respell(bone, style);
            format!("{prefix}{spelled}{suffix}")
        });
        // 39.37 is the number of inches in a metre.
        let scale = *[1.0, 0.01, 100.0, 0.7, 1.1, 39.37]
            .choose(&mut random)
            .unwrap();
        part.node("Armature")["scale"] = json!([scale, scale, scale]);
        shuffle_nodes(&mut part, &mut random);

        let host = spawn_in_blender_pose(
            &mut world,
            case_fixture(["body.glb", "body.fbx"].choose(&mut random).unwrap()),
        );
        let bound = world.add_shared_part(host, part.write(world.path("part.glb")));
        assert_points_within_mm(
            &world.vertices(bound),
            &blender_vertices(name),
            1.0,
            &format!("seed {seed}: {name}, {prefix} {style} {suffix}, {scale}"),
        );
    }
}

/// Shuffles the file's nodes and each node's children, and renumbers the references to them.
fn shuffle_nodes(glb: &mut Glb, random: &mut StdRng) {
    let nodes = std::mem::take(glb.list("nodes"));
    let mut order: Vec<_> = (0..nodes.len()).collect();
    order.shuffle(random);
    let renumber = |list: &mut serde_json::Value| {
        if let Some(indices) = list.as_array_mut() {
            for old in indices {
                *old = order.iter().position(|i| old == i).into();
            }
        }
    };
    for &old in &order {
        let mut node = nodes[old].clone();
        if let Some(children) = node.get_mut("children") {
            renumber(children);
            children.as_array_mut().unwrap().shuffle(random);
        }
        glb.push("nodes", node);
    }
    renumber(&mut glb.json["skins"][0]["joints"]);
    renumber(&mut glb.json["scenes"][0]["nodes"]);
}

#[test]
fn a_part_never_binds_to_another_parts_bones() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let body = world.skeleton(host).root();
    // `first` is bound, and `parked` has no script. Linking in this order puts both before the
    // body's armature, so that a search for bones meets theirs first.
    let first = world.add_shared_part(host, case_fixture("coat_rolled.glb"));
    let parked = world.spawn(case_fixture("coat.glb"));
    let armature = world.bone(host, "Armature");
    for node in [first, parked, armature] {
        world.graph_mut().link_nodes(node, body);
    }
    let second = world.add_shared_part(host, case_fixture("coat.glb"));
    world.graph_mut().remove_node(first);
    world.graph_mut().remove_node(parked);
    world.run(2);
    assert_points_within_mm(
        &world.vertices(second),
        &blender_vertices("coat.glb"),
        1.0,
        "after the others left",
    );
}

#[test]
fn a_mesh_named_like_a_bone_is_passed_over() {
    let mut world = World::default();
    let mut body = Glb::read(case_fixture("body.glb"));
    body.node("Body")["name"] = "LeftArm".into();
    let body = body.write(world.path("body.glb"));
    let host = spawn_in_blender_pose(&mut world, body);
    let part = world.add_shared_part(host, case_fixture("coat.glb"));
    assert!(
        world.graph()[world.bone(host, "LeftArm")]
            .cast::<Mesh>()
            .is_none()
    );
    assert_points_within_mm(
        &world.vertices(part),
        &blender_vertices("coat.glb"),
        1.0,
        "mesh named LeftArm",
    );
}

#[test]
fn only_the_host_plays_and_a_part_under_it_needs_no_setting() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let twin = world.spawn(case_fixture("body.fbx"));
    world.graph_mut().link_nodes(twin, host);
    world.add(twin, untailored_sharing(Handle::NONE));
    world.run(3);
    assert!(!world.graph()[find_player(world.graph(), twin).unwrap()].is_enabled());
    assert_points_within_mm(
        &world.vertices(twin),
        &blender_vertices("body"),
        1.0,
        "twin",
    );
}

#[test]
fn a_shared_part_survives_saving_and_leaves_nothing_behind() {
    let mut world = World::default();
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.glb"));
    let nodes_without_part = world.node_count();
    let part = world.add_shared_part(host, case_fixture("coat_rolled.glb"));
    let nodes_with_part = world.node_count();
    for _ in 0..2 {
        world.save_and_load();
        world.run(3);
        assert_points_within_mm(
            &world.vertices(part),
            &blender_vertices("coat_rolled.glb"),
            1.0,
            "after loading",
        );
        assert_eq!(world.node_count(), nodes_with_part);
    }
    world.graph_mut().remove_node(part);
    world.run(2);
    assert_eq!(world.node_count(), nodes_without_part);
}

#[test]
fn blend_shapes_follow_the_hosts() {
    let mut world = World::default();
    let body = Glb::read(case_fixture("body.glb"))
        .with_shape("Stout", Vec3::z())
        .write(world.path("body.glb"));
    let host = spawn_in_blender_pose(&mut world, body);
    world.stop_clips(host);
    let coat = Glb::read(case_fixture("coat.glb"))
        .with_shape("stout", Vec3::x())
        .write(world.path("coat.glb"));
    let part = world.add_shared_part(host, &coat);
    world.dress(host, &[]);
    // `combine` merges the body and its clothes into one mesh.
    *world.manager(host).combine = true;
    world.equip(host, Slot::Cloth, coat);
    let before = world.vertices(part);

    let (body, _) = world.graph().find_by_name(host, "Body").unwrap();
    world.graph_mut()[body].as_mesh_mut().blend_shapes_mut()[0].weight = 70.0;
    world.run(2);
    // The engine's weights are percentages, so 70 moves a vertex by at most 0.7 of the shape's 1 m.
    let moved = before
        .iter()
        .zip(world.vertices(part))
        .map(|(old, new)| (new - old).norm());
    assert!(moved.clone().all(|metres| metres > 0.5 && metres < 0.701) && moved.count() > 0);
    assert!(
        max_gap_to_nearest(&world.vertices(part), &world.vertices(host)) < 1e-3,
        "the worn coat has the same shape"
    );
}

/// Writes a copy of the body that has a rigid triangle, `Helmet`, under its head bone.
fn body_with_helmet(world: &World) -> std::path::PathBuf {
    let mut file = Glb::read(case_fixture("body.glb"));
    let mesh = file.mesh(&[Vec3::zeros(), Vec3::x() * 0.1, Vec3::y() * 0.2]);
    file.add_node(
        Some("Head"),
        json!({ "name": "Helmet", "mesh": mesh, "translation": [0.0, 0.1, 0.05] }),
    );
    file.write(world.path("knight.glb"))
}

#[test]
fn rigid_pieces_stay_on_their_bones_and_meshes_can_be_picked() {
    let mut world = World::default();
    let file = body_with_helmet(&world);
    let reference = spawn_in_blender_pose(&mut world, &file);
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.fbx"));
    let (helmet_node, _) = world.graph().find_by_name(reference, "Helmet").unwrap();
    let helmet = world.vertices(helmet_node);

    let part = world.add_shared_part(host, &file);
    assert_points_within_mm(
        &world.vertices(part),
        &world.vertices(reference),
        1.0,
        "shared",
    );

    world.save_and_load();
    world.run(3);
    assert_points_within_mm(
        &world.vertices(part),
        &world.vertices(reference),
        1.0,
        "shared, and loaded",
    );

    let mut outfit = Outfit::new(Slot::Hair);
    // The item takes only this mesh from the file.
    outfit.meshes.push("helmet".into());
    let item = world.prefab("helmet.rgs", &file, outfit);
    world.dress(host, &[]);
    world.equip(host, Slot::Hair, item);
    let worn = world.manager(host).meshes()[0];
    assert_points_within_mm(&world.vertices(worn), &helmet, 1.0, "picked");
    assert_eq!(world.manager(host).meshes().len(), 1);
}

#[test]
fn a_bad_host_is_a_problem_and_no_crash() {
    let mut world = World::default();
    let gone = world.spawn(case_fixture("body.glb"));
    // A floor stands for a node with no bones.
    let empty = world.add_floor(1.0);
    world.graph_mut().remove_node(gone);
    // A host of `None` stands for the part itself.
    for (host, expected_text) in [
        (Some(Handle::NONE), "no Host"),
        (Some(gone), "no longer exists"),
        (None, "itself"),
        (Some(empty), "no bones"),
    ] {
        let part = world.spawn(case_fixture("coat.glb"));
        world.add(part, SharedSkeleton::new(host.unwrap_or(part)));
        world.run(3);
        let problems = world.script::<SharedSkeleton>(part).problems();
        assert!(
            matches!(problems, [only] if only.message.contains(expected_text)),
            "{expected_text}: {problems:?}"
        );
    }
}

#[test]
fn a_part_that_loses_its_script_is_as_it_was_even_after_a_save() {
    let mut world = World::default();
    let file = body_with_helmet(&world);
    let host = spawn_in_blender_pose(&mut world, case_fixture("body.fbx"));
    let untouched = world.spawn(&file);
    world.stop_clips(untouched);
    let part = world.spawn(&file);
    world.stop_clips(part);
    world.add(part, untailored_sharing(host));
    world.run(2);
    world.save_and_load();
    // The part has a fit once it is bound again.
    world.wait_until(|world| world.script::<SharedSkeleton>(part).fit().is_some());
    world.graph_mut()[part].remove_all_scripts();
    world.run(2);
    assert_points_within_mm(
        &world.vertices(part),
        &world.vertices(untouched),
        0.1,
        "unbound",
    );
}
