//! What nearly every script of the demo needs.

pub(super) use crate::walker::{self, Walker, flat, place_of};
pub use dollworks::{
    Runtime,
    equipment::{EquipmentManager, Slot},
    math::{self, Quat, Vec3, ease},
    ragdoll::{Blast, RagdollController, RagdollState},
};
pub use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};
use fyrox::{resource::model::ModelResourceExtension, scene::Scene};

pub type Vec2 = fyrox::core::algebra::Vector2<f32>;

/// The first script of a kind, and its node. The demo has one of most, so they need no wiring.
pub fn find<T: ScriptTrait>(graph: &Graph) -> Option<(Handle<Node>, &T)> {
    graph
        .pair_iter()
        .find_map(|(handle, node)| Some((handle, node.try_get_script()?)))
}

pub fn script<T: ScriptTrait>(graph: &Graph, node: Handle<Node>) -> Option<&T> {
    graph.try_get_node(node).ok()?.try_get_script()
}

/// Does nothing if the node or its script is gone, so that a designer can remove any part of the demo.
pub fn tell<T: ScriptTrait>(graph: &mut Graph, node: Handle<Node>, act: impl FnOnce(&mut T)) {
    graph
        .try_get_node_mut(node)
        .ok()
        .and_then(|node| node.try_get_script_mut())
        .map(act);
}

pub fn tell_first<T: ScriptTrait>(graph: &mut Graph, act: impl FnOnce(&mut T)) {
    graph
        .linear_iter_mut()
        .find_map(|node| node.try_get_script_mut())
        .map(act);
}

/// `None` if the prefab is not set, or did not load.
pub fn spawn(scene: &mut Scene, prefab: &Option<ModelResource>, at: Vec3) -> Option<Handle<Node>> {
    let node = prefab
        .as_ref()
        .filter(|prefab| prefab.is_ok())?
        .instantiate(scene);
    scene.graph[node].local_transform_mut().set_position(at);
    scene.graph.update_hierarchical_data_for_descendants(node);
    Some(node)
}
