//! Writes a file so that a crash or a full disk leaves the old one whole.

use fyrox::core::rand;
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// Replaces a file atomically, and makes its folder if that is missing. The bytes go to a draft
/// beside the file, such as `look.123.tmp`, which is then renamed over it.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    remove_abandoned_drafts(folder, &path);

    let draft = draft_path(&path, rand::random::<u32>());
    let result = write_and_rename(&draft, &path, bytes);
    if result.is_err() {
        fs::remove_file(&draft).ok();
    }
    result
}

fn write_and_rename(draft: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(draft)?;
    // The lock tells other writers that this draft is in use, and was not left by a crash. Some
    // file systems have no locks, so a failure is ignored.
    file.lock().ok();
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(draft, path)
}

/// Removes the drafts of `path` that crashes have left, which are those that nobody has locked.
fn remove_abandoned_drafts(folder: &Path, path: &Path) {
    let Ok(entries) = folder.read_dir() else {
        return;
    };
    for entry in entries.flatten() {
        let candidate = entry.path();
        if is_draft_of(&candidate, path) && is_unlocked(&candidate) {
            fs::remove_file(candidate).ok();
        }
    }
}

/// The path of a numbered draft: `look.txt` and 123 give `look.123.tmp`.
fn draft_path(path: &Path, number: u32) -> PathBuf {
    path.with_extension(format!("{number}.tmp"))
}

/// Whether `candidate` is what [`draft_path`] gives for `path` and some number.
fn is_draft_of(candidate: &Path, path: &Path) -> bool {
    let without_tmp = candidate.with_extension("");
    let number = without_tmp
        .extension()
        .and_then(|number| number.to_str()?.parse::<u32>().ok());
    number.is_some_and(|number| candidate == draft_path(path, number).as_path())
}

fn is_unlocked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}
