//! Keeps the player's look on disk: a line with the format's version, then the look's text form.
//!
//! A look is a character's whole appearance: its body, its items and its shape.

use super::look::Look;
use crate::{
    problem::{Problem, ProblemKind},
    text,
    user_folder::user_folder,
    whole_file,
};
use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

/// The first word of the file. The format's version follows it.
const HEADER: &str = "dollworks-look";

/// The newest version of the format. Version 2 adds the body shape.
const VERSION: u32 = 2;

/// The most that is read of a file, in bytes. It leaves room for the header, and for an encoding
/// such as UTF-16 that takes more bytes than the look's text does.
const MAX_FILE_BYTES: u64 = 4 * Look::MAX_TEXT as u64;

/// A file that holds one saved [`Look`].
///
/// A file that is corrupt, or from a newer version, is reported and never overwritten.
#[derive(Clone, Debug)]
pub struct LookFile {
    path: PathBuf,
}

impl LookFile {
    /// Uses `look.txt` in the game's folder under the platform's folder for user data.
    pub fn for_game(name: &str) -> Result<Self, Problem> {
        let message = "this system has no folder for user data. Choose a path with LookFile::at.";
        let folder = user_folder(name)
            .ok_or_else(|| Problem::new(ProblemKind::BadFile, "the saved look", message))?;
        Ok(Self::at(folder.join("look.txt")))
    }

    /// Uses the file at this path, which need not exist yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The path of the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the saved look. It is `None` if nothing has been saved.
    pub fn load(&self) -> Result<Option<Look>, Problem> {
        match self.read_bytes() {
            Ok(bytes) => parse(&bytes)
                .map(Some)
                .map_err(|reason| self.problem(reason)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.io_problem("read", &error)),
        }
    }

    /// Saves a look in place of the old one. A crash in mid-write leaves the old file whole.
    pub fn save(&self, look: &Look) -> Result<(), Problem> {
        // A file that cannot be loaded is never overwritten.
        self.load()?;
        // A look that could not be read back must not replace one that can.
        look.to_string().parse::<Look>()?;

        // A game that knows only format 1 can still read a look with no shape.
        let version = if look.shape.is_plain() { 1 } else { VERSION };
        let text = format!("{HEADER} {version}\n{look}\n");
        whole_file::write(&self.path, text.as_bytes())
            .map_err(|error| self.io_problem("written", &error))
    }

    /// Deletes the saved look. A file that cannot be loaded is instead renamed, as to
    /// `look.kept1.txt`, so that saving works again.
    pub fn delete(&self) -> Result<(), Problem> {
        let result = match self.load() {
            Ok(None) => Ok(()),
            Ok(Some(_)) => fs::remove_file(&self.path),
            Err(_) => fs::rename(&self.path, self.free_backup_path()),
        };
        result.map_err(|error| self.io_problem("deleted", &error))
    }

    fn read_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(&self.path)?
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The first of `look.kept1.txt`, `look.kept2.txt` and so on that does not exist.
    fn free_backup_path(&self) -> PathBuf {
        (1..)
            .map(|number| self.path.with_extension(format!("kept{number}.txt")))
            .find(|path| !path.exists())
            .unwrap_or_default()
    }

    /// The problem for a failed file operation. `verb` completes "it cannot be".
    fn io_problem(&self, verb: &str, error: &io::Error) -> Problem {
        self.problem(format!(
            "it cannot be {verb} ({error}). Check the folder's permissions and free space."
        ))
    }

    fn problem(&self, message: String) -> Problem {
        Problem::new(ProblemKind::BadFile, self.path.display(), message)
    }
}

/// Reads the contents of a look file. The error is the message for the player.
fn parse(bytes: &[u8]) -> Result<Look, String> {
    let text = text::decode(bytes)
        .ok_or_else(|| corrupt_message("it is not text."))?
        .to_lowercase();
    let text = text.trim_start();
    let (first_line, look_text) = text.split_once(['\n', '\r']).unwrap_or((text, ""));
    let version = first_line
        .strip_prefix(HEADER)
        .and_then(|version| version.trim().parse::<u32>().ok());

    match version {
        Some(1..=VERSION) => look_text
            .parse()
            .map_err(|problem: Problem| corrupt_message(&problem.message)),
        Some(newer) if newer > VERSION => Err(format!(
            "it was saved by a newer game (format {newer}; this one reads {VERSION}), and is kept as it is. Update the game."
        )),
        _ => Err(corrupt_message(&format!(
            "its first line is not \"{HEADER} 1\" or \"{HEADER} {VERSION}\"."
        ))),
    }
}

fn corrupt_message(reason: &str) -> String {
    format!("it is corrupt, and is kept as it is: {reason} Mend it or delete it.")
}
