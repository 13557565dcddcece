//! The source keeps the shape that `docs/architecture.md` describes.

use fyrox::walkdir::WalkDir;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

/// For each source file, the files that it imports.
type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

const CORE: &str = "game/dollworks/core/src";
const LIBRARY: &str = "game/dollworks/src";

fn project(path: &str) -> PathBuf {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    tests.parent().unwrap().join(path)
}

/// Each file under a folder with its code on one line, without comments and unit tests.
fn code_by_file(source: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(source) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<_> = before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        files.insert(path, lines.join(" "));
    }
    files
}

/// The first name of each path that follows `prefix`: `a` and `c` for `crate::{a::b, c}`.
fn names_after(code: &str, prefix: &str) -> Vec<String> {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let mut open_braces = 0;
        let mut is_start_of_path = true;
        // Each token is a name, which may be empty, and the separator after it.
        for token in rest.split_inclusive(is_separator) {
            let name = token.trim_end_matches(is_separator);
            if is_start_of_path && !name.is_empty() {
                names.push(name.to_owned());
                is_start_of_path = false;
            }
            match token.chars().last() {
                Some('{') => open_braces += 1,
                Some('}') => open_braces -= 1,
                Some(',') if open_braces == 1 => is_start_of_path = true,
                _ => {}
            }
            if open_braces <= 0 {
                break;
            }
        }
    }
    names
}

/// The file that defines `name` in a folder: that of a module, or else the folder's root file.
fn file_defining(folder: &Path, name: &str) -> PathBuf {
    let candidates = [
        folder.join(format!("{name}.rs")),
        folder.join(name).join("mod.rs"),
        folder.join("mod.rs"),
        folder.join("lib.rs"),
    ];
    candidates.into_iter().find(|file| file.is_file()).unwrap()
}

/// A folder's `mod.rs` or `lib.rs` imports each module that it declares. So a file that takes a
/// name from that root file, and not from the neighbour that defines it, makes a circle.
fn imports(source: &Path) -> Imports {
    let mut imports = Imports::new();
    for (file, code) in code_by_file(source) {
        let folder = file.parent().unwrap();
        let parent_folder = if file.ends_with("mod.rs") {
            folder.parent().unwrap()
        } else {
            folder
        };

        let mut imported = BTreeSet::new();
        for name in names_after(&code, "crate::") {
            imported.insert(file_defining(source, &name));
        }
        for name in names_after(&code, "super::") {
            imported.insert(file_defining(parent_folder, &name));
        }
        for after_mod in code.split("mod ").skip(1) {
            if let Some((name, _)) = after_mod.split_once(';')
                && !name.contains(' ')
            {
                imported.insert(file_defining(folder, name));
            }
        }
        imports.insert(file, imported);
    }
    imports
}

/// The files that are in a circle, or import one. Files that import nothing are taken out until
/// none is left to take.
fn in_circles(mut imports: Imports) -> Vec<PathBuf> {
    loop {
        let before = imports.clone();
        imports.retain(|_, imported| imported.iter().any(|other| before.contains_key(other)));
        if imports.len() == before.len() {
            return imports.into_keys().collect();
        }
    }
}

/// The files under `source` whose code has `text`, by their paths from there.
fn files_with(source: &str, text: &str) -> Vec<PathBuf> {
    let source = project(source);
    code_by_file(&source)
        .into_iter()
        .filter(|(_, code)| code.contains(text))
        .map(|(file, _)| file.strip_prefix(&source).unwrap().to_owned())
        .collect()
}

#[test]
fn no_files_of_the_game_or_the_editor_import_each_other_in_a_circle() {
    for source in ["game/src", "editor/dollworks/src"] {
        assert_eq!(in_circles(imports(&project(source))), Vec::<PathBuf>::new());
    }
}

#[test]
fn a_circle_is_noticed() {
    let source = tempfile::TempDir::new().unwrap();
    for (name, code) in [
        ("a", "use crate::{c::{self, X}, b::Y};"),
        ("b", "fn f() { super::a::g() }"),
        ("c", ""),
        ("lib", ""),
    ] {
        std::fs::write(source.path().join(name).with_extension("rs"), code).unwrap();
    }
    assert_eq!(
        in_circles(imports(source.path())),
        ["a.rs", "b.rs"].map(|name| source.path().join(name))
    );
}

#[test]
fn no_folder_of_the_core_imports_a_later_one() {
    let folders = [
        "mesh",
        "rig",
        "animation",
        "tailor",
        "ragdoll",
        "springs",
        "crowd",
    ];
    for (index, folder) in folders.into_iter().enumerate() {
        let later_folders = &folders[index + 1..];
        for (file, code) in code_by_file(&project(CORE).join(folder)) {
            // Unit tests may use anything.
            if file.to_string_lossy().ends_with("tests.rs") {
                continue;
            }
            for name in names_after(&code, "crate::") {
                assert!(
                    !later_folders.contains(&name.as_str()),
                    "{file:?} imports {name}"
                );
            }
        }
    }
}

#[test]
fn the_library_reads_files_without_its_features() {
    // These are the modules of what the library does for a game, and not Cargo features.
    let features = [
        "batch",
        "character",
        "crowd",
        "equipment",
        "locomotion",
        "mesh",
        "pose",
        "ragdoll",
        "skeleton",
        "springs",
    ];
    for folder in ["import", "material", "packs"] {
        for (file, code) in code_by_file(&project(LIBRARY).join(folder)) {
            for name in names_after(&code, "crate::") {
                assert!(
                    !features.contains(&name.as_str()),
                    "{file:?} imports {name}"
                );
            }
        }
    }
}

#[test]
fn the_library_has_no_thread_local_state() {
    for source in [CORE, LIBRARY] {
        assert_eq!(files_with(source, "thread_local!"), Vec::<PathBuf>::new());
    }
}

#[test]
fn one_file_unpacks_bodies() {
    // A packed body is one in a crowd whose bone nodes have been taken out of the scene to save
    // time. Unpacking puts them back.
    assert_eq!(
        files_with(LIBRARY, "packed::unpack("),
        [Path::new("character/bones.rs")]
    );
}
