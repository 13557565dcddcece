//! Puts a model on a host as plain meshes. The model is never instantiated, so its skeleton and its
//! clips stay out of the scene.

use super::{
    binding::{self, Binding},
    bounds::{WORN as TAG, reach},
    fit::plan_meshes,
    plan::MeshPlan,
};
use crate::{
    problem::{Problem, ProblemKind},
    skeleton::{Skeleton, nodes},
    workarounds::{bounds, unsaved},
};
use dollworks_core::rig::{Fit, FitOptions};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{base::BaseBuilder, graph::Graph, mesh::Mesh, node::Node},
};
use std::sync::Arc;

/// Meshes that are being worn.
#[derive(Default)]
pub struct Worn {
    meshes: Vec<Handle<Node>>,
    binding: Binding,
}

pub(super) fn check_host(graph: &Graph, host: &Skeleton, part: &str) -> Result<(), Problem> {
    let why = "some of its host's nodes are gone. Find the skeleton again.";
    host.is_intact(graph)
        .then_some(())
        .ok_or_else(|| Problem::new(ProblemKind::NoSkeleton, part, why))
}

/// Changes nothing if the model is refused. `name` is what a problem calls it.
pub fn wear(
    graph: &mut Graph,
    host: &Skeleton,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<(Worn, Arc<Fit>), Problem> {
    check_host(graph, host, name)?;
    let (meshes, fit, _) = plan_meshes(&host.rig, model, name, options)?;
    Ok((Worn::put_on(graph, host, &meshes), fit))
}

impl Worn {
    pub(crate) fn put_on(graph: &mut Graph, host: &Skeleton, plans: &[MeshPlan]) -> Self {
        let mut worn = Self::default();
        plans
            .iter()
            .for_each(|plan| worn.binding.keep_bones(graph, host, plan, TAG));
        let (centre, radius) = reach(graph, host);
        for plan in plans {
            let base = BaseBuilder::new()
                .with_tag(TAG.into())
                .with_cast_shadows(plan.cast_shadows);
            let mesh = bounds::unit_box_mesh(base).with_blend_shapes(plan.blend_shapes.clone());
            let mesh = nodes::add_child(
                graph,
                host.root(),
                mesh.with_render_path(plan.render_path).build_node(),
            );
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

    /// Goes from the plans `old` to `new`, on the same host. Where it can, it keeps the nodes, and touches
    /// only those that differ.
    pub(crate) fn change(
        &mut self,
        graph: &mut Graph,
        host: &Skeleton,
        old: &[MeshPlan],
        new: &[MeshPlan],
    ) {
        let is_alike = |((old, new), &node): ((&MeshPlan, &MeshPlan), _)| {
            old.is_drawn_like(new)
                && old.blend_shapes.is_empty()
                && new.blend_shapes.is_empty()
                && new.chains.is_empty()
                && graph
                    .try_get_of_type::<Mesh>(node)
                    .is_ok_and(|mesh| old.is_drawn_by(mesh))
        };
        let can_keep = [old.len(), new.len()] == [self.meshes.len(); 2]
            && self.binding.has_only_pivots()
            && old.iter().zip(new).zip(&self.meshes).all(is_alike);
        if !can_keep {
            std::mem::take(self).take_off(graph);
            *self = Self::put_on(graph, host, new);
            return;
        }
        for (place, plan) in new
            .iter()
            .enumerate()
            .filter(|&(place, plan)| plan.surfaces != old[place].surfaces)
        {
            self.fill(graph, host, self.meshes[place], plan);
        }
        self.binding.remove_unused_pivots(graph, &self.meshes);
    }

    fn fill(&mut self, graph: &mut Graph, host: &Skeleton, mesh: Handle<Node>, plan: &MeshPlan) {
        // Not the original's name, which might hide a bone from the engine's search by name.
        graph[mesh].set_name(["Worn ", &plan.name].concat());
        self.binding.bind(graph, host, mesh, plan, TAG);
    }

    /// The node of a bone that an item keeps.
    pub(crate) fn kept_bone(&self, id: u32) -> Option<Handle<Node>> {
        self.binding.kept_bone(id)
    }

    pub fn meshes(&self) -> &[Handle<Node>] {
        &self.meshes
    }

    /// Copies the host's blend shapes to those of the same name. Call it on every tick.
    pub fn follow_shapes(&self, graph: &mut Graph) {
        self.binding.follow_shapes(graph);
    }

    pub fn take_off(self, graph: &mut Graph) {
        nodes::remove_all(graph, self.meshes);
        self.binding.remove(graph);
    }
}

/// The host's nodes, and those under them that worn items have brought.
pub(crate) fn bones(graph: &Graph, host: &Skeleton) -> Vec<Handle<Node>> {
    host.nodes
        .iter()
        .flat_map(|&bone| nodes::walk(graph, bone, |node| graph[node].tag() != TAG))
        .collect()
}

/// Also removes the empty meshes that are left of what was worn when the scene was saved.
pub(crate) fn take_off_all(graph: &mut Graph, host: &Skeleton) {
    binding::remove_tagged(graph, host, TAG);
}
