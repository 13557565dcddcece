//! Writes a file so that a crash or a full disk leaves the old one whole.

use fyrox::core::rand;
use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

/// It goes by a draft beside the file, such as `look.123.tmp`.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    remove_old_drafts(folder, &path);
    let draft = path.with_extension(format!("{}.tmp", rand::random::<u32>()));
    let write = || {
        let mut file = File::create(&draft)?;
        // The lock tells it from a draft that a crash has left. Some file systems have none.
        file.lock().ok();
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft))
}

fn remove_old_drafts(folder: &Path, path: &Path) {
    for other in folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        let number = other
            .with_extension("")
            .extension()
            .and_then(|number| number.to_str()?.parse::<u32>().ok());
        let is_draft =
            number.is_some_and(|number| other == path.with_extension(format!("{number}.tmp")));
        if is_draft && File::open(&other).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(other).ok();
        }
    }
}
