//! Puts a model on a host as plain meshes. The model is never instantiated, so its skeleton and its
//! clips stay out of the scene.

use super::{
    Anchor, Fit, FitOptions, Rig, Skeleton,
    binding::{self, Binding},
};
use crate::{
    math,
    problem::{Problem, ProblemKind},
    workarounds::bounds,
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*},
    graph::SceneGraph,
    material::MaterialResource,
    resource::model::ModelResource,
    scene::{
        base::BaseBuilder,
        collider::BitMask,
        graph::Graph,
        mesh::{
            Mesh, RenderPath,
            surface::{BlendShape, SurfaceBuilder, SurfaceResource},
        },
        node::Node,
    },
};
use std::sync::Arc;

const TAG: &str = "dollworks:worn";

/// A mesh for any instance of one host.
#[derive(Clone)]
pub(crate) struct MeshPlan {
    pub name: String,
    pub surfaces: Vec<SurfacePlan>,
    pub blend_shapes: Vec<BlendShape>,
    pub cast_shadows: bool,
    pub render_path: RenderPath,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SurfacePlan {
    pub data: SurfaceResource,
    pub material: MaterialResource,
    pub anchors: Vec<Anchor>,
}

impl MeshPlan {
    /// False once the game has hidden or repainted the mesh, which must not pass to the next item.
    fn is_drawn_by(&self, mesh: &Mesh) -> bool {
        let materials = mesh.surfaces().iter().map(|surface| surface.material().key());
        mesh.visibility()
            && mesh.is_enabled()
            && mesh.children().is_empty()
            && (*mesh.render_mask, mesh.cast_shadows()) == (BitMask::all(), self.cast_shadows)
            && materials.eq(self.surfaces.iter().map(|surface| surface.material.key()))
    }

    /// `mesh`, with other geometry and bones for each of its surfaces.
    pub fn like(mesh: &Mesh, surfaces: impl IntoIterator<Item = (SurfaceResource, Vec<Anchor>)>) -> Self {
        let surfaces = mesh.surfaces().iter().zip(surfaces);
        Self {
            name: mesh.name_owned(),
            surfaces: surfaces
                .map(|(own, (data, anchors))| SurfacePlan { data, material: own.material().clone(), anchors })
                .collect(),
            blend_shapes: mesh.blend_shapes().to_vec(),
            cast_shadows: mesh.cast_shadows(),
            render_path: mesh.render_path(),
        }
    }
}

/// Meshes that are being worn.
#[derive(Default)]
pub struct Worn {
    meshes: Vec<Handle<Node>>,
    binding: Binding,
}

/// Changes nothing if the model is refused. `name` is what a problem calls it.
pub fn wear(
    graph: &mut Graph,
    host: &Skeleton,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<(Worn, Arc<Fit>), Problem> {
    if !host.is_intact(graph) {
        return Err(Problem::new(
            ProblemKind::NoSkeleton,
            name,
            "some of its host's nodes are gone. Find the skeleton again.",
        ));
    }
    let (meshes, fit) = plan_meshes(&host.rig, model, name, options)?;
    Ok((Worn::put_on(graph, host, &meshes), fit))
}

/// How a model would fit, with nothing put on.
pub fn plan_fit(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<Arc<Fit>, Problem> {
    plan_meshes(host, model, name, options).map(|(_, fit)| fit)
}

pub(crate) fn plan_meshes(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<(Vec<MeshPlan>, Arc<Fit>), Problem> {
    let model = model.data_ref();
    let Some(source) = model.as_loaded_ref().map(|model| &model.get_scene().graph) else {
        return Err(Problem::new(ProblemKind::BadFile, name, "it is not loaded. Wait for it first."));
    };
    let part = Skeleton::of_part(source, source.get_root())
        .map_err(|why| Problem::new(ProblemKind::BadFile, name, why))?;
    let fit = Fit::plan(host, &part.rig, name, options)?;
    let visible = fit
        .meshes
        .iter()
        .filter(|mesh| math::ancestors(source, part.nodes[mesh.node]).all(|node| source[node].visibility()));
    let meshes = visible
        .map(|mesh| MeshPlan::like(source[part.nodes[mesh.node]].as_mesh(), mesh.surfaces.clone()))
        .collect();
    Ok((meshes, fit))
}

impl Worn {
    pub(crate) fn put_on(graph: &mut Graph, host: &Skeleton, plans: &[MeshPlan]) -> Self {
        let mut worn = Self::default();
        let (centre, radius) = host.world_reach(graph);
        for plan in plans {
            let base = BaseBuilder::new().with_tag(TAG.into()).with_cast_shadows(plan.cast_shadows);
            let mesh = bounds::unit_box_mesh(base).with_blend_shapes(plan.blend_shapes.clone());
            let mesh =
                binding::add_child(graph, host.root(), mesh.with_render_path(plan.render_path).build_node());
            bounds::enclose(graph, mesh, centre, radius);
            graph.update_hierarchical_data_for_descendants(mesh);
            worn.fill(graph, host, mesh, plan);
            worn.binding.link_shapes(graph, host, mesh);
            worn.meshes.push(mesh);
        }
        worn.follow_shapes(graph);
        worn
    }

    /// Goes from the plans `old` to `new`, on the same host. Where it can, it keeps the nodes, and touches
    /// only those that differ.
    pub(crate) fn change(&mut self, graph: &mut Graph, host: &Skeleton, old: &[MeshPlan], new: &[MeshPlan]) {
        let is_alike = |((old, new), &node): ((&MeshPlan, &MeshPlan), _)| {
            (old.cast_shadows, old.render_path) == (new.cast_shadows, new.render_path)
                && old.blend_shapes.is_empty()
                && new.blend_shapes.is_empty()
                && graph.try_get_of_type::<Mesh>(node).is_ok_and(|mesh| old.is_drawn_by(mesh))
        };
        let can_keep = [old.len(), new.len()] == [self.meshes.len(); 2]
            && self.binding.is_empty()
            && old.iter().zip(new).zip(&self.meshes).all(is_alike);
        if !can_keep {
            std::mem::take(self).take_off(graph);
            *self = Self::put_on(graph, host, new);
            return;
        }
        for (place, plan) in
            new.iter().enumerate().filter(|&(place, plan)| plan.surfaces != old[place].surfaces)
        {
            self.fill(graph, host, self.meshes[place], plan);
        }
    }

    fn fill(&mut self, graph: &mut Graph, host: &Skeleton, mesh: Handle<Node>, plan: &MeshPlan) {
        let surfaces = plan.surfaces.iter().map(|surface| {
            let bones = self.binding.bones(graph, host, &surface.anchors, TAG);
            SurfaceBuilder::new(surface.data.clone())
                .with_material(surface.material.clone())
                .with_bones(bones)
                .build()
        });
        let (surfaces, node) = (surfaces.collect(), &mut graph[mesh]);
        // Not the original's name, which might hide a bone from the engine's search by name.
        node.set_name(["Worn ", &plan.name].concat());
        node.as_mesh_mut().set_surfaces(surfaces);
        leave_surfaces_unsaved(node);
    }

    pub fn meshes(&self) -> &[Handle<Node>] {
        &self.meshes
    }

    /// Copies the host's blend shapes to those of the same name. Call it on every tick.
    pub fn follow_shapes(&self, graph: &mut Graph) {
        self.binding.follow_shapes(graph);
    }

    pub fn take_off(self, graph: &mut Graph) {
        binding::remove_all(graph, self.meshes);
        self.binding.remove(graph);
    }
}

pub(crate) fn is_worn(node: &Node) -> bool {
    node.tag() == TAG
}

/// Also removes the empty meshes that are left of what was worn when the scene was saved.
pub(crate) fn take_off_all(graph: &mut Graph, host: &Skeleton) {
    binding::remove_tagged(graph, host, TAG);
}

/// Imported geometry cannot be loaded back from a saved scene, and its textures would bloat it. The
/// engine does not save a property that is not marked as changed.
fn leave_surfaces_unsaved(node: &mut Node) {
    node.as_mesh_mut().field_mut("surfaces", &mut |surfaces| {
        let Some(surfaces) = surfaces else { return };
        surfaces.as_inheritable_variable_mut(&mut |variable| {
            variable.into_iter().for_each(|variable| variable.reset_modified_flag())
        });
    });
}
