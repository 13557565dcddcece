//! Records which bone plays which [`Role`]. The search for the roles is in `humanoid_search`.

use super::role::Role;
#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use crate::problem::listed;
use std::collections::BTreeMap;
use strum::IntoEnumIterator;

/// A role that is given to a bone by hand. It overrides the role that was found automatically.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a103")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
pub struct RoleBone {
    /// The part of the body. Left and right are as the character sees them.
    pub role: Role,
    /// The name of the bone that plays it. Empty means that none does.
    pub bone: String,
}

/// The roles found on a rig. An item with a few bones, or an animal, has only some.
///
/// Bones are given as indices into the rig's list of bones.
#[derive(Clone, Debug, Default)]
pub struct Humanoid {
    /// The bone that plays each role that was found.
    pub roles: BTreeMap<Role, usize>,
    /// The bones between the hips and the neck, lowest first.
    pub spine: Vec<usize>,
    /// Whether the trunk leans as far from the legs as an animal's. No arms are found on such a
    /// rig.
    pub four_legged: bool,
}

impl Humanoid {
    /// Returns the bone that plays a role, if one does.
    pub fn bone(&self, role: Role) -> Option<usize> {
        self.roles.get(&role).copied()
    }

    /// Returns the role that a bone plays, if any. Every bone of the spine, including the chest,
    /// counts as [`Role::Spine`].
    pub fn role(&self, bone: usize) -> Option<Role> {
        if self.spine.contains(&bone) {
            return Some(Role::Spine);
        }
        self.roles
            .iter()
            .find(|&(_, &role_bone)| role_bone == bone)
            .map(|(&role, _)| role)
    }

    /// Returns the bones between the hips and the neck, lowest first.
    pub fn spine(&self) -> &[usize] {
        &self.spine
    }

    /// Returns the [required](Role::is_required) roles that this rig lacks.
    pub fn missing(&self) -> Vec<Role> {
        Role::iter()
            .filter(|role| role.is_required() && !self.roles.contains_key(role))
            .collect()
    }

    /// Whether every [required](Role::is_required) role has a bone, which makes the rig a humanoid.
    pub fn is_complete(&self) -> bool {
        self.missing().is_empty()
    }

    /// Whether the rig stands on four legs, going by how far its trunk leans in the bind pose.
    pub fn is_four_legged(&self) -> bool {
        self.four_legged
    }

    /// Returns the reason why the rig is not a humanoid, as a clause for a message. It is `None`
    /// for a complete humanoid.
    pub fn incomplete_reason(&self) -> Option<String> {
        if self.is_complete() {
            return None;
        }
        let stance = if self.four_legged {
            "it does not stand upright, so "
        } else {
            ""
        };
        let missing = listed(self.missing());
        Some(format!("{stance}no bone is found for {missing}"))
    }
}
