//! Tests the game as players get it: beside its `data/`, and started from somewhere else.

use fyrox::walkdir::WalkDir;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

/// Copies the program and its `data/` into `folder`, and returns the path of the program's copy.
fn package_into(folder: &Path) -> PathBuf {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for file in WalkDir::new(project.join("data")).into_iter().flatten() {
        // The registry is left out, so that it shows as a new file if the engine writes it.
        if file.path().is_file() && file.file_name() != "resources.registry" {
            let copy = folder.join(file.path().strip_prefix(&project).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(file.path(), copy).unwrap();
        }
    }

    let built = Path::new(env!("CARGO_BIN_EXE_executor"));
    let program = folder.join(built.file_name().unwrap());
    fs::copy(built, &program).unwrap();
    program
}

#[test]
fn it_plays_from_anywhere_and_writes_nothing_beside_itself() {
    let game_folder = TempDir::new().unwrap();
    let user_folder = TempDir::new().unwrap();
    let program = package_into(game_folder.path());
    let count_entries = || WalkDir::new(&game_folder).into_iter().count();
    let entries_before = count_entries();

    let output = Command::new(program)
        .arg("--headless")
        .current_dir(&user_folder)
        .env("XDG_DATA_HOME", user_folder.path())
        .output()
        .unwrap();

    // A headless run ends by printing a report, which says what each character wears.
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && stdout.contains(" wears ") && stdout.contains(" items"),
        "{stdout}"
    );
    assert!(
        !stdout.contains("[INFO]"),
        "the engine's routine lines are logged: {stdout}"
    );
    assert_eq!(count_entries(), entries_before);
}
