//! Reads a model that is not in the project, and lists files that are not in it.

use super::{
    importer::import,
    io::ReadOnlyIo,
    paths::{has_extension, is_model},
    refusal::{DAMAGED, Refusal},
    warnings::Warnings,
};
use fyrox::{
    asset::{manager::ResourceManager, state::ResourceState, untyped::ResourceKind},
    core::{Uuid, futures::FutureExt},
    resource::model::{Model, ModelResource},
};
use std::{
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    task::Poll,
};

/// The engine loads only what is in its registry, and writes a `.meta` file beside that.
pub(crate) struct Outside {
    model: ModelResource,
    warnings: Arc<OnceLock<Vec<String>>>,
}

impl Outside {
    pub fn read(resources: &ResourceManager, path: &Path) -> Self {
        let mut model = ModelResource::new_pending(Uuid::new_v4(), ResourceKind::External);
        resources.add_resource(&mut model);
        let own = Self {
            model: model.clone(),
            warnings: Arc::default(),
        };
        let (mut model, lines) = (model.into_untyped(), own.warnings.clone());
        let (path, shared) = (path.to_owned(), resources.clone());
        resources.task_pool().spawn_task(async move {
            let mut warnings = Warnings::default();
            let read = AssertUnwindSafe(read(&path, &shared, &mut warnings))
                .catch_unwind()
                .await;
            match read.unwrap_or_else(|_| Err(DAMAGED.into())) {
                Ok(data) => {
                    lines.get_or_init(|| {
                        warnings.log(Path::new(path.file_name().unwrap_or_default()))
                    });
                    model.commit_ok(data);
                }
                Err(why) => model.commit_error(path, why),
            }
        });
        own
    }

    pub fn model(&self) -> Poll<Result<&ModelResource, String>> {
        match &self.model.header().state {
            ResourceState::Ok { .. } => Poll::Ready(Ok(&self.model)),
            ResourceState::LoadError { error, .. } => Poll::Ready(Err(error.to_string())),
            _ => Poll::Pending,
        }
    }

    pub fn warnings(&self) -> &[String] {
        self.warnings.get().map_or(&[], Vec::as_slice)
    }
}

async fn read(
    path: &Path,
    resources: &ResourceManager,
    warnings: &mut Warnings,
) -> Result<Model, Refusal> {
    // A prefab knows its files by ids of its own project.
    if !is_model(path) || has_extension(path, "rgs") {
        return Err(
            "this is not a model file. Use a .glb, .gltf, .vrm or .fbx file. Unpack an archive first.".into(),
        );
    }
    import(path, &ReadOnlyIo::default(), resources, warnings).await
}

/// Adds ids and paths to the registry until the game ends.
pub(crate) fn list_for_now(
    resources: &ResourceManager,
    files: impl IntoIterator<Item = (Uuid, PathBuf)>,
) {
    let registry = resources.state().resource_registry.clone();
    let mut registry = registry.lock();
    let mut changes = registry.modify();
    files
        .into_iter()
        .for_each(|(id, path)| _ = changes.register(id, path));
    // Dropping it would write them into the project's own registry.
    std::mem::forget(changes);
}
