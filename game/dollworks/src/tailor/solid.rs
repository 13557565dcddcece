//! Answers questions about a mesh: the nearest point, what a ray meets, and what is inside.
//!
//! Inside is judged by the winding number, which copes with holes and with shells that overlap.

use super::shell::{Spot, area_vector};
use crate::math::{self, Vec3};
use rapier3d::parry::{
    query::{PointQueryWithLocation, Ray, RayCast},
    shape::{FeatureId, TriMesh},
};
use std::{f32::consts::PI, sync::OnceLock};

pub(super) struct Solid {
    mesh: TriMesh,
    winding: OnceLock<Winding>,
}

pub(super) struct Hit {
    pub distance: f32,
    pub spot: Spot,
    /// Of the face.
    pub normal: Vec3,
}

impl Solid {
    /// `None` with no triangles.
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]]) -> Option<Self> {
        let points = points
            .iter()
            .map(|&point| math::is_finite(&point).then(|| point.into()));
        let mesh = TriMesh::new(points.collect::<Option<_>>()?, triangles.into()).ok()?;
        Some(Self {
            mesh,
            winding: OnceLock::new(),
        })
    }

    pub fn nearest(&self, at: Vec3) -> (Vec3, Spot) {
        let Some((found, (face, place))) = self
            .mesh
            .project_local_point_and_get_location_with_max_dist(at.into(), false, f32::MAX)
        else {
            return (at, Spot::at_point(0));
        };
        let shares = place.barycentric_coordinates().unwrap_or([1.0, 0.0, 0.0]);
        (
            found.point.into(),
            Spot {
                corners: self.mesh.indices()[face as usize],
                shares,
            },
        )
    }

    /// The faces along a unit direction, nearest first, whichever way they face.
    pub fn hits(&self, from: Vec3, way: Vec3, reach: f32) -> impl Iterator<Item = Hit> {
        const MOST: usize = 6;
        let mut distance = 0.0;
        let next = move || {
            let ray = Ray::new((from + way * distance).into(), way.into());
            let hit = self
                .mesh
                .cast_local_ray_and_get_normal(&ray, reach - distance, false)?;
            let FeatureId::Face(face) = hit.feature else {
                return None;
            };
            distance += hit.time_of_impact + 1e-5;
            let corners = self.mesh.indices()[face as usize % self.mesh.indices().len()];
            let [a, b, c] = self
                .corners(corners)
                .map(|corner| corner - from - way * distance);
            let normal = (b - a).cross(&(c - a));
            let share =
                |x: Vec3, y: Vec3| x.cross(&y).dot(&normal) / normal.norm_squared().max(1e-30);
            let spot = Spot {
                corners,
                shares: [share(b, c), share(c, a), share(a, b)],
            };
            Some(Hit {
                distance,
                spot,
                normal: math::direction(normal * 1e6).unwrap_or(way),
            })
        };
        std::iter::from_fn(next).take(MOST)
    }

    pub fn contains(&self, at: Vec3) -> bool {
        let winding = self.winding.get_or_init(|| {
            let mut faces: Vec<_> = self
                .mesh
                .indices()
                .iter()
                .map(|&own| self.corners(own))
                .collect();
            let mut clusters = Vec::new();
            split(&mut faces, 0, &mut clusters);
            Winding { faces, clusters }
        });
        winding.number(at) > 0.5
    }

    fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.mesh.vertices()[corner as usize].into())
    }
}

/// A tree in which a far cluster of faces counts as one (Barill and others, 2018).
struct Winding {
    faces: Vec<[Vec3; 3]>,
    /// Depth first.
    clusters: Vec<Cluster>,
}

#[derive(Default)]
struct Cluster {
    centre: Vec3,
    /// The square of the distance from which it counts as one.
    far: f32,
    area_vector: Vec3,
    /// Empty unless it is a leaf.
    faces: std::ops::Range<u32>,
    /// The next cluster that is not part of it.
    next: u32,
}

fn split(faces: &mut [[Vec3; 3]], first: usize, clusters: &mut Vec<Cluster>) {
    const LEAF: usize = 4;
    /// In radii.
    const FAR: f32 = 1.7;
    let (mut cluster, mut area) = (Cluster::default(), 0.0);
    let (mut low, mut high) = (Vec3::repeat(f32::MAX), Vec3::repeat(f32::MIN));
    for face in faces.iter() {
        let (vector, middle) = (
            area_vector(face, &[0, 1, 2]),
            (face[0] + face[1] + face[2]) / 3.0,
        );
        let own = vector.norm().max(1e-12);
        (cluster.area_vector, cluster.centre) =
            (cluster.area_vector + vector, cluster.centre + middle * own);
        (area, low, high) = (area + own, low.inf(&middle), high.sup(&middle));
    }
    cluster.centre /= area;
    let corners = faces
        .as_flattened()
        .iter()
        .map(|corner| (corner - cluster.centre).norm_squared());
    cluster.far = FAR * FAR * corners.fold(0.0, f32::max);
    let place = clusters.len();
    clusters.push(cluster);
    if faces.len() <= LEAF {
        clusters[place].faces = first as u32..(first + faces.len()) as u32;
    } else {
        let (axis, half) = ((high - low).imax(), faces.len() / 2);
        let along = |face: &[Vec3; 3]| face[0][axis] + face[1][axis] + face[2][axis];
        faces.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
        split(&mut faces[..half], first, clusters);
        split(&mut faces[half..], first + half, clusters);
    }
    clusters[place].next = clusters.len() as u32;
}

impl Winding {
    fn number(&self, at: Vec3) -> f32 {
        let (mut angle, mut place) = (0.0, 0);
        while let Some(cluster) = self.clusters.get(place) {
            let to = cluster.centre - at;
            let square = to.norm_squared();
            if square > cluster.far {
                angle += to.dot(&cluster.area_vector) / (square * square.sqrt());
                place = cluster.next as usize;
                continue;
            }
            for face in &self.faces[cluster.faces.start as usize..cluster.faces.end as usize] {
                let [a, b, c] = [face[0] - at, face[1] - at, face[2] - at];
                let [x, y, z] = [a.norm(), b.norm(), c.norm()];
                let below = x * y * z + a.dot(&b) * z + b.dot(&c) * x + c.dot(&a) * y;
                let above = a.dot(&b.cross(&c));
                // A small angle is its tangent, which is much faster.
                angle += 2.0
                    * if above.abs() < 0.2 * below {
                        above / below
                    } else {
                        above.atan2(below)
                    };
            }
            place += 1;
        }
        angle / (4.0 * PI)
    }
}
