//! Tailors and puts on parts that no `EquipmentManager` wears: those of a `SharedSkeleton` script,
//! in the background, and those of the fitting room (the `try` tool), at once.
//!
//! A "part" is a model that a "host" character wears. A `Fit` binds it to the host's bones, and
//! `fit.part` is the part's rig. To "tailor" it is to reshape it for the host's body. Its "source"
//! is the body that it was made for. A rigid part, such as a sword, is "held" by one bone.

use super::{
    fit::{FittedModel, far_from_bone, plan_held, plan_meshes, plan_with, source_rig},
    plan,
    skinning::world_triangles,
    tailoring::{self, TailorRequest, TailoredItem},
    worn::{Worn, check_host},
};
use crate::{
    math::{self, Mat4},
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
};
use dollworks_core::{
    cache::Cache,
    rig::{Fit, FitOptions, Hold, Rig, SkinnedSurface},
    springs::follow_tailoring,
    tailor::{self, Anatomy, BodyShape, Source, Sunk},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{animation::AnimationPlayer, graph::Graph, node::Node},
};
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
    let request = tailor_request(host, fit, options, fit.surfaces(), source);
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
    surfaces: Vec<SkinnedSurface>,
    source: Option<Source>,
) -> Option<TailorRequest> {
    if !fit.is_skinned {
        return None;
    }
    // `surfaces` are all those of the fit, or only the visible ones. Their count is hashed, so that
    // the two get different ids.
    let id = tailoring::geometry_id((host.id, fit.part.id, options, surfaces.len()));
    Some(TailorRequest {
        id,
        surfaces,
        source_body: source,
        // The part is taken to have none of the body's blend shapes.
        has_body_shapes: false,
        // All parts share one layer, so no order among them is laid down.
        layer: 0,
    })
}

/// A part to put on with [`wear_tailored`] or [`wear_held`].
pub struct Fitting {
    /// The part's loaded model.
    pub model: ModelResource,
    /// What a problem calls the part.
    pub name: String,
    /// The loaded body that it was made for.
    pub made_for_body: Option<ModelResource>,
}

impl Fitting {
    /// Returns the rig of the body that the part was made for, if it names one.
    fn made_for_rig(&self) -> Result<Option<Arc<Rig>>, Problem> {
        self.made_for_body
            .as_ref()
            .map(|body| source_rig(body, &self.name))
            .transpose()
    }
}

/// A part that has been put on.
pub struct Fitted {
    /// Its meshes in the scene.
    pub worn: Worn,
    /// Where its bones went on the host.
    pub fit: Arc<Fit>,
    /// What is wrong with how it sits. It is worn all the same.
    pub problem: Option<Problem>,
}

/// Tailors the parts on this thread, and puts them on. Where two overlap, the one that is mostly
/// outside stays outside. Nothing changes if any part is refused.
pub fn wear_tailored(
    graph: &mut Graph,
    host: &Skeleton,
    parts: &[Fitting],
) -> Result<Vec<Fitted>, Problem> {
    let options = FitOptions::default();
    let mut models = Vec::new();
    let mut requests = Vec::new();
    for part in parts {
        check_host(graph, host, &part.name)?;
        let model = plan_meshes(&host.rig, &part.model, &part.name, &options)?;
        let source = part.made_for_rig()?.map(|rig| {
            let surfaces = plan_meshes(&rig, &part.model, &part.name, &options)
                .ok()
                .map(|on_source| plan::skinned_surfaces(&on_source.meshes));
            Source { rig, surfaces }
        });
        let surfaces = plan::skinned_surfaces(&model.meshes);
        requests.push(tailor_request(
            &host.rig, &model.fit, &options, surfaces, source,
        ));
        models.push(model);
    }

    let results = tailoring::tailor_all(&host.rig, &BodyShape::default(), requests);

    let mut fitted = Vec::new();
    for ((part, model), tailored) in parts.iter().zip(models).zip(results) {
        fitted.push(put_on_tailored(
            graph,
            host,
            &part.name,
            model,
            tailored.as_ref(),
        ));
    }
    Ok(fitted)
}

/// Gives a model its tailored surfaces, moves the bones that it brings to match, and puts it on.
fn put_on_tailored(
    graph: &mut Graph,
    host: &Skeleton,
    name: &str,
    model: FittedModel,
    tailored: Option<&TailoredItem>,
) -> Fitted {
    let FittedModel {
        mut meshes,
        fit,
        chains,
    } = model;
    let before = plan::skinned_surfaces(&meshes);
    if let Some(surfaces) = tailored.and_then(TailoredItem::surfaces) {
        plan::set_skinned_surfaces(&mut meshes, surfaces);
    }
    let after = plan::skinned_surfaces(&meshes);
    // `chains` are the bones that the part has and the host lacks, such as those of a skirt.
    let chains = follow_tailoring(&chains, &host.rig, &before, &after);
    plan::set_chains(&mut meshes, &chains);

    let problem = tailored
        .and_then(TailoredItem::refusal)
        .map(|reason| tailor::refusal(name, reason));
    Fitted {
        worn: Worn::put_on(graph, host, &meshes),
        fit,
        problem,
    }
}

/// Puts a rigid part on the host's bone `options.bone`, and hides what the body had there. The
/// fingers stay closed round it, whatever clip plays.
///
/// If the part is a whole character and `options.meshes` is empty, it takes the props that this
/// character has on the bone. `is_sized` is whether the part is resized for the host.
pub fn wear_held(
    graph: &mut Graph,
    host: &Skeleton,
    part: &Fitting,
    mut options: FitOptions,
    is_sized: bool,
) -> Result<Fitted, Problem> {
    check_host(graph, host, &part.name)?;
    let bad_setting = |reason: String| Problem::new(ProblemKind::BadSetting, &part.name, reason);
    let bone = host
        .rig
        .find(&options.bone)
        .map_err(|error| bad_setting(error.to_string()))?;

    // Read the model by itself, to see which meshes it has.
    let (_, whole_model) = plan_with(&part.model, &part.name, |rig| {
        // The part's skeleton stands in for the host's. An empty list of names takes every mesh.
        Fit::plan_without_host(rig, NO_NAME, &[]).map(Arc::new)
    })?;
    if whole_model.meshes.is_empty() {
        return Err(bad_setting(
            "it has no mesh. Name a model's own file, and not a prefab or a file of \
             clips."
                .into(),
        ));
    }
    if options.meshes.is_empty() {
        options.meshes = whole_model.part.props_on(host.rig.humanoid.role(bone));
    }

    let hold = Hold {
        is_resized_for_host: is_sized,
        made_for_body: part.made_for_rig()?,
        ..Hold::default()
    };
    let FittedModel { meshes, fit, .. } =
        plan_held(&host.rig, &part.model, &part.name, &options, &hold)?;
    let Some(held) = &fit.held else {
        return Err(bad_setting(
            "it is skinned, so no one bone can hold it. Wear it, or name one of its rigid meshes."
                .into(),
        ));
    };

    // Hide the host's rigid meshes that the part replaces, such as another sword in that hand.
    for &mesh in &held.replaced_host_meshes {
        graph[host.nodes[mesh]].set_visibility(false);
    }
    lock_fingers(graph, host, &held.fingers);

    let problem = far_from_bone(&host.rig, &fit, &part.name);
    Ok(Fitted {
        worn: Worn::put_on(graph, host, &meshes),
        fit,
        problem,
    })
}

/// Gives each finger bone its local transform, and disables its tracks in every clip of the scene.
fn lock_fingers(graph: &mut Graph, host: &Skeleton, fingers: &[(usize, Mat4)]) {
    for (bone, local) in fingers {
        math::set_local(&mut graph[host.nodes[*bone]], local);
    }

    let players = graph
        .linear_iter_mut()
        .filter_map(|node| node.cast_mut::<AnimationPlayer>());
    for player in players {
        for clip in player.animations_mut().iter_mut() {
            for (bone, _) in fingers {
                clip.set_node_track_enabled(host.nodes[*bone], false);
            }
        }
    }
}

/// Measures how much of an item's meshes is inside a body's, in the current pose.
pub fn sunk(graph: &Graph, body: &[Handle<Node>], item: &[Handle<Node>]) -> Sunk {
    Sunk::measure(&world_triangles(graph, body), &world_triangles(graph, item))
}
