//! Frees limbs that the physics has caught.
//!
//! A light limb can be driven through a thin floor by the body behind it, or be inside a wall already
//! at death. The physics would then hold it on the wrong side for good.

use super::bodies::{Bodies, BodySettings};
use crate::{math::Vec3, ray::first_solid};
use dollworks_core::ragdoll::Limbs;
use dollworks_core::ragdoll::tuning::rest::{LONGEST_REST_TIME, REST_TIME};
use fyrox::{
    graph::SceneGraph,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
    },
};

/// The seconds between two checks, while nothing is caught.
const INTERVAL: f32 = 0.1;
/// A ragdoll is free after this many checks in a row have found nothing.
const CLEAR_CHECKS: u32 = 3;
/// A joint with a wider gap is open. In metres, for a human.
const OPEN_GAP: f32 = 0.0012;
/// In metres. A shorter path is a rounding error.
const SHORTEST_PATH: f32 = 1e-5;
/// The speed at which a limb is brought back through the level. In metres per second, for a human.
const RETURN_SPEED: f32 = 2.0;

#[derive(Default)]
pub(super) struct TunnelingRecovery {
    /// One bit for each limb that no longer hits other limbs.
    wedged: u32,
    /// In seconds from now.
    next_check: f32,
    /// How many checks in a row have found nothing caught and no joint open.
    clear_checks: u32,
}

impl TunnelingRecovery {
    pub fn are_clear(&self) -> bool {
        self.clear_checks >= CLEAR_CHECKS
    }

    /// Counts down `dt` seconds, and says whether to call [`Self::free`].
    pub fn is_due(&mut self, dt: f32) -> bool {
        self.next_check -= dt;
        self.next_check <= 0.0
    }

    /// A limb behind the level hits nothing until it is back. One that is wedged among other limbs,
    /// holding a joint open, stops hitting those. Returns whether a limb was pushed.
    pub fn free(
        &mut self,
        graph: &mut Graph,
        limbs: &mut Limbs,
        bodies: &Bodies,
        settings: &BodySettings,
        seconds_still: f32,
    ) -> bool {
        let is_open =
            |limbs: &Limbs, index| limbs.joint_gap(index) > OPEN_GAP * limbs.size.max(1.0);
        let snags = find(graph, limbs, settings.level);
        let any_snag = snags.iter().any(Option::is_some);
        let is_about_to_rest = (REST_TIME - INTERVAL..=LONGEST_REST_TIME).contains(&seconds_still);
        self.next_check = if any_snag || is_about_to_rest {
            0.0
        } else {
            INTERVAL
        };
        let is_clear = !any_snag && !(0..snags.len()).any(|index| is_open(limbs, index));
        self.clear_checks = if is_clear { self.clear_checks + 1 } else { 0 };

        let mut pushed = false;
        for (index, snag) in snags.into_iter().enumerate() {
            let (own, parent) = (
                1 << index,
                1 << limbs.plan.limbs[index].parent.unwrap_or(index),
            );
            if snag.is_some() || seconds_still >= REST_TIME && is_open(limbs, index) {
                self.wedged |= parent;
            }
            if self.wedged & parent != 0 {
                self.wedged |= own;
            }
            let Ok(collider) = graph.try_get_mut(bodies.limbs[index].collider) else {
                continue;
            };
            let mut groups = if self.wedged & own != 0 {
                settings.level
            } else {
                settings.groups
            };
            let was_ghost = collider.collision_groups().filter == BitMask::none();
            if let Some(Snag { way_back, .. }) = snag.filter(|snag| snag.through || was_ghost) {
                let velocity = &mut limbs.states[index].velocity;
                *velocity +=
                    way_back * (RETURN_SPEED * limbs.size - velocity.dot(&way_back)).max(0.0);
                (groups.filter, pushed) = (BitMask::none(), true);
            }
            if collider.collision_groups() != groups {
                collider.set_collision_groups(groups);
            }
        }
        pushed
    }
}

#[derive(Clone, Copy)]
struct Snag {
    way_back: Vec3,
    /// Whether it is out on the other side, and not just pressed in.
    through: bool,
}

/// For each limb: whether the level lies between it and the first limb.
fn find(
    graph: &Graph,
    Limbs {
        plan,
        states: limbs,
        ..
    }: &Limbs,
    level: InteractionGroups,
) -> Vec<Option<Snag>> {
    // A path often starts at its own end, and a ray of no length costs as much as any other.
    let cast = |from: Vec3, to: Vec3| {
        let length = (to - from).norm();
        (length > SHORTEST_PATH).then(|| first_solid(graph, from, to - from, length, level))?
    };
    let crossing = |from, to| {
        cast(from, to).map(|hit| Snag {
            way_back: hit.normal,
            through: cast(to, from).is_some(),
        })
    };
    let mut snags: Vec<Option<Snag>> = Vec::with_capacity(limbs.len());
    for (limb, planned) in limbs.iter().zip(&plan.limbs) {
        let snag = planned.parent.and_then(|parent| {
            // This path stays inside the two capsules, so a limb bent round a corner does not count.
            let from = limbs[parent].capsule.nearest_on_axis(limb.capsule.centre());
            let entry = limb.capsule.nearest_on_axis(from);
            let own = || {
                crossing(from, entry).or_else(|| {
                    limb.capsule
                        .ends
                        .into_iter()
                        .find_map(|end| crossing(entry, end))
                })
            };
            snags[parent].filter(|snag| snag.through).or_else(own)
        });
        snags.push(snag);
    }
    snags
}
