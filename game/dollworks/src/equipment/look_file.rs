//! Keeps the player's look on disk: a line with the format's version, then the look's text form.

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

const HEADER: &str = "dollworks-look";
/// Format 2 adds the body shape.
const VERSION: u32 = 2;

/// A file that is corrupt, or from a newer version, is reported and never overwritten.
#[derive(Clone, Debug)]
pub struct LookFile {
    path: PathBuf,
}

impl LookFile {
    /// `look.txt` in the game's own folder under the platform's folder for user data.
    pub fn for_game(name: &str) -> Result<Self, Problem> {
        let message = "this system has no folder for user data. Choose a path with LookFile::at.";
        let folder = user_folder(name)
            .ok_or_else(|| Problem::new(ProblemKind::BadFile, "the saved look", message))?;
        Ok(Self::at(folder.join("look.txt")))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` if nothing has been saved.
    pub fn load(&self) -> Result<Option<Look>, Problem> {
        let mut bytes = Vec::new();
        match File::open(&self.path)
            .and_then(|file| file.take(4 * Look::MAX_TEXT as u64).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.failed("read", &error)),
            Ok(_) => parse(&bytes).map(Some).map_err(|why| self.problem(why)),
        }
    }

    /// A crash in mid-write leaves the old file whole.
    pub fn save(&self, look: &Look) -> Result<(), Problem> {
        self.load()?;
        // A game that knows only format 1 can still read a look with no shape.
        let version = if look.shape.is_plain() { 1 } else { VERSION };
        let text = format!("{HEADER} {version}\n{look}\n");
        // What could not be read back must not replace what can.
        look.to_string().parse::<Look>()?;
        whole_file::write(&self.path, text.as_bytes())
            .map_err(|error| self.failed("written", &error))
    }

    /// A file that cannot be loaded is set aside as `look.kept1.txt`, which frees the way to save.
    pub fn delete(&self) -> Result<(), Problem> {
        let result = match self.load() {
            Ok(None) => Ok(()),
            Ok(Some(_)) => fs::remove_file(&self.path),
            Err(_) => {
                let mut names =
                    (1..).map(|number| self.path.with_extension(format!("kept{number}.txt")));
                fs::rename(
                    &self.path,
                    names.find(|name| !name.exists()).unwrap_or_default(),
                )
            }
        };
        result.map_err(|error| self.failed("deleted", &error))
    }

    fn failed(&self, verb: &str, error: &io::Error) -> Problem {
        self.problem(format!(
            "it cannot be {verb} ({error}). Check the folder's permissions and free space."
        ))
    }

    fn problem(&self, message: String) -> Problem {
        Problem::new(ProblemKind::BadFile, self.path.display(), message)
    }
}

fn parse(bytes: &[u8]) -> Result<Look, String> {
    let corrupt =
        |why: &str| format!("it is corrupt, and is kept as it is: {why} Mend it or delete it.");
    let text = text::decode(bytes)
        .ok_or_else(|| corrupt("it is not text."))?
        .to_lowercase();
    let text = text.trim_start();
    let (first, rest) = text.split_once(['\n', '\r']).unwrap_or((text, ""));
    match first
        .strip_prefix(HEADER)
        .and_then(|version| version.trim().parse::<u32>().ok())
    {
        Some(1..=VERSION) => rest
            .parse()
            .map_err(|problem: Problem| corrupt(&problem.message)),
        Some(newer) if newer > VERSION => Err(format!(
            "it was saved by a newer game (format {newer}; this one reads {VERSION}), and is kept as it is. Update the game."
        )),
        _ => Err(corrupt(&format!(
            "its first line is not \"{HEADER} 1\" or \"{HEADER} {VERSION}\"."
        ))),
    }
}
