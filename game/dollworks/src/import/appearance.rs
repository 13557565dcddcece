//! A material as its file describes it, whatever the format.

use crate::math::Vec3;
use fyrox::{
    core::algebra::{Matrix2x3, Vector2},
    resource::texture::TextureWrapMode,
};

/// Colours are linear.
#[derive(Clone)]
pub(super) struct Appearance {
    pub name: String,
    pub colour: Vec3,
    pub opacity: f32,
    pub alpha: Alpha,
    pub metallic: f32,
    pub roughness: f32,
    /// For a specular-glossiness material, in the place of `metallic`.
    pub specular: Option<Vec3>,
    pub emission: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub two_sided: bool,
    pub unlit: bool,
    pub textures: Vec<TextureUse>,
    /// What cannot be drawn, each with what will look different.
    pub left_out: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alpha {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

#[derive(Clone)]
pub(super) struct TextureUse {
    /// The texture's name in the shader.
    pub binding: &'static str,
    pub image: usize,
    /// Whether its pixels stay sharp, and how it wraps along U and V.
    pub sampler: Option<(bool, [TextureWrapMode; 2])>,
    pub mapping: Mapping,
}

/// Which of a mesh's sets of texture coordinates a texture uses, and how it moves them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mapping {
    pub set: u32,
    pub transform: Matrix2x3<f32>,
}

impl Default for Mapping {
    fn default() -> Self {
        Self {
            set: 0,
            transform: Matrix2x3::identity(),
        }
    }
}

impl Mapping {
    pub fn apply(&self, uv: [f32; 2]) -> Vector2<f32> {
        self.transform * Vector2::from(uv).push(1.0)
    }
}

impl Default for Appearance {
    /// For a mesh that has no material.
    fn default() -> Self {
        Self {
            name: "Default".into(),
            colour: Vec3::repeat(1.0),
            opacity: 1.0,
            alpha: Alpha::Opaque,
            metallic: 0.0,
            roughness: 0.8,
            specular: None,
            emission: Vec3::zeros(),
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            two_sided: true,
            unlit: false,
            textures: Vec::new(),
            left_out: Vec::new(),
        }
    }
}

impl Appearance {
    pub fn texture(&self, binding: &str) -> Option<&TextureUse> {
        self.textures.iter().find(|used| used.binding == binding)
    }

    /// All that will look different than the file asks.
    pub fn losses(&self) -> impl Iterator<Item = &'static str> {
        // The deferred path carries no brighter light.
        let limits = [
            (
                self.emission.max() > 1.01,
                "the glow is capped at a strength of 1, so it looks dimmer",
            ),
            (
                self.mappings().len() > 2,
                "textures are placed in more than two ways, so the rest are placed like the first",
            ),
        ];
        self.left_out.iter().copied().chain(
            limits
                .into_iter()
                .filter(|limit| limit.0)
                .map(|limit| limit.1),
        )
    }

    /// The different mappings, in the order of the textures. A vertex holds the first two.
    pub fn mappings(&self) -> Vec<Mapping> {
        let mut mappings = Vec::new();
        for used in &self.textures {
            if !mappings.contains(&used.mapping) {
                mappings.push(used.mapping);
            }
        }
        mappings
    }
}
