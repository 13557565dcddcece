//! What an `EquipmentManager` can be told, and what it tells.

use super::{look::Look, slot::Slot, worn_item::WornItem};
use crate::problem::Problem;
use dollworks_core::tailor::BodyShape;
use fyrox::{
    core::pool::Handle, resource::model::ModelResource, scene::node::Node,
    script::ScriptMessagePayload,
};
use std::path::{Path, PathBuf};

/// An item, in any of the ways that a game may know it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ItemRef {
    /// Its name in the catalog, such as `hoodie`.
    Name(String),
    Path(PathBuf),
    Model(ModelResource),
}

/// Text with a slash in it is a path. Any other is a name.
impl From<&str> for ItemRef {
    fn from(text: &str) -> Self {
        if text.contains(['/', '\\']) {
            Self::Path(text.replace('\\', "/").into())
        } else {
            Self::Name(text.into())
        }
    }
}

impl From<&Path> for ItemRef {
    fn from(path: &Path) -> Self {
        Self::Path(path.into())
    }
}

impl From<PathBuf> for ItemRef {
    fn from(path: PathBuf) -> Self {
        Self::Path(path)
    }
}

impl From<ModelResource> for ItemRef {
    fn from(model: ModelResource) -> Self {
        Self::Model(model)
    }
}

/// Send one to a character's node. Each does what the manager's method of that name does.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub enum EquipmentMessage {
    Equip(Slot, ItemRef),
    Unequip(Slot),
    Next(Slot),
    Previous(Slot),
    SetVariant(Slot, String),
    NextVariant(Slot),
    SetCharacter(String),
    NextCharacter,
    PreviousCharacter,
    ApplyLook(Look),
    /// A seed, and the character to roll for, or `None` for any.
    Randomize(u64, Option<String>),
    Refresh,
    SetShape(BodyShape),
    DropItem(Slot),
    /// A node with a `DroppedItem` script.
    PickUp(Handle<Node>),
}

impl EquipmentMessage {
    pub(super) fn is_transfer(&self) -> bool {
        matches!(self, Self::DropItem(_) | Self::PickUp(_))
    }
}

/// Sent to every script that subscribes to it.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct EquipmentEvent {
    pub character: Handle<Node>,
    pub change: EquipmentChange,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EquipmentChange {
    /// A slot has another item or variant, or is now empty.
    Slot(Slot, Option<WornItem>),
    /// The character has another body.
    Character(String),
    /// A request, or part of one, was not carried out.
    Refused(Problem),
    /// Everything asked for so far is on show, or refused.
    Ready,
    /// The body has another shape.
    Shape(BodyShape),
    /// The slot's item now lies in the world, as this node.
    Dropped(Slot, Handle<Node>),
    /// The item of this node is now in the slot, and the node is gone.
    PickedUp(Slot, Handle<Node>),
}
