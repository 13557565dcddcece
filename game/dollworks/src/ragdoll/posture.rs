//! Gives one body the posture of another, limb by limb, whatever their bones and bind poses are.

use crate::math::{self, Mat4, Quat, Vec3};
use dollworks_core::{
    ragdoll::{Limbs, RagdollPlan},
    rig::{BoneKind, Rig, Role},
};
use fyrox::{core::algebra::Vector4, script::ScriptMessagePayload};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How a body lies. It can be saved or sent with serde, and given to any character with a like skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ScriptMessagePayload)]
#[non_exhaustive]
pub struct Posture {
    /// Of the hips, in the world.
    pub centre: [f32; 3],
    /// The mean length of a limb, in metres.
    size: f32,
    /// Each limb's role or name, and its frame in the world.
    limbs: Vec<(String, Packed)>,
    /// The bones between limbs, and the hands: each one's name, and its turn from the bind pose against its limb.
    bones: Vec<(String, Packed)>,
}

/// A quaternion's x, y, z and w, times 32,767.
type Packed = [i16; 4];

fn pack(turn: Quat) -> Packed {
    turn.coords
        .map(|part| (part * i16::MAX as f32).round() as i16)
        .into()
}

fn unpack(packed: Packed) -> Quat {
    Quat::try_new(Vector4::from(packed).cast().into(), 0.0).unwrap_or_default()
}

fn name(rig: &Rig, plan: &RagdollPlan, limb: usize) -> String {
    let own = &plan.limbs[limb];
    let is_chest = own.role == Some(Role::Spine) && plan.children(limb).count() > 1;
    let role = if is_chest {
        Some(Role::Chest)
    } else {
        own.role
    };
    role.map_or_else(|| rig.bones[own.bone].key.clone(), |role| role.to_string())
}

/// Each with the bone of the limb that carries it. Parents come first.
fn bones_between(rig: &Rig, plan: &RagdollPlan) -> Vec<(usize, usize)> {
    let counts = |&bone: &usize| {
        rig.bones[bone].kind == BoneKind::Joint
            && plan.drivers[bone].is_none()
            && (rig.humanoid.role(bone).is_some()
                || plan.limbs.iter().any(|limb| rig.is_under(limb.bone, bone)))
    };
    let with_limb = |bone| Some((bone, plan.limbs[plan.limb_of(rig, bone)?].bone));
    (0..rig.bones.len())
        .filter(counts)
        .filter_map(with_limb)
        .collect()
}

fn from_bind(rig: &Rig, pose: &[Mat4], bone: usize) -> Quat {
    math::rotation(&(pose[bone] * math::inverse(&rig.bones[bone].bind)))
}

fn size(plan: &RagdollPlan, pose: &[Mat4]) -> f32 {
    plan.world_capsules(pose)
        .map(|limb| limb.length())
        .sum::<f32>()
        / plan.limbs.len() as f32
}

impl Posture {
    /// `pose` has each bone's world transform.
    pub(crate) fn of(rig: &Rig, plan: &RagdollPlan, pose: &[Mat4]) -> Self {
        let limbs = plan.limbs.iter().enumerate();
        let bones = bones_between(rig, plan).into_iter().map(|(bone, limb)| {
            (
                rig.bones[bone].key.clone(),
                pack(from_bind(rig, pose, limb).inverse() * from_bind(rig, pose, bone)),
            )
        });
        Self {
            centre: plan
                .world_capsules(pose)
                .next()
                .map(|first| first.centre())
                .unwrap_or_default()
                .into(),
            size: size(plan, pose),
            limbs: limbs
                .map(|(index, own)| (name(rig, plan, index), pack(own.in_world(pose, own.frame))))
                .collect(),
            bones: bones.collect(),
        }
    }

    pub(crate) fn check(&self, rig: &Rig, plan: &RagdollPlan) -> Result<(), String> {
        let known = (0..plan.limbs.len())
            .filter(|&limb| self.frame(&name(rig, plan, limb)).is_some())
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

    /// Whether it was taken from a body of this build, which then lies on the same ground.
    pub(crate) fn fits(&self, plan: &RagdollPlan, pose: &[Mat4]) -> bool {
        (size(plan, pose) / self.size - 1.0).abs() < 0.002
    }

    fn frame(&self, name: &str) -> Option<Quat> {
        self.limbs
            .iter()
            .find(|own| own.0 == name)
            .map(|own| unpack(own.1))
    }

    /// The targets that take a body from `pose` to this posture. A limb with no like goes with its parent.
    pub(crate) fn targets(
        &self,
        rig: &Rig,
        plan: &Arc<RagdollPlan>,
        mut pose: Vec<Mat4>,
    ) -> Vec<Option<Mat4>> {
        let between = if self.fits(plan, &pose) {
            bones_between(rig, plan)
        } else {
            Vec::new()
        };
        for &(bone, limb) in &between {
            let Some(own) = self.bones.iter().find(|own| own.0 == rig.bones[bone].key) else {
                continue;
            };
            let turn =
                from_bind(rig, &pose, limb) * unpack(own.1) * from_bind(rig, &pose, bone).inverse();
            let joint = math::position(&pose[bone]);
            let shift = turn
                .to_homogeneous()
                .append_translation(&(joint - turn * joint));
            let carried =
                (bone..pose.len()).filter(|&other| other == bone || rig.is_under(other, bone));
            carried.for_each(|other| pose[other] = shift * pose[other]);
        }
        let mut limbs = Limbs::at_rest(plan.clone(), pose);
        for (index, limb) in plan.limbs.iter().enumerate() {
            let turn_to =
                |frame: Quat| frame * limb.in_world(&limbs.start_pose, limb.frame).inverse();
            limbs.states[index].turn = match (self.frame(&name(rig, plan, index)), limb.parent) {
                (Some(like), _) => turn_to(like),
                (None, Some(parent)) => limbs.states[parent].turn,
                (None, None) => self
                    .limbs
                    .first()
                    .map(|first| turn_to(unpack(first.1)))
                    .unwrap_or_default(),
            };
        }
        limbs.states[0].capsule.ends = [Vec3::from(self.centre); 2];
        let (mut targets, pose) = (limbs.bone_targets(), &limbs.start_pose);
        for (bone, limb) in between {
            targets[bone] =
                targets[limb].map(|target| target * math::inverse(&pose[limb]) * pose[bone]);
        }
        targets
    }
}
