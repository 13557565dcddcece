//! Gives one body the posture of another, limb by limb, whatever their bones and bind poses are.

use super::{limbs::Limbs, plan::RagdollPlan};
use crate::{
    math::{Mat4, Quat, Vec3},
    rig::{Rig, Role},
};
use std::sync::Arc;

pub(crate) struct Posture {
    /// Of the first limb, in the world.
    centre: Vec3,
    /// Each limb's role, the key of its bone's name, and its frame in the world.
    limbs: Vec<(Option<Role>, String, Quat)>,
}

impl Posture {
    /// `pose` has each bone's world transform.
    pub fn of(rig: &Rig, plan: &RagdollPlan, pose: &[Mat4]) -> Self {
        let limbs = plan.limbs.iter().map(|limb| {
            (rig.humanoid.role(limb.bone), rig.bones[limb.bone].key.clone(), limb.in_world(pose, limb.frame))
        });
        let centre = plan.world_capsules(pose).next().map(|first| first.centre()).unwrap_or_default();
        Self { centre, limbs: limbs.collect() }
    }

    /// The targets that take a body from `pose` to this posture. A limb with no like goes with its parent.
    pub fn targets(&self, rig: &Rig, plan: &Arc<RagdollPlan>, pose: Vec<Mat4>) -> Vec<Option<Mat4>> {
        let mut limbs = Limbs::at_rest(plan.clone(), pose);
        for (index, limb) in plan.limbs.iter().enumerate() {
            let (role, key) = (rig.humanoid.role(limb.bone), &rig.bones[limb.bone].key);
            let like = self
                .limbs
                .iter()
                .find(|other| if role.is_some() { other.0 == role } else { other.1 == *key });
            let turn_to = |frame: Quat| frame * limb.in_world(&limbs.start_pose, limb.frame).inverse();
            limbs.states[index].turn = match (like, limb.parent) {
                (Some(like), _) => turn_to(like.2),
                (None, Some(parent)) => limbs.states[parent].turn,
                (None, None) => turn_to(self.limbs[0].2),
            };
        }
        limbs.states[0].capsule.ends = [self.centre; 2];
        limbs.bone_targets()
    }
}
