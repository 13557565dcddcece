//! The one gate to a character's bone nodes.
//!
//! A Crowd Budget may have packed a body, and its nodes are then out of the graph. Code that is about
//! to read, change or search for bone nodes opens them here first. Nothing else unpacks a body.

use crate::{crowd::packed, problem::Problem, skeleton::Skeleton};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Brings a known skeleton's nodes into the graph, under their old handles.
pub(crate) fn open(graph: &mut Graph, skeleton: &Skeleton) {
    if !graph.is_valid_handle(skeleton.middle()) {
        packed::unpack(graph, skeleton.root());
    }
}

/// The same for every body at or under a node, before a search for its skeleton.
pub(crate) fn open_all(graph: &mut Graph, top: Handle<Node>) {
    for root in packed::roots(graph, top) {
        packed::unpack(graph, root);
    }
}

/// Opens and finds the host of a part or an attachment on `attached`: the one that it has `named`,
/// or else the nearest rigged node above it.
pub(crate) fn open_host(
    graph: &mut Graph,
    attached: Handle<Node>,
    named: Handle<Node>,
) -> Result<Skeleton, Problem> {
    let parent = graph[attached].parent();
    let is_under_host = named.is_none() && parent != graph.get_root();
    open_all(graph, if is_under_host { parent } else { named });
    Skeleton::for_attached(graph, attached, named)
}
