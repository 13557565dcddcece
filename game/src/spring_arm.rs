//! The arm between a player and its camera, which shortens so that the camera stays out of walls.
//!
//! The arm turns around its pivot, a point above the player's feet. `ease(rate, dt)` is the
//! fraction of the way to a goal to cover in one tick, for exponential smoothing.

use crate::walker::place_of;
use dollworks::{
    math::{self, Quat, Vec3},
    ragdoll::{RagdollController, RagdollState},
    ray::first_solid,
};
use fyrox::{
    core::pool::Handle,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
    },
};

/// The shortest distance that a camera can ask for, in metres. A wall can bring it nearer.
pub const MIN_DISTANCE: f32 = 0.3;
/// How quickly the pivot usually catches up with the player, per second.
pub const FOLLOW_RATE: f32 = 14.0;

/// The lowest that the view tilts, in radians.
const MIN_PITCH: f32 = -1.25;
/// The highest that the view tilts, in radians.
const MAX_PITCH: f32 = 0.9;
/// How quickly the arm grows back once a wall is out of the way, per second.
const RECOVERY_RATE: f32 = 4.0;
/// Past this many metres the pivot jumps. After a respawn it would otherwise fly through walls.
const JUMP_DISTANCE: f32 = 5.0;
/// How far the camera stays from walls, in metres.
const LENS_RADIUS: f32 = 0.2;
/// How far above a fallen body to look, in metres.
const HEIGHT_OVER_FALLEN: f32 = 0.4;

/// The direction of a view, in radians.
#[derive(Clone, Copy, Default)]
pub struct Heading {
    /// At 0 it looks along +Z.
    pub yaw: f32,
    /// Positive looks up.
    pub pitch: f32,
}

impl Heading {
    /// Looks along the level part of `direction`, tilted by `pitch`.
    pub fn along(direction: Vec3, pitch: f32) -> Self {
        Self {
            yaw: direction.x.atan2(direction.z),
            pitch,
        }
    }

    /// Turns the view to the right and up.
    pub fn turn(&mut self, right_degrees: f32, up_degrees: f32) {
        self.yaw -= right_degrees.to_radians();
        self.pitch = (self.pitch + up_degrees.to_radians()).clamp(MIN_PITCH, MAX_PITCH);
    }

    /// The rotation of a camera, which looks along its +Z and has +X to its left.
    pub fn rotation(self) -> Quat {
        Quat::new(Vec3::y() * self.yaw) * Quat::new(-Vec3::x() * self.pitch)
    }

    /// The unit vector that the view looks along.
    pub fn direction(self) -> Vec3 {
        self.rotation() * Vec3::z()
    }
}

/// What a camera asks of its arm in one tick.
pub struct Framing {
    /// The node to follow.
    pub player: Handle<Node>,
    /// How far above the player's feet the arm's pivot is, in metres.
    pub height: f32,
    /// The camera's position from the pivot, along the camera's axes, in metres.
    pub offset: Vec3,
    /// Where the camera looks.
    pub heading: Heading,
    /// How quickly the pivot catches up with the player, per second.
    pub follow_rate: f32,
    /// The collision groups that the camera stays out of.
    pub walls: BitMask,
}

/// What an arm remembers between ticks.
#[derive(Default)]
pub struct SpringArm {
    /// The point in the world that the camera turns around. `None` before the first tick.
    pivot: Option<Vec3>,
    /// The fraction of the arm's length that walls have taken.
    blocked: f32,
}

impl SpringArm {
    /// Moves and turns `camera` for a tick of `dt` seconds.
    pub fn place(&mut self, graph: &mut Graph, camera: Handle<Node>, framing: &Framing, dt: f32) {
        let wanted_pivot = point_to_watch(graph, framing.player, framing.height);
        let pivot = match self.pivot {
            Some(last) if (last - wanted_pivot).norm() < JUMP_DISTANCE => {
                last.lerp(&wanted_pivot, math::ease(framing.follow_rate, dt))
            }
            _ => wanted_pivot,
        };
        self.pivot = Some(pivot);

        // The arm shortens at once at a wall, and eases back out.
        let rotation = framing.heading.rotation();
        let arm = rotation * framing.offset;
        let still_blocked = self.blocked * (1.0 - math::ease(RECOVERY_RATE, dt));
        let now_blocked = 1.0 - free_fraction(graph, pivot, arm, rotation, framing.walls);
        self.blocked = still_blocked.max(now_blocked);

        graph[camera]
            .local_transform_mut()
            .set_position(pivot + arm * (1.0 - self.blocked))
            .set_rotation(rotation);
    }
}

/// The point `height` metres above the player's feet, or just above its body if it has fallen.
fn point_to_watch(graph: &Graph, player: Handle<Node>, height: f32) -> Vec3 {
    match graph[player].try_get_script::<RagdollController>() {
        // A body that has fallen leaves its node behind.
        Some(ragdoll) if ragdoll.state() != RagdollState::Alive => {
            ragdoll.centre(graph) + Vec3::y() * HEIGHT_OVER_FALLEN
        }
        // `place_of` is a node's position in the world.
        _ => place_of(graph, player) + Vec3::y() * height,
    }
}

/// The fraction of `arm` that is free of `walls`, by rays to the lens's centre and four sides.
fn free_fraction(graph: &Graph, pivot: Vec3, arm: Vec3, rotation: Quat, walls: BitMask) -> f32 {
    let groups = InteractionGroups::new(BitMask::all(), walls);
    let mut free: f32 = 1.0;
    for side in [Vec3::zeros(), Vec3::x(), -Vec3::x(), Vec3::y(), -Vec3::y()] {
        let ray = arm + rotation * side * LENS_RADIUS;
        let length = ray.norm();
        if let Some(hit) = first_solid(graph, pivot, ray, length + LENS_RADIUS, groups) {
            let hit_distance = hit.toi;
            free = free.min((hit_distance - LENS_RADIUS) / length);
        }
    }
    free.max(0.0)
}
