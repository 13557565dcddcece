//! Tests of importing VRM 0 and VRM 1 files, made from our own characters.
//!
//! VRM is glTF with extensions for avatars: a map of humanoid roles to nodes, spring bones for hair
//! and cloth, and MToon, a cartoon shader.

use fyrox::{resource::model::ModelResource, scene::base::PropertyValue};
use serde_json::Value;
use std::path::PathBuf;
use tests::prelude::*;

/// The doll's bones by role, and their names in VRM. `*` stands for the side.
const BONES: [(&str, &str); 10] = [
    ("Hips", "hips"),
    ("Spine", "spine"),
    ("Head", "head"),
    ("*UpperArm", "*UpperArm"),
    ("*Forearm", "*LowerArm"),
    ("*Hand", "*Hand"),
    ("*Thigh", "*UpperLeg"),
    ("*Shin", "*LowerLeg"),
    ("*Foot", "*Foot"),
    ("*Clavicle", "*Shoulder"),
];

/// Swaps Left and Right in a bone's name. A name with no side gets an underscore added.
fn misleading_name(name: &str) -> String {
    let swapped = name
        .replace("Left", "?")
        .replace("Right", "Left")
        .replace('?', "Right");
    if swapped == name {
        format!("{name}_")
    } else {
        swapped
    }
}

/// Declares the model as VRM 0, with MToon and a spring on the head. `nodes` pairs VRM's bone names
/// with node indices.
fn declare_vrm_0(glb: &mut Glb, nodes: &[(String, usize)], head: usize) {
    // A VRM 0 model faces the opposite way.
    let roots = std::mem::replace(&mut glb.json["scenes"][0]["nodes"], json!([]));
    glb.add_node(None, json!({ "rotation": [0, 1, 0, 0], "children": roots }));

    let bones: Vec<_> = nodes
        .iter()
        .map(|(name, node)| json!({ "bone": name, "node": node }))
        .collect();
    let material = json!({ "shader": "VRM/MToon", "floatProperties": { "_BlendMode": 0 } });
    // "stiffiness" is how VRM 0 spells it.
    let spring = json!({ "stiffiness": 0.7, "center": -1, "bones": [head], "colliderGroups": [0] });
    glb.json["extensions"] = json!({ "VRM": {
        "humanoid": { "humanBones": bones },
        "materialProperties": [material],
        "secondaryAnimation": { "boneGroups": [spring] },
    } });
}

/// Declares the model as VRM 1, with the same content as [`declare_vrm_0`].
fn declare_vrm_1(glb: &mut Glb, nodes: &[(String, usize)], head: usize) {
    let bones: serde_json::Map<_, _> = nodes
        .iter()
        .map(|(name, node)| (name.clone(), json!({ "node": node })))
        .collect();
    let spring = json!({ "joints": [{ "node": head, "stiffness": 0.7 }], "colliderGroups": [0] });
    glb.json["materials"][0]["extensions"]["VRMC_materials_mtoon"] = json!({});
    glb.json["extensionsRequired"] = json!(["VRMC_vrm"]);
    glb.json["extensions"] = json!({
        "VRMC_vrm": { "humanoid": { "humanBones": bones } },
        "VRMC_springBone": { "springs": [spring] },
    });
}

/// Makes a VRM file of the doll, and returns it with the name of its head bone. The bones' names
/// have their sides swapped, so that only the humanoid map that the file declares is right.
fn doll_as_vrm(world: &mut World, version: u32) -> (Glb, String) {
    let doll = world.character(DOLL);
    let glb = Glb::read(DOLL);
    let mut nodes = Vec::new();
    for (role, vrm_name) in BONES {
        for side in ["left", "right"] {
            let bone = world.bone(doll, &role.replace('*', side));
            let index = glb.index_of(world.graph()[bone].name());
            nodes.push((vrm_name.replace('*', side), index));
        }
    }
    let &(_, head) = nodes.iter().find(|(name, _)| name == "head").unwrap();

    let mut glb = glb.renamed(misleading_name);
    glb.json["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    if version == 0 {
        declare_vrm_0(&mut glb, &nodes, head);
    } else {
        declare_vrm_1(&mut glb, &nodes, head);
    }
    let head_name = glb.json["nodes"][head]["name"].as_str().unwrap().into();
    (glb, head_name)
}

#[test]
fn both_versions_face_ahead_follow_their_own_map_and_fall() {
    for version in [0, 1] {
        let mut world = World::with_floor();
        let (glb, _) = doll_as_vrm(&mut world, version);
        let file = glb.write(world.path("hero.vrm"));
        let doll = world.character(DOLL);
        let hero = world.add_passive_ragdoll_character(file, Seed(1));
        world.hold_clip_at(doll, "run", 0.2);
        world.hold_clip_at(hero, "run", 0.2);
        assert_points_within_mm(&world.vertices(hero), &world.vertices(doll), 0.01, "facing");

        let rig = world.skeleton(hero).rig;
        let left_hand = rig.humanoid.bone(Role::LeftHand).unwrap();
        // A body's left is +X. A role is doubtful if it was guessed, and not declared or plainly
        // named.
        assert!(rig.bind_position(left_hand).x > 0.2);
        assert!(!rig.humanoid.is_doubtful(&rig, Role::LeftHand));
        crate::faults::assert_falls(&mut world, hero);
    }
}

#[test]
fn springs_are_kept_by_the_names_of_their_bones_and_nothing_is_left_out() {
    // This lock keeps other tests from switching the log off meanwhile.
    let _log = hold_log();
    for version in [0, 1] {
        let mut world = World::default();
        // All tests share one log, so a unique name picks out the lines of this one.
        let name = format!("toon{version}-4711.vrm");
        let (glb, head) = doll_as_vrm(&mut world, version);
        let hero = world.spawn(glb.write(world.path(&name)));
        let kept = world.graph()[hero]
            .find_first_property_ref("vrm:springs")
            .unwrap();
        let PropertyValue::String(text) = &kept.value else {
            panic!("{kept:?}")
        };

        let expected = if version == 0 {
            let spring = json!({
                "stiffiness": 0.7,
                "center": null,
                "bones": [head],
                "colliderGroups": [0],
            });
            json!({ "secondaryAnimation": { "boneGroups": [spring] } })
        } else {
            let joint = json!({ "node": head, "stiffness": 0.7 });
            let spring = json!({ "joints": [joint], "colliderGroups": [0] });
            json!({ "VRMC_springBone": { "springs": [spring] } })
        };
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), expected);
        assert_eq!(log_lines_with(&name), [""; 0]);
    }
}

/// Adds a body that is held in a frame of the doll's run and wears its hoodie. Returns the body and
/// the hoodie.
fn running_in_a_hoodie(
    world: &mut World,
    file: PathBuf,
    clips: &ModelResource,
) -> (Handle<Node>, Handle<Node>) {
    let body = world.character(file);
    let skeleton = world.skeleton(body);
    add_clips(world.graph_mut(), &skeleton, clips, DOLL.as_ref()).unwrap();
    world.hold_clip_at(body, "run", 0.2);
    let hoodie = world.add_shared_part(body, "data/characters/doll/cloth/hoodie.glb");
    (body, hoodie)
}

#[test]
fn a_version_0_body_with_baked_bones_wears_the_wardrobe_and_plays_clips() {
    let mut world = World::default();
    // Each bone is its name, its parent's name and its position.
    // Mirroring this flat skeleton in X makes it face backwards with no rotation on any node: the
    // turn is baked into its bones.
    let mut turned = Glb::mixamo();
    for (_, _, position) in &mut turned {
        position.x *= -1.0;
    }
    let mut vrm = Glb::rig(&turned).with_shape("unused", Vec3::y());
    vrm.json["extensions"] = json!({ "VRM": {} });
    // The importer must accept the shape's name on the primitive, and -1 for a missing accessor.
    vrm.json["meshes"][0]["extras"] = json!({});
    vrm.primitive(0)["extras"] = json!({ "targetNames": ["Blink"] });
    vrm.primitive(0)["targets"][0]["TANGENT"] = json!(-1);
    let vrm_file = vrm.write(world.path("a.vrm"));
    let plain_file = Glb::rig(&Glb::mixamo()).write(world.path("b.glb"));

    let clips = world.load_model(DOLL).unwrap();
    let (vrm_body, vrm_hoodie) = running_in_a_hoodie(&mut world, vrm_file, &clips);
    let (_, plain_hoodie) = running_in_a_hoodie(&mut world, plain_file, &clips);
    assert_points_within_mm(
        &world.vertices(vrm_hoodie),
        &world.vertices(plain_hoodie),
        0.1,
        "hoodie",
    );
    assert_eq!(
        world.drawn_meshes(vrm_body)[0].blend_shapes()[0].name,
        "Blink"
    );
}

#[test]
fn the_catalog_lists_a_vrm_body() {
    let mut world = World::default();
    let file = Glb::read(DOLL).write(world.path("characters/hero/hero.VRM"));
    world.rescan();
    let catalog = Catalog::list(&world.executor.resource_manager, world.path("characters"));
    assert_eq!(catalog.character("hero").unwrap().body, file);
}
