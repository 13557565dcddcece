//! Lays a body down with no physics, when too many ragdolls are falling already.
//!
//! The body tips over about the point under its hips until its thinnest axis is vertical, and
//! meanwhile drops onto the floor. It crumples on the way, and ends in the pose that it began in.
//!
//! The hips are limb 0, which all the others hang from. `level` has the collision groups with which
//! a ray hits the level, and no limb.

use super::ground;
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::first_solid,
};
use dollworks_core::ragdoll::{
    Crumple, Limbs,
    tuning::collapse::{LYING_COSINE, MAX_FLOOR_DISTANCE, MIN_SECONDS},
};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};
use std::f32::consts::{FRAC_PI_2, PI};

/// An animation that tips a body over and lowers it onto the floor.
pub(crate) struct KinematicCollapse {
    crumple: Crumple,
    /// The node that it moves along with: the rigid body under it, or else its model's root.
    ground: Handle<Node>,
    ground_start_pose: Isometry3<f32>,
    /// The point in the world that it tips about.
    pivot: Vec3,
    /// The whole rotation, as its axis times its angle.
    scaled_axis: Vec3,
    /// The offset in the world by which it goes down in all.
    drop: Vec3,
    duration_seconds: f32,
    elapsed_seconds: f32,
}

impl KinematicCollapse {
    /// Plans the collapse from where the limbs are now. `None` if there is no gravity.
    pub(super) fn new(
        graph: &Graph,
        limbs: &Limbs,
        model_root: Handle<Node>,
        level: InteractionGroups,
    ) -> Option<Self> {
        let gravity = limbs.gravity;
        if !gravity.pulls() {
            return None;
        }

        let hips_centre = limbs.states[0].capsule.centre();
        let rotation = math::arc(side_to_end_on_top(graph, limbs, level), gravity.up);
        let pivot = limbs.point_under_hips();
        let pivot_height = gravity.height(pivot);

        // Find where the body's lowest point and its hips would be after the rotation alone.
        let future_down = rotation.inverse() * -gravity.up;
        let rotated_bottom =
            pivot_height - (support_distance(limbs, future_down) - pivot.dot(&future_down));
        let rotated_hips = pivot + rotation * (hips_centre - pivot);

        let ray_origin = gravity.at_height(rotated_hips, gravity.height(hips_centre));
        let floor = first_solid(graph, ray_origin, -gravity.up, MAX_FLOOR_DISTANCE, level);
        let floor_height = floor.map_or(pivot_height, |hit| gravity.height(hit.position.coords));
        let drop_height = rotated_bottom - floor_height;
        let free_fall_seconds = (2.0 * drop_height.max(0.0) / gravity.strength).sqrt();

        let body_under = ground::body_under(graph, limbs, level);
        let ground = if body_under.is_some() {
            body_under
        } else {
            model_root
        };
        Some(Self {
            crumple: Crumple::of(limbs),
            ground,
            ground_start_pose: ground::world_pose(graph, ground),
            pivot,
            scaled_axis: rotation.scaled_axis(),
            drop: -gravity.up * drop_height,
            duration_seconds: MIN_SECONDS.max(free_fall_seconds),
            elapsed_seconds: 0.0,
        })
    }

    /// Moves on by `dt` seconds. Returns the world transform of each bone that a limb drives.
    pub fn advance(&mut self, graph: &Graph, dt: f32) -> Vec<Option<Mat4>> {
        self.elapsed_seconds += dt;
        let time_fraction = (self.elapsed_seconds / self.duration_seconds).min(1.0);
        // The square makes it speed up, as under gravity.
        let progress = time_fraction.powi(2);
        let rotation = Quat::new(self.scaled_axis * progress);
        let translation = self.pivot - rotation * self.pivot + self.drop * progress;
        let collapse = rotation.to_homogeneous().append_translation(&translation);

        let ground_shift: Isometry3<f32> = if graph.is_valid_handle(self.ground) {
            ground::world_pose(graph, self.ground) * self.ground_start_pose.inverse()
        } else {
            Isometry3::identity()
        };

        // A body that is nearly lying already has little to crumple.
        let uprightness = (self.scaled_axis.norm() / FRAC_PI_2).min(1.0);
        let amount = uprightness * (PI * time_fraction).sin();
        self.crumple
            .bone_targets(&(ground_shift.to_homogeneous() * collapse), amount)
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
    let upness = limbs.gravity.height(axis);
    if upness.abs() > LYING_COSINE {
        return axis * upness.signum();
    }

    let hips = &limbs.states[0];
    let height = width_along(limbs, limbs.gravity.up);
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
