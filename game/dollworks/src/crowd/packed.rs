//! One node that holds and draws all the nodes of a body.
//!
//! The engine visits each node of a scene three times in a tick, even a disabled one. These are out of its reach.

use super::{
    drawing::Drawing,
    store::{self, Store},
};
use crate::skeleton::nodes;
use fyrox::{
    core::{
        Uuid, math::aabb::AxisAlignedBoundingBox, pool::Handle, reflect::prelude::*,
        type_traits::prelude::*, visitor::prelude::*,
    },
    graph::{SceneGraph, constructor::ConstructorProvider},
    renderer::bundle::RenderContext,
    scene::{
        base::{Base, BaseBuilder},
        graph::Graph,
        node::{Node, NodeTrait, RdcControlFlow, constructor::NodeConstructor},
    },
};
use std::ops::{Deref, DerefMut};

/// Marks the node as generated. It is found by its type.
const TAG: &str = "dollworks:packed";

/// A body's bones and meshes. It is added and removed by itself.
#[derive(Clone, Debug, Default, Visit, Reflect, ComponentProvider, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab02")]
#[reflect(derived_type = "Node")]
pub(crate) struct Packed {
    base: Base,
    #[reflect(hidden)]
    store: Store,
    #[visit(skip)]
    #[reflect(hidden)]
    pub drawing: Drawing,
}

fn find(graph: &Graph, root: Handle<Node>) -> Option<Handle<Packed>> {
    let children = graph.try_get_node(root).ok()?.children().iter();
    children
        .copied()
        .rfind(|&child| graph[child].cast::<Packed>().is_some())
        .map(|own| own.transmute())
}

pub(crate) fn under(graph: &Graph, root: Handle<Node>) -> Option<&Packed> {
    find(graph, root).map(|own| &graph[own])
}

pub(crate) fn under_mut(graph: &mut Graph, root: Handle<Node>) -> Option<&mut Packed> {
    find(graph, root).map(|own| &mut graph[own])
}

/// Packs what is under a model's root, which is the first of its `bones`. It does nothing unless all of `needed` can go in.
pub(crate) fn pack(
    graph: &mut Graph,
    bones: &[Handle<Node>],
    mut needed: impl Iterator<Item = Handle<Node>>,
) {
    let (root, all) = (bones[0], store::storable(graph, bones[0]));
    if graph[root].global_visibility() && needed.all(|node| all.contains(&node)) {
        let drawing = Drawing::new(graph, bones, &all);
        put_in(graph, root, &all, drawing);
    }
}

/// Packs what it can of a model that is not drawn.
pub(crate) fn stow(graph: &mut Graph, root: Handle<Node>) {
    if find(graph, root).is_none() {
        put_in(
            graph,
            root,
            &store::storable(graph, root),
            Drawing::default(),
        );
    }
}

fn put_in(graph: &mut Graph, root: Handle<Node>, nodes: &[Handle<Node>], drawing: Drawing) {
    let base = BaseBuilder::new()
        .with_name("Packed")
        .with_tag(TAG.into())
        .build_base();
    let packed = Packed {
        base,
        drawing,
        store: Store::take(graph, root, nodes),
    };
    nodes::add_child(graph, root, Node::new(packed));
}

/// Does nothing to a model that is not packed.
pub(crate) fn unpack(graph: &mut Graph, root: Handle<Node>) {
    let Some(node) = find(graph, root) else {
        return;
    };
    let store = std::mem::take(&mut graph[node].store);
    graph.remove_node(node);
    store.put_back(graph, root);
    graph.update_hierarchical_data_for_descendants(root);
}

/// The roots of the packed models at or under a node.
pub(crate) fn roots(graph: &Graph, top: Handle<Node>) -> Vec<Handle<Node>> {
    let all = graph
        .is_valid_handle(top)
        .then(|| nodes::walk(graph, top, |_| false));
    all.into_iter()
        .flatten()
        .filter(|&node| graph[node].cast::<Packed>().is_some())
        .map(|node| graph[node].parent())
        .collect()
}

impl NodeTrait for Packed {
    fn local_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.drawing.bounds
    }

    fn world_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.drawing.bounds.transform(&self.global_transform())
    }

    fn id(&self) -> Uuid {
        Self::type_uuid()
    }

    fn on_removed_from_graph(&mut self, graph: &mut Graph) {
        self.store.free_handles(graph);
    }

    fn collect_render_data(&self, ctx: &mut RenderContext) -> RdcControlFlow {
        if self.should_be_rendered(ctx.frustum, ctx.render_mask) {
            self.drawing.draw(ctx, &self.base);
        }
        RdcControlFlow::Continue
    }
}

impl ConstructorProvider<Node, Graph> for Packed {
    fn constructor() -> NodeConstructor {
        NodeConstructor::new::<Self>()
    }
}

impl Deref for Packed {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.base
    }
}

impl DerefMut for Packed {
    fn deref_mut(&mut self) -> &mut Base {
        &mut self.base
    }
}
