//! The editor tools of Dollworks: previews and a panel for the Fyrox editor, and five commands.
//!
//! An upgrade replaces this package whole, so keep your game's code out of it.

pub mod check;
mod command_line;
pub mod fitting_room;
pub mod icons;
mod open;
pub mod pack;
pub mod package;
mod rehearsal;
pub mod stage;
pub mod tools;

pub use command_line::run;
pub use open::open;
pub use tools::Tools;
