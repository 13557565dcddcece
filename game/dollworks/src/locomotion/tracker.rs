//! Works out a character's velocity, and whether it is in the air, from where it is in each tick.

use crate::{math::Vec3, ray::first_solid};
use dollworks_core::teleport;
use fyrox::scene::{
    collider::{BitMask, InteractionGroups},
    graph::Graph,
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

/// Follows a character's feet from tick to tick. The default has seen nothing yet, so its first
/// update measures no movement.
#[derive(Default)]
pub(super) struct MovementTracker {
    /// Where the feet were in the world at the last update.
    last_position: Option<Vec3>,
    /// The velocity that the last update measured, even if that was a teleport.
    last_measured_velocity: Vec3,
    /// The velocity in the world, in metres per second. A teleport counts as standing still.
    pub velocity: Vec3,
    /// Whether the character is jumping or falling.
    pub is_airborne: bool,
}

impl MovementTracker {
    /// Takes in where the `feet` are, `dt` seconds after the last update. `dt` must be above 0.
    ///
    /// `feet` and the body's `height` are in world space. `given_velocity` replaces the measured
    /// one, if the game has set it. `ground` has the collision groups that can be stood on.
    pub fn update(
        &mut self,
        graph: &Graph,
        feet: Vec3,
        height: f32,
        given_velocity: Option<Vec3>,
        ground: BitMask,
        dt: f32,
    ) {
        let previous_velocity = self.velocity;
        let measured_velocity = self.measure_velocity(feet, height, dt);
        self.velocity = given_velocity.unwrap_or(measured_velocity);

        self.is_airborne = self.moves_as_if_airborne(previous_velocity, height)
            && !self.has_ground_under(graph, feet, height, ground);
    }

    /// Records the new position of the feet, and returns the velocity with which they got there.
    /// That is zero if they were teleported.
    fn measure_velocity(&mut self, feet: Vec3, height: f32, dt: f32) -> Vec3 {
        let step = feet - self.last_position.unwrap_or(feet);
        self.last_position = Some(feet);

        // A teleport is far from both the last velocity and standing still. A sudden stop, and the
        // tick after a teleport, are far from only the first.
        let body_scale = height / HUMAN_HEIGHT_METRES;
        let is_teleport = teleport::is_teleport(step, self.last_measured_velocity, dt, body_scale)
            && teleport::is_teleport(step, Vec3::zeros(), dt, body_scale);
        self.last_measured_velocity = step / dt;

        if is_teleport {
            Vec3::zeros()
        } else {
            self.last_measured_velocity
        }
    }

    /// Whether the vertical speed is that of a jump or a fall.
    fn moves_as_if_airborne(&self, previous_velocity: Vec3, height: f32) -> bool {
        if !self.is_airborne {
            return self.velocity.y.abs() > TAKEOFF_SPEED * height;
        }

        // Where the ground has no collider, keeping level is the only sign of a landing. It must
        // last for two ticks, since the top of a jump is level for one.
        let is_level = |velocity: Vec3| velocity.y.abs() < LEVEL_SPEED * height;
        let has_landed = is_level(previous_velocity) && is_level(self.velocity);
        !has_landed
    }

    /// Casts a ray down past the feet, and tells whether it hits ground near enough to stand on.
    fn has_ground_under(&self, graph: &Graph, feet: Vec3, height: f32, ground: BitMask) -> bool {
        let reach = GROUND_REACH * height;
        let depth = if self.is_airborne {
            LANDING_DEPTH * reach
        } else if self.velocity.y < 0.0 {
            STEP_DOWN_DEPTH * reach
        } else {
            reach
        };

        let origin = feet + Vec3::y() * RAY_START_HEIGHT * reach;
        let length = RAY_START_HEIGHT * reach + depth;
        let groups = InteractionGroups::new(BitMask::all(), ground);
        first_solid(graph, origin, -Vec3::y(), length, groups).is_some()
    }
}
