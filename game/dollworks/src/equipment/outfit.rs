//! The [`Outfit`] script: what a prefab says about itself as an item.
//!
//! The "manager" is the wearer's `EquipmentManager`. A "role" is a humanoid's name for a bone, such
//! as Head, whatever its rig calls it. A "rigid" item has no skin weights, and one bone holds it.
//! A "look" is a body with all of its items.

use super::slot::Slot;
use crate::mesh::Recolour;
use dollworks_core::{
    rig::{BoneRename, Holster, Offset, Origin, SecondGrip, StrikingCapsule},
    springs::Spring,
};
use fyrox::{
    core::{
        algebra::Vector2, reflect::prelude::*, type_traits::prelude::*,
        variable::InheritableVariable, visitor::prelude::*,
    },
    resource::model::ModelResource,
    script::ScriptTrait,
};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// Describes an item. Put it on any node of a prefab that holds the item's model.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a303")]
#[visit(optional)]
#[non_exhaustive]
pub struct Outfit {
    /// The one slot that this item goes in.
    pub slot: InheritableVariable<Slot>,
    /// The name that players see. Empty makes one from the file's name.
    pub display_name: InheritableVariable<String>,
    /// Slots whose items are hidden while this is worn, as a robe hides the pants.
    pub covers: InheritableVariable<Vec<Slot>>,
    /// Other colours that it comes in.
    pub variants: InheritableVariable<Vec<Variant>>,
    /// For Palette variants: the columns and rows of cells in the item's texture.
    #[reflect(min_value = 1.0, max_value = 4096.0, step = 1.0)]
    pub palette_size: InheritableVariable<Vector2<u32>>,
    /// Whether the skin that it covers is found and left out. Switch it off for see-through cloth.
    pub hide_skin: InheritableVariable<HideSkin>,
    /// More of the body to leave out: names of its meshes, or of bones or roles whose skin goes.
    pub hides: InheritableVariable<Vec<String>>,
    /// The names of the meshes to take from the model, as from a whole character. Empty takes all.
    pub meshes: InheritableVariable<Vec<String>>,
    /// Pairs of bones, for those that are not matched, or are matched wrongly.
    pub renames: InheritableVariable<Vec<BoneRename>>,
    /// Whether a manager with Tailor on may reshape it for its wearer.
    pub tailor: InheritableVariable<bool>,
    /// The body that it was modelled on. If unassigned, that of the character in whose folder it
    /// is.
    pub made_for: InheritableVariable<Option<ModelResource>>,
    /// Its layer. It lies over items of lower layers, as boots at 25 lie over Pants at 20. 0 takes
    /// its slot's.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 5.0)]
    pub layer: InheritableVariable<i32>,
    /// The names of its materials that are bare skin. Variants leave them alone, and they take the
    /// look's skin tone.
    pub skin_materials: InheritableVariable<Vec<String>>,
    /// For a rigid item: the bone that holds it where its slot names none, such as RightHand or
    /// Head. The editor shows it there.
    pub bone: InheritableVariable<String>,
    /// For a rigid item: whether its model's origin is at the bone's joint, or at its grip.
    pub origin: InheritableVariable<Origin>,
    /// For a rigid item: moves it on every wearer.
    pub offset: InheritableVariable<Offset>,
    /// For an item in a hand: where the other hand holds it.
    pub second_grip: InheritableVariable<SecondGrip>,
    /// For an item in a hand: the capsule that it strikes with. With a Radius of 0, one is fitted to it.
    pub striking_shape: InheritableVariable<StrikingCapsule>,
    /// For an item in a hand: where it goes when it is put away.
    pub holster: InheritableVariable<Holster>,
    /// Words of your own, such as "medieval". A random look can ask for them, or rule them out.
    pub tags: InheritableVariable<Vec<String>>,
    /// How often a random look takes it, beside the slot's other items: from 0 for never to 1 for a
    /// common one.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.05)]
    pub weight: InheritableVariable<f32>,
    /// Settings for the chains of bones that it has and its wearer lacks. With none, the
    /// settings are chosen automatically.
    pub springs: InheritableVariable<Vec<Spring>>,
    /// The clip in the item's file that it plays on the bones that its wearer lacks. If empty: its
    /// only clip, if it has just one.
    pub clip: InheritableVariable<String>,
}

impl Default for Outfit {
    fn default() -> Self {
        Self::new(Slot::Cloth)
    }
}

impl Outfit {
    /// Makes the default settings for an item in this slot.
    pub fn new(slot: Slot) -> Self {
        Self {
            slot: slot.into(),
            display_name: String::new().into(),
            covers: Vec::new().into(),
            variants: Vec::new().into(),
            palette_size: Vector2::repeat(8).into(),
            hide_skin: HideSkin::Automatic.into(),
            hides: Vec::new().into(),
            meshes: Vec::new().into(),
            renames: Vec::new().into(),
            tailor: true.into(),
            made_for: None.into(),
            layer: 0.into(),
            skin_materials: Vec::new().into(),
            bone: String::new().into(),
            origin: Origin::Automatic.into(),
            offset: Offset::default().into(),
            second_grip: SecondGrip::default().into(),
            striking_shape: StrikingCapsule::default().into(),
            holster: Holster::Automatic.into(),
            tags: Vec::new().into(),
            weight: 1.0.into(),
            springs: Vec::new().into(),
            clip: String::new().into(),
        }
    }

    /// Returns a copy of the Outfit of a loaded prefab. A plain model file has none.
    pub fn of(item: &ModelResource) -> Option<Self> {
        script_of(item)
    }
}

/// Returns a copy of the first script of this type on any node of a loaded prefab.
pub fn script_of<T: ScriptTrait + Clone>(item: &ModelResource) -> Option<T> {
    let model = item.data_ref();
    model
        .as_loaded_ref()?
        .get_scene()
        .graph
        .linear_iter()
        .find_map(|node| node.try_get_script::<T>())
        .cloned()
}

impl ScriptTrait for Outfit {}

/// Whether the skin under an item is left out.
// Variants are saved by their position, so add new ones only at the end.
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
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a304")]
#[non_exhaustive]
pub enum HideSkin {
    /// The skin that the item covers is found and left out.
    #[default]
    Automatic,
    /// The skin under the item is drawn, as it must be for see-through cloth.
    Off,
}

/// Another set of colours that an item comes in.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a305")]
#[visit(optional)]
pub struct Variant {
    /// The variant's name. Saved looks go by it, so keep it once the game has shipped.
    pub name: String,
    /// How the item's colours change.
    pub recolour: Recolour,
}
