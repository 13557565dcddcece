//! The steps of retargeting that need the host's whole pose: planting its feet, turning its twist
//! bones, and applying its constraints.
//!
//! The "host" is the character that is to play the clip, and the "source" is the rig that the clip
//! was made for. The steps work on a clip whose bones already follow the source's.

use super::{
    baked_clip::{BakedClip, Channel},
    constraints,
    planting::Planter,
    pose::Pose,
    retarget::RetargetPlan,
    twist::{self, TwistBone},
};
use crate::math::Mat4;

/// What is to be done to each clip of one retargeting plan.
pub struct Refinement {
    rest: Pose,
    planter: Option<Planter>,
    twist_bones: Vec<TwistBone>,
}

impl Refinement {
    /// `None` if the plan's clips need none of the steps.
    pub fn new(plan: &RetargetPlan) -> Option<Self> {
        let refinement = Self {
            rest: Pose::at_rest(plan.host.clone()),
            planter: Planter::new(plan),
            // A clip for the same rig has its twist bones as its author wants them.
            twist_bones: if plan.same_rig {
                Vec::new()
            } else {
                twist::find(plan.host)
            },
        };
        let has_work = refinement.planter.is_some()
            || !refinement.twist_bones.is_empty()
            || !plan.host.constraints.is_empty();
        has_work.then_some(refinement)
    }

    /// Refines a clip, and returns each bone and channel that it has changed. `source_pose` gives
    /// the source's bones in its model space at a time in the clip.
    pub fn apply(
        &self,
        clip: &mut BakedClip,
        source_pose: impl Fn(f32) -> Vec<Mat4>,
    ) -> Vec<(usize, Channel)> {
        let mut changed = match &self.planter {
            Some(planter) => planter.plant(clip, source_pose),
            None => Vec::new(),
        };

        let twist_bones: Vec<&TwistBone> = self
            .twist_bones
            .iter()
            .filter(|twist| twist.is_needed_in(clip))
            .collect();
        let constrained = self
            .rest
            .rig()
            .constraints
            .iter()
            .map(|constraint| constraint.bone);
        let rotated: Vec<usize> = twist_bones
            .iter()
            .flat_map(|twist| twist.rotated_bones())
            .chain(constrained)
            .collect();
        if rotated.is_empty() {
            return changed;
        }

        for bone in rotated {
            clip.ensure_keyed(bone, Channel::Rotation, &self.rest.local(bone));
            if !changed.contains(&(bone, Channel::Rotation)) {
                changed.push((bone, Channel::Rotation));
            }
        }
        clip.rewrite(&self.rest, |pose| {
            for twist in &twist_bones {
                twist.apply(pose);
            }
            constraints::apply(pose);
        });
        changed
    }
}
