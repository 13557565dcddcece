//! Points on the triangles of a mesh, and the areas and normals of those triangles.

use crate::math::{self, Vec3};
use std::{iter::Sum, ops::Mul};

/// The factor for an area vector that is to be normalised. Without it, that of a small triangle
/// would count as having no length.
pub const AREA_MAGNIFICATION: f32 = 1e6;

/// A point on a triangle, as a weighted sum of the corners. It follows the mesh when that moves.
#[derive(Clone, Copy)]
pub struct BarycentricPoint {
    /// The indices of the triangle's corners among the mesh's points.
    pub corners: [u32; 3],
    /// The weight of each corner. They add up to 1.
    pub weights: [f32; 3],
}

impl BarycentricPoint {
    /// Returns the point that lies exactly on one of the mesh's points.
    pub fn at_point(point: usize) -> Self {
        Self {
            corners: [point as u32; 3],
            weights: [1.0, 0.0, 0.0],
        }
    }

    /// Tells whether the point is somewhere on a face, unlike one from [`Self::at_point`].
    pub fn is_on_face(&self) -> bool {
        self.weights[0] < 1.0
    }

    /// Iterates over the corners' indices, each with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.corners
            .map(|corner| corner as usize)
            .into_iter()
            .zip(self.weights)
    }

    /// Interpolates `values`, which has one entry for each of the mesh's points.
    pub fn interpolate<T: Copy + Mul<f32, Output = T> + Sum>(&self, values: &[T]) -> T {
        self.iter()
            .map(|(corner, weight)| values[corner] * weight)
            .sum()
    }

    /// Returns the index of the corner with the most weight.
    pub fn nearest_corner(&self) -> usize {
        self.iter()
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or(0, |(corner, _)| corner)
    }

    /// Samples a mesh evenly by area. Any prefix of the result is spread evenly too.
    ///
    /// `count_for_area` is given the mesh's total area, and returns the number of samples.
    pub fn sample_evenly(
        points: &[Vec3],
        triangles: &[[u32; 3]],
        count_for_area: impl FnOnce(f32) -> usize,
    ) -> Vec<Self> {
        /// The steps of a low-discrepancy sequence in three dimensions, which leaves no clumps:
        /// the inverse powers of the positive root of x^4 = x + 1.
        const STEPS: [f64; 3] = [
            0.819_172_513_396_164_5,
            0.671_043_606_703_789_3,
            0.549_700_477_901_970_3,
        ];

        let mut total_area = 0.0f64;
        let mut cumulative_areas = Vec::with_capacity(triangles.len());
        for triangle in triangles {
            total_area += f64::from(area_vector(points, triangle).norm());
            cumulative_areas.push(total_area);
        }

        let sample = |index: usize| {
            // The first dimension chooses the triangle, and the other two the point on it.
            let [area_fraction, u, v] = STEPS.map(|step| (0.5 + step * index as f64).fract());
            let triangle = cumulative_areas
                .partition_point(|&area| area < area_fraction * total_area)
                .min(triangles.len() - 1);

            // The half of the unit square that is outside the triangle is folded back into it.
            let folded = if u + v > 1.0 {
                [1.0 - u, 1.0 - v]
            } else {
                [u, v]
            };
            let [u, v] = folded.map(|weight| weight as f32);
            Self {
                corners: triangles[triangle],
                weights: [1.0 - u - v, u, v],
            }
        };
        let count = if total_area > 0.0 {
            count_for_area(total_area as f32)
        } else {
            0
        };
        (0..count).map(sample).collect()
    }
}

/// Returns a triangle's normal, scaled so that its length is the triangle's area.
pub fn area_vector(points: &[Vec3], triangle: &[u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    (b - a).cross(&(c - a)) / 2.0
}

/// Returns a triangle's unit normal, or `None` if it has no area.
pub fn face_normal(points: &[Vec3], triangle: &[u32; 3]) -> Option<Vec3> {
    math::direction(area_vector(points, triangle) * AREA_MAGNIFICATION)
}

/// Returns each point's normal, as the sum of the area vectors round it. It is not normalised.
pub fn point_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::zeros(); points.len()];
    for triangle in triangles {
        let face = area_vector(points, triangle);
        for &corner in triangle {
            normals[corner as usize] += face;
        }
    }
    normals
}

/// Returns each point's unit normal, or zero for a point with no area round it.
pub fn unit_point_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut normals = point_normals(points, triangles);
    for normal in &mut normals {
        *normal = math::direction(*normal * AREA_MAGNIFICATION).unwrap_or_default();
    }
    normals
}
