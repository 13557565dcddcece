//! The files that a running game has added to the engine's registry: those of outfit packs, and
//! models that were dropped in. The registry is the engine's list of each resource's id and path.
//!
//! The list of them lives in our importer, which outlasts a hot reload of the game's code.

use super::{importer, paths::tidy};
use fyrox::{asset::manager::ResourceManager, core::Uuid};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

/// Downloads a file and those that it needs, unless they are on disk already. It blocks.
pub(crate) type Fetch = Arc<dyn Fn() -> Result<(), String> + Send + Sync>;

/// A file that is not on disk under its path in the game.
pub(crate) struct AddedFile {
    /// Its id in the registry. A file that is no resource, such as a glTF buffer, has none.
    pub id: Option<Uuid>,
    /// Where it really is.
    pub origin: Origin,
}

/// Where an added file comes from.
#[derive(Clone)]
pub(crate) enum Origin {
    /// A model from outside the project, at this path.
    Outside(PathBuf),
    /// An outfit pack. One on a server has a way to fetch the file.
    Pack(Option<Fetch>),
}

/// The added files of one resource manager.
#[derive(Default)]
pub(super) struct AddedFiles {
    by_path: HashMap<PathBuf, AddedFile>,
    /// One of the added ids. A new scan of the disk drops them all, so this stands for the rest.
    canary_id: Option<Uuid>,
    /// The ids of the models that wait for their download.
    pub downloading: HashSet<Uuid>,
    /// The ids of the types of script that a prefab from a pack may have.
    pub allowed_scripts: HashSet<Uuid>,
}

impl AddedFiles {
    /// Where the file at this path in the game comes from. `None` for one of the game's own.
    pub fn origin(&self, path: &Path) -> Option<Origin> {
        self.by_path
            .get(&tidy(path))
            .map(|file| file.origin.clone())
    }

    /// Puts each file that has an id into the registry.
    fn register_all(&self, resources: &ResourceManager) {
        let registry = resources.state().resource_registry.clone();
        let mut registry = registry.lock();
        let mut changes = registry.modify();
        for (path, file) in &self.by_path {
            if let Some(id) = file.id {
                let _ = changes.register(id, path.clone());
            }
        }
        // Dropping `changes` would save them in the project's registry file.
        std::mem::forget(changes);
    }
}

/// Adds files under these paths in the game, until the game ends.
pub(crate) fn add_files(
    resources: &ResourceManager,
    files: impl IntoIterator<Item = (PathBuf, AddedFile)>,
) {
    let added = importer::added_files(resources);
    let mut added = added.lock();
    for (path, file) in files {
        added.canary_id = added.canary_id.or(file.id);
        added.by_path.insert(path, file);
    }
    added.register_all(resources);
}

/// Puts the added files back into the registry, if the engine has listed the disk afresh. It does
/// that in each hot reload.
pub(crate) fn relist_added_files(resources: &ResourceManager) {
    let added = importer::added_files(resources);
    let added = added.lock();
    let registry = resources.state().resource_registry.clone();
    if added
        .canary_id
        .is_some_and(|id| registry.lock().uuid_to_path(id).is_none())
    {
        added.register_all(resources);
    }
}

/// Lets the prefabs of packs have the type of script with this id.
pub(crate) fn allow_script_in_packs(resources: &ResourceManager, script_id: Uuid) {
    importer::added_files(resources)
        .lock()
        .allowed_scripts
        .insert(script_id);
}
