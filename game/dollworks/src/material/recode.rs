//! Makes textures with mip levels from pixels in memory.

use super::texels::layout;
use fyrox::resource::texture::{Texture, TextureMagnificationFilter, TextureResource};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use std::io::Cursor;

/// Makes a texture of an image. It goes through a TGA file in memory, because the engine makes mip
/// levels only for a texture that it decodes. With `is_sharp`, magnified texels are not blended.
pub(crate) fn to_texture(image: &DynamicImage, is_sharp: bool) -> Option<Texture> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Tga).ok()?;

    let mut texture = Texture::load_from_memory(file.get_ref(), Default::default()).ok()?;
    if is_sharp {
        texture.set_magnification_filter(TextureMagnificationFilter::Nearest);
        texture.set_anisotropy_level(1.0);
    }
    Some(texture)
}

/// Copies a texture to one with eight bits for each colour, and no alpha. `None` if it is compressed.
pub(crate) fn to_rgb8(original: &TextureResource) -> Option<TextureResource> {
    let original = original.data_ref();
    let original = original.as_loaded_ref()?;
    let layout = layout(original)?;
    let size = original.kind().rectangle_size()?;

    let mut image = RgbImage::new(size.x, size.y);
    for (index, pixel) in image.pixels_mut().enumerate() {
        let colour = layout.read(original.data(), index)?;
        *pixel = Rgb([colour.r, colour.g, colour.b]);
    }

    let is_sharp = original.magnification_filter() == TextureMagnificationFilter::Nearest;
    let mut copy = to_texture(&image.into(), is_sharp)?;
    copy.set_s_wrap_mode(original.s_wrap_mode());
    copy.set_t_wrap_mode(original.t_wrap_mode());
    Some(TextureResource::new_embedded(copy))
}
