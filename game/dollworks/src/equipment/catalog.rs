//! Lists characters and items from the names of files, without loading any.
//!
//! ```text
//! data/characters/doll/doll.glb               a character's body
//! data/characters/doll/hair/bob.glb           an item; a prefab `bob.rgs` beside it takes its place
//! data/characters/doll/hair/bob_red.png       a variant of it
//! data/characters/doll/hair/bob_normal.png    its normal map
//! data/characters/shared/hat/cap.glb          an item for every character
//! ```

use super::{names::same_name, slot::Slot};
use crate::{cache::Cache, import};
use fyrox::{
    asset::{manager::ResourceManager, registry::RegistryContainer},
    core::{Uuid, rand},
    resource::model::ModelResource,
};
use std::{
    cmp::Ordering,
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

const SHARED: &str = "shared";
/// Exporters' names for an item's own textures, which are no variants of it.
const OTHER_MAPS: &str = "diffuse albedo basecolor base_color color roughness gloss glossiness specular metallic \
    metalness metallicroughness ao occlusion orm emission emissive height bump opacity alpha mask";

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// The name of its folder.
    pub name: String,
    pub body: PathBuf,
}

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
pub struct Catalog {
    /// Tells it from other listings.
    pub(super) stamp: u64,
    folder: PathBuf,
    characters: Vec<Character>,
    /// By the lower-case names of a character's folder and of a slot's.
    shelves: BTreeMap<(String, String), Vec<Item>>,
}

static CATALOGS: Cache<(u128, PathBuf), Catalog> = Cache::new();

impl Catalog {
    pub const DEFAULT_FOLDER: &str = "data/characters";

    /// Reads the resource registry, which unlike the disk can be listed on every platform.
    pub fn list(resources: &ResourceManager, folder: impl AsRef<Path>) -> Arc<Self> {
        let folder = &import::tidy_folder(folder.as_ref());
        let registry = resources.state().resource_registry.clone();
        let registry = registry.lock();
        let contents = registry
            .inner()
            .iter()
            .fold(0u128, |sum, (id, path)| sum.wrapping_add(id.as_u128() ^ path.as_os_str().len() as u128));
        CATALOGS.get_or_make((contents, folder.into()), || Self::from_registry(folder, registry.inner()))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a character's items for a slot belong. For a character from elsewhere, with the shared ones.
    pub fn slot_folder(&self, character: &str, slot: &Slot) -> PathBuf {
        let owner = if character.is_empty() { SHARED } else { character };
        self.folder.join(owner).join(slot.name().to_lowercase())
    }

    /// In natural order.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    pub fn character(&self, name: &str) -> Option<&Character> {
        self.characters.iter().find(|character| same_name(&character.name, name))
    }

    /// The slots for which a character has any item.
    pub fn slots(&self, character: &str) -> Vec<Slot> {
        let owned = self.shelves.keys().filter(|(owner, _)| owner == SHARED || same_name(owner, character));
        let names: std::collections::BTreeSet<_> = owned.map(|(_, slot)| slot).collect();
        names.into_iter().map(|name| Slot::named(name)).collect()
    }

    /// A character's own items and the shared ones, in natural order. Of two namesakes its own is listed.
    pub fn items(&self, character: &str, slot: &Slot) -> Vec<&Item> {
        let mut items: Vec<_> = self.unsorted(character, slot).collect();
        items.sort_by(|a, b| natural_order(&a.name, &b.name));
        items.dedup_by(|a, b| same_name(&a.name, &b.name));
        items
    }

    pub fn item(&self, character: &str, slot: &Slot, name: &str) -> Option<&Item> {
        self.unsorted(character, slot).find(|item| same_name(&item.name, name))
    }

    /// The character's own come first.
    fn unsorted(&self, character: &str, slot: &Slot) -> impl Iterator<Item = &Item> + use<'_> {
        let shelf =
            |owner: &str| self.shelves.get(&(owner.trim().to_lowercase(), slot.name().to_lowercase()));
        [shelf(character), shelf(SHARED)].into_iter().flatten().flatten()
    }

    /// The name of the character in whose folder a file is.
    pub(super) fn owner(&self, path: &Path) -> Option<&str> {
        let folder = path.strip_prefix(&self.folder).ok()?.iter().next()?;
        self.character(&folder.to_string_lossy()).map(|character| character.name.as_str())
    }

    /// The slot in whose folder a file is, and the item of that name there.
    pub(super) fn shelved(&self, path: &Path) -> Option<(Slot, &Item)> {
        let [owner, slot, _] = &parts(&self.folder, path)[..] else {
            return None;
        };
        let item = self
            .shelves
            .get(&(owner.to_lowercase(), slot.to_lowercase()))?
            .iter()
            .find(|item| same_name(&item.name, &stem(path)))?;
        Some((Slot::named(slot), item))
    }

    fn from_registry(folder: &Path, registry: &RegistryContainer) -> Self {
        let mut catalog = Self { stamp: rand::random(), folder: folder.into(), ..Self::default() };
        let mut paths: Vec<_> = registry.iter().filter(|(_, path)| path.starts_with(folder)).collect();
        // Of files with one name, the prefab comes first and is kept.
        paths.sort_by_cached_key(|(_, path)| {
            (import::MODEL_EXTENSIONS.iter().position(|kind| import::has_extension(path, kind)), *path)
        });
        let mut textures: HashMap<_, Vec<_>> = HashMap::new();
        for (&id, path) in paths {
            match &parts(folder, path)[..] {
                [name, _] if import::is_model(path) && !same_name(name, SHARED) => {
                    catalog.characters.push(Character { name: name.clone(), body: path.clone() });
                }
                [owner, slot, _] if import::is_model(path) => {
                    let item = Item { name: stem(path), path: path.clone(), id, ..Item::default() };
                    catalog
                        .shelves
                        .entry((owner.to_lowercase(), slot.to_lowercase()))
                        .or_default()
                        .push(item);
                }
                [owner, slot, _]
                    if ["png", "jpg", "jpeg"].iter().any(|kind| import::has_extension(path, kind)) =>
                {
                    textures.entry((owner.to_lowercase(), slot.to_lowercase())).or_default().push(path);
                }
                _ => {}
            }
        }
        // The body is the file named after the folder, or else the first that is not a `hero@run` clip.
        let doubt = |c: &Character| (!same_name(&stem(&c.body), &c.name), stem(&c.body).contains('@'));
        catalog.characters.sort_by(|a, b| natural_order(&a.name, &b.name).then(doubt(a).cmp(&doubt(b))));
        catalog.characters.dedup_by(|a, b| same_name(&a.name, &b.name));
        for (place, items) in &mut catalog.shelves {
            items.sort_by(|a, b| natural_order(&a.name, &b.name));
            items.dedup_by(|a, b| same_name(&a.name, &b.name));
            add_textures(items, textures.remove(place).unwrap_or_default());
        }
        catalog
    }
}

fn add_textures(items: &mut [Item], mut textures: Vec<&PathBuf>) {
    let by_name: HashMap<_, _> =
        items.iter().enumerate().map(|(index, item)| (item.name.to_lowercase(), index)).collect();
    textures.sort_by(|a, b| natural_order(&stem(a), &stem(b)));
    for path in textures.into_iter().filter(|path| !by_name.contains_key(&stem(path).to_lowercase())) {
        // `coat_long_red` belongs to `coat_long` sooner than to `coat`.
        let name = stem(path);
        let mut splits = name
            .rmatch_indices('_')
            .filter_map(|(at, _)| Some((*by_name.get(&name[..at].to_lowercase())?, &name[at + 1..])));
        match splits.next() {
            Some((item, suffix)) if same_name(suffix, "normal") => {
                items[item].normal_map = Some(path.clone())
            }
            Some((item, suffix))
                if !suffix.is_empty() && !OTHER_MAPS.split_whitespace().any(|map| same_name(map, suffix)) =>
            {
                items[item].textures.push((suffix.into(), path.clone()));
            }
            _ => {}
        }
    }
}

fn parts(folder: &Path, path: &Path) -> Vec<String> {
    path.strip_prefix(folder).into_iter().flatten().map(|part| part.to_string_lossy().into_owned()).collect()
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().trim().into()
}

/// `hat2` before `hat10`, in any letter case.
fn natural_order(a: &str, b: &str) -> Ordering {
    natord::compare_ignore_case(a, b).then_with(|| a.to_lowercase().cmp(&b.to_lowercase()))
}
