//! Reads a [`Rig`] from the nodes of a model.

use super::{
    bones::{Bone, BoneKind, Joint, Rig, Skin},
    humanoid::{Humanoid, RoleBone},
    names, origin,
};
use crate::{
    cache::Cache,
    geometry::{Geometry, influences},
    import,
    math::{self, Mat4},
};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    scene::{graph::Graph, mesh::Mesh, node::Node, pivot::Pivot},
};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Once, OnceLock},
};

pub(super) static RIGS: Cache<u64, Rig> = Cache::new();

impl Rig {
    /// `nodes` is a root and its descendants, parents first. `roles` is `None` for what is no character.
    pub(super) fn read(
        graph: &Graph,
        nodes: &[Handle<Node>],
        roles: Option<&[RoleBone]>,
    ) -> Result<Arc<Self>, String> {
        let index: FxHashMap<_, _> = nodes
            .iter()
            .enumerate()
            .map(|(i, &node)| (node, i))
            .collect();
        let mut bones = read_bones(graph, nodes, &index);
        let mut skins = read_skins(graph, nodes, &index, &mut bones);
        if roles.is_some() {
            make_pieces_joints(&mut bones, &mut skins);
        }
        let roles = roles.unwrap_or_default();

        let mut hasher = DefaultHasher::new();
        for bone in &bones {
            (
                &bone.name,
                &bone.declared,
                bone.kind,
                bone.parent,
                bone.rest.map(f32::to_bits),
            )
                .hash(&mut hasher);
        }
        for skin in &skins {
            (skin.mesh, skin.data.key(), skin.joints.len()).hash(&mut hasher);
        }
        roles.hash(&mut hasher);
        let id = hasher.finish();

        RIGS.get(id, || {
            let mut rig = Self {
                bones,
                humanoid: Humanoid::default(),
                skins,
                id,
                reach: OnceLock::new(),
                reported: Once::new(),
            };
            rig.bones
                .iter_mut()
                .for_each(|bone| bone.key = names::key(&bone.name));
            rig.weigh();
            rig.find_bind_pose();
            rig.humanoid = Humanoid::find(&rig, roles)?;
            Ok(rig)
        })
    }

    fn weigh(&mut self) {
        let skinned = self.skins.iter().any(|skin| !skin.rigid);
        for Skin {
            data,
            rigid,
            joints,
            ..
        } in &mut self.skins
        {
            let vertices = Geometry::read(data).vertices;
            if *rigid {
                joints[0].weight = vertices.len() as f32;
            }
            for (joint, weight) in vertices.iter().filter(|_| !*rigid).flat_map(influences) {
                if let Some(joint) = joints.get_mut(joint) {
                    joint.weight += weight;
                }
            }
            for joint in joints.iter().filter(|_| *rigid != skinned) {
                self.bones[joint.bone].weight += joint.weight;
            }
        }
        for bone in (0..self.bones.len()).rev() {
            self.bones[bone].carries |= self.bones[bone].weight > 0.0;
            if let Some(parent) = self.bones[bone].parent {
                self.bones[parent].carries |= self.bones[bone].carries;
            }
        }
    }

    /// An inverse bind matrix places its bone in the space of a mesh, which may be turned or scaled
    /// against the model's.
    fn find_bind_pose(&mut self) {
        let mut bound: Vec<Option<Mat4>> = vec![None; self.bones.len()];
        let mut skins: Vec<_> = self.skins.iter().filter(|skin| !skin.rigid).collect();
        skins.sort_by_key(|skin| usize::MAX - skin.joints.len());
        for skin in skins {
            let joints: Vec<_> = skin
                .joints
                .iter()
                .filter(|joint| joint.inverse_bind.is_invertible())
                .collect();
            let known = joints
                .iter()
                .find_map(|joint| Some(bound[joint.bone]? * joint.inverse_bind));
            let mesh_to_model = known.unwrap_or_else(|| self.mesh_to_model(&joints));
            for joint in joints {
                bound[joint.bone].get_or_insert(mesh_to_model * math::inverse(&joint.inverse_bind));
            }
        }
        for (bone, bound) in bound.into_iter().enumerate() {
            let Some(parent) = self.bones[bone].parent.map(|parent| &self.bones[parent]) else {
                continue;
            };
            let carried = parent.bind * math::inverse(&parent.rest) * self.bones[bone].rest;
            self.bones[bone].bind = bound.unwrap_or(carried);
        }
    }

    fn mesh_to_model(&self, joints: &[&Joint]) -> Mat4 {
        /// In radians.
        const SAME_TURN: f32 = 0.01;
        let by = |joint: &Joint| self.bones[joint.bone].rest * joint.inverse_bind;
        let Some(top) = joints.iter().min_by_key(|joint| joint.bone) else {
            return Mat4::identity();
        };
        let guess = by(top);
        let agrees = |joint: &&&Joint| {
            math::rotation(&by(joint)).angle_to(&math::rotation(&guess)) < SAME_TURN
        };
        if joints.iter().filter(agrees).count() * 2 > joints.len() {
            return guess;
        }
        // The file rests in some other pose, which tilts the guess. Files differ by quarter turns.
        let turn = math::rotation(&guess);

        let pivot = math::position(&self.bones[top.bone].rest);
        let level = math::nearest_quarter_turn(turn) * turn.inverse();
        Mat4::new_translation(&pivot)
            * level.to_homogeneous()
            * Mat4::new_translation(&-pivot)
            * guess
    }
}

/// A robot may have no bones but its pieces, which then hang on each other.
fn make_pieces_joints(bones: &mut [Bone], skins: &mut [Skin]) {
    let holder = |bone: &Bone| {
        bone.parent
            .map(|parent| &bones[parent])
            .filter(|own| own.kind == BoneKind::Mesh)
    };
    // The see-through half of a mesh hangs on it, and has its name.
    let is_piece = |bone: &Bone| {
        bone.kind == BoneKind::Mesh
            && bone.parent.is_some()
            && holder(bone).is_none_or(|own| own.name != bone.name)
    };
    let pieces: Vec<_> = (0..bones.len())
        .filter(|&bone| is_piece(&bones[bone]))
        .collect();
    let nested = pieces
        .iter()
        .filter(|&&piece| holder(&bones[piece]).is_some())
        .count();
    if nested == 0 || 2 * nested < pieces.len() || skins.iter().any(|skin| !skin.rigid) {
        return;
    }
    pieces
        .iter()
        .for_each(|&piece| bones[piece].kind = BoneKind::Joint);
    for skin in skins {
        skin.joints = vec![rigid_joint(bones, skin.mesh, Some(skin.mesh))];
    }
}

/// Binds a rigid mesh to the nearest joint at or above `from`, or else to the root.
fn rigid_joint(bones: &[Bone], mesh: usize, from: Option<usize>) -> Joint {
    let mut upwards = std::iter::successors(from, |&bone| bones[bone].parent);
    let bone = upwards
        .find(|&bone| bones[bone].kind == BoneKind::Joint)
        .unwrap_or(0);
    Joint {
        bone,
        inverse_bind: math::inverse(&bones[bone].rest) * bones[mesh].rest,
        weight: 0.0,
    }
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
            names::without_count(node.name()).into()
        } else {
            String::new()
        };
        bones.push(Bone {
            name,
            kind,
            parent,
            rest,
            bind: rest,
            weight: 0.0,
            carries: false,
            key: String::new(),
            declared: import::declared_bone(node).map(String::from),
        });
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
                data: surface.data(),
                rigid,
                joints,
            });
        }
    }
    skins
}
