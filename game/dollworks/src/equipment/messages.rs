//! The requests that an `EquipmentManager` takes, and the events that it sends.
//!
//! A "look" is a character's whole appearance: its body, its items and its shape. The "catalog"
//! lists the characters and items that the manager can choose from. A "variant" is another
//! colouring of an item.

use super::{look::Look, slot::Slot, worn_item::WornItem};
use crate::{import, problem::Problem};
use dollworks_core::tailor::BodyShape;
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    resource::model::ModelResource,
    scene::node::Node,
    script::ScriptMessagePayload,
};
use std::path::{Path, PathBuf};

/// An item, in any of the ways that a game may know it.
// A scene stores the index of the variant, so add new ones only at the end.
#[derive(Clone, Debug, PartialEq, Visit)]
#[non_exhaustive]
pub enum ItemRef {
    /// Its name in the catalog, such as `hoodie`, or that of something that a body comes with.
    Name(String),
    /// The path of its model file or prefab.
    Path(PathBuf),
    /// Its model or prefab, which need not have loaded yet.
    Model(ModelResource),
}

/// The default is an empty name, which no item has.
impl Default for ItemRef {
    fn default() -> Self {
        Self::Name(String::new())
    }
}

/// Text with a slash in it is a path, unless it is like `knight/top`, which names something that a
/// character comes with. Any other is a name.
impl From<&str> for ItemRef {
    fn from(text: &str) -> Self {
        let names_own_item = text.matches('/').count() == 1 && !import::is_model(Path::new(text));
        if text.contains(['/', '\\']) && !names_own_item {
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

/// A request to an `EquipmentManager`. Send it to the character's node.
///
/// Each does what the manager's method of that name does.
// A scene stores the index of the variant, so add new ones only at the end.
#[derive(Clone, Debug, Default, PartialEq, Visit, ScriptMessagePayload)]
#[non_exhaustive]
pub enum EquipmentMessage {
    /// Puts the item in the slot.
    Equip(Slot, ItemRef),
    /// Takes off what the slot has on.
    Unequip(Slot),
    /// Equips the catalog's next item for the slot.
    Next(Slot),
    /// Equips the catalog's previous item for the slot.
    Previous(Slot),
    /// Gives the slot's item the named variant. An empty name gives its original colours.
    SetVariant(Slot, String),
    /// Gives the slot's item its next variant.
    NextVariant(Slot),
    /// Changes to the body of the named character.
    SetCharacter(String),
    /// Changes to the body of the catalog's next character.
    NextCharacter,
    /// Changes to the body of the catalog's previous character.
    PreviousCharacter,
    /// Applies a whole look: its character, shape and items.
    ApplyLook(Look),
    /// Applies the random look of a seed, for the named character. `None` picks a random character
    /// too.
    Randomize(u64, Option<String>),
    /// Dresses the character afresh, as after `forget_plans`.
    #[default]
    Refresh,
    /// Changes the body's shape.
    SetShape(BodyShape),
    /// Takes the slot's item off, and leaves it in the world.
    DropItem(Slot),
    /// Puts on the item of a node that has a `DroppedItem` script.
    PickUp(Handle<Node>),
    /// Moves the slot's item from its hand to the back or the hip.
    PutAway(Slot),
    /// Takes the slot's item back into its hand.
    Draw(Slot),
}

impl EquipmentMessage {
    /// Tells whether it moves an item between the character and the world.
    pub(super) fn is_transfer(&self) -> bool {
        matches!(self, Self::DropItem(_) | Self::PickUp(_))
    }
}

/// Announces a change of a character's equipment. It is sent to every script that subscribes to it.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct EquipmentEvent {
    /// The node that has the `EquipmentManager`.
    pub character: Handle<Node>,
    /// What has happened.
    pub change: EquipmentChange,
}

/// What an [`EquipmentEvent`] announces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EquipmentChange {
    /// A slot has another item or variant, has been put away or drawn, or is now empty.
    Slot(Slot, Option<WornItem>),
    /// The character has another body, which has this name in the catalog.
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
