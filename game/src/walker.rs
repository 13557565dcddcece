//! Moves a character through the level.
//!
//! It is a capsule that never turns, with a child that does. The capsule floats above the feet on a
//! ray, so it climbs steps and stands still on a slope.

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

/// Every collision group but the ragdolls'.
pub const SOLID: BitMask = BitMask(!(1 << 31));

/// In metres: the highest step that is walked up or down.
const STEP: f32 = 0.45;
/// A jump under plain gravity feels slow.
const GRAVITY_SCALE: f32 = 1.6;

pub fn place_of(graph: &Graph, node: Handle<Node>) -> Vec3 {
    math::position(&math::world_transform(graph, node))
}

pub fn flat(v: Vec3) -> Vec3 {
    Vec3::new(v.x, 0.0, v.z)
}

pub fn facing(graph: &Graph, node: Handle<Node>) -> Vec3 {
    math::direction(flat(math::world_transform(graph, node).column(2).xyz())).unwrap_or(Vec3::z())
}

/// Turns the node `share` of the way to face `towards`. Its parent must be unturned.
pub fn turn(graph: &mut Graph, node: Handle<Node>, towards: Vec3, share: f32) {
    let from = facing(graph, node);
    let to = math::direction(flat(towards)).unwrap_or(from);
    let angle = from.x.atan2(from.z) + from.cross(&to).y.atan2(from.dot(&to)) * share;
    graph[node]
        .local_transform_mut()
        .set_rotation(Quat::new(Vec3::y() * angle));
}

/// The height of what is underfoot, from a step above `feet` to `depth` below.
pub fn ground(graph: &Graph, feet: Vec3, depth: f32, floors: BitMask) -> Option<f32> {
    let groups = InteractionGroups::new(BitMask::all(), floors);
    first_solid(
        graph,
        feet + Vec3::y() * STEP,
        -Vec3::y(),
        STEP + depth,
        groups,
    )
    .map(|hit| hit.position.y)
}

#[derive(Default)]
pub struct Walker {
    /// Level with the ground, in the world.
    pub velocity: Vec3,
    pub airborne: bool,
}

impl Walker {
    /// `body` is the child of the capsule. `jump` is an upward speed, or 0. `floors` are the groups to stand on.
    pub fn walk(
        &mut self,
        graph: &mut Graph,
        body: Handle<Node>,
        wanted: Vec3,
        jump: f32,
        floors: BitMask,
        dt: f32,
    ) {
        let (capsule, feet, ahead) = (
            graph[body].parent(),
            place_of(graph, body),
            facing(graph, body),
        );
        let floor = ground(graph, feet, STEP, floors);
        let Ok(physical) = graph.try_get_mut_of_type::<RigidBody>(capsule) else {
            return;
        };
        let (mut rise, actual) = (physical.lin_vel().y, flat(physical.lin_vel()));
        // What a wall has stopped does not count, or the legs would run on the spot.
        self.velocity = actual.lerp(
            &wanted,
            math::ease(if self.airborne { 3.0 } else { 14.0 }, dt),
        );
        // It lands in the tick in which it would pass the floor.
        match floor
            .filter(|floor| !self.airborne || rise <= 0.0 && feet.y + rise * dt <= floor + 0.02)
        {
            Some(_) if jump > 0.0 => (rise, self.airborne) = (jump, true),
            Some(floor) => (rise, self.airborne) = ((floor - feet.y) / dt.max(0.04), false),
            None if self.airborne => {}
            None => (rise, self.airborne) = (0.0, true),
        }
        if physical.body_type() != RigidBodyType::Dynamic {
            physical.set_body_type(RigidBodyType::Dynamic);
        }
        physical.set_gravity_scale(if self.airborne { GRAVITY_SCALE } else { 0.0 });
        physical.set_lin_vel(self.velocity + Vec3::y() * rise);
        // Getting up turns the capsule, and the engine misreads a turned body now and then.
        if **physical.local_transform().rotation() != Quat::identity() {
            physical
                .local_transform_mut()
                .set_rotation(Quat::identity());
            turn(graph, body, ahead, 1.0);
        }
    }
}
