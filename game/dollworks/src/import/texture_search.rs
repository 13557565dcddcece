//! Finds the file of a texture that a model names. Exporters often store a path on the artist's own disk, and
//! download sites rename and convert the files.

use super::paths::{has_extension, tidy};
use fyrox::asset::{io::ResourceIo, manager::ResourceManager};
use std::path::{Path, PathBuf};

/// Those that we can decode, the best first.
const READABLE: [&str; 10] = [
    "png", "tga", "tif", "tiff", "bmp", "jpg", "jpeg", "webp", "dds", "gif",
];
const UNREADABLE: [&str; 5] = ["psd", "exr", "ktx", "ktx2", "avif"];

pub(super) struct Search<'a> {
    pub model: &'a Path,
    /// The folder that the model's import options name.
    pub folder: Option<&'a Path>,
    pub io: &'a dyn ResourceIo,
    pub resources: &'a ResourceManager,
}

impl Search<'_> {
    pub fn is_registered(&self, path: &Path) -> bool {
        self.resources
            .state()
            .resource_registry
            .lock()
            .is_registered(path)
    }

    async fn first_file(&self, places: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        for place in places
            .into_iter()
            .map(|place| tidy(&place))
            .collect::<Vec<_>>()
        {
            if self.is_registered(&place) || self.io.is_file(&place).await {
                return Some(place);
            }
        }
        None
    }

    /// An image of the model's own name, beside it or in `textures`.
    pub async fn namesake(&self) -> Option<PathBuf> {
        let beside = self.model.with_extension("png");
        let inside = self
            .model
            .with_file_name("textures")
            .join(beside.file_name()?);
        self.similar(&[beside, inside]).await
    }

    /// `name` is the path as the model gives it.
    pub async fn find(&self, name: &str) -> Option<PathBuf> {
        let (model, file) = (self.model, Path::new(name).file_name()?);
        let mut places: Vec<_> = self.folder.iter().map(|folder| folder.join(file)).collect();
        places.extend([
            model.with_file_name(name),
            model.with_extension("fbm").join(file),
        ]);
        // Further up, a similar name is more likely another model's.
        let near = places.len() + 2 * 3;
        for folder in model.ancestors().skip(1) {
            places.extend(["", "textures", "Textures"].map(|inner| folder.join(inner).join(file)));
        }
        match self.first_file(places.clone()).await {
            Some(exact) if !UNREADABLE.iter().any(|kind| has_extension(&exact, kind)) => {
                Some(exact)
            }
            exact => self
                .similar(&places[..near.min(places.len())])
                .await
                .or(exact),
        }
    }

    /// A file that differs from one of the places only in its letter case, its extension, or `_` for a space.
    async fn similar(&self, places: &[PathBuf]) -> Option<PathBuf> {
        for place in places.iter().map(|place| tidy(place)) {
            let folder = place.parent()?;
            let mut folders = vec![folder.to_owned()];
            if let Some(above) = folder.parent() {
                let is_alike = |other: &PathBuf| other != folder && key(other) == key(folder);
                folders.extend(self.entries(above).await.into_iter().filter(is_alike));
            }
            for folder in folders {
                let alike = self
                    .entries(&folder)
                    .await
                    .into_iter()
                    .filter(|file| key(file) == key(&place));
                let ranked = alike.filter_map(|file| {
                    let rank = READABLE
                        .iter()
                        .position(|kind| has_extension(&file, kind))?;
                    Some((!has_extension(&place, READABLE[rank]), rank, file))
                });
                if let Some((.., file)) = ranked.min() {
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

/// The same for `Skin Tone.TGA` and `skin_tone.tga.png`.
fn key(path: &Path) -> String {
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
