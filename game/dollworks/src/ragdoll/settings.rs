//! The types of the settings of a `RagdollController`.

use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use strum_macros::{AsRefStr, EnumString, VariantNames};

/// When a falling body keeps its pose and gives up its physics.
// A scene stores the index of the variant, so add new ones only at the end.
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
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a203")]
#[non_exhaustive]
pub enum Freeze {
    /// When it has come to rest, or at the latest after the controller's Time Limit.
    #[default]
    AtRest,
    /// When the controller's Delay has passed since the last push.
    AfterDelay,
}

/// Weakens a limb, and those that hang from it.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a208")]
#[visit(optional)]
#[non_exhaustive]
pub struct LimbStrength {
    /// A bone of the limb: a name, or a role such as LeftUpperArm.
    pub bone: String,
    /// How well it follows its animation in life, and how much of the Muscle it has in a fall: 1
    /// fully, and at 0 it hangs.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub strength: f32,
}

impl LimbStrength {
    /// Makes an entry for the limb that has `bone`, with a `strength` from 0 to 1.
    pub fn new(bone: impl ToString, strength: f32) -> Self {
        Self {
            bone: bone.to_string(),
            strength,
        }
    }
}
