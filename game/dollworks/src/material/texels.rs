//! Reads a material's properties, colours and alpha on the CPU, and converts colours.

use super::shader;
use crate::math::Vec3;
use fyrox::{
    core::{algebra::Vector2, color::Color},
    fxhash::hash64,
    material::{MaterialProperty, MaterialResource},
    resource::texture::{Texture, TextureKind, TexturePixelKind, TextureResource},
};

/// The lowest alpha that counts as solid. Paint programs and compression leave solid texels a
/// little short of 255.
pub(crate) const SOLID: u8 = 250;
/// The highest alpha that counts as clear, with the same margin.
const CLEAR: u8 = u8::MAX - SOLID;

/// Converts one channel from sRGB to linear, by the curve of the sRGB standard.
pub(crate) fn linear(x: f32) -> f32 {
    if x < 0.04045 {
        x / 12.92
    } else {
        ((x + 0.055) / 1.055).powf(2.4)
    }
}

/// Converts one channel from linear to sRGB.
pub(crate) fn srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

/// Converts a linear colour to a `Color`, which the engine's lighting takes to be sRGB.
pub(crate) fn encoded(colour: Vec3, alpha: f32) -> Color {
    let srgb = colour.map(|x| byte(srgb(x)));
    Color::from_rgba(srgb.x, srgb.y, srgb.z, byte(alpha))
}

/// Converts a channel from the range 0 to 1 to the nearest byte.
pub(crate) fn byte(fraction: f32) -> u8 {
    (fraction * 255.0).round() as u8
}

/// Returns a property that is set in the material itself. The shader's defaults are not consulted.
pub(crate) fn property(material: &MaterialResource, name: &str) -> Option<MaterialProperty> {
    material
        .data_ref()
        .as_loaded_ref()?
        .property_group_ref("properties")?
        .property_ref(name)
        .cloned()
}

/// Returns a float property, or `default` if it is not set.
pub(crate) fn number(material: &MaterialResource, name: &str, default: f32) -> f32 {
    property(material, name)
        .and_then(|value| value.as_float())
        .unwrap_or(default)
}

/// Returns a boolean property, which is false if it is not set.
pub(crate) fn flag(material: &MaterialResource, name: &str) -> bool {
    property(material, name).and_then(|value| value.as_bool()) == Some(true)
}

/// Returns the colour that multiplies the base texture, which is white if it is not set.
pub(crate) fn base_colour(material: &MaterialResource) -> Color {
    property(material, "diffuseColor")
        .and_then(|colour| colour.as_color())
        .unwrap_or(Color::WHITE)
}

/// Whether the material is tinted by the mesh's vertex colours.
pub(crate) fn uses_vertex_colour(material: &MaterialResource) -> bool {
    flag(material, shader::VERTEX_COLOUR)
}

/// Whether the material is alpha-blended when it is drawn on the forward path.
pub(crate) fn blends(material: &MaterialResource) -> bool {
    property(material, "blend").and_then(|blend| blend.as_bool()) != Some(false)
}

/// Returns the lowest alpha with which a texel of the base texture passes the alpha cutoff.
/// `None` if no texel is sure to pass: the base colour is too faint, or there is an opacity map.
pub(crate) fn least_solid_alpha(material: &MaterialResource) -> Option<u8> {
    // The shader multiplies a texel's alpha by the base colour's, and compares that with the
    // cutoff, whose default is 0.5.
    let cutoff = number(material, "alphaCutoff", 0.5);
    let min_alpha = cutoff * 255.0 / f32::from(base_colour(material).a.max(1));
    let has_opacity_map = material
        .data_ref()
        .as_loaded_ref()?
        .texture(shader::OPACITY)
        .is_some();
    let ignores_texels = flag(material, "ignoreTextureAlpha")
        || base_texture(material).is_none_or(|base| !has_readable_alpha(&base));

    let can_be_solid = min_alpha <= 1.0 && !has_opacity_map;
    if !can_be_solid {
        None
    } else if ignores_texels {
        Some(0)
    } else {
        Some(byte(min_alpha))
    }
}

fn has_readable_alpha(texture: &TextureResource) -> bool {
    texture
        .data_ref()
        .as_loaded_ref()
        .and_then(layout)
        .is_some_and(|layout| layout.alpha.is_some())
}

/// Multiplies two colours channel by channel, alpha included.
pub(crate) fn multiply(a: Color, b: Color) -> Color {
    a.as_frgba().component_mul(&b.as_frgba()).into()
}

/// The column and row at `uv` in a grid of `size` cells, which repeats.
pub(crate) fn cell_at(uv: Vector2<f32>, size: Vector2<u32>) -> Vector2<u32> {
    // The `min` is for a coordinate just under 0, whose remainder rounds up to 1.
    uv.zip_map(&size, |x, cells| {
        ((x.rem_euclid(1.0) * cells as f32) as u32).min(cells.saturating_sub(1))
    })
}

/// Returns the material's albedo texture, if it has one.
pub(crate) fn base_texture(material: &MaterialResource) -> Option<TextureResource> {
    material.data_ref().as_loaded_ref()?.texture(shader::BASE)
}

/// Calls `read` with a function from texture coordinates to the colour of the base texture there.
/// That is white for a material with no texture, or with a compressed one. The texture is locked
/// until `read` returns.
pub(crate) fn with_texels<T>(
    material: &MaterialResource,
    read: impl FnOnce(&dyn Fn(Vector2<f32>) -> Color) -> T,
) -> T {
    let texture = base_texture(material);
    let guard = texture.as_ref().map(|texture| texture.data_ref());
    let loaded = guard.as_ref().and_then(|guard| guard.as_loaded_ref());
    read(&|uv| {
        loaded
            .and_then(|texture| texel(texture, uv))
            .unwrap_or(Color::WHITE)
    })
}

/// How a pixel is stored. Of a 16-bit channel, only the high byte is read.
pub(super) struct Layout {
    /// The size of one pixel.
    pub pixel_bytes: usize,
    /// The offsets of red, green and blue in a pixel.
    colour: [usize; 3],
    /// The offset of alpha, if the format has it.
    alpha: Option<usize>,
}

impl Layout {
    /// Reads one pixel of an image. `None` if `bytes` end before it.
    pub fn read(&self, bytes: &[u8], pixel_index: usize) -> Option<Color> {
        let start = pixel_index * self.pixel_bytes;
        let pixel = bytes.get(start..)?.get(..self.pixel_bytes)?;
        let [r, g, b] = self.colour.map(|offset| pixel[offset]);
        let a = self.alpha.map_or(u8::MAX, |offset| pixel[offset]);
        Some(Color::from_rgba(r, g, b, a))
    }
}

/// Returns how a texture's pixels are stored. `None` for a format that we do not read.
pub(super) fn layout(texture: &Texture) -> Option<Layout> {
    use TexturePixelKind::*;
    let (pixel_bytes, colour, alpha) = match texture.pixel_kind() {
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
        pixel_bytes,
        colour,
        alpha,
    })
}

/// Reads the texel that contains `uv`, with no filtering.
fn texel(texture: &Texture, uv: Vector2<f32>) -> Option<Color> {
    let TextureKind::Rectangle { width, height } = texture.kind() else {
        return None;
    };
    let cell = cell_at(uv, Vector2::new(width, height)).cast::<usize>();
    layout(texture)?.read(texture.data(), cell.y * width as usize + cell.x)
}

/// Returns a key that is equal for textures with the same pixels and sampler. Two model files that
/// embed the same image load it as two resources, so the resource's identity would not do.
pub(crate) fn fingerprint(texture: &TextureResource) -> String {
    let uuid = texture.resource_uuid();
    let guard = texture.data_ref();
    let Some(loaded) = guard.as_loaded_ref() else {
        return uuid.to_string();
    };
    let sampler = (
        loaded.magnification_filter(),
        loaded.s_wrap_mode(),
        loaded.t_wrap_mode(),
    );
    let hash = hash64(loaded.data());
    format!("{:?}", (loaded.kind(), loaded.pixel_kind(), sampler, hash))
}

/// Which kinds of alpha occur in a set of values, such as a texture's.
#[derive(Clone, Copy, Default)]
pub(crate) struct AlphaRange {
    /// Whether some value is invisible, or nearly so.
    pub has_invisible: bool,
    /// Whether some value is translucent.
    pub has_translucent: bool,
    /// Whether some value is opaque, or nearly so.
    pub has_opaque: bool,
}

impl AlphaRange {
    /// Finds which kinds of alpha occur among `values`.
    pub fn of(values: impl IntoIterator<Item = u8>) -> Self {
        let mut range = Self::default();
        for alpha in values {
            range.has_invisible |= alpha <= CLEAR;
            range.has_translucent |= alpha > CLEAR && alpha < SOLID;
            range.has_opaque |= alpha >= SOLID;
        }
        range
    }

    /// Returns the kinds of alpha that may occur when values of the two ranges are multiplied.
    pub fn times(self, other: Self) -> Self {
        let shows = |range: Self| range.has_translucent || range.has_opaque;
        Self {
            has_invisible: self.has_invisible || other.has_invisible,
            has_translucent: (self.has_translucent && shows(other))
                || (other.has_translucent && shows(self)),
            has_opaque: self.has_opaque && other.has_opaque,
        }
    }

    /// Whether no value lets anything show through.
    pub fn is_solid(self) -> bool {
        !self.has_invisible && !self.has_translucent
    }
}

/// Finds the kinds of alpha in a texture's alpha channel. A texture with none is solid.
pub(crate) fn alpha_range(texture: &TextureResource) -> AlphaRange {
    channel_range(texture, |layout| layout.alpha)
}

/// Finds the kinds of alpha in an opacity map. They are in its alpha channel, unless that is all
/// solid, and then they are in its grey level.
pub(crate) fn opacity_range(texture: &TextureResource) -> AlphaRange {
    let alpha = alpha_range(texture);
    if alpha.is_solid() {
        channel_range(texture, |layout| Some(layout.colour[0]))
    } else {
        alpha
    }
}

/// Finds the kinds of alpha in one channel. `channel` gives that channel's offset in a pixel.
fn channel_range(texture: &TextureResource, channel: fn(&Layout) -> Option<usize>) -> AlphaRange {
    let guard = texture.data_ref();
    let Some((texture, layout)) = guard
        .as_loaded_ref()
        .and_then(|texture| Some((texture, layout(texture)?)))
    else {
        // A texture that cannot be read, such as a compressed one, is taken to be a cut-out.
        return AlphaRange::of([0, u8::MAX]);
    };
    let Some(offset) = channel(&layout) else {
        return AlphaRange::of([u8::MAX]);
    };
    let bytes = texture.mip_level_data(0).iter().copied();
    AlphaRange::of(bytes.skip(offset).step_by(layout.pixel_bytes))
}
