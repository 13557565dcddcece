//! Lists characters and items from the names of files, without loading any.
//!
//! ```text
//! data/characters/doll/doll.glb               a character's body
//! data/characters/doll/doll@wave.fbx         clips for it
//! data/characters/doll/hair/bob.glb           an item; a prefab `bob.rgs` beside it takes its place
//! data/characters/doll/hair/bob_red.png       a variant of it
//! data/characters/doll/hair/bob_normal.png    its normal map
//! data/characters/doll/hair/bob.icon.png      its icon
//! data/characters/shared/hat/cap.glb          an item for every character
//! ```

use super::{
    names::{key, same_name},
    shelf::{Item, Shelf, natural_order, stem},
    slot::Slot,
};
use crate::import;
use dollworks_core::cache::Cache;
use fyrox::{
    asset::{manager::ResourceManager, registry::RegistryContainer},
    core::{Uuid, parking_lot::Mutex, rand},
    fxhash::FxHasher,
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

pub(super) const SHARED: &str = "shared";
const ALL: &str = "*";

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// The name of its folder.
    pub name: String,
    pub body: PathBuf,
    pub(super) id: Uuid,
}

#[derive(Default)]
pub struct Catalog {
    /// Tells it from other listings.
    pub(super) stamp: u64,
    folder: PathBuf,
    characters: Vec<Character>,
    /// The model files that are straight in a character's folder.
    models: Vec<PathBuf>,
    /// The characters that have turned out to be no humanoids, or not to load.
    pub(super) rejected_bodies: Arc<Mutex<HashSet<String>>>,
    /// By the keys of a character's folder and of a slot's. Each has the shared items too.
    shelves: BTreeMap<(String, String), Shelf>,
}

static CATALOGS: Cache<(u64, PathBuf), Catalog> = Cache::small("equipment catalogs");
static BORROWING: Cache<(u64, Vec<String>), Catalog> = Cache::small("equipment borrowing");

impl Catalog {
    pub const DEFAULT_FOLDER: &str = "data/characters";

    /// Reads the resource registry, which unlike the disk can be listed on every platform.
    pub fn list(resources: &ResourceManager, folder: impl AsRef<Path>) -> Arc<Self> {
        let folder = &import::tidy_folder(folder.as_ref());
        let registry = resources.state().resource_registry.clone();
        let registry = registry.lock();
        CATALOGS.get_or_make((digest(registry.inner()), folder.into()), || {
            Self::from_registry(folder, registry.inner())
        })
    }

    /// The same, with the items of the `lenders` as every character's. `*` stands for all characters. Of namesakes,
    /// a character's own is listed, then a shared one, then the first lender's.
    pub fn borrowing(self: &Arc<Self>, lenders: &[String]) -> Arc<Self> {
        if lenders.is_empty() {
            return self.clone();
        }
        BORROWING.get_or_make((self.stamp, lenders.into()), || {
            let all = || self.characters.iter().map(|character| key(&character.name));
            let named = |name: &String| {
                if name.trim() == ALL {
                    all().collect()
                } else {
                    vec![key(name)]
                }
            };
            let lenders: Vec<_> = lenders.iter().flat_map(named).collect();
            let slots: BTreeSet<_> = self.shelves.keys().map(|place| &place.1).collect();
            let owners: BTreeSet<_> = self
                .shelves
                .keys()
                .map(|place| place.0.as_str())
                .chain([SHARED])
                .collect();
            let mut shelves = BTreeMap::new();
            for (owner, slot) in owners
                .iter()
                .flat_map(|&owner| slots.iter().map(move |&slot| (owner, slot)))
            {
                let from = [owner, SHARED]
                    .into_iter()
                    .chain(lenders.iter().map(String::as_str));
                let own = from.filter_map(|owner| self.shelves.get(&(owner.into(), slot.clone())));
                let shelf = Shelf::new(own.flat_map(|shelf| shelf.items.iter().cloned()));
                shelves.extend(
                    (!shelf.items.is_empty()).then(|| ((owner.into(), slot.clone()), shelf)),
                );
            }
            let (folder, characters, models) = (
                self.folder.clone(),
                self.characters.clone(),
                self.models.clone(),
            );
            Self {
                stamp: self.stamp,
                folder,
                characters,
                models,
                rejected_bodies: self.rejected_bodies.clone(),
                shelves,
            }
        })
    }

    /// The first of the names that is no character's.
    pub(super) fn unknown_lender<'a>(&self, lenders: &'a [String]) -> Option<&'a String> {
        lenders
            .iter()
            .find(|name| ![ALL, ""].contains(&name.trim()) && self.character(name).is_none())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a character's items for a slot belong. For a character from elsewhere, with the shared ones.
    pub fn slot_folder(&self, character: &str, slot: &Slot) -> PathBuf {
        let owner = if character.is_empty() {
            SHARED
        } else {
            character
        };
        self.folder.join(owner).join(slot.name().to_lowercase())
    }

    /// In natural order.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    pub fn character(&self, name: &str) -> Option<&Character> {
        self.characters
            .iter()
            .find(|character| same_name(&character.name, name))
    }

    /// The slots for which a character has any item.
    pub fn slots(&self, character: &str) -> Vec<Slot> {
        let owned = self
            .shelves
            .keys()
            .filter(|(owner, _)| owner == SHARED || same_name(owner, character));
        let names: BTreeSet<_> = owned.map(|(_, slot)| slot).collect();
        names.into_iter().map(|name| Slot::named(name)).collect()
    }

    /// A character's own items and the shared ones, in natural order. Of two namesakes its own is listed.
    pub fn items(&self, character: &str, slot: &Slot) -> Vec<&Item> {
        self.shelf(character, slot)
            .items
            .iter()
            .map(|item| &**item)
            .collect()
    }

    pub fn item(&self, character: &str, slot: &Slot, name: &str) -> Option<&Item> {
        self.shelf(character, slot).item(name)
    }

    pub(super) fn shelf(&self, character: &str, slot: &Slot) -> &Shelf {
        static EMPTY: LazyLock<Shelf> = LazyLock::new(Shelf::default);
        let of = |owner: &str| self.shelves.get(&(key(owner), key(slot.name())));
        of(character).or_else(|| of(SHARED)).unwrap_or(&EMPTY)
    }

    /// The other model files in the folder of a body.
    pub fn models_beside(&self, body: &Path) -> impl Iterator<Item = &PathBuf> {
        self.models
            .iter()
            .filter(move |path| path.parent() == body.parent() && stem(path) != stem(body))
    }

    /// The name of the character in whose folder a file is.
    pub(crate) fn owner(&self, path: &Path) -> Option<&str> {
        let folder = path.strip_prefix(&self.folder).ok()?.iter().next()?;
        self.character(&folder.to_string_lossy())
            .map(|character| character.name.as_str())
    }

    /// The slot in whose folder a file is, and the item of that name there.
    pub(super) fn shelved(&self, path: &Path) -> Option<(Slot, &Item)> {
        let [owner, slot, _] = &parts(&self.folder, path)[..] else {
            return None;
        };
        let item = self
            .shelves
            .get(&(key(owner), key(slot)))?
            .item(&stem(path))?;
        Some((Slot::named(slot), item))
    }

    fn from_registry(folder: &Path, registry: &RegistryContainer) -> Self {
        let mut catalog = Self {
            stamp: rand::random(),
            folder: folder.into(),
            ..Self::default()
        };
        let mut paths: Vec<_> = registry
            .iter()
            .filter(|(_, path)| path.starts_with(folder))
            .collect();
        // Of files with one name, the prefab comes first and is kept.
        paths.sort_by_cached_key(|(_, path)| (import::model_rank(path), *path));
        let (mut items, mut textures) = (BTreeMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (&id, path) in paths {
            match &parts(folder, path)[..] {
                [name, _] if import::is_model(path) && !same_name(name, SHARED) => {
                    catalog.characters.push(Character {
                        name: name.clone(),
                        body: path.clone(),
                        id,
                    });
                    catalog
                        .models
                        .extend((!import::has_extension(path, "rgs")).then(|| path.clone()));
                }
                [owner, slot, _] if import::is_model(path) => {
                    items
                        .entry((key(owner), key(slot)))
                        .or_default()
                        .push(Arc::new(Item::new(id, path)));
                }
                [owner, slot, _]
                    if ["png", "jpg", "jpeg"]
                        .iter()
                        .any(|kind| import::has_extension(path, kind)) =>
                {
                    textures
                        .entry((key(owner), key(slot)))
                        .or_default()
                        .push(path);
                }
                _ => {}
            }
        }
        // The body is the file named after the folder, or else the first that is not named like clips.
        let has_clips = |name: String| {
            name.contains('@')
                || name.to_lowercase().contains("animations")
                || name.to_lowercase().contains("library")
        };
        let doubt = |c: &Character| {
            (
                !same_name(&stem(&c.body), &c.name),
                has_clips(stem(&c.body)),
            )
        };
        catalog
            .characters
            .sort_by(|a, b| natural_order(&a.name, &b.name).then(doubt(a).cmp(&doubt(b))));
        catalog
            .characters
            .dedup_by(|a, b| same_name(&a.name, &b.name));
        let own: BTreeMap<_, _> = items
            .into_iter()
            .map(|(place, items)| {
                let shelf =
                    Shelf::new(items).with_textures(textures.remove(&place).unwrap_or_default());
                (place, shelf)
            })
            .collect();
        for (place, shelf) in &own {
            let shared = own
                .get(&(SHARED.into(), place.1.clone()))
                .into_iter()
                .flat_map(|shared| &shared.items);
            catalog.shelves.insert(
                place.clone(),
                Shelf::new(shelf.items.iter().chain(shared).cloned()),
            );
        }
        catalog
    }
}

fn parts(folder: &Path, path: &Path) -> Vec<String> {
    path.strip_prefix(folder)
        .into_iter()
        .flatten()
        .map(|part| part.to_string_lossy().into_owned())
        .collect()
}

/// A hash of all that a registry lists. The registry does not tell of its changes.
pub(super) fn digest(registry: &RegistryContainer) -> u64 {
    let mut hasher = FxHasher::default();
    for (id, path) in registry {
        (id.as_u128(), path.as_os_str()).hash(&mut hasher);
    }
    hasher.finish()
}
