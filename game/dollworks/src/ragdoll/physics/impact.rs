//! Finds where limbs have struck something.
//!
//! The engine has no such events, and asking it for contacts is slow. So it is asked only about
//! limbs whose velocity has changed sharply in the last step.

use super::bodies::Bodies;
use crate::math::Vec3;
use dollworks_core::ragdoll::{
    LimbState,
    tuning::impacts::{COOLDOWN_SECONDS, MIN_SPEED, MIN_VELOCITY_CHANGE_FRACTION},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{collider::Collider, graph::Graph},
};

/// A limb's collision with the level or with another body.
pub(crate) struct Impact {
    /// The index of the limb in the `RagdollPlan`, which lists the ragdoll's limbs.
    pub limb: usize,
    /// The point of contact, in the world.
    pub point: Vec3,
    /// The normal of the surface that was struck, in the world.
    pub normal: Vec3,
    /// The speed at which the limb came toward that surface, in metres per second.
    pub speed: f32,
    /// The collider that was struck.
    pub collider: Handle<Collider>,
}

/// Collects the impacts of one ragdoll.
#[derive(Default)]
pub(super) struct ImpactDetector {
    /// The impacts that have not been taken yet.
    pub untaken_impacts: Vec<Impact>,
    cooldowns: Vec<Cooldown>,
}

/// A limb that has just had an impact, and may not have another yet.
struct Cooldown {
    limb: usize,
    elapsed_seconds: f32,
}

impl ImpactDetector {
    /// Adds the impacts of a physics step of `dt` seconds to [`Self::untaken_impacts`], at most one
    /// for each limb. `size` is the body's size relative to a human's.
    pub fn detect(
        &mut self,
        graph: &Graph,
        bodies: &Bodies,
        before_step: &[LimbState],
        after_step: &[LimbState],
        size: f32,
        dt: f32,
    ) {
        for cooldown in &mut self.cooldowns {
            cooldown.elapsed_seconds += dt;
        }
        self.cooldowns
            .retain(|cooldown| cooldown.elapsed_seconds < COOLDOWN_SECONDS);

        // The speed of a fall grows with the square root of its height.
        let min_speed = MIN_SPEED * size.sqrt();
        for (limb, (before, after)) in before_step.iter().zip(after_step).enumerate() {
            let is_jolted =
                velocity_change(before, after) > MIN_VELOCITY_CHANGE_FRACTION * min_speed;
            if is_jolted
                && !self.is_cooling_down(limb)
                && let Some(impact) = hardest_impact(graph, bodies, limb, before, after, min_speed)
            {
                self.untaken_impacts.push(impact);
                self.cooldowns.push(Cooldown {
                    limb,
                    elapsed_seconds: 0.0,
                });
            }
        }
    }

    fn is_cooling_down(&self, limb: usize) -> bool {
        self.cooldowns.iter().any(|cooldown| cooldown.limb == limb)
    }
}

/// The larger of the changes in velocity at the two ends of a limb, in metres per second.
fn velocity_change(before: &LimbState, after: &LimbState) -> f32 {
    let [first, second] = after
        .capsule
        .ends
        .map(|end| (after.velocity_at(end) - before.velocity_at(end)).norm());
    first.max(second)
}

/// Of a limb's contacts with anything but its own ragdoll, the one that it came toward fastest.
/// `None` if that was slower than `min_speed`.
fn hardest_impact(
    graph: &Graph,
    bodies: &Bodies,
    limb: usize,
    before: &LimbState,
    after: &LimbState,
    min_speed: f32,
) -> Option<Impact> {
    let limb_collider = bodies.limbs[limb].collider;
    let collider = graph.try_get(limb_collider).ok()?;

    let mut hardest = None;
    let mut speed_to_beat = min_speed;
    for pair in collider.active_contacts(&graph.physics) {
        let struck = pair.other(limb_collider);
        if bodies.limbs.iter().any(|body| body.collider == struck) {
            continue;
        }

        let is_limb_first = pair.collider1 == limb_collider;
        for manifold in &pair.manifolds {
            // A manifold's normal points from the first collider to the second.
            let normal = if is_limb_first {
                -manifold.normal
            } else {
                manifold.normal
            };
            for contact in &manifold.points {
                let local_point = if is_limb_first {
                    contact.local_p1
                } else {
                    contact.local_p2
                };
                let point = after.capsule.centre() + after.rotation_since_start * local_point;
                let speed = -before.velocity_at(point).dot(&normal);
                if contact.impulse > 0.0 && speed >= speed_to_beat {
                    speed_to_beat = speed;
                    hardest = Some(Impact {
                        limb,
                        point,
                        normal,
                        speed,
                        collider: struck,
                    });
                }
            }
        }
    }
    hardest
}
