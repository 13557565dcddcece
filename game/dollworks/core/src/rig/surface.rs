//! Samples points evenly over a body's surface.
//!
//! Its vertices would not do as samples: they crowd on the face, and are few on a thigh.
//!
//! A "skin" is one surface of a mesh. If it has no skin weights, its only joint is the bone that it
//! hangs on.

use super::bones::{Rig, Skin};
use crate::{
    math::{self, Vec3},
    mesh::{Geometry, strongest_joint},
};

/// A corner of a triangle.
pub(super) struct Corner {
    /// The bone that moves the vertex most.
    pub bone: usize,
    /// In the bind pose, in model space.
    pub position: Vec3,
}

/// About `count` points in the bind pose, in model space, each with the bone that moves it most.
///
/// Each triangle gets points in proportion to its area. A surface with no skin weights counts only
/// if its bone moves no skinned mesh.
pub fn surface_points(rig: &Rig, count: usize) -> Vec<(usize, Vec3)> {
    // `is_normal` drops the triangles whose area is zero or not finite.
    let triangles: Vec<[Corner; 3]> = rig
        .skins
        .iter()
        .filter(|skin| !skin.has_no_skin_weights || !has_skin(rig, skin.joints[0].bone))
        .flat_map(|skin| bind_triangles(rig, skin))
        .filter(|triangle| double_area(triangle).is_normal())
        .collect();
    let double_area_per_point = triangles.iter().map(double_area).sum::<f32>() / count as f32;

    let mut points: Vec<(usize, Vec3)> = Vec::new();
    // A triangle that is too small for a whole point passes its fraction on to the next.
    let mut points_owed = 0.0_f32;
    for triangle in &triangles {
        points_owed += double_area(triangle) / double_area_per_point;
        while points_owed >= 1.0 {
            points_owed -= 1.0;
            let barycentric = barycentric_sample(points.len());
            let point: Vec3 = triangle
                .iter()
                .zip(&barycentric)
                .map(|(corner, &weight)| corner.position * weight)
                .sum();
            let nearest_corner = &triangle[barycentric.imax()];
            points.push((nearest_corner.bone, point));
        }
    }
    points
}

/// Whether a bone moves any vertex of a skinned mesh.
fn has_skin(rig: &Rig, bone: usize) -> bool {
    rig.skins
        .iter()
        .filter(|skin| !skin.has_no_skin_weights)
        .flat_map(|skin| &skin.joints)
        .any(|joint| joint.bone == bone && joint.total_skin_weight > 0.0)
}

/// Twice the area of a triangle. Only ratios of areas matter here.
fn double_area([a, b, c]: &[Corner; 3]) -> f32 {
    (b.position - a.position)
        .cross(&(c.position - a.position))
        .norm()
}

/// The barycentric coordinates of sample number `index`: the R2 low-discrepancy sequence, which
/// covers a square evenly, folded along the diagonal into a triangle.
fn barycentric_sample(index: usize) -> Vec3 {
    /// The steps of the R2 sequence: 1/p and 1/p², where p is the plastic number.
    const R2_STEPS: [f32; 2] = [0.754_877_7, 0.569_840_3];

    let [mut u, mut v] = R2_STEPS.map(|step| (index as f32 * step).fract());
    if u + v > 1.0 {
        u = 1.0 - u;
        v = 1.0 - v;
    }
    Vec3::new(1.0 - u - v, u, v)
}

/// The triangles of a skin in the bind pose, without those that name a missing vertex or joint.
pub(super) fn bind_triangles(rig: &Rig, skin: &Skin) -> Vec<[Corner; 3]> {
    let Geometry {
        vertices,
        triangles,
        ..
    } = skin.geometry.read();
    let corner = |index: u32| {
        let vertex = vertices.get(index as usize)?;
        let joint_index = if skin.has_no_skin_weights {
            0
        } else {
            strongest_joint(vertex).unwrap_or(0)
        };
        let joint = skin.joints.get(joint_index)?;
        let local_position = math::point(&joint.inverse_bind, vertex.position);
        Some(Corner {
            bone: joint.bone,
            position: math::point(&rig.bones[joint.bone].bind, local_position),
        })
    };
    triangles
        .iter()
        .filter_map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
        .collect()
}
