//! The stages of the pose pipeline, and what each is given in one tick.
//!
//! The stages start from the source pose, which is what the engine's animation or the game has put
//! on the bones.

use crate::{
    math::{Mat4, Vec3},
    ray,
};
use dollworks_core::{
    animation::{LocalPose, Playback, PlaybackState, Pose},
    ragdoll::Reaction,
    rig::BoneKind,
};
use fyrox::scene::{
    collider::{BitMask, InteractionGroups},
    graph::Graph,
};
use std::sync::Arc;

/// What feet stand on.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    /// The collision groups of its colliders.
    pub groups: BitMask,
    /// From it to the bare feet, through the soles of the shoes, in the world.
    pub soles: Vec3,
}

/// A game's change to a pose. Its error is logged once.
pub(crate) type Edit = Box<dyn Fn(&mut Pose) -> Result<(), String> + Send>;

/// The input of the stages before physics: clips, edits and reactions. A stage with none is idle.
#[derive(Default)]
pub(super) struct StageInput {
    /// The layers of clips to blend, and the input of foot IK.
    pub playback: Option<Playback>,
    /// What the playback's feet stand on.
    pub ground: Option<Ground>,
    /// The game's changes, in the order in which they are made.
    pub edits: Vec<Edit>,
    /// The reaction to hits, which is added on top.
    pub reaction: Option<Arc<Reaction>>,
}

/// The input of the physics stage.
pub(crate) enum PhysicsInput {
    /// A target in the world for each bone that a ragdoll's limb drives. The result is kept as the
    /// new source pose.
    Limp(Vec<Option<Mat4>>),
    /// Blends from a fixed pose to the pose of the earlier stages.
    Blend {
        /// The local pose of each bone at the start of the blend.
        from: Arc<[LocalPose]>,
        /// The weight of the earlier stages' pose, from 0 to 1.
        progress: f32,
    },
}

impl StageInput {
    /// Whether no stage has input.
    pub fn is_empty(&self) -> bool {
        self.playback.is_none() && self.edits.is_empty() && self.reaction.is_none()
    }

    /// For each bone: whether these stages read it. `None` if they read all. Only a reaction with
    /// no other input reads fewer: the bones that the limbs drive, and their ancestors.
    pub fn bones_read(&self) -> Option<&[bool]> {
        let reaction = self.reaction.as_ref()?;
        (self.playback.is_none() && self.edits.is_empty()).then_some(&reaction.is_bone_read[..])
    }

    /// Takes `pose` from the source pose through the clips, the edits and the reactions. Returns
    /// what is wrong with the edits.
    pub fn apply(
        &self,
        graph: &Graph,
        pose: &mut Pose,
        playback_state: &mut PlaybackState,
        tick: u64,
    ) -> Vec<String> {
        if let Some(playback) = &self.playback {
            let ground = self
                .ground
                .filter(|ground| ground.groups != BitMask::none());
            // Foot IK places bare feet, so the ground seems higher by the soles.
            let cast_ray = |origin: Vec3, direction, length| {
                let Ground { groups, soles } = ground?;
                let groups = InteractionGroups::new(BitMask::all(), groups);
                let mut hit = ray::hit(graph, origin - soles, direction, length, groups)?;
                hit.position += soles;
                Some(hit)
            };
            playback.apply(pose, playback_state, &cast_ray, tick);
        }

        let errors = self.apply_edits(pose);

        if let Some(reaction) = &self.reaction {
            // A stumble moves the character's node, and a gait that measures that movement steps by
            // itself. With no gait, or with a velocity from the game, the reaction must take the
            // steps.
            let foot_ik = self
                .playback
                .as_ref()
                .and_then(|playback| playback.foot_ik.as_ref());
            let takes_steps = foot_ik.is_none_or(|foot_ik| foot_ik.velocity.is_some());
            reaction.apply(pose, takes_steps);
        }
        errors
    }

    /// Runs the edits, and returns their errors. A bone that they make infinite or NaN is put back.
    fn apply_edits(&self, pose: &mut Pose) -> Vec<String> {
        if self.edits.is_empty() {
            return Vec::new();
        }
        let before = pose.locals().to_vec();
        let mut errors = Vec::new();
        for edit in &self.edits {
            if let Err(error) = edit(pose) {
                errors.push(error);
            }
        }
        for (bone, before) in before.into_iter().enumerate() {
            if before.is_finite() && !pose.local(bone).is_finite() {
                pose.set_local(bone, before);
                let name = &pose.rig().bones[bone].name;
                errors.push(format!(
                    "it gives \"{name}\" a value that is not a number. \
                     Check how that is worked out."
                ));
            }
        }
        errors
    }
}

impl PhysicsInput {
    /// Applies the physics stage to the pose of the earlier stages.
    pub(super) fn apply(&self, pose: &mut Pose) {
        match self {
            Self::Limp(targets) => pose.set_world(targets),
            Self::Blend { from, progress } => {
                for (bone, from) in from.iter().enumerate() {
                    // A rig's bones include its meshes and other nodes, which are not blended.
                    if pose.rig().bones[bone].kind == BoneKind::Joint {
                        let mut local = pose.local(bone);
                        local.position = from.position.lerp(&local.position, *progress);
                        local.rotation = from.rotation.slerp(&local.rotation, *progress);
                        pose.set_local(bone, local);
                    }
                }
            }
        }
    }
}
