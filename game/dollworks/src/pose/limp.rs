//! What other features know of a ragdoll that holds a body limp.

use crate::{
    math::{self, Mat4},
    skeleton::Skeleton,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// A script that can hold a body limp provides this as a component.
#[derive(Default)]
pub(crate) struct HeldLimp {
    /// The root of the model that it holds, if any.
    pub root: Handle<Node>,
    /// Once that model has been replaced: each of its bones' last transform in the world.
    pub left_behind: Vec<(Handle<Node>, Mat4)>,
}

/// How a body that was held limp comes back to life.
#[derive(Clone, Copy)]
pub(crate) enum Revival {
    /// It stands at once.
    Reset,
    /// It gets up from its back, or from its front.
    GetUp { is_face_up: bool },
}

/// Whether a script on this node holds a body limp.
pub(super) fn holds_any(node: &Node) -> bool {
    held_by(node).is_some()
}

/// The node whose script holds this body limp, if one does.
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

fn held_by(node: &Node) -> Handle<Node> {
    node.try_get_script_component::<HeldLimp>()
        .map_or(Handle::NONE, |held| held.root)
}
