//! The settings of an item that is held in a hand.
//!
//! Positions are in metres from the middle of the fist. X is to the left of a raised gun, Y is up through
//! the fist, and Z is along the fingers.

#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::math::Vec3;
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// A second grip that is further from the first was given in the wrong unit.
const MAX_GRIP_METRES: f32 = 2.0;
/// The same for the ends and the radius of a striking shape.
const MAX_SHAPE_METRES: f32 = 10.0;

/// Where the other hand holds an item.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a330")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
#[non_exhaustive]
pub struct SecondGrip {
    /// In metres from the first grip: Y is up through the fist, and Z is along a barrel. A rifle has
    /// about (0, 0.085, 0.2), and a long hilt (0, -0.1, 0). All zeros leave the other hand free.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.01))]
    pub position: Vec3,
    /// Whether a grip under a barrel stands upright, as the first one does. If not, the palm is under the barrel.
    pub is_upright: bool,
}

/// The capsule with which an item strikes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a331")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
#[non_exhaustive]
pub struct StrikingCapsule {
    /// Its near end, in metres from the grip: Y is up through the fist, and Z is along the fingers.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.05))]
    pub from: Vec3,
    /// Its far end, likewise.
    #[cfg_attr(feature = "fyrox", reflect(step = 0.05))]
    pub to: Vec3,
    /// Its radius, in metres. With 0, a capsule is fitted to the item's mesh instead.
    #[cfg_attr(
        feature = "fyrox",
        reflect(min_value = 0.0, max_value = 10.0, step = 0.01)
    )]
    pub radius: f32,
}

/// Where an item goes when it is put away.
// A variant is saved by its index, so add new ones only at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, AsRefStr, EnumString, VariantNames)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a332")
)]
#[non_exhaustive]
pub enum Holster {
    /// On the hip if it is short, and otherwise on the back.
    #[default]
    Automatic,
    /// Across the back.
    Back,
    /// On the hip: a short item under its hand, and a long one on the other side.
    Hip,
}

impl SecondGrip {
    /// A grip at a position, in metres from the first.
    pub fn at(position: Vec3) -> Self {
        Self {
            position,
            is_upright: false,
        }
    }

    /// Whether its numbers make sense.
    pub fn is_valid(&self) -> bool {
        self.position.norm() <= MAX_GRIP_METRES
    }
}

impl StrikingCapsule {
    /// A capsule between two points, in metres from the grip.
    pub fn new(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self { from, to, radius }
    }

    /// Whether its numbers make sense.
    pub fn is_valid(&self) -> bool {
        [self.from.norm(), self.to.norm(), self.radius]
            .iter()
            .all(|metres| (0.0..=MAX_SHAPE_METRES).contains(metres))
    }
}
