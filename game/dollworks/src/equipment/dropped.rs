//! The [`DroppedItem`] script, which shows an item that nobody wears and gives it a collision
//! shape.
//!
//! An `UnwornItem` is the item baked into static meshes. Its "live nodes" are the lights, sounds
//! and scripts of its prefab, and they hang under pivots called "mounts".

use super::{
    boxes::{self, EdgeTipper},
    catalog::Catalog,
    pending::{SlotChoice, Wearer},
    slot::{Slot, SlotSettings},
    transfer::Reservation,
};
use crate::{
    character::system,
    import,
    math::{self, Mat4, Quat, Vec3},
    mesh::{item::LoadedItem, live, unworn::UnwornItem},
    problem::{Problem, ProblemKind, Problems},
    ragdoll::controller::LIMB_GROUP_BIT,
    runtime::Runtime,
    skeleton::nodes::{self, Attached},
    workarounds::{slots, unsaved},
};
use dollworks_core::gravity::Gravity;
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
use std::sync::{Arc, Weak, atomic::Ordering};

/// The tag of the meshes and colliders that the script makes, by which a rebuild finds them.
const GENERATED_TAG: &str = "dollworks:dropped";

/// The density of an item's colliders, in kilograms a cubic metre. The boxes are mostly air.
const DENSITY: f32 = 300.0;

/// The friction of an item's colliders, which is high so that it soon stops sliding.
const FRICTION: f32 = 0.7;

/// An item that lies in the world, and can be picked up. On a rigid body it gets a shape, and
/// falls.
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
    /// If its Item is a whole character: which of the things that it comes with, such as "top".
    pub own_item: InheritableVariable<String>,
    /// The folder of the catalog, in which its variants' textures are found.
    pub folder: InheritableVariable<String>,
    /// Multiplies its size. Use this and not the node's scale, which the physics ignores.
    #[reflect(min_value = 0.001, max_value = 1000.0, step = 0.05)]
    pub size: InheritableVariable<f32>,
    /// The collision group of its shape. It hits all other groups. The usual one is that of limbs,
    /// which characters walk through.
    pub group: InheritableVariable<BitMask>,
    /// The item's rotation relative to the node. The engine misreads some rotations of a new body,
    /// so a body starts unrotated and the rotation is kept here.
    #[reflect(hidden)]
    pub(super) turn: Quat,
    /// What the script works out while the game runs.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    pub(super) state: Runtime<State>,
    /// Marks the node as no part of a character that it may be under.
    #[component(include)]
    #[visit(skip)]
    #[reflect(hidden)]
    attached: Attached,
}

/// The run-time state of a [`DroppedItem`].
#[derive(Default)]
pub(super) struct State {
    /// Whether the item's nodes have been made, or the item has been refused.
    is_built: bool,
    /// The request for the item and its variant, once loading has started.
    loading: Option<SlotChoice>,
    /// Present while a thin item may still come to rest on an edge.
    tipper: Option<EdgeTipper>,
    /// Alive while a character is picking the item up. That character holds the strong reference.
    reservation: Weak<Reservation>,
    /// The settings that it was last built or refused with.
    tried_settings: Option<TriedSettings>,
    /// Whether the item is in an editor's preview, which leaves out its lights, sounds and scripts.
    pub is_still: bool,
    problems: Problems,
}

/// A copy of the script's settings, by which a change to them is noticed.
#[derive(PartialEq)]
struct TriedSettings {
    item: Option<ModelResource>,
    slot: Slot,
    variant: String,
    own_item: String,
    /// Size by its bits, so that a NaN equals itself.
    size_bits: u32,
}

impl Default for DroppedItem {
    fn default() -> Self {
        Self {
            item: None.into(),
            slot: Slot::Cloth.into(),
            variant: String::new().into(),
            own_item: String::new().into(),
            folder: Catalog::DEFAULT_FOLDER.to_owned().into(),
            size: 1.0.into(),
            group: BitMask::none().with(LIMB_GROUP_BIT).into(),
            turn: Quat::identity(),
            state: Runtime::default(),
            attached: Attached,
        }
    }
}

impl DroppedItem {
    /// Finds the enabled item nearest to the world position `to`, within `reach` metres, that
    /// nobody is picking up.
    pub fn nearest(graph: &Graph, to: Vec3, reach: f32) -> Option<Handle<Node>> {
        let available = graph.pair_iter().filter(|(_, node)| {
            node.is_globally_enabled()
                && node
                    .try_get_script::<Self>()
                    .is_some_and(|item| !item.is_claimed(graph))
        });
        available
            .map(|(handle, node)| (handle, (node.global_position() - to).norm()))
            .filter(|&(_, distance)| distance <= reach)
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map(|(handle, _)| handle)
    }

    /// Whether it has finished loading: it is either shown, or refused with a problem.
    pub fn is_ready(&self) -> bool {
        self.state.is_built
    }

    /// The latest problems with its settings or its files, oldest first.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }

    /// Leaves out the item's lights, sounds and scripts, for the editor's previews.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.state.is_still = true;
    }

    /// Whether an enabled character is picking it up.
    pub(super) fn is_claimed(&self, graph: &Graph) -> bool {
        self.state
            .reservation
            .upgrade()
            .is_some_and(|reservation| math::is_active(graph, reservation.picker))
    }

    /// Reserves the item for `picker`, in place of any other, until the result is dropped.
    pub(super) fn reserve_for(&mut self, picker: Handle<Node>) -> Arc<Reservation> {
        if let Some(earlier) = self.state.reservation.upgrade() {
            earlier.is_revoked.store(true, Ordering::Relaxed);
        }
        let reservation = Arc::new(Reservation {
            picker,
            is_revoked: false.into(),
        });
        self.state.reservation = Arc::downgrade(&reservation);
        reservation
    }

    fn copy_settings(&self) -> TriedSettings {
        TriedSettings {
            item: (*self.item).clone(),
            slot: (*self.slot).clone(),
            variant: self.variant.to_string(),
            own_item: self.own_item.to_string(),
            size_bits: self.size.to_bits(),
        }
    }

    /// Has an item with a problem load again, if its settings have changed since.
    fn retry_if_changed(&mut self) {
        if self.state.problems.list().is_empty() || !self.state.is_built {
            return;
        }
        let settings = self.copy_settings();
        if self
            .state
            .tried_settings
            .as_ref()
            .is_some_and(|tried| *tried != settings)
        {
            self.state.problems.clear();
            self.state.loading = None;
            self.state.is_built = false;
        }
    }

    /// Makes the item's meshes, colliders and live nodes under `node`, in place of any from before.
    ///
    /// Live nodes are the item's lights, sounds and scripts. `mounts` hold those that exist
    /// already, as on its last wearer. They are reused if they are this item's, and removed
    /// otherwise.
    pub(super) fn build(
        &mut self,
        graph: &mut Graph,
        node: Handle<Node>,
        item: &LoadedItem,
        unworn: &UnwornItem,
        mut mounts: Vec<Handle<Node>>,
    ) {
        self.state.is_built = true;

        let old_nodes: Vec<_> = graph[node]
            .children()
            .iter()
            .copied()
            .filter(|&child| graph[child].tag() == GENERATED_TAG)
            .collect();
        nodes::remove_all(graph, old_nodes);

        if graph[node].cast::<RigidBody>().is_some() {
            self.add_colliders(graph, node, unworn);
        }
        self.add_meshes(graph, node, unworn);
        self.mount_live_nodes(graph, node, item, unworn, &mut mounts);

        nodes::remove_all(graph, mounts);
        graph.update_hierarchical_data_for_descendants(node);
    }

    /// Fits boxes to the item, and adds each to the rigid body as a collider.
    fn add_colliders(&mut self, graph: &mut Graph, body: Handle<Node>, unworn: &UnwornItem) {
        let triangles: Vec<_> = unworn
            .triangles()
            .iter()
            .map(|triangle| triangle.map(|corner| corner * *self.size))
            .collect();
        let fitted_boxes = boxes::fit_boxes(&triangles, unworn.is_flat);
        self.state.tipper = EdgeTipper::new(&fitted_boxes, self.turn);

        // These are slots of the graph's pool. A collider that comes before its body in the pool
        // would join the physics a tick late.
        let handles = slots::lowest_first(graph, fitted_boxes.len());
        for (fitted, handle) in fitted_boxes.iter().zip(handles) {
            let unit_scale = 1.0;
            let base = generated_base(
                self.turn * fitted.centre,
                self.turn * fitted.rotation,
                unit_scale,
            );
            let half = fitted.half_extents;
            let all_other_groups = BitMask(!self.group.0);
            let collider = ColliderBuilder::new(base.with_name("Shape"))
                .with_shape(ColliderShape::cuboid(half.x, half.y, half.z))
                .with_density(Some(DENSITY))
                .with_friction(FRICTION)
                .with_friction_combine_rule(CoefficientCombineRule::Max)
                .with_collision_groups(InteractionGroups::new(*self.group, all_other_groups));
            graph.add_node_at_handle(collider.build_node(), handle);
            graph.link_nodes(handle, body);
        }
    }

    /// Adds the item's meshes under `node`. A saved scene leaves their surfaces out.
    fn add_meshes(&self, graph: &mut Graph, node: Handle<Node>, unworn: &UnwornItem) {
        for plan in &unworn.meshes {
            let surfaces = plan.surfaces.iter().map(|surface| {
                SurfaceBuilder::new(surface.data.clone())
                    .with_material(surface.material.clone())
                    .build()
            });
            let base = generated_base(Vec3::zeros(), self.turn, *self.size)
                .with_name(&plan.name)
                .with_cast_shadows(plan.cast_shadows);
            let builder = MeshBuilder::new(base)
                .with_surfaces(surfaces.collect())
                .with_render_path(plan.render_path);

            let mesh = nodes::add_child(graph, node, builder.build_node());
            unsaved::leave_out_surfaces(&mut graph[mesh]);
        }
    }

    /// Hangs the item's live nodes under `node`. The mounts that it reuses leave `spare_mounts`.
    fn mount_live_nodes(
        &self,
        graph: &mut Graph,
        node: Handle<Node>,
        item: &LoadedItem,
        unworn: &UnwornItem,
        spare_mounts: &mut Vec<Handle<Node>>,
    ) {
        let model_to_node: Mat4 =
            self.turn.to_homogeneous().prepend_scaling(*self.size) * unworn.model_to_mesh;
        let live_nodes = if self.state.is_still {
            &[]
        } else {
            &item.settings.live_nodes[..]
        };

        // Every mount goes under `node`, with the same transform.
        let mounts = live::mount(
            graph,
            (&item.model, &unworn.rig, live_nodes),
            spare_mounts,
            |_| (node, model_to_node),
        );
        for mount in mounts {
            graph[mount].set_enabled(true);
        }
    }

    /// Checks the settings, and loads the item and its variant. `None` while a file is loading.
    fn load(&mut self, ctx: &mut ScriptContext) -> Option<Result<LoadedItem, Problem>> {
        let resources = ctx.resource_manager;
        let catalog = system::state(&mut ctx.scene.graph)
            .catalogs
            .get(resources, &self.folder);
        let node_name = ctx.scene.graph[ctx.handle].name();

        let Some(model) = self.item.get_value_mut_silent() else {
            let reason = "it has no Item. Choose one.";
            return Some(Err(Problem::new(
                ProblemKind::BadSetting,
                node_name,
                reason,
            )));
        };
        // These are the limits that the Inspector puts on `size`.
        if !(0.001..=1000.0).contains(&*self.size) {
            let reason = "its Size is outside 0.001 to 1000. Use 1 for the item's own size.";
            return Some(Err(Problem::new(
                ProblemKind::BadSetting,
                node_name,
                reason,
            )));
        }

        let choice = self.state.loading.get_or_insert_with(|| {
            import::start(resources, model);
            SlotChoice::new(SlotSettings {
                variant: (*self.variant).clone(),
                own_item: (*self.own_item).clone(),
                ..SlotSettings::new((*self.slot).clone())
            })
        });
        let mut minor_problems = Vec::new();
        let outcome = choice.load(
            model,
            &Wearer::nobody(&catalog),
            resources,
            &mut minor_problems,
        );
        for problem in minor_problems {
            self.state.problems.report(problem);
        }

        Some(match outcome? {
            Ok(loaded_choice) => Ok(loaded_choice.loaded),
            // Here the fix is this script's Slot setting, so the message names that.
            Err(problem) if problem.kind == ProblemKind::WrongSlot => {
                let reason = format!(
                    "its Slot is {}, and {} is not made for that. Set Slot to that of the item.",
                    *self.slot, problem.subject
                );
                Err(Problem::new(problem.kind, node_name, reason))
            }
            Err(problem) => Err(problem),
        })
    }

    /// Runs the tipper, and drops it once it has finished or the node is no rigid body.
    fn update_tipper(&mut self, node: &mut Node, gravity: Gravity) {
        let Some(tipper) = &mut self.state.tipper else {
            return;
        };
        let is_still_needed = match node.cast_mut::<RigidBody>() {
            Some(body) => tipper.update(body, gravity.up),
            None => false,
        };
        if !is_still_needed {
            self.state.tipper = None;
        }
    }
}

/// The base of a mesh or a collider that the script makes, with its tag and its local transform.
fn generated_base(position: Vec3, rotation: Quat, scale: f32) -> BaseBuilder {
    let transform = TransformBuilder::new()
        .with_local_position(position)
        .with_local_rotation(rotation)
        .with_local_scale(Vec3::repeat(scale))
        .build();
    BaseBuilder::new()
        .with_tag(GENERATED_TAG.into())
        .with_local_transform(transform)
}

impl ScriptTrait for DroppedItem {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let gravity = Gravity::of(*ctx.scene.graph.physics.gravity);
        self.update_tipper(&mut ctx.scene.graph[ctx.handle], gravity);
        self.retry_if_changed();
        if self.state.is_built {
            return Ok(());
        }
        let Some(loaded) = self.load(ctx) else {
            return Ok(());
        };

        // A refused item counts as built too, so that it is not tried again on every tick.
        self.state.is_built = true;
        self.state.tried_settings = Some(self.copy_settings());
        let Some(item) = self.state.problems.check(loaded) else {
            return Ok(());
        };
        // A garment that lies flat is flattened and laid on its back.
        let may_lie_flat = true;
        let Some(unworn) = self
            .state
            .problems
            .check(UnwornItem::of(&item, may_lie_flat))
        else {
            return Ok(());
        };

        // A saved or copied item already has its mounts.
        let mounts = live::mounts_under(&ctx.scene.graph, &[ctx.handle]);
        self.build(&mut ctx.scene.graph, ctx.handle, &item, &unworn, mounts);
        Ok(())
    }
}
