//! The passes for small, unconnected pieces, such as buttons, which must not bend with the cloth.
//!
//! The *pattern* is the item as it was made, on the body that it was made for, and has the same
//! point indices as the cloth. An *embedded* piece is one that its maker set partly into the skin,
//! as a false nose is. A *clearance* is a signed distance from the skin, which is negative inside
//! the body. The cloth's `form` is the wearer's skin. A piece is a list of point indices.

use crate::{
    math::{self, Quat, Vec3},
    tailor::{
        cloth::Cloth,
        pattern::{EmbeddedPiece, Pattern},
        tuning::small_pieces as tuning,
    },
};
use nalgebra::Matrix3;

/// Gives each piece the shape that it has in the pattern, at its new position, rotation and size.
pub fn restore_small_pieces(cloth: &mut Cloth, pattern: &Pattern, pieces: &[Vec<usize>]) {
    for piece in pieces {
        match_shape(piece, &pattern.mesh.points, &mut cloth.mesh.points);
    }
}

/// Shape matching: replaces a piece's points with the translated, rotated and uniformly scaled copy
/// of the originals that fits them best by least squares.
fn match_shape(piece: &[usize], originals: &[Vec3], points: &mut [Vec3]) {
    /// The least divisor, for a piece that is a single point.
    const MIN_SPREAD: f32 = 1e-12;

    let old_centre = centroid(piece, originals);
    let new_centre = centroid(piece, points);
    let spread: f32 = piece
        .iter()
        .map(|&point| (originals[point] - old_centre).norm_squared())
        .sum();
    let outer_products = piece
        .iter()
        .map(|&point| (points[point] - new_centre) * (originals[point] - old_centre).transpose());
    let covariance = outer_products.sum::<Matrix3<f32>>() / spread.max(MIN_SPREAD);

    let rotation = Quat::from_matrix_eps(
        &covariance,
        tuning::ROTATION_TOLERANCE,
        tuning::MAX_ROTATION_ITERATIONS,
        Quat::identity(),
    );
    let scale = (rotation.to_rotation_matrix().matrix().transpose() * covariance)
        .trace()
        .min(tuning::MAX_SCALE);

    for &point in piece {
        points[point] = new_centre + rotation * (originals[point] - old_centre) * scale;
    }
}

fn centroid(piece: &[usize], points: &[Vec3]) -> Vec3 {
    piece.iter().map(|&point| points[point]).sum::<Vec3>() / piece.len() as f32
}

/// Moves each embedded piece straight in or out, until it is set into the skin again, somewhat less
/// deeply than it was made.
pub fn reseat_embedded_pieces(cloth: &mut Cloth, pieces: &[EmbeddedPiece<'_>]) {
    for piece in pieces {
        let outward_sum: Vec3 = piece
            .points
            .iter()
            .map(|&point| cloth.outward_directions[point])
            .sum();
        let outward = math::direction(outward_sum).unwrap_or_default();
        let wanted_inside = tuning::RESEAT_FACTOR * piece.inside_fraction;

        for _ in 0..tuning::RESEAT_ROUNDS {
            let mut clearances: Vec<f32> = piece
                .points
                .iter()
                .map(|&point| cloth.form.clearance(cloth.mesh.points[point]))
                .collect();

            // With the point at this percentile on the skin, the wanted fraction is inside.
            let depth = -math::percentile(&mut clearances, wanted_inside).unwrap_or(0.0);
            for &point in piece.points {
                cloth.mesh.points[point] += outward * depth;
            }
        }
    }
}
