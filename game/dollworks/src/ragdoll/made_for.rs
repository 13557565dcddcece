//! Remembers which model a controller's list of limbs was made for, so that a character that
//! changes its body does not get the old body's capsules.
//!
//! A plan is the limbs and joints as worked out for one rig. The plan for an empty list has its
//! limbs chosen automatically.

use crate::{problem::Problem, skeleton::Skeleton};
use dollworks_core::ragdoll::{Limb, RagdollPlan};
use fyrox::{
    core::{Uuid, visitor::prelude::*},
    fxhash::hash64,
    scene::graph::Graph,
};
use std::sync::Arc;

/// A list of limbs, and the model that it was first used with. It is saved with the scene.
#[derive(Clone, Copy, Debug, Default, Visit)]
#[visit(optional)]
pub(super) struct MadeFor {
    /// A hash of the list's bones and radii, which tells it from a list that the game sets later.
    limbs: u64,
    /// The id of the model's resource, or nil for a body that comes from none.
    model: Uuid,
}

impl MadeFor {
    fn of(graph: &Graph, skeleton: &Skeleton, limbs: &[Limb]) -> Self {
        let bones_and_radii: Vec<_> = limbs
            .iter()
            .map(|limb| (&limb.bone, limb.radius.to_bits()))
            .collect();
        Self {
            limbs: hash64(&bones_and_radii),
            model: skeleton
                .model(graph)
                .map(|model| model.resource_uuid())
                .unwrap_or_default(),
        }
    }

    /// Records that `limbs` is made for this skeleton's model, unless the list is empty or is the
    /// one already recorded.
    pub fn note(&mut self, graph: &Graph, skeleton: &Skeleton, limbs: &[Limb]) {
        if limbs.is_empty() {
            return;
        }
        let current = Self::of(graph, skeleton, limbs);
        if current.limbs != self.limbs {
            *self = current;
        }
    }

    /// The ragdoll plan for a skeleton. It uses `limbs` as they are, unless they were made for
    /// another model. `character` is the name to report a problem under.
    pub fn plan(
        &self,
        graph: &Graph,
        skeleton: &Skeleton,
        limbs: &[Limb],
        character: &str,
    ) -> Result<Arc<RagdollPlan>, Problem> {
        if self.is_for_another_model(graph, skeleton, limbs) {
            refitted_plan(skeleton, limbs, character)
        } else {
            RagdollPlan::shared(&skeleton.rig, limbs, character)
        }
    }

    fn is_for_another_model(&self, graph: &Graph, skeleton: &Skeleton, limbs: &[Limb]) -> bool {
        if limbs.is_empty() {
            return false;
        }
        let current = Self::of(graph, skeleton, limbs);
        current.limbs == self.limbs && current.model != self.model
    }
}

/// Makes a plan from as much as still applies of a list that was made for another model.
///
/// A limb with a radius of 0 has its capsule fitted to the skin, and an empty list has its limbs
/// chosen too.
fn refitted_plan(
    skeleton: &Skeleton,
    limbs: &[Limb],
    character: &str,
) -> Result<Arc<RagdollPlan>, Problem> {
    let plan_from = |limbs: &[Limb]| RagdollPlan::shared(&skeleton.rig, limbs, character);

    // A list with no measurements suits any model that has its bones. If neither it nor automatic
    // limbs work, its problem is the one to report.
    if limbs.iter().all(|limb| limb.radius == 0.0) {
        return plan_from(limbs).or_else(|problem| plan_from(&[]).or(Err(problem)));
    }

    // A whole humanoid gets automatic limbs. Any other creature keeps the list's bones and joints
    // if it can, with new capsules.
    if !skeleton.rig.humanoid.is_complete() {
        let unmeasured: Vec<Limb> = limbs
            .iter()
            .map(|limb| Limb {
                radius: 0.0,
                ..limb.clone()
            })
            .collect();
        if let Ok(plan) = plan_from(&unmeasured) {
            return Ok(plan);
        }
    }
    plan_from(&[])
}
