//! Fault: a ticket for a reserved handle panics when it is dropped with its scene, and is not saved with the
//! reservation. A loaded scene could never use or free that handle again.
//!
//! So we keep only the handle, and make its ticket anew.

use fyrox::{
    core::pool::{Handle, Ticket},
    scene::{graph::Graph, node::Node},
};

/// Takes a node out of the graph, and keeps its handle reserved.
pub(crate) fn take(graph: &mut Graph, handle: Handle<Node>) -> Node {
    let (ticket, node) = graph.take_reserve(handle);
    std::mem::forget(ticket);
    node
}

/// For a handle that [`take`] has reserved in this graph, or in the one that it was saved from.
pub(crate) fn ticket(handle: Handle<Node>) -> Ticket<Node> {
    // SAFETY: a ticket is the handle's index and a marker of no size. The engine's version is fixed.
    unsafe { std::mem::transmute::<u32, Ticket<Node>>(handle.index()) }
}

/// Ends a reservation.
pub(crate) fn free(graph: &mut Graph, handle: Handle<Node>) {
    graph.forget_ticket(
        ticket(handle),
        Node::new(fyrox::scene::pivot::Pivot::default()),
    );
}
