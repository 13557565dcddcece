//! What a feature is given to do its work in one tick.

use super::scene_state::SceneState;
use crate::problem::{Problem, ProblemKind};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
    script::{Script, ScriptMessagePayload, ScriptMessageSender, ScriptTrait},
};

/// The scene and its shared state, lent for one step of a tick.
pub(crate) struct Tick<'a> {
    /// The scene's graph.
    pub graph: &'a mut Graph,
    /// What the scene's characters share.
    pub shared: &'a mut SceneState,
    /// The engine's resource manager.
    pub resources: &'a ResourceManager,
    /// Sends events to scripts. `None` for a graph that is in no scene, where nobody listens.
    pub sender: Option<&'a ScriptMessageSender>,
    /// The length of the tick, in seconds.
    pub dt: f32,
}

impl Tick<'_> {
    /// Sends an event to every script that subscribes to it.
    pub fn announce(&self, event: impl ScriptMessagePayload) {
        if let Some(sender) = self.sender {
            sender.send_global(event);
        }
    }

    /// Takes a node's script out while `act` runs, so that `act` can change both it and the graph.
    /// Returns `None` if the node has no such script.
    pub fn with_script<S: ScriptTrait + Default, T>(
        &mut self,
        node: Handle<Node>,
        act: impl FnOnce(&mut S, &mut Self) -> T,
    ) -> Option<T> {
        let mut script = std::mem::take(self.graph.try_get_script_of_mut::<S>(node).ok()?);
        let result = act(&mut script, self);
        if let Ok(script_on_node) = self.graph.try_get_script_of_mut::<S>(node) {
            *script_on_node = script;
        }
        Some(result)
    }

    /// As [`Self::with_script`], for a large script that runs on every tick. Only its box is moved, and the
    /// default that stands in for it is used again. So `act` must not change that one.
    pub fn with_large_script<S: ScriptTrait + Default, T>(
        &mut self,
        node: Handle<Node>,
        act: impl FnOnce(&mut S, &mut Self) -> T,
    ) -> Option<T> {
        let is_wanted = |script: &Script| script.cast::<S>().is_some();
        let on_node = self
            .graph
            .try_get_node_mut(node)
            .ok()?
            .scripts_mut()
            .find(|script| is_wanted(script))?;
        let stand_in = match self.shared.stand_ins.iter().position(is_wanted) {
            Some(index) => self.shared.stand_ins.swap_remove(index),
            None => Script::new(S::default()),
        };
        let mut script = std::mem::replace(on_node, stand_in);

        let result = script.cast_mut().map(|script| act(script, self));
        if let Ok(node) = self.graph.try_get_node_mut(node)
            && let Some(on_node) = node.scripts_mut().find(|script| is_wanted(script))
        {
            self.shared
                .stand_ins
                .push(std::mem::replace(on_node, script));
        }
        result
    }

    /// A problem with a setting of a script on this node.
    pub fn bad_setting(&self, node: Handle<Node>, message: impl Into<String>) -> Problem {
        let name = self.graph.try_get_node(node).map_or("", |node| node.name());
        Problem::new(ProblemKind::BadSetting, name, message)
    }
}
