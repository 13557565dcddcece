//! Checks that ordinary glTF and FBX files load with their meshes, textures, weights and clips.
//!
//! All tests share one log, so names with 4711 in them pick out the lines of one test.
//! `world.rescan` makes the resource registry list the test's files, as it does a project's.

use base64::{Engine, prelude::BASE64_STANDARD};
use fyrox::{
    resource::texture::TextureResource,
    scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait},
};
use tests::prelude::*;

/// Builds a file with three nodes that use two meshes out of order. `Small` has a triangle one
/// metre wide, and `Large` and `Large too` share one that is two metres wide.
pub fn shuffled_meshes() -> Glb {
    let mut glb = Glb::default();
    glb.push("materials", json!({}));
    for size in [1.0, 2.0] {
        let mesh = glb.mesh(&[Vec3::zeros(), Vec3::x() * size, Vec3::y()]);
        glb.primitive(mesh)["material"] = 0.into();
        let positions = glb.list("accessors").last_mut().unwrap();
        positions["min"] = json!([0, 0, 0]);
        positions["max"] = json!([size, 1, 0]);
    }
    for (name, mesh) in [("Large", 1), ("Small", 0), ("Large too", 1)] {
        glb.add_node(None, json!({ "name": name, "mesh": mesh }));
    }
    glb
}

/// Writes the model as a `.gltf` that refers to its buffer by `uri`, and returns `path`. An empty
/// `uri` embeds the buffer as a data URI.
pub fn write_as_gltf(glb: &Glb, uri: &str, path: std::path::PathBuf) -> std::path::PathBuf {
    let inline = format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(&glb.bin)
    );
    let mut json = glb.json.clone();
    json["buffers"] =
        json!([{ "byteLength": glb.bin.len(), "uri": if uri.is_empty() { &inline } else { uri } }]);
    std::fs::write(&path, json.to_string()).unwrap();
    path
}

/// Builds a triangle whose base colour texture is the image at `uri`.
pub fn textured_triangle(uri: &str) -> Glb {
    let mut glb = Glb::triangle();
    glb.primitive(0)["material"] = glb
        .push(
            "materials",
            json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
        )
        .into();
    glb.push("textures", json!({ "source": 0 }));
    glb.push("images", json!({ "uri": uri }));
    glb
}

/// Returns the texture that is bound to `name` in the material of the first drawn surface.
pub fn bound_texture(world: &World, root: Handle<Node>, name: &str) -> Option<TextureResource> {
    world.drawn_meshes(root)[0].surfaces()[0]
        .material()
        .data_ref()
        .texture(name)
}

#[test]
fn meshes_in_any_order_or_used_twice_land_on_their_nodes() {
    let mut world = World::default();
    let model = world.spawn(shuffled_meshes().write(world.path("a.glb")));
    let width = |name| {
        let (node, _) = world.graph().find_by_name(model, name).unwrap();
        world.vertices(node)[1].x
    };
    assert_eq!(["Large", "Small", "Large too"].map(width), [2.0, 1.0, 2.0]);
}

#[test]
fn a_bare_primitive_is_drawn_with_a_material_normals_and_tangents() {
    let mut world = World::default();
    let model = world.spawn(Glb::triangle().write(world.path("a.glb")));
    let data = world.drawn_meshes(model)[0].surfaces()[0].data();
    let data = data.data_ref();
    let vertex = data.vertex_buffer.get(0).unwrap();
    assert_eq!(
        vertex.read_3_f32(VertexAttributeUsage::Normal).unwrap(),
        Vec3::z()
    );

    let tangent = vertex.read_4_f32(VertexAttributeUsage::Tangent).unwrap();
    assert!((tangent.xy().norm() - 1.0).abs() < 1e-5);
}

#[test]
fn data_uris_and_percent_encoded_paths_are_read() {
    let mut world = World::default();
    let body = Glb::read(case_fixture("body.glb"));
    std::fs::write(world.path("my files/bödy 1.bin"), &body.bin).unwrap();
    let whole = world.spawn(case_fixture("body.glb"));
    for (name, uri) in [
        ("inline.gltf", ""),
        ("apart.GLTF", "my%20files/b%C3%B6dy%201.bin"),
    ] {
        let model = world.spawn(write_as_gltf(&body, uri, world.path(name)));
        assert_points_within_mm(&world.vertices(model), &world.vertices(whole), 0.0, name);
    }
}

#[test]
fn textures_are_found_beside_above_or_inside_the_model() {
    let mut world = World::default();
    let file = write_solid_png(world.path("textures/red one.png"), [255, 0, 0, 255]);
    let inline = format!(
        "data:image/png;base64,{}",
        BASE64_STANDARD.encode(std::fs::read(file).unwrap())
    );
    for (number, uri) in [
        "../textures/red%20one.png",
        "C:\\Artist\\red one.png",
        &inline,
    ]
    .into_iter()
    .enumerate()
    {
        let model =
            world.spawn(textured_triangle(uri).write(world.path(&format!("models/{number}.glb"))));
        assert_eq!(
            bound_texture(&world, model, "diffuseTexture")
                .unwrap()
                .data_ref()
                .data()[..4],
            [255, 0, 0, 255],
            "{uri}"
        );
    }
}

#[test]
fn models_of_the_project_share_a_texture_file() {
    let mut world = World::default();
    write_solid_png(world.path("red.png"), [255, 0, 0, 255]);
    let files = ["a.glb", "b.glb"].map(|name| textured_triangle("red.png").write(world.path(name)));
    world.rescan();
    let [a, b] = files
        .map(|file| world.spawn(file))
        .map(|model| bound_texture(&world, model, "diffuseTexture").unwrap());
    assert_eq!(a, b);
}

#[test]
fn a_missing_or_broken_texture_is_only_a_warning() {
    let _log = hold_log();
    let mut world = World::default();
    std::fs::write(world.path("broken-4711.png"), "no picture").unwrap();
    for name in ["absent-4711.png", "broken-4711.png"] {
        let model = world.spawn(textured_triangle(name).write(world.path(&format!("{name}.glb"))));
        assert_eq!(
            (
                world.triangles(model),
                bound_texture(&world, model, "diffuseTexture")
            ),
            (1, None)
        );
        assert_eq!(
            log_lines_with(&format!("the texture {name} is left out")).len(),
            1
        );
    }
}

#[test]
fn a_texture_too_large_to_decode_is_left_out_for_its_size() {
    let _log = hold_log();
    let mut world = World::default();
    // 16,384 pixels square, at four bytes each, is 1024 MiB.
    std::fs::write(
        world.path("vast-4711.png"),
        crate::refusals::huge_png(16_384),
    )
    .unwrap();
    let model = world.spawn(textured_triangle("vast-4711.png").write(world.path("vast.glb")));
    assert_eq!(
        (
            world.triangles(model),
            bound_texture(&world, model, "diffuseTexture")
        ),
        (1, None)
    );
    assert_eq!(
        log_lines_with("vast-4711.png is left out: it takes 1024 MiB, and the limit is 512").len(),
        1
    );
}

/// Moves bone `i` by `i` metres along X, and returns how far the first vertex follows.
fn pull_bones(world: &mut World, model: Handle<Node>) -> f32 {
    let before = world.vertices(model)[0];
    for i in 0..5 {
        let bone = world.bone(model, &format!("Bone{i}"));
        world.graph_mut()[bone]
            .local_transform_mut()
            .offset(Vec3::x() * i as f32);
    }
    world.run(1);
    (world.vertices(model)[0] - before).x
}

/// The metres that [`pull_bones`] returns when only the four largest weights are kept: 2, 3, 4 and
/// 5 fourteenths, on bones 1 to 4.
const PULL_OF_LARGEST_FOUR: f32 = (2.0 + 6.0 + 12.0 + 20.0) / 14.0;

#[test]
fn of_five_gltf_weights_the_largest_four_are_kept() {
    let mut world = World::default();
    let mut glb = Glb::rig(
        &(0..5)
            .map(|i| (format!("Bone{i}"), String::new(), Vec3::zeros()))
            .collect::<Vec<_>>(),
    );
    // `Glb::rig` makes 12 vertices for each of the five bones, and their positions are accessor 0.
    // Bone `i` gets a weight of `i + 1` fifteenths.
    let vertex_count = 60;
    let attributes = json!({
        "POSITION": 0,
        "JOINTS_0": glb.joints(&[0, 1, 2, 3].repeat(vertex_count)),
        "WEIGHTS_0": glb.floats(4, &[1.0, 2.0, 3.0, 4.0].map(|w| w / 15.0).repeat(vertex_count)),
        "JOINTS_1": glb.joints(&[4, 0, 0, 0].repeat(vertex_count)),
        "WEIGHTS_1": glb.floats(4, &[5.0 / 15.0, 0.0, 0.0, 0.0].repeat(vertex_count)),
    });
    glb.primitive(0)["attributes"] = attributes;
    let model = world.spawn(glb.write(world.path("a.glb")));
    assert!((pull_bones(&mut world, model) - PULL_OF_LARGEST_FOUR).abs() < 1e-4);
}

#[test]
fn an_fbx_arrives_upright_in_metres_with_its_shapes_and_its_largest_weights() {
    let mut world = World::default();
    // This is a triangle 2 m tall, with five weights as in the glTF test above. Its blend shape
    // raises the tip by 0.5 m at a weight of 100 percent.
    let model = world.spawn("five_weights.fbx");
    assert_points_within_mm(
        &world.vertices(model),
        &[Vec3::zeros(), Vec3::x(), Vec3::y() * 2.0],
        0.01,
        "at rest",
    );

    let (mesh, _) = world.graph().find_by_name(model, "Triangle").unwrap();
    let shape = &mut world.graph_mut()[mesh].as_mesh_mut().blend_shapes_mut()[0];
    shape.weight = 100.0;
    assert_eq!(shape.name, "Tall");
    assert!((world.vertices(model)[2].y - 2.5).abs() < 1e-3);
    assert!((pull_bones(&mut world, model) - PULL_OF_LARGEST_FOUR).abs() < 1e-4);
}

/// Builds [`shuffled_meshes`] with a clip, `turn`, that rotates the node `Large` through these
/// quaternion keys, one each second. A cubic spline takes three values for each key.
pub fn model_with_turn_clip(keys: &[[f32; 4]], interpolation: &str) -> Glb {
    let mut glb = shuffled_meshes();
    let values_per_key = if interpolation == "CUBICSPLINE" { 3 } else { 1 };
    let times: Vec<_> = (0..keys.len() / values_per_key).map(|i| i as f32).collect();
    let input = glb.floats(1, &times);
    glb.json["accessors"][input]["max"] = json!([times.last()]);
    let output = glb.floats(4, keys.as_flattened());
    let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "rotation" } });
    glb.push(
        "animations",
        json!({ "name": "turn", "samplers": [sampler], "channels": [channel] }),
    );
    glb
}

/// Returns a rotation about Z as a glTF quaternion: x, y, z, w.
pub fn quaternion_about_z(degrees: f32) -> [f32; 4] {
    Quat::new(Vec3::z() * degrees.to_radians()).coords.into()
}

#[test]
fn clips_keep_small_moves_and_take_the_short_way() {
    // A negated quaternion is the same rotation, but blending to it naively goes the long way.
    let flipped = quaternion_about_z(160.0).map(|x| -x);
    // Each case is the keys, their interpolation, a time in seconds, and the angle at that time.
    let cases = [
        (
            vec![
                quaternion_about_z(0.0),
                quaternion_about_z(1.0),
                quaternion_about_z(0.0),
            ],
            "LINEAR",
            1.0,
            1.0,
        ),
        (vec![quaternion_about_z(0.0), flipped], "LINEAR", 0.25, 40.0),
        (
            vec![quaternion_about_z(10.0), quaternion_about_z(90.0)],
            "STEP",
            0.9,
            10.0,
        ),
        (
            vec![
                [0.0; 4],
                quaternion_about_z(0.0),
                [0.0; 4],
                [0.0; 4],
                quaternion_about_z(10.0),
                [0.0; 4],
            ],
            "CUBICSPLINE",
            0.25,
            // With flat tangents the spline is 3t² - 2t³, which is 0.15625 here.
            1.5625,
        ),
    ];
    for (keys, interpolation, time, degrees) in cases {
        let mut world = World::default();
        let model =
            world.spawn(model_with_turn_clip(&keys, interpolation).write(world.path("a.glb")));
        world.hold_clip_at(model, "turn", time);
        let (_, large) = world.graph().find_by_name(model, "Large").unwrap();
        let side = large.side_vector();
        assert!(
            (side.y.atan2(side.x).to_degrees() - degrees).abs() < 0.05,
            "{interpolation} at {time}: {side}"
        );
    }
}

#[test]
fn a_texture_transform_moves_the_texture_coordinates() {
    let mut world = World::default();
    write_solid_png(world.path("tile.png"), [255; 4]);
    let mut glb = textured_triangle("tile.png");
    glb.primitive(0)["attributes"]["TEXCOORD_0"] =
        glb.floats(2, &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]).into();
    glb.json["extensionsRequired"] = json!(["KHR_texture_transform", "KHR_lights_punctual"]);
    glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [0.5, 0.0], "scale": [2.0, 3.0] } });
    let model = world.spawn(glb.write(world.path("tiled.glb")));
    world.run(1);
    let data = world.drawn_meshes(model)[0].surfaces()[0]
        .data_ref()
        .data_ref();
    let uvs = data
        .vertex_buffer
        .iter()
        .map(|vertex| vertex.read_2_f32(VertexAttributeUsage::TexCoord0).unwrap());
    assert_eq!(
        uvs.map(|uv| [uv.x, uv.y]).collect::<Vec<_>>(),
        [[0.5, 0.0], [2.5, 0.0], [0.5, 3.0]]
    );
}

#[test]
fn a_texture_is_found_by_a_similar_name() {
    for (asked, file) in [
        ("Skin.PNG", "source/skin.png"),
        ("skin.tga", "source/skin.png"),
        ("C:\\Art\\Skin Tone.psd", "source/TEXTURES/skin_tone.png"),
        ("skin.tga", "textures/skin.tga.png"),
        ("Maps/Skin.png", "source/maps/skin.png"),
    ] {
        for is_registered in [false, true] {
            let mut world = World::default();
            write_solid_png(world.path(file), [1, 2, 3, 255]);
            // This decoy has a similar name, and must not be taken.
            write_solid_png(world.path("source/skin_normal.png"), [9; 4]);
            let model = textured_triangle(asked).write(world.path("source/a.glb"));
            if is_registered {
                world.rescan();
            }
            let model = world.spawn(model);
            assert_eq!(
                bound_texture(&world, model, "diffuseTexture")
                    .expect(file)
                    .data_ref()
                    .data()[..3],
                [1, 2, 3]
            );
        }
    }
}

#[test]
fn only_a_model_with_no_colours_takes_the_image_of_its_name() {
    // A plain grey material counts as having no colour.
    for (colour, takes_image) in [([0.8, 0.8, 0.8, 1.0], true), ([0.8, 0.1, 0.1, 1.0], false)] {
        let mut world = World::default();
        let mut glb = Glb::triangle();
        glb.primitive(0)["attributes"]["TEXCOORD_0"] = glb.floats(2, &[0.0; 6]).into();
        glb.primitive(0)["material"] = glb
            .push(
                "materials",
                json!({ "pbrMetallicRoughness": { "baseColorFactor": colour } }),
            )
            .into();
        write_solid_png(world.path("hero.png"), [1, 2, 3, 255]);
        let model = world.spawn(glb.write(world.path("hero.glb")));
        assert_eq!(
            bound_texture(&world, model, "diffuseTexture").is_some(),
            takes_image
        );
    }
}

/// On Unix, a path that starts with two slashes names a local file. So the files here are read if,
/// and only if, the importer would have asked a Windows host for them.
#[test]
#[cfg(unix)]
fn a_path_to_a_network_share_is_never_opened() {
    let mut world = World::default();
    let texture = write_solid_png(world.path("share/deep/secret-4712.png"), [255, 0, 0, 255]);
    for (number, slash) in ["/", "%5C"].into_iter().enumerate() {
        let uri = format!("{slash}{}", texture.display());
        let model =
            world.spawn(textured_triangle(&uri).write(world.path(&format!("models/{number}.glb"))));
        assert_eq!(
            bound_texture(&world, model, "diffuseTexture"),
            None,
            "{uri}"
        );
    }

    let triangle = Glb::triangle();
    let buffer = world.path("share/deep/triangle.bin");
    std::fs::write(&buffer, &triangle.bin).unwrap();
    let model = write_as_gltf(
        &triangle,
        &format!("/{}", buffer.display()),
        world.path("models/a.gltf"),
    );
    let problem = world.load_model(model).unwrap_err();
    assert!(problem.message.contains("another computer"), "{problem}");
}
