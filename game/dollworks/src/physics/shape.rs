//! The capsule that every limb collides as.

use crate::math::{self, Mat4, Quat, Vec3};
use rapier3d::parry::{math::Pose, query, shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The centres of its two ends.
    pub ends: [Vec3; 2],
    pub radius: f32,
}

impl Capsule {
    /// Lies along whichever axis of `frame` the points spread furthest on. `None` for too few points.
    pub(super) fn around(points: &[Vec3], frame: Quat) -> Option<Self> {
        // The outermost few are ears, thumbs and buckles.
        const OUTLIERS: f32 = 0.02;
        const FEWEST_POINTS: usize = 8;
        /// The least radius, as a share of half the length.
        const THINNEST: f32 = 0.12;
        if points.len() < FEWEST_POINTS {
            return None;
        }
        let (mut centre, mut half) = (Vec3::zeros(), Vec3::zeros());
        for axis in 0..3 {
            let along = frame * Vec3::ith(axis, 1.0);
            let mut values: Vec<_> = points.iter().map(|point| point.dot(&along)).collect();
            let (low, high) = (
                math::percentile(&mut values, OUTLIERS)?,
                math::percentile(&mut values, 1.0 - OUTLIERS)?,
            );
            (centre[axis], half[axis]) = ((low + high) / 2.0, (high - low) / 2.0);
        }
        let longest = half.imax();
        let radius = ((half.sum() - half[longest]) / 2.0).max(THINNEST * half[longest]);
        let reach = Vec3::ith(longest, half[longest] - radius);
        (radius > 0.0).then(|| Self {
            ends: [frame * (centre - reach), frame * (centre + reach)],
            radius,
        })
    }

    pub fn centre(&self) -> Vec3 {
        (self.ends[0] + self.ends[1]) / 2.0
    }

    pub(crate) fn length(&self) -> f32 {
        (self.ends[1] - self.ends[0]).norm() + 2.0 * self.radius
    }

    /// The height of its lowest point.
    pub(crate) fn bottom(&self) -> f32 {
        self.ends[0].y.min(self.ends[1].y) - self.radius
    }

    pub(super) fn transformed(&self, matrix: &Mat4) -> Self {
        Self {
            ends: self.ends.map(|end| math::point(matrix, end)),
            radius: self.radius * math::scale(matrix),
        }
    }

    pub(crate) fn nearest_on_axis(&self, point: Vec3) -> Vec3 {
        let axis = self.ends[1] - self.ends[0];
        self.ends[0]
            + axis
                * ((point - self.ends[0]).dot(&axis) / axis.norm_squared().max(1e-12))
                    .clamp(0.0, 1.0)
    }

    /// 0 for a point inside.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        ((point - self.nearest_on_axis(point)).norm() - self.radius).max(0.0)
    }

    /// Whether they overlap by more than a light touch.
    pub(super) fn sinks_into(&self, other: &Self) -> bool {
        /// The share of the radius that is not a light touch.
        const CORE: f32 = 0.9;
        let core = |capsule: &Self| {
            Self {
                radius: capsule.radius * CORE,
                ..*capsule
            }
            .shape()
        };
        query::intersection_test(&Pose::IDENTITY, &core(self), &Pose::IDENTITY, &core(other))
            .unwrap_or(false)
    }

    /// Whether it touches another from above, or nearly does.
    pub(crate) fn lies_on(&self, other: &Self) -> bool {
        self.centre().y > other.centre().y
            && Self {
                radius: self.radius * 1.6,
                ..*self
            }
            .sinks_into(other)
    }

    /// The distance along a unit direction at which a ray enters. Parry's search misses some rays through the very middle.
    pub(crate) fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<f32> {
        if self.distance(origin) == 0.0 {
            return Some(0.0);
        }
        // Where the ray comes within the radius of a point.
        let entry = |from: Vec3, way: Vec3| {
            let nearest = -from.dot(&way) / way.norm_squared();
            let depth = self.radius.powi(2) - (from + way * nearest).norm_squared();
            Some(nearest - (depth / way.norm_squared()).sqrt()).filter(|&distance| distance >= 0.0)
        };
        let (from, axis) = (origin - self.ends[0], self.ends[1] - self.ends[0]);
        let share = |own: Vec3| own.dot(&axis) / axis.norm_squared();
        let side = entry(
            from - axis * share(from),
            direction - axis * share(direction),
        )
        .filter(|&distance| (0.0..=1.0).contains(&share(from + direction * distance)));
        let ends = self.ends.map(|end| entry(origin - end, direction));
        ends.into_iter()
            .chain([side])
            .flatten()
            .reduce(f32::min)
            .filter(|&distance| distance <= max_distance)
    }

    fn shape(&self) -> shape::Capsule {
        shape::Capsule::new(self.ends[0].into(), self.ends[1].into(), self.radius)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox::core::rand::{Rng, SeedableRng, rngs::StdRng};

    #[test]
    fn a_ray_hits_where_it_first_comes_within_the_radius() {
        let mut random = StdRng::seed_from_u64(1);
        for case in 0..20_000 {
            let mut point = |size: f32| Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0)) * size;
            let (start, length, aside) = (
                point(20.0),
                [0.0, 0.01, 0.4][case % 3],
                [0.0, 0.001, 0.3, 0.3][case % 4],
            );
            let capsule = Capsule {
                ends: [start, start + point(length)],
                radius: 0.12,
            };
            let origin = start + point(4.0);
            let way = (capsule.centre() + point(aside) - origin).normalize();
            let axis_distance =
                |at: f32| (origin + way * at - capsule.nearest_on_axis(origin + way * at)).norm();
            let hit = capsule.cast_ray(origin, way, 50.0);
            let before = (0..200).map(|step| hit.unwrap_or(8.0) * step as f32 / 200.0);
            assert!(
                hit == Some(0.0) || before.map(axis_distance).all(|own| own > 0.119),
                "{case}"
            );
            assert!(hit.is_none_or(|hit| axis_distance(hit) < 0.121), "{case}");
            assert!(hit.is_none_or(
                |hit| hit == 0.0 || capsule.cast_ray(origin, way, 0.99 * hit).is_none()
            ));
        }
    }
}
