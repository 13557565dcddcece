//! Hides meshes for a while, without changing what is saved.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::{Property, PropertyValue},
        collider::BitMask,
        graph::Graph,
        node::Node,
    },
};

/// The name of the property in which a hidden mesh keeps a mask that the game gave it.
const NOTE: &str = "dollworks:render mask";

/// The hidden meshes, with the render masks to give back. Unlike visibility, a mask that is set
/// silently is not saved, and does not reach the node's children.
#[derive(Default)]
pub struct Masks(Vec<(Handle<Node>, BitMask)>);

impl Masks {
    pub fn hide(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        self.0.push((
            mesh,
            graph[mesh].render_mask.set_value_silent(BitMask::none()),
        ));
    }

    /// A copy or a save of the mesh can [`recover`] its mask.
    pub(crate) fn hide_with_note(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        let node = &mut graph[mesh];
        if *node.render_mask != BitMask::all() || node.render_mask.is_modified() {
            let value = PropertyValue::U32(node.render_mask.0);
            node.properties.push(Property {
                name: NOTE.into(),
                value,
            });
        }
        self.hide(graph, mesh);
    }

    pub fn show_all(&mut self, graph: &mut Graph) {
        for (mesh, mask) in self.0.drain(..).rev() {
            let Ok(mesh) = graph.try_get_node_mut(mesh) else {
                continue;
            };
            take_note(mesh);
            // Any other is one that the game has set since.
            if *mesh.render_mask == BitMask::none() {
                mesh.render_mask.set_value_silent(mask);
            }
        }
    }

    /// The mask that the mesh has when it is not hidden.
    pub(super) fn own(&self, graph: &Graph, mesh: Handle<Node>) -> BitMask {
        let now = *graph[mesh].render_mask;
        self.0
            .iter()
            .find(|hidden| hidden.0 == mesh && now == BitMask::none())
            .map_or(now, |hidden| hidden.1)
    }
}

/// Shows a mesh that was hidden when it was copied or saved.
pub(crate) fn recover(mesh: &mut Node) {
    let own = take_note(mesh).or((!mesh.render_mask.is_modified()).then(BitMask::all));
    if let Some(own) = own.filter(|_| *mesh.render_mask == BitMask::none()) {
        mesh.render_mask.set_value_silent(own);
    }
}

fn take_note(mesh: &mut Node) -> Option<BitMask> {
    let place = mesh
        .properties
        .iter()
        .position(|property| property.name == NOTE)?;
    let PropertyValue::U32(mask) = mesh.properties.remove(place).value else {
        return None;
    };
    Some(BitMask(mask))
}
