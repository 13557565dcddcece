//! Tests that a bad model file is refused with its name and the cause, with no panic and no hang.
//!
//! The limits are those of `game/dollworks/src/import/limits.rs`. In a `Glb::rig`, node 0 is the
//! armature, the bones follow it from the hips on, and accessor 0 holds the positions.

use fyrox::scene::mesh::buffer::{VertexAttributeUsage, VertexReadTrait};
use std::path::PathBuf;
use tests::prelude::*;

/// The number of bones in `Glb::mixamo`.
const BONE_COUNT: usize = 20;

/// The most elements that an accessor may have: three indices for each of 8,000,000 triangles.
const MAX_ELEMENTS: usize = 24_000_000;

// glTF's codes for the component type of an accessor.
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// A change that spoils a sound model.
type Edit = fn(&mut Glb);

/// Checks that loading the file fails with a problem that names it and mentions `cause`.
#[track_caller]
fn assert_refused(world: &World, path: PathBuf, cause: &str) {
    let problem = world
        .load_model(&path)
        .err()
        .unwrap_or_else(|| panic!("{} was accepted", path.display()));
    assert_eq!(
        (problem.kind, &problem.subject),
        (ProblemKind::BadFile, &path.display().to_string())
    );
    assert!(problem.message.contains(cause), "{problem}");
}

/// Makes each edit to a new humanoid, and checks that it is refused with the cause listed for it.
#[track_caller]
fn assert_edits_are_refused(world: &World, edits: &[(Edit, &str)]) {
    for (number, &(edit, cause)) in edits.iter().enumerate() {
        let mut glb = Glb::rig(&Glb::mixamo());
        edit(&mut glb);
        let path = glb.write(world.path(&format!("{number}.glb")));
        assert_refused(world, path, cause);
    }
}

#[test]
fn empty_cut_missing_and_wrong_files() {
    let world = World::default();
    let [glb, fbx, picture] = [
        case_fixture("body.glb"),
        case_fixture("body.fbx"),
        write_solid_png(world.path("a.png"), [0; 4]),
    ]
    .map(|path| std::fs::read(path).unwrap());
    let files: [(&str, &[u8], &str); 11] = [
        ("empty.glb", b"", "empty"),
        ("empty.fbx", b"", "empty"),
        ("cut.glb", &glb[..glb.len() / 2], "cut short"),
        // A whole header has 12 bytes.
        ("header.glb", &glb[..10], "cut short"),
        ("cut.fbx", &fbx[..fbx.len() / 2], "cut short"),
        ("cut.gltf", b"{\"asset\": {", "cut short"),
        ("picture.glb", &picture, "not a glTF file"),
        ("picture.fbx", &picture, "not an FBX file"),
        ("fbx.glb", &fbx, "not a glTF file"),
        (
            "old.gltf",
            br#"{"asset": {"version": "1.0"}}"#,
            "not a glTF 2.0",
        ),
        (
            "hollow.gltf",
            br#"{"asset": {"version": "2.0"}}"#,
            "nothing in it",
        ),
    ];
    for (name, bytes, cause) in files {
        std::fs::write(world.path(name), bytes).unwrap();
        assert_refused(&world, world.path(name), cause);
    }

    assert_refused(&world, world.path("absent.glb"), "no such file");
    assert_refused(&world, "../../absent.glb".into(), "no such file");
    assert_refused(&world, world.path("a.png"), "not a model");
    assert_refused(
        &world,
        crate::import::write_as_gltf(&Glb::triangle(), "gone.bin", world.path("a.gltf")),
        "gone.bin",
    );
}

#[test]
fn numbers_that_are_none_and_structures_that_cannot_be() {
    let world = World::default();
    let edits: [(Edit, &str); 12] = [
        (
            |glb| glb.primitive(0)["attributes"]["WEIGHTS_0"] = glb.floats(4, &[0.25; 8]).into(),
            "does not match its vertices",
        ),
        (
            |glb| glb.node("Spine")["translation"] = json!([1e39, 0, 0]),
            "transform of \"Spine\" is not a valid number",
        ),
        (
            |glb| glb.node("Spine")["rotation"] = json!([0, 0, 0, 0]),
            "transform of \"Spine\"",
        ),
        (
            |glb| glb.bin[..4].copy_from_slice(&f32::NAN.to_le_bytes()),
            "a vertex of \"Skin\"",
        ),
        (
            |glb| {
                glb.json["skins"][0]["inverseBindMatrices"] =
                    glb.floats(16, &[f32::NAN; 16 * BONE_COUNT]).into()
            },
            "bind pose of \"Hips\" is not",
        ),
        (
            |glb| {
                glb.json["skins"][0]["inverseBindMatrices"] =
                    glb.floats(16, &[0.0; 16 * BONE_COUNT]).into()
            },
            "scale of zero",
        ),
        (
            |glb| glb.json["extensionsRequired"] = json!(["ACME_packing"]),
            "ACME_packing",
        ),
        // The head gets the armature as a child, and in the next case the spine.
        (|glb| glb.node("Head")["children"] = json!([0]), "loop"),
        (
            |glb| glb.node("Head")["children"] = json!([2]),
            "two parents",
        ),
        (
            |glb| glb.json["accessors"][0]["count"] = 9000.into(),
            "runs past its data",
        ),
        (
            |glb| glb.json["skins"][0]["joints"] = json!([1, 2]),
            "a bone that is not there",
        ),
        // The file has only one mesh.
        (|glb| glb.node("Skin")["mesh"] = 7.into(), "damaged"),
    ];
    assert_edits_are_refused(&world, &edits);

    // This text FBX is in `tests/fixtures`, the working folder. Its first bone gets a NaN position.
    let text = std::fs::read_to_string("five_weights.fbx").unwrap();
    let nan = concat!(
        "\"LimbNode\" {\nProperties70: {\n",
        "P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",nan,0,0\n}\n"
    );
    std::fs::write(
        world.path("nan.fbx"),
        text.replacen("\"LimbNode\" {", nan, 1),
    )
    .unwrap();
    assert_refused(
        &world,
        world.path("nan.fbx"),
        "transform of \"Bone0\" is not a valid number",
    );
}

/// A model with `count` bones, which form one chain if `nested`, and are otherwise all roots.
fn numbered_bones(count: usize, nested: bool) -> Glb {
    let mut bones = Vec::new();
    for index in 0..count {
        let parent = if nested && index > 0 {
            format!("b{}", index - 1)
        } else {
            String::new()
        };
        bones.push((format!("b{index}"), parent, Vec3::y() * index as f32));
    }
    Glb::rig(&bones)
}

#[test]
fn files_past_the_limits() {
    let world = World::default();

    let side_by_side = false;
    let nested = true;
    assert!(
        world
            .load_model(numbered_bones(255, side_by_side).write(world.path("most.glb")))
            .is_ok()
    );
    assert_refused(
        &world,
        numbered_bones(256, side_by_side).write(world.path("bones.glb")),
        "256 bones with weights in one surface, and the limit is 255",
    );

    // The armature above the chain takes one of the 128 levels.
    assert!(
        world
            .load_model(numbered_bones(127, nested).write(world.path("deepest.glb")))
            .is_ok()
    );
    assert_refused(
        &world,
        numbered_bones(128, nested).write(world.path("deep.glb")),
        "depth limit of 128",
    );

    let mut crowded = Glb::triangle();
    crowded.list("nodes").resize(10_001, json!({}));
    assert_refused(
        &world,
        crowded.write(world.path("nodes.glb")),
        "the limit is 10000",
    );

    std::fs::File::create(world.path("huge.fbx"))
        .unwrap()
        .set_len(257 << 20)
        .unwrap();
    assert_refused(&world, world.path("huge.fbx"), "the limit is 256 MiB");
}

/// Collects the JSON pointer of `value` and of everything in it, children before their parents.
/// Only the first three elements of each array are visited.
fn collect_pointers(value: &serde_json::Value, pointer: String, found: &mut Vec<String>) {
    if let Some(object) = value.as_object() {
        for (key, child) in object {
            collect_pointers(child, format!("{pointer}/{key}"), found);
        }
    }
    if let Some(array) = value.as_array() {
        for (index, child) in array.iter().enumerate().take(3) {
            collect_pointers(child, format!("{pointer}/{index}"), found);
        }
    }
    found.push(pointer);
}

#[test]
fn a_file_with_any_value_changed_loads_or_is_refused_for_a_reason() {
    let mut world = World::default();
    let source = Glb::read(case_fixture("body.glb")).with_shape("Stout", Vec3::z());
    let mut pointers = Vec::new();
    collect_pointers(&source.json, String::new(), &mut pointers);
    // The last pointer is that of the whole document.
    pointers.pop();

    let host = world.character(case_fixture("body.glb"));
    for seed in 0..250 {
        let mut glb = source.clone();
        let mut random = StdRng::seed_from_u64(seed);
        let pointer = pointers.choose(&mut random).unwrap();
        let values = [
            json!(0),
            json!(1),
            json!(-1),
            json!(4_000_000_000u64),
            json!("x"),
            json!(null),
            json!([]),
            json!({}),
            json!(1e30),
        ];
        *glb.json.pointer_mut(pointer).unwrap() = values.choose(&mut random).unwrap().clone();
        let file = glb.write(world.path(&format!("{seed}.glb")));

        match world.load_model(&file) {
            // The importer gives this message only for a panic that it has caught.
            Err(problem) => {
                assert!(
                    !problem.message.starts_with("the file is damaged."),
                    "seed {seed}, {pointer}"
                )
            }
            Ok(_) => {
                let part = world.add_shared_part(host, file);
                world.graph_mut().remove_node(part);
            }
        }
    }
}

/// Adds a sparse accessor of `count` zeros, which takes almost no room in the file, and returns
/// its index.
fn zeros(glb: &mut Glb, count: usize, kind: &str, component: u32) -> usize {
    // The one stored element has an index of 4 bytes, and a value of at most 64, as a matrix has.
    let indices = glb.view(&[0; 4]);
    let values = glb.view(&[0; 64]);
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": indices, "componentType": UNSIGNED_INT },
        "values": { "bufferView": values },
    });
    glb.push(
        "accessors",
        json!({ "count": count, "type": kind, "componentType": component, "sparse": sparse }),
    )
}

/// Replaces the first mesh's primitives with `count` copies of its first.
fn repeat_primitive(glb: &mut Glb, count: usize) {
    glb.json["meshes"][0]["primitives"] = vec![glb.primitive(0).clone(); count].into();
}

/// Adds a clip with `channels` identical channels, each animating the property `path` of node 1.
fn add_clip(glb: &mut Glb, sampler: serde_json::Value, path: &str, channels: usize) {
    let channels = vec![json!({ "sampler": 0, "target": { "node": 1, "path": path } }); channels];
    glb.push(
        "animations",
        json!({ "samplers": [sampler], "channels": channels }),
    );
}

/// The first 200 bytes of a square PNG: enough to declare its size.
pub fn huge_png(side: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(side, side)
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()[..200].into()
}

/// Adds `count` textures of the same image, each with a material and a triangle that uses it.
fn add_textures(glb: &mut Glb, count: usize, image: serde_json::Value) {
    for number in 0..count {
        glb.push("images", image.clone());
        glb.push("textures", json!({ "source": number }));

        // Only the textures that are drawn count towards the limit.
        let mut primitive = glb.primitive(0).clone();
        primitive["attributes"] = json!({ "POSITION": glb.floats(3, &[0.0; 9]) });
        primitive["material"] = glb
            .push("materials", json!({ "normalTexture": { "index": number } }))
            .into();
        glb.json["meshes"][0]["primitives"]
            .as_array_mut()
            .unwrap()
            .push(primitive);
    }
}

/// An animation sampler with `keys` keys, whose times and 3D values are all zero.
fn zero_sampler(glb: &mut Glb, keys: usize) -> serde_json::Value {
    let input = zeros(glb, keys, "SCALAR", FLOAT);
    let output = zeros(glb, keys, "VEC3", FLOAT);
    json!({ "input": input, "output": output })
}

#[test]
fn small_files_that_ask_for_vast_memory() {
    let world = World::default();
    // This image decodes to 256 MiB, and a model may have 1280 MiB of textures.
    std::fs::write(world.path("huge.png"), huge_png(8192)).unwrap();

    // Each edit has counts that exceed the limit which its message names, but none that is checked
    // earlier. The last two exceed only the limit on all memory together.
    let edits: [(Edit, &str); 14] = [
        (
            |glb| {
                glb.primitive(0)["indices"] =
                    zeros(glb, MAX_ELEMENTS, "SCALAR", UNSIGNED_INT).into();
                repeat_primitive(glb, 50)
            },
            "triangles",
        ),
        (
            |glb| {
                let positions = zeros(glb, 3_000_000, "VEC3", FLOAT);
                let joints = zeros(glb, 3_000_000, "VEC4", UNSIGNED_BYTE);
                let weights = zeros(glb, 3_000_000, "VEC4", FLOAT);
                glb.primitive(0)["attributes"] = json!({ "POSITION": positions });
                for set in 0..100 {
                    glb.primitive(0)["attributes"][format!("JOINTS_{set}")] = joints.into();
                    glb.primitive(0)["attributes"][format!("WEIGHTS_{set}")] = weights.into();
                }
            },
            "skin weights",
        ),
        (
            |glb| {
                glb.primitive(0)["targets"] =
                    vec![json!({ "POSITION": zeros(glb, MAX_ELEMENTS, "VEC3", FLOAT) }); 100].into()
            },
            "a blend shape does not match",
        ),
        (
            |glb| {
                glb.json["skins"][0]["inverseBindMatrices"] =
                    zeros(glb, MAX_ELEMENTS, "MAT4", FLOAT).into()
            },
            "bind matrices",
        ),
        (
            |glb| {
                let sampler = zero_sampler(glb, MAX_ELEMENTS);
                add_clip(glb, sampler, "translation", 1)
            },
            "keys in one track",
        ),
        (
            |glb| {
                let sampler = zero_sampler(glb, 400_000);
                add_clip(glb, sampler, "translation", 500)
            },
            "keys, and the limit",
        ),
        (
            |glb| {
                let input = glb.floats(1, &[0.0]);
                let output = zeros(glb, 4_000_000, "SCALAR", FLOAT);
                let sampler = json!({ "input": input, "output": output });
                add_clip(glb, sampler, "weights", 1)
            },
            "blend shapes on one mesh",
        ),
        (
            |glb| {
                let times: Vec<_> = (0..1000).map(|key| key as f32 * 2.0).collect();
                let input = glb.floats(1, &times);
                let output = zeros(glb, 3000, "VEC3", FLOAT);
                let sampler =
                    json!({ "input": input, "output": output, "interpolation": "CUBICSPLINE" });
                add_clip(glb, sampler, "translation", 2000)
            },
            "keys, and the limit",
        ),
        (
            |glb| {
                repeat_primitive(glb, 2000);
                glb.list("nodes").resize(20_000, json!({ "mesh": 0 }))
            },
            "nodes",
        ),
        (
            |glb| {
                repeat_primitive(glb, 2000);
                glb.list("nodes").resize(9000, json!({ "mesh": 0 }))
            },
            "surfaces",
        ),
        (
            |glb| {
                let view = glb.view(&huge_png(8192));
                add_textures(glb, 20, json!({ "bufferView": view }))
            },
            "MiB of textures",
        ),
        (
            |glb| add_textures(glb, 20, json!({ "uri": "huge.png" })),
            "MiB of textures",
        ),
        (
            |glb| {
                let view = glb.view(&huge_png(11_500));
                add_textures(glb, 2, json!({ "bufferView": view }))
            },
            "MiB of memory to load",
        ),
        (
            |glb| {
                glb.primitive(0)["attributes"] =
                    json!({ "POSITION": zeros(glb, 3_900_000, "VEC3", FLOAT) });
                add_textures(glb, 5, json!({ "uri": "huge.png" }))
            },
            "MiB of memory to load",
        ),
    ];
    assert_edits_are_refused(&world, &edits);
}

/// A humanoid with a morph target, normals, tangents, UVs, and a clip of each interpolation.
fn model_with_all_float_data() -> Glb {
    // `Glb::rig` makes 12 vertices for each bone.
    const VERTICES: usize = 12 * BONE_COUNT;
    let mut glb = Glb::rig(&Glb::mixamo()).with_shape("Stout", Vec3::z());
    for (name, width) in [("NORMAL", 3), ("TANGENT", 4), ("TEXCOORD_0", 2)] {
        let accessor = glb.floats(width, &vec![0.5; width * VERTICES]);
        glb.primitive(0)["attributes"][name] = accessor.into();
    }
    for (path, width, interpolation) in [
        ("rotation", 4, "STEP"),
        ("rotation", 4, "CUBICSPLINE"),
        ("scale", 3, "LINEAR"),
    ] {
        let input = glb.floats(1, &[0.0, 1.0]);
        // Six values are enough for two keys of a cubic spline, which takes three for each.
        let output = glb.floats(width, &vec![0.5; width * 6]);
        let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
        add_clip(&mut glb, sampler, path, 1);
    }
    glb
}

/// Sets the first 24 floats of the accessor to `value`, or all of them if it has fewer.
fn overwrite_floats(glb: &mut Glb, accessor: &serde_json::Value, value: f32) {
    let view = &glb.json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize];
    let start = view["byteOffset"].as_u64().unwrap() as usize;
    let length = view["byteLength"].as_u64().unwrap() as usize;
    for bytes in glb.bin[start..][..length.min(96)].chunks_mut(4) {
        bytes.copy_from_slice(&value.to_le_bytes());
    }
}

/// Checks that the model's vertices are finite in each of its three clips, that its UVs are finite,
/// and that its normals and tangents can be normalised.
fn assert_model_is_finite(world: &mut World, model: Handle<Node>, label: &str) {
    for clip in ["Animation 0", "Animation 1", "Animation 2"] {
        world.play_clip_from(model, clip, 0.0);
        assert!(
            world.vertices(model).iter().all(math::is_finite),
            "{label}, in {clip}"
        );
    }

    let data = world.drawn_meshes(model)[0].surfaces()[0].data();
    let data = data.data_ref();
    for vertex in data.vertex_buffer.iter() {
        let normal = vertex.read_3_f32(VertexAttributeUsage::Normal).unwrap();
        let tangent = vertex.read_4_f32(VertexAttributeUsage::Tangent).unwrap();
        let uv = vertex.read_2_f32(VertexAttributeUsage::TexCoord0).unwrap();
        assert!(
            (normal.normalize().sum() + tangent.normalize().sum() + uv.sum()).is_finite(),
            "{label}"
        );
    }
}

#[test]
fn no_number_in_a_file_brings_a_nan_out_of_it() {
    let mut source = model_with_all_float_data();
    let mut world = World::default();
    let accessors = source.list("accessors").clone();
    let float_accessors = accessors
        .iter()
        .filter(|accessor| accessor["componentType"] == FLOAT);
    let values = [f32::NAN, f32::INFINITY, f32::MAX, 1e20, 1e6, 0.0, 1e-42];
    let cases = float_accessors.flat_map(|accessor| values.map(|value| (accessor, value)));

    let mut loaded = 0;
    for (number, (accessor, value)) in cases.enumerate() {
        let mut glb = source.clone();
        overwrite_floats(&mut glb, accessor, value);
        let path = glb.write(world.path(&format!("{number}.glb")));
        if world.load_model(&path).is_err() {
            continue;
        }

        let model = world.spawn(path);
        assert_model_is_finite(&mut world, model, &format!("{accessor} with {value}"));
        world.graph_mut().remove_node(model);
        loaded += 1;
    }
    // Many of the files must load, or the test would have checked nothing.
    assert!(loaded > 40, "{loaded}");

    let mut towering = Glb::rig(&Glb::mixamo());
    for node in towering.list("nodes") {
        node["scale"] = json!([1e6, 1e6, 1e6]);
    }
    assert_refused(
        &world,
        towering.write(world.path("towering.glb")),
        "far too large",
    );
}
