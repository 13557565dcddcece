//! Measures a walk or a run: how fast it goes, and when each foot is planted.
//!
//! The clip is played on the spot and sampled evenly. A planted foot then moves backwards at the
//! speed at which the character would travel. Each run of samples in which a foot moves backwards
//! is a backstroke, and the low part of a long backstroke is a stance. Between stances the foot
//! swings. All of it is in upright space, and pairs are left, then right.
//!
//! "Upright space" has the model's units, with the floor at 0, Y up, Z ahead and X to the left. A
//! leg's `sole` is the few points of its foot that can touch the floor.

use super::{
    baked_clip::{BakedClip, Channel},
    layers::ArmUse,
    metrics::HumanoidMetrics,
    motion::Motion,
};
use crate::math::{self, Vec3};
use std::sync::Arc;

const SAMPLES_PER_SECOND: f32 = 60.0;
/// A short clip is sampled more densely, so that a stance still spans several samples.
const MIN_SAMPLES: usize = 48;
/// Bounds the work on a long clip.
const MAX_SAMPLES: usize = 600;

/// A backstroke is a step only if it is longer than this fraction of the foot's longest.
const MIN_BACKSTROKE_FRACTION: f32 = 0.4;
/// The percentile of a sole's heights that counts as the floor. The very lowest may dip under it.
const FLOOR_PERCENTILE: f32 = 0.15;
/// A sole is planted below this fraction of its greatest height over the floor.
const PLANTED_LIFT_FRACTION: f32 = 0.25;
/// The lower limit of that threshold, as a fraction of the body's height.
const MIN_PLANTED_HEIGHT: f32 = 0.005;
/// Its upper limit, likewise.
const MAX_PLANTED_HEIGHT: f32 = 0.02;
/// The fraction of a swing in which the foot rises, and also that in which it comes down.
const LIFT_FRACTION: f32 = 0.25;

/// The ground passes at no less than this fraction of a planted ankle's speed. On a large foot
/// that rolls, the lowest point of the sole says little.
const MIN_ANKLE_SPEED_FRACTION: f32 = 0.7;
/// A clip steps on the spot if its stride, the distance of two steps, is less than this fraction
/// of the leg's length.
const MIN_STRIDE: f32 = 0.2;
/// A clip goes in another direction if its planted soles move sideways by more than this fraction
/// of how far they move backwards.
const MAX_SIDEWAYS_FRACTION: f32 = 0.4;

/// Below the clip's speed, the stride scales with the speed to this power. The cadence makes up
/// the rest.
const STRIDE_SCALE_EXPONENT: f32 = 0.7;
/// A stride is shortened to no less than this fraction.
const MIN_STRIDE_SCALE: f32 = 0.5;

/// A looping walk or run in one direction, measured on one body.
#[derive(Clone)]
pub struct Gait {
    /// The clip, without its root motion and with its planted soles on the floor.
    pub clip: Arc<BakedClip>,
    /// What it does with an item that takes both hands.
    pub(super) arms: ArmUse,
    /// The distance that one cycle of two steps covers, in the model's units.
    pub distance_per_cycle: f32,
    /// The unit direction of travel.
    direction: Vec3,
    /// The mean position of each ankle, towards which a shortened stride shrinks.
    mean_ankles: [Vec3; 2],
    /// The seconds of one cycle. A clip may hold several.
    pub seconds_per_cycle: f32,
    /// A time in the clip at which the left foot is half-way through a stance. Cycles are counted
    /// from there, which keeps all gaits in step with each other.
    phase_origin_seconds: f32,
    /// When each foot touches down, in cycles from there.
    pub touchdown_phases: [f32; 2],
    /// Both feet, at even intervals over the clip.
    samples: Vec<[FootSample; 2]>,
}

/// One foot at one moment. Unlike the rotations of its joints, these can be summed over gaits.
#[derive(Clone, Copy, Default)]
pub struct FootSample {
    /// How far it is in the air: 0 while it is planted, and 1 in mid-swing.
    pub airborne_fraction: f32,
    /// The position of its ankle, in upright space.
    pub upright_ankle_position: Vec3,
}

impl Gait {
    /// Measures a clip that should travel in `direction`, which is in upright space.
    ///
    /// It fails if the feet take no steps that way. `is_trusted` is for a clip that is known to go
    /// that way, which fails only if a foot has no stance at all.
    pub(super) fn measure(
        metrics: &HumanoidMetrics,
        clip: &BakedClip,
        direction: Vec3,
        arms: ArmUse,
        is_trusted: bool,
    ) -> Result<Self, &'static str> {
        let mut clip = clip.clone();
        clip.keep_in_place();
        bring_to_origin(metrics, &mut clip);
        let sample_count = ((clip.duration_seconds() * SAMPLES_PER_SECOND) as usize)
            .clamp(MIN_SAMPLES, MAX_SAMPLES);
        let tracks = pose_feet(metrics, &clip, sample_count)
            .map(|poses| FootTrack::new(metrics, &poses, direction, is_trusted));
        let [left, right] = &tracks;

        // The planted feet tell how far the ground passes in each sample.
        let planted: Vec<&FootInterval> = left.planted().chain(right.planted()).collect();
        let sole_travel = mean(&planted, |interval| -interval.sole_motion.dot(&direction));
        let ankle_travel = mean(&planted, |interval| interval.backstroke);
        let sideways_travel = mean(&planted, |interval| {
            interval.sole_motion.cross(&direction).y
        });
        let travel_per_sample = sole_travel.max(MIN_ANKLE_SPEED_FRACTION * ankle_travel);

        let cycles = left.stances.len().min(right.stances.len());
        let stride = travel_per_sample * sample_count as f32 / cycles.max(1) as f32;
        let goes_astray = stride < MIN_STRIDE * metrics.leg_length
            || sideways_travel.abs() > MAX_SIDEWAYS_FRACTION * travel_per_sample
            || goes_the_other_way(&tracks);
        if cycles == 0 || (goes_astray && !is_trusted) {
            return Err("its feet take no steps that way");
        }

        let mut heights: Vec<f32> = planted
            .iter()
            .map(|interval| interval.sole_height)
            .collect();
        let floor_height = math::percentile(&mut heights, 0.5).unwrap_or(0.0);
        lower_clip(metrics, &mut clip, floor_height);

        let ankle_paths = tracks
            .each_ref()
            .map(|track| track.slip_free_ankles(direction * travel_per_sample));
        let foot_sample = |side: usize, sample: usize| FootSample {
            airborne_fraction: tracks[side].air(sample, sample_count),
            upright_ankle_position: ankle_paths[side][sample] - Vec3::y() * floor_height,
        };
        let samples = (0..sample_count)
            .map(|sample| [foot_sample(0, sample), foot_sample(1, sample)])
            .collect();

        let first_stance = &left.stances[0];
        let mid_stance_sample = first_stance[0] as f32 + first_stance.len() as f32 / 2.0;
        let [left_phase, right_phase] = tracks.each_ref().map(|track| {
            (track.stances[0][0] as f32 - mid_stance_sample) * cycles as f32 / sample_count as f32
        });
        Ok(Self {
            touchdown_phases: [left_phase, right_phase.rem_euclid(1.0)],
            distance_per_cycle: stride,
            direction,
            mean_ankles: ankle_paths
                .each_ref()
                .map(|path| path.iter().sum::<Vec3>() / sample_count as f32),
            seconds_per_cycle: clip.duration_seconds() / cycles as f32,
            phase_origin_seconds: mid_stance_sample * clip.duration_seconds() / sample_count as f32,
            samples,
            arms,
            clip: Arc::new(clip),
        })
    }

    /// The same steps, as another clip of the same length shows them.
    pub(super) fn with_clip(&self, clip: BakedClip, arms: ArmUse) -> Self {
        Self {
            clip: Arc::new(clip),
            arms,
            ..self.clone()
        }
    }

    /// Which of [`Motion::DIRECTIONS`] it travels in.
    pub(super) fn direction_index(&self) -> usize {
        let mut directions = Motion::DIRECTIONS.iter();
        directions
            .position(|&direction| direction == self.direction)
            .unwrap_or(0)
    }

    /// The clip's time after some cycles.
    pub(super) fn time_at(&self, cycles: f64) -> f32 {
        let seconds =
            f64::from(self.phase_origin_seconds) + cycles * f64::from(self.seconds_per_cycle);
        seconds.rem_euclid(f64::from(self.clip.duration_seconds())) as f32
    }

    /// The inverse of [`Self::time_at`].
    pub(super) fn cycles_at(&self, time: f32) -> f64 {
        ((time - self.phase_origin_seconds) / self.seconds_per_cycle).into()
    }

    /// The speed at which the clip travels as it was made, in the model's units per second.
    pub fn speed(&self) -> f32 {
        self.distance_per_cycle / self.seconds_per_cycle
    }

    /// The fraction of its stride to take at a speed. A clip that only slowed down would seem to
    /// float, so a slower character takes shorter steps too.
    pub fn stride_scale(&self, speed: f32) -> f32 {
        (speed / self.speed())
            .powf(STRIDE_SCALE_EXPONENT)
            .clamp(MIN_STRIDE_SCALE, 1.0)
    }

    /// The clip's time after some `cycles`, and where the feet are then, with the ankles' swing
    /// along the direction of travel scaled by `stride_scale`.
    pub(super) fn sample(&self, cycles: f64, stride_scale: f32) -> (f32, [FootSample; 2]) {
        let time = self.time_at(cycles);

        // A sample stands for the middle of its interval, hence the half. Adding a whole loop keeps
        // the index from going below 0.
        let count = self.samples.len();
        let index = time / self.clip.duration_seconds() * count as f32 + count as f32 - 0.5;
        let previous = self.samples[index as usize % count];
        let next = self.samples[(index as usize + 1) % count];
        let fraction = index.fract();

        let feet = [0, 1].map(|side: usize| {
            let ankle = previous[side]
                .upright_ankle_position
                .lerp(&next[side].upright_ankle_position, fraction);
            let ahead_of_mean = (ankle - self.mean_ankles[side]).dot(&self.direction);
            FootSample {
                airborne_fraction: previous[side].airborne_fraction
                    + (next[side].airborne_fraction - previous[side].airborne_fraction) * fraction,
                upright_ankle_position: ankle
                    - self.direction * ahead_of_mean * (1.0 - stride_scale),
            }
        });
        (time, feet)
    }
}

/// Where a clip has one foot at one time.
struct FootPose {
    ankle: Vec3,
    sole: Vec<Vec3>,
}

/// The poses of each foot at the ends of `interval_count` even intervals, which cover the clip.
fn pose_feet(
    metrics: &HumanoidMetrics,
    clip: &BakedClip,
    interval_count: usize,
) -> [Vec<FootPose>; 2] {
    let mut pose = metrics.at_rest();
    let mut feet = [Vec::new(), Vec::new()];
    for index in 0..=interval_count {
        let time = clip.duration_seconds() * index as f32 / interval_count as f32;
        clip.write_pose_at(time, &mut pose.locals);
        for (foot, leg) in feet.iter_mut().zip(&metrics.legs) {
            foot.push(FootPose {
                ankle: pose.position(leg.foot),
                sole: leg.sole.positions(&pose).collect(),
            });
        }
    }
    feet
}

/// What one foot does in one sample, which is the interval from one of its poses to the next.
struct FootInterval {
    /// The mean height of the sole's lowest point.
    sole_height: f32,
    /// The displacement of that point.
    sole_motion: Vec3,
    /// The mean position of the ankle.
    ankle: Vec3,
    /// How far the ankle moves against the direction of travel. It is negative on its way forwards.
    backstroke: f32,
}

impl FootInterval {
    /// `None` for a sole with no points.
    fn between(start: &FootPose, end: &FootPose, direction: Vec3) -> Option<Self> {
        let (lowest_start, lowest_end) =
            start
                .sole
                .iter()
                .zip(&end.sole)
                .min_by(|(a_start, a_end), (b_start, b_end)| {
                    (a_start.y + a_end.y).total_cmp(&(b_start.y + b_end.y))
                })?;
        Some(Self {
            sole_height: (lowest_start.y + lowest_end.y) / 2.0,
            sole_motion: lowest_end - lowest_start,
            ankle: (start.ankle + end.ankle) / 2.0,
            backstroke: (start.ankle - end.ankle).dot(&direction),
        })
    }
}

/// The mean of a measure over some intervals, or 0 if there are none.
fn mean(intervals: &[&FootInterval], measure: impl Fn(&FootInterval) -> f32) -> f32 {
    let sum: f32 = intervals.iter().copied().map(measure).sum();
    sum / intervals.len().max(1) as f32
}

/// Whether the feet swing where they should be planted. A foot that skims the floor in its swing could
/// otherwise pass for a planted one.
///
/// A planted foot has its sole lower than a swinging one, has its ankle lower, and takes longer. Each of these
/// fails in some good clip, as the last does in every run, so two of the three decide.
fn goes_the_other_way(tracks: &[FootTrack; 2]) -> bool {
    let is_positive = |measure: fn(&FootInterval) -> f32| {
        let intervals = tracks.iter().flat_map(|track| &track.intervals);
        intervals.map(measure).sum::<f32>() > 0.0
    };
    let signs = [
        is_positive(|interval| interval.backstroke * interval.sole_height),
        is_positive(|interval| interval.backstroke * interval.ankle.y),
        is_positive(|interval| -interval.backstroke.signum()),
    ];
    signs.into_iter().filter(|&is_wrong| is_wrong).count() >= 2
}

/// What one foot does over the whole clip.
struct FootTrack {
    /// One for each sample.
    intervals: Vec<FootInterval>,
    /// The samples of each stance, in order. A stance may wrap round the end of the clip.
    stances: Vec<Vec<usize>>,
}

impl FootTrack {
    fn new(
        metrics: &HumanoidMetrics,
        poses: &[FootPose],
        direction: Vec3,
        is_trusted: bool,
    ) -> Self {
        let intervals: Vec<FootInterval> = poses
            .windows(2)
            .filter_map(|pair| FootInterval::between(&pair[0], &pair[1], direction))
            .collect();
        let stances = find_stances(metrics, &intervals, is_trusted);
        Self { intervals, stances }
    }

    /// The intervals of all its stances.
    fn planted(&self) -> impl Iterator<Item = &FootInterval> {
        self.stances
            .iter()
            .flatten()
            .map(|&sample| &self.intervals[sample])
    }

    /// How far the foot is in the air at a sample. It rises from 0 to 1 with the distance to the
    /// nearest planted sample, either way round the loop.
    fn air(&self, sample: usize, sample_count: usize) -> f32 {
        let samples_to_stance = self
            .stances
            .iter()
            .flatten()
            .map(|&planted| {
                let distance = sample.abs_diff(planted);
                distance.min(sample_count - distance)
            })
            .min()
            .unwrap_or(0);
        let samples_per_swing =
            (sample_count - self.planted().count()) as f32 / self.stances.len() as f32;
        (samples_to_stance as f32 / (LIFT_FRACTION * samples_per_swing).max(1.0)).min(1.0)
    }

    /// The ankle at each sample, corrected so that a planted sole moves straight back by exactly
    /// `travel_per_sample`, however unevenly the clip moves it.
    fn slip_free_ankles(&self, travel_per_sample: Vec3) -> Vec<Vec3> {
        let corrections = self.stance_corrections(travel_per_sample);
        let count = corrections.len();
        // The distance to the nearest planted sample, and its correction. Round the loop, a `step`
        // of `count - 1` goes one sample backwards.
        let nearest_planted = |sample: usize, step: usize| -> (f32, Vec3) {
            (0..count)
                .find_map(|distance| {
                    let correction = corrections[(sample + distance * step) % count]?;
                    Some((distance as f32, correction))
                })
                .unwrap_or_default()
        };

        // A swing interpolates from the correction of one stance to that of the next.
        let mut ankles = Vec::with_capacity(count);
        for (sample, interval) in self.intervals.iter().enumerate() {
            let (samples_since, previous) = nearest_planted(sample, count - 1);
            let (samples_until, next) = nearest_planted(sample, 1);
            let fraction = samples_since / (samples_since + samples_until).max(1.0);
            ankles.push(interval.ankle + previous.lerp(&next, fraction));
        }
        ankles
    }

    /// For each planted sample, the horizontal shift that undoes the sole's slip over the ground.
    /// The shifts of a stance have a mean of zero, so the foot stays near its animated path.
    fn stance_corrections(&self, travel_per_sample: Vec3) -> Vec<Option<Vec3>> {
        let horizontal = Vec3::new(1.0, 0.0, 1.0);
        let mut corrections = vec![None; self.intervals.len()];
        for stance in &self.stances {
            // How far the sole has slipped since the touchdown, at the middle of each sample.
            let mut drifts: Vec<Vec3> = Vec::with_capacity(stance.len());
            let mut total_slip = Vec3::zeros();
            for &sample in stance {
                let slip = (self.intervals[sample].sole_motion + travel_per_sample)
                    .component_mul(&horizontal);
                total_slip += slip;
                drifts.push(total_slip - slip / 2.0);
            }

            let mean_drift = drifts.iter().sum::<Vec3>() / stance.len() as f32;
            for (&sample, drift) in stance.iter().zip(drifts) {
                corrections[sample] = Some(mean_drift - drift);
            }
        }
        corrections
    }
}

/// The samples of each stance of one foot: those from the first to the last at which the sole is
/// low, in each long backstroke. With `is_trusted`, a backstroke that stays above the floor counts
/// too, and its lowest point stands in for the floor.
fn find_stances(
    metrics: &HumanoidMetrics,
    intervals: &[FootInterval],
    is_trusted: bool,
) -> Vec<Vec<usize>> {
    let mut heights: Vec<f32> = intervals
        .iter()
        .map(|interval| interval.sole_height)
        .collect();
    let floor = math::percentile(&mut heights, FLOOR_PERCENTILE).unwrap_or(0.0);
    let top = math::percentile(&mut heights, 1.0).unwrap_or(0.0);
    let planted_height = floor
        + (PLANTED_LIFT_FRACTION * (top - floor)).clamp(
            MIN_PLANTED_HEIGHT * metrics.height,
            MAX_PLANTED_HEIGHT * metrics.height,
        );

    // Start the loop where the foot is not moving back, so that no backstroke is cut in two.
    let start = intervals
        .iter()
        .position(|interval| interval.backstroke <= 0.0)
        .unwrap_or(0);
    let samples: Vec<usize> = (0..intervals.len())
        .map(|offset| (start + offset) % intervals.len())
        .collect();
    let backstrokes = samples.split(|&sample| intervals[sample].backstroke <= 0.0);
    let length_of = |backstroke: &[usize]| -> f32 {
        backstroke
            .iter()
            .map(|&sample| intervals[sample].backstroke)
            .sum()
    };
    let longest = backstrokes.clone().map(length_of).fold(0.0, f32::max);

    let mut stances = Vec::new();
    for backstroke in backstrokes {
        let lowest = backstroke
            .iter()
            .map(|&sample| intervals[sample].sole_height)
            .fold(f32::MAX, f32::min);
        let allowance = if is_trusted {
            (lowest - floor).max(0.0)
        } else {
            0.0
        };
        let is_low = |&sample: &usize| intervals[sample].sole_height < planted_height + allowance;

        if length_of(backstroke) > MIN_BACKSTROKE_FRACTION * longest
            && let Some(touchdown) = backstroke.iter().position(is_low)
            && let Some(lift_off) = backstroke.iter().rposition(is_low)
        {
            stances.push(backstroke[touchdown..=lift_off].to_vec());
        }
    }
    stances
}

/// Lowers the whole body by `height` throughout a clip.
pub fn lower_clip(metrics: &HumanoidMetrics, clip: &mut BakedClip, height: f32) {
    let rest = metrics.at_rest();
    // `move_whole_body` moves the pelvis, and any foot that is not under it. `rewrite` keeps a
    // change of position only where the clip keys it.
    for bone in metrics.bones_that_carry_body() {
        clip.ensure_keyed(bone, Channel::Position, &rest.locals[bone]);
    }
    clip.rewrite(&rest, |pose| {
        metrics.move_whole_body(pose, Vec3::y() * -height)
    });
}

/// Moves a gait over the character's own place, if it was recorded or cut from further along its way.
fn bring_to_origin(metrics: &HumanoidMetrics, clip: &mut BakedClip) {
    /// A runner's hips may be this far from where they stand, as a fraction of the leg's length.
    const MAX_OFFSET: f32 = 0.3;

    let rest = metrics.at_rest();
    let mut first_pose = rest.clone();
    clip.write_pose_at(0.0, &mut first_pose.locals);
    let [left_hip, right_hip] = metrics
        .legs
        .each_ref()
        .map(|leg| math::position(&metrics.upright_bind_transform(leg.thigh)));
    let offset = math::perpendicular_part(
        metrics.hip_joints_midpoint(&first_pose) - left_hip.lerp(&right_hip, 0.5),
        Vec3::y(),
    );
    if offset.norm() > MAX_OFFSET * metrics.leg_length {
        for bone in metrics.bones_that_carry_body() {
            clip.ensure_keyed(bone, Channel::Position, &rest.local(bone));
        }
        clip.rewrite(&rest, |pose| metrics.move_whole_body(pose, -offset));
    }
}
