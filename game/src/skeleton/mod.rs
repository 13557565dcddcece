//! Finds a character's bones, and makes other things follow them.
//!
//! Everything is planned from a [`Rig`], which holds the files' bind data and never the live pose,
//! so a plan is the same for a host that is moved, scaled or in mid-animation. The steps for a part
//! are [`Matching`] (which bone is which), [`Fit`] (where its vertices go), and [`wear`] or
//! [`SharedSkeleton`] (apply it to the scene).

mod align;
mod attachment;
mod binding;
pub(crate) mod body;
mod clip_player;
mod fit;
pub(crate) mod geometry;
mod humanoid;
mod humanoid_by_shape;
mod matching;
mod names;
mod origin;
mod retarget;
mod rig;
mod role;
mod search;
mod shared;
mod skinning;
mod wear;

pub use attachment::BoneAttachment;
pub use clip_player::{ClipPlayer, add_clips, find_clip, find_player};
pub use fit::{Fit, FitOptions};
pub use humanoid::{Humanoid, HumanoidMap, RoleBone};
pub use matching::{BoneRename, MatchKind, Matching};
pub use rig::{Bone, BoneKind, Rig};
pub use role::Role;
pub use search::Skeleton;
pub use shared::SharedSkeleton;
pub use skinning::world_vertices;
pub use wear::{Worn, plan_fit, wear};

pub(crate) use clip_player::animates;
pub(crate) use fit::Anchor;
pub(crate) use names::key as name_key;
pub(crate) use search::own_nodes;
pub(crate) use wear::{MeshPlan, SurfacePlan, is_worn, plan_meshes, take_off_all};

use crate::cache::Keep;

pub(crate) fn trim_caches(keep: Keep) {
    clip_player::CLIPS.trim(keep);
    fit::FITS.trim(keep);
    rig::RIGS.trim(keep);
}
