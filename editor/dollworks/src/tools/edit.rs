//! The undoable command behind most of our tools: it swaps a node's whole list of scripts.

use dollworks::{equipment::EquipmentManager, math};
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

#[derive(Debug)]
pub(super) struct SetScripts {
    name: &'static str,
    node: Handle<Node>,
    scripts: Vec<ScriptRecord>,
}

impl SetScripts {
    /// `change` works on a stand-in that holds copies of the node's scripts.
    pub fn new(name: &'static str, node: &Node, change: impl FnOnce(&mut Base)) -> Self {
        let mut stand_in = Base::clone(node);
        change(&mut stand_in);
        Self::to(name, node.handle(), stand_in)
    }

    /// Gives a node the scripts of `stand_in`.
    pub fn to(name: &'static str, node: Handle<Node>, mut stand_in: Base) -> Self {
        let mut scripts = Vec::new();
        swap(&mut stand_in, &mut scripts);
        Self { name, node, scripts }
    }
}

/// The node that a command is for. A selected bone or mesh stands for its whole model.
pub(super) fn model_of(graph: &Graph, selected: Handle<Node>) -> Handle<Node> {
    let instance = math::ancestors(graph, selected)
        .take_while(|&node| graph[node].resource().is_some())
        .find(|&node| graph[node].is_resource_instance_root());
    instance.filter(|_| !graph[selected].has_scripts_assigned()).unwrap_or(selected)
}

impl CommandTrait for SetScripts {
    fn name(&mut self, _: &dyn CommandContext) -> String {
        self.name.into()
    }

    fn execute(&mut self, context: &mut dyn CommandContext) {
        if let Ok(node) = context.get_mut::<GameSceneContext>().scene.graph.try_get_node_mut(self.node) {
            swap(node, &mut self.scripts);
        }
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}

/// The list is private, except to reflection.
fn swap(node: &mut Base, scripts: &mut Vec<ScriptRecord>) {
    node.field_mut("scripts", &mut |field| {
        let Some(field) = field else { return };
        field.downcast_mut::<Vec<ScriptRecord>>(&mut |own| {
            own.into_iter().for_each(|own| std::mem::swap(own, scripts))
        });
    });
}

/// With the settings on that are off by default only for the sake of older scenes.
pub(super) fn new_manager() -> EquipmentManager {
    let mut manager = EquipmentManager::default();
    (*manager.tailor, *manager.borrow_from) = (true, vec!["*".into()]);
    manager
}
