//! The named poses that a felled body can take, and the odds of each.
//!
//! A pose here says what the arms do and how long the body resists. `curl.rs` shapes the other
//! limbs, and `reflex.rs` turns both into a goal for each joint.
//!
//! A time "for a human" is longer on a larger body. Muscle Time is the ragdoll controller's setting
//! for how long the muscles take to fade.

use self::ArmAction::{Brace, Clutch, Loose};
use crate::rig::Role;

/// What one arm does during a fall.
#[derive(Clone, Copy)]
pub enum ArmAction {
    /// It curls a little, and reaches for nothing.
    Loose,
    /// It reaches out toward the ground that is coming.
    Brace,
    /// It holds the wound, or the belly if there is no single wound.
    Clutch,
}

/// One manner of going down.
#[derive(Clone, Copy)]
pub struct DeathPose {
    /// What the left arm does, then the right.
    pub arms: [ArmAction; 2],
    /// How long the legs hold before they fold, in seconds, for a human.
    pub stand_seconds: f32,
    /// How long the muscles take to fade after that, as a multiple of Muscle Time.
    pub fade_factor: f32,
}

/// A body that lives on breaks its fall with both arms, and stays tense the longest.
pub const KNOCKED_DOWN: DeathPose = DeathPose {
    arms: [Brace, Brace],
    stand_seconds: 0.05,
    fade_factor: 1.5,
};

const DROP_DEAD: DeathPose = DeathPose {
    arms: [Loose, Loose],
    stand_seconds: 0.0,
    fade_factor: 0.8,
};

const GO_LIMP: DeathPose = DeathPose {
    arms: [Loose, Loose],
    stand_seconds: 0.0,
    fade_factor: 1.0,
};

const BREAK_FALL: DeathPose = DeathPose {
    arms: [Brace, Brace],
    stand_seconds: 0.0,
    fade_factor: 1.0,
};

const HOLD_BELLY: DeathPose = DeathPose {
    arms: [Clutch, Clutch],
    stand_seconds: 0.1,
    fade_factor: 1.1,
};

const HOLD_LEFT_ARM: DeathPose = DeathPose {
    arms: [Loose, Clutch],
    stand_seconds: 0.25,
    fade_factor: 1.1,
};

const HOLD_RIGHT_ARM: DeathPose = DeathPose {
    arms: [Clutch, Loose],
    stand_seconds: 0.25,
    fade_factor: 1.1,
};

const HOLD_LEFT_LEG: DeathPose = DeathPose {
    arms: [Clutch, Brace],
    stand_seconds: 0.0,
    fade_factor: 1.0,
};

const HOLD_RIGHT_LEG: DeathPose = DeathPose {
    arms: [Brace, Clutch],
    stand_seconds: 0.0,
    fade_factor: 1.0,
};

const BOTH_HANDS_ON_WOUND: DeathPose = DeathPose {
    arms: [Clutch, Clutch],
    stand_seconds: 0.25,
    fade_factor: 1.2,
};

const LEFT_HAND_ON_WOUND: DeathPose = DeathPose {
    arms: [Clutch, Brace],
    stand_seconds: 0.15,
    fade_factor: 1.1,
};

const RIGHT_HAND_ON_WOUND: DeathPose = DeathPose {
    arms: [Brace, Clutch],
    stand_seconds: 0.15,
    fade_factor: 1.1,
};

/// Poses with their cumulative probabilities. A random roll from 0 to 1 picks the first pose whose
/// number is above it, or [`GO_LIMP`] if there is none.
type Odds = &'static [(f32, DeathPose)];

/// The odds after a shot to the trunk.
const TRUNK_SHOT_ODDS: Odds = &[
    (0.5, BOTH_HANDS_ON_WOUND),
    (0.68, LEFT_HAND_ON_WOUND),
    (0.86, RIGHT_HAND_ON_WOUND),
];

/// The odds after a shot to the head.
const HEAD_SHOT_ODDS: Odds = &[(0.7, DROP_DEAD), (0.86, RIGHT_HAND_ON_WOUND)];

/// The odds for a body that is thrown, and so has no single wound.
const THROWN_ODDS: Odds = &[(0.6, BREAK_FALL), (0.8, HOLD_BELLY)];

/// The pose of a body that is shot in a limb with this role. `roll` is random, from 0 to 1.
pub fn after_shot(role: Option<Role>, roll: f32) -> DeathPose {
    match role {
        Some(Role::Head) => pick(HEAD_SHOT_ODDS, roll),
        Some(Role::LeftUpperArm | Role::LeftForearm) => HOLD_LEFT_ARM,
        Some(Role::RightUpperArm | Role::RightForearm) => HOLD_RIGHT_ARM,
        Some(Role::LeftThigh | Role::LeftShin | Role::LeftFoot) => HOLD_LEFT_LEG,
        Some(Role::RightThigh | Role::RightShin | Role::RightFoot) => HOLD_RIGHT_LEG,
        _ => pick(TRUNK_SHOT_ODDS, roll),
    }
}

/// The pose of a body that a blast or a very hard shot throws. `roll` is random, from 0 to 1.
pub fn after_throw(roll: f32) -> DeathPose {
    pick(THROWN_ODDS, roll)
}

fn pick(odds: Odds, roll: f32) -> DeathPose {
    odds.iter()
        .find(|&&(threshold, _)| roll < threshold)
        .map_or(GO_LIMP, |&(_, pose)| pose)
}
