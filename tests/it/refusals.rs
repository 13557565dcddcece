//! A bad file is refused with its name and the cause: no panic, and no hang.

use std::path::PathBuf;
use tests::prelude::*;

#[track_caller]
fn assert_refused(world: &World, path: PathBuf, says: &str) {
    let problem = world.load_model(&path).err().unwrap_or_else(|| panic!("{} was accepted", path.display()));
    assert_eq!((problem.kind, &problem.subject), (ProblemKind::BadFile, &path.display().to_string()));
    assert!(problem.message.contains(says), "{problem}");
}

#[test]
fn empty_cut_missing_and_wrong_files() {
    let world = World::default();
    let [glb, fbx, picture] = [case("body.glb"), case("body.fbx"), png(world.path("a.png"), [0; 4])]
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
        ("old.gltf", br#"{"asset": {"version": "1.0"}}"#, "not a glTF 2.0"),
        ("hollow.gltf", br#"{"asset": {"version": "2.0"}}"#, "nothing in it"),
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
        (|glb| glb.node("Spine")["rotation"] = json!([0, 0, 0, 0]), "transform of \"Spine\""),
        (|glb| glb.bin[..4].copy_from_slice(&f32::NAN.to_le_bytes()), "a vertex of \"Skin\""),
        (
            |glb| glb.json["skins"][0]["inverseBindMatrices"] = glb.floats(16, &[f32::NAN; 320]).into(),
            "bind pose of \"Hips\" is not",
        ),
        (
            |glb| glb.json["skins"][0]["inverseBindMatrices"] = glb.floats(16, &[0.0; 320]).into(),
            "scale of zero",
        ),
        (
            |glb| glb.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
        (|glb| glb.node("Head")["children"] = json!([0]), "loop"),
        (|glb| glb.node("Head")["children"] = json!([2]), "two parents"),
        (|glb| glb.json["accessors"][0]["count"] = 9000.into(), "runs past its data"),
        (|glb| glb.json["skins"][0]["joints"] = json!([1, 2]), "a bone that is not there"),
        (|glb| glb.node("Skin")["mesh"] = 7.into(), "damaged"),
    ];
    for (number, (edit, says)) in edits.into_iter().enumerate() {
        let mut glb = Glb::rig(&Glb::mixamo());
        edit(&mut glb);
        assert_refused(&world, glb.write(world.path(&format!("{number}.glb"))), says);
    }

    let text = std::fs::read_to_string("five_weights.fbx").unwrap();
    let nan = "\"LimbNode\" {\nProperties70: {\nP: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",nan,0,0\n}\n";
    std::fs::write(world.path("nan.fbx"), text.replacen("\"LimbNode\" {", nan, 1)).unwrap();
    assert_refused(&world, world.path("nan.fbx"), "transform of \"Bone0\" is not a valid number");
}

#[test]
fn files_past_the_limits() {
    let world = World::default();
    let chain = |count: usize, nested: bool| {
        let parent = |i: usize| if nested && i > 0 { format!("b{}", i - 1) } else { String::new() };
        Glb::rig(&(0..count).map(|i| (format!("b{i}"), parent(i), Vec3::y() * i as f32)).collect::<Vec<_>>())
    };
    assert!(world.load_model(chain(255, false).write(world.path("most.glb"))).is_ok());
    assert_refused(
        &world,
        chain(256, false).write(world.path("bones.glb")),
        "256 bones in one skin, and the limit is 255",
    );
    assert!(world.load_model(chain(127, true).write(world.path("deepest.glb"))).is_ok());
    assert_refused(&world, chain(128, true).write(world.path("deep.glb")), "depth limit of 128");

    let mut crowded = Glb::triangle();
    crowded.list("nodes").resize(10_001, json!({}));
    assert_refused(&world, crowded.write(world.path("nodes.glb")), "the limit is 10000");

    std::fs::File::create(world.path("huge.fbx")).unwrap().set_len(257 << 20).unwrap();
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
                assert!(!problem.message.starts_with("the file is damaged."), "seed {seed}, {path}")
            }
            Ok(_) => {
                let part = world.share(host, file);
                world.graph_mut().remove_node(part);
            }
        }
    }
}
