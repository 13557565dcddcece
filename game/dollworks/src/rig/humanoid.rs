//! Which bone plays which [`Role`].

use super::role::Role;
use crate::problem::listed;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use std::collections::BTreeMap;
use strum::IntoEnumIterator;

#[derive(Clone, Debug, Default, PartialEq, Hash, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a103")]
#[visit(optional)]
pub struct RoleBone {
    /// The part of the body. Left and right are the character's own.
    pub role: Role,
    /// The name of the bone that plays it. Empty means that none does.
    pub bone: String,
}

/// The roles found on a rig. A part with a few bones, or an animal, has only some.
#[derive(Clone, Debug, Default)]
pub struct Humanoid {
    pub(super) roles: BTreeMap<Role, usize>,
    pub(super) spine: Vec<usize>,
    pub(super) four_legged: bool,
}

impl Humanoid {
    pub fn bone(&self, role: Role) -> Option<usize> {
        self.roles.get(&role).copied()
    }

    /// Every bone of the spine counts as [`Role::Spine`].
    pub fn role(&self, bone: usize) -> Option<Role> {
        let named = || {
            self.roles
                .iter()
                .find(|&(_, &b)| b == bone)
                .map(|(&role, _)| role)
        };
        self.spine
            .contains(&bone)
            .then_some(Role::Spine)
            .or_else(named)
    }

    /// The bones between the hips and the neck, lowest first.
    pub fn spine(&self) -> &[usize] {
        &self.spine
    }

    /// The roles that a whole humanoid has and this rig lacks.
    pub fn missing(&self) -> Vec<Role> {
        Role::iter()
            .filter(|role| role.is_required() && !self.roles.contains_key(role))
            .collect()
    }

    pub fn is_complete(&self) -> bool {
        self.missing().is_empty()
    }

    pub(crate) fn is_four_legged(&self) -> bool {
        self.four_legged
    }

    /// Why the rig is no humanoid, if it is none.
    pub fn why_not(&self) -> Option<String> {
        let stance = if self.four_legged {
            "it does not stand upright, so "
        } else {
            ""
        };
        (!self.is_complete())
            .then(|| format!("{stance}no bone is found for {}", listed(self.missing())))
    }
}
