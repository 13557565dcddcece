//! Slows time for one ragdoll whenever a full physics step would be too long for it.
//!
//! The physics finds a contact only once shapes touch, so a fast limb can cross a thin floor in one
//! step, and a long frame tears joints. The usual cures change the physics of the whole scene.
//! Scaling a ragdoll's velocities by a `pace` and its gravity by the square changes nobody else's,
//! and loses no momentum.

use crate::{math::Vec3, ray::first_solid};
use dollworks_core::ragdoll::Limbs;
use dollworks_core::ragdoll::tuning::rest::LONGEST_STEP;
use fyrox::scene::{collider::InteractionGroups, graph::Graph};

const SLOWEST: f32 = 0.01;
/// How far a limb may sink into the level in one step, as a share of its radius.
const MOST_SINK: f32 = 0.45;
/// How far a limb may turn in one step, in radians.
const MOST_TURN: f32 = 0.4;
/// How far a limb may move against the rest of the body in one step, in metres for a human.
const MOST_SPREAD: f32 = 0.15;

/// The share of a step of `dt` seconds that the ragdoll can safely take.
pub(super) fn safe_pace(
    graph: &Graph,
    Limbs {
        states: limbs,
        size,
        ..
    }: &Limbs,
    level: InteractionGroups,
    dt: f32,
) -> f32 {
    let mut step = dt.min(LONGEST_STEP);
    for limb in limbs {
        let radius = limb.capsule.radius;
        for end in limb.capsule.ends {
            let velocity = limb.velocity_at(end);
            let travel = velocity.norm() * step;
            if travel < MOST_SINK * radius {
                continue;
            }
            let Some(hit) = first_solid(graph, end, velocity, travel + 2.0 * radius, level) else {
                continue;
            };
            let closing = velocity.dot(&hit.normal).abs();
            let gap = (hit.position.coords - end).dot(&hit.normal).abs() - radius;
            step = step.min((gap.max(0.0) + MOST_SINK * radius) / closing.max(1e-6));
        }
    }
    let spin = limbs
        .iter()
        .map(|limb| limb.spin.norm())
        .fold(0.0, f32::max);
    step = step.min(MOST_TURN / spin.max(1e-6));
    let mean = limbs.iter().map(|limb| limb.velocity).sum::<Vec3>() / limbs.len() as f32;
    let spread = limbs
        .iter()
        .map(|limb| (limb.velocity - mean).norm())
        .fold(0.0, f32::max);
    step = step.min(MOST_SPREAD * size / spread.max(1e-6));
    (step / dt).clamp(SLOWEST, 1.0)
}

/// The level pushes a slowed ragdoll at full speed, which would be multiplied when its time speeds up again.
/// `before` is the body's velocity before the step. Returns whether the limbs' velocities have changed.
pub(super) fn drop_false_speed(
    graph: &Graph,
    limbs: &mut Limbs,
    before: Vec3,
    pace: f32,
    dt: f32,
) -> bool {
    let (now, most) = (
        limbs.velocity(),
        before.norm() + 2.0 * graph.physics.gravity.norm() * dt * pace,
    );
    let has_gained = pace < 1.0 && now.norm() > most;
    if has_gained {
        let excess = (now - now.cap_magnitude(most)) * (1.0 - pace);
        limbs
            .states
            .iter_mut()
            .for_each(|limb| limb.velocity -= excess);
    }
    has_gained
}

/// The seconds that the scene's physics advances in a tick of `dt` seconds. It is 0 in a pause.
pub(crate) fn step_time(graph: &Graph, dt: f32) -> f32 {
    if *graph.physics.enabled {
        graph
            .physics
            .integration_parameters
            .dt
            .unwrap_or(dt)
            .max(0.0)
    } else {
        0.0
    }
}
