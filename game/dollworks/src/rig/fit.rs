//! The plan for putting one part on one host. Making it changes nothing, and it is shared by all
//! characters with the same two rigs.

use super::{
    align::{self, Placement},
    bones::{Anchor, Rig, Skin},
    hold::{self, Held, Hold},
    matching::{BoneRename, Matching},
    names,
    role::Role,
};
use crate::{
    cache::Cache,
    geometry::Geometry,
    math::{self, Mat4, Vec3},
    problem::{Problem, ProblemKind, listed},
};
use fyrox::scene::mesh::surface::SurfaceResource;
use std::{
    cell::LazyCell,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FitOptions {
    /// These override the automatic matching.
    pub renames: Vec<BoneRename>,
    /// The names of the meshes to take. Empty takes all.
    pub meshes: Vec<String>,
    /// The bone, by name or role, that holds a model with no skin.
    pub bone: String,
}

#[non_exhaustive]
pub struct Fit {
    pub part: Arc<Rig>,
    pub matching: Matching,
    /// The host's size divided by the part's.
    pub scale: f32,
    /// For each of the part's bones: the host's bone that moves it, matched or not.
    pub carriers: Vec<usize>,
    /// For each of the part's bones: from the part's model space to the host's.
    pub(crate) placements: Vec<Mat4>,
    /// For each of the part's bones: an id if it is kept, as those of a skirt are, and otherwise 0.
    pub(crate) own_bones: Vec<u32>,
    pub(crate) meshes: Vec<FittedMesh>,
    /// False if all of its meshes are rigid.
    pub(crate) is_skinned: bool,
    /// For a rigid item on one bone.
    pub(crate) held: Option<Held>,
}

pub(crate) struct FittedMesh {
    /// An index into the part's bones.
    pub node: usize,
    /// Each surface's skinned geometry, and its anchors in the part's own bone order.
    pub surfaces: Vec<(SurfaceResource, Vec<Anchor>)>,
}

/// A part is refused if more than this share of its skin has no bone of the host to follow.
const MAX_LOST: f32 = 0.5;
/// A horse and a humanoid share a few names, which is enough for a hat but not for a coat.
const MAX_LOST_ACROSS_SPECIES: f32 = 0.1;

pub(super) static FITS: Cache<([u64; 3], FitOptions), Fit> = Cache::new();

impl Fit {
    /// `name` is what a problem calls the part.
    pub fn plan(
        host: &Rig,
        part: &Arc<Rig>,
        name: &str,
        options: &FitOptions,
    ) -> Result<Arc<Self>, Problem> {
        Self::plan_held(host, part, name, options, &Hold::default())
    }

    pub(crate) fn plan_held(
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

    /// A part by itself, as it was made. It is its own host.
    pub(crate) fn alone(part: &Arc<Rig>, name: &str, meshes: &[String]) -> Result<Self, Problem> {
        let skins =
            pick(part, meshes).map_err(|why| Problem::new(ProblemKind::BadSetting, name, why))?;
        let unmoved = |host_bone| Placement {
            host_bone,
            rotation: Default::default(),
            part_to_host: Mat4::identity(),
        };
        let placements: Vec<_> = (0..part.bones.len()).map(unmoved).collect();
        Ok(Self::placed(part, part, &skins, &placements, None))
    }

    fn new(
        host: &Rig,
        part: &Arc<Rig>,
        options: &FitOptions,
        hold: &Hold,
    ) -> Result<Self, (ProblemKind, String)> {
        let skins =
            pick(part, &options.meshes).map_err(|message| (ProblemKind::BadSetting, message))?;
        let bone = holding_bone(host, part, &skins, &options.bone, hold).map_err(|why| {
            (
                ProblemKind::BadSetting,
                format!("the Bone of its slot is wrong: {why}"),
            )
        })?;
        if let Some(host_bone) = bone {
            let held = hold.place(host, host_bone, part, &skins);
            let (rotation, part_to_host) = (math::rotation(&held.placement), held.placement);
            let placements = vec![
                Placement {
                    host_bone,
                    rotation,
                    part_to_host
                };
                part.bones.len()
            ];
            let fit = Self::placed(host, part, &skins, &placements, None);
            Ok(Self {
                scale: math::scale(&part_to_host),
                is_skinned: false,
                held: Some(held),
                ..fit
            })
        } else if skins
            .iter()
            .all(|skin| skin.rigid && skin.joints[0].bone == 0)
        {
            let message = "it has no mesh that is on bones. Export it with its armature. For a rigid thing, give its slot a Bone, or use a Bone Attachment. If a new export has renamed the meshes of a prefab, make the prefab again.";
            Err((ProblemKind::NoSkeleton, message.into()))
        } else {
            let matching = Matching::new(host, part, &options.renames)
                .map_err(|why| (ProblemKind::BadSetting, why))?;
            let alignment = align::align(host, part, &matching);
            let placements = place_all(host, part, &skins, &alignment.bones)
                .map_err(|why| (ProblemKind::BonesDoNotMatch, why))?;
            let fit = Self::placed(host, part, &skins, &placements, Some(&matching));
            Ok(Self {
                matching,
                scale: alignment.scale,
                ..fit
            })
        }
    }

    fn placed(
        host: &Rig,
        part: &Arc<Rig>,
        skins: &[&Skin],
        placements: &[Placement],
        matching: Option<&Matching>,
    ) -> Self {
        let own_bones = matching.map_or_else(
            || vec![0; part.bones.len()],
            |matching| own_bones(host, part, skins, placements, matching),
        );
        let (mut meshes, is_skinned) = (
            Vec::<FittedMesh>::new(),
            skins.iter().any(|skin| !skin.rigid),
        );
        for skin in skins {
            let anchors = skin.joints.iter().map(|joint| {
                let Placement {
                    host_bone,
                    part_to_host,
                    ..
                } = placements[joint.bone];
                let to_host_bone = math::inverse(&host.bones[host_bone].bind) * part_to_host;
                let inverse_bind = to_host_bone * part.bones[joint.bone].bind * joint.inverse_bind;
                let inverse_bind = (joint.weight > 0.0).then_some(inverse_bind);
                Anchor {
                    host_bone,
                    own_bone: inverse_bind.map_or(0, |_| own_bones[joint.bone]),
                    inverse_bind,
                }
            });
            let data = if skin.rigid {
                on_one_bone(&skin.data)
            } else {
                skin.data.clone()
            };
            let surface = (data, anchors.collect());
            match meshes.last_mut() {
                Some(mesh) if mesh.node == skin.mesh => mesh.surfaces.push(surface),
                _ => meshes.push(FittedMesh {
                    node: skin.mesh,
                    surfaces: vec![surface],
                }),
            }
        }
        let carriers = placements
            .iter()
            .map(|placement| placement.host_bone)
            .collect();
        let placements = placements
            .iter()
            .map(|placement| placement.part_to_host)
            .collect();
        let matching = Matching {
            bones: vec![None; part.bones.len()],
        };
        Self {
            part: part.clone(),
            matching,
            scale: 1.0,
            carriers,
            placements,
            own_bones,
            meshes,
            is_skinned,
            held: None,
        }
    }

    /// The surfaces of all its meshes, in their order.
    pub(crate) fn surfaces(&self) -> Vec<(SurfaceResource, Vec<Anchor>)> {
        self.meshes
            .iter()
            .flat_map(|mesh| mesh.surfaces.clone())
            .collect()
    }

    /// The bones that move vertices but have no match, and so ride on another or hang from it.
    pub fn riders(&self) -> impl Iterator<Item = usize> {
        self.part.joints().filter(|&bone| {
            self.part.bones[bone].weight > 0.0 && self.matching.bones[bone].is_none()
        })
    }
}

/// For each of the part's bones: an id if it hangs off the body and is kept, and otherwise 0.
fn own_bones(
    host: &Rig,
    part: &Rig,
    skins: &[&Skin],
    placements: &[Placement],
    matching: &Matching,
) -> Vec<u32> {
    let is_matched = |bone: usize| matching.bones[bone].is_some();
    let hangs = part.hanging(
        skins,
        is_matched,
        |_| false,
        |bone| host.role_over(placements[bone].host_bone),
    );
    let meshes: Vec<_> = skins.iter().map(|skin| skin.mesh).collect();
    let id = |bone: usize| {
        (BuildHasherDefault::<DefaultHasher>::new().hash_one((part.id, &meshes, bone)) as u32)
            .max(1)
    };
    (0..hangs.len())
        .map(|bone| if hangs[bone] { id(bone) } else { 0 })
        .collect()
}

/// The host's bone for an item that is one rigid thing. `None` for any other item.
fn holding_bone(
    host: &Rig,
    part: &Rig,
    skins: &[&Skin],
    named: &str,
    hold: &Hold,
) -> Result<Option<usize>, String> {
    let role_of = |skin: &Skin| part.role_over(skin.sole_bone()?);
    let role = hold::own_bone(part, skins).and_then(|bone| part.role_over(bone));
    let role =
        role.filter(|&role| hold.is_seated && skins.iter().all(|skin| role_of(skin) == Some(role)));
    let is_rigid = !skins.is_empty() && skins.iter().all(|skin| skin.rigid);
    if named.trim().is_empty() {
        // A piece of a character knows its own hand or head.
        let role = role.filter(|&role| is_rigid && (role == Role::Head || role.is_hand()));
        Ok(role.and_then(|role| host.humanoid.bone(role)))
    } else {
        // Some files skin a weapon to the hand.
        (is_rigid || role.is_some_and(Role::is_hand))
            .then(|| host.find(named))
            .transpose()
    }
}

fn on_one_bone(data: &SurfaceResource) -> SurfaceResource {
    let mut geometry = Geometry::read(data);
    for vertex in &mut geometry.vertices {
        (vertex.bone_indices, vertex.bone_weights) = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
    }
    geometry.into_data()
}

pub(crate) fn pick<'a>(part: &'a Rig, wanted: &[String]) -> Result<Vec<&'a Skin>, String> {
    let is_named = |skin: &Skin, name: &String| {
        part.bones[skin.mesh].key == names::key(names::without_count(name))
    };
    if let Some(unknown) = wanted
        .iter()
        .find(|name| !part.skins.iter().any(|skin| is_named(skin, name)))
    {
        let mut meshes: Vec<_> = part.meshes().map(|mesh| &part.bones[mesh].name).collect();
        // Only the first are listed.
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

/// An unmatched bone rides on its nearest matched ancestor, or failing that on the nearest matched bone.
fn place_all(
    host: &Rig,
    part: &Rig,
    skins: &[&Skin],
    matched: &[Option<Placement>],
) -> Result<Vec<Placement>, String> {
    let solid =
        |bone: usize| matched[bone].filter(|placement| !align::is_stem(host, placement.host_bone));
    let carried = |bone: usize| matched[bone].or_else(|| part.above(bone).find_map(solid));
    let vertices = LazyCell::new(|| part.bind_vertices());
    let nearest = |bone: usize| {
        // Go by the skin: Blender hangs unweighted vertices on a `neutral_bone` down at the origin.
        let skin = if part.bones[bone].weight > 0.0 {
            &vertices[..]
        } else {
            &[]
        };
        let skin: Vec<_> = skin
            .iter()
            .filter(|held| held.0 == bone)
            .map(|held| held.1)
            .collect();
        let place = if skin.is_empty() {
            part.bind_position(bone)
        } else {
            skin.iter().sum::<Vec3>() / skin.len() as f32
        };
        let distance = |&other: &usize| (part.bind_position(other) - place).norm();
        let others = part.joints().filter(|&other| solid(other).is_some());
        matched[others
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .or_else(|| matched.iter().position(Option::is_some))?]
    };
    // A skirt can ride on the hips, but a sleeve that rides on the chest is wrong.
    let (ours, theirs) = (&part.humanoid, &host.humanoid);
    let other_species =
        ours.four_legged && theirs.is_complete() || ours.is_complete() && theirs.four_legged;
    let in_lost_limb = |bone: usize| {
        let mut unmatched = part
            .upwards(bone)
            .take_while(|&bone| matched[bone].is_none());
        unmatched
            .any(|bone| other_species || ours.role(bone).is_some_and(|role| role.tip().is_some()))
    };
    let joints = skins
        .iter()
        .flat_map(|skin| &skin.joints)
        .filter(|joint| joint.weight > 0.0);
    let total: f32 = joints.clone().map(|joint| joint.weight).sum();
    let lost: Vec<_> = joints
        .filter(|joint| carried(joint.bone).is_none() || in_lost_limb(joint.bone))
        .collect();
    let lost_share = lost.iter().map(|joint| joint.weight).sum::<f32>() / total.max(1e-6);

    let placements = (0..part.bones.len()).map(|bone| carried(bone).or_else(|| nearest(bone)));
    let most = if other_species {
        MAX_LOST_ACROSS_SPECIES
    } else {
        MAX_LOST
    };
    placements.collect::<Option<_>>().filter(|_| lost_share <= most).ok_or_else(|| {
        let bones = part.joints().filter(|&bone| lost.iter().any(|joint| joint.bone == bone)).map(|bone| {
            let name = &part.bones[bone].name;
            match host.joints().filter(|&other| host.bones[other].name == *name).count() {
                0 => format!("{name} (nearest: {})", listed(host.nearest_names(name, 1))),
                count => format!("{name} (the host has {count} of that name)"),
            }
        });
        format!(
            "{:.0}% of it is on bones that have no match on the host: {}. Use a part made for this rig, or pair the bones under Renames.",
            lost_share * 100.0,
            listed(bones)
        )
    })
}
