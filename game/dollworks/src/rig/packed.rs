//! One node that holds and draws all the nodes of a still body.
//!
//! The engine visits each node of a scene three times in a tick, even a disabled one. These are out of its reach.

use super::{
    drawing::Drawing,
    nodes,
    store::{self, Store},
};
use crate::math::{self, Mat4};
use fyrox::{
    core::{
        Uuid, math::aabb::AxisAlignedBoundingBox, pool::Handle, reflect::prelude::*, type_traits::prelude::*,
        visitor::prelude::*,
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

const TAG: &str = "dollworks:packed";

/// A corpse's bones and meshes. It is added and removed by itself.
#[derive(Clone, Debug, Default, Visit, Reflect, ComponentProvider, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab02")]
#[reflect(derived_type = "Node")]
pub(crate) struct Packed {
    base: Base,
    #[reflect(hidden)]
    store: Store,
    #[visit(skip)]
    #[reflect(hidden)]
    drawing: Drawing,
    /// The bone in the middle of the body, in the space of the model's root.
    #[visit(skip)]
    #[reflect(hidden)]
    pub middle: Mat4,
}

impl Packed {
    pub fn node(&self, handle: Handle<Node>) -> Option<&Node> {
        self.store.node(handle)
    }
}

pub(crate) fn under(graph: &Graph, root: Handle<Node>) -> Option<&Packed> {
    graph[nodes::tagged_child(graph, root, TAG)?].cast()
}

/// Packs what is under a model's root. It does nothing unless `middle` and all of `needed` can go in.
pub(crate) fn pack(
    graph: &mut Graph,
    root: Handle<Node>,
    middle: Handle<Node>,
    mut needed: impl Iterator<Item = Handle<Node>>,
) {
    let all = store::storable(graph, root);
    if !graph[root].global_visibility() || !all.contains(&middle) || !needed.all(|node| all.contains(&node)) {
        return;
    }
    graph.update_hierarchical_data_for_descendants(root);
    let middle = math::inverse(&graph[root].global_transform()) * graph[middle].global_transform();
    let (base, drawing) =
        (BaseBuilder::new().with_name("Packed").with_tag(TAG.into()), Drawing::new(graph, root, &all));
    let packed = Packed { base: base.build_base(), drawing, middle, store: Store::take(graph, root, &all) };
    nodes::add_child(graph, root, Node::new(packed));
}

/// Does nothing to a model that is not packed.
pub(crate) fn unpack(graph: &mut Graph, root: Handle<Node>) {
    let Some(node) = nodes::tagged_child(graph, root, TAG) else { return };
    let Some(store) = graph[node].cast_mut::<Packed>().map(|own| std::mem::take(&mut own.store)) else {
        return;
    };
    graph.remove_node(node);
    store.put_back(graph, root);
    graph.update_hierarchical_data_for_descendants(root);
}

/// The roots of the packed models at or under a node.
pub(crate) fn roots(graph: &Graph, top: Handle<Node>) -> Vec<Handle<Node>> {
    let all = graph.is_valid_handle(top).then(|| nodes::walk(graph, top, |_| false));
    all.into_iter()
        .flatten()
        .filter(|&node| graph[node].tag() == TAG)
        .map(|node| graph[node].parent())
        .collect()
}

pub(crate) fn unpack_all(graph: &mut Graph, top: Handle<Node>) {
    roots(graph, top).into_iter().for_each(|root| unpack(graph, root));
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
