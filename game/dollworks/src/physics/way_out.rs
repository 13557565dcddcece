//! Moves a body out of the level before its fall begins. The physics would throw it out, or tear it.

use super::limbs::Limbs;
use crate::{
    math::Vec3,
    ray::{first_solid, solids},
};
use fyrox::scene::{collider::InteractionGroups, graph::Graph};

/// Each try clears one limb of one surface.
const TRIES: usize = 12;
/// How far the way out of a solid may be. In metres, for a human.
const REACH: f32 = 5.0;
/// The least upward part of a floor's normal.
const FLOOR: f32 = 0.5;

/// The shift that leaves the limbs least deep in the level. It is zero for a body that is clear.
pub(super) fn find(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Vec3 {
    let mut shift =
        out_of_floor(graph, limbs, level).or_else(|| out_of_solid(graph, limbs, level)).unwrap_or_default();
    let mut best = (f32::INFINITY, shift);
    for _ in 0..TRIES {
        let Some(step) = deepest(graph, limbs, shift, level) else { return shift };
        if step.norm() < best.0 {
            best = (step.norm(), shift);
        }
        shift += step;
    }
    // There is no room for the whole body.
    best.1
}

/// The first limb says which side of a surface the body is on. But one that has sunk belongs with its top.
fn out_of_floor(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Vec3> {
    let first = limbs.states[0].capsule;
    let tops = limbs.states.iter().flat_map(|limb| limb.capsule.ends.map(|end| end.y));
    let height = tops.fold(f32::MIN, f32::max) - first.centre().y;
    let hit = first_solid(graph, first.centre() + Vec3::y() * height, -Vec3::y(), height, level);
    hit.filter(|hit| hit.normal.y > FLOOR).map(|hit| Vec3::y() * (height - hit.toi + first.radius))
}

/// The shortest way up or sideways, if the first limb is inside a shape.
fn out_of_solid(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Vec3> {
    let (first, reach) = (limbs.states[0].capsule, REACH * limbs.size);
    let around =
        solids(graph, first.centre(), Vec3::y(), first.radius, level).find(|hit| hit.toi == 0.0)?.collider;
    let ways = [Vec3::y(), Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()].into_iter().filter_map(|way| {
        let exit = solids(graph, first.centre() + way * reach, -way, reach, level)
            .find(|hit| hit.collider == around && hit.toi > 0.0)?;
        Some(way * (reach - exit.toi + first.radius))
    });
    ways.min_by(|a, b| a.norm().total_cmp(&b.norm()))
}

/// The longest step that one of the limbs needs, to come back through a surface.
fn deepest(
    graph: &Graph,
    Limbs { plan, states, .. }: &Limbs,
    shift: Vec3,
    level: InteractionGroups,
) -> Option<Vec3> {
    let mut is_behind = vec![false; states.len()];
    let steps = states.iter().zip(&plan.limbs).enumerate().filter_map(|(index, (limb, planned))| {
        let (own, parent) = (&limb.capsule, planned.parent.unwrap_or(index));
        // From behind a surface, the way out would seem to lead further in.
        if is_behind[parent] {
            is_behind[index] = true;
            return None;
        }
        let from = states[parent].capsule.nearest_on_axis(own.centre());
        let entry = own.nearest_on_axis(from);
        let (hit, to) = [(from, entry), (entry, own.ends[0]), (entry, own.ends[1])].into_iter().find_map(
            |(from, to)| Some((first_solid(graph, from + shift, to - from, (to - from).norm(), level)?, to)),
        )?;
        is_behind[index] = true;
        Some(hit.normal * ((hit.position.coords - to - shift).dot(&hit.normal) + own.radius))
    });
    steps.max_by(|a, b| a.norm().total_cmp(&b.norm()))
}
