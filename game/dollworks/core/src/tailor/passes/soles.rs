//! The pass that keeps the soles of shoes flat. Following the skin would mould them to the foot.
//!
//! The *cloth* is the item as it is being fitted to its wearer. The *pattern* is the item as it was
//! made, on the body that it was made for, and has the same point indices. Y is up, and the floor
//! is at 0. A point's `part_weights` are its skin weights summed by region of the body, such as the
//! left shin.

use crate::{
    math::{self, Vec3},
    tailor::{body_part::BodyPart, cloth::Cloth, pattern::Pattern, tuning::soles as tuning},
};
use nalgebra::Matrix3;

/// Makes each sole as flat as it is in the pattern. It may rise, sink and tilt with the foot.
pub fn flatten_soles(cloth: &mut Cloth, pattern: &Pattern) {
    for foot in [BodyPart::LeftFoot, BodyPart::RightFoot] {
        let shoe: Vec<usize> = (0..pattern.mesh.points.len())
            .filter(|&point| pattern.mesh.part_weights[point].dominant() == foot)
            .collect();
        flatten_sole(&shoe, &pattern.mesh.points, &mut cloth.mesh.points);
    }
}

/// Flattens the sole of one shoe, if it has one. `shoe` has the indices of its points.
fn flatten_sole(shoe: &[usize], originals: &[Vec3], points: &mut [Vec3]) {
    let bottom = shoe
        .iter()
        .map(|&point| originals[point].y)
        .fold(f32::MAX, f32::min);
    let sole: Vec<usize> = shoe
        .iter()
        .copied()
        .filter(|&point| originals[point].y < bottom + tuning::THICKNESS)
        .collect();
    if bottom > tuning::THICKNESS || sole.len() < tuning::MIN_POINTS {
        return;
    }
    let Some(plane) = RisePlane::fit(&sole, originals, points, bottom) else {
        return;
    };

    for &point in shoe {
        let original_y = originals[point].y;
        let correction = original_y + plane.rise_at(points[point]) - points[point].y;
        let falloff = if correction > 0.0 {
            tuning::RAISE_BY_HEIGHT
        } else {
            tuning::LOWER_BY_HEIGHT
        };
        points[point].y += correction * falloff.weight(original_y - bottom);
    }
}

/// How far a sole should lie above its height in the pattern, as a linear function of X and Z.
struct RisePlane {
    centre: Vec3,
    /// The slope along X, the rise at the centre, and the slope along Z.
    coefficients: Vec3,
}

impl RisePlane {
    /// Fits the plane to how far the sole's points have risen. `bottom` is the height of the shoe's
    /// lowest point in the pattern. Returns `None` if the points are in a line.
    fn fit(sole: &[usize], originals: &[Vec3], points: &[Vec3], bottom: f32) -> Option<Self> {
        let centre = sole.iter().map(|&point| points[point]).sum::<Vec3>() / sole.len() as f32;
        let terms = |point: usize| plane_terms(centre, points[point]);
        let rise = |point: usize| points[point].y - originals[point].y;

        // Least squares, by the normal equations.
        let normal_matrix: Matrix3<f32> = sole
            .iter()
            .map(|&point| terms(point) * terms(point).transpose())
            .sum();
        let weighted_rises: Vec3 = sole.iter().map(|&point| terms(point) * rise(point)).sum();
        let mut coefficients: Vec3 = normal_matrix.try_inverse()? * weighted_rises;

        // `tilt` is the fraction of the slope that is kept: 0 for a slight one, 1 for a steep one.
        let tilt = tuning::TILT_BY_SLOPE.weight(coefficients.xz().norm());
        coefficients.x *= tilt;
        coefficients.z *= tilt;

        // The plane is lowered until nearly all of the points are above it.
        let mut residuals: Vec<f32> = sole
            .iter()
            .map(|&point| rise(point) - coefficients.dot(&terms(point)))
            .collect();
        coefficients.y += math::percentile(&mut residuals, tuning::PLANE_PERCENTILE).unwrap_or(0.0);

        // Any lower, a level sole would be seen to go through the floor. Subtracting `tilt`, which
        // is up to 1, lifts that limit for a sole that tilts.
        let min_rise = -tuning::THICKNESS - bottom.max(0.0) - tilt;
        coefficients.y = coefficients.y.max(min_rise);

        Some(Self {
            centre,
            coefficients,
        })
    }

    fn rise_at(&self, position: Vec3) -> f32 {
        self.coefficients.dot(&plane_terms(self.centre, position))
    }
}

/// Returns what each coefficient of a [`RisePlane`] is multiplied by at a position.
fn plane_terms(centre: Vec3, position: Vec3) -> Vec3 {
    Vec3::new(position.x - centre.x, 1.0, position.z - centre.z)
}
