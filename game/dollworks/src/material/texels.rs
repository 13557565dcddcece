//! The one way to read a material's colours.

use super::shader;
use crate::math::Vec3;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    fxhash::hash64,
    material::{MaterialProperty, MaterialResource},
    resource::texture::{Texture, TextureKind, TexturePixelKind, TextureResource},
};

/// The least alpha that counts as solid. Paint programs and compression leave it a little short of whole.
pub(crate) const SOLID: u8 = 250;

/// From sRGB.
pub(crate) fn linear(x: f32) -> f32 {
    if x < 0.04045 {
        x / 12.92
    } else {
        ((x + 0.055) / 1.055).powf(2.4)
    }
}

pub(crate) fn srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

/// From a linear colour. The engine lights colours as sRGB.
pub(crate) fn encoded(colour: Vec3, alpha: f32) -> Color {
    let srgb = colour.map(|x| byte(srgb(x)));
    Color::from_rgba(srgb.x, srgb.y, srgb.z, byte(alpha))
}

pub(crate) fn byte(share: f32) -> u8 {
    (share * 255.0).round() as u8
}

pub(crate) fn property(material: &MaterialResource, name: &str) -> Option<MaterialProperty> {
    material
        .data_ref()
        .as_loaded_ref()?
        .property_group_ref("properties")?
        .property_ref(name)
        .cloned()
}

pub(crate) fn number(material: &MaterialResource, name: &str, default: f32) -> f32 {
    property(material, name)
        .and_then(|own| own.as_float())
        .unwrap_or(default)
}

pub(crate) fn flag(material: &MaterialResource, name: &str) -> bool {
    property(material, name).and_then(|own| own.as_bool()) == Some(true)
}

pub(crate) fn base_colour(material: &MaterialResource) -> Color {
    property(material, "diffuseColor")
        .and_then(|colour| colour.as_color())
        .unwrap_or(Color::WHITE)
}

pub(crate) fn uses_vertex_colour(material: &MaterialResource) -> bool {
    flag(material, shader::VERTEX_COLOUR)
}

/// Whether the forward path lets what is behind show through it.
pub(crate) fn blends(material: &MaterialResource) -> bool {
    property(material, "blend").and_then(|blend| blend.as_bool()) != Some(false)
}

/// The alpha that a texel of the base texture needs to be drawn solid. `None` if none is sure to be.
pub(crate) fn least_solid_alpha(material: &MaterialResource) -> Option<u8> {
    let cutoff = number(material, "alphaCutoff", 0.5);
    let least = cutoff * 255.0 / f32::from(base_colour(material).a.max(1));
    let has_opacity_map = material
        .data_ref()
        .as_loaded_ref()?
        .texture(shader::OPACITY)
        .is_some();
    let ignores_texels = flag(material, "ignoreTextureAlpha")
        || base_texture(material).is_none_or(|base| {
            base.data_ref()
                .as_loaded_ref()
                .and_then(layout)
                .is_none_or(|own| own.alpha.is_none())
        });
    (least <= 1.0 && !has_opacity_map).then(|| if ignores_texels { 0 } else { byte(least) })
}

pub(crate) fn multiply(a: Color, b: Color) -> Color {
    a.as_frgba().component_mul(&b.as_frgba()).into()
}

/// The column and row at `uv` in a grid of `size` cells, which repeats.
pub(crate) fn cell_at(uv: Vector2<f32>, size: Vector2<u32>) -> Vector2<u32> {
    // Just under 0, the remainder rounds up to 1.
    uv.zip_map(&size, |x, cells| {
        ((x.rem_euclid(1.0) * cells as f32) as u32).min(cells.saturating_sub(1))
    })
}

pub(crate) fn base_texture(material: &MaterialResource) -> Option<TextureResource> {
    material.data_ref().as_loaded_ref()?.texture(shader::BASE)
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
    read(&|uv| {
        texture
            .and_then(|texture| texel(texture, uv))
            .unwrap_or(Color::WHITE)
    })
}

/// The size of a pixel, and where in it the highest byte of each channel is.
pub(super) struct Layout {
    pub size: usize,
    colour: [usize; 3],
    alpha: Option<usize>,
}

impl Layout {
    pub fn read(&self, bytes: &[u8], pixel: usize) -> Option<Color> {
        let pixel = bytes.get(pixel * self.size..)?.get(..self.size)?;
        let [r, g, b] = self.colour.map(|place| pixel[place]);
        Some(Color::from_rgba(
            r,
            g,
            b,
            self.alpha.map_or(u8::MAX, |place| pixel[place]),
        ))
    }
}

/// `None` for a format that we do not read.
pub(super) fn layout(texture: &Texture) -> Option<Layout> {
    use TexturePixelKind::*;
    let (size, colour, alpha) = match texture.pixel_kind() {
        Luminance8 => (1, [0; 3], None),
        LuminanceAlpha8 => (2, [0; 3], Some(1)),
        RGB8 | SRGB8 => (3, [0, 1, 2], None),
        RGBA8 | SRGBA8 => (4, [0, 1, 2], Some(3)),
        Luminance16 => (2, [1; 3], None),
        LuminanceAlpha16 => (4, [1; 3], Some(3)),
        RGB16 => (6, [1, 3, 5], None),
        RGBA16 => (8, [1, 3, 5], Some(7)),
        _ => return None,
    };
    Some(Layout {
        size,
        colour,
        alpha,
    })
}

fn texel(texture: &Texture, uv: Vector2<f32>) -> Option<Color> {
    let TextureKind::Rectangle { width, height } = texture.kind() else {
        return None;
    };
    let at = cell_at(uv, Vector2::new(width, height)).cast::<usize>();
    layout(texture)?.read(texture.data(), at.y * width as usize + at.x)
}

/// Equal for textures that draw alike, though each file has a copy of its own.
pub(crate) fn fingerprint(texture: &TextureResource) -> String {
    let data = texture.data_ref();
    let Some(own) = data.as_loaded_ref() else {
        return texture.key().to_string();
    };
    let sampler = (
        own.magnification_filter(),
        own.s_wrap_mode(),
        own.t_wrap_mode(),
    );
    format!(
        "{:?}",
        (own.kind(), own.pixel_kind(), sampler, hash64(own.data()))
    )
}

/// Which kinds of alpha occur.
#[derive(Clone, Copy, Default)]
pub(crate) struct AlphaRange {
    pub clear: bool,
    pub partial: bool,
    pub solid: bool,
}

impl AlphaRange {
    pub fn of(values: impl IntoIterator<Item = u8>) -> Self {
        values
            .into_iter()
            .fold(Self::default(), |range, alpha| Self {
                clear: range.clear | (alpha <= !SOLID),
                partial: range.partial | (alpha > !SOLID && alpha < SOLID),
                solid: range.solid | (alpha >= SOLID),
            })
    }

    /// What may come of multiplying the two.
    pub fn times(self, other: Self) -> Self {
        let shows = |range: Self| range.partial || range.solid;
        Self {
            clear: self.clear || other.clear,
            partial: self.partial && shows(other) || other.partial && shows(self),
            solid: self.solid && other.solid,
        }
    }

    pub fn is_solid(self) -> bool {
        !self.clear && !self.partial
    }
}

pub(crate) fn alpha_range(texture: &TextureResource) -> AlphaRange {
    range(texture, |layout| layout.alpha)
}

/// An opacity map has it in its alpha, or else in its grey.
pub(crate) fn opacity_range(texture: &TextureResource) -> AlphaRange {
    Some(alpha_range(texture))
        .filter(|alpha| !alpha.is_solid())
        .unwrap_or_else(|| range(texture, |layout| Some(layout.colour[0])))
}

fn range(texture: &TextureResource, channel: fn(&Layout) -> Option<usize>) -> AlphaRange {
    let texture = texture.data_ref();
    let Some((texture, layout)) = texture
        .as_loaded_ref()
        .and_then(|texture| Some((texture, layout(texture)?)))
    else {
        // A compressed one is taken to be a cut-out.
        return AlphaRange::of([0, u8::MAX]);
    };
    match channel(&layout) {
        Some(place) => AlphaRange::of(
            texture
                .mip_level_data(0)
                .iter()
                .copied()
                .skip(place)
                .step_by(layout.size),
        ),
        None => AlphaRange::of([u8::MAX]),
    }
}
