//! Tailors parts that are worn with no wardrobe: those of a shared skeleton, and of the fitting room.

use super::{
    fit::{far_from_bone, plan_by, plan_held, plan_meshes, source_rig},
    plan,
    skinning::world_triangles,
    worn::{Worn, check_host},
};
use crate::{
    cache::Cache,
    chains, geometry, math,
    problem::{Problem, ProblemKind},
    rig::{Fit, FitOptions, Hold, Rig, Skeleton},
    tailor::{self, Anatomy, BodyShape, Bound, Garment, Source, Sunk},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{animation::AnimationPlayer, graph::Graph, node::Node},
};
use std::sync::{Arc, OnceLock};

/// All of a part's surfaces, and why they are not tailored, if they are not. A background task fills it in.
pub(crate) type PartJob = OnceLock<(Vec<Bound>, Option<String>)>;

/// The wearer, the part and the source.
type PartKey = ([u64; 3], FitOptions, BodyShape);

pub(super) static PARTS: Cache<PartKey, PartJob> = Cache::bounded(16 << 20, |job| {
    job.get().map_or(0, |(surfaces, _)| {
        surfaces.iter().map(|own| geometry::bytes(&own.0)).sum()
    })
});

pub(crate) fn start(
    host: &Arc<Rig>,
    (fit, options): (&Arc<Fit>, &FitOptions),
    source: Option<Arc<Rig>>,
    shape: &BodyShape,
    resources: &ResourceManager,
) -> Arc<PartJob> {
    let key = (
        [
            host.id,
            fit.part.id,
            source.as_ref().map_or(0, |rig| rig.id),
        ],
        options.clone(),
        shape.clone(),
    );
    let mut is_new = false;
    let job = PARTS.get_or_make(key, || {
        is_new = true;
        PartJob::new()
    });
    if is_new {
        let (job, host, fit, options, shape) = (
            job.clone(),
            host.clone(),
            fit.clone(),
            options.clone(),
            shape.clone(),
        );
        resources.task_pool().spawn_task(async move {
            job.get_or_init(|| finish(&host, &fit, &options, source, &shape));
        });
    }
    job
}

fn finish(
    host: &Arc<Rig>,
    fit: &Fit,
    options: &FitOptions,
    source: Option<Arc<Rig>>,
    shape: &BodyShape,
) -> (Vec<Bound>, Option<String>) {
    let wearer = tailor::morphed(host, shape);
    let rig = source.unwrap_or_else(|| host.clone());
    let source = Source {
        surfaces: Fit::plan(&rig, &fit.part, "", options)
            .ok()
            .map(|fit| fit.surfaces()),
        rig,
    };
    let garment = fit
        .is_skinned
        .then(|| Garment::tailor(&wearer, fit.surfaces(), Some(&source)))
        .transpose();
    let why_not = garment.as_ref().err().cloned();
    let tailored = garment
        .ok()
        .flatten()
        .and_then(|garment| garment.surfaces)
        .unwrap_or_else(|| fit.surfaces());
    let shaped = Anatomy::of(host)
        .ok()
        .and_then(|body| tailor::reshape(&body, shape, &tailored));
    (shaped.unwrap_or(tailored), why_not)
}

/// A part for [`wear_tailored`].
pub struct Fitting {
    pub model: ModelResource,
    /// What a problem calls it.
    pub name: String,
    /// The loaded body that it was made for.
    pub made_for: Option<ModelResource>,
}

pub struct Fitted {
    pub worn: Worn,
    pub fit: Arc<Fit>,
    /// What is wrong with the way that it is worn.
    pub problem: Option<Problem>,
}

/// Tailors the parts at once, and puts them on. Where two overlap, they keep the order that they mostly have.
pub fn wear_tailored(
    graph: &mut Graph,
    host: &Skeleton,
    parts: &[Fitting],
) -> Result<Vec<Fitted>, Problem> {
    parts
        .iter()
        .try_for_each(|part| check_host(graph, host, &part.name))?;
    let plan = |rig: &Rig, part: &Fitting| {
        plan_meshes(rig, &part.model, &part.name, &FitOptions::default())
    };
    let tailor = |part: &Fitting| {
        let (meshes, fit, chains) = plan(&host.rig, part)?;
        let source = part
            .made_for
            .as_ref()
            .map(|body| source_rig(body, &part.name))
            .transpose()?;
        let source = source.map(|rig| Source {
            surfaces: plan(&rig, part).ok().map(|own| plan::bound(&own.0)),
            rig,
        });
        let garment = fit
            .is_skinned
            .then(|| Garment::tailor(&host.rig, plan::bound(&meshes), source.as_ref()));
        Ok((
            meshes,
            fit,
            garment
                .transpose()
                .map_err(|why| tailor::refusal(&part.name, &why)),
            chains,
        ))
    };
    let parts = parts
        .iter()
        .map(tailor)
        .collect::<Result<Vec<_>, Problem>>()?;
    let garments: Vec<_> = parts
        .iter()
        .filter_map(|part| Some((part.2.as_ref().ok()?.as_ref()?, 0)))
        .collect();
    let mut layered = tailor::layer(&garments).into_iter();
    let fitted = parts.into_iter().map(|(mut meshes, fit, garment, own)| {
        let problem = garment.as_ref().err().cloned();
        let surfaces = garment
            .ok()
            .flatten()
            .and_then(|garment| layered.next().flatten().or(garment.surfaces));
        let made = plan::bound(&meshes);
        plan::rebind(&mut meshes, &surfaces.unwrap_or_default());
        let own = chains::follow_tailoring(&own, &host.rig, &made, &plan::bound(&meshes));
        plan::set_chains(&mut meshes, &own);
        Fitted {
            worn: Worn::put_on(graph, host, &meshes),
            fit,
            problem,
        }
    });
    Ok(fitted.collect())
}

/// Puts a rigid part on a bone's socket, in the place of what the body had there. The fingers stay closed round it,
/// whatever clip plays. From a whole character with no `meshes` named, it takes what that character has on the bone.
pub fn wear_held(
    graph: &mut Graph,
    host: &Skeleton,
    part: &Fitting,
    mut options: FitOptions,
    is_sized: bool,
) -> Result<Fitted, Problem> {
    check_host(graph, host, &part.name)?;
    let refuse = |why: String| Problem::new(ProblemKind::BadSetting, &part.name, why);
    let bone = host.rig.find(&options.bone).map_err(refuse)?;
    let (_, whole) = plan_by(&part.model, &part.name, |rig| {
        Fit::alone(rig, "", &[]).map(Arc::new)
    })?;
    if whole.meshes.is_empty() {
        return Err(refuse(
            "it has no mesh. Name a model's own file, and not a prefab or a file of clips.".into(),
        ));
    } else if options.meshes.is_empty() {
        options.meshes = whole.part.props_on(host.rig.humanoid.role(bone));
    }
    let source = part
        .made_for
        .as_ref()
        .map(|body| source_rig(body, &part.name))
        .transpose()?;
    let hold = Hold {
        is_seated: true,
        is_sized,
        source,
        ..Hold::default()
    };
    let (meshes, fit, _) = plan_held(&host.rig, &part.model, &part.name, &options, &hold)?;
    let held = fit.held.as_ref().ok_or_else(|| {
        refuse(
            "it is skinned, so no one bone can hold it. Wear it, or name one of its rigid meshes."
                .into(),
        )
    })?;
    held.displaces
        .iter()
        .for_each(|&mesh| _ = graph[host.nodes[mesh]].set_visibility(false));
    for (bone, local) in &held.fingers {
        math::set_local(&mut graph[host.nodes[*bone]], local);
    }
    for player in graph
        .linear_iter_mut()
        .filter_map(|node| node.cast_mut::<AnimationPlayer>())
    {
        for clip in player.animations_mut().iter_mut() {
            held.fingers
                .iter()
                .for_each(|own| clip.set_node_track_enabled(host.nodes[own.0], false));
        }
    }
    let problem = far_from_bone(&host.rig, &fit, &part.name);
    Ok(Fitted {
        worn: Worn::put_on(graph, host, &meshes),
        fit,
        problem,
    })
}

/// How much of an item's meshes is inside a body's, in the present pose.
pub fn sunk(graph: &Graph, body: &[Handle<Node>], item: &[Handle<Node>]) -> Sunk {
    Sunk::measure(&world_triangles(graph, body), &world_triangles(graph, item))
}
