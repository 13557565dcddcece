//! The scripts, and the types that most games use with them.
//!
//! ```
//! use dollworks::prelude::*;
//! ```

pub use crate::{
    Runtime,
    crowd::{Crowd, CrowdBudget, CrowdChange, CrowdEvent, Member, MemberHit},
    equipment::{
        BodyShape, Catalog, DroppedItem, EquipmentChange, EquipmentEvent, EquipmentManager,
        EquipmentMessage, FirstOutfitMap, Look, Outfit, Slot,
    },
    locomotion::{Locomotion, Stance},
    make_character,
    math::{Quat, Vec3},
    problem::{Problem, ProblemKind},
    ragdoll::{
        Blast, LimbHit, LimbImpact, MeleeHit, RagdollBudget, RagdollChange, RagdollController,
        RagdollEvent, RagdollMessage, RagdollState, Shot, blast_all, cast_ray_all,
    },
    skeleton::{
        BoneAttachment, ClipChange, ClipEvent, ClipPlayer, Footstep, HumanoidMap, Play, Role,
        SharedSkeleton, Skeleton,
    },
    springs::Springs,
};
