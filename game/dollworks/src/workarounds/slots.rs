//! Orders new nodes in the graph's pool, so that a rigid body comes before its colliders and
//! joints.
//!
//! Fault: a collider or joint that sits before its body in the pool joins the physics a tick late,
//! and the pool reuses its free slots in any order.

use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// Returns free handles for `add_node_at_handle`, with the lowest index first. Give the first ones
/// to the bodies.
pub(crate) fn lowest_first(graph: &Graph, count: usize) -> Vec<Handle<Node>> {
    let mut handles = graph.generate_free_handles(count);
    handles.sort_by_key(|handle| handle.index());
    handles
}
