//! A host's own meshes, as plans that the pipeline can cut and combine.

use super::{hide::Cut, plan::MeshPlan};
use crate::{math, skeleton::Skeleton};
use dollworks_core::{
    mesh::SkinnedSurface,
    rig::{Rig, Skin},
    tailor::{Anatomy, BodyShape},
};
use fyrox::scene::{collider::BitMask, graph::Graph, mesh::Mesh};
use std::sync::Arc;

/// The body's visible meshes that are skinned throughout. Rigid pieces are left alone, unless the shape moves them:
/// those on the head, or all of a body that has no others.
pub(super) fn meshes<'a>(
    graph: &'a Graph,
    host: &'a Skeleton,
    shape: &BodyShape,
) -> impl Iterator<Item = (usize, &'a Mesh)> + use<'a> {
    let body = shape
        .changes_physique()
        .then(|| Anatomy::of(&host.rig).ok())
        .flatten();
    let is_taken = move |skin: &Skin| {
        let is_moved = |body: &Arc<Anatomy>| {
            body.is_in_head(skin.joints[0].bone) || host.rig.skins.iter().all(|own| own.rigid)
        };
        !skin.rigid || body.as_ref().is_some_and(is_moved)
    };
    let meshes = host.rig.meshes();
    let meshes = meshes.filter_map(|index| Some((index, graph[host.nodes[index]].cast::<Mesh>()?)));
    meshes.filter(move |&(index, _)| {
        let mut path =
            math::ancestors(graph, host.nodes[index]).take_while(|&node| node != host.root());
        let is_visible = path.all(|node| graph[node].visibility() && graph[node].is_enabled());
        is_visible
            && host
                .rig
                .skins
                .iter()
                .all(|skin| skin.mesh != index || is_taken(skin))
    })
}

/// `index` is the mesh's place among the rig's bones.
pub(super) fn plan(rig: &Rig, index: usize, mesh: &Mesh, render_mask: BitMask) -> MeshPlan {
    let surfaces = rig
        .skins
        .iter()
        .filter(|skin| skin.mesh == index)
        .map(Skin::bound);
    MeshPlan {
        render_mask,
        ..MeshPlan::like(mesh, surfaces)
    }
}

/// Gives one of the body's meshes what is left of its skins. False if they are all whole.
pub(super) fn apply_cuts(rig: &Rig, index: usize, mesh: &mut MeshPlan, cuts: &[Cut]) -> bool {
    let own = || {
        rig.skins
            .iter()
            .zip(cuts)
            .filter(|(skin, _)| skin.mesh == index)
            .map(|(_, cut)| cut)
    };
    let mut cuts = own();
    mesh.surfaces
        .retain_mut(|surface| cuts.next().is_none_or(|cut| cut.apply(surface)));
    !own().all(|cut| matches!(cut, Cut::Whole))
}

/// Each of the rig's surfaces, with `None` for a rigid one.
pub(super) fn skins(rig: &Rig) -> Vec<Option<SkinnedSurface>> {
    rig.skins
        .iter()
        .map(|skin| (!skin.rigid).then(|| skin.bound()))
        .collect()
}
