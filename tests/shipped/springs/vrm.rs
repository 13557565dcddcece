//! Tests of a VRM file's springs against the answers of three-vrm.
//! `tests/fixtures/springs/README.md` says how those were made.

use super::{listed_chains, world_with_floor};
use serde_json::Value;
use tests::prelude::*;

/// Reads a JSON file among the spring fixtures.
fn read(name: &str) -> Value {
    serde_json::from_str(
        &std::fs::read_to_string(format!("tests/fixtures/springs/{name}")).unwrap(),
    )
    .unwrap()
}

/// Writes the glTF to a new file, and spawns it with springs.
fn spawn(world: &mut World, json: &Value) -> Handle<Node> {
    // The node count makes the name new, so that no cached model is taken for it.
    let file = world.path(&format!("{}.gltf", world.node_count()));
    std::fs::write(&file, json.to_string()).unwrap();
    let character = world.spawn(file);
    world.add(character, Springs::default());
    world.run(2);
    character
}

/// Replays the recorded frames on a model. Returns the furthest that a joint gets from where
/// three-vrm put it, in metres.
fn play(world: &mut World, model: &Value, answers: &Value) -> f32 {
    let character = spawn(world, model);
    let node = |world: &World, name: &str| {
        let (handle, _) = world.graph().find_by_name(character, name).unwrap();
        handle
    };

    let vector = |value: &Value| Vec3::from_fn(|axis, _| value[axis].as_f64().unwrap() as f32);
    // The answers were recorded after 40 steps at rest, and cover two seconds at 60 Hz.
    world.run(40);

    let frames = answers["frames"].as_array().unwrap();
    assert_eq!(frames.len(), 120);
    let mut max_error = 0.0f32;

    // A frame has the model's `position`, the `turns` of some nodes as an axis times radians, and
    // the `places` at which three-vrm then had the `joints`.
    for frame in frames {
        world.place(character, vector(&frame["position"]));
        for (name, rotation) in frame["turns"].as_object().unwrap() {
            let bone = node(world, name);
            world.graph_mut()[bone]
                .local_transform_mut()
                .set_rotation(Quat::new(vector(rotation)));
        }
        world.run(1);
        let joints = answers["joints"].as_array().unwrap().iter();
        let ours: Vec<_> = joints
            .map(|name| world.graph()[node(world, name.as_str().unwrap())].global_position())
            .collect();
        let theirs: Vec<_> = frame["places"]
            .as_array()
            .unwrap()
            .iter()
            .map(vector)
            .collect();
        max_error = max_error.max(max_pairwise_gap(&ours, &theirs));
    }

    max_error
}

#[test]
fn both_versions_move_as_in_three_vrm() {
    for (version, colliders) in [
        (0, "/extensions/VRM/secondaryAnimation/colliderGroups"),
        (1, "/extensions/VRMC_springBone/colliderGroups"),
    ] {
        let mut world = world_with_floor();
        let mut model = read(&format!("chains-{version}.gltf"));
        let answers = read(&format!("answers-{version}.json"));
        let apart = play(&mut world, &model, &answers);
        println!("version {version}: {:.2} mm", apart * 1000.0);
        assert!(apart < 0.005, "version {version}: {apart}");
        // Without its colliders the model must move otherwise, or they were not tested.
        *model.pointer_mut(colliders).unwrap() = json!([]);
        assert!(
            play(&mut world, &model, &answers) > 0.03,
            "the colliders are never hit"
        );
    }
}

#[test]
fn a_fault_in_the_files_springs_is_named_and_the_rest_swings() {
    let mut world = world_with_floor();
    for (pointer, value, expected) in [
        (
            "springs/0/joints/0/dragForce",
            json!(7),
            "its drag is outside 0 to 1",
        ),
        (
            "springs/0/joints/0/node",
            json!(999),
            "a node that it does not have",
        ),
        ("springs/0/joints/1/node", json!(0), "is not under it"),
    ] {
        let mut model = read("chains-1.gltf");
        *model
            .pointer_mut(&format!("/extensions/VRMC_springBone/{pointer}"))
            .unwrap() = value;
        let character = spawn(&mut world, &model);
        let problems = world.springs(character).problems();
        assert!(
            problems
                .iter()
                .any(|problem| problem.kind == ProblemKind::BadChain
                    && problem.message.contains(expected)),
            "{problems:?}"
        );
        // A chain that swings by a VRM file's settings is listed as `Automatic`.
        assert!(
            listed_chains(&mut world, character)
                .iter()
                .any(|(_, _, preset)| *preset == Some(SpringPreset::Automatic))
        );
    }
}
