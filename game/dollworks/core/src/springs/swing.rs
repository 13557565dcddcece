//! [`Swing`]: one character's springs through time.
//!
//! It runs the solver at a fixed rate whatever the frame rate, and puts still chains to sleep. It
//! also carries the chains through a discontinuity, such as a teleport, a sudden turn or a very
//! long tick, which the solver would take for a violent motion.
//!
//! A *joint* is a chain's bone as the plan has it, and its *tail* is its far end. The *host* is the
//! body that the chains hang from, a chain's *carrier* is the host's bone that it hangs from, and a
//! *frame* is one of the host's bones whose world transform the solver reads. The first frame is
//! the model's root. A *human metre* is the length on this body that matches one metre on a body of
//! human size.
//!
//! A *tick* is one update of the game, and a *step* is one of the solver. A *look-ahead* is a part
//! of a step, which shows the chains at the end of a tick without advancing their state.

use super::{
    colliders::Plane,
    plan::SpringPlan,
    solver::{Environment, JointState, STEP_SECONDS, Step},
};
use crate::{
    animation::LocalPose,
    gravity::Gravity,
    math::{Quat, Vec3},
    prefetch,
    ray::CastRay,
    simd::{self, Affine, Vector},
    teleport,
};
use std::sync::Arc;

/// A tick of this length or more is a discontinuity. This bounds the number of steps in a tick.
const MAX_TICK_SECONDS: f32 = 8.5 * STEP_SECONDS;

/// Once a character has been still for this long, its chains are damped more and more.
const CALM_AFTER_SECONDS: f32 = 0.9;

/// Once a character has been still for this long, its chains sleep.
const SLEEP_AFTER_SECONDS: f32 = 1.7;

/// The fraction of its speed that calming takes from a tail in each step, just before it sleeps.
const MAX_CALMING: f32 = 0.5;

/// How long chains take to go slack on a limp body, and to recover.
const SLACKEN_SECONDS: f32 = 0.4;

/// How far under a limp body's carrier the ground is looked for, in human metres.
const GROUND_RAY_LENGTH: f32 = 3.0;

/// A frame whose determinant is this small has been scaled to nothing, and has no inverse.
const MIN_DETERMINANT: f32 = 1e-30;

/// The moving state of one character's chains.
pub struct Swing {
    plan: Arc<SpringPlan>,
    /// One for each of the plan's joints.
    states: Vec<JointState>,
    /// Each frame's world transform at the last tick. While it is empty, the next tick starts the
    /// chains from rest.
    frames: Vec<Affine>,
    /// Each frame's world transform at the last whole step.
    stepped_frames: Vec<Affine>,
    /// Each carrier's world velocity in the last tick, per second.
    carrier_velocities: Vec<Vector>,
    /// The states to take over from an earlier plan, each with its joint's id.
    inherited: Vec<(u32, JointState)>,
    /// Whether the last tick was a discontinuity, so that the body's velocity is not yet known.
    was_discontinuous: bool,
    /// The environment of the last tick.
    environment: Environment,
    /// How slack the chains are, from 0 on a living body to 1 on a limp one.
    slack: f32,
    /// The time from the last whole step to the last tick.
    seconds_since_step: f32,
    /// How long nothing has disturbed the chains.
    seconds_still: f32,
    /// How long the items' clips have played.
    clip_seconds: f64,
}

impl Swing {
    /// Starts to follow a plan. Joints that `old` has too carry on from where they were.
    pub fn new(plan: Arc<SpringPlan>, old: Option<Self>) -> Self {
        Self {
            states: vec![JointState::default(); plan.joints.len()],
            frames: Vec::new(),
            stepped_frames: Vec::new(),
            carrier_velocities: vec![Vector::ZERO; plan.carrier_frame_indices.len()],
            inherited: old.as_ref().map(Self::states_by_id).unwrap_or_default(),
            was_discontinuous: false,
            environment: Environment::default(),
            slack: 0.0,
            seconds_since_step: 0.0,
            seconds_still: 0.0,
            clip_seconds: old.as_ref().map_or(0.0, |old| old.clip_seconds),
            plan,
        }
    }

    /// Whether the chains have come to rest, so that the solver does not run.
    pub fn is_asleep(&self) -> bool {
        self.seconds_still >= SLEEP_AFTER_SECONDS
    }

    /// The plan that it follows.
    pub fn plan(&self) -> &SpringPlan {
        &self.plan
    }

    /// Whether the chains sleep on a corpse that has not moved, so that a tick can be skipped.
    ///
    /// `frame` gives the world transform of one of the plan's frames, by its index. It is asked
    /// only for those that chains hang from.
    pub fn lies_still(&self, frame: impl Fn(usize) -> Option<Affine>) -> bool {
        let is_unmoved = |&carrier: &usize| {
            frame(carrier).is_some_and(|now| self.is_near(&now, &self.frames[carrier]))
        };
        self.environment.is_limp
            && self.is_asleep()
            && self.plan.carrier_frame_indices.iter().all(is_unmoved)
    }

    /// Starts to load the state into the processor's cache. Call it just before [`Self::advance`].
    pub fn prefetch(&self) {
        prefetch::value(&self.states[..]);
        prefetch::value(&self.frames[..]);
    }

    /// Swings the chains for `dt` seconds.
    ///
    /// `frames` has the world transform of each of the plan's frames. `feet` gives the world
    /// positions of the host's feet, and `cast_ray` finds the ground under a limp body.
    ///
    /// Returns the index and local pose of each joint that a clip animates. [`Self::rotations`]
    /// then has the joints that swing. Returns `None` if a frame is not finite or has no size.
    pub fn advance(
        &mut self,
        frames: Vec<Affine>,
        feet: &dyn Fn() -> Vec<Vector>,
        environment: Environment,
        cast_ray: CastRay,
        dt: f32,
    ) -> Option<Vec<(usize, LocalPose)>> {
        if !frames.iter().all(is_invertible) {
            self.restart();
            return None;
        }

        let plays_clips = !environment.is_limp && !self.plan.clips.is_empty();
        let is_unmoved = !self.frames.is_empty()
            && frames
                .iter()
                .zip(&self.frames)
                .all(|(now, before)| self.is_near(now, before));
        let is_undisturbed = is_unmoved
            && !plays_clips
            && environment.wind == Vec3::zeros()
            && environment.gravity == self.environment.gravity
            && environment.is_limp == self.environment.is_limp;
        if is_undisturbed {
            self.seconds_still += dt;
        } else {
            self.seconds_still = 0.0;
        }
        if plays_clips {
            self.clip_seconds += f64::from(dt);
        }
        self.environment = environment;

        let animated = self.animated_poses();
        if !self.is_asleep() && (dt > 0.0 || !is_unmoved) {
            // Keeping the old frames lets a slow creep add up until it counts as a move.
            let frames = if is_unmoved {
                self.frames.clone()
            } else {
                frames
            };
            let grounds = if environment.is_limp {
                self.grounds_under_carriers(&frames, cast_ray)
            } else {
                vec![self.floor(feet, &frames); self.plan.carrier_frame_indices.len()]
            };
            self.ease_slack(dt);

            let plan = self.plan.clone();
            let step = Step {
                plan: &plan,
                world_frames: &frames,
                previous_world_frames: &frames,
                animated_joint_poses: &animated,
                ground_under_carriers: &grounds,
                environment,
                slack: self.slack,
                speed_kept: self.speed_kept(),
                fraction: 1.0,
                settling_gain: None,
            };
            self.simulate(step, dt);
            self.frames = frames;
        }

        if self.states.iter().any(|state| !state.rotation.is_finite()) {
            self.restart();
        }
        Some(animated)
    }

    /// For each of the plan's joints: its local rotation, if a spring rotates it.
    pub fn rotations(&self) -> impl Iterator<Item = Option<Quat>> {
        self.plan
            .joints
            .iter()
            .zip(&self.states)
            .map(|(joint, state)| {
                let is_usable = joint.spring.is_some() && state.rotation.is_finite();
                is_usable.then(|| simd::quat(state.rotation))
            })
    }

    /// The id and state of each joint that swings, or nothing if the chains have not started.
    fn states_by_id(&self) -> Vec<(u32, JointState)> {
        if self.frames.is_empty() {
            return Vec::new();
        }
        self.plan
            .joints
            .iter()
            .zip(&self.states)
            .filter(|(joint, _)| joint.spring.is_some())
            .map(|(joint, &state)| (joint.id, state))
            .collect()
    }

    /// Makes the next tick start the chains from rest.
    fn restart(&mut self) {
        self.frames.clear();
        self.seconds_still = 0.0;
    }

    /// The slack that the chains tend to.
    fn target_slack(&self) -> f32 {
        if self.environment.is_limp { 1.0 } else { 0.0 }
    }

    fn ease_slack(&mut self, dt: f32) {
        let max_change = dt / SLACKEN_SECONDS;
        self.slack += (self.target_slack() - self.slack).clamp(-max_change, max_change);
    }

    /// The value for [`Step::speed_kept`]. It falls as sleep nears, so that no swing is frozen.
    fn speed_kept(&self) -> f32 {
        let calmness =
            (self.seconds_still - CALM_AFTER_SECONDS) / (SLEEP_AFTER_SECONDS - CALM_AFTER_SECONDS);
        1.0 - MAX_CALMING * calmness.clamp(0.0, 1.0)
    }

    /// The ground that a ray finds straight under each carrier, in world space.
    fn grounds_under_carriers(&self, frames: &[Affine], cast_ray: CastRay) -> Vec<Option<Plane>> {
        let ground_under = |&carrier: &usize| {
            let origin = simd::vec3(frames[carrier].translation);
            let hit = cast_ray(
                origin,
                -Gravity::of(self.environment.gravity).up,
                GROUND_RAY_LENGTH * self.world_metre(frames),
            )?;
            Some(Plane {
                point: simd::vector(hit.position),
                normal: simd::vector(hit.normal),
            })
        };
        self.plan
            .carrier_frame_indices
            .iter()
            .map(ground_under)
            .collect()
    }

    /// The plane that a living character's model stands on, in world space.
    ///
    /// A rider has none: it sits near that plane, and its feet reach below it.
    fn floor(&self, feet: &dyn Fn() -> Vec<Vector>, frames: &[Affine]) -> Option<Plane> {
        /// A rider has a carrier below this height, in human metres.
        const RIDER_CARRIER_HEIGHT: f32 = 0.6;
        /// A rider has a foot below this height, in human metres.
        const RIDER_FOOT_HEIGHT: f32 = -0.1;

        let root = &frames[0];
        let point = root.transform_point3a(self.plan.floor.point);
        let normal = (root.matrix3 * self.plan.floor.normal).try_normalize()?;

        let metre = self.world_metre(frames);
        let is_below =
            |position: Vector, height: f32| (position - point).dot(normal) < height * metre;
        let has_low_carrier = self
            .plan
            .carrier_frame_indices
            .iter()
            .any(|&carrier| is_below(frames[carrier].translation, RIDER_CARRIER_HEIGHT));
        if has_low_carrier
            && feet()
                .into_iter()
                .any(|foot| is_below(foot, RIDER_FOOT_HEIGHT))
        {
            return None;
        }
        Some(Plane { point, normal })
    }

    /// A human metre on this character, in world units.
    fn world_metre(&self, frames: &[Affine]) -> f32 {
        self.plan.model_units_per_metre * frames[0].matrix3.x_axis.length()
    }

    /// Whether a frame's world transform has changed too little to count as a move.
    fn is_near(&self, now: &Affine, before: &Affine) -> bool {
        /// The largest shift that is not a move, in human metres.
        const MAX_SHIFT: f32 = 1e-4;
        /// The largest rotation that is not a move, roughly in radians.
        const MAX_ROTATION: f32 = 2.0 * MAX_SHIFT;
        /// The rounding error of a position, as a fraction of its largest coordinate.
        const ROUNDING: f32 = 1e-6;

        let max_shift = MAX_SHIFT * self.world_metre(&self.frames)
            + ROUNDING * before.translation.abs().max_element();
        now.translation.abs_diff_eq(before.translation, max_shift)
            && now.matrix3.abs_diff_eq(
                before.matrix3,
                MAX_ROTATION * before.matrix3.x_axis.length(),
            )
    }

    /// The index and local pose of each joint that an item's clip animates, at the clips' time.
    fn animated_poses(&self) -> Vec<(usize, LocalPose)> {
        let mut poses = Vec::new();
        for playing in &self.plan.clips {
            let length = playing.clip.duration_seconds().max(STEP_SECONDS);
            let time = (self.clip_seconds % f64::from(length)) as f32;
            let mut sampled = playing.source_rests.clone();
            playing.clip.write_pose_at(time, &mut sampled);

            for target in &playing.targets {
                let rest = self.plan.joints[target.joint].rest;
                let source_rest = playing.source_rests[target.bone];
                poses.push((
                    target.joint,
                    retarget(sampled[target.bone], source_rest, rest),
                ));
            }
        }
        poses
    }

    /// Brings the joints up to the end of a tick. `step` has that tick's inputs, and `self.frames`
    /// still has the last tick's frames.
    fn simulate(&mut self, step: Step, dt: f32) {
        if self.frames.is_empty() {
            self.settle(step);
            return;
        }

        let is_discontinuous = self.track_carriers(step.world_frames, dt);
        let was_discontinuous = std::mem::replace(&mut self.was_discontinuous, is_discontinuous);
        if is_discontinuous && self.has_tilted(step) {
            self.settle(step);
        } else if is_discontinuous || was_discontinuous {
            // The tick after a discontinuity is carried too, to give the tails the body's velocity.
            self.carry_rigidly(step, dt);
        } else {
            self.take_steps(step, dt);
        }
    }

    /// Records each carrier's velocity, and returns whether this tick is a discontinuity.
    ///
    /// It is one if it has no length or is very long, or if a carrier has moved as no body does.
    fn track_carriers(&mut self, frames: &[Affine], dt: f32) -> bool {
        /// A faster rotation is not real motion. In radians per second.
        const MAX_ANGULAR_SPEED: f32 = 25.0;
        /// A smaller rotation is real motion, however short the tick. In radians.
        const MIN_SNAP_ANGLE: f32 = 0.6;
        /// A larger rotation is not real motion, however long the tick. In radians.
        const MAX_SNAP_ANGLE: f32 = 1.5;

        let min_cos = (MAX_ANGULAR_SPEED * dt)
            .clamp(MIN_SNAP_ANGLE, MAX_SNAP_ANGLE)
            .cos();
        let metre = self.world_metre(frames);

        let mut is_discontinuous = !(f32::MIN_POSITIVE..MAX_TICK_SECONDS).contains(&dt);
        for (&carrier, velocity) in self
            .plan
            .carrier_frame_indices
            .iter()
            .zip(&mut self.carrier_velocities)
        {
            let before = &self.frames[carrier];
            let now = &frames[carrier];
            let displacement = now.translation - before.translation;

            // Comparing with the longer of the two also catches a sudden change of scale.
            let has_snapped = |axis: usize| {
                let old_axis = before.matrix3.col(axis);
                let new_axis = now.matrix3.col(axis);
                let max_length_squared = old_axis.length_squared().max(new_axis.length_squared());
                old_axis.dot(new_axis) < min_cos * max_length_squared
            };
            let has_teleported =
                teleport::is_teleport(simd::vec3(displacement), simd::vec3(*velocity), dt, metre);
            // Any rotation moves at least one of the X and Y axes.
            is_discontinuous |= has_teleported || has_snapped(0) || has_snapped(1);

            *velocity = if dt > 0.0 {
                displacement / dt
            } else {
                Vector::ZERO
            };
        }
        is_discontinuous
    }

    /// Whether any carrier's lean against gravity has changed much since the last tick. Chains
    /// that were carried rigidly through such a change would end up far from their resting shape.
    fn has_tilted(&self, step: Step) -> bool {
        /// In radians.
        const MAX_TILT: f32 = 0.5;

        let gravity = simd::vector(step.environment.gravity);
        let local_gravity = |frame: &Affine| frame.matrix3.transpose().mul_vec3a(gravity);
        step.plan.carrier_frame_indices.iter().any(|&carrier| {
            let before = local_gravity(&self.frames[carrier]);
            let now = local_gravity(&step.world_frames[carrier]);
            before.dot(now) < MAX_TILT.cos() * before.length() * now.length()
        })
    }

    /// Moves each tail with its carrier, so that the chains keep their shape and do not swing.
    fn carry_rigidly(&mut self, step: Step, dt: f32) {
        let ticks_per_step = if dt > 0.0 { STEP_SECONDS / dt } else { 0.0 };
        for (joint, state) in step.plan.joints.iter().zip(&mut self.states) {
            let Some(spring) = &joint.spring else {
                continue;
            };
            let carrier = step.plan.carrier_frame_indices[joint.carrier];
            let before = self.frames[carrier];
            let now = step.world_frames[carrier];

            let old_rigid_tail = before.transform_point3a(spring.rest_tail_in_carrier_space);
            let rigid_tail = now.transform_point3a(spring.rest_tail_in_carrier_space);
            let local_deflection = before.matrix3.inverse() * (state.tail - state.tail_if_rigid);
            state.tail = rigid_tail + now.matrix3 * local_deflection;
            state.tail_if_rigid = rigid_tail;
            state.velocity = (rigid_tail - old_rigid_tail) * ticks_per_step;
        }
        self.resume_from_tails(step);
    }

    /// Takes the whole steps that are due in this tick, and looks ahead for the rest of it.
    fn take_steps(&mut self, step: Step, dt: f32) {
        /// A time within this fraction of a step from a whole step counts as that step.
        const ROUNDING: f32 = 1e-3;

        // Ticks of whole steps need no look-ahead, so drop any remainder from an earlier odd tick.
        let steps_per_tick = dt / STEP_SECONDS;
        if (steps_per_tick - steps_per_tick.round().max(1.0)).abs() < ROUNDING {
            self.seconds_since_step = 0.0;
        }

        let steps_due = (self.seconds_since_step + dt) / STEP_SECONDS;
        let whole_steps = (steps_due + ROUNDING).floor();
        for count in 1..=whole_steps as u32 {
            // A step that ends within the tick sees the body part of the way through its motion.
            let tick_fraction = (count as f32 * STEP_SECONDS - self.seconds_since_step) / dt;
            let frames = if tick_fraction < 1.0 - ROUNDING {
                lerp_frames(&self.frames, step.world_frames, tick_fraction)
            } else {
                step.world_frames.to_vec()
            };
            let whole_step = Step {
                world_frames: &frames,
                previous_world_frames: &self.stepped_frames,
                ..step
            };
            whole_step.take(&mut self.states);
            self.stepped_frames = frames;
        }

        let remainder = steps_due - whole_steps;
        if remainder > ROUNDING {
            self.seconds_since_step = remainder * STEP_SECONDS;
            let look_ahead = Step {
                previous_world_frames: &self.stepped_frames,
                fraction: remainder,
                ..step
            };
            look_ahead.take(&mut self.states);
        } else {
            self.seconds_since_step = 0.0;
        }
    }

    /// Puts each joint where it would come to rest, or else where an earlier plan had it.
    fn settle(&mut self, step: Step) {
        /// The number of steps in which the resting shape is found.
        const SETTLING_STEPS: usize = 40;
        /// The forces are this many times as strong in those steps.
        const SETTLING_GAIN: f32 = 6.0;

        self.slack = self.target_slack();
        let step = Step {
            slack: self.slack,
            ..step
        };

        // Start from the modelled shape.
        for (joint, state) in step.plan.joints.iter().zip(&mut self.states) {
            let carrier = &step.world_frames[step.plan.carrier_frame_indices[joint.carrier]];
            let rigid_tail = match &joint.spring {
                Some(spring) => carrier.transform_point3a(spring.rest_tail_in_carrier_space),
                None => Vector::ZERO,
            };
            *state = JointState {
                tail: rigid_tail,
                tail_if_rigid: rigid_tail,
                stepped_rotation: simd::rotation(joint.rest.rotation),
                ..JointState::default()
            };
        }

        let settling_step = Step {
            settling_gain: Some(SETTLING_GAIN),
            ..step
        };
        for _ in 0..SETTLING_STEPS {
            settling_step.take(&mut self.states);
        }

        // A joint that survives a change of clothes keeps its deflection.
        for (id, old) in std::mem::take(&mut self.inherited) {
            if let Some(index) = step.plan.joints.iter().position(|joint| joint.id == id) {
                let state = &mut self.states[index];
                state.tail = state.tail_if_rigid + old.tail - old.tail_if_rigid;
            }
        }

        // The body's velocity is not known yet, so the next tick carries the chains rigidly.
        self.was_discontinuous = true;
        self.resume_from_tails(step);
    }

    /// After the tails have been set directly: counts this tick as the last whole step, and points
    /// the joints at their tails.
    fn resume_from_tails(&mut self, step: Step) {
        self.seconds_since_step = 0.0;
        self.stepped_frames = step.world_frames.to_vec();
        let empty_step = Step {
            fraction: 0.0,
            ..step
        };
        empty_step.take(&mut self.states);
    }
}

fn is_invertible(frame: &Affine) -> bool {
    frame.is_finite() && frame.matrix3.determinant().abs() > MIN_DETERMINANT
}

/// Interpolates transforms element by element, which is close enough within one tick.
fn lerp_frames(from: &[Affine], to: &[Affine], fraction: f32) -> Vec<Affine> {
    let lerp = |(from, to): (&Affine, &Affine)| Affine {
        matrix3: from.matrix3 * (1.0 - fraction) + to.matrix3 * fraction,
        translation: from.translation.lerp(to.translation, fraction),
    };
    from.iter().zip(to).map(lerp).collect()
}

/// Moves a pose that a clip gives relative to `source_rest` onto the joint's `rest` on the host.
///
/// Returns `rest` if the result is not finite, as when the bone has no scale in the item's file.
fn retarget(sampled: LocalPose, source_rest: LocalPose, rest: LocalPose) -> LocalPose {
    let rotation = rest.rotation * source_rest.rotation.inverse();
    let scale = rest.scale.component_div(&source_rest.scale);
    let pose = LocalPose {
        position: rest.position
            + rotation * (sampled.position - source_rest.position) * scale.abs().mean(),
        rotation: rotation * sampled.rotation,
        scale: sampled.scale.component_mul(&scale),
    };
    if pose.is_finite() { pose } else { rest }
}
