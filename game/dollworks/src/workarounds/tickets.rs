//! Reserves a node's handle without keeping the engine's ticket for it.
//!
//! Fault: a ticket for a reserved handle panics when it is dropped with its scene, and is not saved
//! with the reservation. A loaded scene could never use or free that handle again.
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

/// Makes the ticket for a handle that [`take`] has reserved in this graph, or in the one that it
/// was saved from.
pub(crate) fn ticket(handle: Handle<Node>) -> Ticket<Node> {
    // SAFETY: a ticket is the handle's index and a marker of no size. The engine's version is
    // fixed.
    unsafe { std::mem::transmute::<u32, Ticket<Node>>(handle.index()) }
}

/// Ends a reservation, so that the pool can reuse the handle's slot.
pub(crate) fn free(graph: &mut Graph, handle: Handle<Node>) {
    // The engine asks for the node that was taken, but any node will do.
    let placeholder = Node::new(fyrox::scene::pivot::Pivot::default());
    graph.forget_ticket(ticket(handle), placeholder);
}
