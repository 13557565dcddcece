//! Keeps nodes out of their graph, and puts them back: in the same scene, in a copy, or after a load.

use crate::{runtime::Runtime, skeleton::nodes, workarounds::tickets};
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

#[derive(Clone, Debug, Default, Visit)]
pub(super) struct Store {
    root: Handle<Node>,
    /// Parents come first.
    entries: Vec<Entry>,
    /// The root's children, with those that have stayed.
    order: Vec<Handle<Node>>,
    is_reserved: Reserved,
    /// False in a copy, and after a load.
    #[visit(skip)]
    is_original: Runtime<bool>,
}

#[derive(Clone, Debug, Default, Visit)]
struct Entry {
    handle: Handle<Node>,
    parent: Handle<Node>,
    node: NodeContainer,
}

/// Whether the entries' handles are reserved for them. A saved scene keeps that, and a copy does not.
#[derive(Debug, Default, Visit)]
struct Reserved(bool);

impl Clone for Reserved {
    fn clone(&self) -> Self {
        Self(false)
    }
}

/// The branches of a model's root in which nothing does any work. Parents come first.
pub(super) fn storable(graph: &Graph, root: Handle<Node>) -> Vec<Handle<Node>> {
    let is_idle = |node: &Node| {
        let is_plain = node.cast::<Pivot>().is_some()
            || node.cast::<Mesh>().is_some()
            || node.cast::<AnimationPlayer>().is_some_and(|own| {
                !node.is_enabled() || own.animations().iter().all(|clip| !clip.is_enabled())
            });
        is_plain
            && (node.script_count() == 0 || nodes::is_generated(node) && !node.is_enabled())
            && node.lod_group().is_none()
            && node.lifetime().is_none()
            // After a load, the engine would bring back no other model's nodes.
            && (node.resource().is_none()
                || node.resource() == graph[root].resource() && !node.is_resource_instance_root())
    };
    let branches = graph[root]
        .children()
        .iter()
        .map(|&top| nodes::walk(graph, top, |_| false));
    branches
        .filter(|branch| branch.iter().all(|&node| is_idle(&graph[node])))
        .flatten()
        .collect()
}

impl Store {
    pub fn take(graph: &mut Graph, root: Handle<Node>, nodes: &[Handle<Node>]) -> Self {
        let order = graph[root].children().into();
        let mut store = Self {
            root,
            order,
            is_reserved: Reserved(true),
            ..Self::default()
        };
        for &handle in nodes.iter().rev() {
            let parent = graph[handle].parent();
            store.entries.push(Entry {
                handle,
                parent,
                node: NodeContainer::new(tickets::take(graph, handle)),
            });
        }
        store.entries.reverse();
        *store.is_original = true;
        store
    }

    pub fn free_handles(&mut self, graph: &mut Graph) {
        if std::mem::take(&mut self.is_reserved.0) {
            self.entries
                .iter()
                .for_each(|own| tickets::free(graph, own.handle));
        }
        *self.is_original = false;
    }

    pub fn put_back(mut self, graph: &mut Graph, root: Handle<Node>) {
        if !*self.is_original {
            self.free_handles(graph);
            return self.settle_in(graph, root);
        }
        for Entry {
            handle,
            parent,
            mut node,
        } in self.entries
        {
            let Some(node) = node.take() else { continue };
            graph.put_back(tickets::ticket(handle), node);
            graph.link_nodes(handle, parent);
        }
        sort_children(&mut graph[root], &self.order);
    }

    /// Puts the nodes back under new handles. On a load, the engine has made the model's own nodes again, as its
    /// file has them.
    fn settle_in(self, graph: &mut Graph, root: Handle<Node>) {
        let ignored = [TypeId::of::<UntypedResource>()];
        let mut remade = nodes::walk(graph, root, |node| {
            graph[node].resource() != graph[root].resource()
        });
        let (mut from_old, mut from_file) = (NodeHandleMap::default(), NodeHandleMap::default());
        remade.iter().for_each(|&node| {
            _ = from_file.insert(graph[node].original_handle_in_resource(), node)
        });
        remade.remove(0);
        from_old.insert(self.root, root);

        let (mut added, mut saved) = (Vec::new(), Vec::new());
        for Entry {
            handle,
            parent,
            mut node,
        } in self.entries
        {
            let Some(node) = node.take() else { continue };
            let parent = from_old.inner().get(&parent).copied().unwrap_or(root);
            let is_twin = |&other: &Handle<Node>| {
                let other = &graph[other];
                (other.parent(), other.name(), other.resource())
                    == (parent, node.name(), node.resource())
            };
            match remade
                .iter()
                .position(is_twin)
                .map(|place| remade.remove(place))
            {
                Some(twin) => {
                    from_old.insert(handle, twin);
                    saved.push((twin, node));
                }
                None => {
                    added.push(nodes::add_child(graph, parent, node));
                    from_old.insert(handle, added[added.len() - 1]);
                }
            }
        }
        // A saved pose knows its bones by their order.
        let new = |old: &Handle<Node>| from_old.inner().get(old).copied();
        let mut stayed = graph[root].children().to_vec();
        stayed.retain(|&own| self.order.iter().all(|old| new(old) != Some(own)));
        let mut stayed = stayed.into_iter();
        sort_children(
            &mut graph[root],
            &Vec::from_iter(
                self.order
                    .iter()
                    .filter_map(|old| new(old).or_else(|| stayed.next())),
            ),
        );
        added
            .into_iter()
            .for_each(|node| from_old.remap_handles(&mut graph[node], &ignored));
        for (twin, mut node) in saved {
            from_old.remap_handles(&mut node, &ignored);
            if inherit(&mut node, &graph[twin], &ignored).is_some() {
                from_file.remap_inheritable_handles(&mut node, &ignored);
                replace(&mut graph[twin], node);
            }
        }
    }
}

fn sort_children(node: &mut Node, order: &[Handle<Node>]) {
    node.children_mut().sort_by_key(|child| {
        order
            .iter()
            .position(|own| own == child)
            .unwrap_or(usize::MAX)
    });
}

/// A saved node has only the values that differ from its file's.
fn inherit(node: &mut Node, twin: &Node, ignored: &[TypeId]) -> Option<()> {
    let model = twin.resource()?;
    let model = model.data_ref();
    let source = model
        .as_loaded_ref()?
        .get_scene()
        .graph
        .try_get_node(twin.original_handle_in_resource());
    variable::try_inherit_properties(node, source.ok()?, ignored).ok()
}

/// The twin keeps its place in the graph, and its bind pose, which is not saved.
fn replace(twin: &mut Node, mut saved: Node) {
    std::mem::swap(twin, &mut saved);
    let [own, saved]: [&mut Base; 2] = [twin, &mut saved];
    std::mem::swap(own, saved);
    *own.local_transform_mut() = saved.local_transform().clone();
    (own.render_mask, own.properties) = (saved.render_mask.clone(), saved.properties.clone());
    // Setting an equal value would cut its link to the file.
    type Flag = (fn(&Base) -> bool, fn(&mut Base, bool) -> bool);
    let flags: [Flag; 4] = [
        (Base::visibility, Base::set_visibility),
        (Base::is_enabled, Base::set_enabled),
        (Base::cast_shadows, Base::set_cast_shadows),
        (Base::frustum_culling, Base::set_frustum_culling),
    ];
    for (get, set) in flags {
        if get(own) != get(saved) {
            set(own, get(saved));
        }
    }
    if own.tag() != saved.tag() {
        own.set_tag(saved.tag_owned());
    }
}
