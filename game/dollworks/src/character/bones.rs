//! The one gate to a character's bone nodes.
//!
//! A Crowd Budget may have packed a body, which takes its bone nodes out of the graph to save time.
//! To open a body is to unpack it if it is packed. Code that is about to read, change or search for
//! bone nodes opens them here first. Nothing else unpacks a body.

use crate::{crowd::packed, problem::Problem, skeleton::Skeleton};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Brings a known skeleton's nodes into the graph, under their old handles.
pub(crate) fn open(graph: &mut Graph, skeleton: &Skeleton) {
    // Packing takes out the central bone too, so this is a quick test for it.
    if !graph.is_valid_handle(skeleton.centre_node()) {
        packed::unpack(graph, skeleton.root());
    }
}

/// Unpacks every body at or under `top`. Call it before a search for a skeleton there.
pub(crate) fn open_all(graph: &mut Graph, top: Handle<Node>) {
    for root in packed::roots(graph, top) {
        packed::unpack(graph, root);
    }
}

/// Unpacks and returns the skeleton that a worn mesh or a carried item on the node `attached`
/// follows. That is the skeleton of `named_host`, or of the nearest rigged ancestor if that handle
/// is none.
pub(crate) fn open_host(
    graph: &mut Graph,
    attached: Handle<Node>,
    named_host: Handle<Node>,
) -> Result<Skeleton, Problem> {
    let parent = graph[attached].parent();
    let is_under_host = named_host.is_none() && parent != graph.get_root();
    let top = if is_under_host { parent } else { named_host };
    open_all(graph, top);
    Skeleton::for_attached(graph, attached, named_host)
}
