//! One material's part of an atlas: its textures, with its factors baked in.
//!
//! The arithmetic here must agree with `surface.glsl`.

use super::{
    picture::Picture,
    shader::{
        self, BASE, EMISSION, METALLIC, METALLIC_ROUGHNESS, NORMAL, OCCLUSION, OPACITY, ROUGHNESS,
    },
    texels::{self, flag, number},
    toon,
};
use crate::math::Vec3;
use fyrox::{
    core::algebra::{Vector2, Vector4},
    material::{MaterialProperty, MaterialResource},
    resource::texture::{TextureMagnificationFilter, TextureResource, TextureWrapMode},
};

/// One of the textures of an atlas.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Page {
    /// Albedo and alpha.
    Base,
    /// Tangent-space normals.
    Normal,
    /// Occlusion, roughness and metalness, as glTF packs them.
    Surface,
    /// Emitted colour.
    Emission,
}

impl Page {
    /// Every page.
    pub const ALL: [Self; 4] = [Self::Base, Self::Normal, Self::Surface, Self::Emission];

    /// The names of the material's textures that are baked into this page. [`Painter`] depends on
    /// their order.
    fn sources(self) -> &'static [&'static str] {
        match self {
            Self::Base => &[BASE, OPACITY],
            Self::Normal => &[NORMAL],
            Self::Surface => &[METALLIC_ROUGHNESS, OCCLUSION, ROUGHNESS, METALLIC],
            Self::Emission => &[EMISSION],
        }
    }

    /// The names under which the atlas's material binds this page.
    pub fn bindings(self) -> &'static [&'static str] {
        match self {
            Self::Base => &[BASE],
            Self::Normal => &[NORMAL],
            Self::Surface => &[METALLIC_ROUGHNESS, OCCLUSION],
            Self::Emission => &[EMISSION],
        }
    }
}

/// What an atlas needs to know of one material.
pub(crate) struct Tile {
    /// A key that is equal for tiles that paint the same pixels.
    pub id: String,
    /// The material's textures, each with its name in the shader.
    maps: Vec<(&'static str, TextureResource)>,
    /// The largest width and the largest height among its textures, in pixels.
    pub size: Vector2<u32>,
    factors: Factors,
}

/// The material's properties that are baked into the atlas's pixels.
#[derive(Clone, Copy, Debug)]
struct Factors {
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    normal_scale: f32,
    emission: Vec3,
    ignores_alpha: bool,
    has_opacity_in_alpha: bool,
}

impl Factors {
    fn of(material: &MaterialResource) -> Self {
        let emission =
            texels::property(material, "emissionStrength").and_then(|value| value.as_vector3());
        Self {
            // The defaults are the shader's, from `passes.ron`.
            metallic: number(material, "metallicFactor", 0.0),
            roughness: number(material, "roughnessFactor", 1.0),
            occlusion: number(material, "occlusionStrength", 1.0),
            normal_scale: number(material, "normalScale", 1.0),
            emission: emission.unwrap_or_default(),
            ignores_alpha: flag(material, "ignoreTextureAlpha"),
            has_opacity_in_alpha: flag(material, "opacityInAlpha"),
        }
    }
}

fn bound_texture(material: &MaterialResource, name: &str) -> Option<TextureResource> {
    material.data_ref().as_loaded_ref()?.texture(name)
}

/// Whether a material uses only the features that an atlas can reproduce.
fn can_be_baked(material: &MaterialResource, factors: &Factors) -> bool {
    // `secondUvMaps` has a bit for each texture that uses the second UV set, and `layerIndex` is
    // the decal layer.
    let is_unset_or = |name: &str, is_default: fn(MaterialProperty) -> bool| {
        texels::property(material, name).is_none_or(is_default)
    };
    !flag(material, "useSpecularGlossiness")
        && !toon::is_toon(material)
        && factors.emission.max() <= 1.0
        && is_unset_or("secondUvMaps", |value| value.as_uint() == Some(0))
        && is_unset_or("layerIndex", |value| value.as_uint() == Some(0))
        && is_unset_or("texCoordScale", |value| {
            value.as_vector2() == Some(Vector2::repeat(1.0))
        })
        && bound_texture(material, "heightTexture").is_none()
        && bound_texture(material, "lightmapTexture").is_none()
}

impl Tile {
    /// Makes the tile of a material. `None` for one that an atlas cannot reproduce.
    pub fn of(material: &MaterialResource) -> Option<Self> {
        let factors = Factors::of(material);
        if !can_be_baked(material, &factors) {
            return None;
        }

        let maps: Vec<_> = shader::MAPS
            .into_iter()
            .filter_map(|name| Some((name, bound_texture(material, name)?)))
            .collect();
        let mut size = Vector2::<u32>::repeat(1);
        for (_, texture) in &maps {
            size = size.sup(&Picture::size(texture)?);
        }

        let fingerprints: Vec<_> = maps
            .iter()
            .map(|(name, texture)| (name, texels::fingerprint(texture)))
            .collect();
        Some(Self {
            id: format!("{factors:?} {fingerprints:?}"),
            maps,
            size,
            factors,
        })
    }

    /// Whether the material has no textures, so that the tile is the same all over.
    pub fn is_flat(&self) -> bool {
        self.maps.is_empty()
    }

    /// Whether all of its textures repeat along both axes.
    pub fn repeats(&self) -> bool {
        self.maps.iter().all(|(_, texture)| {
            let texture = texture.data_ref();
            [texture.s_wrap_mode(), texture.t_wrap_mode()] == [TextureWrapMode::Repeat; 2]
        })
    }

    /// Whether all of its textures are drawn unfiltered, as a palette is.
    pub fn is_sharp(&self) -> bool {
        self.maps.iter().all(|(_, texture)| {
            texture.data_ref().magnification_filter() == TextureMagnificationFilter::Nearest
        })
    }

    /// Whether any of its textures is baked into `page`.
    pub fn has_maps_for(&self, page: Page) -> bool {
        self.maps
            .iter()
            .any(|(name, _)| page.sources().contains(name))
    }

    /// Whether an atlas with this tile must have `page`.
    pub fn needs(&self, page: Page) -> bool {
        match page {
            Page::Normal => self.has_maps_for(page),
            Page::Emission => self.factors.emission != Vec3::zeros(),
            Page::Base | Page::Surface => true,
        }
    }

    /// Prepares to paint this tile on `page`, at a size of `size` pixels.
    pub fn painter(&self, page: Page, size: Vector2<u32>) -> Painter {
        let sources = page.sources().iter();
        Painter {
            page,
            pictures: sources.map(|name| self.picture(name, size)).collect(),
            factors: self.factors,
        }
    }

    fn picture(&self, wanted: &str, size: Vector2<u32>) -> Option<Picture> {
        let (_, texture) = self.maps.iter().find(|(name, _)| *name == wanted)?;
        Picture::new(texture, size)
    }
}

/// Computes one tile's values on one page.
pub(crate) struct Painter {
    page: Page,
    /// The picture of each of the page's sources, where the material has that texture.
    pictures: Vec<Option<Picture>>,
    factors: Factors,
}

impl Painter {
    /// Returns the page's four channels at the tile's texture coordinates `uv`, from 0 to 1.
    pub fn value_at(&self, uv: Vector2<f32>) -> Vector4<f32> {
        match self.page {
            Page::Base => self.base(uv),
            Page::Normal => self.normal(uv),
            Page::Surface => self.surface(uv),
            Page::Emission => self.emission(uv),
        }
    }

    /// Samples the texture at `source_index` in the list of [`Page::sources`]. A texture that the
    /// material lacks is white.
    fn sample(&self, source_index: usize, uv: Vector2<f32>) -> Vector4<f32> {
        match &self.pictures[source_index] {
            Some(picture) => picture.sample(uv),
            None => Vector4::repeat(1.0),
        }
    }

    fn base(&self, uv: Vector2<f32>) -> Vector4<f32> {
        let albedo = self.sample(0, uv);
        let opacity_texel = self.sample(1, uv);
        let opacity = if self.factors.has_opacity_in_alpha {
            opacity_texel.w
        } else {
            opacity_texel.x
        };
        let alpha = if self.factors.ignores_alpha {
            opacity
        } else {
            opacity * albedo.w
        };
        albedo.xyz().push(alpha)
    }

    fn normal(&self, uv: Vector2<f32>) -> Vector4<f32> {
        let normal: Vec3 = match &self.pictures[0] {
            Some(picture) => (picture.sample(uv).xyz() * 2.0).add_scalar(-1.0),
            None => Vec3::z(),
        };
        let scale = self.factors.normal_scale;
        let scaled = Vec3::new(normal.x * scale, normal.y * scale, normal.z);

        // The shader normalizes it, so it may be shortened until each component can be stored.
        let shortened = scaled / scaled.amax().max(1.0);
        (shortened * 0.5).add_scalar(0.5).push(1.0)
    }

    fn surface(&self, uv: Vector2<f32>) -> Vector4<f32> {
        let metallic_roughness = self.sample(0, uv);
        let occlusion_map = self.sample(1, uv).x;
        let roughness_map = self.sample(2, uv).x;
        let metallic_map = self.sample(3, uv).x;

        let occlusion = 1.0 + (occlusion_map - 1.0) * self.factors.occlusion;
        let roughness = self.factors.roughness * metallic_roughness.y * roughness_map;
        let metallic = self.factors.metallic * metallic_roughness.z * metallic_map;
        Vector4::new(occlusion, roughness, metallic, 1.0)
    }

    fn emission(&self, uv: Vector2<f32>) -> Vector4<f32> {
        let texel = self.sample(0, uv).xyz();
        let colour = texel.zip_map(&self.factors.emission, |channel, strength| {
            texels::srgb(texels::linear(channel) * strength)
        });
        colour.push(1.0)
    }
}
