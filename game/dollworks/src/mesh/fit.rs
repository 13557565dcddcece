//! The first step: fits the meshes of a model to a host's bones.

use super::plan::MeshPlan;
use crate::{
    math,
    problem::{Problem, ProblemKind},
    rig::{Fit, FitOptions, Rig, Skeleton},
};
use fyrox::resource::model::ModelResource;
use std::sync::Arc;

/// How a model would fit, with nothing put on.
pub fn plan_fit(
    host: &Rig,
    model: &ModelResource,
    name: &str,
    options: &FitOptions,
) -> Result<Arc<Fit>, Problem> {
    plan_meshes(host, model, name, options).map(|(_, fit)| fit)
}

pub(super) fn plan_meshes(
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
