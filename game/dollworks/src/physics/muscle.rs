//! Turns a falling body's limbs toward a pose, with a strength that fades.
//!
//! The engine's ball motors cannot follow a pose, so this changes velocities. It turns each limb against its parent,
//! and then takes out the momentum that this would add. So the body as a whole falls as it would have.

use super::{
    bodies::{BodySettings, MassProperties},
    limbs::Limbs,
    reflex::Reflex,
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    rig::Role::{self, *},
    simd,
};
use fyrox::core::algebra::Matrix3;

// For a human, in radians and seconds.
/// The share of the way to the goal that a limb wants to go in a second.
const RATE: f32 = 12.0;
const MOST_SPIN: f32 = 9.0;
const MOST_ACCELERATION: f32 = 160.0;
/// The goal moves from the first pose to the reflex's in this time.
const ONSET: f32 = 0.3;
/// A body that is held this many metres from its clip gives up following it in the world.
const LOST: f32 = 0.7;

/// Each bone's world transform, at a time in seconds.
pub(crate) type Guide = Box<dyn FnMut(f32) -> Vec<Mat4> + Send>;

pub(super) enum Aim {
    Reflex(Reflex),
    /// With its length in seconds. The body follows it in the world too, until `is_lost`.
    Clip {
        guide: Guide,
        length: f32,
        is_lost: bool,
    },
}

pub(super) struct Muscle {
    aim: Aim,
    /// Of each limb, from 0 to 1.
    strengths: Vec<f32>,
    /// The seconds over which it fades.
    time: f32,
    age: f32,
}

impl Muscle {
    pub fn new(aim: Aim, strengths: Vec<f32>, time: f32) -> Self {
        Self {
            aim,
            strengths,
            time,
            age: 0.0,
        }
    }

    /// A clip may well sit or kneel on its way down.
    pub fn may_keel(&self) -> bool {
        matches!(self.aim, Aim::Reflex(_))
    }

    /// Acts for a step of `dt` seconds. False once it has faded.
    pub fn flex(&mut self, limbs: &mut Limbs, settings: &BodySettings, dt: f32) -> bool {
        self.age += dt;
        let slowness = limbs.size.sqrt();
        let left = match &self.aim {
            Aim::Reflex(reflex) => {
                let spent = (self.age / slowness - reflex.stands_for) / (self.time * reflex.lasts);
                (1.0 - spent.clamp(0.0, 1.0).powi(2)).powi(2)
            }
            Aim::Clip { length, .. } => ((length.max(self.time) - self.age) / self.time).min(1.0),
        };
        if left <= 0.0 {
            return false;
        }
        let (plan, age) = (limbs.plan.clone(), self.age);
        let (goals, clip) = match &mut self.aim {
            Aim::Reflex(reflex) => (reflex.goals(limbs), Vec::new()),
            // A limb lags behind its goal.
            Aim::Clip { guide, .. } => (Vec::new(), guide(age + 1.0 / RATE)),
        };
        let step = dt / slowness;
        let turn = |way: Quat, spin: Vec3, role: Option<Role>, strength: f32| {
            let wanted =
                (way.scaled_axis() * RATE.min(0.5 / step)).cap_magnitude(MOST_SPIN) / slowness;
            let share = 1.0 - (1.0 - firmness(role) * strength).powf(60.0 * step);
            ((wanted - spin) * share).cap_magnitude(MOST_ACCELERATION * strength * step / slowness)
        };

        // Each limb's added velocity and spin.
        let mut added = vec![(Vec3::zeros(), Vec3::zeros()); plan.limbs.len()];
        for (index, limb) in plan.limbs.iter().enumerate() {
            let Some(parent) = limb.parent else { continue };
            let (own, above) = (limbs.states[index], limbs.states[parent]);
            let (now, middle) = (
                limbs.in_world(index, limb.frame),
                limbs.in_world(parent, limb.middle),
            );
            let (goal, delay) = match &self.aim {
                Aim::Reflex(reflex) => {
                    let is_leg = Role::LEGS
                        .as_flattened()
                        .iter()
                        .any(|&role| limb.role == Some(role));
                    (
                        limbs.in_world(parent, goals[index]),
                        if is_leg { reflex.stands_for } else { 0.0 },
                    )
                }
                Aim::Clip { .. } => {
                    let in_clip = plan.limbs[parent].in_world(&clip, limb.middle);
                    (
                        middle * in_clip.inverse() * limb.in_world(&clip, limb.frame),
                        0.0,
                    )
                }
            };
            let first = above.turn * own.turn.inverse() * now;
            let goal = math::blend(
                first,
                goal,
                ((age / slowness - delay) / ONSET).clamp(0.0, 1.0),
            );
            let [middle, from, to_goal] = [middle, now, goal * now.inverse()].map(simd::rotation);
            let way = simd::quat(limb.allowed(middle, from, to_goal));
            let change = turn(
                way,
                own.spin - above.spin,
                limb.role,
                self.strengths[index] * left,
            );

            let (centre, joint) = (
                own.capsule.centre(),
                math::point(&limbs.to_world(index), limb.joint_position),
            );
            let (velocity, spin) = added[parent];
            let carried = velocity + spin.cross(&(centre - above.capsule.centre()));
            added[index] = (carried + change.cross(&(centre - joint)), spin + change);
        }
        add_without_momentum(limbs, &added, settings);

        if let Aim::Clip {
            is_lost: is_lost @ false,
            ..
        } = &mut self.aim
        {
            let (first, hips, strength) =
                (&plan.limbs[0], limbs.states[0], self.strengths[0] * left);
            let way = plan
                .world_capsules(&clip)
                .next()
                .map_or(Vec3::zeros(), |goal| goal.centre() - hips.capsule.centre());
            *is_lost = way.norm() > LOST * limbs.size;
            let to_goal =
                first.in_world(&clip, first.frame) * limbs.in_world(0, first.frame).inverse();
            limbs.spin_about(
                hips.capsule.centre(),
                turn(to_goal, hips.spin, None, strength),
            );
            let change =
                (way * RATE.min(0.5 / dt) - hips.velocity) * math::ease(40.0 * strength, dt);
            let change = change.cap_magnitude(30.0 * strength * dt);
            limbs
                .states
                .iter_mut()
                .for_each(|limb| limb.velocity += change);
        }
        true
    }
}

/// The share of the wanted spin that a limb takes in a sixtieth of a second.
fn firmness(role: Option<Role>) -> f32 {
    match role {
        Some(Spine) => 0.6,
        Some(LeftThigh | RightThigh | LeftShin | RightShin) => 0.55,
        Some(Head) => 0.35,
        Some(LeftFoot | RightFoot) => 0.25,
        _ => 0.45,
    }
}

fn add_without_momentum(limbs: &mut Limbs, added: &[(Vec3, Vec3)], settings: &BodySettings) {
    let bodies = limbs.plan.limbs.iter().zip(&limbs.states);
    let centre: Vec3 = bodies
        .clone()
        .map(|(planned, limb)| limb.capsule.centre() * planned.mass_share)
        .sum();
    let (mut momentum, mut turning, mut inertia) = (Vec3::zeros(), Vec3::zeros(), Matrix3::zeros());
    for ((planned, limb), (velocity, spin)) in bodies.zip(added) {
        let (body, arm) = (
            MassProperties::of(planned, &limb.capsule, settings),
            limb.capsule.centre() - centre,
        );
        momentum += velocity * body.mass;
        turning += arm.cross(velocity) * body.mass + spin * body.inertia;
        inertia += Matrix3::identity() * (body.inertia + body.mass * arm.norm_squared())
            - arm * arm.transpose() * body.mass;
    }
    for (limb, (velocity, spin)) in limbs.states.iter_mut().zip(added) {
        limb.velocity += velocity - momentum / settings.mass;
        limb.spin += spin;
    }
    limbs.spin_about(centre, -inertia.try_inverse().unwrap_or_default() * turning);
}
