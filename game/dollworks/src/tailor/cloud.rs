//! Points of the skin, laid out so that the processor compares eight at once.
//!
//! A part of a body has about a thousand. For so few, a flat list of patches beats a tree.

use crate::math::{self, Vec3};
use std::array::from_fn;

const LANES: usize = 8;
/// The blocks of lanes in a patch of points that are near each other.
const BLOCKS: usize = 4;
const PATCH: usize = BLOCKS * LANES;
type Lanes = [f32; LANES];

/// One vector for each point of a cloud.
#[derive(Default)]
pub(super) struct Vectors(Vec<[Lanes; 3]>);

impl Vectors {
    fn new(ids: &[u32], of: impl Fn(usize) -> Vec3, padding: f32) -> Self {
        let block = |ids: &[u32]| {
            let mut block = [[padding; LANES]; 3];
            for (lane, &id) in ids.iter().enumerate() {
                let own = of(id as usize);
                (block[0][lane], block[1][lane], block[2][lane]) = (own.x, own.y, own.z);
            }
            block
        };
        Self(ids.chunks(LANES).map(block).collect())
    }
}

#[derive(Default)]
pub(super) struct Cloud {
    ids: Vec<u32>,
    places: Vectors,
    normals: Vectors,
    /// How much each point belongs to the cloud's part.
    shares: Vec<Lanes>,
    /// The lowest and the highest corner of each patch.
    boxes: [Vectors; 2],
}

#[inline(always)]
fn squares(block: &[Lanes; 3], from: Vec3) -> Lanes {
    let (mut sums, [x, y, z]) = ([0.0; LANES], [from.x, from.y, from.z]);
    for (lane, sum) in sums.iter_mut().enumerate() {
        let [x, y, z] = [block[0][lane] - x, block[1][lane] - y, block[2][lane] - z];
        *sum = x * x + y * y + z * z;
    }
    sums
}

fn closest(distances: &[f32]) -> Option<usize> {
    let least = distances.iter().fold(
        f32::MAX,
        |least, &own| if own < least { own } else { least },
    );
    distances.iter().position(|&own| own == least)
}

fn bounds(points: &[(u32, Vec3)]) -> [Vec3; 2] {
    math::bounds(points.iter().map(|own| own.1)).into()
}

fn sort_into_patches(points: &mut [(u32, Vec3)]) {
    if points.len() > PATCH {
        let [low, high] = bounds(points);
        let (axis, half) = (
            (high - low).imax(),
            points.len().div_ceil(PATCH) / 2 * PATCH,
        );
        points.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]));
        let (first, second) = points.split_at_mut(half);
        [first, second].into_iter().for_each(sort_into_patches);
    }
}

impl Cloud {
    /// `point` gives the place, the normal and the share of each id.
    pub fn new(ids: Vec<u32>, point: impl Fn(usize) -> (Vec3, Vec3, f32)) -> Self {
        const FAR_AWAY: f32 = 1e3;
        let mut places: Vec<_> = ids
            .into_iter()
            .map(|id| (id, point(id as usize).0))
            .collect();
        sort_into_patches(&mut places);
        let ids: Vec<_> = places.iter().map(|own| own.0).collect();
        let boxes: Vec<_> = places.chunks(PATCH).map(bounds).collect();
        let patches: Vec<_> = (0..boxes.len() as u32).collect();
        let shares =
            |ids: &[u32]| from_fn(|lane| ids.get(lane).map_or(0.0, |&id| point(id as usize).2));
        Self {
            places: Vectors::new(&ids, |id| point(id).0, FAR_AWAY),
            normals: Vectors::new(&ids, |id| point(id).1, 0.0),
            shares: ids.chunks(LANES).map(shares).collect(),
            boxes: [0, 1].map(|side| Vectors::new(&patches, |patch| boxes[patch][side], FAR_AWAY)),
            ids,
        }
    }

    /// The square of each patch's distance.
    fn distances(&self, at: Vec3) -> Vec<f32> {
        let (at, mut all) = (
            [at.x, at.y, at.z],
            Vec::with_capacity(self.boxes[0].0.len() * LANES),
        );
        for (low, high) in self.boxes[0].0.iter().zip(&self.boxes[1].0) {
            let mut sums = [0.0; LANES];
            for axis in 0..3 {
                for (lane, sum) in sums.iter_mut().enumerate() {
                    let [below, above] = [low[axis][lane] - at[axis], at[axis] - high[axis][lane]];
                    // Without a branch. At most one of the two is above 0.
                    let apart = 0.5 * (below + below.abs() + above + above.abs());
                    *sum += apart * apart;
                }
            }
            all.extend(sums);
        }
        all.truncate(self.ids.len().div_ceil(PATCH));
        all
    }

    fn blocks(&self, patch: usize) -> std::ops::Range<usize> {
        patch * BLOCKS..self.shares.len().min((patch + 1) * BLOCKS)
    }

    pub fn gather(&self, values: &[Vec3]) -> Vectors {
        Vectors::new(&self.ids, |id| values[id], 0.0)
    }

    /// The id of the point that is most like this one in place, normal and share. A zero normal does not count.
    pub fn nearest(&self, at: Vec3, normal: Vec3, share: f32) -> Option<usize> {
        // What a difference of 1 counts as, in metres.
        const NORMAL: f32 = 0.04;
        const SHARE: f32 = 0.05;
        let (mut least, mut blocks) = ([f32::MAX; LANES], [0u32; LANES]);
        let distances = self.distances(at);
        let (first, mut best) = (closest(&distances)?, f32::MAX);
        for patch in std::iter::once(first).chain(0..distances.len()) {
            if distances[patch] >= best {
                continue;
            }
            for block in self.blocks(patch) {
                let (apart, turned) = (
                    squares(&self.places.0[block], at),
                    squares(&self.normals.0[block], normal),
                );
                for (lane, own) in self.shares[block].iter().enumerate() {
                    let unlike = (own - share) * SHARE;
                    let cost = apart[lane] + turned[lane] * (NORMAL * NORMAL) + unlike * unlike;
                    let is_less = cost < least[lane];
                    blocks[lane] = if is_less { block as u32 } else { blocks[lane] };
                    least[lane] = if is_less { cost } else { least[lane] };
                }
            }
            best = least.into_iter().fold(best, f32::min);
        }
        let lane = (0..LANES).min_by(|&a, &b| least[a].total_cmp(&least[b]))?;
        self.ids
            .get(blocks[lane] as usize * LANES + lane)
            .map(|&id| id as usize)
    }

    /// The mean of `values`, and the mean place, of the points near `at`. Those within `radius` count most, and
    /// those that face another way count less. From far off the mean takes in more, so it stays smooth.
    pub fn mean(&self, values: &Vectors, at: Vec3, normal: Vec3, radius: f32) -> Option<[Vec3; 2]> {
        let (steepness, facing) = (0.25 / (radius * radius), 0.25 * normal.norm_squared());
        let (mut sums, mut total) = ([[0.0f32; LANES]; 6], [0.0f32; LANES]);
        let distances = self.distances(at);
        // A point that is further than this weighs under a thousandth of the nearest.
        let reach = 4.0 * distances[closest(&distances)?] + 3.0 / steepness;
        let patches = (0..distances.len()).filter(|&patch| distances[patch] < reach);
        for block in patches.flat_map(|patch| self.blocks(patch)) {
            let (places, shares, values) =
                (&self.places.0[block], &self.shares[block], &values.0[block]);
            let (apart, turned) = (squares(places, at), squares(&self.normals.0[block], normal));
            for lane in 0..LANES {
                // The floor keeps the numbers normal, since tiny ones are slow.
                let fall = 1.0 / (1.0 + apart[lane] * steepness + turned[lane] * facing) + 1e-5;
                let weight = shares[lane] * (fall * fall) * (fall * fall) * fall;
                total[lane] += weight;
                for axis in 0..3 {
                    sums[axis][lane] += values[axis][lane] * weight;
                    sums[3 + axis][lane] += places[axis][lane] * weight;
                }
            }
        }
        let total: f32 = total.iter().sum();
        let mean =
            |first: usize| Vec3::from_fn(|axis, _| sums[first + axis].iter().sum::<f32>() / total);
        (total > 0.0).then(|| [mean(0), mean(3)])
    }
}
