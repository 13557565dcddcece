//! Moves cloth until given places on it are past given planes.
//!
//! Each push moves all that is near it, so a lining, a pocket and a button go along, and no spike forms.

use super::shell::{Shell, Spot, cell, ramp};
use crate::math::Vec3;
use fyrox::fxhash::FxHashMap;
use rapier3d::parry::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy},
};

/// A push that is smaller than this is not made.
pub(super) const SLACK: f32 = 0.0005;

/// The spot must go along `way` until its distance in that direction from the origin is `level`.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub spot: Spot,
    pub way: Vec3,
    pub level: f32,
    /// How far the cloth was made to stand off the skin. Loose cloth is moved in broad folds.
    pub ease: f32,
    /// Its depth when it last pushed.
    pub tried: f32,
}

impl Contact {
    pub fn new(spot: Spot, way: Vec3, level: f32, ease: f32) -> Self {
        Self {
            spot,
            way,
            level,
            ease,
            tried: f32::INFINITY,
        }
    }

    /// One that its own push did not help would come again in each round, and blow up the cloth round it.
    fn pushes(&self, depth: f32) -> bool {
        depth > SLACK && depth < 0.8 * self.tried + 4.0 * SLACK
    }

    pub fn depth(&self, points: &[Vec3]) -> f32 {
        self.level - self.spot.of(points).dot(&self.way)
    }
}

/// `outwards` has, for each point, the way out of the body. Returns whether anything moved.
pub(super) fn press(shell: &mut Shell, outwards: &[Vec3], contacts: &mut [Contact]) -> bool {
    const ROUNDS: usize = 3;
    const LEAST_REACH: f32 = 0.035;
    /// Of the contacts in a cell this wide, only the deepest pushes.
    const CELL: f32 = 0.02;
    if !contacts
        .iter()
        .any(|contact| contact.pushes(contact.depth(&shell.points)))
    {
        return false;
    }
    let start = shell.points.clone();
    let boxes = start
        .iter()
        .map(|&point| Aabb::new(point.into(), point.into()));
    let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
    for _ in 0..ROUNDS {
        let mut deepest = FxHashMap::<_, (f32, usize)>::default();
        for (number, contact) in contacts.iter().enumerate() {
            let (depth, corner) = (contact.depth(&shell.points), contact.spot.nearest_corner());
            if contact.pushes(depth) {
                let place = (
                    cell(contact.spot.of(&start), CELL),
                    shell.parts[corner].main(),
                );
                let known = deepest.entry(place).or_insert((depth, number));
                *known = if depth > known.0 {
                    (depth, number)
                } else {
                    *known
                };
            }
        }
        // For each point: the sum of the ways and of their weights, and the longest push.
        let mut pushes = vec![(Vec3::zeros(), 0.0, 0.0f32); start.len()];
        for &(depth, number) in deepest.values() {
            contacts[number].tried = depth;
            let Contact {
                spot, way, ease, ..
            } = &contacts[number];
            let (at, parts, out) = (spot.of(&start), shell.parts_at(spot), spot.of(outwards));
            let corners = spot
                .iter()
                .map(|(corner, share)| (start[corner] - at).norm() * share);
            let reach = (LEAST_REACH + 2.0 * depth + ease).max(2.0 * corners.sum::<f32>());
            let say = |point: usize| {
                let nearness = 1.0 - (start[point] - at).norm_squared() / (reach * reach);
                if nearness <= 0.0 {
                    return 0.0;
                }
                // Not the other leg's cloth, nor the far side of a sleeve.
                let alike = ramp(shell.parts[point].likeness(&parts), 0.0, 0.4)
                    * ramp(outwards[point].dot(&out), -0.5, 0.2);
                nearness * nearness * alike
            };
            // Its corners are on opposite sides of the body.
            if spot
                .iter()
                .map(|(corner, share)| say(corner) * share)
                .sum::<f32>()
                < 0.3
            {
                continue;
            }
            let near = Aabb::from_half_extents(at.into(), Vec3::repeat(reach).into());
            for point in tree.intersect_aabb(&near).map(|point| point as usize) {
                let (push, (sum, total, most)) = ((depth + SLACK) * say(point), &mut pushes[point]);
                (*sum, *total, *most) = (
                    *sum + way * push * push,
                    *total + push * push,
                    most.max(push),
                );
            }
        }
        for (point, (sum, total, most)) in shell
            .points
            .iter_mut()
            .zip(pushes)
            .filter(|own| own.1.1 > 0.0)
        {
            *point += sum * (most / total);
        }
    }
    true
}
