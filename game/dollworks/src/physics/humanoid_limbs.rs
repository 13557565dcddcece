//! Fits a list of limbs to a humanoid.
//!
//! Masses are de Leva's shares of an adult's body, but for the feet: at their true 1.4% the physics
//! lets the body's weight press them into the floor. Ranges are narrower than a living joint's, since a
//! limp body that uses all of them looks broken.

use super::limb::{JointKind, Limb};
use crate::{
    math::{self, Vec3},
    rig::{Rig, Role},
};
use std::ops::Range;

/// Joints and masses, parents first. The capsules are left to be fitted to the skin. `None` for what is no humanoid.
pub(super) fn humanoid_limbs(rig: &Rig) -> Option<Vec<Limb>> {
    let humanoid = &rig.humanoid;
    let stance = humanoid.stance(rig).filter(|_| humanoid.is_complete())?;
    let [left, up, ahead] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| stance * axis);
    let bone = |role| humanoid.bone(role);
    // Two bones can share a name, but not a role.
    let name = |bone: usize| {
        let name = &rig.bones[bone].name;
        let role = humanoid.role(bone).filter(|_| rig.find(name) != Ok(bone));
        role.map_or_else(
            || name.clone(),
            |role| {
                if humanoid.bone(role) == Some(bone) {
                    role.to_string()
                } else {
                    name.clone()
                }
            },
        )
    };
    let limb = |bone, parent: Option<usize>, mass, axis: Vec3| Limb {
        parent: parent.map(name).unwrap_or_default(),
        mass,
        axis: math::direction(axis).unwrap_or(up),
        bend_toward: ahead,
        ..Limb::on(&name(bone))
    };

    let spine = humanoid.spine();
    let (hips, belly, chest) = (bone(Role::Hips)?, spine[0], spine[spine.len() / 2]);
    let mut limbs = vec![limb(hips, None, 11.2, up)];
    let bends = |limb, times: f32| Limb {
        bend: -12.0 * times..28.0 * times,
        lean: around(0.0, 16.0 * times),
        twist: around(0.0, 18.0 * times),
        ..limb
    };
    if belly == chest {
        limbs.push(bends(limb(chest, Some(hips), 32.3, up), 1.5));
    } else {
        limbs.extend([
            bends(limb(belly, Some(hips), 16.3, up), 1.0),
            bends(limb(chest, Some(belly), 16.0, up), 1.0),
        ]);
    }
    let head = limb(bone(Role::Head)?, Some(chest), 6.9, up);
    limbs.push(Limb {
        bend: -35.0..40.0,
        lean: around(0.0, 28.0),
        twist: around(0.0, 50.0),
        ..head
    });

    let line = |from, to| rig.bind_position(to) - rig.bind_position(from);
    for (side, outwards) in [left, -left].into_iter().enumerate() {
        let ([_, arm, forearm, hand], [thigh, shin, foot, _]) =
            (Role::ARMS[side].map(bone), Role::LEGS[side].map(bone));
        let (arm, forearm, thigh, shin, foot) = (arm?, forearm?, thigh?, shin?, foot?);
        let wrist = hand
            .map(|hand| rig.bind_position(hand))
            .or_else(|| rig.skin_end(forearm));
        let to_wrist = wrist.map_or(line(arm, forearm), |wrist| {
            wrist - rig.bind_position(forearm)
        });
        limbs.extend([
            ball(
                limb(arm, Some(chest), 2.7, line(arm, forearm)),
                outwards * 0.8 - up * 0.4 + ahead * 0.4,
                [65.0, 70.0, 50.0],
            ),
            hinge(
                limb(forearm, Some(arm), 2.2, to_wrist),
                line(arm, forearm),
                ahead,
                135.0,
            ),
            ball(
                limb(thigh, Some(hips), 14.2, line(thigh, shin)),
                outwards * 0.2 - up * 0.85 + ahead * 0.5,
                [52.0, 25.0, 30.0],
            ),
            hinge(
                limb(shin, Some(thigh), 4.3, line(shin, foot)),
                line(thigh, shin),
                -ahead,
                125.0,
            ),
            Limb {
                bend: -40.0..20.0,
                lean: around(0.0, 15.0),
                ..limb(foot, Some(shin), 2.5, -up)
            },
        ]);
    }
    Some(limbs)
}

fn around(middle: f32, half: f32) -> Range<f32> {
    middle - half..middle + half
}

/// The range is centred on a direction of the body, so it is the same from an A-pose or a T-pose.
fn ball(limb: Limb, middle: Vec3, [bend, lean, twist]: [f32; 3]) -> Limb {
    let frame = math::frame(limb.axis, limb.bend_toward);
    let to_middle = (frame.inverse() * math::arc(limb.axis, middle).scaled_axis())
        .map(|angle| angle.to_degrees().clamp(-100.0, 100.0));
    Limb {
        bend: around(to_middle.x, bend),
        lean: around(to_middle.z, lean),
        twist: around(0.0, twist),
        ..limb
    }
}

/// The range starts where the limb is in line with the one `above`, however bent it was modelled.
fn hinge(limb: Limb, above: Vec3, toward: Vec3, most: f32) -> Limb {
    // Limits give a little under load, so the stop comes just short of straight.
    const SHORT_OF_STRAIGHT: f32 = 4.0;
    // A limb that was modelled well bent shows its own plane.
    let above = math::direction(above).unwrap_or(limb.axis);
    let own = (limb.axis * limb.axis.dot(&above) - above)
        .try_normalize(0.35)
        .filter(|own| own.dot(&toward) > -0.2);
    let bend_toward = own.unwrap_or(toward);
    let above = math::frame(limb.axis, bend_toward).inverse() * above;
    let straight = above.z.atan2(above.y).to_degrees().min(180.0 - most);
    Limb {
        joint: JointKind::Hinge,
        bend_toward,
        bend: (straight + SHORT_OF_STRAIGHT)..straight + most,
        ..limb
    }
}
