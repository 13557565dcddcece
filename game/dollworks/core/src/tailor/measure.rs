//! Measures how much of an item is inside a body.
//!
//! A point of the item is *sunk* if it is more than `SUNK_DEPTH` inside. Meshes are measured in
//! *form space*, where the body is scaled to the human height of `FORM_HEIGHT`.

use super::{
    anatomy::FORM_HEIGHT,
    barycentric::{BarycentricPoint, area_vector},
    mesh_query::MeshQuery,
    probes::shows_skin,
    tuning::SUNK_DEPTH,
};
use crate::math::{self, Vec3};

/// The number of points on the item that are tested.
const SAMPLE_COUNT: usize = 4000;

/// How an item sits on a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sunk {
    /// The fraction of the item's area that lies over 2 mm inside the body, for a body of human
    /// size.
    pub share: f32,
    /// The fraction of the item's area that is sunk with skin showing over it. A lining, or the
    /// root of a hair, can be sunk unseen.
    pub showing: f32,
    /// The item's median distance from the skin, in metres.
    pub gap: f32,
}

impl Sunk {
    /// Measures an item against a body. Both are given as the corners of their triangles, in the
    /// same space and in any pose. The result is all zeros if either has no triangles.
    pub fn measure(body: &[[Vec3; 3]], item: &[[Vec3; 3]]) -> Self {
        // Both are scaled so that the body is of human size, for which the thresholds are tuned.
        let (body_min, body_max) = math::bounds(body.as_flattened().iter().copied());
        let body_size = (body_max - body_min).max();
        let (Some(body), Some(item)) = (
            ScaledMesh::new(body, body_min, body_size),
            ScaledMesh::new(item, body_min, body_size),
        ) else {
            return Self::default();
        };

        let mut gaps = Vec::with_capacity(SAMPLE_COUNT);
        let mut sunk_count = 0usize;
        let mut showing_count = 0usize;
        for sample in
            BarycentricPoint::sample_evenly(&item.points, &item.triangles, |_| SAMPLE_COUNT)
        {
            let position = sample.interpolate(&item.points);
            let gap = body.query.distance(position);
            gaps.push(gap);

            if gap > SUNK_DEPTH && body.query.contains(position) {
                sunk_count += 1;
                let normal = area_vector(&item.points, &sample.corners);
                if shows_skin(&body.query, &item.query, position, normal) {
                    showing_count += 1;
                }
            }
        }

        let median_gap = math::percentile(&mut gaps, 0.5).unwrap_or(0.0);
        Self {
            share: sunk_count as f32 / SAMPLE_COUNT as f32,
            showing: showing_count as f32 / SAMPLE_COUNT as f32,
            gap: median_gap * body_size / FORM_HEIGHT,
        }
    }
}

/// Unwelded triangles, scaled to the size that they would have in form space.
struct ScaledMesh {
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    query: MeshQuery,
}

impl ScaledMesh {
    /// Scales the faces about `origin`, so that a length of `body_size` becomes [`FORM_HEIGHT`].
    fn new(faces: &[[Vec3; 3]], origin: Vec3, body_size: f32) -> Option<Self> {
        let points: Vec<Vec3> = faces
            .as_flattened()
            .iter()
            .map(|corner| (corner - origin) * FORM_HEIGHT / body_size)
            .collect();
        let triangles: Vec<[u32; 3]> = (0..faces.len() as u32)
            .map(|face| [3 * face, 3 * face + 1, 3 * face + 2])
            .collect();
        let query = MeshQuery::new(&points, &triangles)?;
        Some(Self {
            points,
            triangles,
            query,
        })
    }
}
