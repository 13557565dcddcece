//! What the editor has open, and what is selected in it.

use dollworks::{equipment::EquipmentManager, math, ragdoll::RagdollController};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};
use fyroxed_base::{Editor, scene::GameScene};

pub(super) fn game_scene(editor: &Editor) -> Option<&GameScene> {
    editor
        .scenes
        .current_scene_entry_ref()
        .controller
        .downcast_ref()
}

/// The character that the selected node is part of, or else that node.
pub(super) fn selection(editor: &Editor, before: Handle<Node>) -> Handle<Node> {
    let selection = &editor.scenes.current_scene_entry_ref().selection;
    // Picking up an asset selects it, but the panel must stay to be dropped on.
    let kept = (!selection.is_empty()).then_some(std::slice::from_ref(&before));
    let nodes = selection
        .as_graph()
        .map(|selection| selection.nodes())
        .or(kept);
    let (Some(&[node, ..]), Some(scene)) = (nodes, game_scene(editor)) else {
        return Handle::NONE;
    };
    let graph = &editor.engine.scenes[scene.scene].graph;
    let is_character = |&node: &Handle<Node>| {
        graph[node].has_script::<EquipmentManager>()
            || graph[node].has_script::<RagdollController>()
    };
    math::ancestors(graph, node)
        .find(is_character)
        .unwrap_or(if graph.is_valid_handle(node) {
            node
        } else {
            Handle::NONE
        })
}
