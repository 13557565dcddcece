//! Keeps a corpse's meshes from being culled when its bones leave its node behind.

use crate::{
    math::{self, Vec3},
    mesh::worn::is_worn,
    rig::{BoneKind, Skeleton},
    workarounds::bounds,
};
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
        // Moving a mesh that is a joint too would move the skin.
        if skeleton
            .rig
            .meshes()
            .any(|bone| skeleton.nodes[bone] == mesh && skeleton.rig.bones[bone].kind == BoneKind::Joint)
        {
            graph[mesh].set_frustum_culling(false);
        } else {
            bounds::enclose(graph, mesh, centre, radius);
        }
    }
    radius * bounds::SLACK
}

/// Refreshes the bounds of a body whose bones are on the move, as seldom as it can.
#[derive(Default)]
pub(super) struct MovingBounds {
    /// Where the middle of the body was at the last refresh, in the model's space.
    centre: Vec3,
    slack: f32,
}

impl MovingBounds {
    pub fn follow(&mut self, graph: &mut Graph, skeleton: &Skeleton) {
        let [root, middle] =
            [0, skeleton.rig.reach().0].map(|bone| math::world_transform(graph, skeleton.nodes[bone]));
        let middle = math::position(&middle);
        if (middle - math::point(&root, self.centre)).norm() >= self.slack
            && graph.is_valid_handle(skeleton.root())
        {
            (self.centre, self.slack) =
                (math::point(&math::inverse(&root), middle), refresh_bounds(graph, skeleton, true));
        }
    }
}
