//! Takes a body and its items through the steps, to the meshes of a look.
//!
//! Each step has a cache that is keyed on that step's own inputs, so looks share what they have in
//! common. No key holds an item's model, so the caches keep no file loaded.

use super::{
    body, combine, fit,
    hide::{self, Cut, Hidden, Opaque},
    masks::Masks,
    paint::Paint,
    plan::{self, MeshPlan},
};
use crate::{
    cache::{Cache, Keep},
    geometry,
    problem::{Problem, ProblemKind},
    rig::{FitOptions, Rig, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::Uuid,
    fxhash::hash64,
    resource::model::ModelResource,
    scene::{collider::BitMask, graph::Graph, mesh::Mesh},
};
use std::sync::{Arc, OnceLock};

/// An item's file by its id, and by one that a reload of the file changes.
pub(crate) type ItemId = (Uuid, Uuid);

/// What an item's file asks of the pipeline.
pub(crate) struct ItemSettings {
    pub id: ItemId,
    /// What a problem calls it.
    pub name: String,
    pub fit: FitOptions,
    /// Whether the skin under it is found and left out.
    pub hides_skin: bool,
    /// The names of more meshes and bones of the body to leave out.
    pub hides: Vec<String>,
}

/// One loaded item of a look.
pub(crate) struct LoadedItem {
    pub settings: Arc<ItemSettings>,
    pub model: ModelResource,
    /// The slot's bone, for a rigid item.
    pub bone: String,
    pub paint: Paint,
    /// Whether another item hides it. It is checked, and not drawn.
    pub covered: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct LookOptions {
    pub hide_skin: bool,
    pub combine: bool,
}

pub(crate) struct LookMeshes {
    pub meshes: Vec<MeshPlan>,
    /// The body's own meshes that are not to be drawn, as indices into the rig's bones.
    pub replaced: Vec<usize>,
    bytes: usize,
}

/// Filled in by a background task.
pub(crate) type LookJob = OnceLock<LookMeshes>;

pub(crate) enum NotStarted {
    NoTurn,
    Refused { item: usize, problem: Problem },
}

#[derive(Clone, PartialEq)]
struct FitKey {
    rig: u64,
    item: ItemId,
    bone: Option<String>,
}

/// A paint changes what an item covers only if it changes which triangles are opaque.
#[derive(Clone, PartialEq)]
struct CoverKey {
    fit: FitKey,
    opaque: u64,
}

#[derive(PartialEq)]
struct CutKey {
    rig: u64,
    /// Only those that hide something.
    covers: Vec<CoverKey>,
    named: Vec<usize>,
}

/// The inputs of the last step are the whole look.
#[derive(PartialEq)]
struct LookKey {
    rig: u64,
    /// Each of the body's visible meshes, with its render mask and its materials.
    body: Vec<(usize, BitMask, Vec<u64>)>,
    /// Each item, and whether it is covered.
    items: Vec<(FitKey, Paint, bool)>,
    options: LookOptions,
}

struct FittedItem {
    key: FitKey,
    meshes: Vec<MeshPlan>,
    hides_skin: bool,
    /// The body's bones and meshes that it names under Hides.
    hides: Vec<usize>,
}

struct PaintedItem {
    meshes: Vec<MeshPlan>,
    opaque: Opaque,
    bytes: usize,
}

static FITTED: Cache<FitKey, FittedItem> = Cache::new();
static PAINTED: Cache<(FitKey, Paint), PaintedItem> = Cache::bounded(16 << 20, |painted| painted.bytes);
static COVERS: Cache<CoverKey, Hidden> = Cache::bounded(8 << 20, |hidden| hidden.iter().map(Vec::len).sum());
static CUTS: Cache<CutKey, Vec<Cut>> = Cache::bounded(24 << 20, |cuts| {
    cuts.iter().map(|cut| if let Cut::Part(data) = cut { geometry::bytes(data) } else { 0 }).sum()
});
static LOOKS: Cache<LookKey, LookJob> =
    Cache::bounded(64 << 20, |job| job.get().map_or(0, |look| look.bytes));

pub(crate) fn trim_caches(keep: Keep) {
    LOOKS.trim(keep);
    CUTS.trim(keep);
    COVERS.trim(keep);
    PAINTED.trim(keep);
    FITTED.trim(keep);
}

/// Fits the items now, since only that step can refuse one. A background task does the other steps.
/// A look that is not in the cache needs a turn.
pub(crate) fn start(
    graph: &Graph,
    host: &Skeleton,
    masks: &Masks,
    items: &[LoadedItem],
    options: LookOptions,
    resources: &ResourceManager,
    take_turn: impl FnOnce() -> bool,
) -> Result<Arc<LookJob>, NotStarted> {
    let (rig, body): (_, Vec<_>) = (&host.rig, body::meshes(graph, host).collect());
    let materials = |mesh: &Mesh| mesh.surfaces().iter().map(|surface| surface.material().key()).collect();
    let mask = |index: usize| masks.own(graph, host.nodes[index]);
    let key = LookKey {
        rig: rig.id,
        body: body.iter().map(|&(index, mesh)| (index, mask(index), materials(mesh))).collect(),
        items: items.iter().map(|item| (fit_key(rig, item), item.paint.clone(), item.covered)).collect(),
        options,
    };
    let mut new_items = None;
    let job = LOOKS.get(key, || {
        if !take_turn() {
            return Err(NotStarted::NoTurn);
        }
        let mut shown = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let fitted = fit(rig, item).map_err(|problem| NotStarted::Refused { item: index, problem })?;
            shown.extend((!item.covered).then(|| (fitted, item.paint.clone())));
        }
        new_items = Some(shown);
        Ok(LookJob::new())
    })?;
    if let Some(items) = new_items {
        let body = body
            .into_iter()
            .map(|(index, mesh)| (index, body::plan(rig, index, mesh, mask(index))))
            .collect();
        let (job, rig) = (job.clone(), rig.clone());
        resources.task_pool().spawn_task(async move {
            job.get_or_init(|| finish(&rig, body, &items, options));
            // Only now is its size known.
            LOOKS.shrink();
        });
    }
    Ok(job)
}

fn fit_key(rig: &Rig, item: &LoadedItem) -> FitKey {
    FitKey { rig: rig.id, item: item.settings.id, bone: (!item.bone.is_empty()).then(|| item.bone.clone()) }
}

fn fit(rig: &Rig, item: &LoadedItem) -> Result<Arc<FittedItem>, Problem> {
    let (key, settings) = (fit_key(rig, item), &*item.settings);
    let refuse = |why| Problem::new(ProblemKind::BadSetting, &settings.name, why);
    let fitted = FITTED.get(key.clone(), || {
        let options = FitOptions { bone: item.bone.clone(), ..settings.fit.clone() };
        let (meshes, _) = fit::plan_meshes(rig, &item.model, &settings.name, &options)?;
        let hides =
            hide::named(rig, &settings.hides).map_err(|why| refuse(format!("its Hides is wrong: {why}")))?;
        Ok(FittedItem { key, meshes, hides_skin: settings.hides_skin, hides })
    })?;
    item.paint.check().map_err(refuse)?;
    Ok(fitted)
}

fn paint(item: &FittedItem, paint: &Paint) -> Arc<PaintedItem> {
    PAINTED.get_or_make((item.key.clone(), paint.clone()), || {
        let mut meshes = item.meshes.clone();
        meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces).for_each(|surface| paint.apply(surface));
        PaintedItem { opaque: hide::opaque_triangles(&meshes), bytes: plan::bytes(&meshes), meshes }
    })
}

fn cut(rig: &Rig, items: &[(&FittedItem, Arc<PaintedItem>)], named: &[usize]) -> Arc<Vec<Cut>> {
    let covers = items.iter().filter(|(fitted, _)| fitted.hides_skin).map(|(fitted, painted)| {
        let key = CoverKey { fit: fitted.key.clone(), opaque: hash64(&painted.opaque) };
        (key.clone(), COVERS.get_or_make(key, || hide::under(rig, &painted.meshes, &painted.opaque)))
    });
    let (covers, mut hidden): (Vec<_>, Vec<_>) =
        covers.filter(|(_, hidden)| hidden.iter().any(|skin| skin.contains(&true))).unzip();
    CUTS.get_or_make(CutKey { rig: rig.id, covers, named: named.into() }, || {
        hidden.push(Arc::new(hide::on_bones(rig, named)));
        hide::cut(rig, &hidden)
    })
}

fn finish(
    rig: &Rig,
    body: Vec<(usize, MeshPlan)>,
    items: &[(Arc<FittedItem>, Paint)],
    options: LookOptions,
) -> LookMeshes {
    let items: Vec<_> = items.iter().map(|(item, own)| (&**item, paint(item, own))).collect();
    let hiding = if options.hide_skin { &items[..] } else { &[] };
    let named: Vec<usize> = hiding.iter().flat_map(|(item, _)| item.hides.clone()).collect();
    let cuts = cut(rig, hiding, &named);

    let mut replaced: Vec<_> =
        named.into_iter().filter(|&node| rig.skins.iter().any(|skin| skin.mesh == node)).collect();
    let mut meshes = Vec::new();
    for (index, mut mesh) in body {
        if !replaced.contains(&index) && (body::apply_cuts(rig, index, &mut mesh, &cuts) || options.combine) {
            replaced.push(index);
            meshes.push(mesh);
        }
    }
    meshes.extend(items.iter().flat_map(|(_, painted)| painted.meshes.clone()));
    meshes.retain(|mesh| !mesh.surfaces.is_empty());
    let meshes = if options.combine { combine::combine(meshes) } else { meshes };
    LookMeshes { bytes: plan::bytes(&meshes), meshes, replaced }
}
