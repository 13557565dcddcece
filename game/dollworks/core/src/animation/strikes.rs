//! Finds the blows of a clip: the fastest moves of a hand or a foot that end ahead of the body.
//!
//! A cheer or a leap can move the arms as fast as a punch does, so the clip's name says how fast a move
//! must be. Lengths are in lengths of the limb. The numbers were tuned against `tests/fixtures/labels`.

use super::motion_track::{MotionTrack, SAMPLES_PER_SECOND, samples_in};
use crate::{
    math::Vec3,
    rig::{Role, names},
};
use std::ops::Range;

/// Words that name a clip with no blow, whatever else its name has, as in `Punch_Enter`.
const PAUSE_WORDS: [&str; 10] = [
    "idle", "enter", "exit", "pose", "stance", "receive", "recieve", "react", "reaction", "hurt",
];
/// Words that name a blow.
const ATTACK_WORDS: [&str; 16] = [
    "attack", "atk", "punch", "jab", "hook", "uppercut", "kick", "slash", "slice", "stab", "chop",
    "thrust", "strike", "smash", "bash", "combo",
];
/// Words that name something else, unless one of [`ATTACK_WORDS`] comes with them.
const PEACEFUL_WORDS: [&str; 28] = [
    "walk", "run", "jog", "sprint", "jump", "land", "fall", "roll", "dodge", "dash", "death",
    "die", "dying", "swim", "climb", "sit", "get", "block", "shoot", "aim", "reload", "draw",
    "sheath", "cheer", "victory", "dance", "wave", "throw",
];

/// The least speed of a blow in a clip that is named as an attack, per second.
const MIN_NAMED_SPEED: f32 = 4.0;
/// The same in a clip whose name says nothing.
const MIN_UNNAMED_SPEED: f32 = 13.0;
/// Rising counts as this fraction of its speed. Most arms that fly up are jumping or winding up.
const RISING_WEIGHT: f32 = 0.3;
/// A foot's speed and reach count this many times, since a leg is longer and heavier than an arm.
const KICK_WEIGHT: f32 = 2.0;
/// A kicking sole is higher than this.
const MIN_KICK_HEIGHT: f32 = 0.3;
/// The other sole is lower than this.
const MAX_STANDING_HEIGHT: f32 = 0.05;
/// A blow gets at least this far ahead of the hips.
const MIN_REACH: f32 = 0.5;
/// It lands once it is this near to its furthest reach.
const REACH_TOLERANCE: f32 = 0.05;
/// The least Y of the unit direction from the hips to the head, as it lands.
const MIN_UPRIGHTNESS: f32 = 0.7;
/// A fast move lasts while the limb has this fraction of its top speed.
const FAST_SPEED_FRACTION: f32 = 0.4;
/// It lasts at most this long, each side of that top speed.
const MAX_HALF_MOVE: isize = samples_in(0.25);
/// A top speed is the greatest within this long, each way.
const PEAK_SAMPLES: isize = samples_in(0.1);
/// A move that is weaker than this fraction of the clip's strongest is a wind-up, or the way back.
const MIN_STRENGTH_FRACTION: f32 = 0.75;
/// Moves that land nearer together than this are one blow, such as that of two hands on one sword.
const MIN_SAMPLES_APART: isize = samples_in(0.25);

/// One blow.
pub struct Strike {
    /// When it lands, in seconds.
    pub time: f32,
    /// The part of the clip in which it can hit, in seconds. It includes `time`.
    pub range: Range<f32>,
    /// The hand or the foot that lands it.
    pub limb: Role,
}

/// A fast move of a hand or a foot. Its times are the indices of samples.
struct FastMove {
    start: isize,
    impact: isize,
    end: isize,
    strength: f32,
    limb: Role,
}

/// The blows of a clip that has this name, the earliest first.
pub(super) fn find(track: &MotionTrack, name: &str) -> Vec<Strike> {
    let Some(min_speed) = min_speed_for(name) else {
        return Vec::new();
    };
    let mut moves = Vec::new();
    for side in [0, 1] {
        for is_leg in [false, true] {
            let limb = Limb {
                track,
                side,
                is_leg,
            };
            moves
                .extend((0..track.count()).filter_map(|index| limb.fast_move_at(index, min_speed)));
        }
    }
    moves.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let min_strength = moves
        .first()
        .map_or(0.0, |best| MIN_STRENGTH_FRACTION * best.strength);
    let samples_between = |a: &FastMove, b: &FastMove| {
        let gap = (a.impact - b.impact).abs();
        if track.loops {
            gap.min(track.count() - gap)
        } else {
            gap
        }
    };
    let mut blows: Vec<FastMove> = Vec::new();
    for fast_move in moves {
        let is_apart = blows
            .iter()
            .all(|blow| samples_between(blow, &fast_move) >= MIN_SAMPLES_APART);
        if is_apart && fast_move.strength >= min_strength {
            blows.push(fast_move);
        }
    }

    let seconds = |samples: isize| samples as f32 / SAMPLES_PER_SECOND;
    let mut strikes: Vec<Strike> = blows
        .iter()
        .map(|blow| {
            let time = track.time(blow.impact);
            Strike {
                time,
                limb: blow.limb,
                range: time - seconds(blow.impact - blow.start + 1)
                    ..time + seconds(blow.end - blow.impact + 1),
            }
        })
        .collect();
    strikes.sort_by(|a, b| a.time.total_cmp(&b.time));
    // One blow's range must end before the next one's begins.
    for index in 1..strikes.len() {
        let halfway = (strikes[index - 1].time + strikes[index].time) / 2.0;
        strikes[index - 1].range.end = strikes[index - 1].range.end.min(halfway);
        strikes[index].range.start = strikes[index].range.start.max(halfway);
    }
    strikes
}

/// The least speed of a blow in a clip of this name. `None` if the name says that it has none.
fn min_speed_for(name: &str) -> Option<f32> {
    let words = names::words(name);
    let has_any = |verbs: &[&str]| {
        words
            .iter()
            .any(|word| verbs.iter().any(|verb| is_form_of(word, verb)))
    };
    if has_any(&PAUSE_WORDS) {
        None
    } else if has_any(&ATTACK_WORDS) {
        Some(MIN_NAMED_SPEED)
    } else if has_any(&PEACEFUL_WORDS) {
        None
    } else {
        Some(MIN_UNNAMED_SPEED)
    }
}

/// Whether a word is a verb, or that with "ing", as "stabbing" and "slicing" are.
fn is_form_of(word: &str, verb: &str) -> bool {
    let Some(stem) = word.strip_suffix("ing") else {
        return word == verb;
    };
    let doubles_last_letter = stem
        .strip_prefix(verb)
        .is_some_and(|rest| rest.len() == 1 && verb.ends_with(rest));
    word == verb || stem == verb.trim_end_matches('e') || doubles_last_letter
}

/// An arm or a leg in a clip. Its methods take the index of a sample.
struct Limb<'a> {
    track: &'a MotionTrack,
    side: usize,
    is_leg: bool,
}

impl Limb<'_> {
    /// The role of its hand or its foot.
    fn role(&self) -> Role {
        let [_, _, foot, _] = Role::LEGS[self.side];
        let [.., hand] = Role::ARMS[self.side];
        if self.is_leg { foot } else { hand }
    }

    /// The point that would hit.
    fn tip(&self, index: isize) -> Vec3 {
        let sample = self.track.at(index);
        if self.is_leg {
            sample.ankles[self.side] * KICK_WEIGHT
        } else {
            sample.blades[self.side]
        }
    }

    fn speed(&self, index: isize) -> f32 {
        let mut velocity = (self.tip(index + 1) - self.tip(index - 1)) * SAMPLES_PER_SECOND / 2.0;
        if velocity.y > 0.0 {
            velocity.y *= RISING_WEIGHT;
        }
        velocity.norm()
    }

    /// The fast move that has its top speed at this sample, if there is one and it could be a blow.
    fn fast_move_at(&self, peak: isize, min_speed: f32) -> Option<FastMove> {
        let top_speed = self.speed(peak);
        let mut nearby = peak - PEAK_SAMPLES..=peak + PEAK_SAMPLES;
        if top_speed < min_speed || nearby.any(|index| self.speed(index) > top_speed) {
            return None;
        }

        let fast_samples = |direction: isize| {
            let is_fast = |&step: &isize| {
                self.speed(peak + direction * step) > FAST_SPEED_FRACTION * top_speed
            };
            (1..=MAX_HALF_MOVE).take_while(is_fast).count() as isize
        };
        let (start, end) = (peak - fast_samples(-1), peak + fast_samples(1) + 1);
        let reach = (start..=end)
            .map(|index| self.tip(index).z)
            .fold(f32::MIN, f32::max);
        let impact = (start..=end).find(|&index| self.tip(index).z >= reach - REACH_TOLERANCE)?;

        let sample = self.track.at(impact);
        let is_kick = sample.sole_heights[self.side] > MIN_KICK_HEIGHT
            && sample.sole_heights[1 - self.side] < MAX_STANDING_HEIGHT;
        let is_blow =
            reach > MIN_REACH && sample.uprightness > MIN_UPRIGHTNESS && (is_kick || !self.is_leg);
        is_blow.then_some(FastMove {
            start,
            impact,
            end,
            strength: top_speed * reach.min(1.0),
            limb: self.role(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_how_fast_a_blow_must_be() {
        for name in [
            "Armature|Jump_Attack",
            "1H_Melee_Attack_Chop",
            "Kicking",
            "Jump_Stabbing",
            "Slicing",
            "attack01",
        ] {
            assert_eq!(min_speed_for(name), Some(MIN_NAMED_SPEED), "{name}");
        }
        for name in ["Punch_Enter", "Sword_Block", "Walking_A", "Death01"] {
            assert_eq!(min_speed_for(name), None, "{name}");
        }
        for name in ["mixamo.com", "Take 001", "Sword_Regular_A"] {
            assert_eq!(min_speed_for(name), Some(MIN_UNNAMED_SPEED), "{name}");
        }
    }
}
