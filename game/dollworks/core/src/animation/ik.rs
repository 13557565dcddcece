//! Two-bone inverse kinematics, for arms and legs.

use crate::simd::Vector;

/// A limb of two bones that is to reach along a line from its first joint.
pub struct TwoBone {
    /// The length of the bone at the first joint, such as a thigh.
    pub upper_bone_length: f32,
    /// The length of the other bone.
    pub lower_bone_length: f32,
    /// The unit direction from the first joint to the target.
    pub direction: Vector,
    /// How far off the target is.
    pub distance: f32,
    /// The limb stretches no further than this. It is at most the sum of the two lengths.
    pub max_reach: f32,
    /// The limb stops this far short of being fully folded, where it would have no direction.
    pub fold_margin: f32,
    /// The unit direction in which the middle joint sticks out, square to `direction`.
    pub bend_direction: Vector,
}

/// Where a limb's joints go, as offsets from its first joint.
pub struct TwoBoneSolution {
    /// The knee or the elbow.
    pub middle_joint: Vector,
    /// The ankle or the wrist. It falls short of a target that is out of reach.
    pub end_joint: Vector,
}

impl TwoBone {
    /// Bends the limb so that its end is as near to the target as it can be.
    #[inline]
    pub fn solve(&self) -> TwoBoneSolution {
        let min_reach = (self.upper_bone_length - self.lower_bone_length).abs() + self.fold_margin;
        let reach = self.distance.min(self.max_reach).max(min_reach);
        // By the law of cosines.
        let forward = (reach * reach + self.upper_bone_length * self.upper_bone_length
            - self.lower_bone_length * self.lower_bone_length)
            / (2.0 * reach);
        let sideways = (self.upper_bone_length * self.upper_bone_length - forward * forward)
            .max(0.0)
            .sqrt();
        TwoBoneSolution {
            middle_joint: self.direction * forward + self.bend_direction * sideways,
            end_joint: self.direction * reach,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reach_for(distance: f32) -> TwoBoneSolution {
        TwoBone {
            upper_bone_length: 4.0,
            lower_bone_length: 3.0,
            direction: -Vector::Y,
            distance,
            max_reach: 7.0,
            fold_margin: 0.01,
            bend_direction: Vector::Z,
        }
        .solve()
    }

    #[test]
    fn the_knee_sticks_out_toward_the_pole() {
        // The bones and the reach make a 3-4-5 right triangle, so the knee is 4 * 4 / 5 along the
        // reach and 4 * 3 / 5 out from it.
        let TwoBoneSolution {
            middle_joint,
            end_joint,
        } = reach_for(5.0);
        assert!(
            middle_joint.abs_diff_eq(Vector::new(0.0, -3.2, 2.4), 1e-5),
            "{middle_joint}"
        );
        assert_eq!(end_joint, Vector::new(0.0, -5.0, 0.0));
    }

    #[test]
    fn bones_keep_their_lengths_for_a_target_that_is_too_near_or_too_far() {
        for distance in [0.0, 0.5, 2.0, 7.0, 100.0] {
            let TwoBoneSolution {
                middle_joint,
                end_joint,
            } = reach_for(distance);
            assert!((middle_joint.length() - 4.0).abs() < 1e-3, "{distance}");
            assert!(
                (middle_joint.distance(end_joint) - 3.0).abs() < 1e-3,
                "{distance}"
            );
        }
    }
}
