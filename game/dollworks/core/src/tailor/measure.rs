//! Measures how much of an item is inside a body.
//!
//! A point of the item is *sunk* if it is more than `SUNK_DEPTH` inside. Meshes are measured in
//! *form space*, where the body is scaled to the human height of `FORM_HEIGHT`.

use super::{
    anatomy::FORM_HEIGHT,
    barycentric::{BarycentricPoint, area_vector, face_normal},
    dress_form::is_closed,
    grid::cell,
    mesh_query::MeshQuery,
    orientation::outward_triangles,
    probes::shows_skin,
    tuning::SUNK_DEPTH,
    welded_mesh::WELD_CELL_SIZE,
};
use crate::math::{self, Vec3};
use fxhash::FxHashMap;

/// The number of points on the item that are tested.
const SAMPLE_COUNT: usize = 4000;

/// How an item sits on a body. A figure that could not be measured is NaN, and never 0.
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
    /// The result if either has no surface.
    const UNMEASURED: Self = Self {
        share: f32::NAN,
        showing: f32::NAN,
        gap: f32::NAN,
    };

    /// Whether it could be measured. That takes an item with a surface, and a body with an inside.
    pub fn is_measured(&self) -> bool {
        !self.share.is_nan()
    }

    /// Measures an item against a body. Both are given as the corners of their triangles, in the
    /// same space and in any pose.
    pub fn measure(body: &[[Vec3; 3]], item: &[[Vec3; 3]]) -> Self {
        // Both are scaled so that the body is of human size, for which the thresholds are tuned.
        let (body_min, body_max) = math::bounds(body.as_flattened().iter().copied());
        let body_size = (body_max - body_min).max();
        let (Some(body), Some(item)) = (
            ScaledMesh::new(body, body_min, body_size, outward_triangles),
            ScaledMesh::new(item, body_min, body_size, |_, triangles| triangles.into()),
        ) else {
            return Self::UNMEASURED;
        };
        let on_skin = body.samples().into_iter().filter_map(|sample| {
            let normal = face_normal(&body.points, &sample.corners)?;
            Some((sample.interpolate(&body.points), normal))
        });
        let samples = item.samples();
        if samples.is_empty() {
            return Self::UNMEASURED;
        }

        let mut gaps = Vec::with_capacity(SAMPLE_COUNT);
        let mut sunk_count = 0usize;
        let mut showing_count = 0usize;
        for sample in samples {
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
        let gap = median_gap * body_size / FORM_HEIGHT;
        if !is_closed(&body.query, on_skin) {
            return Self {
                gap,
                ..Self::UNMEASURED
            };
        }
        Self {
            share: sunk_count as f32 / SAMPLE_COUNT as f32,
            showing: showing_count as f32 / SAMPLE_COUNT as f32,
            gap,
        }
    }
}

/// Welded triangles, scaled to the size that they would have in form space.
struct ScaledMesh {
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    query: MeshQuery,
}

impl ScaledMesh {
    /// Scales the faces about `origin`, so that a length of `body_size` becomes [`FORM_HEIGHT`].
    /// `repair` is given the welded points and triangles, and returns the triangles to use.
    fn new(
        faces: &[[Vec3; 3]],
        origin: Vec3,
        body_size: f32,
        repair: impl Fn(&[Vec3], &[[u32; 3]]) -> Vec<[u32; 3]>,
    ) -> Option<Self> {
        let mut points: Vec<Vec3> = Vec::new();
        let mut point_in_cell = FxHashMap::default();
        let mut weld = |corner: Vec3| {
            let position = (corner - origin) * FORM_HEIGHT / body_size;
            *point_in_cell
                .entry(cell(position, WELD_CELL_SIZE))
                .or_insert_with(|| {
                    points.push(position);
                    points.len() as u32 - 1
                })
        };
        let mut triangles: Vec<[u32; 3]> = faces.iter().map(|face| face.map(&mut weld)).collect();
        triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
        let triangles = repair(&points, &triangles);
        let query = MeshQuery::new(&points, &triangles)?;
        Some(Self {
            points,
            triangles,
            query,
        })
    }

    fn samples(&self) -> Vec<BarycentricPoint> {
        BarycentricPoint::sample_evenly(&self.points, &self.triangles, |_| SAMPLE_COUNT)
    }
}
