//! What a path says about its file, and the form in which the engine's resource registry keeps
//! paths.

use std::path::{Component, Path, PathBuf};

/// The extensions of prefabs, glTF files and FBX files. [`is_model`] also takes `.vrm`, `.vrma` and
/// `.bvh`.
pub const MODEL_EXTENSIONS: [&str; 4] = ["rgs", "glb", "gltf", "fbx"];

/// The extensions of the formats that have clips and a skeleton, but never a mesh.
const CLIP_EXTENSIONS: [&str; 2] = ["vrma", "bvh"];

/// Whether the path's extension is that of a prefab, or of a glTF, VRM, FBX or BVH file.
pub fn is_model(path: &Path) -> bool {
    model_rank(path).is_some()
}

/// The priority of a model's format. Of several models with one name, the lowest rank is used.
pub(crate) fn model_rank(path: &Path) -> Option<usize> {
    MODEL_EXTENSIONS
        .iter()
        .chain(&["vrm"])
        .chain(&CLIP_EXTENSIONS)
        .position(|extension| has_extension(path, extension))
}

/// Whether the file's format holds only clips, so that it can be neither a body nor an item.
pub(crate) fn holds_only_clips(path: &Path) -> bool {
    CLIP_EXTENSIONS
        .iter()
        .any(|extension| has_extension(path, extension))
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

/// Whether opening `named`, a path that the file `model` gives, could make the system contact
/// another host. Windows would even send that host the player's credentials.
pub(super) fn may_be_on_network(named: &Path, model: &Path) -> bool {
    /// The top folders under which Unix systems mount a host as soon as it is named.
    const AUTOMOUNT_FOLDERS: [&str; 5] = ["/net", "/afs", "/smb", "/cifs", "/Network"];

    // `//server/share` is a share on Windows, and `/??/` leads to its devices and shares.
    let text = named.to_string_lossy().replace('\\', "/");
    if text.starts_with("//") || text.starts_with("/??") {
        return true;
    }

    let model = std::path::absolute(model).unwrap_or_default();
    let target = tidy(&model.with_file_name(named));
    // Another drive letter may be a mapped share.
    let is_other_drive = target.components().next() != model.components().next();
    let host_folder = |path: &Path| path.components().take(3).collect::<PathBuf>();
    let is_other_host = AUTOMOUNT_FOLDERS
        .iter()
        .any(|folder| target.starts_with(folder))
        && host_folder(&target) != host_folder(&model);
    is_other_drive || is_other_host
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_a_device_and_an_automounted_host_count_as_the_network() {
        let model = Path::new("/home/art/hero.gltf");
        let is_remote = |named: &str| may_be_on_network(Path::new(named), model);
        for named in [
            r"\\server\share\a.png",
            "//server/a.png",
            r"/\server\a.png",
            r"\\?\UNC\server\a.png",
            r"\??\UNC\server\a.png",
            "/net/server/a.png",
            "../../net/server/a.png",
        ] {
            assert!(is_remote(named), "{named}");
        }
        for named in ["a.png", "../textures/a.png", "/home/art/a.png", "net/a.png"] {
            assert!(!is_remote(named), "{named}");
        }
    }

    #[test]
    fn a_model_on_the_network_may_name_the_files_beside_it() {
        let model = Path::new("/net/server/art/hero.gltf");
        assert!(!may_be_on_network(Path::new("../textures/a.png"), model));
    }
}
