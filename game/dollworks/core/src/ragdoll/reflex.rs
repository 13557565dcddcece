//! Chooses the pose that a falling body tries to take, and works out a goal for each joint.
//!
//! The arms follow one of the poses in `death_pose.rs`, by two-bone IK. The other limbs take the
//! shape in `curl.rs`. A goal is the frame that a limb would have if its parent were in the bind
//! pose, so it says nothing of where the body is.
//!
//! A limb's *frame* is its orientation, with Y along the limb. Limb 0 is the root that the others
//! hang from. Only a whole humanoid has a `bind_stance_rotation`, which is its orientation in the
//! model: X to its left, Y up, Z ahead. A number "for a human" is scaled by
//! `limbs.size_relative_to_human`.

use super::{
    blast::Shot,
    curl::Curl,
    death_pose::{self, ArmAction, DeathPose},
    limbs::Limbs,
    planned_limb::PlannedLimb,
    push::jitter,
};
use crate::{
    animation::ik::TwoBone,
    math::{self, Quat, Vec3},
    rig::Role,
    simd,
};
use rand::{Rng, rngs::StdRng};
use std::ops::Range;

/// A shot that would give the whole body this speed throws it, as a blast does. In metres per
/// second.
const THROW_SPEED: f32 = 3.5;
/// The probability that a dying humanoid spins round as it goes down.
const TWIST_PROBABILITY: f64 = 0.4;
/// How fast it then spins, in radians per second, for a human.
const TWIST_SPIN: Range<f32> = 4.2..7.8;
/// The range of the random factor on how long the legs hold, so that no two falls keep time.
const STAND_TIME_FACTOR: Range<f32> = 0.6..1.4;

/// The range of the random depth of a curl: see [`Curl::tightness`].
const CURL_DEPTH: Range<f32> = -0.3..1.0;
/// The same for a body that should stay fairly straight. With its knees drawn up, one that falls
/// on its face would roll off them.
const SHALLOW_CURL_DEPTH: Range<f32> = -0.3..0.5;
/// A body falls on its face if the cosine between its velocity and its facing is above this.
const FORWARD_FALL_COSINE: f32 = 0.3;

/// What has felled a body.
#[derive(Clone, Copy)]
pub enum Cause {
    /// A shot has killed it.
    Shot(Shot),
    /// A blast has killed it. Its limbs have the blast's speed already.
    Blast,
    /// It has been knocked down, and lives on.
    KnockDown,
}

/// Where a hand goes.
#[derive(Clone, Copy)]
enum HandTarget {
    /// Nowhere: the arm keeps its curl.
    Loose,
    /// Toward the ground that is coming.
    Ground,
    /// To a point that moves with a limb. The point is in the model's bind pose.
    OnBody { limb: usize, bind_point: Vec3 },
}

/// The pose that one fall aims for, with its timing. It is chosen at random when the fall starts.
pub struct Reflex {
    /// The left hand's target, then the right's.
    hands: [HandTarget; 2],
    /// Each limb's goal, unless it is part of an arm that reaches for something.
    curl: Vec<Quat>,
    /// How long the legs hold before they fold, in seconds, for a human.
    pub stand_seconds: f32,
    /// How long the muscles take to fade after that, as a multiple of the ragdoll controller's
    /// Muscle Time setting.
    pub fade_factor: f32,
    /// The spin about the vertical that the caller should give the body as it goes down, in
    /// radians per second, for a human.
    pub twist_spin: f32,
}

impl Reflex {
    /// Chooses a reflex for limbs that have just been pushed. `mass` is the whole body's, in
    /// kilograms.
    pub fn new(limbs: &Limbs, cause: Cause, mass: f32, random: &mut StdRng) -> Self {
        let plan = &limbs.plan;
        let (pose, wound) = choose_pose(limbs, cause, mass, random.r#gen());
        let hands = pose.arms.map(|action| match action {
            ArmAction::Loose => HandTarget::Loose,
            ArmAction::Brace => HandTarget::Ground,
            ArmAction::Clutch => wound,
        });

        let side: f32 = if random.r#gen() { 1.0 } else { -1.0 };
        let is_dying_humanoid =
            !matches!(cause, Cause::KnockDown) && plan.bind_stance_rotation.is_some();
        let twists = is_dying_humanoid && random.gen_bool(TWIST_PROBABILITY);
        let twist = if twists {
            side * random.gen_range(TWIST_SPIN)
        } else {
            0.0
        };

        let may_land_face_down = twists || is_falling_forward(limbs);
        let depth_range = if may_land_face_down || !is_dying_humanoid {
            SHALLOW_CURL_DEPTH
        } else {
            CURL_DEPTH
        };
        let curl = Curl {
            bind_stance_rotation: plan.bind_stance_rotation.unwrap_or_default(),
            bend_side_sign: side,
            tightness: random.gen_range(depth_range),
        };
        let mut curl_goals = Vec::with_capacity(plan.limbs.len());
        for limb in &plan.limbs {
            // `jitter` is a random vector, with each coordinate from -1 to 1.
            curl_goals.push(curl.goal_axes(limb, jitter(random)));
        }

        Self {
            hands,
            curl: curl_goals,
            stand_seconds: pose.stand_seconds * random.gen_range(STAND_TIME_FACTOR),
            fade_factor: pose.fade_factor,
            twist_spin: twist,
        }
    }

    /// The frame that each limb should have now, as if its parent were in the bind pose. A goal
    /// may be outside its joint's range.
    pub fn goal_axes(&self, limbs: &Limbs) -> Vec<Quat> {
        let mut goals = self.curl.clone();
        let Some(stance) = limbs.plan.bind_stance_rotation else {
            return goals;
        };

        let left = stance * Vec3::x();
        for (side, outward) in [left, -left].into_iter().enumerate() {
            let axes = ArmAxes {
                outward,
                up: stance * Vec3::y(),
                ahead: stance * Vec3::z(),
            };
            if let Some(arm) = Arm::find(limbs, side, axes)
                && let Some(to_hand) = arm.shoulder_to_target(limbs, self.hands[side])
            {
                arm.reach(&limbs.plan.limbs[arm.forearm], to_hand, &mut goals);
            }
        }
        goals
    }
}

/// Picks a death pose, and the target of any hand that clutches in it. `roll` is random, from 0
/// to 1.
fn choose_pose(limbs: &Limbs, cause: Cause, mass: f32, roll: f32) -> (DeathPose, HandTarget) {
    match cause {
        Cause::KnockDown => (death_pose::KNOCKED_DOWN, HandTarget::Loose),
        Cause::Shot(shot) if shot.impulse.norm() < THROW_SPEED * mass => {
            let capsules: Vec<_> = limbs.states.iter().map(|limb| limb.capsule).collect();
            let hit_limb = shot.nearest_limb(&capsules).unwrap_or(0);
            let pose = death_pose::after_shot(limbs.plan.limbs[hit_limb].role, roll);
            (pose, clutch_target(limbs, hit_limb, shot.point))
        }
        Cause::Shot(_) | Cause::Blast => {
            let belly = match limb_with_role(limbs, Role::Spine) {
                Some(spine) => clutch_target(limbs, spine, limbs.states[spine].capsule.centre()),
                None => HandTarget::Loose,
            };
            (death_pose::after_throw(roll), belly)
        }
    }
}

/// The target of a hand that holds a wound on a limb. A hand cannot reach the back, so it goes to
/// the front of the limb at the wound's height.
fn clutch_target(limbs: &Limbs, limb: usize, world_wound: Vec3) -> HandTarget {
    /// The fraction of the wound's sideways offset that the hand follows, so it stays in front.
    const SIDEWAYS_FRACTION: f32 = 0.6;
    /// How far the hand is ahead of the limb's axis, in radii: just outside the capsule.
    const RADII_AHEAD: f32 = 1.25;

    let capsule = limbs.plan.limbs[limb].capsule;
    let ahead = limbs.plan.bind_stance_rotation.unwrap_or_default() * Vec3::z();
    let bind_wound = math::point(&math::inverse(&limbs.bind_to_world(limb)), world_wound);
    let on_axis = capsule.nearest_on_axis(bind_wound);
    let offset = bind_wound - on_axis;
    let sideways = (offset - ahead * offset.dot(&ahead)).cap_magnitude(capsule.radius);
    let bind_point = on_axis + sideways * SIDEWAYS_FRACTION + ahead * RADII_AHEAD * capsule.radius;
    HandTarget::OnBody { limb, bind_point }
}

fn is_falling_forward(limbs: &Limbs) -> bool {
    let facing = limbs.bind_axes_to_world(0, limbs.plan.limbs[0].bind_axes) * Vec3::z();
    math::direction(limbs.velocity())
        .is_some_and(|direction| direction.dot(&facing) > FORWARD_FALL_COSINE)
}

fn limb_with_role(limbs: &Limbs, role: Role) -> Option<usize> {
    limbs
        .plan
        .limbs
        .iter()
        .position(|limb| limb.role == Some(role))
}

/// The body's directions as seen from one shoulder, in the bind pose.
#[derive(Clone, Copy)]
struct ArmAxes {
    /// Sideways, away from the body.
    outward: Vec3,
    up: Vec3,
    ahead: Vec3,
}

/// One arm of a humanoid, measured for IK. It works as if the chest were in the bind pose.
struct Arm {
    // Indices of limbs.
    chest: usize,
    upper_arm: usize,
    forearm: usize,

    shoulder: Vec3,
    upper_length: f32,
    /// The length from the elbow to the palm.
    lower_length: f32,
    axes: ArmAxes,
}

impl Arm {
    /// The left arm for a `side` of 0, or the right for 1. `None` if a limb of it is missing.
    fn find(limbs: &Limbs, side: usize, axes: ArmAxes) -> Option<Self> {
        /// The distance from the elbow to the palm, over that to the centre of the forearm's
        /// capsule. The capsule covers the hand too, so 2 would be the fingertips.
        const PALM_DISTANCE_RATIO: f32 = 1.7;

        let [_clavicle, upper_role, lower_role, _hand] = Role::ARMS[side];
        let upper_arm = limb_with_role(limbs, upper_role)?;
        let forearm = limb_with_role(limbs, lower_role)?;
        let upper = &limbs.plan.limbs[upper_arm];
        let lower = &limbs.plan.limbs[forearm];
        let elbow = lower.joint_position;
        Some(Self {
            chest: upper.parent?,
            upper_arm,
            forearm,
            shoulder: upper.joint_position,
            upper_length: (elbow - upper.joint_position).norm(),
            lower_length: PALM_DISTANCE_RATIO * (lower.capsule.centre() - elbow).norm(),
            axes,
        })
    }

    fn length(&self) -> f32 {
        self.upper_length + self.lower_length
    }

    /// The offset from the shoulder to where the hand should be. `None` for a loose arm.
    fn shoulder_to_target(&self, limbs: &Limbs, target: HandTarget) -> Option<Vec3> {
        /// A downward speed added to the chest's, so that the hands of a slow body go toward the
        /// ground. In metres per second, for a human.
        const DOWNWARD_BIAS: f32 = 1.5;
        /// How much a bracing hand goes forward and outward, beside 1 along the fall.
        const BRACE_SPREAD: f32 = 0.35;
        /// How far a bracing hand reaches, as a fraction of the arm, so that the elbow stays bent.
        const BRACE_REACH: f32 = 0.9;

        let ArmAxes { outward, up, ahead } = self.axes;
        let world_to_bind = math::inverse(&limbs.bind_to_world(self.chest));
        match target {
            HandTarget::Loose => None,
            HandTarget::OnBody { limb, bind_point } => {
                let limb_to_chest = world_to_bind * limbs.bind_to_world(limb);
                Some(math::point(&limb_to_chest, bind_point) - self.shoulder)
            }
            HandTarget::Ground => {
                let human_velocity =
                    limbs.states[self.chest].velocity / limbs.size_relative_to_human.sqrt();
                let world_fall = human_velocity - limbs.gravity.up * DOWNWARD_BIAS;
                let fall =
                    math::direction(world_to_bind.transform_vector(&world_fall)).unwrap_or(-up);
                // A body that falls on its back only has room for its hands beside it.
                let outward_weight = BRACE_SPREAD - fall.dot(&ahead).min(0.0);
                let toward_ground = fall + ahead * BRACE_SPREAD + outward * outward_weight;
                let direction = math::direction(toward_ground).unwrap_or(outward);
                Some(direction * BRACE_REACH * self.length())
            }
        }
    }

    /// Sets the goals of this arm's two limbs, so that the hand is `to_hand` from the shoulder.
    fn reach(&self, forearm: &PlannedLimb, to_hand: Vec3, goals: &mut [Quat]) {
        /// How much the elbow points down, beside 1 outward.
        const ELBOW_DOWN: f32 = 0.5;
        /// How much the elbow points back, beside 1 outward.
        const ELBOW_BACK: f32 = 0.2;
        /// The longest reach, as a fraction of the arm. A straight arm would have no bend plane.
        const MAX_REACH: f32 = 0.99;
        /// How far short of fully folded the arm stops, as a fraction of the upper arm.
        const FOLD_MARGIN: f32 = 0.1;

        let Some(direction) = math::direction(to_hand) else {
            return;
        };
        let ArmAxes { outward, up, ahead } = self.axes;
        let elbow_hint = outward - up * ELBOW_DOWN - ahead * ELBOW_BACK;
        let pole =
            math::direction(elbow_hint - direction * elbow_hint.dot(&direction)).unwrap_or(-up);
        let solution = TwoBone {
            upper_bone_length: self.upper_length,
            lower_bone_length: self.lower_length,
            direction: simd::vector(direction),
            distance: to_hand.norm(),
            max_reach: MAX_REACH * self.length(),
            fold_margin: FOLD_MARGIN * self.upper_length,
            bend_direction: simd::vector(pole),
        }
        .solve();

        let shoulder_to_elbow = simd::vec3(solution.middle_joint);
        let elbow_to_hand = simd::vec3(solution.end_joint) - shoulder_to_elbow;
        // This frame has its Y along the upper arm, and its Z toward the hand.
        goals[self.upper_arm] = math::frame(shoulder_to_elbow, elbow_to_hand);

        // An elbow is about straight at the low end of its range, which is `half_range_radians.x`
        // short of the forearm's `mid_range_axes`.
        let bend_from_middle =
            shoulder_to_elbow.angle(&elbow_to_hand) - forearm.half_range_radians.x;
        goals[self.forearm] = forearm.mid_range_axes * Quat::new(Vec3::x() * bend_from_middle);
    }
}
