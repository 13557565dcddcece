//! Finds and decodes a model's textures. One that is missing is only a warning.

use super::{
    appearance::{Alpha, Mapping, TextureUse},
    document::{Document, Image},
    io,
    limits::{self, MAX_ONE_TEXTURE_MIB, MAX_TEXTURE_MIB, limit},
    refusal::Refusal,
    texture_search::Search,
    warnings::Warnings,
};
use crate::{material::shader, math::Vec3};
use fyrox::{
    asset::manager::ResourceManager,
    resource::texture::{Texture, TextureMagnificationFilter, TextureResource},
};
use image::{ImageDecoder, ImageFormat, ImageReader};
use std::{collections::BTreeSet, io::Cursor, path::PathBuf};

/// An image that has been found, and not yet decoded.
pub(super) enum Source {
    Embedded,
    /// A file of the project is shared between the models that use it.
    Registered(PathBuf),
    Loose(Vec<u8>),
}

/// A model that is one plain grey all over takes the image of its own name, if there is one beside it.
/// `used` lists the materials that it draws.
pub(super) async fn give_namesake(
    document: &mut Document,
    used: &BTreeSet<usize>,
    search: &Search<'_>,
) {
    const SAME: f32 = 0.02;
    let own = || used.iter().map(|&place| &document.materials[place]);
    let grey = Vec3::repeat(own().next().map_or(0.0, |first| first.colour.x));
    if own().any(|own| own.texture(shader::BASE).is_some() || (own.colour - grey).amax() > SAME) {
        return;
    }
    let Some(file) = search.namesake().await else {
        return;
    };
    let name = file
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into();
    let image = document.images.len();
    document.images.push(Image {
        name,
        embedded: None,
    });
    for &place in used {
        let material = &mut document.materials[place];
        material.colour = Vec3::repeat(1.0);
        material.alpha = Alpha::Blend;
        material.textures.insert(
            0,
            TextureUse {
                binding: shader::BASE,
                image,
                sampler: None,
                mapping: Mapping::default(),
            },
        );
    }
}

/// Each image of the `used` materials, by its number. The model is refused if they are too large in all, or
/// beside the `list_bytes` of its meshes and clips.
pub(super) async fn find(
    document: &Document,
    used: &BTreeSet<usize>,
    list_bytes: usize,
    search: &Search<'_>,
) -> Result<Vec<(usize, Result<Source, Refusal>)>, Refusal> {
    let uses = used
        .iter()
        .flat_map(|&place| &document.materials[place].textures);
    let used: BTreeSet<_> = uses.map(|used| used.image).collect();
    let (mut found, mut total, mut largest) = (Vec::new(), 0, 0);
    for (number, image) in document
        .images
        .iter()
        .enumerate()
        .filter(|(number, _)| used.contains(number))
    {
        let source = match &image.embedded {
            Some(bytes) => Ok((Source::Embedded, decoded_size(bytes))),
            None => open(&image.name, search).await,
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
    let reader = ImageReader::with_format(
        Cursor::new(bytes),
        image::guess_format(bytes).unwrap_or(ImageFormat::Tga),
    );
    reader.into_decoder().map_or(bytes.len(), |image| {
        let (width, height) = image.dimensions();
        image
            .total_bytes()
            .max((u64::from(width) * u64::from(height)).saturating_mul(4)) as usize
    })
}

/// One entry for each of the document's images.
pub(super) async fn load(
    document: &Document,
    sources: Vec<(usize, Result<Source, Refusal>)>,
    resources: &ResourceManager,
    warnings: &mut Warnings,
) -> Vec<Option<TextureResource>> {
    let mut textures = vec![None; document.images.len()];
    for (number, source) in sources {
        let image = &document.images[number];
        let mut uses = document
            .materials
            .iter()
            .flat_map(|material| &material.textures);
        let sampler = uses
            .find(|used| used.image == number)
            .and_then(|used| used.sampler);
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
            Err(why) => warnings.add(format!("the texture {} is left out: {why}", image.name)),
        }
    }
    textures
}

/// Finds and reads an image's file. Also returns its decoded size, in bytes.
async fn open(name: &str, search: &Search<'_>) -> Result<(Source, usize), Refusal> {
    let place = search
        .find(name)
        .await
        .ok_or("it is not found. Put it beside the model, or at that path from there.")?;
    let bytes = io::read(search.io, &place).await?;
    let size = decoded_size(&bytes);
    Ok((
        if search.is_registered(&place) && bgr_size(&bytes).is_none() {
            Source::Registered(place)
        } else {
            Source::Loose(bytes)
        },
        size,
    ))
}

fn decode(bytes: &[u8]) -> Result<TextureResource, Refusal> {
    let mut texture = Texture::load_from_memory(bytes, Default::default()).map_err(unreadable)?;
    if let Some(size) = bgr_size(bytes) {
        texture
            .modify()
            .data_mut()
            .chunks_exact_mut(size)
            .for_each(|pixel| pixel.swap(0, 2));
    }
    Ok(TextureResource::new_embedded(texture))
}

/// The size of a pixel, for a DDS file that has blue first. The engine takes that for red.
fn bgr_size(bytes: &[u8]) -> Option<usize> {
    // Its bits for each pixel, and its mask for red.
    let &[bits @ (24 | 32), 0, 0, 0, 0, 0, 255, 0] = bytes.strip_prefix(b"DDS ")?.get(84..92)?
    else {
        return None;
    };
    Some(usize::from(bits) / 8)
}

fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    format!("it cannot be read ({cause}). Save it as PNG or JPEG.")
}
