//! Reads a [`Rig`] from the nodes of a model.
//!
//! A rig is a model's hierarchy and geometry, with indices in place of handles. Every node becomes
//! a "bone", the root (bone 0) and the meshes too. Its `kind` tells the true joints from the rest.
//! Every surface becomes a "skin". A "role" is a humanoid's name for a bone, such as Head.

use super::{appearance, origin};
use crate::{
    geometry, import,
    math::{self, Mat4, Vec3},
};
use dollworks_core::rig::{
    Bone, BoneKind, Constraint, Correction, Joint, Rig, RoleBone, Skin, bind_pose::rigid_joint,
    names,
};
use fyrox::{
    core::{pool::Handle, variable::InheritableVariable},
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh, node::Node, pivot::Pivot},
};
use std::sync::Arc;

/// The index in the rig of each node's bone.
type BoneIndices = FxHashMap<Handle<Node>, usize>;

/// What a node was instantiated from, which decides where its rest transform is read.
enum NodeSource {
    /// Nothing: the node was made in the scene.
    Scene,
    /// The root of a model file. Its transform is wherever the user has placed that model.
    ModelRoot,
    /// A node inside a model file, with the local transform that the file gives it.
    File { transform: Mat4, scale: Vec3 },
}

impl NodeSource {
    fn of(node: &Node) -> Self {
        let in_file = origin::with(node, |_, file, source| {
            if source == file.get_root() {
                Self::ModelRoot
            } else {
                let local = file[source].local_transform();
                Self::File {
                    transform: local.matrix(),
                    scale: **local.scale(),
                }
            }
        });
        in_file.unwrap_or(Self::Scene)
    }
}

/// Reads the rig of `nodes`, which are a root and its descendants, parents first.
///
/// `roles` has the humanoid roles that are set by hand, and is `None` for a model that is not a
/// character. It fails if one of them names no bone.
pub(super) fn read_rig(
    graph: &Graph,
    nodes: &[Handle<Node>],
    roles: Option<&[RoleBone]>,
) -> Result<Arc<Rig>, String> {
    let indices: BoneIndices = nodes.iter().copied().zip(0..).collect();
    let mut bones = read_bones(graph, nodes, &indices);
    let skins = read_skins(graph, nodes, &indices, &mut bones);
    let read_appearances = |skins: &[Skin]| {
        let read = |skin: &Skin| appearance::read(&graph[nodes[skin.mesh_node]], skin);
        skins.iter().map(read).collect()
    };
    let corrections = outfit_corrections(graph, nodes);
    Rig::shared(bones, skins, roles, corrections, read_appearances)
}

/// The corrections to a model's first outfit, which a script in or above the model provides as a
/// component.
fn outfit_corrections<'a>(graph: &'a Graph, nodes: &[Handle<Node>]) -> &'a [Correction] {
    let above = nodes
        .iter()
        .take(1)
        .flat_map(|&root| math::ancestors(graph, root));
    above
        .chain(nodes.iter().copied())
        .find_map(|node| {
            graph[node].try_get_script_component::<InheritableVariable<Vec<Correction>>>()
        })
        .map_or(&[], |corrections| corrections.as_slice())
}

/// Makes one bone for each node, with its rest transform in the space of the model's root.
fn read_bones(graph: &Graph, nodes: &[Handle<Node>], indices: &BoneIndices) -> Vec<Bone> {
    let mut bones: Vec<Bone> = Vec::with_capacity(nodes.len());
    for &handle in nodes {
        let node = &graph[handle];
        let parent = indices.get(&node.parent()).copied();

        // The file's transform is preferred, since animation may have moved the node.
        let source = NodeSource::of(node);
        let (local_rest, scale) = match source {
            NodeSource::File { transform, scale } => (transform, scale),
            NodeSource::Scene | NodeSource::ModelRoot => (
                node.local_transform().matrix(),
                **node.local_transform().scale(),
            ),
        };
        let model_rest =
            parent.map_or_else(Mat4::identity, |parent| bones[parent].rest * local_rest);

        let is_model_root = matches!(source, NodeSource::ModelRoot);
        let kind = if node.cast::<Mesh>().is_some() {
            BoneKind::Mesh
        } else if node.cast::<Pivot>().is_some() && parent.is_some() && !is_model_root {
            BoneKind::Joint
        } else {
            BoneKind::Other
        };

        // The root is left nameless, so that instances with different names can share a rig.
        let name = if parent.is_some() {
            names::without_duplicate_suffix(node.name()).into()
        } else {
            String::new()
        };
        // A VRM file says which humanoid bone each node is.
        let declared_role = import::declared_bone(node).map(String::from);
        let mut bone = Bone::new(name, kind, parent, model_rest, declared_role);
        if parent.is_some() {
            bone.scale_signs = scale.map(f32::signum);
        }
        bone.constraint = import::declared_constraint(node).and_then(|json| {
            Constraint::from_vrm(json, |name| {
                nodes.iter().position(|&other| graph[other].name() == name)
            })
        });
        bones.push(bone);
    }
    bones
}

/// Makes one skin for each surface of each mesh, and corrects the kinds of `bones` by what the
/// skins are bound to.
fn read_skins(
    graph: &Graph,
    nodes: &[Handle<Node>],
    indices: &BoneIndices,
    bones: &mut [Bone],
) -> Vec<Skin> {
    let mut skins = Vec::new();
    for (index, &handle) in nodes.iter().enumerate() {
        if aliased_bone(graph, handle, indices).is_some() {
            bones[index].kind = BoneKind::Other;
        }
        let Some(mesh) = graph[handle]
            .cast::<Mesh>()
            .filter(|_| !is_unused_mesh(graph, handle))
        else {
            continue;
        };

        for (index_in_mesh, surface) in mesh.surfaces().iter().enumerate() {
            let mut joints = read_joints(graph, surface.bones(), indices).unwrap_or_default();
            // A surface with no bones is rigid. It is bound whole to the nearest joint above it.
            let rigid = joints.is_empty();
            if rigid {
                joints.push(rigid_joint(bones, index, bones[index].parent));
            } else {
                // Any node but the root that a skin is bound to is a joint, even if it has a mesh.
                for joint in joints.iter().filter(|joint| joint.bone != 0) {
                    bones[joint.bone].kind = BoneKind::Joint;
                }
            }
            skins.push(Skin {
                mesh_node: index,
                index_in_mesh,
                geometry: geometry::as_shared(surface.data_ref()),
                has_no_skin_weights: rigid,
                joints,
            });
        }
    }
    skins
}

/// Whether a mesh is a hidden alternative, such as a coarser level of detail, or the see-through half
/// of one.
pub(super) fn is_unused_mesh(graph: &Graph, mesh: Handle<Node>) -> bool {
    let mut mesh_and_parent = math::ancestors(graph, mesh).take(2);
    mesh_and_parent.any(|node| import::alternatives::is_unused(&graph[node]))
}

/// Reads a surface's bone palette. Returns `None` if any of its bones is outside the rig.
fn read_joints(
    graph: &Graph,
    palette: &[Handle<Node>],
    indices: &BoneIndices,
) -> Option<Vec<Joint>> {
    let mut joints = Vec::with_capacity(palette.len());
    for &handle in palette {
        let bone = *indices.get(&handle)?;
        joints.push(Joint {
            bone: aliased_bone(graph, handle, indices).unwrap_or(bone),
            inverse_bind: graph[handle].inv_bind_pose_transform(),
            // The total skin weight on this joint is summed later, when the rig is built.
            total_skin_weight: 0.0,
        });
    }
    Some(joints)
}

/// If the node is only an alias of its parent bone, returns the index of that bone.
fn aliased_bone(graph: &Graph, handle: Handle<Node>, indices: &BoneIndices) -> Option<usize> {
    indices.get(&aliased_node(graph, handle)?).copied()
}

/// If the node is only an alias of its parent bone, returns that parent.
///
/// A node holds one inverse bind matrix. So for a bone that two skins bind differently, the engine
/// adds a child with a name such as `Bone:1` to hold the second.
pub(super) fn aliased_node(graph: &Graph, handle: Handle<Node>) -> Option<Handle<Node>> {
    let node = graph.try_get_node(handle).ok()?;
    let (bone_name, skin_number) = node.name().rsplit_once(':')?;
    skin_number.parse::<u32>().ok()?;
    let parent = graph.try_get_node(node.parent()).ok()?;
    (bone_name == parent.name()).then_some(node.parent())
}
