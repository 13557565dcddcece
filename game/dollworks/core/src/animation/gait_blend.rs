//! Blends gaits to match a velocity.
//!
//! A gait is a measured walk or run in one direction, and a pace has one for each direction. All gaits share
//! one phase, which advances as fast as their strides need to cover the ground, so that the feet do not
//! slide. The cadence is that rate, in cycles of two steps per second.
//!
//! Vectors are in upright space: the model's units, with the floor at 0, Y up, Z ahead and X to the left.
//! `math::ease` is the fraction of the way to a goal that exponential smoothing covers in one tick.

use super::{
    foot_ik::{FloorMotion, FootIkInput},
    gait::Gait,
    layers::{Layer, Part},
    motion::Motion,
    motion_clips::MotionClips,
    paces::Pace,
    step_counter::StepCounter,
};
use crate::math::{self, Vec3};

/// The fade from one pace to the next.
const FADE_SECONDS: f32 = 0.2;
/// How quickly the velocity that chooses the gaits follows the real one, per second.
const VELOCITY_EASE_RATE: f32 = 20.0;
/// A direction's clips play only if it has more than this fraction of the speed.
const MIN_HEADING_FRACTION: f32 = 1e-3;
/// A pace starts no sooner than at this multiple of the slower one's speed, even if it is hardly faster.
const MIN_SPEED_STEP: f32 = 1.4;
/// A pace goes on down to this fraction of the speed at which it starts, so that it cannot flicker.
const HYSTERESIS: f32 = 0.9;
/// The slowest cadence, as a fraction of that of the slowest gait ahead. At lower speeds the steps get
/// shorter, by blending with the idle, and no slower.
const MIN_CADENCE_FRACTION: f32 = 0.6;
/// The most that the cadence is multiplied by while the eased velocity lags behind the real one.
const MAX_CADENCE_BOOST: f32 = 1.5;
/// The character stands while its gaits have less than this weight against the idle.
const MIN_GAIT_WEIGHT: f32 = 0.03;
/// How steeply foot IK's inputs follow the gaits' weight. The feet lift fully after the first
/// quarter of it, and the ankles are guided only in the last quarter.
const FOOT_IK_SLOPE: f32 = 4.0;

/// A character that sets off this soon after it appears has not been seen to stand.
const UNNOTICED_SECONDS: f32 = 0.1;
/// The most that the cadence is raised by to get out of step, as a fraction.
const MAX_HURRY: f32 = 0.3;
/// That fraction for each cycle that is still to be gained, so that the hurry dies away smoothly.
const HURRY_PER_CYCLE: f32 = 2.0;

/// What one character's gaits keep from tick to tick.
#[derive(Default)]
pub(super) struct GaitBlend {
    /// The phase of all gaits, in cycles of two steps.
    cycles: f64,
    /// How far it is out of step with others, from 0 to 1 cycle.
    stagger: f32,
    /// The part of `stagger` that it has yet to gain by quicker steps, since it last set off.
    cycles_to_gain: f32,
    /// The time since it was first animated, or revived.
    age_seconds: f32,
    /// The eased horizontal velocity, in leg lengths per second, so that it stays valid when the
    /// body is swapped for one of another size.
    velocity_in_legs: Vec3,
    /// The index of the pace that it is fading towards.
    wanted_pace: usize,
    /// The index of the pace that shows. Between two whole numbers, both of those do.
    shown_pace: f32,
    /// Whether those two are indices into other clips than the next tick's.
    is_pace_stale: bool,
    step_counter: StepCounter,
}

impl GaitBlend {
    /// The state of a character that stands, and is as far out of step as this one.
    pub fn restarted(&self) -> Self {
        Self {
            cycles: self.stagger.into(),
            stagger: self.stagger,
            ..Self::default()
        }
    }

    /// Puts it out of step with others, by 0 to 1 cycle, and returns by how much that has changed.
    pub fn set_stagger(&mut self, stagger: f32) -> f32 {
        let change = stagger - self.stagger;
        if change != 0.0 {
            self.step_counter = StepCounter::default();
            self.cycles += f64::from(change);
            self.stagger = stagger;
        }
        change
    }

    /// The phase, in cycles of two steps.
    pub fn cycles(&self) -> f64 {
        self.cycles
    }

    /// Jumps to another phase.
    pub fn set_cycles(&mut self, cycles: f64) {
        self.cycles = cycles;
        self.cycles_to_gain = 0.0;
        self.step_counter = StepCounter::default();
    }

    /// Has the next tick take its pace with no fade, since it will have other clips.
    pub fn choose_pace_anew(&mut self) {
        self.is_pace_stale = true;
    }

    /// Adds the gaits over the idle, and advances their phase. It returns where they put the feet, and
    /// which of those have touched down.
    pub fn advance(
        &mut self,
        clips: &MotionClips,
        velocity: Vec3,
        dt: f32,
        layers: &mut Vec<Layer>,
    ) -> (FootIkInput, [bool; 2]) {
        self.age_seconds += dt;
        let leg_length = clips.metrics.leg_length;
        let velocity = Vec3::new(velocity.x, 0.0, velocity.z);
        self.velocity_in_legs +=
            (velocity / leg_length - self.velocity_in_legs) * math::ease(VELOCITY_EASE_RATE, dt);
        let eased_velocity = self.velocity_in_legs * leg_length;
        let eased_speed = eased_velocity.norm();

        self.choose_pace(&clips.paces, eased_velocity, dt);
        let slower_pace = &clips.paces[self.shown_pace.floor() as usize];
        let faster_pace = &clips.paces[self.shown_pace.ceil() as usize];
        let faster_weight = self.shown_pace.fract();
        let headings = split_into_headings(eased_velocity, slower_pace, faster_pace);

        // A blend of directions has a shorter stride in each, so their cadences add up.
        let needed_cadence: f32 = headings
            .clone()
            .map(|heading| heading.cadence(eased_speed, faster_weight))
            .sum();
        let [slowest_ahead, ..] = &clips.paces[0].gaits;
        let min_cadence = MIN_CADENCE_FRACTION / slowest_ahead.seconds_per_cycle;
        let gait_weight = (needed_cadence / min_cadence).min(1.0);
        let is_standing = gait_weight < MIN_GAIT_WEIGHT;

        let mut cadence = 0.0;
        let mut feet = BlendedFeet::default();
        if is_standing {
            self.ready_first_step();
        } else {
            // The real speed sets the cadence, so the steps keep up with a sudden start or stop.
            let boost = (velocity.norm() / eased_speed).min(MAX_CADENCE_BOOST);
            cadence = needed_cadence.max(min_cadence) * boost;
            let hurry = (self.cycles_to_gain * HURRY_PER_CYCLE).min(MAX_HURRY);
            self.cycles_to_gain = (self.cycles_to_gain - hurry * cadence * dt).max(0.0);
            cadence *= 1.0 + hurry;
            self.cycles += f64::from(cadence * dt);

            // Each gait counts by the fraction of the cadence that it is needed for.
            let gaits = headings.flat_map(|heading| {
                let fraction = heading.cadence(eased_speed, faster_weight) / needed_cadence;
                [
                    (heading.slower, fraction * (1.0 - faster_weight)),
                    (heading.faster, fraction * faster_weight),
                ]
            });
            feet = self.push_layers(gaits, gait_weight, eased_speed, hurry, layers);
        }

        let lift = (FOOT_IK_SLOPE * gait_weight).min(1.0);
        let airborne_fractions = feet.air_squared.map(|squared| squared.sqrt() * lift);
        let has_stepped = if is_standing {
            self.step_counter.stand()
        } else {
            self.step_counter
                .walk(self.cycles, feet.touchdown_phases, airborne_fractions)
        };
        // The caller sets `lock_weight` and `ground_weight`. With no `velocity`, the ground is
        // taken to be still.
        let foot_ik = FootIkInput {
            airborne_fractions,
            upright_ankle_targets: feet.ankles,
            ankle_target_weight: (FOOT_IK_SLOPE * gait_weight - (FOOT_IK_SLOPE - 1.0)).max(0.0),
            lock_weight: 1.0,
            ground_weight: 1.0,
            is_standing,
            gait_cycles_per_second: cadence,
            velocity: None,
            floor: FloorMotion::default(),
            is_cut: false,
            dt,
        };
        (foot_ik, has_stepped)
    }

    /// Sets the phase at which a standing character will set off. A first step looks right only from
    /// the middle of a stance, of either foot, so the rest of the stagger is gained on the way.
    fn ready_first_step(&mut self) {
        let first_phase = if self.age_seconds < UNNOTICED_SECONDS {
            self.stagger
        } else {
            (self.stagger * 2.0).floor() / 2.0
        };
        self.cycles = first_phase.into();
        self.cycles_to_gain = self.stagger - first_phase;
    }

    /// Fades towards the pace that suits the velocity. Two paces never stay mixed, since a mix of a walk
    /// and a run has no clear time at which a foot is down.
    fn choose_pace(&mut self, paces: &[Pace], velocity: Vec3, dt: f32) {
        let is_fast_enough_for = |&index: &usize| {
            let (slower, faster) = (&paces[index - 1], &paces[index]);
            let margin = if index <= self.wanted_pace {
                HYSTERESIS
            } else {
                1.0
            };
            // The speed as a multiple of that at which the pace starts, which differs by direction.
            let relative_speed_squared: f32 = split_into_headings(velocity, slower, faster)
                .map(|heading| (heading.speed / heading.threshold().max(faster.min_speed)).powi(2))
                .sum();
            relative_speed_squared > margin * margin
        };
        self.wanted_pace = (1..paces.len()).take_while(is_fast_enough_for).count();

        let wanted = self.wanted_pace as f32;
        let max_step = dt / FADE_SECONDS;
        self.shown_pace = if std::mem::take(&mut self.is_pace_stale) {
            wanted
        } else {
            wanted.clamp(self.shown_pace - max_step, self.shown_pace + max_step)
        };
    }

    /// Adds a layer for each gait. Each gait comes with its fraction of `gait_weight`, and what is
    /// left of the pose is the idle's. With `hurry`, the steps are as much shorter as they are quicker.
    fn push_layers<'a>(
        &self,
        gaits: impl Iterator<Item = (&'a Gait, f32)>,
        gait_weight: f32,
        speed: f32,
        hurry: f32,
        layers: &mut Vec<Layer>,
    ) -> BlendedFeet {
        let mut feet = BlendedFeet::default();
        let mut total_weight = 1.0 - gait_weight;
        for (gait, fraction) in gaits.filter(|&(_, fraction)| fraction > 0.0) {
            let stride_scale = gait.stride_scale(speed) / (1.0 + hurry);
            let (time, samples) = gait.sample(self.cycles, stride_scale);

            // A layer is blended over all before it. Dividing by the weight so far makes the
            // result a weighted mean.
            total_weight += fraction * gait_weight;
            layers.push(Layer {
                clip: gait.clip.clone(),
                time,
                weight: fraction * gait_weight / total_weight,
                part: Part::Whole,
                arms: gait.arms,
            });

            for (side, sample) in samples.iter().enumerate() {
                feet.air_squared[side] += sample.airborne_fraction.powi(2) * fraction;
                feet.ankles[side] += sample.upright_ankle_position * fraction;
                feet.touchdown_phases[side] += gait.touchdown_phases[side] * fraction;
            }
        }
        feet
    }
}

/// The part of the velocity that goes ahead, back, left or right, with two paces' gaits that go that way.
struct Heading<'a> {
    /// In the model's units per second.
    speed: f32,
    slower: &'a Gait,
    faster: &'a Gait,
}

impl Heading<'_> {
    /// The speed at which the faster gait starts: the geometric mean of the two clips' speeds, unless that
    /// is too near the slower one's.
    fn threshold(&self) -> f32 {
        (self.slower.speed() * self.faster.speed())
            .sqrt()
            .max(MIN_SPEED_STEP * self.slower.speed())
    }

    /// The cycles per second that it takes to cover this heading's speed. `total_speed` is the
    /// character's in all directions together, which sets how long its strides are.
    fn cadence(&self, total_speed: f32, faster_weight: f32) -> f32 {
        let [slower, faster] = [self.slower, self.faster]
            .map(|gait| gait.distance_per_cycle * gait.stride_scale(total_speed));
        self.speed / (slower + (faster - slower) * faster_weight)
    }
}

/// The weighted means of what the gaits do with the left foot and the right.
#[derive(Default)]
struct BlendedFeet {
    /// The mean square of how far each foot is in the air. Its root is above the plain mean where
    /// the gaits disagree, and a foot is then better lifted than dragged.
    air_squared: [f32; 2],
    ankles: [Vec3; 2],
    touchdown_phases: [f32; 2],
}

/// Splits a horizontal velocity into at most two headings: ahead or back, and left or right.
fn split_into_headings<'a>(
    velocity: Vec3,
    slower: &'a Pace,
    faster: &'a Pace,
) -> impl Iterator<Item = Heading<'a>> + Clone {
    let min_speed = MIN_HEADING_FRACTION * velocity.norm();
    (0..Motion::DIRECTIONS.len()).filter_map(move |index| {
        let speed = velocity.dot(&Motion::DIRECTIONS[index]);
        (speed > min_speed).then(|| Heading {
            speed,
            slower: &slower.gaits[index],
            faster: &faster.gaits[index],
        })
    })
}
