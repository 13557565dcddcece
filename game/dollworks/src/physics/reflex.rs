//! The poses that a falling body tries to take.
//!
//! A goal is a limb's frame in the bind pose of its parent, so it says nothing of where the body is.

use super::{blast::Shot, limb::JointKind, limbs::Limbs, plan::PlannedLimb, push::jitter};
use crate::{
    math::{self, Quat, Vec3},
    rig::Role::{self, *},
};
use fyrox::core::rand::{Rng, rngs::StdRng};
use std::ops::Range;

/// A shot that would give the whole body this speed throws it. In metres per second.
const THROWN: f32 = 3.5;
/// The share of deaths that turn as they go down, and how fast, in radians per second for a human.
const TWISTED: f64 = 0.4;
const TWIST: Range<f32> = 4.2..7.8;

/// What has felled a body.
#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Shot(Shot),
    /// It has the blast's speed already.
    Blast,
    /// It lives on.
    KnockDown,
}

#[derive(Clone, Copy)]
enum Arms {
    Loose,
    /// Toward the ground that is coming.
    Out,
    /// To a point on a limb, in the bind pose.
    Clutch(usize, Vec3),
}

pub(super) struct Reflex {
    /// The left, then the right.
    arms: [Arms; 2],
    /// The goals of all the other limbs, and of loose arms.
    curl: Vec<Quat>,
    /// For how long the legs hold, in seconds for a human.
    pub stands_for: f32,
    /// As a share of Muscle Time.
    pub lasts: f32,
    /// How fast it is spun round as it goes down, in radians per second for a human.
    pub twist: f32,
}

impl Reflex {
    /// `mass` is the whole body's.
    pub fn new(limbs: &Limbs, cause: Cause, mass: f32, random: &mut StdRng) -> Self {
        let plan = &limbs.plan;
        let belly = plan.limbs.iter().position(|limb| limb.role == Some(Spine));
        let belly = belly.map_or(Arms::Loose, |limb| {
            clutch(limbs, limb, limbs.states[limb].capsule.centre())
        });
        let chance: f32 = random.r#gen();
        let (arms, stands_for, lasts) = match cause {
            Cause::KnockDown => ([Arms::Out; 2], 0.05, 1.5),
            Cause::Shot(shot) if shot.impulse.norm() < THROWN * mass => {
                let capsules: Vec<_> = limbs.states.iter().map(|limb| limb.capsule).collect();
                let hit = shot.limb(&capsules).unwrap_or(0);
                let hand = clutch(limbs, hit, shot.point);
                match plan.limbs[hit].role {
                    Some(Head) if chance < 0.7 => ([Arms::Loose; 2], 0.0, 0.8),
                    Some(LeftUpperArm | LeftForearm) => ([Arms::Loose, hand], 0.25, 1.1),
                    Some(RightUpperArm | RightForearm) => ([hand, Arms::Loose], 0.25, 1.1),
                    Some(LeftThigh | LeftShin | LeftFoot) => ([hand, Arms::Out], 0.0, 1.0),
                    Some(RightThigh | RightShin | RightFoot) => ([Arms::Out, hand], 0.0, 1.0),
                    _ if chance < 0.5 => ([hand; 2], 0.25, 1.2),
                    _ if chance < 0.68 => ([hand, Arms::Out], 0.15, 1.1),
                    _ if chance < 0.86 => ([Arms::Out, hand], 0.15, 1.1),
                    _ => ([Arms::Loose; 2], 0.0, 1.0),
                }
            }
            _ if chance < 0.6 => ([Arms::Out; 2], 0.0, 1.0),
            _ if chance < 0.8 => ([belly; 2], 0.1, 1.1),
            _ => ([Arms::Loose; 2], 0.0, 1.0),
        };
        let side = if random.r#gen() { 1.0 } else { -1.0 };
        let is_dying = !matches!(cause, Cause::KnockDown) && plan.stance.is_some();
        let twists = is_dying && random.gen_bool(TWISTED);
        let twist = if twists {
            side * random.gen_range(TWIST)
        } else {
            0.0
        };
        // With its knees drawn up, a body that falls on its face would roll off them.
        let ahead = limbs.in_world(0, plan.limbs[0].frame) * Vec3::z();
        let is_prone =
            twists || math::direction(limbs.velocity()).is_some_and(|way| way.dot(&ahead) > 0.3);
        let depth = random.gen_range(-0.3..if is_prone || !is_dying { 0.5 } else { 1.0 });
        let curl = plan
            .limbs
            .iter()
            .map(|limb| curled(limb, plan.stance, side, depth, jitter(random)))
            .collect();
        Self {
            arms,
            curl,
            stands_for: stands_for * random.gen_range(0.6..1.4),
            lasts,
            twist,
        }
    }

    /// One for each limb. It may be outside the joint's range.
    pub fn goals(&self, limbs: &Limbs) -> Vec<Quat> {
        let (plan, mut goals) = (&limbs.plan, self.curl.clone());
        let Some(stance) = plan.stance else {
            return goals;
        };
        let [left, up, ahead] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| stance * axis);
        let find = |role: Role| plan.limbs.iter().position(|limb| limb.role == Some(role));
        for ((roles, out), action) in Role::ARMS.into_iter().zip([left, -left]).zip(self.arms) {
            let Some((arm, forearm)) = find(roles[1]).zip(find(roles[2])) else {
                continue;
            };
            let (upper, lower) = (&plan.limbs[arm], &plan.limbs[forearm]);
            let Some(chest) = upper.parent else { continue };
            let from_world = math::inverse(&limbs.to_world(chest));
            let a = (lower.joint_position - upper.joint_position).norm();
            let b = 1.7 * (lower.capsule.centre() - lower.joint_position).norm();
            let to_hand = match action {
                Arms::Loose => continue,
                Arms::Clutch(limb, point) => {
                    math::point(&(from_world * limbs.to_world(limb)), point) - upper.joint_position
                }
                Arms::Out => {
                    let fall = limbs.states[chest].velocity / limbs.size.sqrt() - Vec3::y() * 1.5;
                    let fall = math::direction(from_world.transform_vector(&fall)).unwrap_or(-up);
                    // On its back, there is only room beside it.
                    let way = fall + ahead * 0.35 + out * (0.35 - fall.dot(&ahead).min(0.0));
                    math::direction(way).unwrap_or(out) * 0.9 * (a + b)
                }
            };
            let Some(along) = math::direction(to_hand) else {
                continue;
            };
            let span = to_hand
                .norm()
                .min(0.99 * (a + b))
                .max((a - b).abs() + 0.1 * a);
            let (forward, sideways) = math::two_bone_bend(a, b, span);
            let hint = out - up * 0.5 - ahead * 0.2;
            let aside = math::direction(hint - along * hint.dot(&along)).unwrap_or(-up);
            let elbow = along * forward + aside * sideways;
            let wrist = along * span - elbow;
            goals[arm] = math::frame(elbow, wrist);
            goals[forearm] =
                lower.middle * Quat::new(Vec3::x() * (elbow.angle(&wrist) - lower.half_range.x));
        }
        goals
    }
}

/// A hand cannot reach the back, so it goes to the front at that height.
fn clutch(limbs: &Limbs, limb: usize, point: Vec3) -> Arms {
    let (capsule, stance) = (
        limbs.plan.limbs[limb].capsule,
        limbs.plan.stance.unwrap_or_default(),
    );
    let point = math::point(&math::inverse(&limbs.to_world(limb)), point);
    let (core, ahead) = (capsule.nearest_on_axis(point), stance * Vec3::z());
    let across = (point - core) - ahead * (point - core).dot(&ahead);
    Arms::Clutch(
        limb,
        core + across.cap_magnitude(capsule.radius) * 0.6 + ahead * 1.25 * capsule.radius,
    )
}

/// A body folds at the hips and knees, and toward its left for a `side` of 1. `depth` is from -1 for hardly at all
/// to 1, and `chance` from -1 to 1.
fn curled(limb: &PlannedLimb, stance: Option<Quat>, side: f32, depth: f32, chance: Vec3) -> Quat {
    let [left, up, ahead] =
        [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| stance.unwrap_or_default() * axis);
    let pointed = |way: Vec3| math::arc(limb.frame * Vec3::y(), way) * limb.frame;
    let bent = |share: f32| limb.at_shares(Vec3::x() * share);
    let own = if matches!(
        limb.role,
        Some(LeftThigh | LeftShin | LeftUpperArm | LeftForearm)
    ) {
        1.0
    } else {
        -1.0
    };
    // The leg on the upper side is drawn up further.
    let fold = (0.45 + 0.42 * depth - 0.2 * own * side + 0.15 * chance.x).max(0.0);
    match limb.role {
        Some(Spine) => {
            pointed(up + ahead * (0.25 + 0.2 * depth) + left * side * (0.2 + 0.1 * chance.x))
        }
        Some(Head) => limb.at_shares(Vec3::new(
            0.4 + 0.3 * chance.x,
            0.7 * chance.y,
            0.4 * chance.z,
        )),
        Some(LeftThigh | RightThigh) => {
            let (sin, cos) = (fold * 1.4).sin_cos();
            pointed(ahead * sin - up * cos + left * (0.12 * own + 0.5 * fold * side))
        }
        Some(LeftShin | RightShin) => bent(1.7 * fold - 0.6),
        Some(LeftUpperArm | RightUpperArm) => {
            pointed(left * own * (0.5 + 0.3 * chance.x) - up + ahead * (0.4 + 0.3 * chance.y))
        }
        Some(LeftForearm | RightForearm) => bent(0.45 * chance.x - 0.15),
        _ if limb.joint == JointKind::Hinge => bent(0.5 * chance.x),
        _ => limb.at_shares(chance.component_mul(&Vec3::new(0.8, 0.2, 0.4))),
    }
}
