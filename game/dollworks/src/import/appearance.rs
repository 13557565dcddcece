//! A material as its file describes it, whatever the format.

use crate::{
    material::{shader, toon::Toon},
    math::Vec3,
};
use fyrox::{
    core::algebra::{Matrix2x3, Vector2},
    resource::texture::TextureWrapMode,
};

/// The roughness of a surface whose file gives none: nearly matt.
pub(super) const DEFAULT_ROUGHNESS: f32 = 0.8;

/// The brightest emission that raises no warning. The deferred render path can show no more than 1,
/// and the extra 0.01 allows for rounding.
const MAX_EMISSION: f32 = 1.01;

/// A material's factors and textures. Colours are linear.
#[derive(Clone)]
pub(super) struct Appearance {
    /// The material's name in the file.
    pub name: String,
    /// The albedo factor, which multiplies the base texture.
    pub colour: Vec3,
    /// The alpha factor, from 0 (clear) to 1 (solid).
    pub opacity: f32,
    /// How alpha is drawn.
    pub alpha: AlphaMode,
    /// The metallic factor, from 0 to 1.
    pub metallic: f32,
    /// The roughness factor, from 0 to 1.
    pub roughness: f32,
    /// The specular colour of a specular-glossiness material, which replaces `metallic`.
    pub specular: Option<Vec3>,
    /// The emitted colour, multiplied by its strength.
    pub emission: Vec3,
    /// The strength of the normal map.
    pub normal_scale: f32,
    /// The strength of the ambient occlusion map.
    pub occlusion_strength: f32,
    /// Whether back faces are drawn.
    pub two_sided: bool,
    /// Whether the material ignores lights.
    pub unlit: bool,
    /// How a toon material is shaded and outlined.
    pub toon: Option<Toon>,
    /// Whether a mesh's vertex colours tint it. VRM's shaders ignore them.
    pub shows_vertex_colours: bool,
    /// The textures that the material samples.
    pub textures: Vec<TextureUse>,
    /// A warning for each feature that cannot be drawn, saying what will look different.
    pub undrawn_feature_warnings: Vec<&'static str>,
}

/// What a material's alpha means, as glTF's `alphaMode` defines it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// Texels are either solid or cut out.
    Mask {
        /// The lowest alpha that is drawn.
        cutoff: f32,
    },
    /// Alpha blends the surface with what is behind it.
    Blend,
}

/// One texture slot of a material.
#[derive(Clone)]
pub(super) struct TextureUse {
    /// The texture's name in the shader.
    pub binding: &'static str,
    /// The index of the image in the document.
    pub image: usize,
    /// The filtering and wrapping. `None` leaves the texture's settings as they are.
    pub sampler: Option<Sampler>,
    /// The texture coordinates that the image is sampled with.
    pub mapping: UvMapping,
}

/// How a texture is filtered and wrapped.
#[derive(Clone, Copy)]
pub(super) struct Sampler {
    /// Whether magnified pixels stay sharp (nearest-neighbour filtering).
    pub is_nearest: bool,
    /// The wrap modes along U and V.
    pub wrap: [TextureWrapMode; 2],
}

/// Which of a mesh's sets of texture coordinates a texture uses, and how it moves them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct UvMapping {
    /// The index of the UV set.
    pub set: u32,
    /// The affine transform of the coordinates.
    pub transform: Matrix2x3<f32>,
}

impl Default for UvMapping {
    fn default() -> Self {
        Self {
            set: 0,
            transform: Matrix2x3::identity(),
        }
    }
}

impl UvMapping {
    /// Transforms one pair of texture coordinates.
    pub fn apply(&self, uv: [f32; 2]) -> Vector2<f32> {
        self.transform * Vector2::from(uv).push(1.0)
    }
}

/// The material of a mesh that has none.
impl Default for Appearance {
    fn default() -> Self {
        Self {
            name: "Default".into(),
            colour: Vec3::repeat(1.0),
            opacity: 1.0,
            alpha: AlphaMode::Opaque,
            metallic: 0.0,
            roughness: DEFAULT_ROUGHNESS,
            specular: None,
            emission: Vec3::zeros(),
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            two_sided: true,
            unlit: false,
            toon: None,
            shows_vertex_colours: true,
            textures: Vec::new(),
            undrawn_feature_warnings: Vec::new(),
        }
    }
}

impl Appearance {
    /// The texture with this name in the shader, if the material has one.
    pub fn texture(&self, binding: &str) -> Option<&TextureUse> {
        self.textures
            .iter()
            .find(|texture| texture.binding == binding)
    }

    /// Whether the alpha of the texture with this name in the shader makes any difference.
    pub fn reads_alpha_of(&self, binding: &str) -> bool {
        match binding {
            shader::BASE => self.alpha != AlphaMode::Opaque,
            shader::OPACITY => true,
            shader::SPECULAR_GLOSSINESS => self.toon.is_none(),
            _ => false,
        }
    }

    /// Describes each way in which the material will look different from what the file asks.
    pub fn visual_differences(&self) -> Vec<&'static str> {
        let mut losses = self.undrawn_feature_warnings.clone();
        if self.emission.max() > MAX_EMISSION {
            losses.push("the glow is capped at a strength of 1, so it looks dimmer");
        }
        // A vertex has room for two sets of texture coordinates.
        if self.mappings().len() > 2 {
            losses.push(
                "textures are placed in more than two ways, so the rest are placed like the first",
            );
        }
        losses
    }

    /// The different mappings, in the order of the textures. A vertex holds the first two.
    pub fn mappings(&self) -> Vec<UvMapping> {
        let mut mappings = Vec::new();
        for texture in &self.textures {
            if !mappings.contains(&texture.mapping) {
                mappings.push(texture.mapping);
            }
        }
        mappings
    }
}
