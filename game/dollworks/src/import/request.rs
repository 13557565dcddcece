//! Asks the engine for a model, and says how the loading went.

use super::{
    added_files::{Fetch, Origin, relist_added_files},
    importer,
    paths::{is_model, tidy},
};
use crate::problem::{Problem, ProblemKind};
use fyrox::{
    asset::{Resource, TypedResourceData, manager::ResourceManager, state::ResourceState},
    resource::model::{Model, ModelResource},
};
use std::path::{Path, PathBuf};

/// Starts to load a model. `ResourceManager::request` panics on some paths, and writes a mistyped
/// one into the registry; this refuses them.
pub fn request(resources: &ResourceManager, path: &Path) -> Result<ModelResource, Problem> {
    let mut model = find(resources, path)?;
    load_now(resources, &mut model);
    Ok(model)
}

/// Does the checks of [`request`], and returns the model without starting to load it.
pub(crate) fn find(resources: &ResourceManager, path: &Path) -> Result<ModelResource, Problem> {
    relist_added_files(resources);
    let refuse = |message| Problem::new(ProblemKind::BadFile, path.display(), message);
    let io = resources.resource_io();
    let is_registered = resources
        .state()
        .resource_registry
        .lock()
        .is_registered(path);
    if !is_registered && !io.exists_sync(path) {
        return Err(refuse(
            "there is no such file. Check the path and its letter case.",
        ));
    }
    if !is_model(path) {
        return Err(refuse(
            "this is not a model. Use a .glb, .gltf, .vrm, .fbx or .rgs file, or .vrma or .bvh for clips.",
        ));
    }

    // The engine's file system panics on a path that climbs out of the working directory.
    let absolute = std::path::absolute(path).map(|path| tidy(&path));
    let path = match absolute {
        Ok(absolute) if tidy(path).starts_with("..") => absolute,
        _ => path.to_owned(),
    };
    let path = io.canonicalize_path(&path);
    let path =
        path.map_err(|_| refuse("this file is outside the project. Move it under data/."))?;

    Ok(resources.find::<Model>(path))
}

/// Starts to load a model that is already known by its id, and retries it if it failed before.
/// Poll it with [`outcome`].
///
/// A file on a server is downloaded before the engine is asked for it. The engine starts no new
/// scene's scripts while any resource is loading, so a slow download would hold up a whole level.
pub(crate) fn start(resources: &ResourceManager, model: &mut ModelResource) {
    resources.add_resource(model);
    if model.is_ok() || model.is_loading() {
        return;
    }
    relist_added_files(resources);
    let path = resources.resource_path(&*model).unwrap_or_default();
    let origin = importer::added_files(resources).lock().origin(&path);
    match origin {
        Some(Origin::Pack(Some(fetch))) => load_after_download(resources, model, path, fetch),
        _ => load_now(resources, model),
    }
}

/// As [`start`], but the model can be awaited, since the engine loads it at once.
pub(crate) fn load_now(resources: &ResourceManager, model: &mut ModelResource) {
    try_again(resources, model);
    resources.request_resource(model);
}

/// Leaves a model unloaded while a thread runs `fetch`, and then requests it.
fn load_after_download(
    resources: &ResourceManager,
    model: &ModelResource,
    path: PathBuf,
    fetch: Fetch,
) {
    let id = model.resource_uuid();
    let added_files = importer::added_files(resources);
    if !added_files.lock().downloading.insert(id) {
        return;
    }
    model.header().state = ResourceState::Unloaded;

    let resources = resources.clone();
    let mut model = model.clone();
    std::thread::spawn(move || {
        match fetch() {
            Ok(()) => resources.request_resource(&mut model),
            Err(reason) => model.header().state.commit_error(path, reason),
        }
        added_files.lock().downloading.remove(&id);
    });
}

/// Reloads a resource that failed. Its file may have been repaired, or the server of its outfit
/// pack (a folder of items that is added to a game after its release) may be back.
pub(crate) fn try_again<T: TypedResourceData>(resources: &ResourceManager, resource: &Resource<T>) {
    if resource.is_failed_to_load() {
        resources
            .state()
            .reload_resource(resource.clone().into_untyped());
    }
}

/// Reports how loading went: `None` while the model is loading, then its path or why it failed.
pub fn outcome(
    resources: &ResourceManager,
    model: &ModelResource,
) -> Option<Result<PathBuf, Problem>> {
    if !model.is_ok() && is_downloading(resources, model) {
        return None;
    }
    let error = match &model.header().state {
        ResourceState::Pending { .. } => return None,
        ResourceState::Ok { .. } => None,
        ResourceState::Unloaded => Some("it was never requested. Request it first.".to_string()),
        ResourceState::LoadError { error, .. } => Some(error.to_string()),
    };

    Some(match (resources.resource_path(model), error) {
        (path, None) => Ok(path.unwrap_or_else(|| "a model made in code".into())),
        (Some(path), Some(error)) => Err(Problem::new(ProblemKind::BadFile, path.display(), error)),
        (None, Some(_)) => Err(Problem::new(
            ProblemKind::BadFile,
            format!("the file with id {}", model.resource_uuid()),
            "it is gone, or has lost its .meta file. Restore both, or choose the file again.",
        )),
    })
}

fn is_downloading(resources: &ResourceManager, model: &ModelResource) -> bool {
    let id = model.resource_uuid();
    importer::added_files(resources)
        .lock()
        .downloading
        .contains(&id)
}
