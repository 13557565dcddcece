//! Surfaces as one mesh in form space. Vertices in one place become one point, so that seams stay shut.

use super::anatomy::{Anatomy, Bound, Mover, Parts, Weights};
use crate::{
    geometry::{Geometry, influences},
    math::{self, Mat4, Vec3},
    rig::Anchor,
};
use fyrox::{fxhash::FxHashMap, scene::mesh::vertex::AnimatedVertex};

#[derive(Clone, Default)]
pub(super) struct Shell {
    pub points: Vec<Vec3>,
    pub weights: Vec<Weights>,
    pub parts: Vec<Parts>,
    pub triangles: Vec<[u32; 3]>,
    /// For each surface: the point of each of its vertices.
    pub places: Vec<Vec<u32>>,
}

/// A place on a shell, which moves with it.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub corners: [u32; 3],
    pub shares: [f32; 3],
}

impl Spot {
    pub fn at_point(point: usize) -> Self {
        Self {
            corners: [point as u32; 3],
            shares: [1.0, 0.0, 0.0],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.corners
            .map(|corner| corner as usize)
            .into_iter()
            .zip(self.shares)
    }

    /// Interpolates `values`, which has one for each of the shell's points.
    pub fn of<T: Copy + std::ops::Mul<f32, Output = T> + std::iter::Sum>(&self, values: &[T]) -> T {
        self.iter()
            .map(|(corner, share)| values[corner] * share)
            .sum()
    }

    pub fn nearest_corner(&self) -> usize {
        self.iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |corner| corner.0)
    }

    /// Spots that are spread evenly by area. So is any first part of the list.
    pub fn spread(
        points: &[Vec3],
        triangles: &[[u32; 3]],
        count: impl FnOnce(f32) -> usize,
    ) -> Vec<Self> {
        /// A sequence in three dimensions that leaves no clumps: the powers of the root of x^4 = x + 1.
        const STEPS: [f64; 3] = [
            0.819_172_513_396_164_5,
            0.671_043_606_703_789_3,
            0.549_700_477_901_970_3,
        ];
        let mut total = 0.0;
        let add = |triangle: &[u32; 3]| {
            total += f64::from(area_vector(points, triangle).norm());
            total
        };
        let ends: Vec<_> = triangles.iter().map(add).collect();
        let spot = |number: usize| {
            let [along, u, v] = STEPS.map(|step| (0.5 + step * number as f64).fract());
            let corners = triangles[ends
                .partition_point(|&end| end < along * total)
                .min(ends.len() - 1)];
            let [u, v] = if u + v > 1.0 {
                [1.0 - u, 1.0 - v]
            } else {
                [u, v]
            }
            .map(|share| share as f32);
            Self {
                corners,
                shares: [1.0 - u - v, u, v],
            }
        };
        (0..if total > 0.0 { count(total as f32) } else { 0 })
            .map(spot)
            .collect()
    }
}

/// The normal, as long as the triangle's area.
pub(super) fn area_vector(points: &[Vec3], triangle: &[u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    (b - a).cross(&(c - a)) / 2.0
}

/// `None` for a triangle with no area.
pub(super) fn face_normal(points: &[Vec3], triangle: &[u32; 3]) -> Option<Vec3> {
    // The area of a small triangle would count as no length.
    math::direction(area_vector(points, triangle) * 1e6)
}

/// Takes a surface's vertices into form space.
pub(super) struct Palette(Vec<(Mover, Mat4)>);

impl Palette {
    pub fn new(body: &Anatomy, anchors: &[Anchor]) -> Self {
        let place = |&Anchor {
                         host_bone,
                         own_bone,
                         inverse_bind,
                     }: &_| {
            (
                (host_bone as u32, own_bone),
                body.space * body.rig.bones[host_bone].bind * inverse_bind.unwrap_or_default(),
            )
        };
        Self(anchors.iter().map(place).collect())
    }

    fn joints(&self, vertex: &AnimatedVertex) -> impl Iterator<Item = (&(Mover, Mat4), f32)> {
        influences(vertex).filter_map(|(joint, weight)| Some((self.0.get(joint)?, weight)))
    }

    pub fn matrix(&self, vertex: &AnimatedVertex) -> Mat4 {
        self.joints(vertex)
            .map(|(joint, weight)| joint.1 * weight)
            .sum()
    }

    fn point(&self, vertex: &AnimatedVertex) -> Vec3 {
        self.joints(vertex)
            .map(|(joint, weight)| math::point(&joint.1, vertex.position) * weight)
            .sum()
    }

    fn weights(&self, vertex: &AnimatedVertex) -> Weights {
        Weights::mix(self.joints(vertex).map(|(joint, weight)| (joint.0, weight)))
    }
}

impl Shell {
    pub fn read(body: &Anatomy, surfaces: &[Bound]) -> Self {
        const SAME_PLACE: f32 = 2e-5;
        let (mut shell, mut known) = (Self::default(), FxHashMap::default());
        for (data, anchors) in surfaces {
            let (geometry, palette) = (Geometry::read(data), Palette::new(body, anchors));
            let place = |vertex: &AnimatedVertex| {
                let at = Some(palette.point(vertex))
                    .filter(math::is_finite)
                    .unwrap_or_default();
                *known.entry(cell(at, SAME_PLACE)).or_insert_with(|| {
                    let weights = palette.weights(vertex);
                    shell.points.push(at);
                    shell.parts.push(body.parts_of(&weights));
                    shell.weights.push(weights);
                    shell.points.len() as u32 - 1
                })
            };
            let places: Vec<_> = geometry.vertices.iter().map(place).collect();
            let triangles = geometry
                .triangles
                .iter()
                .map(|own| own.map(|corner| places[corner as usize]));
            shell
                .triangles
                .extend(triangles.filter(|[a, b, c]| a != b && b != c && c != a));
            shell.places.push(places);
        }
        shell
    }

    /// The same points where another binding of the same surfaces puts them.
    pub fn on_other_body(&self, body: &Anatomy, surfaces: &[Bound]) -> Self {
        let mut shell = self.clone();
        for ((data, anchors), places) in surfaces.iter().zip(&self.places) {
            let palette = Palette::new(body, anchors);
            for (vertex, &place) in Geometry::read(data).vertices.iter().zip(places) {
                let (place, weights) = (place as usize, palette.weights(vertex));
                shell.points[place] = Some(palette.point(vertex))
                    .filter(math::is_finite)
                    .unwrap_or_default();
                (shell.parts[place], shell.weights[place]) = (body.parts_of(&weights), weights);
            }
        }
        shell
    }

    pub fn parts_at(&self, spot: &Spot) -> Parts {
        let mut parts = Parts::default();
        for (corner, share) in spot.iter() {
            parts
                .0
                .iter_mut()
                .zip(self.parts[corner].0)
                .for_each(|(sum, own)| *sum += own * share);
        }
        parts
    }

    pub fn weights_at(&self, spot: &Spot) -> Weights {
        Weights::mix(
            spot.iter()
                .flat_map(|(corner, share)| self.weights[corner].times(share)),
        )
    }

    pub fn area(&self) -> f32 {
        self.triangles
            .iter()
            .map(|own| area_vector(&self.points, own).norm())
            .sum()
    }

    /// For each point: the sum of the area vectors round it.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut normals = vec![Vec3::zeros(); self.points.len()];
        for triangle in &self.triangles {
            let own = area_vector(&self.points, triangle);
            triangle
                .iter()
                .for_each(|&corner| normals[corner as usize] += own);
        }
        normals
    }

    /// Its points, then spots on the faces between them, which are where a curved body first comes through.
    pub fn probes(&self) -> Vec<Spot> {
        const AREA_FOR_EACH: f32 = 5e-4;
        const MOST: usize = 5000;
        let count = |area: f32| ((area / AREA_FOR_EACH) as usize).clamp(600, MOST);
        let points = (0..self.points.len()).map(Spot::at_point);
        points
            .chain(Spot::spread(&self.points, &self.triangles, count))
            .collect()
    }

    pub fn bytes(&self) -> usize {
        self.points.len() * size_of::<(Vec3, Weights, Parts)>() + size_of_val(&self.triangles[..])
    }
}

pub(super) fn cell(at: Vec3, size: f32) -> [i32; 3] {
    [at.x, at.y, at.z].map(|x| (x / size).round() as i32)
}

/// The nodes of a grid round a point, with their shares. Each limb has a grid of its own.
pub(super) fn grid_nodes(at: Vec3, part: usize, size: f32) -> [(([i32; 3], usize), f32); 8] {
    let at = at / size;
    std::array::from_fn(|corner| {
        let node = Vec3::from_fn(|axis, _| at[axis].floor() + (corner >> axis & 1) as f32);
        (
            ([node.x, node.y, node.z].map(|x| x as i32), part / 3),
            (at - node).map(|x| 1.0 - x.abs()).product(),
        )
    })
}

/// 0 at `from`, and 1 at `to`, with smooth ends.
pub(super) fn ramp(x: f32, from: f32, to: f32) -> f32 {
    let share = ((x - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
