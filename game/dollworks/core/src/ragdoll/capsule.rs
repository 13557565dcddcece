//! The capsule that every limb collides as, and that a weapon strikes with.

use crate::{
    cache,
    math::{self, Mat4, Quat, Vec3},
};
use parry3d::{math::Pose, query, shape};
use std::hash::{Hash, Hasher};

/// A cylinder with round ends: all points within a radius of a line segment, its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The centres of its two round ends.
    pub ends: [Vec3; 2],
    /// The distance from its axis to its surface.
    pub radius: f32,
}

/// Where a moving capsule first touches another.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// How much of its way it has gone, from 0 to 1.
    pub fraction: f32,
    /// The point of the other that it touches.
    pub point: Vec3,
}

impl Capsule {
    /// A capsule with both ends in one place.
    pub fn sphere(centre: Vec3, radius: f32) -> Self {
        Self {
            ends: [centre; 2],
            radius,
        }
    }

    /// Fits a capsule to the box round some points. It lies along whichever axis of `frame` they
    /// spread furthest on. Returns `None` if the points are too few, or have no spread.
    pub fn around(points: &[Vec3], frame: Quat) -> Option<Self> {
        /// The fraction of the points that each side of the box leaves out. The outermost few are
        /// ears, thumbs and buckles.
        const OUTLIER_FRACTION: f32 = 0.02;
        /// Fewer points than a box has corners say too little about a shape.
        const MIN_POINTS: usize = 8;
        /// The smallest radius, as a fraction of half the length.
        const MIN_RADIUS: f32 = 0.12;

        if points.len() < MIN_POINTS {
            return None;
        }

        // The box, along the axes of `frame`.
        let mut centre = Vec3::zeros();
        let mut half_size = Vec3::zeros();
        for axis in 0..3 {
            let direction = frame * Vec3::ith(axis, 1.0);
            let mut coordinates: Vec<_> =
                points.iter().map(|point| point.dot(&direction)).collect();
            let low = math::percentile(&mut coordinates, OUTLIER_FRACTION)?;
            let high = math::percentile(&mut coordinates, 1.0 - OUTLIER_FRACTION)?;
            centre[axis] = (low + high) / 2.0;
            half_size[axis] = (high - low) / 2.0;
        }

        let long_axis = half_size.imax();
        let half_length = half_size[long_axis];
        let mean_half_width = (half_size.sum() - half_length) / 2.0;
        let radius = mean_half_width.max(MIN_RADIUS * half_length);
        let centre_to_end = Vec3::ith(long_axis, half_length - radius);
        (radius > 0.0).then(|| Self {
            ends: [
                frame * (centre - centre_to_end),
                frame * (centre + centre_to_end),
            ],
            radius,
        })
    }

    /// The point halfway between its ends.
    pub fn centre(&self) -> Vec3 {
        (self.ends[0] + self.ends[1]) / 2.0
    }

    /// Its length from tip to tip, with the round ends.
    pub fn length(&self) -> f32 {
        (self.ends[1] - self.ends[0]).norm() + 2.0 * self.radius
    }

    /// The Y of its lowest point.
    pub fn bottom(&self) -> f32 {
        self.bottom_along(Vec3::y())
    }

    /// The height of its lowest point, measured along the unit vector `up`.
    pub fn bottom_along(&self, up: Vec3) -> f32 {
        self.ends[0].dot(&up).min(self.ends[1].dot(&up)) - self.radius
    }

    /// The capsule moved by a matrix. Its radius grows by the matrix's mean scale.
    pub fn transformed(&self, matrix: &Mat4) -> Self {
        Self {
            ends: self.ends.map(|end| math::point(matrix, end)),
            radius: self.radius * math::scale(matrix),
        }
    }

    /// The point between its two ends that is nearest to `point`.
    pub fn nearest_on_axis(&self, point: Vec3) -> Vec3 {
        let axis = self.ends[1] - self.ends[0];
        // The lower limit avoids a division by zero for a sphere.
        let fraction = (point - self.ends[0]).dot(&axis) / axis.norm_squared().max(1e-12);
        self.ends[0] + axis * fraction.clamp(0.0, 1.0)
    }

    /// The distance from its surface to a point, or 0 for a point inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        ((point - self.nearest_on_axis(point)).norm() - self.radius).max(0.0)
    }

    /// The capsule that is a `fraction` of the way from this one to another.
    pub fn lerp(&self, other: &Self, fraction: f32) -> Self {
        Self {
            ends: [0, 1].map(|end| self.ends[end].lerp(&other.ends[end], fraction)),
            radius: self.radius + (other.radius - self.radius) * fraction,
        }
    }

    /// Where it first touches `target`, as each of its ends goes straight to that of `destination`.
    ///
    /// It advances by as much as is sure to be free, so it passes through nothing, however thin.
    pub fn sweep(&self, destination: &Self, target: &Self) -> Option<Touch> {
        /// Capsules that are nearer together than this touch, in metres.
        const TOUCHING_GAP: f32 = 1e-3;

        let [first_travel, second_travel] =
            [0, 1].map(|end| (destination.ends[end] - self.ends[end]).norm());
        let max_travel = first_travel.max(second_travel) + (destination.radius - self.radius).abs();
        let mut fraction = 0.0;
        while fraction <= 1.0 {
            let moved = self.lerp(destination, fraction);
            let [on_moved, on_target] = moved.nearest_between_axes(target);
            let gap = (on_moved - on_target).norm() - moved.radius - target.radius;
            if gap < TOUCHING_GAP {
                let point = on_target + (on_moved - on_target).cap_magnitude(target.radius);
                return Some(Touch { fraction, point });
            }
            // On a very long way, the step may be too small to change the fraction.
            fraction += gap / max_travel + f32::EPSILON;
        }
        None
    }

    /// The points of its axis and of another's that are nearest together.
    fn nearest_between_axes(&self, other: &Self) -> [Vec3; 2] {
        let (axis, other_axis) = (self.parry_shape().segment, other.parry_shape().segment);
        let (location, other_location) =
            query::details::closest_points_segment_segment_with_locations(
                &Pose::IDENTITY,
                &axis,
                &other_axis,
            );
        [
            axis.point_at(&location),
            other_axis.point_at(&other_location),
        ]
        .map(|point| point.to_array().into())
    }

    /// Whether two capsules overlap by more than a light touch.
    pub fn sinks_into(&self, other: &Self) -> bool {
        /// The fraction of each radius that is tested. An overlap outside it is a light touch.
        const CORE_FRACTION: f32 = 0.9;

        let core = self.with_radius_scaled(CORE_FRACTION).parry_shape();
        let other_core = other.with_radius_scaled(CORE_FRACTION).parry_shape();
        query::intersection_test(&Pose::IDENTITY, &core, &Pose::IDENTITY, &other_core)
            .unwrap_or(false)
    }

    /// Whether it touches another from above, or nearly does.
    pub fn lies_on(&self, other: &Self, up: Vec3) -> bool {
        /// The factor on the radius that turns a near touch into an overlap.
        const REACH_FACTOR: f32 = 1.6;

        self.centre().dot(&up) > other.centre().dot(&up)
            && self.with_radius_scaled(REACH_FACTOR).sinks_into(other)
    }

    /// The distance along a unit direction at which a ray enters, or 0 if it starts inside.
    ///
    /// It is solved exactly, as two spheres and a cylinder, because Parry's iterative search misses
    /// some rays through the very middle.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<f32> {
        if self.distance(origin) == 0.0 {
            return Some(0.0);
        }

        let [first_end, second_end] = self
            .ends
            .map(|end| sphere_entry(origin - end, direction, self.radius));
        [
            first_end,
            second_end,
            self.cylinder_entry(origin, direction),
        ]
        .into_iter()
        .flatten()
        .reduce(f32::min)
        .filter(|&distance| distance <= max_distance)
    }

    /// The distance at which a ray enters through the side, between the two ends.
    fn cylinder_entry(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let start = origin - self.ends[0];
        let axis = self.ends[1] - self.ends[0];
        let axis_fraction = |offset: Vec3| offset.dot(&axis) / axis.norm_squared();

        // With the ray flattened along the axis, the cylinder is a circle.
        let flat_start = start - axis * axis_fraction(start);
        let flat_direction = direction - axis * axis_fraction(direction);
        let distance = sphere_entry(flat_start, flat_direction, self.radius)?;
        let is_between_ends = (0.0..=1.0).contains(&axis_fraction(start + direction * distance));
        is_between_ends.then_some(distance)
    }

    fn with_radius_scaled(&self, factor: f32) -> Self {
        Self {
            radius: self.radius * factor,
            ..*self
        }
    }

    fn parry_shape(&self) -> shape::Capsule {
        shape::Capsule::new(self.ends[0].into(), self.ends[1].into(), self.radius)
    }
}

/// How many lengths of `direction` a ray from `start` goes before it enters a sphere about the
/// origin. Returns `None` if it misses, or would have entered before its start.
fn sphere_entry(start: Vec3, direction: Vec3, radius: f32) -> Option<f32> {
    let closest_approach = -start.dot(&direction) / direction.norm_squared();
    let half_chord_squared = radius.powi(2) - (start + direction * closest_approach).norm_squared();
    // A miss takes the root of a negative number. That gives NaN, which fails the comparison.
    let entry = closest_approach - (half_chord_squared / direction.norm_squared()).sqrt();
    (entry >= 0.0).then_some(entry)
}

impl Hash for Capsule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        cache::hash_floats(
            self.ends.iter().flatten().copied().chain([self.radius]),
            hasher,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng, rngs::StdRng};

    #[test]
    fn a_swept_sphere_stops_where_a_ray_meets_the_target_grown_by_its_radius() {
        let mut random = StdRng::seed_from_u64(2);
        let mut hit_count = 0;
        for case in 0..2000 {
            let mut random_vector =
                |size: f32| Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0)) * size;
            let target = Capsule {
                ends: [random_vector(0.3), random_vector(0.3)],
                radius: 0.05,
            };
            let from = random_vector(20.0);
            let to = -from + random_vector(0.6);
            let touch = Capsule::sphere(from, 0.02).sweep(&Capsule::sphere(to, 0.02), &target);

            let length = (to - from).norm();
            let [inner, outer] = [0.069, 0.072].map(|radius| {
                Capsule { radius, ..target }.cast_ray(from, (to - from) / length, length)
            });
            assert!(touch.is_some() || inner.is_none(), "{case}");
            if let Some(touch) = touch {
                let distance = touch.fraction * length;
                assert!(
                    (outer.unwrap() - 1e-3..inner.unwrap_or(length)).contains(&distance),
                    "{case}"
                );
                assert!(target.distance(touch.point) < 1e-4);
                hit_count += 1;
            }
        }
        assert!(hit_count > 100);
    }

    #[test]
    fn a_ray_hits_where_it_first_comes_within_the_radius() {
        let mut random = StdRng::seed_from_u64(1);
        for case in 0..20_000 {
            let mut random_vector =
                |size: f32| Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0)) * size;
            let start = random_vector(20.0);
            // The cases include spheres, and rays through the very middle.
            let length = [0.0, 0.01, 0.4][case % 3];
            let aim_error = [0.0, 0.001, 0.3, 0.3][case % 4];
            let capsule = Capsule {
                ends: [start, start + random_vector(length)],
                radius: 0.12,
            };
            let origin = start + random_vector(4.0);
            let direction = (capsule.centre() + random_vector(aim_error) - origin).normalize();
            let axis_distance = |ray_distance: f32| {
                let point = origin + direction * ray_distance;
                (point - capsule.nearest_on_axis(point)).norm()
            };

            let hit = capsule.cast_ray(origin, direction, 50.0);

            // The ray must stay outside up to its hit, or for 8 m if it misses. The bounds below
            // are the radius, give or take a millimetre.
            let before_hit = (0..200).map(|step| hit.unwrap_or(8.0) * step as f32 / 200.0);
            assert!(
                hit == Some(0.0)
                    || before_hit
                        .map(axis_distance)
                        .all(|distance| distance > 0.119),
                "{case}"
            );
            assert!(hit.is_none_or(|hit| axis_distance(hit) < 0.121), "{case}");
            assert!(hit.is_none_or(
                |hit| hit == 0.0 || capsule.cast_ray(origin, direction, 0.99 * hit).is_none()
            ));
        }
    }
}
