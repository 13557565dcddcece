//! Lists characters and items from the names of files, without loading any.
//!
//! ```text
//! data/characters/doll/doll.glb               a character's body
//! data/characters/doll/doll@wave.fbx          clips for it
//! data/characters/doll/hair/bob.glb           an item; a prefab `bob.rgs` takes its place
//! data/characters/doll/hair/bob_red.png       a variant of it
//! data/characters/doll/hair/bob_normal.png    its normal map
//! data/characters/doll/hair/bob.icon.png      its icon
//! data/characters/shared/hat/cap.glb          an item for every character
//! ```
//!
//! A "slot" is a place for one item, such as `hair`. A "shelf" is the list of the items that one
//! character has for one slot. A "lender" is a character whose items others may wear too.

use super::{
    body_names::folder_of,
    names::{key, same_name},
    shelf::{Item, SlotItems, natural_order, stem},
    slot::Slot,
};
use crate::import;
use dollworks_core::cache::Cache;
use fyrox::{
    asset::{manager::ResourceManager, registry::RegistryContainer},
    core::{Uuid, parking_lot::Mutex, rand},
    fxhash::FxHasher,
    resource::model::ModelResource,
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

/// The name of the folder whose items are every character's.
pub(super) const SHARED: &str = "shared";

/// In a list of lenders, this stands for every character.
const ALL_CHARACTERS: &str = "*";

/// The extensions of the pictures that may be an item's variants, maps or icon.
const TEXTURE_EXTENSIONS: [&str; 3] = ["png", "jpg", "jpeg"];

/// A character in a [`Catalog`]: a folder that has a body model in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// The name of its folder.
    pub name: String,
    /// The path of its body's model file or prefab.
    pub body: PathBuf,
    /// The id of its body in the resource registry.
    pub(super) id: Uuid,
}

impl Character {
    /// Starts to load its body. Poll that with `import::outcome`.
    pub(super) fn start_loading(&self, resources: &ResourceManager) -> ModelResource {
        let mut body = resources.find_uuid(self.id);
        import::start(resources, &mut body);
        body
    }
}

/// The characters under one folder, and the items that each has for each slot.
#[derive(Default)]
pub struct Catalog {
    /// A random number that tells this listing from others, for the keys of caches.
    pub(super) listing_id: u64,
    folder: PathBuf,
    characters: Vec<Character>,
    /// The model files, other than prefabs, that are directly in a character's folder.
    models: Vec<PathBuf>,
    /// The characters whose bodies have turned out not to be humanoids, or not to load.
    pub(super) rejected_bodies: Arc<Mutex<HashSet<String>>>,
    /// The keys of the names of the characters whose items every character has too.
    lender_keys: Vec<String>,
    /// The items of each character for each slot. Each shelf includes the slot's shared items.
    shelves: BTreeMap<ShelfKey, SlotItems>,
}

/// Identifies a shelf by its two folders. Both names are in the form that [`key`] gives.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ShelfKey {
    /// A character's folder, or [`SHARED`].
    owner: String,
    slot: String,
}

impl ShelfKey {
    /// Takes names in any letter case.
    fn from_names(owner: &str, slot: &str) -> Self {
        Self {
            owner: key(folder_of(owner)),
            slot: key(slot),
        }
    }

    /// Takes names that have been through [`key`] already.
    fn from_keys(owner: &str, slot: &str) -> Self {
        Self {
            owner: owner.into(),
            slot: slot.into(),
        }
    }
}

/// The results of [`Catalog::list`], by the registry's digest and the folder.
static CATALOGS: Cache<(u64, PathBuf), Catalog> = Cache::small("equipment catalogs");

/// The results of [`Catalog::borrowing`], by the catalog's `listing_id` and the lenders.
static BORROWING: Cache<(u64, Vec<String>), Catalog> = Cache::small("equipment borrowing");

impl Catalog {
    /// The folder that holds the characters, unless a script names another.
    pub const DEFAULT_FOLDER: &str = "data/characters";

    /// Lists the characters and items under a folder. The result is cached until the registry
    /// changes.
    ///
    /// It reads the resource registry, which unlike the disk can be listed on every platform.
    pub fn list(resources: &ResourceManager, folder: impl AsRef<Path>) -> Arc<Self> {
        import::relist_added_files(resources);
        let folder = &import::tidy_folder(folder.as_ref());
        let registry = resources.state().resource_registry.clone();
        let registry = registry.lock();
        CATALOGS.get_or_make((digest(registry.inner()), folder.into()), || {
            Self::from_registry(folder, registry.inner())
        })
    }

    /// Returns a catalog in which every character also has the items of the `lenders`. These are
    /// names of characters, and `*` stands for all of them.
    ///
    /// Of items with the same name, the character's is listed, or else the shared one, or else the
    /// first lender's.
    pub fn borrowing(self: &Arc<Self>, lenders: &[String]) -> Arc<Self> {
        if lenders.is_empty() {
            return self.clone();
        }
        BORROWING.get_or_make((self.listing_id, lenders.into()), || Self {
            listing_id: self.listing_id,
            folder: self.folder.clone(),
            characters: self.characters.clone(),
            models: self.models.clone(),
            rejected_bodies: self.rejected_bodies.clone(),
            lender_keys: self.lender_keys(lenders),
            shelves: self.shelves_with_borrowed_items(lenders),
        })
    }

    /// Copies the shelves, and adds the lenders' items to those of every owner.
    fn shelves_with_borrowed_items(&self, lenders: &[String]) -> BTreeMap<ShelfKey, SlotItems> {
        let lender_keys = self.lender_keys(lenders);
        let slots: BTreeSet<&str> = self
            .shelves
            .keys()
            .map(|shelf_key| shelf_key.slot.as_str())
            .collect();
        let owners: BTreeSet<&str> = self
            .shelves
            .keys()
            .map(|shelf_key| shelf_key.owner.as_str())
            .chain([SHARED])
            .collect();

        let mut shelves = BTreeMap::new();
        for &owner in &owners {
            for &slot in &slots {
                // A shelf keeps the first item of each name, so the sources are in order of
                // priority.
                let sources = [owner, SHARED]
                    .into_iter()
                    .chain(lender_keys.iter().map(String::as_str));
                let items = sources
                    .filter_map(|source| self.shelves.get(&ShelfKey::from_keys(source, slot)))
                    .flat_map(|shelf| shelf.items.iter().cloned());
                let shelf = SlotItems::new(items);
                if !shelf.items.is_empty() {
                    shelves.insert(ShelfKey::from_keys(owner, slot), shelf);
                }
            }
        }
        shelves
    }

    /// The keys of the lenders' names, with `*` expanded to those of all characters.
    fn lender_keys(&self, lenders: &[String]) -> Vec<String> {
        let mut keys = Vec::new();
        for lender in lenders {
            if lender.trim() == ALL_CHARACTERS {
                keys.extend(self.characters.iter().map(|character| key(&character.name)));
            } else {
                keys.push(key(lender));
            }
        }
        keys
    }

    /// The characters whose items every character has too.
    pub(super) fn lenders(&self) -> impl Iterator<Item = &Character> {
        (self.lender_keys.iter()).filter_map(|name| self.character(name))
    }

    /// The first of the lenders that names no character. `*` and empty names are allowed.
    pub(super) fn unknown_lender<'a>(&self, lenders: &'a [String]) -> Option<&'a String> {
        lenders.iter().find(|name| {
            ![ALL_CHARACTERS, ""].contains(&name.trim()) && self.character(name).is_none()
        })
    }

    /// The folder that was listed.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder in which a character's items for a slot belong. An empty name, as for a character
    /// that is not in the catalog, gives the folder of the shared items.
    pub fn slot_folder(&self, character: &str, slot: &Slot) -> PathBuf {
        let owner = if character.is_empty() {
            SHARED
        } else {
            folder_of(character)
        };
        self.folder.join(owner).join(slot.name().to_lowercase())
    }

    /// All the characters, in natural order: `doll2` comes before `doll10`.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Finds a character by its name, in any letter case. `pack/Knight` finds `pack`.
    pub fn character(&self, name: &str) -> Option<&Character> {
        self.characters
            .iter()
            .find(|character| same_name(&character.name, folder_of(name)))
    }

    /// The files of clips that are in a character's folder which has no body.
    pub fn clips_with_no_body(&self) -> impl Iterator<Item = &PathBuf> {
        self.models.iter().filter(|clips| {
            self.characters
                .iter()
                .all(|character| character.body.parent() != clips.parent())
        })
    }

    /// The slots for which a character has any item.
    pub fn slots(&self, character: &str) -> Vec<Slot> {
        let names: BTreeSet<_> = self
            .shelves
            .keys()
            .filter(|ShelfKey { owner, .. }| {
                owner == SHARED || same_name(owner, folder_of(character))
            })
            .map(|shelf_key| &shelf_key.slot)
            .collect();
        names.into_iter().map(|name| Slot::named(name)).collect()
    }

    /// A character's items for a slot, with the shared ones, in natural order. An item of the
    /// character's replaces a shared one of the same name.
    pub fn items(&self, character: &str, slot: &Slot) -> Vec<&Item> {
        self.shelf(character, slot)
            .items
            .iter()
            .map(|item| &**item)
            .collect()
    }

    /// Finds one of [`Self::items`] by its name, in any letter case.
    pub fn item(&self, character: &str, slot: &Slot, name: &str) -> Option<&Item> {
        self.shelf(character, slot).item(name)
    }

    /// A character's shelf for a slot. Without one, it is the shared shelf, or else an empty one.
    pub(super) fn shelf(&self, character: &str, slot: &Slot) -> &SlotItems {
        static EMPTY: LazyLock<SlotItems> = LazyLock::new(SlotItems::default);
        let shelf_of = |owner: &str| self.shelves.get(&ShelfKey::from_names(owner, slot.name()));
        shelf_of(character)
            .or_else(|| shelf_of(SHARED))
            .unwrap_or(&EMPTY)
    }

    /// The other model files in the folder of a body.
    pub fn models_beside(&self, body: &Path) -> impl Iterator<Item = &PathBuf> {
        self.models
            .iter()
            .filter(move |path| path.parent() == body.parent() && stem(path) != stem(body))
    }

    /// The name of the character in whose folder a file is.
    pub(crate) fn folder_character_name(&self, path: &Path) -> Option<&str> {
        let folder = path.strip_prefix(&self.folder).ok()?.iter().next()?;
        self.character(&folder.to_string_lossy())
            .map(|character| character.name.as_str())
    }

    /// The slot in whose folder a file is, and the item of that name there.
    pub(super) fn item_at_path(&self, path: &Path) -> Option<(Slot, &Item)> {
        let [owner, slot, _] = &path_parts(&self.folder, path)[..] else {
            return None;
        };
        let item = self
            .shelves
            .get(&ShelfKey::from_names(owner, slot))?
            .item(&stem(path))?;
        Some((Slot::named(slot), item))
    }

    /// Sorts the files under `folder` into bodies, items and textures, by their depth and
    /// extension.
    fn from_registry(folder: &Path, registry: &RegistryContainer) -> Self {
        let mut files: Vec<_> = registry
            .iter()
            .filter(|(_, path)| path.starts_with(folder))
            .collect();
        // Of files with one name, the prefab comes first and is kept.
        files.sort_by_cached_key(|(_, path)| (import::model_rank(path), *path));

        let mut body_candidates = Vec::new();
        let mut models = Vec::new();
        let mut items: BTreeMap<ShelfKey, Vec<Arc<Item>>> = BTreeMap::new();
        let mut textures: HashMap<ShelfKey, Vec<&PathBuf>> = HashMap::new();
        for (&id, path) in files {
            match &path_parts(folder, path)[..] {
                [name, _file] if import::is_model(path) && !same_name(name, SHARED) => {
                    if !import::holds_only_clips(path) {
                        body_candidates.push(Character {
                            name: name.clone(),
                            body: path.clone(),
                            id,
                        });
                    }
                    if !import::has_extension(path, "rgs") {
                        models.push(path.clone());
                    }
                }
                [owner, slot, _file]
                    if import::is_model(path) && !import::holds_only_clips(path) =>
                {
                    let shelf_key = ShelfKey::from_names(owner, slot);
                    items
                        .entry(shelf_key)
                        .or_default()
                        .push(Arc::new(Item::new(id, path)));
                }
                [owner, slot, _file] if is_texture(path) => {
                    let shelf_key = ShelfKey::from_names(owner, slot);
                    textures.entry(shelf_key).or_default().push(path);
                }
                _ => {}
            }
        }

        Self {
            listing_id: rand::random(),
            folder: folder.into(),
            characters: choose_bodies(body_candidates),
            models,
            rejected_bodies: Arc::default(),
            lender_keys: Vec::new(),
            shelves: build_shelves(items, textures),
        }
    }
}

/// Keeps one of the models in each character's folder as its body, and sorts the characters.
///
/// The body is the file that is named after the folder, or else the first that is not named like a
/// file of clips.
fn choose_bodies(mut candidates: Vec<Character>) -> Vec<Character> {
    // The lowest rank is the likeliest body: `false` sorts before `true`.
    let rank = |candidate: &Character| {
        let file_name = stem(&candidate.body);
        let has_other_name = !same_name(&file_name, &candidate.name);
        (has_other_name, is_named_like_clips(&file_name))
    };
    candidates.sort_by(|a, b| natural_order(&a.name, &b.name).then(rank(a).cmp(&rank(b))));
    candidates.dedup_by(|a, b| same_name(&a.name, &b.name));
    candidates
}

/// Whether a file's name suggests that it holds animation clips, as `doll@wave` does.
fn is_named_like_clips(file_name: &str) -> bool {
    let lower_case = file_name.to_lowercase();
    file_name.contains('@') || lower_case.contains("animations") || lower_case.contains("library")
}

/// Gives each folder's items their textures, and then adds the slot's shared items to each shelf.
fn build_shelves(
    items: BTreeMap<ShelfKey, Vec<Arc<Item>>>,
    mut textures: HashMap<ShelfKey, Vec<&PathBuf>>,
) -> BTreeMap<ShelfKey, SlotItems> {
    let mut by_folder: BTreeMap<ShelfKey, SlotItems> = BTreeMap::new();
    for (shelf_key, folder_items) in items {
        let folder_textures = textures.remove(&shelf_key).unwrap_or_default();
        by_folder.insert(
            shelf_key,
            SlotItems::new(folder_items).with_textures(folder_textures),
        );
    }

    let mut shelves = BTreeMap::new();
    for (shelf_key, shelf) in &by_folder {
        let mut all_items = shelf.items.clone();
        if let Some(shared) = by_folder.get(&ShelfKey::from_keys(SHARED, &shelf_key.slot)) {
            all_items.extend_from_slice(&shared.items);
        }
        shelves.insert(shelf_key.clone(), SlotItems::new(all_items));
    }
    shelves
}

fn is_texture(path: &Path) -> bool {
    TEXTURE_EXTENSIONS
        .iter()
        .any(|extension| import::has_extension(path, extension))
}

/// The components of `path` below `folder`. There are none if it is not under that folder.
fn path_parts(folder: &Path, path: &Path) -> Vec<String> {
    path.strip_prefix(folder)
        .into_iter()
        .flatten()
        .map(|part| part.to_string_lossy().into_owned())
        .collect()
}

/// A hash of every id and path in a registry. The registry does not announce its changes, so they
/// are detected by comparing digests.
pub(super) fn digest(registry: &RegistryContainer) -> u64 {
    let mut hasher = FxHasher::default();
    for (id, path) in registry {
        (id.as_u128(), path.as_os_str()).hash(&mut hasher);
    }
    hasher.finish()
}
