//! The one node of a scene that draws its characters in place of the engine.
//!
//! The engine skips a branch of the scene that a LOD group has at a distance where it never is. So
//! this node lists the root of each character's model in such a group, and draws those branches
//! itself. The characters' own nodes are not changed in any way.

use super::{
    characters::CharacterDrawing,
    view::{DEFAULT_SCREEN_LINES, View},
};
use crate::{
    character::{Tick, node_search::NodeSearch},
    math,
    runtime::Runtime,
    skeleton::nodes,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{
        Uuid, math::aabb::AxisAlignedBoundingBox, parking_lot::Mutex, pool::Handle,
        reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*,
    },
    fxhash::FxHashSet,
    graph::{SceneGraph, constructor::ConstructorProvider},
    renderer::{self, bundle::RenderContext},
    scene::{
        base::{Base, BaseBuilder, LevelOfDetail, LodGroup},
        graph::Graph,
        node::{Node, NodeTrait, RdcControlFlow, UpdateContext, constructor::NodeConstructor},
    },
};
use std::ops::{Deref, DerefMut};

/// The tag that marks a [`CharacterBatches`] node as generated.
const TAG: &str = "dollworks:batches";

/// A node that draws the models that its LOD group lists. The library adds it to a scene.
#[derive(Clone, Debug, Default, Visit, Reflect, ComponentProvider, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab04")]
#[reflect(derived_type = "Node")]
pub(crate) struct CharacterBatches {
    base: Base,
    /// The height of the picture in pixels, once the engine has given it.
    #[visit(skip)]
    #[reflect(hidden)]
    screen_lines: Option<f32>,
    /// It is locked, since the engine lends a node only for reading while it draws.
    #[visit(skip)]
    #[reflect(hidden)]
    drawing: Runtime<Mutex<CharacterDrawing>>,
}

impl CharacterBatches {
    fn roots(&self) -> &[Handle<Node>] {
        let level = self.lod_group().and_then(|group| group.levels.first());
        level.map_or(&[], |level| &level.objects)
    }

    fn set_roots(&mut self, roots: Vec<Handle<Node>>, resources: &ResourceManager) {
        // The engine would draw a model only while it is exactly on the far plane.
        let far_plane = 1.0;
        let levels = vec![LevelOfDetail::new(far_plane, far_plane, roots)];
        self.set_lod_group(Some(LodGroup { levels }));
        self.drawing
            .get_mut()
            .tasks
            .get_or_insert_with(|| resources.task_pool());
    }
}

/// Adds a node under `parent` that draws the models at `roots` in batches.
pub fn draw_in_batches(
    graph: &mut Graph,
    parent: Handle<Node>,
    roots: Vec<Handle<Node>>,
    resources: &ResourceManager,
) -> Handle<Node> {
    let mut node = CharacterBatches {
        base: BaseBuilder::new()
            .with_name("Character batches")
            .with_tag(TAG.into())
            .build_base(),
        ..CharacterBatches::default()
    };
    node.set_roots(roots, resources);
    nodes::add_child(graph, parent, Node::new(node))
}

/// What the character system keeps in order to have its scene's characters batched.
#[derive(Default)]
pub(crate) struct SceneBatches {
    node: Handle<Node>,
    /// Finds the nodes that have LOD groups.
    pub lod_groups: NodeSearch,
}

/// Tells the scene's node which models to draw, and adds that node if there is none.
pub(crate) fn update(tick: &mut Tick) {
    let graph = &mut *tick.graph;
    let batches = &mut tick.shared.batches;
    if !graph.is_valid_handle(batches.node) {
        // A scene that was saved or copied has one already.
        batches.node = nodes::tagged_child(graph, graph.get_root(), TAG).unwrap_or_default();
    }

    batches.lod_groups.update(graph, has_lod_group);
    let other_groups = batches
        .lod_groups
        .found()
        .iter()
        .filter(|&&node| node != batches.node);
    let switched = SwitchedNodes::of(graph, other_groups);
    let roots: Vec<Handle<Node>> = tick
        .shared
        .skeletons
        .roots()
        .filter(|&root| graph.is_valid_handle(root) && root != graph.get_root())
        .filter(|&root| !switched.concern(graph, root))
        .collect();

    match graph.try_get_mut_of_type::<CharacterBatches>(batches.node) {
        Ok(node) => node.set_roots(roots, tick.resources),
        Err(_) if roots.is_empty() => {}
        Err(_) => batches.node = draw_in_batches(graph, graph.get_root(), roots, tick.resources),
    }
}

/// Whether a node has a LOD group.
pub(crate) fn has_lod_group(node: &Node) -> bool {
    node.lod_group().is_some()
}

/// The nodes that the game's own LOD groups show and hide. Only the engine can obey those.
struct SwitchedNodes {
    listed: FxHashSet<Handle<Node>>,
    /// The same, and all that are above them.
    with_ancestors: FxHashSet<Handle<Node>>,
}

impl SwitchedNodes {
    fn of<'a>(graph: &Graph, groups: impl Iterator<Item = &'a Handle<Node>>) -> Self {
        let listed: FxHashSet<Handle<Node>> = groups
            .filter_map(|&node| graph[node].lod_group())
            .flat_map(|group| &group.levels)
            .flat_map(|level| level.objects.iter().copied())
            .collect();
        let with_ancestors = listed
            .iter()
            .flat_map(|&node| math::ancestors(graph, node))
            .collect();
        Self {
            listed,
            with_ancestors,
        }
    }

    /// Whether any of them is above the model at `root`, or in it.
    fn concern(&self, graph: &Graph, root: Handle<Node>) -> bool {
        !self.listed.is_empty()
            && (self.with_ancestors.contains(&root)
                || math::ancestors(graph, root).any(|node| self.listed.contains(&node)))
    }
}

impl NodeTrait for CharacterBatches {
    fn local_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.local_bounding_box()
    }

    fn world_bounding_box(&self) -> AxisAlignedBoundingBox {
        self.base.world_bounding_box()
    }

    fn id(&self) -> Uuid {
        Self::type_uuid()
    }

    fn update(&mut self, context: &mut UpdateContext) {
        self.screen_lines = Some(context.frame_size.y);
    }

    fn collect_render_data(&self, ctx: &mut RenderContext) -> RdcControlFlow {
        let mut drawing = self.drawing.lock();
        if !renderer::is_shadow_pass(ctx.render_pass_name) {
            let screen_lines = self.screen_lines.unwrap_or(DEFAULT_SCREEN_LINES);
            let view = View::new(ctx.observer_position, screen_lines);
            drawing.begin_view(ctx.graph, self.roots(), view);
        }
        drawing.draw(ctx, self.handle());
        RdcControlFlow::Continue
    }
}

impl ConstructorProvider<Node, Graph> for CharacterBatches {
    fn constructor() -> NodeConstructor {
        NodeConstructor::new::<Self>()
    }
}

impl Deref for CharacterBatches {
    type Target = Base;

    fn deref(&self) -> &Base {
        &self.base
    }
}

impl DerefMut for CharacterBatches {
    fn deref_mut(&mut self) -> &mut Base {
        &mut self.base
    }
}
