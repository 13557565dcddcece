//! Finds the meshes of a body that an item stands in for. Many packs have no naked body: a character is
//! a torso, legs and feet, with their clothes on, and another torso takes the place of its own.

use super::{
    anatomy::{Anatomy, Bound, PARTS},
    shell::{Shell, Spot, face_normal},
    solid::Solid,
};
use crate::rig::{Fit, Rig, Skin};
use std::sync::Arc;

/// How far apart the two may be, in and out.
const REACH: f32 = 0.12;
/// A wrongly replaced mesh is a hole. So the item must stand in for this much of it,
const OF_MESH: f32 = 0.8;
/// and for this much of each of its parts, as a sleeve does not for a hand.
const OF_PART: f32 = 0.5;
/// An item that is outside this much of the mesh is worn over it, and hides it as any item does.
const WORN_OVER: f32 = 0.92;

/// Returns indices into the rig's bones.
pub(crate) fn replaced_meshes(rig: &Arc<Rig>, fit: &Fit, surfaces: &[Bound]) -> Vec<usize> {
    let Some(body) = Anatomy::of(rig)
        .ok()
        .filter(|body| is_of_one_pack(body, fit))
    else {
        return Vec::new();
    };
    let item = Shell::read(&body, surfaces);
    let Some(solid) = Solid::new(&item.points, &item.triangles) else {
        return Vec::new();
    };

    let mut total = 0.0;
    let is_replaced = |&mesh: &usize| {
        let skins = rig
            .skins
            .iter()
            .filter(|skin| skin.mesh == mesh && !skin.rigid);
        let own = Shell::read(&body, &skins.map(Skin::bound).collect::<Vec<_>>());
        let spots = Spot::spread(&own.points, &own.triangles, |_| 600);
        // For each part: its spots, and those that the item stands in for.
        let (mut counts, mut under) = ([[0.0; 2]; PARTS], 0);
        for spot in &spots {
            let (at, parts) = (spot.of(&own.points), own.parts_at(spot));
            let normal = face_normal(&own.points, &spot.corners).unwrap_or_default();
            let is_met = (solid.nearest(at).0 - at).norm() < 0.02
                || solid
                    .hits(at - normal * REACH, normal, 2.0 * REACH)
                    .any(|hit| {
                        hit.normal.dot(&normal) > 0.0
                            && item.parts_at(&hit.spot).likeness(&parts) > 0.0
                    });
            under += usize::from(
                solid
                    .hits(at, normal, REACH)
                    .any(|hit| hit.distance > 0.001 && hit.normal.dot(&normal) > 0.0),
            );
            counts[parts.main()][0] += 1.0 / spots.len() as f32;
            counts[parts.main()][1] += f32::from(is_met) / spots.len() as f32;
        }
        let met: f32 = counts.iter().map(|part| part[1]).sum();
        // Eyes and brows are no more than a small share of a hood.
        let is_replaced = own.area() > 0.1 * item.area()
            && met > OF_MESH
            && (under as f32) < WORN_OVER * met * spots.len() as f32
            && counts
                .iter()
                .all(|&[all, met]| all < 0.04 || met > OF_PART * all);
        total += if is_replaced { own.area() } else { 0.0 };
        is_replaced
    };
    let meshes: Vec<_> = rig.meshes().filter(is_replaced).collect();
    if total > 0.35 * item.area() {
        meshes
    } else {
        Vec::new()
    }
}

/// Whether the item's bones are the body's own, in the same places.
fn is_of_one_pack(body: &Anatomy, fit: &Fit) -> bool {
    const SAME_PLACE: f32 = 0.04;
    let is_in_place = |bone: usize| {
        let apart = fit.part.bind_position(bone) - body.rig.bind_position(fit.carriers[bone]);
        body.space.transform_vector(&apart).norm() < SAME_PLACE
    };
    let mut used = fit
        .part
        .joints()
        .filter(|&bone| fit.part.bones[bone].weight > 0.0);
    body.rig.meshes().nth(1).is_some()
        && !fit.matching.uses_roles()
        && used.all(|bone| fit.matching.bones[bone].is_none() || is_in_place(bone))
}
