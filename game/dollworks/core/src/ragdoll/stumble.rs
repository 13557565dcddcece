//! A few steps along a push: how far the body has gone at each moment, and each foot.

use crate::{
    math::{self, Vec3},
    ray::CastRay,
};
use std::f32::consts::PI;

/// How long a stumble takes, in seconds.
const DURATION: f32 = 0.8;
/// A stumble goes as far as the push's speed would carry the body in this many seconds.
const CARRY_SECONDS: f32 = 0.45;
/// The shortest stumble on open ground, in leg lengths. A shorter one would not read as steps.
const MIN_DISTANCE: f32 = 0.3;
/// The longest stumble, in leg lengths. One foot covers it all in a single step.
const MAX_DISTANCE: f32 = 0.9;
/// How high a foot is lifted in the middle of a step, in leg lengths.
const FOOT_LIFT: f32 = 0.1;
/// The room that is left between the hips and a wall, in leg lengths.
const WALL_CLEARANCE: f32 = 0.45;
/// The largest rise or drop of the ground that a stumble crosses, in leg lengths.
const MAX_STEP_HEIGHT: f32 = 0.4;
/// How far below the hips the ground is looked for, in leg lengths.
const GROUND_SEARCH_DEPTH: f32 = 2.0;

/// One step of one foot.
struct Step {
    /// The stumble's progress when the foot lifts.
    start: f32,
    /// The stumble's progress when the foot lands.
    end: f32,
    /// The fraction of the stumble's distance that the step covers.
    distance_fraction: f32,
}

/// The leading foot catches the body at once, and closes up at the end.
const LEADING_FOOT: &[Step] = &[
    Step {
        start: 0.0,
        end: 0.28,
        distance_fraction: 0.7,
    },
    Step {
        start: 0.6,
        end: 0.92,
        distance_fraction: 0.3,
    },
];

/// The trailing foot takes one long step in between.
const TRAILING_FOOT: &[Step] = &[Step {
    start: 0.24,
    end: 0.58,
    distance_fraction: 1.0,
}];

/// A stumble in progress.
#[derive(Clone, Copy)]
pub struct Stumble {
    /// The offset from where it starts to where it ends, in the world.
    displacement: Vec3,
    /// The unit direction from the character's feet to its head, in the world.
    up: Vec3,
    leg_length: f32,
    /// The fraction of its time that has passed, from 0 to 1.
    progress: f32,
}

impl Stumble {
    /// Plans a stumble that stops short of a wall or a drop. `velocity` is what the push would give
    /// the whole body, and `up` is the character's. Returns `None` if the push is vertical, or
    /// there is no room.
    pub fn new(
        cast_ray: CastRay,
        hips: Vec3,
        up: Vec3,
        leg_length: f32,
        velocity: Vec3,
    ) -> Option<Self> {
        let horizontal_velocity = math::perpendicular_part(velocity, up);
        let direction = horizontal_velocity.try_normalize(1e-6)?;
        let speed = horizontal_velocity.norm();
        let wanted_distance = (speed * CARRY_SECONDS)
            .max(MIN_DISTANCE * leg_length)
            .min(MAX_DISTANCE * leg_length);

        let clearance = WALL_CLEARANCE * leg_length;
        let wall = cast_ray(hips, direction, wanted_distance + clearance);
        let free_distance = wall.map_or(wanted_distance, |wall| wall.distance - clearance);

        // If the ground is unsafe at the full distance, half of it may still do.
        for distance in [free_distance, free_distance / 2.0] {
            let offset = direction * distance;
            if distance > 0.0
                && let Some(rise) = safe_rise(cast_ray, hips, up, offset, leg_length)
            {
                return Some(Self {
                    displacement: offset + up * rise,
                    up,
                    leg_length,
                    progress: 0.0,
                });
            }
        }
        None
    }

    /// Advances by `dt` seconds, and returns how far to move the character, in the world.
    pub fn advance(&mut self, dt: f32) -> Vec3 {
        let covered_before = self.fraction_covered();
        self.progress = (self.progress + dt / DURATION).min(1.0);
        self.displacement * (self.fraction_covered() - covered_before)
    }

    /// Whether its time is up.
    pub fn is_over(&self) -> bool {
        self.progress >= 1.0
    }

    /// How far a foot is from where it would be if it went along with the body, in the world. Legs
    /// with an even index lead, and the others trail.
    pub fn foot_offset(&self, leg: usize) -> Vec3 {
        let steps = [LEADING_FOOT, TRAILING_FOOT][leg % 2];
        let foot_travel: Vec3 = steps.iter().map(|step| self.step_travel(step)).sum();
        foot_travel - self.displacement * self.fraction_covered()
    }

    /// How far one step has taken its foot so far, along an arc.
    fn step_travel(&self, step: &Step) -> Vec3 {
        let phase = ((self.progress - step.start) / (step.end - step.start)).clamp(0.0, 1.0);
        let forward = self.displacement * step.distance_fraction * math::smoothstep(phase);
        let lift = self.up * (phase * PI).sin() * FOOT_LIFT * self.leg_length;
        forward + lift
    }

    /// The fraction of the distance that the body has covered. It starts fast, and slows to a stop.
    fn fraction_covered(&self) -> f32 {
        1.0 - (1.0 - self.progress).powi(2)
    }
}

/// How much higher the ground is at `offset` from the hips than under them. Returns `None` if there
/// is no ground there, or if it is too high or too low to step to.
fn safe_rise(
    cast_ray: CastRay,
    hips: Vec3,
    up: Vec3,
    offset: Vec3,
    leg_length: f32,
) -> Option<f32> {
    let ground_below = |origin: Vec3| cast_ray(origin, -up, GROUND_SEARCH_DEPTH * leg_length);
    let Some(here) = ground_below(hips) else {
        // A body with no ground under it has no edge to fall off.
        return Some(0.0);
    };
    let there = ground_below(hips + offset)?;
    let rise = here.distance - there.distance;
    (rise.abs() < MAX_STEP_HEIGHT * leg_length).then_some(rise)
}
