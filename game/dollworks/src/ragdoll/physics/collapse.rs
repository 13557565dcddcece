//! Lays a body down in one piece, with no physics, when too many ragdolls are falling already.
//!
//! The body keeps its pose. It tips over about the point under its hips until its thinnest axis is
//! vertical, and meanwhile drops onto the floor.
//!
//! The hips are limb 0, which all the others hang from. `level` has the collision groups with which
//! a ray hits the level, and no limb.

use super::ground;
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::first_solid,
};
use dollworks_core::ragdoll::{
    Limbs,
    tuning::collapse::{LYING_COSINE, MAX_FLOOR_DISTANCE, MIN_SECONDS},
};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};

/// An animation that tips a body over and lowers it onto the floor.
pub(crate) struct KinematicCollapse {
    /// The world transform at the start of each bone that a limb drives.
    start_targets: Vec<Option<Mat4>>,
    /// The rigid body of the level that it moves along with, if any.
    ground: Handle<Node>,
    ground_start_pose: Isometry3<f32>,
    /// The point in the world that it tips about.
    pivot: Vec3,
    /// The whole rotation, as its axis times its angle.
    scaled_axis: Vec3,
    /// How far it goes down in all, in metres.
    drop_height: f32,
    duration_seconds: f32,
    elapsed_seconds: f32,
}

impl KinematicCollapse {
    /// Plans the collapse from where the limbs are now. `None` unless gravity pulls downward.
    pub(super) fn new(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Self> {
        let gravity = -graph.physics.gravity.y;
        let pulls_down = gravity > 0.0;
        if !pulls_down {
            return None;
        }

        let hips_centre = limbs.states[0].capsule.centre();
        let rotation = math::arc(side_to_end_on_top(graph, limbs, level), Vec3::y());
        let bottom = -support_distance(limbs, -Vec3::y());
        let pivot = Vec3::new(hips_centre.x, bottom, hips_centre.z);

        // Find where the body's lowest point and its hips would be after the rotation alone.
        let future_down = rotation.inverse() * -Vec3::y();
        let rotated_bottom =
            pivot.y - (support_distance(limbs, future_down) - pivot.dot(&future_down));
        let rotated_hips = pivot + rotation * (hips_centre - pivot);

        let ray_origin = Vec3::new(rotated_hips.x, hips_centre.y, rotated_hips.z);
        let floor = first_solid(graph, ray_origin, -Vec3::y(), MAX_FLOOR_DISTANCE, level);
        let drop_height = rotated_bottom - floor.map_or(pivot.y, |hit| hit.position.y);
        let free_fall_seconds = (2.0 * drop_height.max(0.0) / gravity).sqrt();

        let ground = ground::body_under(graph, limbs, level);
        Some(Self {
            start_targets: limbs.bone_targets(),
            ground,
            ground_start_pose: ground::world_pose(graph, ground),
            pivot,
            scaled_axis: rotation.scaled_axis(),
            drop_height,
            duration_seconds: MIN_SECONDS.max(free_fall_seconds),
            elapsed_seconds: 0.0,
        })
    }

    /// Moves on by `dt` seconds. Returns the world transform of each bone that a limb drives.
    pub fn advance(&mut self, graph: &Graph, dt: f32) -> Vec<Option<Mat4>> {
        self.elapsed_seconds += dt;
        // The square makes it speed up, as under gravity.
        let progress = (self.elapsed_seconds / self.duration_seconds)
            .min(1.0)
            .powi(2);
        let rotation = Quat::new(self.scaled_axis * progress);
        let translation =
            self.pivot - rotation * self.pivot - Vec3::y() * self.drop_height * progress;
        let collapse = rotation.to_homogeneous().append_translation(&translation);

        let ground_shift: Isometry3<f32> = if graph.is_valid_handle(self.ground) {
            ground::world_pose(graph, self.ground) * self.ground_start_pose.inverse()
        } else {
            Isometry3::identity()
        };
        let start_to_now = ground_shift.to_homogeneous() * collapse;
        self.start_targets
            .iter()
            .map(|target| target.map(|start| start_to_now * start))
            .collect()
    }

    /// Whether the body has reached the floor.
    pub fn is_over(&self) -> bool {
        self.elapsed_seconds >= self.duration_seconds
    }
}

/// Chooses the direction in the world, along the body's thinnest axis, that will end pointing up.
///
/// The body falls away from that direction. One that is nearly lying keeps the same side up. Any
/// other falls toward the side with more room, or else the way that its hips are moving.
fn side_to_end_on_top(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Vec3 {
    let axis = thinnest_axis(limbs);
    if axis.y.abs() > LYING_COSINE {
        return axis * axis.y.signum();
    }

    let hips = &limbs.states[0];
    let height = width_along(limbs, Vec3::y());
    let room_toward = |direction: Vec3| {
        first_solid(graph, hips.capsule.centre(), direction, height, level)
            .map_or(height, |hit| hit.toi)
    };
    let extra_room_behind = room_toward(-axis) - room_toward(axis);
    let backward_speed = -axis.dot(&hips.velocity);
    if extra_room_behind != 0.0 {
        axis * extra_room_behind.signum()
    } else if backward_speed != 0.0 {
        axis * backward_speed.signum()
    } else {
        axis
    }
}

/// The sideways or the forward axis of the hips, in the world: whichever the body is thinner along.
fn thinnest_axis(limbs: &Limbs) -> Vec3 {
    // A limb's frame is its axes in the bind pose. The hips have X to the side, and Z to the front.
    let hips = 0;
    let hips_frame = limbs.bind_axes_to_world(hips, limbs.plan.limbs[hips].bind_axes);
    let side = hips_frame * Vec3::x();
    let front = hips_frame * Vec3::z();
    if width_along(limbs, side) < width_along(limbs, front) {
        side
    } else {
        front
    }
}

/// The size of the body along a unit direction, in metres.
fn width_along(limbs: &Limbs, direction: Vec3) -> f32 {
    support_distance(limbs, direction) + support_distance(limbs, -direction)
}

/// How far the body reaches along a unit direction, measured from the world's origin.
fn support_distance(limbs: &Limbs, direction: Vec3) -> f32 {
    let mut distance = f32::MIN;
    for limb in &limbs.states {
        for end in limb.capsule.ends {
            distance = distance.max(end.dot(&direction) + limb.capsule.radius);
        }
    }
    distance
}
