//! A catalog's [`Item`], and [`SlotItems`]: a "shelf", or the sorted list of the items that one
//! character has for one slot.
//!
//! A "variant" is another set of colours that an item comes in. Prefabs are `.rgs` files.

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

/// What follows an item's name in that of its icon. It starts with a dot, since `coat_icon.png`
/// would be a variant.
const ICON_SUFFIX: &str = ".icon";

/// An item in the catalog: its model file or prefab, and the textures beside that.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// The name of its file, without the extension.
    pub name: String,
    /// The path of its model file or prefab.
    pub path: PathBuf,
    /// The name and file of each variant that is a texture. A prefab can have more.
    pub textures: Vec<(String, PathBuf)>,
    /// The texture `<name>_normal` beside it.
    pub normal_map: Option<PathBuf>,
    /// The picture `<name>.icon.png` beside it.
    pub icon: Option<PathBuf>,
    /// The id of its file in the engine's resource registry.
    id: Uuid,
}

impl Item {
    /// Makes an item that has no textures yet.
    pub(super) fn new(id: Uuid, path: &Path) -> Self {
        Self {
            name: stem(path),
            path: path.into(),
            id,
            ..Self::default()
        }
    }

    /// Starts to load the item. It is found by its id, since the engine's search by path is slow.
    pub fn request(&self, resources: &ResourceManager) -> ModelResource {
        let mut model = resources.find_uuid(self.id);
        if !model.is_ok() {
            import::load_now(resources, &mut model);
        }
        model
    }

    /// As [`Self::request`], but it downloads the item first if it must. So the result cannot be
    /// awaited: poll it with `import::outcome`.
    pub(super) fn start_loading(&self, resources: &ResourceManager) -> ModelResource {
        let mut model = resources.find_uuid(self.id);
        if !model.is_ok() {
            import::start(resources, &mut model);
        }
        model
    }

    /// Returns a copy of your own script on the item's prefab, if it has one. This loads the
    /// prefab, so ask again while the result is pending.
    pub fn script<T: ScriptTrait + Clone>(&self, resources: &ResourceManager) -> Poll<Option<T>> {
        if !import::has_extension(&self.path, "rgs") {
            return Poll::Ready(None);
        }

        // Requesting a prefab that has failed would retry it, and the result would stay pending.
        let model: ModelResource = resources.find_uuid(self.id);
        let model = if model.is_failed_to_load() {
            model
        } else {
            self.start_loading(resources)
        };
        if import::outcome(resources, &model).is_none() {
            Poll::Pending
        } else {
            Poll::Ready(script_of(&model))
        }
    }

    /// Returns the path of the item's icon, or the path that an icon for it should have.
    pub fn icon_path(&self) -> PathBuf {
        self.icon.clone().unwrap_or_else(|| {
            self.path
                .with_file_name(format!("{}{ICON_SUFFIX}.png", self.name))
        })
    }
}

/// The items that one character has for one slot, sorted and indexed by name.
#[derive(Default)]
pub(super) struct SlotItems {
    /// The items, in the [`natural_order`] of their names.
    pub items: Vec<Arc<Item>>,
    /// The index of each item, by the [`key`] of its name.
    index_by_key: HashMap<String, usize>,
}

/// A texture file that is named `<item>_<suffix>`.
struct ItemTexture<'a> {
    suffix: String,
    path: &'a Path,
}

impl SlotItems {
    /// Sorts and indexes the items. Of two that have the same name, the first is kept.
    pub fn new(items: impl IntoIterator<Item = Arc<Item>>) -> Self {
        let mut keyed_items: Vec<(String, Arc<Item>)> = items
            .into_iter()
            .map(|item| (key(&item.name), item))
            .collect();
        keyed_items.sort_by(|(key_a, _), (key_b, _)| key_order(key_a, key_b));
        keyed_items.dedup_by(|(key_a, _), (key_b, _)| key_a == key_b);

        let (keys, items): (Vec<_>, _) = keyed_items.into_iter().unzip();
        Self {
            items,
            index_by_key: keys.into_iter().zip(0..).collect(),
        }
    }

    /// Returns the index in `items` of the item with this name, in any letter case.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.index_by_key.get(&key(name)).copied()
    }

    /// Returns the item with this name, in any letter case.
    pub fn item(&self, name: &str) -> Option<&Item> {
        Some(&self.items[self.index_of(name)?])
    }

    /// Gives each item the textures that are named after it: its icon, normal map and variants.
    pub fn with_textures(mut self, mut textures: Vec<&PathBuf>) -> Self {
        textures.sort_by(|a, b| natural_order(&stem(a), &stem(b)));

        let mut textures_by_item: HashMap<usize, Vec<ItemTexture>> = HashMap::new();
        for path in textures {
            let name = stem(path);
            // A texture with exactly an item's name is that item's usual texture, not a variant.
            if self.index_of(&name).is_some() {
                continue;
            }

            if let Some(item_name) = name.to_lowercase().strip_suffix(ICON_SUFFIX) {
                if let Some(index) = self.index_of(item_name) {
                    Arc::make_mut(&mut self.items[index]).icon = Some(path.clone());
                }
            } else if let Some((index, suffix)) = self.split_texture_name(&name) {
                let texture = ItemTexture {
                    suffix: suffix.into(),
                    path: path.as_path(),
                };
                textures_by_item.entry(index).or_default().push(texture);
            }
        }

        for (index, textures) in textures_by_item {
            assign_textures(Arc::make_mut(&mut self.items[index]), &textures);
        }
        self
    }

    /// Splits `<item>_<suffix>` into the item's index and the suffix, which may not be empty. The
    /// longest item name wins, so `coat_long_red` belongs to `coat_long` rather than to `coat`.
    fn split_texture_name<'a>(&self, name: &'a str) -> Option<(usize, &'a str)> {
        for (underscore, _) in name.rmatch_indices('_') {
            if let Some(index) = self.index_of(&name[..underscore]) {
                let suffix = &name[underscore + 1..];
                return (!suffix.is_empty()).then_some((index, suffix));
            }
        }
        None
    }
}

/// Gives the item its normal map and its variants. Other material maps are ignored.
fn assign_textures(item: &mut Item, textures: &[ItemTexture]) {
    let suffixes: Vec<_> = textures
        .iter()
        .map(|texture| texture.suffix.as_str())
        .collect();
    for texture in textures {
        let path = texture.path.to_path_buf();
        if same_name(&texture.suffix, "normal") {
            item.normal_map = Some(path);
        } else if !is_map(&texture.suffix, &suffixes) {
            // It is no material map, such as one of roughness, so it is a variant.
            item.textures.push((texture.suffix.clone(), path));
        }
    }
}

/// Returns the file's name, without its extension or spaces at its ends.
pub(super) fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .trim()
        .into()
}

/// Orders names as people do: `hat2` comes before `hat10`, and letter case does not count.
pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    key_order(&key(a), &key(b))
}

/// Orders two name keys naturally. Plain text order breaks ties, so only equal keys compare equal.
fn key_order(a: &str, b: &str) -> Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}
