//! What the player wants, apart from the keys that say it. A test, a gamepad or a bot can fill it in.

use super::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// To the camera's right, and ahead of it. These three hold until they are changed.
    pub walk: Vec2,
    pub slowly: bool,
    pub aim: bool,
    /// In degrees, to the right and up. From here on, each lasts one tick.
    pub look: Vec2,
    /// In notches of the wheel.
    pub zoom: f32,
    pub jump: bool,
    pub shoot: bool,
    pub throw: bool,
    /// Loot, pick up, mount, dismount or enter the dressing room.
    pub interact: bool,
    pub add_crowd: bool,
    pub statistics: bool,
    pub pause: bool,
    /// Of what a corpse wears.
    pub next_item: bool,
    /// Take hold of a corpse, or let go.
    pub drag: bool,
    pub restart: bool,
    /// Go to the dressing room, or from there to the arena.
    pub dress: bool,
    /// In steps of the volume.
    pub louder: i32,
    /// In the dressing room: steps through its pages, the items on the page, and their colours.
    pub page: i32,
    pub item: i32,
    pub colour: bool,
    pub random_look: bool,
}

impl Intent {
    /// Leaves only what holds.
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
