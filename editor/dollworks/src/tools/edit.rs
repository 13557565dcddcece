//! The undoable command behind most of our tools: it swaps a node's whole list of scripts.

use dollworks::{
    equipment::{Catalog, EquipmentManager, Slot, SlotSettings},
    math,
    ragdoll::RagdollController,
    skeleton::{ClipPlayer, Rig},
    springs::Springs,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{pool::Handle, reflect::prelude::*},
    graph::SceneGraph,
    scene::{
        base::{Base, ScriptRecord},
        graph::Graph,
        node::Node,
    },
    script::ScriptTrait,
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
        Self {
            name,
            node,
            scripts,
        }
    }
}

/// The node that a command is for. A selected bone or mesh stands for its whole model.
pub(super) fn model_of(graph: &Graph, selected: Handle<Node>) -> Handle<Node> {
    let instance = math::ancestors(graph, selected)
        .take_while(|&node| graph[node].resource().is_some())
        .find(|&node| graph[node].is_resource_instance_root());
    instance
        .filter(|_| !graph[selected].has_scripts_assigned())
        .unwrap_or(selected)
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

/// Adds those of a character's scripts that the node lacks. They have the settings on that are off by default only
/// for the sake of older scenes.
pub(super) fn add_character_scripts(node: &mut Base, rig: &Rig, resources: &ResourceManager) {
    fn add<T: ScriptTrait>(node: &mut Base, script: T) {
        if !node.has_script::<T>() {
            node.add_script(script);
        }
    }
    add(node, new_manager(rig, resources));
    add(node, RagdollController::lifelike());
    add(node, ClipPlayer::default());
    add(node, Springs::default());
}

/// It has a slot for each folder of items in the catalog.
fn new_manager(rig: &Rig, resources: &ResourceManager) -> EquipmentManager {
    let mut manager = EquipmentManager::default();
    (*manager.tailor, *manager.borrow_from) = (true, vec!["*".into()]);
    let catalog = Catalog::list(resources, &*manager.folder).borrowing(&manager.borrow_from);
    for slot in catalog
        .slots("")
        .into_iter()
        .filter(|slot| !Slot::DEFAULTS.contains(slot))
    {
        let mut letters = slot.name().chars();
        let name: String = letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters)
            .collect();
        let mut settings = SlotSettings::new(Slot::named(&name));
        let bone = match slot.name() {
            "hat" | "hats" | "helmet" | "eyes" | "glasses" => "Head",
            "weapon" | "weapons" => "RightHand",
            "shield" | "shields" => "LeftHand",
            _ => "",
        };
        settings.bone = rig.find(bone).map_or("", |_| bone).into();
        // Or a random look would wear all of them at once.
        settings.empty_chance = 0.5;
        manager.slots.push(settings);
    }
    manager
}
