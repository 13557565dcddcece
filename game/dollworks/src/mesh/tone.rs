//! Gives a body's skin the tone of its look.
//!
//! It does so through vertex colours. That needs no new texture, so the look's meshes can still be
//! merged, and a texture's lips, brows and shading stay as they are painted.
//!
//! The Tone slider runs from `-BodyShape::LIMIT` (palest) to `LIMIT` (darkest). A geometry's `extras`
//! hold its vertex colours. All colours here are in sRGB, from 0 to 1.

use super::plan::{MeshPlan, SurfacePlan};
use crate::{
    geometry::GeometryExt,
    material::{shader, texels},
    math::Vec3,
    problem::{Problem, ProblemKind},
    skeleton::appearance::triangle_colours,
};
use dollworks_core::{
    mesh::{Extra, Geometry, strongest_joint, triangle_pieces},
    rig::{Rig, Role, first_outfit::skin_colour},
    tailor::BodyShape,
};
use fyrox::material::MaterialResourceExtension;

/// The colours of human skin at the lowest and the highest Tone.
const PALEST_SKIN: Vec3 = Vec3::new(1.0, 0.88, 0.8);
const DARKEST_SKIN: Vec3 = Vec3::new(0.44, 0.29, 0.2);
/// At the highest Tone, skin is at most this bright against its own colour. So skin that is dark
/// already is not lightened.
const MAX_DARKENED_BRIGHTNESS: f32 = 0.7;
/// Skin of any other hue keeps it. At the lowest Tone it goes this far towards white, and at the
/// highest this far towards black.
const COLOURED_SKIN_RANGE: f32 = 0.5;

/// An island with this fraction of its area in the skin's colour is toned whole.
const WHOLE_ISLAND_FRACTION: f32 = 0.7;
/// The same for the head, the neck and the hands, which are toned whole or not at all.
const WHOLE_BARE_ISLAND_FRACTION: f32 = 0.25;
/// An island with less than this is not toned. In any other of the body, only the skin-coloured triangles are.
const MIN_ISLAND_FRACTION: f32 = 0.1;

/// The change of colour that a look's Tone makes on one body.
pub(super) struct SkinTone<'a> {
    rig: &'a Rig,
    /// The body's skin colour as it was made.
    original_colour: Vec3,
    /// The vertex colour that changes the original colour to the wanted one.
    multiplier: Vec3,
}

impl<'a> SkinTone<'a> {
    /// Returns `None` if the shape's tone is 0, or if the body's skin colour cannot be found.
    pub fn new(rig: &'a Rig, shape: &BodyShape) -> Option<Self> {
        if shape.tone == 0 {
            return None;
        }
        let original_colour = rig.first_outfit().skin?.colour;
        let strength = shape.tone.abs() as f32 / BodyShape::LIMIT as f32;
        let wanted_colour = original_colour.lerp(&extreme(original_colour, shape.tone), strength);
        let linear_ratio = wanted_colour
            .map(texels::linear)
            .component_div(&original_colour.map(texels::linear));
        Some(Self {
            rig,
            original_colour,
            multiplier: linear_ratio.map(texels::srgb),
        })
    }

    /// Tones the surfaces that are marked as skin. If `is_body` is set, it also tones whatever has
    /// the skin's colour in the other surfaces. It stops at the first that cannot take a tone.
    pub fn apply(&self, meshes: &mut [MeshPlan], is_body: bool) -> Result<(), Problem> {
        for MeshPlan { name, surfaces, .. } in meshes {
            for surface in surfaces {
                if is_body || surface.is_skin {
                    self.tone_surface(surface, name)?;
                }
            }
        }
        Ok(())
    }

    fn tone_surface(&self, surface: &mut SurfacePlan, mesh_name: &str) -> Result<(), Problem> {
        let mut geometry = Geometry::read(&surface.data);
        let skin_mask = if surface.is_skin {
            vec![true; geometry.vertices.len()]
        } else {
            self.find_skin_vertices(surface, &geometry)
        };
        if !skin_mask.contains(&true) {
            return Ok(());
        }
        if !shader::is_ours(&surface.material) {
            let message = "its material has another shader than the imported one, so it takes no \
                           skin tone. Use the model's own material, or set Tone \
                           to 0.";
            return Err(Problem::new(ProblemKind::BadSetting, mesh_name, message));
        }

        // Colours that the material ignores would show once it takes the tone's.
        if !texels::uses_vertex_colour(&surface.material) {
            for extra in &mut geometry.extras {
                extra.colour = Extra::WHITE;
            }
        }
        geometry.extras.resize(skin_mask.len(), Extra::PLAIN);
        for (extra, is_skin) in geometry.extras.iter_mut().zip(skin_mask) {
            if is_skin {
                extra
                    .colour
                    .component_mul_assign(&self.multiplier.push(1.0));
            }
        }
        surface.data = geometry.into_data();
        surface.material = surface.material.deep_copy_as_embedded();
        surface
            .material
            .data_ref()
            .set_property(shader::VERTEX_COLOUR, true);
        Ok(())
    }

    /// Returns, for each vertex, whether it is skin by the colours of its UV island.
    fn find_skin_vertices(&self, surface: &SurfacePlan, geometry: &Geometry) -> Vec<bool> {
        let is_skin_coloured: Vec<bool> = triangle_colours(&surface.material, geometry)
            .into_iter()
            .map(|albedo| skin_colour::is_like(albedo.colour(), self.original_colour))
            .collect();
        let corners = |triangle: usize| geometry.triangles[triangle].map(|index| index as usize);
        let area = |triangle: usize| {
            let [a, b, c] = corners(triangle).map(|corner| geometry.vertices[corner].position);
            (b - a).cross(&(c - a)).norm()
        };
        let is_often_bare = |triangle: usize| {
            let joint = strongest_joint(&geometry.vertices[corners(triangle)[0]]);
            let binding = joint.and_then(|joint| surface.joint_bindings.get(joint));
            let role = binding.and_then(|binding| self.rig.nearest_role(binding.host_bone));
            role.is_some_and(|role| role.is_hand() || matches!(role, Role::Head | Role::Neck))
        };

        let mut skin_mask = vec![false; geometry.vertices.len()];
        for island in triangle_pieces(skin_mask.len(), &geometry.triangles) {
            let whole_area: f32 = island.iter().copied().map(area).sum();
            let fraction = |is_counted: &dyn Fn(usize) -> bool| {
                let counted = island
                    .iter()
                    .copied()
                    .filter(|&triangle| is_counted(triangle));
                counted.map(area).sum::<f32>() / whole_area
            };
            let skin_fraction = fraction(&|triangle| is_skin_coloured[triangle]);
            let is_bare = fraction(&is_often_bare) > 0.5;
            let is_whole = skin_fraction > WHOLE_ISLAND_FRACTION
                || (is_bare && skin_fraction > WHOLE_BARE_ISLAND_FRACTION);

            let has_painted_clothes = !is_bare && skin_fraction > MIN_ISLAND_FRACTION;

            for &triangle in &island {
                if is_whole || (has_painted_clothes && is_skin_coloured[triangle]) {
                    for corner in corners(triangle) {
                        skin_mask[corner] = true;
                    }
                }
            }
        }
        skin_mask
    }
}

/// The colour of skin at the end of the slider that `tone` is towards.
fn extreme(original: Vec3, tone: i32) -> Vec3 {
    let is_paler = tone < 0;
    match (skin_colour::is_warm(original), is_paler) {
        (true, true) => PALEST_SKIN,
        (true, false) => {
            DARKEST_SKIN * (MAX_DARKENED_BRIGHTNESS * original.sum() / DARKEST_SKIN.sum()).min(1.0)
        }
        (false, true) => original.lerp(&Vec3::repeat(1.0), COLOURED_SKIN_RANGE),
        (false, false) => original * (1.0 - COLOURED_SKIN_RANGE),
    }
}
