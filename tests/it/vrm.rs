//! VRM files of both versions, made from our own characters.

use fyrox::scene::base::PropertyValue;
use serde_json::Value;
use tests::prelude::*;

/// The doll's bones by role, and their names in VRM.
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

/// The doll, whose bones' names have their sides swapped, so that only the declared map is right.
fn doll_as_vrm(world: &mut World, version: u32) -> (Glb, String) {
    let (doll, mut glb) = (world.character(DOLL), Glb::read(DOLL));
    let sided = BONES.iter().flat_map(|(role, name)| {
        ["left", "right"].map(|side| [role, name].map(|text| text.replace('*', side)))
    });
    let nodes: Vec<_> = sided
        .map(|[role, name]| {
            (
                name,
                glb.index_of(world.graph()[world.bone(doll, &role)].name()),
            )
        })
        .collect();
    let head = nodes.iter().find(|bone| bone.0 == "head").unwrap().1;
    let swapped = |name: &str| {
        name.replace("Left", "?")
            .replace("Right", "Left")
            .replace('?', "Right")
    };
    glb = glb.renamed(|name| {
        if swapped(name) == name {
            format!("{name}_")
        } else {
            swapped(name)
        }
    });
    glb.json["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    if version == 0 {
        let roots = std::mem::replace(&mut glb.json["scenes"][0]["nodes"], json!([]));
        glb.add_node(None, json!({ "rotation": [0, 1, 0, 0], "children": roots }));
        let bones: Vec<_> = nodes
            .iter()
            .map(|(name, node)| json!({ "bone": name, "node": node }))
            .collect();
        glb.json["extensions"] = json!({ "VRM": {
            "humanoid": { "humanBones": bones },
            "materialProperties": [{ "shader": "VRM/MToon", "floatProperties": { "_BlendMode": 0 } }],
            "secondaryAnimation": { "boneGroups": [{ "stiffiness": 0.7, "center": -1, "bones": [head], "colliderGroups": [0] }] },
        } });
    } else {
        let bones: serde_json::Map<_, _> = nodes
            .into_iter()
            .map(|(name, node)| (name, json!({ "node": node })))
            .collect();
        glb.json["materials"][0]["extensions"]["VRMC_materials_mtoon"] = json!({});
        glb.json["extensionsRequired"] = json!(["VRMC_vrm"]);
        glb.json["extensions"] = json!({
            "VRMC_vrm": { "humanoid": { "humanBones": bones } },
            "VRMC_springBone": { "springs": [{ "joints": [{ "node": head, "stiffness": 0.7 }], "colliderGroups": [0] }] },
        });
    }
    let head = glb.json["nodes"][head]["name"].as_str().unwrap().into();
    (glb, head)
}

#[test]
fn both_versions_face_ahead_follow_their_own_map_and_fall() {
    for version in [0, 1] {
        let mut world = World::with_floor();
        let file = doll_as_vrm(&mut world, version)
            .0
            .write(world.path("hero.vrm"));
        let (doll, hero) = (world.character(DOLL), world.mortal(file, 1));
        [doll, hero]
            .into_iter()
            .for_each(|character| world.play(character, "run", 0.2, 0.0));
        assert_same_points(&world.vertices(hero), &world.vertices(doll), 0.01, "facing");
        let rig = world.skeleton(hero).rig;
        assert!(
            rig.bind_position(rig.humanoid.bone(Role::LeftHand).unwrap())
                .x
                > 0.2
        );
        assert!(!rig.humanoid.is_doubtful(&rig, Role::LeftHand));
        crate::faults::assert_falls(&mut world, hero);
    }
}

#[test]
fn springs_are_kept_by_the_names_of_their_bones_and_mtoon_is_named() {
    let _log = hold_log();
    for version in [0, 1] {
        let (mut world, name) = (World::default(), format!("toon{version}-4711.vrm"));
        let (glb, head) = doll_as_vrm(&mut world, version);
        let hero = world.spawn(glb.write(world.path(&name)));
        let kept = world.graph()[hero]
            .find_first_property_ref("vrm:springs")
            .unwrap();
        let PropertyValue::String(text) = &kept.value else {
            panic!("{kept:?}")
        };
        let expected = match version {
            0 => {
                json!({ "secondaryAnimation": { "boneGroups": [{ "stiffiness": 0.7, "center": null, "bones": [head], "colliderGroups": [0] }] } })
            }
            _ => {
                json!({ "VRMC_springBone": { "springs": [{ "joints": [{ "node": head, "stiffness": 0.7 }], "colliderGroups": [0] }] } })
            }
        };
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), expected);
        assert!(
            logged(&name)
                .concat()
                .contains("MToon is drawn as a matt material")
        );
    }
}

#[test]
fn a_version_0_body_with_baked_bones_wears_the_wardrobe_and_plays_clips() {
    let mut world = World::default();
    let mut turned = Glb::mixamo();
    turned.iter_mut().for_each(|bone| bone.2.x *= -1.0);
    let mut vrm = Glb::rig(&turned).with_shape("unused", Vec3::y());
    vrm.json["extensions"] = json!({ "VRM": {} });
    vrm.json["meshes"][0]["extras"] = json!({});
    vrm.primitive(0)["extras"] = json!({ "targetNames": ["Blink"] });
    vrm.primitive(0)["targets"][0]["TANGENT"] = json!(-1);
    let (files, clips) = (
        [
            vrm.write(world.path("a.vrm")),
            Glb::rig(&Glb::mixamo()).write(world.path("b.glb")),
        ],
        world.load_model(DOLL).unwrap(),
    );
    let [old, plain] = files.map(|file| {
        let host = world.character(file);
        let skeleton = world.skeleton(host);
        add_clips(world.graph_mut(), &skeleton, &clips, DOLL.as_ref()).unwrap();
        world.play(host, "run", 0.2, 0.0);
        (
            host,
            world.share(host, "data/characters/doll/cloth/hoodie.glb"),
        )
    });
    assert_same_points(
        &world.vertices(old.1),
        &world.vertices(plain.1),
        0.1,
        "hoodie",
    );
    assert_eq!(world.drawn(old.0)[0].blend_shapes()[0].name, "Blink");
}

#[test]
fn the_catalog_lists_a_vrm_body() {
    let mut world = World::default();
    let file = Glb::read(DOLL).write(world.path("characters/hero/hero.VRM"));
    world.rescan();
    let catalog = Catalog::list(&world.executor.resource_manager, world.path("characters"));
    assert_eq!(catalog.character("hero").unwrap().body, file);
}
