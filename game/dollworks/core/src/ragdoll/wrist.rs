//! Turns a limp hand about its wrist, so that what it holds lies on the ground and not in it.

use crate::math::{self, Quat, Vec3};

/// How many rotations are tried, each of which lifts the deepest point of the one before.
/// Lifting one end of a staff lowers the other.
const ROUNDS: usize = 12;

/// Returns those of a shape's points that reach furthest along 26 evenly spread directions. They
/// are enough to tell how deep the shape is in a plane.
pub fn outline(points: &[Vec3]) -> Vec<Vec3> {
    let mut outline = Vec::new();
    // The directions lead to the corners, edges and faces of a cube.
    for x in [-1.0, 0.0, 1.0] {
        for y in [-1.0, 0.0, 1.0] {
            for z in [-1.0, 0.0, 1.0] {
                let direction = Vec3::new(x, y, z);
                if direction == Vec3::zeros() {
                    continue;
                }
                let reach = |point: &Vec3| point.dot(&direction);
                let furthest = points.iter().max_by(|a, b| reach(a).total_cmp(&reach(b)));
                if let Some(point) = furthest
                    && !outline.contains(point)
                {
                    outline.push(*point);
                }
            }
        }
    }
    outline
}

/// Returns a rotation about the wrist that takes a shape out of a plane, or as far out as it can.
///
/// `from_wrist` has the offset of each point of the shape from the wrist. The wrist is
/// `wrist_height` above the plane, which has the unit `normal`.
pub fn turn_out_of_plane(from_wrist: &[Vec3], normal: Vec3, wrist_height: f32) -> Quat {
    let mut turn = Quat::identity();
    let mut best_turn = turn;
    let mut best_depth = f32::INFINITY;
    for _ in 0..ROUNDS {
        let turned = from_wrist.iter().map(|point| turn * point);
        let Some(deepest) = turned.min_by(|a, b| a.dot(&normal).total_cmp(&b.dot(&normal))) else {
            break;
        };
        let depth = -wrist_height - deepest.dot(&normal);
        if depth < best_depth {
            best_depth = depth;
            best_turn = turn;
        }
        if depth <= 0.0 {
            break;
        }

        // Swing the point up round the wrist, until it is in the plane.
        let along_plane = math::direction(math::perpendicular_part(deepest, normal))
            .unwrap_or_else(|| math::perpendicular(normal));
        let distance_along = (deepest.norm_squared() - wrist_height.powi(2))
            .max(0.0)
            .sqrt();
        let in_plane = along_plane * distance_along - normal * wrist_height;
        turn = math::arc(deepest, in_plane) * turn;
    }
    best_turn
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_staff_that_is_held_in_the_middle_ends_with_both_tips_above_the_ground() {
        let tip = Vec3::new(0.2, -0.9, 0.1);
        let staff = outline(&[tip, tip * 0.5, -tip]);
        assert_eq!(staff.len(), 2);

        let turn = turn_out_of_plane(&staff, Vec3::y(), 0.05);

        assert!(staff.iter().all(|point| (turn * point).y > -0.051));
    }

    #[test]
    fn a_sword_that_is_clear_of_the_ground_is_not_turned() {
        let turn = turn_out_of_plane(&[Vec3::new(0.8, -0.3, 0.0)], Vec3::y(), 0.5);
        assert_eq!(turn, Quat::identity());
    }
}
