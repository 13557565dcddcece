//! The [`ClipEvent`] that a Clip Player sends.

use fyrox::{core::pool::Handle, scene::node::Node, script::ScriptMessagePayload};

/// Tells of a change in a Clip Player. It is sent to every script that subscribes to it.
#[derive(Clone, Debug, PartialEq, ScriptMessagePayload)]
#[non_exhaustive]
pub struct ClipEvent {
    /// The node of the Clip Player.
    pub character: Handle<Node>,
    /// What has happened.
    pub change: ClipChange,
}

/// What a [`ClipEvent`] tells of. A clip has the name that it was started by.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipChange {
    /// The player's files have loaded, or been refused. This comes again for each new body.
    Ready,
    /// A clip that plays once has reached its end.
    Ended(String),
    /// A clip has passed a signal: one from the Animation Editor, one of the player's Marks, or the
    /// `strike` at which a blow lands.
    Signal {
        /// The clip's name.
        clip: String,
        /// The signal's name.
        signal: String,
    },
    /// A clip has been stopped, replaced or refused, and so will not reach its end.
    Interrupted(String),
    /// A clip has entered a range: one of the player's Marks, or the `strike` in which a blow can hit.
    RangeBegan {
        /// The clip's name.
        clip: String,
        /// The range's name.
        range: String,
    },
    /// A clip has left a range, or was cut short in it.
    RangeEnded {
        /// The clip's name.
        clip: String,
        /// The range's name.
        range: String,
    },
}
