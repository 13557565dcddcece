//! Fault: a collider or joint that sits before its body in the graph's pool joins the physics a tick
//! late, and reused slots come in any order.

use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// Handles for `add_node_at_handle`, lowest first: give the first ones to the bodies.
pub(crate) fn lowest_first(graph: &Graph, count: usize) -> Vec<Handle<Node>> {
    let mut handles = graph.generate_free_handles(count);
    handles.sort_by_key(|handle| handle.index());
    handles
}
