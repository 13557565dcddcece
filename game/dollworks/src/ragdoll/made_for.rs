//! Remembers which body a list of limbs was made for, so that another body does not get its measures.

use crate::{problem::Problem, skeleton::Skeleton};
use dollworks_core::ragdoll::{Limb, RagdollPlan};
use fyrox::{
    core::{Uuid, visitor::prelude::*},
    fxhash::hash64,
    scene::graph::Graph,
};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, Visit)]
#[visit(optional)]
pub(super) struct MadeFor {
    /// Tells the list from one that the game sets later.
    limbs: u64,
    model: Uuid,
}

impl MadeFor {
    fn of(graph: &Graph, skeleton: &Skeleton, limbs: &[Limb]) -> Self {
        let measures: Vec<_> = limbs
            .iter()
            .map(|limb| (&limb.bone, limb.radius.to_bits()))
            .collect();
        Self {
            limbs: hash64(&measures),
            model: skeleton
                .model(graph)
                .map(|model| model.resource_uuid())
                .unwrap_or_default(),
        }
    }

    /// A list that is new belongs to the present body.
    pub fn note(&mut self, graph: &Graph, skeleton: &Skeleton, limbs: &[Limb]) {
        let now = (!limbs.is_empty()).then(|| Self::of(graph, skeleton, limbs));
        *self = now.filter(|now| now.limbs != self.limbs).unwrap_or(*self);
    }

    /// `character` is what a problem calls it.
    pub fn plan(
        &self,
        graph: &Graph,
        skeleton: &Skeleton,
        limbs: &[Limb],
        character: &str,
    ) -> Result<Arc<RagdollPlan>, Problem> {
        let plan = |limbs: &[Limb]| RagdollPlan::shared(&skeleton.rig, limbs, character);
        let now = (!limbs.is_empty()).then(|| Self::of(graph, skeleton, limbs));
        if now.is_none_or(|now| now.limbs != self.limbs || now.model == self.model) {
            plan(limbs)
        } else if limbs.iter().all(|limb| limb.radius == 0.0) {
            plan(limbs).or_else(|problem| plan(&[]).or(Err(problem)))
        } else {
            let unmeasured = limbs.iter().map(|limb| Limb {
                radius: 0.0,
                ..limb.clone()
            });
            let kept = (!skeleton.rig.humanoid.is_complete())
                .then(|| plan(&unmeasured.collect::<Vec<_>>()).ok());
            kept.flatten().map_or_else(|| plan(&[]), Ok)
        }
    }
}
