//! The plan for putting one part on one host. Making it changes nothing, and it is shared by all
//! characters with the same two rigs.
//!
//! The "part" is a model that is worn or held, and the "host" is the character that wears it. A
//! "held" part is a rigid item on one bone, such as a sword or a hat. A rig's `bones` list has
//! every node of its model, meshes included, with the root at index 0. A "skin" is one surface of a
//! mesh. If it has no skin weights, its only joint is the bone that it hangs on. A bone's `weight`
//! is the sum of its skin weights.

use super::skinned_surface::SkinnedSurface;
use super::{
    align::{self, Placement},
    bones::{Joint, JointBinding, Rig, Skin},
    hanging,
    hold::{self, Held, Hold},
    matching::{BoneRename, Matching},
    names,
    role::Role,
};
use crate::{
    cache::Cache,
    math::{self, Mat4, Quat, Vec3},
    problem::{Problem, ProblemKind, listed},
};
use std::{
    cell::LazyCell,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

/// The choices that change how a part is put on a host.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct FitOptions {
    /// Pairs of bones that override the automatic matching.
    pub renames: Vec<BoneRename>,
    /// The names of the meshes to take. Empty takes all.
    pub meshes: Vec<String>,
    /// The name of an item of the model's first outfit, to take in place of `meshes`.
    pub own_item: String,
    /// The bone, by name or role, that holds a model with no skin.
    pub bone: String,
}

/// How one part is bound to one host's skeleton: which bone follows which, and the meshes with
/// inverse bind matrices for the host's bones.
#[non_exhaustive]
pub struct Fit {
    /// The rig of the part's model.
    pub part: Arc<Rig>,
    /// Which of the host's bones each of the part's is matched with. A rigid item has no matches.
    pub matching: Matching,
    /// The host's size divided by the part's.
    pub scale: f32,
    /// For each of the part's bones: the host's bone that moves it, matched or not.
    pub carriers: Vec<usize>,
    /// For each of the part's bones: from the part's model space to the host's.
    pub part_to_host_by_bone: Vec<Mat4>,
    /// For each of the part's bones: an id if it stays a bone on the host, as those of a skirt do,
    /// and otherwise 0.
    pub kept_bone_ids: Vec<u32>,
    /// The part's meshes that are taken.
    pub meshes: Vec<FittedMesh>,
    /// Whether it deforms. False for a held item, or if all of its meshes are rigid.
    pub is_skinned: bool,
    /// How it is held, if it is a rigid item on one bone.
    pub held: Option<Held>,
}

/// One mesh of a part, bound to the host's bones.
pub struct FittedMesh {
    /// The mesh's node, as an index into the part's bones.
    pub node: usize,
    /// Each surface's skinned geometry, and its joint bindings in the order of the part's skin.
    pub surfaces: Vec<SkinnedSurface>,
    /// Which of the mesh's surfaces each of those is.
    pub surface_indices: Vec<usize>,
}

impl FitOptions {
    /// The surfaces of a part that these options take. The error lists the choices.
    fn pick<'a>(&self, part: &'a Rig) -> Result<Vec<&'a Skin>, String> {
        if self.own_item.is_empty() {
            return pick(part, &self.meshes);
        }
        let outfit = part.first_outfit();
        let index = outfit.index_of(&self.own_item);
        let index = index.ok_or_else(|| outfit.missing_item_message(&self.own_item))?;
        Ok(outfit.items[index].skins(part).iter().collect())
    }
}

/// A part is refused if more than this fraction of its skin weight has no bone to follow.
const MAX_LOST_WEIGHT: f32 = 0.5;
/// The same limit between a humanoid and a four-legged animal. They share a few bone names, which
/// is enough for a hat but not for a coat.
const MAX_LOST_WEIGHT_ACROSS_SPECIES: f32 = 0.1;

/// The plans, by the ids of the host and the part, the key of the [`Hold`], and the options.
static FITS: Cache<([u64; 3], FitOptions), Fit> = Cache::sized("fits", Fit::bytes);

impl Fit {
    /// The plan for `part` on `host`, which is made once and then shared. `name` is what a problem
    /// calls the part.
    pub fn plan(
        host: &Rig,
        part: &Arc<Rig>,
        name: &str,
        options: &FitOptions,
    ) -> Result<Arc<Self>, Problem> {
        Self::plan_held(host, part, name, options, &Hold::default())
    }

    /// As [`Self::plan`], with the settings to use if the part is a rigid item.
    pub fn plan_held(
        host: &Rig,
        part: &Arc<Rig>,
        name: &str,
        options: &FitOptions,
        hold: &Hold,
    ) -> Result<Arc<Self>, Problem> {
        let key = ([host.id, part.id, hold.key()], options.clone());
        let fit = FITS.get(key, || Self::new(host, part, options, hold));
        fit.map_err(|(kind, message)| Problem::new(kind, name, message))
    }

    /// The plan for a part by itself, as it was made. Its skeleton serves as the host's.
    pub fn plan_without_host(
        part: &Arc<Rig>,
        name: &str,
        options: &FitOptions,
    ) -> Result<Self, Problem> {
        let skins = options
            .pick(part)
            .map_err(|reason| Problem::new(ProblemKind::BadSetting, name, reason))?;
        let unmoved = |host_bone| Placement {
            host_bone,
            rotation: Quat::identity(),
            part_to_host: Mat4::identity(),
        };
        let placements: Vec<_> = (0..part.bones.len()).map(unmoved).collect();
        let hangs = vec![false; part.bones.len()];
        Ok(Self::from_placements(
            part,
            part,
            &skins,
            &placements,
            &hangs,
        ))
    }

    /// Makes a plan: on one bone for a rigid item, and otherwise bone by bone.
    fn new(
        host: &Rig,
        part: &Arc<Rig>,
        options: &FitOptions,
        hold: &Hold,
    ) -> Result<Self, (ProblemKind, String)> {
        let skins = options
            .pick(part)
            .map_err(|reason| (ProblemKind::BadSetting, reason))?;
        let holding_bone = holding_bone(host, part, &skins, &options.bone).map_err(|reason| {
            let message = format!("the Bone of its slot is wrong: {reason}");
            (ProblemKind::BadSetting, message)
        })?;
        if let Some(host_bone) = holding_bone {
            let held = hold.place(host, host_bone, part, &skins);
            return Ok(Self::from_held(host, part, &skins, held));
        }

        let is_all_on_root = skins
            .iter()
            .all(|skin| skin.has_no_skin_weights && skin.joints[0].bone == 0);
        if is_all_on_root {
            let message = "it has no mesh that is on bones. Export it with its armature. \
                For a rigid thing, give its slot a Bone, or use a Bone Attachment.";
            return Err((ProblemKind::NoSkeleton, message.into()));
        }

        let matching = Matching::new(host, part, &options.renames)
            .map_err(|reason| (ProblemKind::BadSetting, reason))?;
        let alignment = align::align(host, part, &matching);
        let placements = place_all_bones(host, part, &skins, &alignment.bones)
            .map_err(|reason| (ProblemKind::BonesDoNotMatch, reason))?;
        let is_matched = |bone: usize| matching.bones[bone].is_some();
        let is_forced_to_hang = |_: usize| false;
        let body_part = |bone: usize| host.nearest_role(placements[bone].host_bone);
        let hangs = hanging::hanging(part, &skins, is_matched, is_forced_to_hang, body_part);
        let fit = Self::from_placements(host, part, &skins, &placements, &hangs);
        Ok(Self {
            matching,
            scale: alignment.scale,
            ..fit
        })
    }

    /// The plan for a rigid item: all of the part's bones go to the one that holds it.
    fn from_held(host: &Rig, part: &Arc<Rig>, skins: &[&Skin], held: Held) -> Self {
        let placement = Placement {
            host_bone: held.bone,
            rotation: math::rotation(&held.item_to_host),
            part_to_host: held.item_to_host,
        };
        let placements = vec![placement; part.bones.len()];
        // A weapon keeps the bones that bend it, so that its clips and its springs can move them.
        let has_own_bones = hold::item_bone(part, skins).is_none()
            && skins.iter().any(|skin| !skin.has_no_skin_weights);
        let hangs = hanging::hanging(part, skins, |_| false, |_| has_own_bones, |_| None);
        let hangs: Vec<bool> = hangs
            .into_iter()
            .map(|hangs| hangs && has_own_bones)
            .collect();
        let fit = Self::from_placements(host, part, skins, &placements, &hangs);
        Self {
            scale: math::scale(&placement.part_to_host),
            is_skinned: false,
            held: Some(held),
            ..fit
        }
    }

    /// Binds `skins` to the host, given a placement for each of the part's bones.
    ///
    /// `hangs` tells which of them are kept as bones. The result has no matches and a scale of 1,
    /// for the caller to replace.
    fn from_placements(
        host: &Rig,
        part: &Arc<Rig>,
        skins: &[&Skin],
        placements: &[Placement],
        hangs: &[bool],
    ) -> Self {
        let item_bones = kept_bone_ids(part, skins, hangs);

        let mut meshes: Vec<FittedMesh> = Vec::new();
        for skin in skins {
            let bindings = skin.joints.iter().map(|joint| {
                let placement = &placements[joint.bone];
                bind_to_host(host, part, joint, placement, item_bones[joint.bone])
            });
            let surface = SkinnedSurface {
                geometry: skin.skinned_geometry(),
                joint_bindings: bindings.collect(),
            };

            // The surfaces of one mesh follow each other.
            match meshes.last_mut() {
                Some(mesh) if mesh.node == skin.mesh_node => {
                    mesh.surfaces.push(surface);
                    mesh.surface_indices.push(skin.index_in_mesh);
                }
                _ => meshes.push(FittedMesh {
                    node: skin.mesh_node,
                    surfaces: vec![surface],
                    surface_indices: vec![skin.index_in_mesh],
                }),
            }
        }

        Self {
            part: part.clone(),
            matching: Matching {
                bones: vec![None; part.bones.len()],
            },
            scale: 1.0,
            carriers: placements
                .iter()
                .map(|placement| placement.host_bone)
                .collect(),
            part_to_host_by_bone: placements
                .iter()
                .map(|placement| placement.part_to_host)
                .collect(),
            kept_bone_ids: item_bones,
            meshes,
            is_skinned: skins.iter().any(|skin| !skin.has_no_skin_weights),
            held: None,
        }
    }

    /// The size of the geometry that the plan keeps loaded.
    fn bytes(&self) -> usize {
        self.meshes
            .iter()
            .flat_map(|mesh| &mesh.surfaces)
            .map(|surface| surface.geometry.bytes())
            .sum()
    }

    /// The surfaces of all its meshes, in their order.
    pub fn surfaces(&self) -> Vec<SkinnedSurface> {
        self.meshes
            .iter()
            .flat_map(|mesh| mesh.surfaces.clone())
            .collect()
    }

    /// The part's bones that move vertices but have no match. Each follows the host's bone that
    /// [`Self::carriers`] gives for it.
    pub fn unmatched_bones(&self) -> impl Iterator<Item = usize> {
        self.part.joints().filter(|&bone| {
            self.part.bones[bone].weight > 0.0 && self.matching.bones[bone].is_none()
        })
    }
}

/// Binds one joint of a part's skin to the host. The placement is baked into the inverse bind
/// matrix, so the vertices need not change.
fn bind_to_host(
    host: &Rig,
    part: &Rig,
    joint: &Joint,
    placement: &Placement,
    kept_bone_id: u32,
) -> JointBinding {
    let host_bone = placement.host_bone;
    let part_to_host_bone = math::inverse(&host.bones[host_bone].bind) * placement.part_to_host;
    let inverse_bind = part_to_host_bone * part.bones[joint.bone].bind * joint.inverse_bind;
    let is_used = joint.total_skin_weight > 0.0;
    JointBinding {
        host_bone,
        item_bone: if is_used { kept_bone_id } else { 0 },
        inverse_bind: is_used.then_some(inverse_bind),
    }
}

/// For each of the part's bones: an id if it hangs off the body and is kept, and otherwise 0.
///
/// The id is a hash of the part, its chosen meshes and the bone, so that the kept bones of
/// different items on one host can be told apart.
fn kept_bone_ids(part: &Rig, skins: &[&Skin], hangs: &[bool]) -> Vec<u32> {
    let meshes: Vec<usize> = skins.iter().map(|skin| skin.mesh_node).collect();
    let id = |bone: usize| {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((part.id, &meshes, bone));
        // An id is never 0, which means that the bone is not kept.
        (hash as u32).max(1)
    };
    (0..hangs.len())
        .map(|bone| if hangs[bone] { id(bone) } else { 0 })
        .collect()
}

/// The host's bone for an item that is one rigid thing, and `None` for any other item. It fails if
/// such an item has a `bone_name` that the host lacks.
fn holding_bone(
    host: &Rig,
    part: &Rig,
    skins: &[&Skin],
    bone_name: &str,
) -> Result<Option<usize>, String> {
    let is_rigid = !skins.is_empty() && skins.iter().all(|skin| skin.has_no_skin_weights);
    // The body part that all of the skins are on, in the character that they come from. A skin has
    // a `sole_bone` if one bone moves all of it, and `item_bone` is that of the first skin.
    let role_of = |skin: &Skin| part.nearest_role(skin.sole_bone()?);
    let source_role = hold::item_bone(part, skins)
        .and_then(|bone| part.nearest_role(bone))
        .filter(|&role| skins.iter().all(|skin| role_of(skin) == Some(role)));

    if bone_name.trim().is_empty() {
        // A rigid piece from a character's hand or head goes to the same on the host.
        let role = source_role.filter(|&role| is_rigid && (role == Role::Head || role.is_hand()));
        return Ok(role.and_then(|role| host.humanoid.bone(role)));
    }

    // Some files skin a weapon to the hand, so that counts as rigid too.
    // A gun may have bones of its own, none of which is a part of the body.
    let is_on_no_body_part = part.joints().all(|bone| part.humanoid.role(bone).is_none());
    let is_for_hand = || {
        let role = host
            .find(bone_name)
            .ok()
            .and_then(|bone| host.humanoid.role(bone));
        role.is_some_and(Role::is_hand)
    };
    if is_rigid || source_role.is_some_and(Role::is_hand) || (is_on_no_body_part && is_for_hand()) {
        Ok(Some(host.find(bone_name)?))
    } else {
        Ok(None)
    }
}

/// The surfaces of the meshes that `wanted` names, or all of the part's if it is empty. It fails
/// on a name that no mesh has, with a message that lists the choices.
pub fn pick<'a>(part: &'a Rig, wanted: &[String]) -> Result<Vec<&'a Skin>, String> {
    let is_named = |skin: &Skin, name: &String| {
        part.bones[skin.mesh_node].normalized_name
            == names::key(names::without_duplicate_suffix(name))
    };

    let unknown = wanted
        .iter()
        .find(|name| !part.skins.iter().any(|skin| is_named(skin, name)));
    if let Some(unknown) = unknown {
        let mut meshes: Vec<_> = part.meshes().map(|mesh| &part.bones[mesh].name).collect();
        // A long list is cut short, so put the names that contain the unknown one first.
        meshes.sort_by_key(|name| !name.to_lowercase().contains(&unknown.to_lowercase()));
        return Err(format!(
            "Meshes names \"{unknown}\", which is not in the model. Choose from {}.",
            listed(meshes)
        ));
    }

    Ok(part
        .skins
        .iter()
        .filter(|skin| wanted.is_empty() || wanted.iter().any(|name| is_named(skin, name)))
        .collect())
}

/// A placement for every bone of the part, given those of the `matched` ones.
///
/// An unmatched bone takes that of its nearest matched ancestor, or failing that of the nearest
/// matched bone. It fails if too much of the skin has no fitting bone to follow.
fn place_all_bones(
    host: &Rig,
    part: &Rig,
    skins: &[&Skin],
    matched: &[Option<Placement>],
) -> Result<Vec<Placement>, String> {
    // A root such as `Armature` does not move with the body, so no other bone may follow it.
    let body_placement = |bone: usize| {
        matched[bone].filter(|placement| !align::is_armature_root(host, placement.host_bone))
    };
    let inherited_placement =
        |bone: usize| matched[bone].or_else(|| part.above(bone).find_map(body_placement));

    let vertices = LazyCell::new(|| part.bind_vertices());
    let nearest_placement = |bone: usize| {
        // Go by the skin: Blender puts unweighted vertices on a `neutral_bone` down at the origin.
        let centre = if part.bones[bone].weight > 0.0 {
            skin_centre(&vertices[..], bone)
        } else {
            None
        };
        let position = centre.unwrap_or_else(|| part.bind_position(bone));
        let distance = |other: usize| (part.bind_position(other) - position).norm();
        let nearest = part
            .joints()
            .filter(|&other| body_placement(other).is_some())
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
            .or_else(|| matched.iter().position(Option::is_some))?;
        matched[nearest]
    };
    let placements: Option<Vec<Placement>> = (0..part.bones.len())
        .map(|bone| inherited_placement(bone).or_else(|| nearest_placement(bone)))
        .collect();

    let is_across_species = (part.humanoid.four_legged && host.humanoid.is_complete())
        || (part.humanoid.is_complete() && host.humanoid.four_legged);
    // A skirt can follow the hips, but a sleeve that follows the chest is wrong. So a bone is lost
    // if it is in an unmatched arm or leg. Across species, every unmatched bone is lost.
    // Only upper arms, forearms, thighs and shins have a `tip`: the role at their far end.
    let is_long_bone = |bone: usize| part.humanoid.role(bone).and_then(Role::tip).is_some();
    let is_in_lost_limb = |bone: usize| {
        part.bone_and_ancestors(bone)
            .take_while(|&bone| matched[bone].is_none())
            .any(|bone| is_across_species || is_long_bone(bone))
    };

    let used_joints = skins
        .iter()
        .flat_map(|skin| &skin.joints)
        .filter(|joint| joint.total_skin_weight > 0.0);
    let total_weight: f32 = used_joints
        .clone()
        .map(|joint| joint.total_skin_weight)
        .sum();
    let lost_joints: Vec<&Joint> = used_joints
        .filter(|joint| inherited_placement(joint.bone).is_none() || is_in_lost_limb(joint.bone))
        .collect();
    let lost_weight: f32 = lost_joints
        .iter()
        .map(|joint| joint.total_skin_weight)
        .sum();
    let lost_fraction = lost_weight / total_weight.max(1e-6);

    let max_lost_fraction = if is_across_species {
        MAX_LOST_WEIGHT_ACROSS_SPECIES
    } else {
        MAX_LOST_WEIGHT
    };
    match placements {
        Some(placements) if lost_fraction <= max_lost_fraction => Ok(placements),
        _ => Err(lost_bones_message(host, part, &lost_joints, lost_fraction)),
    }
}

/// The mean of the vertices that `bone` moves most. `None` if there are none.
fn skin_centre(vertices: &[(usize, Vec3)], bone: usize) -> Option<Vec3> {
    let positions: Vec<Vec3> = vertices
        .iter()
        .filter(|&&(strongest_bone, _)| strongest_bone == bone)
        .map(|&(_, position)| position)
        .collect();
    if positions.is_empty() {
        return None;
    }
    Some(positions.iter().sum::<Vec3>() / positions.len() as f32)
}

/// Says why a part is refused: which bones have no match, and what the host has instead.
fn lost_bones_message(
    host: &Rig,
    part: &Rig,
    lost_joints: &[&Joint],
    lost_fraction: f32,
) -> String {
    let describe = |bone: usize| {
        let name = &part.bones[bone].name;
        let namesakes = host
            .joints()
            .filter(|&other| host.bones[other].name == *name);
        match namesakes.count() {
            0 => format!("{name} (nearest: {})", listed(host.nearest_names(name, 1))),
            count => format!("{name} (the host has {count} of that name)"),
        }
    };
    let lost_bones = part
        .joints()
        .filter(|&bone| lost_joints.iter().any(|joint| joint.bone == bone))
        .map(describe);
    format!(
        "{:.0}% of it is on bones that have no match on the host: {}. \
         Use a part made for this rig, or pair the bones under Renames.",
        lost_fraction * 100.0,
        listed(lost_bones)
    )
}
