//! The pass that fits a glove to the fingers in it.
//!
//! The other passes leave the hands out, since their pushes are broader than a finger. This one
//! moves each point by itself, along its own normal.
//!
//! The *cloth* is the item as it is being fitted to its wearer. The *pattern* is the item as it was
//! made, on the body that it was made for, and has the same point indices.

use crate::{
    math::{self, Vec3},
    tailor::{
        barycentric::{BarycentricPoint, face_normal, unit_point_normals},
        body_part::PartKind,
        cloth::Cloth,
        dress_form::DressForm,
        mesh_query::Hit,
        pattern::Pattern,
        tuning::gloves as tuning,
        welded_mesh::WeldedMesh,
    },
};

/// Lifts a glove out of the wearer's hand, and gives it the skin weights of the finger under it. So
/// it bends with that finger, even if it was made for a hand with no finger bones.
pub fn fit_gloves(cloth: &mut Cloth, pattern: &Pattern) {
    let clearances = glove_clearances(pattern);
    if clearances.iter().all(Option::is_none) {
        return;
    }
    let mut locations = cloth.mesh.probe_locations();
    locations.retain(|location| {
        location
            .iter()
            .all(|(point, _)| clearances[point].is_some())
    });

    let unpushed = cloth.mesh.points.clone();
    for _ in 0..tuning::ROUNDS {
        let normals = unit_point_normals(&cloth.mesh.points, &cloth.mesh.triangles);
        let mut pushes = vec![0.0_f32; normals.len()];
        for location in &locations {
            let position = location.interpolate(&cloth.mesh.points);
            let Some(skin) = skin_along(&cloth.form, position, location.interpolate(&normals))
            else {
                continue;
            };
            let depth = skin.distance - tuning::SEARCH_DISTANCE;
            for (point, _) in location.iter() {
                let push = depth + clearances[point].unwrap_or(0.0);
                pushes[point] = pushes[point].max(push.min(tuning::MAX_PUSH));
            }
        }
        for (point, push) in pushes.into_iter().enumerate() {
            cloth.mesh.points[point] += normals[point] * push;
        }
        uncrumple(&mut cloth.mesh, &unpushed);
    }

    let normals = unit_point_normals(&cloth.mesh.points, &cloth.mesh.triangles);
    for point in (0..normals.len()).filter(|&point| clearances[point].is_some()) {
        if let Some(skin) = skin_along(&cloth.form, cloth.mesh.points[point], normals[point]) {
            let weights = cloth.form.mesh.weights_at(&skin.location);
            cloth.mesh.set_weights(&cloth.form.anatomy, point, weights);
        }
    }
}

/// Gives the corners of each face that the pushes have turned too far their mean push.
fn uncrumple(mesh: &mut WeldedMesh, unpushed: &[Vec3]) {
    for _ in 0..tuning::UNCRUMPLE_ROUNDS {
        for triangle in &mesh.triangles {
            let normals = face_normal(unpushed, triangle).zip(face_normal(&mesh.points, triangle));
            if normals.is_none_or(|(old, new)| old.dot(&new) > tuning::MIN_TURN_COSINE) {
                continue;
            }
            let corners = triangle.map(|corner| corner as usize);
            let pushes = corners.map(|corner| mesh.points[corner] - unpushed[corner]);
            let mean = pushes.iter().sum::<Vec3>() / 3.0;
            for corner in corners {
                mesh.points[corner] = unpushed[corner] + mean;
            }
        }
    }
}

/// For each point on the outside of a glove: how far it is to be from the skin. A cuff that stands
/// off the hand has none, and nor does a lining.
fn glove_clearances(pattern: &Pattern) -> Vec<Option<f32>> {
    let mesh = &pattern.mesh;
    let clearance = |(point, normal): (usize, Vec3)| {
        let skin = pattern.nearest_skin[point];
        let from_skin = mesh.points[point] - skin.location.interpolate(&pattern.form.mesh.points);
        let is_glove = mesh.part_weights[point].is_hand()
            && mesh.weights[point].item_bone_weight() == 0.0
            && skin.clearance.abs() < tuning::MAX_CLEARANCE
            && (skin.clearance < tuning::MIN_CLEARANCE || from_skin.dot(&normal) > 0.0);
        is_glove.then_some(skin.clearance.max(tuning::MIN_CLEARANCE))
    };
    mesh.normals()
        .into_iter()
        .enumerate()
        .map(clearance)
        .collect()
}

/// The skin of a hand that faces the same way as a point of the glove, just under or over it. The
/// hit's distance counts from `SEARCH_DISTANCE` under the point.
fn skin_along(form: &DressForm, position: Vec3, normal: Vec3) -> Option<Hit> {
    let normal = math::direction(normal)?;
    let is_on_hand = |location: &BarycentricPoint| {
        form.mesh.part_weights_at(location).dominant().kind() == PartKind::Hand
    };
    // The nearest is that of the glove's own finger. Any other is that of a neighbour.
    let offset = |hit: &Hit| (hit.distance - tuning::SEARCH_DISTANCE).abs();
    let origin = position - normal * tuning::SEARCH_DISTANCE;
    (form
        .query
        .hits(origin, normal, 2.0 * tuning::SEARCH_DISTANCE))
    .filter(|hit| hit.normal.dot(&normal) > tuning::MIN_FACING_COSINE && is_on_hand(&hit.location))
    .min_by(|a, b| offset(a).total_cmp(&offset(b)))
}
