//! Tailors the part of a `SharedSkeleton` script, in the background.
//!
//! A "part" is a model that a "host" character wears. A `Fit` binds it to the host's bones, and
//! `fit.part` is the part's rig. To "tailor" it is to reshape it for the host's body. Its "source"
//! is the body that it was made for.

use super::tailoring::{self, TailorRequest, TailoredItem};
use dollworks_core::{
    cache::Cache,
    rig::{Fit, FitOptions, Rig, SkinnedSurface},
    tailor::{self, Anatomy, BodyShape, Source},
};
use fyrox::asset::manager::ResourceManager;
use std::sync::{Arc, OnceLock};

/// The part's name in a call whose problem needs no subject.
const NO_NAME: &str = "";

/// The result of tailoring a part, which a background task fills in: all of the part's surfaces,
/// and the reason that they could not be tailored, if there is one.
pub(crate) type PartJob = OnceLock<(Vec<SkinnedSurface>, Option<String>)>;

/// Everything that decides how a part is tailored.
#[derive(Clone, PartialEq, Hash)]
struct PartKey {
    host_rig: u64,
    part_rig: u64,
    /// The rig of the body that the part was made for, or 0 for none.
    source_rig: u64,
    options: FitOptions,
    shape: BodyShape,
}

static PART_JOBS: Cache<PartKey, PartJob> = Cache::sized("mesh parts", |job| {
    job.get().map_or(0, |(surfaces, _)| {
        surfaces
            .iter()
            .map(|surface| surface.geometry.bytes())
            .sum()
    })
});

/// Starts to tailor a part in the background, or finds the same job in the cache. `source` is the
/// body that the part was made for.
pub(crate) fn start(
    host: &Arc<Rig>,
    (fit, options): (&Arc<Fit>, &FitOptions),
    source: Option<Arc<Rig>>,
    shape: &BodyShape,
    resources: &ResourceManager,
) -> Arc<PartJob> {
    let key = PartKey {
        host_rig: host.id,
        part_rig: fit.part.id,
        source_rig: source.as_ref().map_or(0, |rig| rig.id),
        options: options.clone(),
        shape: shape.clone(),
    };
    let mut is_new = false;
    let job = PART_JOBS.get_or_make(key.clone(), || {
        is_new = true;
        PartJob::new()
    });

    if is_new {
        let job = job.clone();
        let host = host.clone();
        let fit = fit.clone();
        resources.task_pool().spawn_task(async move {
            job.get_or_init(|| tailor_and_shape(&host, &fit, &key.options, source, &key.shape));
            // The cache measured the job while it was still empty.
            PART_JOBS.measure_again(&key, &job);
        });
    }
    job
}

/// Does the work of a [`PartJob`]. A part that cannot be tailored still takes the body shape.
fn tailor_and_shape(
    host: &Arc<Rig>,
    fit: &Fit,
    options: &FitOptions,
    source: Option<Arc<Rig>>,
    shape: &BodyShape,
) -> (Vec<SkinnedSurface>, Option<String>) {
    let source = source.filter(|body| body.id != host.id).map(|body| Source {
        surfaces: Fit::plan(&body, &fit.part, NO_NAME, options)
            .ok()
            .map(|fit| fit.surfaces()),
        rig: body,
    });
    let request = tailor_request(host, fit, options, source);
    let tailored = tailoring::tailor_all(host, shape, vec![request])
        .pop()
        .flatten();

    let refusal = tailored
        .as_ref()
        .and_then(TailoredItem::refusal)
        .map(String::from);
    let surfaces = match tailored.as_ref().and_then(TailoredItem::surfaces) {
        Some(surfaces) => surfaces.to_vec(),
        None => fit.surfaces(),
    };
    let shaped = Anatomy::of(host)
        .ok()
        .and_then(|anatomy| tailor::reshape(&anatomy, shape, &surfaces));
    (shaped.unwrap_or(surfaces), refusal)
}

/// Returns the request to tailor a part, or `None` for a rigid one.
fn tailor_request(
    host: &Rig,
    fit: &Fit,
    options: &FitOptions,
    source: Option<Source>,
) -> Option<TailorRequest> {
    if !fit.is_skinned {
        return None;
    }
    let id = tailoring::geometry_id((host.id, fit.part.id, options));
    Some(TailorRequest {
        id,
        surfaces: fit.surfaces(),
        source_body: source,
        // The part is taken to have none of the body's blend shapes.
        has_body_shapes: false,
        is_of_first_outfit: false,
        // All parts share one layer, so no order among them is laid down.
        layer: 0,
    })
}
