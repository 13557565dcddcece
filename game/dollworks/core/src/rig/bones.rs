//! A model's bones and skins as its file has them, whatever pose it is in now.
//!
//! "Model space" is that of the model's root node. The "part" is a model that is worn or held, and
//! the "host" is the character that wears it. A "role" is the job of a bone in a humanoid, such as
//! `LeftHand`.

use super::{
    appearance::Appearance,
    bind_pose,
    constraint::{self, BoneConstraint, Constraint},
    first_outfit::{Correction, FirstOutfit},
    humanoid::{Humanoid, RoleBone},
    names,
    role::Role,
    skinned_surface::SkinnedSurface,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    mesh::{Geometry, SharedGeometry, influences, strongest_joint},
    problem::listed,
};
use std::{
    hash::{Hash, Hasher},
    sync::{Arc, Once, OnceLock},
};
use strum::IntoEnumIterator;

/// What kind of node a [`Bone`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BoneKind {
    /// A bone of the skeleton. Only these can be found by name.
    Joint,
    /// A node that draws something.
    Mesh,
    /// The model's root, an animation player, a light and so on.
    Other,
}

/// One node of a model, whether or not it is a joint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bone {
    /// The name in the file.
    pub name: String,
    /// Whether it is a joint, a mesh or something else.
    pub kind: BoneKind,
    /// The index of its parent in [`Rig::bones`]. `None` for the root.
    pub parent: Option<usize>,
    /// Where the file puts the node, in model space.
    pub rest: Mat4,
    /// Where it was when the skin was bound, in model space. Often the same as `rest`.
    pub bind: Mat4,
    /// The sum of its skin weights over all vertices. Rigid meshes count only in a model that has
    /// no skinned one.
    pub weight: f32,
    /// Whether it, or a bone under it, moves any vertex.
    pub carries: bool,
    /// The name in the form that all its spellings share. See [`names::key`].
    pub normalized_name: String,
    /// The humanoid role that its file gives it, such as `leftUpperArm`.
    pub role_declared_in_file: Option<String>,
    /// The sign of its node's scale along each axis. A mirrored limb starts with a -1.
    pub scale_signs: Vec3,
    /// How its file has it follow another bone, if it does.
    pub constraint: Option<Constraint>,
}

impl Bone {
    /// A node as its file has it. `declared` is the humanoid role that the file gives it.
    /// [`Rig::shared`] works out the other fields.
    pub fn new(
        name: String,
        kind: BoneKind,
        parent: Option<usize>,
        rest: Mat4,
        declared: Option<String>,
    ) -> Self {
        Self {
            name,
            kind,
            parent,
            rest,
            bind: rest,
            weight: 0.0,
            carries: false,
            normalized_name: String::new(),
            role_declared_in_file: declared,
            scale_signs: Vec3::repeat(1.0),
            constraint: None,
        }
    }
}

/// One surface of a mesh. A rigid one counts as skinned to the bone that it hangs on.
#[derive(Clone)]
pub struct Skin {
    /// The mesh's node, as an index into [`Rig::bones`].
    pub mesh_node: usize,
    /// Which of that mesh's surfaces it is.
    pub index_in_mesh: usize,
    /// The vertices and triangles.
    pub geometry: SharedGeometry,
    /// Whether the file gives it no skin weights. It then has exactly one joint.
    pub has_no_skin_weights: bool,
    /// One for each bone index that the vertices can use.
    pub joints: Vec<Joint>,
}

impl Skin {
    /// A skinned surface that is in none of the model's meshes. Its mesh node is the root.
    pub(crate) fn skinned(geometry: SharedGeometry, joints: Vec<Joint>) -> Self {
        let mut skin = Self {
            mesh_node: 0,
            index_in_mesh: 0,
            geometry,
            has_no_skin_weights: false,
            joints,
        };
        skin.sum_weights();
        skin
    }

    /// The bone that moves all of it, if one does.
    pub fn sole_bone(&self) -> Option<usize> {
        let mut used = self
            .joints
            .iter()
            .filter(|joint| self.has_no_skin_weights || joint.total_skin_weight > 0.0);
        let first = used.next()?;
        used.next().is_none().then_some(first.bone)
    }

    /// A copy with only the triangles for whose index `keep` is true.
    pub fn with_only(&self, keep: impl Fn(usize) -> bool) -> Self {
        let geometry = self.geometry.read();
        if (0..geometry.triangles.len()).all(&keep) {
            return self.clone();
        }
        let geometry = geometry.with_only(keep, self.geometry.shape_names().len());
        let mut skin = Self {
            geometry: self.geometry.store_alike(geometry),
            ..self.clone()
        };
        skin.sum_weights();
        skin
    }

    /// Its geometry with skin weights. Those of a rigid surface are all on its one joint.
    pub fn skinned_geometry(&self) -> SharedGeometry {
        if !self.has_no_skin_weights {
            return self.geometry.clone();
        }
        let mut geometry = self.geometry.read();
        for vertex in &mut geometry.vertices {
            vertex.bone_indices = [0; 4];
            vertex.bone_weights = [1.0, 0.0, 0.0, 0.0];
        }
        // `store_alike` puts the new geometry in the same kind of storage as the old.
        self.geometry.store_alike(geometry)
    }

    /// Sets [`Joint::total_skin_weight`] from the vertices.
    pub(super) fn sum_weights(&mut self) {
        let vertices = self.geometry.read().vertices;
        if self.has_no_skin_weights {
            self.joints[0].total_skin_weight = vertices.len() as f32;
            return;
        }
        for joint in &mut self.joints {
            joint.total_skin_weight = 0.0;
        }
        for (joint, weight) in vertices.iter().flat_map(influences) {
            if let Some(joint) = self.joints.get_mut(joint) {
                joint.total_skin_weight += weight;
            }
        }
    }

    /// Its geometry, bound to the bones of the rig that it belongs to.
    pub fn to_skinned_surface(&self) -> SkinnedSurface {
        let binding = |joint: &Joint| JointBinding {
            host_bone: joint.bone,
            item_bone: 0,
            inverse_bind: (joint.total_skin_weight > 0.0).then_some(joint.inverse_bind),
        };
        SkinnedSurface {
            geometry: self.geometry.clone(),
            joint_bindings: self.joints.iter().map(binding).collect(),
        }
    }
}

/// What one of the part's bones becomes: a host bone, and the inverse bind matrix to use with it.
#[derive(Clone, Copy, PartialEq)]
pub struct JointBinding {
    /// The host's bone that moves the vertices, as an index into its [`Rig::bones`].
    pub host_bone: usize,
    /// The id of a bone that the part keeps, such as one of a skirt, or 0 for none. A kept bone
    /// hangs under `host_bone`, and at rest moves a vertex just as that does.
    pub item_bone: u32,
    /// From the mesh's space to that of `host_bone`. `None` if no vertex uses the bone.
    pub inverse_bind: Option<Mat4>,
}

impl JointBinding {
    /// The transform from the mesh's space to the host's model space, in the bind pose. It is zero
    /// for a bone that no vertex uses.
    pub fn matrix(&self, host: &Rig) -> Mat4 {
        host.bones[self.host_bone].bind * self.inverse_bind.unwrap_or_default()
    }

    /// Whether the two move a vertex alike, rounding aside.
    pub fn approx_eq(&self, other: &Self) -> bool {
        self.host_bone == other.host_bone
            && self.item_bone == other.item_bone
            && self
                .inverse_bind
                .zip(other.inverse_bind)
                .is_none_or(|(a, b)| is_nearly_equal(&a, &b))
    }
}

/// Whether two affine transforms differ only by rounding.
///
/// It works on plain arrays, since swapping an item asks this for every bone, and nalgebra's `amax`
/// is slow.
fn is_nearly_equal(a: &Mat4, b: &Mat4) -> bool {
    /// The rounding error allowed, as a fraction of the largest element in the top three rows.
    const TOLERANCE: f32 = 5e-5;

    let columns: &[[f32; 4]; 4] = &b.data.0;
    let largest = columns
        .iter()
        .flat_map(|column| &column[..3])
        .fold(0.0_f32, |largest, element| element.abs().max(largest));
    a.as_slice()
        .iter()
        .zip(b.as_slice())
        .all(|(a, b)| (a - b).abs() <= TOLERANCE * largest)
}

/// One entry in the bone palette of a [`Skin`].
#[derive(Clone)]
pub struct Joint {
    /// The bone, as an index into [`Rig::bones`].
    pub bone: usize,
    /// From the mesh's space to the bone's, in the bind pose.
    pub inverse_bind: Mat4,
    /// The sum of its skin weights over the vertices of this one surface.
    pub total_skin_weight: f32,
}

/// The skeleton and the meshes of a model. All instances of the model share one.
pub struct Rig {
    /// All of its nodes. The root is the first, and parents come before their children.
    pub bones: Vec<Bone>,
    /// Which bones play which parts of a humanoid.
    pub humanoid: Humanoid,
    /// The surfaces of all its meshes. Those of one mesh follow each other.
    pub skins: Vec<Skin>,
    /// How each of `skins` looks in the file. It is empty unless the rig is a humanoid's.
    pub appearances: Arc<[Appearance]>,
    /// What a designer has said about the pieces of its first outfit.
    pub outfit_corrections: Vec<Correction>,
    /// The result of [`Rig::first_outfit()`], once it has been asked for.
    first_outfit: OnceLock<FirstOutfit>,
    /// The constraints of its bones, in the order in which to apply them.
    pub constraints: Vec<BoneConstraint>,
    /// The key for caches, which is equal for equal rigs.
    pub id: u64,
    /// The result of [`Rig::reach()`], once it has been asked for.
    pub reach: OnceLock<(usize, f32)>,
    /// Lets the log warn only once that this rig's file has other rigs, which go unused.
    pub reported: Once,
}

/// The rigs, by their ids.
static RIGS: Cache<u64, Rig> = Cache::sized("rigs", |rig| {
    let geometry_bytes: usize = rig.skins.iter().map(|skin| skin.geometry.bytes()).sum();
    size_of_val(&rig.bones[..]) + geometry_bytes
});

/// A name that does not lead to exactly one bone. Its text says what to try instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FindBoneError {
    /// No bone has the name, and no bone plays a role of that name.
    #[error("there is no bone \"{name}\". The nearest names are {}.{}", listed(nearest_names), nearest_role.map(|role| format!(" The nearest role is {role}.")).unwrap_or_default())]
    Missing {
        /// The name that was asked for.
        name: String,
        /// The rig's names that are most like it.
        nearest_names: Vec<String>,
        /// A role whose name is one typing mistake away.
        nearest_role: Option<Role>,
    },
    /// Several bones have the name.
    #[error("{count} bones are called \"{name}\". Rename one in the model.")]
    Ambiguous {
        /// The name that was asked for.
        name: String,
        /// How many bones have it.
        count: usize,
    },
}

/// Lets `?` pass it on where the error is a message, as in a pose edit.
impl From<FindBoneError> for String {
    fn from(error: FindBoneError) -> Self {
        error.to_string()
    }
}

/// A hash of what a rig is made from, which serves as [`Rig::id`].
fn rig_id(bones: &[Bone], skins: &[Skin], roles: &[RoleBone], corrections: &[Correction]) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    for bone in bones {
        let rest_bits = bone.rest.map(f32::to_bits);
        (
            &bone.name,
            &bone.role_declared_in_file,
            bone.kind,
            bone.parent,
            rest_bits,
            bone.scale_signs.map(f32::to_bits),
            &bone.constraint,
        )
            .hash(&mut hasher);
    }
    for skin in skins {
        (skin.mesh_node, skin.geometry.id(), skin.joints.len()).hash(&mut hasher);
        for joint in &skin.joints {
            joint.bone.hash(&mut hasher);
        }
    }
    (roles, corrections).hash(&mut hasher);
    hasher.finish()
}

impl Rig {
    /// The rig of these bones and skins, shared with every equal model.
    ///
    /// The first bone is the model's root. `roles` has the roles that are set by hand, and is
    /// `None` for a model that is not a character. It fails if one of them names no bone.
    /// `read_appearances` gives the [`Appearance`] of each skin, and is called only for a new humanoid.
    pub fn shared(
        mut bones: Vec<Bone>,
        mut skins: Vec<Skin>,
        roles: Option<&[RoleBone]>,
        outfit_corrections: &[Correction],
        read_appearances: impl FnOnce(&[Skin]) -> Vec<Appearance>,
    ) -> Result<Arc<Self>, String> {
        // A character of rigid pieces, such as a robot, has its mesh nodes for a skeleton.
        if roles.is_some() {
            bind_pose::promote_pieces_to_joints(&mut bones, &mut skins);
        }
        let roles = roles.unwrap_or_default();
        let id = rig_id(&bones, &skins, roles, outfit_corrections);

        RIGS.get(id, || {
            for bone in &mut bones {
                bone.normalized_name = names::key(&bone.name);
            }
            let mut rig = Self {
                bones,
                humanoid: Humanoid::default(),
                constraints: Vec::new(),
                skins,
                appearances: Arc::default(),
                outfit_corrections: outfit_corrections.into(),
                first_outfit: OnceLock::new(),
                id,
                reach: OnceLock::new(),
                reported: Once::new(),
            };
            bind_pose::sum_skin_weights(&mut rig);
            bind_pose::find_bind_pose(&mut rig);
            rig.humanoid = Humanoid::find(&rig, roles)?;
            rig.constraints = constraint::in_order(&rig);
            if rig.humanoid.is_complete() {
                rig.appearances = read_appearances(&rig.skins).into();
            }
            Ok(rig)
        })
    }

    /// The same bones with other surfaces, and no first outfit. No other rig may have the new `id`.
    pub fn with_skins(&self, id: u64, skins: Vec<Skin>) -> Self {
        Self {
            bones: self.bones.clone(),
            humanoid: self.humanoid.clone(),
            constraints: self.constraints.clone(),
            skins,
            appearances: self.appearances.clone(),
            outfit_corrections: Vec::new(),
            first_outfit: FirstOutfit::default().into(),
            id,
            reach: OnceLock::new(),
            reported: Once::new(),
        }
    }

    /// The hair, clothes and props that the model comes with. They are found on the first call.
    pub fn first_outfit(&self) -> &FirstOutfit {
        self.first_outfit.get_or_init(|| FirstOutfit::find(self))
    }

    /// A bone, its parent, and so on.
    pub fn bone_and_ancestors(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::once(bone).chain(self.above(bone))
    }

    /// The role of a bone, or of the nearest above it that has one.
    pub fn nearest_role(&self, bone: usize) -> Option<Role> {
        self.bone_and_ancestors(bone)
            .find_map(|bone| self.humanoid.role(bone))
    }

    /// The bones that can be found by name.
    pub fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.bones.len()).filter(|&bone| self.bones[bone].kind == BoneKind::Joint)
    }

    /// The nodes that draw something. One of them may be a joint too.
    pub fn meshes(&self) -> impl Iterator<Item = usize> {
        self.skins
            .chunk_by(|a, b| a.mesh_node == b.mesh_node)
            .map(|skins| skins[0].mesh_node)
    }

    /// The bone's parent, its parent's parent, and so on.
    pub fn above(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.bones[bone].parent, |&bone| self.bones[bone].parent)
    }

    /// Whether `ancestor` is above `bone`. No bone is under itself.
    pub fn is_under(&self, bone: usize, ancestor: usize) -> bool {
        self.above(bone).any(|above| above == ancestor)
    }

    /// The position of a bone in the bind pose, in model space.
    pub fn bind_position(&self, bone: usize) -> Vec3 {
        math::position(&self.bones[bone].bind)
    }

    /// A bone's rest transform in the space of its parent.
    pub fn local_rest(&self, bone: usize) -> Mat4 {
        let parent = self.bones[bone].parent.unwrap_or(0);
        math::inverse(&self.bones[parent].rest) * self.bones[bone].rest
    }

    /// The rotation that a bone's node must have, with its own scale, for the transform `local`.
    pub fn node_rotation(&self, bone: usize, local: &Mat4) -> Quat {
        math::rotation(&local.prepend_nonuniform_scaling(&self.bones[bone].scale_signs))
    }

    /// Whether it is a humanoid with a whole body's mesh, none of which its limbs move.
    pub fn lacks_skin_weights(&self) -> bool {
        /// A mesh that spans this much of the way from the feet to the head is a body, and no prop.
        const MIN_SPAN: f32 = 0.8;

        let limbs_move_skin = self
            .humanoid
            .roles
            .iter()
            .any(|(role, &bone)| role.is_long_bone() && self.bones[bone].carries);
        let [Some(head), Some(left_foot), Some(right_foot)] =
            [Role::Head, Role::LeftFoot, Role::RightFoot]
                .map(|role| Some(self.bind_position(self.humanoid.bone(role)?)))
        else {
            return false;
        };
        if limbs_move_skin || self.skins.is_empty() || !self.humanoid.is_complete() {
            return false;
        }

        let feet_to_head = head - left_foot.lerp(&right_foot, 0.5);
        let vertices = self.vertices_of(self.skins.iter());
        let heights = vertices
            .iter()
            .map(|(_, position)| position.dot(&feet_to_head) / feet_to_head.norm_squared());
        heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min) > MIN_SPAN
    }

    /// Finds a bone by its name, then by a looser spelling of it, then as a role such as
    /// `RightHand`. The error says what to try instead.
    pub fn find(&self, name: &str) -> Result<usize, FindBoneError> {
        let key = names::key(name);
        let name = name.trim();

        let mut found: Vec<_> = self
            .joints()
            .filter(|&bone| self.bones[bone].name == name)
            .collect();
        if found.is_empty() && !key.is_empty() {
            found.extend(
                self.joints()
                    .filter(|&bone| self.bones[bone].normalized_name == key),
            );
        }
        if found.len() != 1
            && let Ok(role) = key.parse::<Role>()
            && let Some(bone) = self.bone_for_role(role)
        {
            return Ok(bone);
        }

        match found[..] {
            [bone] => Ok(bone),
            [] => Err(self.missing_bone_error(name, &key)),
            _ => Err(FindBoneError::Ambiguous {
                name: name.into(),
                count: found.len(),
            }),
        }
    }

    /// The bone that plays a role. A spine of one bone stands in for the chest.
    fn bone_for_role(&self, role: Role) -> Option<usize> {
        match self.humanoid.bone(role) {
            None if role == Role::Chest => self.humanoid.bone(Role::Spine),
            bone => bone,
        }
    }

    /// The error for a name that no bone has, with suggestions. `key` is the name's key.
    fn missing_bone_error(&self, name: &str, key: &str) -> FindBoneError {
        const SUGGESTED_NAMES: usize = 3;

        let is_one_typo_away =
            |role: &Role| strsim::damerau_levenshtein(key, &names::key(role.as_ref())) == 1;
        FindBoneError::Missing {
            name: name.into(),
            nearest_names: self
                .nearest_names(name, SUGGESTED_NAMES)
                .into_iter()
                .map(String::from)
                .collect(),
            nearest_role: Role::iter()
                .filter(|&role| self.bone_for_role(role).is_some())
                .find(is_one_typo_away),
        }
    }

    /// The `count` names of joints that are most like `name`, the closest first.
    pub fn nearest_names(&self, name: &str, count: usize) -> Vec<&str> {
        let key = names::key(name);
        let mut joint_names: Vec<_> = self
            .joints()
            .map(|bone| self.bones[bone].name.as_str())
            .collect();
        // A sort key must be an integer, so the similarity is taken in thousandths.
        joint_names.sort_by_cached_key(|candidate| {
            (-1000.0 * strsim::jaro_winkler(&key, &names::key(candidate))) as i32
        });
        joint_names.truncate(count);
        joint_names
    }

    /// The body's vertices in the bind pose, in model space, each with the bone that moves it most.
    ///
    /// Rigid pieces, which are mostly things held or worn, count only on the head or in a model
    /// with no skinned mesh.
    pub fn bind_vertices(&self) -> Vec<(usize, Vec3)> {
        let has_skinned_mesh = self.skins.iter().any(|skin| !skin.has_no_skin_weights);
        let is_on_head = |skin: &Skin| self.humanoid.bone(Role::Head) == Some(skin.joints[0].bone);
        self.vertices_of(
            self.skins
                .iter()
                .filter(|skin| !skin.has_no_skin_weights || !has_skinned_mesh || is_on_head(skin)),
        )
    }

    /// As [`Self::bind_vertices`], for every surface that is not held or worn. See
    /// [`Self::is_prop`].
    pub fn bare_vertices(&self) -> Vec<(usize, Vec3)> {
        self.vertices_of(self.skins.iter().filter(|skin| !self.is_prop(skin)))
    }

    /// Whether a surface is a rigid thing that a skinned character holds or wears. One on a body
    /// part that has no skin, such as a rigid head, is that body part and so is no prop.
    pub fn is_prop(&self, skin: &Skin) -> bool {
        let body_part = || {
            self.bone_and_ancestors(skin.joints[0].bone)
                .find(|&bone| self.humanoid.role(bone).is_some())
        };
        skin.has_no_skin_weights
            && self.skins.iter().any(|other| !other.has_no_skin_weights)
            && body_part().is_none_or(|bone| self.bones[bone].carries)
    }

    /// The names of the props that a character has on the body part `role`, or on none.
    pub fn props_on(&self, role: Option<Role>) -> Vec<String> {
        self.skins
            .iter()
            .filter(|skin| self.is_prop(skin) && self.nearest_role(skin.joints[0].bone) == role)
            .map(|skin| self.bones[skin.mesh_node].name.clone())
            .collect()
    }

    /// The triangles of a surface that one bone moves, in the bind pose, in model space.
    pub fn bind_triangles(&self, skin: &Skin) -> Vec<[Vec3; 3]> {
        let heaviest_joint = skin
            .joints
            .iter()
            .max_by(|a, b| a.total_skin_weight.total_cmp(&b.total_skin_weight));
        let mesh_to_model = heaviest_joint.map_or_else(Mat4::identity, |joint| {
            self.bones[joint.bone].bind * joint.inverse_bind
        });

        let Geometry {
            vertices,
            triangles,
            ..
        } = skin.geometry.read();
        let corner = |index: u32| math::point(&mesh_to_model, vertices[index as usize].position);
        triangles
            .iter()
            .map(|triangle| triangle.map(corner))
            .collect()
    }

    /// The vertices of `skins` in the bind pose, in model space, each with its strongest bone.
    fn vertices_of<'a>(&self, skins: impl Iterator<Item = &'a Skin>) -> Vec<(usize, Vec3)> {
        let mut vertices = Vec::new();
        for skin in skins {
            let palette: Vec<_> = skin
                .joints
                .iter()
                .map(|joint| self.bones[joint.bone].bind * joint.inverse_bind)
                .collect();
            for vertex in skin.geometry.read().vertices {
                let joint = if skin.has_no_skin_weights {
                    0
                } else {
                    strongest_joint(&vertex).unwrap_or(0)
                };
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

    /// About where the skin of a bone and of those under it ends, in model space. It stands in for
    /// the tip of a bone that has no joint at its far end. `None` if the bone has no skin.
    pub fn skin_end(&self, bone: usize) -> Option<Vec3> {
        let start = self.bind_position(bone);
        let vertices = self.bind_vertices();
        let offsets = vertices
            .iter()
            .filter(|(other, _)| *other == bone || self.is_under(*other, bone))
            .map(|&(_, position)| position - start);

        let direction = math::direction(offsets.clone().sum())?;
        let length = offsets
            .map(|offset| offset.dot(&direction))
            .fold(0.0, f32::max);
        Some(start + direction * length)
    }

    /// The length of a humanoid's leg, as a fraction of the way from its ankle to its head's joint.
    pub fn leg_fraction(&self) -> Option<f32> {
        let [ankle, hip, head] = [Role::LeftFoot, Role::LeftThigh, Role::Head]
            .map(|role| Some(self.bind_position(self.humanoid.bone(role)?)));
        Some((hip? - ankle?).norm() / (head? - ankle?).norm())
    }

    /// The names of a mesh's blend shapes (morph targets).
    pub fn blend_shapes(&self, mesh: usize) -> Vec<String> {
        // The see-through surfaces of a mesh are in a child of it with the same name. That child
        // does not have the shapes.
        let is_transparent_half = self.bones[mesh].parent.is_some_and(|parent| {
            self.bones[parent].normalized_name == self.bones[mesh].normalized_name
                && self.bones[parent].kind == BoneKind::Mesh
        });
        if is_transparent_half {
            return Vec::new();
        }

        self.skins
            .iter()
            .filter(|skin| skin.mesh_node == mesh)
            .map(|skin| skin.geometry.shape_names())
            .find(|shape_names| !shape_names.is_empty())
            .unwrap_or_default()
    }

    /// Whether its file gives the blend shape of this name a weight.
    pub fn has_default_shape(&self, name: &str) -> bool {
        let mut shapes = self
            .appearances
            .iter()
            .flat_map(|appearance| &appearance.default_shapes);
        shapes.any(|shape| names::key(&shape.name) == names::key(name))
    }

    /// The length, in the model's units, that is to this body what a metre is to a human's.
    pub fn body_metre_in_model_units(&self) -> f32 {
        /// The [`Rig::reach()`] of a human, in metres.
        const HUMAN_REACH: f32 = 1.3;

        let (_, radius) = self.reach();
        radius / HUMAN_REACH
    }

    /// A sphere that holds the body in any pose: the bone at its centre, and its radius in the
    /// model's units.
    pub fn reach(&self) -> (usize, f32) {
        *self.reach.get_or_init(|| self.measure_reach())
    }

    /// Finds the longest path from the hips along the bones to a vertex or a joint. No pose can
    /// take a point further than the length of its path.
    fn measure_reach(&self) -> (usize, f32) {
        let first_weighted = self.joints().find(|&bone| self.bones[bone].weight > 0.0);
        let centre = self
            .humanoid
            .bone(Role::Hips)
            .or(first_weighted)
            .unwrap_or(0);

        // A bone that is not under the centre is measured in a straight line.
        let mut path_lengths: Vec<f32> = Vec::new();
        for (index, bone) in self.bones.iter().enumerate() {
            let parent = bone.parent.filter(|_| self.is_under(index, centre));
            let step_start = self.bind_position(parent.unwrap_or(centre));
            let step_length = (self.bind_position(index) - step_start).norm();
            let length_so_far = parent.map_or(0.0, |parent| path_lengths[parent]);
            path_lengths.push(length_so_far + step_length);
        }

        let to_vertices = self
            .bind_vertices()
            .into_iter()
            .map(|(bone, vertex)| path_lengths[bone] + (vertex - self.bind_position(bone)).norm());
        let to_joints = self.joints().map(|bone| path_lengths[bone]);
        (centre, to_vertices.chain(to_joints).fold(0.0, f32::max))
    }
}
