//! The nodes and links that tie a part's meshes to a host in the scene.

use super::{Skeleton, fit::Anchor, names};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{base::BaseBuilder, graph::Graph, mesh::Mesh, node::Node, pivot::PivotBuilder},
};

#[derive(Default)]
pub(super) struct Binding {
    pivots: Vec<(Anchor, Handle<Node>)>,
    /// The host's blend shape, then the part's that follows it.
    shapes: Vec<[(Handle<Node>, usize); 2]>,
}

impl Binding {
    /// The nodes to skin a surface to.
    ///
    /// The engine keeps an inverse bind matrix on the bone, not on the mesh. So wherever the part
    /// needs another one than the host's, it is skinned to a child of the bone that carries its own.
    pub fn bones(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        anchors: &[Anchor],
        tag: &str,
    ) -> Vec<Handle<Node>> {
        let node_for = |anchor: &Anchor| {
            let bone = host.nodes[anchor.host_bone];
            if anchor
                .is_like(&Anchor { inverse_bind: Some(graph[bone].inv_bind_pose_transform()), ..*anchor })
            {
                return bone;
            }
            if let Some(&(_, pivot)) = self.pivots.iter().find(|(known, _)| known.is_like(anchor)) {
                return pivot;
            }
            let base = BaseBuilder::new().with_name("Bind pose").with_tag(tag.into());
            let base = base.with_inv_bind_pose_transform(anchor.inverse_bind.unwrap_or_default());
            let pivot = add_child(graph, bone, PivotBuilder::new(base).build_node());
            self.pivots.push((*anchor, pivot));
            pivot
        };
        anchors.iter().map(node_for).collect()
    }

    /// Makes the blend shapes of `mesh` follow the host's of the same name.
    pub fn link_shapes(&mut self, graph: &Graph, host: &Skeleton, mesh: Handle<Node>) {
        let shapes = |node: Handle<Node>| {
            let shapes = graph[node].cast::<Mesh>().map_or(&[][..], Mesh::blend_shapes);
            shapes.iter().enumerate().map(move |(index, shape)| ((node, index), names::key(&shape.name)))
        };
        for (ours, name) in shapes(mesh) {
            let theirs = host.nodes.iter().flat_map(|&node| shapes(node)).find(|(_, other)| *other == name);
            self.shapes.extend(theirs.map(|(theirs, _)| [theirs, ours]));
        }
    }

    pub fn follow_shapes(&self, graph: &mut Graph) {
        for &[theirs, ours] in &self.shapes {
            let weight = |(node, index): (Handle<Node>, usize)| {
                Some(graph.try_get_of_type::<Mesh>(node).ok()?.blend_shapes().get(index)?.weight)
            };
            if let (Some(wanted), Some(now)) = (weight(theirs), weight(ours))
                && wanted != now
            {
                graph[ours.0].as_mesh_mut().blend_shapes_mut()[ours.1].weight = wanted;
            }
        }
    }

    /// Whether it has made no node, and follows no blend shape.
    pub fn is_empty(&self) -> bool {
        self.pivots.is_empty() && self.shapes.is_empty()
    }

    pub fn remove(self, graph: &mut Graph) {
        remove_all(graph, self.pivots.into_iter().map(|(_, pivot)| pivot));
    }
}

pub(super) fn add_child(graph: &mut Graph, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let node = graph.add_node(node);
    graph.link_nodes(node, parent);
    // The engine would miss a node that takes a slot which was freed during this tick.
    graph.update_hierarchical_data_for_descendants(node);
    node
}

pub(super) fn remove_all(graph: &mut Graph, nodes: impl IntoIterator<Item = Handle<Node>>) {
    for node in nodes {
        if graph.is_valid_handle(node) {
            graph.remove_node(node);
        }
    }
}

/// Removes what a saved or copied scene brought along, so that it can be built afresh.
pub(super) fn remove_tagged(graph: &mut Graph, host: &Skeleton, tag: &str) {
    let children =
        host.nodes.iter().filter_map(|&node| graph.try_get_node(node).ok()).flat_map(|node| node.children());
    let tagged: Vec<_> = children.copied().filter(|&child| graph[child].tag() == tag).collect();
    remove_all(graph, tagged);
}
