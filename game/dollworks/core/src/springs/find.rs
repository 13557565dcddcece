//! Measures the hanging bones of a model, and chooses how each chain swings.
//!
//! The caller says which bones hang. [`find_chains`] does the rest, alike for a body and an item.
//!
//! The *host* is the body that the chains hang from, and a chain's *carrier* is the host's bone
//! that it hangs from. A bone's *head* is its pivot, and its *tail* is its far end. A *human metre*
//! is the length on this body that matches one metre on a body of human size. A *tuning* is the
//! solver's numbers for one bone, and a *hint* is the kind of hanging thing that a bone's name
//! mentions.

use super::{
    chains::{ChainBone, Chains, Span, VrmCollider, VrmJointOptions, human_metre},
    settings::{SpringPreset, Tuning},
    sheets,
    vrm::Vrm,
};
use crate::{
    animation::LocalPose,
    math::{self, Mat4, Vec3},
    mesh::influences,
    rig::{
        Bone, Rig, Role, Skin,
        hanging::{self, Hint},
    },
};

/// A chain that is more bones deep than this does not swing.
const MAX_CHAIN_BONES: usize = 32;

/// If a model has more hanging bones than this, none of them swings.
const MAX_MODEL_BONES: usize = 1000;

/// A shorter bone has no usable direction, and cannot swing. In human metres.
const MIN_BONE_LENGTH: f32 = 1e-3;

/// A shorter chain swings only if the settings ask for it. In human metres.
const MIN_CHAIN_LENGTH: f32 = 0.06;

/// A bone with this many hanging children only holds chains, and would swing them all as one.
const HUB_BRANCHES: usize = 3;

/// A vertex counts as part of a bone's skin if the bone's weight on it is over this.
const MIN_SKIN_WEIGHT: f32 = 0.2;

/// A chain hangs straight down, as cloth does, if it drops by over this fraction of its length.
const STRAIGHT_DROP_FRACTION: f32 = 0.85;

/// The body or item whose chains are to be found.
pub struct Model<'a> {
    /// The model's bones. For a body this is the host's rig.
    pub rig: &'a Rig,
    /// The name by which a problem refers to the model.
    pub subject: &'a str,
    /// The surfaces of the model that are in use.
    pub skins: &'a [&'a Skin],
    /// For each bone: 0 unless it hangs, and then an id that outlasts a change of other clothes.
    pub ids: &'a [u32],
    /// Gives the transform at which a bone rests, in the model's space.
    pub rest_transform: fn(&Bone) -> Mat4,
    /// Gives where one of the model's bones is on the host.
    pub attach: &'a dyn Fn(usize) -> Attachment,
    /// The host's size divided by the model's.
    pub scale: f32,
    /// The springs that the model's VRM file declares, if it has any.
    pub vrm: Option<Vrm>,
    /// Whether it is held in a hand. The bones of a weapon swing only if its settings ask for that.
    pub is_held: bool,
}

impl Model<'_> {
    /// The transform at which a bone rests, in the space of its parent.
    fn local_rest(&self, bone: &Bone) -> Mat4 {
        let parent = &self.rig.bones[bone.parent.unwrap_or(0)];
        math::inverse(&(self.rest_transform)(parent)) * (self.rest_transform)(bone)
    }
}

/// Where one of a model's bones is on the host.
pub struct Attachment {
    /// The host's bone that the model's bone is on, or hangs from.
    pub host_bone: usize,
    /// The transform from the space of the model's bone to that of `host_bone`.
    pub to_host_bone: Mat4,
}

/// What the model's skin says about its hanging bones. Indices are those of [`Chains::bones`].
struct SkinSurvey {
    /// For each bone: the vertices that it moves, in the bone's space.
    vertices: Vec<Vec<Vec3>>,
    /// The pairs of bones that move the same triangle, each with its lower index first.
    joined: Vec<[usize; 2]>,
}

/// Builds the chains of a model on a host, with the tuning that they have before any settings.
pub fn find_chains(host: &Rig, model: Model) -> Chains {
    let mut chains = Chains {
        name_in_problems: model.subject.into(),
        ..Chains::default()
    };
    let chain_indices = add_bones(&mut chains, &model);
    if let Some(vrm) = &model.vrm {
        for reason in &vrm.faults {
            chains.report(reason);
        }
    }
    if chains.is_empty() {
        return chains;
    }

    let survey = survey_skin(&model, &chain_indices, chains.bones.len());
    measure_bones(&mut chains, &model, &survey);
    enforce_limits(host, &mut chains);
    sheets::link(host, &mut chains, &survey.joined);
    let swings_unasked = model.vrm.is_none() && !model.is_held;
    choose_presets(host, &mut chains, swings_unasked);
    if let Some(vrm) = &model.vrm {
        apply_vrm(&mut chains, vrm, &model, &chain_indices);
    }
    chains
}

/// Adds each hanging bone to `chains`, with its rest pose but as yet no tail or tuning.
///
/// Returns, for each bone of the model, its index in [`Chains::bones`] if it hangs.
fn add_bones(chains: &mut Chains, model: &Model) -> Vec<Option<usize>> {
    let mut chain_indices: Vec<Option<usize>> = vec![None; model.ids.len()];
    for (source, bone) in model.rig.bones.iter().enumerate() {
        let id = model.ids[source];
        if id == 0 {
            continue;
        }

        let parent = bone.parent.and_then(|parent| chain_indices[parent]);
        let source_rest = LocalPose::from_matrix(&model.local_rest(bone));
        let (carrier, rest) = match parent {
            Some(parent) => (chains.bones[parent].carrier_host_bone, source_rest),
            None => {
                let attachment = (model.attach)(source);
                (
                    attachment.host_bone,
                    LocalPose::from_matrix(&attachment.to_host_bone),
                )
            }
        };

        chain_indices[source] = Some(chains.bones.len());
        chains.bones.push(ChainBone {
            id,
            source_bone_index: source,
            name: bone.name.clone(),
            parent,
            carrier_host_bone: carrier,
            rest,
            source_rest,
            local_tail: Vec3::zeros(),
            can_swing: false,
            natural_preset: SpringPreset::Cloth,
            chain_length: 0.0,
            tuning: None,
            vrm_options: None,
        });
    }
    chain_indices
}

/// Finds the vertices that each hanging bone moves, and the bones that share a triangle.
fn survey_skin(model: &Model, chain_indices: &[Option<usize>], bone_count: usize) -> SkinSurvey {
    let mut survey = SkinSurvey {
        vertices: vec![Vec::new(); bone_count],
        joined: Vec::new(),
    };
    for skin in model.skins {
        if skin
            .joints
            .iter()
            .any(|joint| chain_indices[joint.bone].is_some())
        {
            survey.add(skin, chain_indices);
        }
    }
    survey.joined.sort();
    survey.joined.dedup();
    survey
}

impl SkinSurvey {
    /// Adds the vertices and triangles of one surface.
    fn add(&mut self, skin: &Skin, chain_indices: &[Option<usize>]) {
        let geometry = skin.geometry.read();

        let mut bones_by_vertex: Vec<Vec<usize>> = Vec::with_capacity(geometry.vertices.len());
        for vertex in &geometry.vertices {
            // A rigid surface has no skin weights, and follows its only joint wholly.
            let weights: Vec<(usize, f32)> = if skin.has_no_skin_weights {
                vec![(0, 1.0)]
            } else {
                influences(vertex).collect()
            };
            let mut bones = Vec::new();
            for (joint_index, weight) in weights {
                if weight > MIN_SKIN_WEIGHT
                    && let Some(joint) = skin.joints.get(joint_index)
                    && let Some(bone) = chain_indices[joint.bone]
                {
                    self.vertices[bone].push(math::point(&joint.inverse_bind, vertex.position));
                    bones.push(bone);
                }
            }
            bones_by_vertex.push(bones);
        }

        for triangle in &geometry.triangles {
            let bones = triangle
                .iter()
                .flat_map(|&corner| &bones_by_vertex[corner as usize]);
            for &first in bones.clone() {
                for &second in bones.clone() {
                    if first < second {
                        self.joined.push([first, second]);
                    }
                }
            }
        }
    }
}

/// Sets each bone's `local_tail`, and whether its position in its chain lets it swing.
fn measure_bones(chains: &mut Chains, model: &Model, survey: &SkinSurvey) {
    let rig = model.rig;
    for (index, vertices) in survey.vertices.iter().enumerate() {
        let source = chains.bones[index].source_bone_index;
        let children: Vec<usize> = rig
            .joints()
            .filter(|&child| rig.bones[child].parent == Some(source))
            .collect();
        let branches: Vec<usize> = children
            .iter()
            .copied()
            .filter(|&child| model.ids[child] != 0)
            .collect();
        let vrm_joint = model
            .vrm
            .as_ref()
            .and_then(|vrm| vrm.joints.iter().find(|joint| joint.bone == source));

        // A child that does not hang, such as an exporter's leaf bone, still marks the bone's end.
        let tail = match vrm_joint {
            Some(joint) => joint.tail,
            None if !branches.is_empty() => mean_local_position(model, &branches),
            None if !children.is_empty() => mean_local_position(model, &children),
            None => skin_end(vertices),
        };

        let is_hub = branches.len() >= HUB_BRANCHES;
        let parent_can_swing = chains.bones[index]
            .parent
            .is_some_and(|parent| chains.bones[parent].can_swing);
        let bone = &mut chains.bones[index];
        bone.local_tail = tail;
        bone.can_swing =
            vrm_joint.is_some() || (!is_hub && (parent_can_swing || !vertices.is_empty()));
    }
}

/// The mean position of some children of one bone, in that bone's space.
fn mean_local_position(model: &Model, children: &[usize]) -> Vec3 {
    let sum = children
        .iter()
        .map(|&child| math::position(&model.local_rest(&model.rig.bones[child])))
        .sum::<Vec3>();
    sum / children.len() as f32
}

/// The tail of a bone that has no child: toward the centroid of its vertices, as far as they reach.
fn skin_end(vertices: &[Vec3]) -> Vec3 {
    let direction = math::direction(vertices.iter().sum()).unwrap_or_default();
    let length = vertices
        .iter()
        .map(|vertex| vertex.dot(&direction))
        .fold(0.0, f32::max);
    direction * length
}

/// Stops the bones that have no length or are past a limit, and reports each limit that is passed.
fn enforce_limits(host: &Rig, chains: &mut Chains) {
    let count = chains.bones.len();
    if count > MAX_MODEL_BONES {
        chains.report(format!(
            "it has {count} bones in chains, and the limit is {MAX_MODEL_BONES}, so none swings. Remove some."
        ));
    }

    let overlong_roots: Vec<usize> = (0..count)
        .filter(|&bone| chains.bone_and_ancestors(bone).count() == MAX_CHAIN_BONES + 1)
        .filter_map(|bone| chains.bone_and_ancestors(bone).last())
        .collect();
    for &root in &overlong_roots {
        let name = &chains.bones[root].name;
        let reason = format!(
            "the chain from \"{name}\" has over {MAX_CHAIN_BONES} bones, which is the limit, so it does not swing. Join some of its bones."
        );
        chains.report(reason);
    }

    for (bone, span) in chains.model_rest_spans(host).into_iter().enumerate() {
        let length = span.length() / human_metre(host);
        let is_allowed = count <= MAX_MODEL_BONES
            && (MIN_BONE_LENGTH..f32::INFINITY).contains(&length)
            && !chains
                .bone_and_ancestors(bone)
                .any(|above| overlong_roots.contains(&above));
        chains.bones[bone].can_swing &= is_allowed;
    }
}

/// Gives each chain its natural preset and length, and a tuning if it should swing unasked.
///
/// It runs after [`sheets::link`], which marks the skirts. `swings_unasked` is false for a model
/// with VRM springs, where only the file or the settings can make a chain swing.
fn choose_presets(host: &Rig, chains: &mut Chains, swings_unasked: bool) {
    let spans = chains.model_rest_spans(host);
    let metre = human_metre(host);
    // The stance is a humanoid's orientation in its model. Any other host has Y up.
    let up = host.humanoid.stance(host).unwrap_or_default() * Vec3::y();

    for chain in sheets::group_into_chains(chains) {
        let root = chain[0];
        let tip = chain[chain.len() - 1];
        let length = chain_length(chains, &chain, &spans, metre);
        let drop = (spans[root].head - spans[tip].tail).dot(&up) / metre;
        let hint = chains
            .bone_and_ancestors(root)
            .find_map(|above| hanging::hint(&chains.bones[above].name));
        let carrier_role = host.nearest_role(chains.bones[root].carrier_host_bone);

        let preset = match hint {
            _ if chains.bones[root].natural_preset == SpringPreset::Skirt => SpringPreset::Skirt,
            Some(Hint::Stiff) => SpringPreset::Stiff,
            Some(Hint::Cloth) => SpringPreset::Cloth,
            Some(Hint::Hair) => SpringPreset::Hair,
            _ if carrier_role == Some(Role::Head) => SpringPreset::Hair,
            None if drop > STRAIGHT_DROP_FRACTION * length => SpringPreset::Cloth,
            _ => SpringPreset::Tail,
        };

        // A single bone whose name gives no hint is more often a visor or a bag than a chain.
        let looks_like_chain = hint.is_some() || preset == SpringPreset::Skirt || chain.len() > 1;
        let swings = swings_unasked && looks_like_chain && length > MIN_CHAIN_LENGTH;
        let mut tuning = Tuning::of_preset(preset, length, metre).filter(|_| swings);

        // Cloth that hangs from a leg would slide up the leg if it went slack on a limp body.
        let is_on_leg = carrier_role.is_some_and(|role| Role::LEGS.as_flattened().contains(&role));
        if is_on_leg && let Some(tuning) = &mut tuning {
            tuning.slackens = false;
        }

        for &index in &chain {
            let bone = &mut chains.bones[index];
            bone.natural_preset = preset;
            bone.chain_length = length;
            bone.tuning.clone_from(&tuning);
        }
    }
}

/// The length of a chain along its longest branch, in human metres.
fn chain_length(chains: &Chains, chain: &[usize], spans: &[Span], metre: f32) -> f32 {
    let length_down_to = |&end: &usize| {
        let path = chains
            .bone_and_ancestors(end)
            .filter(|bone| chain.contains(bone));
        path.map(|bone| spans[bone].length() / metre).sum::<f32>()
    };
    chain.iter().map(length_down_to).fold(0.0, f32::max)
}

/// Takes over the colliders and tunings of a VRM file, moved and scaled to the host.
fn apply_vrm(chains: &mut Chains, vrm: &Vrm, model: &Model, chain_indices: &[Option<usize>]) {
    let on_host = |collider: &VrmCollider| {
        let attachment = (model.attach)(collider.bone);
        VrmCollider {
            bone: attachment.host_bone,
            ends: collider
                .ends
                .map(|end| math::point(&attachment.to_host_bone, end)),
            radius: collider.radius * model.scale,
            side: collider.side,
        }
    };
    chains.colliders = vrm.colliders.iter().map(on_host).collect();
    // The VRM specification has no links between chains.
    chains.links = Vec::new();

    for joint in &vrm.joints {
        let Some(index) = chain_indices[joint.bone] else {
            continue;
        };
        let bone = &mut chains.bones[index];
        if !bone.can_swing {
            continue;
        }

        // Ears, wings and flesh keep their shape on a corpse.
        let slackens =
            bone.natural_preset != SpringPreset::Stiff && !hanging::is_anatomy(&bone.name);
        bone.tuning = Some(Tuning {
            stiffness: joint.tuning.stiffness * model.scale,
            vrm_gravity: joint.tuning.vrm_gravity * model.scale,
            slackens,
            ..joint.tuning
        });
        bone.vrm_options = Some(VrmJointOptions {
            radius: joint.options.radius * model.scale,
            colliders: joint.options.colliders.clone(),
            simulation_space_bone: joint
                .options
                .simulation_space_bone
                .map(|centre| (model.attach)(centre).host_bone),
        });
    }
}
