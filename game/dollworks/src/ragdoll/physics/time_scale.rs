//! Slows time for one ragdoll whenever a full physics step would be too long for it.
//!
//! The physics finds a contact only once shapes touch, so a fast limb can cross a thin floor in one
//! step, and a long frame tears joints. The usual cures change the physics of the whole scene.
//! Multiplying one ragdoll's velocities by a time scale, and its gravity by the square of that,
//! changes no other body and loses no momentum.
//!
//! `level` has the collision groups with which a ray hits the level, and no limb. A constant that
//! ends in `_RADII` is a distance, in multiples of the limb's radius.

use crate::{math::Vec3, ray::first_solid};
use dollworks_core::ragdoll::{
    Limbs,
    tuning::{
        rest::LONGEST_STEP,
        time_scale::{
            LOOK_AHEAD_RADII, MAX_RELATIVE_TRAVEL, MAX_ROTATION, MAX_SINK_RADII, MIN_TIME_SCALE,
        },
    },
};
use fyrox::scene::{collider::InteractionGroups, graph::Graph};

/// The smallest speed that is divided by, to avoid a division by zero.
const MIN_DIVISOR: f32 = 1e-6;

/// The fraction of a physics step of `dt` seconds that the ragdoll can safely take.
pub(super) fn safe_time_scale(
    graph: &Graph,
    limbs: &Limbs,
    level: InteractionGroups,
    dt: f32,
) -> f32 {
    let safe_seconds = seconds_until_too_deep(graph, limbs, level, dt.min(LONGEST_STEP))
        .min(seconds_until_rotated_too_far(limbs))
        .min(seconds_until_spread_too_far(limbs));
    (safe_seconds / dt).clamp(MIN_TIME_SCALE, 1.0)
}

/// The time until the end of some limb has sunk as far into the level as it may, up to
/// `max_seconds`.
fn seconds_until_too_deep(
    graph: &Graph,
    limbs: &Limbs,
    level: InteractionGroups,
    max_seconds: f32,
) -> f32 {
    let mut seconds = max_seconds;
    for limb in &limbs.states {
        let radius = limb.capsule.radius;
        let max_sink = MAX_SINK_RADII * radius;
        for end in limb.capsule.ends {
            let velocity = limb.velocity_at(end);
            let travel = velocity.norm() * seconds;
            if travel < max_sink {
                continue;
            }

            let ray_length = travel + LOOK_AHEAD_RADII * radius;
            let Some(hit) = first_solid(graph, end, velocity, ray_length, level) else {
                continue;
            };
            let closing_speed = velocity.dot(&hit.normal).abs();
            let gap = (hit.position.coords - end).dot(&hit.normal).abs() - radius;
            seconds = seconds.min((gap.max(0.0) + max_sink) / closing_speed.max(MIN_DIVISOR));
        }
    }
    seconds
}

/// The time until some limb has rotated as far as it may in one step.
fn seconds_until_rotated_too_far(limbs: &Limbs) -> f32 {
    let max_spin = limbs
        .states
        .iter()
        .map(|limb| limb.spin.norm())
        .fold(0.0, f32::max);
    MAX_ROTATION / max_spin.max(MIN_DIVISOR)
}

/// The time until some limb has moved as far from the rest of the body as it may in one step.
fn seconds_until_spread_too_far(limbs: &Limbs) -> f32 {
    let states = &limbs.states;
    let mean_velocity = states.iter().map(|limb| limb.velocity).sum::<Vec3>() / states.len() as f32;
    let max_relative_speed = states
        .iter()
        .map(|limb| (limb.velocity - mean_velocity).norm())
        .fold(0.0, f32::max);
    MAX_RELATIVE_TRAVEL * limbs.size_relative_to_human / max_relative_speed.max(MIN_DIVISOR)
}

/// The seconds that the scene's physics advances in a tick of `dt` seconds. It is 0 in a pause.
pub(crate) fn step_time(graph: &Graph, dt: f32) -> f32 {
    if *graph.physics.enabled {
        running_step_time(graph, dt)
    } else {
        0.0
    }
}

/// As [`step_time`], for physics that is not paused.
pub(crate) fn running_step_time(graph: &Graph, dt: f32) -> f32 {
    // The engine takes a fixed step of 0 for none.
    let fixed_step = graph
        .physics
        .integration_parameters
        .dt
        .filter(|&step| step != 0.0);
    fixed_step.unwrap_or(dt).max(0.0)
}
