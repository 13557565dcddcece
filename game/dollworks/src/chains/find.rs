//! Measures the hanging bones of a model, and chooses how each chain swings.

use super::{
    list::{ChainBone, Chains, Written, WrittenCollider, size},
    settings::{SpringPreset, Tuning},
    sheets,
    vrm::Vrm,
};
use crate::{
    geometry::{Geometry, influences},
    math::{self, Mat4, Vec3},
    pose::LocalPose,
    rig::{
        Bone, Joint, Rig, Role, Skin,
        hanging::{self, Hint},
    },
};

const MOST_IN_A_CHAIN: usize = 32;
const MOST_IN_A_MODEL: usize = 1000;
/// In metres, on a body of human size.
const SHORTEST_BONE: f32 = 1e-3;
/// A chain that is shorter swings only if it is named in the settings.
const SHORTEST_CHAIN: f32 = 0.06;

pub(super) struct Model<'a> {
    pub rig: &'a Rig,
    pub subject: &'a str,
    pub skins: &'a [&'a Skin],
    /// For each bone: an id if it hangs, and otherwise 0.
    pub ids: &'a [u32],
    /// Where a bone rests, in the model's space.
    pub pose: fn(&Bone) -> Mat4,
    /// For a bone: the host's that it is on or hangs from, and the transform from its own space to that one's.
    pub place: &'a dyn Fn(usize) -> (usize, Mat4),
    /// The host's size divided by the model's.
    pub scale: f32,
    pub vrm: Option<Vrm>,
}

/// Where the skin is, and what it joins.
struct Survey {
    /// For each bone: the vertices that it moves, in its own space.
    skin: Vec<Vec<Vec3>>,
    joined: Vec<[usize; 2]>,
}

pub(super) fn find(host: &Rig, model: Model) -> Chains {
    let Model { rig, ids, pose, .. } = model;
    let mut chains = Chains {
        subject: model.subject.into(),
        ..Chains::default()
    };
    let mut places: Vec<Option<usize>> = vec![None; ids.len()];
    let local =
        |bone: &Bone| math::inverse(&pose(&rig.bones[bone.parent.unwrap_or(0)])) * pose(bone);
    for (source, bone) in rig.bones.iter().enumerate().filter(|own| ids[own.0] != 0) {
        let (parent, made) = (
            bone.parent.and_then(|own| places[own]),
            LocalPose::from_matrix(&local(bone)),
        );
        let (carrier, rest) = match parent {
            Some(parent) => (chains.bones[parent].carrier, made),
            None => {
                let (carrier, to_carrier) = (model.place)(source);
                (carrier, LocalPose::from_matrix(&to_carrier))
            }
        };
        places[source] = Some(chains.bones.len());
        chains.bones.push(ChainBone {
            id: ids[source],
            source,
            name: bone.name.clone(),
            parent,
            carrier,
            rest,
            made,
            tail: Vec3::zeros(),
            can_swing: false,
            natural: (SpringPreset::Cloth, 0.0),
            tuning: None,
            written: None,
        });
    }
    model
        .vrm
        .iter()
        .flat_map(|vrm| &vrm.faults)
        .for_each(|why| chains.report(why));
    if chains.is_empty() {
        return chains;
    }

    let survey = survey(&model, &places, chains.bones.len());
    for place in 0..chains.bones.len() {
        let (source, skin) = (chains.bones[place].source, &survey.skin[place]);
        let children = || {
            rig.joints()
                .filter(|&own| rig.bones[own].parent == Some(source))
        };
        let branches: Vec<_> = children().filter(|&own| ids[own] != 0).collect();
        let ends = if branches.is_empty() {
            children().collect()
        } else {
            branches.clone()
        };
        let to_ends = ends
            .iter()
            .map(|&own| math::position(&local(&rig.bones[own])))
            .sum::<Vec3>();
        let written = model
            .vrm
            .as_ref()
            .and_then(|vrm| vrm.joints.iter().find(|own| own.bone == source));
        let is_carried = chains.bones[place]
            .parent
            .is_some_and(|own| chains.bones[own].can_swing);
        let bone = &mut chains.bones[place];
        bone.tail = match written {
            Some(joint) => joint.tail,
            None if ends.is_empty() => skin_end(skin),
            None => to_ends / ends.len() as f32,
        };
        // A bone that only holds chains would swing them all as one.
        bone.can_swing =
            written.is_some() || branches.len() < 3 && (is_carried || !skin.is_empty());
    }
    limit(host, &mut chains);
    sheets::link(host, &mut chains, &survey.joined);
    choose(host, &mut chains, model.vrm.is_none());
    if let Some(vrm) = &model.vrm {
        take_written(&mut chains, vrm, &model, &places);
    }
    chains
}

fn survey(model: &Model, places: &[Option<usize>], count: usize) -> Survey {
    const FELT: f32 = 0.2;
    let mut survey = Survey {
        skin: vec![Vec::new(); count],
        joined: Vec::new(),
    };
    for skin in model
        .skins
        .iter()
        .filter(|skin| skin.joints.iter().any(|own| places[own.bone].is_some()))
    {
        let geometry = Geometry::read(&skin.data);
        let movers = geometry.vertices.iter().map(|vertex| {
            let weights: Vec<_> = if skin.rigid {
                vec![(0, 1.0)]
            } else {
                influences(vertex).collect()
            };
            let joints = weights
                .into_iter()
                .filter(|own| own.1 > FELT)
                .filter_map(|own| skin.joints.get(own.0));
            let note = |joint: &Joint| {
                let place = places[joint.bone]?;
                survey.skin[place].push(math::point(&joint.inverse_bind, vertex.position));
                Some(place)
            };
            joints.filter_map(note).collect::<Vec<_>>()
        });
        let movers: Vec<_> = movers.collect();
        for triangle in &geometry.triangles {
            let bones = || triangle.iter().flat_map(|&corner| &movers[corner as usize]);
            survey.joined.extend(
                bones().flat_map(|&a| bones().filter(move |&&b| a < b).map(move |&b| [a, b])),
            );
        }
    }
    survey.joined.sort();
    survey.joined.dedup();
    survey
}

fn skin_end(skin: &[Vec3]) -> Vec3 {
    let along = math::direction(skin.iter().sum()).unwrap_or_default();
    along
        * skin
            .iter()
            .map(|vertex| vertex.dot(&along))
            .fold(0.0, f32::max)
}

fn limit(host: &Rig, chains: &mut Chains) {
    let count = chains.bones.len();
    if count > MOST_IN_A_MODEL {
        chains.report(format!(
            "it has {count} bones in chains, and the limit is {MOST_IN_A_MODEL}, so none swings. Remove some."
        ));
    }
    let mut too_long = Vec::new();
    for place in (0..count).filter(|&own| chains.upwards(own).count() == MOST_IN_A_CHAIN + 1) {
        too_long.extend(chains.upwards(place).last());
    }
    for &top in &too_long {
        let name = &chains.bones[top].name;
        chains.report(format!(
            "the chain from \"{name}\" has over {MOST_IN_A_CHAIN} bones, which is the limit, so it does not swing. Join some of its bones."
        ));
    }
    for (place, [head, tail]) in chains.spans(host).into_iter().enumerate() {
        chains.bones[place].can_swing &= count <= MOST_IN_A_MODEL
            && (SHORTEST_BONE..f32::INFINITY).contains(&((tail - head).norm() / size(host)))
            && !chains.upwards(place).any(|own| too_long.contains(&own));
    }
}

/// Skirts are known by now. `starts` is false if only the settings can make a chain swing.
fn choose(host: &Rig, chains: &mut Chains, starts: bool) {
    let (spans, size) = (chains.spans(host), size(host));
    let up = host.humanoid.stance(host).unwrap_or_default() * Vec3::y();
    for chain in sheets::chains(chains) {
        let top = &chains.bones[chain[0]];
        let length = |&end: &usize| {
            let path = chains.upwards(end).filter(|own| chain.contains(own));
            path.map(|own| (spans[own][1] - spans[own][0]).norm() / size)
                .sum()
        };
        let length = chain.iter().map(length).fold(0.0, f32::max);
        let hint = chains
            .upwards(chain[0])
            .find_map(|own| hanging::hint(&chains.bones[own].name));
        let is_on_head = host.role_over(top.carrier) == Some(Role::Head);
        let drop = (spans[chain[0]][0] - spans[chain[chain.len() - 1]][1]).dot(&up) / size;
        let preset = match hint {
            _ if top.natural.0 == SpringPreset::Skirt => SpringPreset::Skirt,
            Some(Hint::Stiff) => SpringPreset::Stiff,
            Some(Hint::Cloth) => SpringPreset::Cloth,
            Some(Hint::Hair) => SpringPreset::Hair,
            _ if is_on_head => SpringPreset::Hair,
            None if drop > 0.85 * length => SpringPreset::Cloth,
            _ => SpringPreset::Tail,
        };
        // A lone bone with no telling name is more often a visor or a bag.
        let is_meant = hint.is_some() || preset == SpringPreset::Skirt || chain.len() > 1;
        let tuning = Tuning::of(preset, length, size)
            .filter(|_| starts && is_meant && length > SHORTEST_CHAIN);
        // Cloth that goes with a leg would slide up it.
        let is_on_leg = Role::LEGS
            .as_flattened()
            .iter()
            .any(|&own| host.role_over(top.carrier) == Some(own));
        let tuning = tuning.map(|own| Tuning {
            slackens: own.slackens && !is_on_leg,
            ..own
        });
        for &place in &chain {
            (chains.bones[place].natural, chains.bones[place].tuning) =
                ((preset, length), tuning.clone());
        }
    }
}

fn take_written(chains: &mut Chains, vrm: &Vrm, model: &Model, places: &[Option<usize>]) {
    let collider = |own: &WrittenCollider| {
        let (bone, to_bone) = (model.place)(own.bone);
        let ends = own.ends.map(|end| math::point(&to_bone, end));
        WrittenCollider {
            bone,
            ends,
            radius: own.radius * model.scale,
            side: own.side,
        }
    };
    (chains.colliders, chains.links) = (vrm.colliders.iter().map(collider).collect(), Vec::new());
    for joint in &vrm.joints {
        let Some(bone) = places[joint.bone]
            .map(|own| &mut chains.bones[own])
            .filter(|own| own.can_swing)
        else {
            continue;
        };
        let Tuning {
            stiffness, pull, ..
        } = joint.tuning;
        let slackens = bone.natural.0 != SpringPreset::Stiff && !hanging::is_anatomy(&bone.name);
        let (stiffness, pull) = (stiffness * model.scale, pull * model.scale);
        bone.tuning = Some(Tuning {
            stiffness,
            pull,
            slackens,
            ..joint.tuning
        });
        bone.written = Some(Written {
            radius: joint.written.radius * model.scale,
            colliders: joint.written.colliders.clone(),
            centre: joint.written.centre.map(|own| (model.place)(own).0),
        });
    }
}
