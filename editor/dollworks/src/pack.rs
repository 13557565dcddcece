//! `editor pack`: bundles items into an outfit pack.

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

/// `P` is the game's plugin, which has the scripts that its prefabs need.
pub fn run<P: Plugin + Default>(request: &Request) -> Result<(), Box<dyn Error>> {
    let stage = || Stage::quiet(P::default(), Some(Path::new("data")));
    let out = &request.out;
    if out
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
        && !out.join(Index::FILE).is_file()
    {
        return Err(format!("{} holds other files. Choose a new folder.", out.display()).into());
    }
    if std::path::absolute(out)?.starts_with(std::path::absolute("data")?) {
        return Err(
            "a pack under data/ would ship with the game. Choose a folder elsewhere.".into(),
        );
    }
    Log::set_log_info(false);
    let catalog = Catalog::list(&stage().executor.resource_manager, &request.catalog);
    let items = chosen(&catalog, &request.items)?;

    let mut files = BTreeMap::new();
    for item in &items {
        let mut names = Vec::new();
        for (path, id) in files_of(item, &stage())? {
            let Ok(inner) = path.strip_prefix(catalog.folder()) else {
                println!(
                    "{} needs {}, which is outside the catalog. The game must ship with it.",
                    item.name,
                    path.display()
                );
                continue;
            };
            let (name, bytes) = (inner.to_string_lossy().replace('\\', "/"), fs::read(&path)?);
            files
                .entry(path)
                .or_insert_with(|| (PackFile::new(name.clone(), &bytes, id), bytes));
            names.push(name);
        }
        if let Some((own, _)) = files.get_mut(&item.path) {
            own.needs = names.into_iter().filter(|name| *name != own.path).collect();
        }
    }

    let index = serde_json::to_vec_pretty(&Index::new(
        files.values().map(|(file, _)| file.clone()).collect(),
    ))?;
    Index::parse(&index).map_err(|why| format!("no game would take this pack: {why}"))?;
    let contents = files
        .values()
        .map(|(file, bytes)| (file.path.as_str(), bytes))
        .chain([(Index::FILE, &index)]);
    for (path, bytes) in contents.map(|(name, bytes)| (out.join(name), bytes)) {
        let written =
            fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, bytes));
        written.map_err(|error| format!("{} cannot be written ({error}).", path.display()))?;
    }
    println!(
        "Made {}. Items: {}. Files: {}.",
        out.display(),
        items.len(),
        files.len()
    );
    Ok(())
}

/// A model's path also stands for the prefab that takes its place.
fn chosen<'a>(catalog: &'a Catalog, paths: &[PathBuf]) -> Result<Vec<&'a Item>, String> {
    let owners = catalog
        .characters()
        .iter()
        .map(|character| character.name.as_str())
        .chain([""]);
    let all: Vec<_> = owners
        .flat_map(|owner| {
            catalog
                .slots(owner)
                .into_iter()
                .flat_map(move |slot| catalog.items(owner, &slot))
        })
        .collect();
    let mut items = BTreeMap::new();
    for path in paths {
        let whole = path
            .canonicalize()
            .map_err(|error| format!("{}: {error}. Check the path.", path.display()))?;
        let is_meant = |item: &&&Item| {
            item.path.canonicalize().is_ok_and(|own| {
                own.starts_with(&whole) || own.with_extension("") == whole.with_extension("")
            })
        };
        let meant: Vec<_> = all
            .iter()
            .filter(is_meant)
            .map(|&item| (&item.path, item))
            .collect();
        if meant.is_empty() {
            return Err(format!(
                "{} is no item. Items are in {}/<character>/<slot>/.",
                path.display(),
                catalog.folder().display()
            ));
        }
        items.extend(meant);
    }
    Ok(items.into_values().collect())
}

/// Whatever a fresh engine reads to load the item, its variants' textures and its icon; each with its id.
fn files_of(item: &Item, stage: &Stage) -> Result<BTreeMap<PathBuf, Option<Uuid>>, Box<dyn Error>> {
    let io = Arc::new(ReadOnlyIo::default());
    let resources = &stage.executor.resource_manager;
    resources.state().set_resource_io(io.clone());
    let model = stage.load_model(&item.path)?;
    if model
        .data_ref()
        .get_scene()
        .collect_used_resources()
        .iter()
        .any(|used| used.is_failed_to_load())
    {
        return Err(format!(
            "{} uses a file that does not load. Run `editor check`.",
            item.path.display()
        )
        .into());
    }
    let mut paths = io.files_read();
    paths.extend(
        item.textures
            .iter()
            .map(|(_, path)| path.clone())
            .chain(item.normal_map.clone())
            .chain(item.icon.clone()),
    );
    let registry = resources.state().resource_registry.clone();
    let with_id = |path: PathBuf| match registry.lock().path_to_uuid(&path) {
        Some(_) if !path.with_added_extension("meta").exists() => Err(format!(
            "{} has no .meta file. Start the editor once.",
            path.display()
        )
        .into()),
        id => Ok((path, id)),
    };
    paths.into_iter().map(with_id).collect()
}
