//! Tests `editor try` as a user runs it: from a folder that is no project.
//!
//! The command puts parts, which are skinned garments, on a body, and writes the result as an OBJ
//! file: first the body, and then each part. Tailoring reshapes a part for the body, and what is
//! sunk is the fraction of a part that is still inside the body. A body faces +Z.

use std::{
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

/// The result of one `editor try`.
struct Outcome {
    /// The exit code.
    code: Option<i32>,
    /// All that it printed, on both streams.
    said: String,
    /// The objects of the OBJ file that it wrote, if any.
    objects: Vec<Object>,
    /// The number of files that it left in its folder.
    files: usize,
}

/// One object of an OBJ file.
#[derive(PartialEq)]
struct Object {
    name: String,
    vertices: Vec<[f32; 3]>,
}

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

impl Object {
    /// Returns the largest coordinate of its vertices on an axis.
    fn max(&self, axis: usize) -> f32 {
        self.vertices
            .iter()
            .map(|vertex| vertex[axis])
            .fold(f32::MIN, f32::max)
    }

    /// Returns the smallest coordinate of its vertices on an axis.
    fn min(&self, axis: usize) -> f32 {
        self.vertices
            .iter()
            .map(|vertex| vertex[axis])
            .fold(f32::MAX, f32::min)
    }

    /// Returns whether it has a vertex within a millimetre of `point` on every axis.
    fn has_vertex_at(&self, point: [f32; 3]) -> bool {
        self.vertices
            .iter()
            .any(|vertex| (0..3).all(|axis| (vertex[axis] - point[axis]).abs() < 1e-3))
    }
}

/// Returns the path of a file among the test fixtures.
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

/// Turns a model's name, alone or in `BONE=FILE`, into its path among the fixture cases. Any other
/// argument stays as it is.
fn resolve_argument(word: &str) -> PathBuf {
    if !word.ends_with(".glb") && !word.ends_with(".fbx") {
        return word.into();
    }
    match word.split_once('=') {
        Some((bone, file)) => format!("{bone}={}", case(file).display()).into(),
        None => case(word),
    }
}

/// Reads the objects of an OBJ file, and asserts that each face uses only its object's vertices.
fn parse_obj(text: &str) -> Vec<Object> {
    let mut objects: Vec<Object> = Vec::new();
    for line in text.lines() {
        match line.split_at(2) {
            ("o ", name) => objects.push(Object {
                name: name.into(),
                vertices: Vec::new(),
            }),
            ("v ", position) => objects.last_mut().unwrap().vertices.push(numbers(position)),
            (_, face) => {
                // Indices start at 1, and run on through all the objects.
                let last: usize = objects.iter().map(|object| object.vertices.len()).sum();
                let first = last - objects.last().unwrap().vertices.len() + 1;
                for index in numbers(face) {
                    assert!((first..=last).contains(&(index as usize)));
                }
            }
        }
    }
    objects
}

/// Runs `editor try` in an empty folder, with arguments that are separated by spaces.
fn run(arguments: &str) -> Outcome {
    let folder = TempDir::new().unwrap();
    let arguments = arguments.split(' ').map(resolve_argument);
    let output = Command::new(env!("CARGO_BIN_EXE_editor"))
        .current_dir(&folder)
        .arg("try")
        .args(arguments)
        .args(["--obj", "out.obj"])
        .output()
        .unwrap();
    let obj = std::fs::read_to_string(folder.path().join("out.obj")).unwrap_or_default();
    let objects = parse_obj(&obj);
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
            .map(|object| &object.name)
            .collect::<Vec<_>>(),
        ["body", "coat_prefixed.glb", "skirt_extra.glb"]
    );
    for object in &outcome.objects {
        let name = &object.name;
        // These are the vertices as Blender deforms them at 0.5 s.
        let expected = std::fs::read_to_string(case(&format!("expected/{name}.xyz"))).unwrap();
        assert!(
            expected
                .lines()
                .map(numbers)
                .all(|point| object.has_vertex_at(point)),
            "{name}"
        );
    }
    // The body has no match for the bone `Skirt1`, so that "rides on" the hips: it follows them.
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
        run("body.fbx").objects[0].vertices != outcome.objects[0].vertices,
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

    // Tailored to the broad body, the doll's hoodie reaches at least 2 cm further forward.
    let front = |outcome: &Outcome| outcome.objects[1].max(Z).max(0.0);
    assert!(front(&named) > front(&plain) + 0.02);

    // It may sink at most 2 percentage points more than on the doll, whom it was made for.
    let hers = run(&format!(
        "{from}/doll/doll.glb --wear {from}/doll/cloth/hoodie.glb --tailor"
    ));
    let percent_sunk = |outcome: &Outcome| {
        let line = outcome.said.split("hoodie.glb: ").last().unwrap();
        let (number, _) = line.split_once("% sunk").unwrap();
        number.parse::<f32>().unwrap()
    };
    assert!(
        percent_sunk(&hers) > 0.0 && percent_sunk(&named) < percent_sunk(&hers) + 2.0,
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
    let names: Vec<_> = plain.objects.iter().map(|object| &object.name).collect();
    assert_eq!(
        names,
        ["body", "sword.glb", "round_glasses.glb"],
        "{}",
        plain.said
    );
    // Tailoring sizes what is on the head to the body, and leaves the sword as it is.
    assert!(plain.objects[1] == tailored.objects[1] && plain.objects[2] != tailored.objects[2]);

    // The sword points ahead from the right hand, and the glasses are just under the top of the
    // head. The body's right is -X.
    let body = &plain.objects[0];
    let sword = &plain.objects[1];
    let glasses = &plain.objects[2];
    assert!(sword.max(Z) > 0.4 && sword.max(X) < 0.5 * body.min(X));
    assert!((0.0..0.25).contains(&(body.max(Y) - glasses.max(Y))));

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
            .flat_map(|object| &object.vertices)
            // The corpse lies on the floor.
            .all(|vertex| (-0.1..0.8).contains(&vertex[Y]))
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
        // The percentage is how much of the part is on bones that the body lacks.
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

/// The bytes of one of the small files that each show a fault of real downloads.
fn fault(name: &str) -> Vec<u8> {
    std::fs::read(case("../faults").join(name)).unwrap()
}

#[test]
fn it_prints_the_travel_and_the_events_of_a_clip() {
    let doll = Path::new(env!("CARGO_MANIFEST_DIR")).join("../data/characters/doll/doll.glb");
    for (clip, lines) in [
        ("sword_3", ["Travel: 0.60 m ahead", "0.52 s: strike\n"]),
        // The doll has a run of its own, which the library's sprint does not rival.
        ("sprint", ["Travel: none", "footstep, RightFoot"]),
    ] {
        let said = run(&format!("{} --clip {clip} --at 0", doll.display())).said;
        assert!(lines.iter().all(|line| said.contains(line)), "{said}");
    }
}

#[test]
fn it_plays_the_clips_that_the_game_would_find() {
    let catalog = TempDir::new().unwrap();
    let folder = catalog.path().join("hero");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("hero.glb"), fault("plain.glb")).unwrap();
    std::fs::write(folder.join("hero@stroll.bvh"), fault("walk.bvh")).unwrap();
    let body = folder.join("hero.glb").display().to_string();

    let at_rest = run(&body);
    for clip in ["run", "stroll"] {
        let posed = run(&format!("{body} --clip {clip} --at 0.2"));
        assert!(
            posed.said.contains(&format!("Clip: {clip}")),
            "{}",
            posed.said
        );
        assert!(posed.objects != at_rest.objects);
    }

    let clip_as_body = run(&folder.join("hero@stroll.bvh").display().to_string());
    assert_eq!((clip_as_body.code, clip_as_body.files), (Some(1), 0));
    assert!(clip_as_body.said.contains("give it to --clip"));
}

#[test]
fn it_shows_the_chosen_one_of_several_characters() {
    // Under other names, three levels of detail are three characters.
    let mut bytes = fault("lods.glb");
    while let Some(start) = bytes.windows(4).position(|word| word == b"_LOD") {
        bytes[start..start + 4].copy_from_slice(b"_Elf");
    }
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("town.glb");
    std::fs::write(&file, bytes).unwrap();
    let vertex_count = |mesh: &str| {
        run(&format!("{}{mesh}", file.display())).objects[0]
            .vertices
            .len()
    };

    assert_eq!(vertex_count("#Body_Elf0"), vertex_count(""));
    assert!(vertex_count("#Body_Elf2") < vertex_count(""));
    let unknown = run(&format!("{}#Orc", file.display()));
    assert!(
        unknown.said.contains("Choose from Body_Elf0, Body_Elf1"),
        "{}",
        unknown.said
    );
}

#[test]
fn as_drawn_leaves_out_the_skin_under_a_part() {
    let [whole, drawn] =
        ["", " --as-drawn"].map(|flag| run(&format!("body.glb --wear coat.glb{flag}")));
    assert!(drawn.objects[0].vertices.len() < whole.objects[0].vertices.len());
    assert!(drawn.objects[1] == whole.objects[1]);
}

#[test]
fn what_a_body_comes_with_is_listed_and_can_be_taken_off() {
    let bare = run("body.glb --undress Pants");
    assert!(
        bare.said.contains("comes with nothing there"),
        "{}",
        bare.said
    );
    let mistyped = run("body.glb --undress Trouzers");
    assert!(
        mistyped.code == Some(1) && mistyped.said.contains("Choose from"),
        "{}",
        mistyped.said
    );

    let by_item = run("../faults/traveller.glb --undress trousers");
    assert!(
        by_item.said.contains("Its slot is Pants"),
        "{}",
        by_item.said
    );

    let [dressed, barefoot] = ["", " --undress shoes --undress Weapon"]
        .map(|flags| run(&format!("../faults/traveller.glb{flags}")));
    for line in ["Pants: trousers, in Jeans", "Weapon: Staff, in Staff"] {
        assert!(dressed.said.contains(line), "{}", dressed.said);
    }
    let [dressed, barefoot] = [&dressed.objects[0], &barefoot.objects[0]];
    assert!(
        barefoot.max(Z) < dressed.max(Z) - 0.3,
        "the sword is still there"
    );
    assert!(
        barefoot.min(Y).abs() < 0.01,
        "the made feet are at {}",
        barefoot.min(Y)
    );
}
