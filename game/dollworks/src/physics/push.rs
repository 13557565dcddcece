//! Everything that sets a ragdoll's limbs moving.

use super::{
    blast::{Blast, Shot},
    bodies::{BodySettings, MassProperties},
    limb::JointKind,
    limbs::Limbs,
};
use crate::math::{self, Mat4, Vec3};
use fyrox::core::rand::{Rng, rngs::StdRng};
use std::ops::Range;

pub(crate) enum Push<'a> {
    /// The speed with which each limb came from the pose `before`, which was `dt` seconds ago.
    Momentum {
        before: &'a [Mat4],
        dt: f32,
        /// Takes the place of that for all limbs, if the body has jumped.
        instead: Option<Vec3>,
    },
    /// Each limb's velocity and spin, in order.
    Motion(&'a [(Vec3, Vec3)]),
    /// Unlocks the knees and tips the balance, or a body that nothing pushes could stay standing.
    Buckle(&'a mut StdRng),
    /// `variety` is how much chance adds, from 0 to 1.
    Blast {
        blast: Blast,
        variety: f32,
        random: &'a mut StdRng,
    },
    Shot(Shot),
    /// For a step of `dt` seconds: draws the point `from`, on a limb, toward `to`.
    Drag {
        limb: usize,
        from: Vec3,
        to: Vec3,
        dt: f32,
    },
}

impl Push<'_> {
    pub(super) fn apply(self, limbs: &mut Limbs, settings: &BodySettings) {
        match self {
            Self::Momentum {
                before,
                dt,
                instead,
            } => keep_momentum(limbs, before, dt, instead),
            Self::Motion(motion) => limbs
                .states
                .iter_mut()
                .zip(motion)
                .for_each(|(limb, &motion)| (limb.velocity, limb.spin) = motion),
            Self::Buckle(random) => buckle(limbs, random),
            Self::Blast {
                blast,
                variety,
                random,
            } => throw(limbs, &blast, variety, random),
            Self::Shot(shot) => shoot(limbs, &shot, settings),
            Self::Drag { limb, from, to, dt } => drag(limbs, limb, to - from, dt),
        }
    }
}

fn keep_momentum(
    Limbs {
        plan,
        start_pose,
        states,
        size,
        ..
    }: &mut Limbs,
    before: &[Mat4],
    dt: f32,
    instead: Option<Vec3>,
) {
    // In metres per second. Anything faster is a teleport, or a cut between clips.
    const FASTEST_BODY: f32 = 60.0;
    const FASTEST_LIMB: f32 = 20.0;
    /// The same for the first limb's turning, in radians per second.
    const FASTEST_TURN: f32 = 12.0;
    for ((limb, planned), was) in states
        .iter_mut()
        .zip(&plan.limbs)
        .zip(plan.world_capsules(before))
    {
        limb.velocity = (limb.capsule.centre() - was.centre()) / dt;
        let [now, was] = [&start_pose[..], before].map(|pose| math::rotation(&pose[planned.bone]));
        limb.spin = (now * was.inverse()).scaled_axis() / dt;
    }
    let whole = instead
        .or(Some(states[0].velocity))
        .filter(|whole| whole.norm() < FASTEST_BODY)
        .unwrap_or_default();
    let is_smooth = instead.is_none()
        && states[0].spin.norm() < FASTEST_TURN
        && states
            .iter()
            .all(|limb| (limb.velocity - whole).norm() < FASTEST_LIMB * *size);
    if !is_smooth {
        states
            .iter_mut()
            .for_each(|limb| (limb.velocity, limb.spin) = (whole, Vec3::zeros()));
    }
}

fn buckle(
    Limbs {
        plan,
        start_pose,
        states,
        ..
    }: &mut Limbs,
    random: &mut StdRng,
) {
    // In radians per second.
    const TIP: f32 = 0.5;
    const BEND: Range<f32> = 2.0..5.0;
    let tip = jitter(random).component_mul(&Vec3::new(1.0, 0.0, 1.0)) * TIP;
    let hips = states[0].capsule.centre();
    for (limb, planned) in states.iter_mut().zip(&plan.limbs) {
        limb.velocity += tip.cross(&(limb.capsule.centre() - hips));
        limb.spin += tip;
        if planned.joint == JointKind::Hinge {
            let axis = (start_pose[planned.bone] * planned.to_bone)
                .transform_vector(&(planned.frame * Vec3::x()));
            limb.spin += math::direction(axis).unwrap_or_default() * random.gen_range(BEND);
        }
    }
}

/// Tips over a body that has dropped straight down, and sits or kneels. False if it does not.
pub(super) fn topple(limbs: &mut Limbs) -> bool {
    /// The cosine of the largest angle from upright at which it sits.
    const SITTING: f32 = 0.4;
    /// In radians per second, for a human.
    const SPIN: f32 = 5.0;
    let Limbs {
        plan,
        start_pose,
        states,
        size,
        ..
    } = &*limbs;
    let (first, hips) = (&plan.limbs[0], states[0]);
    let to_world = hips.turn.to_homogeneous() * start_pose[first.bone] * first.to_bone;
    let [side, up] = [Vec3::x(), Vec3::y()]
        .map(|axis| to_world.transform_vector(&(first.frame * axis)).normalize());
    let sits = up.y > SITTING && hips.velocity.norm() < size.sqrt();
    if sits {
        let spin = Vec3::y().cross(&side) * -side.y.signum() * SPIN / size.sqrt();
        limbs.spin_about(hips.capsule.centre(), spin);
    }
    sits
}

fn throw(Limbs { states, size, .. }: &mut Limbs, blast: &Blast, variety: f32, random: &mut StdRng) {
    // At full variety, for each metre per second of the push: the whole body's spin, and a limb's own speed.
    const TUMBLE: f32 = 0.6;
    const SCATTER: f32 = 0.3;
    /// Chance adds no more to a faster push. In metres per second.
    const FULL_SPEED: f32 = 10.0;
    let hips = states[0].capsule.centre();
    let tumble = jitter(random) * variety * TUMBLE / *size;
    for limb in states {
        let push = blast.velocity(&limb.capsule);
        let speed = push.norm().min(FULL_SPEED);
        let tumble = tumble * speed;
        limb.velocity += push
            + tumble.cross(&(limb.capsule.centre() - hips))
            + jitter(random) * variety * SCATTER * speed;
        limb.spin += tumble;
    }
}

/// What a light limb cannot take without tearing off goes on to its parent, and then to the whole body.
fn shoot(
    Limbs {
        plan,
        start_capsules,
        states,
        ..
    }: &mut Limbs,
    shot: &Shot,
    settings: &BodySettings,
) {
    /// In metres per second.
    const MOST_SPEED: f32 = 8.0;
    /// In radians per second.
    const MOST_SPIN: f32 = 15.0;
    let hit = shot.limb(&states.iter().map(|limb| limb.capsule).collect::<Vec<_>>());
    let mut left = shot.impulse;
    for index in hit.into_iter().flat_map(|hit| plan.above(hit)) {
        let body = MassProperties::of(&plan.limbs[index], &start_capsules[index], settings);
        let limb = &mut states[index];
        let taken = left.cap_magnitude(MOST_SPEED * body.mass);
        limb.velocity += taken / body.mass;
        if Some(index) == hit {
            limb.spin += ((shot.point - limb.capsule.centre()).cross(&taken) / body.inertia)
                .cap_magnitude(MOST_SPIN);
        }
        left -= taken;
    }
    states
        .iter_mut()
        .for_each(|limb| limb.velocity += left / settings.mass);
}

/// The limbs above it take some of the pull, or the joints between would open.
fn drag(
    Limbs {
        plan, states, size, ..
    }: &mut Limbs,
    limb: usize,
    way: Vec3,
    dt: f32,
) {
    /// The share of the way in a second.
    const RATE: f32 = 10.0;
    // For a human, in metres and seconds.
    const MOST_SPEED: f32 = 5.0;
    const MOST_ACCELERATION: f32 = 150.0;
    const PASSED_ON: f32 = 0.55;
    let wanted = (way * RATE.min(0.5 / dt)).cap_magnitude(MOST_SPEED * size.sqrt());
    let mut change = (wanted - states[limb].velocity).cap_magnitude(MOST_ACCELERATION * dt);
    for limb in plan.above(limb) {
        states[limb].velocity += change;
        change *= PASSED_ON;
    }
}

/// Each coordinate is from -1 to 1.
pub(crate) fn jitter(random: &mut StdRng) -> Vec3 {
    Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0))
}
