//! The settings that say how a rigid item sits. A rigid item has no skin weights, so one bone holds
//! it, as a hand holds a sword.

#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::math::{self, Mat4, Quat, Vec3};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// Moves a rigid item from where it would sit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a320")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
#[non_exhaustive]
pub struct Offset {
    /// How far the item is moved, in metres. On a head, Y is up and Z is ahead. In a hand, Y is up
    /// through the fist and Z is along the fingers.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.01))]
    pub position: Vec3,
    /// How the item is rotated, in degrees, about the grip or the middle of the head.
    #[cfg_attr(feature = "fyrox", reflect(step = 5.0))]
    pub rotation: Quat,
    /// Multiplies the item's size.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.001, max_value = 1000.0, step = 0.05)
    )]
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
    /// The offset as a transform: scale, then rotation, then translation.
    ///
    /// The error says which field is invalid, as a sentence that lacks its subject.
    pub fn matrix(&self) -> Result<Mat4, &'static str> {
        if !math::is_finite(&self.position) || !math::is_finite(&self.rotation.imag()) {
            return Err("has a Position or a Rotation that is not a number. Set them again");
        }
        if !(0.001..=1000.0).contains(&self.scale) {
            return Err("has a Scale outside 0.001 to 1000. Use 1 for the item's own size");
        }

        Ok(self
            .rotation
            .to_homogeneous()
            .prepend_scaling(self.scale)
            .append_translation(&self.position))
    }
}

/// Where the origin of a rigid item's model is.
// A variant is saved by its index, so add new ones only at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, AsRefStr, EnumString, VariantNames)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a321")
)]
#[non_exhaustive]
pub enum Origin {
    /// At the grip if the item is for a hand and surrounds its origin, and otherwise at the joint.
    #[default]
    Automatic,
    /// At the joint of the body that it was made for, or of the template's doll, with that bone's
    /// axes.
    Joint,
    /// In the middle of the handle, or of the head.
    Grip,
}
