//! Turns a body and its items into the meshes to draw.

use super::{
    HideSkin, Outfit, combine,
    facts::{Facts, ItemId},
    hide_skin::{self, Hidden},
    recolour::Paint,
};
use crate::{
    cache::Cache,
    math,
    problem::{Problem, ProblemKind},
    skeleton::{self, Anchor, BoneKind, FitOptions, MeshPlan, Rig, Skeleton},
};
use fyrox::{
    asset::manager::ResourceManager,
    resource::model::ModelResource,
    scene::{graph::Graph, mesh::Mesh},
};
use std::{
    convert::Infallible,
    sync::{Arc, OnceLock},
};

/// One loaded item.
pub(super) struct Piece {
    pub facts: Arc<Facts>,
    pub model: ModelResource,
    /// The slot's bone, for a rigid item.
    pub bone: String,
    pub paint: Paint,
    /// Whether another item hides it.
    pub covered: bool,
}

pub(super) struct Dress {
    pub meshes: Vec<MeshPlan>,
    /// The body's own meshes that are not to be drawn, as indices into the rig's bones.
    pub replaced: Vec<usize>,
}

/// Filled in by a background task.
pub(super) type Job = OnceLock<Dress>;

/// An item, and the slot's bone if it has one.
type ItemKey = (ItemId, Option<String>);

/// Holds no item, so that a look in the cache does not keep its files loaded.
#[derive(PartialEq)]
pub(super) struct DressKey {
    rig: u64,
    /// Each of the body's visible meshes, and its materials.
    body: Vec<(usize, Vec<u64>)>,
    items: Vec<(ItemKey, Paint, bool)>,
    switches: (bool, bool),
}

pub(super) static DRESSES: Cache<DressKey, Job> = Cache::new();
/// What one item hides of one body. That is the dearest step, and the same in every look.
pub(super) static COVERS: Cache<(u64, ItemKey), Hidden> = Cache::new();

struct PlannedItem {
    key: ItemKey,
    meshes: Vec<MeshPlan>,
    paint: Paint,
    automatic: bool,
    /// The body's bones and meshes that it names under Hides.
    hides: Vec<usize>,
}

pub(super) enum NotStarted {
    NoTurn,
    /// With the item's index.
    Refused(usize, Problem),
}

/// Fits the items now, and leaves the heavy work to a background task. Only a new look needs a turn.
pub(super) fn start(
    graph: &Graph,
    host: &Skeleton,
    pieces: Vec<Piece>,
    (hide_skin, combine): (bool, bool),
    resources: &ResourceManager,
    take_turn: impl FnOnce() -> bool,
) -> Result<Arc<Job>, NotStarted> {
    let body: Vec<_> = body_meshes(graph, host).collect();
    let materials = |mesh: &Mesh| mesh.surfaces().iter().map(|surface| surface.material().key()).collect();
    let key = DressKey {
        rig: host.rig.id,
        body: body.iter().map(|&(index, mesh)| (index, materials(mesh))).collect(),
        items: pieces.iter().map(|piece| (item_key(piece), piece.paint.clone(), piece.covered)).collect(),
        switches: (hide_skin, combine),
    };
    let mut items = None;
    let job = DRESSES.get(key, || {
        if !take_turn() {
            return Err(NotStarted::NoTurn);
        }
        let planned = pieces.iter().enumerate().map(|(index, piece)| {
            plan(&host.rig, piece, hide_skin).map_err(|problem| NotStarted::Refused(index, problem))
        });
        let shown = planned
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .zip(&pieces)
            .filter(|(_, piece)| !piece.covered);
        items = Some(shown.map(|(item, _)| item).collect());
        Ok(Job::new())
    })?;
    if let Some(items) = items {
        let body = body.into_iter().map(|(index, mesh)| (index, body_plan(&host.rig, index, mesh))).collect();
        let (job, rig) = (job.clone(), host.rig.clone());
        resources.task_pool().spawn_task(async move {
            job.get_or_init(|| assemble(&rig, body, items, combine));
        });
    }
    Ok(job)
}

fn item_key(piece: &Piece) -> ItemKey {
    (piece.facts.id, (!piece.bone.is_empty()).then(|| piece.bone.clone()))
}

fn plan(rig: &Rig, piece: &Piece, hide_skin: bool) -> Result<PlannedItem, Problem> {
    let (outfit, name) =
        (Outfit::of(&piece.model).unwrap_or_default(), piece.facts.path.display().to_string());
    let options = FitOptions {
        renames: outfit.renames.to_vec(),
        meshes: outfit.meshes.to_vec(),
        bone: piece.bone.clone(),
    };
    let (meshes, _) = skeleton::plan_meshes(rig, &piece.model, &name, &options)?;
    let refuse = |why| Problem::new(ProblemKind::BadSetting, &name, why);
    piece.paint.check().map_err(refuse)?;
    let hides =
        hide_skin::named(rig, &outfit.hides).map_err(|why| refuse(format!("its Hides is wrong: {why}")))?;
    Ok(PlannedItem {
        key: item_key(piece),
        meshes,
        paint: piece.paint.clone(),
        automatic: hide_skin && *outfit.hide_skin == HideSkin::Automatic,
        hides: if hide_skin { hides } else { Vec::new() },
    })
}

/// The body's visible meshes that are skinned throughout. Rigid pieces are left alone.
fn body_meshes<'a>(graph: &'a Graph, host: &'a Skeleton) -> impl Iterator<Item = (usize, &'a Mesh)> {
    let meshes = (0..host.nodes.len()).filter(|&index| host.rig.bones[index].kind == BoneKind::Mesh);
    let meshes = meshes.filter_map(|index| Some((index, graph[host.nodes[index]].cast::<Mesh>()?)));
    meshes.filter(|&(index, _)| {
        let mut path = math::ancestors(graph, host.nodes[index]).take_while(|&node| node != host.root());
        let is_visible = path.all(|node| graph[node].visibility() && graph[node].is_enabled());
        is_visible && host.rig.skins.iter().all(|skin| skin.mesh != index || !skin.rigid)
    })
}

fn body_plan(rig: &Rig, index: usize, mesh: &Mesh) -> MeshPlan {
    let surfaces = rig.skins.iter().filter(|skin| skin.mesh == index).map(|skin| {
        let anchors = skin.joints.iter().map(|joint| Anchor {
            host_bone: joint.bone,
            inverse_bind: (joint.weight > 0.0).then_some(joint.inverse_bind),
        });
        (skin.data.clone(), anchors.collect())
    });
    MeshPlan::like(mesh, surfaces)
}

fn assemble(rig: &Rig, body: Vec<(usize, MeshPlan)>, items: Vec<PlannedItem>, combine: bool) -> Dress {
    let named: Vec<usize> = items.iter().flat_map(|item| item.hides.clone()).collect();
    let mut hidden = vec![Arc::new(hide_skin::on_bones(rig, &named))];
    for item in items.iter().filter(|item| item.automatic) {
        let Ok(covered) = COVERS
            .get((rig.id, item.key.clone()), || Ok::<_, Infallible>(hide_skin::under(rig, &item.meshes)));
        hidden.push(covered);
    }

    let mut replaced: Vec<_> =
        named.iter().copied().filter(|&node| rig.skins.iter().any(|skin| skin.mesh == node)).collect();
    let mut meshes = Vec::new();
    for (index, mut mesh) in body {
        if !replaced.contains(&index) && (hide_skin::cut(rig, index, &mut mesh, &hidden) || combine) {
            replaced.push(index);
            meshes.push(mesh);
        }
    }
    for PlannedItem { meshes: mut own, paint, .. } in items {
        own.iter_mut().flat_map(|mesh| &mut mesh.surfaces).for_each(|surface| paint.apply(surface));
        meshes.extend(own);
    }
    meshes.retain(|mesh| !mesh.surfaces.is_empty());
    Dress { meshes: if combine { combine::combine(meshes) } else { meshes }, replaced }
}
