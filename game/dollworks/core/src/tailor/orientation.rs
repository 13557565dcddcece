//! Makes the faces of a body's skin point outwards, each once.
//!
//! Exporters double faces to show their backs, mirror meshes inside out, and add a larger inside-out
//! copy as an outline. Each of these would leave the body with no inside.

use super::{
    barycentric::{BarycentricPoint, area_vector, face_normal},
    mesh_query::MeshQuery,
};
use crate::{math::Vec3, mesh::triangle_pieces};
use fxhash::{FxHashMap, FxHashSet};

/// An inside-out piece is an outline or a lining if it has another this near, in metres.
const MAX_SHELL_GAP: f32 = 0.04;
/// An inside-out piece with less than this fraction of the whole area is left as it is. It may be
/// the inside of a mouth, or a hollow in armour.
const MIN_AREA_FRACTION: f32 = 0.04;

/// Returns the triangles of a welded mesh in form space, without doubles and outlines, and turned
/// outwards. Those of a well-made mesh come back as they are.
pub(super) fn outward_triangles(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let Deduplicated {
        mut triangles,
        two_sided,
    } = Deduplicated::new(triangles);
    let components = triangle_pieces(points.len(), &triangles);
    for faces in &components {
        if 2 * faces.iter().filter(|&&face| two_sided[face]).count() > faces.len() {
            turn_one_way(&mut triangles, faces);
            if signed_volume(points, &triangles, faces) < 0.0 {
                flip(&mut triangles, faces);
            }
        }
    }

    let area_of = |faces: &[usize]| -> f32 {
        let areas = faces
            .iter()
            .map(|&face| area_vector(points, &triangles[face]).norm());
        areas.sum()
    };
    let whole_area: f32 = components.iter().map(|faces| area_of(faces)).sum();
    let (inverted, outward): (Vec<_>, Vec<_>) = components.iter().partition(|faces| {
        area_of(faces) > MIN_AREA_FRACTION * whole_area && is_inside_out(points, &triangles, faces)
    });
    if inverted.is_empty() {
        return triangles;
    }

    let triangles_of = |triangles: &[[u32; 3]], faces: &[usize]| -> Vec<[u32; 3]> {
        faces.iter().map(|&face| triangles[face]).collect()
    };
    let mut result: Vec<[u32; 3]> = (outward.iter())
        .flat_map(|faces| triangles_of(&triangles, faces))
        .collect();
    let others = MeshQuery::new(points, &result);
    for faces in inverted {
        let piece = triangles_of(&triangles, faces);
        let has_other_on = |side: f32| {
            (others.as_ref()).is_some_and(|others| lies_along(points, &piece, others, side))
        };
        // An inside-out face points inwards, so an outline has the skin in front of it.
        if has_other_on(1.0) {
            continue;
        }
        let is_lining = has_other_on(-1.0);
        if !is_lining {
            flip(&mut triangles, faces);
        }
        result.extend(triangles_of(&triangles, faces));
    }
    result
}

/// A mesh with one triangle for each set of three corners.
struct Deduplicated {
    triangles: Vec<[u32; 3]>,
    /// For each of those: whether it also came facing the other way.
    two_sided: Vec<bool>,
}

impl Deduplicated {
    fn new(triangles: &[[u32; 3]]) -> Self {
        let mut result = Self {
            triangles: Vec::with_capacity(triangles.len()),
            two_sided: Vec::with_capacity(triangles.len()),
        };
        let mut index_by_corners = FxHashMap::default();
        for triangle in triangles {
            let mut corners = *triangle;
            corners.sort_unstable();
            let next = result.triangles.len();
            let index = *index_by_corners.entry(corners).or_insert(next);
            if index == next {
                result.triangles.push(*triangle);
                result.two_sided.push(false);
            } else if !edges(&result.triangles[index]).contains(&edges(triangle)[0]) {
                result.two_sided[index] = true;
            }
        }
        result
    }
}

fn edges(&[a, b, c]: &[u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn flip(triangles: &mut [[u32; 3]], faces: &[usize]) {
    for &face in faces {
        triangles[face].reverse();
    }
}

/// Flips faces until neighbours agree, which they do if they run along their edge in opposite ways.
fn turn_one_way(triangles: &mut [[u32; 3]], faces: &[usize]) {
    let undirected = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut faces_on_edge = FxHashMap::<[u32; 2], Vec<usize>>::default();
    for &face in faces {
        for edge in edges(&triangles[face]) {
            faces_on_edge
                .entry(undirected(edge))
                .or_default()
                .push(face);
        }
    }

    let mut turned = FxHashSet::default();
    for &start in faces {
        let mut to_visit = Vec::from_iter(turned.insert(start).then_some(start));
        while let Some(face) = to_visit.pop() {
            for edge in edges(&triangles[face]) {
                for &neighbour in &faces_on_edge[&undirected(edge)] {
                    if turned.insert(neighbour) {
                        if edges(&triangles[neighbour]).contains(&edge) {
                            triangles[neighbour].reverse();
                        }
                        to_visit.push(neighbour);
                    }
                }
            }
        }
    }
}

/// The volume of the cone from the middle of a piece to each of its faces. It is negative for a
/// face that points at the middle.
fn cone_volumes(points: &[Vec3], triangles: &[[u32; 3]], faces: &[usize]) -> Vec<f32> {
    let corner = |face: usize| points[triangles[face][0] as usize];
    let middle = faces.iter().map(|&face| corner(face)).sum::<Vec3>() / faces.len() as f32;
    (faces.iter())
        .map(|&face| (corner(face) - middle).dot(&area_vector(points, &triangles[face])) / 3.0)
        .collect()
}

fn signed_volume(points: &[Vec3], triangles: &[[u32; 3]], faces: &[usize]) -> f32 {
    cone_volumes(points, triangles, faces).into_iter().sum()
}

/// Whether a piece clearly encloses a negative volume. A flat sheet encloses next to none.
fn is_inside_out(points: &[Vec3], triangles: &[[u32; 3]], faces: &[usize]) -> bool {
    /// The least negative volume, as a fraction of that of all the cones.
    const MIN_FRACTION: f32 = 0.1;

    let volumes = cone_volumes(points, triangles, faces);
    let unsigned: f32 = volumes.iter().map(|volume| volume.abs()).sum();
    volumes.iter().sum::<f32>() < -MIN_FRACTION * unsigned
}

/// Whether most of a piece has another surface close in front of it, for a `side` of 1, or close
/// behind it, for -1.
fn lies_along(points: &[Vec3], piece: &[[u32; 3]], other: &MeshQuery, side: f32) -> bool {
    const SAMPLE_COUNT: usize = 60;

    let samples = BarycentricPoint::sample_evenly(points, piece, |_| SAMPLE_COUNT);
    let near = samples.iter().filter(|sample| {
        let direction = face_normal(points, &sample.corners).unwrap_or_default() * side;
        let mut hits = other.hits(sample.interpolate(points), direction, MAX_SHELL_GAP);
        hits.next().is_some()
    });
    2 * near.count() > samples.len()
}

#[cfg(test)]
mod tests {
    use crate::{
        math::Vec3,
        samples::{self, TRUNK_RADIUS},
        tailor::Sunk,
    };

    /// The sample body's skin, moved outwards by `distance`.
    fn shell(distance: f32) -> Vec<[Vec3; 3]> {
        let mut tubes = samples::body_tubes(1.0);
        for tube in &mut tubes {
            let [start, end] = tube.ends;
            let along = (end - start).normalize() * distance;
            tube.ends = [start - along, end + along];
            tube.radius += distance;
        }
        let body = samples::skinned(&samples::mixamo(), &tubes);
        samples::drawn_triangles(&body, &body.skins[0].to_skinned_surface())
    }

    fn inside_out(triangles: &[[Vec3; 3]]) -> Vec<[Vec3; 3]> {
        triangles.iter().map(|&[a, b, c]| [c, b, a]).collect()
    }

    fn measure(body: &[[Vec3; 3]], shirt_radius: f32) -> Sunk {
        let shirt = samples::drawn_triangles(&samples::body(1.0), &samples::shirt(shirt_radius)[0]);
        Sunk::measure(body, &shirt)
    }

    #[test]
    fn a_doubled_inside_out_or_outlined_skin_has_the_inside_of_the_plain_one() {
        let plain = shell(0.0);
        // Every other pair of doubled faces has its back first.
        let doubled = plain.iter().enumerate().flat_map(|(index, &[a, b, c])| {
            let pair = [[a, b, c], [c, b, a]];
            [pair[index % 2], pair[1 - index % 2]]
        });
        let outlined = [plain.clone(), inside_out(&shell(0.012))].concat();

        for (name, body) in [
            ("doubled", doubled.collect()),
            ("inside out", inside_out(&plain)),
            ("outlined", outlined),
        ] {
            let [tight, loose] =
                [0.8, 1.05].map(|ratio| measure(&body, ratio * TRUNK_RADIUS).share);
            assert!(tight > 0.99 && loose < 0.01, "{name}: {tight} and {loose}");
        }
    }

    #[test]
    fn a_body_with_no_inside_is_not_measured() {
        let loose_faces: Vec<_> = shell(0.0).into_iter().step_by(7).collect();
        let sunk = measure(&loose_faces, 0.8 * TRUNK_RADIUS);
        assert!(!sunk.is_measured() && sunk.showing.is_nan(), "{sunk:?}");
        assert!(!Sunk::measure(&shell(0.0), &[]).is_measured());
    }
}
