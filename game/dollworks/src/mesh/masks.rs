//! Hides meshes for a while by clearing their render masks.
//!
//! Unlike visibility, a mask does not reach the node's children.
//!
//! A hidden mesh can be copied or saved with no [`Masks`] to restore it. So it may carry a "note":
//! a node property that holds its original mask.

use fyrox::{
    core::{pool::Handle, reflect::ReflectInheritableVariable},
    graph::SceneGraph,
    scene::{
        base::{Property, PropertyValue},
        collider::BitMask,
        graph::Graph,
        node::Node,
    },
};

/// The name of the note on a mesh whose mask the game has set.
const SET_MASK_NOTE: &str = "dollworks:render mask";
/// The name of the note on a mesh that inherits its mask from its model file.
const INHERITED_MASK_NOTE: &str = "dollworks:inherited render mask";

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
    /// Hides a mesh until [`Self::show_all`], and changes nothing that is saved.
    pub fn hide(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        let original_mask = graph[mesh].render_mask.set_value_silent(BitMask::none());
        self.hidden.push(HiddenMesh {
            mesh,
            original_mask,
        });
    }

    /// Hides a mesh so that it stays hidden in a copy, in a saved scene and when a model file is
    /// reloaded. It gets a note, from which [`recover`] shows it again.
    pub(crate) fn hide_with_note(&mut self, graph: &mut Graph, mesh: Handle<Node>) {
        let node = &mut graph[mesh];
        let BitMask(bits) = *node.render_mask;
        let name = if node.render_mask.is_modified() {
            SET_MASK_NOTE
        } else {
            INHERITED_MASK_NOTE
        };
        node.properties.push(Property {
            name: name.into(),
            value: PropertyValue::U32(bits),
        });
        // After any reload, the engine takes each value that is not marked from the node's file.
        node.render_mask.mark_modified();
        self.hide(graph, mesh);
    }

    /// Hides exactly these meshes with notes, and shows any other that was hidden.
    pub(crate) fn hide_only(
        &mut self,
        graph: &mut Graph,
        meshes: impl Iterator<Item = Handle<Node>> + Clone,
    ) {
        // Most changes of clothes hide the same meshes of the body as before.
        let is_still_hidden = |mesh| {
            graph
                .try_get_node(mesh)
                .is_ok_and(|node| *node.render_mask == BitMask::none())
        };
        let hidden = self.hidden.iter().map(|hidden| hidden.mesh);
        if hidden.eq(meshes.clone()) && meshes.clone().all(is_still_hidden) {
            return;
        }
        self.show_all(graph);
        for mesh in meshes {
            self.hide_with_note(graph, mesh);
        }
    }

    /// Gives every hidden mesh its mask back.
    pub fn show_all(&mut self, graph: &mut Graph) {
        for HiddenMesh {
            mesh,
            original_mask,
        } in self.hidden.drain(..).rev()
        {
            if let Ok(node) = graph.try_get_node_mut(mesh) {
                take_note(node);
                show(node, original_mask);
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
    match take_note(mesh) {
        Some(original_mask) => show(mesh, original_mask),
        // With no note, a modified mask is the game's choice.
        None if mesh.render_mask.is_modified() => {}
        None => show(mesh, BitMask::all()),
    }
}

/// Gives a hidden mesh a mask. A mask that is not empty is one that the game has set since, so it
/// stays.
fn show(mesh: &mut Node, mask: BitMask) {
    if *mesh.render_mask == BitMask::none() {
        mesh.render_mask.set_value_silent(mask);
    }
}

/// Removes the note from a mesh, and returns the mask that was in it. A mesh that inherited its
/// mask does so again.
fn take_note(mesh: &mut Node) -> Option<BitMask> {
    let is_note = |property: &Property| {
        [SET_MASK_NOTE, INHERITED_MASK_NOTE].contains(&property.name.as_str())
    };
    let index = mesh.properties.iter().position(is_note)?;
    let note = mesh.properties.remove(index);
    if note.name == INHERITED_MASK_NOTE && *mesh.render_mask == BitMask::none() {
        mesh.render_mask.reset_modified_flag();
    }
    match note.value {
        PropertyValue::U32(bits) => Some(BitMask(bits)),
        _ => None,
    }
}
