//! The phase in which a character has moved to where its corpse lay, and blends from that into its animation.

use super::{context::Context, shapes::Shapes, suspend};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    mesh::bounds::refresh_bounds,
    pose::stages::PhysicsInput,
    ray::first_solid,
};
use dollworks_core::animation::LocalPose;
use fyrox::{
    core::pool::Handle,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};
use std::sync::Arc;

/// Limbs that reach further below the model's origin show that it is not at the soles. As a share of
/// the body's reach.
const SOLE_MARGIN: f32 = 0.1;

/// A body that is getting up.
pub(super) struct Rise {
    /// How it lay, against the character's new place.
    corpse: Arc<[LocalPose]>,
    seconds: f32,
}

impl Rise {
    /// Moves the character to its corpse, and gives it its animation back.
    pub fn begin(context: &mut Context, shapes: &Shapes) -> Self {
        let skeleton = &shapes.skeleton;
        let in_place = move_under_corpse(
            context.tick.graph,
            context.body.character,
            shapes,
            context.settings.level(),
        );
        let corpse: Arc<[_]> = context
            .bake_pose(skeleton, Some(PhysicsInput::Limp(in_place)))
            .into();

        context.saved.suspended.resume(context.tick.graph);
        context.body.set_skeleton(Some(skeleton.clone()));
        // The pose before the fall is the goal for each bone that no clip moves.
        let living = context.saved.suspended.living_pose(skeleton);
        context.set_pose(
            Some(PhysicsInput::Blend {
                from: corpse.clone(),
                progress: 0.0,
            }),
            &living,
        );
        refresh_bounds(context.tick.graph, skeleton, true);
        Self {
            corpse,
            seconds: 0.0,
        }
    }

    /// Blends on by a tick. Returns whether the character is up.
    pub fn advance(&mut self, context: &mut Context) -> bool {
        self.seconds += context.tick.dt;
        let progress = self.seconds / *context.settings.get_up_time;
        if progress < 1.0 {
            let blend = PhysicsInput::Blend {
                from: self.corpse.clone(),
                progress: math::smoothstep(progress),
            };
            context.set_pose(Some(blend), &[]);
            return false;
        }
        true
    }
}

/// Puts the model's origin on the ground under the hips, facing the way that the body would rise: to
/// its feet from its back, to its head from its front. Returns the targets that keep the corpse where it is.
fn move_under_corpse(
    graph: &mut Graph,
    character: Handle<Node>,
    shapes: &Shapes,
    level: InteractionGroups,
) -> Vec<Option<Mat4>> {
    let Shapes { skeleton, plan } = shapes;
    let pose = skeleton.world_pose(graph);
    let [to_head, front] = shapes.trunk_axes(&pose);
    let stance = skeleton
        .rig
        .humanoid
        .stance(&skeleton.rig)
        .unwrap_or_default();
    let heading = |v: Vec3| v.x.atan2(v.z);
    // An animal on its side rises where it faces.
    let is_on_side = plan.stance.is_none() && front.y.abs() < 0.5 * front.norm();
    let rises_to = if is_on_side {
        front
    } else {
        front + to_head * if front.y > 0.0 { -1.0 } else { 1.0 }
    };
    let turn = Quat::new(
        Vec3::y() * (heading(rises_to) - heading(pose[0].transform_vector(&(stance * Vec3::z())))),
    );

    let hips = math::position(&pose[plan.limbs[0].bone]);
    let lowest = plan
        .world_capsules(&pose)
        .map(|capsule| capsule.bottom())
        .fold(hips.y, f32::min);
    let ground = first_solid(graph, hips, -Vec3::y(), 2.0 * (hips.y - lowest), level)
        .map_or(lowest, |hit| hit.position.y);
    // Some models have their origin at the hips, and not between the soles.
    let soles = plan
        .limbs
        .iter()
        .map(|limb| limb.capsule.bottom())
        .fold(0.0, f32::min);
    let soles = if soles < -SOLE_MARGIN * skeleton.rig.reach().1 {
        soles
    } else {
        0.0
    };
    let from = math::point(&pose[0], Vec3::y() * soles);
    let shift = turn
        .to_homogeneous()
        .append_translation(&(Vec3::new(hips.x, ground, hips.z) - turn * from));

    let mover = suspend::top_node(graph, character);
    let local = math::inverse(&math::world_transform(graph, graph[mover].parent()))
        * shift
        * math::world_transform(graph, mover);
    math::set_local(&mut graph[mover], &local);
    plan.targets(pose)
}
