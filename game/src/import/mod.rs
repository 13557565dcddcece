//! Makes ordinary glTF and FBX files load correctly, in the game and in the editor.
//!
//! Either format becomes one glTF [`Document`] in memory, which is checked, mended, and handed to
//! the engine's glTF importer. Textures and clips, which that importer loses or coarsens, are added
//! to what comes out. `docs/engine-faults.md` lists the faults.

mod check;
mod clips;
mod document;
mod fbx;
mod fbx_mesh;
mod gltf_file;
mod io;
mod mend;
mod textures;
mod vertices;

pub(crate) use check::MAX_BONES;
pub(crate) use clips::track;
pub use io::ReadOnlyIo;
pub(crate) use io::tidy;

use crate::problem::{Problem, ProblemKind};
use document::Document;
use fyrox::{
    asset::{
        io::ResourceIo,
        loader::{BoxedImportOptionsLoaderFuture, BoxedLoaderFuture, LoaderPayload, ResourceLoader},
        manager::ResourceManager,
        options::{BaseImportOptions, try_get_import_settings},
        state::{LoadError, ResourceState},
    },
    core::{Uuid, futures::FutureExt},
    graph::{NodeMapping, SceneGraph},
    plugin::PluginRegistrationContext,
    resource::{
        gltf::GltfLoader,
        model::{Model, ModelImportOptions, ModelResource, loader::ModelLoader},
    },
    scene::Scene,
};
use std::{
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The extensions of the files that hold a model or a prefab.
pub const MODEL_EXTENSIONS: [&str; 4] = ["rgs", "glb", "gltf", "fbx"];

/// Why a file is refused: the cause, then the fix.
type Refusal = String;

/// Puts our importer in the place of the engine's two model loaders.
pub fn install(ctx: &PluginRegistrationContext) {
    let importer = || {
        Importer(ModelLoader {
            resource_manager: ctx.resource_manager.clone(),
            serialization_context: ctx.serialization_context.clone(),
            dyn_type_constructors: ctx.dyn_type_constructors.clone(),
            default_import_options: Default::default(),
        })
    };
    let loaders = ctx.resource_manager.state().loaders.clone();
    loaders.lock().try_replace::<ModelLoader, _>(importer());
    loaders.lock().try_replace::<GltfLoader, _>(importer());
}

/// Starts to load a model. `ResourceManager::request` panics on some paths, and writes a mistyped
/// one into the registry; this refuses them.
pub fn request(resources: &ResourceManager, path: &Path) -> Result<ModelResource, Problem> {
    let refuse = |message| Problem::new(ProblemKind::BadFile, path.display(), message);
    let io = resources.resource_io();
    if !resources.state().resource_registry.lock().is_registered(path) && !io.exists_sync(path) {
        return Err(refuse("there is no such file. Check the path and its letter case."));
    }
    if !is_model(path) {
        return Err(refuse("this is not a model. Use a .glb, .gltf, .fbx or .rgs file."));
    }
    // The engine's own file system panics on a path that climbs out of the working directory.
    let whole = std::path::absolute(path).map(|path| io::tidy(&path));
    let path = match whole {
        Ok(whole) if io::tidy(path).starts_with("..") => whole,
        _ => path.to_owned(),
    };
    let path = io.canonicalize_path(&path);
    let path = path.map_err(|_| refuse("this file is outside the project. Move it under data/."))?;
    let mut model = resources.find::<Model>(path);
    start(resources, &mut model);
    Ok(model)
}

/// One that failed is tried again: its file may have been mended, or its pack's server be back.
pub(crate) fn start(resources: &ResourceManager, model: &mut ModelResource) {
    if model.is_failed_to_load() {
        resources.state().reload_resource(model.clone().into_untyped());
    }
    resources.request_resource(model);
}

/// `None` while the model is still loading; then its path, or why it failed.
pub fn outcome(resources: &ResourceManager, model: &ModelResource) -> Option<Result<PathBuf, Problem>> {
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

pub fn is_model(path: &Path) -> bool {
    MODEL_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|e| e.eq_ignore_ascii_case(extension))
}

/// Imports model files, and leaves scenes and prefabs to the engine's loader that it wraps.
struct Importer(ModelLoader);

impl ResourceLoader for Importer {
    fn extensions(&self) -> &[&str] {
        &MODEL_EXTENSIONS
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
    mend::names(&mut document, path);
    mend::meshes(&mut document);
    mend::materials(&mut document);
    let parsed = check::parse(&document)?;
    vertices::mend(&mut document, &parsed)?;
    document.json["animations"] = serde_json::json!([]);

    let mut scene = engine_import(&document, path, resources).await?;
    let named = scene.graph.pair_iter().map(|(handle, node)| (node.name(), handle));
    let named: std::collections::HashMap<_, _> = named.collect();
    let nodes = parsed.nodes().map(|node| named.get(node.name()?).copied());
    let nodes: Vec<_> = nodes.collect::<Option<_>>().ok_or(DAMAGED)?;

    let options: ModelImportOptions = try_get_import_settings(path, io).await.unwrap_or_default();
    let textures = textures::load(&document, path, &options, io, resources).await;
    textures::bind(&document, &textures, &parsed, &nodes, &scene.graph);
    vertices::mend_tangents(&scene.graph);
    clips::add(&document, &parsed, &nodes, &mut scene.graph)?;
    scene.graph.update_hierarchical_data();
    Ok(Model::new(NodeMapping::UseNames, scene))
}

/// Only a resource manager can open what a loader returns, so a private one runs the engine's.
async fn engine_import(
    document: &Document,
    path: &Path,
    resources: &ResourceManager,
) -> Result<Scene, Refusal> {
    const NAME: &str = "mended.glb";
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

const DAMAGED: &str = "the file is damaged. Export or download it again.";

fn damaged(cause: impl std::fmt::Display) -> Refusal {
    format!("the file is damaged or cut short ({cause}). Export or download it again.")
}
