//! Keeps the nodes of a packed model out of their graph, and puts them back.
//!
//! In the scene that they were taken from, the nodes return under their old handles, which stay
//! reserved meanwhile. In a copy, or after a load, they get new handles, and every reference
//! between them is remapped.
//!
//! A packed model is one whose bones and meshes have been replaced by a single node, to save the
//! engine's time. A generated node is one that this library has added. `tickets` reserves and frees
//! handles without keeping the engine's `Ticket` for them.

use crate::{
    runtime::Runtime,
    skeleton::{nodes, origin},
    workarounds::tickets,
};
use fyrox::{
    asset::untyped::UntypedResource,
    core::{
        pool::{Handle, PayloadContainer},
        variable,
        visitor::prelude::*,
    },
    graph::{NodeHandleMap, SceneGraph, SceneGraphNode},
    scene::{
        animation::AnimationPlayer,
        base::Base,
        graph::Graph,
        mesh::Mesh,
        node::{Node, container::NodeContainer},
        pivot::Pivot,
    },
};
use std::any::TypeId;

/// The nodes that have been taken out from under a model's root.
#[derive(Clone, Debug, Default, Visit)]
pub(super) struct Store {
    /// The handle that the model's root had when the nodes were taken.
    root: Handle<Node>,
    /// The nodes, with parents before their children.
    entries: Vec<Entry>,
    /// All of the root's children in their order, including those that have stayed in the graph.
    order: Vec<Handle<Node>>,
    is_reserved: Reserved,
    /// Whether the nodes can return under their old handles. False in a copy, and after a load.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    is_original: Runtime<bool>,
}

/// A stored node, with the handles that it and its parent had in the graph.
#[derive(Clone, Debug, Default, Visit)]
struct Entry {
    handle: Handle<Node>,
    parent: Handle<Node>,
    node: NodeContainer,
}

/// Whether the store holds the reservations of its entries' handles. They are saved with a scene,
/// but a clone is always false, since the original still holds them.
#[derive(Debug, Default, Visit)]
struct Reserved(bool);

impl Clone for Reserved {
    fn clone(&self) -> Self {
        Self(false)
    }
}

/// Lists the nodes under a model's root that can be stored, with parents first. Each branch of the
/// root is listed whole, or not at all if any node in it must stay.
pub(super) fn storable(graph: &Graph, root: Handle<Node>) -> Vec<Handle<Node>> {
    let skip_none = |_| false;
    graph[root]
        .children()
        .iter()
        .map(|&child| nodes::walk(graph, child, skip_none))
        .filter(|branch| {
            branch
                .iter()
                .all(|&node| is_storable(&graph[node], &graph[root]))
        })
        .flatten()
        .collect()
}

/// Whether a node under a model's `root` is neither from the model's file nor ours, as a name plate is.
pub(super) fn is_added_by_game(node: &Node, root: &Node) -> bool {
    let file_of = |node: &Node| origin::with(node, |file, _, _| file.clone());
    !nodes::is_generated(node) && file_of(node) != file_of(root)
}

/// Whether a node is the body's or ours, needs no updates from the engine, and can be restored
/// after a load.
fn is_storable(node: &Node, root: &Node) -> bool {
    // The game keeps handles to its own nodes.
    if is_added_by_game(node, root) {
        return false;
    }

    let is_passive = node.cast::<Pivot>().is_some()
        || node.cast::<Mesh>().is_some()
        || node.cast::<AnimationPlayer>().is_some_and(|player| {
            !node.is_enabled() || player.animations().iter().all(|clip| !clip.is_enabled())
        });
    if !is_passive {
        return false;
    }

    // The scripts on a disabled, generated node only hold data.
    let runs_no_script =
        node.script_count() == 0 || (nodes::is_generated(node) && !node.is_enabled());
    // After a load, the engine makes the nodes of the root's file again, but not those of another.
    let survives_load = node.resource().is_none()
        || (node.resource() == root.resource() && !node.is_resource_instance_root());

    runs_no_script && node.lod_group().is_none() && node.lifetime().is_none() && survives_load
}

impl Store {
    /// Takes `nodes` out of the graph, and reserves their handles. They must be whole branches of
    /// `root`, with parents first, as [`storable`] lists them.
    pub fn take(graph: &mut Graph, root: Handle<Node>, nodes: &[Handle<Node>]) -> Self {
        let order = graph[root].children().into();
        let mut store = Self {
            root,
            order,
            is_reserved: Reserved(true),
            ..Self::default()
        };

        // Children are taken before their parents, since taking a node unlinks it from its parent.
        for &handle in nodes.iter().rev() {
            let parent = graph[handle].parent();
            let node = NodeContainer::new(tickets::take(graph, handle));
            store.entries.push(Entry {
                handle,
                parent,
                node,
            });
        }
        store.entries.reverse();

        *store.is_original = true;
        store
    }

    /// Ends the reservations of the old handles, if this store holds them.
    pub fn free_handles(&mut self, graph: &mut Graph) {
        let Reserved(was_reserved) = std::mem::take(&mut self.is_reserved);
        if was_reserved {
            for entry in &self.entries {
                tickets::free(graph, entry.handle);
            }
        }
        *self.is_original = false;
    }

    /// Puts the nodes back under `root`, with their old handles where that is possible.
    pub fn put_back(mut self, graph: &mut Graph, root: Handle<Node>) {
        if *self.is_original {
            self.put_back_with_old_handles(graph, root);
        } else {
            self.free_handles(graph);
            self.put_back_with_new_handles(graph, root);
        }
    }

    /// Lists the children of `root` that the engine has made in place of stored nodes, which it does
    /// after reloading any model file. In a copy or after a load, the store needs those, so none is
    /// listed.
    pub fn remade_branches<'a>(
        &self,
        root: &Node,
        node_at: impl Fn(Handle<Node>) -> Option<&'a Node>,
    ) -> Vec<Handle<Node>> {
        let is_remade = |&child: &Handle<Node>| {
            !self.order.contains(&child)
                && node_at(child).is_some_and(|node| {
                    node.resource().is_some()
                        && node.resource() == root.resource()
                        && !node.is_resource_instance_root()
                })
        };
        if *self.is_original {
            root.children().iter().copied().filter(is_remade).collect()
        } else {
            Vec::new()
        }
    }

    fn put_back_with_old_handles(self, graph: &mut Graph, root: Handle<Node>) {
        let remade = self.remade_branches(&graph[root], |node| graph.try_get_node(node).ok());
        nodes::remove_all(graph, remade);

        for mut entry in self.entries {
            let Some(node) = entry.node.take() else {
                continue;
            };
            graph.put_back(tickets::ticket(entry.handle), node);
            graph.link_nodes(entry.handle, entry.parent);
        }
        sort_children(&mut graph[root], &self.order);
    }

    /// Puts the nodes back in a copy of the model, or after a load.
    ///
    /// On a load, the engine finds the model's nodes missing, and makes them again as its file has
    /// them. Such a node is the "twin" of a stored one, which is merged into it. A stored node with
    /// no twin is added as a new node.
    fn put_back_with_new_handles(self, graph: &mut Graph, root: Handle<Node>) {
        let ignored_types = [TypeId::of::<UntypedResource>()];

        // Find the nodes from the model's file that are in the graph. The closure says which
        // branches to skip. The first node is the root, which is no stored node's twin.
        let mut unclaimed_twins = nodes::walk(graph, root, |node| {
            graph[node].resource() != graph[root].resource()
        });
        let mut file_to_new = NodeHandleMap::<Node>::default();
        for &node in &unclaimed_twins {
            file_to_new.insert(graph[node].original_handle_in_resource(), node);
        }
        unclaimed_twins.remove(0);

        // Give each stored node a new handle: its twin's, or else a fresh one.
        let mut old_to_new = NodeHandleMap::<Node>::default();
        old_to_new.insert(self.root, root);
        let mut added = Vec::new();
        let mut to_merge = Vec::new();
        for mut entry in self.entries {
            let Some(node) = entry.node.take() else {
                continue;
            };
            let parent = old_to_new
                .inner()
                .get(&entry.parent)
                .copied()
                .unwrap_or(root);
            let twin_index = unclaimed_twins
                .iter()
                .position(|&candidate| is_twin(&graph[candidate], &node, parent));
            if let Some(index) = twin_index {
                let twin = unclaimed_twins.remove(index);
                old_to_new.insert(entry.handle, twin);
                to_merge.push((twin, node));
            } else {
                let new_handle = nodes::add_child(graph, parent, node);
                old_to_new.insert(entry.handle, new_handle);
                added.push(new_handle);
            }
        }

        // A saved pose knows its bones by their index, which depends on the order of the children.
        let order = remap_order(&self.order, graph[root].children(), &old_to_new);
        sort_children(&mut graph[root], &order);

        // Point the handles inside the nodes, such as a mesh's bones, at the new nodes.
        for node in added {
            old_to_new.remap_handles(&mut graph[node], &ignored_types);
        }
        for (twin, mut node) in to_merge {
            old_to_new.remap_handles(&mut node, &ignored_types);
            if inherit_from_file(&mut node, &graph[twin], &ignored_types).is_some() {
                file_to_new.remap_inheritable_handles(&mut node, &ignored_types);
                merge_into_twin(&mut graph[twin], node);
            }
        }
    }
}

/// Whether `candidate` is the engine's remake of the node `stored`, which belongs under `parent`.
fn is_twin(candidate: &Node, stored: &Node, parent: Handle<Node>) -> bool {
    candidate.parent() == parent
        && candidate.name() == stored.name()
        && candidate.resource() == stored.resource()
}

/// Translates the old order of a root's children into the handles of its present `children`.
///
/// The map lacks the children that stayed in the graph. They fill the gaps, in their present order.
fn remap_order(
    old_order: &[Handle<Node>],
    children: &[Handle<Node>],
    old_to_new: &NodeHandleMap<Node>,
) -> Vec<Handle<Node>> {
    let new_handle = |old: &Handle<Node>| old_to_new.inner().get(old).copied();
    let mut stayed = children
        .iter()
        .copied()
        .filter(|&child| old_order.iter().all(|old| new_handle(old) != Some(child)));

    let mut order = Vec::with_capacity(old_order.len());
    for old in old_order {
        if let Some(restored) = new_handle(old) {
            order.push(restored);
        } else if let Some(child) = stayed.next() {
            order.push(child);
        }
    }
    order
}

/// Sorts a node's children as in `order`. Those that it lacks go last.
fn sort_children(node: &mut Node, order: &[Handle<Node>]) {
    node.children_mut().sort_by_key(|child| {
        order
            .iter()
            .position(|listed| listed == child)
            .unwrap_or(usize::MAX)
    });
}

/// Fills in a stored node from the model file of its twin, since a saved node has only the values
/// that differ from the file's. Returns `None` if that fails.
fn inherit_from_file(node: &mut Node, twin: &Node, ignored_types: &[TypeId]) -> Option<()> {
    let resource = twin.resource()?;
    let model = resource.data_ref();
    let file = &model.as_loaded_ref()?.get_scene().graph;
    let source = file.try_get_node(twin.original_handle_in_resource()).ok()?;
    variable::try_inherit_properties(node, source, ignored_types).ok()
}

/// The getter and the setter of one of a node's flags.
type FlagAccessors = (fn(&Base) -> bool, fn(&mut Base, bool) -> bool);

/// Gives `twin` the contents and settings of `stored`. The twin keeps its [`Base`], which has its
/// links in the graph, and its bind pose, which is not saved.
fn merge_into_twin(twin: &mut Node, mut stored: Node) {
    // Swapping the nodes, and then their bases back, moves all but the base to the twin.
    std::mem::swap(twin, &mut stored);
    let twin_base: &mut Base = twin;
    let stored_base: &mut Base = &mut stored;
    std::mem::swap(twin_base, stored_base);

    *twin_base.local_transform_mut() = stored_base.local_transform().clone();
    twin_base.render_mask = stored_base.render_mask.clone();
    twin_base.properties = stored_base.properties.clone();
    // A copy or a save can catch a twin that the original was about to remove.
    twin_base.set_lifetime(None);

    // A setter stops a value from being inherited from the file, so an equal value is not set.
    let flags: [FlagAccessors; 4] = [
        (Base::visibility, Base::set_visibility),
        (Base::is_enabled, Base::set_enabled),
        (Base::cast_shadows, Base::set_cast_shadows),
        (Base::frustum_culling, Base::set_frustum_culling),
    ];
    for (get, set) in flags {
        let stored_value = get(stored_base);
        if get(twin_base) != stored_value {
            set(twin_base, stored_value);
        }
    }
    if twin_base.tag() != stored_base.tag() {
        twin_base.set_tag(stored_base.tag_owned());
    }
}
