//! Tells the engine and the editor about our scripts.

use crate::{
    equipment::{CellSwap, EquipmentManager, HideSkin, Outfit, Recolour, Slot, SlotSettings, Variant},
    import,
    orbit_camera::OrbitCamera,
    ragdoll::{Blast, Freeze, JointKind, Limb, OldCorpse, RagdollBudget, RagdollController},
    skeleton::{BoneAttachment, BoneRename, ClipPlayer, HumanoidMap, Role, RoleBone, SharedSkeleton},
};
use fyrox::{core::reflect::Reflect, plugin::PluginRegistrationContext};
use fyrox_ui::inspector::editors::{
    PropertyEditorDefinitionContainer,
    collection::{CollectionItem, VecCollectionPropertyEditorDefinition},
    enumeration::EnumPropertyEditorDefinition,
    inherit::InheritablePropertyEditorDefinition,
    inspectable::InspectablePropertyEditorDefinition,
};

/// Adds the scripts, and our importer for glTF and FBX files. Call it in `Plugin::register`.
pub fn register(ctx: &PluginRegistrationContext) {
    import::install(ctx);
    let scripts = &ctx.serialization_context.script_constructors;
    scripts
        .add::<BoneAttachment>("Bone Attachment")
        .add::<ClipPlayer>("Clip Player")
        .add::<EquipmentManager>("Equipment Manager")
        .add::<HumanoidMap>("Humanoid Map")
        .add::<OrbitCamera>("Orbit Camera")
        .add::<Outfit>("Outfit")
        .add::<RagdollBudget>("Ragdoll Budget")
        .add::<RagdollController>("Ragdoll Controller")
        .add::<SharedSkeleton>("Shared Skeleton");
}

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
    add_enums!(Freeze, HideSkin, JointKind, OldCorpse, Recolour, Role, Slot);
    for_each!(add_editors: Blast, BoneRename, CellSwap, Limb, RoleBone, SlotSettings, Variant);
    for_each!(add_list_editors: BoneRename, CellSwap, Limb, RoleBone, Slot, SlotSettings, String, Variant);
}

// The engine's own `register_*` helpers panic on a type that is already there.

pub(crate) fn add_editors<T: Reflect + Clone + PartialEq>(editors: &PropertyEditorDefinitionContainer) {
    editors.insert(InspectablePropertyEditorDefinition::<T>::new());
    editors.insert(InheritablePropertyEditorDefinition::<T>::new());
}

pub(crate) fn add_list_editors<T: CollectionItem + PartialEq>(editors: &PropertyEditorDefinitionContainer) {
    editors.insert(VecCollectionPropertyEditorDefinition::<T>::new());
    editors.insert(InheritablePropertyEditorDefinition::<Vec<T>>::new());
}
