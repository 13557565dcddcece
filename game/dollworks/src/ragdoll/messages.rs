//! What a `RagdollController` can be told, and what it tells.

use crate::physics::{Blast, Shot};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    scene::node::Node,
    script::ScriptMessagePayload,
};

// Saved by position: only append.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Visit)]
#[non_exhaustive]
pub enum RagdollState {
    #[default]
    Alive,
    /// Physics moves the bones.
    Falling,
    /// A corpse, with no physics.
    Frozen,
    /// Blending from the corpse's pose into the animation.
    GettingUp,
}

/// Send one to a character's node. Each does what the controller's method of that name does.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub enum RagdollMessage {
    Kill,
    KillWith(Blast),
    Blast(Blast),
    Shoot(Shot),
    Freeze,
    Wake,
    GetUp,
    Reset,
}

/// Sent to every script that subscribes to it, on each change of state.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct RagdollEvent {
    pub character: Handle<Node>,
    pub change: RagdollChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RagdollChange {
    /// It was alive or getting up, and is now falling.
    Fell,
    /// It was frozen, and is falling again.
    Woke,
    Froze,
    /// It dropped further than Max Drop, and is frozen there.
    FellOutOfWorld,
    BeganGettingUp {
        face_up: bool,
    },
    /// It was reset, or has finished getting up.
    Revived,
}

/// From the budget to a character that it has no room for.
#[derive(Debug, ScriptMessagePayload)]
pub(super) struct Interrupt;
