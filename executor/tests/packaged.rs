//! The game as players get it: beside its `data/`, and started from somewhere else.

use fyrox::walkdir::WalkDir;
use std::{fs, path::Path, process::Command};

#[test]
fn it_plays_from_anywhere_and_writes_nothing_beside_itself() {
    let [home, user] = [(); 2].map(|()| tempfile::TempDir::new().unwrap());
    let (project, built) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join(".."),
        Path::new(env!("CARGO_BIN_EXE_executor")),
    );
    // The engine would write the registry anew, so its absence shows whether it writes.
    let files = WalkDir::new(project.join("data")).into_iter().flatten();
    for file in
        files.filter(|file| file.path().is_file() && file.file_name() != "resources.registry")
    {
        let copy = home
            .path()
            .join(file.path().strip_prefix(&project).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file.path(), copy).unwrap();
    }
    let program = home.path().join(built.file_name().unwrap());
    fs::copy(built, &program).unwrap();
    let count = || WalkDir::new(&home).into_iter().count();
    let before = count();

    let mut command = Command::new(program);
    let output = command
        .arg("--headless")
        .current_dir(&user)
        .env("XDG_DATA_HOME", user.path())
        .output()
        .unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && said.contains(" wears ") && said.contains(" items"),
        "{said}"
    );
    assert!(
        !said.contains("[INFO]"),
        "the engine's routine lines are logged: {said}"
    );
    assert_eq!(count(), before);
}
