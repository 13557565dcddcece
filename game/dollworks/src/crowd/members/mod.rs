//! The [`Crowd`] script, whose members are characters with no nodes.
//!
//! A member is a few hundred bytes: a place, a velocity, a look and a playhead. It is drawn in batches,
//! in poses that were baked once for its body. When it comes near, or the game asks, an instance of the
//! Crowd's prefab takes its place. That is its *character*.
//!
//! | File | Job |
//! |---|---|
//! | `script.rs` | The settings, what a game calls, and the order of a tick |
//! | `update.rs` | How members move in a tick |
//! | `member.rs`, `roster.rs` | One member, and all of them |
//! | `body.rs`, `prototype.rs` | What the members of one body share, and how it is read from the prefab |
//! | `baked.rs`, `playhead.rs`, `falls.rs` | Baked poses, and which of them a member shows |
//! | `dressing.rs`, `wardrobe.rs` | From a look to the parts that draw it |
//! | `characters.rs` | Members that become full characters, and go back |
//! | `drawing.rs` | The node that draws the rest |
//!
//! A member's own space is in metres, with its feet at the origin, Y up and Z ahead.

mod baked;
mod body;
mod characters;
pub(crate) mod drawing;
mod dressing;
mod falls;
mod member;
mod playhead;
mod prototype;
mod roster;
mod script;
mod update;
mod wardrobe;

pub use member::{Member, MemberHit};
pub use script::{Crowd, CrowdChange, CrowdEvent};
