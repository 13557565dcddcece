//! A bad file is refused with its name and the cause: no panic, and no hang.

use std::path::PathBuf;
use tests::prelude::*;

#[track_caller]
fn assert_refused(world: &World, path: PathBuf, says: &str) {
    let problem = world
        .load_model(&path)
        .err()
        .unwrap_or_else(|| panic!("{} was accepted", path.display()));
    assert_eq!(
        (problem.kind, &problem.subject),
        (ProblemKind::BadFile, &path.display().to_string())
    );
    assert!(problem.message.contains(says), "{problem}");
}

#[test]
fn empty_cut_missing_and_wrong_files() {
    let world = World::default();
    let [glb, fbx, picture] = [
        case("body.glb"),
        case("body.fbx"),
        png(world.path("a.png"), [0; 4]),
    ]
    .map(|path| std::fs::read(path).unwrap());
    let files: [(&str, &[u8], &str); 11] = [
        ("empty.glb", b"", "empty"),
        ("empty.fbx", b"", "empty"),
        ("cut.glb", &glb[..glb.len() / 2], "cut short"),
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
    for (name, bytes, says) in files {
        std::fs::write(world.path(name), bytes).unwrap();
        assert_refused(&world, world.path(name), says);
    }
    assert_refused(&world, world.path("absent.glb"), "no such file");
    assert_refused(&world, "../../absent.glb".into(), "no such file");
    assert_refused(&world, world.path("a.png"), "not a model");
    assert_refused(
        &world,
        crate::import::as_text(&Glb::triangle(), "gone.bin", world.path("a.gltf")),
        "gone.bin",
    );
}

#[test]
fn numbers_that_are_none_and_structures_that_cannot_be() {
    let world = World::default();
    type Edit = fn(&mut Glb);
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
                    glb.floats(16, &[f32::NAN; 320]).into()
            },
            "bind pose of \"Hips\" is not",
        ),
        (
            |glb| glb.json["skins"][0]["inverseBindMatrices"] = glb.floats(16, &[0.0; 320]).into(),
            "scale of zero",
        ),
        (
            |glb| glb.json["extensionsRequired"] = json!(["ACME_packing"]),
            "ACME_packing",
        ),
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
        (|glb| glb.node("Skin")["mesh"] = 7.into(), "damaged"),
    ];
    for (number, (edit, says)) in edits.into_iter().enumerate() {
        let mut glb = Glb::rig(&Glb::mixamo());
        edit(&mut glb);
        assert_refused(
            &world,
            glb.write(world.path(&format!("{number}.glb"))),
            says,
        );
    }

    let text = std::fs::read_to_string("five_weights.fbx").unwrap();
    let nan = "\"LimbNode\" {\nProperties70: {\nP: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",nan,0,0\n}\n";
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

#[test]
fn files_past_the_limits() {
    let world = World::default();
    let chain = |count: usize, nested: bool| {
        let parent = |i: usize| {
            if nested && i > 0 {
                format!("b{}", i - 1)
            } else {
                String::new()
            }
        };
        Glb::rig(
            &(0..count)
                .map(|i| (format!("b{i}"), parent(i), Vec3::y() * i as f32))
                .collect::<Vec<_>>(),
        )
    };
    assert!(
        world
            .load_model(chain(255, false).write(world.path("most.glb")))
            .is_ok()
    );
    assert_refused(
        &world,
        chain(256, false).write(world.path("bones.glb")),
        "256 bones with weights in one surface, and the limit is 255",
    );
    assert!(
        world
            .load_model(chain(127, true).write(world.path("deepest.glb")))
            .is_ok()
    );
    assert_refused(
        &world,
        chain(128, true).write(world.path("deep.glb")),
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

#[test]
fn a_file_with_any_value_changed_loads_or_is_refused_for_a_reason() {
    fn leaves(value: &serde_json::Value, path: String, found: &mut Vec<String>) {
        value
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, inner)| leaves(inner, format!("{path}/{key}"), found));
        value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .take(3)
            .for_each(|(i, inner)| leaves(inner, format!("{path}/{i}"), found));
        found.push(path);
    }
    let mut world = World::default();
    let source = Glb::read(case("body.glb")).with_shape("Stout", Vec3::z());
    let mut paths = Vec::new();
    leaves(&source.json, String::new(), &mut paths);
    paths.pop();
    let host = world.character(case("body.glb"));
    for seed in 0..250 {
        let (mut glb, mut random) = (source.clone(), StdRng::seed_from_u64(seed));
        let path = paths.choose(&mut random).unwrap();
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
        *glb.json.pointer_mut(path).unwrap() = values.choose(&mut random).unwrap().clone();
        let file = glb.write(world.path(&format!("{seed}.glb")));
        match world.load_model(&file) {
            // A panic that was caught is the only refusal with no cause.
            Err(problem) => {
                assert!(
                    !problem.message.starts_with("the file is damaged."),
                    "seed {seed}, {path}"
                )
            }
            Ok(_) => {
                let part = world.share(host, file);
                world.graph_mut().remove_node(part);
            }
        }
    }
}

/// An accessor that takes no room in the file: all but its first value are zero.
fn zeros(glb: &mut Glb, count: usize, kind: &str, component: u32) -> usize {
    let (index, value) = (glb.view(&[0; 4]), glb.view(&[0; 64]));
    let sparse = json!({ "count": 1, "indices": { "bufferView": index, "componentType": 5125 }, "values": { "bufferView": value } });
    glb.push(
        "accessors",
        json!({ "count": count, "type": kind, "componentType": component, "sparse": sparse }),
    )
}

fn repeat_primitive(glb: &mut Glb, count: usize) {
    glb.json["meshes"][0]["primitives"] = vec![glb.primitive(0).clone(); count].into();
}

fn add_clip(glb: &mut Glb, sampler: serde_json::Value, path: &str, channels: usize) {
    let channels = vec![json!({ "sampler": 0, "target": { "node": 1, "path": path } }); channels];
    glb.push(
        "animations",
        json!({ "samplers": [sampler], "channels": channels }),
    );
}

/// The start of a square PNG.
pub fn huge_png(side: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(side, side)
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()[..200].into()
}

#[test]
fn small_files_that_ask_for_vast_memory() {
    let world = World::default();
    std::fs::write(world.path("huge.png"), huge_png(8192)).unwrap();
    fn textures(glb: &mut Glb, count: usize, image: serde_json::Value) {
        for number in 0..count {
            glb.push("images", image.clone());
            glb.push("textures", json!({ "source": number }));
            // Only what is drawn counts.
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
    type Edit = fn(&mut Glb);
    let edits: [(Edit, &str); 14] = [
        (
            |glb| {
                glb.primitive(0)["indices"] = zeros(glb, 24_000_000, "SCALAR", 5125).into();
                repeat_primitive(glb, 50)
            },
            "triangles",
        ),
        (
            |glb| {
                let lists = [("VEC3", 5126), ("VEC4", 5121), ("VEC4", 5126)]
                    .map(|(kind, component)| zeros(glb, 3_000_000, kind, component));
                glb.primitive(0)["attributes"] = json!({ "POSITION": lists[0] });
                for set in 0..100 {
                    glb.primitive(0)["attributes"][format!("JOINTS_{set}")] = lists[1].into();
                    glb.primitive(0)["attributes"][format!("WEIGHTS_{set}")] = lists[2].into();
                }
            },
            "skin weights",
        ),
        (
            |glb| {
                glb.primitive(0)["targets"] =
                    vec![json!({ "POSITION": zeros(glb, 24_000_000, "VEC3", 5126) }); 100].into()
            },
            "a blend shape does not match",
        ),
        (
            |glb| {
                glb.json["skins"][0]["inverseBindMatrices"] =
                    zeros(glb, 24_000_000, "MAT4", 5126).into()
            },
            "bind matrices",
        ),
        (
            |glb| {
                let sampler = json!({ "input": zeros(glb, 24_000_000, "SCALAR", 5126), "output": zeros(glb, 24_000_000, "VEC3", 5126) });
                add_clip(glb, sampler, "translation", 1)
            },
            "keys in one track",
        ),
        (
            |glb| {
                let sampler = json!({ "input": zeros(glb, 400_000, "SCALAR", 5126), "output": zeros(glb, 400_000, "VEC3", 5126) });
                add_clip(glb, sampler, "translation", 500)
            },
            "keys, and the limit",
        ),
        (
            |glb| {
                let sampler = json!({ "input": glb.floats(1, &[0.0]), "output": zeros(glb, 4_000_000, "SCALAR", 5126) });
                add_clip(glb, sampler, "weights", 1)
            },
            "blend shapes on one mesh",
        ),
        (
            |glb| {
                let times: Vec<_> = (0..1000).map(|key| key as f32 * 2.0).collect();
                let sampler = json!({ "input": glb.floats(1, &times), "output": zeros(glb, 3000, "VEC3", 5126), "interpolation": "CUBICSPLINE" });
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
                textures(glb, 20, json!({ "bufferView": view }))
            },
            "MiB of textures",
        ),
        (
            |glb| textures(glb, 20, json!({ "uri": "huge.png" })),
            "MiB of textures",
        ),
        (
            |glb| {
                let view = glb.view(&huge_png(11_500));
                textures(glb, 2, json!({ "bufferView": view }))
            },
            "MiB of memory to load",
        ),
        (
            |glb| {
                glb.primitive(0)["attributes"] =
                    json!({ "POSITION": zeros(glb, 3_900_000, "VEC3", 5126) });
                textures(glb, 5, json!({ "uri": "huge.png" }))
            },
            "MiB of memory to load",
        ),
    ];
    for (number, (edit, says)) in edits.into_iter().enumerate() {
        let mut glb = Glb::rig(&Glb::mixamo());
        edit(&mut glb);
        assert_refused(
            &world,
            glb.write(world.path(&format!("{number}.glb"))),
            says,
        );
    }
}

#[test]
fn no_number_in_a_file_brings_a_nan_out_of_it() {
    use fyrox::scene::mesh::buffer::{VertexAttributeUsage::*, VertexReadTrait};
    let mut source = Glb::rig(&Glb::mixamo()).with_shape("Stout", Vec3::z());
    for (name, width) in [("NORMAL", 3), ("TANGENT", 4), ("TEXCOORD_0", 2)] {
        source.primitive(0)["attributes"][name] =
            source.floats(width, &vec![0.5; width * 240]).into();
    }
    for (path, width, interpolation) in [
        ("rotation", 4, "STEP"),
        ("rotation", 4, "CUBICSPLINE"),
        ("scale", 3, "LINEAR"),
    ] {
        let sampler = json!({ "input": source.floats(1, &[0.0, 1.0]), "output": source.floats(width, &vec![0.5; width * 6]), "interpolation": interpolation });
        add_clip(&mut source, sampler, path, 1);
    }
    let (mut world, mut loaded) = (World::default(), 0);
    let lists = source
        .list("accessors")
        .clone()
        .into_iter()
        .filter(|accessor| accessor["componentType"] == 5126);
    let values = [f32::NAN, f32::INFINITY, f32::MAX, 1e20, 1e6, 0.0, 1e-42];
    for (number, (list, value)) in lists
        .flat_map(|list| values.map(|value| (list.clone(), value)))
        .enumerate()
    {
        let mut glb = source.clone();
        let view = &source.json["bufferViews"][list["bufferView"].as_u64().unwrap() as usize];
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        glb.bin[start..][..length.min(96)]
            .chunks_mut(4)
            .for_each(|bytes| bytes.copy_from_slice(&value.to_le_bytes()));
        let path = glb.write(world.path(&format!("{number}.glb")));
        if world.load_model(&path).is_err() {
            continue;
        }
        let model = world.spawn(path);
        for clip in ["Animation 0", "Animation 1", "Animation 2"] {
            world.play(model, clip, 0.0, 1.0);
            assert!(
                world.vertices(model).iter().all(math::is_finite),
                "{list} with {value}, in {clip}"
            );
        }
        for vertex in world.drawn(model)[0].surfaces()[0]
            .data()
            .data_ref()
            .vertex_buffer
            .iter()
        {
            let (normal, tangent, uv) = (
                vertex.read_3_f32(Normal).unwrap(),
                vertex.read_4_f32(Tangent).unwrap(),
                vertex.read_2_f32(TexCoord0).unwrap(),
            );
            assert!(
                (normal.normalize().sum() + tangent.normalize().sum() + uv.sum()).is_finite(),
                "{list} with {value}"
            );
        }
        world.graph_mut().remove_node(model);
        loaded += 1;
    }
    assert!(loaded > 40, "{loaded}");

    let mut towering = Glb::rig(&Glb::mixamo());
    towering
        .list("nodes")
        .iter_mut()
        .for_each(|node| node["scale"] = json!([1e6, 1e6, 1e6]));
    assert_refused(
        &world,
        towering.write(world.path("towering.glb")),
        "far too large",
    );
}
