//! Deletes the downloads that no pack needs any more.
//!
//! The folder of downloads has the last index of each pack, as `<hash of its address>.json`, and
//! each file under its SHA-256. Nothing with any other name is touched.

use super::index::{Index, is_sha256};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

/// The index of a pack that has not been opened for this long counts as uninstalled.
const UNUSED_INDEX_AGE: Duration = Duration::from_secs(90 * 24 * 3600);

/// Deletes each file that none of the indexes lists, such as the old version of an item. If an
/// index cannot be read, nothing is deleted.
pub(super) fn delete_unlisted_files(folder: &Path) {
    let mut listed = HashSet::new();
    for path in indexes(folder) {
        let index = std::fs::read(path)
            .ok()
            .and_then(|bytes| Index::parse(&bytes).ok());
        let Some(index) = index else {
            return;
        };
        listed.extend(
            index
                .files
                .into_iter()
                .map(|file| file.sha256.to_lowercase()),
        );
    }

    for (name, path) in entries(folder) {
        if is_sha256(&name) && !listed.contains(&name.to_lowercase()) {
            // A file that stays is tried again at the next start.
            std::fs::remove_file(path).ok();
        }
    }
}

/// Deletes the downloads of each pack that has not been opened for a long time. Call it only once
/// every installed pack has been opened.
pub(super) fn delete_unused_packs(folder: &Path) {
    for path in indexes(folder) {
        let last_use = path.metadata().and_then(|file| file.modified());
        if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNUSED_INDEX_AGE)) {
            std::fs::remove_file(path).ok();
        }
    }
    delete_unlisted_files(folder);
}

/// Records that a pack has been opened now, although its index could not be fetched again.
pub(super) fn mark_as_used(index: &Path) {
    let file = std::fs::File::options().write(true).open(index);
    file.and_then(|file| file.set_modified(SystemTime::now()))
        .ok();
}

fn indexes(folder: &Path) -> impl Iterator<Item = PathBuf> {
    entries(folder)
        .filter(|(name, _)| name.strip_suffix(".json").is_some_and(is_sha256))
        .map(|(_, path)| path)
}

/// The name and the path of everything in the folder.
fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| {
        (
            entry.file_name().to_string_lossy().into_owned(),
            entry.path(),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::{PackFile, index::sha256};

    #[test]
    fn a_pack_that_is_long_unused_goes_with_its_files_and_nothing_else_does() {
        let folder =
            std::env::temp_dir().join(format!("dollworks-downloads-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        let add_pack = |name: &str, age: Duration| {
            let file = PackFile::new("doll/hat/a.glb".into(), name.as_bytes(), None);
            let download = folder.join(&file.sha256);
            std::fs::write(&download, name).unwrap();
            let index = folder.join(format!("{}.json", sha256(name.as_bytes())));
            std::fs::write(&index, serde_json::to_vec(&Index::new(vec![file])).unwrap()).unwrap();
            let opened = std::fs::File::options().write(true).open(&index).unwrap();
            opened.set_modified(SystemTime::now() - age).unwrap();
            download
        };
        let recent = add_pack("recent", UNUSED_INDEX_AGE / 2);
        let old = add_pack("old", UNUSED_INDEX_AGE * 2);
        let notes = folder.join("notes.txt");
        std::fs::write(&notes, "mine").unwrap();

        delete_unused_packs(&folder);

        let are_kept = [recent, old, notes].map(|path| path.exists());
        std::fs::remove_dir_all(folder).unwrap();
        assert_eq!(are_kept, [true, false, true]);
    }
}
