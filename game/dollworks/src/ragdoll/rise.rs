//! The phase in which a character has moved to where its corpse lay, and blends from that into its
//! animation.
//!
//! The first limb of the ragdoll's plan is the hips. `level` has the collision groups with which a
//! ray hits the level, and no limb.
//!
//! The pose pipeline works out the bones' final transforms in stages, from a source pose, and
//! `PhysicsInput` feeds its physics stage. `saved.suspended` holds the pose before the fall, and
//! the nodes that were switched off for it.

use super::{context::Context, shapes::Shapes};
use crate::{
    character::capsule,
    math::{self, Mat4, Quat, Vec3},
    mesh::bounds::refresh_bounds,
    pose::stages::PhysicsInput,
    ray::first_solid,
};
use dollworks_core::{
    animation::LocalPose, gravity::Gravity, ragdoll::tuning::depenetration::FLOOR_COSINE,
};
use fyrox::{
    core::pool::Handle,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};
use std::sync::Arc;

/// If limbs reach further than this below the model's origin, the origin is not at the soles. It is
/// a fraction of the body's bounding radius.
const SOLE_MARGIN: f32 = 0.1;

/// An animal is on its side if the vertical part of its front direction is under this fraction.
/// That is within 30 degrees of level.
const ON_SIDE_MAX_SINE: f32 = 0.5;

/// How far below the hips the ground is looked for, as a multiple of their height above the
/// corpse's lowest point.
const GROUND_RAY_FACTOR: f32 = 2.0;

/// A body that is getting up.
pub(super) struct Rise {
    /// Each bone's local transform as the corpse lay, after the character was moved under it.
    corpse_pose: Arc<[LocalPose]>,
    elapsed_seconds: f32,
}

impl Rise {
    /// Moves the character to its corpse, and gives it its animation back.
    pub fn begin(context: &mut Context, shapes: &Shapes) -> Self {
        let skeleton = &shapes.skeleton;
        let corpse_targets = move_under_corpse(
            context.tick.graph,
            context.body.character,
            shapes,
            context.settings.level(),
        );
        // Baking puts the bones on the targets, and returns the local poses that the pipeline then
        // has as its source: for a limp pose, those of the corpse.
        let corpse_pose: Arc<[_]> = context
            .bake_pose(skeleton, Some(PhysicsInput::Limp(corpse_targets)))
            .into();

        context.saved.suspended.resume(context.tick.graph);
        context.body.set_skeleton(Some(skeleton.clone()));
        // The pose before the fall is the goal for each bone that no clip moves.
        let living = context.saved.suspended.living_pose(skeleton);
        context.set_pose(
            Some(PhysicsInput::Blend {
                from: corpse_pose.clone(),
                progress: 0.0,
            }),
            &living,
        );
        // The bounds of the body's own meshes are refreshed, as well as those of what it wears.
        let with_body = true;
        refresh_bounds(context.tick.graph, skeleton, with_body);
        Self {
            corpse_pose,
            elapsed_seconds: 0.0,
        }
    }

    /// Blends on by a tick. Returns whether the character is up.
    pub fn advance(&mut self, context: &mut Context) -> bool {
        self.elapsed_seconds += context.tick.dt;
        let progress = self.elapsed_seconds / *context.settings.get_up_time;
        if progress < 1.0 {
            let blend = PhysicsInput::Blend {
                from: self.corpse_pose.clone(),
                progress: math::smoothstep(progress),
            };
            let new_sources = &[];
            context.set_pose(Some(blend), new_sources);
            return false;
        }
        true
    }
}

/// Moves the character so that its soles are on the ground under the corpse's hips, facing the way
/// in which the body would rise. Returns the bones' world transforms that keep the corpse where it
/// is.
fn move_under_corpse(
    graph: &mut Graph,
    character: Handle<Node>,
    shapes: &Shapes,
    level: InteractionGroups,
) -> Vec<Option<Mat4>> {
    let Shapes { skeleton, plan } = shapes;
    let pose = skeleton.world_pose(graph);
    let model_up = math::rotation(&pose[0]) * stance(shapes) * Vec3::y();
    let up = standing_up(model_up, Gravity::of(*graph.physics.gravity));
    let uprighting = math::arc(model_up, up);
    let rotation = yaw_to_rise(shapes, &pose, up, uprighting) * uprighting;

    let hips = math::position(&pose[plan.limbs[0].bone]);
    let hips_height = hips.dot(&up);
    let lowest = plan
        .world_capsules(&pose)
        .map(|capsule| capsule.bottom_along(up))
        .fold(hips_height, f32::min);
    let ray_length = GROUND_RAY_FACTOR * (hips_height - lowest);
    let ground_height = first_solid(graph, hips, -up, ray_length, level)
        .map_or(lowest, |hit| hit.position.coords.dot(&up));

    // The first transform of a pose is that of the model's root.
    let world_soles = math::point(&pose[0], Vec3::y() * sole_height(shapes));
    let destination = math::perpendicular_part(hips, up) + up * ground_height;
    let shift = rotation
        .to_homogeneous()
        .append_translation(&(destination - rotation * world_soles));

    // The top node is the capsule body that carries the character, or else the character.
    let mover = capsule::top_node(graph, character);
    let local = math::inverse(&math::world_transform(graph, graph[mover].parent()))
        * shift
        * math::world_transform(graph, mover);
    math::set_local(&mut graph[mover], &local);
    plan.driven_bone_transforms(pose)
}

/// How the body stands in the model's space. It takes Y to the body's up, and Z to its front.
fn stance(Shapes { skeleton, .. }: &Shapes) -> Quat {
    skeleton
        .rig
        .humanoid
        .stance(&skeleton.rig)
        .unwrap_or_default()
}

/// The direction from the feet to the head once the character is up. It stands as it did before,
/// along `model_up`, unless gravity has turned so far that its old floor is now a wall.
fn standing_up(model_up: Vec3, gravity: Gravity) -> Vec3 {
    if gravity.pulls() && gravity.height(model_up) < FLOOR_COSINE {
        gravity.up
    } else {
        model_up
    }
}

/// The rotation about `up` that makes the model face the way in which its body would rise: toward
/// its feet from its back, and toward its head from its front. It is to follow `uprighting`. `pose`
/// is in the world.
fn yaw_to_rise(shapes: &Shapes, pose: &[Mat4], up: Vec3, uprighting: Quat) -> Quat {
    let [to_head, front] = shapes.trunk_axes(pose);

    // An animal on its side rises in the direction that it faces. Only a whole humanoid's plan has
    // a stance.
    let is_animal = shapes.plan.bind_stance_rotation.is_none();
    let is_on_side = is_animal && front.dot(&up).abs() < ON_SIDE_MAX_SINE * front.norm();
    let rise_direction = if is_on_side {
        front
    } else {
        let is_face_up = front.dot(&up) > 0.0;
        front + to_head * if is_face_up { -1.0 } else { 1.0 }
    };

    let model_forward = uprighting * pose[0].transform_vector(&(stance(shapes) * Vec3::z()));
    let sine = model_forward.cross(&rise_direction).dot(&up);
    let cosine = model_forward.dot(&math::perpendicular_part(rise_direction, up));
    Quat::new(up * sine.atan2(cosine))
}

/// The height of the soles in the model's space. It is 0 for a model whose origin is between the
/// soles, and negative for one whose origin is higher, as at the hips.
fn sole_height(Shapes { skeleton, plan }: &Shapes) -> f32 {
    let lowest = plan
        .limbs
        .iter()
        .map(|limb| limb.capsule.bottom())
        .fold(0.0, f32::min);
    let (_, body_radius) = skeleton.rig.reach();
    if lowest < -SOLE_MARGIN * body_radius {
        lowest
    } else {
        0.0
    }
}
