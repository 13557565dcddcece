//! Tests of files from outside the project that are dropped on the running demo.
//!
//! `demo.drop_file` returns the notice that the game shows. A look is a body and its outfit, as
//! text such as `doll; hair=bob`. A slot is a place for one item, such as Hat.

use crate::{FIXTURES, OPEN_GROUND, play_as, player::Demo, start};
use fyrox::walkdir::WalkDir;
use std::path::{Path, PathBuf};
use tests::prelude::*;

/// Lists all that is under a folder, with the time at which each was last changed.
fn files_in(folder: &Path) -> Vec<(PathBuf, std::time::SystemTime)> {
    let files = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    files
        .map(|file| {
            (
                file.path().into(),
                file.metadata().unwrap().modified().unwrap(),
            )
        })
        .collect()
}

/// Starts the demo with no opponents, and the player on open ground.
fn alone() -> Demo {
    let mut demo = start();
    demo.keep_opponents(0);
    // Leave the dressing room, which holds the player on its spot.
    demo.press(|intent| &mut intent.dress);
    // The second argument is the direction that the player faces.
    demo.put(OPEN_GROUND, Vec3::x());
    demo
}

/// Counts the files in the engine's resource registry.
fn catalog_size(demo: &Demo) -> usize {
    demo.executor
        .resource_manager
        .state()
        .resource_registry
        .lock()
        .inner()
        .len()
}

#[test]
fn a_body_becomes_the_player_and_its_files_are_only_read() {
    let mut demo = alone();
    let me = demo.me;
    let files = [
        ("faults/names_mmd_body.glb", "Hero; 1=2 (é).GLB"),
        ("cases/body.fbx", "doll.fbx"),
        ("faults/green_body.glb", "shared.glb"),
    ]
    .map(|(file, name)| demo.copy_file(format!("{FIXTURES}/{file}"), name));
    let before = files_in(demo.folder.path());
    // A name that is already a folder of `data/characters` gets a number.
    for (file, name) in files
        .into_iter()
        .zip(["Hero; 1=2 (é)", "doll 2", "shared 2"])
    {
        assert_eq!(demo.drop_file(file), format!("You are {name} now."));
        assert_eq!(
            demo.look(me).parse::<Look>().unwrap().character,
            name.to_lowercase()
        );
        demo.equip(me, Slot::Cloth, "blazer");
        assert!(demo.look(me).contains("cloth=blazer") && (1.2..1.9).contains(&demo.head(me).y));
    }
    assert_eq!(files_in(demo.folder.path()), before);

    // Play for 70 s, since the engine frees a file that nobody has held for 60 s.
    demo.run(70 * 60);
    // `play_as` takes the body through its motions, and returns a verdict on its feet in each.
    let faults: Vec<_> = play_as(&mut demo, "Hero; 1=2 (é)")
        .into_iter()
        .filter_map(Result::err)
        .collect();
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_garment_goes_into_the_slot_that_it_covers_or_names() {
    let mut demo = alone();
    let me = demo.me;
    let catalog = Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    let default_slot_items = Slot::DEFAULTS.into_iter().flat_map(|slot| {
        catalog
            .items("doll", &slot)
            .into_iter()
            .map(move |item| (slot.clone(), item))
    });
    for (number, (slot, item)) in default_slot_items.enumerate() {
        if !item.path.starts_with("data/characters/doll") {
            continue;
        }
        // A number for a name says nothing of the slot, so the part of the body under it decides.
        let file = demo.copy_file(item.path.with_extension("glb"), &format!("{number}.glb"));
        assert_eq!(
            demo.drop_file(file),
            format!("You wear {number} now, as {slot}."),
            "{}",
            item.name
        );
    }

    // These name their slot, by their folder or in the file's name.
    for (file, name, slot) in [
        ("doll/back/cape", "back/cape", "Back"),
        ("shared/hat/helmet", "My_Hat2", "Hat"),
    ] {
        demo.drop_file(demo.copy_file(
            format!("data/characters/{file}.glb"),
            &format!("{name}.glb"),
        ));
        let worn = demo.manager(me).worn(&Slot::named(slot)).unwrap();
        assert!(
            ["cape 2", "My_Hat2"].contains(&worn.name.as_str()),
            "{}",
            worn.name
        );
    }
}

#[test]
fn a_file_that_will_not_do_says_why_and_changes_nothing() {
    let mut demo = alone();
    let me = demo.me;
    let size = catalog_size(&demo);
    let look = demo.look(me);
    let written = |name: &str, bytes: &[u8]| {
        let path = demo.path(name);
        std::fs::write(&path, bytes).unwrap();
        path
    };
    let doll = std::fs::read(DOLL).unwrap();
    let files = [
        (demo.path("gone.glb"), "there is no such file"),
        (written("empty.fbx", b""), "is empty"),
        (written("half.glb", &doll[..doll.len() / 2]), "again"),
        (written("pack.zip", b"PK"), "Unpack an archive"),
        (demo.folder.path().into(), "not a model file"),
        ("data/starter.rgs".into(), "not a model file"),
        ("data/demo/bomb.glb".into(), "it has no bones"),
        ("data/demo/horse.glb".into(), "not a whole humanoid"),
        (
            format!("{FIXTURES}/faults/armless_body.glb").into(),
            "not a humanoid",
        ),
        (format!("{FIXTURES}/cases/wrong_rig.glb").into(), "bones"),
    ];
    for (file, reason) in files {
        let said = demo.drop_file(&file);
        assert!(
            said.starts_with(file.file_name().unwrap().to_str().unwrap()) && said.contains(reason),
            "{said}"
        );
        assert_eq!((demo.look(me), catalog_size(&demo)), (look.clone(), size));
    }
}

#[test]
fn a_texture_that_is_missing_is_named_on_the_screen() {
    let mut demo = alone();
    let mut body = Glb::read(crate::PROJECT.join(DOLL));
    body.json["images"][0] = json!({ "uri": "skin.png" });
    body.write(demo.path("pale.glb"));
    let said = demo.drop_file(demo.path("pale.glb"));
    assert!(
        said.starts_with("You are pale now.\npale.glb: the texture skin.png is left out"),
        "{said}"
    );
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn other_peoples_files_are_told_apart() {
    let mut demo = alone();
    let rigs = Path::new(env!("RIGS"));
    let before = files_in(rigs);
    // The first file of each public rig is its body.
    for (_, files) in crate::THEIRS {
        assert!(
            demo.drop_file(rigs.join(files[0])).starts_with("You are "),
            "{}",
            demo.text("notice")
        );
    }
    for (file, said) in [
        (
            "quaternius-universal-gltf/Male_Peasant_Body.gltf",
            "as Cloth.",
        ),
        (
            "quaternius-universal-gltf/Male_Peasant_Legs.gltf",
            "as Pants.",
        ),
        (
            "quaternius-universal-gltf/Male_Peasant_Feet.gltf",
            "as Shoes.",
        ),
        ("quaternius-universal-gltf/Hair_Long.gltf", "as Hair."),
        ("khronos/Fox.glb", "not a humanoid"),
        ("mesh2motion-horse/horse-animations.glb", "not a humanoid"),
        ("kenney-animated/run.fbx", "only clips"),
    ] {
        assert!(
            demo.drop_file(rigs.join(file)).contains(said),
            "{file}: {}",
            demo.text("notice")
        );
    }
    assert!(files_in(rigs) == before);
}
