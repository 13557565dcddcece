//! `editor icons`: draws a picture beside each item that has none.
//!
//! The catalog is the folder of the game's bodies and items. A stage is an engine with no window,
//! whose file access is read-only.

use crate::stage::{Stage, quietly};
use dollworks::equipment::{Catalog, Item, Slot, SlotSettings};
use dollworks::tooling::draw_icon;
use fyrox::{
    asset::{io::FsResourceIo, manager::ResourceManager, registry::ResourceRegistry},
    core::log::Log,
    plugin::Plugin,
};
use std::{
    collections::BTreeMap,
    error::Error,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

/// The arguments of `editor icons`.
#[derive(clap::Args)]
pub struct Request {
    /// The width and height, in pixels
    #[arg(long, default_value_t = 128, value_parser = clap::value_parser!(u32).range(16..=1024))]
    pub size: u32,
    /// The catalog's folder
    #[arg(long, default_value = Catalog::DEFAULT_FOLDER)]
    pub catalog: PathBuf,
}

/// Draws and saves the missing icons of a catalog. Fails if any item is left without one.
///
/// `P` is the game's plugin, which has the scripts that its prefabs need.
pub fn run<P: Plugin + Default>(request: &Request) -> Result<(), Box<dyn Error>> {
    if !request.catalog.is_dir() {
        let folder = request.catalog.display();
        return Err(format!(
            "there is no folder {folder}. Run this from the project's root, or give --catalog."
        )
        .into());
    }

    Log::set_log_info(false);
    let stage = Stage::quiet(P::default(), Some(Path::new("data")));
    let resources = &stage.executor.resource_manager;
    let catalog = Catalog::list(resources, &request.catalog);
    let items = items_by_path(&catalog);

    let mut drawn = 0;
    let mut failed = 0;
    for (item, slot) in items.values().filter(|(item, _)| item.icon.is_none()) {
        match draw_and_save(&stage, &catalog, item, slot, request.size) {
            Ok(path) => {
                drawn += 1;
                println!("{}", path.display());
            }
            Err(reason) => {
                failed += 1;
                println!("{reason}");
            }
        }
        resources.state().destroy_unused_resources();
    }
    if drawn > 0 {
        register_new_files(resources);
    }

    println!(
        "Icons drawn: {drawn}. Already there: {}.",
        items.len() - drawn - failed
    );
    match failed {
        0 => Ok(()),
        count => Err(format!("items with no icon: {count}").into()),
    }
}

/// Every item of the catalog, with its slot. An item that several characters share is listed once.
fn items_by_path(catalog: &Catalog) -> BTreeMap<&PathBuf, (&Item, Slot)> {
    let character_names = catalog
        .characters()
        .iter()
        .map(|character| character.name.as_str());

    let mut items = BTreeMap::new();
    // The empty name is no character's, so it lists only the items that all of them share.
    for character in character_names.chain([""]) {
        for slot in catalog.slots(character) {
            for item in catalog.items(character, &slot) {
                items.insert(&item.path, (item, slot.clone()));
            }
        }
    }
    items
}

/// Draws an item's icon, `pixels` wide and high, and saves it. Returns the icon's path.
fn draw_and_save(
    stage: &Stage,
    catalog: &Catalog,
    item: &Item,
    slot: &Slot,
    pixels: u32,
) -> Result<PathBuf, String> {
    let resources = &stage.executor.resource_manager;
    let settings = SlotSettings::new(slot.clone());
    // `quietly` switches the log off. The caller prints any problem itself.
    let model = quietly(|| stage.load_model(&item.path)).map_err(|problem| problem.to_string())?;

    // `draw_icon` gives `None` while files that it needs are still loading.
    let icon = loop {
        match draw_icon(&model, &settings, catalog, resources, pixels) {
            Some(result) => break result.map_err(|problem| problem.to_string())?,
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    };

    let path = item.icon_path();
    icon.save(&path)
        .map_err(|error| format!("{}: it cannot be written ({error}).", path.display()))?;
    Ok(path)
}

/// Gives new files their `.meta` files and registers them, as a start of the editor would.
fn register_new_files(resources: &ResourceManager) {
    resources.state().set_resource_io(Arc::new(FsResourceIo));
    *resources.state().resource_registry.lock() = ResourceRegistry::new(Arc::new(FsResourceIo));
    quietly(|| resources.update_or_load_registry());
}
