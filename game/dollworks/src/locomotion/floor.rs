//! Follows the rigid body that a character stands on, so that being carried is not taken for a walk.

use crate::math::{self, Mat4, Vec3};
use dollworks_core::animation::FloorMotion;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// The time between two searches for the floor under a moving character, in seconds.
const SEARCH_INTERVAL: f32 = 0.1;

/// The floor under one character.
#[derive(Default)]
pub(super) struct FloorTracker {
    /// `None` while the character does not move, or has no collider under it.
    floor: Option<Floor>,
    seconds_to_search: f32,
    /// How floors have moved the character, for foot IK.
    pub motion: FloorMotion,
}

struct Floor {
    body: Handle<Node>,
    /// The body's world transform at the last update.
    to_world: Mat4,
}

impl FloorTracker {
    /// Lets go of the floor. Call it in place of [`Self::update`] if the character has not moved,
    /// which then costs no ray.
    pub fn let_go(&mut self) {
        self.floor = None;
        self.seconds_to_search = 0.0;
        self.motion.collider_lag = Vec3::zeros();
    }

    /// Returns how far the floor has carried the point `feet` in the last `dt` seconds.
    ///
    /// `find_body` looks for the rigid body under the character. One that `is_airborne` keeps the
    /// floor that it jumped from.
    pub fn update(
        &mut self,
        graph: &Graph,
        feet: Vec3,
        is_airborne: bool,
        find_body: impl FnOnce() -> Option<Handle<Node>>,
        dt: f32,
    ) -> Vec3 {
        self.seconds_to_search -= dt;
        if self.seconds_to_search <= 0.0 && !is_airborne {
            self.seconds_to_search = SEARCH_INTERVAL;
            self.stand_on(graph, find_body());
        }

        self.motion.collider_lag = Vec3::zeros();
        let Some(floor) = self
            .floor
            .as_mut()
            .filter(|floor| graph.is_valid_handle(floor.body))
        else {
            return Vec3::zeros();
        };
        let before = std::mem::replace(
            &mut floor.to_world,
            math::world_transform(graph, floor.body),
        );
        if before == floor.to_world {
            return Vec3::zeros();
        }

        let shift = math::isometry(&floor.to_world) * math::isometry(&before).inverse();
        self.motion.travel = shift * self.motion.travel;
        self.motion.travel.rotation.renormalize_fast();
        let carried = math::displacement(&shift, feet);
        if !is_simulated(graph, floor.body) {
            self.motion.collider_lag = carried;
        }
        carried
    }

    fn stand_on(&mut self, graph: &Graph, body: Option<Handle<Node>>) {
        if self.floor.as_ref().map(|floor| floor.body) != body {
            // The engine's global transform is a tick old, so even the first update sees a move.
            self.floor = body.map(|body| Floor {
                body,
                to_world: graph[body].global_transform(),
            });
        }
    }
}

/// Whether the physics moves a rigid body, and not the game by its transform.
fn is_simulated(graph: &Graph, body: Handle<Node>) -> bool {
    graph.try_get_of_type::<RigidBody>(body).is_ok_and(|body| {
        matches!(
            body.body_type(),
            RigidBodyType::Dynamic | RigidBodyType::KinematicVelocityBased
        )
    })
}
