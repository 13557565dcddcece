//! A copy of one mip level of a texture, which is read as a graphics card would read it.

use super::texels::{Layout, layout};
use fyrox::{
    core::algebra::{Vector2, Vector4},
    resource::texture::{TextureMagnificationFilter, TextureResource, TextureWrapMode},
};

pub(crate) struct Picture {
    bytes: Vec<u8>,
    layout: Layout,
    size: Vector2<u32>,
    wraps: [TextureWrapMode; 2],
    is_sharp: bool,
}

impl Picture {
    /// `None` for a texture that we cannot read, such as a compressed one.
    pub fn size(texture: &TextureResource) -> Option<Vector2<u32>> {
        let texture = texture.data_ref();
        texture
            .as_loaded_ref()
            .filter(|own| layout(own).is_some())?
            .kind()
            .rectangle_size()
            .filter(|own| own.min() > 0)
    }

    /// The smallest level that has at least `least` pixels each way.
    pub fn new(texture: &TextureResource, least: Vector2<u32>) -> Option<Self> {
        let whole = Self::size(texture)?;
        let (texture, size) = (texture.data_ref(), |level: u32| whole.map(|x| x >> level));
        let level = (0..texture.mip_count())
            .rfind(|&level| size(level) >= least)
            .unwrap_or(0);
        // The engine's `mip_level_data` panics on any level but the first.
        let layout = layout(&texture)?;
        let bytes = |level: u32| size(level).product() as usize * layout.size;
        Some(Self {
            bytes: texture
                .data()
                .get((0..level).map(bytes).sum::<usize>()..)?
                .get(..bytes(level))?
                .into(),
            layout,
            size: size(level),
            wraps: [texture.s_wrap_mode(), texture.t_wrap_mode()],
            is_sharp: texture.magnification_filter() == TextureMagnificationFilter::Nearest,
        })
    }

    /// Each channel is from 0 to 1.
    pub fn at(&self, uv: Vector2<f32>) -> Vector4<f32> {
        let place = uv.component_mul(&self.size.cast()).add_scalar(-0.5);
        let (nearest, corner) = (place.map(f32::round), place.map(f32::floor));
        if self.is_sharp || (place - nearest).amax() < 1e-3 {
            return self.texel(nearest);
        }
        let row = |start: Vector2<f32>| {
            self.texel(start)
                .lerp(&self.texel(start + Vector2::x()), place.x - corner.x)
        };
        row(corner).lerp(&row(corner + Vector2::y()), place.y - corner.y)
    }

    fn texel(&self, place: Vector2<f32>) -> Vector4<f32> {
        let [x, y] = [0, 1].map(|axis| {
            let (at, count) = (place[axis] as i32, self.size[axis] as i32);
            let inside = match self.wraps[axis] {
                _ if (0..count).contains(&at) => at,
                TextureWrapMode::Repeat => at.rem_euclid(count),
                _ => at.clamp(0, count - 1),
            };
            inside as usize
        });
        self.layout
            .read(&self.bytes, y * self.size.x as usize + x)
            .unwrap_or_default()
            .as_frgba()
    }
}
