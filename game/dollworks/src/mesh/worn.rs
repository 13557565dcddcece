//! Puts a model on a host character as plain meshes, skinned to the host's bones.
//!
//! The model is never instantiated, so its skeleton and its clips stay out of the scene.
//!
//! A "plan" describes a mesh that is not yet in a scene. Its `chains` are the bones that its item
//! has and the host lacks, such as those of a skirt. The `Binding` holds the helper nodes: those
//! bones, and pivots that give a host's bone another inverse bind matrix.

use super::{
    binding::{self, Binding},
    bounds::{WORN_TAG, bounding_sphere},
    fit::plan_meshes,
    plan::MeshPlan,
};
use crate::{
    material::extra_draws,
    problem::{Problem, ProblemKind},
    skeleton::{Skeleton, nodes},
    workarounds::{bounds, many_shapes, unsaved},
};
use dollworks_core::rig::{Fit, FitOptions};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{base::BaseBuilder, graph::Graph, mesh::Mesh, node::Node},
};
use std::sync::Arc;

/// The mesh nodes that a host is wearing, and the helper nodes that they need.
#[derive(Default)]
pub struct Worn {
    meshes: Vec<Handle<Node>>,
    binding: Binding,
}

/// Returns a problem if any of the host's nodes have left the scene. `part` is what the problem
/// calls the model that is to be worn.
pub(crate) fn check_host(graph: &Graph, host: &Skeleton, part: &str) -> Result<(), Problem> {
    if !host.is_intact(graph) {
        let message = "some of its host's nodes are gone. Find the skeleton again.";
        return Err(Problem::new(ProblemKind::NoSkeleton, part, message));
    }
    Ok(())
}

/// Puts a model on a host, without reshaping it for that body. Returns the new meshes, and how the
/// model's bones match the host's.
///
/// `name` is what a problem calls the model. Nothing changes if the model is refused.
pub fn wear(
    graph: &mut Graph,
    host: &Skeleton,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<(Worn, Arc<Fit>), Problem> {
    check_host(graph, host, name)?;
    let fitted = plan_meshes(&host.rig, model, name, options)?;
    Ok((Worn::put_on(graph, host, &fitted.meshes), fitted.fit))
}

impl Worn {
    /// Adds a mesh node for each plan, under the host's root.
    pub(crate) fn put_on(graph: &mut Graph, host: &Skeleton, plans: &[MeshPlan]) -> Self {
        let mut worn = Self::default();
        // The items' bones come first, since the bounding sphere must hold them too.
        for plan in plans {
            worn.binding.add_item_bones(graph, host, plan, WORN_TAG);
        }
        let (centre, radius) = bounding_sphere(graph, host);

        for plan in plans {
            let base = BaseBuilder::new()
                .with_tag(WORN_TAG.into())
                .with_cast_shadows(plan.cast_shadows);
            // Starting with a unit cube as its box spares the engine from measuring the vertices.
            let node = many_shapes::with_blend_shapes(
                bounds::unit_box_mesh(base),
                plan.blend_shapes.clone(),
            )
            .with_render_path(plan.render_path)
            .build_node();
            let mesh = nodes::add_child(graph, host.root(), node);

            graph[mesh].render_mask.set_value_silent(plan.render_mask);
            unsaved::leave_out_surfaces(&mut graph[mesh]);
            bounds::enclose(graph, mesh, centre, radius);
            graph.update_hierarchical_data_for_descendants(mesh);
            worn.fill(graph, host, mesh, plan);
            worn.meshes.push(mesh);
        }

        worn.follow_shapes(graph);
        worn
    }

    /// Changes from the plans `old` to `new`, on the same host. If it can reuse all of its nodes,
    /// it updates only those that differ. Otherwise it builds them all again.
    pub(crate) fn change(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        old: &[MeshPlan],
        new: &[MeshPlan],
    ) {
        if !self.can_reuse_nodes(graph, old, new) {
            std::mem::take(self).take_off(graph);
            *self = Self::put_on(graph, host, new);
            return;
        }

        for (index, (old_plan, new_plan)) in old.iter().zip(new).enumerate() {
            if new_plan.surfaces != old_plan.surfaces {
                self.fill(graph, host, self.meshes[index], new_plan);
            }
        }
        self.binding.remove_unused_pivots(graph, &self.meshes);
    }

    /// Whether the nodes that were built for the plans `old` need only new surfaces to show `new`.
    fn can_reuse_nodes(&self, graph: &Graph, old: &[MeshPlan], new: &[MeshPlan]) -> bool {
        let count = self.meshes.len();
        if old.len() != count || new.len() != count || !self.binding.has_only_pivots() {
            return false;
        }

        old.iter()
            .zip(new)
            .zip(&self.meshes)
            .all(|((old, new), &node)| {
                old.is_drawn_like(new)
                    && old.blend_shapes.is_empty()
                    && new.blend_shapes.is_empty()
                    && new.chains.is_empty()
                    && graph
                        .try_get_of_type::<Mesh>(node)
                        .is_ok_and(|mesh| old.is_drawn_by(mesh))
            })
    }

    /// Gives a mesh node the name and the surfaces of a plan.
    fn fill(&mut self, graph: &mut Graph, host: &Skeleton, mesh: Handle<Node>, plan: &MeshPlan) {
        // The prefix keeps the engine's search by name from taking this mesh for a node of the host
        // that has the original's name.
        graph[mesh].set_name(["Worn ", &plan.name].concat());
        self.binding.bind(graph, host, mesh, plan, WORN_TAG);
        if extra_draws::needs_extra_draws(graph[mesh].as_mesh()) {
            extra_draws::add_if_needed(graph, host.root());
        }
    }

    /// Returns the node of a bone that an item has brought, by the bone's id.
    pub(crate) fn kept_bone(&self, id: u32) -> Option<Handle<Node>> {
        self.binding.kept_bone(id)
    }

    /// Returns the mesh nodes.
    pub fn meshes(&self) -> &[Handle<Node>] {
        &self.meshes
    }

    /// Copies the weights of the host's blend shapes to the worn ones of the same name. Call it on
    /// every tick.
    pub fn follow_shapes(&self, graph: &mut Graph) {
        self.binding.follow_shapes(graph);
    }

    /// Removes the meshes and their helper nodes from the scene.
    pub fn take_off(self, graph: &mut Graph) {
        nodes::remove_all(graph, self.meshes);
        self.binding.remove(graph);
    }
}

/// Returns the host's nodes, and those under them that worn items have brought.
pub(crate) fn bones(graph: &Graph, host: &Skeleton) -> Vec<Handle<Node>> {
    host.nodes
        .iter()
        .flat_map(|&bone| nodes::walk(graph, bone, |node| graph[node].tag() != WORN_TAG))
        .collect()
}

/// Whether a host has worn meshes that can be drawn. Those of a saved scene cannot.
pub(crate) fn has_drawable_meshes(graph: &Graph, host: &Skeleton) -> bool {
    let is_drawable = |node: &Node| {
        node.tag() == WORN_TAG
            && node.cast::<Mesh>().is_some_and(|mesh| {
                mesh.surfaces()
                    .iter()
                    .any(|surface| surface.data_ref().is_ok())
            })
    };
    !nodes::children_where(graph, &[host.root()], is_drawable).is_empty()
}

/// Removes all that a host wears, even with no [`Worn`] at hand. That includes the empty meshes
/// that are left of what it wore when the scene was saved.
pub(crate) fn take_off_all(graph: &mut Graph, host: &Skeleton) {
    binding::remove_tagged(graph, host, WORN_TAG);
}
