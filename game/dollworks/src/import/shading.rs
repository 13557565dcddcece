//! Works out the normals and tangents that a file leaves out.

use super::limits::are_numbers;
use crate::{
    geometry::Geometry,
    math::{self, Vec3},
};
use fyrox::{core::algebra::Vector4, fxhash::FxHashMap};
use meshopt::TangentOptions;

pub(super) fn normals(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::zeros(); positions.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| Vec3::from(positions[index as usize]));
        triangle
            .iter()
            .for_each(|&index| sums[index as usize] += (b - a).cross(&(c - a)));
    }
    sums.into_iter()
        .map(|sum| unit_normal(sum.into()))
        .collect()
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
    geometry.triangles.iter().filter(opposes).count() * 20 > geometry.triangles.len() * 19
}

pub(super) fn unit_normal(normal: [f32; 3]) -> [f32; 3] {
    Vec3::from(normal)
        .try_normalize(0.0)
        .filter(|normal| normal.norm() > 0.5)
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
    // A map's green points up the image, and V runs down it.
    let upright: Vec<_> = uvs
        .iter()
        .map(|&[u, v]| {
            if are_numbers(&[u, v]) {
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
        &upright,
        TangentOptions::Compatible,
    )
}

/// Gives each vertex its first corner's tangent. With `split`, a vertex on the seam of a mirrored texture gets
/// a copy for the other side, at the end of `sources`.
pub(super) fn vertex_tangents(
    corners: &[[f32; 4]],
    triangles: &mut [[u32; 3]],
    sources: &mut Vec<u32>,
    split: bool,
) -> Vec<[f32; 4]> {
    let (mut tangents, mut copies) = (vec![[0.0; 4]; sources.len()], FxHashMap::default());
    for (index, &tangent) in triangles.as_flattened_mut().iter_mut().zip(corners) {
        let known = &mut tangents[*index as usize];
        if known[3] == 0.0 {
            *known = tangent;
        } else if split && known[3] != tangent[3] {
            *index = *copies.entry(*index).or_insert_with(|| {
                sources.push(sources[*index as usize]);
                tangents.push(tangent);
                sources.len() as u32 - 1
            });
        }
    }
    tangents
}

/// A tangent that is zero, NaN or along the normal would draw its triangles black.
pub(super) fn usable_tangent(tangent: [f32; 4], normal: Vec3) -> Vector4<f32> {
    let tangent = Vector4::from(tangent);
    let is_usable =
        are_numbers(&tangent) && tangent.xyz().cross(&normal).norm() > 0.1 && tangent.w.abs() > 0.5;
    if is_usable {
        tangent
    } else {
        math::perpendicular(normal).push(1.0)
    }
}
