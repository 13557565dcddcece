//! Chooses the locations on an item that must stay clear of the skin, and the clearance of each.
//!
//! A *clearance* is a signed distance from the skin, which is negative inside the body. The
//! *pattern* is the item as it was made, on the body that it was made for. Cloth is *sunk* if it is
//! inside that body, and *buried* if its maker sank it on purpose. A pattern's `form` is that body.

use super::{
    barycentric::{BarycentricPoint, area_vector},
    dress_form::NearestSkin,
    mesh_query::MeshQuery,
    pattern::Pattern,
    tuning::{SUNK_DEPTH, probes as tuning},
};
use crate::math::{self, Vec3};
use fxhash::FxHashSet;

/// A location on the cloth that is kept at a distance from the skin.
#[derive(Clone, Copy)]
pub struct Probe {
    /// The location on the cloth.
    pub location: BarycentricPoint,
    /// The least signed distance from the skin that it should have, in metres.
    pub min_clearance: f32,
    /// The ease: how far the cloth was made to stand off the skin, in metres, up to a limit.
    pub designed_clearance: f32,
    /// Whether the maker sank its triangle on purpose, as at the root of a hair. Such a probe is
    /// left out when cloth is pushed out of the skin in broad folds.
    pub is_buried: bool,
}

/// The result of [`choose_probes`].
pub struct ProbePlan {
    /// The probes. There are none on the hands, or on what is deeply buried.
    pub probes: Vec<Probe>,
    /// Whether the pattern fits the body that it is on: little or no skin shows through it.
    pub fits: bool,
}

/// A location that may become a probe, and how it lies on the pattern's body.
struct Candidate {
    location: BarycentricPoint,
    skin: NearestSkin,
    /// Whether it is one of the samples between the mesh's points.
    is_on_face: bool,
    /// Whether it is inside the body, with the skin visible over it.
    shows_skin: bool,
}

/// Chooses an item's probes, from how it lies on the body of its pattern.
pub fn choose_probes(pattern: &Pattern) -> ProbePlan {
    let mesh = &pattern.mesh;
    let Some(item) = MeshQuery::new(&mesh.points, &mesh.triangles) else {
        return ProbePlan {
            probes: Vec::new(),
            fits: true,
        };
    };
    let locations = mesh.probe_locations();
    let candidates = measure_candidates(pattern, &item, &locations);

    let showing = candidates.iter().filter(|candidate| {
        candidate.shows_skin && candidate.is_on_face && candidate.skin.clearance < -SUNK_DEPTH
    });
    // The locations are each of the mesh's points, and then samples on its faces.
    let face_samples = locations.len() - mesh.points.len();
    let showing_fraction = showing.count() as f32 / face_samples.max(1) as f32;
    let fits = showing_fraction <= tuning::MAX_SHOWING_FRACTION
        || showing_fraction * mesh.area() < tuning::UNNOTICED_AREA;

    // A face that is sunk with no skin showing was sunk on purpose, like the top of a sole.
    let buried_faces: FxHashSet<[u32; 3]> = candidates
        .iter()
        .filter(|candidate| candidate.skin.clearance < 0.0 && !candidate.shows_skin)
        .map(|candidate| candidate.location.corners)
        .collect();

    let mut probes = Vec::new();
    for candidate in &candidates {
        let is_buried = if candidate.skin.clearance > 0.0 {
            buried_faces.contains(&candidate.location.corners)
        } else {
            // On a body that is too large, a hem that turns in is sunk by chance, unless more of
            // the item covers it.
            fits || !(candidate.shows_skin || is_uncovered(pattern, &item, &candidate.skin))
        };
        if let Some(probe) = make_probe(candidate, is_buried, fits) {
            probes.push(probe);
        }
    }
    ProbePlan { probes, fits }
}

/// Measures each location that is not on a hand. `locations` starts with the mesh's points.
fn measure_candidates(
    pattern: &Pattern,
    item: &MeshQuery,
    locations: &[BarycentricPoint],
) -> Vec<Candidate> {
    let mesh = &pattern.mesh;
    let point_normals = mesh.normals();
    let mut candidates = Vec::new();
    for (index, &location) in locations.iter().enumerate() {
        if mesh.part_weights[location.nearest_corner()].is_hand() {
            continue;
        }
        let position = location.interpolate(&mesh.points);
        let skin = nearest_skin_at(pattern, &location, position);
        let is_on_face = index >= mesh.points.len();
        let normal = if is_on_face {
            area_vector(&mesh.points, &location.corners)
        } else {
            point_normals[index]
        };
        candidates.push(Candidate {
            location,
            skin,
            is_on_face,
            shows_skin: skin.clearance < 0.0
                && shows_skin(&pattern.form.query, item, position, normal),
        });
    }
    candidates
}

/// Finds the skin that is nearest to a location, or reuses that of a corner which is close enough.
/// The `origin` of a [`NearestSkin`] is the position that it was searched from.
fn nearest_skin_at(pattern: &Pattern, location: &BarycentricPoint, position: Vec3) -> NearestSkin {
    let at_corner = pattern.nearest_skin[location.nearest_corner()];
    if (position - at_corner.origin).norm() <= tuning::REUSE_FRACTION * at_corner.clearance.abs() {
        return at_corner;
    }
    let hints = location
        .iter()
        .map(|(corner, _)| pattern.nearest_skin[corner]);
    pattern.form.nearest_skin(position, hints)
}

/// Tells whether the item leaves bare the skin over a sunk location, whichever side that faces.
fn is_uncovered(pattern: &Pattern, item: &MeshQuery, skin: &NearestSkin) -> bool {
    let to_skin = skin.location.interpolate(&pattern.form.mesh.points) - skin.origin;
    shows_skin(&pattern.form.query, item, skin.origin, to_skin)
}

/// Works out the clearance that a candidate should keep. A buried one stays sunk: near the surface
/// it may sink no deeper, and further in it needs no probe.
fn make_probe(candidate: &Candidate, is_buried: bool, fits: bool) -> Option<Probe> {
    let clearance = candidate.skin.clearance;
    let min_clearance = if !is_buried {
        let floor = if fits { 0.0 } else { tuning::MIN_CLEARANCE };
        (tuning::KEPT_CLEARANCE_FRACTION * clearance).clamp(floor, tuning::MAX_CLEARANCE)
    } else if clearance > -tuning::MAX_BURIED_DEPTH {
        clearance.min(0.0)
    } else {
        return None;
    };
    Some(Probe {
        location: candidate.location,
        min_clearance,
        designed_clearance: clearance.clamp(0.0, tuning::MAX_EASE),
        is_buried,
    })
}

/// Tells whether skin shows over a sunk point of an item. `normal` is the item's, of any length.
///
/// Skin does not show where the item runs into the body, as the root of a hair does, nor where more
/// of the item lies over it, as over a lining.
pub fn shows_skin(body: &MeshQuery, item: &MeshQuery, position: Vec3, normal: Vec3) -> bool {
    let (skin_position, _) = body.nearest(position);
    let Some(to_skin) = math::direction(skin_position - position) else {
        return false;
    };
    let faces_skin = to_skin.dot(&normal) > tuning::MIN_FACING_COSINE * normal.norm();

    // The ray starts just under the skin. Only a face that looks outwards covers it.
    let ray_origin = skin_position - to_skin * SUNK_DEPTH / 2.0;
    faces_skin
        && item
            .hits(ray_origin, to_skin, tuning::COVER_DISTANCE)
            .all(|hit| hit.normal.dot(&to_skin) < 0.0)
}
