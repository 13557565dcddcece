//! Measures how far soles and heels raise their wearer.

use super::{anatomy::Anatomy, body_part::PartKind};
use crate::{
    math,
    mesh::{skinning, strongest_joint},
    rig::SkinnedSurface,
};

/// Soles that are less far from the floor than this, in metres of form space, count as on it.
const MIN_LIFT: f32 = 0.008;

/// The height of the lowest point of `surfaces` that is on a foot, above the floor that `body` was
/// made to stand on, in form space. `None` if they have no point on a foot.
pub fn sole_height(body: &Anatomy, surfaces: &[SkinnedSurface]) -> Option<f32> {
    let is_on_foot = |bone: usize| body.bone_parts[bone].kind() == PartKind::Foot;
    let mut lowest: Option<f32> = None;
    for surface in surfaces {
        let bindings = &surface.joint_bindings;
        let mut used = bindings
            .iter()
            .filter(|binding| binding.inverse_bind.is_some());
        if !used.any(|binding| is_on_foot(binding.host_bone)) {
            continue;
        }

        let palette = surface.bind_palette(&body.rig);
        for vertex in &surface.geometry.read().vertices {
            let binding = strongest_joint(vertex).and_then(|joint| bindings.get(joint));
            if binding.is_some_and(|binding| is_on_foot(binding.host_bone)) {
                let position = skinning::skinned_position(vertex, &palette);
                let height = math::point(&body.model_to_form, position).y;
                lowest = Some(lowest.map_or(height, |lowest| lowest.min(height)));
            }
        }
    }
    lowest
}

/// How far a body must rise for its lowest sole to be on the floor, in the units of its model. It
/// is negative for a body that has taken off the heels that it was made in.
///
/// `sole_heights` are those of the bare feet and of all that is worn, from [`sole_height`].
pub fn lift(body: &Anatomy, sole_heights: impl IntoIterator<Item = f32>) -> f32 {
    let lowest = sole_heights.into_iter().reduce(f32::min);
    let lowest = lowest.filter(|height| height.abs() > MIN_LIFT);
    lowest.map_or(0.0, |height| -height / math::scale(&body.model_to_form))
}
