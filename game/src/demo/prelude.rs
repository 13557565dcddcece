//! The imports and the script look-ups that nearly every file of the demo needs.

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

/// A vector of two `f32`s.
pub type Vec2 = fyrox::core::algebra::Vector2<f32>;

/// Returns the first script of type `T` in the scene, and its node. The demo has only one of most
/// scripts, so they can find each other without a field that points the way.
pub fn find<T: ScriptTrait>(graph: &Graph) -> Option<(Handle<Node>, &T)> {
    graph
        .pair_iter()
        .find_map(|(handle, node)| Some((handle, node.try_get_script()?)))
}

/// Returns a node's script of type `T`, if the node exists and has one.
pub fn script<T: ScriptTrait>(graph: &Graph, node: Handle<Node>) -> Option<&T> {
    graph.try_get_node(node).ok()?.try_get_script()
}

/// Calls `action` with a node's script of type `T`.
///
/// Does nothing if the node or its script is gone, so a designer can remove any part of the demo.
pub fn tell<T: ScriptTrait>(graph: &mut Graph, node: Handle<Node>, action: impl FnOnce(&mut T)) {
    if let Ok(node) = graph.try_get_node_mut(node)
        && let Some(script) = node.try_get_script_mut::<T>()
    {
        action(script);
    }
}

/// Calls `action` with the first script of type `T` in the scene, if there is one.
pub fn tell_first<T: ScriptTrait>(graph: &mut Graph, action: impl FnOnce(&mut T)) {
    let first = graph
        .linear_iter_mut()
        .find_map(|node| node.try_get_script_mut::<T>());
    if let Some(script) = first {
        action(script);
    }
}

/// Instantiates a prefab at a position. Returns `None` if the prefab is not set, or did not load.
pub fn spawn(
    scene: &mut Scene,
    prefab: &Option<ModelResource>,
    position: Vec3,
) -> Option<Handle<Node>> {
    let prefab = prefab.as_ref().filter(|prefab| prefab.is_ok())?;
    let node = prefab.instantiate(scene);
    scene.graph[node]
        .local_transform_mut()
        .set_position(position);
    scene.graph.update_hierarchical_data_for_descendants(node);
    Some(node)
}
