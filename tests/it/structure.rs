//! The source keeps its shape: no files import each other in a circle, and the library has layers.

use fyrox::walkdir::WalkDir;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .join(path)
}

/// The first name of each path that follows `prefix`: `a` and `c` for `crate::{a::b, c}`.
fn names_after(code: &str, prefix: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let (mut depth, mut is_first) = (0, true);
        for token in rest.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let name = token.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            if !name.is_empty() && std::mem::take(&mut is_first) {
                names.push(name.to_owned());
            }
            depth += token.matches('{').count() as i32 - token.matches('}').count() as i32;
            is_first |= depth == 1 && token.ends_with(',');
            if depth <= 0 {
                break;
            }
        }
    }
    names
}

/// A folder's `mod.rs` or `lib.rs` counts as importing all that is in the folder. So a file must name
/// its neighbour by that one's own module.
fn imports(source: &Path) -> Imports {
    let module = |folder: &Path, name: &str| {
        let places = [
            format!("{name}.rs"),
            format!("{name}/mod.rs"),
            "mod.rs".into(),
            "lib.rs".into(),
        ];
        places
            .map(|place| folder.join(place))
            .into_iter()
            .find(|file| file.is_file())
            .unwrap()
    };
    let mut imports = Imports::new();
    for file in WalkDir::new(source)
        .into_iter()
        .flatten()
        .filter(|file| file.path().is_file())
    {
        let (file, folder) = (file.path(), file.path().parent().unwrap());
        let text = std::fs::read_to_string(file).unwrap();
        let lines = text
            .split("#[cfg(test)]\nmod tests")
            .next()
            .unwrap()
            .lines();
        let code = lines
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join(" ");
        let own = imports.entry(file.into()).or_default();
        own.extend(
            names_after(&code, "crate::")
                .iter()
                .map(|name| module(source, name)),
        );
        own.extend(
            names_after(&code, "super::")
                .iter()
                .map(|name| module(folder, name)),
        );
        let children = code
            .split("mod ")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(';')?.0));
        own.extend(
            children
                .filter(|name| !name.contains(' '))
                .map(|name| module(folder, name)),
        );
    }
    imports
}

/// The files that are in a circle, or import one.
fn in_circles(mut imports: Imports) -> Vec<PathBuf> {
    loop {
        let left = imports.clone();
        imports.retain(|_, own| own.iter().any(|other| left.contains_key(other)));
        if imports.len() == left.len() {
            return imports.into_keys().collect();
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for source in ["game/src", "game/dollworks/src", "editor/dollworks/src"] {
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
fn no_layer_of_the_library_imports_a_higher_one() {
    let layers = [
        &["import"][..],
        &["rig", "packs"],
        &["tailor"],
        &["chains", "mesh", "physics", "pose"],
        &[
            "crowd.rs",
            "equipment",
            "locomotion",
            "ragdoll",
            "skeleton",
            "springs.rs",
        ],
    ];
    let source = project("game/dollworks/src");
    let layer = |file: &Path| {
        layers
            .iter()
            .position(|layer| layer.iter().any(|name| file.starts_with(source.join(name))))
    };
    for (file, others) in imports(&source) {
        for other in others {
            assert!(
                layer(&file).is_none() || layer(&other) <= layer(&file),
                "{file:?} imports {other:?}"
            );
        }
    }
}
