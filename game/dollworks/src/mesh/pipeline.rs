//! The entry to the pipeline: starts the job that builds the meshes of a look, which is a body with
//! its items. Characters with the same look share one job, through a cache.
//!
//! `host` is the wearer's skeleton. To "fit" an item is to bind it to the host's bones. An item is
//! `covered` while another hides it whole, and its "source" is the body that it was made for. A
//! body mesh's `index` is into the host's nodes.

use super::{
    body::{self, BodyMesh},
    fit::{self, ItemId},
    item::{FitKey, LoadedItem},
    masks::Masks,
    paint::Paint,
    plan::MeshPlan,
    steps::{self, LookMeshes, LookOptions, ShownItem, SourceBody},
    undressing::{KeptItem, PreparedBody},
};
use crate::{problem::Problem, skeleton::Skeleton};
use dollworks_core::{
    cache::Cache,
    rig::{ItemKind, Rig},
    tailor::BodyShape,
};
use fyrox::{
    asset::manager::ResourceManager,
    material::MaterialResource,
    scene::{collider::BitMask, graph::Graph, mesh::Mesh},
};
use std::sync::{Arc, OnceLock};

/// The meshes of a look, which a background task fills in.
pub(crate) type LookJob = OnceLock<LookMeshes>;

/// A request to build a look.
pub(crate) struct LookRequest<'a> {
    /// The items to wear.
    pub items: &'a [LoadedItem],
    /// What stays on of the hair, clothes and props that the body comes with.
    pub kept: &'a [KeptItem],
    /// Which of the optional steps to run.
    pub options: LookOptions,
    /// The wearer's physique, blend shapes and skin tone.
    pub shape: &'a BodyShape,
}

/// Why [`start`] returned no job.
pub(crate) enum NotStarted {
    /// The look is not in the cache, and the frame's budget is spent. Ask again on a later frame.
    OverBudget,
    /// One of the items cannot be worn.
    Refused {
        /// The item's index in [`LookRequest::items`].
        item: usize,
        /// What is wrong with it.
        problem: Problem,
    },
}

/// Everything that decides the meshes of a look.
#[derive(Clone, PartialEq, Hash)]
struct LookKey {
    rig: u64,
    body: Vec<BodyMeshKey>,
    items: Vec<ItemKey>,
    kept: Vec<KeptItem>,
    options: LookOptions,
    shape: BodyShape,
}

/// What can differ in a visible mesh of the body, between two characters with the same rig.
#[derive(Clone, PartialEq, Hash)]
struct BodyMeshKey {
    index: usize,
    render_mask: u32,
    materials: Vec<MaterialResource>,
}

impl BodyMeshKey {
    fn new(index: usize, mesh: &Mesh, BitMask(render_mask): BitMask) -> Self {
        let materials = mesh
            .surfaces()
            .iter()
            .map(|surface| surface.material().clone())
            .collect();
        Self {
            index,
            render_mask,
            materials,
        }
    }
}

#[derive(Clone, PartialEq, Hash)]
struct ItemKey {
    fit: FitKey,
    /// All that the chosen variant changes in how the item looks.
    paint: Paint,
    covered: bool,
    layer: i32,
    kind: Option<ItemKind>,
    made_for: Option<ItemId>,
}

impl ItemKey {
    fn new(rig: &Rig, item: &LoadedItem) -> Self {
        Self {
            fit: item.fit_key(rig),
            paint: item.paint.clone(),
            covered: item.covered,
            layer: item.layer,
            kind: item.kind,
            made_for: item.made_for_body.as_ref().and_then(fit::id_of),
        }
    }
}

static LOOK_JOBS: Cache<LookKey, LookJob> = Cache::sized("mesh looks", |job| {
    job.get().map_or(0, |look| look.memory_bytes)
});

/// Returns the job that builds a look, and starts it if it is not in the cache.
///
/// The items are fitted on this thread, since only that step can refuse one. A background task does
/// the other steps. `try_spend_budget` is called only for a new look, and returns whether this
/// frame has time for it.
pub(crate) fn start(
    graph: &Graph,
    host: &Skeleton,
    masks: &Masks,
    order: LookRequest,
    resources: &ResourceManager,
    try_spend_budget: impl FnOnce() -> bool,
) -> Result<Arc<LookJob>, NotStarted> {
    let LookRequest {
        items,
        kept,
        options,
        shape,
    } = order;
    let rig = &host.rig;
    let body_meshes = body::meshes(graph, host);
    // A body mesh is hidden by clearing its render mask. `masks` keeps the one that it had.
    let render_mask = |index: usize| masks.unhidden_mask(graph, host.nodes[index]);

    let key = LookKey {
        rig: rig.id,
        body: body_meshes
            .iter()
            .map(|&(index, mesh)| BodyMeshKey::new(index, mesh, render_mask(index)))
            .collect(),
        items: items.iter().map(|item| ItemKey::new(rig, item)).collect(),
        kept: kept.into(),
        options,
        // The height is the scale of the model's root, and changes no mesh.
        shape: BodyShape {
            height: 0,
            ..shape.clone()
        },
    };

    // This is set only if the look is new.
    let mut items_to_build = None;
    let job = LOOK_JOBS.get(key.clone(), || {
        if !try_spend_budget() {
            return Err(NotStarted::OverBudget);
        }
        items_to_build = Some(fit_shown_items(rig, items)?);
        Ok(LookJob::new())
    })?;

    if let Some(items) = items_to_build {
        let body: Vec<_> = body_meshes
            .into_iter()
            .map(|(index, mesh)| BodyMesh::new(rig, index, mesh, render_mask(index)))
            .collect();
        let job = job.clone();
        let rig = rig.clone();
        let shape = shape.clone();
        resources.task_pool().spawn_task(async move {
            job.get_or_init(|| {
                let wearer = PreparedBody::new(&rig, body, &key.kept, &items, options, &shape);
                steps::build_look(wearer, &items, options, &shape)
            });
            // The cache measured the job while it was still empty.
            LOOK_JOBS.measure_again(&key, &job);
        });
    }
    Ok(job)
}

/// A look whose items can be told apart.
pub(crate) struct LookApart {
    /// The meshes that stand in for the body's own.
    pub body: Vec<MeshPlan>,
    /// The meshes of each item.
    pub items: Vec<Vec<MeshPlan>>,
    /// The whole skin that the items were fitted to, with nothing hidden.
    pub skin: Vec<MeshPlan>,
    /// See [`LookMeshes`] for these three.
    pub hidden_body_meshes: Vec<usize>,
    pub lift: f32,
    pub problems: Vec<Problem>,
}

/// Builds a look on this thread. It must not be combined, and no item may be covered.
pub(crate) fn build_apart(
    graph: &Graph,
    host: &Skeleton,
    order: LookRequest,
) -> Result<LookApart, Problem> {
    let rig = &host.rig;
    let items: Vec<ShownItem> = (order.items.iter())
        .map(|item| fit_and_check(rig, item))
        .collect::<Result<_, _>>()?;
    let body = (body::meshes(graph, host).into_iter())
        .map(|(index, mesh)| BodyMesh::new(rig, index, mesh, *mesh.render_mask))
        .collect();

    let wearer = PreparedBody::new(rig, body, order.kept, &items, order.options, order.shape);
    let is_prop = |mesh: &BodyMesh| body::skins_of(rig, mesh.index).any(|skin| rig.is_prop(skin));
    let skin = (wearer.meshes.iter().filter(|mesh| !is_prop(mesh)))
        .map(|mesh| mesh.plan.clone())
        .collect();
    let look = steps::build_look(wearer, &items, order.options, order.shape);

    let is_of_item = |index: &usize| look.item_meshes.iter().any(|range| range.contains(index));
    Ok(LookApart {
        body: ((0..look.meshes.len()).filter(|index| !is_of_item(index)))
            .map(|index| look.meshes[index].clone())
            .collect(),
        items: (look.item_meshes.iter())
            .map(|range| look.meshes[range.clone()].to_vec())
            .collect(),
        skin,
        hidden_body_meshes: look.hidden_body_meshes,
        lift: look.lift,
        problems: look.problems,
    })
}

/// Fits and checks every item, and returns those that no other item covers.
pub(super) fn fit_shown_items(
    rig: &Rig,
    items: &[LoadedItem],
) -> Result<Vec<ShownItem>, NotStarted> {
    let mut shown = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let fitted = fit_and_check(rig, item).map_err(|problem| NotStarted::Refused {
            item: index,
            problem,
        })?;
        if !item.covered {
            shown.push(fitted);
        }
    }
    Ok(shown)
}

/// Fits an item to the wearer and to the body that it was made for, and checks its settings.
fn fit_and_check(rig: &Rig, item: &LoadedItem) -> Result<ShownItem, Problem> {
    let fitted = item.fit(rig)?;

    let mut source = None;
    // To tailor an item is to reshape it from the body that it was made for to the wearer's.
    if fitted.can_be_tailored
        && let Some(body) = &item.made_for_body
    {
        let source_rig = fit::source_rig(body, &item.settings.name)?;
        if source_rig.id != rig.id {
            source = Some(SourceBody {
                fitted: item.fit(&source_rig).ok(),
                rig: source_rig,
            });
        }
    }

    // The item's Hides setting names bones and meshes of the body to leave out. It may name some
    // that only the body it was made for has. That is no mistake.
    let are_hides_right_on_source = source
        .as_ref()
        .and_then(|source| source.fitted.as_ref())
        .is_some_and(|on_source| on_source.hides_error.is_none());
    if let Some(reason) = &fitted.hides_error
        && !are_hides_right_on_source
    {
        return Err(item.bad_setting(format!("its Hides is wrong: {reason}")));
    }
    item.paint
        .check()
        .map_err(|reason| item.bad_setting(reason))?;

    Ok(ShownItem {
        fitted,
        paint: item.paint.clone(),
        layer: item.layer,
        kind: item.kind,
        source_body: source,
    })
}
