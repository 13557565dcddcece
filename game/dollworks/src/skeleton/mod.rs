//! Finds a character's bones, and makes other things follow them.
//!
//! A part is a skinned model, such as a coat, that is bound to the bones of a host character. The
//! steps for a part are [`Matching`] (which bone is which), [`Fit`] (where its vertices go), and
//! [`wear`] or [`SharedSkeleton`] (apply it to the scene). [`BoneAttachment`] holds a rigid object
//! on one bone, and [`ClipPlayer`] plays clips on the bones.

pub(crate) mod appearance;
mod attachment;
pub(crate) mod height;
mod humanoid_map;
pub(crate) mod nodes;
pub(crate) mod origin;
mod part_bounds;
mod part_meshes;
mod read;
mod search;
pub(crate) mod shared;
mod tailoring;

pub use crate::{
    mesh::{Worn, plan_fit, sunk, wear, world_vertices},
    pose::{
        clip_event::{ClipChange, ClipEvent},
        clip_mark::ClipMark,
        clip_player::ClipPlayer,
        clip_set::missing_clips,
        clip_summary::{ClipSummary, EventTrack},
        clips::{NoSuchClip, add_clips, find_clip, find_player, play_only},
        footstep::Footstep,
        play::Play,
    },
};
pub use attachment::BoneAttachment;
pub use dollworks_core::animation::ClipMove;
pub use dollworks_core::{
    rig::{
        Bone, BoneKind, BoneRename, FindBoneError, Fit, FitOptions, Humanoid, MatchKind, Matching,
        Rig, Role, RoleBone,
    },
    tailor::Sunk,
};
pub use humanoid_map::HumanoidMap;
pub use search::Skeleton;
pub use shared::SharedSkeleton;
