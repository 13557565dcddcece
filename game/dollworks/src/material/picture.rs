//! Samples a texture on the CPU, with the filtering and wrapping that a graphics card would use.

use super::texels::{Layout, layout};
use fyrox::{
    core::algebra::{Vector2, Vector4},
    resource::texture::{TextureMagnificationFilter, TextureResource, TextureWrapMode},
};

/// A sample this near to a texel's centre, in texels, reads that texel alone. It saves three reads
/// when a texture is copied at its original size.
const TEXEL_CENTRE_TOLERANCE: f32 = 1e-3;

/// A copy of one mip level of a texture, with the texture's sampler settings.
pub(crate) struct Picture {
    bytes: Vec<u8>,
    layout: Layout,
    size: Vector2<u32>,
    /// The wrap modes along U and V.
    wraps: [TextureWrapMode; 2],
    /// Whether the nearest texel is read, with no bilinear filtering.
    is_sharp: bool,
}

impl Picture {
    /// Returns a texture's size in pixels. `None` if it cannot be read, as when it is compressed.
    pub fn size(texture: &TextureResource) -> Option<Vector2<u32>> {
        let guard = texture.data_ref();
        let readable = guard
            .as_loaded_ref()
            .filter(|loaded| layout(loaded).is_some())?;
        let size = readable.kind().rectangle_size()?;
        (size.min() > 0).then_some(size)
    }

    /// Copies the smallest mip level that has at least `min_size` pixels along both axes, or else
    /// the largest level.
    pub fn new(texture: &TextureResource, min_size: Vector2<u32>) -> Option<Self> {
        let full_size = Self::size(texture)?;
        let texture = texture.data_ref();
        let level_size = |level: u32| full_size.map(|length| length >> level);
        let level = (0..texture.mip_count())
            .rfind(|&level| level_size(level) >= min_size)
            .unwrap_or(0);

        // The level's bytes are found here, since the engine's `mip_level_data` panics on any level
        // but the first.
        let layout = layout(&texture)?;
        let level_bytes = |level: u32| level_size(level).product() as usize * layout.pixel_bytes;
        let start: usize = (0..level).map(level_bytes).sum();
        let bytes = texture.data().get(start..)?.get(..level_bytes(level))?;

        Some(Self {
            bytes: bytes.into(),
            layout,
            size: level_size(level),
            wraps: [texture.s_wrap_mode(), texture.t_wrap_mode()],
            is_sharp: texture.magnification_filter() == TextureMagnificationFilter::Nearest,
        })
    }

    /// Returns the colour at `uv`, with each channel from 0 to 1.
    pub fn sample(&self, uv: Vector2<f32>) -> Vector4<f32> {
        // In texels, with whole numbers at their centres.
        let position = uv.component_mul(&self.size.cast()).add_scalar(-0.5);
        let nearest = position.map(f32::round);
        if self.is_sharp || (position - nearest).amax() < TEXEL_CENTRE_TOLERANCE {
            return self.texel(nearest);
        }

        let corner = position.map(f32::floor);
        let sample_row = |left: Vector2<f32>| {
            let right = left + Vector2::x();
            self.texel(left)
                .lerp(&self.texel(right), position.x - corner.x)
        };
        sample_row(corner).lerp(&sample_row(corner + Vector2::y()), position.y - corner.y)
    }

    /// Reads the texel at a whole column and row, which may lie outside the picture.
    fn texel(&self, position: Vector2<f32>) -> Vector4<f32> {
        let [wrap_u, wrap_v] = self.wraps;
        let column = wrap(position.x as i32, self.size.x as i32, wrap_u);
        let row = wrap(position.y as i32, self.size.y as i32, wrap_v);
        self.layout
            .read(&self.bytes, row * self.size.x as usize + column)
            .unwrap_or_default()
            .as_frgba()
    }
}

/// Brings a column or a row into `0..count`. Every mode but `Repeat` is taken to clamp.
fn wrap(index: i32, count: i32, mode: TextureWrapMode) -> usize {
    let inside = if (0..count).contains(&index) {
        index
    } else if mode == TextureWrapMode::Repeat {
        index.rem_euclid(count)
    } else {
        index.clamp(0, count - 1)
    };
    inside as usize
}
