//! Watches the bodies that are down while their own scripts cannot.
//!
//! The engine runs no script on a disabled node, nor in the tick in which the node is enabled. So a
//! corpse does not learn that it has been put in a pool, or taken out of one.

use super::controller::RagdollController;
use crate::{
    character::{SceneState, Stage, Tick},
    math,
};
use fyrox::{core::pool::Handle, fxhash::FxHashSet, graph::SceneGraph, scene::node::Node};

/// The characters of a scene that are falling, frozen or getting up.
#[derive(Default)]
pub(crate) struct DownedBodies {
    all: FxHashSet<Handle<Node>>,
    /// Those of them that were disabled at the last look.
    pooled: FxHashSet<Handle<Node>>,
}

impl DownedBodies {
    /// Adds a character to the list, or takes it off.
    pub(super) fn set_listed(&mut self, character: Handle<Node>, is_listed: bool) {
        if is_listed {
            self.all.insert(character);
        } else {
            self.all.remove(&character);
            self.pooled.remove(&character);
        }
    }
}

/// Finds the bodies that have been disabled, and wakes the corpses that lay on them. This is a
/// stage of the character system.
pub(crate) fn notice_pooled(tick: &mut Tick) {
    let graph = &*tick.graph;
    let SceneState {
        downed,
        fall_broadphase,
        ..
    } = &mut *tick.shared;
    downed.all.retain(|&character| {
        let Ok(node) = graph.try_get_node(character) else {
            downed.pooled.remove(&character);
            return false;
        };
        if node.is_globally_enabled() {
            if !downed.pooled.is_empty() {
                downed.pooled.remove(&character);
            }
        } else if downed.pooled.insert(character)
            && let Some(limbs) = node
                .try_get_script()
                .and_then(RagdollController::lying_limbs)
        {
            fall_broadphase.post_departure(character, limbs);
        }
        true
    });
}

/// Has each body that the game has just enabled obey its requests, such as a reset, before it is
/// drawn.
pub(crate) fn enrol_unpooled(tick: &mut Tick) {
    let graph = &*tick.graph;
    let is_due = |&character: &Handle<Node>| {
        math::is_active(graph, character)
            && graph[character]
                .try_get_script()
                .is_some_and(RagdollController::has_requests)
    };
    let due: Vec<_> = tick
        .shared
        .downed
        .pooled
        .iter()
        .copied()
        .filter(is_due)
        .collect();
    for character in due {
        tick.shared.enrol(Stage::RagdollRequests, character);
    }
}
