//! Decides when a falling ragdoll has come to rest. The physics' own sleep is of no use, since a
//! jointed body trembles for ever.

use super::{
    Capsule,
    fall::{Fall, Moving},
};
use crate::math::Vec3;
use fyrox::{
    graph::SceneGraph,
    scene::{
        collider::Collider,
        graph::Graph,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// In seconds. Long enough for gravity to show, at the top of a throw.
pub(super) const REST_TIME: f32 = 0.5;
/// One that is caught gets a while longer to come free.
pub(super) const LONGEST_REST_TIME: f32 = 2.5 * REST_TIME;

#[derive(Default)]
pub(super) struct Rest {
    /// Seconds since the last push.
    pub age: f32,
    /// Seconds since a plain fall would have been over. Here and below, a giant's seconds are longer.
    pub overtime: f32,
    /// For how long the limbs have stayed near `places`.
    pub still_for: f32,
    places: Vec<Capsule>,
    /// Whether it has come to rest, and its bodies are fixed.
    pub reached: bool,
}

impl Rest {
    pub fn restart(&mut self) {
        *self = Self::default();
    }

    pub fn watch(&mut self, limbs: &[Moving], size: f32, dt: f32, pace: f32) {
        self.age += dt;
        self.overtime = (self.age / size.sqrt() - 1.5).max(0.0);
        self.still_for += dt * pace / size.sqrt();
        // A limp body creeps for a long time, so the longer it lies, the further it may and count as still.
        let near = (0.015 + 0.02 * self.overtime.powi(2)).min(0.15) * size;
        let moved = |(limb, was): (&Moving, &Capsule)| {
            (0..2).any(|end| (limb.capsule.ends[end] - was.ends[end]).norm() > near)
        };
        if self.places.is_empty() || limbs.iter().zip(&self.places).any(moved) {
            (self.places, self.still_for) = (limbs.iter().map(|limb| limb.capsule).collect(), 0.0);
        }
    }
}

impl Fall {
    /// A ragdoll at rest stays on, fixed, while it bears one that still moves. Otherwise each corpse in
    /// a heap would sink into the one that had just frozen beneath it.
    pub fn comes_to_rest(&mut self, graph: &mut Graph) -> bool {
        let wait = if self.snags.are_clear() { REST_TIME } else { LONGEST_REST_TIME };
        if !self.rest.reached && self.rest.still_for >= wait {
            self.rest.reached = true;
            for body in &self.bodies.limbs {
                graph[body.node].set_body_type(RigidBodyType::Static);
                graph[body.node].set_lin_vel(Vec3::zeros());
                graph[body.node].set_ang_vel(Vec3::zeros());
            }
        }
        let is_moving_limb = |collider| {
            let Ok(collider) = graph.try_get::<Collider>(collider) else { return false };
            let body = graph.try_get_of_type::<RigidBody>(collider.parent());
            collider.collision_groups().memberships == self.material.groups.memberships
                && body.is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
        };
        let colliders = self.bodies.limbs.iter().filter_map(|body| graph.try_get(body.collider).ok());
        let mut contacts = colliders.flat_map(|collider| collider.contacts(&graph.physics));
        self.rest.reached
            && !contacts.any(|contact| is_moving_limb(contact.collider1) || is_moving_limb(contact.collider2))
    }
}
