//! Finds a model's textures and puts them on its materials. One that is missing is only a warning.

use super::{
    document::Document,
    io,
    limits::{self, MAX_ONE_TEXTURE_MIB, MAX_TEXTURE_MIB, limit},
    paths::tidy,
    refusal::Refusal,
};
use fyrox::{
    asset::{io::ResourceIo, manager::ResourceManager},
    core::{log::Log, pool::Handle},
    resource::{
        model::{MaterialSearchOptions, ModelImportOptions},
        texture::{Texture, TextureMagnificationFilter, TextureResource},
    },
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use image::{ImageDecoder, ImageFormat, ImageReader};
use std::{
    collections::BTreeSet,
    io::Cursor,
    path::{Path, PathBuf},
};

/// An image that has been found, and not yet decoded.
pub(super) enum Source {
    Embedded,
    /// A file of the project is shared between the models that use it.
    Registered(PathBuf),
    Loose(Vec<u8>),
}

/// Each image that a material uses, by its number. The model is refused if they are too large in all, or
/// beside the `list_bytes` of its meshes and clips.
pub(super) async fn find(
    document: &Document,
    list_bytes: usize,
    model: &Path,
    options: &ModelImportOptions,
    io: &dyn ResourceIo,
    resources: &ResourceManager,
) -> Result<Vec<(usize, Result<Source, Refusal>)>, Refusal> {
    let used: BTreeSet<_> = document.textures.iter().map(|used| used.image).collect();
    let (mut found, mut total, mut largest) = (Vec::new(), 0, 0);
    for (number, image) in document.images.iter().enumerate().filter(|(number, _)| used.contains(number)) {
        let source = match &image.embedded {
            Some(bytes) => Ok((Source::Embedded, decoded_size(bytes))),
            None => open(places(&image.name, model, options), io, resources).await,
        };
        let source = source.and_then(|(source, size)| {
            if size > MAX_ONE_TEXTURE_MIB << 20 {
                return Err(format!(
                    "it takes {} MiB, and the limit is {MAX_ONE_TEXTURE_MIB}. Scale it down to 8K.",
                    size >> 20
                ));
            }
            (total, largest) = (total + size, largest.max(size));
            Ok(source)
        });
        limit("MiB of textures or more", total >> 20, MAX_TEXTURE_MIB)?;
        found.push((number, source));
    }
    limits::memory(list_bytes, total, largest)?;
    Ok(found)
}

/// In bytes, from the image's header. A graphics card gives a pixel four bytes at least.
fn decoded_size(bytes: &[u8]) -> usize {
    // As in the engine, what has no signature is a TGA file.
    let reader =
        ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes).unwrap_or(ImageFormat::Tga));
    reader.into_decoder().map_or(bytes.len(), |image| {
        let (width, height) = image.dimensions();
        image.total_bytes().max((u64::from(width) * u64::from(height)).saturating_mul(4)) as usize
    })
}

/// One entry for each of the document's images.
pub(super) async fn load(
    document: &Document,
    sources: Vec<(usize, Result<Source, Refusal>)>,
    model: &Path,
    resources: &ResourceManager,
) -> Vec<Option<TextureResource>> {
    let mut textures = vec![None; document.images.len()];
    for (number, source) in sources {
        let image = &document.images[number];
        let sampler =
            document.textures.iter().find(|used| used.image == number).and_then(|used| used.sampler);
        let texture = match source {
            Ok(Source::Embedded) => decode(image.embedded.as_deref().unwrap_or_default()),
            Ok(Source::Loose(bytes)) => decode(&bytes),
            Ok(Source::Registered(path)) => match resources.try_request::<Texture>(path) {
                Some(texture) => texture.await.map_err(unreadable),
                None => Err(unreadable("it is no image")),
            },
            Err(why) => Err(why),
        };
        match texture {
            Ok(texture) => {
                if let Some((sharp, [u, v])) = sampler {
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

/// The first of the places that has a file, and that image's decoded size.
async fn open(
    places: Vec<PathBuf>,
    io: &dyn ResourceIo,
    resources: &ResourceManager,
) -> Result<(Source, usize), Refusal> {
    for place in places.iter().map(|place| tidy(place)) {
        let is_registered = resources.state().resource_registry.lock().is_registered(&place);
        if is_registered || io.is_file(&place).await {
            let bytes = io::read(io, &place).await?;
            let size = decoded_size(&bytes);
            return Ok((if is_registered { Source::Registered(place) } else { Source::Loose(bytes) }, size));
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
