//! Finds a model's textures and puts them on its materials. One that is missing is only a warning.

use super::{document::Document, io, paths::tidy, refusal::Refusal};
use fyrox::{
    asset::{io::ResourceIo, manager::ResourceManager},
    core::{log::Log, pool::Handle},
    resource::{
        model::{MaterialSearchOptions, ModelImportOptions},
        texture::{Texture, TextureMagnificationFilter, TextureResource},
    },
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use std::path::{Path, PathBuf};

/// One entry for each of the document's images.
pub(super) async fn load(
    document: &Document,
    model: &Path,
    options: &ModelImportOptions,
    io: &dyn ResourceIo,
    resources: &ResourceManager,
) -> Vec<Option<TextureResource>> {
    let mut textures = vec![None; document.images.len()];
    for (number, image) in document.images.iter().enumerate() {
        let Some(used) = document.textures.iter().find(|used| used.image == number) else {
            continue;
        };
        let texture = match &image.embedded {
            Some(bytes) => decode(bytes),
            None => open(places(&image.name, model, options), io, resources).await,
        };
        match texture {
            Ok(texture) => {
                if let Some((sharp, [u, v])) = used.sampler {
                    let mut data = texture.data_ref();
                    data.set_s_wrap_mode(u);
                    data.set_t_wrap_mode(v);
                    if sharp {
                        data.set_magnification_filter(TextureMagnificationFilter::Nearest);
                        // It would blur a palette's cells together.
                        data.set_anisotropy_level(1.0);
                    }
                }
                textures[number] = Some(texture);
            }
            Err(why) => {
                Log::warn(format!("{}: the texture {} is left out: {why}", model.display(), image.name))
            }
        }
    }
    textures
}

/// Where the file may be. Exporters often store a path on the artist's own disk.
fn places(name: &str, model: &Path, options: &ModelImportOptions) -> Vec<PathBuf> {
    let file = Path::new(name).file_name().unwrap_or_default();
    let mut places = Vec::new();
    if let MaterialSearchOptions::MaterialsDirectory(folder) = &options.material_search_options {
        places.push(folder.join(file));
    }
    places.extend([model.with_file_name(name), model.with_extension("fbm").join(file)]);
    for folder in model.ancestors().skip(1) {
        places.extend(["", "textures", "Textures"].map(|inner| folder.join(inner).join(file)));
    }
    places
}

async fn open(
    places: Vec<PathBuf>,
    io: &dyn ResourceIo,
    resources: &ResourceManager,
) -> Result<TextureResource, Refusal> {
    for place in places.iter().map(|place| tidy(place)) {
        // A file of the project is shared between the models that use it.
        if resources.state().resource_registry.lock().is_registered(&place)
            && let Some(texture) = resources.try_request::<Texture>(&place)
        {
            return texture.await.map_err(unreadable);
        }
        if io.is_file(&place).await {
            return decode(&io::read(io, &place).await?);
        }
    }
    Err("it is not found. Put it beside the model.".into())
}

fn decode(bytes: &[u8]) -> Result<TextureResource, Refusal> {
    let texture = Texture::load_from_memory(bytes, Default::default());
    texture.map(TextureResource::new_embedded).map_err(unreadable)
}

fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    format!("it cannot be read ({cause}). Save it as PNG or JPEG.")
}

pub(super) fn bind(
    document: &Document,
    textures: &[Option<TextureResource>],
    parsed: &gltf::Document,
    nodes: &[Handle<Node>],
    graph: &Graph,
) {
    for (node, &handle) in parsed.nodes().zip(nodes) {
        let (Some(source), Some(mesh)) = (node.mesh(), graph[handle].cast::<Mesh>()) else {
            continue;
        };
        for (primitive, surface) in source.primitives().zip(mesh.surfaces()) {
            let material = primitive.material().index();
            for used in document.textures.iter().filter(|used| Some(used.material) == material) {
                let mut material = surface.material().data_ref();
                match textures.get(used.image) {
                    Some(Some(texture)) => material.bind(used.binding, texture.clone()),
                    // These maps are scaled by a factor of one, which alone gives metal or a glow.
                    _ if used.binding == "metallicRoughnessTexture" => {
                        material.set_property("metallicFactor", 0.0f32)
                    }
                    _ if used.binding == "emissionTexture" => {
                        material.set_property("emissionStrength", crate::math::Vec3::zeros())
                    }
                    _ => {}
                }
            }
        }
    }
}
