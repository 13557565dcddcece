//! Files as tools really export them: each loads whole, and shows what its author shows.

use std::path::PathBuf;
use tests::prelude::*;

/// The triangles of the doll's body, and so of `plain.glb` and of the finest level of `lods.glb`.
const BODY_TRIANGLES: usize = 2930;

fn plain_body() -> Glb {
    Glb::read(fault_fixture("plain.glb"))
}

/// Writes a copy of a text fixture in which `from` is replaced by `to`.
fn edited(world: &World, fixture: &str, from: &str, to: &str) -> PathBuf {
    let text = std::fs::read_to_string(fault_fixture(fixture)).unwrap();
    assert!(text.contains(from));
    let path = world.path(&format!("{}-{fixture}", fyrox::core::Uuid::new_v4()));
    std::fs::write(&path, text.replace(from, to)).unwrap();
    path
}

fn triangles_of(world: &mut World, file: PathBuf) -> usize {
    let model = world.spawn(file);
    world.run(1);
    world.triangles(model)
}

/// `plain.glb` with one copy of its body for each name. Each has 100 more triangles than the last.
fn pack_of(names: &[&str]) -> Glb {
    let mut glb = plain_body();
    let body = glb.node("Body").clone();
    glb.node("Body")["name"] = names[0].into();
    for (index, name) in names.iter().enumerate().skip(1) {
        // A copy of the first mesh, with some of its triangles drawn twice.
        let mut mesh = glb.json["meshes"][0].clone();
        let mut twice = mesh["primitives"][0].clone();
        let mut indices =
            glb.json["accessors"][twice["indices"].as_u64().unwrap() as usize].clone();
        indices["count"] = (3 * 100 * index).into();
        twice["indices"] = glb.push("accessors", indices).into();
        mesh["primitives"].as_array_mut().unwrap().push(twice);
        let mesh = glb.push("meshes", mesh);
        glb.add_node(
            None,
            json!({ "name": name, "mesh": mesh, "skin": body["skin"] }),
        );
    }
    glb
}

#[test]
fn absent_and_empty_parts_are_no_damage() {
    let mut world = World::default();
    for file in [
        "uv_unmapped.fbx",
        "vrm0_empty_submesh.vrm",
        "zero_matrix.glb",
    ] {
        assert_eq!(triangles_of(&mut world, fault_fixture(file)), 2, "{file}");
    }

    let mut glb = Glb::triangle();
    let empty = glb.floats(3, &[]);
    glb.primitive(0)["material"] = (-1).into();
    glb.primitive(0)["attributes"]["NORMAL"] = (-1).into();
    glb.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "attributes": { "POSITION": empty } }));
    glb.json["accessors"][0]["sparse"] = json!({ "count": -1 });
    glb.json["bufferViews"][0]["byteStride"] = 0.into();
    glb.json["bufferViews"][0]["target"] = 0.into();
    glb.node("Triangle")["skin"] = (-1).into();
    let file = glb.write(world.path("absent.glb"));
    assert_eq!(triangles_of(&mut world, file), 1);
}

#[test]
fn a_face_with_a_corner_that_is_not_there_is_still_damage() {
    let world = World::default();
    let file = edited(&world, "uv_unmapped.fbx", "0,1,-3,0,2,-4", "0,1,-3,0,2,-40");
    let problem = world.load_model(file).unwrap_err();
    assert!(problem.message.contains("damaged"), "{problem}");
}

#[test]
fn a_take_keeps_its_own_range() {
    let mut world = World::default();
    let model = world.spawn(fault_fixture("take_range.fbx"));
    let player = find_player(world.graph(), model).unwrap();
    let length = world.graph()[player]
        .animations()
        .iter()
        .next()
        .unwrap()
        .length();
    assert!((length - 1.0).abs() < 1e-4, "{length}");

    for seconds in [0.0, 0.5] {
        world.hold_clip_at(model, "Walk", seconds);
        let (corner, _) = math::bounds(world.vertices(model));
        assert!(
            (corner.x - seconds).abs() < 1e-3,
            "{corner:?} at {seconds} s"
        );
    }
}

#[test]
fn hidden_meshes_stay_hidden_unless_nothing_else_shows() {
    let mut world = World::default();
    assert_eq!(
        triangles_of(&mut world, fault_fixture("hidden_mesh.fbx")),
        2
    );

    let mut glb = Glb::triangle();
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    glb.add_node(None, json!({ "name": "Group", "extensions": hidden }));
    glb.add_node(Some("Group"), json!({ "name": "Spare", "mesh": 0 }));
    let file = glb.write(world.path("group.glb"));
    assert_eq!(triangles_of(&mut world, file), 1);

    glb.node("Triangle")["extensions"] = hidden;
    let file = glb.write(world.path("all_hidden.glb"));
    assert_eq!(triangles_of(&mut world, file), 2);
    assert_eq!(
        log_lines_with("all_hidden.glb: all of its meshes are hidden").len(),
        1
    );
}

#[test]
fn only_the_finest_level_of_detail_is_shown_and_dressed() {
    let mut world = World::default();
    let [levels, plain] =
        ["lods.glb", "plain.glb"].map(|file| world.character(fault_fixture(file)));
    world.run(1);
    assert_eq!(world.triangles(levels), BODY_TRIANGLES);
    for character in [levels, plain] {
        world.dress(character, &[]);
        world.equip(character, Slot::Cloth, case_fixture("coat.glb"));
    }
    assert_eq!(world.triangles(levels), world.triangles(plain));

    for (names, shown) in [
        (["Hat", "Hat_LOD1", "Hat_LOD2"], 1),
        (["HatLod0", "Cane lod 0", "Merged.LOD1"], 2),
        (["Hat", "Cane_LOD1", "Melody1"], 3),
    ] {
        let mut glb = Glb::triangle();
        glb.node("Triangle")["name"] = names[0].into();
        for name in &names[1..] {
            glb.add_node(None, json!({ "name": name, "mesh": 0 }));
        }
        let file = glb.write(world.path(&format!("{shown}_LOD3.glb")));
        assert_eq!(triangles_of(&mut world, file), shown, "{names:?}");
    }
}

#[test]
fn an_fbx_lod_group_shows_its_first_child() {
    let mut world = World::default();
    let text = std::fs::read_to_string(fault_fixture("hidden_mesh.fbx")).unwrap();
    let group = " NodeAttribute: 30, \"NodeAttribute::\", \"LodGroup\" {\n }\n \
                 Model: 31, \"Model::Levels\", \"LodGroup\" {\n }\n Geometry: 20,";
    let text = text
        .replace("\"A\",0", "\"A\",1")
        .replace(" Geometry: 20,", group)
        .replace(
            "\"OO\",11,0",
            "\"OO\",31,0\n C: \"OO\",30,31\n C: \"OO\",11,31",
        )
        .replace("\"OO\",21,0", "\"OO\",21,31");
    let file = world.path("levels.fbx");
    std::fs::write(&file, text).unwrap();

    let model = world.spawn(file);
    world.run(1);
    let (_, far_corner) = math::bounds(world.vertices(model));
    assert_eq!(far_corner.x, 1.0);
}

#[test]
fn what_an_fbx_loses_gets_a_warning() {
    let mut world = World::default();
    let deformers = r#" Deformer: 40, "Deformer::", "Skin" {
  SkinningType: "DualQuaternion"
 }
 Deformer: 41, "Deformer::Face", "BlendShape" {
 }
 Deformer: 42, "SubDeformer::Smile", "BlendShapeChannel" {
  FullWeights: *2 { a: 50,100 }
 }
 Geometry: 43, "Geometry::Half", "Shape" {
  Indexes: *1 { a: 0 }
  Vertices: *3 { a: 0,0,1 }
 }
 Geometry: 44, "Geometry::Full", "Shape" {
  Indexes: *1 { a: 0 }
  Vertices: *3 { a: 0,1,0 }
 }
}
Connections:  {
 C: "OO",40,10
 C: "OO",41,10
 C: "OO",42,41
 C: "OO",43,42
 C: "OO",44,42"#;
    let file = edited(&world, "hidden_mesh.fbx", "}\nConnections:  {", deformers);
    let name = file.file_name().unwrap().display().to_string();
    world.spawn(file);

    let warnings = log_lines_with(&name).join("\n");
    assert!(
        warnings.contains("dual quaternion") && warnings.contains("in-between"),
        "{warnings}"
    );
}

#[test]
fn a_mesh_with_no_normals_is_flat() {
    use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait};

    // Two triangles share an edge, and meet at a right angle.
    let mut glb = Glb::default();
    let mesh = glb.mesh(&[Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::z()]);
    let indices = glb.view(&[0, 1, 2, 1, 0, 3]);
    let indices = glb.push(
        "accessors",
        json!({ "bufferView": indices, "componentType": 5121, "count": 6, "type": "SCALAR" }),
    );
    glb.primitive(mesh)["indices"] = indices.into();
    glb.add_node(None, json!({ "name": "Corner", "mesh": mesh }));

    let mut world = World::default();
    let model = world.spawn(glb.write(world.path("corner.glb")));
    world.run(1);
    let data = world.drawn_meshes(model)[0].surfaces()[0].data();
    let data = data.data_ref();
    for (triangle, wanted) in data.geometry_buffer.iter().zip([Vec3::z(), Vec3::y()]) {
        for &corner in triangle.indices() {
            let vertex = data.vertex_buffer.get(corner as usize).unwrap();
            assert_eq!(
                vertex.read_3_f32(VertexAttributeUsage::Normal).unwrap(),
                wanted
            );
        }
    }
}

#[test]
fn skins_that_each_list_only_their_own_bones_are_one_humanoid() {
    let mut world = World::default();
    let [split, plain] = ["bare_root.glb", "plain.glb"]
        .map(|file| world.character_playing(fault_fixture(file), "run"));
    world.run(20);

    let rig = world.skeleton(split).rig;
    assert_eq!(rig.humanoid.incomplete_reason(), None);
    assert_eq!(
        rig.bones[rig.humanoid.bone(Role::Hips).unwrap()].name,
        "root"
    );
    assert_eq!(log_lines_with("bare_root.glb: it holds"), [""; 0]);
    // The two spines differ, so only the legs are compared.
    let legs = |character| -> Vec<Vec3> {
        world
            .vertices(character)
            .into_iter()
            .filter(|vertex| vertex.y < 0.6)
            .collect()
    };
    assert!(max_gap_to_nearest(&legs(plain), &world.vertices(split)) < 0.01);
}

#[test]
fn each_of_hundreds_of_blend_shapes_is_used_by_its_name() {
    let mut world = World::default();
    let character = world.character(fault_fixture("shapes150.glb"));
    world.dress(character, &[]);
    let nose = |world: &World| {
        let face = world
            .drawn_meshes(character)
            .into_iter()
            .find(|mesh| mesh.name().ends_with("Face"))
            .unwrap();
        world_vertices(world.graph(), face, &face.surfaces()[0])[0]
    };
    let at_rest = nose(&world);

    // The last shape moves the face by 15 mm along each axis.
    world
        .manager(character)
        .set_shape(BodyShape::default().with_blend_shape("shape149", 100));
    world.settle(character);
    assert_eq!(world.manager(character).problems(), []);
    assert!((nose(&world) - at_rest - Vec3::repeat(0.015)).norm() < 1e-4);

    let avatar = world.spawn(fault_fixture("shared_list.vrm"));
    world.run(1);
    let meshes = world.drawn_meshes(avatar);
    assert_eq!(
        (meshes[0].surfaces().len(), meshes[0].blend_shapes().len()),
        (20, 60)
    );
}

#[test]
fn a_body_with_bones_and_no_weights_is_a_problem_that_says_so() {
    let mut unbound = plain_body();
    unbound.primitive(0)["attributes"]
        .as_object_mut()
        .unwrap()
        .remove("WEIGHTS_0");
    let mut zeroed = plain_body();
    let vertex_count = 1589;
    zeroed.primitive(0)["attributes"]["WEIGHTS_0"] =
        zeroed.floats(4, &vec![0.0; 4 * vertex_count]).into();

    for glb in [unbound, zeroed] {
        let mut world = World::default();
        let character = world.character(glb.write(world.path("stiff.glb")));
        world.add(character, Locomotion::default());
        world.dress(character, &[]);
        world.run(5);

        assert_eq!(
            world.manager(character).problems()[0].kind,
            ProblemKind::NoSkinWeights
        );
        let problems = world.script::<Locomotion>(character).problems();
        assert!(
            problems[0].message.contains("no skin weights"),
            "{problems:?}"
        );
    }
}

#[test]
fn a_body_in_armour_is_one_character() {
    let mut world = World::default();
    let file = pack_of(&["Female_Body", "Female_Armour"]).write(world.path("knight.glb"));
    assert_eq!(triangles_of(&mut world, file), 2 * BODY_TRIANGLES + 100);
}

#[test]
fn a_file_of_several_characters_shows_one_and_offers_the_others_as_bodies() {
    let mut world = World::default();
    let file = pack_of(&["Baker", "Guard", "Witch"]).write(world.path("characters/town/town.glb"));
    world.rescan();
    let character = world.character(&file);
    let mut manager = EquipmentManager::default();
    *manager.folder = world.path("characters").display().to_string();
    world.dress_with(character, manager, &[]);
    let shown = |world: &mut World| {
        world.settle(character);
        world.run(1);
        (
            world.look(character),
            world.triangles(character) - BODY_TRIANGLES,
        )
    };
    assert_eq!(shown(&mut world), ("town".into(), 0));
    assert_eq!(
        world.manager(character).bodies_in_file(),
        ["town", "town/Guard", "town/Witch"]
    );

    world.manager(character).next_character();
    assert_eq!(shown(&mut world), ("town/guard".into(), 100));
    world
        .manager(character)
        .apply_look("town/witch".parse().unwrap());
    assert_eq!(shown(&mut world), ("town/witch".into(), 200));
    world.save_and_load();
    assert_eq!(shown(&mut world), ("town/witch".into(), 200));

    world.manager(character).set_character("town/Dragon");
    assert_eq!(shown(&mut world), ("town/witch".into(), 200));
    assert!(
        world.manager(character).problems()[0]
            .message
            .contains("town/Guard")
    );
    world.manager(character).next_character();
    assert_eq!(shown(&mut world), ("town".into(), 0));
    world.manager(character).previous_character();
    assert_eq!(shown(&mut world), ("town/witch".into(), 200));
}

#[test]
fn what_hangs_from_a_face_with_too_many_shapes_is_not_batched_with_it() {
    let mut glb = Glb::read(fault_fixture("shapes150.glb"));
    glb.add_node(
        Some("Face"),
        json!({ "name": "Teeth", "mesh": 0, "skin": 0 }),
    );
    let mut world = World::default();
    let model = world.spawn(glb.write(world.path("teeth.glb")));
    world.run(1);

    let (_, face) = world.graph().find_by_name(model, "Face").unwrap();
    assert!(face.children().is_empty());
    assert!(
        world
            .drawn_meshes(model)
            .iter()
            .any(|mesh| mesh.name() == "Teeth")
    );
}

#[test]
fn a_few_vertices_with_no_weights_go_with_their_neighbours() {
    let mut bones = Glb::mixamo();
    bones.push((
        "neutral_bone".into(),
        String::new(),
        Vec3::new(0.73, 1.43, 0.0),
    ));
    let mut world = World::default();
    let character =
        world.character_playing(Glb::rig(&bones).write(world.path("strays.glb")), "idle");
    world.run(20);

    // That bone's skin is round the left hand, which now hangs by the body.
    let (_, max) = math::bounds(world.vertices(character));
    assert!(max.x < 0.55, "skin has stayed behind at {}", max.x);
}
