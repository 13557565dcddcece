//! One pack, and how it joins the catalog.
//!
//! A pack is a set of items, such as clothes, that is added to a game after its release. The
//! catalog is the list of the bodies and items under one folder of the engine's resource registry.

#[cfg(feature = "http")]
use super::http::{Download, Server};
use super::{
    index::Index,
    overlay::Overlay,
    source::{Folder, Source, refuse},
};
use crate::{
    import::{self, AddedFile, Fetch, Origin},
    problem::Problem,
};
use fyrox::{
    asset::{io::ResourceIo, manager::ResourceManager},
    core::TypeUuidProvider,
    script::ScriptTrait,
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// A set of items from a folder or a web server, which can be added to the catalog.
///
/// A clone is cheap, and shares the original's downloads.
#[derive(Clone)]
pub struct Pack {
    /// Its folder or URL.
    name: String,
    index: Arc<Index>,
    source: Arc<dyn Source>,
}

impl Pack {
    /// Opens the pack in a folder. Only its index is read and checked at this point.
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self, Problem> {
        let name = folder.as_ref().display().to_string();
        let source = Folder {
            root: folder.as_ref().into(),
        };
        let bytes = source
            .read(Index::FILE, Index::MAX_SIZE)
            .map_err(|reason| refuse(&name, reason))?;
        let index = Index::parse(&bytes).map_err(|error| refuse(&name, error.to_string()))?;
        Ok(Self {
            name,
            index: index.into(),
            source: Arc::new(source),
        })
    }

    /// Fetches the index under a base URL, and waits for it. If that fails, the last index that was
    /// fetched is used, so that what has been downloaded can be worn offline.
    /// `download` sets the cache folder and the timeouts.
    #[cfg(feature = "http")]
    pub fn from_url(url: &str, download: Download) -> Result<Self, Problem> {
        let server = Server::new(url, download);
        let index = server.index().map_err(|reason| refuse(url, reason))?;
        Ok(Self {
            name: url.into(),
            index: index.into(),
            source: Arc::new(server),
        })
    }

    /// The list of the pack's files.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// The progress of the item that is being downloaded, from 0 to 1. `None` while there is none.
    pub fn progress(&self) -> Option<f32> {
        self.source.progress()
    }

    /// Adds the items to the catalog in `folder`, such as `Catalog::DEFAULT_FOLDER`.
    ///
    /// Call it in `Plugin::init` or later. A file that the game already has is left as it is.
    /// After an error, nothing has been added.
    pub fn add_to(
        &self,
        resources: &ResourceManager,
        folder: impl AsRef<Path>,
    ) -> Result<(), Problem> {
        let folder = import::tidy_folder(folder.as_ref());
        import::relist_added_files(resources);
        let below = resources.resource_io();
        let files = self.new_files(resources, &*below, &folder)?;

        let added = files.iter().map(|(path, file_index)| {
            let file = AddedFile {
                id: self.index.files[*file_index].id,
                origin: Origin::Pack(self.fetcher(*file_index)),
            };
            (path.clone(), file)
        });
        import::add_files(resources, added);

        resources.state().set_resource_io(Arc::new(Overlay {
            underlying_io: below,
            name: self.name.clone(),
            index: self.index.clone(),
            source: self.source.clone(),
            files: files.into_iter().collect(),
        }));
        Ok(())
    }

    /// A function that downloads the file at this position in the index, with those that it needs.
    /// `None` for a pack that is on disk.
    fn fetcher(&self, file_index: usize) -> Option<Fetch> {
        if !self.source.is_remote() {
            return None;
        }
        let Self {
            name,
            index,
            source,
        } = self.clone();
        Some(Arc::new(move || {
            let files = index.with_dependencies(&index.files[file_index]);
            source
                .fetch(&files)
                .map(drop)
                .map_err(|reason| refuse(&name, reason).to_string())
        }))
    }

    /// Lists the files that the game lacks: the path of each in the game, and its position in the
    /// index. Fails if the registry has a file's path or id for a different resource.
    fn new_files(
        &self,
        resources: &ResourceManager,
        game_io: &dyn ResourceIo,
        folder: &Path,
    ) -> Result<Vec<(PathBuf, usize)>, Problem> {
        let registry = resources.state().resource_registry.clone();
        let registry = registry.lock();

        let mut files = Vec::new();
        for (file_index, file) in self.index.files.iter().enumerate() {
            let path = folder.join(&file.path);
            let registered_id = registry.path_to_uuid(&path);
            let registered_path = file.id.and_then(|id| registry.uuid_to_path(id));

            if registered_id.is_none() && registered_path.is_none() {
                if !game_io.exists_sync(&path) {
                    files.push((path, file_index));
                }
            } else if registered_id != file.id {
                let other = registered_path.unwrap_or(&path).display();
                let reason = format!(
                    "its {} clashes with {other}. Rename it, give it a new .meta file, and pack it again.",
                    file.path
                );
                return Err(refuse(&self.name, reason));
            }
        }
        Ok(files)
    }
}

/// Lets the items of packs have your script `T`. Call it in `Plugin::register`, after
/// `dollworks::register`.
///
/// Anyone can make a pack, so an item with any script but an `Outfit`, a `HumanoidMap`, a `FirstOutfitMap` and the
/// allowed ones is refused. Allow only a script that can do no harm, whatever its fields are set to.
pub fn allow_script<T: ScriptTrait + TypeUuidProvider>(resources: &ResourceManager) {
    import::allow_script_in_packs(resources, T::type_uuid());
}
