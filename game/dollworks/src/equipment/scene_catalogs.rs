//! The catalogs that a scene's characters use. A crowd checks the registry once in a tick, and not
//! once for each character.
//!
//! A catalog lists the characters and items under one folder. It is read from the engine's resource
//! registry, whose "digest" is a hash of all its ids and paths.

use super::catalog::{self, Catalog};
use crate::import;
use fyrox::{asset::manager::ResourceManager, fxhash::FxHashMap};
use std::sync::Arc;

/// The catalogs of one scene, by their folders.
#[derive(Default)]
pub(crate) struct SceneCatalogs {
    by_folder: FxHashMap<String, Arc<Catalog>>,
    /// The digest of the registry that they were listed from.
    registry_digest: u64,
    /// Whether that digest has been compared with the registry in this tick.
    is_checked: bool,
}

impl SceneCatalogs {
    /// Makes the next [`Self::get`] check whether the registry has changed.
    pub fn begin_tick(&mut self) {
        self.is_checked = false;
    }

    /// The catalog of a folder, as the registry had it when it was first asked for in this tick.
    pub fn get(&mut self, resources: &ResourceManager, folder: &str) -> Arc<Catalog> {
        if !self.is_checked {
            self.is_checked = true;
            import::relist_added_files(resources);
            let registry = resources.state().resource_registry.clone();
            let digest = catalog::digest(registry.lock().inner());
            if digest != self.registry_digest {
                self.registry_digest = digest;
                self.by_folder.clear();
            }
        }
        if let Some(catalog) = self.by_folder.get(folder) {
            return catalog.clone();
        }
        let catalog = Catalog::list(resources, folder);
        self.by_folder.insert(folder.into(), catalog.clone());
        catalog
    }
}
