//! Finds the chains that hold one sheet of cloth, and links them so that they keep together.
//!
//! Two chains are neighbours if they move the same triangle, or are next to each other in a skirt.
//!
//! The *host* is the body that the chains hang from, and a chain's *carrier* is the host's bone
//! that it hangs from. A bone's *head* is its pivot, and its *tail* is its far end.

use super::{chains::Chains, settings::SpringPreset};
use crate::{
    math::Vec3,
    rig::{
        Rig, Role,
        hanging::{self, Hint},
    },
};
use std::f32::consts::TAU;

/// Chains make a skirt only if each gap between them round the hips is under this, in radians.
const MAX_SKIRT_GAP: f32 = 2.6;

/// Groups the bones that can swing into chains, as indices into [`Chains::bones`].
///
/// Each chain starts with its root, and includes its branches.
pub fn group_into_chains(all: &Chains) -> Vec<Vec<usize>> {
    let can_swing = |&bone: &usize| all.bones[bone].can_swing;
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for bone in (0..all.bones.len()).filter(can_swing) {
        let swinging_ancestor = all.bone_and_ancestors(bone).skip(1).find(can_swing);
        match swinging_ancestor.and_then(|ancestor| chain_of(&chains, ancestor)) {
            Some(chain) => chains[chain].push(bone),
            None => chains.push(vec![bone]),
        }
    }
    chains
}

/// The index of the chain that a bone is in.
fn chain_of(chains: &[Vec<usize>], bone: usize) -> Option<usize> {
    chains.iter().position(|chain| chain.contains(&bone))
}

/// Fills in [`Chains::links`], and gives the root of each chain of a skirt the Skirt preset.
///
/// `joined` has the pairs of bones that move the same triangle.
pub fn link(host: &Rig, all: &mut Chains, joined: &[[usize; 2]]) {
    let chains = group_into_chains(all);
    let mut neighbours: Vec<[usize; 2]> = joined
        .iter()
        .filter_map(|&[a, b]| Some([chain_of(&chains, a)?, chain_of(&chains, b)?]))
        .filter(|[a, b]| a != b)
        .collect();

    let skirt = skirt_ring(host, all, &chains);
    for (&chain, &next) in skirt.iter().zip(skirt.iter().cycle().skip(1)) {
        neighbours.push([chain, next]);
        let root = chains[chain][0];
        // The natural preset is the one that the `Automatic` setting stands for.
        all.bones[root].natural_preset = SpringPreset::Skirt;
    }

    // Chains on different carriers must be free to part, as the halves of a skirt on the legs do.
    let carrier_of = |chain: usize| all.bones[chains[chain][0]].carrier_host_bone;
    neighbours.retain(|&[a, b]| carrier_of(a) == carrier_of(b));

    // Neighbours are linked bone by bone from their roots, like the rungs of a ladder.
    let rungs = neighbours
        .iter()
        .flat_map(|&[a, b]| chains[a].iter().zip(&chains[b]));
    all.links = rungs.map(|(&a, &b)| [a.min(b), a.max(b)]).collect();
    all.links.sort();
    all.links.dedup();
}

/// A chain that may be part of a skirt.
struct SkirtChain {
    /// Its index among the chains.
    index: usize,
    /// The angle of its tip round the hips, in radians from straight ahead.
    angle: f32,
}

/// The indices of the chains that hang down all round the hips, in order of angle.
///
/// It is empty if they leave a wide gap, or if the host is not a complete humanoid.
fn skirt_ring(host: &Rig, all: &Chains, chains: &[Vec<usize>]) -> Vec<usize> {
    let humanoid = &host.humanoid;
    // The point between the thighs. The stance below is the body's orientation in its model.
    let hips = humanoid
        .between(host, Role::LeftThigh, Role::RightThigh)
        .filter(|_| humanoid.is_complete());
    let Some((hips, stance)) = hips.zip(humanoid.stance(host)) else {
        return Vec::new();
    };

    // This space has its origin between the thighs, Y up and Z ahead.
    let to_hips_space = |point: Vec3| -> Vec3 { stance.inverse() * (point - hips) };
    let spans = all.model_rest_spans(host);
    let mut ring = Vec::new();
    for (index, chain) in chains.iter().enumerate() {
        let root = &all.bones[chain[0]];
        let top = to_hips_space(spans[chain[0]].head);
        let tip = to_hips_space(spans[chain[chain.len() - 1]].tail);
        // A hint is the kind of hanging thing that a bone's name mentions.
        let may_be_cloth = hanging::hint(&root.name).is_none_or(|hint| hint == Hint::Cloth);
        if can_carry_skirt(host.nearest_role(root.carrier_host_bone))
            && may_be_cloth
            && tip.y < top.y
        {
            ring.push(SkirtChain {
                index,
                angle: tip.x.atan2(tip.z),
            });
        }
    }
    ring.sort_by(|a, b| a.angle.total_cmp(&b.angle));

    if !surrounds_hips(&ring) {
        return Vec::new();
    }
    ring.iter().map(|chain| chain.index).collect()
}

fn can_carry_skirt(role: Option<Role>) -> bool {
    use Role::*;
    matches!(
        role,
        Some(Hips | Spine | LeftThigh | RightThigh | LeftShin | RightShin)
    )
}

/// Whether chains, sorted by angle, go all round the hips with no wide gap.
fn surrounds_hips(ring: &[SkirtChain]) -> bool {
    let [first, .., last] = ring else {
        return false;
    };
    let mut gaps = ring
        .iter()
        .zip(ring.iter().cycle().skip(1))
        .map(|(chain, next)| (next.angle - chain.angle).rem_euclid(TAU));
    last.angle - first.angle > TAU - MAX_SKIRT_GAP && gaps.all(|gap| gap < MAX_SKIRT_GAP)
}
