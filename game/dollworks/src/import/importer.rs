//! The resource loader that takes a model file through the steps of the import.

use super::{
    check, clips,
    document::Document,
    fbx, gltf_file,
    io::{self, ReadOnlyIo},
    limits,
    paths::has_extension,
    refusal::{DAMAGED, Refusal, damaged},
    repair, textures, vertices,
};
use fyrox::{
    asset::{
        io::ResourceIo,
        loader::{BoxedImportOptionsLoaderFuture, BoxedLoaderFuture, LoaderPayload, ResourceLoader},
        manager::ResourceManager,
        options::{BaseImportOptions, try_get_import_settings},
        state::LoadError,
    },
    core::{Uuid, futures::FutureExt},
    graph::{NodeMapping, SceneGraph},
    plugin::PluginRegistrationContext,
    resource::{
        gltf::GltfLoader,
        model::{Model, ModelImportOptions, loader::ModelLoader},
    },
    scene::Scene,
};
use std::{
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Puts our importer in the place of the engine's two model loaders.
pub fn install(ctx: &PluginRegistrationContext) {
    let importer = |extensions| {
        let scenes = ModelLoader {
            resource_manager: ctx.resource_manager.clone(),
            serialization_context: ctx.serialization_context.clone(),
            dyn_type_constructors: ctx.dyn_type_constructors.clone(),
            default_import_options: Default::default(),
        };
        Importer(scenes, extensions)
    };
    // The editor lists a file once for each loader that takes it.
    let loaders = ctx.resource_manager.state().loaders.clone();
    loaders.lock().try_replace::<ModelLoader, _>(importer(["rgs", "fbx"]));
    loaders.lock().try_replace::<GltfLoader, _>(importer(["gltf", "glb"]));
}

/// Imports model files, and leaves scenes and prefabs to the engine's loader that it wraps.
struct Importer(ModelLoader, [&'static str; 2]);

impl ResourceLoader for Importer {
    fn extensions(&self) -> &[&str] {
        &self.1
    }

    fn is_native_extension(&self, extension: &str) -> bool {
        self.0.is_native_extension(extension)
    }

    fn data_type_uuid(&self) -> Uuid {
        self.0.data_type_uuid()
    }

    fn load(&self, path: PathBuf, io: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        if has_extension(&path, "rgs") {
            return without_panic(self.0.load(path, io));
        }
        let resources = self.0.resource_manager.clone();
        without_panic(Box::pin(async move {
            let model = import(&path, &*io, &resources).await;
            model.map(LoaderPayload::new).map_err(LoadError::new)
        }))
    }

    fn try_load_import_settings(
        &self,
        path: PathBuf,
        io: Arc<dyn ResourceIo>,
    ) -> BoxedImportOptionsLoaderFuture {
        self.0.try_load_import_settings(path, io)
    }

    fn default_import_options(&self) -> Option<Box<dyn BaseImportOptions>> {
        self.0.default_import_options()
    }
}

async fn import(path: &Path, io: &dyn ResourceIo, resources: &ResourceManager) -> Result<Model, Refusal> {
    let bytes = io::read(io, path).await?;
    let mut document = if has_extension(path, "fbx") {
        fbx::translate(&bytes)?
    } else {
        gltf_file::read(&bytes, path, io).await?
    };
    limits::structure(&document.json)?;
    repair::names(&mut document, path);
    repair::meshes(&mut document);
    repair::materials(&mut document);
    let parsed = check::parse(&document)?;
    let list_bytes = limits::lists(&parsed)?;
    let options: ModelImportOptions = try_get_import_settings(path, io).await.unwrap_or_default();
    let images = textures::find(&document, list_bytes, path, &options, io, resources).await?;
    vertices::repair(&mut document, &parsed)?;
    document.json["animations"] = serde_json::json!([]);

    let mut scene = engine_import(&document, path, resources).await?;
    let named = scene.graph.pair_iter().map(|(handle, node)| (node.name(), handle));
    let named: std::collections::HashMap<_, _> = named.collect();
    let nodes = parsed.nodes().map(|node| named.get(node.name()?).copied());
    let nodes: Vec<_> = nodes.collect::<Option<_>>().ok_or(DAMAGED)?;

    let textures = textures::load(&document, images, path, resources).await;
    textures::bind(&document, &textures, &parsed, &nodes, &scene.graph);
    vertices::repair_tangents(&scene.graph);
    clips::add(&document, &parsed, &nodes, &mut scene.graph)?;
    scene.graph.update_hierarchical_data();
    check::placed(&scene.graph)?;
    Ok(Model::new(NodeMapping::UseNames, scene))
}

/// Only a resource manager can open what a loader returns, so a private one runs the engine's.
async fn engine_import(
    document: &Document,
    path: &Path,
    resources: &ResourceManager,
) -> Result<Scene, Refusal> {
    const NAME: &str = "repaired.glb";
    let io = ReadOnlyIo::holding(NAME, document.to_glb()?);
    let private = ResourceManager::new(Arc::new(io), resources.task_pool());
    private.add_loader(Guarded(GltfLoader {
        resource_manager: resources.clone(),
        default_import_options: Default::default(),
    }));
    private.state().resource_registry.lock().status_flag().mark_as_loaded();
    let model = private.request::<Model>(NAME).await.map_err(damaged)?;
    let mut scene = model.data_ref().get_scene().clone();
    let root = scene.graph.get_root();
    scene.graph[root].set_name(path.file_name().unwrap_or_default().to_string_lossy());
    Ok(scene)
}

struct Guarded(GltfLoader);

impl ResourceLoader for Guarded {
    fn extensions(&self) -> &[&str] {
        self.0.extensions()
    }

    fn data_type_uuid(&self) -> Uuid {
        self.0.data_type_uuid()
    }

    fn load(&self, path: PathBuf, io: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        without_panic(self.0.load(path, io))
    }
}

/// A loader that panics would leave its resource pending, and every script waiting, for ever.
fn without_panic(loading: BoxedLoaderFuture) -> BoxedLoaderFuture {
    let caught = AssertUnwindSafe(loading).catch_unwind();
    Box::pin(caught.map(|result| result.unwrap_or_else(|_| Err(LoadError::new(DAMAGED)))))
}
