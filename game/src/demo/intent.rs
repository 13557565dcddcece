//! What the player wants, apart from the keys that say it.
//!
//! A page is one tab of the dressing room's panel: the bodies, or the items of one slot.

use super::prelude::*;

/// The player's commands for one tick. The keys, a gamepad, a test or a bot can fill it in. `walk`,
/// `slowly` and `aim` hold until they are changed. Every other field lasts one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// The direction to move in: X to the camera's right, and Y ahead of it.
    pub walk: Vec2,
    /// Walks instead of running.
    pub slowly: bool,
    /// Raises the gun, and moves the camera closer.
    pub aim: bool,
    /// Turns the camera to the right and up, in degrees.
    pub look: Vec2,
    /// Moves the camera closer, in notches of the mouse wheel.
    pub zoom: f32,
    /// Jumps, on foot or on the horse.
    pub jump: bool,
    /// Fires the gun.
    pub shoot: bool,
    /// Throws a bomb.
    pub throw: bool,
    /// Loots, picks up, mounts, dismounts or enters the dressing room.
    pub interact: bool,
    /// Adds a crowd of opponents.
    pub add_crowd: bool,
    /// Shows or hides the statistics.
    pub statistics: bool,
    /// Pauses or continues the game.
    pub pause: bool,
    /// Offers the next thing in reach, such as the next item that a corpse wears.
    pub next_item: bool,
    /// Takes hold of a corpse, or lets go.
    pub drag: bool,
    /// Starts a new round.
    pub restart: bool,
    /// Goes to the dressing room, or from there to the arena.
    pub dress: bool,
    /// Raises the volume by this many steps. A negative number lowers it.
    pub louder: i32,
    /// Moves this many pages on in the dressing room.
    pub page: i32,
    /// Changes to the open page's next item if positive, and to its previous one if negative.
    pub item: i32,
    /// Changes the open page's item to its next colour.
    pub colour: bool,
    /// Gives the player a random appearance in the dressing room.
    pub random_look: bool,
}

impl Intent {
    /// Returns the intent, and clears the fields that last one tick.
    pub(super) fn take(&mut self) -> Self {
        let held = Self {
            walk: self.walk,
            slowly: self.slowly,
            aim: self.aim,
            ..Self::default()
        };
        std::mem::replace(self, held)
    }
}
