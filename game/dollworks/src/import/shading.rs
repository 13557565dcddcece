//! Works out the normals and tangents that a file leaves out.

use super::limits::are_valid_numbers;
use crate::{
    geometry::Geometry,
    math::{self, Vec3},
};
use fyrox::{core::algebra::Vector4, fxhash::FxHashMap};
use meshopt::TangentOptions;

/// A mesh is wound backwards if more than this percentage of its triangles oppose their normals.
const BACKWARDS_PERCENT: usize = 95;

/// The shortest that a normalised normal may be. Overflow can leave one at zero or NaN.
const MIN_NORMAL_LENGTH: f32 = 0.5;

/// The lowest sine of the angle between a unit tangent and its normal: about 6 degrees.
const MIN_TANGENT_SINE: f32 = 0.1;

/// The lowest magnitude of a tangent's handedness, which should be 1 or -1.
const MIN_HANDEDNESS: f32 = 0.5;

/// Smooth normals, in which each triangle counts by its area.
pub(super) fn normals(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::zeros(); positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| Vec3::from(positions[index as usize]));
        let face_normal = (b - a).cross(&(c - a));
        for &index in triangle {
            sums[index as usize] += face_normal;
        }
    }
    sums.into_iter()
        .map(|sum| unit_normal(sum.into()))
        .collect()
}

/// The vertices of a mesh that is shaded flat.
pub(super) struct FlatVertices {
    /// For each vertex, the one that it was split from.
    pub originals: Vec<u32>,
    /// For each vertex, the normal of its triangles.
    pub normals: Vec<[f32; 3]>,
}

/// Splits each vertex between those of its triangles that face different ways, and renumbers the
/// triangles.
pub(super) fn split_by_face(positions: &[[f32; 3]], triangles: &mut [[u32; 3]]) -> FlatVertices {
    let mut flat = FlatVertices {
        originals: Vec::new(),
        normals: Vec::new(),
    };
    let mut new_indices = FxHashMap::default();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| Vec3::from(positions[index as usize]));
        let normal = unit_normal((b - a).cross(&(c - a)).into());
        // Rounding lets the triangles of one plane share their vertices.
        let direction = normal.map(|component| (component * f32::from(i16::MAX)).round() as i16);
        for index in triangle {
            *index = *new_indices.entry((*index, direction)).or_insert_with(|| {
                flat.originals.push(*index);
                flat.normals.push(normal);
                flat.originals.len() as u32 - 1
            });
        }
    }
    flat
}

/// Whether nearly every triangle faces away from its own normals.
pub(super) fn is_wound_backwards(geometry: &Geometry) -> bool {
    let opposes = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|index| &geometry.vertices[index as usize]);
        (b.position - a.position)
            .cross(&(c.position - a.position))
            .dot(&(a.normal + b.normal + c.normal))
            < 0.0
    };
    let opposed = geometry.triangles.iter().filter(opposes).count();
    opposed * 100 > geometry.triangles.len() * BACKWARDS_PERCENT
}

/// Normalises a normal. One that has no direction points up.
pub(super) fn unit_normal(normal: [f32; 3]) -> [f32; 3] {
    Vec3::from(normal)
        .try_normalize(0.0)
        .filter(|normal| normal.norm() > MIN_NORMAL_LENGTH)
        .unwrap_or(Vec3::y())
        .into()
}

/// MikkTSpace tangents, which normal maps are baked for: one for each corner of each triangle.
pub(super) fn corner_tangents(
    positions: &[[f32; 3]],
    normals: &[[f32; 3]],
    uvs: &[[f32; 2]],
    triangles: &[[u32; 3]],
) -> Vec<[f32; 4]> {
    // A normal map's green points up the image, and V runs down it.
    let flipped_uvs: Vec<_> = uvs
        .iter()
        .map(|&[u, v]| {
            // A valid number is not NaN, and not so large that multiplying it could overflow.
            if are_valid_numbers(&[u, v]) {
                [u, 1.0 - v]
            } else {
                [0.0; 2]
            }
        })
        .collect();
    meshopt::generate_tangents(
        Some(triangles.as_flattened()),
        positions,
        normals,
        &flipped_uvs,
        TangentOptions::Compatible,
    )
}

/// Gives each vertex its first corner's tangent. With `split`, a vertex on the seam of a mirrored
/// texture gets a copy for the other side. `originals` has each vertex's own index, and for each copy
/// it gains the index of the vertex that was copied.
pub(super) fn vertex_tangents(
    corners: &[[f32; 4]],
    triangles: &mut [[u32; 3]],
    originals: &mut Vec<u32>,
    split: bool,
) -> Vec<[f32; 4]> {
    let mut tangents: Vec<[f32; 4]> = vec![[0.0; 4]; originals.len()];
    let mut mirrored_copies = FxHashMap::default();
    for (index, &tangent) in triangles.as_flattened_mut().iter_mut().zip(corners) {
        // The fourth number is the handedness. It is zero until the vertex has a tangent.
        let handedness = tangents[*index as usize][3];
        if handedness == 0.0 {
            tangents[*index as usize] = tangent;
        } else if split && handedness != tangent[3] {
            *index = *mirrored_copies.entry(*index).or_insert_with(|| {
                originals.push(originals[*index as usize]);
                tangents.push(tangent);
                originals.len() as u32 - 1
            });
        }
    }
    tangents
}

/// Replaces a tangent that is zero, NaN or along the normal, which would draw its triangles black.
pub(super) fn usable_tangent(tangent: [f32; 4], normal: Vec3) -> Vector4<f32> {
    let tangent = Vector4::from(tangent);
    let is_usable = are_valid_numbers(&tangent)
        && tangent.xyz().cross(&normal).norm() > MIN_TANGENT_SINE
        && tangent.w.abs() > MIN_HANDEDNESS;
    if is_usable {
        tangent
    } else {
        math::perpendicular(normal).push(1.0)
    }
}
