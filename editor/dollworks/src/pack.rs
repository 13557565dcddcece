//! `editor pack`: bundles items into an outfit pack.
//!
//! An outfit pack is a folder of items that is added to a game after its release. The catalog is
//! the folder of the game's bodies and items. A stage is an engine with no window.

use crate::stage::Stage;
use dollworks::{
    equipment::{Catalog, Item},
    import::ReadOnlyIo,
    packs::{Index, PackFile},
};
use fyrox::{
    core::{Uuid, log::Log},
    plugin::Plugin,
};
use std::{
    collections::BTreeMap,
    error::Error,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The arguments of `editor pack`.
#[derive(clap::Args)]
pub struct Request {
    /// The folder to write: a new one, an empty one, or an earlier pack
    pub out: PathBuf,
    /// Items of the catalog, or folders of them, such as data/characters/doll/cloth/hoodie.rgs
    #[arg(required = true)]
    pub items: Vec<PathBuf>,
    /// The catalog's folder
    #[arg(long, default_value = Catalog::DEFAULT_FOLDER)]
    pub catalog: PathBuf,
}

/// A file to write into the pack.
struct PackedFile {
    /// What the pack's index says about the file.
    entry: PackFile,
    bytes: Vec<u8>,
}

/// The files of a pack, by their paths in the project.
type PackedFiles = BTreeMap<PathBuf, PackedFile>;

/// Writes a pack of the requested items, with the catalog's files that they need and an index.
///
/// `P` is the game's plugin, which has the scripts that its prefabs need.
pub fn run<P: Plugin + Default>(request: &Request) -> Result<(), Box<dyn Error>> {
    let out = &request.out;
    check_destination(out)?;

    Log::set_log_info(false);
    let fresh_stage = || Stage::quiet(P::default(), Some(Path::new("data")));
    let catalog = Catalog::list(&fresh_stage().executor.resource_manager, &request.catalog);
    let items = select_items(&catalog, &request.items)?;

    let mut files = PackedFiles::new();
    for item in &items {
        add_item(&mut files, item, &catalog, &fresh_stage())?;
    }
    write_pack(out, &files)?;

    println!(
        "Made {}. Items: {}. Files: {}.",
        out.display(),
        items.len(),
        files.len()
    );
    Ok(())
}

/// Refuses a folder that holds anything but an earlier pack, or that would ship with the game.
fn check_destination(out: &Path) -> Result<(), Box<dyn Error>> {
    let has_entries = out
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some());
    if has_entries && !out.join(Index::FILE).is_file() {
        return Err(format!("{} holds other files. Choose a new folder.", out.display()).into());
    }
    if std::path::absolute(out)?.starts_with(std::path::absolute("data")?) {
        return Err(
            "a pack under data/ would ship with the game. Choose a folder elsewhere.".into(),
        );
    }
    Ok(())
}

/// The items that `paths` name, each once, in the order of their paths.
///
/// A folder names every item under it. Extensions are ignored, so a model's path also names the
/// prefab that replaces it in the catalog.
fn select_items<'a>(catalog: &'a Catalog, paths: &[PathBuf]) -> Result<Vec<&'a Item>, String> {
    let all_items = all_items(catalog);
    let mut selected = BTreeMap::new();
    for path in paths {
        let requested = path
            .canonicalize()
            .map_err(|error| format!("{}: {error}. Check the path.", path.display()))?;

        let mut found = false;
        for &item in &all_items {
            if is_named_by(item, &requested) {
                selected.insert(&item.path, item);
                found = true;
            }
        }
        if !found {
            return Err(format!(
                "{} is no item. Items are in {}/<character>/<slot>/.",
                path.display(),
                catalog.folder().display()
            ));
        }
    }
    Ok(selected.into_values().collect())
}

/// The items of every character, and then those that need no character. An item can repeat.
fn all_items(catalog: &Catalog) -> Vec<&Item> {
    let character_names = catalog
        .characters()
        .iter()
        .map(|character| character.name.as_str());

    let mut items = Vec::new();
    // The empty name is no character's, so it lists only the items that all of them share.
    for character in character_names.chain([""]) {
        for slot in catalog.slots(character) {
            items.extend(catalog.items(character, &slot));
        }
    }
    items
}

/// Whether the canonical path `requested` is the item's file, in any format, or a folder above it.
fn is_named_by(item: &Item, requested: &Path) -> bool {
    item.path.canonicalize().is_ok_and(|item_path| {
        item_path.starts_with(requested)
            || item_path.with_extension("") == requested.with_extension("")
    })
}

/// Adds an item's files to `files`, and lists the others as needs of its main file.
fn add_item(
    files: &mut PackedFiles,
    item: &Item,
    catalog: &Catalog,
    stage: &Stage,
) -> Result<(), Box<dyn Error>> {
    let mut names = Vec::new();
    for (path, id) in files_of(item, stage)? {
        let Ok(relative_path) = path.strip_prefix(catalog.folder()) else {
            println!(
                "{} needs {}, which is outside the catalog. The game must ship with it.",
                item.name,
                path.display()
            );
            continue;
        };
        let name = relative_path.to_string_lossy().replace('\\', "/");
        let bytes = fs::read(&path)?;
        files.entry(path).or_insert_with(|| PackedFile {
            entry: PackFile::new(name.clone(), &bytes, id),
            bytes,
        });
        names.push(name);
    }

    if let Some(main_file) = files.get_mut(&item.path) {
        names.retain(|name| *name != main_file.entry.path);
        main_file.entry.needs = names;
    }
    Ok(())
}

/// The files that the engine reads to load an item, and the item's textures and icon.
///
/// Each comes with its resource id, if it has one. `stage` must be fresh, since the engine does not
/// read a file again that it has already loaded.
fn files_of(item: &Item, stage: &Stage) -> Result<BTreeMap<PathBuf, Option<Uuid>>, Box<dyn Error>> {
    let io = Arc::new(ReadOnlyIo::default());
    let resources = &stage.executor.resource_manager;
    resources.state().set_resource_io(io.clone());

    let model = stage.load_model(&item.path)?;
    let uses_broken_file = model
        .data_ref()
        .get_scene()
        .collect_used_resources()
        .iter()
        .any(|used| used.is_failed_to_load());
    if uses_broken_file {
        return Err(format!(
            "{} uses a file that does not load. Run `editor check`.",
            item.path.display()
        )
        .into());
    }

    let mut paths = io.files_read();
    paths.extend(item.textures.iter().map(|(_, path)| path.clone()));
    paths.extend(item.normal_map.clone());
    paths.extend(item.icon.clone());

    let registry = resources.state().resource_registry.clone();
    let mut files = BTreeMap::new();
    for path in paths {
        let id = registry.lock().path_to_uuid(&path);
        if id.is_some() && !path.with_added_extension("meta").exists() {
            return Err(format!(
                "{} has no .meta file. Start the editor once.",
                path.display()
            )
            .into());
        }
        files.insert(path, id);
    }
    Ok(files)
}

/// Writes the files and then their index, unless a game would refuse that index.
fn write_pack(out: &Path, files: &PackedFiles) -> Result<(), Box<dyn Error>> {
    let entries = files.values().map(|file| file.entry.clone()).collect();
    let index = serde_json::to_vec_pretty(&Index::new(entries))?;
    Index::parse(&index).map_err(|reason| format!("no game would take this pack: {reason}"))?;

    for file in files.values() {
        write_file(&out.join(&file.entry.path), &file.bytes)?;
    }
    write_file(&out.join(Index::FILE), &index)?;
    Ok(())
}

/// Writes a file, and makes the folders above it.
fn write_file(path: &Path, bytes: &[u8]) -> Result<(), String> {
    fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| fs::write(path, bytes))
        .map_err(|error| format!("{} cannot be written ({error}).", path.display()))
}
