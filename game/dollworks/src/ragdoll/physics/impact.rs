//! Finds where limbs have struck something. The engine has no such events, and asking it for contacts is slow.

use super::bodies::Bodies;
use crate::math::Vec3;
use dollworks_core::ragdoll::LimbState;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{collider::Collider, graph::Graph},
};

/// In metres per second, for a human.
const SLOWEST: f32 = 1.0;
/// The seconds in which one limb has no second impact.
const PAUSE: f32 = 0.2;

pub(crate) struct Impact {
    pub limb: usize,
    pub point: Vec3,
    pub normal: Vec3,
    pub speed: f32,
    pub collider: Handle<Collider>,
}

#[derive(Default)]
pub(super) struct Impacts {
    pub found: Vec<Impact>,
    /// Limbs that have had one, and the seconds since.
    recent: Vec<(usize, f32)>,
}

impl Impacts {
    /// `before` and `after` have each limb on both sides of a step of `dt` seconds.
    pub fn find(
        &mut self,
        graph: &Graph,
        bodies: &Bodies,
        [before, after]: [&[LimbState]; 2],
        size: f32,
        dt: f32,
    ) {
        self.recent.iter_mut().for_each(|own| own.1 += dt);
        self.recent.retain(|own| own.1 < PAUSE);
        let slowest = SLOWEST * size.sqrt();
        for (limb, (was, now)) in before.iter().zip(after).enumerate() {
            let jumps = now
                .capsule
                .ends
                .map(|end| (now.velocity_at(end) - was.velocity_at(end)).norm());
            let own = bodies.limbs[limb].collider;
            let is_due = jumps[0].max(jumps[1]) > 0.7 * slowest
                && self.recent.iter().all(|other| other.0 != limb);
            let Some(collider) = graph.try_get(own).ok().filter(|_| is_due) else {
                continue;
            };
            let pairs = collider.active_contacts(&graph.physics);
            let impacts = pairs
                .filter(|pair| {
                    bodies
                        .limbs
                        .iter()
                        .all(|body| body.collider != pair.other(own))
                })
                .flat_map(|pair| {
                    let (is_first, collider) = (pair.collider1 == own, pair.other(own));
                    pair.manifolds.into_iter().flat_map(move |manifold| {
                        let normal = if is_first {
                            -manifold.normal
                        } else {
                            manifold.normal
                        };
                        manifold
                            .points
                            .into_iter()
                            .filter(|contact| contact.impulse > 0.0)
                            .map(move |contact| {
                                let point = now.capsule.centre()
                                    + now.turn
                                        * if is_first {
                                            contact.local_p1
                                        } else {
                                            contact.local_p2
                                        };
                                Impact {
                                    limb,
                                    point,
                                    normal,
                                    speed: -was.velocity_at(point).dot(&normal),
                                    collider,
                                }
                            })
                    })
                });
            if let Some(impact) = impacts
                .filter(|own| own.speed >= slowest)
                .max_by(|a, b| a.speed.total_cmp(&b.speed))
            {
                self.found.push(impact);
                self.recent.push((limb, 0.0));
            }
        }
    }
}
