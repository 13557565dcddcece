//! One rigid piece of a ragdoll, as a designer sees it.
//!
//! The *controller* is the script that gives a character its ragdoll. The *first limb* of a list is
//! the root that the others hang from.

#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::{
    cache,
    math::{self, Vec3},
};
use std::{
    hash::{Hash, Hasher},
    ops::Range,
};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// How a limb is joined to its parent.
// Variants are saved by position, so only append.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, AsRefStr, EnumString, VariantNames)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a201")
)]
pub enum JointKind {
    /// Bends, leans and twists, like a hip.
    #[default]
    Ball,
    /// Only bends, like a knee.
    Hinge,
}

/// The settings of one rigid piece of a ragdoll: its bone, its capsule, its mass and its joint.
///
/// Offsets and directions are along the model's axes, in its bind pose. Angles count from that
/// pose.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a202")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
pub struct Limb {
    /// The bone that this limb moves: a name, or a role such as LeftShin.
    pub bone: String,
    /// The bone of the limb that this one is joined to. Empty takes the nearest limb above it in
    /// the skeleton.
    pub parent: String,
    /// The radius of the limb's capsule, in metres. 0 fits the whole capsule to the skin.
    #[cfg_attr(feature = "fyrox", reflect(min_value = 0.0, step = 0.01))]
    pub radius: f32,
    /// The centre of one end of the capsule, in metres from the bone.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.01))]
    pub from: Vec3,
    /// The centre of the other end, in metres from the bone.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.01))]
    pub to: Vec3,
    /// Its mass, in kilograms. All limbs are scaled together to add up to the controller's Mass.
    #[cfg_attr(feature = "fyrox", reflect(min_value = 0.001, step = 0.1))]
    pub mass: f32,
    /// How it is joined to its parent.
    pub joint: JointKind,
    /// The direction in which the limb points from its joint. Zero points it at its child bones.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.1))]
    pub axis: Vec3,
    /// The direction in which its tip moves on a positive bend.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.1))]
    pub bend_toward: Vec3,
    /// How far it bends, in degrees.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -180.0, max_value = 180.0, step = 1.0))]
    pub bend: Range<f32>,
    /// How far it leans sideways, in degrees, right-handed about Bend Toward. Not for a hinge.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -180.0, max_value = 180.0, step = 1.0))]
    pub lean: Range<f32>,
    /// How far it twists, in degrees, right-handed about Axis. Not for a hinge.
    #[cfg_attr(feature = "fyrox", reflect(min_value = -180.0, max_value = 180.0, step = 1.0))]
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

    /// The first rule that its fields break, as text for a message. `None` if all can work.
    pub fn fault(&self) -> Option<&'static str> {
        if !self.mass.is_finite() || self.mass <= 0.0 {
            return Some("Mass must be a number above 0");
        }
        if !self.radius.is_finite() || self.radius < 0.0 {
            return Some("Radius must be a number, 0 or above");
        }
        if !math::is_finite(&self.from) || !math::is_finite(&self.to) {
            return Some("From and To must be numbers");
        }
        if !math::is_finite(&self.axis) || !math::is_finite(&self.bend_toward) {
            return Some("Axis and Bend Toward must be numbers");
        }
        if ![&self.bend, &self.lean, &self.twist]
            .into_iter()
            .all(is_valid_angle_range)
        {
            return Some("Bend, Lean and Twist must run from low to high, within -180 and 180");
        }
        None
    }
}

fn is_valid_angle_range(degrees: &Range<f32>) -> bool {
    -180.0 <= degrees.start && degrees.start <= degrees.end && degrees.end <= 180.0
}

impl Hash for Limb {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.bone, &self.parent, self.joint).hash(hasher);
        cache::hash_floats([self.radius, self.mass], hasher);
        for vector in [self.from, self.to, self.axis, self.bend_toward] {
            cache::hash_floats(vector.iter().copied(), hasher);
        }
        for range in [&self.bend, &self.lean, &self.twist] {
            cache::hash_floats([range.start, range.end], hasher);
        }
    }
}

/// A limb whose names have been looked up, as an entry of a list that has parents first.
pub struct ResolvedLimb {
    /// Its settings.
    pub limb: Limb,
    /// The index of its bone in the rig.
    pub bone: usize,
    /// The index of its parent in the list. Only the first limb has none.
    pub parent: Option<usize>,
}
