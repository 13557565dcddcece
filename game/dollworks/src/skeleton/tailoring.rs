//! Keeps a shared part tailored to its host, and to the host's body shape.

use super::{origin, search::Skeleton};
use crate::{
    equipment::Catalog,
    import,
    mesh::{
        fit::source_rig,
        part::{self, PartJob},
    },
    problem::{Problem, Problems},
};
use dollworks_core::{
    mesh::SkinnedSurface,
    rig::{Fit, FitOptions},
    tailor::{self, BodyShape},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

pub(super) struct Tailoring {
    pub host: Skeleton,
    options: FitOptions,
    made_for: Option<ModelResource>,
    /// The job for a shape, and whether the part shows it.
    job: Option<(BodyShape, Arc<PartJob>, bool)>,
}

impl Tailoring {
    pub fn new(host: Skeleton, options: FitOptions, made_for: Option<ModelResource>) -> Self {
        Self {
            host,
            options,
            made_for,
            job: None,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.2)
    }

    /// Returns the part's surfaces when there are new ones.
    pub fn update(
        &mut self,
        graph: &Graph,
        fit: &Arc<Fit>,
        name: &str,
        resources: &ResourceManager,
        problems: &mut Problems,
    ) -> Option<&[SkinnedSurface]> {
        let shape = self
            .host
            .body_shape(graph)
            .map(BodyShape::build)
            .unwrap_or_default();
        if self.job.as_ref().is_none_or(|job| job.0 != shape) {
            let source = match &self.made_for {
                Some(body) => problems
                    .check(import::outcome(resources, body)?.and_then(|_| source_rig(body, name))),
                None => None,
            };
            let job = part::start(
                &self.host.rig,
                (fit, &self.options),
                source,
                &shape,
                resources,
            );
            self.job = Some((shape, job, false));
        }
        let (_, job, is_shown) = self.job.as_mut().filter(|job| !job.2)?;
        let (surfaces, incomplete_reason) = job.get()?;
        incomplete_reason
            .iter()
            .for_each(|why| problems.report(tailor::refusal(name, why)));
        *is_shown = true;
        Some(surfaces)
    }
}

/// The body in whose folder of the catalog a part's file is.
pub(super) fn body_by_folder(
    graph: &Graph,
    part: Handle<Node>,
    resources: &ResourceManager,
) -> Option<Result<ModelResource, Problem>> {
    let path = resources.resource_path(origin::with(&graph[part], |model, _, _| model.clone())?)?;
    let catalog = Catalog::list(resources, Catalog::DEFAULT_FOLDER);
    Some(import::request(
        resources,
        &catalog.character(catalog.owner(&path)?)?.body,
    ))
}
