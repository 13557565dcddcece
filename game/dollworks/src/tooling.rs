//! What the editor's tools need of the library. A game needs none of it, and it may change in any
//! release.

pub use crate::{
    batch::scene_node::draw_in_batches,
    character::add_character_scripts,
    equipment::{
        body_names::{body_meshes, show_body_mesh},
        tools::{Grasp, draw_icon, hold_on},
        try_on::{Fitted, Fitting, TriedOn, TryOnOptions, try_on},
    },
    import::terms::TermsOfUse,
    material::extra_draws::add_if_needed as add_extra_draws,
    mesh::{Masks, world_triangles},
    scripts::{is_previewed, problems, silence_scripts},
    skeleton::height::{height_factor, lift_offset},
    text::capitalised,
    workarounds::many_shapes::with_blend_shapes,
};

/// The text of the library's licence, which must go with every copy of a game.
pub const LICENSE: &str = include_str!("../LICENSE");
