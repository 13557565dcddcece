//! `editor try`, as a user runs it: from a folder that is no project.

use std::{
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

struct Outcome {
    code: Option<i32>,
    said: String,
    /// Each object's name and vertices.
    objects: Vec<(String, Vec<[f32; 3]>)>,
    files: usize,
}

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../tests/fixtures/cases")
        .join(name)
}

fn numbers(line: &str) -> [f32; 3] {
    line.split_whitespace()
        .map(|x| x.parse().unwrap())
        .collect::<Vec<_>>()
        .try_into()
        .unwrap()
}

fn run(arguments: &str) -> Outcome {
    let folder = TempDir::new().unwrap();
    let arguments = arguments.split(' ').map(|word| match word.split_once('=') {
        _ if !word.ends_with(".glb") && !word.ends_with(".fbx") => word.into(),
        Some((bone, file)) => format!("{bone}={}", case(file).display()).into(),
        None => case(word),
    });
    let output = Command::new(env!("CARGO_BIN_EXE_editor"))
        .current_dir(&folder)
        .arg("try")
        .args(arguments)
        .args(["--obj", "out.obj"])
        .output()
        .unwrap();
    let mut objects: Vec<(String, Vec<_>)> = Vec::new();
    for line in std::fs::read_to_string(folder.path().join("out.obj"))
        .unwrap_or_default()
        .lines()
    {
        let count: usize = objects.iter().map(|object| object.1.len()).sum();
        match line.split_at(2) {
            ("o ", name) => objects.push((name.into(), Vec::new())),
            ("v ", rest) => objects.last_mut().unwrap().1.push(numbers(rest)),
            (_, rest) => {
                assert!(numbers(rest).iter().all(|&index| index as usize <= count
                    && index as usize > count - objects.last().unwrap().1.len()))
            }
        }
    }
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Outcome {
        code: output.status.code(),
        said,
        objects,
        files: std::fs::read_dir(&folder).unwrap().count(),
    }
}

#[test]
fn it_writes_the_posed_body_and_parts_and_nothing_else() {
    let outcome =
        run("body.fbx --wear coat_prefixed.glb --wear skirt_extra.glb --clip scene --at 0.5");
    assert_eq!(
        (outcome.code, outcome.files),
        (Some(0), 1),
        "{}",
        outcome.said
    );
    assert_eq!(
        outcome
            .objects
            .iter()
            .map(|object| &object.0)
            .collect::<Vec<_>>(),
        ["body", "coat_prefixed.glb", "skirt_extra.glb"]
    );
    for (name, vertices) in &outcome.objects {
        let expected = std::fs::read_to_string(case(&format!("expected/{name}.xyz"))).unwrap();
        assert!(
            expected
                .lines()
                .map(numbers)
                .all(|point| vertices
                    .iter()
                    .any(|v| (0..3).all(|i| (v[i] - point[i]).abs() < 1e-3))),
            "{name}"
        );
    }
    assert!(
        outcome.said.contains("mixamorig:Hips -> Hips")
            && outcome.said.contains("riding on another: Skirt1 -> Hips"),
        "{}",
        outcome.said
    );
    assert!(
        !outcome.said.contains("WARNING") && !outcome.said.contains("ERROR"),
        "{}",
        outcome.said
    );
    assert!(
        run("body.fbx").objects[0].1 != outcome.objects[0].1,
        "with no --at it rests"
    );
}

#[test]
fn it_tailors_only_when_asked_and_prints_what_is_sunk() {
    let from = "../data/characters";
    let plain = format!("{from}/burly/burly.glb --wear {from}/doll/cloth/hoodie.glb");
    let [plain, by_folder, named] = [
        "",
        " --tailor",
        &format!(" --made-for {from}/doll/doll.glb"),
    ]
    .map(|flags| run(&format!("{plain}{flags}")));
    assert!(!plain.said.contains("sunk"), "{}", plain.said);
    assert!(by_folder.objects == named.objects && named.objects[0] == plain.objects[0]);
    let depth = |outcome: &Outcome| {
        outcome.objects[1]
            .1
            .iter()
            .map(|v| v[2])
            .fold(0.0, f32::max)
    };
    assert!(depth(&named) > depth(&plain) + 0.02);
    let hers = run(&format!(
        "{from}/doll/doll.glb --wear {from}/doll/cloth/hoodie.glb --tailor"
    ));
    let share = |outcome: &Outcome| {
        let line = outcome.said.split("hoodie.glb: ").last().unwrap();
        line.split_once("% sunk").unwrap().0.parse::<f32>().unwrap()
    };
    assert!(
        share(&hers) > 0.0 && share(&named) < share(&hers) + 2.0,
        "{}{}",
        hers.said,
        named.said
    );
}

#[test]
fn it_holds_a_rigid_thing_as_an_object_of_its_own() {
    let shared = "../data/characters/shared";
    let held = format!(
        "--hold RightHand={shared}/weapon/sword.glb --hold Head={shared}/eyes/round_glasses.glb"
    );
    let [plain, tailored] = ["", " --tailor"].map(|flag| run(&format!("body.fbx {held}{flag}")));
    let names: Vec<_> = plain.objects.iter().map(|object| &object.0).collect();
    assert_eq!(
        names,
        ["body", "sword.glb", "round_glasses.glb"],
        "{}",
        plain.said
    );
    assert!(plain.objects[1] == tailored.objects[1] && plain.objects[2] != tailored.objects[2]);
    let most = |object: usize, axis: usize, sign: f32| {
        plain.objects[object]
            .1
            .iter()
            .map(|vertex| vertex[axis] * sign)
            .fold(f32::MIN, f32::max)
    };
    // The sword points ahead from the right hand, and the glasses are just under the top of the head.
    assert!(most(1, 2, 1.0) > 0.4 && most(1, 0, 1.0) < -0.5 * most(0, 0, -1.0));
    assert!((0.0..0.25).contains(&(most(0, 1, 1.0) - most(2, 1, 1.0))));

    for (wrong, cause) in [
        ("Paw=coat.glb", "there is no bone"),
        ("Head=coat.glb", "it is skinned"),
        ("Head", "BONE=FILE"),
    ] {
        let outcome = run(&format!("body.fbx --hold {wrong}"));
        assert!(
            outcome.code == Some(1) && outcome.said.contains(cause),
            "{}",
            outcome.said
        );
    }
}

#[test]
fn it_writes_the_same_corpse_for_the_same_seed() {
    let [first, again, other] =
        [0, 0, 1].map(|seed| run(&format!("body.glb --wear coat.glb --kill {seed}")).objects);
    assert!(first == again && first != other);
    assert!(
        first
            .iter()
            .flat_map(|object| &object.1)
            .all(|v| (-0.1..0.8).contains(&v[1]))
    );
}

#[test]
fn what_is_no_humanoid_falls_too() {
    let [standing, fallen] = ["wings.glb", "wings.glb --kill 1"].map(run);
    assert!(
        fallen.said.contains("limbs chosen from its skin") && fallen.objects != standing.objects,
        "{}",
        fallen.said
    );
}

#[test]
fn it_fails_with_the_file_and_the_cause_and_writes_nothing() {
    let cases = [
        ("absent.glb", "absent.glb: there is no such file"),
        ("body.glb --wear wrong_rig.glb", "wrong_rig.glb: 100%"),
        (
            "body.glb --clip dance",
            "body.glb: there is no clip \"dance\". Choose from Stretch",
        ),
        ("body.glb --at -1", "--at must be"),
        ("body.glb --at soon", "invalid value"),
    ];
    for (arguments, says) in cases {
        let outcome = run(arguments);
        assert!(
            outcome.code == Some(1) && outcome.files == 0 && outcome.said.contains(says),
            "{arguments}: {}",
            outcome.said
        );
    }
}

#[test]
fn it_lists_the_spring_chains() {
    let outcome = run("body.glb --wear ../../../data/characters/doll/back/tail.glb");
    assert!(
        outcome.said.contains("Spring chains: 1\n") && outcome.said.contains("5 bones, as Tail"),
        "{}",
        outcome.said
    );
    assert!(
        run("body.glb --wear coat.glb")
            .said
            .contains("Spring chains: 0\n")
    );
}
