//! Finds how members that stand too close should step apart, in time that grows as their number.

use crate::math::Vec3;

/// A member heeds at most this many others, so that a heap in one place takes no quadratic time.
const MAX_NEIGHBOURS: usize = 32;
/// Members that are further apart in height than this, in metres, are on different floors.
const MAX_HEIGHT_DIFFERENCE: f32 = 1.5;
/// The golden angle, in radians. Its multiples never line up.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// Positions in a spatial hash, whose square cells are twice as wide as the spacing.
#[derive(Default)]
pub struct Neighbourhood {
    spacing: f32,
    entries: Vec<Entry>,
    /// For each bucket, the index of its last entry.
    last_in_bucket: Vec<Option<u32>>,
}

struct Entry {
    position: Vec3,
    /// The index of the entry before it in its bucket.
    previous: Option<u32>,
}

impl Neighbourhood {
    /// Replaces the positions. `spacing` is the distance that members keep, and must be above 0.
    pub fn fill(&mut self, spacing: f32, positions: impl Iterator<Item = Vec3>) {
        self.spacing = spacing;
        self.entries.clear();
        self.entries.extend(positions.map(|position| Entry {
            position,
            previous: None,
        }));
        self.last_in_bucket.clear();
        self.last_in_bucket
            .resize((4 * self.entries.len()).next_power_of_two(), None);

        for index in 0..self.entries.len() {
            let bucket = self.bucket(self.cell_of(self.entries[index].position));
            self.entries[index].previous = self.last_in_bucket[bucket].replace(index as u32);
        }
    }

    /// The horizontal direction in which the position at `index` has more room. Its length is from 0,
    /// for one that has enough, to 1.
    pub fn push_on(&self, index: usize) -> Vec3 {
        let position = self.entries[index].position;
        // A circle of the spacing's radius is within two cells each way.
        let [x, z] = self.cell_of(position - Vec3::repeat(self.spacing));
        let cells = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|[dx, dz]| [x.wrapping_add(dx), z.wrapping_add(dz)]);
        let others = cells.into_iter().flat_map(|cell| {
            std::iter::successors(self.last_in_bucket[self.bucket(cell)], |&entry| {
                self.entries[entry as usize].previous
            })
        });

        let mut push = Vec3::zeros();
        for other in others
            .filter(|&other| other as usize != index)
            .take(MAX_NEIGHBOURS)
        {
            let offset = position - self.entries[other as usize].position;
            let distance = offset.xz().norm();
            if distance < self.spacing && offset.y.abs() < MAX_HEIGHT_DIFFERENCE {
                let away = Vec3::new(offset.x, 0.0, offset.z)
                    .try_normalize(1e-6)
                    .unwrap_or_else(|| {
                        let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
                        Vec3::new(cos, 0.0, sin)
                    });
                push += away * (1.0 - distance / self.spacing);
            }
        }
        push.cap_magnitude(1.0)
    }

    fn cell_of(&self, position: Vec3) -> [i32; 2] {
        [position.x, position.z]
            .map(|coordinate| (coordinate / (2.0 * self.spacing)).floor() as i32)
    }

    fn bucket(&self, [x, z]: [i32; 2]) -> usize {
        /// Rows of cells lie this far apart in the table. Cells in one row stay next to each other,
        /// which is kind to the processor's cache.
        const ROW_STRIDE: i32 = 7_919;

        x.wrapping_add(z.wrapping_mul(ROW_STRIDE)) as usize & (self.last_in_bucket.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_those_within_the_spacing_are_pushed_apart() {
        let mut neighbourhood = Neighbourhood::default();
        for x in [-7.3, -0.1, 0.0, 0.95, 1000.0] {
            let start = Vec3::new(x, 0.0, -x);
            let offsets = [
                Vec3::zeros(),
                Vec3::x() * 0.25,
                Vec3::z() * 0.6,
                Vec3::y() * 3.0,
            ];
            neighbourhood.fill(0.5, offsets.into_iter().map(|offset| start + offset));
            let pushes = [0, 1, 2, 3].map(|index| neighbourhood.push_on(index));
            assert!(pushes[0].x <= -0.49 && pushes[1].x >= 0.49, "{pushes:?}");
            assert_eq!(pushes[2..], [Vec3::zeros(); 2]);
        }
    }

    #[test]
    fn a_heap_in_one_place_spreads_out() {
        let mut positions = vec![Vec3::zeros(); 200];
        let mut neighbourhood = Neighbourhood::default();
        for _ in 0..1000 {
            neighbourhood.fill(0.5, positions.iter().copied());
            for (index, position) in positions.iter_mut().enumerate() {
                *position += neighbourhood.push_on(index) * 0.1;
            }
        }
        for (index, a) in positions.iter().enumerate() {
            assert!(positions[..index].iter().all(|b| (a - b).norm() > 0.4));
        }
    }
}
