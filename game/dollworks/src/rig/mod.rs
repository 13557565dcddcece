//! The immutable data of a model: its bones, skins and roles, and how one model fits another.
//!
//! A [`Rig`] holds the file's bind data and never the live pose. So a plan that is made from it is the
//! same for a host that is moved, scaled or in mid-animation, and characters share it. A [`Skeleton`]
//! pairs a rig with the nodes of one instance.

pub(crate) mod align;
mod bones;
mod drawing;
mod fist;
mod fit;
pub(crate) mod hanging;
pub(crate) mod height;
mod hold;
mod humanoid;
mod humanoid_by_shape;
mod humanoid_search;
mod matching;
pub(crate) mod names;
pub(crate) mod nodes;
mod offset;
pub(crate) mod origin;
pub(crate) mod packed;
mod read;
mod role;
#[cfg(test)]
mod samples;
mod skeleton;
mod sockets;
mod stance;
mod store;
mod surface;

pub use bones::{Bone, BoneKind, Rig};
pub use fit::{Fit, FitOptions};
pub use humanoid::{Humanoid, RoleBone};
pub use matching::{BoneRename, MatchKind, Matching};
pub use offset::{Offset, Origin};
pub use role::Role;
pub use skeleton::Skeleton;

pub(crate) use bones::{Anchor, Joint, Skin};
pub(crate) use fit::pick;
pub(crate) use hold::Hold;

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    fit::FITS.trim(keep);
    sockets::SOCKETS.trim(keep);
    read::RIGS.trim(keep);
}
