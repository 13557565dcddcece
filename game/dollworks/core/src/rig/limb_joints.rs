//! Finds where the skin shows a humanoid's knees, elbows and ankles to be.
//!
//! An automatic rigger may put a knee beside its leg, or an ankle in the toes. The bones then look bent while the skin
//! is straight, and a clip that lines the bones up would bend the skin the other way.

use super::{bones::Rig, role::Role};
use crate::math::{self, Quat, Vec3};

/// How far a limb's cross-section reaches above and below the joint, as a fraction of the limb.
const SECTION_REACH: f32 = 0.08;
/// A coarse mesh's cross-section is widened until it has this many vertices.
const MIN_SECTION_VERTICES: usize = 12;
/// A joint is beside its limb if it is this far out from the middle, where 1 is at the skin. Riggers
/// do put a knee well forward on purpose.
const MAX_OFF_CENTRE: f32 = 0.75;

/// Each bone's position in the bind pose, but with a knee or an elbow that is beside its limb moved
/// to the limb's middle, and an ankle that is in the toes moved under its knee.
pub fn as_skin_shows(rig: &Rig) -> Vec<Vec3> {
    let mut positions: Vec<Vec3> = (0..rig.bones.len())
        .map(|bone| rig.bind_position(bone))
        .collect();
    let vertices = rig.bind_vertices();
    let roles: Vec<Option<Role>> = (0..rig.bones.len())
        .map(|bone| rig.nearest_role(bone))
        .collect();

    for [upper, lower, tip] in limbs() {
        let [Some(start), Some(middle), Some(end)] =
            [upper, lower, tip].map(|role| rig.humanoid.bone(role))
        else {
            continue;
        };
        let skin = vertices
            .iter()
            .filter(|&&(bone, _)| roles[bone] == Some(upper) || roles[bone] == Some(lower))
            .map(|&(_, position)| position);
        let joints = [start, middle, end].map(|bone| positions[bone]);

        if Role::LEGS.as_flattened().contains(&upper)
            && let Some(ankle) = rig
                .humanoid
                .stance(rig)
                .and_then(|stance| ankle_under_knee(joints, stance))
        {
            positions[end] = ankle;
        } else if let Some(centre) = centre_beside_joint(joints, skin.collect()) {
            positions[middle] = centre;
        }
    }
    positions
}

/// The roles of the three joints of each arm and each leg, from the trunk outwards.
pub fn limbs() -> impl Iterator<Item = [Role; 3]> {
    let arms = Role::ARMS.map(|[_, upper_arm, forearm, hand]| [upper_arm, forearm, hand]);
    let legs = Role::LEGS.map(|[thigh, shin, foot, _]| [thigh, shin, foot]);
    arms.into_iter().chain(legs)
}

/// Where the ankle of a standing leg belongs, if its shin bone runs along the foot. `stance` takes Y
/// to the body's up, and Z to its front.
fn ankle_under_knee([hip, knee, ankle]: [Vec3; 3], stance: Quat) -> Option<Vec3> {
    /// A thigh stands if it is within this of straight down, in radians.
    const MAX_THIGH_LEAN: f32 = 0.45;
    /// A shin is level if it is further than this from straight down, in radians.
    const MIN_SHIN_LEAN: f32 = 1.0;
    /// The least length that a shin keeps, as a fraction of the thigh's, so that it has a direction.
    const MIN_SHIN_LENGTH: f32 = 0.05;

    let (thigh, shin) = (knee - hip, ankle - knee);
    let up = stance * Vec3::y();
    // The level shin of a kneeling body, or of a beast's leg, points backwards.
    let points_ahead = shin.dot(&(stance * Vec3::z())) > 0.0;
    let is_foot =
        thigh.angle(&-up) < MAX_THIGH_LEAN && shin.angle(&-up) > MIN_SHIN_LEAN && points_ahead;
    let drop = (-shin.dot(&up)).max(MIN_SHIN_LENGTH * thigh.norm());
    is_foot.then(|| knee - up * drop)
}

/// The middle of a limb's skin at its middle joint. `None` if that joint is in the limb.
fn centre_beside_joint([start, joint, end]: [Vec3; 3], mut skin: Vec<Vec3>) -> Option<Vec3> {
    let axis = math::direction(end - start)?;
    let distance_along = |point: &Vec3| (point - joint).dot(&axis).abs();
    skin.sort_by(|a, b| distance_along(a).total_cmp(&distance_along(b)));
    let reach = SECTION_REACH * (end - start).norm();
    let count = skin.partition_point(|point| distance_along(point) < reach);
    let section = skin.get(..count.max(MIN_SECTION_VERTICES))?;

    // The section is measured along the direction in which the joint sticks out of the straight limb.
    let bend = math::perpendicular_part(joint - start, axis);
    let outward = math::direction(bend)?;
    let offsets = section.iter().map(|point| (point - start).dot(&outward));
    let nearest = offsets.clone().fold(f32::MAX, f32::min);
    let furthest = offsets.fold(f32::MIN, f32::max);
    let centre = (nearest + furthest) / 2.0;
    let radius = (furthest - nearest) / 2.0;

    // Skin that is further from straight than the joint is a wide sleeve or a skirt.
    let is_skin_straighter = centre.abs() < bend.norm() / 2.0;
    let off_centre = bend.norm() - centre;
    (is_skin_straighter && off_centre > MAX_OFF_CENTRE * radius)
        .then(|| joint - outward * off_centre)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result for a straight, upright leg with a radius of 5 cm, whose knee is `ahead` of its
    /// middle. `skin_ahead` moves all of its skin.
    fn knee_of_leg(ahead: f32, skin_ahead: f32) -> Option<Vec3> {
        let mut skin = Vec::new();
        for ring in 0..=20 {
            for side in [Vec3::x(), Vec3::z(), -Vec3::x(), -Vec3::z()] {
                skin.push(Vec3::new(0.0, ring as f32 * 0.04, skin_ahead) + side * 0.05);
            }
        }
        centre_beside_joint(
            [Vec3::y() * 0.8, Vec3::new(0.0, 0.4, ahead), Vec3::zeros()],
            skin,
        )
    }

    #[test]
    fn a_knee_outside_a_straight_leg_goes_to_its_middle() {
        for ahead in [0.12, 0.05, -0.12] {
            assert!((knee_of_leg(ahead, 0.0).unwrap() - Vec3::y() * 0.4).norm() < 1e-5);
        }
    }

    #[test]
    fn an_ankle_in_the_toes_goes_under_its_knee() {
        let ankle = |x, y, z| {
            ankle_under_knee(
                [Vec3::y() * 0.6, Vec3::y() * 0.2, Vec3::new(x, y, z)],
                Quat::identity(),
            )
        };
        assert_eq!(ankle(0.0, 0.1, 0.25), Some(Vec3::y() * 0.1));
        assert_eq!(ankle(0.0, 0.0, 0.05), None);
        assert_eq!(ankle(0.0, 0.1, -0.25), None);
    }

    #[test]
    fn a_knee_in_its_leg_stays_and_so_does_one_whose_skin_is_bent_too() {
        assert_eq!(knee_of_leg(0.03, 0.0), None);
        assert_eq!(knee_of_leg(0.12, 0.11), None);
        assert_eq!(knee_of_leg(0.01, -0.2), None);
    }
}
