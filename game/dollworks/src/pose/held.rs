//! What the pipeline and the wardrobe know of a script that holds a body limp.

use crate::{
    math::{self, Mat4},
    rig::Skeleton,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
    script::ScriptMessagePayload,
};

/// A script provides this as a component.
#[derive(Default)]
pub(crate) struct HeldLimp {
    /// Of the model that it holds, if any.
    pub root: Handle<Node>,
    /// Each bone's last place in the world, once that model has been replaced.
    pub left_behind: Vec<(Handle<Node>, Mat4)>,
}

/// Goes to a character's node and to those above it, in the tick in which it gets another body.
#[derive(Debug, ScriptMessagePayload)]
pub(crate) struct BodyChanged;

/// Goes to a model's root and to the nodes above it, in the tick in which it is no longer held limp.
#[derive(Debug, ScriptMessagePayload)]
pub(crate) struct Revived {
    /// If it is to get up: whether it lies on its back.
    pub face_up: Option<bool>,
}

/// The root of the model that a script on this node holds limp.
pub(super) fn held_by(node: &Node) -> Handle<Node> {
    node.try_get_script_component::<HeldLimp>()
        .map_or(Handle::NONE, |held| held.root)
}

pub(crate) fn holder(graph: &Graph, skeleton: &Skeleton) -> Option<Handle<Node>> {
    math::ancestors(graph, skeleton.root()).find(|&node| held_by(&graph[node]) == skeleton.root())
}

/// Call it before a body is replaced, so that the next one can lie as this one does.
pub(crate) fn leave_behind(graph: &mut Graph, skeleton: &Skeleton) {
    let Some(holder) = holder(graph, skeleton) else {
        return;
    };
    let pose = skeleton
        .nodes
        .iter()
        .copied()
        .zip(skeleton.world_pose(graph))
        .collect();
    if let Some(held) = graph[holder].try_get_script_component_mut::<HeldLimp>() {
        held.left_behind = pose;
    }
}
