//! Keeps walkers apart, in time that grows as their number.
//!
//! One that is too close to another steps away. That alone would not hold against a horde that presses on,
//! so nobody goes toward a neighbour faster than that one gives way, and the room between them allows.

use crate::math::Vec3;

/// A member heeds at most this many others, so that a heap in one place takes no quadratic time.
const MAX_NEIGHBOURS: usize = 96;
/// A walker heeds those within this many times the spacing.
const SIGHT_SPACINGS: f32 = 1.6;
/// A walker may use up the room ahead of it in this time.
const BRAKING_SECONDS: f32 = 0.3;
/// The fastest that a walker steps away from its neighbours, in metres per second. With twice this, each
/// overshoots, and a dense crowd boils.
const MAX_SIDESTEP_SPEED: f32 = 1.5;
/// A slower sidestep is left out, so that a crowd comes to rest.
const MIN_SIDESTEP_SPEED: f32 = 0.02;
/// Members that are further apart in height than this, in metres, are on different floors.
const MAX_HEIGHT_DIFFERENCE: f32 = 1.5;
/// The golden angle, in radians. Its multiples never line up.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// One of those who keep apart.
#[derive(Clone, Copy)]
pub struct Walker {
    /// The place of its feet.
    pub position: Vec3,
    /// How it has really been moving, which a wall or a neighbour may have held back.
    pub velocity: Vec3,
}

/// How a walker gives way to its neighbours.
#[derive(Clone, Copy)]
pub struct Steering {
    /// The fraction of its wanted velocity that it has room for.
    pace: f32,
    /// The velocity with which it steps aside.
    sidestep: Vec3,
}

impl Default for Steering {
    /// That of a walker with no neighbours.
    fn default() -> Self {
        Self {
            pace: 1.0,
            sidestep: Vec3::zeros(),
        }
    }
}

impl Steering {
    /// The velocity of a walker that wants this one.
    pub fn velocity(&self, wanted: Vec3) -> Vec3 {
        wanted * self.pace + self.sidestep
    }
}

/// Another walker, as one sees it.
struct Neighbour {
    /// The horizontal unit direction to it.
    toward: Vec3,
    distance: f32,
    velocity: Vec3,
}

/// Walkers in a spatial hash, whose square cells are twice as wide as a walker sees.
#[derive(Default)]
pub struct Neighbourhood {
    spacing: f32,
    entries: Vec<Entry>,
    /// For each bucket, the index of its last entry.
    last_in_bucket: Vec<Option<u32>>,
}

struct Entry {
    walker: Walker,
    /// The index of the entry before it in its bucket.
    previous: Option<u32>,
}

impl Neighbourhood {
    /// Replaces the walkers. `spacing` is the distance that members keep, and must be above 0.
    pub fn fill(&mut self, spacing: f32, walkers: impl Iterator<Item = Walker>) {
        self.spacing = spacing;
        self.entries.clear();
        self.entries.extend(walkers.map(|walker| Entry {
            walker,
            previous: None,
        }));
        self.last_in_bucket.clear();
        self.last_in_bucket
            .resize((4 * self.entries.len()).next_power_of_two(), None);

        for index in 0..self.entries.len() {
            let bucket = self.bucket(self.cell_of(self.entries[index].walker.position));
            self.entries[index].previous = self.last_in_bucket[bucket].replace(index as u32);
        }
    }

    /// Works out how the walker at `index` should go, if it wants this horizontal velocity.
    pub fn steer(&self, index: usize, wanted: Vec3) -> Steering {
        let neighbours: Vec<Neighbour> = self.neighbours_of(index).collect();
        if neighbours.is_empty() {
            return Steering::default();
        }
        let mut push = Vec3::zeros();
        for neighbour in &neighbours {
            push -= neighbour.toward * (1.0 - neighbour.distance / self.spacing).max(0.0);
        }
        let mut sidestep = push.cap_magnitude(1.0) * MAX_SIDESTEP_SPEED;

        let pace = if wanted == Vec3::zeros() {
            // It may be told to set off before the next call.
            0.0
        } else {
            let allowed = self.best_velocity(wanted, &neighbours);
            let pace = (allowed.dot(&wanted) / wanted.norm_squared()).max(0.0);
            sidestep += allowed - wanted * pace;
            pace
        };
        if sidestep.norm() < MIN_SIDESTEP_SPEED {
            sidestep = Vec3::zeros();
        }
        Steering { pace, sidestep }
    }

    /// Returns the velocity that gains most ground along `wanted`, of those in a fan of directions. So a
    /// horde flows round what it cannot get through.
    fn best_velocity(&self, wanted: Vec3, neighbours: &[Neighbour]) -> Vec3 {
        /// The angles from `wanted` that are tried, in degrees.
        const FAN: [f32; 9] = [0.0, 20.0, -20.0, 40.0, -40.0, 60.0, -60.0, 80.0, -80.0];

        let ahead = wanted.normalize();
        let left = Vec3::y().cross(&ahead);
        let mut best = Vec3::zeros();
        for degrees in FAN {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let direction = ahead * cos + left * sin;
            let limits = neighbours
                .iter()
                .filter_map(|neighbour| self.speed_limit(direction, neighbour));
            let full_speed = wanted.norm() * cos.sqrt();
            let speed = limits.fold(full_speed, f32::min);
            if degrees == 0.0 && speed == full_speed {
                return wanted;
            }
            if speed * cos > best.dot(&ahead) {
                best = direction * speed;
            }
        }
        best
    }

    /// The fastest that a walker may go in a unit direction. `None` if the neighbour is not in that way.
    fn speed_limit(&self, direction: Vec3, neighbour: &Neighbour) -> Option<f32> {
        /// A walker may brush past another at this fraction of the spacing.
        const PASSING_FRACTION: f32 = 0.85;

        let distance_ahead = neighbour.distance * neighbour.toward.dot(&direction);
        let miss_squared = neighbour.distance.powi(2) - distance_ahead.powi(2);
        if distance_ahead <= 0.0 || miss_squared >= (PASSING_FRACTION * self.spacing).powi(2) {
            return None;
        }
        let room = distance_ahead - (self.spacing.powi(2) - miss_squared).sqrt();
        let giving_way = neighbour.velocity.dot(&direction).max(0.0);
        Some((giving_way + room / BRAKING_SECONDS).max(0.0))
    }

    /// The others that are in sight of the walker at `index`.
    fn neighbours_of(&self, index: usize) -> impl Iterator<Item = Neighbour> {
        let position = self.entries[index].walker.position;
        // A circle of that radius is within two cells each way.
        let [x, z] = self.cell_of(position - Vec3::repeat(self.sight()));
        let cells = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|[dx, dz]| [x.wrapping_add(dx), z.wrapping_add(dz)]);
        let others = cells.into_iter().flat_map(|cell| {
            std::iter::successors(self.last_in_bucket[self.bucket(cell)], |&entry| {
                self.entries[entry as usize].previous
            })
        });

        let as_neighbour = move |other: u32| {
            let other = self.entries[other as usize].walker;
            let offset = other.position - position;
            let distance = offset.xz().norm();
            if distance >= self.sight() || offset.y.abs() >= MAX_HEIGHT_DIFFERENCE {
                return None;
            }
            // Of those in the very same place, each takes another way out.
            let toward = Vec3::new(offset.x, 0.0, offset.z)
                .try_normalize(1e-6)
                .unwrap_or_else(|| {
                    let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
                    Vec3::new(cos, 0.0, sin)
                });
            Some(Neighbour {
                toward,
                distance,
                velocity: other.velocity,
            })
        };
        others
            .filter(move |&other| other as usize != index)
            .take(MAX_NEIGHBOURS)
            .filter_map(as_neighbour)
    }

    /// The distance within which a walker heeds another.
    fn sight(&self) -> f32 {
        SIGHT_SPACINGS * self.spacing
    }

    fn cell_of(&self, position: Vec3) -> [i32; 2] {
        [position.x, position.z]
            .map(|coordinate| (coordinate / (2.0 * self.sight())).floor() as i32)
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

    const SPACING: f32 = 0.6;

    /// Lets walkers go for some seconds, each at the velocity that `wanted` gives for its index and position.
    fn walk(
        starts: impl Iterator<Item = Vec3>,
        seconds: usize,
        wanted: impl Fn(usize, Vec3) -> Vec3,
    ) -> Vec<Vec3> {
        const DT: f32 = 0.1;

        let mut walkers: Vec<_> = starts
            .map(|position| Walker {
                position,
                velocity: Vec3::zeros(),
            })
            .collect();
        let mut neighbourhood = Neighbourhood::default();
        for _ in 0..10 * seconds {
            neighbourhood.fill(SPACING, walkers.iter().copied());
            for (index, walker) in walkers.iter_mut().enumerate() {
                let wanted = wanted(index, walker.position);
                walker.velocity = neighbourhood.steer(index, wanted).velocity(wanted);
                walker.position += walker.velocity * DT;
            }
        }
        walkers.iter().map(|walker| walker.position).collect()
    }

    fn grid(side: usize, step: f32) -> impl Iterator<Item = Vec3> {
        (0..side * side)
            .map(move |index| Vec3::new((index % side) as f32, 0.0, (index / side) as f32) * step)
    }

    fn smallest_gap(positions: &[Vec3]) -> f32 {
        let gaps = positions
            .iter()
            .enumerate()
            .flat_map(|(index, a)| positions[..index].iter().map(move |b| (a - b).norm()));
        gaps.fold(f32::INFINITY, f32::min)
    }

    #[test]
    fn only_those_within_the_spacing_are_pushed_apart() {
        for x in [-7.3, -0.1, 0.0, 0.95, 1000.0] {
            let starts = [
                Vec3::zeros(),
                Vec3::x() * 0.25,
                Vec3::z() * 0.7,
                Vec3::y() * 3.0,
            ]
            .map(|offset| Vec3::new(x, 0.0, -x) + offset);
            let ends = walk(starts.into_iter(), 2, |_, _| Vec3::zeros());
            assert!(ends[1].x - ends[0].x > 0.58, "{ends:?}");
            assert_eq!(ends[2..], starts[2..]);
        }
    }

    #[test]
    fn a_heap_in_one_place_spreads_out() {
        let ends = walk(std::iter::repeat_n(Vec3::zeros(), 200), 30, |_, _| {
            Vec3::zeros()
        });
        assert!(smallest_gap(&ends) > 0.8 * SPACING);
    }

    #[test]
    fn a_horde_that_chases_one_point_stands_round_it() {
        for speed in [1.1, 3.0, 6.0] {
            let target = Vec3::new(10.0, 0.0, 40.0);
            let ends = walk(grid(30, 1.0), 60, |_, position| {
                (target - position).cap_magnitude(speed)
            });
            let gap = smallest_gap(&ends);
            assert!(gap > 0.7 * SPACING, "{gap} m at {speed} m/s");
            // Packed tightly, they would fill a circle of 9.5 m. Most stay on the side that they came from.
            let middle = ends.iter().sum::<Vec3>() / ends.len() as f32;
            assert!(ends.iter().all(|end| (end - middle).norm() < 15.0));
            for side in [Vec3::x(), -Vec3::x(), Vec3::z(), -Vec3::z()] {
                let place = target + side * 2.0;
                assert!(ends.iter().any(|end| (end - place).norm() < SPACING));
            }
        }
    }

    #[test]
    fn two_who_meet_head_on_pass_each_other() {
        let ahead = [Vec3::z(), -Vec3::z()];
        let ends = walk(ahead.into_iter().map(|way| way * -3.0), 8, |index, _| {
            ahead[index]
        });
        assert!(ends[0].z > 2.0 && ends[1].z < -2.0, "{ends:?}");
    }

    #[test]
    fn a_close_formation_keeps_its_speed() {
        let ends = walk(grid(8, 0.8), 10, |_, _| Vec3::z());
        for (start, end) in grid(8, 0.8).zip(ends) {
            assert!((end - start - Vec3::z() * 10.0).norm() < 0.3, "{end}");
        }
    }
}
