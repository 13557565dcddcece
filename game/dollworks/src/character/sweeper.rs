//! Takes a ragdoll's bodies out of the scene, whatever has become of its character.

use crate::{math, runtime::Runtime, skeleton::nodes, workarounds::last_collider};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};
use std::sync::{Arc, Weak};

/// Removes its node, and a ragdoll's rigid bodies under it, once their character is disabled or
/// gone. It does nothing of use if added by hand.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a207")]
#[visit(optional)]
pub(crate) struct Sweeper {
    /// The character's node. The ragdoll holds the strong reference, so this expires when the
    /// ragdoll is dropped. It is empty in a loaded or copied sweeper.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    owner: Runtime<Weak<Handle<Node>>>,
}

impl Sweeper {
    /// Makes a sweeper that leaves the bodies alone while `owner` is held and its node is active.
    pub(crate) fn new(owner: &Arc<Handle<Node>>) -> Self {
        let mut sweeper = Self::default();
        *sweeper.owner = Arc::downgrade(owner);
        sweeper
    }

    fn has_active_owner(&self, graph: &Graph) -> bool {
        self.owner
            .upgrade()
            .is_some_and(|owner| math::is_active(graph, *owner))
    }
}

impl ScriptTrait for Sweeper {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        // A sweeper has a second use: it ends the life of the spare collider that `remove` adds.
        // Otherwise it removes only a generated node, which is one that this library has added.
        if last_collider::is_spare(&graph[ctx.handle]) {
            last_collider::release(graph, ctx.handle);
        } else if nodes::is_generated(&graph[ctx.handle]) && !self.has_active_owner(graph) {
            remove(graph, ctx.handle);
        }
        Ok(())
    }
}

/// Removes `root` and the rigid bodies under it. If that would leave the scene with one collider,
/// which corrupts the physics, a spare one is added for a step.
pub(crate) fn remove(graph: &mut Graph, root: Handle<Node>) {
    if graph.is_valid_handle(root) {
        graph.remove_node(root);
        last_collider::add_spare(graph, Sweeper::default());
    }
}
