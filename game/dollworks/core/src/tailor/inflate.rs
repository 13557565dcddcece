//! Pushes cloth outwards until each of its probes is clear of the skin.
//!
//! Each round finds the skin that is nearest to each probe, replaces it with a plane, and hands the
//! planes to the contact solver.
//!
//! A *probe* is a location on the cloth that is kept at a distance from the skin. A *clearance* is
//! a signed distance from the skin, which is negative inside the body. A probe is *buried* if the
//! item's maker sank it on purpose. A face of the body is buried if it lies inside the body, as a
//! tooth does, and the rest is the *outer skin*.

use super::{
    contacts::{Contact, solve_contacts},
    dress_form::{DressForm, NearestSkin},
    probes::Probe,
    tuning::inflate as tuning,
    welded_mesh::WeldedMesh,
};
use crate::math::{self, Vec3};

/// The last measurement of a probe against the skin.
#[derive(Clone, Copy)]
pub struct ProbeResult {
    /// The skin that was nearest to the probe.
    pub skin: NearestSkin,
    /// The plane that the probe must be in front of, or `None` if no skin is a safe guide to it.
    pub contact: Option<Contact>,
}

/// Pushes the mesh out up to `rounds` times, and returns the last measurement of each probe. With
/// 0 rounds it only measures.
///
/// `outwards` has the direction out of the body for each point.
pub fn inflate(
    form: &DressForm,
    mesh: &mut WeldedMesh,
    outwards: &[Vec3],
    probes: &[Probe],
    rounds: usize,
) -> Vec<ProbeResult> {
    let mut results: Vec<Option<ProbeResult>> = vec![None; probes.len()];
    // The last skin that was found from near each point, as a hint for the other probes there.
    let mut point_hints: Vec<Option<NearestSkin>> = vec![None; mesh.points.len()];

    for round in 0..=rounds {
        for (probe, result) in probes.iter().zip(&mut results) {
            let position = probe.location.interpolate(&mesh.points);
            let previous = *result;
            let previous_skin = previous.map(|previous| previous.skin);
            if previous_skin.is_some_and(|skin| !is_stale(&skin, probe, position)) {
                continue;
            }

            let corner = probe.location.nearest_corner();
            let hints = previous_skin.into_iter().chain(point_hints[corner]);
            let skin = form.nearest_skin(position, hints);
            point_hints[corner] = Some(skin);

            // The solver gives up on a contact whose last push did not reduce its depth. The new
            // contact inherits that depth, so that a stuck probe is not pushed again.
            let last_pushed_depth = previous
                .and_then(|previous| previous.contact)
                .map_or(f32::INFINITY, |contact| contact.last_pushed_depth);
            let outward = probe.location.interpolate(outwards);
            let contact = skin_contact(form, mesh, probe, outward, skin).map(|contact| Contact {
                last_pushed_depth,
                ..contact
            });
            *result = Some(ProbeResult { skin, contact });
        }

        if round == rounds {
            break;
        }
        let has_pushed = push_unburied_probes(mesh, outwards, probes, &mut results);
        if !has_pushed {
            break;
        }
    }
    results.into_iter().flatten().collect()
}

/// Tells whether a probe has moved far enough since `skin` was found to have used up its spare
/// clearance, so that it must be measured again.
fn is_stale(skin: &NearestSkin, probe: &Probe, position: Vec3) -> bool {
    let spare_clearance = skin.clearance - probe.min_clearance;
    (position - skin.origin).norm() > spare_clearance.max(tuning::STALE_DISTANCE)
}

/// Solves the contacts of the probes that are not buried, and records in `results` how deep each
/// was when it pushed. Returns `false` if none needed a push.
fn push_unburied_probes(
    mesh: &mut WeldedMesh,
    outwards: &[Vec3],
    probes: &[Probe],
    results: &mut [Option<ProbeResult>],
) -> bool {
    let stored: Vec<&mut Contact> = results
        .iter_mut()
        .flatten()
        .zip(probes)
        .filter(|(_, probe)| !probe.is_buried)
        .filter_map(|(result, _)| result.contact.as_mut())
        .collect();
    let mut contacts: Vec<Contact> = stored.iter().map(|contact| **contact).collect();

    let has_pushed = solve_contacts(mesh, outwards, &mut contacts);
    for (slot, contact) in stored.into_iter().zip(contacts) {
        *slot = contact;
    }
    has_pushed
}

/// Chooses the plane that stands in for the skin at a probe. It is usually the tangent plane at the
/// nearest skin. `outward` is the direction out of the body at the probe.
fn skin_contact(
    form: &DressForm,
    mesh: &WeldedMesh,
    probe: &Probe,
    outward: Vec3,
    nearest: NearestSkin,
) -> Option<Contact> {
    // `origin` is where the search was made from, which is the probe's position.
    let position = nearest.origin;
    let clearance = nearest.clearance;
    let skin_position = nearest.location.interpolate(&form.mesh.points);
    let contact_with_plane = |plane_point: Vec3, normal: Vec3| {
        // `designed_clearance` is how far the cloth was made to stand off. It widens the push.
        let plane_offset = plane_point.dot(&normal) + probe.min_clearance;
        Contact::new(
            probe.location,
            normal,
            plane_offset,
            probe.designed_clearance,
        )
    };

    // Dividing by the signed clearance makes the normal point out of the body from either side.
    // Skin that faces the cloth from outside is another limb's, and is ignored.
    let nearest_normal = math::direction((position - skin_position) / clearance)
        .filter(|normal| normal.dot(&outward) > tuning::MIN_OUTWARD_COSINE);

    // From inside the body, the nearest face may be a buried one, or on the far side. The outer
    // skin that belongs under the cloth is then the better guide.
    if clearance < 0.0
        && let Some(outer) =
            form.skin_under(position, outward, &mesh.part_weights_at(&probe.location))
    {
        let outer_depth = (outer.position - position).dot(&outer.normal);
        let is_far_side = |normal: Vec3| normal.dot(&outer.normal) < 0.0;
        let is_buried = |normal: Vec3| {
            let in_front = skin_position + normal * tuning::BURIED_FACE_TEST_OFFSET;
            outer_depth > tuning::BURIED_FACE_MARGIN - clearance && form.query.contains(in_front)
        };
        if outer_depth > 0.0
            && nearest_normal.is_none_or(|normal| is_far_side(normal) || is_buried(normal))
        {
            return Some(contact_with_plane(outer.position, outer.normal));
        }
    }
    nearest_normal.map(|normal| contact_with_plane(skin_position, normal))
}
