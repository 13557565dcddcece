//! What a model's file says about how one of its surfaces looks.

use crate::math::Vec3;

/// The material and the default blend shapes of one surface, as its file has them.
#[derive(Clone, Default)]
pub struct Appearance {
    /// The name of its material.
    pub material_name: String,
    /// The albedo in the middle of each triangle. It is empty if that is not known.
    pub triangle_colours: Vec<Albedo>,
    /// The blend shapes whose weight is not 0.
    pub default_shapes: Vec<DefaultShape>,
}

/// The colour of a surface at one point, before any light falls on it.
#[derive(Clone, Copy, Default)]
pub struct Albedo {
    /// Red, green and blue, in sRGB.
    pub srgb: [u8; 3],
    /// Whether the material cuts a hole there.
    pub is_cut_out: bool,
}

impl Albedo {
    /// The colour in sRGB, from 0 to 1.
    pub fn colour(self) -> Vec3 {
        Vec3::from(self.srgb.map(f32::from)) / 255.0
    }
}

/// A blend shape that a model shows until a game sets it.
#[derive(Clone)]
pub struct DefaultShape {
    /// The shape's name.
    pub name: String,
    /// Its weight, of which 100 applies it in full.
    pub percent: i32,
}
