//! Finds the file of a texture that a model names.
//!
//! Exporters often store a path on the artist's disk, and download sites rename and convert the
//! files.
//!
//! `tidy` resolves a path's `.` and `..` without asking the disk.

use super::paths::{has_extension, may_be_on_network, tidy};
use fyrox::asset::{io::ResourceIo, manager::ResourceManager};
use std::path::{Path, PathBuf};

/// The extensions of the image formats that can be decoded, the best first.
const READABLE: [&str; 10] = [
    "png", "tga", "tif", "tiff", "bmp", "jpg", "jpeg", "webp", "dds", "gif",
];
/// The extensions of image formats that models name, but that cannot be decoded.
const UNREADABLE: [&str; 5] = ["psd", "exr", "ktx", "ktx2", "avif"];

/// Where to look in each folder above the model: in the folder itself, and in these subfolders.
const SUBFOLDERS: [&str; 3] = ["", "textures", "Textures"];

/// How many folders, from the model's upwards, may supply a file whose name is only similar.
/// Further up, such a file is more likely another model's.
const SIMILAR_NAME_LEVELS: usize = 2;

/// Where and how to look for one model's textures.
pub(super) struct TextureSearch<'a> {
    /// The path of the model file.
    pub model: &'a Path,
    /// The folder that the model's import options name.
    pub folder: Option<&'a Path>,
    /// The file system to search.
    pub io: &'a dyn ResourceIo,
    /// The engine's resources. Their registry also lists the files of outfit packs, which are
    /// add-ons whose files are not at those paths on disk.
    pub resources: &'a ResourceManager,
}

impl TextureSearch<'_> {
    /// Whether the engine's registry has this path.
    pub fn is_registered(&self, path: &Path) -> bool {
        self.resources
            .state()
            .resource_registry
            .lock()
            .is_registered(path)
    }

    /// The first of the candidates that is in the registry or on disk.
    async fn first_file(&self, candidates: &[PathBuf]) -> Option<PathBuf> {
        for candidate in candidates {
            let path = tidy(candidate);
            if self.is_registered(&path) || self.io.is_file(&path).await {
                return Some(path);
            }
        }
        None
    }

    /// Finds an image with the same name as the model, beside it or in `textures`.
    pub async fn namesake(&self) -> Option<PathBuf> {
        let beside = self.model.with_extension("png");
        let inside = self
            .model
            .with_file_name("textures")
            .join(beside.file_name()?);
        self.similar(&[beside, inside]).await
    }

    /// Finds the file for `name`, which is a texture's path as the model gives it.
    pub async fn find(&self, name: &str) -> Option<PathBuf> {
        let model = self.model;
        let file_name = Path::new(name).file_name()?;

        let mut candidates = Vec::new();
        if let Some(folder) = self.folder {
            candidates.push(folder.join(file_name));
        }
        if !may_be_on_network(Path::new(name), model) {
            candidates.push(model.with_file_name(name));
        }
        // FBX tools unpack embedded textures into a folder named `<model>.fbm`.
        candidates.push(model.with_extension("fbm").join(file_name));
        // How many candidates, from the first, may also be matched by a similar name.
        let near_count = candidates.len() + SIMILAR_NAME_LEVELS * SUBFOLDERS.len();
        for folder in model.ancestors().skip(1) {
            candidates.extend(SUBFOLDERS.map(|subfolder| folder.join(subfolder).join(file_name)));
        }

        let exact = self.first_file(&candidates).await;
        let is_usable = exact
            .as_ref()
            .is_some_and(|path| !UNREADABLE.iter().any(|kind| has_extension(path, kind)));
        if is_usable {
            return exact;
        }
        // An unreadable exact match is the last resort, so that the warning can name the cause.
        candidates.truncate(near_count);
        self.similar(&candidates).await.or(exact)
    }

    /// A file that differs from one of the candidates only in its letter case, its extension, or
    /// `_` for a space. The name of its folder may differ in the same ways.
    async fn similar(&self, candidates: &[PathBuf]) -> Option<PathBuf> {
        for candidate in candidates {
            let wanted = tidy(candidate);
            let folder = wanted.parent()?;
            let mut folders = vec![folder.to_owned()];
            if let Some(above) = folder.parent() {
                let is_alike =
                    |other: &PathBuf| other != folder && loose_name(other) == loose_name(folder);
                folders.extend(self.entries(above).await.into_iter().filter(is_alike));
            }
            for folder in folders {
                let files = self.entries(&folder).await;
                if let Some(file) = best_match(files, &wanted) {
                    return Some(file);
                }
            }
        }
        None
    }

    /// The files and folders in a folder. A pack's are only in the registry.
    async fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let on_disk = self.io.read_directory(&Path::new(".").join(folder)).await;
        let mut entries: Vec<_> = on_disk
            .into_iter()
            .flatten()
            .map(|entry| tidy(&entry))
            .collect();

        let registry = self.resources.state().resource_registry.clone();
        let registry = registry.lock();
        let inside = registry
            .inner()
            .values()
            .filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
        entries.extend(inside.map(|name| folder.join(name)));

        entries.sort();
        entries.dedup();
        entries
    }
}

/// Of the readable files named like `wanted`, the one with its extension, or else the best format.
fn best_match(files: Vec<PathBuf>, wanted: &Path) -> Option<PathBuf> {
    let alike = files
        .into_iter()
        .filter(|file| loose_name(file) == loose_name(wanted));
    let ranked = alike.filter_map(|file| {
        let rank = READABLE
            .iter()
            .position(|kind| has_extension(&file, kind))?;
        let is_other_format = !has_extension(wanted, READABLE[rank]);
        Some((is_other_format, rank, file))
    });
    ranked.min().map(|(_, _, file)| file)
}

/// A file's name in a form that is the same for `Skin Tone.TGA` and `skin_tone.tga.png`.
fn loose_name(path: &Path) -> String {
    let mut name = Path::new(path.file_name().unwrap_or_default());
    while READABLE
        .iter()
        .chain(&UNREADABLE)
        .any(|kind| has_extension(name, kind))
    {
        name = Path::new(name.file_stem().unwrap_or_default());
    }
    crate::text::composed(&name.to_string_lossy())
        .to_lowercase()
        .replace(' ', "_")
}
