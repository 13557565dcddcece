//! The mesh pipeline's first step: fits the meshes of a model to the bones of a host, the character
//! that wears it.
//!
//! [`Fit`] matches the bones. This file reads the model, and turns the result into mesh plans.
//!
//! To "fit" is to bind to the host's bones, with no reshaping. `part` is the worn model's skeleton
//! or rig. A rigid model, such as a sword, is "held" by one bone. A "plan" describes a mesh or a
//! surface that is not yet in a scene.

use super::plan::{self, MeshPlan};
use crate::{
    import, math,
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
    springs::model_chains,
};
use dollworks_core::{
    cache::Cache,
    rig::{Fit, FitOptions, Hold, Rig},
    springs::Chains,
};
use fyrox::{core::Uuid, resource::model::ModelResource, scene::graph::Graph};
use std::sync::Arc;

/// Identifies one load of a model file: the resource's id, and an id that each reload changes.
pub(crate) type ItemId = (Uuid, Uuid);

/// A model that has been fitted to a host.
pub(super) struct FittedModel {
    /// Its visible meshes, bound to the host's bones.
    pub meshes: Vec<MeshPlan>,
    /// Where its bones go on the host.
    pub fit: Arc<Fit>,
    /// The chains of bones that it brings and the host lacks.
    pub chains: Arc<Chains>,
}

/// The rigs of the bodies that items were made for.
static SOURCE_RIGS: Cache<Option<ItemId>, Arc<Rig>> = Cache::small("mesh sources");

/// Returns the id of a model, or `None` until it has loaded.
pub(crate) fn id_of(model: &ModelResource) -> Option<ItemId> {
    // Each load makes the model's nodes afresh, so the root's instance id tells loads apart.
    let load_id = model.data_ref().as_loaded_ref().map(|model| {
        let graph = &model.get_scene().graph;
        graph[graph.get_root()].instance_id().0
    });
    Some((model.resource_uuid(), load_id?))
}

/// Works out how a model would fit a host, without putting it on. `name` is what a problem calls
/// the model.
pub fn plan_fit(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<Arc<Fit>, Problem> {
    let (_, fit) = plan_with(model, name, |part| Fit::plan(host, part, name, options))?;
    Ok(fit)
}

/// Fits a model to a host. A rigid model is held in the default manner.
pub(super) fn plan_meshes(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<FittedModel, Problem> {
    plan_held(host, model, name, options, &Hold::default())
}

/// Fits a model to a host. A rigid model is held as `hold` says.
pub(super) fn plan_held(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
    hold: &Hold,
) -> Result<FittedModel, Problem> {
    read_model(model, name, |model_graph, part| {
        let fit = Fit::plan_held(host, &part.rig, name, options, hold)?;
        let mut meshes = visible_meshes(model_graph, part, &fit);
        let chains = model_chains::of_item(host, &fit, model_graph, part, name);
        plan::set_chains(&mut meshes, &chains);
        Ok(FittedModel {
            meshes,
            fit,
            chains,
        })
    })
}

/// Returns the rig of a loaded model.
pub(crate) fn part_rig(model: &ModelResource, name: &str) -> Result<Arc<Rig>, Problem> {
    read_model(model, name, |_, part| Ok(part.rig.clone()))
}

/// Returns the model's visible meshes under the fit that `make_fit` makes from the model's rig,
/// and that fit.
pub(super) fn plan_with(
    model: &ModelResource,
    name: &str,
    make_fit: impl FnOnce(&Arc<Rig>) -> Result<Arc<Fit>, Problem>,
) -> Result<(Vec<MeshPlan>, Arc<Fit>), Problem> {
    read_model(model, name, |model_graph, part| {
        let fit = make_fit(&part.rig)?;
        Ok((visible_meshes(model_graph, part, &fit), fit))
    })
}

/// Calls `read` with the model's graph and its skeleton. The model is locked until `read` returns.
fn read_model<T>(
    model: &ModelResource,
    name: &str,
    read: impl FnOnce(&Graph, &Skeleton) -> Result<T, Problem>,
) -> Result<T, Problem> {
    let model = model.data_ref();
    let Some(model_graph) = model.as_loaded_ref().map(|model| &model.get_scene().graph) else {
        let message = "it is not loaded. Wait for it first.";
        return Err(Problem::new(ProblemKind::BadFile, name, message));
    };
    let part = Skeleton::of_part(model_graph, model_graph.get_root())
        .map_err(|reason| Problem::new(ProblemKind::BadFile, name, reason))?;
    read(model_graph, &part)
}

/// Plans each mesh of the fit that is visible in its model.
fn visible_meshes(model_graph: &Graph, part: &Skeleton, fit: &Fit) -> Vec<MeshPlan> {
    let mut plans = Vec::new();
    for mesh in &fit.meshes {
        let handle = part.nodes[mesh.node];
        let is_visible =
            math::ancestors(model_graph, handle).all(|node| model_graph[node].visibility());
        if is_visible {
            let node = &model_graph[handle];
            let indices = mesh.surface_indices.iter().copied();
            let name_of = |index: usize| import::material_names(node).nth(index).map(String::from);
            let mut plan = MeshPlan {
                material_names: indices.clone().filter_map(name_of).collect(),
                ..MeshPlan::from_mesh(node.as_mesh(), indices.zip(mesh.surfaces.clone()))
            };
            plan.drop_unused_blend_shapes();
            plans.push(plan);
        }
    }
    plans
}

/// Returns the rig of the loaded body that an item was made for. A problem names the `item`.
pub(crate) fn source_rig(body: &ModelResource, item: &str) -> Result<Arc<Rig>, Problem> {
    let rig = SOURCE_RIGS.get(id_of(body), || {
        let body = body.data_ref();
        let graph = body.as_loaded_ref().map(|body| &body.get_scene().graph);
        let skeleton = graph.and_then(|graph| Skeleton::of_host(graph, graph.get_root()).ok());
        let message =
            "the body that it is Made For has no bones. Choose a rigged character, or none.";
        skeleton
            .map(|skeleton| skeleton.rig)
            .ok_or_else(|| Problem::new(ProblemKind::NoSkeleton, item, message))
    });
    rig.map(|rig| (*rig).clone())
}

/// The problem of an item that is to be put away, though no hand holds it. It is shown as usual.
pub(crate) fn not_in_hand(name: &str) -> Problem {
    let message = "it is in no hand of a humanoid, so it cannot be put away. Draw it, or set its slot's Bone to a hand.";
    Problem::new(ProblemKind::BadSetting, name, message)
}

/// Returns a problem if a rigid item ends up far from its bone. The item is shown all the same.
pub(super) fn far_from_bone(host: &Rig, fit: &Fit, name: &str) -> Option<Problem> {
    let held = fit.held.as_ref()?;
    let gap_metres = held.excessive_gap_metres?;
    let bone_name = &host.bones[held.bone].name;
    let message = format!(
        "it ends {gap_metres:.2} m from the bone \"{bone_name}\". Model it at the origin, or set \
         the Origin, Made For or Offset of its Outfit."
    );
    Some(Problem::new(ProblemKind::FarFromBone, name, message))
}
