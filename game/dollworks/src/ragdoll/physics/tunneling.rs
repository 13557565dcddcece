//! Frees limbs that have tunnelled through the level, or are wedged among other limbs.
//!
//! A light limb can be driven through a thin floor by the body behind it, or be inside a wall
//! already at death. The physics would then hold it on the wrong side for good. There are two
//! cures:
//!
//! - A limb that is behind the level collides with nothing, and is pushed back until it is clear.
//! - Where a limb is caught in the level, or holds its joint open at rest, its parent and all the
//!   limbs below that count as wedged. They stop colliding with limbs for the rest of the fall.
//!
//! The hips are the limb that all the others hang from. `settings.level` has the collision groups
//! that hit only the level, and `settings.limb_collision_groups` those that may hit other limbs
//! too.

use super::bodies::{Bodies, BodySettings};
use crate::{math::Vec3, ray::first_solid};
use dollworks_core::ragdoll::{
    Capsule, Limbs,
    tuning::{
        rest::{LONGEST_REST_TIME, REST_TIME},
        tunneling::{CHECK_INTERVAL, CLEAR_CHECKS, MIN_RAY_LENGTH, OPEN_JOINT_GAP, RETURN_SPEED},
    },
};
use fyrox::{
    graph::SceneGraph,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::{Graph, physics::Intersection},
    },
};

/// The state of the checks for caught limbs, for one ragdoll.
#[derive(Default)]
pub(super) struct TunnelingRecovery {
    /// A bit for each limb that no longer collides with other limbs, by its index.
    wedged_limbs: u32,
    seconds_to_check: f32,
    /// How many checks in a row have found no limb caught and no joint open.
    clear_checks: u32,
}

/// A surface of the level that lies between a limb and the hips.
#[derive(Clone, Copy)]
struct Crossing {
    /// The surface's normal, which points back to the side that the hips are on.
    normal: Vec3,
    /// Whether the limb is out on the other side, and not just pressed in.
    is_through: bool,
}

impl TunnelingRecovery {
    /// Whether the last few checks have all found nothing wrong.
    pub fn is_clear(&self) -> bool {
        self.clear_checks >= CLEAR_CHECKS
    }

    /// Counts down `dt` seconds, and returns whether it is time to call [`Self::free_limbs`].
    pub fn count_down_to_check(&mut self, dt: f32) -> bool {
        self.seconds_to_check -= dt;
        self.seconds_to_check <= 0.0
    }

    /// Checks each limb, and applies the two cures. Returns whether it has pushed any limb.
    ///
    /// `seconds_still` is for how long the whole ragdoll has been still.
    pub fn free_limbs(
        &mut self,
        graph: &mut Graph,
        limbs: &mut Limbs,
        bodies: &Bodies,
        settings: &BodySettings,
        seconds_still: f32,
    ) -> bool {
        let crossings = find_crossings(graph, limbs, settings.level);
        self.record_check(limbs, &crossings, seconds_still);

        let mut has_pushed = false;
        for (index, crossing) in crossings.into_iter().enumerate() {
            let is_held_open = seconds_still >= REST_TIME && is_joint_open(limbs, index);
            let is_stuck = crossing.is_some() || is_held_open;
            let parent = limbs.plan.limbs[index].parent.unwrap_or(index);
            if is_stuck || self.is_wedged(parent) {
                self.mark_wedged(parent);
                self.mark_wedged(index);
            }

            let Ok(collider) = graph.try_get_mut(bodies.limbs[index].collider) else {
                continue;
            };
            let mut groups = if self.is_wedged(index) {
                settings.level
            } else {
                settings.limb_collision_groups
            };
            // A limb that is on its way back goes on until it is right out of the surface.
            let is_returning = collider.collision_groups().filter == BitMask::none();
            if let Some(crossing) = crossing
                && (crossing.is_through || is_returning)
            {
                push_back(limbs, index, crossing.normal);
                groups.filter = BitMask::none();
                has_pushed = true;
            }
            if collider.collision_groups() != groups {
                collider.set_collision_groups(groups);
            }
        }
        has_pushed
    }

    /// Counts the check as clear or not, and sets the time of the next one.
    fn record_check(&mut self, limbs: &Limbs, crossings: &[Option<Crossing>], seconds_still: f32) {
        let is_any_caught = crossings.iter().any(Option::is_some);
        // A ragdoll waits for several clear checks before it freezes, so those come on every step.
        // It is at rest once still for `REST_TIME`, or for `LONGEST_REST_TIME` with a limb caught.
        let is_about_to_rest =
            (REST_TIME - CHECK_INTERVAL..=LONGEST_REST_TIME).contains(&seconds_still);
        self.seconds_to_check = if is_any_caught || is_about_to_rest {
            0.0
        } else {
            CHECK_INTERVAL
        };

        if is_any_caught || (0..crossings.len()).any(|index| is_joint_open(limbs, index)) {
            self.clear_checks = 0;
        } else {
            self.clear_checks += 1;
        }
    }

    fn is_wedged(&self, limb: usize) -> bool {
        (self.wedged_limbs & (1 << limb)) != 0
    }

    fn mark_wedged(&mut self, limb: usize) {
        self.wedged_limbs |= 1 << limb;
    }
}

/// Whether the joint between a limb and its parent has been pulled apart.
fn is_joint_open(limbs: &Limbs, index: usize) -> bool {
    limbs.joint_gap(index) > OPEN_JOINT_GAP * limbs.size_relative_to_human.max(1.0)
}

/// Raises a limb's speed along the unit vector `direction` to [`RETURN_SPEED`].
fn push_back(limbs: &mut Limbs, index: usize, direction: Vec3) {
    let wanted_speed = RETURN_SPEED * limbs.size_relative_to_human;
    let limb = &mut limbs.states[index];
    let missing_speed = (wanted_speed - limb.velocity.dot(&direction)).max(0.0);
    limb.velocity += direction * missing_speed;
}

/// For each limb, the surface of the level that lies between it and the hips, if there is one.
fn find_crossings(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Vec<Option<Crossing>> {
    let mut crossings: Vec<Option<Crossing>> = Vec::with_capacity(limbs.states.len());
    for (limb, planned) in limbs.states.iter().zip(&limbs.plan.limbs) {
        let Some(parent) = planned.parent else {
            crossings.push(None);
            continue;
        };
        let crossing = match crossings[parent] {
            // A limb whose parent is behind a surface is behind it too.
            Some(inherited) if inherited.is_through => Some(inherited),
            _ => crossing_from_parent(graph, &limbs.states[parent].capsule, &limb.capsule, level),
        };
        crossings.push(crossing);
    }
    crossings
}

/// Finds a surface on the path from the parent's axis to the limb's, and on to each of its ends.
///
/// That path stays inside the two capsules, so a limb that is bent round a corner does not count.
fn crossing_from_parent(
    graph: &Graph,
    parent: &Capsule,
    limb: &Capsule,
    level: InteractionGroups,
) -> Option<Crossing> {
    let on_parent = parent.nearest_on_axis(limb.centre());
    let on_limb = limb.nearest_on_axis(on_parent);
    crossing_between(graph, on_parent, on_limb, level)
        .or_else(|| crossing_between(graph, on_limb, limb.ends[0], level))
        .or_else(|| crossing_between(graph, on_limb, limb.ends[1], level))
}

fn crossing_between(
    graph: &Graph,
    from: Vec3,
    to: Vec3,
    level: InteractionGroups,
) -> Option<Crossing> {
    let hit = cast_segment(graph, from, to, level)?;
    Some(Crossing {
        normal: hit.normal,
        // A ray does not hit a shape that it starts in, so the ray back hits only from beyond it.
        is_through: cast_segment(graph, to, from, level).is_some(),
    })
}

fn cast_segment(
    graph: &Graph,
    from: Vec3,
    to: Vec3,
    level: InteractionGroups,
) -> Option<Intersection> {
    let length = (to - from).norm();
    // The two points are often the same, and a ray of no length costs as much as any other.
    if length > MIN_RAY_LENGTH {
        first_solid(graph, from, to - from, length, level)
    } else {
        None
    }
}
