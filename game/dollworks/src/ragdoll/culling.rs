//! Keeps a corpse's meshes from being culled when its bones leave its node behind.

use crate::{mesh::worn::is_worn, rig::Skeleton, workarounds::bounds};
use fyrox::{
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};

/// Puts the bounds of the body's skin, if `with_body`, and of its clothes around where it lies now.
/// Returns how far the hips may move before this is needed again.
pub(super) fn refresh_bounds(graph: &mut Graph, skeleton: &Skeleton, with_body: bool) -> f32 {
    let (centre, radius) = skeleton.world_reach(graph);
    let worn = graph[skeleton.root()].children().iter().filter(|&&child| is_worn(&graph[child]));
    let is_skinned = |node: &Node| {
        node.cast::<Mesh>()
            .is_some_and(|mesh| mesh.surfaces().iter().all(|surface| !surface.bones().is_empty()))
    };
    let nodes = worn.chain(skeleton.nodes[1..].iter().filter(|_| with_body));
    let meshes: Vec<_> =
        nodes.copied().filter(|&node| graph.try_get_node(node).is_ok_and(is_skinned)).collect();
    for mesh in meshes {
        bounds::enclose(graph, mesh, centre, radius);
    }
    radius * bounds::SLACK
}
