//! The [`HumanoidMap`] script, which says by hand which bone plays which humanoid role.

use dollworks_core::rig::RoleBone;
use fyrox::{
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    script::ScriptTrait,
};

/// Sets humanoid roles by hand, for the rare rig on which they are not found. Put it on the
/// character.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a102")]
#[visit(optional)]
pub struct HumanoidMap {
    /// The roles to set. The rest are still found automatically.
    // The search for a skeleton reads this as a component, so it need not know this script's type.
    #[component(include)]
    pub roles: InheritableVariable<Vec<RoleBone>>,
}

impl ScriptTrait for HumanoidMap {}
