//! Keeps what `Reflect::type_name` says for the types of version 0.1, which were in the package `game`.
//!
//! The derive has no setting for the name: it calls `std::any::type_name`. So each module with such a type
//! imports the [`std`] below, which differs from the real one in that function alone.

pub(crate) mod std {
    pub(crate) use ::std::*;

    pub(crate) mod any {
        pub(crate) use ::std::any::*;

        const RELEASED: [&str; 23] = [
            "game::equipment::manager::EquipmentManager",
            "game::equipment::outfit::CellSwap",
            "game::equipment::outfit::HideSkin",
            "game::equipment::outfit::Outfit",
            "game::equipment::outfit::Recolour",
            "game::equipment::outfit::Variant",
            "game::equipment::slot::Slot",
            "game::equipment::slot::SlotSettings",
            "game::orbit_camera::OrbitCamera",
            "game::ragdoll::blast::Blast",
            "game::ragdoll::budget::OldCorpse",
            "game::ragdoll::budget::RagdollBudget",
            "game::ragdoll::controller::Freeze",
            "game::ragdoll::controller::RagdollController",
            "game::ragdoll::limb::JointKind",
            "game::ragdoll::limb::Limb",
            "game::skeleton::attachment::BoneAttachment",
            "game::skeleton::clip_player::ClipPlayer",
            "game::skeleton::humanoid::HumanoidMap",
            "game::skeleton::humanoid::RoleBone",
            "game::skeleton::matching::BoneRename",
            "game::skeleton::role::Role",
            "game::skeleton::shared::SharedSkeleton",
        ];

        pub(crate) fn type_name<T>() -> &'static str {
            let (name, last) = (::std::any::type_name::<T>(), |path: &'static str| path.rsplit("::").next());
            RELEASED.into_iter().find(|old| last(old) == last(name)).unwrap_or(name)
        }
    }
}
