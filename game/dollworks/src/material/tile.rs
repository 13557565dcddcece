//! One material's share of an atlas: its textures, with its factors worked in. It follows `surface.glsl`.

use super::{
    picture::Picture,
    shader::{
        self, BASE, EMISSION, METALLIC, METALLIC_ROUGHNESS, NORMAL, OCCLUSION, OPACITY, ROUGHNESS,
    },
    texels::{self, flag, number},
};
use crate::math::Vec3;
use fyrox::{
    core::algebra::{Vector2, Vector4},
    material::{MaterialProperty, MaterialResource},
    resource::texture::{TextureMagnificationFilter, TextureResource, TextureWrapMode},
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Page {
    Base,
    Normal,
    /// Occlusion, roughness and metal, as glTF packs them.
    Surface,
    Emission,
}

impl Page {
    pub const ALL: [Self; 4] = [Self::Base, Self::Normal, Self::Surface, Self::Emission];

    fn sources(self) -> &'static [&'static str] {
        match self {
            Self::Base => &[BASE, OPACITY],
            Self::Normal => &[NORMAL],
            Self::Surface => &[METALLIC_ROUGHNESS, OCCLUSION, ROUGHNESS, METALLIC],
            Self::Emission => &[EMISSION],
        }
    }

    pub fn bindings(self) -> &'static [&'static str] {
        &self.sources()[..if self == Self::Surface { 2 } else { 1 }]
    }
}

pub(crate) struct Tile {
    /// Equal for two that have the same pixels.
    pub id: String,
    maps: Vec<(&'static str, TextureResource)>,
    /// That of its largest texture, in pixels.
    pub size: Vector2<u32>,
    factors: Factors,
}

#[derive(Clone, Copy, Debug)]
struct Factors {
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    bumps: f32,
    emission: Vec3,
    ignores_alpha: bool,
    has_opacity_in_alpha: bool,
}

impl Tile {
    /// `None` for a material that an atlas cannot stand in for.
    pub fn of(material: &MaterialResource) -> Option<Self> {
        let texture = |name: &str| material.data_ref().as_loaded_ref()?.texture(name);
        let is_usual = |name, usual: fn(MaterialProperty) -> bool| {
            texels::property(material, name).is_none_or(usual)
        };
        let emission =
            texels::property(material, "emissionStrength").and_then(|own| own.as_vector3());
        let factors = Factors {
            metallic: number(material, "metallicFactor", 0.0),
            roughness: number(material, "roughnessFactor", 1.0),
            occlusion: number(material, "occlusionStrength", 1.0),
            bumps: number(material, "normalScale", 1.0),
            emission: emission.unwrap_or_default(),
            ignores_alpha: flag(material, "ignoreTextureAlpha"),
            has_opacity_in_alpha: flag(material, "opacityInAlpha"),
        };
        let is_plain = !flag(material, "useSpecularGlossiness")
            && factors.emission.max() <= 1.0
            && ["secondUvMaps", "layerIndex"]
                .iter()
                .all(|name| is_usual(name, |own| own.as_uint() == Some(0)))
            && is_usual("texCoordScale", |own| {
                own.as_vector2() == Some(Vector2::repeat(1.0))
            })
            && ["heightTexture", "lightmapTexture"]
                .iter()
                .all(|name| texture(name).is_none());
        is_plain.then_some(())?;

        let maps: Vec<_> = shader::MAPS
            .into_iter()
            .filter_map(|name| Some((name, texture(name)?)))
            .collect();
        let size = maps.iter().try_fold(Vector2::repeat(1), |size, own| {
            Some(size.sup(&Picture::size(&own.1)?))
        })?;
        let pixels: Vec<_> = maps
            .iter()
            .map(|(name, texture)| (name, texels::fingerprint(texture)))
            .collect();
        Some(Self {
            id: format!("{factors:?} {pixels:?}"),
            maps,
            size,
            factors,
        })
    }

    pub fn is_flat(&self) -> bool {
        self.maps.is_empty()
    }

    pub fn repeats(&self) -> bool {
        self.maps
            .iter()
            .map(|own| own.1.data_ref())
            .all(|own| [own.s_wrap_mode(), own.t_wrap_mode()] == [TextureWrapMode::Repeat; 2])
    }

    /// Whether all of its textures are drawn unfiltered, as a palette is.
    pub fn is_sharp(&self) -> bool {
        self.maps.iter().all(|own| {
            own.1.data_ref().magnification_filter() == TextureMagnificationFilter::Nearest
        })
    }

    pub fn has_maps_for(&self, page: Page) -> bool {
        self.maps.iter().any(|own| page.sources().contains(&own.0))
    }

    pub fn needs(&self, page: Page) -> bool {
        match page {
            Page::Normal => self.has_maps_for(page),
            Page::Emission => self.factors.emission != Vec3::zeros(),
            _ => true,
        }
    }

    /// Its value on a page at any texture coordinates, for a tile of `size` pixels.
    pub fn painter(
        &self,
        page: Page,
        size: Vector2<u32>,
    ) -> impl Fn(Vector2<f32>) -> Vector4<f32> + use<> {
        let picture =
            |name: &&str| Picture::new(&self.maps.iter().find(|own| own.0 == *name)?.1, size);
        let (pictures, own): (Vec<_>, _) =
            (page.sources().iter().map(picture).collect(), self.factors);
        move |uv| {
            let read = |source: usize| {
                pictures[source]
                    .as_ref()
                    .map_or(Vector4::repeat(1.0), |own| own.at(uv))
            };
            match page {
                Page::Base => {
                    let (base, opacity) = (
                        read(0),
                        read(1)[if own.has_opacity_in_alpha { 3 } else { 0 }],
                    );
                    base.xyz().push(if own.ignores_alpha {
                        opacity
                    } else {
                        opacity * base.w
                    })
                }
                Page::Normal => {
                    let bump = pictures[0]
                        .as_ref()
                        .map_or(Vec3::z(), |own| (own.at(uv).xyz() * 2.0).add_scalar(-1.0));
                    let bump = Vec3::new(bump.x * own.bumps, bump.y * own.bumps, bump.z);
                    (bump / bump.amax().max(1.0) * 0.5)
                        .add_scalar(0.5)
                        .push(1.0)
                }
                Page::Surface => {
                    let (both, occlusion) = (read(0), 1.0 + (read(1).x - 1.0) * own.occlusion);
                    Vector4::new(
                        occlusion,
                        own.roughness * both.y * read(2).x,
                        own.metallic * both.z * read(3).x,
                        1.0,
                    )
                }
                Page::Emission => read(0)
                    .xyz()
                    .zip_map(&own.emission, |texel, glow| {
                        texels::srgb(texels::linear(texel) * glow)
                    })
                    .push(1.0),
            }
        }
    }
}
