//! What a path says about its file, and the form in which the engine's resource registry keeps
//! paths.

use std::path::{Component, Path, PathBuf};

/// The extensions of prefabs, glTF files and FBX files. [`is_model`] also takes `.vrm`.
pub const MODEL_EXTENSIONS: [&str; 4] = ["rgs", "glb", "gltf", "fbx"];

/// Whether the path's extension is that of a prefab, or of a glTF, VRM or FBX file.
pub fn is_model(path: &Path) -> bool {
    model_rank(path).is_some()
}

/// The priority of a model's format. Of several models with one name, the lowest rank is used.
pub(crate) fn model_rank(path: &Path) -> Option<usize> {
    MODEL_EXTENSIONS
        .iter()
        .chain(&["vrm"])
        .position(|extension| has_extension(path, extension))
}

/// Whether the path has this extension, in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Resolves `.` and `..` without asking the disk.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => {
                tidy.pop();
            }
            part => tidy.push(part),
        }
    }
    tidy
}

/// Converts a folder's path, as someone typed it, to the form that the registry has.
pub(crate) fn tidy_folder(folder: &Path) -> PathBuf {
    tidy(Path::new(
        &folder.to_string_lossy().trim().replace('\\', "/"),
    ))
}
