//! The capsule with which a hand or a foot strikes: that of the bare limb, or one fitted to a weapon.

use super::capsule::Capsule;
use crate::{
    animation::HumanoidMetrics,
    math::{self, Mat4, Vec3},
    rig::{InHand, Role},
};

/// The radius of a bare limb, as a fraction of the body's height.
const LIMB_RADIUS: f32 = 0.03;
/// A fist or a foot reaches this far past its joint, as a fraction of the forearm or the shin.
const REACH_PAST_JOINT: f32 = 0.3;
/// The least radius of a weapon, as a fraction of the body's height.
const MIN_WEAPON_RADIUS: f32 = 0.015;
/// The greatest, as a fraction of the weapon's length. A guard or a pommel has many vertices, and is wide.
const MAX_WEAPON_RADIUS: f32 = 0.15;

/// A capsule that follows one bone.
#[derive(Clone, Copy)]
pub struct StrikingShape {
    /// The hand or the foot that it strikes with.
    pub limb: Role,
    /// The bone that it follows.
    pub bone: usize,
    /// In the space of that bone. Its second end is the far one.
    pub capsule: Capsule,
}

impl StrikingShape {
    /// The forearm with the fist, or the shin with the foot. `limb` is the role of the hand or the foot.
    pub fn bare(metrics: &HumanoidMetrics, limb: Role) -> Option<Self> {
        let rig = &metrics.rig;
        let long_bone = match limb {
            Role::LeftHand => Role::LeftForearm,
            Role::RightHand => Role::RightForearm,
            Role::LeftFoot => Role::LeftShin,
            Role::RightFoot => Role::RightShin,
            _ => return None,
        };
        let bone = rig.humanoid.bone(long_bone)?;
        let model_to_bone = math::inverse(&rig.bones[bone].bind);
        let joint = math::point(&model_to_bone, rig.bind_position(rig.humanoid.bone(limb)?));
        Some(Self {
            limb,
            bone,
            capsule: Capsule {
                ends: [Vec3::zeros(), joint * (1.0 + REACH_PAST_JOINT)],
                radius: LIMB_RADIUS * height_in(metrics, &model_to_bone),
            },
        })
    }

    /// The capsule that a designer has set for an item, if any.
    pub fn as_set(metrics: &HumanoidMetrics, item: &InHand) -> Option<Self> {
        let set = item.striking_shape?;
        let capsule = Capsule {
            ends: [set.from, set.to],
            radius: set.radius,
        };
        Some(Self {
            limb: item.hand,
            bone: metrics.rig.humanoid.bone(item.hand)?,
            capsule: capsule.transformed(&item.grip_to_bone),
        })
    }

    /// A capsule from the wrist to the far end of what a hand holds. The `vertices` of that are in the
    /// hand's space. `None` if there are none.
    pub fn of_weapon(metrics: &HumanoidMetrics, hand: Role, vertices: &[Vec3]) -> Option<Self> {
        let bone = metrics.rig.humanoid.bone(hand)?;
        let tip = *vertices
            .iter()
            .max_by(|a, b| a.norm().total_cmp(&b.norm()))?;
        let along = math::direction(tip)?;

        let mut widths: Vec<f32> = vertices
            .iter()
            .filter(|vertex| vertex.dot(&along) > tip.norm() / 2.0)
            .map(|&vertex| math::perpendicular_part(vertex, along).norm())
            .collect();
        let model_to_bone = math::inverse(&metrics.rig.bones[bone].bind);
        let radius = math::percentile(&mut widths, 0.5)?
            .min(MAX_WEAPON_RADIUS * tip.norm())
            .max(MIN_WEAPON_RADIUS * height_in(metrics, &model_to_bone));
        Some(Self {
            limb: hand,
            bone,
            capsule: Capsule {
                ends: [Vec3::zeros(), tip - along * radius],
                radius,
            },
        })
    }
}

/// The body's height in the units of a bone.
fn height_in(metrics: &HumanoidMetrics, model_to_bone: &Mat4) -> f32 {
    metrics.height * math::scale(model_to_bone)
}
