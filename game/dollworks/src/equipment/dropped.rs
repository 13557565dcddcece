//! The [`DroppedItem`] script.

use super::{
    boxes::{self, Block, Tipper},
    catalog::Catalog,
    pending::{Choice, Wearer},
    slot::{Slot, SlotSettings},
};
use crate::{
    character::system,
    import,
    math::{Mat4, Quat, Vec3},
    mesh::{item::LoadedItem, live, unworn::UnwornItem},
    problem::{Problem, ProblemKind, Problems},
    runtime::Runtime,
    skeleton::nodes::{self, Attached},
    workarounds::{slots, unsaved},
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{
        base::BaseBuilder,
        collider::{BitMask, ColliderBuilder, ColliderShape, InteractionGroups},
        graph::{Graph, physics::CoefficientCombineRule},
        mesh::{MeshBuilder, surface::SurfaceBuilder},
        node::Node,
        rigidbody::RigidBody,
        transform::TransformBuilder,
    },
    script::{ScriptContext, ScriptTrait},
};
use std::sync::{Arc, Weak};

const PIECE: &str = "dollworks:dropped";

/// An item that lies in the world, and can be picked up. On a rigid body it gets a shape, and falls.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a323")]
#[visit(optional)]
pub struct DroppedItem {
    /// A model file, or a prefab with an Outfit script.
    pub item: InheritableVariable<Option<ModelResource>>,
    /// The slot that it goes in.
    pub slot: InheritableVariable<Slot>,
    /// The name of one of its variants. Empty gives its own colours.
    pub variant: InheritableVariable<String>,
    /// The folder of the catalog, in which its variants' textures are found.
    pub folder: InheritableVariable<String>,
    /// Multiplies its size. Use this and not the node's scale, which the physics ignores.
    #[reflect(min_value = 0.001, max_value = 1000.0, step = 0.05)]
    pub size: InheritableVariable<f32>,
    /// The collision group of its shape. It hits all other groups. The usual one is that of limbs, which characters walk through.
    pub group: InheritableVariable<BitMask>,
    /// From the node to the item. The engine misreads some rotations of a new body, so a body starts with none.
    #[reflect(hidden)]
    pub(super) turn: Quat,
    #[visit(skip)]
    #[reflect(hidden)]
    pub(super) run: Runtime<Run>,
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    guest: Attached,
}

#[derive(Default)]
pub(super) struct Run {
    is_built: bool,
    loading: Option<Choice>,
    tipper: Option<Tipper>,
    /// The character that is putting it on holds this.
    pub claim: Weak<()>,
    pub is_still: bool,
    problems: Problems,
}

impl Default for DroppedItem {
    fn default() -> Self {
        Self {
            item: None.into(),
            slot: Slot::Cloth.into(),
            variant: String::new().into(),
            folder: Catalog::DEFAULT_FOLDER.to_owned().into(),
            size: 1.0.into(),
            group: BitMask::none().with(31).into(),
            turn: Quat::identity(),
            run: Runtime::default(),
            guest: Attached,
        }
    }
}

impl DroppedItem {
    /// The nearest within `reach` metres that nobody is picking up.
    pub fn nearest(graph: &Graph, to: Vec3, reach: f32) -> Option<Handle<Node>> {
        let free = graph.pair_iter().filter(|(_, node)| {
            node.is_globally_enabled()
                && node
                    .try_get_script::<Self>()
                    .is_some_and(|own| !own.is_claimed())
        });
        let near = free.map(|(handle, node)| (handle, (node.global_position() - to).norm()));
        near.filter(|own| own.1 <= reach)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|own| own.0)
    }

    /// Whether it is on show, or refused.
    pub fn is_ready(&self) -> bool {
        self.run.is_built
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    /// For the editor's previews: only its meshes are made.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.run.is_still = true;
    }

    pub(super) fn is_claimed(&self) -> bool {
        self.run.claim.strong_count() > 0
    }

    pub(super) fn claim(&mut self) -> Arc<()> {
        let claim = Arc::new(());
        self.run.claim = Arc::downgrade(&claim);
        claim
    }

    /// Makes its meshes, its shape and its other nodes, for which it takes the `mounts` if they fit.
    pub(super) fn build(
        &mut self,
        graph: &mut Graph,
        node: Handle<Node>,
        item: &LoadedItem,
        loose: &UnwornItem,
        mut mounts: Vec<Handle<Node>>,
    ) {
        self.run.is_built = true;
        let old: Vec<_> = graph[node]
            .children()
            .iter()
            .copied()
            .filter(|&child| graph[child].tag() == PIECE)
            .collect();
        nodes::remove_all(graph, old);
        let placed = |position, turn, size| {
            let transform = TransformBuilder::new()
                .with_local_position(position)
                .with_local_rotation(turn);
            let transform = transform.with_local_scale(Vec3::repeat(size)).build();
            BaseBuilder::new()
                .with_tag(PIECE.into())
                .with_local_transform(transform)
        };
        if graph[node].cast::<RigidBody>().is_some() {
            let triangles: Vec<_> = loose
                .triangles()
                .iter()
                .map(|own| own.map(|at| at * *self.size))
                .collect();
            let blocks = boxes::fit_boxes(&triangles, loose.is_flat);
            self.run.tipper = Tipper::new(&blocks, self.turn);
            for (Block { centre, turn, half }, handle) in
                blocks.iter().zip(slots::lowest_first(graph, blocks.len()))
            {
                let shape = ColliderBuilder::new(
                    placed(self.turn * centre, self.turn * turn, 1.0).with_name("Shape"),
                )
                .with_shape(ColliderShape::cuboid(half.x, half.y, half.z))
                .with_density(Some(300.0))
                .with_friction(0.7)
                .with_friction_combine_rule(CoefficientCombineRule::Max)
                .with_collision_groups(InteractionGroups::new(*self.group, BitMask(!self.group.0)));
                graph.add_node_at_handle(shape.build_node(), handle);
                graph.link_nodes(handle, node);
            }
        }
        for plan in &loose.meshes {
            let surfaces = plan.surfaces.iter().map(|own| {
                SurfaceBuilder::new(own.data.clone())
                    .with_material(own.material.clone())
                    .build()
            });
            let base = placed(Vec3::zeros(), self.turn, *self.size)
                .with_name(&plan.name)
                .with_cast_shadows(plan.cast_shadows);
            let mesh = MeshBuilder::new(base)
                .with_surfaces(surfaces.collect())
                .with_render_path(plan.render_path);
            let mesh = nodes::add_child(graph, node, mesh.build_node());
            unsaved::leave_out_surfaces(&mut graph[mesh]);
        }
        let placement: Mat4 =
            self.turn.to_homogeneous().prepend_scaling(*self.size) * loose.placement;
        let others = if self.run.is_still {
            &[]
        } else {
            &item.settings.live[..]
        };
        for mount in live::mount(
            graph,
            (&item.model, &loose.rig, others),
            &mut mounts,
            |_| (node, placement),
        ) {
            graph[mount].set_enabled(true);
        }
        nodes::remove_all(graph, mounts);
        graph.update_hierarchical_data_for_descendants(node);
    }

    /// `None` while a file is loading.
    fn load(&mut self, ctx: &mut ScriptContext) -> Option<Result<LoadedItem, Problem>> {
        let catalog = system::state(&mut ctx.scene.graph)
            .catalogs
            .get(ctx.resource_manager, &self.folder);
        let (graph, resources) = (&ctx.scene.graph, ctx.resource_manager);
        let refuse = |why| {
            Some(Err(Problem::new(
                ProblemKind::BadSetting,
                graph[ctx.handle].name(),
                why,
            )))
        };
        let Some(model) = self.item.get_value_mut_silent() else {
            return refuse("it has no Item. Choose one.");
        };
        if !(0.001..=1000.0).contains(&*self.size) {
            return refuse("its Size is outside 0.001 to 1000. Use 1 for the item's own size.");
        }
        let choice = self.run.loading.get_or_insert_with(|| {
            import::start(resources, model);
            Choice::new(SlotSettings {
                variant: (*self.variant).clone(),
                ..SlotSettings::new((*self.slot).clone())
            })
        });

        let mut minor = Vec::new();
        let loaded = choice.load(model, &Wearer::nobody(&catalog), resources, &mut minor);
        minor
            .into_iter()
            .for_each(|problem| self.run.problems.report(problem));
        let wrong_slot = |problem: Problem| {
            let why = format!(
                "its Slot is {}, and {} is not made for that. Set Slot to that of the item.",
                *self.slot, problem.subject
            );
            if problem.kind == ProblemKind::WrongSlot {
                Problem::new(problem.kind, graph[ctx.handle].name(), why)
            } else {
                problem
            }
        };
        Some(loaded?.map(|own| own.loaded).map_err(wrong_slot))
    }
}

impl ScriptTrait for DroppedItem {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let body = &mut ctx.scene.graph[ctx.handle];
        self.run
            .tipper
            .take_if(|own| !body.cast_mut().is_some_and(|body| own.watch(body)));
        let Some(loaded) = (!self.run.is_built).then(|| self.load(ctx)).flatten() else {
            return Ok(());
        };
        self.run.is_built = true;
        let loose = loaded.and_then(|item| Ok((UnwornItem::of(&item, true)?, item)));
        if let Some((loose, item)) = self.run.problems.check(loose) {
            let mounts = live::mounts_under(&ctx.scene.graph, &[ctx.handle]);
            self.build(&mut ctx.scene.graph, ctx.handle, &item, &loose, mounts);
        }
        Ok(())
    }
}
