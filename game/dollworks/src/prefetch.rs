//! Asks the processor for memory ahead of its use. In a crowd, most of the cost of touching a node is the wait for it.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

pub(crate) fn transforms(graph: &Graph, nodes: impl IntoIterator<Item = Handle<Node>>) {
    nodes
        .into_iter()
        .filter_map(|node| graph.try_get_node(node).ok())
        .for_each(|node| value(node.local_transform()));
}

/// It does nothing on other processors than x86.
pub(crate) fn value<T: ?Sized>(value: &T) {
    const CACHE_LINE: usize = 64;
    for offset in (0..size_of_val(value) + CACHE_LINE).step_by(CACHE_LINE) {
        let _address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing and never faults, and every x86-64 processor has it.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
        }
    }
}
