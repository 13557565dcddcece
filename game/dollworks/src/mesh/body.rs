//! A host's own meshes, as plans that the pipeline can cut and combine.

use super::{hide::Cut, plan::MeshPlan};
use crate::{
    math,
    rig::{Anchor, Rig, Skeleton},
};
use fyrox::scene::{collider::BitMask, graph::Graph, mesh::Mesh};

/// The body's visible meshes that are skinned throughout. Rigid pieces are left alone.
pub(super) fn meshes<'a>(graph: &'a Graph, host: &'a Skeleton) -> impl Iterator<Item = (usize, &'a Mesh)> {
    let meshes = host.rig.meshes();
    let meshes = meshes.filter_map(|index| Some((index, graph[host.nodes[index]].cast::<Mesh>()?)));
    meshes.filter(|&(index, _)| {
        let mut path = math::ancestors(graph, host.nodes[index]).take_while(|&node| node != host.root());
        let is_visible = path.all(|node| graph[node].visibility() && graph[node].is_enabled());
        is_visible && host.rig.skins.iter().all(|skin| skin.mesh != index || !skin.rigid)
    })
}

/// `index` is the mesh's place among the rig's bones.
pub(super) fn plan(rig: &Rig, index: usize, mesh: &Mesh, render_mask: BitMask) -> MeshPlan {
    let surfaces = rig.skins.iter().filter(|skin| skin.mesh == index).map(|skin| {
        let anchors = skin.joints.iter().map(|joint| Anchor {
            host_bone: joint.bone,
            inverse_bind: (joint.weight > 0.0).then_some(joint.inverse_bind),
        });
        (skin.data.clone(), anchors.collect())
    });
    MeshPlan { render_mask, ..MeshPlan::like(mesh, surfaces) }
}

/// Gives one of the body's meshes what is left of its skins. False if they are all whole.
pub(super) fn apply_cuts(rig: &Rig, index: usize, mesh: &mut MeshPlan, cuts: &[Cut]) -> bool {
    let own = || rig.skins.iter().zip(cuts).filter(|(skin, _)| skin.mesh == index).map(|(_, cut)| cut);
    let mut cuts = own();
    mesh.surfaces.retain_mut(|surface| match cuts.next() {
        Some(Cut::Part(data)) => {
            surface.data = data.clone();
            true
        }
        Some(Cut::Nothing) => false,
        Some(Cut::Whole) | None => true,
    });
    !own().all(|cut| matches!(cut, Cut::Whole))
}
