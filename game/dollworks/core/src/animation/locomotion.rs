//! Turns a character's velocity into layers of clips.
//!
//! From the bottom up, the layers are: the idle, the gaits, the landing, the jump, the fall, and getting
//! up. The aim is a separate overlay.
//!
//! A "gait" is a measured walk or run. A "cut" is a sudden change of the layers, which inertialisation
//! hides. "Upright space" has the model's units, with the floor at 0, Y up, Z ahead and X to the left.

use super::{
    aim::AimState,
    baked_clip::MIN_SECONDS,
    foot_ik::FootIkInput,
    footfalls::Footfall,
    gait_blend::GaitBlend,
    inertia::PlaybackClock,
    layers::{Layer, Part},
    metrics::HumanoidMetrics,
    motion::Motion,
    motion_clips::MotionClips,
    playback::Playback,
    two_handed::Wielded,
};
use crate::math::{self, Vec3, fade};

/// The fade at the end of a clip that plays once.
const FADE_SECONDS: f32 = 0.2;

/// The most that a character's idle is ahead of another's. It is longer than most idles.
const MAX_IDLE_STAGGER_SECONDS: f64 = 11.0;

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

/// What the character does in one tick. Vectors are in upright space.
pub struct Movement<'a> {
    /// Its velocity, in the model's units per second.
    pub velocity: Vec3,
    /// Whether it is off the ground.
    pub is_airborne: bool,
    /// The direction in which it aims, if it does.
    pub aim: Option<Vec3>,
    /// What it has in its main hand, which chooses how it aims.
    pub wielded: Option<&'a Wielded>,
}

/// The clocks and blend weights that one character's locomotion keeps from tick to tick.
#[derive(Default)]
pub struct LocomotionState {
    /// The idle's playhead, in seconds, before it is wrapped to the clip's length.
    idle_clock: f64,

    gaits: GaitBlend,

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
    /// The landing's weight before it fades out, which is less on the move.
    landing_depth: f32,

    get_up: Option<GetUp>,

    aim: AimState,
    /// How many cuts there have been.
    cuts: u32,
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
    /// What goes under the character's other clips, with the aim and the input for foot IK. Its clock has only the cuts.
    pub base_playback: Playback,
    /// The aim overlay, which goes over the character's whole-body clips.
    pub aim: Option<Layer>,
    /// The left foot and the right, if they have touched down in this tick.
    pub footfalls: [Option<Footfall>; 2],
    /// How much of the pose is that of getting up, from 0 to 1.
    pub get_up_weight: f32,
}

impl LocomotionState {
    /// Puts the character out of step with others, by 0 to 1 cycle. Give each another value, or a crowd
    /// would breathe and march as one.
    pub fn set_stagger(&mut self, stagger: f32) {
        let change = self.gaits.set_stagger(stagger);
        self.idle_clock += f64::from(change) * MAX_IDLE_STAGGER_SECONDS;
    }

    /// Call it when the next tick is to have other clips, as in another stance.
    pub fn change_clips(&mut self) {
        self.cuts += 1;
        self.gaits.choose_pace_anew();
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
            gaits: self.gaits.restarted(),
            cuts: self.cuts,
            ..Self::default()
        };
    }

    /// Where it is in its idle and in its steps.
    pub fn stride(&self) -> Stride {
        Stride {
            idle_seconds: self.idle_clock,
            gait_cycles: self.gaits.cycles(),
        }
    }

    /// Jumps to another place in its idle and in its steps.
    pub fn set_stride(&mut self, stride: Stride) {
        self.idle_clock = stride.idle_seconds;
        self.gaits.set_cycles(stride.gait_cycles);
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
        layers.push(self.idle_layer(clips));
        let (mut foot_ik, mut has_stepped) =
            self.gaits
                .advance(clips, movement.velocity, dt, &mut layers);

        let was_in_flight = self.flight.is_some();
        self.advance_flight(movement, dt);
        if self.flight.is_some() || self.is_getting_up() {
            has_stepped = [false; 2];
        } else if was_in_flight && self.landing_seconds == Some(0.0) {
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
        let aim = self.aim.advance(clips, aim_direction, movement.wielded, dt);
        if aim.as_ref().is_some_and(|aim| aim.is_cut) {
            self.cuts += 1;
        }

        LocomotionOutput {
            base_playback: Playback {
                layers,
                metrics: Some(clips.metrics.clone()),
                clock: PlaybackClock {
                    cuts: self.cuts,
                    ..PlaybackClock::default()
                },
                foot_ik: Some(foot_ik),
                aim: aim.as_ref().map(|aim| aim.aim),
                ..Playback::default()
            },
            aim: aim.map(|aim| aim.overlay),
            footfalls,
            get_up_weight,
        }
    }

    fn idle_layer(&self, clips: &MotionClips) -> Layer {
        let idle = clips.get(Motion::Idle);
        let length = f64::from(idle.clip.duration_seconds().max(MIN_SECONDS));
        Layer {
            clip: idle.clip.clone(),
            arms: idle.arms,
            time: self.idle_clock.rem_euclid(length) as f32,
            weight: 1.0,
            part: Part::Whole,
        }
    }

    /// Follows take-offs and touchdowns, and fades the weights of the jump and the fall.
    fn advance_flight(&mut self, movement: &Movement, dt: f32) {
        let is_ascending = movement.velocity.y > 0.0;
        let is_airborne = movement.is_airborne && self.get_up.is_none();
        match self.flight {
            None if is_airborne => {
                // The last flight, which is still fading out, gives way at once.
                if self.air_weight > 0.0 {
                    self.cuts += 1;
                }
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
                if flight.seconds > MIN_FLIGHT_SECONDS {
                    self.landing_seconds = Some(0.0);
                }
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

        self.landing_depth =
            fade(self.landing_depth, is_standing, dt, FADE_SECONDS).max(MOVING_LANDING_WEIGHT);
        if let Some(seconds) = self.landing_seconds {
            let weight = fade_out_weight(seconds, duration) * self.landing_depth;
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
            arms: motion_clip.arms,
            part: Part::Whole,
        });
    }
}

/// The weight of a clip that has played for `seconds`, and must have faded out by `end_seconds`.
fn fade_out_weight(seconds: f32, end_seconds: f32) -> f32 {
    ((end_seconds - seconds) / FADE_SECONDS).clamp(0.0, 1.0)
}
