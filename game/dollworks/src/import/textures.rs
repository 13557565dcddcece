//! Finds and decodes a model's textures. One that is missing is only a warning.

use super::{
    appearance::{AlphaMode, Sampler, TextureUse, UvMapping},
    document::{Document, Image},
    io,
    limits::{self, MAX_ONE_TEXTURE_MIB, MAX_TEXTURE_MIB, check_limit},
    refusal::Refusal,
    texture_search::TextureSearch,
    warnings::Warnings,
};
use crate::{
    material::{recode, shader},
    math::Vec3,
};
use fyrox::{
    asset::manager::ResourceManager,
    resource::texture::{Texture, TextureMagnificationFilter, TexturePixelKind, TextureResource},
};
use image::{ImageDecoder, ImageFormat, ImageReader};
use std::{
    collections::BTreeSet,
    io::Cursor,
    path::{Path, PathBuf},
};

/// Linear colours whose channels are all within this of one value count as the same grey.
const GREY_TOLERANCE: f32 = 0.02;

/// The fewest bytes that a graphics card gives a pixel.
const MIN_BYTES_PER_PIXEL: u64 = 4;

/// The outcome of the search for one of the document's images.
pub(super) struct FoundImage {
    image_index: usize,
    source: Result<ImageSource, Refusal>,
}

/// An image that has been found, and not yet decoded.
pub(super) enum ImageSource {
    /// The image is inside the model file.
    Embedded,
    /// The image is a file of the project, which the models that use it share.
    Registered(PathBuf),
    /// The bytes of a file that is not in the registry, or that the engine would decode wrongly.
    Unshared(Vec<u8>),
}

/// Textures a model that is plain grey all over with its namesake, which is an image that has the
/// model's name, if one is near it. `used_materials` lists the materials that the model draws.
pub(super) async fn apply_namesake_texture(
    document: &mut Document,
    used_materials: &BTreeSet<usize>,
    search: &TextureSearch<'_>,
) {
    if !is_plain_grey(document, used_materials) {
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
    for &material_index in used_materials {
        let material = &mut document.materials[material_index];
        material.colour = Vec3::repeat(1.0);
        material.alpha = AlphaMode::Blend;
        material.textures.insert(
            0,
            TextureUse {
                binding: shader::BASE,
                image,
                sampler: None,
                mapping: UvMapping::default(),
            },
        );
    }
}

/// Whether all of these materials are the same grey, with no base texture.
fn is_plain_grey(document: &Document, used_materials: &BTreeSet<usize>) -> bool {
    let materials = || {
        used_materials
            .iter()
            .map(|&index| &document.materials[index])
    };
    let grey = Vec3::repeat(materials().next().map_or(0.0, |first| first.colour.x));
    let is_coloured = materials().any(|material| {
        material.texture(shader::BASE).is_some() || (material.colour - grey).amax() > GREY_TOLERANCE
    });
    !is_coloured
}

/// Finds each image of the used materials. Refuses the model if the images are too large together,
/// or when added to its meshes and clips.
pub(super) async fn find(
    document: &Document,
    used_materials: &BTreeSet<usize>,
    mesh_and_clip_bytes: usize,
    search: &TextureSearch<'_>,
) -> Result<Vec<FoundImage>, Refusal> {
    let used_images: BTreeSet<usize> = used_materials
        .iter()
        .flat_map(|&index| &document.materials[index].textures)
        .map(|texture| texture.image)
        .collect();

    let mut found = Vec::new();
    let mut total_bytes: usize = 0;
    let mut largest_bytes: usize = 0;
    for (image_index, image) in document.images.iter().enumerate() {
        if !used_images.contains(&image_index) {
            continue;
        }
        let opened = match &image.embedded {
            Some(bytes) => Ok((ImageSource::Embedded, decoded_size(bytes))),
            None => open(&image.name, search).await,
        };
        let source = match opened {
            Ok((_, size)) if size > MAX_ONE_TEXTURE_MIB << 20 => Err(format!(
                "it takes {} MiB, and the limit is {MAX_ONE_TEXTURE_MIB}. Scale it down to 8K.",
                size >> 20
            )),
            Ok((source, size)) => {
                total_bytes += size;
                largest_bytes = largest_bytes.max(size);
                Ok(source)
            }
            Err(reason) => Err(reason),
        };
        check_limit(
            "MiB of textures or more",
            total_bytes >> 20,
            MAX_TEXTURE_MIB,
        )?;
        found.push(FoundImage {
            image_index,
            source,
        });
    }
    limits::check_memory(mesh_and_clip_bytes, total_bytes, largest_bytes)?;
    Ok(found)
}

/// The size in bytes that an image takes once decoded, from its header.
fn decoded_size(bytes: &[u8]) -> usize {
    // As in the engine, what has no signature is a TGA file.
    let reader = ImageReader::with_format(
        Cursor::new(bytes),
        image::guess_format(bytes).unwrap_or(ImageFormat::Tga),
    );
    reader.into_decoder().map_or(bytes.len(), |image| {
        let (width, height) = image.dimensions();
        let pixels = u64::from(width) * u64::from(height);
        image
            .total_bytes()
            .max(pixels.saturating_mul(MIN_BYTES_PER_PIXEL)) as usize
    })
}

/// Decodes the images that were found. Returns an entry for each of the document's images, which is
/// `None` for one that is unused or failed.
pub(super) async fn load(
    document: &Document,
    found: Vec<FoundImage>,
    resources: &ResourceManager,
    warnings: &mut Warnings,
) -> Vec<Option<TextureResource>> {
    let mut textures = vec![None; document.images.len()];
    for FoundImage {
        image_index,
        source,
    } in found
    {
        let image = &document.images[image_index];
        let texture = match source {
            Ok(ImageSource::Embedded) => decode(image.embedded.as_deref().unwrap_or_default()),
            Ok(ImageSource::Unshared(bytes)) => decode(&bytes),
            Ok(ImageSource::Registered(path)) => match resources.try_request::<Texture>(path) {
                Some(texture) => texture.await.map_err(unreadable),
                None => Err(unreadable("it is no image")),
            },
            Err(reason) => Err(reason),
        };
        match texture {
            Ok(texture) => {
                if let Some(sampler) = first_sampler(document, image_index) {
                    apply_sampler(&texture, sampler);
                }
                // The engine misaligns the rows of this format wherever a mip level has an odd width.
                let is_rgb16 = texture.data_ref().pixel_kind() == TexturePixelKind::RGB16;
                textures[image_index] = if is_rgb16 {
                    recode::to_rgb8(&texture)
                } else {
                    Some(texture)
                };
            }
            Err(reason) => {
                warnings.add(format!("the texture {} is left out: {reason}", image.name))
            }
        }
    }
    textures
}

/// The sampler of the first material that uses an image. The engine keeps one for each texture.
fn first_sampler(document: &Document, image_index: usize) -> Option<Sampler> {
    let mut textures = document
        .materials
        .iter()
        .flat_map(|material| &material.textures);
    textures
        .find(|texture| texture.image == image_index)?
        .sampler
}

fn apply_sampler(texture: &TextureResource, sampler: Sampler) {
    let [wrap_u, wrap_v] = sampler.wrap;
    let mut data = texture.data_ref();
    data.set_s_wrap_mode(wrap_u);
    data.set_t_wrap_mode(wrap_v);
    if sampler.is_nearest {
        data.set_magnification_filter(TextureMagnificationFilter::Nearest);
        // Anisotropic filtering would blur a palette's cells together.
        data.set_anisotropy_level(1.0);
    }
}

/// Finds and reads an image's file. Also returns its decoded size, in bytes.
async fn open(name: &str, search: &TextureSearch<'_>) -> Result<(ImageSource, usize), Refusal> {
    let path = search.find(name).await.ok_or_else(|| {
        let png = Path::new(name).with_extension("png");
        format!(
            "it is not found. Put it beside the model, or name the image that you have for it \"{}\".",
            png.file_name().unwrap_or_default().display()
        )
    })?;
    let bytes = io::read(search.io, &path).await?;
    let size = decoded_size(&bytes);
    let source = if search.is_registered(&path) && bgr_pixel_size(&bytes).is_none() {
        ImageSource::Registered(path)
    } else {
        ImageSource::Unshared(bytes)
    };
    Ok((source, size))
}

/// Decodes an image file into a texture that is embedded in the model.
fn decode(bytes: &[u8]) -> Result<TextureResource, Refusal> {
    let mut texture = Texture::load_from_memory(bytes, Default::default()).map_err(unreadable)?;
    if let Some(pixel_size) = bgr_pixel_size(bytes) {
        let mut data = texture.modify();
        for pixel in data.data_mut().chunks_exact_mut(pixel_size) {
            // Swap red and blue.
            pixel.swap(0, 2);
        }
    }
    Ok(TextureResource::new_embedded(texture))
}

/// The bytes per pixel of a DDS file that has blue first, which the engine takes for red.
fn bgr_pixel_size(bytes: &[u8]) -> Option<usize> {
    // These bytes of the header hold two little-endian words: the bits per pixel, and the mask of
    // the red channel. A mask of 0x00FF0000 puts red in a pixel's third byte.
    let &[bits @ (24 | 32), 0, 0, 0, 0, 0, 255, 0] = bytes.strip_prefix(b"DDS ")?.get(84..92)?
    else {
        return None;
    };
    Some(usize::from(bits) / 8)
}

fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    format!("it cannot be read ({cause}). Save it as PNG or JPEG.")
}
