//! `editor icons`: draws a picture beside each item that has none.

use crate::stage::{Stage, quietly};
use dollworks::equipment::{Catalog, SlotSettings, tools::draw_icon};
use fyrox::{
    asset::{io::FsResourceIo, registry::ResourceRegistry},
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

#[derive(clap::Args)]
pub struct Request {
    /// The width and height, in pixels
    #[arg(long, default_value_t = 128, value_parser = clap::value_parser!(u32).range(16..=1024))]
    pub size: u32,
    /// The catalog's folder
    #[arg(long, default_value = Catalog::DEFAULT_FOLDER)]
    pub catalog: PathBuf,
}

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
    let mut items = BTreeMap::new();
    for owner in catalog
        .characters()
        .iter()
        .map(|character| character.name.as_str())
        .chain([""])
    {
        for slot in catalog.slots(owner) {
            items.extend(
                catalog
                    .items(owner, &slot)
                    .into_iter()
                    .map(|item| (&item.path, (item, slot.clone()))),
            );
        }
    }

    let (mut drawn, mut failed) = (0, 0);
    for (item, slot) in items.values().filter(|own| own.0.icon.is_none()) {
        let settings = SlotSettings::new(slot.clone());
        let icon = quietly(|| stage.load_model(&item.path)).and_then(|model| {
            loop {
                match draw_icon(&model, &settings, &catalog, resources, request.size) {
                    Some(icon) => break icon,
                    None => std::thread::sleep(Duration::from_millis(1)),
                }
            }
        });
        let path = item.icon_path();
        let saved = icon
            .map_err(|problem| problem.to_string())
            .and_then(|icon| {
                icon.save(&path)
                    .map_err(|error| format!("{}: it cannot be written ({error}).", path.display()))
            });
        *if saved.is_ok() {
            &mut drawn
        } else {
            &mut failed
        } += 1;
        println!(
            "{}",
            saved.map_or_else(|why| why, |()| path.display().to_string())
        );
        resources.state().destroy_unused_resources();
    }
    if drawn > 0 {
        // This gives them .meta files and lists them, as a start of the editor would.
        resources.state().set_resource_io(Arc::new(FsResourceIo));
        *resources.state().resource_registry.lock() = ResourceRegistry::new(Arc::new(FsResourceIo));
        quietly(|| resources.update_or_load_registry());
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
