//! Finds a character's bones, and makes other things follow them.
//!
//! The steps for a part are [`Matching`] (which bone is which), [`Fit`] (where its vertices go), and
//! [`wear`] or [`SharedSkeleton`] (apply it to the scene).

mod attachment;
mod clip_player;
mod humanoid_map;
mod part_bounds;
mod part_meshes;
mod shared;

pub use crate::{
    mesh::{Worn, plan_fit, wear, world_vertices},
    pose::clips::{add_clips, find_clip, find_player, play_only},
    rig::{
        Bone, BoneKind, BoneRename, Fit, FitOptions, Humanoid, MatchKind, Matching, Rig, Role, RoleBone,
        Skeleton,
    },
};
pub use attachment::BoneAttachment;
pub use clip_player::ClipPlayer;
pub use humanoid_map::HumanoidMap;
pub use shared::SharedSkeleton;
