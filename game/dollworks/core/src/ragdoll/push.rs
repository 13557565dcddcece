//! The one-off changes of velocity that set a ragdoll's limbs moving.
//!
//! The first limb, at index 0, is the root that the others hang from. On a humanoid it is the hips.
//! The *start pose* is the one in which the fall begins. A number "for a human" is scaled by
//! `limbs.size_relative_to_human`. The *plan* describes each limb's bone, shape and joint, and
//! `limbs.states` has how each one moves, in the same order.

use super::{
    blast::{Blast, Shot},
    limb::JointKind,
    limbs::Limbs,
    mass::MassProperties,
    tuning::buckle::{HINGE_SPIN, MAX_TIP_SPIN},
};
use crate::{
    math::{self, Mat4, Vec3},
    teleport,
};
use rand::{Rng, rngs::StdRng};

/// A change to the velocities of a ragdoll's limbs. All points and vectors are in the world.
pub enum Push<'a> {
    /// Sets each limb's velocity and spin to those that the animation was giving it.
    Momentum {
        /// Each bone's world transform in an earlier pose.
        before: &'a [Mat4],
        /// The seconds from that pose to the start pose.
        dt: f32,
        /// One velocity to give every limb instead, if `before` would mislead: the body has been
        /// teleported since, or the animation LOD has not posed it on every tick.
        instead: Option<Vec3>,
    },
    /// Sets each limb's velocity and spin, in the order of the plan.
    Motion(&'a [LimbMotion]),
    /// Unlocks the knees and tips the balance, or a body that nothing pushes could stay standing.
    Buckle(&'a mut StdRng),
    /// Throws every limb away from an explosion.
    Blast {
        /// The explosion.
        blast: Blast,
        /// How much random tumbling and scatter to add, from 0 to 1.
        variety: f32,
        /// The source of that randomness.
        random: &'a mut StdRng,
    },
    /// Gives an impulse to the limb nearest to where the shot lands.
    Shot(Shot),
    /// Pulls a point on a limb toward a target, for one step.
    Drag {
        /// The index of the limb that is held.
        limb: usize,
        /// Where the held point is now.
        from: Vec3,
        /// Where the held point should be.
        to: Vec3,
        /// The length of the step, in seconds.
        dt: f32,
    },
}

/// How one limb moves, in the world.
#[derive(Clone, Copy)]
pub struct LimbMotion {
    /// The velocity of its centre, in metres per second.
    pub velocity: Vec3,
    /// Its angular velocity, in radians per second.
    pub spin: Vec3,
}

impl Push<'_> {
    /// Changes the velocities of `limbs`, which weigh `body_mass` kilograms in all.
    pub fn apply(self, limbs: &mut Limbs, body_mass: f32) {
        match self {
            Self::Momentum {
                before,
                dt,
                instead,
            } => keep_momentum(limbs, before, dt, instead),
            Self::Motion(motions) => {
                for (limb, motion) in limbs.states.iter_mut().zip(motions) {
                    limb.velocity = motion.velocity;
                    limb.spin = motion.spin;
                }
            }
            Self::Buckle(random) => buckle(limbs, random),
            Self::Blast {
                blast,
                variety,
                random,
            } => throw(limbs, &blast, variety, random),
            Self::Shot(shot) => shoot(limbs, &shot, body_mass),
            Self::Drag { limb, from, to, dt } => drag(limbs, limb, to - from, dt),
        }
    }
}

/// Measures each limb's motion from `earlier_pose` to now, by finite differences. If the change is
/// too abrupt to be real motion, all limbs get the velocity of the whole body, and no spin.
fn keep_momentum(limbs: &mut Limbs, earlier_pose: &[Mat4], dt: f32, forced_velocity: Option<Vec3>) {
    /// A body that seems to move faster starts its fall from rest. In metres per second.
    const MAX_BODY_SPEED: f32 = 60.0;
    /// A trunk that turns faster is in a cut between clips. In radians per second.
    const MAX_TRUNK_SPIN: f32 = 12.0;

    let earlier_capsules = limbs.plan.world_capsules(earlier_pose);
    let states_and_plans = limbs.states.iter_mut().zip(&limbs.plan.limbs);
    for ((limb, planned), earlier_capsule) in states_and_plans.zip(earlier_capsules) {
        let rotation = math::rotation(&limbs.start_pose[planned.bone]);
        let earlier_rotation = math::rotation(&earlier_pose[planned.bone]);
        limb.velocity = (limb.capsule.centre() - earlier_capsule.centre()) / dt;
        limb.spin = (rotation * earlier_rotation.inverse()).scaled_axis() / dt;
    }

    let hips = limbs.states[0];
    let claimed_velocity = forced_velocity.unwrap_or(hips.velocity);
    let body_velocity = if claimed_velocity.norm() < MAX_BODY_SPEED {
        claimed_velocity
    } else {
        Vec3::zeros()
    };

    let has_jumped = |velocity: Vec3| {
        teleport::is_teleport(
            velocity * dt,
            body_velocity,
            dt,
            limbs.size_relative_to_human,
        )
    };
    let is_smooth = forced_velocity.is_none()
        && hips.spin.norm() < MAX_TRUNK_SPIN
        && !limbs.states.iter().any(|limb| has_jumped(limb.velocity));
    if !is_smooth {
        for limb in &mut limbs.states {
            limb.velocity = body_velocity;
            limb.spin = Vec3::zeros();
        }
    }
}

/// Tips the whole body about its hips in a random direction, and starts each hinge bending.
fn buckle(limbs: &mut Limbs, random: &mut StdRng) {
    // The gravity's frame has Y up, so its X and Z are horizontal.
    let horizontal_axes = Vec3::new(1.0, 0.0, 1.0);
    let tip_spin =
        limbs.gravity.frame() * jitter(random).component_mul(&horizontal_axes) * MAX_TIP_SPIN;
    let hips = limbs.states[0].capsule.centre();
    limbs.spin_about(hips, tip_spin);

    for (limb, planned) in limbs.states.iter_mut().zip(&limbs.plan.limbs) {
        if planned.joint == JointKind::Hinge {
            let bind_to_world = limbs.start_pose[planned.bone] * planned.inverse_bind;
            // A hinge bends about the X of the limb's `bind_axes`.
            let hinge_axis = bind_to_world.transform_vector(&(planned.bind_axes * Vec3::x()));
            limb.spin +=
                math::direction(hinge_axis).unwrap_or_default() * random.gen_range(HINGE_SPIN);
        }
    }
}

/// Gives each limb the blast's velocity, with a random tumble about the hips and random scatter.
fn throw(limbs: &mut Limbs, blast: &Blast, variety: f32, random: &mut StdRng) {
    /// The whole body's spin about each axis at full variety, for a human. In radians per second
    /// for each metre per second of the push.
    const TUMBLE: f32 = 0.6;
    /// A limb's random speed along each axis at full variety, as a fraction of the push.
    const SCATTER: f32 = 0.3;
    /// A faster push gets no more tumble or scatter than this one. In metres per second.
    const SATURATION_SPEED: f32 = 10.0;

    let hips = limbs.states[0].capsule.centre();
    let tumble_per_speed = jitter(random) * variety * TUMBLE / limbs.size_relative_to_human;
    for limb in &mut limbs.states {
        let push = blast.velocity(&limb.capsule, limbs.gravity.up);
        let speed = push.norm().min(SATURATION_SPEED);
        let tumble = tumble_per_speed * speed;
        let scatter = jitter(random) * variety * SCATTER * speed;
        limb.velocity += push + tumble.cross(&(limb.capsule.centre() - hips)) + scatter;
        limb.spin += tumble;
    }
}

/// Gives a shot's impulse to the limb that it hits. What a light limb cannot take without tearing
/// off goes on to its ancestors, and what is left after them goes to the whole body.
fn shoot(limbs: &mut Limbs, shot: &Shot, body_mass: f32) {
    /// The most speed that one limb takes from a shot, in metres per second.
    const MAX_ADDED_SPEED: f32 = 8.0;
    /// The most spin that the hit limb takes, in radians per second.
    const MAX_ADDED_SPIN: f32 = 15.0;

    let plan = &limbs.plan;
    let capsules: Vec<_> = limbs.states.iter().map(|limb| limb.capsule).collect();
    let mut remaining_impulse = shot.impulse;
    if let Some(hit_limb) = shot.nearest_limb(&capsules) {
        for index in plan.limb_and_ancestors(hit_limb) {
            let body =
                MassProperties::of(&plan.limbs[index], &limbs.start_capsules[index], body_mass);
            let limb = &mut limbs.states[index];
            let impulse = remaining_impulse.cap_magnitude(MAX_ADDED_SPEED * body.mass);
            limb.velocity += impulse / body.mass;
            if index == hit_limb {
                let angular_impulse = (shot.point - limb.capsule.centre()).cross(&impulse);
                limb.spin += (angular_impulse / body.inertia).cap_magnitude(MAX_ADDED_SPIN);
            }
            remaining_impulse -= impulse;
        }
    }

    for limb in &mut limbs.states {
        limb.velocity += remaining_impulse / body_mass;
    }
}

/// Steers a limb's velocity toward a target. Its ancestors take some of the pull, or the joints
/// between them would open.
fn drag(limbs: &mut Limbs, held_limb: usize, to_target: Vec3, dt: f32) {
    /// The wanted speed for each metre to the target, per second.
    const GAIN: f32 = 10.0;
    /// The largest fraction of the distance to cover in one step, so that a long step does not
    /// overshoot.
    const MAX_FRACTION_PER_STEP: f32 = 0.5;
    /// The fastest that the limb is dragged, in metres per second, for a human.
    const MAX_DRAG_SPEED: f32 = 5.0;
    /// The strongest pull, in metres per second squared.
    const MAX_ACCELERATION: f32 = 150.0;
    /// The fraction of a limb's change of velocity that its parent gets too.
    const PARENT_FRACTION: f32 = 0.55;

    let gain = GAIN.min(MAX_FRACTION_PER_STEP / dt);
    let wanted_velocity =
        (to_target * gain).cap_magnitude(MAX_DRAG_SPEED * limbs.size_relative_to_human.sqrt());
    let velocity_error = wanted_velocity - limbs.states[held_limb].velocity;
    let mut velocity_change = velocity_error.cap_magnitude(MAX_ACCELERATION * dt);
    for limb in limbs.plan.limb_and_ancestors(held_limb) {
        limbs.states[limb].velocity += velocity_change;
        velocity_change *= PARENT_FRACTION;
    }
}

/// A random vector, each of whose coordinates is from -1 to 1.
pub fn jitter(random: &mut StdRng) -> Vec3 {
    Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0))
}
