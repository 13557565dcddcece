//! Reads a [`Rig`] from the nodes of a model.

use super::origin;
use crate::{geometry, import, math::Mat4};
use dollworks_core::rig::names;
use dollworks_core::rig::{Bone, BoneKind, Joint, Rig, RoleBone, Skin, bind_pose::rigid_joint};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    scene::{graph::Graph, mesh::Mesh, node::Node, pivot::Pivot},
};
use std::sync::Arc;

/// Reads the rig of `nodes`, which are a root and its descendants, parents first. `roles` is `None`
/// for what is no character.
pub(super) fn read_rig(
    graph: &Graph,
    nodes: &[Handle<Node>],
    roles: Option<&[RoleBone]>,
) -> Result<Arc<Rig>, String> {
    let index: FxHashMap<_, _> = nodes.iter().copied().zip(0..).collect();
    let mut bones = read_bones(graph, nodes, &index);
    let skins = read_skins(graph, nodes, &index, &mut bones);
    Rig::shared(bones, skins, roles)
}

fn read_bones(
    graph: &Graph,
    nodes: &[Handle<Node>],
    index: &FxHashMap<Handle<Node>, usize>,
) -> Vec<Bone> {
    let mut bones: Vec<Bone> = Vec::with_capacity(nodes.len());
    for &handle in nodes {
        let node = &graph[handle];
        let parent = index.get(&node.parent()).copied();
        // The root of a model placed in another is wherever its user put it.
        let authored = origin::with(node, |_, graph, source| {
            (source != graph.get_root()).then(|| graph[source].local_transform().matrix())
        });
        let local = authored
            .flatten()
            .unwrap_or_else(|| node.local_transform().matrix());
        let rest = parent.map_or_else(Mat4::identity, |parent| bones[parent].rest * local);
        let kind = if node.cast::<Mesh>().is_some() {
            BoneKind::Mesh
        } else if node.cast::<Pivot>().is_some() && parent.is_some() && authored != Some(None) {
            BoneKind::Joint
        } else {
            BoneKind::Other
        };
        let name = if parent.is_some() {
            names::without_duplicate_suffix(node.name()).into()
        } else {
            String::new()
        };
        let declared = import::declared_bone(node).map(String::from);
        bones.push(Bone::new(name, kind, parent, rest, declared));
    }
    bones
}

fn read_skins(
    graph: &Graph,
    nodes: &[Handle<Node>],
    index: &FxHashMap<Handle<Node>, usize>,
    bones: &mut [Bone],
) -> Vec<Skin> {
    // For a bone that two skins bind differently, the engine adds a child named `Bone:1`.
    let stands_for = |handle: Handle<Node>| {
        let node = &graph[handle];
        let (name, skin) = node.name().rsplit_once(':')?;
        let parent = *index.get(&node.parent())?;
        (name == graph[node.parent()].name() && skin.parse::<u32>().is_ok()).then_some(parent)
    };
    let mut skins = Vec::new();
    for (mesh, &handle) in nodes.iter().enumerate() {
        if stands_for(handle).is_some() {
            bones[mesh].kind = BoneKind::Other;
        }
        for surface in graph[handle].cast::<Mesh>().map_or(&[][..], Mesh::surfaces) {
            let joint = |&handle: &Handle<Node>| {
                let bone = *index.get(&handle)?;
                let inverse_bind = graph[handle].inv_bind_pose_transform();
                Some(Joint {
                    bone: stands_for(handle).unwrap_or(bone),
                    inverse_bind,
                    weight: 0.0,
                })
            };
            let mut joints: Vec<_> = surface
                .bones()
                .iter()
                .map(joint)
                .collect::<Option<_>>()
                .unwrap_or_default();
            let rigid = joints.is_empty();
            if rigid {
                joints.push(rigid_joint(bones, mesh, bones[mesh].parent));
            } else {
                // Whatever a skin is bound to is a bone, even if it has a mesh of its own.
                joints
                    .iter()
                    .filter(|joint| joint.bone != 0)
                    .for_each(|joint| bones[joint.bone].kind = BoneKind::Joint);
            }
            skins.push(Skin {
                mesh,
                data: geometry::share(surface.data_ref()),
                rigid,
                joints,
            });
        }
    }
    skins
}
