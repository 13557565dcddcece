//! The items that one character has for one slot.

use super::{
    maps::is_map,
    names::{key, same_name},
};
use crate::import;
use fyrox::{asset::manager::ResourceManager, core::Uuid, resource::model::ModelResource};
use std::{
    cmp::Ordering,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// The name of its file, without the extension.
    pub name: String,
    pub path: PathBuf,
    /// The name and file of each variant that is a texture. A prefab can have more.
    pub textures: Vec<(String, PathBuf)>,
    pub normal_map: Option<PathBuf>,
    id: Uuid,
}

impl Item {
    pub(super) fn new(id: Uuid, path: &Path) -> Self {
        Self { name: stem(path), path: path.into(), id, ..Self::default() }
    }

    /// Starts to load it. By its id, since the engine's search by path is slow.
    pub(super) fn request(&self, resources: &ResourceManager) -> ModelResource {
        let mut model = resources.find_uuid(self.id);
        if !model.is_ok() {
            import::start(resources, &mut model);
        }
        model
    }
}

#[derive(Default)]
pub(super) struct Shelf {
    /// In natural order.
    pub items: Vec<Arc<Item>>,
    places: HashMap<String, usize>,
}

impl Shelf {
    /// Of two namesakes, the first is kept.
    pub fn new(items: impl IntoIterator<Item = Arc<Item>>) -> Self {
        let mut items: Vec<_> = items.into_iter().map(|item| (key(&item.name), item)).collect();
        items.sort_by(|a, b| key_order(&a.0, &b.0));
        items.dedup_by(|a, b| a.0 == b.0);
        let (keys, items): (Vec<_>, _) = items.into_iter().unzip();
        Self { items, places: keys.into_iter().zip(0..).collect() }
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.places.get(&key(name)).copied()
    }

    pub fn item(&self, name: &str) -> Option<&Item> {
        Some(&self.items[self.place(name)?])
    }

    /// Gives each item those of the textures that are named after it.
    pub fn with_textures(mut self, mut textures: Vec<&PathBuf>) -> Self {
        textures.sort_by(|a, b| natural_order(&stem(a), &stem(b)));
        let mut owned: HashMap<usize, Vec<(String, &PathBuf)>> = HashMap::new();
        for (name, path) in
            textures.into_iter().map(|path| (stem(path), path)).filter(|(name, _)| self.place(name).is_none())
        {
            // `coat_long_red` belongs to `coat_long` sooner than to `coat`.
            let mut splits = name
                .rmatch_indices('_')
                .filter_map(|(at, _)| Some((self.place(&name[..at])?, &name[at + 1..])));
            if let Some((place, suffix)) = splits.next().filter(|(_, suffix)| !suffix.is_empty()) {
                owned.entry(place).or_default().push((suffix.into(), path));
            }
        }
        for (place, textures) in owned {
            let item = Arc::make_mut(&mut self.items[place]);
            let suffixes: Vec<_> = textures.iter().map(|(suffix, _)| suffix.as_str()).collect();
            for &(ref suffix, path) in &textures {
                if same_name(suffix, "normal") {
                    item.normal_map = Some(path.clone());
                } else if !is_map(suffix, &suffixes) {
                    item.textures.push((suffix.clone(), path.clone()));
                }
            }
        }
        self
    }
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().trim().into()
}

/// `hat2` before `hat10`, in any letter case.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    key_order(&key(a), &key(b))
}

fn key_order(a: &str, b: &str) -> Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}
