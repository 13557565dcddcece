//! Turns a file's materials into the engine's, and chooses the render path of each.
//!
//! The deferred path has full lighting and cannot blend. So a blended material draws its solid
//! texels there, and only the rest on the forward path.

use super::appearance::{AlphaMode, Appearance, DEFAULT_ROUGHNESS};
use crate::{
    geometry::Geometry,
    material::{
        recode, shader,
        texels::{self, AlphaRange, SOLID},
    },
    math::Vec3,
};
use fyrox::{
    material::{Material, MaterialResource},
    resource::texture::TextureResource,
};
use std::collections::HashMap;

/// The alpha below which texels are cut out, where neither the file nor the render paths set it.
const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;

/// The render paths that draw a surface.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RenderPaths {
    /// Only the deferred path: each texel is solid or cut out.
    Deferred,
    /// Only the forward path: the surface is unlit, or has no solid texel.
    Forward,
    /// Solid texels on the deferred path, and the rest on the forward path.
    Both,
}

/// All that decides whether two surfaces can share an engine material.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MaterialKey {
    material_index: usize,
    has_vertex_colours: bool,
    paths: RenderPaths,
}

/// Makes the engine's materials for one model, each when it is first asked for.
pub(super) struct Materials<'a> {
    appearances: &'a [Appearance],
    /// One for each of the document's images.
    textures: &'a [Option<TextureResource>],
    /// The result of `alpha_range` for each material, which takes a scan of its textures.
    alpha_ranges: HashMap<usize, AlphaRange>,
    /// The results of `without_alpha`, by the image's index.
    opaque_textures: HashMap<usize, TextureResource>,
    made: HashMap<MaterialKey, MaterialResource>,
}

impl<'a> Materials<'a> {
    /// Starts with nothing made. `textures` has one entry for each of the document's images.
    pub fn new(appearances: &'a [Appearance], textures: &'a [Option<TextureResource>]) -> Self {
        Self {
            appearances,
            textures,
            alpha_ranges: HashMap::new(),
            opaque_textures: HashMap::new(),
            made: HashMap::new(),
        }
    }

    /// A material's texture in the shader's slot `binding`, if it has one and that loaded.
    fn texture(&self, material_index: usize, binding: &str) -> Option<&'a TextureResource> {
        self.textures
            .get(self.appearances[material_index].texture(binding)?.image)?
            .as_ref()
    }

    /// The kinds of alpha that a material's colour and textures give together.
    fn alpha_range(&mut self, material_index: usize) -> AlphaRange {
        let base = self.texture(material_index, shader::BASE);
        let opacity = self.texture(material_index, shader::OPACITY);
        let factor = AlphaRange::of([texels::byte(self.appearances[material_index].opacity)]);
        *self.alpha_ranges.entry(material_index).or_insert_with(|| {
            let mut range = factor;
            if let Some(base) = base {
                range = range.times(texels::alpha_range(base));
            }
            if let Some(opacity) = opacity {
                range = range.times(texels::opacity_range(opacity));
            }
            range
        })
    }

    /// Chooses the render paths for geometry with this material.
    pub fn paths(&mut self, material_index: usize, geometry: &Geometry) -> RenderPaths {
        let appearance = &self.appearances[material_index];
        if appearance.unlit {
            return RenderPaths::Forward;
        }
        if appearance.alpha != AlphaMode::Blend {
            return RenderPaths::Deferred;
        }

        let mut alpha = self.alpha_range(material_index);
        // The extras hold the vertex colours, and are empty for a surface that needs none.
        if !geometry.extras.is_empty() {
            // Alpha is interpolated, so a clear vertex gives partial alpha next to it.
            let vertices = AlphaRange::of(
                geometry
                    .extras
                    .iter()
                    .map(|extra| texels::byte(extra.colour.w)),
            );
            alpha = alpha.times(AlphaRange {
                has_translucent: vertices.has_translucent || vertices.has_invisible,
                ..vertices
            });
        }

        // Translucent means partly see-through. Invisible texels are cut out, and need no blending.
        match (alpha.has_opaque, alpha.has_translucent) {
            (_, false) => RenderPaths::Deferred,
            (false, true) => RenderPaths::Forward,
            (true, true) => RenderPaths::Both,
        }
    }

    /// The engine's material, shared by the surfaces that are drawn alike. `has_vertex_colours` is
    /// whether the surface has vertex colours, which then tint it.
    pub fn get(
        &mut self,
        material_index: usize,
        has_vertex_colours: bool,
        paths: RenderPaths,
    ) -> MaterialResource {
        let key = MaterialKey {
            material_index,
            has_vertex_colours,
            paths,
        };
        if !self.made.contains_key(&key) {
            let mut material = self.make(material_index, paths);
            material.set_property(shader::VERTEX_COLOUR, has_vertex_colours);
            self.made
                .insert(key, MaterialResource::new_embedded(material));
        }
        self.made[&key].clone()
    }

    fn make(&mut self, material_index: usize, paths: RenderPaths) -> Material {
        let appearance = &self.appearances[material_index];
        let is_blended = appearance.alpha == AlphaMode::Blend;
        // A blended surface leaves writing depth to its deferred half. An unlit one has no such
        // half, so it writes depth itself if it has solid texels. Otherwise its far side would
        // show.
        let writes_depth = !is_blended
            || paths == RenderPaths::Deferred
            || appearance.unlit && self.alpha_range(material_index).has_opaque;

        let mut material = Material::from_shader(shader::get(appearance.two_sided, writes_depth));
        let second_uv_maps = self.bind_textures(material_index, &mut material);
        let is_opaque = appearance.alpha == AlphaMode::Opaque;
        let opacity = if is_opaque { 1.0 } else { appearance.opacity };
        material.set_property("diffuseColor", texels::encoded(appearance.colour, opacity));
        self.set_lighting(material_index, &mut material);
        self.set_cutout(material_index, paths, &mut material);
        material.set_property("unlit", appearance.unlit);
        // Only the forward pass reads this. It is off only for an unlit material that is opaque or
        // cut out.
        material.set_property("blend", is_blended || !appearance.unlit);
        material.set_property("secondUvMaps", second_uv_maps);
        if let Some(toon) = &appearance.toon {
            toon.write_to(&mut material);
        }
        material
    }

    /// Binds the textures that loaded. Returns a mask with a bit for each that uses the second UV
    /// set.
    fn bind_textures(&mut self, material_index: usize, material: &mut Material) -> u32 {
        let appearance = &self.appearances[material_index];
        let second_mapping = appearance.mappings().get(1).copied();
        let mut second_uv_maps = 0u32;
        for (bit, binding) in shader::MAPS.into_iter().enumerate() {
            if let Some(slot) = appearance.texture(binding)
                && let Some(texture) = self.texture(material_index, binding)
            {
                let texture = if appearance.reads_alpha_of(binding) {
                    texture.clone()
                } else {
                    self.without_alpha(slot.image, texture)
                };
                material.bind(binding, texture);
                if Some(slot.mapping) == second_mapping {
                    second_uv_maps |= 1 << bit;
                }
            }
        }
        second_uv_maps
    }

    /// Returns an image's texture, or a copy with no alpha if that has clear texels. The engine's mip
    /// levels lose the colour of those, which would draw a distant surface black.
    fn without_alpha(&mut self, image: usize, texture: &TextureResource) -> TextureResource {
        let opaque = self.opaque_textures.entry(image).or_insert_with(|| {
            if texels::alpha_range(texture).is_solid() {
                texture.clone()
            } else {
                recode::to_rgb8(texture).unwrap_or_else(|| texture.clone())
            }
        });
        opaque.clone()
    }

    /// Sets the factors that decide how the surface reflects and emits light.
    fn set_lighting(&self, material_index: usize, material: &mut Material) {
        let appearance = &self.appearances[material_index];
        // The factor of a map is often 1. If the map did not load, that alone would give metal or
        // a glow, so a plain value replaces it.
        let is_lost = |binding: &str| {
            appearance.texture(binding).is_some() && self.texture(material_index, binding).is_none()
        };
        let is_metal_lost = is_lost(shader::METALLIC_ROUGHNESS) || is_lost(shader::METALLIC);
        let is_gloss_lost = is_lost(shader::SPECULAR_GLOSSINESS);

        let metallic = if is_metal_lost || appearance.specular.is_some() {
            0.0
        } else {
            appearance.metallic
        };
        let roughness = if is_gloss_lost {
            DEFAULT_ROUGHNESS
        } else {
            appearance.roughness
        };
        let specular = if is_gloss_lost {
            None
        } else {
            appearance.specular
        };
        let emission = if is_lost(shader::EMISSION) {
            Vec3::zeros()
        } else {
            appearance.emission
        };

        material.set_property("metallicFactor", metallic.clamp(0.0, 1.0));
        material.set_property("roughnessFactor", roughness.clamp(0.0, 1.0));
        material.set_property("useSpecularGlossiness", specular.is_some());
        material.set_property("specularFactor", specular.unwrap_or(Vec3::repeat(1.0)));
        material.set_property("emissionStrength", emission);
        material.set_property("normalScale", appearance.normal_scale);
        material.set_property("occlusionStrength", appearance.occlusion_strength);
    }

    /// Sets where alpha is read from, and the alpha below which texels are cut out.
    fn set_cutout(&self, material_index: usize, paths: RenderPaths, material: &mut Material) {
        let appearance = &self.appearances[material_index];
        let is_opaque = appearance.alpha == AlphaMode::Opaque;
        let has_alpha = |binding: &str| {
            self.texture(material_index, binding)
                .is_some_and(|texture| !texels::alpha_range(texture).is_solid())
        };
        let cutoff = match appearance.alpha {
            AlphaMode::Mask { cutoff } => cutoff,
            // The deferred path then draws only the solid texels.
            _ if paths == RenderPaths::Both => f32::from(SOLID) / 255.0,
            _ => DEFAULT_ALPHA_CUTOFF,
        };

        material.set_property("alphaCutoff", cutoff);
        // Alpha is ignored only where it must be. An item's variant can replace the texture, and
        // the new one may have holes.
        material.set_property("ignoreTextureAlpha", is_opaque && has_alpha(shader::BASE));
        material.set_property("opacityInAlpha", has_alpha(shader::OPACITY));
    }
}
