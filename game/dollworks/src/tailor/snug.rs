//! Takes cloth in again where letting it out has left it loose, as round the corners of an angular body.
//!
//! Broad pushes keep the cloth's form, but cannot bring it close to such a body. Here each probe moves only the
//! nodes of a grid round its own corners. What lies within a cell moves together, so the cloth keeps its thickness.

use super::{
    let_out::{Probe, SUNK, Sight},
    shell::{Shell, grid_nodes},
};
use crate::math::{self, Vec3};
use fyrox::fxhash::FxHashMap;

/// Cloth is loose if it stands further off the skin than this, as a factor of how it was made.
const LOOSE: f32 = 1.3;

/// Whether the cloth is loose, or still sunk.
pub(super) fn is_needed(probes: &[Probe], sights: &[Sight]) -> bool {
    const MOST_SUNK: f32 = 0.015;
    let faces = || {
        probes
            .iter()
            .zip(sights)
            .filter(|own| own.0.spot.shares[0] < 1.0)
    };
    let median = |of: fn((&Probe, &Sight)) -> f32| {
        let mut all: Vec<_> = faces().filter(|own| !own.0.is_buried).map(of).collect();
        math::percentile(&mut all, 0.5).unwrap_or(0.0)
    };
    let sunk = faces().filter(|(probe, sight)| sight.near.clearance < probe.room.min(0.0) - SUNK);
    median(|own| own.1.near.clearance.min(Probe::MOST_EASE)) > LOOSE * median(|own| own.0.ease)
        || sunk.count() as f32 > MOST_SUNK * faces().count() as f32
}

pub(super) fn take_in(shell: &mut Shell, probes: &[Probe], sights: &[Sight]) {
    const CELL: f32 = 0.03;
    /// For each sweep: the share of its spare room that a probe takes in. The last only push, so none ends inside.
    const PULLS: [f32; 9] = [0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.0, 0.0, 0.0];
    let mut numbers = FxHashMap::default();
    let nodes = |point: usize| {
        grid_nodes(shell.points[point], shell.parts[point].main(), CELL).map(|(node, share)| {
            let next = numbers.len();
            (*numbers.entry(node).or_insert(next), share)
        })
    };
    let nodes: Vec<_> = (0..shell.points.len()).map(nodes).collect();
    let mut moves = vec![Vec3::zeros(); numbers.len()];
    for pull in PULLS {
        for (probe, contact) in probes
            .iter()
            .zip(sights)
            .filter_map(|own| Some((own.0, own.1.contact?)))
        {
            let corners = || probe.spot.iter().filter(|corner| corner.1 > 0.0);
            let own =
                || corners().flat_map(|(at, share)| nodes[at].map(|node| (node.0, node.1 * share)));
            let moved: Vec3 = own().map(|(node, share)| moves[node] * share).sum();
            let depth = contact.depth(&shell.points) - moved.dot(&contact.way);
            let spare = probe.room - depth - LOOSE * probe.ease - SUNK;
            let is_pulled = spare * pull > 0.0 && !probe.is_buried && probe.ease < Probe::MOST_EASE;
            if depth > 0.0 || is_pulled {
                let step = if depth > 0.0 { depth } else { -pull * spare };
                let step = contact.way * step / own().map(|node| node.1).fold(0.0, f32::max);
                own().for_each(|(node, share)| moves[node] += step * share);
            }
        }
    }
    for (point, nodes) in shell.points.iter_mut().zip(nodes) {
        *point += nodes
            .iter()
            .map(|&(node, share)| moves[node] * share)
            .sum::<Vec3>();
    }
}
