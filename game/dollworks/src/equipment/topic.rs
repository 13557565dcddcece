//! What a problem of an `EquipmentManager` is about, which decides when it counts as mended.

use super::{EquipmentMessage, Slot};

/// The subject of a problem. Each variant says until when its problems are listed.
#[derive(Clone, PartialEq)]
pub(super) enum Topic {
    /// Until the next request for this slot or for a whole look, or any change to Slots.
    Slot(Slot),
    /// Until the next request for a body, or for a whole look.
    Body,
    /// Until the next request for a shape, or for a whole look.
    Shape,
    /// Until the next pick-up.
    PickUp,
    /// The names under Slots and Borrow From, and the skeleton: until the next look is begun.
    Settings,
    /// The Atlas Size setting: until it is right.
    Atlas,
    /// How the items sit on the body: until the next look is shown.
    Meshes,
    /// A body that Humanoids Only has left out of the catalog: for good.
    SkippedBody,
}

impl Topic {
    /// The topic of the problems that a request is refused with.
    pub fn of(request: &EquipmentMessage) -> Self {
        use EquipmentMessage::*;
        match request {
            Equip(slot, _)
            | Unequip(slot)
            | Next(slot)
            | Previous(slot)
            | SetVariant(slot, _)
            | NextVariant(slot)
            | PutAway(slot)
            | Draw(slot)
            | DropItem(slot) => Self::Slot(slot.clone()),
            SetCharacter(_) | NextCharacter | PreviousCharacter | ApplyLook(_) | Randomize(..) => {
                Self::Body
            }
            SetShape(_) => Self::Shape,
            PickUp(_) => Self::PickUp,
            Refresh => Self::Settings,
        }
    }

    /// Whether a new request makes this topic's problems a thing of the past.
    pub fn is_replaced_by(&self, request: &EquipmentMessage) -> bool {
        match request {
            EquipmentMessage::ApplyLook(_) | EquipmentMessage::Randomize(..) => {
                matches!(self, Self::Slot(_) | Self::Body | Self::Shape)
            }
            _ => *self == Self::of(request),
        }
    }
}
