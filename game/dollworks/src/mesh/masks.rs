//! Hides meshes for a while by clearing their render masks, without changing what is saved.
//!
//! Unlike visibility, a mask that is set silently is not saved, and does not reach the node's
//! children.
//!
//! A hidden mesh can be copied or saved with no [`Masks`] to restore it. So it may carry a "note":
//! a node property that holds its original mask.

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

/// The name of the node property in which a hidden mesh notes the mask that the game gave it.
const NOTE_PROPERTY: &str = "dollworks:render mask";

/// A set of hidden meshes, with the render masks to give back to them.
#[derive(Default)]
pub struct Masks {
    hidden: Vec<HiddenMesh>,
}

struct HiddenMesh {
    mesh: Handle<Node>,
    original_mask: BitMask,
}

impl Masks {
    /// Hides a mesh until [`Self::show_all`].
    pub fn hide(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        let original_mask = graph[mesh].render_mask.set_value_silent(BitMask::none());
        self.hidden.push(HiddenMesh {
            mesh,
            original_mask,
        });
    }

    /// Hides a mesh, and notes any custom mask on the node itself. A copy or a save of the mesh can
    /// then [`recover`] that mask.
    pub(crate) fn hide_with_note(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        let node = &mut graph[mesh];
        if *node.render_mask != BitMask::all() || node.render_mask.is_modified() {
            let BitMask(bits) = *node.render_mask;
            node.properties.push(Property {
                name: NOTE_PROPERTY.into(),
                value: PropertyValue::U32(bits),
            });
        }
        self.hide(graph, mesh);
    }

    /// Gives every hidden mesh its mask back.
    pub fn show_all(&mut self, graph: &mut Graph) {
        for HiddenMesh {
            mesh,
            original_mask,
        } in self.hidden.drain(..).rev()
        {
            let Ok(node) = graph.try_get_node_mut(mesh) else {
                continue;
            };
            take_note(node);
            // A mask that is not empty is one that the game has set since, so it stays.
            if *node.render_mask == BitMask::none() {
                node.render_mask.set_value_silent(original_mask);
            }
        }
    }

    /// Returns the mask that a mesh has when it is not hidden.
    pub(super) fn unhidden_mask(&self, graph: &Graph, mesh: Handle<Node>) -> BitMask {
        let current = *graph[mesh].render_mask;
        if current != BitMask::none() {
            return current;
        }
        self.hidden
            .iter()
            .find(|hidden| hidden.mesh == mesh)
            .map_or(current, |hidden| hidden.original_mask)
    }
}

/// Shows a mesh that was hidden when it was copied or saved.
pub(crate) fn recover(mesh: &mut Node) {
    let original_mask = match take_note(mesh) {
        Some(mask) => mask,
        // With no note, a modified mask is the game's choice.
        None if mesh.render_mask.is_modified() => return,
        None => BitMask::all(),
    };
    if *mesh.render_mask == BitMask::none() {
        mesh.render_mask.set_value_silent(original_mask);
    }
}

/// Removes the note from a mesh, and returns the mask that was in it.
fn take_note(mesh: &mut Node) -> Option<BitMask> {
    let index = mesh
        .properties
        .iter()
        .position(|property| property.name == NOTE_PROPERTY)?;
    let PropertyValue::U32(bits) = mesh.properties.remove(index).value else {
        return None;
    };
    Some(BitMask(bits))
}
