//! Tells the bones that hang off a body, such as those of hair and skirts, from those of the body
//! itself. A hanging bone is one that may become a spring bone, and that an item keeps when it is
//! fitted to a host, the character that wears it.
//!
//! A rig's `bones` list has every node of its model, meshes included, with the root at index 0. Its
//! `joints` are the true bones. A "role" is the job of a bone in a humanoid, such as `LeftHand`.

use super::{
    bones::{BoneKind, Rig, Skin},
    names,
    role::Role,
};

/// What a bone's name says that it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    /// Hair of any kind, including a beard or a mane.
    Hair,
    /// A loose piece of clothing, such as a skirt, a cape or a ribbon.
    Cloth,
    /// An animal's tail.
    Tail,
    /// Something that mostly holds its shape, such as a wing, an ear or a feather.
    Stiff,
}

/// The keywords of each hint, separated by spaces. The first hint that matches wins, so `PonyTail`
/// is hair.
const HINT_KEYWORDS: [(Hint, &str); 4] = [
    (
        Hint::Hair,
        "hair pony pigtail twin braid bang fringe mane beard ahoge 髪",
    ),
    (
        Hint::Cloth,
        "skirt cape cloak coat robe dress mantle scarf ribbon sleeve cloth sash tassel apron earring スカート マント リボン 袖",
    ),
    (Hint::Tail, "tail 尻尾 しっぽ"),
    (Hint::Stiff, "wing ear antenna feather 耳 羽"),
];

/// Keywords for parts of the body and for a rigger's helper bones, separated by spaces.
const ANATOMY_KEYWORDS: &str = "twist roll bend share helper correct muscle neutral ik pole target ctrl \
    finger thumb index middle ring pinky little palm metacarpal hand wrist elbow arm forearm upperarm lowerarm \
    toe ball heel foot ankle knee leg thigh calf shin clavicle shoulder scapula \
    eye eyelid eyebrow lid brow lash jaw chin tongue teeth tooth lip mouth nose cheek forehead temple face facial \
    breast bust pec belly butt glute pelvis hip spine neck 捩 指 目 胸";

/// Whether any word of a bone's name matches one of the space-separated `keywords`.
fn has_keyword(name: &str, keywords: &str) -> bool {
    let words = names::words(name);
    keywords
        .split(' ')
        .any(|keyword| words.iter().any(|word| matches_keyword(word, keyword)))
}

/// Whether `word` starts with `keyword`, or contains it if the keyword is Japanese.
fn matches_keyword(word: &str, keyword: &str) -> bool {
    /// A keyword of up to this many letters matches only whole or with an `s`, so that `arm` does
    /// not match `armour`.
    const MAX_SHORT_KEYWORD_LENGTH: usize = 3;

    // Japanese has no spaces, so its keywords may be anywhere in a word.
    if !keyword.is_ascii() {
        return word.contains(keyword);
    }
    let Some(ending) = word.strip_prefix(keyword) else {
        return false;
    };
    keyword.len() > MAX_SHORT_KEYWORD_LENGTH || matches!(ending, "" | "s")
}

/// Returns the kind of hanging thing that a bone's name mentions, if any.
pub fn hint(name: &str) -> Option<Hint> {
    HINT_KEYWORDS
        .into_iter()
        .find(|(_, keywords)| has_keyword(name, keywords))
        .map(|(hint, _)| hint)
}

/// Whether a bone is named for a part of the body or as a rigger's helper. A [`Hint`] in the name
/// overrules that: `Hair_Middle` is no middle finger.
pub fn is_anatomy(name: &str) -> bool {
    hint(name).is_none() && has_keyword(name, ANATOMY_KEYWORDS)
}

/// Returns, for each bone, whether it holds the body together and so must not swing. Those bones
/// are the root, the bones that have a role or for which `is_fixed` is true, and their ancestors.
pub fn load_bearing(rig: &Rig, is_fixed: impl Fn(usize) -> bool) -> Vec<bool> {
    mark_with_ancestors(rig, |bone| {
        bone == 0 || is_fixed(bone) || rig.humanoid.role(bone).is_some()
    })
}

/// Returns, for each bone, whether `is_marked` is true for it or for any of its descendants.
pub fn mark_with_ancestors(rig: &Rig, is_marked: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut marked: Vec<_> = (0..rig.bones.len()).map(is_marked).collect();

    // Parents come before their children, so one backward pass takes each mark up to the root.
    for bone in (1..marked.len()).rev() {
        let parent = rig.bones[bone].parent.unwrap_or(0);
        marked[parent] |= marked[bone];
    }
    marked
}

/// Returns, for each bone, whether it hangs off the body.
///
/// A bone can hang only if it or a descendant moves one of `skins`, and if it is not
/// [`load_bearing`] with `is_fixed`. It then hangs in any of these cases:
///
/// - Its parent hangs.
/// - `is_requested` is true for it.
/// - Its name has a [`Hint`].
/// - It branches off the body, is not named as anatomy, and is where a chain is likely. `body_part`
///   gives the part of the body that a bone is on.
pub fn hanging(
    rig: &Rig,
    skins: &[&Skin],
    is_fixed: impl Fn(usize) -> bool,
    is_requested: impl Fn(usize) -> bool,
    body_part: impl Fn(usize) -> Option<Role>,
) -> Vec<bool> {
    let mut is_weighted = vec![false; rig.bones.len()];
    for joint in skins.iter().flat_map(|skin| &skin.joints) {
        is_weighted[joint.bone] |= joint.total_skin_weight > 0.0;
    }
    let moves_skin = mark_with_ancestors(rig, |bone| is_weighted[bone]);
    let bears_load = load_bearing(rig, is_fixed);

    let mut hangs = vec![false; rig.bones.len()];
    for bone in rig.joints() {
        if !moves_skin[bone] || bears_load[bone] {
            continue;
        }
        let name = &rig.bones[bone].name;
        let parent = rig.bones[bone].parent.unwrap_or(0);
        let branches_off_body = bears_load[parent] || rig.bones[parent].kind != BoneKind::Joint;

        hangs[bone] = hangs[parent]
            || is_requested(bone)
            || hint(name).is_some()
            || (branches_off_body
                && !is_anatomy(name)
                && is_likely_chain_root(rig, bone, body_part(bone), &moves_skin));
    }
    hangs
}

/// Whether a bone whose name tells nothing is likely to start a hanging chain, going by the part of
/// the body that it is on.
fn is_likely_chain_root(
    rig: &Rig,
    bone: usize,
    body_part: Option<Role>,
    moves_skin: &[bool],
) -> bool {
    match body_part {
        // On the ends of the limbs, such a bone is probably a finger, a toe or a twist bone.
        Some(Role::LeftForearm | Role::RightForearm | Role::LeftHand | Role::RightHand) => false,
        Some(Role::LeftFoot | Role::RightFoot | Role::LeftToes | Role::RightToes) => false,
        None | Some(Role::Hips | Role::Spine | Role::Chest | Role::Neck | Role::Head) => true,
        // Elsewhere on a limb, a lone bone is probably a twist bone, but a chain has a child.
        Some(_) => rig
            .joints()
            .any(|child| moves_skin[child] && rig.bones[child].parent == Some(bone)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_say_what_a_bone_moves() {
        for (name, expected) in [
            ("J_Sec_Hair1_03", Some(Hint::Hair)),
            ("PonyTail.001", Some(Hint::Hair)),
            ("Tail_02", Some(Hint::Tail)),
            ("skirt_back_L", Some(Hint::Cloth)),
            ("左スカート前", Some(Hint::Cloth)),
            ("Ears", Some(Hint::Stiff)),
            ("Earth", None),
            ("SwingDetail", None),
        ] {
            assert_eq!(hint(name), expected, "{name}");
        }
        let names = [
            "upperarm_twist_01_l",
            "DEF-lip.T.L",
            "neutral_bone",
            "Armour",
            "Hair_Middle",
            "Bone.003",
        ];
        assert_eq!(
            names.map(is_anatomy),
            [true, true, true, false, false, false]
        );
    }
}
