//! Finds the chains that hold one piece of cloth, so that they keep together.

use super::{list::Chains, settings::SpringPreset};
use crate::{
    math::Vec3,
    rig::{
        Rig, Role,
        hanging::{Hint, hint},
    },
};
use std::f32::consts::TAU;

/// The bones of each chain that can swing, the first one first. A branch belongs to its chain.
pub(super) fn chains(all: &Chains) -> Vec<Vec<usize>> {
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for place in (0..all.bones.len()).filter(|&own| all.bones[own].can_swing) {
        let above = all
            .upwards(place)
            .skip(1)
            .find(|&own| all.bones[own].can_swing);
        match chains
            .iter_mut()
            .find(|chain| above.is_some_and(|own| chain.contains(&own)))
        {
            Some(chain) => chain.push(place),
            None => chains.push(vec![place]),
        }
    }
    chains
}

/// `joined` has the pairs of bones that move one triangle.
pub(super) fn link(host: &Rig, all: &mut Chains, joined: &[[usize; 2]]) {
    let chains = chains(all);
    let chain_of = |bone: usize| chains.iter().position(|chain| chain.contains(&bone));
    let pairs = joined
        .iter()
        .filter_map(|&[a, b]| Some([chain_of(a)?, chain_of(b)?]));
    let mut pairs: Vec<_> = pairs.filter(|[a, b]| a != b).collect();

    let ring = ring(host, all, &chains);
    pairs.extend(
        ring.iter()
            .zip(ring.iter().cycle().skip(1))
            .map(|(&a, &b)| [a, b]),
    );
    ring.iter()
        .for_each(|&own| all.bones[chains[own][0]].natural.0 = SpringPreset::Skirt);

    // The two halves of a skirt that hangs on the legs go their own ways.
    pairs.retain(|&[a, b]| all.bones[chains[a][0]].carrier == all.bones[chains[b][0]].carrier);
    let rungs = pairs
        .iter()
        .flat_map(|&[a, b]| chains[a].iter().zip(&chains[b]));
    all.links = rungs.map(|(&a, &b)| [a.min(b), a.max(b)]).collect();
    all.links.sort();
    all.links.dedup();
}

/// The chains that hang down all round the hips, in their order.
fn ring(host: &Rig, all: &Chains, chains: &[Vec<usize>]) -> Vec<usize> {
    /// In radians.
    const WIDEST_GAP: f32 = 2.6;
    let humanoid = &host.humanoid;
    let hips = humanoid
        .between(host, Role::LeftThigh, Role::RightThigh)
        .filter(|_| humanoid.is_complete());
    let Some((hips, stance)) = hips.zip(humanoid.stance(host)) else {
        return Vec::new();
    };
    let spans = all.spans(host);
    let angle = |(place, chain): (usize, &Vec<usize>)| {
        use Role::*;
        let top = &all.bones[chain[0]];
        let [from, to]: [Vec3; 2] = [spans[chain[0]][0], spans[chain[chain.len() - 1]][1]]
            .map(|own| stance.inverse() * (own - hips));
        let is_low = matches!(
            host.role_over(top.carrier)?,
            Hips | Spine | LeftThigh | RightThigh | LeftShin | RightShin
        );
        let is_cloth = hint(&top.name).is_none_or(|own| own == Hint::Cloth);
        (is_low && is_cloth && to.y < from.y).then(|| (to.x.atan2(to.z), place))
    };
    let mut ring: Vec<_> = chains.iter().enumerate().filter_map(angle).collect();
    ring.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut gaps = ring
        .iter()
        .zip(ring.iter().cycle().skip(1))
        .map(|(a, b)| (b.0 - a.0).rem_euclid(TAU));
    let span = ring
        .last()
        .zip(ring.first())
        .map_or(0.0, |(last, first)| last.0 - first.0);
    let is_ring = span > TAU - WIDEST_GAP && gaps.all(|gap| gap < WIDEST_GAP);
    if is_ring {
        ring.into_iter().map(|own| own.1).collect()
    } else {
        Vec::new()
    }
}
