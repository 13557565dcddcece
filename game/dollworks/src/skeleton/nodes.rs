//! Tells a character's own nodes from those that only hang under it, and adds and removes ours.

use crate::math;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// The tag of every node that we generate starts with this.
pub(crate) const GENERATED: &str = "dollworks:";
/// The tag of the disabled node that holds a character's unused bodies.
pub(crate) const PARKING: &str = "dollworks:parked";

/// A script provides this as a component if its node follows a character, but is no part of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attached;

pub(crate) fn has_attached_script(node: &Node) -> bool {
    node.try_get_script_component::<Attached>().is_some()
}

pub(crate) fn is_generated(node: &Node) -> bool {
    node.tag().starts_with(GENERATED)
}

/// A part, an attachment, or a node that we generated: under the character, but not its own.
pub(crate) fn is_attached(node: &Node) -> bool {
    is_generated(node) || has_attached_script(node)
}

/// Whether a body's root is gone or parked.
pub(crate) fn is_replaced(graph: &Graph, root: Handle<Node>) -> bool {
    graph.try_get_node(root).ok().is_none_or(|node| {
        !node.is_globally_enabled()
            && math::ancestors(graph, root).any(|node| graph[node].tag() == PARKING)
    })
}

/// `character` and what is under it, guests aside.
pub(crate) fn character_nodes(graph: &Graph, character: Handle<Node>) -> Vec<Handle<Node>> {
    walk(graph, character, |node| is_attached(&graph[node]))
}

/// Parents come before their children. A skipped node takes its subtree with it.
pub(crate) fn walk(
    graph: &Graph,
    root: Handle<Node>,
    skip: impl Fn(Handle<Node>) -> bool,
) -> Vec<Handle<Node>> {
    let (mut found, mut stack) = (Vec::new(), vec![root]);
    while let Some(node) = stack.pop() {
        found.push(node);
        stack.extend(
            graph[node]
                .children()
                .iter()
                .rev()
                .filter(|&&child| !skip(child)),
        );
    }
    found
}

/// The last child with this tag. Ours are added late, so the search from the end is short.
pub(crate) fn tagged_child(graph: &Graph, parent: Handle<Node>, tag: &str) -> Option<Handle<Node>> {
    graph
        .try_get_node(parent)
        .ok()?
        .children()
        .iter()
        .copied()
        .rfind(|&child| graph[child].tag() == tag)
}

/// The wanted children of those `parents` that are still in the scene.
pub(crate) fn children_where(
    graph: &Graph,
    parents: &[Handle<Node>],
    is_wanted: impl Fn(&Node) -> bool,
) -> Vec<Handle<Node>> {
    let children = parents
        .iter()
        .filter_map(|&node| graph.try_get_node(node).ok())
        .flat_map(|node| node.children());
    children
        .copied()
        .filter(|&child| is_wanted(&graph[child]))
        .collect()
}

pub(crate) fn add_child(graph: &mut Graph, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let node = graph.add_node(node);
    graph.link_nodes(node, parent);
    // The engine would miss a node that takes a slot which was freed during this tick.
    graph.update_hierarchical_data_for_descendants(node);
    node
}

pub(crate) fn remove_all(graph: &mut Graph, nodes: impl IntoIterator<Item = Handle<Node>>) {
    for node in nodes {
        if graph.is_valid_handle(node) {
            graph.remove_node(node);
        }
    }
}
