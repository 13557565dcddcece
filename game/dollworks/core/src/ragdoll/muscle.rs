//! Turns a falling body's limbs toward a pose, with a strength that fades.
//!
//! The engine's ball motors cannot follow a pose, so this changes velocities instead. It turns each
//! limb against its parent, and then takes out the momentum that this would add. So the body as a
//! whole falls as it would have. Only a body that follows a clip is also pulled through the world.
//!
//! The constants are for a human. A larger body moves more slowly, by the square root of its size,
//! which the code calls its `slowness`.
//!
//! The first limb, at index 0, is the root that the others hang from. On a humanoid it is the hips.
//!
//! A limb's *frame* is its orientation, with Y along the limb. `bind_axes_to_world` carries a frame
//! of the bind pose along with a limb, to where that limb is now or in a given pose.

use super::{limbs::Limbs, mass::MassProperties, reflex::Reflex};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::Role,
    simd,
};
use nalgebra::Matrix3;

/// The speed that a limb wants for each unit of distance or angle to its goal, per second.
const GAIN: f32 = 12.0;
/// The largest fraction of the distance or angle to cover in one step, so that a long step does
/// not overshoot.
const MAX_FRACTION_PER_STEP: f32 = 0.5;
/// The fastest that a muscle turns a joint, in radians per second.
const MAX_SPIN: f32 = 9.0;
/// The limit of a muscle at full strength, in radians per second squared.
const MAX_ANGULAR_ACCELERATION: f32 = 160.0;
/// The seconds over which a joint's goal moves from the start pose to the aim, to avoid a jerk.
const ONSET_SECONDS: f32 = 0.3;
/// The tick rate for which [`firmness`] is given, in hertz.
const FIRMNESS_TICK_RATE: f32 = 60.0;

/// A clip to follow: it gives each bone's world transform, at a time in seconds.
pub type Guide = Box<dyn FnMut(f32) -> Vec<Mat4> + Send>;

/// What a [`Muscle`] pulls a body toward.
pub enum Aim {
    /// A pose that is made up to suit the fall.
    Reflex(Reflex),
    /// An animation. The body follows both its joint angles and its path through the world.
    Clip {
        /// The animation's poses.
        guide: Guide,
        /// The animation's length, in seconds.
        length: f32,
        /// Whether the body has been held so far from the path that it now follows only the joint
        /// angles. Start it as false.
        is_lost: bool,
    },
}

/// The muscles of one falling body.
pub struct Muscle {
    aim: Aim,
    /// Each limb's strength before any fading, from 0 to 1.
    strengths: Vec<f32>,
    fade_seconds: f32,
    /// The seconds for which it has acted.
    age: f32,
    /// How the world has been moved and scaled since a clip's guide was made for it.
    world_change: Mat4,
}

impl Muscle {
    /// Makes muscles that pull toward `aim`. `strengths` has each limb's, from 0 to 1.
    /// `fade_seconds` is how long they take to fade: the ragdoll controller's Muscle Time setting.
    pub fn new(aim: Aim, strengths: Vec<f32>, fade_seconds: f32) -> Self {
        Self {
            aim,
            strengths,
            fade_seconds,
            age: 0.0,
            world_change: Mat4::identity(),
        }
    }

    /// Takes a clip's path along with a `change` that moves or scales the body in the world.
    pub fn transform_path(&mut self, change: &Mat4) {
        self.world_change = change * self.world_change;
    }

    /// Whether the topple assist, which leans over a body that would come to rest upright, may act
    /// alongside. It may not during a clip, which may well sit or kneel on its way down.
    pub fn allows_topple_assist(&self) -> bool {
        matches!(self.aim, Aim::Reflex(_))
    }

    /// Changes the limbs' velocities for a step of `dt` seconds. Returns false once the muscles
    /// have faded to nothing.
    pub fn flex(&mut self, limbs: &mut Limbs, body_mass: f32, dt: f32) -> bool {
        self.age += dt;
        let slowness = limbs.size_relative_to_human.sqrt();
        let fade = self.remaining_strength(slowness);
        if fade <= 0.0 {
            return false;
        }

        let goal = match &mut self.aim {
            Aim::Reflex(reflex) => GoalPose::Reflex {
                frames: reflex.goal_axes(limbs),
                leg_delay: reflex.stand_seconds,
            },
            // A limb lags behind its goal by 1 / GAIN seconds, so read the clip that far ahead.
            Aim::Clip { guide, .. } => {
                let pose = guide(self.age + 1.0 / GAIN);
                GoalPose::Clip(pose.iter().map(|bone| self.world_change * bone).collect())
            }
        };
        let servo = Servo { dt, slowness };
        let changes = self.turn_joints(limbs, &goal, servo, fade);
        add_without_momentum(limbs, &changes, body_mass);

        if let GoalPose::Clip(clip_pose) = &goal
            && let Aim::Clip { is_lost, .. } = &mut self.aim
            && !*is_lost
        {
            *is_lost = pull_along_clip(limbs, clip_pose, servo, self.strengths[0] * fade);
        }
        true
    }

    /// The fraction of the strength that has not faded yet. It is 0 or less once all has.
    fn remaining_strength(&self, slowness: f32) -> f32 {
        match &self.aim {
            // A reflex starts to fade when the legs fold, and eases in and out.
            Aim::Reflex(reflex) => {
                let seconds_faded = self.age / slowness - reflex.stand_seconds;
                let progress = seconds_faded / (self.fade_seconds * reflex.fade_factor);
                (1.0 - progress.clamp(0.0, 1.0).powi(2)).powi(2)
            }
            // A clip fades evenly over its last seconds.
            Aim::Clip { length, .. } => {
                let seconds_left = length.max(self.fade_seconds) - self.age;
                (seconds_left / self.fade_seconds).min(1.0)
            }
        }
    }

    /// How each limb's motion must change for every joint to turn toward its goal, if the first
    /// limb were held still. `fade` scales every strength.
    fn turn_joints(
        &self,
        limbs: &Limbs,
        goal: &GoalPose,
        servo: Servo,
        fade: f32,
    ) -> Vec<MotionChange> {
        // The age at which a body of human size would be as far into its fall.
        let human_age = self.age / servo.slowness;
        let mut changes = vec![MotionChange::default(); limbs.plan.limbs.len()];
        for (index, limb) in limbs.plan.limbs.iter().enumerate() {
            let Some(parent) = limb.parent else { continue };
            let state = limbs.states[index];
            let parent_state = limbs.states[parent];

            let joint_spin_change = servo.spin_change(
                goal.joint_error(limbs, index, parent, human_age),
                state.spin - parent_state.spin,
                limb.role,
                self.strengths[index] * fade,
            );

            // The limb goes along with its parent's change, and also swings about its joint.
            let centre = state.capsule.centre();
            let joint = math::point(&limbs.bind_to_world(index), limb.joint_position);
            let parent_change = changes[parent];
            let from_parent = centre - parent_state.capsule.centre();
            let carried_velocity = parent_change.velocity + parent_change.spin.cross(&from_parent);
            changes[index] = MotionChange {
                velocity: carried_velocity + joint_spin_change.cross(&(centre - joint)),
                spin: parent_change.spin + joint_spin_change,
            };
        }
        changes
    }
}

/// An [`Aim`], sampled for one step.
enum GoalPose {
    Reflex {
        /// Each limb's frame, as if its parent were in the bind pose.
        frames: Vec<Quat>,
        /// How long the legs keep their start pose, in seconds, for a human.
        leg_delay: f32,
    },
    /// Each bone's world transform.
    Clip(Vec<Mat4>),
}

impl GoalPose {
    /// The rotation in the world that takes a limb to its goal, or as near as its joint allows.
    fn joint_error(&self, limbs: &Limbs, index: usize, parent: usize, human_age: f32) -> Quat {
        let limb = &limbs.plan.limbs[index];
        let current = limbs.bind_axes_to_world(index, limb.bind_axes);
        // The limb's frame if its joint were in the middle of its range. It moves with the parent.
        let range_middle = limbs.bind_axes_to_world(parent, limb.mid_range_axes);

        let full_goal = match self {
            Self::Reflex { frames, .. } => limbs.bind_axes_to_world(parent, frames[index]),
            // Copy the clip's rotation of the limb relative to its parent.
            Self::Clip(pose) => {
                let clip_range_middle =
                    limbs.plan.limbs[parent].bind_axes_to_world(pose, limb.mid_range_axes);
                range_middle
                    * clip_range_middle.inverse()
                    * limb.bind_axes_to_world(pose, limb.bind_axes)
            }
        };
        let delay = match self {
            Self::Reflex { leg_delay, .. } if is_leg(limb.role) => *leg_delay,
            _ => 0.0,
        };

        // The limb's frame if its joint still had the angles of the start pose.
        let unmoved = limbs.states[parent].rotation_since_start
            * limbs.states[index].rotation_since_start.inverse()
            * current;
        let onset = ((human_age - delay) / ONSET_SECONDS).clamp(0.0, 1.0);
        let goal = math::blend(unmoved, full_goal, onset);

        simd::quat(limb.clamp_rotation(
            simd::rotation(range_middle),
            simd::rotation(current),
            simd::rotation(goal * current.inverse()),
        ))
    }
}

/// A proportional controller of angular velocity, for one step.
#[derive(Clone, Copy)]
struct Servo {
    /// The length of the step, in seconds.
    dt: f32,
    /// The square root of the body's size.
    slowness: f32,
}

impl Servo {
    /// What to add to `spin` so that it works off the rotation `error`. `strength` is from 0 to 1.
    fn spin_change(self, error: Quat, spin: Vec3, role: Option<Role>, strength: f32) -> Vec3 {
        let human_dt = self.dt / self.slowness;
        let gain = GAIN.min(MAX_FRACTION_PER_STEP / human_dt);
        let wanted_spin = (error.scaled_axis() * gain).cap_magnitude(MAX_SPIN) / self.slowness;

        let ticks = FIRMNESS_TICK_RATE * human_dt;
        let response = 1.0 - (1.0 - firmness(role) * strength).powf(ticks);
        let max_change = MAX_ANGULAR_ACCELERATION * strength * human_dt / self.slowness;
        ((wanted_spin - spin) * response).cap_magnitude(max_change)
    }
}

/// The fraction of its error in spin that a joint corrects in one tick, at full strength. The
/// joints that bear the most weight are the firmest.
fn firmness(role: Option<Role>) -> f32 {
    match role {
        Some(Role::Spine) => 0.6,
        Some(Role::LeftThigh | Role::RightThigh | Role::LeftShin | Role::RightShin) => 0.55,
        Some(Role::Head) => 0.35,
        Some(Role::LeftFoot | Role::RightFoot) => 0.25,
        _ => 0.45,
    }
}

fn is_leg(role: Option<Role>) -> bool {
    role.is_some_and(|role| Role::LEGS.as_flattened().contains(&role))
}

/// Turns and moves the whole body toward where a clip has its first limb, the hips. Returns true
/// if the body is too far from there to go on following.
fn pull_along_clip(limbs: &mut Limbs, clip_pose: &[Mat4], servo: Servo, strength: f32) -> bool {
    /// A body that is held this far from its clip gives up. In metres, for a human.
    const LOST_DISTANCE: f32 = 0.7;
    /// How quickly the body takes on the wanted velocity at full strength, per second.
    const RESPONSE_RATE: f32 = 40.0;
    /// The limit of the pull at full strength, in metres per second squared: about 3 g.
    const MAX_ACCELERATION: f32 = 30.0;

    let hips = limbs.states[0];
    let clip_hips = limbs.plan.world_capsules(clip_pose).next();
    let position_error =
        clip_hips.map_or(Vec3::zeros(), |goal| goal.centre() - hips.capsule.centre());

    let planned = &limbs.plan.limbs[0];
    let rotation_error = planned.bind_axes_to_world(clip_pose, planned.bind_axes)
        * limbs.bind_axes_to_world(0, planned.bind_axes).inverse();
    // The whole body turns here, so it gets the default firmness and not that of one joint.
    let no_role = None;
    let spin_change = servo.spin_change(rotation_error, hips.spin, no_role, strength);
    limbs.spin_about(hips.capsule.centre(), spin_change);

    let dt = servo.dt;
    let wanted_velocity = position_error * GAIN.min(MAX_FRACTION_PER_STEP / dt);
    let response = math::ease(RESPONSE_RATE * strength, dt);
    let velocity_change = ((wanted_velocity - hips.velocity) * response)
        .cap_magnitude(MAX_ACCELERATION * strength * dt);
    for limb in &mut limbs.states {
        limb.velocity += velocity_change;
    }

    position_error.norm() > LOST_DISTANCE * limbs.size_relative_to_human
}

/// What is to be added to one limb's velocity and spin, in the world.
#[derive(Clone, Copy, Default)]
struct MotionChange {
    velocity: Vec3,
    spin: Vec3,
}

/// Adds a change to each limb, and then takes from the whole body the linear and angular momentum
/// that they add up to. Muscles are internal forces, so they can change neither.
fn add_without_momentum(limbs: &mut Limbs, changes: &[MotionChange], body_mass: f32) {
    let plans_and_states = limbs.plan.limbs.iter().zip(&limbs.states);
    let centre_of_mass: Vec3 = plans_and_states
        .clone()
        .map(|(planned, limb)| limb.capsule.centre() * planned.mass_fraction)
        .sum();

    let mut momentum = Vec3::zeros();
    let mut angular_momentum = Vec3::zeros();
    let mut inertia_tensor = Matrix3::<f32>::zeros();
    for ((planned, limb), change) in plans_and_states.zip(changes) {
        let body = MassProperties::of(planned, &limb.capsule, body_mass);
        let offset = limb.capsule.centre() - centre_of_mass;
        momentum += change.velocity * body.mass;
        angular_momentum += offset.cross(&change.velocity) * body.mass + change.spin * body.inertia;
        // By the parallel axis theorem.
        inertia_tensor += Matrix3::identity() * (body.inertia + body.mass * offset.norm_squared())
            - offset * offset.transpose() * body.mass;
    }

    for (limb, change) in limbs.states.iter_mut().zip(changes) {
        limb.velocity += change.velocity - momentum / body_mass;
        limb.spin += change.spin;
    }
    let counter_spin = -inertia_tensor.try_inverse().unwrap_or_default() * angular_momentum;
    limbs.spin_about(centre_of_mass, counter_spin);
}
