//! Makes a pack's files look like the game's own to the engine's loaders.
//!
//! A pack is a set of items, such as clothes, that is added to a game after its release. Its index
//! lists its files.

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

/// A file system that serves one pack's files, and leaves every other path to the one below it.
pub(super) struct Overlay {
    /// The file system that the game had before this pack was added.
    pub underlying_io: Arc<dyn ResourceIo>,
    /// The pack's folder or URL.
    pub name: String,
    /// The list of the pack's files.
    pub index: Arc<Index>,
    /// Where the files' bytes come from.
    pub source: Arc<dyn Source>,
    /// Each file's position in the index, by its path in the game.
    pub files: HashMap<PathBuf, usize>,
}

impl Overlay {
    /// The position in the index of the file at `path`. `None` if this pack does not serve it.
    fn file_index(&self, path: &Path) -> Option<usize> {
        // `tidy` resolves `.` and `..` without asking the disk.
        self.files.get(&crate::import::tidy(path)).copied()
    }

    /// Fetches a file and the files that it needs. This starts a thread, because a slow server must
    /// not hold up the engine's few loader threads.
    async fn fetch(&self, file_index: usize) -> Result<Vec<u8>, FileError> {
        let index = self.index.clone();
        let source = self.source.clone();
        let (sender, receiver) = oneshot::channel();
        std::thread::Builder::new().spawn(move || {
            let files = index.with_dependencies(&index.files[file_index]);
            sender.send(source.fetch(&files))
        })?;

        let bytes = receiver
            .await
            .unwrap_or_else(|_| Err("reading it failed. Try again.".into()));
        // `refuse` only builds an error that names the pack.
        bytes.map_err(|reason| FileError::Custom(refuse(&self.name, reason).to_string()))
    }
}

type FileFuture<'a, T = ()> = ResourceIoFuture<'a, Result<T, FileError>>;

/// Implements each of the listed methods by calling the same method of the file system below.
macro_rules! pass_on {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)*) => {$(
        #[allow(clippy::needless_lifetimes, reason = "some of them need it")]
        fn $name<'a>(&'a self, $($argument: $kind),*) -> $result {
            self.underlying_io.$name($($argument),*)
        }
    )*};
}

impl ResourceIo for Overlay {
    fn load_file<'a>(&'a self, path: &'a Path) -> FileFuture<'a, Vec<u8>> {
        match self.file_index(path) {
            Some(file_index) => Box::pin(self.fetch(file_index)),
            None => self.underlying_io.load_file(path),
        }
    }

    fn file_reader<'a>(&'a self, path: &'a Path) -> FileFuture<'a, Box<dyn FileReader>> {
        match self.file_index(path) {
            Some(file_index) => Box::pin(async move {
                let bytes = self.fetch(file_index).await?;
                Ok(Box::new(Cursor::new(bytes)) as Box<dyn FileReader>)
            }),
            None => self.underlying_io.file_reader(path),
        }
    }

    fn exists<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        if self.file_index(path).is_some() {
            Box::pin(ready(true))
        } else {
            self.underlying_io.exists(path)
        }
    }

    fn exists_sync(&self, path: &Path) -> bool {
        self.file_index(path).is_some() || self.underlying_io.exists_sync(path)
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        if self.file_index(path).is_some() {
            Box::pin(ready(true))
        } else {
            self.underlying_io.is_file(path)
        }
    }

    pass_on! {
        fn can_write() -> bool;
        fn can_read_directories() -> bool;
        fn canonicalize_path(path: &'a Path) -> Result<PathBuf, FileError>;
        fn is_valid_file_name(name: &OsStr) -> bool;
        fn is_dir(path: &'a Path) -> ResourceIoFuture<'a, bool>;
        fn read_directory(path: &'a Path) -> FileFuture<'a, PathIter>;
        fn walk_directory(path: &'a Path, max_depth: usize) -> FileFuture<'a, PathIter>;
        fn write_file(path: &'a Path, data: Vec<u8>) -> FileFuture<'a>;
        fn write_file_sync(path: &Path, data: &[u8]) -> Result<(), FileError>;
        fn create_dir_all_sync(path: &Path) -> Result<(), FileError>;
        fn move_file(source: &'a Path, destination: &'a Path) -> FileFuture<'a>;
        fn copy_file(source: &'a Path, destination: &'a Path) -> FileFuture<'a>;
        fn delete_file(path: &'a Path) -> FileFuture<'a>;
        fn delete_file_sync(path: &Path) -> Result<(), FileError>;
    }
}
