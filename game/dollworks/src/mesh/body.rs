//! Reads the meshes of the wearer's body as plans, which the pipeline can cut and combine.
//!
//! A "plan" describes a mesh or a surface that is not yet in a scene. A rig's `bones` list has an
//! entry for every node of the model, its meshes too. A rig's `skins` list has one entry for each
//! surface of each mesh, and a skin's `mesh_node` is an index into `bones`. A skin with no weights
//! has just one joint: the bone that it hangs on.

use super::{hide::Cut, plan::MeshPlan};
use crate::{math, skeleton::Skeleton};
use dollworks_core::{
    rig::{Rig, Skin, SkinnedSurface},
    tailor::{Anatomy, BodyShape},
};
use fyrox::{
    core::pool::Handle,
    scene::{collider::BitMask, graph::Graph, mesh::Mesh, node::Node},
};
use std::sync::Arc;

/// One of the body's meshes, on its way through the pipeline.
#[derive(Clone)]
pub(super) struct BodyMesh {
    /// The mesh's node, as an index into the rig's bones.
    pub index: usize,
    /// What is to be drawn for it.
    pub plan: MeshPlan,
    /// Whether the plan differs from the node, which must then be hidden.
    pub is_changed: bool,
}

/// Returns the body's visible meshes, each with its index in the rig's bones.
pub(super) fn meshes<'a>(graph: &'a Graph, host: &Skeleton) -> Vec<(usize, &'a Mesh)> {
    let mut meshes = Vec::new();
    for index in host.rig.meshes() {
        let node = host.nodes[index];
        if let Some(mesh) = graph[node].cast::<Mesh>()
            && is_visible_within(graph, node, host.root())
        {
            meshes.push((index, mesh));
        }
    }
    meshes
}

/// Whether a mesh is shaped and combined with the rest of a look. A rigid one is left alone, unless
/// the body shape moves it.
pub(super) fn is_part_of_look(rig: &Arc<Rig>, mesh: usize, shape: &BodyShape) -> bool {
    // A body shape moves rigid surfaces on the head, and all those of a wholly rigid body.
    let is_moved_by_shape = |skin: &Skin| {
        shape.changes_physique()
            && Anatomy::of(rig).is_ok_and(|anatomy| {
                anatomy.is_in_head(skin.joints[0].bone)
                    || rig.skins.iter().all(|other| other.has_no_skin_weights)
            })
    };
    skins_of(rig, mesh).all(|skin| !skin.has_no_skin_weights || is_moved_by_shape(skin))
}

/// The surfaces of one of a rig's meshes.
pub(super) fn skins_of(rig: &Rig, mesh: usize) -> impl Iterator<Item = &Skin> {
    rig.skins.iter().filter(move |skin| skin.mesh_node == mesh)
}

/// Whether a node and its ancestors below `root` are all visible and enabled.
pub(crate) fn is_visible_within(graph: &Graph, node: Handle<Node>, root: Handle<Node>) -> bool {
    math::ancestors(graph, node)
        .take_while(|&ancestor| ancestor != root)
        .all(|ancestor| graph[ancestor].visibility() && graph[ancestor].is_enabled())
}

impl BodyMesh {
    /// The index of the rig's root.
    pub const ROOT: usize = 0;

    /// Plans `mesh` as it is. `index` is that of its node in the rig's bones.
    pub fn new(rig: &Rig, index: usize, mesh: &Mesh, render_mask: BitMask) -> Self {
        let surfaces =
            skins_of(rig, index).map(|skin| (skin.index_in_mesh, skin.to_skinned_surface()));
        let plan = MeshPlan {
            render_mask,
            ..MeshPlan::from_mesh(mesh, surfaces)
        };
        Self {
            index,
            plan,
            is_changed: false,
        }
    }

    /// The mesh of the skin that has been made for an undressed body. No node has drawn it, and the
    /// rig lists it under its root.
    pub fn made(plan: MeshPlan) -> Self {
        Self {
            index: Self::ROOT,
            plan,
            is_changed: true,
        }
    }

    /// Removes the hidden triangles, and the surfaces that have none left. `cuts` has one entry for
    /// each of the rig's skins.
    pub fn apply_cuts(&mut self, rig: &Rig, cuts: &[Cut]) {
        let index = self.index;
        let mut mesh_cuts = rig
            .skins
            .iter()
            .zip(cuts)
            .filter(|(skin, _)| skin.mesh_node == index)
            .map(|(_, cut)| cut);
        // `Cut::Whole` means that no triangle of the surface is hidden.
        self.is_changed |= !mesh_cuts.clone().all(|cut| matches!(cut, Cut::Whole));

        self.plan
            .surfaces
            .retain_mut(|surface| match mesh_cuts.next() {
                Some(cut) => cut.apply(surface),
                None => true,
            });
    }
}

/// Returns each of the rig's surfaces, with `None` for a rigid one.
pub(super) fn skinned_surfaces(rig: &Rig) -> Vec<Option<SkinnedSurface>> {
    rig.skins
        .iter()
        .map(|skin| (!skin.has_no_skin_weights).then(|| skin.to_skinned_surface()))
        .collect()
}
