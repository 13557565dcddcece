//! Takes a body out of the level before its fall begins. The physics would throw it out, or tear
//! it.
//!
//! The hips are freed first, since they decide which side of a surface the body is on. Then an arm
//! or a leg in a wall is swung clear. For anything else the whole body is moved.
//!
//! The hips are limb 0, which all the others hang from. `level` has the collision groups with which
//! a ray hits the level, and no limb. A hit's `toi` is its distance along the ray.

use crate::{
    math::{self, Quat, Vec3},
    ray::{first_solid, solids},
};
use dollworks_core::{
    gravity::Gravity,
    ragdoll::{
        Capsule, Limbs, RagdollPlan,
        tuning::depenetration::{
            FLOOR_COSINE, MAX_EXIT_DISTANCE, MAX_ITERATIONS, MAX_LEAN, MAX_SWINGS,
            MAX_WALL_DEPTH_RADII, SWING_STEP,
        },
    },
};
use fyrox::{
    core::algebra::Isometry3,
    scene::{collider::InteractionGroups, graph::Graph},
};

/// A limb that passes through a surface of the level.
struct Penetration {
    limb: usize,
    /// The surface's normal, which points to the side that the hips are on.
    normal: Vec3,
    /// How far the limb must move along the normal to be clear, in metres.
    depth: f32,
    /// Whether the surface is too steep to be a floor.
    is_in_wall: bool,
}

/// Moves the limbs as far out of the level as it can. Returns whether any limb was in it.
///
/// `standing_point` is where a living character stands, in the world. A corpse has none.
pub(super) fn depenetrate(
    graph: &Graph,
    limbs: &mut Limbs,
    standing_point: Option<Vec3>,
    level: InteractionGroups,
) -> bool {
    let hips_offset = offset_out_of_floor(graph, limbs, level)
        .or_else(|| offset_back_through_wall(graph, limbs, standing_point?, level))
        .or_else(|| offset_out_of_shape(graph, limbs, level));
    if let Some(offset) = hips_offset {
        translate(limbs, offset);
    }

    let were_limbs_inside = free_limbs(graph, limbs, level);
    hips_offset.is_some() || were_limbs_inside
}

/// Resolves one penetration at a time, until none is left. Returns whether there was any.
fn free_limbs(graph: &Graph, limbs: &mut Limbs, level: InteractionGroups) -> bool {
    // How many times each chain has been swung, by the index of its root limb.
    let mut swing_counts = vec![0; limbs.states.len()];
    let mut total_offset = Vec3::zeros();
    let mut best_offset = Vec3::zeros();
    let mut best_depth = f32::INFINITY;

    for iteration in 0..MAX_ITERATIONS {
        let penetrations = find_penetrations(graph, limbs, level);
        let deepest = penetrations
            .iter()
            .max_by(|a, b| a.depth.total_cmp(&b.depth));
        let Some(deepest) = deepest else {
            return iteration > 0;
        };

        if let Some((root, penetration)) = chain_to_swing(&limbs.plan, &penetrations, &swing_counts)
        {
            swing_counts[root] += 1;
            swing_chain(limbs, root, penetration);
            continue;
        }

        if deepest.depth < best_depth {
            best_depth = deepest.depth;
            best_offset = total_offset;
        }
        let offset = deepest.normal * deepest.depth;
        total_offset += offset;
        translate(limbs, offset);
    }

    // There is no room for the whole body, so it goes back to where it was least deep.
    translate(limbs, best_offset - total_offset);
    true
}

fn translate(limbs: &mut Limbs, offset: Vec3) {
    limbs.shift(&offset.into());
}

/// Finds the first chain that is in a wall and has swings left. Returns the index of its root limb,
/// and where it is in the wall.
fn chain_to_swing<'a>(
    plan: &RagdollPlan,
    penetrations: &'a [Penetration],
    swing_counts: &[u32],
) -> Option<(usize, &'a Penetration)> {
    for penetration in penetrations {
        if penetration.is_in_wall
            && let Some(root) = chain_root(plan, penetration.limb)
            && swing_counts[root] < MAX_SWINGS
        {
            return Some((root, penetration));
        }
    }
    None
}

/// The top limb of the chain that `limb` is in. A chain is a run of limbs with no branches, such as
/// an arm, a leg or a tail. `None` for a limb of the trunk.
fn chain_root(plan: &RagdollPlan, limb: usize) -> Option<usize> {
    plan.limb_and_ancestors(limb)
        .take_while(|&ancestor| ancestor != 0 && is_unbranched(plan, ancestor))
        .last()
}

/// Whether neither `root` nor any limb below it has more than one child.
fn is_unbranched(plan: &RagdollPlan, root: usize) -> bool {
    std::iter::successors(Some(root), |&limb| plan.children(limb).next())
        .all(|limb| plan.children(limb).count() < 2)
}

/// Rotates a chain by one step about the joint of its `root` limb, down and away from a wall.
fn swing_chain(limbs: &mut Limbs, root: usize, penetration: &Penetration) {
    // `start_pose` has each bone in the world, and is moved along with the limbs.
    let joint = math::position(&limbs.start_pose[limbs.plan.limbs[root].bone]);
    let direction = limbs.states[penetration.limb].capsule.centre() - joint;
    let wanted_direction = penetration.normal - limbs.gravity.up;
    let whole_swing = math::arc(direction, wanted_direction);
    let step = Quat::new(whole_swing.scaled_axis().cap_magnitude(SWING_STEP));
    let step_about_joint = Isometry3::rotation_wrt_point(step, joint.into());

    let plan = limbs.plan.clone();
    limbs.shift_some(&step_about_joint, |limb| {
        plan.limb_and_ancestors(limb)
            .any(|ancestor| ancestor == root)
    });
}

/// The offset that lifts the hips onto a floor that lies between them and the top of the body. A
/// body that has sunk into a floor belongs on the side that its top is on.
fn offset_out_of_floor(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Vec3> {
    let hips = limbs.states[0].capsule;
    let gravity = limbs.gravity;
    let top = limbs
        .states
        .iter()
        .flat_map(|limb| limb.capsule.ends.map(|end| gravity.height(end)))
        .fold(f32::MIN, f32::max);
    let height_above_hips = top - gravity.height(hips.centre());
    let ray_origin = hips.centre() + gravity.up * height_above_hips;
    let floor = first_solid(graph, ray_origin, -gravity.up, height_above_hips, level)
        .filter(|hit| gravity.height(hit.normal) > FLOOR_COSINE)?;
    Some(gravity.up * (height_above_hips - floor.toi + hips.radius))
}

/// The offset that brings the hips back through a wall that lies between them and where the
/// character stands. A running clip can lean the whole trunk through a wall in front of it.
fn offset_back_through_wall(
    graph: &Graph,
    limbs: &Limbs,
    standing_point: Vec3,
    level: InteractionGroups,
) -> Option<Vec3> {
    let hips = limbs.states[0].capsule;
    let horizontal_lean = limbs.gravity.horizontal(hips.centre() - standing_point);
    let lean_distance = horizontal_lean.norm();
    let is_near_standing_point = lean_distance < MAX_LEAN * limbs.size_relative_to_human;
    if !is_near_standing_point {
        return None;
    }

    let ray_origin = hips.centre() - horizontal_lean;
    let wall = first_solid(graph, ray_origin, horizontal_lean, lean_distance, level)?;
    let depth = (wall.position.coords - hips.centre()).dot(&wall.normal) + hips.radius;
    Some(wall.normal * depth)
}

/// The shortest offset, up or sideways, that takes the hips out of a shape that encloses their
/// centre.
fn offset_out_of_shape(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Option<Vec3> {
    let hips = limbs.states[0].capsule;
    let max_distance = MAX_EXIT_DISTANCE * limbs.size_relative_to_human;
    // A ray hits a shape that it starts in at a distance of 0.
    let enclosing = solids(graph, hips.centre(), Vec3::y(), hips.radius, level)
        .find(|hit| hit.toi == 0.0)?
        .collider;

    // So the shape's surface has to be found from outside, by a ray back toward the hips.
    let offset_along = |direction: Vec3| -> Option<Vec3> {
        let outside = hips.centre() + direction * max_distance;
        let surface = solids(graph, outside, -direction, max_distance, level)
            .find(|hit| hit.collider == enclosing && hit.toi > 0.0)?;
        Some(direction * (max_distance - surface.toi + hips.radius))
    };
    [Vec3::y(), Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()]
        .into_iter()
        .filter_map(|axis| offset_along(limbs.gravity.frame() * axis))
        .min_by(|a, b| a.norm().total_cmp(&b.norm()))
}

/// Works outward from the hips, and finds the first limb of each branch that enters the level.
fn find_penetrations(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Vec<Penetration> {
    let plan = &limbs.plan;
    let mut penetrations: Vec<Penetration> = Vec::new();
    for (limb, planned) in plan.limbs.iter().enumerate() {
        // A limb below one that penetrates may be behind the surface. Its rays would then hit the
        // back, whose normal leads further in.
        let is_below_penetration = penetrations.iter().any(|found| {
            plan.limb_and_ancestors(limb)
                .any(|ancestor| ancestor == found.limb)
        });
        if is_below_penetration {
            continue;
        }

        let capsule = &limbs.states[limb].capsule;
        let parent_capsule = &limbs.states[planned.parent.unwrap_or(limb)].capsule;
        if let Some(penetration) =
            limb_penetration(graph, limb, capsule, parent_capsule, limbs.gravity, level)
        {
            penetrations.push(penetration);
        }
    }
    penetrations
}

/// Casts rays from the parent's axis to the limb's, and on to each end of the limb. Returns the
/// first surface on that path that the limb is too deep in.
fn limb_penetration(
    graph: &Graph,
    limb: usize,
    capsule: &Capsule,
    parent_capsule: &Capsule,
    gravity: Gravity,
    level: InteractionGroups,
) -> Option<Penetration> {
    let on_parent = parent_capsule.nearest_on_axis(capsule.centre());
    let on_limb = capsule.nearest_on_axis(on_parent);
    let segments = [
        (on_parent, on_limb),
        (on_limb, capsule.ends[0]),
        (on_limb, capsule.ends[1]),
    ];

    for (from, to) in segments {
        let length = (to - from).norm() + capsule.radius;
        let Some(hit) = first_solid(graph, from, to - from, length, level) else {
            continue;
        };
        let penetration = Penetration {
            limb,
            normal: hit.normal,
            depth: (hit.position.coords - to).dot(&hit.normal) + capsule.radius,
            is_in_wall: gravity.height(hit.normal) <= FLOOR_COSINE,
        };

        let is_axis_through = penetration.depth > capsule.radius;
        // A tip that is pressed into a wall could wedge the body. One on the floor only stands.
        let is_pressed_into_wall =
            penetration.is_in_wall && penetration.depth > MAX_WALL_DEPTH_RADII * capsule.radius;
        if is_axis_through || is_pressed_into_wall {
            return Some(penetration);
        }
    }
    None
}
