//! Moves a character through the level.
//!
//! A character is the child of a capsule-shaped rigid body. The capsule never turns; the child
//! does. A ray holds the capsule above the feet, so it climbs steps and stands still on a slope.
//!
//! `ease(rate, dt)` is the fraction of the way to a goal to cover in one tick, for exponential
//! smoothing.

use dollworks::{
    math::{self, Quat, Vec3},
    ray::first_solid,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// Every collision group but the ragdolls', which is bit 31.
pub const SOLID: BitMask = BitMask(!(1 << 31));

/// The highest step that is walked up or down, in metres.
const STEP_HEIGHT: f32 = 0.45;
/// Multiplies gravity in the air, because a jump under plain gravity feels slow.
const GRAVITY_SCALE: f32 = 1.6;
/// How quickly the velocity follows the wanted one on the ground, per second.
const GROUND_CONTROL_RATE: f32 = 14.0;
/// The same in the air, where a character can steer only a little.
const AIR_CONTROL_RATE: f32 = 3.0;
/// Feet that come this close to the floor have landed, in metres.
const LANDING_MARGIN: f32 = 0.02;
/// The shortest time in which the feet are brought to the floor, in seconds. It smooths steps.
const FLOOR_SNAP_SECONDS: f32 = 0.04;

/// Returns a node's position in the world.
pub fn place_of(graph: &Graph, node: Handle<Node>) -> Vec3 {
    math::position(&math::world_transform(graph, node))
}

/// Returns the horizontal part of a vector.
pub fn flat(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

/// Returns the horizontal direction in which a node's +Z axis points, in the world.
pub fn facing(graph: &Graph, node: Handle<Node>) -> Vec3 {
    let world_forward = math::world_transform(graph, node).column(2).xyz();
    math::direction(flat(world_forward)).unwrap_or(Vec3::z())
}

/// Turns a node about the vertical axis, by `fraction` of the angle to `direction`.
///
/// The node's parent must not be rotated.
pub fn turn_towards(graph: &mut Graph, node: Handle<Node>, direction: Vec3, fraction: f32) {
    let from = facing(graph, node);
    let to = math::direction(flat(direction)).unwrap_or(from);
    let yaw = from.x.atan2(from.z);
    let remaining_angle = from.cross(&to).y.atan2(from.dot(&to));
    let new_yaw = yaw + remaining_angle * fraction;
    graph[node]
        .local_transform_mut()
        .set_rotation(Quat::new(Vec3::y() * new_yaw));
}

/// Returns the height of the floor, if there is one between a step above `feet` and `depth` metres
/// below them. `floors` are the collision groups that count as a floor.
pub fn ground_height(graph: &Graph, feet: Vec3, depth: f32, floors: BitMask) -> Option<f32> {
    let groups = InteractionGroups::new(BitMask::all(), floors);
    let origin = feet + Vec3::y() * STEP_HEIGHT;
    let hit = first_solid(graph, origin, -Vec3::y(), STEP_HEIGHT + depth, groups)?;
    Some(hit.position.y)
}

/// Drives a character's capsule, and remembers how it moves.
#[derive(Default)]
pub struct Walker {
    /// The horizontal velocity in the world, in metres per second.
    pub velocity: Vec3,
    /// Whether the character is jumping or falling.
    pub airborne: bool,
}

impl Walker {
    /// Sets the velocity of the capsule above `character` for this tick.
    ///
    /// `jump_speed` is the upward speed of a jump that starts now, or 0 for none. `floors` are the
    /// collision groups to stand on.
    pub fn walk(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        wanted_velocity: Vec3,
        jump_speed: f32,
        floors: BitMask,
        dt: f32,
    ) {
        let capsule = graph[character].parent();
        let feet = place_of(graph, character);
        let ahead = facing(graph, character);
        let floor = ground_height(graph, feet, STEP_HEIGHT, floors);
        let Ok(body) = graph.try_get_mut_of_type::<RigidBody>(capsule) else {
            return;
        };

        // Start from the velocity that the physics left, or the legs would run against a wall.
        let control_rate = if self.airborne {
            AIR_CONTROL_RATE
        } else {
            GROUND_CONTROL_RATE
        };
        self.velocity = flat(body.lin_vel()).lerp(&wanted_velocity, math::ease(control_rate, dt));
        let upward_speed = self.jump_or_land(body.lin_vel().y, feet.y, floor, jump_speed, dt);

        if body.body_type() != RigidBodyType::Dynamic {
            body.set_body_type(RigidBodyType::Dynamic);
        }
        body.set_gravity_scale(if self.airborne { GRAVITY_SCALE } else { 0.0 });
        body.set_lin_vel(self.velocity + Vec3::y() * upward_speed);

        // Getting up rotates the capsule, and the engine misreads a rotated body now and then. So
        // the rotation is handed over to the character.
        if **body.local_transform().rotation() != Quat::identity() {
            body.local_transform_mut().set_rotation(Quat::identity());
            let whole_turn = 1.0;
            turn_towards(graph, character, ahead, whole_turn);
        }
    }

    /// Decides whether the character is in the air, and returns its new upward speed.
    fn jump_or_land(
        &mut self,
        upward_speed: f32,
        feet_height: f32,
        floor_height: Option<f32>,
        jump_speed: f32,
        dt: f32,
    ) -> f32 {
        // A falling character lands in the tick in which its feet would pass the floor.
        let lands_on = |floor: f32| {
            upward_speed <= 0.0 && feet_height + upward_speed * dt <= floor + LANDING_MARGIN
        };
        let support = floor_height.filter(|&floor| !self.airborne || lands_on(floor));

        match support {
            Some(_) if jump_speed > 0.0 => {
                self.airborne = true;
                jump_speed
            }
            Some(floor) => {
                self.airborne = false;
                (floor - feet_height) / dt.max(FLOOR_SNAP_SECONDS)
            }
            None if self.airborne => upward_speed,
            // The character has just walked off an edge.
            None => {
                self.airborne = true;
                0.0
            }
        }
    }
}
