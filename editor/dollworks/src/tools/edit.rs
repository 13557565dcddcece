//! The undoable command behind most of the tools, which changes a node's scripts.

use dollworks::math;
use fyrox::{
    core::{pool::Handle, reflect::prelude::*},
    graph::SceneGraph,
    scene::{
        base::{Base, ScriptRecord},
        graph::Graph,
        node::Node,
    },
};
use fyroxed_base::{
    command::{CommandContext, CommandTrait},
    scene::commands::GameSceneContext,
};

/// A command that swaps a node's whole list of scripts for another. Executing it again undoes it.
#[derive(Debug)]
pub(super) struct SetScripts {
    /// What the editor's list of commands shows.
    name: &'static str,
    node: Handle<Node>,
    /// The scripts that the node gets next.
    scripts: Vec<ScriptRecord>,
}

impl SetScripts {
    /// A command that applies `change` to the node's scripts.
    ///
    /// `change` runs at once, on a stand-in node that holds copies of those scripts.
    pub fn new(name: &'static str, node: &Node, change: impl FnOnce(&mut Base)) -> Self {
        let mut stand_in = Base::clone(node);
        change(&mut stand_in);
        Self::from_stand_in(name, node.handle(), stand_in)
    }

    /// A command that gives a node the scripts of `stand_in`.
    pub fn from_stand_in(name: &'static str, node: Handle<Node>, mut stand_in: Base) -> Self {
        let mut scripts = Vec::new();
        swap_scripts(&mut stand_in, &mut scripts);
        Self {
            name,
            node,
            scripts,
        }
    }
}

impl CommandTrait for SetScripts {
    fn name(&mut self, _: &dyn CommandContext) -> String {
        self.name.into()
    }

    fn execute(&mut self, context: &mut dyn CommandContext) {
        if let Ok(node) = context
            .get_mut::<GameSceneContext>()
            .scene
            .graph
            .try_get_node_mut(self.node)
        {
            swap_scripts(node, &mut self.scripts);
        }
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}

/// Swaps a node's scripts with `scripts`, through reflection, since the engine's list is private.
fn swap_scripts(node: &mut Base, scripts: &mut Vec<ScriptRecord>) {
    node.field_mut("scripts", &mut |field| {
        let Some(field) = field else { return };
        field.downcast_mut::<Vec<ScriptRecord>>(&mut |node_scripts| {
            if let Some(node_scripts) = node_scripts {
                std::mem::swap(node_scripts, scripts);
            }
        });
    });
}

/// The node that a command applies to.
///
/// A selected bone or mesh stands for the root of its model, unless it has scripts itself.
pub(super) fn model_of(graph: &Graph, selected: Handle<Node>) -> Handle<Node> {
    let instance_root = math::ancestors(graph, selected)
        .take_while(|&node| graph[node].resource().is_some())
        .find(|&node| graph[node].is_resource_instance_root());
    match instance_root {
        Some(root) if !graph[selected].has_scripts_assigned() => root,
        _ => selected,
    }
}
