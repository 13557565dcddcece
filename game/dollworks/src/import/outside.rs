//! Loads a model from outside the project.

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
    path::Path,
    sync::{Arc, OnceLock},
    task::Poll,
};

/// A model file that is loaded without the engine's loader, which takes only what is in the
/// registry and writes a `.meta` file beside it.
pub(crate) struct Outside {
    model: ModelResource,
    warnings: Arc<OnceLock<Vec<String>>>,
}

impl Outside {
    /// Starts to load the file in the background.
    pub fn read(resources: &ResourceManager, path: &Path) -> Self {
        let mut model = ModelResource::new_pending(Uuid::new_v4(), ResourceKind::External);
        resources.add_resource(&mut model);
        let outside = Self {
            model: model.clone(),
            warnings: Arc::default(),
        };

        let mut model = model.into_untyped();
        let warning_lines = outside.warnings.clone();
        let path = path.to_owned();
        let task_resources = resources.clone();
        resources.task_pool().spawn_task(async move {
            let mut warnings = Warnings::default();
            let caught = AssertUnwindSafe(import_outside(&path, &task_resources, &mut warnings))
                .catch_unwind()
                .await;
            match caught.unwrap_or_else(|_| Err(DAMAGED.into())) {
                Ok(data) => {
                    let file_name = Path::new(path.file_name().unwrap_or_default());
                    warning_lines.get_or_init(|| warnings.log(file_name));
                    model.commit_ok(data);
                }
                Err(reason) => model.commit_error(path, reason),
            }
        });
        outside
    }

    /// The model once it has loaded, or the reason why it was refused.
    pub fn model(&self) -> Poll<Result<&ModelResource, String>> {
        match &self.model.header().state {
            ResourceState::Ok { .. } => Poll::Ready(Ok(&self.model)),
            ResourceState::LoadError { error, .. } => Poll::Ready(Err(error.to_string())),
            _ => Poll::Pending,
        }
    }

    /// The importer's warnings. There are none until the model has loaded.
    pub fn warnings(&self) -> &[String] {
        self.warnings.get().map_or(&[], Vec::as_slice)
    }
}

async fn import_outside(
    path: &Path,
    resources: &ResourceManager,
    warnings: &mut Warnings,
) -> Result<Model, Refusal> {
    // A prefab refers to its files by ids that mean nothing outside its project.
    if !is_model(path) || has_extension(path, "rgs") {
        return Err(
            "this is not a model file. Use a .glb, .gltf, .vrm or .fbx file. Unpack an archive first.".into(),
        );
    }
    import(path, &ReadOnlyIo::default(), resources, warnings).await
}
