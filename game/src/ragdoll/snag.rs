//! Frees limbs that the physics has caught.
//!
//! A light limb can be driven through a thin floor by the body behind it, or be inside a wall already
//! at death. The physics would then hold it on the wrong side for good.

use super::{fall::Moving, pace::first_solid, plan::Plan};
use crate::math::Vec3;
use fyrox::scene::{collider::InteractionGroups, graph::Graph};

#[derive(Clone, Copy)]
pub(super) enum Snag {
    /// Pressed deep into the level, which can still push it out.
    Sunk,
    /// Out on the other side. This direction leads back.
    Through(Vec3),
}

/// For each limb: whether the level lies between it and the first limb.
pub(super) fn find(
    graph: &Graph,
    plan: &Plan,
    limbs: &[Moving],
    level: InteractionGroups,
) -> Vec<Option<Snag>> {
    let cast = |from: Vec3, to: Vec3| first_solid(graph, from, to - from, (to - from).norm(), level);
    let crossing =
        |from, to| cast(from, to).map(|hit| cast(to, from).map_or(Snag::Sunk, |_| Snag::Through(hit.normal)));
    let mut ways: Vec<Option<Snag>> = Vec::with_capacity(limbs.len());
    for (limb, planned) in limbs.iter().zip(&plan.limbs) {
        let way = planned.parent.and_then(|parent| {
            // This path stays inside the two capsules, so a limb bent round a corner does not count.
            let from = limbs[parent].capsule.nearest_on_axis(limb.capsule.centre());
            let entry = limb.capsule.nearest_on_axis(from);
            let own = || {
                crossing(from, entry)
                    .or_else(|| limb.capsule.ends.into_iter().find_map(|end| crossing(entry, end)))
            };
            ways[parent].filter(|snag| matches!(snag, Snag::Through(_))).or_else(own)
        });
        ways.push(way);
    }
    ways
}
