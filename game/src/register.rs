//! Tells the engine and the editor about our scripts.

use crate::{
    equipment::{CellSwap, EquipmentManager, HideSkin, Outfit, Recolour, Slot, SlotSettings, Variant},
    import,
    orbit_camera::OrbitCamera,
    ragdoll::{Blast, Freeze, JointKind, Limb, OldCorpse, RagdollBudget, RagdollController},
    skeleton::{BoneAttachment, BoneRename, ClipPlayer, HumanoidMap, Role, RoleBone, SharedSkeleton},
};
use fyrox::plugin::PluginRegistrationContext;
use fyrox_ui::inspector::editors::{
    PropertyEditorDefinitionContainer, collection::VecCollectionPropertyEditorDefinition,
    enumeration::EnumPropertyEditorDefinition, inherit::InheritablePropertyEditorDefinition,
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
    // The engine's `register_*` helpers panic on a type that is already there.
    macro_rules! add {
        ($editor:ident: $($ty:ty),*) => {$(
            editors.insert($editor::<$ty>::new());
            editors.insert(InheritablePropertyEditorDefinition::<$ty>::new());
        )*};
    }
    macro_rules! add_lists {
        ($($ty:ty),*) => {$(
            editors.insert(VecCollectionPropertyEditorDefinition::<$ty>::new());
            editors.insert(InheritablePropertyEditorDefinition::<Vec<$ty>>::new());
        )*};
    }
    add!(EnumPropertyEditorDefinition: Freeze, HideSkin, JointKind, OldCorpse, Recolour, Role, Slot);
    add!(InspectablePropertyEditorDefinition: Blast, BoneRename, CellSwap, Limb, RoleBone, SlotSettings, Variant);
    add_lists!(BoneRename, CellSwap, Limb, RoleBone, Slot, SlotSettings, String, Variant);
}
