//! Keeps a list of the nodes of one kind, such as cameras, without visiting every node in each tick.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// One search of the whole graph is spread over this many ticks.
const SEARCH_TICKS: u32 = 30;

/// The nodes that have been found so far, and where the search goes on.
#[derive(Default)]
pub(crate) struct NodeSearch {
    found: Vec<Handle<Node>>,
    /// An index into the graph's pool of nodes. `None` before the first search.
    next_index: Option<u32>,
}

impl NodeSearch {
    /// The nodes that have been found, including disabled ones.
    pub fn found(&self) -> &[Handle<Node>] {
        &self.found
    }

    /// Adds a node that is known to be wanted, ahead of the search.
    pub fn add(&mut self, node: Handle<Node>) {
        if !self.found.contains(&node) {
            self.found.push(node);
        }
    }

    /// Drops the nodes that are gone, and searches the next slice of the graph. Call it once a tick.
    pub fn update(&mut self, graph: &Graph, is_wanted: impl Fn(&Node) -> bool) {
        let is_wanted = |node: Handle<Node>| graph.try_get_node(node).is_ok_and(&is_wanted);
        let count_before = self.found.len();
        self.found.retain(|&node| is_wanted(node));

        // A node that is gone has likely been replaced, so the whole graph is searched at once.
        let slot_count = graph.capacity();
        let slots_to_search = if self.next_index.is_none() || self.found.len() < count_before {
            slot_count
        } else {
            slot_count.div_ceil(SEARCH_TICKS)
        };
        let first_index = self.next_index.unwrap_or(0);
        for step in 0..slots_to_search {
            let node = graph.handle_from_index((first_index + step) % slot_count);
            if is_wanted(node) {
                self.add(node);
            }
        }
        self.next_index = Some((first_index + slots_to_search) % slot_count);
    }
}
