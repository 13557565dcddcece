//! Lets the editor's Inspector show the scripts' fields, and those of your own types.

use crate::{
    equipment::{HideSkin, Slot, SlotSettings, Variant},
    locomotion::{Motions, Stance},
    mesh::{CellSwap, Recolour},
    pose::clip_mark::ClipMark,
    ragdoll::{Freeze, LimbStrength, OldCorpse},
};
use dollworks_core::{
    ragdoll::{Blast, JointKind, Limb},
    rig::{
        BoneRename, Correction, Holster, ItemKind, Offset, Origin, Role, RoleBone, SecondGrip,
        StrikingCapsule,
    },
    springs::{Spring, SpringPreset},
    tailor::{BlendShapeWeight, BodyShape},
};
use fyrox::core::reflect::Reflect;
use fyrox_ui::inspector::editors::{
    PropertyEditorDefinitionContainer,
    collection::{CollectionItem, VecCollectionPropertyEditorDefinition},
    enumeration::EnumPropertyEditorDefinition,
    inherit::InheritablePropertyEditorDefinition,
    inspectable::InspectablePropertyEditorDefinition,
};

/// Lets the Inspector show the scripts' fields. Call it in `Plugin::register_property_editors`.
pub fn register_property_editors(editors: &PropertyEditorDefinitionContainer) {
    // Calls the generic function `$add` once for each of the types.
    macro_rules! add_all {
        ($add:ident: $($ty:ty),*) => {$($add::<$ty>(editors);)*};
    }
    // Adds a drop-down list for each of the enums.
    macro_rules! add_enums {
        ($($ty:ty),*) => {$(
            editors.insert(EnumPropertyEditorDefinition::<$ty>::new());
            editors.insert(InheritablePropertyEditorDefinition::<$ty>::new());
        )*};
    }

    add_enums!(
        Freeze,
        HideSkin,
        Holster,
        ItemKind,
        JointKind,
        OldCorpse,
        Origin,
        Recolour,
        Role,
        Slot,
        SpringPreset
    );
    add_all!(add_editors: Blast, BlendShapeWeight, BodyShape, BoneRename, CellSwap, ClipMark, Correction,
        Limb, LimbStrength, Motions, Offset, RoleBone, SecondGrip, SlotSettings, Spring, Stance,
        StrikingCapsule, Variant);
    add_all!(add_list_editors: BlendShapeWeight, BoneRename, CellSwap, ClipMark, Correction, Limb,
        LimbStrength, RoleBone, Slot, SlotSettings, Spring, Stance, String, Variant);
}

// The two functions below stand in for the engine's `register_*` helpers, which panic on a type
// that is already registered.

/// Lets the Inspector show a struct of type `T` that is a field of a script.
pub fn add_editors<T: Reflect + Clone + PartialEq>(editors: &PropertyEditorDefinitionContainer) {
    editors.insert(InspectablePropertyEditorDefinition::<T>::new());
    editors.insert(InheritablePropertyEditorDefinition::<T>::new());
}

/// Lets the Inspector show a `Vec<T>` that is a field of a script.
pub fn add_list_editors<T: CollectionItem + PartialEq>(
    editors: &PropertyEditorDefinitionContainer,
) {
    editors.insert(VecCollectionPropertyEditorDefinition::<T>::new());
    editors.insert(InheritablePropertyEditorDefinition::<Vec<T>>::new());
}
