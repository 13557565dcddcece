//! Tailors parts that are worn with no wardrobe: those of a shared skeleton, and of the fitting room.

use super::{
    fit::{far_from_bone, plan_by, plan_held, plan_meshes, source_rig},
    plan,
    skinning::world_triangles,
    tailoring::{self, TailorOrder, TailoredItem},
    worn::{Worn, check_host},
};
use crate::{
    math,
    problem::{Problem, ProblemKind},
    skeleton::Skeleton,
};
use dollworks_core::{
    cache::Cache,
    mesh::SkinnedSurface,
    rig::{Fit, FitOptions, Hold, Rig},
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

/// All of a part's surfaces, and why they are not tailored, if they are not. A background task fills it in.
pub(crate) type PartJob = OnceLock<(Vec<SkinnedSurface>, Option<String>)>;

/// The wearer, the part and the source.
type PartKey = ([u64; 3], FitOptions, BodyShape);

static PARTS: Cache<PartKey, PartJob> = Cache::sized("mesh parts", |job| {
    job.get().map_or(0, |(surfaces, _)| {
        surfaces.iter().map(|own| own.data.bytes()).sum()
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
    let job = PARTS.get_or_make(key.clone(), || {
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
            PARTS.measure_again(&key, &job);
        });
    }
    job
}

/// The part's surfaces, tailored and shaped, and why they are not tailored, if they are not.
fn finish(
    host: &Arc<Rig>,
    fit: &Fit,
    options: &FitOptions,
    source: Option<Arc<Rig>>,
    shape: &BodyShape,
) -> (Vec<SkinnedSurface>, Option<String>) {
    let source = source.filter(|body| body.id != host.id).map(|body| Source {
        surfaces: Fit::plan(&body, &fit.part, "", options)
            .ok()
            .map(|fit| fit.surfaces()),
        rig: body,
    });
    let order = tailor_order(host, fit, options, fit.surfaces(), source);
    let tailored = tailoring::tailor_all(host, shape, vec![order])
        .pop()
        .flatten();

    let refusal = tailored
        .as_ref()
        .and_then(TailoredItem::refusal)
        .map(String::from);
    let surfaces = tailored
        .as_ref()
        .and_then(TailoredItem::surfaces)
        .map_or_else(|| fit.surfaces(), <[_]>::to_vec);
    let shaped = Anatomy::of(host)
        .ok()
        .and_then(|body| tailor::reshape(&body, shape, &surfaces));
    (shaped.unwrap_or(surfaces), refusal)
}

/// `None` for a rigid part. `surfaces` are all those of the fit, or its visible ones.
fn tailor_order(
    host: &Rig,
    fit: &Fit,
    options: &FitOptions,
    surfaces: Vec<SkinnedSurface>,
    source: Option<Source>,
) -> Option<TailorOrder> {
    let id = tailoring::id_of((host.id, fit.part.id, options, surfaces.len()));
    fit.is_skinned.then_some(TailorOrder {
        id,
        surfaces,
        source,
        has_body_shapes: false,
        layer: 0,
    })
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
    let options = FitOptions::default();
    let mut plans = Vec::new();
    let mut orders = Vec::new();
    for part in parts {
        check_host(graph, host, &part.name)?;
        let plan_on = |body: &Rig| plan_meshes(body, &part.model, &part.name, &options);
        let (meshes, fit, chains) = plan_on(&host.rig)?;
        let source = part
            .made_for
            .as_ref()
            .map(|body| source_rig(body, &part.name))
            .transpose()?;
        let source = source.map(|body| Source {
            surfaces: plan_on(&body).ok().map(|(meshes, ..)| plan::bound(&meshes)),
            rig: body,
        });
        orders.push(tailor_order(
            &host.rig,
            &fit,
            &options,
            plan::bound(&meshes),
            source,
        ));
        plans.push((meshes, fit, chains));
    }

    let tailored = tailoring::tailor_all(&host.rig, &BodyShape::default(), orders);
    let mut fitted = Vec::new();
    for ((part, (mut meshes, fit, chains)), tailored) in parts.iter().zip(plans).zip(tailored) {
        let as_made = plan::bound(&meshes);
        plan::rebind(
            &mut meshes,
            tailored
                .as_ref()
                .and_then(TailoredItem::surfaces)
                .unwrap_or_default(),
        );
        let chains = dollworks_core::springs::follow_tailoring(
            &chains,
            &host.rig,
            &as_made,
            &plan::bound(&meshes),
        );
        plan::set_chains(&mut meshes, &chains);
        let problem = tailored
            .as_ref()
            .and_then(TailoredItem::refusal)
            .map(|reason| tailor::refusal(&part.name, reason));
        fitted.push(Fitted {
            worn: Worn::put_on(graph, host, &meshes),
            fit,
            problem,
        });
    }
    Ok(fitted)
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
    let bone = host
        .rig
        .find(&options.bone)
        .map_err(|error| refuse(error.to_string()))?;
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
