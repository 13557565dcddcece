//! What a `RagdollController` can be told, and the events that it sends.
//!
//! A body is down while it is falling or frozen. Capitalised names, such as Death Clip and Muscle,
//! are the controller's settings in the Inspector. A budget is a script that limits how many
//! ragdolls fall at once.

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

/// The phase that a character is in, from life through a fall and back.
// A scene stores the index of the variant, so add new ones only at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Visit)]
#[non_exhaustive]
pub enum RagdollState {
    /// It is up, and its animation moves the bones.
    #[default]
    Alive,
    /// Physics moves the bones.
    Falling,
    /// It is a corpse, with no physics.
    Frozen,
    /// It is blending from the corpse's pose into the animation.
    GettingUp,
}

/// A command for a `RagdollController`, to send to a character's node. Each does the same as the
/// controller's method of that name.
// A scene stores the index of the variant, so add new ones only at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Visit, ScriptMessagePayload)]
#[non_exhaustive]
pub enum RagdollMessage {
    /// Makes the character fall, with its Death Clip or else its Death Blast. A corpse ignores it.
    Kill,
    /// Makes the character fall with this blast, even one that is out of range. A corpse ignores
    /// it.
    KillWith(Blast),
    /// Makes the character fall, or throws its corpse, if the blast reaches it.
    Blast(Blast),
    /// Makes the character fall, or wakes its corpse, and pushes the limb that is hit.
    Shoot(Shot),
    /// Stops a fall where it is, as `freeze_now` does.
    Freeze,
    /// Lets a frozen corpse fall again, as when its floor is gone.
    Wake,
    /// Moves a character that is down to where its hips lie, and blends into its animation.
    GetUp,
    /// Brings the character back at once, as it was before it fell.
    Reset,
    /// Jolts the limb that is hit, over the animation. A body that is down is pushed instead.
    Flinch(Shot),
    /// Flinches, and moves the character a step or two along the shot.
    Stumble(Shot),
    /// The same as [`Self::Shoot`], but a character with Muscle braces for the ground.
    KnockDown(Shot),
    /// The same as [`Self::KillWith`], but a character with Muscle braces for the ground.
    KnockDownWith(Blast),
    /// Pulls a body that is down toward a point, until [`Self::LetGo`].
    Drag {
        /// The bone to pull it by.
        bone: Handle<Node>,
        /// The point to pull it toward, in the world.
        to: Vec3,
    },
    /// Ends a drag.
    #[default]
    LetGo,
}

/// The event of a falling limb striking the level or another body. It is sent to every script that
/// subscribes to it.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct LimbImpact {
    /// The node with the `RagdollController`.
    pub character: Handle<Node>,
    /// The limb's bone.
    pub bone: Handle<Node>,
    /// The part of the body that the bone is, on a humanoid.
    pub role: Option<Role>,
    /// The point of contact, in the world.
    pub point: Vec3,
    /// The normal of the surface that the limb struck, in the world.
    pub normal: Vec3,
    /// The speed at which the limb came toward that surface, in metres per second.
    pub speed: f32,
    /// The collider that the limb struck.
    pub collider: Handle<Collider>,
}

/// The event of a change in a [`RagdollState`]. It is sent to every script that subscribes to it.
#[derive(Clone, Copy, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct RagdollEvent {
    /// The node with the `RagdollController`.
    pub character: Handle<Node>,
    /// What has happened to it.
    pub change: RagdollChange,
}

/// What has happened to the character of a [`RagdollEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RagdollChange {
    /// It was alive or getting up, and is now falling.
    Fell,
    /// It was frozen, and is falling again.
    Woke,
    /// It has become a corpse, with no physics.
    Froze,
    /// It dropped further than Max Drop, and is frozen there.
    FellOutOfWorld,
    /// It was down, and has begun to blend into its animation.
    BeganGettingUp {
        /// Whether it lay on its back, for choosing a clip to get up with.
        face_up: bool,
    },
    /// It was reset, or has finished getting up.
    Revived,
    /// A Ragdoll Budget will remove or disable this corpse in the next tick, unless it is revived
    /// or put under Keep by then.
    AboutToBeTaken,
}

/// A command that a controller has queued, and has yet to carry out.
// A scene stores the index of the variant, so add new ones only at the end.
#[derive(Clone, Debug, Default, Visit)]
pub(super) enum Request {
    /// Obey a message from the game or from a budget.
    Plain(RagdollMessage),
    /// Become a corpse in this posture.
    Lie(Posture),
    /// Stop falling and lie down with no physics, because a budget has no room for the fall.
    #[default]
    Interrupt,
}
