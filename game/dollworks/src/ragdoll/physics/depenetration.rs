//! Takes a body out of the level before its fall begins. The physics would throw it out, or tear it.
//!
//! An arm or a leg in a wall is swung clear. For anything else the whole body is moved.

use crate::{
    math::{self, Quat, Vec3},
    ray::{first_solid, solids},
};
use dollworks_core::ragdoll::Limbs;
use fyrox::{
    core::algebra::Isometry3,
    scene::{collider::InteractionGroups, graph::Graph},
};

/// Each try swings one limb a step, or clears one limb of one surface.
const TRIES: usize = 40;
/// In radians.
const SWING_STEP: f32 = 0.25;
const MOST_SWINGS: u32 = 7;
/// How far the way out of a solid may be. In metres, for a human.
const REACH: f32 = 5.0;
/// How far a clip may lean the body away from its node. In metres, for a human.
const LEAN: f32 = 0.6;
/// The least upward part of a floor's normal.
const FLOOR: f32 = 0.5;

/// A limb that passes through a surface.
struct Crossing {
    limb: usize,
    normal: Vec3,
    depth: f32,
}

/// Leaves the limbs as little in the level as it can. `home` is the point that a living character stands on.
/// Returns whether any was in it.
pub(super) fn clear(
    graph: &Graph,
    limbs: &mut Limbs,
    home: Option<Vec3>,
    level: InteractionGroups,
) -> bool {
    let first = out_of_floor(graph, limbs, level)
        .or_else(|| back_home(graph, limbs, home?, level))
        .or_else(|| out_of_solid(graph, limbs, level));
    first
        .into_iter()
        .for_each(|shift| limbs.shift(&shift.into()));

    let (mut swings, mut shifted, mut best) = (
        vec![0; limbs.states.len()],
        Vec3::zeros(),
        (f32::INFINITY, Vec3::zeros()),
    );
    for tries in 0..TRIES {
        let crossings = crossings(graph, limbs, level);
        let Some(deepest) = crossings.iter().max_by(|a, b| a.depth.total_cmp(&b.depth)) else {
            return first.is_some() || tries > 0;
        };
        let in_walls = crossings
            .iter()
            .filter(|crossing| crossing.normal.y <= FLOOR);
        let mut loose =
            in_walls.filter_map(|crossing| Some((chain_of(limbs, crossing.limb)?, crossing)));
        if let Some((top, crossing)) = loose.find(|&(top, _)| swings[top] < MOST_SWINGS) {
            swings[top] += 1;
            swing(limbs, top, crossing);
            continue;
        }
        if deepest.depth < best.0 {
            best = (deepest.depth, shifted);
        }
        shifted += deepest.normal * deepest.depth;
        limbs.shift(&(deepest.normal * deepest.depth).into());
    }
    // There is no room for the whole body.
    limbs.shift(&(best.1 - shifted).into());
    true
}

/// The top limb of the arm, leg or tail that a limb is in. `None` for the trunk, which has branches.
fn chain_of(Limbs { plan, .. }: &Limbs, limb: usize) -> Option<usize> {
    let is_chain = |&top: &usize| {
        top != 0
            && std::iter::successors(Some(top), |&limb| plan.children(limb).next())
                .all(|limb| plan.children(limb).count() < 2)
    };
    plan.above(limb).take_while(is_chain).last()
}

/// Turns a chain about its top joint, down and away from a wall.
fn swing(limbs: &mut Limbs, top: usize, Crossing { limb, normal, .. }: &Crossing) {
    let joint = math::position(&limbs.start_pose[limbs.plan.limbs[top].bone]);
    let way = math::arc(
        limbs.states[*limb].capsule.centre() - joint,
        normal - Vec3::y(),
    );
    let turn = Isometry3::rotation_wrt_point(
        Quat::new(way.scaled_axis().cap_magnitude(SWING_STEP)),
        joint.into(),
    );
    let plan = limbs.plan.clone();
    limbs.shift_some(&turn, |limb| plan.above(limb).any(|above| above == top));
}

/// A running clip can lean the whole trunk through a wall that the character stands before.
fn back_home(graph: &Graph, limbs: &Limbs, home: Vec3, level: InteractionGroups) -> Option<Vec3> {
    let first = limbs.states[0].capsule;
    let lean = Some((first.centre() - home).component_mul(&Vec3::new(1.0, 0.0, 1.0)))
        .filter(|lean| lean.norm() < LEAN * limbs.size)?;
    let hit = first_solid(graph, first.centre() - lean, lean, lean.norm(), level)?;
    Some(hit.normal * ((hit.position.coords - first.centre()).dot(&hit.normal) + first.radius))
}

/// The first limb says which side of a surface the body is on. But one that has sunk belongs with its top.
fn out_of_floor(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Vec3> {
    let first = limbs.states[0].capsule;
    let tops = limbs
        .states
        .iter()
        .flat_map(|limb| limb.capsule.ends.map(|end| end.y));
    let height = tops.fold(f32::MIN, f32::max) - first.centre().y;
    let hit = first_solid(
        graph,
        first.centre() + Vec3::y() * height,
        -Vec3::y(),
        height,
        level,
    );
    hit.filter(|hit| hit.normal.y > FLOOR)
        .map(|hit| Vec3::y() * (height - hit.toi + first.radius))
}

/// The shortest way up or sideways, if the first limb is inside a shape.
fn out_of_solid(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Vec3> {
    let (first, reach) = (limbs.states[0].capsule, REACH * limbs.size);
    let around = solids(graph, first.centre(), Vec3::y(), first.radius, level)
        .find(|hit| hit.toi == 0.0)?
        .collider;
    let ways = [Vec3::y(), Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()]
        .into_iter()
        .filter_map(|way| {
            let exit = solids(graph, first.centre() + way * reach, -way, reach, level)
                .find(|hit| hit.collider == around && hit.toi > 0.0)?;
            Some(way * (reach - exit.toi + first.radius))
        });
    ways.min_by(|a, b| a.norm().total_cmp(&b.norm()))
}

fn crossings(
    graph: &Graph,
    Limbs { plan, states, .. }: &Limbs,
    level: InteractionGroups,
) -> Vec<Crossing> {
    let mut found: Vec<Crossing> = Vec::new();
    for (limb, planned) in plan.limbs.iter().enumerate() {
        // From behind a surface, the way out would seem to lead further in.
        if found
            .iter()
            .any(|crossing| plan.above(limb).any(|above| above == crossing.limb))
        {
            continue;
        }
        let own = &states[limb].capsule;
        let from = states[planned.parent.unwrap_or(limb)]
            .capsule
            .nearest_on_axis(own.centre());
        let entry = own.nearest_on_axis(from);
        found.extend(
            [(from, entry), (entry, own.ends[0]), (entry, own.ends[1])]
                .into_iter()
                .find_map(|(from, to)| {
                    let hit = first_solid(
                        graph,
                        from,
                        to - from,
                        (to - from).norm() + own.radius,
                        level,
                    )?;
                    // A tip that is pressed into a wall could wedge the body. One on the floor only stands there.
                    let depth = (hit.position.coords - to).dot(&hit.normal) + own.radius;
                    (depth > own.radius || hit.normal.y <= FLOOR && depth > 0.5 * own.radius)
                        .then_some(Crossing {
                            limb,
                            normal: hit.normal,
                            depth,
                        })
                }),
        );
    }
    found
}
