//! Hides meshes for a while, without changing what is saved.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{collider::BitMask, graph::Graph, node::Node},
};

/// The hidden meshes, with the render masks to give back. Unlike visibility, a mask that is set
/// silently is not saved, and does not reach the node's children.
#[derive(Default)]
pub struct Masks(Vec<(Handle<Node>, BitMask)>);

impl Masks {
    pub fn hide(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        self.0.push((mesh, graph[mesh].render_mask.set_value_silent(BitMask::none())));
    }

    pub fn show_all(&mut self, graph: &mut Graph) {
        for (mesh, mask) in self.0.drain(..).rev() {
            if let Ok(mesh) = graph.try_get_node_mut(mesh) {
                mesh.render_mask.set_value_silent(mask);
            }
        }
    }
}
