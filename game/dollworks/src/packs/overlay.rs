//! Makes a pack's files look like the game's own to the engine's loaders.

use super::{
    index::Index,
    source::{Source, refuse},
};
use fyrox::{
    asset::io::{FileReader, PathIter, ResourceIo, ResourceIoFuture},
    core::{futures::channel::oneshot, io::FileError},
};
use std::{
    collections::HashMap,
    ffi::OsStr,
    future::ready,
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) struct Overlay {
    pub below: Arc<dyn ResourceIo>,
    /// The pack's folder or URL.
    pub name: String,
    pub index: Arc<Index>,
    pub source: Arc<dyn Source>,
    /// Each file's path in the game, and its place in the index.
    pub files: HashMap<PathBuf, usize>,
}

impl Overlay {
    fn place(&self, path: &Path) -> Option<usize> {
        self.files.get(&crate::import::tidy(path)).copied()
    }

    /// On a thread of its own: a slow server must not hold up the engine's few loaders.
    async fn fetch(&self, place: usize) -> Result<Vec<u8>, FileError> {
        let (index, source, (sender, receiver)) =
            (self.index.clone(), self.source.clone(), oneshot::channel());
        std::thread::Builder::new()
            .spawn(move || sender.send(source.fetch(&index.bundle(&index.files[place]))))?;
        let bytes = receiver
            .await
            .unwrap_or_else(|_| Err("reading it failed. Try again.".into()));
        bytes.map_err(|why| FileError::Custom(refuse(&self.name, why).to_string()))
    }
}

type Done<'a, T = ()> = ResourceIoFuture<'a, Result<T, FileError>>;

/// These go to the file system below as they are.
macro_rules! pass_on {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        #[allow(clippy::needless_lifetimes, reason = "some of them need it")]
        fn $name<'a>(&'a self, $($argument: $kind),*) -> $result {
            self.below.$name($($argument),*)
        }
    )*};
}

impl ResourceIo for Overlay {
    fn load_file<'a>(&'a self, path: &'a Path) -> Done<'a, Vec<u8>> {
        match self.place(path) {
            Some(place) => Box::pin(self.fetch(place)),
            None => self.below.load_file(path),
        }
    }

    fn file_reader<'a>(&'a self, path: &'a Path) -> Done<'a, Box<dyn FileReader>> {
        match self.place(path) {
            Some(place) => {
                Box::pin(async move { Ok(Box::new(Cursor::new(self.fetch(place).await?)) as _) })
            }
            None => self.below.file_reader(path),
        }
    }

    fn exists<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        if self.place(path).is_some() {
            Box::pin(ready(true))
        } else {
            self.below.exists(path)
        }
    }

    fn exists_sync(&self, path: &Path) -> bool {
        self.place(path).is_some() || self.below.exists_sync(path)
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        if self.place(path).is_some() {
            Box::pin(ready(true))
        } else {
            self.below.is_file(path)
        }
    }

    pass_on! {
        fn can_write() -> bool;
        fn can_read_directories() -> bool;
        fn canonicalize_path(path: &'a Path) -> Result<PathBuf, FileError>;
        fn is_valid_file_name(name: &OsStr) -> bool;
        fn is_dir(path: &'a Path) -> ResourceIoFuture<'a, bool>;
        fn read_directory(path: &'a Path) -> Done<'a, PathIter>;
        fn walk_directory(path: &'a Path, max_depth: usize) -> Done<'a, PathIter>;
        fn write_file(path: &'a Path, data: Vec<u8>) -> Done<'a>;
        fn write_file_sync(path: &Path, data: &[u8]) -> Result<(), FileError>;
        fn create_dir_all_sync(path: &Path) -> Result<(), FileError>;
        fn move_file(source: &'a Path, destination: &'a Path) -> Done<'a>;
        fn copy_file(source: &'a Path, destination: &'a Path) -> Done<'a>;
        fn delete_file(path: &'a Path) -> Done<'a>;
        fn delete_file_sync(path: &Path) -> Result<(), FileError>;
    }
}
