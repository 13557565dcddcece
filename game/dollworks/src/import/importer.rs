//! The resource loader that takes a model file through the steps of the import.
//!
//! *Added files* are those that a running game has added to the engine's registry: the files of
//! outfit packs, and models from outside the project that were dropped in.

use super::{
    added_files::{AddedFiles, Origin},
    alternatives, bvh, check, clips,
    document::Document,
    fbx, gltf_file,
    io::{self, ReadOnlyIo},
    limits,
    materials::Materials,
    nodes::Nodes,
    pack_prefab,
    paths::{has_extension, may_be_on_network},
    refusal::{DAMAGED, Refusal},
    repair, scene,
    texture_search::TextureSearch,
    textures, vertices, vrm,
    warnings::Warnings,
};
use crate::material::{extra_draws, shader};
use fyrox::{
    asset::{
        io::{FsResourceIo, ResourceIo},
        loader::{
            BoxedImportOptionsLoaderFuture, BoxedLoaderFuture, LoaderPayload, ResourceLoader,
        },
        manager::ResourceManager,
        options::{BaseImportOptions, try_get_import_settings},
        state::LoadError,
    },
    core::{Uuid, futures::FutureExt, parking_lot::Mutex},
    graph::NodeMapping,
    plugin::PluginRegistrationContext,
    resource::{
        gltf::GltfLoader,
        model::{MaterialSearchOptions, Model, ModelImportOptions, loader::ModelLoader},
        texture::TextureResource,
    },
    scene::Scene,
};
use std::{
    collections::BTreeSet,
    panic::AssertUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Replaces the engine's two model loaders with this importer, and registers its shader.
pub fn install(ctx: &PluginRegistrationContext) {
    shader::register(ctx.resource_manager);
    let added_files = Arc::<Mutex<AddedFiles>>::default();
    let importer = |extensions| {
        let scene_loader = ModelLoader {
            resource_manager: ctx.resource_manager.clone(),
            serialization_context: ctx.serialization_context.clone(),
            dyn_type_constructors: ctx.dyn_type_constructors.clone(),
            default_import_options: Default::default(),
        };
        Importer {
            scene_loader,
            extensions,
            added_files: added_files.clone(),
        }
    };

    // The editor lists a file once for each loader that takes it, so the two share no extension.
    let loaders = ctx.resource_manager.state().loaders.clone();
    loaders
        .lock()
        .try_replace::<ModelLoader, _>(importer(&["rgs", "fbx"]));
    loaders
        .lock()
        .try_replace::<GltfLoader, _>(importer(&["gltf", "glb", "vrm", "vrma", "bvh"]));
}

/// Imports model files, and leaves scenes and prefabs to the engine's loader that it wraps.
struct Importer {
    scene_loader: ModelLoader,
    extensions: &'static [&'static str],
    added_files: Arc<Mutex<AddedFiles>>,
}

/// The files that have been added to a resource manager. Without our importer it keeps none.
pub(super) fn added_files(resources: &ResourceManager) -> Arc<Mutex<AddedFiles>> {
    let loaders = resources.state().loaders.clone();
    let loaders = loaders.lock();
    loaders
        .find::<Importer>()
        .map(|importer| importer.added_files.clone())
        .unwrap_or_default()
}

impl ResourceLoader for Importer {
    fn extensions(&self) -> &[&str] {
        self.extensions
    }

    fn is_native_extension(&self, extension: &str) -> bool {
        self.scene_loader.is_native_extension(extension)
    }

    fn data_type_uuid(&self) -> Uuid {
        self.scene_loader.data_type_uuid()
    }

    fn load(&self, path: PathBuf, io: Arc<dyn ResourceIo>) -> BoxedLoaderFuture {
        let added_files = self.added_files.lock();
        let is_prefab = has_extension(&path, "rgs");
        let (path, io): (PathBuf, Arc<dyn ResourceIo>) = match added_files.origin(&path) {
            Some(Origin::Outside(real_path)) => (real_path, Arc::new(ReadOnlyIo::default())),
            Some(Origin::Pack(_)) if is_prefab => {
                let allowed_scripts = added_files.allowed_scripts.clone();
                return without_panic(pack_prefab::load(
                    &self.scene_loader,
                    path,
                    io,
                    allowed_scripts,
                ));
            }
            _ if is_prefab => return without_panic(self.scene_loader.load(path, io)),
            _ => (path, io),
        };

        let resources = self.scene_loader.resource_manager.clone();
        without_panic(Box::pin(async move {
            let mut warnings = Warnings::default();
            let model = import(&path, &*io, &resources, &mut warnings)
                .await
                .map_err(LoadError::new)?;
            warnings.log(&path);
            Ok(LoaderPayload::new(model))
        }))
    }

    fn try_load_import_settings(
        &self,
        path: PathBuf,
        io: Arc<dyn ResourceIo>,
    ) -> BoxedImportOptionsLoaderFuture {
        self.scene_loader.try_load_import_settings(path, io)
    }

    fn default_import_options(&self) -> Option<Box<dyn BaseImportOptions>> {
        self.scene_loader.default_import_options()
    }
}

/// Imports a glTF, VRM, FBX or BVH file, with its textures.
pub(super) async fn import(
    path: &Path,
    io: &dyn ResourceIo,
    resources: &ResourceManager,
    warnings: &mut Warnings,
) -> Result<Model, Refusal> {
    let bytes = io::read(io, path).await?;
    let mut document = translate(&bytes, path, io, warnings).await?;
    // The file can be large, and the document has its own copy of what it needs.
    drop(bytes);

    let parsed = check::parse(&document)?;
    let nodes = Nodes::new(&parsed, &document.roots);
    let mesh_and_clip_bytes = limits::check_totals(&parsed, &nodes)?;

    let options: ModelImportOptions = try_get_import_settings(path, io).await.unwrap_or_default();
    // A folder on another host is ignored, or a model's options could make the game contact it.
    let folder = match &options.material_search_options {
        MaterialSearchOptions::MaterialsDirectory(folder) if !may_be_on_network(folder, path) => {
            Some(folder.as_path())
        }
        _ => None,
    };
    let search = TextureSearch {
        model: path,
        folder,
        io,
        resources,
    };

    let primitives = || {
        nodes
            .meshes(&parsed)
            .flat_map(|(_, mesh)| mesh.primitives())
    };
    let used_materials: BTreeSet<_> = primitives()
        .map(|primitive| document.material_of(&primitive))
        .collect();
    // An image named like the model may texture it. Beside a model that is painted with vertex
    // colours, such an image is only a preview.
    let has_uvs =
        primitives().any(|primitive| primitive.get(&gltf::Semantic::TexCoords(0)).is_some());
    let is_painted = primitives().any(|primitive| vertices::is_painted(&primitive, &document.bin));
    if has_uvs && !is_painted {
        textures::apply_namesake_texture(&mut document, &used_materials, &search).await;
    }
    let images = textures::find(&document, &used_materials, mesh_and_clip_bytes, &search).await?;
    let textures = textures::load(&document, images, resources, warnings).await;

    for &material_index in &used_materials {
        let material = &document.materials[material_index];
        for effect in material.visual_differences() {
            warnings.about_material(&material.name, effect);
        }
    }

    build(path, &document, &parsed, &nodes, &textures, warnings)
}

/// Imports a file that is compiled into the program. It must have no textures and need no other
/// file; this panics if it cannot be imported.
pub(crate) fn built_in(name: &str, bytes: &[u8]) -> Model {
    let path = Path::new(name);
    let mut warnings = Warnings::default();
    let document = translate(bytes, path, &FsResourceIo, &mut warnings)
        .now_or_never()
        .expect("it reads no file");
    let model = document.and_then(|document| {
        let parsed = check::parse(&document)?;
        let nodes = Nodes::new(&parsed, &document.roots);
        let no_textures = [];
        build(
            path,
            &document,
            &parsed,
            &nodes,
            &no_textures,
            &mut warnings,
        )
    });
    model.expect("our own file is sound")
}

/// Builds the model from a checked document. `textures` has one entry for each of its images.
fn build(
    path: &Path,
    document: &Document,
    parsed: &gltf::Document,
    nodes: &Nodes,
    textures: &[Option<TextureResource>],
    warnings: &mut Warnings,
) -> Result<Model, Refusal> {
    let mut scene = Scene::new();
    let graph = &mut scene.graph;
    let root = graph.get_root();
    graph[root].set_name(path.file_name().unwrap_or_default().to_string_lossy());

    let mut materials = Materials::new(&document.materials, textures);
    let handles = scene::build(document, parsed, nodes, &mut materials, warnings, graph)?;
    // Hide what is not meant to be seen with the rest, such as the coarser levels of detail.
    alternatives::hide(&document.json, &handles, graph, warnings);
    // Toon outlines, and meshes with more blend shapes than the engine takes, need a node of ours
    // to draw them.
    extra_draws::add_if_needed(graph, root);
    // Keep what VRM adds to glTF, as properties of the nodes.
    vrm::annotate(&document.json, &handles, graph);
    clips::add(document, parsed, &handles, graph)?;

    graph.update_hierarchical_data();
    check::world_transforms(graph)?;
    // A saved scene finds the model's nodes by name, and `repair::names` has made those unique.
    Ok(Model::new(NodeMapping::UseNames, scene))
}

/// Turns a file of any supported format into a repaired glTF document.
async fn translate(
    bytes: &[u8],
    path: &Path,
    io: &dyn ResourceIo,
    warnings: &mut Warnings,
) -> Result<Document, Refusal> {
    let mut document = if has_extension(path, "fbx") {
        fbx::translate(bytes, warnings)?
    } else if has_extension(path, "bvh") {
        bvh::translate(bytes)?
    } else {
        gltf_file::read(bytes, path, io, warnings).await?
    };
    repair::names(&mut document, path);
    repair::zero_matrices(&mut document);
    repair::meshes(&mut document, warnings);
    repair::accessors(&mut document);
    repair::channels(&mut document, warnings);
    Ok(document)
}

/// Turns a loader's panic into an error. The resource would otherwise stay pending for ever, and
/// every script that needs it would wait.
fn without_panic(loading: BoxedLoaderFuture) -> BoxedLoaderFuture {
    let caught = AssertUnwindSafe(loading).catch_unwind();
    Box::pin(caught.map(|result| result.unwrap_or_else(|_| Err(LoadError::new(DAMAGED)))))
}
