//! Finds the points of a head that are its skull, and not its ears, its horns or its hair.
//!
//! Rays from the middle of the head give its radius in each direction. An ear or a horn is a narrow
//! spike in that radius, which a median filter takes out.
//!
//! Points are in the bind pose, rotated so that X is to the body's left, Y is up and Z is ahead.

use super::{bones::Rig, first_outfit::ItemKind, surface};
use crate::math::{self, Quat, Vec3};
use parry3d::{
    query::{Ray, RayCast},
    shape::TriMesh,
};
use std::f32::consts::PI;

/// The number of rays, which are spread evenly over the sphere.
const RAY_COUNT: usize = 400;
/// The angle round each direction within which the median radius is taken, in radians.
const FILTER_ANGLE: f32 = 0.55;
/// A point sticks out if it is this many times as far from the middle as the median says.
const SPIKE_RATIO: f32 = 1.2;
/// It must also be outside the box round the filtered head, by this fraction of that box's size.
const BOX_MARGIN: f32 = 0.02;
/// Where there is hair and no scalp, the skull's radius is this fraction of the hair's.
const SCALP_UNDER_HAIR: f32 = 0.94;

/// Returns points that outline the skull and the face. They are the head's vertices, if it is bald
/// and nothing sticks out of it.
pub(super) fn points(rig: &Rig, head: usize, stance: Quat) -> Vec<Vec3> {
    let triangles = HeadTriangles::collect(rig, head, stance);
    let mut vertices = triangles.skin.as_flattened().to_vec();
    vertices.sort_unstable_by_key(|vertex| <[u32; 3]>::from(vertex.map(f32::to_bits)));
    vertices.dedup();
    let Some(radii) = Radii::measure(&triangles) else {
        return vertices;
    };

    let filtered = radii.filtered_points();
    let (min, max) = math::bounds(filtered.iter().copied());
    let margin = (max - min) * BOX_MARGIN;
    // The chin and the nose stand out too, but they are below the middle and are wanted. So are the
    // corners of a square head, which stay in its box.
    let (spikes, mut points): (Vec<Vec3>, Vec<Vec3>) = vertices.into_iter().partition(|vertex| {
        let offset = vertex - radii.centre;
        let is_in_box = *vertex >= min - margin && *vertex <= max + margin;
        offset.y > 0.0
            && !is_in_box
            && (radii.median_towards(offset))
                .is_some_and(|median| offset.norm() > SPIKE_RATIO * median)
    });
    if !spikes.is_empty() {
        // The foot of each spike is still among the upper vertices, so the rays stand in for them.
        points.retain(|point| point.y <= radii.centre.y);
    }
    if !spikes.is_empty() || !triangles.hair.is_empty() {
        points.extend(filtered);
    }
    points
}

/// The triangles that move with the head.
#[derive(Default)]
struct HeadTriangles {
    /// Those of the body.
    skin: Vec<[Vec3; 3]>,
    /// Those of the hair that it comes with, and of a hat that may stand in for the scalp.
    hair: Vec<[Vec3; 3]>,
}

impl HeadTriangles {
    fn collect(rig: &Rig, head: usize, stance: Quat) -> Self {
        // A child of the head, such as a jaw, is part of it. The end of a braid is not.
        let is_head = |bone: usize| bone == head || rig.bones[bone].parent == Some(head);
        let head_has_skin = rig.skins.iter().any(|skin| {
            let mut used = (skin.joints.iter()).filter(|joint| joint.total_skin_weight > 0.0);
            !rig.is_prop(skin) && used.any(|joint| is_head(joint.bone))
        });
        let to_upright = stance.inverse();
        let joint = to_upright * rig.bind_position(head);
        // Some rigs give the head's skin to the neck. Then take what is above the head's joint.
        let is_on_head = |corner: &surface::Corner| {
            is_head(corner.bone)
                || (!head_has_skin
                    && (to_upright * corner.position).y > joint.y
                    && rig.is_under(head, corner.bone))
        };

        let outfit = rig.first_outfit();
        let mut triangles = Self::default();
        for (index, skin) in rig.skins.iter().enumerate() {
            for (triangle, corners) in surface::bind_triangles(rig, skin).iter().enumerate() {
                if !corners.iter().all(is_on_head) {
                    continue;
                }
                let positions = corners
                    .each_ref()
                    .map(|corner| to_upright * corner.position);
                let owner = outfit.owner(index, triangle);
                match owner.map(|item| outfit.items[item].kind) {
                    None if !rig.is_prop(skin) => triangles.skin.push(positions),
                    Some(ItemKind::Hair) => triangles.hair.push(positions),
                    Some(ItemKind::Hat) if !rig.is_prop(skin) => triangles.hair.push(positions),
                    _ => {}
                }
            }
        }
        triangles
    }
}

/// How far the surface of a head is from a point inside it.
struct Radii {
    centre: Vec3,
    /// The offset to the surface along each ray that meets it.
    samples: Vec<RadiusSample>,
}

struct RadiusSample {
    direction: Vec3,
    radius: f32,
}

impl Radii {
    fn measure(triangles: &HeadTriangles) -> Option<Self> {
        /// Each round moves the centre to the middle of what its rays have found.
        const ROUNDS: usize = 3;

        let skin = ray_target(&triangles.skin);
        let hair = ray_target(&triangles.hair);
        let mut radii = Self {
            centre: first_guess_at_centre(triangles)?,
            samples: Vec::new(),
        };
        for round in 0..ROUNDS {
            if round > 0 {
                let (min, max) = math::bounds(radii.filtered_points());
                radii.centre = (min + max) / 2.0;
            }
            let sample = |direction: Vec3| {
                let exits = |mesh: &Option<TriMesh>| match mesh {
                    Some(mesh) => exits(mesh, radii.centre, direction),
                    None => Vec::new(),
                };
                let radius = scalp_among(&exits(&skin))
                    .or_else(|| Some(exits(&hair).first()? * SCALP_UNDER_HAIR))?;
                Some(RadiusSample { direction, radius })
            };
            radii.samples = (0..RAY_COUNT)
                .map(ray_direction)
                .filter_map(sample)
                .collect();
            // With few hits, the centre is not inside a head.
            if radii.samples.len() < RAY_COUNT / 2 {
                return None;
            }
        }
        Some(radii)
    }

    /// The median of the radii round the direction of `offset`.
    fn median_towards(&self, offset: Vec3) -> Option<f32> {
        let min_dot = FILTER_ANGLE.cos() * offset.norm();
        let mut nearby: Vec<f32> = (self.samples.iter())
            .filter(|sample| sample.direction.dot(&offset) > min_dot)
            .map(|sample| sample.radius)
            .collect();
        math::percentile(&mut nearby, 0.5)
    }

    /// A point for each ray, with the spikes cut down to the median.
    fn filtered_points(&self) -> Vec<Vec3> {
        /// A smooth skull stays within this ratio of its median radius.
        const SMOOTH_RATIO: f32 = 1.05;

        let point = |sample: &RadiusSample| {
            let median = (self.median_towards(sample.direction)).unwrap_or(sample.radius);
            let is_smooth = sample.radius < SMOOTH_RATIO * median;
            self.centre + sample.direction * if is_smooth { sample.radius } else { median }
        };
        self.samples.iter().map(point).collect()
    }
}

/// The median position of the head's surface along each axis, by area. Long ears or hair move a
/// median less than they would a mean.
fn first_guess_at_centre(triangles: &HeadTriangles) -> Option<Vec3> {
    let area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(&(c - a)).norm();
    let skin_area: f32 = triangles.skin.iter().map(area).sum();
    let hair_area: f32 = triangles.hair.iter().map(area).sum();
    // Hair can have many times the area of the skin, so it gets at most an equal say.
    let hair_weight = (skin_area / hair_area).min(1.0);

    let mut weighted: Vec<(Vec3, f32)> = Vec::new();
    for (list, weight) in [(&triangles.skin, 1.0), (&triangles.hair, hair_weight)] {
        for triangle in list {
            weighted.push((triangle.iter().sum::<Vec3>() / 3.0, area(triangle) * weight));
        }
    }
    let half = weighted.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;

    let mut centre = Vec3::zeros();
    for axis in 0..3 {
        weighted.sort_unstable_by(|(a, _), (b, _)| a[axis].total_cmp(&b[axis]));
        let mut passed = 0.0;
        let (median, _) = weighted.iter().find(|(_, weight)| {
            passed += weight;
            passed >= half
        })?;
        centre[axis] = median[axis];
    }
    Some(centre)
}

/// Indexes triangles for ray casts. `None` if there are none, or if a corner is not finite.
fn ray_target(triangles: &[[Vec3; 3]]) -> Option<TriMesh> {
    let corners = triangles.as_flattened();
    if !corners.iter().all(math::is_finite) {
        return None;
    }
    let points = corners.iter().map(|&corner| corner.into());
    let indices = (0..triangles.len() as u32).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]);
    TriMesh::new(points.collect(), indices.collect()).ok()
}

/// Which of a ray's exits from the skin is the scalp. Those far inside are of other pieces, such as
/// the ball of a mannequin's neck, and those just outside it are of curls or ears.
fn scalp_among(exits: &[f32]) -> Option<f32> {
    /// The scalp is at least this fraction of the way to the last exit.
    const MIN_FRACTION: f32 = 0.65;

    let last = exits.last()?;
    exits
        .iter()
        .copied()
        .find(|&exit| exit >= MIN_FRACTION * last)
}

/// The distances at which a ray passes out through a mesh, nearest first.
fn exits(mesh: &TriMesh, origin: Vec3, direction: Vec3) -> Vec<f32> {
    const MAX_HITS: usize = 8;
    /// Each cast starts this many times as far out as the last hit, so as not to meet it again.
    const STEP_PAST: f32 = 1.001;

    let mut exits = Vec::new();
    let mut distance = 0.0;
    for _ in 0..MAX_HITS {
        let ray = Ray::new((origin + direction * distance).into(), direction.into());
        let is_solid = false;
        let Some(hit) = mesh.cast_local_ray_and_get_normal(&ray, f32::MAX, is_solid) else {
            break;
        };
        distance += hit.time_of_impact;
        if mesh.is_backface(hit.feature) {
            exits.push(distance);
        }
        distance *= STEP_PAST;
    }
    exits
}

/// Point number `index` of a Fibonacci spiral over the unit sphere.
fn ray_direction(index: usize) -> Vec3 {
    let golden_angle = PI * (3.0 - 5.0_f32.sqrt());
    let y = 1.0 - 2.0 * (index as f32 + 0.5) / RAY_COUNT as f32;
    let (sin, cos) = (golden_angle * index as f32).sin_cos();
    let ring_radius = (1.0 - y * y).sqrt();
    Vec3::new(ring_radius * cos, y, ring_radius * sin)
}
