//! Asks the engine for a model, and says how the loading went.

use super::paths::{is_model, tidy};
use crate::problem::{Problem, ProblemKind};
use fyrox::{
    asset::{Resource, TypedResourceData, manager::ResourceManager, state::ResourceState},
    resource::model::{Model, ModelResource},
};
use std::path::{Path, PathBuf};

/// Starts to load a model. `ResourceManager::request` panics on some paths, and writes a mistyped
/// one into the registry; this refuses them.
pub fn request(resources: &ResourceManager, path: &Path) -> Result<ModelResource, Problem> {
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
            "this is not a model. Use a .glb, .gltf, .vrm, .fbx or .rgs file.",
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

    let mut model = resources.find::<Model>(path);
    start(resources, &mut model);
    Ok(model)
}

/// Requests a model that is already known by its id, and retries it if it failed before.
pub(crate) fn start(resources: &ResourceManager, model: &mut ModelResource) {
    try_again(resources, model);
    resources.request_resource(model);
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
