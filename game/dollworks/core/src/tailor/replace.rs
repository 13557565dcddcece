//! Finds the meshes of a body that an item stands in for.
//!
//! Many packs have no naked body: a character is a torso, legs and feet, with their clothes on.
//! Another torso from the pack then replaces the character's, and is not worn over it.
//!
//! *Form space* has a body in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to
//! 1.7 m tall. A *part* is one of the 15 regions of a humanoid, such as the left shin. A rig's
//! `bones` include its mesh nodes, so a mesh goes by its index among them.

use super::{
    anatomy::Anatomy,
    barycentric::{BarycentricPoint, face_normal},
    body_part::{PartWeights, PerPart},
    mesh_query::MeshQuery,
    welded_mesh::WeldedMesh,
};
use crate::{
    math::Vec3,
    rig::{Fit, Rig, Skin, SkinnedSurface},
};
use std::sync::Arc;

/// The number of points on each of the body's meshes that are tested.
const SAMPLE_COUNT: usize = 600;
/// The item matches a sample that it comes this close to, in metres, whichever side it faces.
const TOUCH_DISTANCE: f32 = 0.02;
/// The distance along a sample's normal, in or out, within which the item is sought, in metres.
const SEARCH_DISTANCE: f32 = 0.12;
/// The height above a sample, in metres, up to which the item coincides with it and is not over it.
const COINCIDENT_DISTANCE: f32 = 0.001;

/// The fraction of a mesh that the item must match. It is high, since a wrongly replaced mesh
/// leaves a hole.
const MIN_MATCHED_FRACTION: f32 = 0.8;
/// The fraction of the mesh that the item must match on each part of the body. So a sleeve does not
/// replace an arm with a hand.
const MIN_MATCHED_FRACTION_OF_PART: f32 = 0.5;
/// A part with less than this fraction of the mesh is exempt from that rule.
const MINOR_PART_FRACTION: f32 = 0.04;
/// An item that is outside this fraction of what it matches is worn over the mesh, and hides it as
/// any item does.
const WORN_OVER_FRACTION: f32 = 0.92;
/// A mesh must have this fraction of the item's area. So a hood does not replace eyes and brows.
const MIN_MESH_AREA_FRACTION: f32 = 0.1;
/// The replaced meshes together must have this fraction of the item's area, or the item is mostly
/// something else.
const MIN_TOTAL_AREA_FRACTION: f32 = 0.35;

/// Returns the body's meshes that an item replaces, as indices into the rig's bones. `fit` puts the
/// item on the rig, and `surfaces` are the item's, bound to the rig's bones.
pub fn replaced_meshes(rig: &Arc<Rig>, fit: &Fit, surfaces: &[SkinnedSurface]) -> Vec<usize> {
    let Ok(body) = Anatomy::of(rig) else {
        return Vec::new();
    };
    if !is_of_same_pack(&body, fit) {
        return Vec::new();
    }
    let mesh = WeldedMesh::weld(&body, surfaces);
    let Some(query) = MeshQuery::new(&mesh.points, &mesh.triangles) else {
        return Vec::new();
    };
    let item = Item { mesh, query };

    let mut replaced = Vec::new();
    let mut replaced_area = 0.0f32;
    for node in rig.meshes() {
        // A rigid surface has no skin weights, and is left out.
        let body_surfaces: Vec<SkinnedSurface> = rig
            .skins
            .iter()
            .filter(|skin| skin.mesh_node == node && !skin.has_no_skin_weights)
            .map(Skin::to_skinned_surface)
            .collect();
        let body_mesh = WeldedMesh::weld(&body, &body_surfaces);
        if item.replaces(&body_mesh) {
            replaced.push(node);
            replaced_area += body_mesh.area();
        }
    }

    if replaced_area > MIN_TOTAL_AREA_FRACTION * item.mesh.area() {
        replaced
    } else {
        Vec::new()
    }
}

/// The item that may replace meshes, in the body's form space.
struct Item {
    mesh: WeldedMesh,
    query: MeshQuery,
}

/// How much of a body's mesh is on one part, as fractions of the whole mesh.
#[derive(Clone, Copy, Default)]
struct PartCoverage {
    total: f32,
    /// What the item matches of it.
    matched: f32,
}

impl Item {
    /// Tells whether the item lies along one of the body's meshes, and not wholly outside it.
    fn replaces(&self, body_mesh: &WeldedMesh) -> bool {
        let samples =
            BarycentricPoint::sample_evenly(&body_mesh.points, &body_mesh.triangles, |_| {
                SAMPLE_COUNT
            });
        let sample_count = samples.len() as f32;

        let mut coverage = PerPart::<PartCoverage>::default();
        let mut covered_count = 0usize;
        for sample in &samples {
            let position = sample.interpolate(&body_mesh.points);
            let normal = face_normal(&body_mesh.points, &sample.corners).unwrap_or_default();
            let parts = body_mesh.part_weights_at(sample);

            let part_coverage = &mut coverage[parts.dominant()];
            part_coverage.total += 1.0 / sample_count;
            if self.matches(position, normal, &parts) {
                part_coverage.matched += 1.0 / sample_count;
            }
            if self.lies_over(position, normal) {
                covered_count += 1;
            }
        }

        let matched_fraction: f32 = coverage.values().map(|part| part.matched).sum();
        let is_large_enough = body_mesh.area() > MIN_MESH_AREA_FRACTION * self.mesh.area();
        let is_not_worn_over =
            (covered_count as f32) < WORN_OVER_FRACTION * matched_fraction * sample_count;
        let matches_each_part = coverage.values().all(|part| {
            part.total < MINOR_PART_FRACTION
                || part.matched > MIN_MATCHED_FRACTION_OF_PART * part.total
        });
        is_large_enough
            && matched_fraction > MIN_MATCHED_FRACTION
            && is_not_worn_over
            && matches_each_part
    }

    /// Tells whether the item has a surface that can stand in for a point of the body: one that
    /// touches it, or one along its normal that faces the same side and is on the same part.
    fn matches(&self, position: Vec3, normal: Vec3, parts: &PartWeights) -> bool {
        if self.query.distance(position) < TOUCH_DISTANCE {
            return true;
        }
        // A likeness above 0 means that the two points have weight on a part in common.
        let ray_origin = position - normal * SEARCH_DISTANCE;
        self.query
            .hits(ray_origin, normal, 2.0 * SEARCH_DISTANCE)
            .any(|hit| {
                hit.normal.dot(&normal) > 0.0
                    && self.mesh.part_weights_at(&hit.location).likeness(parts) > 0.0
            })
    }

    /// Tells whether the item has an outward face above a point of the body.
    fn lies_over(&self, position: Vec3, normal: Vec3) -> bool {
        self.query
            .hits(position, normal, SEARCH_DISTANCE)
            .any(|hit| hit.distance > COINCIDENT_DISTANCE && hit.normal.dot(&normal) > 0.0)
    }
}

/// Tells whether the body has several meshes, and the item was rigged on the same skeleton: its
/// bones match without the help of humanoid roles, such as "left shin", and are in the same
/// positions.
fn is_of_same_pack(body: &Anatomy, fit: &Fit) -> bool {
    /// The distance within which two joints are in the same position, in metres of form space.
    const MAX_JOINT_DISTANCE: f32 = 0.04;

    // `fit.part` is the item's rig, and not a region of the body. For each of its bones, `carriers`
    // has the body's bone that moves it, and `matching.bones` has its match, if there is one.
    let item_rig = &fit.part;
    let is_in_position = |bone: usize| {
        let offset = item_rig.bind_position(bone) - body.rig.bind_position(fit.carriers[bone]);
        body.model_to_form.transform_vector(&offset).norm() < MAX_JOINT_DISTANCE
    };
    // A bone's `weight` is the sum of its skin weights over all vertices.
    let mut bones_that_move_skin = item_rig
        .joints()
        .filter(|&bone| item_rig.bones[bone].weight > 0.0);
    let has_several_meshes = body.rig.meshes().nth(1).is_some();

    has_several_meshes
        && !fit.matching.uses_roles()
        && bones_that_move_skin
            .all(|bone| fit.matching.bones[bone].is_none() || is_in_position(bone))
}
