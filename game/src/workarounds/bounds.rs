//! Fault: a skinned mesh is culled by its bind-pose box, placed by the mesh node's own transform, so
//! it vanishes once its bones have carried it away.
//!
//! That transform plays no part in drawing a skinned mesh, so we use it to put the box where we like.

use crate::math::{self, Mat4, Vec3};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Makes the bounds of a mesh whose surfaces are all skinned hold this sphere.
pub(crate) fn enclose(graph: &mut Graph, mesh: Handle<Node>, world_centre: Vec3, world_radius: f32) {
    let Ok(node) = graph.try_get_node(mesh) else {
        return;
    };
    let own = node.local_bounding_box();
    let half = own.half_extents();
    // Moving the node would move its children, and no scale gives a flat box any depth.
    if !node.children().is_empty() || half.min() <= half.max() * 1e-3 {
        graph[mesh].set_frustum_culling(false);
        return;
    }
    let to_parent: Mat4 = math::inverse(&math::world_transform(graph, node.parent()));
    let longest_axis = (0..3).map(|row| to_parent.fixed_view::<1, 3>(row, 0).norm()).fold(0.0, f32::max);
    let scale = half.map(|half| world_radius * longest_axis / half);
    let position = math::point(&to_parent, world_centre) - own.center().component_mul(&scale);
    let transform = graph[mesh].local_transform_mut();
    transform.set_position(position).set_rotation(Default::default()).set_scale(scale);
}
