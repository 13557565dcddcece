//! The parts of a humanoid, and what riggers call them.

use super::names;
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use strum_macros::{AsRefStr, Display, EnumIter, EnumString, VariantNames};

/// Left and right are the character's own.
// Saved by position: only append.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Visit,
    Reflect,
    TypeUuidProvider,
    AsRefStr,
    Display,
    EnumIter,
    EnumString,
    VariantNames,
)]
#[strum(ascii_case_insensitive)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a101")]
#[non_exhaustive]
pub enum Role {
    #[default]
    Hips,
    /// The lowest bone of the spine.
    Spine,
    /// The highest bone of a spine that has several.
    Chest,
    Neck,
    Head,
    LeftClavicle,
    LeftUpperArm,
    LeftForearm,
    LeftHand,
    LeftThigh,
    LeftShin,
    LeftFoot,
    LeftToes,
    RightClavicle,
    RightUpperArm,
    RightForearm,
    RightHand,
    RightThigh,
    RightShin,
    RightFoot,
    RightToes,
}

use Role::*;

impl Role {
    /// Left, then right; from the trunk outwards.
    pub const ARMS: [[Self; 4]; 2] = [
        [LeftClavicle, LeftUpperArm, LeftForearm, LeftHand],
        [RightClavicle, RightUpperArm, RightForearm, RightHand],
    ];
    /// Left, then right; from the trunk outwards.
    pub const LEGS: [[Self; 4]; 2] = [
        [LeftThigh, LeftShin, LeftFoot, LeftToes],
        [RightThigh, RightShin, RightFoot, RightToes],
    ];

    /// For the long bones of the arms and legs: the role at the far end.
    pub(crate) fn tip(self) -> Option<Self> {
        let long = Self::ARMS
            .iter()
            .map(|arm| &arm[1..])
            .chain(Self::LEGS.iter().map(|leg| &leg[..3]));
        long.flat_map(|limb| limb.windows(2))
            .find(|pair| pair[0] == self)
            .map(|pair| pair[1])
    }

    pub(super) fn is_hand(self) -> bool {
        matches!(self, LeftHand | RightHand)
    }

    pub(crate) fn is_required(self) -> bool {
        matches!(self, Hips | Spine | Head | LeftFoot | RightFoot) || self.tip().is_some()
    }
}

/// Names with no side. Within each list, the first name is the surest.
const TRUNK: [(Role, &[&str]); 4] = [
    (
        Hips,
        &[
            "hips",
            "hip",
            "pelvis",
            "腰",
            "下半身",
            "センター",
            "グルーブ",
        ],
    ),
    (
        Spine,
        &[
            "spine",
            "chest",
            "upperchest",
            "chestupper",
            "chestlower",
            "abdomen",
            "abdomenlower",
            "abdomenupper",
            "torso",
            "waist",
            "upperbody",
            "上半身",
            "背骨",
            "胸",
        ],
    ),
    (Neck, &["neck", "necklower", "necktwist", "首"]),
    (Head, &["head", "頭"]),
];
/// In the order of [`Role::ARMS`], then [`Role::LEGS`].
const LIMBS: [&[&str]; 8] = [
    &["clavicle", "collar", "shoulder", "肩", "鎖骨"],
    &[
        "upperarm", "armupper", "uparm", "shldr", "arm", "腕", "上腕",
    ],
    &[
        "forearm", "lowerarm", "armlower", "elbow", "ひじ", "肘", "前腕",
    ],
    &["hand", "palm", "fist", "wrist", "手首", "手"],
    &[
        "thigh",
        "upperleg",
        "legupper",
        "upleg",
        "hip",
        "足d",
        "足",
        "太もも",
        "太腿",
    ],
    &[
        "shin", "calf", "lowerleg", "leglower", "knee", "leg", "ひざd", "ひざ", "膝", "すね",
    ],
    &["foot", "ankle", "足首d", "足首"],
    &["toes", "toebase", "toe", "ball", "足先ex", "つま先", "爪先"],
];
const FINGERS: [&[&str]; 5] = [
    &["thumb", "親指"],
    &["index", "人指", "人差指", "人差し指"],
    &["middle", "mid", "中指"],
    &["ring", "薬指"],
    &["pinky", "little", "小指"],
];
/// Words that say nothing about the body.
const FILLER: [&str; 13] = [
    "def", "j", "bip", "c", "cc", "base", "b", "bone", "bn", "jnt", "joint", "bind", "bend",
];
/// Words that mark a rigger's control or helper.
const DECOYS: [&str; 14] = [
    "ik",
    "fk",
    "ctrl",
    "control",
    "pole",
    "target",
    "roll",
    "org",
    "mch",
    "end",
    "leaf",
    "nub",
    "socket",
    "metacarpal",
];

/// The doubt that each unknown word before a name adds.
pub(super) const UNKNOWN_PREFIX: usize = 100;

/// The role that a name suggests, and a doubt: 0 for the surest names.
pub(super) fn suggested_by(name: &str) -> Option<(Role, usize)> {
    let (side, words) = meaningful(name)?;
    // An unknown prefix, such as the character's name, is dropped word by word.
    (0..words.len()).find_map(|dropped| {
        let core = words[dropped..].concat();
        let (side, core) = match (side, core.strip_prefix("left"), core.strip_prefix("right")) {
            (None, Some(rest), _) => (Some(0), rest),
            (None, _, Some(rest)) => (Some(1), rest),
            _ => (side, core.as_str()),
        };
        let known = |(role, names): (Role, &[&str])| {
            let rank = names.iter().position(|&known| known == core)?;
            Some((role, rank + UNKNOWN_PREFIX * dropped))
        };
        match side {
            None => TRUNK.into_iter().find_map(known),
            Some(side) => Role::ARMS[side]
                .into_iter()
                .chain(Role::LEGS[side])
                .zip(LIMBS)
                .find_map(known),
        }
    })
}

/// Which finger a name means, from 0 for the thumb.
pub(super) fn finger(name: &str) -> Option<usize> {
    let (_, words) = meaningful(&name.replace("ThumbMetacarpal", "Thumb"))?;
    let named = FINGERS
        .iter()
        .position(|names| words.iter().any(|word| names.contains(&word.as_str())));
    // Biped numbers them: `Finger1` is the index finger, and `Finger12` is its tip.
    let numbered = || {
        name.rsplit_once("Finger")?
            .1
            .chars()
            .next()?
            .to_digit(5)
            .map(|digit| digit as usize)
    };
    named.or_else(numbered)
}

/// The side (0 for left) and the other words. `None` for a decoy.
fn meaningful(name: &str) -> Option<(Option<usize>, Vec<String>)> {
    let (mut side, mut rest) = (None, Vec::new());
    for word in names::words(name) {
        // Japanese joins the side to the name.
        side = side.or(['左', '右'].iter().position(|&mark| word.contains(mark)));
        let word = word.replace(['左', '右'], "");
        match word.as_str() {
            "l" | "left" => side = Some(0),
            "r" | "right" => side = Some(1),
            decoy if DECOYS.contains(&decoy) => return None,
            filler if FILLER.contains(&filler) || filler.chars().all(char::is_numeric) => {}
            _ => rest.push(word),
        }
    }
    Some((side, rest))
}
