//! Records how a body lies, and retargets that to another body, limb by limb, whatever their bones
//! and bind poses are.
//!
//! The plan lists the ragdoll's limbs and joints. Its first limb is the hips. A limb's frame is its
//! axes, with Y along the limb. A bone's key is its name in the form that all spellings share.

use crate::{
    math::{self, Mat4, Quat, Vec3},
    stored,
};
use dollworks_core::{
    ragdoll::{Limbs, RagdollPlan},
    rig::{BoneKind, Rig, Role},
};
use fyrox::{
    core::{algebra::Vector4, visitor::prelude::*},
    script::ScriptMessagePayload,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Two bodies have the same build if their mean limb lengths differ by less than this fraction.
const SAME_BUILD_TOLERANCE: f32 = 0.002;

/// How a body lies. It can be saved or sent with serde, and given to any character with a similar
/// skeleton.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ScriptMessagePayload)]
#[non_exhaustive]
pub struct Posture {
    /// The centre of the hips, in the world.
    pub centre: [f32; 3],
    /// The mean length of a limb, in metres.
    size: f32,
    /// Each limb's [`limb_key`], and the rotation of its frame in the world.
    limbs: Vec<(String, PackedQuat)>,
    /// Each [`PassiveBone`]'s key, and its rotation from the bind pose, relative to its limb's.
    bones: Vec<(String, PackedQuat)>,
}

impl Visit for Posture {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        stored::visit_as_json(self, name, visitor)
    }
}

/// A quaternion's x, y, z and w, times `i16::MAX`.
type PackedQuat = [i16; 4];

/// A bone that no limb drives, but whose rotation shows: one between two limbs, or one with a
/// humanoid role, such as a hand. Both fields are indices of bones in the rig.
#[derive(Clone, Copy)]
struct PassiveBone {
    bone: usize,
    /// The bone of the limb that carries it.
    limb_bone: usize,
}

impl Posture {
    /// Records the posture of a body. `pose` has each bone's world transform.
    pub(crate) fn of(rig: &Rig, plan: &RagdollPlan, pose: &[Mat4]) -> Self {
        let mut limbs = Vec::with_capacity(plan.limbs.len());
        for (index, limb) in plan.limbs.iter().enumerate() {
            // `bind_axes` is the limb's frame in the bind pose. This carries it to `pose`.
            let world_frame = limb.bind_axes_to_world(pose, limb.bind_axes);
            limbs.push((limb_key(rig, plan, index), pack(world_frame)));
        }

        let mut bones = Vec::new();
        for PassiveBone { bone, limb_bone } in passive_bones(rig, plan) {
            let limb_rotation = rotation_from_bind(rig, pose, limb_bone);
            let relative_rotation = limb_rotation.inverse() * rotation_from_bind(rig, pose, bone);
            bones.push((
                rig.bones[bone].normalized_name.clone(),
                pack(relative_rotation),
            ));
        }

        let hips = plan.world_capsules(pose).next();
        let centre: Vec3 = hips.map(|hips| hips.centre()).unwrap_or_default();
        Self {
            centre: centre.into(),
            size: mean_limb_length(plan, pose),
            limbs,
            bones,
        }
    }

    /// Says why a body cannot take this posture, if it cannot. The posture must have at least half
    /// of the body's limbs.
    pub(crate) fn check(&self, rig: &Rig, plan: &RagdollPlan) -> Result<(), String> {
        let known = (0..plan.limbs.len())
            .filter(|&limb| find_rotation(&self.limbs, &limb_key(rig, plan, limb)).is_some())
            .count();
        if !math::is_finite(&self.centre.into()) {
            Err("a posture's centre is not a number. Check where it comes from.".into())
        } else if 2 * known < plan.limbs.len() {
            Err(format!(
                "a posture has only {known} of its {} limbs. Use one from a like skeleton.",
                plan.limbs.len()
            ))
        } else {
            Ok(())
        }
    }

    /// Whether it was taken from a body of the same build as this one. Any other would lie in the
    /// ground or above it.
    pub(crate) fn has_same_build(&self, plan: &RagdollPlan, pose: &[Mat4]) -> bool {
        (mean_limb_length(plan, pose) / self.size - 1.0).abs() < SAME_BUILD_TOLERANCE
    }

    /// The world transforms that put a body in this posture, with `None` for each bone that keeps
    /// its local transform. `pose` has each bone's world transform now.
    pub(crate) fn targets(
        &self,
        rig: &Rig,
        plan: &Arc<RagdollPlan>,
        mut pose: Vec<Mat4>,
    ) -> Vec<Option<Mat4>> {
        // Passive bones are copied only between bodies of the same build. They come first, since
        // they move the joints of the limbs below them.
        let passive = if self.has_same_build(plan, &pose) {
            passive_bones(rig, plan)
        } else {
            Vec::new()
        };
        for &passive_bone in &passive {
            self.rotate_passive_bone(rig, &mut pose, passive_bone);
        }

        let mut limbs = Limbs::at_rest(plan.clone(), pose);
        self.rotate_limbs(rig, plan, &mut limbs);
        // Of the limbs' positions, `bone_targets` reads only the centre of the hips.
        limbs.states[0].capsule.ends = [Vec3::from(self.centre); 2];
        let mut targets = limbs.bone_targets();

        // Each passive bone goes along with its limb.
        let pose = &limbs.start_pose;
        for PassiveBone { bone, limb_bone } in passive {
            targets[bone] = targets[limb_bone]
                .map(|limb_target| limb_target * math::inverse(&pose[limb_bone]) * pose[bone]);
        }
        targets
    }

    /// Gives a passive bone its saved rotation relative to its limb, if the posture has one. The
    /// bones under it go along.
    fn rotate_passive_bone(
        &self,
        rig: &Rig,
        pose: &mut [Mat4],
        PassiveBone { bone, limb_bone }: PassiveBone,
    ) {
        let Some(relative_rotation) = find_rotation(&self.bones, &rig.bones[bone].normalized_name)
        else {
            return;
        };
        let wanted = rotation_from_bind(rig, pose, limb_bone) * relative_rotation;
        let correction = wanted * rotation_from_bind(rig, pose, bone).inverse();
        let joint = math::position(&pose[bone]);
        let correction_about_joint = correction
            .to_homogeneous()
            .append_translation(&(joint - correction * joint));

        // A bone's descendants all come after it.
        for (other, transform) in pose.iter_mut().enumerate().skip(bone) {
            if other == bone || rig.is_under(other, bone) {
                *transform = correction_about_joint * *transform;
            }
        }
    }

    /// Sets each limb's rotation, so that its frame is the saved one.
    ///
    /// A limb that the posture lacks keeps its present rotation relative to its parent. If the
    /// posture lacks the first limb, that takes the frame of the posture's first limb.
    fn rotate_limbs(&self, rig: &Rig, plan: &RagdollPlan, limbs: &mut Limbs) {
        for (index, limb) in plan.limbs.iter().enumerate() {
            let inverse_frame = limb
                .bind_axes_to_world(&limbs.start_pose, limb.bind_axes)
                .inverse();
            let saved_frame = find_rotation(&self.limbs, &limb_key(rig, plan, index));
            let rotation = if let Some(saved_frame) = saved_frame {
                saved_frame * inverse_frame
            } else if let Some(parent) = limb.parent {
                limbs.states[parent].rotation_since_start
            } else if let Some((_, first_frame)) = self.limbs.first() {
                unpack(*first_frame) * inverse_frame
            } else {
                Quat::identity()
            };
            limbs.states[index].rotation_since_start = rotation;
        }
    }
}

fn pack(rotation: Quat) -> PackedQuat {
    rotation
        .coords
        .map(|part| (part * i16::MAX as f32).round() as i16)
        .into()
}

/// Normalizes the quaternion. Four zeros give the identity.
fn unpack(packed: PackedQuat) -> Quat {
    let min_norm = 0.0;
    Quat::try_new(Vector4::from(packed).cast().into(), min_norm).unwrap_or_default()
}

fn find_rotation(saved: &[(String, PackedQuat)], wanted_key: &str) -> Option<Quat> {
    saved
        .iter()
        .find(|(key, _)| key.as_str() == wanted_key)
        .map(|(_, packed)| unpack(*packed))
}

/// The name by which a limb is matched between bodies: its humanoid role, or else its bone's key.
fn limb_key(rig: &Rig, plan: &RagdollPlan, index: usize) -> String {
    let limb = &plan.limbs[index];
    // The spine limb that the arms branch from is told apart from any spine limb below it.
    let is_chest = limb.role == Some(Role::Spine) && plan.children(index).count() > 1;
    let role = if is_chest {
        Some(Role::Chest)
    } else {
        limb.role
    };
    match role {
        Some(role) => role.to_string(),
        None => rig.bones[limb.bone].normalized_name.clone(),
    }
}

/// Lists a rig's passive bones, parents first.
fn passive_bones(rig: &Rig, plan: &RagdollPlan) -> Vec<PassiveBone> {
    (0..rig.bones.len())
        .filter(|&bone| is_passive(rig, plan, bone))
        .filter_map(|bone| {
            let limb = plan.limb_of(rig, bone)?;
            Some(PassiveBone {
                bone,
                limb_bone: plan.limbs[limb].bone,
            })
        })
        .collect()
}

fn is_passive(rig: &Rig, plan: &RagdollPlan, bone: usize) -> bool {
    // A rig's bones include its meshes and other nodes.
    if rig.bones[bone].kind != BoneKind::Joint || plan.driving_limb_of_bone[bone].is_some() {
        return false;
    }
    let has_role = rig.humanoid.role(bone).is_some();
    has_role || plan.limbs.iter().any(|limb| rig.is_under(limb.bone, bone))
}

/// The rotation that takes a bone from the bind pose to where `pose` has it in the world.
fn rotation_from_bind(rig: &Rig, pose: &[Mat4], bone: usize) -> Quat {
    math::rotation(&(pose[bone] * math::inverse(&rig.bones[bone].bind)))
}

fn mean_limb_length(plan: &RagdollPlan, pose: &[Mat4]) -> f32 {
    let total_length: f32 = plan.world_capsules(pose).map(|limb| limb.length()).sum();
    total_length / plan.limbs.len() as f32
}
