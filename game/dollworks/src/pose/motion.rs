//! The motions of a character that moves about, and the usual names of their clips.

use crate::{math::Vec3, rig::names};
use strum_macros::{Display, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "title_case")]
#[non_exhaustive]
pub enum Motion {
    Idle,
    Walk,
    WalkBack,
    WalkLeft,
    WalkRight,
    Run,
    RunBack,
    RunLeft,
    RunRight,
    Jump,
    Fall,
    Land,
    Aim,
    GetUpBack,
    GetUpFront,
}

use Motion::*;

/// Words that say nothing about what a clip shows.
const FILLER: [&str; 19] = [
    "loop",
    "cycle",
    "anim",
    "animation",
    "action",
    "in",
    "place",
    "inplace",
    "ip",
    "fwd",
    "forward",
    "forwards",
    "f",
    "standard",
    "normal",
    "neutral",
    "default",
    "base",
    "unarmed",
];

/// Words that make a clip another motion. Any other one only makes it a second choice.
const OTHER: [&str; 35] = [
    "jump", "fall", "air", "land", "sit", "lie", "crouch", "sneak", "swim", "fly", "climb", "turn",
    "start", "stop", "end", "to", "attack", "shoot", "aim", "fight", "melee", "sword", "pistol",
    "rifle", "spell", "death", "hit", "talk", "left", "right", "back", "walk", "run", "idle",
    "pose",
];

impl Motion {
    /// Ahead, back, left and right.
    pub(super) const WALKS: [Self; 4] = [Walk, WalkBack, WalkLeft, WalkRight];
    pub(super) const RUNS: [Self; 4] = [Run, RunBack, RunLeft, RunRight];
    /// In upright space.
    pub(super) const WAYS: [Vec3; 4] = [
        Vec3::new(0.0, 0.0, 1.0),
        Vec3::new(0.0, 0.0, -1.0),
        Vec3::new(1.0, 0.0, 0.0),
        Vec3::new(-1.0, 0.0, 0.0),
    ];

    /// The best first. The first is its name in the library.
    fn usual_names(self) -> &'static [&'static str] {
        match self {
            Idle => &["idle", "stand"],
            Walk => &["walk"],
            WalkBack => &["walk back"],
            WalkLeft => &["walk left", "left"],
            WalkRight => &["walk right", "right"],
            Run => &["run", "jog", "sprint"],
            RunBack => &["run back", "jog back"],
            RunLeft => &["run left", "jog left"],
            RunRight => &["run right", "jog right"],
            Jump => &["jump", "jump start", "jump up", "air jump"],
            Fall => &[
                "fall",
                "fall idle",
                "jump idle",
                "jump air",
                "jump fall",
                "air",
            ],
            Land => &["land", "jump land", "air land", "jump end"],
            Aim => &[
                "aim",
                "aim idle",
                "pistol aim",
                "h ranged aim",
                "gun aim",
                "rifle aim",
                "rifle aim idle",
            ],
            GetUpBack => &["get up back"],
            GetUpFront => &["get up front"],
        }
    }

    /// How well a clip's name suits it; the least is best. `shared` lists the words that all clips of its file have.
    pub(super) fn rank(self, name: &str, shared: &[String]) -> Option<usize> {
        let all = names::words(name);
        let is_loop = all.iter().any(|word| word == "loop");
        let mut words: Vec<_> = all
            .iter()
            .filter(|word| !shared.contains(word))
            .map(|word| stem(word))
            .collect();
        let count = words.len();
        words.retain(|word| {
            !FILLER.contains(word)
                && !names::is_number(word)
                && !["a", "b", "c", "strafe"].contains(word)
        });
        // A jump that loops is the time in the air.
        if is_loop && words == ["jump"] {
            words = vec!["fall"];
        }
        let rank = |(place, usual): (usize, &&str)| {
            let usual: Vec<_> = usual.split(' ').collect();
            let extra: Vec<_> = words.iter().filter(|word| !usual.contains(word)).collect();
            let may_differ = place == 0
                && matches!(self, Idle | Walk | Run)
                && extra.len() == 1
                && !OTHER.contains(extra[0]);
            (usual.iter().all(|word| words.contains(word)) && (extra.is_empty() || may_differ))
                .then_some(1000 * extra.len() + 10 * place + count.min(9))
        };
        self.usual_names().iter().enumerate().filter_map(rank).min()
    }
}

/// The words that all of a file's clips have, such as the character's name.
pub(super) fn shared_words<'a>(mut clips: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut words = names::words(clips.next().unwrap_or_default());
    words.retain(|word| !OTHER.contains(&stem(word)) && clips.clone().count() > 0);
    words.retain(|word| {
        clips
            .clone()
            .all(|other| names::words(other).contains(word))
    });
    words
}

fn stem(word: &str) -> &str {
    match word {
        "running" | "jogging" | "sitting" | "swimming" => &word[..word.len() - 4],
        "backward" | "backwards" | "bwd" => "back",
        "idling" => "idle",
        "strafing" => "strafe",
        "l" => "left",
        "r" => "right",
        _ => word.strip_suffix("ing").unwrap_or(word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::IntoEnumIterator;

    fn chosen(motion: Motion, clips: &[&'static str]) -> Option<&'static str> {
        let shared = shared_words(clips.iter().copied());
        clips
            .iter()
            .filter_map(|name| Some((motion.rank(name, &shared)?, *name)))
            .min_by_key(|found| found.0)
            .map(|found| found.1)
    }

    #[test]
    fn each_motion_takes_its_plainest_name() {
        let clips = [
            "Crouch_Idle_Loop",
            "Jump_Idle",
            "Happy Idle",
            "Idle_Loop",
            "Walking_Backwards",
            "Walking_A",
            "Walking_B",
            "Sprint_Loop",
            "Jog_Fwd_Loop",
            "Running_Strafe_Left",
            "Jump_Start",
            "Jump_Land",
            "1H_Ranged_Aiming",
            "RunningJump",
            "left strafe walking",
        ];
        let found: Vec<_> = Motion::iter()
            .filter_map(|motion| chosen(motion, &clips))
            .collect();
        assert_eq!(
            found.join(", "),
            "Idle_Loop, Walking_A, Walking_Backwards, left strafe walking, Jog_Fwd_Loop, Running_Strafe_Left, \
             Jump_Start, Jump_Idle, Jump_Land, 1H_Ranged_Aiming"
        );
    }

    #[test]
    fn a_characters_name_or_mood_does_not_matter_but_another_motion_does() {
        assert_eq!(
            chosen(Jump, &["Rig|Old_Man_Death", "Rig|Old_Man_Jump"]),
            Some("Rig|Old_Man_Jump")
        );
        assert_eq!(chosen(Idle, &["Breathing Idle"]), Some("Breathing Idle"));
        assert_eq!(
            chosen(Fall, &["Jump_Loop", "Jump_Start"]),
            Some("Jump_Loop")
        );
        assert_eq!(
            chosen(Idle, &["Death", "SitIdle", "fight_idle", "Take 001"]),
            None
        );
    }
}
