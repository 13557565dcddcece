//! Levels of detail: coarser sets of triangles between a surface's own vertices.
//!
//! A level's error is how far any vertex of the original may be from it. `meshopt` simplifies by a
//! mean error, which single points exceed several times over. So each result is measured, and is made
//! again with its worst points kept.

use super::{
    Geometry, Vertex,
    charts::{Charts, RepaintedVertex},
    influences,
};
use crate::math::{self, Vec3};
use fxhash::{FxHashMap, FxHashSet};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use parry3d::{query::PointQuery, shape::TriMesh};

/// What one level aims at. Both lengths are in metres.
#[derive(Clone, Copy)]
pub struct Target {
    /// How far it may be from the original.
    pub error: f32,
    /// It is used where an error of this size goes unnoticed.
    pub tolerance: f32,
}

/// The target of each level. The fine ones err by less than they might, since eyes and hems are about
/// a centimetre wide, and are missed even where that is one pixel. Few characters are so near.
pub const TARGETS: [Target; 5] = [
    Target {
        error: 0.004,
        tolerance: 0.012,
    },
    Target {
        error: 0.012,
        tolerance: 0.03,
    },
    Target {
        error: 0.04,
        tolerance: 0.075,
    },
    Target {
        error: 0.19,
        tolerance: 0.19,
    },
    Target {
        error: 0.47,
        tolerance: 0.47,
    },
];

/// The mean error that `meshopt` is allowed, as a fraction of the level's error.
const MEAN_ERROR_FRACTION: f32 = 0.6;
/// How often a level is made, at most.
const MAX_ATTEMPTS: usize = 4;
/// A level is kept only if it has at most this fraction of the triangles of the one before.
const MAX_KEPT_FRACTION: f32 = 0.7;
/// Up to this error, in metres, a surface keeps the vertices at which it meets others. With more, it
/// is too small on the screen for a gap to show.
const MAX_ERROR_WITH_JOINS: f32 = 0.1;
/// Up to this error it keeps the edges across which its texture coordinates jump. With more,
/// its triangles are repainted.
const MAX_ERROR_WITH_UV_SEAMS: f32 = 0.02;
/// A smaller jump, as a fraction of the texture, is no seam. The faces of a model that is coloured
/// from a palette often each span one cell.
const MIN_UV_JUMP: f32 = 0.06;
/// What it counts as, in metres, to move a vertex from one bone to another. Without this a straight
/// leg would lose its knee, and could not bend.
const BONE_CHANGE_ERROR: f32 = 0.1;
/// What it counts as to shift a vertex across the whole texture, in multiples of the mean error.
const UV_ERROR_FACTOR: f32 = 4.0;
/// The same for a change of 1 in its normal.
const NORMAL_ERROR_FACTOR: f32 = 0.5;

/// One level of detail.
pub struct Level {
    /// Its error, in the surface's own units.
    pub error: f32,
    /// It may be used where an error of this size goes unnoticed, in the same units.
    pub tolerance: f32,
    /// Its triangles, as indices into the original's vertices and then into `repainted`. A small thing
    /// has none from afar.
    pub triangles: Vec<[u32; 3]>,
    repainted: Vec<RepaintedVertex>,
}

impl Level {
    /// The vertex that its triangles know by this index, and the index of that in the original.
    pub fn vertex(&self, original: &Geometry, index: u32) -> (Vertex, u32) {
        let Some(offset) = (index as usize).checked_sub(original.vertices.len()) else {
            return (original.vertices[index as usize], index);
        };
        let copy = self.repainted[offset];
        let vertex = Vertex {
            tex_coord: copy.tex_coord,
            ..original.vertices[copy.original as usize]
        };
        (vertex, copy.original)
    }
}

/// Simplifies a surface, and returns its levels from the finest. There is always one.
///
/// `metre` is the length of a metre in the surface's units. Where it meets one of its
/// `neighbours`, as a head meets a neck, its vertices are kept, so that no gap opens.
pub fn levels(geometry: &Geometry, metre: f32, neighbours: &[Geometry]) -> Vec<Level> {
    let simplifier = Simplifier::new(geometry, metre, neighbours);
    let charts = Charts::of(geometry);
    let mut levels: Vec<Level> = Vec::new();
    for target in TARGETS {
        let mut level = simplifier.level(target);
        if let Some(charts) = &charts
            && target.error > MAX_ERROR_WITH_UV_SEAMS
        {
            level.repainted = charts.repaint(&mut level.triangles);
        }
        let is_worth_keeping = levels.last().is_none_or(|finer| {
            (level.triangles.len() as f32) < MAX_KEPT_FRACTION * finer.triangles.len() as f32
        });
        if is_worth_keeping {
            levels.push(level);
        }
    }
    levels
}

/// For each vertex: whether every triangle that has it is hidden. `is_hidden` takes a triangle's
/// index.
pub fn hidden_vertices(
    vertex_count: usize,
    triangles: &[[u32; 3]],
    is_hidden: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut hidden = vec![true; vertex_count];
    for (index, triangle) in triangles.iter().enumerate() {
        if !is_hidden(index) {
            for &corner in triangle {
                hidden[corner as usize] = false;
            }
        }
    }
    hidden
}

/// The numbers of a vertex that are compared besides its position: three for its bones, two for its
/// texture coordinates, and three for its normal.
type Attributes = [f32; 8];

/// A surface, in the form that `meshopt` takes.
struct Simplifier<'a> {
    triangles: &'a [[u32; 3]],
    positions: Vec<[f32; 3]>,
    attributes: Vec<Attributes>,
    seams: Vec<SimplifyVertex>,
    /// The longest side of its bounds. `meshopt` measures an attribute's weight against this.
    extent: f32,
    metre: f32,
}

impl<'a> Simplifier<'a> {
    fn new(geometry: &'a Geometry, metre: f32, neighbours: &[Geometry]) -> Self {
        let positions = geometry.vertices.iter().map(|vertex| vertex.position);
        let (min, max) = math::bounds(positions.clone());
        Self {
            triangles: &geometry.triangles,
            positions: positions.map(Into::into).collect(),
            attributes: geometry.vertices.iter().map(attributes).collect(),
            seams: find_seams(geometry, neighbours),
            extent: (max - min).max(),
            metre,
        }
    }

    /// Makes the level for a target. Its own error is larger if that was not reached.
    fn level(&self, target: Target) -> Level {
        let error = target.error * self.metre;
        let tolerance = target.tolerance * self.metre;
        let diagonal = self.extent * 3f32.sqrt();
        if !diagonal.is_finite() || diagonal <= error {
            return Level {
                error,
                tolerance,
                triangles: Vec::new(),
                repainted: Vec::new(),
            };
        }

        let mut kept_flags = SimplifyVertex::None;
        kept_flags.set(SimplifyVertex::Lock, target.error <= MAX_ERROR_WITH_JOINS);
        kept_flags.set(
            SimplifyVertex::Protect,
            target.error <= MAX_ERROR_WITH_UV_SEAMS,
        );
        let mut flags: Vec<_> = self.seams.iter().map(|&seam| seam & kept_flags).collect();

        let mut attempt = 1;
        loop {
            // Pruning drops small pieces whole, even those with locked vertices.
            let prunes = attempt == 1;
            let triangles = self.simplify(error * MEAN_ERROR_FRACTION, &flags, prunes);
            let distances = self.distances_to(&triangles);
            let worst = distances.iter().copied().fold(error, f32::max);
            if worst <= error || attempt == MAX_ATTEMPTS {
                return Level {
                    error: worst,
                    tolerance: tolerance.max(worst),
                    triangles,
                    repainted: Vec::new(),
                };
            }
            self.lock_outliers(&distances, error, &mut flags);
            attempt += 1;
        }
    }

    fn simplify(&self, mean_error: f32, flags: &[SimplifyVertex], prunes: bool) -> Vec<[u32; 3]> {
        let bytes = meshopt::typed_to_bytes(&self.positions);
        let first_byte = 0;
        let positions = VertexDataAdapter::new(bytes, size_of::<[f32; 3]>(), first_byte)
            .expect("the bytes are whole positions");

        let bones = BONE_CHANGE_ERROR * self.metre;
        let uv = UV_ERROR_FACTOR * mean_error;
        let normal = NORMAL_ERROR_FACTOR * mean_error;
        let weights = [bones, bones, bones, uv, uv, normal, normal, normal];

        // Without `Permissive`, a mesh with flat faces could not be simplified at all.
        let mut options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive;
        options.set(SimplifyOptions::Prune, prunes);
        let fewest_indices = 0;
        let indices = meshopt::simplify_with_attributes_and_locks(
            self.triangles.as_flattened(),
            &positions,
            self.attributes.as_flattened(),
            &weights.map(|weight| weight / self.extent),
            size_of::<Attributes>(),
            flags,
            fewest_indices,
            mean_error,
            options,
            None,
        );
        let (triangles, _) = indices.as_chunks();
        triangles.to_vec()
    }

    /// The distance from each vertex of the original to these triangles. It is 0 for a vertex that no
    /// triangle of the original has.
    fn distances_to(&self, triangles: &[[u32; 3]]) -> Vec<f32> {
        let points: Vec<_> = self
            .positions
            .iter()
            .map(|&position| position.into())
            .collect();
        let simplified = TriMesh::new(points.clone(), triangles.to_vec());
        let mut distances = vec![None; points.len()];
        for &corner in triangles.as_flattened() {
            distances[corner as usize] = Some(0.0);
        }
        for &corner in self.triangles.as_flattened() {
            distances[corner as usize].get_or_insert_with(|| match &simplified {
                Ok(mesh) => {
                    let is_solid = false;
                    mesh.distance_to_local_point(points[corner as usize], is_solid)
                }
                Err(_) => self.extent * 3f32.sqrt(),
            });
        }
        distances
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect()
    }

    /// Of the vertices that are further than `error` from a level, locks the worst one in each cube of
    /// twice that size.
    fn lock_outliers(&self, distances: &[f32], error: f32, flags: &mut [SimplifyVertex]) {
        let mut worst_by_cube: FxHashMap<[i32; 3], usize> = FxHashMap::default();
        for (vertex, &distance) in distances.iter().enumerate() {
            if distance > error {
                let cube =
                    self.positions[vertex].map(|number| (number / (2.0 * error)).floor() as i32);
                let worst = worst_by_cube.entry(cube).or_insert(vertex);
                if distance > distances[*worst] {
                    *worst = vertex;
                }
            }
        }
        for vertex in worst_by_cube.into_values() {
            flags[vertex] |= SimplifyVertex::Lock;
        }
    }
}

fn attributes(vertex: &Vertex) -> Attributes {
    let bones: Vec3 = influences(vertex)
        .map(|(joint, weight)| bone_code(joint) * weight)
        .sum();
    let (uv, normal) = (vertex.tex_coord, vertex.normal);
    [
        bones.x, bones.y, bones.z, uv.x, uv.y, normal.x, normal.y, normal.z,
    ]
}

/// A point that stands for a bone. Those of any two bones are about 1 apart, so that three numbers
/// can tell whether two vertices have the same weights.
fn bone_code(joint: usize) -> Vec3 {
    /// The steps of a sequence that fills a cube evenly.
    const STEPS: Vec3 = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);
    /// Two points in a cube of this size are 1 apart on average.
    const CUBE_SIZE: f32 = 1.5;

    (STEPS * joint as f32).map(f32::fract) * CUBE_SIZE
}

/// Locks each vertex that a neighbour has too, and protects those at which the texture jumps.
fn find_seams(geometry: &Geometry, neighbours: &[Geometry]) -> Vec<SimplifyVertex> {
    // Adding 0 turns -0 into 0.
    let place = |vertex: &Vertex| vertex.position.map(|number| (number + 0.0).to_bits());
    let shared: FxHashSet<_> = neighbours
        .iter()
        .flat_map(|neighbour| &neighbour.vertices)
        .map(place)
        .collect();

    let mut first_uvs = FxHashMap::default();
    let mut seams = Vec::with_capacity(geometry.vertices.len());
    for vertex in &geometry.vertices {
        let first_uv = *first_uvs.entry(place(vertex)).or_insert(vertex.tex_coord);
        let mut seam = SimplifyVertex::None;
        seam.set(SimplifyVertex::Lock, shared.contains(&place(vertex)));
        seam.set(
            SimplifyVertex::Protect,
            (first_uv - vertex.tex_coord).amax() > MIN_UV_JUMP,
        );
        seams.push(seam);
    }
    seams
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{f32::consts::TAU, ops::Range};

    const SIDES: u32 = 48;
    const RADIUS: f32 = 0.08;

    /// An upright tube with a ring at each centimetre. Above half a metre it is on a second bone.
    fn tube(centimetres: Range<u32>) -> Geometry {
        let mut tube = Geometry::default();
        for ring in centimetres.start..=centimetres.end {
            for side in 0..SIDES {
                let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
                let normal = Vec3::new(cos, 0.0, sin);
                tube.vertices.push(Vertex {
                    position: normal * RADIUS + Vec3::y() * ring as f32 / 100.0,
                    normal,
                    bone_weights: [1.0, 0.0, 0.0, 0.0],
                    bone_indices: [u8::from(ring > 50), 0, 0, 0],
                    ..Vertex::default()
                });
            }
        }
        for ring in 0..centimetres.len() as u32 {
            for side in 0..SIDES {
                let [a, b] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
                tube.triangles.push([a, a + SIDES, b]);
                tube.triangles.push([b, a + SIDES, b + SIDES]);
            }
        }
        tube
    }

    fn used_positions(geometry: &Geometry, level: &Level) -> Vec<Vec3> {
        let used: FxHashSet<u32> = level.triangles.iter().flatten().copied().collect();
        used.iter()
            .map(|&index| geometry.vertices[index as usize].position)
            .collect()
    }

    #[test]
    fn each_level_has_fewer_triangles_and_stays_near_the_surface() {
        let tube = tube(0..100);
        let levels = levels(&tube, 1.0, &[]);
        assert!(levels.len() >= 3);
        assert!(levels[0].triangles.len() < tube.triangles.len() / 10);
        for (finer, coarser) in levels.iter().zip(&levels[1..]) {
            assert!(coarser.triangles.len() < finer.triangles.len());
        }

        for level in &levels {
            for triangle in &level.triangles {
                let corners = triangle.map(|index| tube.vertices[index as usize].position);
                let centre = corners.iter().sum::<Vec3>() / 3.0;
                assert!(RADIUS - centre.xz().norm() <= level.error);
            }
        }
    }

    #[test]
    fn a_thin_spike_is_not_lost() {
        let mut tube = tube(0..100);
        let tip = 70 * SIDES;
        tube.vertices[tip as usize].position.x = 0.3;
        for level in levels(&tube, 1.0, &[])
            .iter()
            .filter(|level| level.error < 0.15)
        {
            assert!(level.triangles.as_flattened().contains(&tip));
        }
    }

    #[test]
    fn a_straight_limb_keeps_its_knee() {
        let tube = tube(0..100);
        let level = &levels(&tube, 1.0, &[])[0];
        let at_knee = used_positions(&tube, level)
            .into_iter()
            .filter(|position| (position.y - 0.5).abs() < 0.05);
        assert!(at_knee.count() >= 4);
    }

    #[test]
    fn the_ring_that_two_surfaces_share_is_kept_whole() {
        let (neck, head) = (tube(0..20), tube(20..40));
        for level in levels(&neck, 1.0, &[head]) {
            let on_seam = used_positions(&neck, &level)
                .into_iter()
                .filter(|position| position.y == 0.2);
            assert!(level.error > MAX_ERROR_WITH_JOINS || on_seam.count() == SIDES as usize);
        }
    }

    #[test]
    fn a_model_in_centimetres_gets_the_same_levels() {
        let in_metres = tube(0..100);
        let mut in_centimetres = in_metres.clone();
        for vertex in &mut in_centimetres.vertices {
            vertex.position *= 128.0;
        }
        let counts = |levels: Vec<Level>| -> Vec<usize> {
            levels.iter().map(|level| level.triangles.len()).collect()
        };
        assert_eq!(
            counts(levels(&in_centimetres, 128.0, &[])),
            counts(levels(&in_metres, 1.0, &[]))
        );
    }

    #[test]
    fn an_empty_surface_has_one_empty_level() {
        let levels = levels(&Geometry::default(), 1.0, &[]);
        assert!(levels.len() == 1 && levels[0].triangles.is_empty());
    }

    #[test]
    fn a_vertex_is_hidden_only_if_all_of_its_triangles_are() {
        let hidden = hidden_vertices(4, &[[0, 1, 2], [1, 2, 3]], |triangle| triangle == 0);
        assert_eq!(hidden, [true, false, false, false]);
    }
}
