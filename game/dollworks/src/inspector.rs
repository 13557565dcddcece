//! Lets the editor's Inspector show the scripts' fields, and those of your own types.

use crate::{
    equipment::{HideSkin, Slot, SlotSettings, Variant},
    locomotion::Motions,
    mesh::{CellSwap, Recolour},
    ragdoll::{Freeze, LimbStrength, OldCorpse},
};
use dollworks_core::{
    ragdoll::{Blast, JointKind, Limb},
    rig::{BoneRename, Offset, Origin, Role, RoleBone},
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
    macro_rules! for_each {
        ($add:ident: $($ty:ty),*) => {$($add::<$ty>(editors);)*};
    }
    macro_rules! add_enums {
        ($($ty:ty),*) => {$(
            editors.insert(EnumPropertyEditorDefinition::<$ty>::new());
            editors.insert(InheritablePropertyEditorDefinition::<$ty>::new());
        )*};
    }
    add_enums!(
        Freeze,
        HideSkin,
        JointKind,
        OldCorpse,
        Origin,
        Recolour,
        Role,
        Slot,
        SpringPreset
    );
    for_each!(add_editors: Blast, BlendShapeWeight, BodyShape, BoneRename, CellSwap, Limb, LimbStrength, Motions, Offset, RoleBone, SlotSettings, Spring, Variant);
    for_each!(add_list_editors: BlendShapeWeight, BoneRename, CellSwap, Limb, LimbStrength, RoleBone, Slot, SlotSettings, Spring, String, Variant);
}

// The engine's own `register_*` helpers panic on a type that is already there.

/// For a struct that is a field of a script.
pub fn add_editors<T: Reflect + Clone + PartialEq>(editors: &PropertyEditorDefinitionContainer) {
    editors.insert(InspectablePropertyEditorDefinition::<T>::new());
    editors.insert(InheritablePropertyEditorDefinition::<T>::new());
}

/// For a list of `T`.
pub fn add_list_editors<T: CollectionItem + PartialEq>(
    editors: &PropertyEditorDefinitionContainer,
) {
    editors.insert(VecCollectionPropertyEditorDefinition::<T>::new());
    editors.insert(InheritablePropertyEditorDefinition::<Vec<T>>::new());
}
