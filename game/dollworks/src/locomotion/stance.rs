//! The settings of one [`Stance`].

use super::motions::Motions;
use crate::text;
use dollworks_core::rig::names;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};

/// A named set of motions, such as crouching or armed.
#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a803")]
#[visit(optional)]
#[non_exhaustive]
pub struct Stance {
    /// The name that it is asked for by.
    pub name: String,
    /// Its clips. An empty one takes a clip with the stance's name in it, such as Crouch_Idle. Failing that, a
    /// gait is made from the stance's others, and all else is as when standing.
    pub motions: Motions,
}

impl Stance {
    /// A stance with no clips set.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            motions: Motions::default(),
        }
    }

    /// The same test as `==`, but quicker for empty names. It runs on every tick.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        text::is_same(&self.name, &other.name) && self.motions.is_same(&other.motions)
    }
}

/// Whether a name stands for the usual stance, whose clips are Locomotion's own Motions.
pub(super) fn is_standing(name: &str) -> bool {
    ["", "stand", "standing"].contains(&names::key(name).as_str())
}
