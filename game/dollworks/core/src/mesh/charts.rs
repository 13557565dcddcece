//! Keeps the colours of a surface that has been simplified across the seams of its texture.
//!
//! A "chart" is a piece of the surface that lies in one piece on the texture. A simplified triangle may
//! get its corners from several, and would then show whatever lies between those on the texture.

use super::geometry::{Geometry, pieces};
use crate::math::Vec3;
use fxhash::FxHashMap;
use nalgebra::Vector2;
use parry3d::{query::PointQueryWithLocation, shape::TriMesh};

/// The points of a triangle that vote for its chart, as weights of its corners.
const SAMPLES: [[f32; 3]; 4] = [
    [0.6, 0.2, 0.2],
    [0.2, 0.6, 0.2],
    [0.2, 0.2, 0.6],
    [1.0 / 3.0; 3],
];

/// A copy of a vertex with another place on the texture.
#[derive(Clone, Copy)]
pub struct RepaintedVertex {
    /// The index of the vertex that it is a copy of.
    pub original: u32,
    /// Its place on the texture.
    pub tex_coord: Vector2<f32>,
}

/// The charts of one surface.
pub(super) struct Charts<'a> {
    geometry: &'a Geometry,
    /// The same triangles, for finding the nearest to a point.
    mesh: TriMesh,
    /// The number of each vertex's chart.
    chart_of_vertex: Vec<u32>,
}

impl<'a> Charts<'a> {
    /// `None` for a surface with no triangles.
    pub fn of(geometry: &'a Geometry) -> Option<Self> {
        let points = geometry
            .vertices
            .iter()
            .map(|vertex| <[f32; 3]>::from(vertex.position).into());
        let mesh = TriMesh::new(points.collect(), geometry.triangles.clone()).ok()?;
        let mut chart_of_vertex = vec![0; geometry.vertices.len()];
        for (chart, vertices) in (0..).zip(pieces(geometry.vertices.len(), &geometry.triangles)) {
            for vertex in vertices {
                chart_of_vertex[vertex] = chart;
            }
        }
        Some(Self {
            geometry,
            mesh,
            chart_of_vertex,
        })
    }

    /// Puts each simplified triangle in the chart that most of it stands for, and returns the vertices
    /// that this takes. The triangles number those on from the surface's own.
    pub fn repaint(&self, triangles: &mut [[u32; 3]]) -> Vec<RepaintedVertex> {
        let mut repainted = Vec::new();
        let mut index_by_vertex_and_chart = FxHashMap::default();
        for triangle in triangles {
            let (chart, tex_coord) = self.main_chart(*triangle);
            for corner in triangle {
                let original = *corner;
                if self.chart_of_vertex[original as usize] != chart {
                    *corner = *index_by_vertex_and_chart
                        .entry((original, chart))
                        .or_insert_with(|| {
                            repainted.push(RepaintedVertex {
                                original,
                                tex_coord,
                            });
                            (self.geometry.vertices.len() + repainted.len() - 1) as u32
                        });
                }
            }
        }
        repainted
    }

    /// The chart that is nearest to most of a triangle, and a place on the texture in that.
    fn main_chart(&self, triangle: [u32; 3]) -> (u32, Vector2<f32>) {
        let [a, b, c] = triangle.map(|corner| self.geometry.vertices[corner as usize].position);
        let votes =
            SAMPLES.map(|[of_a, of_b, of_c]| self.nearest_chart(a * of_a + b * of_b + c * of_c));
        let count_of = |chart: u32| votes.iter().filter(|(other, _)| *other == chart).count();
        // Of equals the last wins, which is the centre's.
        votes
            .into_iter()
            .max_by_key(|&(chart, _)| count_of(chart))
            .expect("there are samples")
    }

    fn nearest_chart(&self, point: Vec3) -> (u32, Vector2<f32>) {
        let is_solid = false;
        let point = <[f32; 3]>::from(point).into();
        let (_, (nearest, _)) = self
            .mesh
            .project_local_point_and_get_location(point, is_solid);
        let corners = self.geometry.triangles[nearest as usize].map(|corner| corner as usize);
        let tex_coords = corners.map(|corner| self.geometry.vertices[corner].tex_coord);
        (
            self.chart_of_vertex[corners[0]],
            tex_coords.iter().sum::<Vector2<f32>>() / 3.0,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Vertex;

    #[test]
    fn a_triangle_that_reaches_into_a_hem_keeps_the_colour_of_the_cloth() {
        let (cloth, hem) = (Vector2::new(0.1, 0.1), Vector2::new(0.9, 0.9));
        let corners = [
            (0.0, 0.0, cloth),
            (1.0, 0.0, cloth),
            (0.0, 0.9, cloth),
            (0.0, 0.9, hem),
            (0.1, 0.81, hem),
            (0.0, 1.0, hem),
        ];
        let vertices = corners.map(|(x, y, tex_coord)| Vertex {
            position: Vec3::new(x, y, 0.0),
            tex_coord,
            ..Vertex::default()
        });
        let geometry = Geometry {
            vertices: vertices.into(),
            triangles: vec![[0, 1, 2], [3, 4, 5]],
            ..Geometry::default()
        };

        let mut triangles = [[0, 1, 5]];
        let repainted = Charts::of(&geometry).unwrap().repaint(&mut triangles);
        assert_eq!(triangles, [[0, 1, 6]]);
        assert_eq!(repainted[0].original, 5);
        assert!((repainted[0].tex_coord - cloth).norm() < 1e-6);
    }
}
