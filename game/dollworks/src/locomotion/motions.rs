//! The settings that name a clip for each motion.
//!
//! A usual name is one that clips of that motion commonly have, such as `Walk_Loop` for a walk. The
//! library is the set of clips built into Dollworks.

use crate::text;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};

/// The name of the clip for each motion. An empty name takes the body's own clip of a usual name,
/// or else the library's.
#[derive(Clone, Debug, Default, PartialEq, Hash, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a802")]
#[visit(optional)]
#[non_exhaustive]
pub struct Motions {
    /// A loop of standing.
    pub idle: String,
    /// A loop of steps ahead. It may travel, or stay in place.
    pub walk: String,
    /// A loop of steps backwards.
    pub walk_back: String,
    /// A loop of steps to the character's own left, facing ahead.
    pub walk_left: String,
    /// A loop of steps to the character's own right, facing ahead.
    pub walk_right: String,
    /// A loop of running ahead. It may travel, or stay in place.
    pub run: String,
    /// A loop of running backwards.
    pub run_back: String,
    /// A loop of running to the character's own left, facing ahead.
    pub run_left: String,
    /// A loop of running to the character's own right, facing ahead.
    pub run_right: String,
    /// A jump. It is played from its push-off to its highest point.
    pub jump: String,
    /// A loop in the air.
    pub fall: String,
    /// A landing. It is played from its touchdown.
    pub land: String,
    /// A pose that aims straight ahead. Only the spine and what is above it are used.
    pub aim: String,
    /// Getting up from the back. It starts face up, with the feet ahead.
    pub get_up_back: String,
    /// Getting up from the front. It starts face down, with the head ahead.
    pub get_up_front: String,
    /// A loop of running ahead flat out.
    pub sprint: String,
    /// As Aim, for a gun that has a Second Grip.
    pub aim_two_handed: String,
    /// Loops of any other gaits, such as a stroll or a trot. Each plays at about its own speed and in its own direction.
    pub more_gaits: Vec<String>,
}

impl Motions {
    /// The same test as `==`, but quicker for empty names. It runs on every tick.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.names()
            .into_iter()
            .zip(other.names())
            .all(|(name, other_name)| text::is_same(name, other_name))
            && self.more_gaits == other.more_gaits
    }

    /// The names, in the order of the variants of `Motion`.
    pub(super) fn names(&self) -> [&str; 17] {
        [
            &self.idle,
            &self.walk,
            &self.walk_back,
            &self.walk_left,
            &self.walk_right,
            &self.run,
            &self.run_back,
            &self.run_left,
            &self.run_right,
            &self.jump,
            &self.fall,
            &self.land,
            &self.aim,
            &self.get_up_back,
            &self.get_up_front,
            &self.sprint,
            &self.aim_two_handed,
        ]
    }
}
