//! The contact solver: moves cloth until given locations on it are in front of given planes.
//!
//! Each push moves all that is near it, with a smooth falloff. So a lining, a pocket and a button
//! go along, and no spike forms.
//!
//! A point's `part_weights` are its skin weights summed by region of the body, such as the left
//! shin. The *likeness* of two points is how much of that weight they have in common, from 0 to 1.

use super::{
    barycentric::BarycentricPoint, body_part::PartWeights, grid::cell, tuning::contacts as tuning,
    welded_mesh::WeldedMesh,
};
use crate::math::Vec3;
use fxhash::FxHashMap;
use parry3d::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};

/// A constraint that one location on the cloth must be in front of a plane.
#[derive(Clone, Copy)]
pub struct Contact {
    /// The location on the cloth.
    pub location: BarycentricPoint,
    /// The plane's unit normal, along which the cloth is pushed.
    pub normal: Vec3,
    /// The plane's distance from the origin, along `normal`.
    pub plane_offset: f32,
    /// How far the cloth was made to stand off the skin, in metres. It widens the push, so that
    /// loose cloth is moved in broad folds.
    pub designed_clearance: f32,
    /// The contact's depth when it last pushed, or infinity if it has not.
    pub last_pushed_depth: f32,
}

impl Contact {
    /// Makes a contact that has not pushed yet. `ease` is its `designed_clearance`.
    pub fn new(location: BarycentricPoint, normal: Vec3, plane_offset: f32, ease: f32) -> Self {
        Self {
            location,
            normal,
            plane_offset,
            designed_clearance: ease,
            last_pushed_depth: f32::INFINITY,
        }
    }

    /// Returns how far the location is behind the plane, given the cloth's points. It is negative
    /// in front of the plane.
    pub fn depth(&self, points: &[Vec3]) -> f32 {
        self.plane_offset - self.location.interpolate(points).dot(&self.normal)
    }

    /// Tells whether the contact should push at this depth. A contact that its last push did not
    /// reduce is dropped. It would otherwise inflate the nearby cloth in every round.
    fn should_push(&self, depth: f32) -> bool {
        let max_depth =
            tuning::PROGRESS_FRACTION * self.last_pushed_depth + tuning::PROGRESS_ALLOWANCE;
        depth > tuning::TOLERANCE && depth < max_depth
    }
}

/// Moves the mesh's points to satisfy the contacts. Returns `false` if none needed a push.
///
/// `outwards` has the direction out of the body for each point.
pub fn solve_contacts(mesh: &mut WeldedMesh, outwards: &[Vec3], contacts: &mut [Contact]) -> bool {
    let needs_push = |contact: &Contact| contact.should_push(contact.depth(&mesh.points));
    if !contacts.iter().any(needs_push) {
        return false;
    }

    // Neighbours are found by where the points started, so that one tree serves all rounds.
    let start_points = mesh.points.clone();
    let boxes = start_points
        .iter()
        .map(|&point| Aabb::new(point.into(), point.into()));
    let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());

    for _ in 0..tuning::ROUNDS {
        let deepest = deepest_in_each_cell(mesh, &start_points, contacts);
        let mut sums = vec![PushSum::default(); start_points.len()];
        for &Penetration { contact, depth } in deepest.values() {
            let contact = &mut contacts[contact];
            contact.last_pushed_depth = depth;

            let falloff = Falloff::new(mesh, &start_points, outwards, contact, depth);
            if falloff.weight_on_corners(&contact.location) < tuning::MIN_CORNER_WEIGHT {
                continue;
            }
            let bounds =
                Aabb::from_half_extents(falloff.centre.into(), Vec3::repeat(falloff.radius).into());
            for point in tree.intersect_aabb(&bounds).map(|point| point as usize) {
                let distance = (depth + tuning::TOLERANCE) * falloff.weight(point);
                sums[point].add_push(contact.normal, distance);
            }
        }

        for (position, sum) in mesh.points.iter_mut().zip(sums) {
            if let Some(displacement) = sum.displacement() {
                *position += displacement;
            }
        }
    }
    true
}

/// A contact that is behind its plane.
struct Penetration {
    /// The contact's index.
    contact: usize,
    depth: f32,
}

/// Finds the deepest contact that should push, for each body part in each cell of a grid. The key
/// is the cell and the part's index.
fn deepest_in_each_cell(
    mesh: &WeldedMesh,
    start_points: &[Vec3],
    contacts: &[Contact],
) -> FxHashMap<([i32; 3], usize), Penetration> {
    let mut deepest = FxHashMap::default();
    for (index, contact) in contacts.iter().enumerate() {
        let depth = contact.depth(&mesh.points);
        if !contact.should_push(depth) {
            continue;
        }
        let position = contact.location.interpolate(start_points);
        let part = mesh.part_weights[contact.location.nearest_corner()].dominant();
        let key = (cell(position, tuning::CELL_SIZE), part.index());

        let penetration = || Penetration {
            contact: index,
            depth,
        };
        let known: &mut Penetration = deepest.entry(key).or_insert_with(penetration);
        if depth > known.depth {
            *known = penetration();
        }
    }
    deepest
}

/// How strongly one contact's push moves each point of the mesh.
struct Falloff<'a> {
    mesh: &'a WeldedMesh,
    start_points: &'a [Vec3],
    outwards: &'a [Vec3],
    /// The contact's position among the start points.
    centre: Vec3,
    centre_parts: PartWeights,
    centre_outward: Vec3,
    radius: f32,
}

impl<'a> Falloff<'a> {
    fn new(
        mesh: &'a WeldedMesh,
        start_points: &'a [Vec3],
        outwards: &'a [Vec3],
        contact: &Contact,
        depth: f32,
    ) -> Self {
        let location = &contact.location;
        let centre = location.interpolate(start_points);
        let corner_distance: f32 = location
            .iter()
            .map(|(corner, weight)| (start_points[corner] - centre).norm() * weight)
            .sum();
        let smooth_radius =
            tuning::MIN_RADIUS + tuning::RADIUS_PER_DEPTH * depth + contact.designed_clearance;
        Self {
            mesh,
            start_points,
            outwards,
            centre,
            centre_parts: mesh.part_weights_at(location),
            centre_outward: location.interpolate(outwards),
            radius: smooth_radius.max(tuning::RADIUS_PER_CORNER_DISTANCE * corner_distance),
        }
    }

    /// Returns the fraction of the push that a point gets. It is 0 outside the radius, on another
    /// limb, and on the far side of the same limb.
    fn weight(&self, point: usize) -> f32 {
        let distance_squared = (self.start_points[point] - self.centre).norm_squared();
        let nearness = 1.0 - distance_squared / (self.radius * self.radius);
        if nearness <= 0.0 {
            return 0.0;
        }
        let likeness = self.mesh.part_weights[point].likeness(&self.centre_parts);
        let facing = self.outwards[point].dot(&self.centre_outward);
        let similarity =
            tuning::WEIGHT_BY_LIKENESS.weight(likeness) * tuning::WEIGHT_BY_FACING.weight(facing);
        nearness * nearness * similarity
    }

    /// Returns the fraction of the push that a location gets, through the corners of its triangle.
    fn weight_on_corners(&self, location: &BarycentricPoint) -> f32 {
        location
            .iter()
            .map(|(corner, weight)| self.weight(corner) * weight)
            .sum()
    }
}

/// The pushes on one point in one round. They are blended and not added, so that many contacts
/// side by side move the point no further than the longest push would.
#[derive(Clone, Default)]
struct PushSum {
    /// The sum of the directions, each weighted by the square of its distance.
    weighted_directions: Vec3,
    total_weight: f32,
    max_distance: f32,
}

impl PushSum {
    fn add_push(&mut self, direction: Vec3, distance: f32) {
        self.weighted_directions += direction * distance * distance;
        self.total_weight += distance * distance;
        self.max_distance = self.max_distance.max(distance);
    }

    /// Returns the mean direction times the longest distance, if anything pushed.
    fn displacement(&self) -> Option<Vec3> {
        (self.total_weight > 0.0)
            .then(|| self.weighted_directions * (self.max_distance / self.total_weight))
    }
}
