//! Keeps the part of a [`SharedSkeleton`](super::SharedSkeleton) tailored to its host, and to the
//! host's body shape. The reshaping itself runs as a background job.
//!
//! A "part" is a model, such as a coat, that a "host" character wears. To "tailor" it is to move
//! its vertices so that it sits on the host's body.
//!
//! A body shape's tone is the colour of its skin.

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
    rig::{Fit, FitOptions, SkinnedSurface},
    tailor::{self, BodyShape},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// The tailoring of one part to one host.
pub(super) struct Tailoring {
    /// The skeleton of the character that wears the part.
    pub host: Skeleton,
    options: FitOptions,
    /// The body that the part was modelled on, if that is known.
    made_for: Option<ModelResource>,
    /// The latest job. `None` until the `made_for` body has finished loading.
    job: Option<ShapeJob>,
}

/// A background job that tailors the part to one body shape.
struct ShapeJob {
    shape: BodyShape,
    /// Empty until the job has finished.
    result: Arc<PartJob>,
    /// Whether [`Tailoring::update`] has handed the result over to be shown.
    is_shown: bool,
}

impl Tailoring {
    /// Prepares to tailor a part to `host`. No job starts before [`Self::update`].
    pub fn new(host: Skeleton, options: FitOptions, made_for: Option<ModelResource>) -> Self {
        Self {
            host,
            options,
            made_for,
            job: None,
        }
    }

    /// Whether the part shows the result of the latest job.
    pub fn is_ready(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.is_shown)
    }

    /// Starts a job if the host's body shape has changed, and polls it. Returns the part's tailored
    /// surfaces once for each job, when it has finished. `name` is what a problem calls the part,
    /// and `fit` says how the part's bones are bound to the host's.
    pub fn update(
        &mut self,
        graph: &Graph,
        fit: &Arc<Fit>,
        name: &str,
        resources: &ResourceManager,
        problems: &mut Problems,
    ) -> Option<&[SkinnedSurface]> {
        // The height only scales the model's root and the tone is a colour, so neither needs a job.
        let shape = self
            .host
            .body_shape(graph)
            .map(BodyShape::without_height_and_tone)
            .unwrap_or_default();

        if self.job.as_ref().is_none_or(|job| job.shape != shape) {
            let made_for_rig = match &self.made_for {
                Some(body) => {
                    // There is no outcome while the body is loading, so the job waits for it.
                    let outcome = import::outcome(resources, body)?;
                    problems.check(outcome.and_then(|_| source_rig(body, name)))
                }
                None => None,
            };
            let result = part::start(
                &self.host.rig,
                (fit, &self.options),
                made_for_rig,
                &shape,
                resources,
            );
            self.job = Some(ShapeJob {
                shape,
                result,
                is_shown: false,
            });
        }

        let job = self.job.as_mut().filter(|job| !job.is_shown)?;
        let (surfaces, refusal_reason) = job.result.get()?;
        if let Some(reason) = refusal_reason {
            problems.report(tailor::refusal(name, reason));
        }
        job.is_shown = true;
        Some(surfaces)
    }
}

/// Requests the body of the catalog character whose folder holds the part's file. Returns `None` if
/// the part has no file, or if the file is in no character's folder.
pub(super) fn body_by_folder(
    graph: &Graph,
    part: Handle<Node>,
    resources: &ResourceManager,
) -> Option<Result<ModelResource, Problem>> {
    // `origin::with` passes the node's model file, that file's graph, and the node's handle in it.
    let part_model = origin::with(&graph[part], |model, _, _| model.clone())?;
    let path = resources.resource_path(part_model)?;
    let catalog = Catalog::list(resources, Catalog::DEFAULT_FOLDER);
    let character = catalog.character(catalog.folder_character_name(&path)?)?;
    Some(import::request(resources, &character.body))
}
