//! Nearest-neighbour and smoothing queries on points of the skin, laid out so that the compiler can
//! use SIMD to compare eight at once.
//!
//! Eight points make a block, and four blocks of nearby points make a patch with a bounding box. A
//! part of a body has about a thousand points. For so few, a flat list of patches beats a tree.
//!
//! A *part* is one of the 15 regions of a humanoid, such as the left shin. *Form space* has a body
//! in its bind pose, upright, facing +Z, standing on Y = 0 and scaled to 1.7 m tall. Values are
//! *packed* when they are laid out in blocks, in the order of the cloud's points.

use crate::math::{self, Vec3};
use std::{array::from_fn, ops::Range};

/// The number of points in a block.
const LANES: usize = 8;
const BLOCKS_PER_PATCH: usize = 4;
const POINTS_PER_PATCH: usize = BLOCKS_PER_PATCH * LANES;

/// One number for each point of a block.
type Lanes = [f32; LANES];
/// One vector for each point of a block: all the X values, then the Y, then the Z.
type Block = [Lanes; 3];

/// One vector for each point of a cloud, in the cloud's order and layout.
#[derive(Default)]
pub struct PackedVectors {
    blocks: Vec<Block>,
}

impl PackedVectors {
    /// Packs the vector of each id. `padding` fills the unused lanes of the last block.
    fn new(ids: &[u32], vector_of: impl Fn(usize) -> Vec3, padding: f32) -> Self {
        let pack = |ids: &[u32]| {
            let mut block = [[padding; LANES]; 3];
            for (lane, &id) in ids.iter().enumerate() {
                let vector = vector_of(id as usize);
                block[0][lane] = vector.x;
                block[1][lane] = vector.y;
                block[2][lane] = vector.z;
            }
            block
        };
        Self {
            blocks: ids.chunks(LANES).map(pack).collect(),
        }
    }
}

/// What a cloud stores about one point.
pub struct CloudPoint {
    /// The position, in form space.
    pub position: Vec3,
    /// The unit normal of the skin there.
    pub normal: Vec3,
    /// The point's weight on the part of the body that the cloud is for.
    pub part_weight: f32,
}

/// The result of [`PointCloud::local_mean`].
pub struct LocalMean {
    /// The weighted mean of the values.
    pub value: Vec3,
    /// The mean position of the points, with the same weights.
    pub position: Vec3,
}

/// Points of the skin on and near one part of a body.
#[derive(Default)]
pub struct PointCloud {
    /// The caller's id for each point, in the cloud's order.
    ids: Vec<u32>,
    positions: PackedVectors,
    normals: PackedVectors,
    part_weights: Vec<Lanes>,
    /// The lowest corner of each patch's bounding box.
    patch_mins: PackedVectors,
    /// The highest corner of each patch's bounding box.
    patch_maxes: PackedVectors,
}

impl PointCloud {
    /// Makes a cloud of the points that `point_of` returns for the ids.
    pub fn new(ids: Vec<u32>, point_of: impl Fn(usize) -> CloudPoint) -> Self {
        /// The coordinate of the unused lanes, in metres, which is too far off to be the nearest.
        const FAR_AWAY: f32 = 1e3;

        let mut points: Vec<_> = ids
            .into_iter()
            .map(|id| (id, point_of(id as usize).position))
            .collect();
        sort_into_patches(&mut points);

        let ids: Vec<u32> = points.iter().map(|&(id, _)| id).collect();
        let (mins, maxes): (Vec<Vec3>, Vec<Vec3>) =
            points.chunks(POINTS_PER_PATCH).map(bounds).unzip();
        let patches: Vec<_> = (0..mins.len() as u32).collect();
        let pack_weights = |ids: &[u32]| -> Lanes {
            from_fn(|lane| {
                ids.get(lane)
                    .map_or(0.0, |&id| point_of(id as usize).part_weight)
            })
        };

        Self {
            positions: PackedVectors::new(&ids, |id| point_of(id).position, FAR_AWAY),
            normals: PackedVectors::new(&ids, |id| point_of(id).normal, 0.0),
            part_weights: ids.chunks(LANES).map(pack_weights).collect(),
            patch_mins: PackedVectors::new(&patches, |patch| mins[patch], FAR_AWAY),
            patch_maxes: PackedVectors::new(&patches, |patch| maxes[patch], FAR_AWAY),
            ids,
        }
    }

    /// Packs the values of the cloud's points, for [`Self::local_mean`]. `values` is indexed by id.
    pub fn pack(&self, values: &[Vec3]) -> PackedVectors {
        PackedVectors::new(&self.ids, |id| values[id], 0.0)
    }

    /// Returns the id of the point that is most like the given one in position, normal and part
    /// weight. A zero normal favours no point.
    pub fn nearest(&self, position: Vec3, normal: Vec3, part_weight: f32) -> Option<usize> {
        /// The distance, in metres, that costs as much as a difference of 1 between normals.
        const NORMAL_COST: f32 = 0.04;
        /// The distance, in metres, that costs as much as a difference of 1 between part weights.
        const WEIGHT_COST: f32 = 0.05;

        let patch_distances = self.squared_patch_distances(position);
        let nearest_patch = index_of_min(&patch_distances)?;

        // Each lane keeps its best point so far, and the lanes are compared at the end.
        let mut lane_costs = [f32::MAX; LANES];
        let mut lane_blocks = [0u32; LANES];
        let mut best_cost = f32::MAX;

        // The nearest patch goes first, since its best cost rules out most of the others.
        for patch in std::iter::once(nearest_patch).chain(0..patch_distances.len()) {
            if patch_distances[patch] >= best_cost {
                continue;
            }
            for block in self.blocks_of(patch) {
                let distances = squared_distances(&self.positions.blocks[block], position);
                let normal_errors = squared_distances(&self.normals.blocks[block], normal);
                for (lane, weight) in self.part_weights[block].iter().enumerate() {
                    let weight_error = (weight - part_weight) * WEIGHT_COST;
                    let cost = distances[lane]
                        + normal_errors[lane] * (NORMAL_COST * NORMAL_COST)
                        + weight_error * weight_error;

                    // Both are always assigned, so that the loop vectorises.
                    let is_better = cost < lane_costs[lane];
                    lane_blocks[lane] = if is_better {
                        block as u32
                    } else {
                        lane_blocks[lane]
                    };
                    lane_costs[lane] = if is_better { cost } else { lane_costs[lane] };
                }
            }
            best_cost = lane_costs.into_iter().fold(best_cost, f32::min);
        }

        let lane = (0..LANES).min_by(|&a, &b| lane_costs[a].total_cmp(&lane_costs[b]))?;
        self.ids
            .get(lane_blocks[lane] as usize * LANES + lane)
            .map(|&id| id as usize)
    }

    /// Returns a weighted mean of `values` over the points near `position`.
    ///
    /// Points within `radius` count most, and those that face away from `normal` count less, unless
    /// that is zero. From far off the mean takes in more points, so it stays smooth.
    pub fn local_mean(
        &self,
        values: &PackedVectors,
        position: Vec3,
        normal: Vec3,
        radius: f32,
    ) -> Option<LocalMean> {
        /// Added to each falloff, so that its fifth power is never a subnormal, which is slow.
        const MIN_FALLOFF: f32 = 1e-5;

        // The kernel is (1 + (distance / 2 radius)^2 + (normal error / 2)^2) to the power of -5.
        let distance_scale = 0.25 / (radius * radius);
        let normal_scale = 0.25 * normal.norm_squared();

        // At this squared distance, 1 + (distance / 2 radius)^2 is 4 times what it is at the
        // nearest patch. So beyond it, the kernel is under a thousandth of what it is there.
        let patch_distances = self.squared_patch_distances(position);
        let cutoff = 4.0 * patch_distances[index_of_min(&patch_distances)?] + 3.0 / distance_scale;
        let patches = (0..patch_distances.len()).filter(|&patch| patch_distances[patch] < cutoff);

        let mut value_sums: Block = [[0.0; LANES]; 3];
        let mut position_sums: Block = [[0.0; LANES]; 3];
        let mut weight_sums: Lanes = [0.0; LANES];
        for block in patches.flat_map(|patch| self.blocks_of(patch)) {
            let positions = &self.positions.blocks[block];
            let part_weights = &self.part_weights[block];
            let values = &values.blocks[block];
            let distances = squared_distances(positions, position);
            let normal_errors = squared_distances(&self.normals.blocks[block], normal);
            for lane in 0..LANES {
                let base =
                    1.0 + distances[lane] * distance_scale + normal_errors[lane] * normal_scale;
                let falloff = 1.0 / base + MIN_FALLOFF;
                let weight =
                    part_weights[lane] * (falloff * falloff) * (falloff * falloff) * falloff;
                weight_sums[lane] += weight;
                for axis in 0..3 {
                    value_sums[axis][lane] += values[axis][lane] * weight;
                    position_sums[axis][lane] += positions[axis][lane] * weight;
                }
            }
        }

        let total_weight: f32 = weight_sums.iter().sum();
        let mean =
            |sums: &Block| Vec3::from_fn(|axis, _| sums[axis].iter().sum::<f32>() / total_weight);
        (total_weight > 0.0).then(|| LocalMean {
            value: mean(&value_sums),
            position: mean(&position_sums),
        })
    }

    /// Returns the squared distance from a position to each patch's bounding box.
    fn squared_patch_distances(&self, position: Vec3) -> Vec<f32> {
        let position = [position.x, position.y, position.z];
        let mut distances = Vec::with_capacity(self.patch_mins.blocks.len() * LANES);
        for (min, max) in self.patch_mins.blocks.iter().zip(&self.patch_maxes.blocks) {
            let mut sums = [0.0; LANES];
            for axis in 0..3 {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    let below = min[axis][lane] - position[axis];
                    let above = position[axis] - max[axis][lane];
                    // This is max(below, 0) + max(above, 0), without a branch.
                    let outside = 0.5 * (below + below.abs() + above + above.abs());
                    *sum += outside * outside;
                }
            }
            distances.extend(sums);
        }
        distances.truncate(self.ids.len().div_ceil(POINTS_PER_PATCH));
        distances
    }

    fn blocks_of(&self, patch: usize) -> Range<usize> {
        let block_count = self.part_weights.len();
        patch * BLOCKS_PER_PATCH..block_count.min((patch + 1) * BLOCKS_PER_PATCH)
    }
}

#[inline(always)]
fn squared_distances(block: &Block, from: Vec3) -> Lanes {
    let [x, y, z] = [from.x, from.y, from.z];
    let mut distances = [0.0; LANES];
    for (lane, distance) in distances.iter_mut().enumerate() {
        let [dx, dy, dz] = [block[0][lane] - x, block[1][lane] - y, block[2][lane] - z];
        *distance = dx * dx + dy * dy + dz * dz;
    }
    distances
}

fn index_of_min(values: &[f32]) -> Option<usize> {
    let min = values.iter().fold(
        f32::MAX,
        |min, &value| if value < min { value } else { min },
    );
    values.iter().position(|&value| value == min)
}

/// Returns the lowest and the highest corner of the box round points that are paired with ids.
fn bounds(points: &[(u32, Vec3)]) -> (Vec3, Vec3) {
    math::bounds(points.iter().map(|&(_, position)| position))
}

/// Orders points so that each patch is compact. Like a k-d tree, it splits them along their longest
/// axis again and again, but always at a whole number of patches.
fn sort_into_patches(points: &mut [(u32, Vec3)]) {
    if points.len() <= POINTS_PER_PATCH {
        return;
    }
    let (min, max) = bounds(points);
    let axis = (max - min).imax();
    let split = points.len().div_ceil(POINTS_PER_PATCH) / 2 * POINTS_PER_PATCH;
    points.select_nth_unstable_by(split, |(_, a), (_, b)| a[axis].total_cmp(&b[axis]));

    let (lower, upper) = points.split_at_mut(split);
    sort_into_patches(lower);
    sort_into_patches(upper);
}
