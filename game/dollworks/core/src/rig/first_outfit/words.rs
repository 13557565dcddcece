//! What the names of meshes and materials say about them.

use super::kind::ItemKind;
use crate::rig::names;

/// Parts of the face, which often share the hair's material.
const FEATURE_WORDS: &str = "eye eyeball eyebrow brow eyelash lash eyeline iris cornea teeth tooth \
    tongue mouth beard moustache mustache facial stubble 目 眉 歯 口";

/// Bare skin, and underwear, which stays on too. "Body" is not among them, since many a model has its
/// clothes in a mesh of that name.
const SKIN_WORDS: &str = "skin flesh underwear bra brief panties 肌";

/// What a name says that a surface is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Item(ItemKind),
    /// A part of the face.
    Feature,
    Skin,
}

/// The words for each kind of item. The first kind that matches wins, so a `TopHat` is a hat.
const ITEM_WORDS: [(ItemKind, &str); 7] = [
    (
        ItemKind::Glasses,
        "glasses sunglasses eyeglasses eyewear goggles spectacles 眼鏡 メガネ",
    ),
    (
        ItemKind::Hat,
        "hat cap helmet helm hood crown beanie beret fedora turban headwear headgear 帽",
    ),
    (
        ItemKind::Hair,
        "hair haircut hairstyle wig ponytail pigtail braid bang 髪",
    ),
    (ItemKind::Back, "cape cloak backpack rucksack quiver マント"),
    (
        ItemKind::Shoes,
        "shoe boot footwear sneaker sandal slipper heel sock 靴",
    ),
    (
        ItemKind::Trousers,
        "pant trouser jean shorts skirt legging bottom スカート ズボン",
    ),
    (
        ItemKind::Top,
        "top shirt tshirt blouse jacket coat hoodie sweater vest tunic dress onepiece robe シャツ 上着",
    ),
];

/// What a surface is by the names of its mesh and its material, if they say.
pub(super) fn meaning(mesh: &str, material: &str) -> Option<Meaning> {
    let mesh = names::words(mesh);
    let material = names::words(material);
    let item_in = |words: &[String]| {
        let mut kinds = ITEM_WORDS.into_iter();
        kinds.find_map(|(kind, list)| has_any(words, list).then_some(kind))
    };
    let is_in_either = |list| has_any(&mesh, list) || has_any(&material, list);

    // A material tells more than its mesh, which may have many.
    match item_in(&material).or(item_in(&mesh)) {
        Some(ItemKind::Glasses) => Some(Meaning::Item(ItemKind::Glasses)),
        _ if is_in_either(FEATURE_WORDS) => Some(Meaning::Feature),
        Some(kind) => Some(Meaning::Item(kind)),
        None => is_in_either(SKIN_WORDS).then_some(Meaning::Skin),
    }
}

/// Whether any of `words` is in a space-separated list, as it is or in the plural.
fn has_any(words: &[String], list: &str) -> bool {
    let matches = |word: &str, listed: &str| {
        // Japanese has no spaces, so its words may be anywhere in a name.
        if !listed.is_ascii() {
            return word.contains(listed);
        }
        matches!(word.strip_prefix(listed), Some("" | "s" | "es"))
    };
    (list.split_whitespace()).any(|listed| words.iter().any(|word| matches(word, listed)))
}
