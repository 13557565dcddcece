//! Short names and small helpers for transforms, and for the transforms of a scene's nodes.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

pub use dollworks_core::math::*;

/// A node's world transform as of now. `global_transform` trails animation and physics by a tick.
pub fn world_transform(graph: &Graph, node: Handle<Node>) -> Mat4 {
    ancestors(graph, node).fold(Mat4::identity(), |transform, ancestor| {
        graph[ancestor].local_transform().matrix() * transform
    })
}

/// The node itself, its parent, and so on up to the scene's root.
pub fn ancestors(graph: &Graph, node: Handle<Node>) -> impl Iterator<Item = Handle<Node>> {
    let valid = move |node: Handle<Node>| graph.is_valid_handle(node).then_some(node);
    std::iter::successors(valid(node), move |&node| valid(graph[node].parent()))
}

/// Whether a node is in the scene and enabled, as of now. `is_globally_enabled` trails by a tick.
pub(crate) fn is_active(graph: &Graph, node: Handle<Node>) -> bool {
    graph.is_valid_handle(node) && ancestors(graph, node).all(|node| graph[node].is_enabled())
}

/// Sets a node's position and rotation so that its local transform is `local`. Its scale stays.
pub fn set_local(node: &mut Node, local: &Mat4) {
    let transform = node.local_transform_mut();

    // A negative scale mirrors `local`, and is taken out before its rotation is read. The engine
    // applies the node's pre- and post-rotation itself, so those are taken out too.
    let mirror = Mat4::new_nonuniform_scaling(&transform.scale().map(f32::signum));
    let rotation = transform.pre_rotation().inverse()
        * rotation(&(local * mirror))
        * **transform.post_rotation();

    transform
        .set_position(position(local))
        .set_rotation(rotation);
}
