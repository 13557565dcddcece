//! Works out a character's velocity, and whether it is in the air, from where it is in each tick.

use super::floor::FloorTracker;
use crate::{
    math::{self, Mat4, Vec3},
    pose::standing::Standing,
};
use dollworks_core::teleport;
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// The height of the body that teleport limits are given for. They scale with a body's height.
const HUMAN_HEIGHT_METRES: f32 = 1.7;

/// A character on the ground must rise or drop faster than this to leave it. In body heights per
/// second.
const TAKEOFF_SPEED: f32 = 0.6;
/// A character that rises or drops more slowly than this keeps its level. In body heights per
/// second.
const LEVEL_SPEED: f32 = 0.01;

/// The reach: how far under the feet the ground still counts as stood on. In body heights.
const GROUND_REACH: f32 = 0.08;
/// How far down a character in the air looks for ground, in reaches. It lands only when it touches.
const LANDING_DEPTH: f32 = 0.2;
/// How far down a descending character looks for ground, in reaches. A step down is no fall.
const STEP_DOWN_DEPTH: f32 = 3.0;
/// How far above the feet the ray starts, in reaches. It would miss ground that it starts inside.
const RAY_START_HEIGHT: f32 = 3.0;

/// Casts a ray down past a walker's feet, to `depth` times [`GROUND_REACH`] under them. Returns the
/// rigid body that it hits.
fn body_under(graph: &Graph, walker: &Standing, depth: f32) -> Option<Handle<Node>> {
    let reach = GROUND_REACH * walker.height;
    let origin = walker.feet() + walker.up() * RAY_START_HEIGHT * reach;
    let hit = walker.cast_ray(
        graph,
        origin,
        -walker.up(),
        (RAY_START_HEIGHT + depth) * reach,
    )?;
    Some(graph[hit.collider].parent())
}

/// Follows a character's feet from tick to tick. The default has seen nothing yet, so its first
/// update measures no movement.
#[derive(Default)]
pub(super) struct MovementTracker {
    /// The walker's `upright_to_world` at the last update.
    last_transform: Option<Mat4>,
    /// The velocity that the last update measured, even if that was a teleport.
    last_measured_velocity: Vec3,
    /// The velocity relative to the floor, in metres per second along the world's axes. A teleport
    /// counts as standing still.
    pub velocity: Vec3,
    /// Whether the character is jumping or falling.
    pub is_airborne: bool,
    /// What the character stands on.
    pub floor: FloorTracker,
}

impl MovementTracker {
    /// Takes in where the walker is, `dt` seconds after the last update. `dt` must be above 0.
    /// `given_velocity` replaces the measured one, if the game has set it.
    pub fn update(
        &mut self,
        graph: &Graph,
        walker: &Standing,
        given_velocity: Option<Vec3>,
        dt: f32,
    ) {
        let previous_velocity = self.velocity;
        let step = self.step_over_floor(graph, walker, dt);
        let measured_velocity = self.measure_velocity(step, walker.height, dt);
        self.velocity = given_velocity.unwrap_or(measured_velocity);
        self.is_airborne = self.moves_as_if_airborne(previous_velocity, walker)
            && !self.has_ground_under(graph, walker);
    }

    /// Records where the walker is, and returns how far it has gone relative to its floor.
    fn step_over_floor(&mut self, graph: &Graph, walker: &Standing, dt: f32) -> Vec3 {
        let now = walker.upright_to_world;
        let before = self.last_transform.replace(now).unwrap_or(now);
        if now == before {
            self.floor.let_go();
            return Vec3::zeros();
        }
        let feet_before = math::position(&before);
        let find_body = || body_under(graph, walker, STEP_DOWN_DEPTH);
        let carried = self
            .floor
            .update(graph, feet_before, self.is_airborne, find_body, dt);
        walker.feet() - feet_before - carried
    }

    /// Returns the velocity of a `step` of `dt` seconds, or zero if it was a teleport.
    fn measure_velocity(&mut self, step: Vec3, height: f32, dt: f32) -> Vec3 {
        let body_scale = height / HUMAN_HEIGHT_METRES;
        let is_certain_teleport =
            teleport::is_certain_teleport(step, self.last_measured_velocity, dt, body_scale);
        self.last_measured_velocity = step / dt;
        if is_certain_teleport {
            Vec3::zeros()
        } else {
            self.last_measured_velocity
        }
    }

    /// Whether the vertical speed is that of a jump or a fall.
    fn moves_as_if_airborne(&self, previous_velocity: Vec3, walker: &Standing) -> bool {
        let vertical_speed = |velocity: Vec3| velocity.dot(&walker.up()).abs();
        if !self.is_airborne {
            return vertical_speed(self.velocity) > TAKEOFF_SPEED * walker.height;
        }

        // Where the ground has no collider, keeping level is the only sign of a landing. It must
        // last for two ticks, since the top of a jump is level for one.
        let is_level = |velocity: Vec3| vertical_speed(velocity) < LEVEL_SPEED * walker.height;
        let has_landed = is_level(previous_velocity) && is_level(self.velocity);
        !has_landed
    }

    /// Whether there is ground near enough under the feet to stand on.
    fn has_ground_under(&self, graph: &Graph, walker: &Standing) -> bool {
        let depth = if self.is_airborne {
            LANDING_DEPTH
        } else if self.velocity.dot(&walker.up()) < 0.0 {
            STEP_DOWN_DEPTH
        } else {
            1.0
        };
        body_under(graph, walker, depth).is_some()
    }
}
