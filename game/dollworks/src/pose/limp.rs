//! What other features know of a ragdoll that holds a body limp.
//!
//! A ragdoll holds a body limp while that is falling or lies frozen. No clip or pose edit then
//! moves its bones.

use crate::{
    math::{self, Mat4},
    skeleton::Skeleton,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// Says which body a script holds limp. The script provides it as a component, so that other
/// features need not know the script's type.
#[derive(Default)]
pub(crate) struct HeldLimp {
    /// The root of the model that it holds, if any.
    pub root: Handle<Node>,
    /// The last world transform of each bone node of that model, once it has been replaced.
    pub replaced_bone_transforms: Vec<(Handle<Node>, Mat4)>,
}

/// How a body that was held limp comes back to life.
#[derive(Clone, Copy)]
pub(crate) enum Revival {
    /// It stands at once.
    Reset,
    /// It gets up from its back, or from its front.
    GetUp {
        /// Whether it lies on its back.
        is_face_up: bool,
    },
}

/// Whether a script on this node holds a body limp.
pub(super) fn holds_any(node: &Node) -> bool {
    held_by(node).is_some()
}

/// The node whose script holds this body limp, if one does.
pub(crate) fn holder(graph: &Graph, skeleton: &Skeleton) -> Option<Handle<Node>> {
    math::ancestors(graph, skeleton.root()).find(|&node| held_by(&graph[node]) == skeleton.root())
}

/// Records the pose of a limp body in its [`HeldLimp`]. Call it before the body is replaced, so
/// that the next one can lie as this one does.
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
        held.replaced_bone_transforms = pose;
    }
}

/// The root of the model that a script on this node holds limp, or `Handle::NONE`.
fn held_by(node: &Node) -> Handle<Node> {
    node.try_get_script_component::<HeldLimp>()
        .map_or(Handle::NONE, |held| held.root)
}
