//! Tells the nodes of a character's body from those that are only attached under it, and adds and
//! removes the nodes that the library generates.
//!
//! A "part" is a skinned model that follows a character's bones, such as a coat. An "attachment" is
//! a rigid object on one bone, such as a sword.

use crate::math;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{base::Base, graph::Graph, node::Node},
};

/// The prefix of the tag of every node that the library generates.
pub(crate) const GENERATED: &str = "dollworks:";

/// The tag of the disabled node that holds a character's unused bodies.
pub(crate) const PARKING: &str = "dollworks:parked";

/// A marker component. A script provides it if its node follows a character, but does not belong to
/// the character's body.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attached;

/// Whether one of the node's scripts provides the [`Attached`] marker.
pub(crate) fn has_attached_script(node: &Node) -> bool {
    node.try_get_script_component::<Attached>().is_some()
}

/// Whether the library generated the node.
pub(crate) fn is_generated(node: &Base) -> bool {
    node.tag().starts_with(GENERATED)
}

/// Whether the node is a part, an attachment or a generated node. These may be under a character,
/// but do not belong to its body.
pub(crate) fn is_attached(node: &Node) -> bool {
    is_generated(node) || has_attached_script(node)
}

/// Whether the body at `root` has been removed from the scene, or moved under a [`PARKING`] node.
pub(crate) fn is_replaced(graph: &Graph, root: Handle<Node>) -> bool {
    let Ok(root_node) = graph.try_get_node(root) else {
        return true;
    };
    // A parked body is disabled, so an enabled one is spared the search of its ancestors.
    !root_node.is_globally_enabled()
        && math::ancestors(graph, root).any(|node| graph[node].tag() == PARKING)
}

/// Lists `character` and its descendants, without the subtrees that are [attached](is_attached).
pub(crate) fn character_nodes(graph: &Graph, character: Handle<Node>) -> Vec<Handle<Node>> {
    walk(graph, character, |node| is_attached(&graph[node]))
}

/// Lists `root` and its descendants depth first, so parents come before their children.
///
/// A node for which `skip` is true is left out with its whole subtree. `root` is never skipped.
pub(crate) fn walk(
    graph: &Graph,
    root: Handle<Node>,
    skip: impl Fn(Handle<Node>) -> bool,
) -> Vec<Handle<Node>> {
    let mut found = Vec::new();
    let mut stack = vec![root];
    while let Some(node) = stack.pop() {
        found.push(node);
        // Children are pushed in reverse, so that the first is popped first.
        let children = graph[node].children().iter().rev();
        stack.extend(children.filter(|&&child| !skip(child)));
    }
    found
}

/// Finds the last child of `parent` with this tag. Generated children are added late, so a search
/// from the end is short.
pub(crate) fn tagged_child(graph: &Graph, parent: Handle<Node>, tag: &str) -> Option<Handle<Node>> {
    let children = graph.try_get_node(parent).ok()?.children();
    children
        .iter()
        .copied()
        .rfind(|&child| graph[child].tag() == tag)
}

/// Lists the children of `parents` that pass `is_wanted`. Parents that are gone are ignored.
pub(crate) fn children_where(
    graph: &Graph,
    parents: &[Handle<Node>],
    is_wanted: impl Fn(&Node) -> bool,
) -> Vec<Handle<Node>> {
    parents
        .iter()
        .filter_map(|&parent| graph.try_get_node(parent).ok())
        .flat_map(|parent| parent.children())
        .copied()
        .filter(|&child| is_wanted(&graph[child]))
        .collect()
}

/// Adds `node` to the graph under `parent`, with its global transform already up to date.
pub(crate) fn add_child(graph: &mut Graph, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let child = graph.add_node(node);
    graph.link_nodes(child, parent);
    // The engine's update would miss a node that takes a pool slot which was freed in this tick.
    graph.update_hierarchical_data_for_descendants(child);
    child
}

/// Removes each of `nodes` that is still in the graph, with its descendants.
pub(crate) fn remove_all(graph: &mut Graph, nodes: impl IntoIterator<Item = Handle<Node>>) {
    for node in nodes {
        if graph.is_valid_handle(node) {
            graph.remove_node(node);
        }
    }
}
