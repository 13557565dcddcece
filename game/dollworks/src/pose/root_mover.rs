//! Moves a character by the root motion of its clip.
//!
//! A dynamic capsule gets a velocity, so that the physics stops it at walls, and the game's own walker
//! keeps its say over the height. Any other character is moved by its transform, and rays keep it out of
//! walls and on its ground.

use super::standing::Standing;
use crate::{
    character::capsule,
    math::{self, Quat, Vec3},
    ray,
};
use dollworks_core::{
    animation::{ClipMove, RootStep},
    crowd::Footing,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// What friction and damping take from a capsule's step is made up for in the next one, as long as they
/// slow it by less than this, in metres per second squared. More than that is a wall's doing.
const MAX_DRAG: f32 = 20.0;
/// How far a character that is moved by its transform stays from a wall, in metres.
const RADIUS: f32 = 0.3;
/// How far it goes between two looks at the level, in metres.
const PROBE_DISTANCE: f32 = 0.05;
/// Feet that are nearer to the ground than this stand on it, in metres.
const MAX_GROUND_GAP: f32 = 0.05;
/// Rays guide only a character whose unit up has at least this Y.
const MIN_UP_Y: f32 = 0.99;

/// What is moving a character, from one tick to the next.
#[derive(Default)]
pub(super) enum RootMover {
    /// No clip is.
    #[default]
    Idle,
    /// The physics, by its capsule's velocity.
    Driving {
        /// Where the last velocity should have taken the feet.
        expected_feet: Vec3,
        /// The unit direction along which the velocity is left to the game.
        up: Vec3,
    },
    /// Its transform.
    Carrying {
        footing: Footing,
        /// Whether it set off from the ground. One in the air keeps its height, which is the game's.
        follows_ground: bool,
    },
}

impl RootMover {
    /// Moves the character by this tick's `step`, or stops it if there is none. Returns that step as it
    /// is in the world.
    pub fn take_step(
        &mut self,
        graph: &mut Graph,
        standing: &Standing,
        step: Option<RootStep>,
        dt: f32,
    ) -> Option<ClipMove> {
        let moves_character = step.as_ref().is_some_and(|step| step.moves_character);
        let clip_move = step
            .map(|step| step.in_world(&standing.upright_to_world, dt))
            .filter(|clip_move| math::is_finite(&clip_move.offset));
        let Some(ClipMove { offset, turn, .. }) = clip_move.filter(|_| moves_character) else {
            if self.is_falling() {
                // It has gone over an edge, and would otherwise hang in the air.
                self.carry(graph, standing, Vec3::zeros(), Vec3::zeros(), dt);
            } else {
                self.let_go(graph, standing.character);
            }
            return clip_move;
        };

        let pivot_shift = turn_character(graph, standing, turn);
        match dynamic_body_of(graph, standing.character) {
            Some(body) => self.drive(graph, standing, body, offset + pivot_shift, dt),
            None => self.carry(graph, standing, offset, pivot_shift, dt),
        }
        clip_move
    }

    /// Whether it is moving the character.
    pub fn is_busy(&self) -> bool {
        !matches!(self, Self::Idle)
    }

    /// Stops moving the character. A capsule would otherwise coast on at the clip's last speed.
    pub fn let_go(&mut self, graph: &mut Graph, character: Handle<Node>) {
        if let Self::Driving { up, .. } = std::mem::take(self)
            && let Some(body) = dynamic_body_of(graph, character)
        {
            set_ground_velocity(graph, body, up, Vec3::zeros());
        }
    }

    fn is_falling(&self) -> bool {
        matches!(self, Self::Carrying { footing, follows_ground: true } if footing.is_airborne())
    }

    fn drive(
        &mut self,
        graph: &mut Graph,
        standing: &Standing,
        body: Handle<RigidBody>,
        offset: Vec3,
        dt: f32,
    ) {
        let shortfall = match self {
            Self::Driving { expected_feet, .. } => *expected_feet - standing.feet(),
            _ => Vec3::zeros(),
        };
        let offset = offset
            + math::perpendicular_part(shortfall, standing.up()).cap_magnitude(MAX_DRAG * dt * dt);
        set_ground_velocity(graph, body, standing.up(), offset / dt);
        *self = Self::Driving {
            expected_feet: standing.feet() + offset,
            up: standing.up(),
        };
    }

    fn carry(
        &mut self,
        graph: &mut Graph,
        standing: &Standing,
        mut offset: Vec3,
        pivot_shift: Vec3,
        dt: f32,
    ) {
        let feet = standing.feet();
        if !matches!(self, Self::Carrying { .. }) {
            *self = Self::Carrying {
                footing: Footing::default(),
                follows_ground: (standing.ground_at(graph, feet))
                    .is_some_and(|hit| (hit.position.coords - feet).norm() < MAX_GROUND_GAP),
            };
        }

        if let Self::Carrying {
            footing,
            follows_ground,
        } = self
            && standing.up().y > MIN_UP_Y
        {
            let cast_ray = |origin, direction, length| {
                standing
                    .cast_ray(graph, origin, direction, length)
                    .map(ray::as_ray_hit)
            };
            let level_offset = math::perpendicular_part(offset, Vec3::y());
            offset =
                footing.advance(feet, level_offset, RADIUS, dt, PROBE_DISTANCE, &cast_ray) - feet;
            if !*follows_ground {
                offset.y = 0.0;
            }
        }
        capsule::move_character(graph, standing.character, offset + pivot_shift);
    }
}

/// The rigid body with which the physics moves a character: its own node, or its capsule.
fn dynamic_body_of(graph: &Graph, character: Handle<Node>) -> Option<Handle<RigidBody>> {
    let is_dynamic = |&node: &Handle<Node>| {
        (graph.try_get_of_type::<RigidBody>(node))
            .is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
    };
    let candidates = [character, capsule::top_node(graph, character)];
    candidates
        .into_iter()
        .find(is_dynamic)
        .map(|node| node.transmute())
}

/// Sets a body's velocity over the ground, and leaves it that along `up`.
fn set_ground_velocity(graph: &mut Graph, body: Handle<RigidBody>, up: Vec3, velocity: Vec3) {
    let body = &mut graph[body];
    let vertical = up * body.lin_vel().dot(&up);
    body.set_lin_vel(vertical + velocity);
    body.wake_up();
}

/// Turns the character's node, and not its capsule. Returns how far it must then move in order to have
/// turned about its feet, which need not be at its origin.
fn turn_character(graph: &mut Graph, standing: &Standing, world_turn: Quat) -> Vec3 {
    if world_turn == Quat::identity() {
        return Vec3::zeros();
    }
    let character = standing.character;
    let from_feet = math::position(&math::world_transform(graph, character)) - standing.feet();
    let parent = math::rotation(&math::world_transform(graph, graph[character].parent()));
    let transform = graph[character].local_transform_mut();
    let rotation = parent.inverse() * world_turn * parent * **transform.rotation();
    transform.set_rotation(Quat::new_normalize(rotation.into_inner()));
    world_turn * from_feet - from_feet
}
