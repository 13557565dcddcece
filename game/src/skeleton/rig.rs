//! A model's bones and skins as its file has them, whatever pose it is in now.
//!
//! "Model space" is that of the model's root node.

use super::{Humanoid, Role, RoleBone, names, origin, skinning};
use crate::{
    cache::Cache,
    math::{self, Mat4, Vec3},
    problem::listed,
};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    scene::{
        graph::Graph,
        mesh::{Mesh, surface::SurfaceResource},
        node::Node,
        pivot::Pivot,
    },
};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, OnceLock},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BoneKind {
    /// Can be found by name.
    Joint,
    Mesh,
    /// The model's root, an animation player, a light and so on.
    Other,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bone {
    pub name: String,
    pub kind: BoneKind,
    pub parent: Option<usize>,
    /// Where the file puts the node, in model space.
    pub rest: Mat4,
    /// Where it was when the skin was bound, in model space. Often the same as `rest`.
    pub bind: Mat4,
    /// The sum of its weights over all vertices.
    pub weight: f32,
    /// Whether it, or a bone under it, moves any vertex.
    pub carries: bool,
}

/// One surface of a mesh. A rigid one counts as skinned to the bone that it hangs on.
pub(crate) struct Skin {
    pub mesh: usize,
    pub data: SurfaceResource,
    pub rigid: bool,
    pub joints: Vec<Joint>,
}

pub(crate) struct Joint {
    pub bone: usize,
    pub inverse_bind: Mat4,
    pub weight: f32,
}

/// Shared by all instances of a model.
pub struct Rig {
    /// Parents come before their children.
    pub bones: Vec<Bone>,
    pub humanoid: Humanoid,
    pub(crate) skins: Vec<Skin>,
    /// Equal for equal rigs: the key for caches.
    pub(crate) id: u64,
    reach: OnceLock<(usize, f32)>,
}

pub(super) static RIGS: Cache<u64, Rig> = Cache::new();

impl Rig {
    /// `nodes` is a root and its descendants, parents first.
    pub(super) fn read(
        graph: &Graph,
        nodes: &[Handle<Node>],
        roles: &[RoleBone],
    ) -> Result<Arc<Self>, String> {
        let index: FxHashMap<_, _> = nodes.iter().enumerate().map(|(i, &node)| (node, i)).collect();
        let mut bones = read_bones(graph, nodes, &index);
        let skins = read_skins(graph, nodes, &index, &mut bones);

        let mut hasher = DefaultHasher::new();
        for bone in &bones {
            (&bone.name, bone.kind, bone.parent, bone.rest.map(f32::to_bits)).hash(&mut hasher);
        }
        for skin in &skins {
            (skin.mesh, skin.data.key(), skin.joints.len()).hash(&mut hasher);
        }
        roles.hash(&mut hasher);
        let id = hasher.finish();

        RIGS.get(id, || {
            let mut rig = Self { bones, humanoid: Humanoid::default(), skins, id, reach: OnceLock::new() };
            rig.weigh();
            rig.find_bind_pose();
            rig.humanoid = Humanoid::find(&rig, roles)?;
            Ok(rig)
        })
    }

    /// The bones that can be found by name.
    pub fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.bones.len()).filter(|&bone| self.bones[bone].kind == BoneKind::Joint)
    }

    /// The bone's parent, its parent's parent, and so on.
    pub fn above(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.bones[bone].parent, |&bone| self.bones[bone].parent)
    }

    pub fn is_under(&self, bone: usize, ancestor: usize) -> bool {
        self.above(bone).any(|above| above == ancestor)
    }

    pub fn bind_position(&self, bone: usize) -> Vec3 {
        math::position(&self.bones[bone].bind)
    }

    /// Finds a bone by its name, then by a looser spelling of it, then as a role such as `RightHand`.
    /// The error says what to try instead.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        let (name, key) = (name.trim(), names::key(name));
        let mut found: Vec<_> = self.joints().filter(|&bone| self.bones[bone].name == name).collect();
        if found.is_empty() {
            found.extend(self.joints().filter(|&bone| names::key(&self.bones[bone].name) == key));
        }
        if found.len() != 1
            && let Some(bone) = key.parse().ok().and_then(|role| self.humanoid.bone(role))
        {
            return Ok(bone);
        }
        match found[..] {
            [bone] => Ok(bone),
            [] => Err(format!(
                "there is no bone \"{name}\". The nearest names are {}.",
                listed(self.nearest_names(name, 3))
            )),
            _ => Err(format!("{} bones are called \"{name}\". Rename one in the model.", found.len())),
        }
    }

    pub(super) fn nearest_names(&self, name: &str, count: usize) -> Vec<&str> {
        let key = names::key(name);
        let mut all: Vec<_> = self.joints().map(|bone| self.bones[bone].name.as_str()).collect();
        all.sort_by_cached_key(|name| (-1000.0 * strsim::jaro_winkler(&key, &names::key(name))) as i32);
        all.truncate(count);
        all
    }

    /// The body's vertices in the bind pose, in model space, each with the bone that moves it most.
    /// Rigid pieces, which are mostly things held or worn, count only on the head or where there is no skin.
    pub fn bind_vertices(&self) -> Vec<(usize, Vec3)> {
        let skinned = self.skins.iter().any(|skin| !skin.rigid);
        let is_helmet =
            |skin: &Skin| skin.rigid && self.humanoid.bone(Role::Head) == Some(skin.joints[0].bone);
        let mut vertices = Vec::new();
        for skin in self.skins.iter().filter(|skin| skin.rigid != skinned || is_helmet(skin)) {
            let palette: Vec<_> =
                skin.joints.iter().map(|joint| self.bones[joint.bone].bind * joint.inverse_bind).collect();
            skinning::for_each_vertex(&skin.data, |position, influences| {
                let strongest = influences.iter().max_by(|a, b| a.1.total_cmp(&b.1));
                let joint = strongest.filter(|_| !skin.rigid).map_or(0, |&(joint, _)| joint);
                if let Some(matrix) = palette.get(joint) {
                    vertices.push((skin.joints[joint].bone, math::point(matrix, position)));
                }
            });
        }
        vertices
    }

    /// A bone in the middle of the body, and how far from it any pose can take a vertex.
    pub(crate) fn reach(&self) -> (usize, f32) {
        *self.reach.get_or_init(|| {
            let first = self.joints().find(|&bone| self.bones[bone].weight > 0.0);
            let centre = self.humanoid.bone(Role::Hips).or(first).unwrap_or(0);
            let mut path: Vec<f32> = Vec::new();
            for (index, bone) in self.bones.iter().enumerate() {
                let from = bone.parent.filter(|_| self.is_under(index, centre));
                let step = (self.bind_position(index) - self.bind_position(from.unwrap_or(centre))).norm();
                path.push(from.map_or(0.0, |parent| path[parent]) + step);
            }
            let vertices = self.bind_vertices().into_iter();
            let to_skin =
                vertices.map(|(bone, vertex)| path[bone] + (vertex - self.bind_position(bone)).norm());
            let to_bones = self.joints().map(|bone| path[bone]);
            (centre, to_skin.chain(to_bones).fold(0.0, f32::max))
        })
    }

    fn weigh(&mut self) {
        let skinned = self.skins.iter().any(|skin| !skin.rigid);
        for Skin { data, rigid, joints, .. } in &mut self.skins {
            skinning::for_each_vertex(data, |_, influences| {
                for &(joint, weight) in if *rigid { &[(0, 1.0)] } else { &influences[..] } {
                    if let Some(joint) = joints.get_mut(joint) {
                        joint.weight += weight;
                    }
                }
            });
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
            let joints: Vec<_> =
                skin.joints.iter().filter(|joint| joint.inverse_bind.is_invertible()).collect();
            let known = joints.iter().find_map(|joint| Some(bound[joint.bone]? * joint.inverse_bind));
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
        let by = |joint: &Joint| self.bones[joint.bone].rest * joint.inverse_bind;
        let Some(top) = joints.iter().min_by_key(|joint| joint.bone) else {
            return Mat4::identity();
        };
        let guess = by(top);
        let agrees = |joint: &&&Joint| math::rotation(&by(joint)).angle_to(&math::rotation(&guess)) < 0.01;
        if joints.iter().filter(agrees).count() * 2 > joints.len() {
            return guess;
        }
        // The file rests in some other pose, which tilts the guess. Files differ by quarter turns.
        let turn = math::rotation(&guess);

        let pivot = math::position(&self.bones[top.bone].rest);
        let level = math::nearest_quarter_turn(turn) * turn.inverse();
        Mat4::new_translation(&pivot) * level.to_homogeneous() * Mat4::new_translation(&-pivot) * guess
    }
}

fn read_bones(graph: &Graph, nodes: &[Handle<Node>], index: &FxHashMap<Handle<Node>, usize>) -> Vec<Bone> {
    let mut bones: Vec<Bone> = Vec::with_capacity(nodes.len());
    for &handle in nodes {
        let node = &graph[handle];
        let parent = index.get(&node.parent()).copied();
        // The root of a model placed in another is wherever its user put it.
        let authored = origin::with(node, |_, graph, source| {
            (source != graph.get_root()).then(|| graph[source].local_transform().matrix())
        });
        let local = authored.flatten().unwrap_or_else(|| node.local_transform().matrix());
        let rest = parent.map_or_else(Mat4::identity, |parent| bones[parent].rest * local);
        let kind = if node.cast::<Mesh>().is_some() {
            BoneKind::Mesh
        } else if node.cast::<Pivot>().is_some() && parent.is_some() && authored != Some(None) {
            BoneKind::Joint
        } else {
            BoneKind::Other
        };
        let name = if parent.is_some() { names::without_count(node.name()).into() } else { String::new() };
        bones.push(Bone { name, kind, parent, rest, bind: rest, weight: 0.0, carries: false });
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
                Some(Joint { bone: stands_for(handle).unwrap_or(bone), inverse_bind, weight: 0.0 })
            };
            let mut joints: Vec<_> =
                surface.bones().iter().map(joint).collect::<Option<_>>().unwrap_or_default();
            let rigid = joints.is_empty();
            if rigid {
                let mut above = std::iter::successors(bones[mesh].parent, |&bone| bones[bone].parent);
                let bone = above.find(|&bone| bones[bone].kind == BoneKind::Joint).unwrap_or(0);
                joints.push(Joint {
                    bone,
                    inverse_bind: math::inverse(&bones[bone].rest) * bones[mesh].rest,
                    weight: 0.0,
                });
            } else {
                // Whatever a skin is bound to is a bone, even if it has a mesh of its own.
                joints
                    .iter()
                    .filter(|joint| joint.bone != 0)
                    .for_each(|joint| bones[joint.bone].kind = BoneKind::Joint);
            }
            skins.push(Skin { mesh, data: surface.data(), rigid, joints });
        }
    }
    skins
}
