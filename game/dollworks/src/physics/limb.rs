//! One rigid piece of a ragdoll, as a designer sees it.

use crate::math::Vec3;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use std::ops::Range;
use strum_macros::{AsRefStr, EnumString, VariantNames};

// Saved by position: only append.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Visit,
    Reflect,
    TypeUuidProvider,
    AsRefStr,
    EnumString,
    VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a201")]
#[non_exhaustive]
pub enum JointKind {
    /// Bends, leans and twists, like a hip.
    #[default]
    Ball,
    /// Only bends, like a knee.
    Hinge,
}

/// Offsets and directions are along the model's axes, in its bind pose. Angles count from that pose.
#[derive(Clone, Debug, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a202")]
#[visit(optional)]
pub struct Limb {
    /// The bone that this limb moves: a name, or a role such as LeftShin.
    pub bone: String,
    /// The bone of the limb that this one is joined to. Empty takes the nearest limb above it in the skeleton.
    pub parent: String,
    /// The radius of the limb's capsule, in metres. 0 fits the whole capsule to the skin.
    #[reflect(min_value = 0.0, step = 0.01)]
    pub radius: f32,
    /// The centre of one end of the capsule, in metres from the bone.
    #[reflect(step = 0.01)]
    pub from: Vec3,
    /// The centre of the other end, in metres from the bone.
    #[reflect(step = 0.01)]
    pub to: Vec3,
    /// In kilograms. All limbs are scaled together to add up to the controller's Mass.
    #[reflect(min_value = 0.001, step = 0.1)]
    pub mass: f32,
    /// How it is joined to its parent.
    pub joint: JointKind,
    /// The direction in which the limb points from its joint. Zero points it at its child bones.
    #[reflect(step = 0.1)]
    pub axis: Vec3,
    /// The direction in which its tip moves on a positive bend.
    #[reflect(step = 0.1)]
    pub bend_toward: Vec3,
    /// How far it bends, in degrees.
    #[reflect(min_value = -180.0, max_value = 180.0, step = 1.0)]
    pub bend: Range<f32>,
    /// How far it leans sideways, in degrees. Not for a hinge.
    #[reflect(min_value = -180.0, max_value = 180.0, step = 1.0)]
    pub lean: Range<f32>,
    /// How far it twists about its axis, in degrees. Not for a hinge.
    #[reflect(min_value = -180.0, max_value = 180.0, step = 1.0)]
    pub twist: Range<f32>,
}

impl Default for Limb {
    fn default() -> Self {
        Self {
            bone: String::new(),
            parent: String::new(),
            radius: 0.0,
            from: Vec3::zeros(),
            to: Vec3::zeros(),
            mass: 5.0,
            joint: JointKind::Ball,
            axis: Vec3::zeros(),
            bend_toward: Vec3::z(),
            bend: -35.0..35.0,
            lean: -20.0..20.0,
            twist: -15.0..15.0,
        }
    }
}

impl Limb {
    /// A ball-jointed limb whose capsule is fitted to the skin.
    pub fn on(bone: &str) -> Self {
        Self {
            bone: bone.into(),
            ..Self::default()
        }
    }

    /// The first field that cannot work, and what it should be.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let finite = |vectors: &[Vec3]| vectors.iter().all(crate::math::is_finite);
        let angles = |range: &Range<f32>| {
            -180.0 <= range.start && range.start <= range.end && range.end <= 180.0
        };
        let checks = [
            (
                self.mass.is_finite() && self.mass > 0.0,
                "Mass must be a number above 0",
            ),
            (
                self.radius.is_finite() && self.radius >= 0.0,
                "Radius must be a number, 0 or above",
            ),
            (finite(&[self.from, self.to]), "From and To must be numbers"),
            (
                finite(&[self.axis, self.bend_toward]),
                "Axis and Bend Toward must be numbers",
            ),
            (
                [&self.bend, &self.lean, &self.twist]
                    .into_iter()
                    .all(angles),
                "Bend, Lean and Twist must run from low to high, within -180 and 180",
            ),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds)
            .map(|(_, rule)| rule)
    }
}
