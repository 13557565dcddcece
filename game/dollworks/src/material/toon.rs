//! The settings of a toon material, which `toon.glsl` draws, as VRM's MToon defines them.
//!
//! A toon material has a lit colour and a shade colour, with a sharp edge between them. Its
//! outline is a second draw of its back faces, pushed out along their normals. Colours are linear.

use super::{shader, texels};
use crate::math::Vec3;
use fyrox::material::{Material, MaterialResource};

// A toon material has no metal or gloss, so its textures take the places of those.
/// The name of the texture that multiplies the shade colour.
pub(crate) const SHADE: &str = shader::SPECULAR_GLOSSINESS;
/// The name of the matcap, a picture of a lit ball that is looked up by the normal.
pub(crate) const MATCAP: &str = shader::METALLIC;
/// The name of the texture that multiplies the rim light and the matcap.
pub(crate) const RIM_MASK: &str = shader::ROUGHNESS;
/// The name of the texture whose green multiplies the outline's width.
pub(crate) const OUTLINE_WIDTH: &str = shader::METALLIC_ROUGHNESS;

/// The darkest that a base colour counts as, when the shade is taken relative to it. `toon.glsl`
/// has the same number.
const DARKEST_BASE: f32 = 1e-3;

/// How a toon material is shaded.
#[derive(Clone)]
pub(crate) struct Toon {
    /// The result of [`shade_ratio`]. Being relative, the shade follows a tint of the material.
    pub shade_ratio: Vec3,
    /// Whether the shade has the base texture, and not [`SHADE`].
    pub shade_is_base: bool,
    /// How far the lit side reaches round the surface, from -1 for nowhere to 1 for all over.
    pub shading_shift: f32,
    /// How sharp the edge of the shade is, from 0 to 1.
    pub shading_sharpness: f32,
    /// The light on the edges.
    pub rim: Rim,
    /// The line round the surface, if it has one.
    pub outline: Option<Outline>,
}

/// Light that is added where a surface turns away from the camera.
#[derive(Clone)]
pub(crate) struct Rim {
    /// The colour at the very edge.
    pub colour: Vec3,
    /// The exponent of its falloff. A higher one gives a thinner rim.
    pub power: f32,
    /// How far it is spread toward the middle, from 0 to 1.
    pub lift: f32,
    /// The colour that multiplies [`MATCAP`]. It is black for a material with none.
    pub matcap_colour: Vec3,
    /// The fraction that depends on the scene's light. The rest glows.
    pub lit_fraction: f32,
}

/// A line round a surface.
#[derive(Clone)]
pub(crate) struct Outline {
    /// In metres, or with `is_on_screen` as a fraction of the picture's height.
    pub width: f32,
    /// Whether it is equally wide at any distance.
    pub is_on_screen: bool,
    /// The line's colour.
    pub colour: Vec3,
    /// The fraction that is multiplied by the lit surface. The rest is drawn as it is.
    pub lit_fraction: f32,
}

/// The shade colour divided by the base colour.
pub(crate) fn shade_ratio(shade: Vec3, base: Vec3) -> Vec3 {
    shade.zip_map(&base, |shade, base| shade / base.max(DARKEST_BASE))
}

impl Toon {
    /// Makes a material of our shader a toon material with these settings.
    pub fn write_to(&self, material: &mut Material) {
        material.set_property("toon", true);
        material.set_property("shadeRatio", self.shade_ratio);
        material.set_property("shadeIsBase", self.shade_is_base);
        material.set_property("shadingShift", self.shading_shift);
        material.set_property("shadingSharpness", self.shading_sharpness);
        material.set_property("rimColor", self.rim.colour);
        material.set_property("rimPower", self.rim.power);
        material.set_property("rimLift", self.rim.lift);
        material.set_property("rimLitFraction", self.rim.lit_fraction);
        if material.texture(MATCAP).is_some() {
            material.set_property("matcapColor", self.rim.matcap_colour);
        }

        if let Some(outline) = &self.outline {
            material.set_property("outlineWidth", outline.width);
            material.set_property("outlineOnScreen", outline.is_on_screen);
            material.set_property("outlineColor", outline.colour);
            material.set_property("outlineLitFraction", outline.lit_fraction);
        }
    }
}

/// Whether a material is drawn as a toon.
pub(crate) fn is_toon(material: &MaterialResource) -> bool {
    texels::flag(material, "toon")
}

/// Whether a material asks for an outline.
pub(crate) fn has_outline(material: &MaterialResource) -> bool {
    texels::number(material, "outlineWidth", 0.0) > 0.0 && shader::is_ours(material)
}

/// A copy of a material that draws only its outline.
pub(crate) fn outline_of(material: &MaterialResource) -> MaterialResource {
    let (two_sided, writes_depth) = (true, true);
    let mut outline = Material::from_shader(shader::get(two_sided, writes_depth));
    for (name, binding) in material.data_ref().bindings() {
        outline.bind(name.clone(), binding.clone());
    }
    outline.set_property("drawsOutline", true);
    MaterialResource::new_embedded(outline)
}
