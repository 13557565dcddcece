//! The motions of a character that moves about, and the usual names of their clips.

use crate::{math::Vec3, rig::names};
use strum::IntoEnumIterator;
use strum_macros::{Display, EnumIter};

/// Something that a character does as it moves about. Locomotion plays one clip for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "title_case")]
#[non_exhaustive]
pub enum Motion {
    /// Standing still.
    Idle,
    /// Walking forwards.
    Walk,
    /// Walking backwards.
    WalkBack,
    /// Walking sideways to its left.
    WalkLeft,
    /// Walking sideways to its right.
    WalkRight,
    /// Running forwards.
    Run,
    /// Running backwards.
    RunBack,
    /// Running sideways to its left.
    RunLeft,
    /// Running sideways to its right.
    RunRight,
    /// Pushing off the ground and rising.
    Jump,
    /// Dropping through the air.
    Fall,
    /// Touching down after a jump or a fall.
    Land,
    /// Aiming, which moves only the upper body.
    Aim,
    /// Getting up from lying on its back.
    GetUpBack,
    /// Getting up from lying face down.
    GetUpFront,
    /// Running forwards flat out.
    Sprint,
    /// Aiming a gun that has a second grip.
    AimTwoHanded,
}

use Motion::*;

/// Words that say nothing about what a clip shows.
const FILLER_WORDS: [&str; 19] = [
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

/// Words that only tell variants of one motion apart, as in `Walking_A`.
const VARIANT_WORDS: [&str; 4] = ["a", "b", "c", "strafe"];

/// Words that change which motion a clip shows: `Crouch_Idle` is no idle. An extra word that is
/// not listed here, as in `Happy Idle`, only makes the clip a second choice.
const MOTION_WORDS: [&str; 35] = [
    "jump", "fall", "air", "land", "sit", "lie", "crouch", "sneak", "swim", "fly", "climb", "turn",
    "start", "stop", "end", "to", "attack", "shoot", "aim", "fight", "melee", "sword", "pistol",
    "rifle", "spell", "death", "hit", "talk", "left", "right", "back", "walk", "run", "idle",
    "pose",
];

// A rank is a decimal number of three parts, so that each part only breaks ties in the one before:
// extra words, then the index of the usual name that matched, then the number of words.
const RANK_PER_EXTRA_WORD: usize = 1000;
const RANK_PER_USUAL_NAME: usize = 10;
const MAX_RANK_FOR_WORD_COUNT: usize = 9;

impl Motion {
    /// The walks that go ahead, back, left and right.
    pub const WALKS: [Self; 4] = [Walk, WalkBack, WalkLeft, WalkRight];

    /// The runs that go ahead, back, left and right.
    pub const RUNS: [Self; 4] = [Run, RunBack, RunLeft, RunRight];

    /// The direction of travel of each of [`Self::WALKS`] and [`Self::RUNS`], in upright space,
    /// where Z is ahead and X is to the left.
    pub const DIRECTIONS: [Vec3; 4] = [
        Vec3::new(0.0, 0.0, 1.0),
        Vec3::new(0.0, 0.0, -1.0),
        Vec3::new(1.0, 0.0, 0.0),
        Vec3::new(-1.0, 0.0, 0.0),
    ];

    /// The names that clips of this motion usually have, the best first. The first is also the
    /// name of its built-in clip.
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
                "h1 ranged aim",
                "gun aim",
                "rifle aim",
                "rifle aim idle",
            ],
            GetUpBack => &["get up back"],
            GetUpFront => &["get up front"],
            Sprint => &["sprint"],
            AimTwoHanded => &[
                "aim two handed",
                "rifle aim",
                "rifle aim idle",
                "h2 ranged aim",
            ],
        }
    }

    /// How well a clip's name suits this motion: lower is better, and `None` is no match. The
    /// words in `shared`, which come from [`shared_words`], are ignored.
    pub fn rank(self, name: &str, shared: &[String]) -> Option<usize> {
        self.rank_in_stance(name, shared, "")
    }

    /// As [`Self::rank`], for a name that must also have the words of a stance's name, as `Crouch_Idle` has.
    pub fn rank_in_stance(self, name: &str, shared: &[String], stance: &str) -> Option<usize> {
        let stance_words = words_of(stance);
        let mut all_words = words_of(name);
        for stance_word in &stance_words {
            let index = all_words
                .iter()
                .position(|word| stem(word) == stem(stance_word))?;
            all_words.remove(index);
        }
        let is_loop = all_words.iter().any(|word| word == "loop");
        let mut words: Vec<_> = all_words
            .iter()
            .filter(|word| !shared.contains(word))
            .map(|word| stem(word))
            .collect();
        let mut word_count = words.len();

        words.retain(|word| {
            !FILLER_WORDS.contains(word) && !names::is_number(word) && !VARIANT_WORDS.contains(word)
        });
        // A jump clip that loops shows the time in the air, which is the fall.
        if is_loop && words == ["jump"] {
            words = vec!["fall"];
        }
        if !stance_words.is_empty()
            && words
                .iter()
                .all(|word| ["back", "left", "right"].contains(word))
        {
            // `Crouch_Fwd` is a walk. A bare `Crouch` may be a walk or an idle, which its feet will tell.
            words.push(if self == Idle { "idle" } else { "walk" });
            word_count = MAX_RANK_FOR_WORD_COUNT;
        }

        let best_match = (0..self.usual_names().len())
            .filter_map(|name_index| self.rank_against_usual_name(name_index, &words))
            .min()?;
        Some(best_match + word_count.min(MAX_RANK_FOR_WORD_COUNT))
    }

    /// Ranks the meaningful `words` of a clip's name against one of the usual names. They must
    /// include all of its words. Only "idle", "walk" and "run" may come with one more.
    fn rank_against_usual_name(self, name_index: usize, words: &[&str]) -> Option<usize> {
        let usual_words: Vec<&str> = self.usual_names()[name_index].split(' ').collect();
        if !usual_words.iter().all(|word| words.contains(word)) {
            return None;
        }

        let extra_words: Vec<_> = words
            .iter()
            .filter(|word| !usual_words.contains(word))
            .collect();
        let is_extra_word_allowed = name_index == 0
            && matches!(self, Idle | Walk | Run)
            && extra_words.len() == 1
            && !MOTION_WORDS.contains(extra_words[0]);
        (extra_words.is_empty() || is_extra_word_allowed)
            .then_some(RANK_PER_EXTRA_WORD * extra_words.len() + RANK_PER_USUAL_NAME * name_index)
    }
}

/// The words that all of a file's clip names have, such as the character's name. Words that name
/// a motion are left out, and a file with only one clip has no shared words.
pub fn shared_words<'a>(mut clips: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut words = words_of(clips.next().unwrap_or_default());
    let has_other_clips = clips.clone().next().is_some();
    words.retain(|word| !MOTION_WORDS.contains(&stem(word)) && has_other_clips);
    words.retain(|word| clips.clone().all(|other| words_of(other).contains(word)));
    words
}

/// Whether a clip's name is a usual one for some motion, with no extra word such as that of a mood.
pub fn is_plain_name(name: &str) -> bool {
    Motion::iter().any(|motion| {
        motion
            .rank(name, &[])
            .is_some_and(|rank| rank < RANK_PER_EXTRA_WORD)
    })
}

/// Whether a clip's name has no word for a motion but those of a stance's name, as `Crouch_Fwd` has.
pub fn is_only_stance(name: &str, stance: &str) -> bool {
    let stance_words = words_of(stance);
    let names_motion = |word: &String| {
        MOTION_WORDS.contains(&stem(word))
            && !stance_words.iter().any(|other| stem(other) == stem(word))
    };
    !stance_words.is_empty() && !words_of(name).iter().any(names_motion)
}

/// Whether the off hand stays on an item during a clip, going by its name. It does in an attack that is no
/// punch, and in a clip that was made with something in both hands.
pub fn suggests_both_hands(name: &str, is_attack: bool) -> bool {
    const BOTH_HANDS: [&str; 7] = [
        "h2",
        "two",
        "rifle",
        "shotgun",
        "greatsword",
        "aim",
        "shoot",
    ];
    const FREE_HAND: [&str; 3] = ["reload", "punch", "unarmed"];

    let words = words_of(name);
    let has = |wanted: &str| words.iter().any(|word| stem(word) == wanted);
    (is_attack || BOTH_HANDS.into_iter().any(has)) && !FREE_HAND.into_iter().any(has)
}

/// The words of a name. Numbers are otherwise ignored, so `1H` and `2H`, which count the hands, become the
/// single words "h1" and "h2".
fn words_of(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in names::words(name) {
        match words.last_mut() {
            Some(count) if word == "h" && names::is_number(count) => count.insert(0, 'h'),
            _ => words.push(word),
        }
    }
    words
}

/// The form of a word that the lists above use: "running" gives "run", and "bwd" gives "back".
fn stem(word: &str) -> &str {
    match word {
        // These double their last consonant before "ing", so four letters are cut off.
        "running" | "jogging" | "sitting" | "swimming" => &word[..word.len() - 4],
        "backward" | "backwards" | "bwd" => "back",
        "idling" => "idle",
        "crouched" => "crouch",
        "strafing" => "strafe",
        "l" => "left",
        "r" => "right",
        _ => word.strip_suffix("ing").unwrap_or(word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The best ranked of one file's clips for a motion.
    fn chosen(motion: Motion, clips: &[&'static str]) -> Option<&'static str> {
        let shared = shared_words(clips.iter().copied());
        clips
            .iter()
            .filter_map(|name| Some((motion.rank(name, &shared)?, *name)))
            .min_by_key(|&(rank, _)| rank)
            .map(|(_, name)| name)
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
            "2H_Ranged_Aiming",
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
             Jump_Start, Jump_Idle, Jump_Land, 1H_Ranged_Aiming, Sprint_Loop, 2H_Ranged_Aiming"
        );
    }

    #[test]
    fn a_stance_takes_only_the_clips_that_have_its_name() {
        for (motion, name, is_taken) in [
            (Idle, "Crouch_Idle_Loop", true),
            (Idle, "Idle Crouching", true),
            (Walk, "Crouch_Fwd_Loop", true),
            (Walk, "Crouched Walking", true),
            (WalkBack, "crouch_bwd", true),
            (Idle, "Idle_Loop", false),
            (Walk, "Crouch_Left", false),
            (Idle, "Crouch_To_Stand", false),
        ] {
            let rank = motion.rank_in_stance(name, &[], "crouching");
            assert_eq!(rank.is_some(), is_taken, "{motion} {name}");
        }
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
