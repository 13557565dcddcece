//! Outfit packs: items that are added after shipping, from a folder or from a web server.
//!
//! A pack's files join the resource registry under the catalog's folder, so the wardrobe finds them like
//! any other. A file is read, and checked against the index, only when something loads it.

#[cfg(feature = "http")]
mod http;
mod index;
mod overlay;

#[cfg(feature = "http")]
pub use http::Download;
pub use index::{Index, PackFile};

use crate::problem::{Problem, ProblemKind};
use fyrox::asset::manager::ResourceManager;
use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

/// A copy is cheap, and shares the original's downloads.
#[derive(Clone)]
pub struct Pack {
    /// Its folder or URL.
    name: String,
    index: Arc<Index>,
    source: Arc<dyn Source>,
}

/// Where a pack's files come from. An error is the cause, then the fix.
trait Source: Send + Sync {
    /// Makes sure that all of the files are at hand and sound, and returns the last.
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String>;

    fn progress(&self) -> Option<f32> {
        None
    }
}

impl Pack {
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self, Problem> {
        let (name, source) = (folder.as_ref().display().to_string(), Folder(folder.as_ref().into()));
        let index = source.read(Index::FILE, Index::MAX_SIZE).and_then(|bytes| Index::parse(&bytes));
        Ok(Self { index: index.map_err(|why| refuse(&name, why))?.into(), name, source: Arc::new(source) })
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// From 0 to 1 while an item is being downloaded.
    pub fn progress(&self) -> Option<f32> {
        self.source.progress()
    }

    /// Adds the items to the catalog in `folder`, such as `Catalog::DEFAULT_FOLDER`. Call it in
    /// `Plugin::init` or later. A file that the game already has is left as it is. A refusal adds nothing.
    pub fn add_to(&self, resources: &ResourceManager, folder: impl AsRef<Path>) -> Result<(), Problem> {
        let (folder, mut state) = (crate::equipment::tidy_folder(folder.as_ref()), resources.state());
        let registry = state.resource_registry.clone();
        let mut registry = registry.lock();
        let mut files = Vec::new();
        for (place, file) in self.index.files.iter().enumerate() {
            let path = folder.join(&file.path);
            match (registry.path_to_uuid(&path), file.id.and_then(|id| registry.uuid_to_path(id))) {
                (None, None) if !state.resource_io.exists_sync(&path) => files.push((path, place)),
                (None, None) => {}
                (known, _) if known == file.id => {}
                (_, other) => {
                    let other = other.unwrap_or(&path).display();
                    let why = format!(
                        "its {} clashes with {other}. Rename it, give it a new .meta file, and pack it again.",
                        file.path
                    );
                    return Err(refuse(&self.name, why));
                }
            }
        }
        let mut changes = registry.modify();
        for (path, place) in &files {
            self.index.files[*place].id.map(|id| changes.register(id, path.clone()));
        }
        // Dropping it would write the pack's files into the project's own registry.
        std::mem::forget(changes);
        let below = state.resource_io.clone();
        state.set_resource_io(Arc::new(overlay::Overlay {
            below,
            pack: self.clone(),
            files: files.into_iter().collect(),
        }));
        Ok(())
    }
}

/// The packs in `packs/`, both beside the game's `data/` and in its folder for user data. A folder is a
/// pack, and so is a `.url` file with the address of one. This waits for servers, so call it in a task.
pub fn installed(game: &str) -> Vec<Result<Pack, Problem>> {
    let own = dirs::data_dir().map(|folder| folder.join(game));
    let folders = [PathBuf::new()].into_iter().chain(own.clone());
    let mut paths: Vec<_> = folders
        .flat_map(|folder| folder.join("packs").read_dir())
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let open = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => Some(Pack::from_folder(&path)),
        Some(kind) if kind.eq_ignore_ascii_case("url") => Some(from_link(&path, own.as_deref())),
        _ => None,
    };
    paths.into_iter().filter_map(open).collect()
}

#[cfg(feature = "http")]
fn from_link(path: &Path, own: Option<&Path>) -> Result<Pack, Problem> {
    let text = std::fs::read_to_string(path);
    let text = text.map_err(|error| {
        refuse(path.display(), format!("it cannot be read ({error}). Save it as UTF-8 text."))
    })?;
    let cache = own.ok_or_else(|| {
        refuse(path.display(), "this system has no folder for downloads. Use a pack's folder instead.".into())
    })?;
    Pack::from_url(text.trim_start_matches('\u{feff}').trim(), Download::new(cache.join("downloads")))
}

#[cfg(not(feature = "http"))]
fn from_link(path: &Path, _: Option<&Path>) -> Result<Pack, Problem> {
    Err(refuse(path.display(), "this game does not download packs. Build it with the feature `http`.".into()))
}

fn refuse(pack: impl std::fmt::Display, why: String) -> Problem {
    Problem::new(ProblemKind::BadFile, format!("the pack {pack}"), why)
}

struct Folder(PathBuf);

impl Folder {
    /// Reads at most one byte past `limit`.
    fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>, String> {
        let unreadable = |error| format!("{name} cannot be read ({error}). Copy the whole pack again.");
        let path = self.0.join(name).canonicalize().map_err(unreadable)?;
        if !path.starts_with(self.0.canonicalize().map_err(unreadable)?) || !path.is_file() {
            return Err(format!(
                "{name} is a link that leaves the pack, or is no file. Put the file itself there."
            ));
        }
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(bytes)
    }

    fn read_sound(&self, name: &str, file: &PackFile) -> Result<Vec<u8>, String> {
        self.read(name, file.size).and_then(|bytes| file.verify(&bytes).map(|()| bytes))
    }
}

impl Source for Folder {
    fn fetch(&self, files: &[&PackFile]) -> Result<Vec<u8>, String> {
        files.iter().try_fold(Vec::new(), |_, file| self.read_sound(&file.path, file))
    }
}
