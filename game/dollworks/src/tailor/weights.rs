//! Makes cloth that lay close on one skin, and bent with it, bend with the wearer's.

use super::{
    anatomy::{HEAD, Mover, Weights},
    form::{Form, Near},
    shell::{Shell, grid_nodes, ramp},
};
use crate::math::Vec3;
use fyrox::fxhash::{FxHashMap, FxHashSet};

/// `pattern` is the item on `source`, and `nears` has the skin that is nearest to its points there.
pub(super) fn take(
    wearer: &Form,
    shell: &mut Shell,
    outwards: &[Vec3],
    (source, pattern, nears): (&Form, &Shell, &[Near]),
    firm: &FxHashSet<usize>,
) {
    const CELL: f32 = 0.015;
    let under = |point: usize| {
        let (
            own,
            Near {
                skin, clearance, ..
            },
        ) = (&pattern.parts[point], nears[point]);
        let share = ramp(clearance, 0.08, 0.04)
            * ramp(source.shell.parts_at(&skin).likeness(own), 0.3, 0.7);
        (share > 0.0 && own.0[HEAD] < 0.95 && !own.is_hand() && !firm.contains(&point))
            .then_some(())?;
        Some((
            point,
            share,
            wearer
                .under(shell.points[point], outwards[point], &shell.parts[point])?
                .weights,
        ))
    };
    let close: Vec<_> = (0..shell.points.len()).filter_map(under).collect();

    // They are blurred on a grid, so that a pocket or a belt gets the weights of the cloth under it.
    let mut grid = FxHashMap::<_, Vec<(Mover, f32)>>::default();
    let nodes = |point: usize| {
        grid_nodes(shell.points[point], pattern.parts[point].main(), CELL).into_iter()
    };
    for &(point, _, weights) in &close {
        for (node, share) in nodes(point) {
            let sums = grid.entry(node).or_default();
            for (bone, weight) in weights.times(share) {
                match sums.iter_mut().find(|sum| sum.0 == bone) {
                    Some(sum) => sum.1 += weight,
                    None => sums.push((bone, weight)),
                }
            }
        }
    }
    let blurred = |point: usize| {
        let sums = nodes(point)
            .flat_map(|(node, share)| grid[&node].iter().map(move |sum| (sum.0, sum.1 * share)));
        Weights::mix(sums)
    };
    let blurred: Vec<_> = close.iter().map(|own| blurred(own.0)).collect();
    for (&(point, share, _), taken) in close.iter().zip(blurred) {
        // What is on the item's own bones stays there.
        let made = shell.weights[point];
        let kept = made.times(1.0).map(|(mover, weight)| {
            (
                mover,
                if mover.1 == 0 {
                    weight * (1.0 - share)
                } else {
                    weight
                },
            )
        });
        let weights = Weights::mix(
            taken
                .times(share * (1.0 - made.loose()).max(0.0))
                .chain(kept),
        );
        (shell.parts[point], shell.weights[point]) = (wearer.body.parts_of(&weights), weights);
    }
}
