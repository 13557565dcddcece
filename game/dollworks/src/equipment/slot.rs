//! Equipment slots, in each of which a character wears one item, and their settings.

use super::names::{key, same_name};
use dollworks_core::rig::{ItemKind, Offset, Role, names};
use fyrox::{
    core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    resource::model::ModelResource,
};
use std::fmt;
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// A slot in which a character wears one item. Slots are equal if their names are, in any letter
/// case.
// Scenes save a variant by its position, so add new ones only at the end.
#[derive(
    Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, AsRefStr, EnumString, VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a301")]
pub enum Slot {
    /// The hairstyle.
    #[default]
    Hair,
    /// The garment on the upper body, such as a shirt or a robe.
    Cloth,
    /// The garment on the legs.
    Pants,
    /// The footwear.
    Shoes,
    /// A slot that the game adds, such as one for hats.
    Custom(
        /// The slot's name, which is also that of the folder with its items.
        String,
    ),
}

impl Slot {
    /// The built-in slots.
    pub const DEFAULTS: [Self; 4] = [Self::Hair, Self::Cloth, Self::Pants, Self::Shoes];

    /// The built-in slot with this name in any letter case, or else a custom one.
    pub fn named(name: &str) -> Self {
        Self::DEFAULTS
            .into_iter()
            .find(|slot| same_name(slot.name(), name))
            .unwrap_or_else(|| Self::Custom(name.trim().into()))
    }

    /// The slot that usually holds a kind of item.
    pub fn usual_for(kind: ItemKind) -> Self {
        Self::named(match kind {
            ItemKind::Top => "Cloth",
            ItemKind::Trousers => "Pants",
            ItemKind::Glasses => "Eyes",
            ItemKind::RightHand => "Weapon",
            ItemKind::LeftHand => "Shield",
            other => return Self::named(other.as_ref()),
        })
    }

    /// The kind of item that its name says it is for, if a body can come with such an item.
    pub fn kind(&self) -> Option<ItemKind> {
        Some(match key(self.name()).as_str() {
            "hair" => ItemKind::Hair,
            "cloth" => ItemKind::Top,
            "pants" => ItemKind::Trousers,
            "shoes" => ItemKind::Shoes,
            "hat" | "hats" | "helmet" => ItemKind::Hat,
            "eyes" | "glasses" => ItemKind::Glasses,
            "back" | "cape" => ItemKind::Back,
            "weapon" | "weapons" => ItemKind::RightHand,
            "shield" | "shields" => ItemKind::LeftHand,
            _ => return None,
        })
    }

    /// The layer of a slot whose settings give none: Shoes 10, Pants 20, Cloth 30, Hair 40, and any
    /// other 50.
    pub(super) fn usual_layer(&self) -> i32 {
        /// The gap between the usual layers, which leaves room for items between them.
        const LAYER_STEP: i32 = 10;

        let innermost_first = [Self::Shoes, Self::Pants, Self::Cloth, Self::Hair];
        let index = innermost_first
            .iter()
            .position(|slot| slot == self)
            .unwrap_or(innermost_first.len());
        LAYER_STEP * (index as i32 + 1)
    }

    /// The slot's name, which is also that of the folder with its items.
    pub fn name(&self) -> &str {
        match self {
            Self::Custom(name) => name.trim(),
            built_in => built_in.as_ref(),
        }
    }
}

impl PartialEq for Slot {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Custom(_), _) | (_, Self::Custom(_)) => same_name(self.name(), other.name()),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Eq for Slot {}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One of a character's slots: what is worn in it, and the rules for wearing things there.
#[derive(Clone, Debug, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a302")]
#[visit(optional)]
#[non_exhaustive]
pub struct SlotSettings {
    /// Which slot this is. Choose Custom to name one of your own.
    pub slot: Slot,
    /// What is worn in it: a model file, or a prefab with an Outfit script.
    pub item: Option<ModelResource>,
    /// The name of one of the item's variants. Empty gives its own colours.
    pub variant: String,
    /// With no Item: which of the things that the body comes with it shows. Empty is the usual one,
    /// and "none" takes that off. With another character as its Item: which of that one's things.
    pub own_item: String,
    /// Whether it can be emptied.
    pub may_be_empty: bool,
    /// How often a random look leaves it empty, from 0 for never to 1.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub empty_chance: f32,
    /// For items with no skin weights, such as a hat or a sword: the bone that holds them, by name
    /// or by a role such as RightHand.
    pub bone: String,
    /// With the manager's Tailor on, an item lies over those of lower layers. 0 is the usual:
    /// Shoes 10, Pants 20, Cloth 30, Hair 40, any other 50.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 5.0)]
    pub layer: i32,
    /// Moves each rigid item that is worn in it.
    pub offset: Offset,
    /// Whether its item falls to the ground when the character's ragdoll does.
    pub drop_at_death: bool,
    /// For a slot of a hand: whether its item is on the back or the hip instead.
    pub is_put_away: bool,
}

impl SlotSettings {
    /// Makes the default settings for a slot, with nothing worn in it.
    pub fn new(slot: Slot) -> Self {
        Self {
            slot,
            item: None,
            variant: String::new(),
            own_item: String::new(),
            may_be_empty: true,
            empty_chance: 0.0,
            bone: String::new(),
            layer: 0,
            offset: Offset::default(),
            drop_at_death: false,
            is_put_away: false,
        }
    }

    /// The kind of item that it is for: a prop if its Bone is a hand's role, or else as its name says.
    pub(super) fn kind(&self) -> Option<ItemKind> {
        match names::key(&self.bone).parse() {
            Ok(Role::RightHand) => Some(ItemKind::RightHand),
            Ok(Role::LeftHand) => Some(ItemKind::LeftHand),
            _ => self.slot.kind(),
        }
    }

    /// Its Layer, or the usual one if that is not set.
    pub(super) fn layer_or_usual(&self) -> i32 {
        if self.layer == 0 {
            self.slot.usual_layer()
        } else {
            self.layer
        }
    }
}

impl Default for SlotSettings {
    fn default() -> Self {
        Self::new(Slot::Custom(String::new()))
    }
}
