//! The one way to read a material's colours.

use fyrox::{
    core::{algebra::Vector2, color::Color},
    material::{MaterialProperty, MaterialResource},
    resource::texture::{Texture, TextureKind, TexturePixelKind, TextureResource},
};

pub(crate) fn base_colour(material: &MaterialResource) -> Color {
    let material = material.data_ref();
    match material
        .as_loaded_ref()
        .and_then(|material| material.property_group_ref("properties")?.property_ref("diffuseColor"))
    {
        Some(MaterialProperty::Color(colour)) => *colour,
        _ => Color::WHITE,
    }
}

pub(crate) fn multiply(a: Color, b: Color) -> Color {
    a.as_frgba().component_mul(&b.as_frgba()).into()
}

/// The column and row at `uv` in a grid of `size` cells, which repeats.
pub(crate) fn cell_at(uv: Vector2<f32>, size: Vector2<u32>) -> Vector2<u32> {
    uv.map(|x| x.rem_euclid(1.0)).component_mul(&size.cast()).map(|x| x as u32)
}

pub(super) fn base_texture(material: &MaterialResource) -> Option<TextureResource> {
    material.data_ref().as_loaded_ref()?.texture("diffuseTexture")
}

/// Whether any texel can be see-through.
pub(crate) fn has_alpha(material: &MaterialResource) -> bool {
    base_texture(material)
        .is_some_and(|texture| texture.data_ref().as_loaded_ref().and_then(channels) == Some(4))
}

/// Lends `read` a function from texture coordinates to the colour of the material's texture there.
/// That is white for a material with no texture, or with a compressed one.
pub(crate) fn with_texels<T>(
    material: &MaterialResource,
    read: impl FnOnce(&dyn Fn(Vector2<f32>) -> Color) -> T,
) -> T {
    let texture = base_texture(material);
    let texture = texture.as_ref().map(|texture| texture.data_ref());
    let texture = texture.as_ref().and_then(|texture| texture.as_loaded_ref());
    read(&|uv| texture.and_then(|texture| texel(texture, uv)).unwrap_or(Color::WHITE))
}

/// Each is one byte. `None` for a format that we do not read.
fn channels(texture: &Texture) -> Option<usize> {
    match texture.pixel_kind() {
        TexturePixelKind::RGB8 | TexturePixelKind::SRGB8 => Some(3),
        TexturePixelKind::RGBA8 | TexturePixelKind::SRGBA8 => Some(4),
        _ => None,
    }
}

fn texel(texture: &Texture, uv: Vector2<f32>) -> Option<Color> {
    let TextureKind::Rectangle { width, height } = texture.kind() else { return None };
    let bytes = channels(texture)?;
    let at = cell_at(uv, Vector2::new(width, height)).cast::<usize>();
    let pixel = texture.data().get((at.y * width as usize + at.x) * bytes..)?.get(..bytes)?;
    Some(Color::from_rgba(pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)))
}
