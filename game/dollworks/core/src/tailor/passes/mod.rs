//! The repair passes. Each changes a `Cloth` in one respect, often to match its `Pattern`.
//!
//! `garment.rs` runs them in their order, and `tuning.rs` has their numbers.
//!
//! A `Cloth` is an item while it is tailored for its wearer. Its `Pattern` is the item as it was
//! made.

mod gloves;
mod hems;
mod push_out;
mod small_pieces;
mod soles;
mod standing_cloth;
mod stride_room;
mod take_in;
mod weight_transfer;

pub use gloves::fit_gloves;
pub use hems::slide_hems_back;
pub use push_out::push_out_of_skin;
pub use small_pieces::{reseat_embedded_pieces, restore_small_pieces};
pub use soles::flatten_soles;
pub use standing_cloth::hang_standing_cloth;
pub use stride_room::make_room_for_stride;
pub use take_in::take_in_loose_cloth;
pub use weight_transfer::transfer_skin_weights;
