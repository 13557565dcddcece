//! Restores what gives an item its character, where following the skin would bend it.

use super::{
    anatomy::{Kind, PARTS, kind},
    field::Field,
    form::{Form, Near},
    shell::{Shell, ramp},
};
use crate::{
    geometry,
    math::{self, Quat, Vec3},
};
use fyrox::{core::algebra::Matrix3, fxhash::FxHashSet};

/// Cloth that is further from the skin than the first begins to stand off it, and at the second does so wholly.
const NEAR: f32 = 0.03;
const FAR: f32 = 0.06;

/// The small loose pieces, such as buttons and buckles.
pub(super) fn details(pattern: &Shell) -> Vec<Vec<usize>> {
    const LARGEST: f32 = 0.06;
    let (made, mut pieces) = (
        &pattern.points,
        geometry::pieces(pattern.points.len(), &pattern.triangles),
    );
    pieces.retain(|piece| {
        piece
            .iter()
            .all(|&point| (made[point] - made[piece[0]]).norm() < LARGEST)
    });
    pieces
}

/// Gives each piece the shape that it was made with, in its new place, turn and size.
pub(super) fn shapes(made: &[Vec3], pieces: &[Vec<usize>], points: &mut [Vec3]) {
    const LARGEST_GROWTH: f32 = 1.05;
    for piece in pieces {
        let middle =
            |all: &[Vec3]| piece.iter().map(|&own| all[own]).sum::<Vec3>() / piece.len() as f32;
        let (from, to) = (middle(made), middle(points));
        let spread: f32 = piece
            .iter()
            .map(|&own| (made[own] - from).norm_squared())
            .sum();
        let pairs = piece
            .iter()
            .map(|&own| (points[own] - to) * (made[own] - from).transpose());
        let moment = pairs.sum::<Matrix3<f32>>() / spread.max(1e-12);
        let turn = Quat::from_matrix_eps(&moment, 1e-4, 12, Quat::identity());
        let scale = (turn.to_rotation_matrix().matrix().transpose() * moment)
            .trace()
            .min(LARGEST_GROWTH);
        piece
            .iter()
            .for_each(|&own| points[own] = to + turn * (made[own] - from) * scale);
    }
}

/// The pieces that were set into the skin, as a false nose is, each with the share of it that is inside.
pub(super) fn set_in<'a>(pieces: &'a [Vec<usize>], made: &[Near]) -> Vec<(&'a [usize], f32)> {
    /// A piece with more of it in the skin than this was meant to be buried.
    const BURIED: f32 = 0.7;
    let sunk = |piece: &[usize]| {
        piece
            .iter()
            .filter(|&&own| made[own].clearance < 0.0)
            .count() as f32
    };
    let pieces = pieces
        .iter()
        .map(|piece| (&piece[..], sunk(piece) / piece.len() as f32));
    pieces
        .filter(|&(_, sunk)| sunk > 0.0 && sunk < BURIED)
        .collect()
}

/// Moves each of those straight in or out, until it lies about as deep as it did. Pushes would slide it off its place.
pub(super) fn seat(
    form: &Form,
    pieces: &[(&[usize], f32)],
    points: &mut [Vec3],
    outwards: &[Vec3],
) {
    /// A flat face takes in more of a piece than a nose does.
    const SHALLOWER: f32 = 0.4;
    const ROUNDS: usize = 3;
    for &(piece, sunk) in pieces.iter().flat_map(|piece| [piece; ROUNDS]) {
        let way = math::direction(piece.iter().map(|&own| outwards[own]).sum()).unwrap_or_default();
        let mut now: Vec<_> = piece
            .iter()
            .map(|&own| form.near(points[own], None).clearance)
            .collect();
        let depth = -math::percentile(&mut now, SHALLOWER * sunk).unwrap_or(0.0);
        piece.iter().for_each(|&own| points[own] += way * depth);
    }
}

/// What stands far off the skin, as a wing does, moves with the cloth that holds it and not with the skin.
pub(super) fn standing_off(
    field: &Field,
    pattern: &Shell,
    clearances: &[f32],
    points: &mut [Vec3],
) {
    const MOST_HOLDS: usize = 200;
    let near: Vec<_> = (0..points.len())
        .filter(|&own| clearances[own].abs() < NEAR)
        .collect();
    let holds = near.iter().step_by(near.len().div_ceil(MOST_HOLDS).max(1));
    let holds: Vec<_> = holds
        .map(|&own| [pattern.points[own], points[own]])
        .collect();
    for own in (0..points.len()).filter(|&own| clearances[own] > NEAR && !holds.is_empty()) {
        let (made, weights) = (pattern.points[own], &pattern.weights[own]);
        let (turn, mut sum, mut total) = (field.turn(weights), Vec3::zeros(), 0.0);
        for [from, to] in &holds {
            let weight = ((made - from).norm_squared() + NEAR * NEAR).powi(-3);
            (sum, total) = (sum + (to + turn * (made - from)) * weight, total + weight);
        }
        let wanted = field.place_by_extras(made, weights).unwrap_or(sum / total);
        points[own] = points[own].lerp(&wanted, ramp(clearances[own], NEAR, FAR));
    }
}

/// The points of each piece that is on one bone and mostly stands off, as a bag. The skin under it does not bend it.
pub(super) fn firm(pattern: &Shell, made: &[Near]) -> FxHashSet<usize> {
    let bone = |point: usize| pattern.weights[point].sole_bone();
    let is_firm = |piece: &Vec<usize>| {
        piece
            .iter()
            .all(|&own| bone(own).is_some() && bone(own) == bone(piece[0]))
            && 2 * piece
                .iter()
                .filter(|&&own| made[own].clearance > NEAR)
                .count()
                > piece.len()
    };
    geometry::pieces(made.len(), &pattern.triangles)
        .into_iter()
        .filter(is_firm)
        .flatten()
        .collect()
}

/// Slides cloth on a shin or a forearm back to where it was along the limb. A bulge pushes a hem up, and out of a boot.
pub(super) fn lengths(form: &Form, pattern: &Shell, points: &mut [Vec3]) {
    for limb in (0..PARTS).filter(|&part| matches!(kind(part), Kind::Shin | Kind::Forearm)) {
        let along = form.body.frame(limb) * Vec3::y();
        for ((at, made), parts) in points.iter_mut().zip(&pattern.points).zip(&pattern.parts) {
            *at += along * (made - *at).dot(&along) * parts.0[limb];
        }
    }
}

/// Makes each sole as flat as it is in `pattern`. It may tilt with the foot.
pub(super) fn soles(pattern: &Shell, points: &mut [Vec3]) {
    const THICK: f32 = 0.008;
    const UPPER: f32 = 0.04;
    /// Nothing higher than this is lifted, or the arch of a shoe would go back into a flat foot.
    const ARCH: f32 = 0.016;
    for foot in (0..PARTS).filter(|&part| kind(part) == Kind::Foot) {
        let shoe = || (0..pattern.points.len()).filter(|&own| pattern.parts[own].main() == foot);
        let lowest = shoe()
            .map(|own| pattern.points[own].y)
            .fold(f32::MAX, f32::min);
        let sole: Vec<_> = shoe()
            .filter(|&own| pattern.points[own].y < lowest + THICK)
            .collect();
        if lowest > THICK || sole.len() < 4 {
            continue;
        }
        // The plane that is nearest to how far its points have risen.
        let middle = sole.iter().map(|&own| points[own]).sum::<Vec3>() / sole.len() as f32;
        let row = |at: Vec3| Vec3::new(at.x - middle.x, 1.0, at.z - middle.z);
        let rise = |own: usize| points[own].y - pattern.points[own].y;
        let rows: Matrix3<f32> = sole
            .iter()
            .map(|&own| row(points[own]) * row(points[own]).transpose())
            .sum();
        let Some(inverse) = rows.try_inverse() else {
            continue;
        };
        let mut plane = inverse
            * sole
                .iter()
                .map(|&own| row(points[own]) * rise(own))
                .sum::<Vec3>();
        // A slight tilt comes from the pushes, and not from the foot.
        let tilt = ramp(plane.xz().norm(), 0.1, 0.2);
        (plane.x, plane.z) = (plane.x * tilt, plane.z * tilt);
        let mut above: Vec<_> = sole
            .iter()
            .map(|&own| rise(own) - plane.dot(&row(points[own])))
            .collect();
        plane.y += math::percentile(&mut above, 0.05).unwrap_or(0.0);
        // Lower than this, it would be seen to go through the floor.
        plane.y = plane.y.max(-THICK - lowest.max(0.0) - tilt);
        for own in shoe() {
            let (made, at) = (pattern.points[own].y, &mut points[own]);
            let lift = made + plane.dot(&row(*at)) - at.y;
            at.y += lift * ramp(made - lowest, if lift > 0.0 { ARCH } else { UPPER }, THICK);
        }
    }
}
