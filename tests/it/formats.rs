//! Checks that the importer loads what glTF allows, and warns about what it leaves out.
//!
//! All tests share one log, so names with 4711 in them pick out the lines of one test.
//! `hold_log` keeps other tests from switching that log off.

use crate::import::{model_with_turn_clip, quaternion_about_z, textured_triangle};
use tests::prelude::*;

/// glTF's code for an accessor of floats.
const FLOAT: u32 = 5126;

#[test]
fn a_list_with_no_buffer_view_is_all_zeros() {
    let mut world = World::default();
    let mut glb = Glb::triangle();
    let zeros = glb.push(
        "accessors",
        json!({ "componentType": FLOAT, "count": 3, "type": "VEC3" }),
    );
    glb.primitive(0)["targets"] = json!([{ "POSITION": zeros }]);
    glb.primitive(0)["attributes"]["NORMAL"] = zeros.into();
    glb.json["meshes"][0]["weights"] = json!([1]);
    let model = world.spawn(glb.write(world.path("a.glb")));
    assert_eq!(world.vertices(model), [Vec3::zeros(), Vec3::x(), Vec3::y()]);
}

#[test]
fn a_channel_that_cannot_be_played_is_a_warning_and_the_rest_plays() {
    let _log = hold_log();
    let mut world = World::default();
    let mut glb = model_with_turn_clip(
        &[quaternion_about_z(0.0), quaternion_about_z(90.0)],
        "LINEAR",
    );
    glb.json["extensionsRequired"] = json!(["KHR_animation_pointer"]);
    // Two more channels, neither of which names a node.
    let others = [json!({ "path": "pointer" }), json!({ "path": "rotation" })]
        .map(|target| json!({ "sampler": 0, "target": target }));
    glb.json["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
        .extend(others);
    let model = world.spawn(glb.write(world.path("pointer-4711.glb")));
    world.hold_clip_at(model, "turn", 0.5);
    // `Large` is the node that the clip turns.
    let (_, large) = world.graph().find_by_name(model, "Large").unwrap();
    // Halfway through the clip, the node has turned by 45 degrees.
    assert!((large.side_vector().y - 0.5f32.sqrt()).abs() < 1e-3);
    assert_eq!(
        log_lines_with("pointer-4711.glb: a clip changes a material").len(),
        1
    );
}

#[test]
fn a_skin_may_have_its_bones_outside_the_scene() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo());
    let whole = world.spawn(glb.write(world.path("whole.glb")));
    glb.json["scenes"] = json!([{ "nodes": [glb.index_of("Skin")] }]);
    let model = world.spawn(glb.write(world.path("a.glb")));
    world.run(1);
    assert_eq!(world.vertices(model), world.vertices(whole));
}

#[test]
fn what_is_left_out_says_what_will_differ() {
    let _log = hold_log();
    let offset_texture = |offset: f32| json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [offset, 0] } } });
    // Each case is a JSON pointer, the value to put there, and a part of the warning. An empty
    // text means that there must be no warning.
    let cases = [
        (
            "/materials/0",
            json!({ "name": "Boots", "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 1 } } }),
            "\"Boots\", the clear coat is left out, so it looks less glossy",
        ),
        (
            "/materials/0",
            json!({ "emissiveFactor": [1, 1, 1], "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 5 } } }),
            "looks dimmer",
        ),
        (
            "/materials/0",
            json!({ "normalTexture": { "index": 7 } }),
            "a texture has no image",
        ),
        (
            "/materials/0",
            json!({ "extensions": { "KHR_materials_specular": { "specularFactor": 0.2 } } }),
            "specular strength",
        ),
        (
            "/materials/0",
            json!({ "normalTexture": offset_texture(0.1), "emissiveTexture": offset_texture(0.2), "occlusionTexture": offset_texture(0.3) }),
            "more than two ways",
        ),
        (
            "/meshes/0/primitives/0",
            // Mode 1 draws lines.
            json!({ "attributes": { "POSITION": 0 }, "mode": 1 }),
            "points and lines are left out",
        ),
        (
            "/extensionsUsed",
            json!(["EXT_mesh_gpu_instancing"]),
            "drawn once",
        ),
        (
            "/extensionsUsed",
            json!(["ACME_fur"]),
            "\"ACME_fur\" is not known",
        ),
        (
            "/textures/0",
            json!({ "extensions": { "KHR_texture_basisu": { "source": 1 } } }),
            "skin.ktx2 is left out: it cannot be read",
        ),
        (
            "/extensionsUsed",
            json!(["KHR_materials_unlit", "KHR_materials_clearcoat"]),
            "",
        ),
    ];
    for (number, (pointer, value, expected_text)) in cases.into_iter().enumerate() {
        let mut world = World::default();
        let mut glb = textured_triangle("skin.png");
        let name = format!("loss{number}-4711.glb");
        write_solid_png(world.path("skin.png"), [255; 4]);
        glb.push("images", json!({ "name": "skin.ktx2", "bufferView": 0 }));
        glb.json["extensionsUsed"] = json!([]);
        *glb.json.pointer_mut(pointer).unwrap() = value;
        world.spawn(glb.write(world.path(&name)));
        let lines = log_lines_with(&name);
        let expected_lines = if expected_text.is_empty() { 0 } else { 1 };
        assert!(
            lines.len() == expected_lines && lines.concat().contains(expected_text),
            "{lines:?} lacks {expected_text}"
        );
    }
}

#[test]
fn damaged_compressed_data_loads_or_is_refused_for_a_reason() {
    let world = World::default();
    let mut random = StdRng::seed_from_u64(15);
    for file in ["draco_body.glb", "meshopt_body.glb"] {
        let whole = std::fs::read(fault_fixture(file)).unwrap();
        let mut refused = 0;
        let buffer_start = whole.len() - Glb::read(fault_fixture(file)).bin.len();
        for number in 0..60 {
            let mut bytes = whole.clone();
            let path = world.path(&format!("{number}{file}"));
            for _ in 0..4 {
                bytes[random.gen_range(buffer_start..whole.len())] = random.gen_range(0..=255);
            }
            std::fs::write(&path, bytes).unwrap();
            if let Err(problem) = world.load_model(path) {
                // The importer gives this message only for a panic that it has caught.
                assert!(
                    !problem.message.starts_with("the file is damaged. "),
                    "{file} panics in round {number}"
                );

                refused += 1;
            }
        }
        assert!(refused > 0, "{file}");
    }
}

#[test]
fn a_small_meshopt_view_cannot_ask_for_vast_memory() {
    let world = World::default();
    let mut glb = Glb::triangle();
    // The triangle's 36 bytes claim to unpack to 256 TiB. The limit on buffers is 256 MiB.
    let settings = json!({ "buffer": 0, "byteLength": 36, "byteStride": 256, "count": 1u64 << 40, "mode": "ATTRIBUTES" });
    glb.json["bufferViews"][0]["extensions"] = json!({ "EXT_meshopt_compression": settings });
    assert!(
        world
            .load_model(glb.write(world.path("a.glb")))
            .unwrap_err()
            .message
            .contains("the limit is 256")
    );
}

#[test]
fn a_saved_copy_of_a_material_finds_its_shader() {
    use fyrox::material::MaterialResourceExtension;
    let mut world = World::default();
    let model = world.spawn(fault_fixture("green_body.glb"));
    let material = world.drawn_meshes(model)[0].surfaces()[0]
        .material()
        .deep_copy_as_embedded();
    let shader = material.data_ref().shader().clone();
    let sprite = fyrox::scene::sprite::SpriteBuilder::new(Default::default())
        .with_material(material)
        .build(world.graph_mut());
    world.save_and_load();
    assert_eq!(
        *world.graph()[sprite].material().data_ref().shader(),
        shader
    );
}

#[test]
fn an_uncompressed_dds_texture_keeps_its_colours() {
    for bytes_per_pixel in [3, 4] {
        let mut world = World::default();
        let mut glb = Glb::triangle();
        // The header of an image of one pixel, stored as BGR or BGRA. Word 18 starts the pixel
        // format: its size, flags, FourCC, bit count and four channel masks. The caps follow.
        let mut header = [0u32; 31];
        // The header's size, the flags for which fields are set, the height, width and pitch.
        header[..5].copy_from_slice(&[124, 0x100f, 1, 1, bytes_per_pixel]);
        header[18..27].copy_from_slice(&[
            32,
            // The flag for RGB, plus 1 if there is alpha.
            0x40 + bytes_per_pixel - 3,
            0,
            bytes_per_pixel * 8,
            0xff0000,
            0xff00,
            0xff,
            (bytes_per_pixel - 3) * 0xff00_0000,
            0x1000,
        ]);
        // Opaque red.
        let pixel = &[0, 0, 255, 255][..bytes_per_pixel as usize];
        std::fs::write(
            world.path("red.dds"),
            [b"DDS ", header.map(u32::to_le_bytes).as_flattened(), pixel].concat(),
        )
        .unwrap();
        // The image of this texture is a placeholder, which the DDS file replaces.
        let texture = glb.texture(&[[0; 4]]);
        glb.json["images"][0] = json!({ "uri": "red.dds" });
        glb.primitive(0)["material"] = glb
            .push(
                "materials",
                json!({ "pbrMetallicRoughness": { "baseColorTexture": texture } }),
            )
            .into();
        let model = world.spawn(glb.write(world.path("a.glb")));
        world.run(1);
        let texture = world.drawn_meshes(model)[0].surfaces()[0]
            .material()
            .data_ref()
            .texture("diffuseTexture")
            .unwrap();
        assert_eq!(texture.data_ref().data()[..3], [255, 0, 0]);
    }
}

#[test]
fn a_skinned_mesh_that_is_wound_against_its_normals_is_turned_out() {
    let mut world = World::default();
    let mut glb = Glb::rig(&Glb::mixamo());
    // The winding faces -Z, and the normals face +Z.
    glb.primitive(0)["attributes"] = json!({
        "POSITION": glb.floats(3, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0]),
        "NORMAL": glb.floats(3, &[0.0, 0.0, 1.0].repeat(3)),
        "JOINTS_0": glb.joints(&[0; 12]),
        "WEIGHTS_0": glb.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(3)),
    });
    let model = world.spawn(glb.write(world.path("a.glb")));
    world.run(1);
    let corners = world.vertices(model);
    let [a, b, c] = world.drawn_meshes(model)[0].surfaces()[0]
        .data()
        .data_ref()
        .geometry_buffer[0]
        .0
        .map(|index| corners[index as usize]);
    assert!((b - a).cross(&(c - a)).z > 0.0);
}
