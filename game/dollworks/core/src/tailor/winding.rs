//! The fast generalised winding number (Barill and others, 2018).
//!
//! The winding number is the solid angle that a mesh fills as seen from a point, as a fraction of
//! the full sphere. It is 1 inside a closed mesh and 0 outside, and changes smoothly near a hole.

use super::barycentric::area_vector;
use crate::math::Vec3;
use std::{f32::consts::PI, ops::Range};

/// A tree of clusters of faces. From far off, a whole cluster counts as one small, flat face.
pub struct WindingTree {
    /// The faces, ordered so that those of each cluster are together.
    faces: Vec<[Vec3; 3]>,
    /// The clusters in depth-first order, so each is followed by its descendants.
    clusters: Vec<Cluster>,
}

#[derive(Default)]
struct Cluster {
    /// The mean of the faces' centres, weighted by area.
    centre: Vec3,
    /// The squared distance from the centre beyond which the cluster counts as one face.
    far_distance_squared: f32,
    /// The sum of the faces' area vectors.
    area_vector: Vec3,
    /// The indices of the faces of a leaf. It is empty for any other cluster.
    faces: Range<u32>,
    /// The index of the first cluster after this one's descendants.
    skip_to: u32,
}

impl WindingTree {
    /// Builds the tree from the corners of each face.
    pub fn new(mut faces: Vec<[Vec3; 3]>) -> Self {
        let mut clusters = Vec::new();
        add_clusters(&mut faces, 0, &mut clusters);
        Self { faces, clusters }
    }

    /// Returns the winding number at a position.
    pub fn winding_number(&self, position: Vec3) -> f32 {
        let mut solid_angle = 0.0f32;
        let mut index = 0usize;
        while let Some(cluster) = self.clusters.get(index) {
            let to_centre = cluster.centre - position;
            let distance_squared = to_centre.norm_squared();
            if distance_squared > cluster.far_distance_squared {
                let distance_cubed = distance_squared * distance_squared.sqrt();
                solid_angle += to_centre.dot(&cluster.area_vector) / distance_cubed;
                index = cluster.skip_to as usize;
                continue;
            }
            for face in &self.faces[cluster.faces.start as usize..cluster.faces.end as usize] {
                solid_angle += face_solid_angle(face, position);
            }
            index += 1;
        }
        solid_angle / (4.0 * PI)
    }
}

/// Returns the signed solid angle of a triangle, by the formula of Van Oosterom and Strackee.
#[inline]
fn face_solid_angle(face: &[Vec3; 3], seen_from: Vec3) -> f32 {
    /// Below this tangent, an angle is taken to be its tangent, which is much faster than `atan2`.
    const SMALL_TANGENT: f32 = 0.2;

    let [a, b, c] = [
        face[0] - seen_from,
        face[1] - seen_from,
        face[2] - seen_from,
    ];
    let [a_length, b_length, c_length] = [a.norm(), b.norm(), c.norm()];
    let numerator = a.dot(&b.cross(&c));
    let denominator = a_length * b_length * c_length
        + a.dot(&b) * c_length
        + b.dot(&c) * a_length
        + c.dot(&a) * b_length;

    let half_angle = if numerator.abs() < SMALL_TANGENT * denominator {
        numerator / denominator
    } else {
        numerator.atan2(denominator)
    };
    2.0 * half_angle
}

/// Appends the cluster of `faces`, and then its descendants, by halving the faces along their
/// longest axis. `first_face` is the index of `faces[0]` in the whole mesh.
fn add_clusters(faces: &mut [[Vec3; 3]], first_face: usize, clusters: &mut Vec<Cluster>) {
    const MAX_LEAF_FACES: usize = 4;
    /// The distance from which a cluster counts as one face, in radii of the cluster. More is
    /// slower and more exact.
    const FAR_RADII: f32 = 1.7;
    /// The least area that a face counts as having, so that the centre is never divided by 0.
    const MIN_AREA: f32 = 1e-12;

    let mut cluster = Cluster::default();
    let mut total_area = 0.0f32;
    let mut min = Vec3::repeat(f32::MAX);
    let mut max = Vec3::repeat(f32::MIN);
    for face in faces.iter() {
        let face_vector = area_vector(face, &[0, 1, 2]);
        let face_area = face_vector.norm().max(MIN_AREA);
        let face_centre = (face[0] + face[1] + face[2]) / 3.0;
        cluster.area_vector += face_vector;
        cluster.centre += face_centre * face_area;
        total_area += face_area;
        min = min.inf(&face_centre);
        max = max.sup(&face_centre);
    }
    cluster.centre /= total_area;

    let radius_squared = faces
        .as_flattened()
        .iter()
        .map(|corner| (corner - cluster.centre).norm_squared())
        .fold(0.0, f32::max);
    cluster.far_distance_squared = FAR_RADII * FAR_RADII * radius_squared;

    let index = clusters.len();
    clusters.push(cluster);
    if faces.len() <= MAX_LEAF_FACES {
        clusters[index].faces = first_face as u32..(first_face + faces.len()) as u32;
    } else {
        let axis = (max - min).imax();
        let half = faces.len() / 2;
        let along_axis = |face: &[Vec3; 3]| face[0][axis] + face[1][axis] + face[2][axis];
        faces.select_nth_unstable_by(half, |a, b| along_axis(a).total_cmp(&along_axis(b)));
        add_clusters(&mut faces[..half], first_face, clusters);
        add_clusters(&mut faces[half..], first_face + half, clusters);
    }
    clusters[index].skip_to = clusters.len() as u32;
}
