//! The resource loader that takes a model file through the steps of the import.

use super::{
    check, clips,
    document::Document,
    fbx, gltf_file, io, limits,
    materials::Materials,
    nodes::Nodes,
    paths::has_extension,
    refusal::{DAMAGED, Refusal},
    repair, scene,
    texture_search::Search,
    textures, vrm,
    warnings::Warnings,
};
use crate::material::shader;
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
    core::{Uuid, futures::FutureExt},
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

/// Puts our importer in the place of the engine's two model loaders.
pub fn install(ctx: &PluginRegistrationContext) {
    shader::register(ctx.resource_manager);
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
    loaders
        .lock()
        .try_replace::<ModelLoader, _>(importer(&["rgs", "fbx"]));
    loaders
        .lock()
        .try_replace::<GltfLoader, _>(importer(&["gltf", "glb", "vrm"]));
}

/// Imports model files, and leaves scenes and prefabs to the engine's loader that it wraps.
struct Importer(ModelLoader, &'static [&'static str]);

impl ResourceLoader for Importer {
    fn extensions(&self) -> &[&str] {
        self.1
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
        self.0.try_load_import_settings(path, io)
    }

    fn default_import_options(&self) -> Option<Box<dyn BaseImportOptions>> {
        self.0.default_import_options()
    }
}

pub(super) async fn import(
    path: &Path,
    io: &dyn ResourceIo,
    resources: &ResourceManager,
    warnings: &mut Warnings,
) -> Result<Model, Refusal> {
    let mut document = translate(&io::read(io, path).await?, path, io, warnings).await?;
    let parsed = check::parse(&document)?;
    let nodes = Nodes::new(&parsed, &document.roots);
    let list_bytes = limits::lists(&parsed, &nodes)?;

    let options: ModelImportOptions = try_get_import_settings(path, io).await.unwrap_or_default();
    let folder = match &options.material_search_options {
        MaterialSearchOptions::MaterialsDirectory(folder) => Some(folder.as_path()),
        _ => None,
    };
    let search = Search {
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
    let used: BTreeSet<_> = primitives()
        .map(|primitive| document.material_of(&primitive))
        .collect();
    if primitives().any(|primitive| primitive.get(&gltf::Semantic::TexCoords(0)).is_some()) {
        textures::give_namesake(&mut document, &used, &search).await;
    }
    let images = textures::find(&document, &used, list_bytes, &search).await?;
    let textures = textures::load(&document, images, resources, warnings).await;
    for material in used.iter().map(|&place| &document.materials[place]) {
        material
            .losses()
            .for_each(|effect| warnings.about_material(&material.name, effect));
    }

    build(path, &document, &parsed, &nodes, &textures, warnings)
}

/// A file of our own that is part of the program. It has no textures, and needs no other file.
pub(crate) fn built_in(name: &str, bytes: &[u8]) -> Model {
    let (path, mut warnings) = (Path::new(name), Warnings::default());
    let document = translate(bytes, path, &FsResourceIo, &mut warnings)
        .now_or_never()
        .expect("it reads no file");
    let model = document.and_then(|document| {
        let parsed = check::parse(&document)?;
        build(
            path,
            &document,
            &parsed,
            &Nodes::new(&parsed, &document.roots),
            &[],
            &mut warnings,
        )
    });
    model.expect("our own file is sound")
}

fn build(
    path: &Path,
    document: &Document,
    parsed: &gltf::Document,
    nodes: &Nodes,
    textures: &[Option<TextureResource>],
    warnings: &mut Warnings,
) -> Result<Model, Refusal> {
    let mut scene = Scene::new();
    let (graph, mut materials) = (
        &mut scene.graph,
        Materials::new(&document.materials, textures),
    );
    let root = graph.get_root();
    graph[root].set_name(path.file_name().unwrap_or_default().to_string_lossy());
    let handles = scene::build(document, parsed, nodes, &mut materials, warnings, graph)?;
    vrm::annotate(&document.json, &handles, graph);
    clips::add(document, parsed, &handles, graph)?;
    graph.update_hierarchical_data();
    check::placed(graph)?;
    Ok(Model::new(NodeMapping::UseNames, scene))
}

async fn translate(
    bytes: &[u8],
    path: &Path,
    io: &dyn ResourceIo,
    warnings: &mut Warnings,
) -> Result<Document, Refusal> {
    let mut document = if has_extension(path, "fbx") {
        fbx::translate(bytes, warnings)?
    } else {
        gltf_file::read(bytes, path, io, warnings).await?
    };
    repair::names(&mut document, path);
    repair::meshes(&mut document, warnings);
    repair::accessors(&mut document);
    repair::channels(&mut document, warnings);
    Ok(document)
}

/// A loader that panics would leave its resource pending, and every script waiting, for ever.
fn without_panic(loading: BoxedLoaderFuture) -> BoxedLoaderFuture {
    let caught = AssertUnwindSafe(loading).catch_unwind();
    Box::pin(caught.map(|result| result.unwrap_or_else(|_| Err(LoadError::new(DAMAGED)))))
}
