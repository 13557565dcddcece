//! Turns a file's materials into the engine's, and chooses the render path of each.
//!
//! The deferred path has full lighting and cannot blend. So a blended material draws its solid texels there,
//! and only the rest on the forward path.

use super::appearance::{Alpha, Appearance};
use crate::{
    geometry::Geometry,
    material::{
        shader,
        texels::{self, AlphaRange, SOLID},
    },
    math::Vec3,
};
use fyrox::{
    material::{Material, MaterialResource},
    resource::texture::TextureResource,
};
use std::collections::HashMap;

/// The render paths that draw a surface.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Paths {
    Deferred,
    Forward,
    Both,
}

pub(super) struct Materials<'a> {
    appearances: &'a [Appearance],
    /// One for each of the document's images.
    textures: &'a [Option<TextureResource>],
    alphas: HashMap<usize, AlphaRange>,
    made: HashMap<(usize, bool, Paths), MaterialResource>,
}

impl<'a> Materials<'a> {
    pub fn new(appearances: &'a [Appearance], textures: &'a [Option<TextureResource>]) -> Self {
        Self {
            appearances,
            textures,
            alphas: HashMap::new(),
            made: HashMap::new(),
        }
    }

    fn texture(&self, place: usize, binding: &str) -> Option<&'a TextureResource> {
        self.textures
            .get(self.appearances[place].texture(binding)?.image)?
            .as_ref()
    }

    /// The kinds of alpha that a material's colour and textures give together.
    fn alpha(&mut self, place: usize) -> AlphaRange {
        let (base, opacity) = (
            self.texture(place, shader::BASE),
            self.texture(place, shader::OPACITY),
        );
        let factor = AlphaRange::of([texels::byte(self.appearances[place].opacity)]);
        *self.alphas.entry(place).or_insert_with(|| {
            let ranges = base
                .map(texels::alpha_range)
                .into_iter()
                .chain(opacity.map(texels::opacity_range));
            ranges.fold(factor, AlphaRange::times)
        })
    }

    pub fn paths(&mut self, place: usize, geometry: &Geometry) -> Paths {
        let appearance = &self.appearances[place];
        if appearance.unlit {
            return Paths::Forward;
        }
        if appearance.alpha != Alpha::Blend {
            return Paths::Deferred;
        }
        let mut alpha = self.alpha(place);
        if !geometry.extras.is_empty() {
            // Between a clear vertex and a solid one is every value.
            let vertices = AlphaRange::of(
                geometry
                    .extras
                    .iter()
                    .map(|extra| texels::byte(extra.colour.w)),
            );
            alpha = alpha.times(AlphaRange {
                partial: vertices.partial || vertices.clear,
                ..vertices
            });
        }
        match (alpha.solid, alpha.partial) {
            (_, false) => Paths::Deferred,
            (false, true) => Paths::Forward,
            (true, true) => Paths::Both,
        }
    }

    /// Surfaces that are drawn alike share one. `is_painted` is for those with vertex colours.
    pub fn get(&mut self, place: usize, is_painted: bool, paths: Paths) -> MaterialResource {
        let key = (place, is_painted, paths);
        if !self.made.contains_key(&key) {
            let mut material = self.make(place, paths);
            material.set_property(shader::VERTEX_COLOUR, is_painted);
            self.made
                .insert(key, MaterialResource::new_embedded(material));
        }
        self.made[&key].clone()
    }

    fn make(&mut self, place: usize, paths: Paths) -> Material {
        let own = &self.appearances[place];
        let (is_opaque, is_blended) = (own.alpha == Alpha::Opaque, own.alpha == Alpha::Blend);
        // An unlit material has no deferred half to hide its own far side.
        let writes_depth =
            !is_blended || paths == Paths::Deferred || own.unlit && self.alpha(place).solid;
        let mut material = Material::from_shader(shader::get(own.two_sided, writes_depth));

        let (second, mut second_uv_maps) = (own.mappings().get(1).copied(), 0u32);
        for (bit, binding) in shader::MAPS.into_iter().enumerate() {
            if let (Some(used), Some(texture)) =
                (own.texture(binding), self.texture(place, binding))
            {
                material.bind(binding, texture.clone());
                second_uv_maps |= u32::from(Some(used.mapping) == second) << bit;
            }
        }
        // The factor of a map is often one, which alone would give metal or a glow.
        let is_lost =
            |binding| own.texture(binding).is_some() && self.texture(place, binding).is_none();
        let is_metal_lost = is_lost(shader::METALLIC_ROUGHNESS) || is_lost(shader::METALLIC);
        let specular = own
            .specular
            .filter(|_| !is_lost(shader::SPECULAR_GLOSSINESS));
        let metallic = if is_metal_lost || own.specular.is_some() {
            0.0
        } else {
            own.metallic
        };
        let roughness = if is_lost(shader::SPECULAR_GLOSSINESS) {
            Appearance::default().roughness
        } else {
            own.roughness
        };
        let has_alpha = |binding| {
            self.texture(place, binding)
                .is_some_and(|texture| !texels::alpha_range(texture).is_solid())
        };
        let cutoff = match own.alpha {
            Alpha::Mask { cutoff } => cutoff,
            _ if paths == Paths::Both => f32::from(SOLID) / 255.0,
            _ => 0.5,
        };
        material.set_property(
            "diffuseColor",
            texels::encoded(own.colour, if is_opaque { 1.0 } else { own.opacity }),
        );
        material.set_property("metallicFactor", metallic.clamp(0.0, 1.0));
        material.set_property("roughnessFactor", roughness.clamp(0.0, 1.0));
        material.set_property("useSpecularGlossiness", specular.is_some());
        material.set_property("specularFactor", specular.unwrap_or(Vec3::repeat(1.0)));
        material.set_property(
            "emissionStrength",
            if is_lost(shader::EMISSION) {
                Vec3::zeros()
            } else {
                own.emission
            },
        );
        material.set_property("normalScale", own.normal_scale);
        material.set_property("occlusionStrength", own.occlusion_strength);
        material.set_property("alphaCutoff", cutoff);
        // Only where it must, so that a variant's texture can still have holes.
        material.set_property("ignoreTextureAlpha", is_opaque && has_alpha(shader::BASE));
        material.set_property("opacityInAlpha", has_alpha(shader::OPACITY));
        material.set_property("unlit", own.unlit);
        material.set_property("blend", is_blended || !own.unlit);
        material.set_property("secondUvMaps", second_uv_maps);
        material
    }
}
