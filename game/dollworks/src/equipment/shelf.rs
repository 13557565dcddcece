//! The items that one character has for one slot.

use super::{
    maps::is_map,
    names::{key, same_name},
    outfit::script_of,
};
use crate::import;
use fyrox::{
    asset::manager::ResourceManager, core::Uuid, resource::model::ModelResource,
    script::ScriptTrait,
};
use std::{
    cmp::Ordering,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    task::Poll,
};

/// With a dot, since `coat_icon.png` is a variant.
const ICON: &str = ".icon";

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// The name of its file, without the extension.
    pub name: String,
    pub path: PathBuf,
    /// The name and file of each variant that is a texture. A prefab can have more.
    pub textures: Vec<(String, PathBuf)>,
    pub normal_map: Option<PathBuf>,
    /// The picture `<name>.icon.png` beside it.
    pub icon: Option<PathBuf>,
    id: Uuid,
}

impl Item {
    pub(super) fn new(id: Uuid, path: &Path) -> Self {
        Self {
            name: stem(path),
            path: path.into(),
            id,
            ..Self::default()
        }
    }

    /// Starts to load it. By its id, since the engine's search by path is slow.
    pub fn request(&self, resources: &ResourceManager) -> ModelResource {
        let mut model = resources.find_uuid(self.id);
        if !model.is_ok() {
            import::start(resources, &mut model);
        }
        model
    }

    /// A copy of your own script on its prefab, if it has one. It loads the prefab, so ask again while it is pending.
    pub fn script<T: ScriptTrait + Clone>(&self, resources: &ResourceManager) -> Poll<Option<T>> {
        if !import::has_extension(&self.path, "rgs") {
            return Poll::Ready(None);
        }
        let model: ModelResource = resources.find_uuid(self.id);
        let model = if model.is_failed_to_load() {
            model
        } else {
            self.request(resources)
        };
        if model.is_loading() {
            Poll::Pending
        } else {
            Poll::Ready(script_of(&model))
        }
    }

    /// Where its icon is, or belongs.
    pub fn icon_path(&self) -> PathBuf {
        self.icon
            .clone()
            .unwrap_or_else(|| self.path.with_file_name(format!("{}{ICON}.png", self.name)))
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
        let mut items: Vec<_> = items
            .into_iter()
            .map(|item| (key(&item.name), item))
            .collect();
        items.sort_by(|a, b| key_order(&a.0, &b.0));
        items.dedup_by(|a, b| a.0 == b.0);
        let (keys, items): (Vec<_>, _) = items.into_iter().unzip();
        Self {
            items,
            places: keys.into_iter().zip(0..).collect(),
        }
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
        for (name, path) in textures.into_iter().map(|path| (stem(path), path)) {
            if self.place(&name).is_some() {
                continue;
            }
            if let Some(item) = name.to_lowercase().strip_suffix(ICON) {
                self.place(item).into_iter().for_each(|place| {
                    Arc::make_mut(&mut self.items[place]).icon = Some(path.clone())
                });
                continue;
            }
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
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .trim()
        .into()
}

/// `hat2` before `hat10`, in any letter case.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    key_order(&key(a), &key(b))
}

fn key_order(a: &str, b: &str) -> Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}
