//! The immutable data of a model: its bones, skins and roles, and how one model fits another.
//!
//! A [`Rig`] holds the file's bind data and never the live pose. So a plan that is made from it is
//! the same for a host that is moved, scaled or in mid-animation, and characters share it.
//!
//! The "part" is a model that is worn or held, and the "host" is the character that wears it.

pub mod align;
mod appearance;
pub mod bind_pose;
mod bones;
mod constraint;
pub mod face;
pub mod first_outfit;
mod fist;
mod fit;
pub mod hanging;
mod hold;
mod holster;
mod humanoid;
mod humanoid_by_shape;
mod humanoid_search;
mod in_hand;
pub mod limb_joints;
mod matching;
pub mod names;
mod offset;
pub mod role;
mod skinned_surface;
mod skull;
mod sockets;
mod stance;
pub mod surface;
#[cfg(test)]
mod tests;
mod weapon;

pub use appearance::{Albedo, Appearance, DefaultShape};
pub use bones::{Bone, BoneKind, FindBoneError, Joint, JointBinding, Rig, Skin};
pub(crate) use constraint::ConstraintKind;
pub use constraint::{BoneConstraint, Constraint};
pub use face::{FaceRig, ShapeWeight};
pub use first_outfit::{Correction, FirstOutfit, ItemKind, OwnItem};
pub use fit::{Fit, FitOptions, FittedMesh, pick};
pub use hold::{Held, Hold};
pub use humanoid::{Humanoid, RoleBone};
pub use in_hand::{InHand, OffHand};
pub use matching::{BoneRename, MatchKind, Matching};
pub use offset::{Offset, Origin};
pub use role::Role;
pub use skinned_surface::SkinnedSurface;
pub(crate) use sockets::Sockets;
pub use weapon::{Holster, SecondGrip, StrikingCapsule};
