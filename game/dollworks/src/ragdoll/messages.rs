//! What a `RagdollController` can be told, and what it tells.

use super::posture::Posture;
use crate::math::Vec3;
use dollworks_core::{
    ragdoll::{Blast, Shot},
    rig::Role,
};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    scene::{collider::Collider, node::Node},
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
    Flinch(Shot),
    Stumble(Shot),
    KnockDown(Shot),
    KnockDownWith(Blast),
    Drag { bone: Handle<Node>, to: Vec3 },
    LetGo,
}

/// Sent to every script that subscribes to it, when a falling limb strikes the level or another body.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct LimbImpact {
    pub character: Handle<Node>,
    /// The limb's bone.
    pub bone: Handle<Node>,
    /// For a humanoid: which part of the body that is.
    pub role: Option<Role>,
    /// In the world.
    pub point: Vec3,
    /// Of the surface that it struck.
    pub normal: Vec3,
    /// Toward that surface, in metres per second.
    pub speed: f32,
    /// What it struck.
    pub collider: Handle<Collider>,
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

/// What a controller has been told to do, and has yet to.
pub(super) enum Request {
    Plain(RagdollMessage),
    Lie(Posture),
    /// From the budget to a character that it has no room for.
    Interrupt,
}
