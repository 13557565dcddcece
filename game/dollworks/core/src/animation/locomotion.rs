//! Turns a character's velocity into layers of clips.
//!
//! From the bottom up, the layers are: the idle, the walks and runs, the landing, the jump, the
//! fall, and getting up. The aim is a separate overlay. All walks and runs share one phase, which
//! advances as fast as their strides need to cover the ground, so that the feet do not slide.
//!
//! A "gait" is a measured walk or run, and its "cadence" is its rate in cycles of two steps per
//! second. "Upright space" has the model's units, with the floor at 0, Y up, Z ahead and X to the
//! left. `math::ease` is the fraction of the way to a goal that exponential smoothing covers in one
//! tick.

use super::{
    baked_clip::MIN_SECONDS,
    foot_ik::{FloorMotion, FootIkInput},
    footfalls::Footfall,
    gait::Gait,
    layers::{Layer, Part, Playback},
    metrics::HumanoidMetrics,
    motion::Motion,
    motion_clips::MotionClips,
    step_counter::StepCounter,
};
use crate::math::{self, Quat, Vec3};

/// The fade between a walk and a run, and at the end of a clip that plays once.
const FADE_SECONDS: f32 = 0.2;

/// How quickly the velocity that chooses the gaits follows the real one, per second.
const VELOCITY_EASE_RATE: f32 = 20.0;
/// A direction's clips play only if it has more than this fraction of the speed.
const MIN_HEADING_FRACTION: f32 = 1e-3;
/// A run starts no sooner than at this multiple of the walk clip's speed, even if the run clip is
/// hardly faster.
const MIN_RUN_SPEED_IN_WALKS: f32 = 1.4;
/// A run goes on down to this fraction of the speed at which it starts, so that it cannot flicker.
const RUN_HYSTERESIS: f32 = 0.9;
/// The slowest cadence, as a fraction of the forward walk's. At lower speeds the steps get
/// shorter, by blending with the idle, and no slower.
const MIN_CADENCE_FRACTION: f32 = 0.6;
/// The most that the cadence is multiplied by while the eased velocity lags behind the real one.
const MAX_CADENCE_BOOST: f32 = 1.5;
/// The character stands while its gaits have less than this weight against the idle.
const MIN_GAIT_WEIGHT: f32 = 0.03;
/// How steeply foot IK's inputs follow the gaits' weight. The feet lift fully after the first
/// quarter of it, and the ankles are guided only in the last quarter.
const FOOT_IK_SLOPE: f32 = 4.0;

/// The most that a character's idle is ahead of another's. It is longer than most idles.
const MAX_IDLE_STAGGER_SECONDS: f64 = 11.0;
/// A character that sets off this soon after it appears has not been seen to stand.
const UNNOTICED_SECONDS: f32 = 0.1;
/// The most that the cadence is raised by to get out of step, as a fraction.
const MAX_HURRY: f32 = 0.3;
/// That fraction for each cycle that is still to be gained, so that the hurry dies away smoothly.
const HURRY_PER_CYCLE: f32 = 2.0;

/// The fade between the ground's clips and the air's. A jump must also rise within this time.
const TAKE_OFF_SECONDS: f32 = 0.1;
/// The fade from the jump to the fall, once the character no longer rises.
const JUMP_TO_FALL_SECONDS: f32 = 0.35;
/// A shorter flight needs no landing.
const MIN_FLIGHT_SECONDS: f32 = 0.2;
/// A longer landing clip is cut short.
const MAX_LANDING_SECONDS: f32 = 0.5;
/// The landing's weight for a character that keeps moving, which should only dip.
const MOVING_LANDING_WEIGHT: f32 = 0.35;

/// The fade of the aim overlay, in and out.
const AIM_FADE_SECONDS: f32 = 0.12;
/// How quickly the chest follows the aim, per second.
const LEAN_EASE_RATE: f32 = 18.0;
/// How far the chest pitches or yaws to aim.
const MAX_LEAN_RADIANS: f32 = 1.1;

/// What the character does in one tick. Vectors are in upright space.
pub struct Movement {
    /// Its velocity, in the model's units per second.
    pub velocity: Vec3,
    /// Whether it is off the ground.
    pub is_airborne: bool,
    /// The direction in which it aims, if it does.
    pub aim: Option<Vec3>,
}

/// The clocks and blend weights that one character's locomotion keeps from tick to tick.
#[derive(Default)]
pub struct LocomotionState {
    /// The idle's playhead, in seconds, before it is wrapped to the clip's length.
    idle_clock: f64,

    /// The phase of all gaits, in cycles of two steps.
    gait_cycles: f64,
    /// How far it is out of step with others, from 0 to 1 cycle.
    stagger: f32,
    /// The part of `stagger` that it has yet to gain by quicker steps, since it last set off.
    cycles_to_gain: f32,
    /// The time since it was first animated, or revived.
    age_seconds: f32,
    /// The eased horizontal velocity, in leg lengths per second, so that it stays valid when the
    /// body is swapped for one of another size.
    velocity_in_legs: Vec3,
    /// Whether the gaits are fading towards the runs, or else towards the walks.
    is_running: bool,
    /// The weight of the runs against the walks.
    run_weight: f32,
    step_counter: StepCounter,

    /// `None` on the ground.
    flight: Option<Flight>,
    /// The flight that ended last, whose pose fades out after the touchdown.
    last_flight: Flight,
    /// The weight of the jump and the fall together, against the ground's clips.
    air_weight: f32,
    /// The weight of the fall against the jump.
    fall_weight: f32,
    /// The seconds since the touchdown, while the landing plays.
    landing_seconds: Option<f32>,

    get_up: Option<GetUp>,

    aim_weight: f32,
    /// The seconds since the aim overlay began to fade in.
    aim_seconds: f64,
    /// The eased angle of the aim above the horizontal, in radians.
    aim_pitch: f32,
    /// The eased angle of the aim to the left, in radians.
    aim_yaw: f32,
}

/// Where a character is in its idle and in its steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    /// The idle's playhead, before it is wrapped to the clip's length.
    pub idle_seconds: f64,
    /// The phase of its gaits, in cycles of two steps.
    pub gait_cycles: f64,
}

/// One spell in the air.
#[derive(Clone, Copy, Default)]
struct Flight {
    /// The time since the character left the ground.
    seconds: f32,
    /// Whether it began by rising. A step off a ledge does not.
    is_jump: bool,
}

/// The progress of getting up from the ground.
#[derive(Clone, Copy)]
struct GetUp {
    motion: Motion,
    seconds: f32,
}

/// The layers that locomotion gives for one tick.
pub struct LocomotionOutput {
    /// What goes under the character's other clips, with the lean and the input for foot IK.
    pub base_playback: Playback,
    /// The aim overlay, which goes over the character's whole-body clips.
    pub aim: Option<Layer>,
    /// The left foot and the right, if they have touched down in this tick.
    pub footfalls: [Option<Footfall>; 2],
}

impl LocomotionState {
    /// Puts the character out of step with others, by 0 to 1 cycle. Give each another value, or a crowd
    /// would breathe and march as one.
    pub fn set_stagger(&mut self, stagger: f32) {
        if stagger == self.stagger {
            return;
        }
        self.step_counter = StepCounter::default();
        let change = f64::from(stagger - self.stagger);
        self.idle_clock += change * MAX_IDLE_STAGGER_SECONDS;
        self.gait_cycles += change;
        self.stagger = stagger;
    }

    /// Forgets all but what sets it apart from others. With `face_up`, which says how the character
    /// lies, it starts by getting up.
    pub fn restart(&mut self, face_up: Option<bool>) {
        let get_up = face_up.map(|is_face_up| GetUp {
            motion: if is_face_up {
                Motion::GetUpBack
            } else {
                Motion::GetUpFront
            },
            seconds: 0.0,
        });
        *self = Self {
            get_up,
            idle_clock: self.idle_clock,
            gait_cycles: self.stagger.into(),
            stagger: self.stagger,
            ..Self::default()
        };
    }

    /// Where it is in its idle and in its steps.
    pub fn stride(&self) -> Stride {
        Stride {
            idle_seconds: self.idle_clock,
            gait_cycles: self.gait_cycles,
        }
    }

    /// Jumps to another place in its idle and in its steps.
    pub fn set_stride(&mut self, stride: Stride) {
        self.idle_clock = stride.idle_seconds;
        self.gait_cycles = stride.gait_cycles;
        self.cycles_to_gain = 0.0;
        self.step_counter = StepCounter::default();
    }

    /// Whether the character is getting up from the ground.
    pub fn is_getting_up(&self) -> bool {
        self.get_up.is_some()
    }

    /// Moves on by `dt` seconds, and returns the layers that show `movement`.
    pub fn advance(
        &mut self,
        clips: &MotionClips,
        movement: &Movement,
        dt: f32,
    ) -> LocomotionOutput {
        /// Room for the idle, a walk and a run in each of two directions, and one more.
        const USUAL_LAYERS: usize = 6;

        let mut layers = Vec::with_capacity(USUAL_LAYERS);

        self.idle_clock += f64::from(dt);
        self.age_seconds += dt;
        layers.push(self.idle_layer(clips));
        let (mut foot_ik, mut has_stepped) = self.advance_gaits(clips, movement, dt, &mut layers);

        let was_in_flight = self.flight.is_some();
        self.advance_flight(movement, dt);
        if self.flight.is_some() || self.is_getting_up() {
            has_stepped = [false; 2];
        } else if was_in_flight && self.landing_seconds.is_some() {
            has_stepped = [true; 2];
        }
        let mut footfalls = [None; 2];
        for side in [0, 1] {
            if has_stepped[side] {
                footfalls[side] = Some(footfall(&clips.metrics, &foot_ik, side));
            }
        }
        self.advance_landing(clips, foot_ik.is_standing, dt, &mut layers);
        self.push_air_layers(clips, &mut layers);
        let get_up_weight = self.advance_get_up(clips, dt, &mut layers);

        // The feet are locked against sliding except in the air and while getting up. They are kept
        // above the ground except in flight.
        foot_ik.lock_weight = (1.0 - self.air_weight) * (1.0 - get_up_weight);
        foot_ik.ground_weight = if self.flight.is_some() {
            1.0 - self.air_weight
        } else {
            1.0
        };

        let aim_direction = if self.is_getting_up() {
            None
        } else {
            movement.aim
        };
        self.advance_aim(aim_direction, dt);
        let aim = self.aim_layer(clips);
        let lean = aim.is_some().then(|| self.lean());

        LocomotionOutput {
            base_playback: Playback {
                layers,
                metrics: Some(clips.metrics.clone()),
                lean,
                foot_ik: Some(foot_ik),
            },
            aim,
            footfalls,
        }
    }

    fn idle_layer(&self, clips: &MotionClips) -> Layer {
        let idle = &clips.get(Motion::Idle).clip;
        let length = f64::from(idle.duration_seconds().max(MIN_SECONDS));
        Layer {
            clip: idle.clone(),
            time: self.idle_clock.rem_euclid(length) as f32,
            weight: 1.0,
            part: Part::Whole,
        }
    }

    /// Adds the walks and the runs over the idle, and advances their phase at the rate at which
    /// their strides cover the ground. It returns where they put the feet, and which of those have
    /// touched down.
    fn advance_gaits(
        &mut self,
        clips: &MotionClips,
        movement: &Movement,
        dt: f32,
        layers: &mut Vec<Layer>,
    ) -> (FootIkInput, [bool; 2]) {
        let leg_length = clips.metrics.leg_length;
        let velocity = Vec3::new(movement.velocity.x, 0.0, movement.velocity.z);
        self.velocity_in_legs +=
            (velocity / leg_length - self.velocity_in_legs) * math::ease(VELOCITY_EASE_RATE, dt);
        let eased_velocity = self.velocity_in_legs * leg_length;
        let eased_speed = eased_velocity.norm();

        let headings = split_into_headings(clips, eased_velocity);
        self.choose_walk_or_run(headings.clone(), dt);
        let run_weight = self.run_weight;

        // A blend of directions has a shorter stride in each, so their cadences add up.
        let needed_cadence: f32 = headings
            .clone()
            .map(|heading| heading.cadence(eased_speed, run_weight))
            .sum();
        // With no measured walk, the minimum is one cycle per second.
        let min_cadence = clips
            .get(Motion::Walk)
            .gait
            .as_ref()
            .map_or(1.0, |walk| MIN_CADENCE_FRACTION / walk.seconds_per_cycle);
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
            self.gait_cycles += f64::from(cadence * dt);

            // Each gait counts by the fraction of the cadence that it is needed for.
            let gaits = headings.flat_map(|heading| {
                let heading_cadence = heading.cadence(eased_speed, run_weight);
                [
                    (
                        heading.walk,
                        heading_cadence * (1.0 - run_weight) / needed_cadence,
                    ),
                    (heading.run, heading_cadence * run_weight / needed_cadence),
                ]
            });
            feet = self.push_gait_layers(gaits, gait_weight, eased_speed, hurry, layers);
        }

        // The caller sets `lock_weight` and `ground_weight`. With no `velocity`, the ground is
        // taken to be still.
        let lift = (FOOT_IK_SLOPE * gait_weight).min(1.0);
        let airborne_fractions = feet.air_squared.map(|squared| squared.sqrt() * lift);
        let has_stepped = if is_standing {
            self.step_counter.stand()
        } else {
            self.step_counter
                .walk(self.gait_cycles, feet.touchdown_phases, airborne_fractions)
        };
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
        self.gait_cycles = first_phase.into();
        self.cycles_to_gain = self.stagger - first_phase;
    }

    /// Fades towards either the walks or the runs. They never stay mixed, since a mix of the two
    /// has no clear time at which a foot is down.
    fn choose_walk_or_run<'a>(&mut self, headings: impl Iterator<Item = Heading<'a>>, dt: f32) {
        // The speed as a multiple of that at which a run starts, which differs by direction.
        let relative_speed = headings
            .map(|heading| (heading.speed / heading.run_threshold()).powi(2))
            .sum::<f32>()
            .sqrt();
        let threshold = if self.is_running { RUN_HYSTERESIS } else { 1.0 };
        self.is_running = relative_speed > threshold;
        self.run_weight = fade(self.run_weight, self.is_running, dt, FADE_SECONDS);
    }

    /// Adds a layer for each gait. Each gait comes with its fraction of `gait_weight`, and what is
    /// left of the pose is the idle's. With `hurry`, the steps are as much shorter as they are quicker.
    fn push_gait_layers<'a>(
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
            let (time, samples) = gait.sample(self.gait_cycles, stride_scale);

            // A layer is blended over all before it. Dividing by the weight so far makes the
            // result a weighted mean.
            total_weight += fraction * gait_weight;
            layers.push(Layer {
                clip: gait.clip.clone(),
                time,
                weight: fraction * gait_weight / total_weight,
                part: Part::Whole,
            });

            for (side, sample) in samples.iter().enumerate() {
                feet.air_squared[side] += sample.airborne_fraction.powi(2) * fraction;
                feet.ankles[side] += sample.upright_ankle_position * fraction;
                feet.touchdown_phases[side] += gait.touchdown_phases[side] * fraction;
            }
        }
        feet
    }

    /// Follows take-offs and touchdowns, and fades the weights of the jump and the fall.
    fn advance_flight(&mut self, movement: &Movement, dt: f32) {
        let is_ascending = movement.velocity.y > 0.0;
        let is_airborne = movement.is_airborne && self.get_up.is_none();
        match self.flight {
            None if is_airborne => {
                self.flight = Some(Flight {
                    seconds: 0.0,
                    is_jump: is_ascending,
                });
                self.fall_weight = 0.0;
            }
            Some(flight) if is_airborne => {
                // The velocity may lag a tick behind `is_airborne`, so an early rise is a jump too.
                let rises_early = is_ascending && flight.seconds < TAKE_OFF_SECONDS;
                self.flight = Some(Flight {
                    seconds: flight.seconds + dt,
                    is_jump: flight.is_jump || rises_early,
                });
            }
            Some(flight) => {
                self.flight = None;
                self.last_flight = flight;
                self.landing_seconds = (flight.seconds > MIN_FLIGHT_SECONDS).then_some(0.0);
            }
            None => {}
        }

        self.air_weight = fade(self.air_weight, self.flight.is_some(), dt, TAKE_OFF_SECONDS);
        if let Some(flight) = self.flight
            && !is_ascending
            && flight.seconds > TAKE_OFF_SECONDS
        {
            self.fall_weight = (self.fall_weight + dt / JUMP_TO_FALL_SECONDS).min(1.0);
        }
    }

    /// Moves the landing on, if one plays, and adds its layer.
    fn advance_landing(
        &mut self,
        clips: &MotionClips,
        is_standing: bool,
        dt: f32,
        layers: &mut Vec<Layer>,
    ) {
        let span = &clips.get(Motion::Land).played_range_seconds;
        let duration = (span.end - span.start).min(MAX_LANDING_SECONDS);
        self.landing_seconds = self
            .landing_seconds
            .map(|seconds| seconds + dt)
            .filter(|&seconds| seconds < duration);

        if let Some(seconds) = self.landing_seconds {
            let full_weight = if is_standing {
                1.0
            } else {
                MOVING_LANDING_WEIGHT
            };
            let weight = fade_out_weight(seconds, duration) * full_weight;
            push_motion_layer(layers, clips, Motion::Land, seconds, weight);
        }
    }

    /// Adds the jump and the fall, of this flight or of the one that is fading out.
    fn push_air_layers(&self, clips: &MotionClips, layers: &mut Vec<Layer>) {
        let flight = self.flight.unwrap_or(self.last_flight);
        let fall_fraction = if flight.is_jump {
            self.fall_weight
        } else {
            1.0
        };
        let fall_weight = self.air_weight * fall_fraction;
        // The fall is blended over the jump, whose weight is raised to make up for that.
        let jump_weight = (self.air_weight - fall_weight) / (1.0 - fall_weight).max(1e-6);

        push_motion_layer(layers, clips, Motion::Jump, flight.seconds, jump_weight);
        push_motion_layer(layers, clips, Motion::Fall, flight.seconds, fall_weight);
    }

    /// Moves the getting up on and adds its layer. It returns that layer's weight, or 0 for none.
    fn advance_get_up(&mut self, clips: &MotionClips, dt: f32, layers: &mut Vec<Layer>) -> f32 {
        let Some(get_up) = &mut self.get_up else {
            return 0.0;
        };
        get_up.seconds += dt;
        let GetUp { motion, seconds } = *get_up;

        let end = clips.get(motion).played_range_seconds.end;
        if seconds >= end {
            self.get_up = None;
            return 0.0;
        }

        let weight = fade_out_weight(seconds, end);
        push_motion_layer(layers, clips, motion, seconds, weight);
        weight
    }

    /// Fades the aim in or out, and eases its angles towards `direction`, or to straight ahead.
    fn advance_aim(&mut self, direction: Option<Vec3>, dt: f32) {
        self.aim_weight = fade(self.aim_weight, direction.is_some(), dt, AIM_FADE_SECONDS);
        self.aim_seconds = if self.aim_weight > 0.0 {
            self.aim_seconds + f64::from(dt)
        } else {
            0.0
        };

        let pitch = direction.map_or(0.0, |aim| aim.y.atan2(aim.xz().norm()));
        let yaw = direction.map_or(0.0, |aim| aim.x.atan2(aim.z));
        self.aim_pitch = ease_lean(self.aim_pitch, pitch, dt);
        self.aim_yaw = ease_lean(self.aim_yaw, yaw, dt);
    }

    /// The overlay for the upper body, while the aim shows and the rig has a spine.
    fn aim_layer(&self, clips: &MotionClips) -> Option<Layer> {
        let aim = clips.get(Motion::Aim);
        let lowest_spine = *clips.metrics.rig.humanoid.spine().first()?;
        // A clip that does not loop is held in its last pose.
        let time = if aim.loops {
            let length = aim.played_range_seconds.end.max(MIN_SECONDS);
            (self.aim_seconds % f64::from(length)) as f32
        } else {
            aim.played_range_seconds.end
        };
        (self.aim_weight > 0.0).then(|| Layer {
            clip: aim.clip.clone(),
            time,
            weight: self.aim_weight,
            // From the spine up, facing as in the clip however the walk swings the hips.
            part: Part::Steady(lowest_spine),
        })
    }

    /// The rotation of the chest that points the aim overlay along the aim, in upright space.
    fn lean(&self) -> Quat {
        let pitch = self.aim_pitch * self.aim_weight;
        let yaw = self.aim_yaw * self.aim_weight;
        Quat::new(Vec3::y() * yaw) * Quat::new(Vec3::x() * -pitch)
    }
}

/// The part of the velocity that goes ahead, back, left or right, with the gaits that go that way.
struct Heading<'a> {
    /// In the model's units per second.
    speed: f32,
    walk: &'a Gait,
    run: &'a Gait,
}

impl Heading<'_> {
    /// The speed at which a run starts in this direction: the geometric mean of the two clips'
    /// speeds, unless that is too near the walk's.
    fn run_threshold(&self) -> f32 {
        (self.walk.speed() * self.run.speed())
            .sqrt()
            .max(MIN_RUN_SPEED_IN_WALKS * self.walk.speed())
    }

    /// The cycles per second that it takes to cover this heading's speed. `total_speed` is the
    /// character's in all directions together, which sets how long its strides are.
    fn cadence(&self, total_speed: f32, run_weight: f32) -> f32 {
        let walk_stride = self.walk.distance_per_cycle * self.walk.stride_scale(total_speed);
        let run_stride = self.run.distance_per_cycle * self.run.stride_scale(total_speed);
        self.speed / (walk_stride + (run_stride - walk_stride) * run_weight)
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

/// The step of the foot on one side, at about the place where foot IK will put it.
fn footfall(metrics: &HumanoidMetrics, foot_ik: &FootIkInput, side: usize) -> Footfall {
    let standing = math::position(&metrics.upright_bind_transform(metrics.legs[side].foot));
    Footfall {
        side,
        upright_ankle: standing.lerp(
            &foot_ik.upright_ankle_targets[side],
            foot_ik.ankle_target_weight,
        ),
    }
}

/// Splits a horizontal velocity into at most two headings: ahead or back, and left or right. A
/// direction that lacks a walk or a run is left out.
fn split_into_headings(
    clips: &MotionClips,
    velocity: Vec3,
) -> impl Iterator<Item = Heading<'_>> + Clone {
    (0..Motion::DIRECTIONS.len()).filter_map(move |index| {
        let walk = clips.get(Motion::WALKS[index]).gait.as_ref()?;
        let run = clips.get(Motion::RUNS[index]).gait.as_ref()?;
        let speed = velocity.dot(&Motion::DIRECTIONS[index]);
        (speed > MIN_HEADING_FRACTION * velocity.norm()).then_some(Heading { speed, walk, run })
    })
}

/// Adds a whole-body layer for a motion that began `seconds` ago, unless it has no weight. Only a
/// fall can loop. The other clips stop at the end of their span.
fn push_motion_layer(
    layers: &mut Vec<Layer>,
    clips: &MotionClips,
    motion: Motion,
    seconds: f32,
    weight: f32,
) {
    let motion_clip = clips.get(motion);
    let span = &motion_clip.played_range_seconds;
    let time = if motion == Motion::Fall && motion_clip.loops {
        seconds % span.end.max(MIN_SECONDS)
    } else {
        (span.start + seconds).min(span.end)
    };
    if weight > 0.0 {
        layers.push(Layer {
            clip: motion_clip.clip.clone(),
            time,
            weight,
            part: Part::Whole,
        });
    }
}

/// Moves a weight towards 1 or 0, at the rate that covers the whole range in `fade_seconds`.
fn fade(weight: f32, is_fading_in: bool, dt: f32, fade_seconds: f32) -> f32 {
    let signed_dt = if is_fading_in { dt } else { -dt };
    (weight + signed_dt / fade_seconds).clamp(0.0, 1.0)
}

/// The weight of a clip that has played for `seconds`, and must have faded out by `end_seconds`.
fn fade_out_weight(seconds: f32, end_seconds: f32) -> f32 {
    ((end_seconds - seconds) / FADE_SECONDS).clamp(0.0, 1.0)
}

/// Eases one angle of the chest towards a target, as far as the chest can turn. In radians.
fn ease_lean(angle: f32, target: f32, dt: f32) -> f32 {
    let reachable = target.clamp(-MAX_LEAN_RADIANS, MAX_LEAN_RADIANS);
    angle + (reachable - angle) * math::ease(LEAN_EASE_RATE, dt)
}
