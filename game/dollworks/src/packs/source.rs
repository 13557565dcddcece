//! Where a pack's files come from, and the source that is a folder.
//!
//! A pack is a set of items, such as clothes, that is added to a game after its release. Its index
//! gives the size and hash of each of its files.

use super::index::PackFile;
use crate::problem::{Problem, ProblemKind};
use std::{fs::File, io::Read, path::PathBuf};

/// A folder or a server that holds a pack's files. Its errors give the cause, and then the fix.
pub(super) trait Source: Send + Sync {
    /// Makes sure that all of the files are on disk and match the index, and returns the bytes of
    /// the last one.
    /// The last is the file that was asked for, and the others are those that it needs.
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String>;

    /// Whether fetching may have to wait for a server.
    fn is_remote(&self) -> bool {
        false
    }

    /// The progress of the current download, from 0 to 1. `None` while there is none.
    fn progress(&self) -> Option<f32> {
        None
    }
}

/// Makes the problem that says why a pack cannot be used. `pack` is its path or URL.
pub(super) fn refuse(pack: impl std::fmt::Display, reason: String) -> Problem {
    Problem::new(ProblemKind::BadFile, format!("the pack {pack}"), reason)
}

/// A folder on disk: either a pack, or the cache of downloaded files.
pub(super) struct Folder {
    /// The folder's path. Nothing outside it is read.
    pub root: PathBuf,
}

impl Folder {
    /// Reads a file in the folder. It stops one byte past `max_bytes`, which is enough for the
    /// caller to see that the file is too large.
    pub fn read(&self, name: &str, max_bytes: u64) -> Result<Vec<u8>, String> {
        let unreadable =
            |error| format!("{name} cannot be read ({error}). Copy the whole pack again.");
        let path = self.root.join(name).canonicalize().map_err(unreadable)?;
        let root = self.root.canonicalize().map_err(unreadable)?;
        if !path.starts_with(root) || !path.is_file() {
            return Err(format!(
                "{name} is a link that leaves the pack, or is no file. Put the file itself there."
            ));
        }

        let mut bytes = Vec::new();
        let file = File::open(path).map_err(unreadable)?;
        file.take(max_bytes + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        Ok(bytes)
    }

    /// Reads the file called `name`, and checks it against its entry in the index.
    pub fn read_verified(&self, name: &str, file: &PackFile) -> Result<Vec<u8>, String> {
        let bytes = self.read(name, file.size)?;
        file.verify(&bytes)?;
        Ok(bytes)
    }
}

impl Source for Folder {
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String> {
        let mut last = Vec::new();
        for file in files {
            last = self.read_verified(&file.path, file)?;
        }
        Ok(last)
    }
}
