//! The shape step: gives a look's meshes its body shape and its skin tone.
//!
//! A "look" is a body with all of its items. Its "physique" is its weight, muscle and head sliders.
//! Its Tone slider runs from `-BodyShape::LIMIT` (palest) to `LIMIT` (darkest). A "piece" is a
//! connected component of a mesh. A geometry's `extras` hold its vertex colours. A "joint binding",
//! or `anchor`, is one entry in a surface's bone list: a bone of the wearer, and an inverse bind
//! matrix. A "plan" is the data from which a mesh node or a surface will be built. An item's
//! surface is "marked as skin" if its material is named as bare skin that comes with the item.

use super::{
    body::BodyMesh,
    plan::{self, MeshPlan, SurfacePlan},
};
use crate::{
    geometry::{self, GeometryExt},
    material::{
        shader,
        texels::{self, base_colour, with_texels},
    },
    math::{self, Vec3},
    problem::{Problem, ProblemKind},
};
use dollworks_core::{
    mesh::{Extra, Geometry, strongest_joint},
    rig::Rig,
    tailor::{self, Anatomy, BodyShape},
};
use fyrox::{fxhash::FxHashMap, material::MaterialResourceExtension};
use std::{ops::Range, sync::Arc};

/// The skin colour at the lowest Tone, in sRGB.
const PALEST_SKIN: Vec3 = Vec3::new(1.0, 0.88, 0.8);
/// The skin colour at the highest Tone, in sRGB.
const DARKEST_SKIN: Vec3 = Vec3::new(0.44, 0.29, 0.2);

/// The number of bins for each channel, in the histogram that finds a body's skin colour.
const HISTOGRAM_LEVELS: f32 = 10.0;
/// How many times its area a warm colour counts for. Gloves and hair can be larger than the face,
/// but are seldom of its hue.
const WARM_COLOUR_WEIGHT: f32 = 4.0;
/// A colour with no more red than this is too dark to count as warm.
const MIN_WARM_RED: f32 = 0.25;
/// The floor for each channel of a body's skin colour, so that dividing by that colour is safe.
const MIN_SKIN_CHANNEL: f32 = 0.02;

/// How bright a colour may be to count as skin, as a multiple of the skin colour's brightness.
const SKIN_BRIGHTNESS_RATIO: Range<f32> = 0.6..1.4;
/// How far a colour's chromaticity may be from that of the skin colour to count as skin.
const MAX_SKIN_CHROMA_DISTANCE: f32 = 0.055;
/// A piece whose fraction of skin-coloured vertices is in this range is toned vertex by vertex. Any
/// other piece is toned whole or not at all, so that painted brows and lips leave no blotches.
const MIXED_SKIN_FRACTION: Range<f32> = 0.1..0.7;

/// Bakes the body shape's blend shapes into the meshes, and then deforms them to its physique.
pub(super) fn apply(rig: &Arc<Rig>, shape: &BodyShape, meshes: &mut [MeshPlan]) {
    if !shape.blend_shapes.is_empty() {
        for mesh in meshes.iter_mut() {
            bake_blend_shapes(mesh, shape);
        }
    }

    if shape.changes_physique()
        && let Ok(anatomy) = Anatomy::of(rig)
    {
        let reshaped = tailor::reshape(&anatomy, shape, &plan::skinned_surfaces(meshes));
        if let Some(surfaces) = reshaped {
            plan::set_skinned_surfaces(meshes, &surfaces);
        }
    }
}

/// Applies the blend shapes that `shape` lists to the vertices, and removes them from the mesh.
fn bake_blend_shapes(mesh: &mut MeshPlan, shape: &BodyShape) {
    mesh.blend_shapes
        .retain(|blend_shape| shape.blend_shape(&blend_shape.name).is_none());
    for surface in &mut mesh.surfaces {
        if let Some(baked) = tailor::bake(&geometry::as_shared(&surface.data), shape) {
            surface.data = geometry::to_surface(&baked);
        }
    }
}

/// Tones the skin through vertex colours. That needs no new texture, so the look's meshes can still
/// be merged.
pub(super) struct SkinTone {
    /// The body's skin colour as it was made, in sRGB from 0 to 1.
    original_colour: Vec3,
    /// The vertex colour that changes the original colour to the wanted one, in sRGB.
    multiplier: Vec3,
}

impl SkinTone {
    /// Returns `None` if the shape's tone is 0, or if the body's skin colour cannot be found.
    pub fn new(rig: &Arc<Rig>, body: &[BodyMesh], shape: &BodyShape) -> Option<Self> {
        if shape.tone == 0 {
            return None;
        }
        let original_colour = find_skin_colour(rig, body)?;

        let extreme = if shape.tone < 0 {
            PALEST_SKIN
        } else {
            DARKEST_SKIN
        };
        let strength = shape.tone.abs() as f32 / BodyShape::LIMIT as f32;
        let wanted_colour = original_colour.lerp(&extreme, strength);
        let linear_ratio = wanted_colour
            .map(texels::linear)
            .component_div(&original_colour.map(texels::linear));
        Some(Self {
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

    /// Returns, for each vertex, whether it is skin by its colour and that of its connected piece.
    fn find_skin_vertices(&self, surface: &SurfacePlan, geometry: &Geometry) -> Vec<bool> {
        let mut skin_mask: Vec<_> = vertex_albedos(surface, geometry)
            .into_iter()
            .map(|colour| self.is_skin_colour(colour))
            .collect();

        for piece in geometry::pieces(skin_mask.len(), &geometry.triangles) {
            let skin_count = piece.iter().filter(|&&vertex| skin_mask[vertex]).count();
            let skin_fraction = skin_count as f32 / piece.len() as f32;
            if !MIXED_SKIN_FRACTION.contains(&skin_fraction) {
                let is_mostly_skin = skin_fraction > 0.5;
                for vertex in piece {
                    skin_mask[vertex] = is_mostly_skin;
                }
            }
        }
        skin_mask
    }

    fn is_skin_colour(&self, colour: Vec3) -> bool {
        let skin = self.original_colour;
        let brightness_ratio = colour.sum() / skin.sum();
        let chroma_distance = (colour / colour.sum() - skin / skin.sum()).norm();
        SKIN_BRIGHTNESS_RATIO.contains(&brightness_ratio)
            && chroma_distance < MAX_SKIN_CHROMA_DISTANCE
    }
}

/// The triangles of about one colour, in a histogram.
#[derive(Default)]
struct ColourBin {
    total_weight: f32,
    weighted_colour_sum: Vec3,
}

/// Returns the commonest colour on a body's face and hands, by area, in sRGB from 0 to 1.
fn find_skin_colour(rig: &Arc<Rig>, body: &[BodyMesh]) -> Option<Vec3> {
    let anatomy = Anatomy::of(rig).ok()?;

    let mut histogram = FxHashMap::<_, ColourBin>::default();
    for surface in body.iter().flat_map(|mesh| &mesh.plan.surfaces) {
        let geometry = Geometry::read(&surface.data);
        let albedos = vertex_albedos(surface, &geometry);
        for triangle in &geometry.triangles {
            // The first corner's bone and colour stand for the whole triangle.
            let first_corner = triangle[0] as usize;
            let joint = strongest_joint(&geometry.vertices[first_corner]);
            let Some(anchor) = joint.and_then(|joint| surface.joint_bindings.get(joint)) else {
                continue;
            };
            let mesh_to_model = anchor.matrix(rig);
            let [a, b, c] = triangle.map(|index| {
                math::point(&mesh_to_model, geometry.vertices[index as usize].position)
            });
            if !anatomy.is_often_bare(anchor.host_bone, a) {
                continue;
            }

            let colour = albedos[first_corner];
            let mut weight = (b - a).cross(&(c - a)).norm();
            if is_warm(colour) {
                weight *= WARM_COLOUR_WEIGHT;
            }
            let levels = colour.map(|channel| (channel * HISTOGRAM_LEVELS) as u8);
            let bin = histogram.entry(levels).or_default();
            bin.total_weight += weight;
            bin.weighted_colour_sum += colour * weight;
        }
    }

    let commonest = histogram
        .into_values()
        .max_by(|a, b| a.total_weight.total_cmp(&b.total_weight))
        .filter(|bin| bin.total_weight > 0.0)?;
    let mean_colour = commonest.weighted_colour_sum / commonest.total_weight;
    Some(mean_colour.map(|channel| channel.max(MIN_SKIN_CHANNEL)))
}

/// Whether a colour has the hue of skin: more red than green, and more green than blue.
fn is_warm(colour: Vec3) -> bool {
    colour.x > colour.y && colour.y > colour.z && colour.x > MIN_WARM_RED
}

/// Returns each vertex's albedo in sRGB, from 0 to 1: the product of its texel, the material's base
/// colour and its vertex colour.
fn vertex_albedos(surface: &SurfacePlan, geometry: &Geometry) -> Vec<Vec3> {
    let tint = base_colour(&surface.material).as_frgb();
    with_texels(&surface.material, |texel_at| {
        let mut albedos = Vec::with_capacity(geometry.vertices.len());
        for (index, vertex) in geometry.vertices.iter().enumerate() {
            let vertex_colour = geometry
                .extras
                .get(index)
                .unwrap_or(&Extra::PLAIN)
                .colour
                .xyz();
            let texel = texel_at(vertex.tex_coord).as_frgb();
            albedos.push(texel.component_mul(&tint).component_mul(&vertex_colour));
        }
        albedos
    })
}
