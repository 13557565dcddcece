//! Keeps a character's meshes from being culled, wherever its bones take them.

use crate::{math::Vec3, skeleton::Skeleton, springs::item_bones, workarounds::bounds};
use dollworks_core::rig::BoneKind;
use fyrox::{
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};

/// The tag of the meshes that are being worn, and of the nodes that they need.
pub(super) const WORN: &str = "dollworks:worn";

/// The centre and radius of a sphere that holds the dressed body, with the longest chain that it wears.
pub(super) fn reach(graph: &Graph, skeleton: &Skeleton) -> (Vec3, f32) {
    let ((centre, radius), own) = (
        skeleton.world_reach(graph),
        skeleton.rig.reach().1.max(f32::EPSILON),
    );
    let longest = item_bones::kept_on(graph, skeleton)
        .map(|kept| kept.chains.reach(&skeleton.rig))
        .fold(own, f32::max);
    (centre, radius * longest / own)
}

/// Puts the bounds of the body's skin, if `with_body`, and of its clothes around where it lies now.
/// Returns how far the hips may move before this is needed again.
pub(crate) fn refresh_bounds(graph: &mut Graph, skeleton: &Skeleton, with_body: bool) -> f32 {
    let (centre, radius) = reach(graph, skeleton);
    let worn = graph[skeleton.root()]
        .children()
        .iter()
        .filter(|&&child| graph[child].tag() == WORN);
    let is_skinned = |node: &Node| {
        node.cast::<Mesh>().is_some_and(|mesh| {
            mesh.surfaces()
                .iter()
                .all(|surface| !surface.bones().is_empty())
        })
    };
    let nodes = worn.chain(skeleton.nodes[1..].iter().filter(|_| with_body));
    let meshes: Vec<_> = nodes
        .copied()
        .filter(|&node| graph.try_get_node(node).is_ok_and(is_skinned))
        .collect();
    for mesh in meshes {
        // Moving a mesh that is a joint too would move the skin.
        if skeleton.rig.meshes().any(|bone| {
            skeleton.nodes[bone] == mesh && skeleton.rig.bones[bone].kind == BoneKind::Joint
        }) {
            graph[mesh].set_frustum_culling(false);
        } else {
            bounds::enclose(graph, mesh, centre, radius);
        }
    }
    radius * bounds::SLACK
}
