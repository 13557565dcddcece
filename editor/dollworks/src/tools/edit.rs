//! The one undoable command behind all of our tools: it swaps a node's whole list of scripts.

use fyrox::{
    core::{pool::Handle, reflect::prelude::*},
    graph::SceneGraph,
    scene::{
        base::{Base, ScriptRecord},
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
        let (mut stand_in, mut scripts) = (Base::clone(node), Vec::new());
        change(&mut stand_in);
        swap(&mut stand_in, &mut scripts);
        Self { name, node: node.handle(), scripts }
    }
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
