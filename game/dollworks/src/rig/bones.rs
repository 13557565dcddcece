//! A model's bones and skins as its file has them, whatever pose it is in now.
//!
//! "Model space" is that of the model's root node.

use super::{humanoid::Humanoid, names, role::Role};
use crate::{
    geometry::{self, Geometry, strongest_joint},
    math::{self, Mat4, Vec3},
    problem::listed,
};
use fyrox::scene::mesh::surface::SurfaceResource;
use std::sync::{Once, OnceLock};
use strum::IntoEnumIterator;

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
    /// The name in the form that all its spellings share.
    pub(crate) key: String,
    /// What its file says that it is, such as `leftUpperArm`.
    pub(super) declared: Option<String>,
}

/// One surface of a mesh. A rigid one counts as skinned to the bone that it hangs on.
pub(crate) struct Skin {
    pub mesh: usize,
    pub data: SurfaceResource,
    pub rigid: bool,
    pub joints: Vec<Joint>,
}

impl Skin {
    /// The bone that moves all of it, if one does.
    pub fn sole_bone(&self) -> Option<usize> {
        let mut used = self
            .joints
            .iter()
            .filter(|joint| self.rigid || joint.weight > 0.0);
        used.next()
            .filter(|_| used.next().is_none())
            .map(|joint| joint.bone)
    }

    /// Its geometry, on the bones of its own rig.
    pub fn bound(&self) -> (SurfaceResource, Vec<Anchor>) {
        let anchor = |joint: &Joint| Anchor {
            host_bone: joint.bone,
            own_bone: 0,
            inverse_bind: (joint.weight > 0.0).then_some(joint.inverse_bind),
        };
        (self.data.clone(), self.joints.iter().map(anchor).collect())
    }
}

/// What one of the part's bones becomes: a host bone, and the inverse bind matrix to use with it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Anchor {
    pub host_bone: usize,
    /// The id of a bone that the part keeps, or 0. That hangs under the host's, and at rest moves a vertex as it does.
    pub own_bone: u32,
    /// `None` if no vertex uses the bone.
    pub inverse_bind: Option<Mat4>,
}

impl Anchor {
    /// Takes a vertex into the host's model, in the bind pose. It is zero for a bone that no vertex uses.
    pub fn matrix(&self, host: &Rig) -> Mat4 {
        host.bones[self.host_bone].bind * self.inverse_bind.unwrap_or_default()
    }

    /// Whether the two move a vertex alike, rounding aside.
    pub fn is_like(&self, other: &Self) -> bool {
        /// As a share of the matrix's largest number.
        const ROUNDING: f32 = 5e-5;
        // On plain arrays, since a swap asks this for every bone, and nalgebra's `amax` is slow.
        let near = |(a, b): (Mat4, Mat4)| {
            let size = b
                .data
                .0
                .iter()
                .flat_map(|column| &column[..3])
                .fold(0.0, |most, x| x.abs().max(most));
            a.as_slice()
                .iter()
                .zip(b.as_slice())
                .all(|(a, b)| (a - b).abs() <= ROUNDING * size)
        };
        (self.host_bone, self.own_bone) == (other.host_bone, other.own_bone)
            && self.inverse_bind.zip(other.inverse_bind).is_none_or(near)
    }
}

#[derive(Clone)]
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
    pub(super) reach: OnceLock<(usize, f32)>,
    /// For the line that says which of a file's rigs this is.
    pub(super) reported: Once,
}

impl Rig {
    /// The same bones with other geometry. `id` must be of its own.
    pub(crate) fn with_skins(
        &self,
        id: u64,
        data: impl Fn(&SurfaceResource) -> SurfaceResource,
    ) -> Self {
        let skin = |skin: &Skin| Skin {
            data: data(&skin.data),
            joints: skin.joints.clone(),
            ..*skin
        };
        Self {
            bones: self.bones.clone(),
            humanoid: self.humanoid.clone(),
            skins: self.skins.iter().map(skin).collect(),
            id,
            reach: OnceLock::new(),
            reported: Once::new(),
        }
    }

    /// A bone, its parent, and so on.
    pub(crate) fn upwards(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::once(bone).chain(self.above(bone))
    }

    /// The role of a bone, or of the nearest above it that has one.
    pub(crate) fn role_over(&self, bone: usize) -> Option<Role> {
        self.upwards(bone).find_map(|bone| self.humanoid.role(bone))
    }

    /// The bones that can be found by name.
    pub fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.bones.len()).filter(|&bone| self.bones[bone].kind == BoneKind::Joint)
    }

    /// The nodes that draw something. One of them may be a joint too.
    pub(crate) fn meshes(&self) -> impl Iterator<Item = usize> {
        self.skins
            .chunk_by(|a, b| a.mesh == b.mesh)
            .map(|skins| skins[0].mesh)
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
        let mut found: Vec<_> = self
            .joints()
            .filter(|&bone| self.bones[bone].name == name)
            .collect();
        if found.is_empty() && !key.is_empty() {
            found.extend(self.joints().filter(|&bone| self.bones[bone].key == key));
        }
        // A spine of one bone stands in for the chest.
        let playing = |role| {
            self.humanoid.bone(role).or(self
                .humanoid
                .bone(Role::Spine)
                .filter(|_| role == Role::Chest))
        };
        if found.len() != 1
            && let Some(bone) = key.parse().ok().and_then(playing)
        {
            return Ok(bone);
        }
        match found[..] {
            [bone] => Ok(bone),
            [] => {
                let roles = Role::iter().filter(|&role| playing(role).is_some());
                let typed = roles.filter(|role| {
                    strsim::damerau_levenshtein(&key, &names::key(role.as_ref())) == 1
                });
                let role: String = typed
                    .take(1)
                    .map(|role| format!(" The nearest role is {role}."))
                    .collect();
                Err(format!(
                    "there is no bone \"{name}\". The nearest names are {}.{role}",
                    listed(self.nearest_names(name, 3))
                ))
            }
            _ => Err(format!(
                "{} bones are called \"{name}\". Rename one in the model.",
                found.len()
            )),
        }
    }

    pub(super) fn nearest_names(&self, name: &str, count: usize) -> Vec<&str> {
        let key = names::key(name);
        let mut all: Vec<_> = self
            .joints()
            .map(|bone| self.bones[bone].name.as_str())
            .collect();
        all.sort_by_cached_key(|name| {
            (-1000.0 * strsim::jaro_winkler(&key, &names::key(name))) as i32
        });
        all.truncate(count);
        all
    }

    /// The body's vertices in the bind pose, in model space, each with the bone that moves it most.
    /// Rigid pieces, which are mostly things held or worn, count only on the head or where there is no skin.
    pub fn bind_vertices(&self) -> Vec<(usize, Vec3)> {
        let skinned = self.skins.iter().any(|skin| !skin.rigid);
        let is_helmet =
            |skin: &Skin| skin.rigid && self.humanoid.bone(Role::Head) == Some(skin.joints[0].bone);
        self.vertices_of(
            self.skins
                .iter()
                .filter(|skin| skin.rigid != skinned || is_helmet(skin)),
        )
    }

    /// The same, with nothing that is held or worn.
    pub(super) fn bare_vertices(&self) -> Vec<(usize, Vec3)> {
        self.vertices_of(self.skins.iter().filter(|skin| !self.is_prop(skin)))
    }

    /// Whether a mesh is a rigid thing on a part of the body that has a skin of its own.
    pub(super) fn is_prop(&self, skin: &Skin) -> bool {
        let part = || {
            self.upwards(skin.joints[0].bone)
                .find(|&bone| self.humanoid.role(bone).is_some())
        };
        skin.rigid
            && self.skins.iter().any(|other| !other.rigid)
            && part().is_none_or(|bone| self.bones[bone].carries)
    }

    /// The names of the rigid things that a character has on the bone of a role.
    pub(crate) fn props_on(&self, role: Option<Role>) -> Vec<String> {
        let is_there = |skin: &&Skin| self.role_over(skin.joints[0].bone) == role;
        let props = self
            .skins
            .iter()
            .filter(|skin| self.is_prop(skin))
            .filter(is_there);
        props
            .map(|skin| self.bones[skin.mesh].name.clone())
            .collect()
    }

    /// For a mesh that one bone moves: the corners of its triangles in the bind pose, in model space.
    pub(super) fn bind_triangles(&self, skin: &Skin) -> Vec<[Vec3; 3]> {
        let joint = skin
            .joints
            .iter()
            .max_by(|a, b| a.weight.total_cmp(&b.weight));
        let matrix = joint.map_or_else(Mat4::identity, |joint| {
            self.bones[joint.bone].bind * joint.inverse_bind
        });
        let Geometry {
            vertices,
            triangles,
            ..
        } = Geometry::read(&skin.data);
        let corner = |index: u32| math::point(&matrix, vertices[index as usize].position);
        triangles
            .iter()
            .map(|triangle| triangle.map(corner))
            .collect()
    }

    fn vertices_of<'a>(&self, skins: impl Iterator<Item = &'a Skin>) -> Vec<(usize, Vec3)> {
        let mut vertices = Vec::new();
        for skin in skins {
            let palette: Vec<_> = skin
                .joints
                .iter()
                .map(|joint| self.bones[joint.bone].bind * joint.inverse_bind)
                .collect();
            for vertex in Geometry::read(&skin.data).vertices {
                let joint = strongest_joint(&vertex)
                    .filter(|_| !skin.rigid)
                    .unwrap_or(0);
                if let Some(matrix) = palette.get(joint) {
                    vertices.push((
                        skin.joints[joint].bone,
                        math::point(matrix, vertex.position),
                    ));
                }
            }
        }
        vertices
    }

    /// About where the skin of a bone and of those under it ends, for a bone with no joint at its far end.
    pub(crate) fn skin_end(&self, bone: usize) -> Option<Vec3> {
        let (start, vertices) = (self.bind_position(bone), self.bind_vertices());
        let own = vertices
            .iter()
            .filter(|(other, _)| *other == bone || self.is_under(*other, bone))
            .map(|held| held.1 - start);
        let along = math::direction(own.clone().sum())?;
        Some(start + along * own.map(|vertex| vertex.dot(&along)).fold(0.0, f32::max))
    }

    /// The names of a mesh's blend shapes.
    pub(crate) fn blend_shapes(&self, mesh: usize) -> Vec<String> {
        let names =
            |skin: &Skin| Some(geometry::shape_names(&skin.data)).filter(|names| !names.is_empty());
        // The see-through half of a mesh has the surfaces, but not the shapes.
        let is_half = self.bones[mesh].parent.is_some_and(|parent| {
            self.bones[parent].key == self.bones[mesh].key
                && self.bones[parent].kind == BoneKind::Mesh
        });
        self.skins
            .iter()
            .filter(|skin| skin.mesh == mesh && !is_half)
            .find_map(names)
            .unwrap_or_default()
    }

    /// A metre on a body of human size, in the model's units.
    pub(crate) fn size(&self) -> f32 {
        /// In metres.
        const HUMAN_REACH: f32 = 1.3;
        self.reach().1 / HUMAN_REACH
    }

    /// A bone in the middle of the body, and how far from it any pose can take a vertex.
    pub(crate) fn reach(&self) -> (usize, f32) {
        *self.reach.get_or_init(|| {
            let first = self.joints().find(|&bone| self.bones[bone].weight > 0.0);
            let centre = self.humanoid.bone(Role::Hips).or(first).unwrap_or(0);
            let mut path: Vec<f32> = Vec::new();
            for (index, bone) in self.bones.iter().enumerate() {
                let from = bone.parent.filter(|_| self.is_under(index, centre));
                let step =
                    (self.bind_position(index) - self.bind_position(from.unwrap_or(centre))).norm();
                path.push(from.map_or(0.0, |parent| path[parent]) + step);
            }
            let vertices = self.bind_vertices().into_iter();
            let to_skin = vertices
                .map(|(bone, vertex)| path[bone] + (vertex - self.bind_position(bone)).norm());
            let to_bones = self.joints().map(|bone| path[bone]);
            (centre, to_skin.chain(to_bones).fold(0.0, f32::max))
        })
    }
}
