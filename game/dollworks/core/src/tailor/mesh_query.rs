//! Answers questions about a mesh: the nearest point, what a ray hits, and what is inside.
//!
//! Inside is judged by the winding number, which copes with holes and with surfaces that overlap.

use super::{
    barycentric::{AREA_MAGNIFICATION, BarycentricPoint},
    winding::WindingTree,
};
use crate::math::{self, Vec3};
use parry3d::{
    query::{PointQueryWithLocation, Ray, RayCast},
    shape::{FeatureId, TriMesh},
};
use std::sync::OnceLock;

/// A copy of a triangle mesh, indexed for spatial queries.
pub struct MeshQuery {
    mesh: TriMesh,
    /// Built by the first call of [`Self::contains`], which many meshes never get.
    winding: OnceLock<WindingTree>,
}

/// A point at which a ray passes through a mesh.
pub struct Hit {
    /// The distance from the ray's origin.
    pub distance: f32,
    /// The location on the mesh.
    pub location: BarycentricPoint,
    /// The unit normal of the face's front, whichever side the ray came from.
    pub normal: Vec3,
}

impl MeshQuery {
    /// Indexes a mesh. Returns `None` if it has no triangles, or a point that is not finite.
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

    /// Returns the nearest point of the surface, both as a position and as a location on the mesh.
    pub fn nearest(&self, position: Vec3) -> (Vec3, BarycentricPoint) {
        // The mesh counts as a shell, so a position inside it is projected onto the surface too.
        let is_solid = false;
        let Some((projection, (face, on_face))) = self
            .mesh
            .project_local_point_and_get_location_with_max_dist(
                position.into(),
                is_solid,
                f32::MAX,
            )
        else {
            // With no projection, the mesh's first vertex stands in for the location.
            return (position, BarycentricPoint::at_point(0));
        };
        let location = BarycentricPoint {
            corners: self.mesh.indices()[face as usize],
            weights: on_face.barycentric_coordinates().unwrap_or([1.0, 0.0, 0.0]),
        };
        (projection.point.into(), location)
    }

    /// Returns the unsigned distance from a position to the surface.
    pub fn distance(&self, position: Vec3) -> f32 {
        let (nearest, _) = self.nearest(position);
        (nearest - position).norm()
    }

    /// Iterates over the first few faces along a unit direction, nearest first, front or back.
    pub fn hits(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> impl Iterator<Item = Hit> {
        /// Each hit costs a ray cast, and this many pass through a few layers of lined cloth.
        const MAX_HITS: usize = 6;

        let mut travelled = 0.0;
        let next = move || {
            let hit = self.next_hit(origin, direction, travelled, max_distance)?;
            travelled = hit.distance;
            Some(hit)
        };
        std::iter::from_fn(next).take(MAX_HITS)
    }

    /// Returns the first hit between `min_distance` and `max_distance` along a ray.
    fn next_hit(
        &self,
        origin: Vec3,
        direction: Vec3,
        min_distance: f32,
        max_distance: f32,
    ) -> Option<Hit> {
        /// Added to each hit's distance, in metres, so that the next cast starts past that face.
        const STEP_PAST: f32 = 1e-5;

        let ray = Ray::new((origin + direction * min_distance).into(), direction.into());
        let is_solid = false;
        let hit =
            self.mesh
                .cast_local_ray_and_get_normal(&ray, max_distance - min_distance, is_solid)?;
        let FeatureId::Face(face) = hit.feature else {
            return None;
        };
        let distance = min_distance + (hit.time_of_impact + STEP_PAST);

        // Parry numbers the backs of the faces after all of the fronts.
        let corners = self.mesh.indices()[face as usize % self.mesh.indices().len()];

        // A corner's weight is the fraction of the area that lies between the hit and the opposite
        // edge. The corners are taken relative to the hit.
        let [a, b, c] = self
            .corner_positions(corners)
            .map(|corner| corner - origin - direction * distance);
        let normal = (b - a).cross(&(c - a));
        let weight = |x: Vec3, y: Vec3| x.cross(&y).dot(&normal) / normal.norm_squared().max(1e-30);

        Some(Hit {
            distance,
            location: BarycentricPoint {
                corners,
                weights: [weight(b, c), weight(c, a), weight(a, b)],
            },
            // Unless it is magnified, a small triangle's normal would count as having no length.
            normal: math::direction(normal * AREA_MAGNIFICATION).unwrap_or(direction),
        })
    }

    /// Tells whether a position is inside the mesh.
    pub fn contains(&self, position: Vec3) -> bool {
        let winding = self.winding.get_or_init(|| {
            let triangles = self.mesh.indices().iter();
            WindingTree::new(
                triangles
                    .map(|&triangle| self.corner_positions(triangle))
                    .collect(),
            )
        });
        // The winding number is 1 inside a closed mesh, and 0 outside.
        winding.winding_number(position) > 0.5
    }

    fn corner_positions(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.mesh.vertices()[corner as usize].into())
    }
}
