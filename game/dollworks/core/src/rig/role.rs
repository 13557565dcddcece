//! Defines the parts of a humanoid, and recognises them in the names that riggers give to bones.

use super::names;
#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use strum_macros::{AsRefStr, Display, EnumIter, EnumString, VariantNames};

/// The part of a humanoid body that a bone plays. Left and right are as the character sees them.
// A role is saved by its position in this list, so add new ones only at the end.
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
    AsRefStr,
    Display,
    EnumIter,
    EnumString,
    VariantNames,
)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[strum(ascii_case_insensitive)]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a101")
)]
#[non_exhaustive]
pub enum Role {
    /// The pelvis, from which the legs and the spine start.
    #[default]
    Hips,
    /// The lowest bone of the spine.
    Spine,
    /// The highest bone of a spine that has several.
    Chest,
    /// The lowest bone of the neck.
    Neck,
    /// The bone that moves the skull.
    Head,
    /// The left collarbone, between the chest and the upper arm.
    LeftClavicle,
    /// The left arm from the shoulder to the elbow.
    LeftUpperArm,
    /// The left arm from the elbow to the wrist.
    LeftForearm,
    /// The left hand, from the wrist.
    LeftHand,
    /// The left leg from the hip to the knee.
    LeftThigh,
    /// The left leg from the knee to the ankle.
    LeftShin,
    /// The left foot, from the ankle.
    LeftFoot,
    /// The left toes, from the ball of the foot.
    LeftToes,
    /// The right collarbone, between the chest and the upper arm.
    RightClavicle,
    /// The right arm from the shoulder to the elbow.
    RightUpperArm,
    /// The right arm from the elbow to the wrist.
    RightForearm,
    /// The right hand, from the wrist.
    RightHand,
    /// The right leg from the hip to the knee.
    RightThigh,
    /// The right leg from the knee to the ankle.
    RightShin,
    /// The right foot, from the ankle.
    RightFoot,
    /// The right toes, from the ball of the foot.
    RightToes,
}

use Role::*;

impl Role {
    /// The roles of the left arm and of the right arm, each from the trunk outwards.
    pub const ARMS: [[Self; 4]; 2] = [
        [LeftClavicle, LeftUpperArm, LeftForearm, LeftHand],
        [RightClavicle, RightUpperArm, RightForearm, RightHand],
    ];
    /// The roles of the left leg and of the right leg, each from the trunk outwards.
    pub const LEGS: [[Self; 4]; 2] = [
        [LeftThigh, LeftShin, LeftFoot, LeftToes],
        [RightThigh, RightShin, RightFoot, RightToes],
    ];

    /// Returns the role at the far end of an upper arm, a forearm, a thigh or a shin. It is `None`
    /// for every other role.
    pub fn tip(self) -> Option<Self> {
        match self {
            LeftUpperArm => Some(LeftForearm),
            LeftForearm => Some(LeftHand),
            LeftThigh => Some(LeftShin),
            LeftShin => Some(LeftFoot),
            RightUpperArm => Some(RightForearm),
            RightForearm => Some(RightHand),
            RightThigh => Some(RightShin),
            RightShin => Some(RightFoot),
            _ => None,
        }
    }

    /// Whether this is an upper arm, a forearm, a thigh or a shin.
    pub fn is_long_bone(self) -> bool {
        self.tip().is_some()
    }

    /// Whether this is the left or the right hand.
    pub fn is_hand(self) -> bool {
        matches!(self, LeftHand | RightHand)
    }

    /// The right hand for the left, and the left for the right.
    pub fn other_hand(self) -> Self {
        if self == LeftHand {
            RightHand
        } else {
            LeftHand
        }
    }

    /// Whether a rig needs this role to count as a humanoid. The chest, neck, clavicles, hands and
    /// toes are optional.
    pub fn is_required(self) -> bool {
        matches!(self, Hips | Spine | Head | LeftFoot | RightFoot) || self.is_long_bone()
    }
}

/// The index of the left side in [`Role::ARMS`] and [`Role::LEGS`].
const LEFT: usize = 0;
/// The index of the right side in the same arrays.
const RIGHT: usize = 1;
/// The Japanese characters for left and right, in that order.
const JAPANESE_SIDES: [char; 2] = ['左', '右'];

/// The known names of the roles that have no side. Each list starts with its surest name.
const TRUNK_NAMES: [(Role, &[&str]); 4] = [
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

/// The known names of the roles of an arm and then of a leg, without the side, in the order of
/// [`Role::ARMS`] and [`Role::LEGS`]. Each list starts with its surest name.
const LIMB_NAMES: [&[&str]; 8] = [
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

/// The known names of each finger, from the thumb to the little finger.
const FINGER_NAMES: [&[&str]; 5] = [
    &["thumb", "親指"],
    &["index", "人指", "人差指", "人差し指"],
    &["middle", "mid", "中指"],
    &["ring", "薬指"],
    &["pinky", "little", "小指"],
];

/// Words that say nothing about the body, and are ignored in a name.
const FILLER_WORDS: [&str; 13] = [
    "def", "j", "bip", "c", "cc", "base", "b", "bone", "bn", "jnt", "joint", "bind", "bend",
];

/// Words that mark a rigger's control or helper bone, which plays no role: `IK_Hand_L` is no hand.
const HELPER_WORDS: [&str; 14] = [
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

/// The doubt that is added for each unknown word before a known name. It is more than the length of
/// any list of names, so a name with no such prefix is always surer than a name with one.
pub const UNKNOWN_PREFIX_DOUBT: usize = 100;

/// The role that a bone's name suggests.
pub struct Suggestion {
    /// The role. Every name for a part of the spine, including `chest`, gives [`Role::Spine`].
    pub role: Role,
    /// How unsure the suggestion is, from 0. It is the name's index among the role's known names,
    /// plus [`UNKNOWN_PREFIX_DOUBT`] for each leading word that had to be skipped.
    pub doubt: usize,
}

/// Returns the role that a bone's name suggests, if any.
pub fn suggested_by(name: &str) -> Option<Suggestion> {
    let ParsedName { side, words } = parse_name(name)?;

    // An unknown prefix, such as the character's name, is skipped word by word.
    (0..words.len()).find_map(|skipped| {
        let joined = words[skipped..].concat();
        let (role, index) = match side {
            Some(side) => find_limb_name(side, &joined),
            None => find_sideless_name(&joined),
        }?;
        Some(Suggestion {
            role,
            doubt: index + UNKNOWN_PREFIX_DOUBT * skipped,
        })
    })
}

/// Looks up a name in which no separate word gives a side. Returns its role, and its index among
/// that role's names.
fn find_sideless_name(name: &str) -> Option<(Role, usize)> {
    // The side may still be joined to the name, as in `leftarm`.
    if let Some(rest) = name.strip_prefix("left") {
        return find_limb_name(LEFT, rest);
    }
    if let Some(rest) = name.strip_prefix("right") {
        return find_limb_name(RIGHT, rest);
    }
    TRUNK_NAMES
        .into_iter()
        .find_map(|(role, known_names)| Some((role, index_of(name, known_names)?)))
}

/// Looks up a name among one side's limbs. Returns its role, and its index among that role's names.
fn find_limb_name(side: usize, name: &str) -> Option<(Role, usize)> {
    let roles = Role::ARMS[side].into_iter().chain(Role::LEGS[side]);
    roles
        .zip(LIMB_NAMES)
        .find_map(|(role, known_names)| Some((role, index_of(name, known_names)?)))
}

fn index_of(name: &str, known_names: &[&str]) -> Option<usize> {
    known_names.iter().position(|&known| known == name)
}

/// Returns the finger that a bone's name means, from 0 for the thumb to 4 for the little finger.
pub fn finger(name: &str) -> Option<usize> {
    // A metacarpal is otherwise a helper, but VRM calls the thumb's first bone that.
    let words = parse_name(&name.replace("ThumbMetacarpal", "Thumb"))?.words;
    FINGER_NAMES
        .iter()
        .position(|known| words.iter().any(|word| known.contains(&word.as_str())))
        .or_else(|| numbered_finger(name))
}

/// Reads a finger's number from a name of 3ds Max's Biped. `Finger1` is the index finger, and
/// `Finger12` is its last bone.
fn numbered_finger(name: &str) -> Option<usize> {
    let (_, number) = name.rsplit_once("Finger")?;
    let finger = number.chars().next()?.to_digit(10)? as usize;
    (finger < FINGER_NAMES.len()).then_some(finger)
}

/// The meaningful parts of a bone's name.
struct ParsedName {
    /// [`LEFT`] or [`RIGHT`], if the name gives a side.
    side: Option<usize>,
    /// The other words, without numbers and filler.
    words: Vec<String>,
}

/// Separates a name's side from its other words. It is `None` for a control or helper bone.
fn parse_name(name: &str) -> Option<ParsedName> {
    let mut side = None;
    let mut words = Vec::new();
    for word in names::words(name) {
        // Japanese joins the side to the name.
        if side.is_none() {
            side = JAPANESE_SIDES.iter().position(|&mark| word.contains(mark));
        }
        let word = word.replace(JAPANESE_SIDES, "");

        match word.as_str() {
            "l" | "left" => side = Some(LEFT),
            "r" | "right" => side = Some(RIGHT),
            helper if HELPER_WORDS.contains(&helper) => return None,
            filler if FILLER_WORDS.contains(&filler) || filler.chars().all(char::is_numeric) => {}
            _ => words.push(word),
        }
    }
    Some(ParsedName { side, words })
}
