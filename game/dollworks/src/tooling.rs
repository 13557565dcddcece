//! What the editor's tools need of the library. A game needs none of it, and it may change in any
//! release.

pub use crate::{
    character::add_character_scripts,
    equipment::tools::{Grasp, draw_icon, hold_on},
    mesh::{Fitted, Fitting, Masks, wear_held, wear_tailored},
    scripts::{is_previewed, problems},
    skeleton::height::height_factor,
    text::capitalised,
};

/// The text of the library's licence, which must go with every copy of a game.
pub const LICENSE: &str = include_str!("../LICENSE");
