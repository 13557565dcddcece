//! Finds a character's bones, and makes other things follow them.
//!
//! The steps for a part are [`Matching`] (which bone is which), [`Fit`] (where its vertices go), and
//! [`wear`] or [`SharedSkeleton`] (apply it to the scene).

mod attachment;
mod clip_player;
mod humanoid_map;
mod part_bounds;
mod part_meshes;
mod performer;
mod shared;
mod tailoring;

/// For the editor's tools.
#[doc(hidden)]
pub use crate::{
    mesh::{Fitted, Fitting, wear_held, wear_tailored},
    rig::height::height_factor,
};
pub use crate::{
    mesh::{Worn, plan_fit, sunk, wear, world_vertices},
    pose::{
        Play,
        clips::{add_clips, find_clip, find_player, play_only},
        repertoire::missing_clips,
    },
    rig::{
        Bone, BoneKind, BoneRename, Fit, FitOptions, Humanoid, MatchKind, Matching, Rig, Role,
        RoleBone, Skeleton,
    },
    tailor::Sunk,
};
pub use attachment::BoneAttachment;
pub use clip_player::ClipPlayer;
pub use humanoid_map::HumanoidMap;
pub use performer::{ClipChange, ClipEvent};
pub use shared::SharedSkeleton;

pub(crate) use clip_player::{repertoire_of, subscribe};
pub(crate) use performer::Turn;
