//! Readies the characters that will be drawn before their scripts have run.
//!
//! The engine starts no script on a node that was spawned while it delivered messages, nor on one
//! that is enabled in this tick. Such a character would be drawn naked and in its rest pose.

use super::{scene_state::Stage, tick::Tick};
use crate::{
    equipment::EquipmentManager,
    locomotion, math,
    ragdoll::{RagdollController, RagdollState},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Tells whether any node has been added to a graph or removed from it, with no search.
#[derive(Default)]
pub(crate) struct SpawnWatch {
    /// The handle that the next new node would have got at the last look. Adding or removing any
    /// node changes it.
    next_handle: Handle<Node>,
    has_changed: bool,
}

impl SpawnWatch {
    /// Notes whether the graph has changed since the last call of this or of [`Self::overlook`].
    pub fn look(&mut self, graph: &Graph) {
        let before = self.next_handle;
        self.overlook(graph);
        self.has_changed |= self.next_handle != before;
    }

    /// Takes no note of what has changed since the last call, since we did that ourselves.
    pub fn overlook(&mut self, graph: &Graph) {
        self.next_handle = graph.generate_free_handles(1)[0];
    }
}

/// If any node has been spawned, hides each character that has yet to be dressed, and enrols each
/// that has yet to be animated.
pub(super) fn ready_all(tick: &mut Tick) {
    tick.shared.spawn_watch.look(tick.graph);
    if !std::mem::take(&mut tick.shared.spawn_watch.has_changed) {
        return;
    }

    let mut undressed = Vec::new();
    for (handle, node) in tick.graph.pair_iter() {
        if node.script_count() == 0 {
            continue;
        }
        if node
            .try_get_script()
            .is_some_and(EquipmentManager::would_be_seen_naked)
        {
            undressed.push(handle);
        }
        if locomotion::is_yet_to_be_animated(node) && !is_down(tick.graph, handle) {
            tick.shared.enrol(Stage::Clips, handle);
        }
    }

    for character in undressed {
        tick.with_script(character, |manager: &mut EquipmentManager, tick| {
            manager.hide_until_dressed(tick.graph, character);
        });
    }
}

/// Whether a character was falling or frozen when it was saved or copied. Its ragdoll has yet to
/// claim its bones, so clips would stand it up.
fn is_down(graph: &Graph, character: Handle<Node>) -> bool {
    math::ancestors(graph, character)
        .filter_map(|node| graph[node].try_get_script::<RagdollController>())
        .any(|ragdoll| {
            matches!(
                ragdoll.state(),
                RagdollState::Falling | RagdollState::Frozen
            )
        })
}
