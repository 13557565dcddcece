//! The pass that lets cloth out where it fits at rest, but not in a running step.
//!
//! A *probe* is a location on the cloth that is kept at a distance from the skin. A *clearance* is
//! a signed distance from the skin, which is negative inside the body. A *contact* is a plane that
//! one location on the cloth must be in front of. `cloth.form` is the wearer's skin, and its two
//! `running_poses` have one leg in front each.

use crate::{
    math::Vec3,
    tailor::{
        barycentric::face_normal,
        cloth::Cloth,
        contacts::{Contact, solve_contacts},
        inflate::ProbeResult,
        tuning::stride_room as tuning,
    },
};

/// Poses the body and the cloth in a stride with each leg, and lets the cloth out in the bind pose
/// wherever the skin right under it came through.
pub fn make_room_for_stride(cloth: &mut Cloth, results: &[ProbeResult]) {
    let posed_cloth = cloth
        .form
        .running_poses
        .each_ref()
        .map(|stride| stride.posed_points_of(&cloth.mesh));
    let mut contacts: Vec<Contact> = results
        .iter()
        .filter_map(|result| stride_contact(cloth, &posed_cloth, result))
        .collect();
    solve_contacts(&mut cloth.mesh, &cloth.outward_directions, &mut contacts);
}

/// Returns the contact that gives a probe the room that it lacks in a stride, if it lacks any.
/// `posed_cloth` has the cloth's points in each of the form's strides.
fn stride_contact(
    cloth: &Cloth,
    posed_cloth: &[Vec<Vec3>; 2],
    result: &ProbeResult,
) -> Option<Contact> {
    let Contact {
        location, normal, ..
    } = result.contact?;
    let rest_clearance = result.skin.clearance;
    if !(0.0..tuning::LOOSE_CLEARANCE).contains(&rest_clearance) {
        return None;
    }
    let skin_location = result.skin.location;
    let facing = face_normal(&cloth.form.mesh.points, &skin_location.corners)?.dot(&normal);

    // The probe is compared with the same point of the skin in each stride.
    let clearance_between = |cloth_points: &[Vec3], skin_points: &[Vec3]| -> Option<f32> {
        let skin_normal = face_normal(skin_points, &skin_location.corners)?;
        let offset = location.interpolate(cloth_points) - skin_location.interpolate(skin_points);
        Some(offset.dot(&skin_normal))
    };
    let posed_clearance = posed_cloth
        .iter()
        .zip(&cloth.form.running_poses)
        .filter_map(|(cloth_points, stride)| {
            clearance_between(cloth_points, &stride.posed_skin_points)
        })
        .reduce(f32::min)?;

    let push = (tuning::POSED_CLEARANCE - posed_clearance)
        .min(tuning::MAX_PUSH)
        .min(tuning::POSED_CLEARANCE + tuning::MAX_PUSH_PER_CLEARANCE * rest_clearance);
    let plane_offset = location.interpolate(&cloth.mesh.points).dot(&normal) + push;
    let lacks_room =
        posed_clearance < tuning::POSED_CLEARANCE && facing > tuning::MIN_FACING_COSINE;
    // Ease is how far cloth was made to stand off the skin. Any would spread the push more widely.
    let ease = 0.0;
    lacks_room.then_some(Contact::new(location, normal, plane_offset, ease))
}
