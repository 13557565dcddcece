//! Moves a character to where its corpse lies.

use super::{shapes::Shapes, suspend};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    ray::first_solid,
};
use fyrox::{
    core::pool::Handle,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};

/// Limbs that reach further below the model's origin show that it is not at the soles. As a share of
/// the body's reach.
const SOLE_MARGIN: f32 = 0.1;

/// Puts the model's origin on the ground under the hips, facing the way that the body would rise: to
/// its feet from its back, to its head from its front. Returns the targets that keep the corpse where it is.
pub(super) fn move_under_corpse(
    graph: &mut Graph,
    character: Handle<Node>,
    shapes: &Shapes,
    level: InteractionGroups,
) -> Vec<Option<Mat4>> {
    let Shapes { skeleton, plan } = shapes;
    let pose = skeleton.world_pose(graph);
    let [to_head, front] = shapes.trunk_axes(&pose);
    let stance = skeleton.rig.humanoid.stance(&skeleton.rig).unwrap_or_default();
    let heading = |v: Vec3| v.x.atan2(v.z);
    let rises_to = front + to_head * if front.y > 0.0 { -1.0 } else { 1.0 };
    let turn =
        Quat::new(Vec3::y() * (heading(rises_to) - heading(pose[0].transform_vector(&(stance * Vec3::z())))));

    let hips = math::position(&pose[plan.limbs[0].bone]);
    let lowest = plan
        .world_capsules(&pose)
        .flat_map(|capsule| capsule.ends.map(|end| end.y - capsule.radius))
        .fold(hips.y, f32::min);
    let ground = first_solid(graph, hips, -Vec3::y(), 2.0 * (hips.y - lowest), level)
        .map_or(lowest, |hit| hit.position.y);
    // Some models have their origin at the hips, and not between the soles.
    let soles = plan
        .limbs
        .iter()
        .flat_map(|limb| limb.capsule.ends.map(|end| end.y - limb.capsule.radius))
        .fold(0.0, f32::min);
    let soles = if soles < -SOLE_MARGIN * skeleton.rig.reach().1 { soles } else { 0.0 };
    let from = math::point(&pose[0], Vec3::y() * soles);
    let shift = turn.to_homogeneous().append_translation(&(Vec3::new(hips.x, ground, hips.z) - turn * from));

    let mover = suspend::capsule_above(graph, character).unwrap_or(character);
    let local = math::inverse(&math::world_transform(graph, graph[mover].parent()))
        * shift
        * math::world_transform(graph, mover);
    math::set_local(&mut graph[mover], &local);
    plan.targets(pose)
}
