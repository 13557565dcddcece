//! Packs a body: replaces its nodes with a single one that holds and draws them all.
//!
//! The engine visits each node of a scene three times in a tick, even a disabled one. Packed nodes
//! are out of the graph, so they cost nothing there. The model's root stays, with a [`Packed`] node
//! as its child.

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
        collider::BitMask,
        graph::Graph,
        mesh::Mesh,
        node::{Node, NodeTrait, RdcControlFlow, UpdateContext, constructor::NodeConstructor},
    },
};
use std::ops::{Deref, DerefMut};

/// The tag that marks a [`Packed`] node as generated. Searches for one go by its type instead.
const TAG: &str = "dollworks:packed";

/// A node that holds and draws a packed body's bones and meshes. The library adds and removes it.
#[derive(Clone, Debug, Default, Visit, Reflect, ComponentProvider, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab02")]
#[reflect(derived_type = "Node")]
pub(crate) struct Packed {
    base: Base,
    /// The nodes that were taken out of the graph.
    #[reflect(hidden)]
    store: Store,
    /// The body's pose and surfaces. It is empty for a model that is only [stowed](stow).
    #[visit(skip)]
    #[reflect(hidden)]
    pub drawing: Drawing,
}

/// Finds the [`Packed`] child of a model's root.
fn find(graph: &Graph, root: Handle<Node>) -> Option<Handle<Packed>> {
    let children = graph.try_get_node(root).ok()?.children();
    children
        .iter()
        .copied()
        .rfind(|&child| graph[child].cast::<Packed>().is_some())
        .map(|child| child.transmute())
}

/// Returns the [`Packed`] child of a model's root, or `None` if the model is not packed.
pub(crate) fn under(graph: &Graph, root: Handle<Node>) -> Option<&Packed> {
    find(graph, root).map(|packed| &graph[packed])
}

/// Returns the same node as [`under`], mutably.
pub(crate) fn under_mut(graph: &mut Graph, root: Handle<Node>) -> Option<&mut Packed> {
    find(graph, root).map(|packed| &mut graph[packed])
}

/// Packs a model, and goes on drawing it. `bones` has the node of each bone of its rig, and the
/// first is its root.
///
/// It does nothing if the model is hidden, or if any of `required_nodes` must stay in the scene.
pub(crate) fn pack(
    graph: &mut Graph,
    bones: &[Handle<Node>],
    mut required_nodes: impl Iterator<Item = Handle<Node>>,
) {
    let root = bones[0];
    let storable = store::storable(graph, root);
    // A rig lists the game's nodes too. One of those can stay behind, unless it is skinned.
    let can_stay = |node: &Node| {
        let mut surfaces = node.cast::<Mesh>().into_iter().flat_map(Mesh::surfaces);
        store::is_added_by_game(node, &graph[root])
            && surfaces.all(|surface| surface.bones().is_empty())
    };
    if graph[root].global_visibility()
        && required_nodes.all(|node| storable.contains(&node) || can_stay(&graph[node]))
    {
        let drawing = Drawing::new(graph, bones, &storable);
        replace_with_packed_node(graph, root, &storable, drawing);
    }
}

/// Packs as many nodes as it can of a model that need not be drawn, such as a replaced body that is
/// kept for later use.
pub(crate) fn stow(graph: &mut Graph, root: Handle<Node>) {
    if find(graph, root).is_none() {
        let storable = store::storable(graph, root);
        replace_with_packed_node(graph, root, &storable, Drawing::default());
    }
}

/// Moves `nodes` out of the graph, and into a new [`Packed`] child of `root`.
fn replace_with_packed_node(
    graph: &mut Graph,
    root: Handle<Node>,
    nodes: &[Handle<Node>],
    drawing: Drawing,
) {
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

/// Puts a packed model's nodes back in the graph. It does nothing to a model that is not packed.
pub(crate) fn unpack(graph: &mut Graph, root: Handle<Node>) {
    let Some(packed) = find(graph, root) else {
        return;
    };
    // The store is taken first, or removing its node would free the handles that it has reserved.
    let store = std::mem::take(&mut graph[packed].store);
    graph.remove_node(packed);

    store.put_back(graph, root);
    graph.update_hierarchical_data_for_descendants(root);
}

/// Lists the roots of the packed models at or under `top`.
pub(crate) fn roots(graph: &Graph, top: Handle<Node>) -> Vec<Handle<Node>> {
    if !graph.is_valid_handle(top) {
        return Vec::new();
    }
    let skip_none = |_| false;
    nodes::walk(graph, top, skip_none)
        .into_iter()
        .filter(|&node| graph[node].cast::<Packed>().is_some())
        .map(|packed| graph[packed].parent())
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

    /// Hides and removes the nodes that the engine has made again after reloading a model file. This
    /// runs between that and drawing, which no script does.
    fn update(&mut self, context: &mut UpdateContext) {
        let Ok(root) = context.nodes.try_borrow(self.parent()) else {
            return;
        };
        // The engine links what it remakes after this node.
        if root.children().last() == Some(&self.handle()) {
            return;
        }

        let mut remade = self
            .store
            .remade_branches(root, |node| context.nodes.try_borrow(node).ok());
        while let Some(handle) = remade.pop() {
            if let Ok(node) = context.nodes.try_borrow_mut(handle) {
                node.render_mask.set_value_silent(BitMask::none());
                node.set_lifetime(Some(0.0));
                remade.extend(node.children());
            }
        }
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
