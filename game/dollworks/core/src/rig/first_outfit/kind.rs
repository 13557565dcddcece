//! The kinds of item that a body can come with, and a designer's corrections to what was found.

#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use strum_macros::{AsRefStr, EnumIter, EnumString, VariantNames};

/// What a piece of a character's model is.
// A variant is saved by its index, so add new ones only at the end.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    AsRefStr,
    EnumIter,
    EnumString,
    VariantNames,
)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a10a")
)]
#[non_exhaustive]
pub enum ItemKind {
    /// No item. It is a part of the body, and always stays on.
    #[default]
    Body,
    /// The hairstyle, without the brows and the beard.
    Hair,
    /// A hat, a helmet or a hood.
    Hat,
    /// Glasses or goggles.
    Glasses,
    /// All that is worn on the chest and the arms, a dress included.
    Top,
    /// Trousers, shorts or a skirt.
    Trousers,
    /// Shoes or boots, with their socks.
    Shoes,
    /// A cape, a backpack or a quiver.
    Back,
    /// A prop in the right hand.
    RightHand,
    /// A prop in the left hand.
    LeftHand,
}

impl ItemKind {
    /// Whether it is held. A hand may come with several props, of which one shows.
    pub fn is_in_hand(self) -> bool {
        matches!(self, Self::RightHand | Self::LeftHand)
    }

    /// Whether it lies on the skin, so that its maker may have left the skin under it out.
    pub fn may_replace_skin(self) -> bool {
        matches!(
            self,
            Self::Hair | Self::Hat | Self::Top | Self::Trousers | Self::Shoes
        )
    }
}

/// Says by hand what a piece of a character's model is.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a10b")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
pub struct Correction {
    /// The name of a mesh, of a material, or of an item that was found, such as "top".
    pub name: String,
    /// What it is. Body keeps it on for good.
    pub kind: ItemKind,
}
