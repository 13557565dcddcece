//! Makes a body heavier, stronger or larger in the head, with no authored morph targets.
//!
//! A point's displacement depends only on its position and its part weights. So skin and clothes go
//! through the same function, and what was outside stays outside.
//!
//! A *part* is one of the 15 regions of a humanoid, such as the left shin. A point's *part weights*
//! are its skin weights summed by part. *Form space* has a body in its bind pose, upright, facing
//! +Z, standing on Y = 0 and scaled to 1.7 m tall.

use super::{
    anatomy::Anatomy,
    body_part::{BodyPart, PartKind, PartWeights},
    body_shape::{BodyShape, slider_fraction},
    morph::morphed,
    ramp::Ramp,
    rebuild::rebuild,
    skin_weights::{BoneRef, SkinWeights},
    welded_mesh::WeldedMesh,
};
use crate::{
    math::{self, Vec3},
    rig::{Rig, SkinnedSurface},
};
use std::sync::Arc;

/// The fraction by which the head grows at the end of its slider.
const MAX_HEAD_GROWTH: f32 = 0.25;
/// The strength of a negative slider against a positive one. A body has less to lose than to gain.
const LOSS_FACTOR: f32 = 0.5;
/// The distance from a part's axis, in radii of the part, beyond which the displacement stops
/// growing. So what stands far off, as wings and a skirt do, is moved and not blown up.
const MAX_RADII: f32 = 1.6;

/// Applies the weight, muscle and head sliders to surfaces that are bound to `body`: its skin, or
/// an item that it wears. Returns `None` if those sliders are all 0, or the surfaces cannot be
/// rebuilt.
pub fn reshape(
    body: &Anatomy,
    shape: &BodyShape,
    surfaces: &[SkinnedSurface],
) -> Option<Vec<SkinnedSurface>> {
    if !shape.changes_physique() {
        return None;
    }
    let mut mesh = WeldedMesh::weld(body, surfaces);
    let original_points = mesh.points.clone();
    for (position, parts) in mesh.points.iter_mut().zip(&mesh.part_weights) {
        *position = displaced(body, shape, *position, parts);
    }
    rebuild(body, surfaces, &original_points, &mesh).ok()
}

/// Returns what [`Rig::bind_vertices`] would for the body in this shape, apart from its height.
pub fn shaped_skin(rig: &Arc<Rig>, shape: &BodyShape) -> Vec<(usize, Vec3)> {
    let mut skin = morphed(rig, shape).bind_vertices();
    if let Ok(body) = Anatomy::of(rig) {
        let form_to_model = math::inverse(&body.model_to_form);
        for (bone, model_position) in &mut skin {
            // An `item_bone` of 0 means that the body's bone moves the point directly.
            let bone = BoneRef {
                host_bone: *bone as u32,
                item_bone: 0,
            };
            let parts = body.part_weights_of(&SkinWeights::mix([(bone, 1.0)]));
            let form_position = math::point(&body.model_to_form, *model_position);
            let shaped = displaced(&body, shape, form_position, &parts);
            *model_position = math::point(&form_to_model, shaped);
        }
    }
    skin
}

/// The sliders that move the skin, as fractions of their full effect.
struct Physique {
    fat: f32,
    muscle: f32,
    head: f32,
}

/// Returns where the shape puts a point of form space, by blending the displacements of its parts.
fn displaced(body: &Anatomy, shape: &BodyShape, position: Vec3, parts: &PartWeights) -> Vec3 {
    let with_weaker_loss = |fraction: f32| fraction.max(LOSS_FACTOR * fraction);
    let physique = Physique {
        fat: with_weaker_loss(slider_fraction(shape.weight)),
        muscle: with_weaker_loss(slider_fraction(shape.muscle)),
        head: slider_fraction(shape.head),
    };
    let displacement: Vec3 = parts
        .nonzero()
        .map(|(part, weight)| part_displacement(body, &physique, part, position) * weight)
        .sum();
    position + displacement
}

/// Returns the displacement of a point that is wholly on one part. The head is scaled about its
/// joint, and the other parts swell away from their axes.
fn part_displacement(body: &Anatomy, physique: &Physique, part: BodyPart, position: Vec3) -> Vec3 {
    let axis = body.part_axes[part];
    let offset = position - axis.start;
    if part == BodyPart::Head {
        return offset * MAX_HEAD_GROWTH * physique.head;
    }
    let Some(direction) = axis.direction() else {
        return Vec3::zeros();
    };

    let distance_along = offset.dot(&direction);
    let along = distance_along / (axis.end - axis.start).norm();
    let radial =
        (offset - direction * distance_along).cap_magnitude(MAX_RADII * body.part_radii[part]);
    match part.kind() {
        PartKind::Trunk => trunk_displacement(physique, along, radial),
        kind => radial * radial_growth(physique, kind, along),
    }
}

/// Widens and deepens the trunk: fat mostly at the front of the belly, and muscle at the chest.
///
/// `along` is 0 at the hips and 1 at the shoulders, and `radial` is the point's offset from the
/// axis. Each coefficient is a fraction of that offset, for a slider at its end. The numbers given
/// to `bulge` are where along the axis it peaks, and its half width.
fn trunk_displacement(physique: &Physique, along: f32, radial: Vec3) -> Vec3 {
    let Physique { fat, muscle, .. } = *physique;
    let belly = bulge(along, 0.25, 0.65);
    let chest = bulge(along, 0.8, 0.5);

    let is_in_front = radial.z > 0.0;
    let belly_depth = if is_in_front { 0.6 } else { 0.2 };
    let width_growth = fat * (0.08 + 0.24 * belly) + muscle * 0.18 * chest;
    let depth_growth = fat * (0.12 + belly_depth * belly) + muscle * 0.24 * chest;
    Vec3::new(radial.x * width_growth, 0.0, radial.z * depth_growth)
}

/// Returns the fraction by which the radius of the neck or a limb grows. Fat tapers away from the
/// trunk, and muscle bulges between the joints.
///
/// `along` is 0 at the part's first joint and 1 at the next. Each coefficient is a fraction of the
/// radius, for a slider at its end. The numbers given to `bulge` are where along the part it peaks,
/// and its half width.
fn radial_growth(physique: &Physique, kind: PartKind, along: f32) -> f32 {
    let Physique { fat, muscle, .. } = *physique;
    let taper = 1.0 - along.clamp(0.0, 1.0);
    match kind {
        PartKind::Neck => 0.2 * fat + 0.22 * muscle,
        PartKind::UpperArm => {
            let biceps = bulge(along, 0.4, 0.65);
            fat * (0.22 + 0.08 * taper) + muscle * (0.12 + 0.28 * biceps)
        }
        PartKind::Forearm => {
            let flexors = bulge(along, 0.25, 0.75);
            fat * (0.04 + 0.2 * taper) + muscle * 0.26 * flexors
        }
        PartKind::Thigh => {
            let quadriceps = bulge(along, 0.45, 0.65);
            fat * (0.2 + 0.12 * taper) + muscle * (0.04 + 0.16 * quadriceps)
        }
        PartKind::Shin => {
            let calf = bulge(along, 0.3, 0.55);
            fat * (0.03 + 0.2 * taper) + muscle * 0.22 * calf
        }
        PartKind::Trunk | PartKind::Head | PartKind::Hand | PartKind::Foot => 0.0,
    }
}

/// Returns a smooth bump that is 1 where `along` is `peak`, and 0 from `half_width` to either side.
fn bulge(along: f32, peak: f32, half_width: f32) -> f32 {
    let falloff = Ramp {
        zero_at: half_width,
        one_at: 0.0,
    };
    falloff.weight((along - peak).abs())
}
