//! Readies the characters that will be drawn before their scripts have run.
//!
//! The engine starts no script on a node that was spawned while it delivered messages. Nor does it
//! on one that was spawned or loaded disabled, until the tick after it is enabled. Such a character
//! would be drawn naked and in its rest pose, so it is hidden or posed as soon as it is there.

use super::{scene_state::Stage, tick::Tick};
use crate::{
    batch::scene_node,
    equipment::EquipmentManager,
    locomotion, math,
    ragdoll::{RagdollController, RagdollState},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        graph::{Graph, event::GraphEvent},
        node::Node,
    },
};
use std::sync::mpsc::{self, Receiver};

/// Lists the nodes that have been added to a graph.
#[derive(Default)]
pub(crate) struct SpawnWatch {
    /// `None` until the first call of [`Self::take_new_nodes`].
    events: Option<Receiver<GraphEvent>>,
}

impl SpawnWatch {
    /// Returns the nodes that have been added since the last call, of which some may be gone again.
    /// The first call returns all.
    fn take_new_nodes(&mut self, graph: &mut Graph) -> Vec<Handle<Node>> {
        let Some(events) = &self.events else {
            let (sender, receiver) = mpsc::channel();
            graph.event_broadcaster.subscribe(sender);
            self.events = Some(receiver);
            return graph.pair_iter().map(|(handle, _)| handle).collect();
        };

        let mut added = Vec::new();
        for event in events.try_iter() {
            if let GraphEvent::Added(handle) = event {
                added.push(handle);
            }
        }
        added
    }
}

/// Of the nodes that are new in this tick, hides each character that has yet to be dressed, and
/// enrols each that has yet to be animated. It also notes their LOD groups, which batching must know of.
pub(super) fn ready_all(tick: &mut Tick) {
    let mut undressed = Vec::new();
    for handle in tick.shared.spawn_watch.take_new_nodes(tick.graph) {
        let Ok(node) = tick.graph.try_get_node(handle) else {
            continue;
        };
        if tick.shared.has_graphics && scene_node::has_lod_group(node) {
            tick.shared.batches.lod_groups.add(handle);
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
