//! Tests `editor check` and `editor icons`, each on a small temporary project.
//!
//! A project has a folder for each body under `data/characters`, and in it a folder of items for
//! each slot, such as `hair`. The items under `shared` are for every body. The fixtures have a slim
//! body, doll, and a broad one, burly.

use dollworks::{
    crowd::CrowdBudget,
    equipment::{EquipmentManager, Slot, SlotSettings},
    orbit_camera::OrbitCamera,
    springs::Springs,
};
use fyrox::{
    core::{pool::Handle, visitor::Visitor},
    scene::{Scene, base::BaseBuilder, pivot::PivotBuilder},
};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
};

/// Reads every file under a folder.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut contents = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            contents.extend(files(&path));
        } else {
            let bytes = fs::read(&path).unwrap();
            contents.insert(path, bytes);
        }
    }
    contents
}

/// How a command ended, and what it printed.
struct Outcome {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Outcome {
    /// Returns all that it printed, on both streams.
    fn said(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

/// Runs the editor's program in a project.
fn editor(project: &tempfile::TempDir, arguments: &[&str]) -> Outcome {
    let output = Command::new(env!("CARGO_BIN_EXE_editor"))
        .args(arguments)
        .current_dir(project)
        .output()
        .unwrap();
    Outcome {
        status: output.status,
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn check_names_each_bad_file_and_changes_none() {
    let project = tempfile::TempDir::new().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/data/characters/doll");
    let doll = project.path().join("data/characters/doll");
    fs::create_dir_all(doll.join("hair")).unwrap();
    for name in ["doll.glb", "doll.glb.meta"] {
        fs::copy(ours.join(name), doll.join(name)).unwrap();
    }
    let check = || {
        let before = files(project.path());
        let outcome = editor(&project, &["check"]);
        assert!(files(project.path()) == before, "a file was changed");
        outcome
    };
    assert_eq!(check().status.code(), Some(0));

    fs::write(doll.join("hair/broken.glb"), "no model").unwrap();
    // The sword is rigid, and an item in the hair slot must be skinned to bones.
    fs::copy(
        ours.join("../shared/weapon/sword.glb"),
        doll.join("hair/boneless.glb"),
    )
    .unwrap();
    let outcome = check();
    let said = outcome.stdout;
    assert_eq!(outcome.status.code(), Some(1));
    for words in [
        "broken.glb: this is not a glTF file",
        "on doll",
        "no mesh that is on bones",
        "no .meta file",
    ] {
        assert!(said.contains(words), "no \"{words}\" in: {said}");
    }
}

#[test]
fn check_names_the_nodes_that_have_lost_a_file_or_have_a_wrong_setting() {
    let project = tempfile::TempDir::new().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/data");
    let data = project.path().join("data");
    fs::create_dir(&data).unwrap();
    for name in ["starter.rgs", "starter.rgs.meta"] {
        fs::copy(ours.join(name), data.join(name)).unwrap();
    }

    let mut scene = Scene::new();
    let mut camera = OrbitCamera::default();
    // The scene has no such node.
    *camera.target = Handle::new(7, 1);
    PivotBuilder::new(BaseBuilder::new().with_name("Eye").with_script(camera))
        .build(&mut scene.graph);

    let mut budget = CrowdBudget::default();
    // These two values, and the wind below, are outside the ranges of their settings.
    *budget.longest_wait = 0;
    *budget.pack_after = -3.0;
    let mut springs = Springs::default();
    springs.wind.x = 99.0;
    PivotBuilder::new(BaseBuilder::new().with_script(budget).with_script(springs))
        .build(&mut scene.graph);
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_binary_to_file(data.join("level.rgs")).unwrap();

    let outcome = editor(&project, &["check"]);
    let said = outcome.stdout;
    for words in [
        "starter.rgs: its node \"Character\" uses the file with id",
        "level.rgs, Eye: its Orbit Camera's",
        "Longest Wait is 0",
        "Pack After is -3",
        "its Wind is over",
    ] {
        assert!(said.contains(words), "no \"{words}\" in: {said}");
    }
}

#[test]
fn check_warns_of_an_item_that_the_body_pokes_through() {
    let project = tempfile::TempDir::new().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/data/characters");
    let burly = project.path().join("data/characters/burly");
    fs::create_dir_all(burly.join("cloth")).unwrap();
    for (from, to) in [
        ("burly/burly.glb", "burly.glb"),
        ("burly/cloth/hoodie.glb", "cloth/his.glb"),
        ("doll/cloth/hoodie.glb", "cloth/hers.glb"),
    ] {
        for end in ["", ".meta"] {
            fs::copy(
                ours.join(format!("{from}{end}")),
                burly.join(format!("{to}{end}")),
            )
            .unwrap();
        }
    }
    let outcome = editor(&project, &["check"]);
    let said = outcome.stdout;
    // The doll's hoodie is far too small for burly, so over 40% of it must be reported.
    let percentage = said
        .split_once("hers.glb: the body pokes through ")
        .and_then(|(_, rest)| rest.split_once('%'));
    assert!(
        percentage.is_some_and(|(digits, _)| digits.parse::<u32>().unwrap() > 40),
        "{said}"
    );
    assert!(
        outcome.status.success() && !said.contains("his.glb"),
        "{said}"
    );
}

/// Makes a project that holds the doll, and a sword that every body can use.
fn armoury() -> tempfile::TempDir {
    let project = tempfile::TempDir::new().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    for file in [
        "data/characters/doll/doll.glb",
        "data/characters/shared/weapon/sword.glb",
    ] {
        fs::create_dir_all(project.path().join(file).parent().unwrap()).unwrap();
        for file in [file.into(), format!("{file}.meta")] {
            fs::copy(ours.join(&file), project.path().join(&file)).unwrap();
        }
    }
    project
}

#[test]
fn check_fails_on_an_item_that_ends_far_from_its_bone_and_warns_of_an_unknown_tag() {
    let project = armoury();
    for (height, is_far) in [(0.1, false), (2.0, true)] {
        let mut scene = Scene::new();
        let mut manager = EquipmentManager::default();
        let mut slot = SlotSettings::new(Slot::named("Weapon"));
        slot.bone = "RightHand".into();
        slot.offset.position.y = height;
        *manager.slots = vec![slot];
        // The tags by which random items are chosen. This one is a misspelt "Rare".
        *manager.wanted_tags = vec!["Raer".into()];
        PivotBuilder::new(BaseBuilder::new().with_enabled(false).with_script(manager))
            .build(&mut scene.graph);
        let mut visitor = Visitor::new();
        scene.save("Scene", &mut visitor).unwrap();
        visitor
            .save_ascii_to_file(project.path().join("data/scene.rgs"))
            .unwrap();
        fs::write(
            project.path().join("data/scene.rgs.meta"),
            // Any id will do. The check reports a file that has no `.meta`.
            "(resource_id: \"7c1f0a52-8d3e-4b7a-9f21-5e4d7c0b93aa\")",
        )
        .unwrap();

        let outcome = editor(&project, &["check"]);
        let passed = outcome.status.success();
        let said = outcome.said();
        assert_eq!(
            (passed, said.contains("m from the bone \"RightHand\"")),
            (!is_far, is_far),
            "{said}"
        );
        assert!(
            said.contains("the tag \"raer\", which no item has"),
            "{said}"
        );
    }
}

#[test]
fn icons_are_drawn_once_and_pass_the_check_and_go_into_packs() {
    let project = armoury();
    let icon = "shared/weapon/sword.icon.png";
    let path = project.path().join("data/characters").join(icon);
    assert!(
        editor(&project, &["icons"]).status.success()
            && fs::read(&path).unwrap().starts_with(b"\x89PNG")
    );
    assert!(
        fs::read_to_string(project.path().join("data/resources.registry"))
            .unwrap()
            .contains(icon)
    );
    let before = files(project.path());
    assert!(
        editor(&project, &["icons", "--size", "64"])
            .said()
            .contains("drawn: 0")
            && files(project.path()) == before
    );
    assert!(!editor(&project, &["check"]).said().contains("icon"));
    assert!(
        // This makes an outfit pack of the shared items, in the folder `out`.
        editor(&project, &["pack", "out", "data/characters/shared"])
            .status
            .success()
    );
    assert_eq!(
        fs::read(project.path().join("out").join(icon)).unwrap(),
        fs::read(path).unwrap()
    );
}

#[test]
fn an_item_that_a_body_only_borrows_is_a_warning() {
    let project = tempfile::TempDir::new().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/data/characters");
    let data = project.path().join("data");
    for (from, to) in [
        ("burly/burly.glb", "burly/burly.glb"),
        ("doll/doll.glb", "doll/doll.glb"),
        ("shared/weapon/sword.glb", "doll/hair/boneless.glb"),
    ] {
        let to = data.join("characters").join(to);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(ours.join(from), to).unwrap();
    }

    let mut scene = Scene::new();
    let mut manager = EquipmentManager::default();
    // Any body then offers the doll's items too, so burly meets the bad file only as a borrower.
    *manager.borrow_from = vec!["doll".into()];
    PivotBuilder::new(BaseBuilder::new().with_script(manager)).build(&mut scene.graph);
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_binary_to_file(data.join("level.rgs")).unwrap();

    let outcome = editor(&project, &["check"]);
    let said = outcome.stdout;
    let reports = said
        .lines()
        .filter(|line| line.contains("no mesh that is on bones"));
    let starts: Vec<_> = reports.filter_map(|line| line.split(',').next()).collect();
    assert_eq!(starts, ["Warning: on burly", "on doll"], "{said}");
}

#[test]
fn check_warns_of_an_avatar_whose_terms_forbid_shipping_it_and_try_prints_them() {
    let project = tempfile::TempDir::new().unwrap();
    let avatar =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/faults/aim_sleeves.vrm");
    fs::create_dir_all(project.path().join("data")).unwrap();
    fs::copy(avatar, project.path().join("data/avatar.vrm")).unwrap();

    let checked = editor(&project, &["check"]).said();
    let warning = "Warning: data/avatar.vrm: its terms of use do not allow use by others than the author, or redistribution";
    assert!(checked.contains(warning), "{checked}");

    let tried = editor(&project, &["try", "data/avatar.vrm", "--obj", "out.obj"]).said();
    for words in [
        "Terms of use of \"test\"",
        "https://vrm.dev/licenses/1.0/",
        "Not allowed: use by others than the author",
    ] {
        assert!(tried.contains(words), "no \"{words}\" in: {tried}");
    }
}

#[test]
fn check_warns_of_clips_that_no_body_can_find() {
    let project = tempfile::TempDir::new().unwrap();
    let faults = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/faults");
    for (from, to) in [
        ("walk.vrma", "oops/oops.vrma"),
        ("walk.vrma", "hero/wave.vrma"),
        ("plain.glb", "hero/hero.glb"),
    ] {
        let to = project.path().join("data/characters").join(to);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::copy(faults.join(from), to).unwrap();
    }

    let said = editor(&project, &["check"]).said();
    assert!(said.contains("oops.vrma: it has only clips"), "{said}");
    assert!(!said.contains("wave.vrma: it has only clips"), "{said}");
}
