//! The pass that makes cloth which lay close on one skin, and bent with it, bend with the wearer's.
//!
//! The *pattern* is the item as it was made, on the body that it was made for, and has the same
//! point indices as the cloth. A *clearance* is a signed distance from the skin, which is negative
//! inside the body. A point's `part_weights` are its skin weights summed by region of the body,
//! such as the left shin. The *likeness* of two points is how much of that weight they have in
//! common, from 0 to 1.

use crate::tailor::{
    body_part::BodyPart,
    cloth::Cloth,
    grid::{GridNode, grid_nodes},
    pattern::Pattern,
    skin_weights::{BoneRef, SkinWeights},
    tuning::weight_transfer as tuning,
};
use fxhash::{FxHashMap, FxHashSet};

/// A point of the cloth that takes skin weights from the wearer.
struct Transfer {
    point: usize,
    /// How far the wearer's weights replace the point's, from 0 to 1.
    strength: f32,
    /// The weights of the wearer's skin under the point.
    skin_weights: SkinWeights,
}

/// The sum of each bone's weights at each node of a grid.
type WeightGrid = FxHashMap<GridNode, Vec<(BoneRef, f32)>>;

/// Blends the wearer's skin weights into those of close cloth. The head, the hands and
/// `rigid_points`, which are those of stiff pieces such as a bag, keep theirs.
///
/// The weights are blurred on a grid, so that a pocket or a belt gets those of the cloth under it.
pub fn transfer_skin_weights(
    cloth: &mut Cloth,
    pattern: &Pattern,
    rigid_points: &FxHashSet<usize>,
) {
    let transfers: Vec<Transfer> = (0..cloth.mesh.points.len())
        .filter(|point| !rigid_points.contains(point))
        .filter_map(|point| plan_transfer(cloth, pattern, point))
        .collect();

    let mut grid = WeightGrid::default();
    for transfer in &transfers {
        let nodes = nodes_around(cloth, pattern, transfer.point);
        add_to_grid(&mut grid, nodes, &transfer.skin_weights);
    }

    for transfer in &transfers {
        let point = transfer.point;
        let blurred = sample_grid(&grid, nodes_around(cloth, pattern, point));
        let weights = blend(&cloth.mesh.weights[point], &blurred, transfer.strength);
        cloth.mesh.set_weights(&cloth.form.anatomy, point, weights);
    }
}

/// Returns the transfer for a point, or `None` if it keeps its weights.
fn plan_transfer(cloth: &Cloth, pattern: &Pattern, point: usize) -> Option<Transfer> {
    let parts = &pattern.mesh.part_weights[point];
    let source_skin = pattern.nearest_skin[point];
    let likeness = pattern
        .form
        .mesh
        .part_weights_at(&source_skin.location)
        .likeness(parts);
    let strength = tuning::STRENGTH_BY_CLEARANCE.weight(source_skin.clearance)
        * tuning::STRENGTH_BY_LIKENESS.weight(likeness);

    let takes_weights =
        strength > 0.0 && parts[BodyPart::Head] < tuning::RIGID_HEAD_WEIGHT && !parts.is_hand();
    if !takes_weights {
        return None;
    }
    let wearer_skin = cloth.form.skin_under(
        cloth.mesh.points[point],
        cloth.outward_directions[point],
        &cloth.mesh.part_weights[point],
    )?;
    Some(Transfer {
        point,
        strength,
        skin_weights: wearer_skin.weights,
    })
}

/// Returns the grid nodes round a point of the cloth, each with its trilinear weight.
fn nodes_around(cloth: &Cloth, pattern: &Pattern, point: usize) -> [(GridNode, f32); 8] {
    let part = pattern.mesh.part_weights[point].dominant();
    grid_nodes(cloth.mesh.points[point], part, tuning::CELL_SIZE)
}

fn add_to_grid(grid: &mut WeightGrid, nodes: [(GridNode, f32); 8], weights: &SkinWeights) {
    for (node, node_weight) in nodes {
        let sums = grid.entry(node).or_default();
        for (bone, weight) in weights.scaled(node_weight) {
            match sums.iter_mut().find(|(known, _)| *known == bone) {
                Some((_, sum)) => *sum += weight,
                None => sums.push((bone, weight)),
            }
        }
    }
}

/// Interpolates the grid's weights. The nodes must have been added to it.
fn sample_grid(grid: &WeightGrid, nodes: [(GridNode, f32); 8]) -> SkinWeights {
    SkinWeights::mix(nodes.into_iter().flat_map(|(node, node_weight)| {
        let sums = &grid[&node];
        sums.iter()
            .map(move |&(bone, sum)| (bone, sum * node_weight))
    }))
}

/// Replaces a fraction, `strength`, of the weight that is on the body's bones with the wearer's
/// weights. The weight on bones that the item brings stays there.
fn blend(original: &SkinWeights, wearer: &SkinWeights, strength: f32) -> SkinWeights {
    let body_weight = (1.0 - original.item_bone_weight()).max(0.0);
    let taken = wearer.scaled(strength * body_weight);
    let kept = original.iter().map(|(bone, weight)| {
        if bone.is_item_bone() {
            (bone, weight)
        } else {
            (bone, weight * (1.0 - strength))
        }
    });
    SkinWeights::mix(taken.chain(kept))
}
