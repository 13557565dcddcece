//! The first step: fits the meshes of a model to a host's bones.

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

/// A file by its id, and by one that a reload of the file changes.
pub(crate) type ItemId = (Uuid, Uuid);

/// A model's visible meshes on a host, how it fits, and the bones that it keeps.
pub(super) type Planned = (Vec<MeshPlan>, Arc<Fit>, Arc<Chains>);

/// `None` until it has loaded.
pub(crate) fn id_of(model: &ModelResource) -> Option<ItemId> {
    let load = model.data_ref().as_loaded_ref().map(|model| {
        let graph = &model.get_scene().graph;
        graph[graph.get_root()].instance_id().0
    });
    Some((model.resource_uuid(), load?))
}

/// How a model would fit, with nothing put on.
pub fn plan_fit(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<Arc<Fit>, Problem> {
    plan_by(model, name, |part| Fit::plan(host, part, name, options)).map(|(_, fit)| fit)
}

pub(super) fn plan_meshes(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<Planned, Problem> {
    plan_held(host, model, name, options, &Hold::default())
}

pub(super) fn plan_held(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
    hold: &Hold,
) -> Result<Planned, Problem> {
    with_part(model, name, |source, part| {
        let fit = Fit::plan_held(host, &part.rig, name, options, hold)?;
        let (mut meshes, chains) = (
            visible(source, part, &fit),
            model_chains::of_item(host, &fit, source, part, name),
        );
        plan::set_chains(&mut meshes, &chains);
        Ok((meshes, fit, chains))
    })
}

/// The model's visible meshes, where `place` puts them.
pub(super) fn plan_by(
    model: &ModelResource,
    name: &str,
    place: impl FnOnce(&Arc<Rig>) -> Result<Arc<Fit>, Problem>,
) -> Result<(Vec<MeshPlan>, Arc<Fit>), Problem> {
    with_part(model, name, |source, part| {
        place(&part.rig).map(|fit| (visible(source, part, &fit), fit))
    })
}

fn with_part<T>(
    model: &ModelResource,
    name: &str,
    read: impl FnOnce(&Graph, &Skeleton) -> Result<T, Problem>,
) -> Result<T, Problem> {
    let model = model.data_ref();
    let Some(source) = model.as_loaded_ref().map(|model| &model.get_scene().graph) else {
        return Err(Problem::new(
            ProblemKind::BadFile,
            name,
            "it is not loaded. Wait for it first.",
        ));
    };
    let part = Skeleton::of_part(source, source.get_root())
        .map_err(|why| Problem::new(ProblemKind::BadFile, name, why))?;
    read(source, &part)
}

fn visible(source: &Graph, part: &Skeleton, fit: &Fit) -> Vec<MeshPlan> {
    let visible = fit.meshes.iter().filter(|mesh| {
        math::ancestors(source, part.nodes[mesh.node]).all(|node| source[node].visibility())
    });
    let meshes = visible.map(|mesh| {
        let node = &source[part.nodes[mesh.node]];
        let material_names = import::material_names(node).map(String::from).collect();
        MeshPlan {
            material_names,
            ..MeshPlan::like(node.as_mesh(), mesh.surfaces.clone())
        }
    });
    meshes.collect()
}

static SOURCES: Cache<Option<ItemId>, Arc<Rig>> = Cache::small("mesh sources");

/// The rig of the loaded body that `item` was made for.
pub(crate) fn source_rig(body: &ModelResource, item: &str) -> Result<Arc<Rig>, Problem> {
    let rig = SOURCES.get(id_of(body), || {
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

/// The problem of a rigid item that ends far from its bone. It is shown all the same.
pub(super) fn far_from_bone(host: &Rig, fit: &Fit, name: &str) -> Option<Problem> {
    let held = fit.held.as_ref()?;
    let message = format!(
        "it ends {:.2} m from the bone \"{}\". Model it at the origin, or set the Origin, Made For or Offset of its Outfit.",
        held.gap?, host.bones[held.bone].name
    );
    Some(Problem::new(ProblemKind::FarFromBone, name, message))
}
