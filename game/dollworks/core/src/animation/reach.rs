//! Reaches a hand or a foot to a point, within the ranges of a human's joints.
//!
//! Directions are in "limb space", which turns with the bone that the limb hangs from: X is outward
//! from the body, Y is up and Z is ahead. So one range serves both sides.

use super::{limb::Limb, pose::Pose};
use crate::{
    math::{self, Quat, Vec3},
    rig::Role,
};

/// The middle of the directions in which an arm can point, in limb space.
const ARM_AXIS: Vec3 = Vec3::new(0.725, -0.1, 0.68);
/// How far from that an arm can point. It allows 60° behind the hip, and 65° across the chest.
const ARM_CONE_DEGREES: f32 = 115.0;
/// The middle of the directions in which a leg can point, in limb space.
const LEG_AXIS: Vec3 = Vec3::new(0.0, -0.8, 0.6);
/// How far a leg can point behind the body and ahead of it, from straight down.
const LEG_PITCH_DEGREES: [f32; 2] = [-45.0, 125.0];
/// How far a leg can point across the body and outward.
const LEG_SPREAD_DEGREES: [f32; 2] = [-30.0, 50.0];
/// How far an elbow or a knee bends from straight.
const MAX_BEND_DEGREES: f32 = 148.0;
/// How far an ankle turns to keep its foot pointing as it did.
const MAX_ANKLE_DEGREES: f32 = 35.0;
/// A limb that swings this far has lost all of its clip's pole, and has the natural one.
const FULL_SWING_DEGREES: f32 = 60.0;

/// Does the work of [`Pose::reach`].
pub(super) fn reach(pose: &mut Pose, end: usize, point: Vec3) -> Result<(), String> {
    let rig = pose.rig();
    let name = &rig.bones[end].name;
    let no_limb = || format!("\"{name}\" is no hand or foot of a humanoid, so it cannot reach.");
    let role = rig.humanoid.role(end).ok_or_else(no_limb)?;
    let stance = rig.humanoid.stance(rig).ok_or_else(no_limb)?;
    let limb = Limb::ending_in(rig, role, stance * Vec3::z()).ok_or_else(no_limb)?;
    if !math::is_finite(&point) {
        return Err(format!(
            "\"{name}\" is to reach a point that is not a number. Check how that is worked out."
        ));
    }

    let trunk = if role.is_hand() {
        rig.humanoid.spine().last().copied()
    } else {
        rig.humanoid.bone(Role::Hips)
    };
    let trunk = trunk.ok_or_else(no_limb)?;
    let trunk_from_bind = pose.world(trunk) * math::inverse(&rig.bones[trunk].bind);
    let trunk_axes = math::rotation(&(trunk_from_bind * stance.to_homogeneous()));
    let is_left = matches!(role, Role::LeftHand | Role::LeftFoot);
    let mirror = Vec3::new(if is_left { 1.0 } else { -1.0 }, 1.0, 1.0);
    let to_world = |vector: Vec3| trunk_axes * vector.component_mul(&mirror);

    let joints = limb.joints(pose);
    let wanted = (trunk_axes.inverse() * (point - joints.base)).component_mul(&mirror);
    let (direction, pole) = if role.is_hand() {
        let direction = within_arm_range(wanted);
        (direction, math::arc(ARM_AXIS, direction) * -Vec3::y())
    } else {
        let direction = within_leg_range(wanted);
        (direction, math::arc(LEG_AXIS, direction) * Vec3::z())
    };

    // By the law of cosines.
    let (upper, lower) = (joints.upper_length(), joints.lower_length());
    let min_distance =
        (upper * upper + lower * lower + 2.0 * upper * lower * MAX_BEND_DEGREES.to_radians().cos())
            .sqrt();
    let target =
        joints.base + to_world(direction) * wanted.norm().max(min_distance).min(upper + lower);

    let foot_rotation = math::rotation(&pose.world(end));
    let swing_degrees = (joints.end - joints.base)
        .angle(&to_world(direction))
        .to_degrees();
    let pole_weight = math::smoothstep((swing_degrees / FULL_SWING_DEGREES).min(1.0));
    limb.swing(pose, target, to_world(pole), pole_weight);
    limb.bend(pose, target);
    if !role.is_hand() {
        let back_to_level = foot_rotation * math::rotation(&pose.world(end)).inverse();
        let ankle_turn =
            (back_to_level.scaled_axis()).cap_magnitude(MAX_ANKLE_DEGREES.to_radians());
        pose.turn(end, Quat::new(ankle_turn));
    }
    Ok(())
}

/// The unit direction nearest to `wanted` in which an arm can point.
fn within_arm_range(wanted: Vec3) -> Vec3 {
    let swing = math::arc(ARM_AXIS, wanted).scaled_axis();
    Quat::new(swing.cap_magnitude(ARM_CONE_DEGREES.to_radians())) * ARM_AXIS.normalize()
}

/// The unit direction nearest to `wanted` in which a leg can point.
fn within_leg_range(wanted: Vec3) -> Vec3 {
    let clamp =
        |radians: f32, [min, max]: [f32; 2]| radians.clamp(min.to_radians(), max.to_radians());
    let pitch = clamp(wanted.z.atan2(-wanted.y), LEG_PITCH_DEGREES);
    let spread = clamp(wanted.x.atan2(wanted.yz().norm()), LEG_SPREAD_DEGREES);
    Vec3::new(
        spread.sin(),
        -spread.cos() * pitch.cos(),
        spread.cos() * pitch.sin(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{self, assert_near, mixamo};
    use rand::{Rng, SeedableRng, rngs::StdRng};

    /// The sample skeleton, after one of its limbs has reached for a point.
    fn reaching(end: &str, point: Vec3) -> Pose {
        let mut pose = Pose::at_rest(samples::rig(&mixamo()));
        pose.reach(pose.find(end).unwrap(), point).unwrap();
        pose
    }

    fn position(pose: &Pose, bone: &str) -> Vec3 {
        pose.position(pose.find(bone).unwrap())
    }

    #[test]
    fn a_hand_or_a_foot_gets_to_a_point_with_its_middle_joint_on_the_natural_side() {
        let ahead = Vec3::new(-0.1, 1.45, 0.4);
        let pose = reaching("RightHand", ahead);
        assert_near(position(&pose, "RightHand"), ahead, 1e-4);
        assert!(position(&pose, "RightForeArm").y < 1.35);

        let on_step = Vec3::new(0.1, 0.45, 0.3);
        let pose = reaching("LeftFoot", on_step);
        assert_near(position(&pose, "LeftFoot"), on_step, 1e-4);
        assert!(position(&pose, "LeftLeg").z > 0.35);
    }

    #[test]
    fn no_point_takes_a_joint_past_its_range_or_stretches_a_bone() {
        let mut random = StdRng::seed_from_u64(3);
        for _ in 0..300 {
            let offset = Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0_f32).powi(3));

            let pose = reaching("LeftHand", Vec3::new(0.2, 1.45, 0.0) + offset);
            let [shoulder, elbow, wrist] =
                ["LeftArm", "LeftForeArm", "LeftHand"].map(|bone| position(&pose, bone));
            assert!(((wrist - elbow).norm() - 0.25).abs() < 1e-4);
            assert!((elbow - shoulder).angle(&(wrist - elbow)).to_degrees() < 150.0);
            let arm = (wrist - shoulder).normalize();
            assert!(arm.x > -0.95 && arm.z > -0.96, "{arm:?}");

            let pose = reaching("RightFoot", Vec3::new(-0.1, 0.95, 0.0) + offset);
            let leg = (position(&pose, "RightFoot") - position(&pose, "RightUpLeg")).normalize();
            assert!(
                leg.x < 0.51 && leg.x > -0.77 && leg.y < 0.58 && leg.z > -0.71,
                "{leg:?}"
            );
        }
    }

    #[test]
    fn only_a_hand_or_a_foot_reaches_and_only_for_a_real_point() {
        let mut pose = Pose::at_rest(samples::rig(&mixamo()));
        let mut broken = pose.clone();
        broken.turn(
            broken.find("Spine").unwrap(),
            Quat::new(Vec3::x() * f32::NAN),
        );
        // The caller reports such a bone, and puts it back.
        assert_eq!(
            broken.reach(broken.find("LeftHand").unwrap(), Vec3::x()),
            Ok(())
        );

        let [head, hand] = ["Head", "LeftHand"].map(|bone| pose.find(bone).unwrap());
        assert!(
            pose.reach(head, Vec3::x())
                .unwrap_err()
                .contains("no hand or foot")
        );
        assert!(
            pose.reach(hand, Vec3::x() * f32::NAN)
                .unwrap_err()
                .contains("not a number")
        );
    }
}
