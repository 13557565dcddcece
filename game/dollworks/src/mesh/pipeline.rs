//! Starts a body and its items on their way to the meshes of a look.

use super::{
    body,
    fit::{self, ItemId},
    item::{FitKey, LoadedItem},
    masks::Masks,
    paint::Paint,
    steps::{self, LookMeshes, LookOptions, ShownItem},
};
use crate::{problem::Problem, skeleton::Skeleton};
use dollworks_core::{cache::Cache, rig::Rig, tailor::BodyShape};
use fyrox::{
    asset::manager::ResourceManager,
    material::MaterialResource,
    scene::{graph::Graph, mesh::Mesh},
};
use std::sync::{Arc, OnceLock};

/// Filled in by a background task.
pub(crate) type LookJob = OnceLock<LookMeshes>;

pub(crate) struct Order<'a> {
    pub items: &'a [LoadedItem],
    pub options: LookOptions,
    pub shape: &'a BodyShape,
}

pub(crate) enum NotStarted {
    NoTurn,
    Refused { item: usize, problem: Problem },
}

/// The inputs of the last step are the whole look.
#[derive(Clone, PartialEq, Hash)]
struct LookKey {
    rig: u64,
    /// Each of the body's visible meshes, with its render mask and its materials.
    body: Vec<(usize, u32, Vec<MaterialResource>)>,
    items: Vec<ItemKey>,
    options: LookOptions,
    shape: BodyShape,
}

#[derive(Clone, PartialEq, Hash)]
struct ItemKey {
    fit: FitKey,
    paint: Paint,
    covered: bool,
    layer: i32,
    made_for: Option<ItemId>,
}

static LOOKS: Cache<LookKey, LookJob> =
    Cache::sized("mesh looks", |job| job.get().map_or(0, |look| look.bytes));

/// Fits the items now, since only that step can refuse one. A background task does the other steps.
/// A look that is not in the cache needs a turn.
pub(crate) fn start(
    graph: &Graph,
    host: &Skeleton,
    masks: &Masks,
    Order {
        items,
        options,
        shape,
    }: Order,
    resources: &ResourceManager,
    take_turn: impl FnOnce() -> bool,
) -> Result<Arc<LookJob>, NotStarted> {
    let (rig, body): (_, Vec<_>) = (&host.rig, body::meshes(graph, host, shape).collect());
    let materials = |mesh: &Mesh| {
        mesh.surfaces()
            .iter()
            .map(|surface| surface.material().clone())
            .collect()
    };
    let mask = |index: usize| masks.own(graph, host.nodes[index]);
    let item_key = |item: &LoadedItem| ItemKey {
        fit: item.key(rig),
        paint: item.paint.clone(),
        covered: item.covered,
        layer: item.layer,
        made_for: item.made_for.as_ref().and_then(fit::id_of),
    };
    let key = LookKey {
        rig: rig.id,
        body: body
            .iter()
            .map(|&(index, mesh)| (index, mask(index).0, materials(mesh)))
            .collect(),
        items: items.iter().map(item_key).collect(),
        options,
        // The height is the scale of the model's root, and changes no mesh.
        shape: BodyShape {
            height: 0,
            ..shape.clone()
        },
    };
    let mut new_items = None;
    let job = LOOKS.get(key.clone(), || {
        if !take_turn() {
            return Err(NotStarted::NoTurn);
        }
        let mut shown = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let fitted = prepare(rig, item).map_err(|problem| NotStarted::Refused {
                item: index,
                problem,
            })?;
            shown.extend((!item.covered).then_some(fitted));
        }
        new_items = Some(shown);
        Ok(LookJob::new())
    })?;
    if let Some(items) = new_items {
        let body = body
            .into_iter()
            .map(|(index, mesh)| (index, body::plan(rig, index, mesh, mask(index))))
            .collect();
        let (job, rig, shape) = (job.clone(), rig.clone(), shape.clone());
        resources.task_pool().spawn_task(async move {
            job.get_or_init(|| steps::finish(&rig, body, &items, options, &shape));
            // Only now is its size known.
            LOOKS.measure_again(&key, &job);
        });
    }
    Ok(job)
}

fn prepare(rig: &Rig, item: &LoadedItem) -> Result<ShownItem, Problem> {
    let fitted = item.fit(rig)?;
    let made_for = item.made_for.as_ref().filter(|_| fitted.can_be_tailored);
    let source = made_for
        .map(|body| fit::source_rig(body, &item.settings.name))
        .transpose()?;
    let source = source.filter(|source| source.id != rig.id);
    let source = source.map(|source| (source.clone(), item.fit(&source).ok()));
    // The names of another body's meshes say nothing about this one.
    let at_home = source
        .as_ref()
        .and_then(|own| own.1.as_ref())
        .unwrap_or(&fitted);
    if let Some(why) = at_home
        .wrong_hides
        .as_ref()
        .and(fitted.wrong_hides.as_ref())
    {
        return Err(item.refusal(format!("its Hides is wrong: {why}")));
    }
    item.paint.check().map_err(|why| item.refusal(why))?;
    Ok(ShownItem {
        fitted,
        paint: item.paint.clone(),
        layer: item.layer,
        source,
    })
}
