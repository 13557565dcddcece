//! The settings that say how a rigid item sits.

use crate::math::{self, Mat4, Quat, Vec3};
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// Moves a rigid item from where it would sit.
#[derive(Clone, Copy, Debug, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a320")]
#[visit(optional)]
#[non_exhaustive]
pub struct Offset {
    /// In metres. On a head, Y is up and Z is ahead. In a hand, Y is up through the fist and Z is along the fingers.
    #[reflect(step = 0.01)]
    pub position: Vec3,
    /// In degrees, about the grip or the middle of the head.
    #[reflect(step = 5.0)]
    pub rotation: Quat,
    /// Multiplies the item's size.
    #[reflect(min_value = 0.001, max_value = 1000.0, step = 0.05)]
    pub scale: f32,
}

impl Default for Offset {
    fn default() -> Self {
        Self {
            position: Vec3::zeros(),
            rotation: Quat::identity(),
            scale: 1.0,
        }
    }
}

impl Offset {
    /// The error says what is wrong with it.
    pub(crate) fn matrix(&self) -> Result<Mat4, &'static str> {
        if !math::is_finite(&self.position) || !math::is_finite(&self.rotation.imag()) {
            Err("has a Position or a Rotation that is not a number. Set them again")
        } else if !(0.001..=1000.0).contains(&self.scale) {
            Err("has a Scale outside 0.001 to 1000. Use 1 for the item's own size")
        } else {
            Ok(self
                .rotation
                .to_homogeneous()
                .prepend_scaling(self.scale)
                .append_translation(&self.position))
        }
    }
}

/// Where the origin of a rigid item's model is.
// Saved by position: only append.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Visit,
    Reflect,
    TypeUuidProvider,
    AsRefStr,
    EnumString,
    VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a321")]
#[non_exhaustive]
pub enum Origin {
    /// At the grip if it is inside a thing for a hand, and otherwise at the joint.
    #[default]
    Automatic,
    /// At the joint of the body that it was made for, or of the doll, with that bone's axes.
    Joint,
    /// In the middle of the handle, or of the head.
    Grip,
}
