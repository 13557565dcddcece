//! Frees limbs that the physics has caught.
//!
//! A light limb can be driven through a thin floor by the body behind it, or be inside a wall already
//! at death. The physics would then hold it on the wrong side for good.

use super::{
    fall::{Fall, Moving},
    plan::Plan,
    rest::{LONGEST_REST_TIME, REST_TIME},
};
use crate::{
    math::{self, Vec3},
    ray::first_solid,
};
use fyrox::{
    graph::SceneGraph,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
    },
};

#[derive(Default)]
pub(super) struct Snags {
    /// One bit for each limb that no longer hits other limbs.
    wedged: u32,
    /// In seconds from now.
    next_check: f32,
    /// How many checks in a row have found nothing caught and no joint open.
    clear_checks: u32,
}

impl Snags {
    pub fn are_clear(&self) -> bool {
        self.clear_checks >= 3
    }
}

impl Fall {
    /// A limb behind the level hits nothing until it is back. One that is wedged among other limbs,
    /// holding a joint open, stops hitting those.
    pub fn free_snags(&mut self, graph: &mut Graph, dt: f32) {
        self.snags.next_check -= dt;
        if self.snags.next_check > 0.0 && self.pace == 1.0 {
            return;
        }
        let snags = find(graph, &self.plan, &self.limbs, self.material.level);
        let (any_snag, still_for) = (snags.iter().any(Option::is_some), self.rest.still_for);
        let is_about_to_rest = (REST_TIME - 0.1..=LONGEST_REST_TIME).contains(&still_for);
        self.snags.next_check = if any_snag || is_about_to_rest { 0.0 } else { 0.1 };
        let is_clear = !any_snag && !(0..self.limbs.len()).any(|limb| self.is_open(limb));
        self.snags.clear_checks = if is_clear { self.snags.clear_checks + 1 } else { 0 };

        for (index, snag) in snags.into_iter().enumerate() {
            let (own, parent) = (1 << index, 1 << self.plan.limbs[index].parent.unwrap_or(index));
            if snag.is_some() || still_for >= REST_TIME && self.is_open(index) {
                self.snags.wedged |= parent;
            }
            if self.snags.wedged & parent != 0 {
                self.snags.wedged |= own;
            }
            let Ok(collider) = graph.try_get_mut(self.bodies.limbs[index].collider) else { continue };
            let mut groups =
                if self.snags.wedged & own != 0 { self.material.level } else { self.material.groups };
            let was_ghost = collider.collision_groups().filter == BitMask::none();
            if let Some(Snag { way_back, .. }) = snag.filter(|snag| snag.through || was_ghost) {
                let velocity = &mut self.limbs[index].velocity;
                *velocity += way_back * (2.0 * self.size - velocity.dot(&way_back)).max(0.0);
                (groups.filter, self.pushed) = (BitMask::none(), true);
            }
            if collider.collision_groups() != groups {
                collider.set_collision_groups(groups);
            }
        }
    }

    /// Whether the limb's joint to its parent has come apart by more than a millimetre or so.
    fn is_open(&self, index: usize) -> bool {
        let joint = math::position(&self.start_pose[self.plan.limbs[index].bone]);
        let on = |limb: usize| {
            self.limbs[limb].capsule.centre()
                + self.limbs[limb].turn * (joint - self.start_capsules[limb].centre())
        };
        self.plan.limbs[index]
            .parent
            .is_some_and(|parent| (on(parent) - on(index)).norm() > 0.0012 * self.size.max(1.0))
    }
}

#[derive(Clone, Copy)]
struct Snag {
    way_back: Vec3,
    /// Whether it is out on the other side, and not just pressed in.
    through: bool,
}

/// For each limb: whether the level lies between it and the first limb.
fn find(graph: &Graph, plan: &Plan, limbs: &[Moving], level: InteractionGroups) -> Vec<Option<Snag>> {
    let cast = |from: Vec3, to: Vec3| first_solid(graph, from, to - from, (to - from).norm(), level);
    let crossing =
        |from, to| cast(from, to).map(|hit| Snag { way_back: hit.normal, through: cast(to, from).is_some() });
    let mut snags: Vec<Option<Snag>> = Vec::with_capacity(limbs.len());
    for (limb, planned) in limbs.iter().zip(&plan.limbs) {
        let snag = planned.parent.and_then(|parent| {
            // This path stays inside the two capsules, so a limb bent round a corner does not count.
            let from = limbs[parent].capsule.nearest_on_axis(limb.capsule.centre());
            let entry = limb.capsule.nearest_on_axis(from);
            let own = || {
                crossing(from, entry)
                    .or_else(|| limb.capsule.ends.into_iter().find_map(|end| crossing(entry, end)))
            };
            snags[parent].filter(|snag| snag.through).or_else(own)
        });
        snags.push(snag);
    }
    snags
}
