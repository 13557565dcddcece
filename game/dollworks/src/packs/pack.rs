//! One pack, and how it joins the catalog.

#[cfg(feature = "http")]
use super::http::{Download, Server};
use super::{
    index::Index,
    overlay::Overlay,
    source::{Folder, Source, refuse},
};
use crate::{import, problem::Problem};
use fyrox::asset::manager::ResourceManager;
use std::{path::Path, sync::Arc};

/// A copy is cheap, and shares the original's downloads.
#[derive(Clone)]
pub struct Pack {
    /// Its folder or URL.
    name: String,
    index: Arc<Index>,
    source: Arc<dyn Source>,
}

impl Pack {
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self, Problem> {
        let (name, source) = (
            folder.as_ref().display().to_string(),
            Folder(folder.as_ref().into()),
        );
        let index = source
            .read(Index::FILE, Index::MAX_SIZE)
            .and_then(|bytes| Index::parse(&bytes));
        Ok(Self {
            index: index.map_err(|why| refuse(&name, why))?.into(),
            name,
            source: Arc::new(source),
        })
    }

    /// Fetches the index under a base URL, and waits for it. If that fails, the last index that was
    /// fetched stands in, so that what has been downloaded can be worn offline.
    #[cfg(feature = "http")]
    pub fn from_url(url: &str, download: Download) -> Result<Self, Problem> {
        let server = Server::new(url, download);
        let index = server.index().map_err(|why| refuse(url, why))?;
        Ok(Self {
            name: url.into(),
            index: index.into(),
            source: Arc::new(server),
        })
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
    pub fn add_to(
        &self,
        resources: &ResourceManager,
        folder: impl AsRef<Path>,
    ) -> Result<(), Problem> {
        let (folder, below) = (
            import::tidy_folder(folder.as_ref()),
            resources.resource_io(),
        );
        let registry = resources.state().resource_registry.clone();
        let registry = registry.lock();
        let mut files = Vec::new();
        for (place, file) in self.index.files.iter().enumerate() {
            let path = folder.join(&file.path);
            match (
                registry.path_to_uuid(&path),
                file.id.and_then(|id| registry.uuid_to_path(id)),
            ) {
                (None, None) if !below.exists_sync(&path) => files.push((path, place)),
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
        drop(registry);
        let ids = files
            .iter()
            .filter_map(|(path, place)| Some((self.index.files[*place].id?, path.clone())));
        import::list_for_now(resources, ids);
        resources.state().set_resource_io(Arc::new(Overlay {
            below,
            name: self.name.clone(),
            index: self.index.clone(),
            source: self.source.clone(),
            files: files.into_iter().collect(),
        }));
        Ok(())
    }
}
