//! What the editor has open, and what is selected in it.

use dollworks::{equipment::EquipmentManager, math, ragdoll::RagdollController};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use fyroxed_base::{Editor, scene::GameScene};

/// The editor's current scene, unless it is of another kind, such as a user interface.
pub(super) fn game_scene(editor: &Editor) -> Option<&GameScene> {
    editor
        .scenes
        .current_scene_entry_ref()
        .controller
        .downcast_ref()
}

/// The character that the selected node is part of, or else that node, or else `Handle::NONE`.
///
/// `previous` is the last result. It stands in while something other than a node is selected:
/// dragging an asset selects it, and the panel must keep its slots for the asset to be dropped on.
pub(super) fn selected_character(editor: &Editor, previous: Handle<Node>) -> Handle<Node> {
    let selection = &editor.scenes.current_scene_entry_ref().selection;
    let node = match selection.as_graph() {
        Some(graph_selection) => graph_selection.nodes().first().copied(),
        None if selection.is_empty() => None,
        None => Some(previous),
    };
    let (Some(node), Some(scene)) = (node, game_scene(editor)) else {
        return Handle::NONE;
    };

    let graph = &editor.engine.scenes[scene.scene].graph;
    let character = math::ancestors(graph, node).find(|&ancestor| is_character(&graph[ancestor]));
    match character {
        Some(character) => character,
        None if graph.is_valid_handle(node) => node,
        None => Handle::NONE,
    }
}

fn is_character(node: &Node) -> bool {
    node.has_script::<EquipmentManager>() || node.has_script::<RagdollController>()
}
