//! Reads files with a size limit, and provides a file system that never writes.
//!
//! `tidy` resolves a path's `.` and `..` without asking the disk.

use super::{limits::MAX_FILE_BYTES, paths::tidy, refusal::Refusal};
use fyrox::{
    asset::{
        io::{FileReader, FsResourceIo, PathIter, ResourceIo, ResourceIoFuture},
        manager::ResourceManager,
        registry::ResourceRegistry,
    },
    core::{io::FileError, parking_lot::Mutex},
};
use std::{
    collections::BTreeSet,
    ffi::OsStr,
    future::ready,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Reads a whole file. Refuses one that is missing, empty or over the size limit.
pub(super) async fn read(io: &dyn ResourceIo, path: &Path) -> Result<Vec<u8>, Refusal> {
    // This check also keeps out pipes and devices, which could be read without end.
    if io.can_read_directories() && !io.is_file(path).await {
        return Err("there is no such file. Check the path and its letter case.".into());
    }

    let unreadable = |error| match error {
        FileError::Io(error) => format!("it cannot be read ({error}). Check its permissions."),
        FileError::Custom(reason) => reason,
    };
    let size = io.file_reader(path).await.map_err(unreadable)?.byte_len();
    match size {
        Some(0) => Err("the file is empty. Export or download it again.".into()),
        Some(size) if size > MAX_FILE_BYTES => Err(format!(
            "its size is {} MiB, and the limit is {} MiB. Split the model, or shrink its textures.",
            size.div_ceil(1 << 20),
            MAX_FILE_BYTES >> 20
        )),
        _ => io.load_file(path).await.map_err(unreadable),
    }
}

/// A file system that reads from anywhere on disk and drops every write, so that no `.meta` or
/// registry file appears.
#[derive(Default)]
pub struct ReadOnlyIo {
    loaded_paths: Mutex<BTreeSet<PathBuf>>,
}

impl ReadOnlyIo {
    /// Makes the engine read through a new `ReadOnlyIo`, and look for its files under `data`.
    pub fn install(resources: &ResourceManager, data: &Path) {
        let io = Arc::new(Self::default());
        let mut registry = ResourceRegistry::new(io.clone());
        registry.set_path(data.join("resources.registry"));
        let mut state = resources.state();
        state.set_resource_io(io);
        *state.resource_registry.lock() = registry;
    }

    /// The files on disk that have been loaded through this file system.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        self.loaded_paths.lock().clone()
    }
}

type FileFuture<'a, T = ()> = ResourceIoFuture<'a, Result<T, FileError>>;

impl ResourceIo for ReadOnlyIo {
    // On a desktop the engine never loads its registry unless this is true.
    fn can_write(&self) -> bool {
        true
    }

    fn can_read_directories(&self) -> bool {
        true
    }

    fn load_file<'a>(&'a self, path: &'a Path) -> FileFuture<'a, Vec<u8>> {
        Box::pin(async {
            let result = FsResourceIo.load_file(path).await;
            if result.is_ok() {
                self.loaded_paths.lock().insert(tidy(path));
            }
            result
        })
    }

    fn file_reader<'a>(&'a self, path: &'a Path) -> FileFuture<'a, Box<dyn FileReader>> {
        FsResourceIo.file_reader(path)
    }

    fn read_directory<'a>(&'a self, path: &'a Path) -> FileFuture<'a, PathIter> {
        FsResourceIo.read_directory(path)
    }

    fn canonicalize_path<'a>(&'a self, path: &'a Path) -> Result<PathBuf, FileError> {
        Ok(tidy(path))
    }

    fn is_valid_file_name(&self, name: &OsStr) -> bool {
        FsResourceIo.is_valid_file_name(name)
    }

    fn exists<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        FsResourceIo.exists(path)
    }

    fn exists_sync(&self, path: &Path) -> bool {
        FsResourceIo.exists_sync(path)
    }

    fn is_file<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        FsResourceIo.is_file(path)
    }

    fn is_dir<'a>(&'a self, path: &'a Path) -> ResourceIoFuture<'a, bool> {
        FsResourceIo.is_dir(path)
    }

    fn write_file<'a>(&'a self, _: &'a Path, _: Vec<u8>) -> FileFuture<'a> {
        Box::pin(ready(Ok(())))
    }

    fn write_file_sync(&self, _: &Path, _: &[u8]) -> Result<(), FileError> {
        Ok(())
    }

    fn create_dir_all_sync(&self, _: &Path) -> Result<(), FileError> {
        Ok(())
    }

    fn move_file<'a>(&'a self, _: &'a Path, _: &'a Path) -> FileFuture<'a> {
        Box::pin(ready(Ok(())))
    }

    fn copy_file<'a>(&'a self, _: &'a Path, _: &'a Path) -> FileFuture<'a> {
        Box::pin(ready(Ok(())))
    }

    fn delete_file<'a>(&'a self, _: &'a Path) -> FileFuture<'a> {
        Box::pin(ready(Ok(())))
    }

    fn delete_file_sync(&self, _: &Path) -> Result<(), FileError> {
        Ok(())
    }
}
