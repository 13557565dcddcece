//! Where a pack's files come from, and the source that is a folder.

use super::index::PackFile;
use crate::problem::{Problem, ProblemKind};
use std::{fs::File, io::Read, path::PathBuf};

/// An error is the cause, then the fix.
pub(super) trait Source: Send + Sync {
    /// Makes sure that all of the files are at hand and sound, and returns the last.
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String>;

    fn progress(&self) -> Option<f32> {
        None
    }
}

pub(super) fn refuse(pack: impl std::fmt::Display, why: String) -> Problem {
    Problem::new(ProblemKind::BadFile, format!("the pack {pack}"), why)
}

pub(super) struct Folder(pub PathBuf);

impl Folder {
    /// Reads at most one byte past `limit`.
    pub fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>, String> {
        let unreadable =
            |error| format!("{name} cannot be read ({error}). Copy the whole pack again.");
        let path = self.0.join(name).canonicalize().map_err(unreadable)?;
        if !path.starts_with(self.0.canonicalize().map_err(unreadable)?) || !path.is_file() {
            return Err(format!(
                "{name} is a link that leaves the pack, or is no file. Put the file itself there."
            ));
        }
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        Ok(bytes)
    }

    pub fn read_sound(&self, name: &str, file: &PackFile) -> Result<Vec<u8>, String> {
        self.read(name, file.size)
            .and_then(|bytes| file.verify(&bytes).map(|()| bytes))
    }
}

impl Source for Folder {
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String> {
        files
            .iter()
            .try_fold(Vec::new(), |_, file| self.read_sound(&file.path, file))
    }
}
