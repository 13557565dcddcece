//! Matches the bones of a part, such as a coat, to the bones of the host that wears it.
//!
//! Each of the part's bones takes the first of these that gives it a match: a rename, its exact
//! name, a similar name, and its humanoid role. Matches by name are also checked against the roles
//! and the hierarchy, since unrelated bones can have the same name.
//!
//! A rig's `bones` list has every node of its model, meshes included, with the root at index 0.
//! Only its `joints` are matched. A bone's `weight` is the sum of its skin weights, and it
//! `carries` if it or a bone under it moves any vertex.

use super::{
    bones::Rig,
    names,
    role::{self, Role},
};
#[cfg(feature = "fyrox")]
use crate::inspectable::*;
use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};
use strum_macros::Display;

/// A match that is set by hand, from one of a part's bones to one of the host's.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
#[cfg_attr(feature = "fyrox", derive(Visit, Reflect, TypeUuidProvider))]
#[cfg_attr(
    feature = "fyrox",
    type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a104")
)]
#[cfg_attr(feature = "fyrox", visit(optional))]
pub struct BoneRename {
    /// The name of a bone in the part.
    pub part_bone: String,
    /// The host's bone that it follows: a name, or a role such as RightHand.
    pub host_bone: String,
}

/// How a bone was matched, in the order in which these are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum MatchKind {
    /// A [`BoneRename`] pairs the two bones.
    Rename,
    /// The two bones have the same name.
    #[strum(serialize = "exact name")]
    ExactName,
    /// The names differ only in case, separators, namespace, or what all of a rig's names share.
    #[strum(serialize = "similar name")]
    SimilarName,
    /// The two bones play the same [`Role`], or are equally far along the spine or a finger.
    #[strum(serialize = "humanoid role")]
    Role,
}

/// Which of the host's bones each of a part's bones follows.
#[non_exhaustive]
pub struct Matching {
    /// For each of the part's bones: the index of the host's bone and how it was matched, if it
    /// was.
    pub bones: Vec<Option<(usize, MatchKind)>>,
}

/// A bone of the part and a bone of the host, each as an index into its rig's bones.
#[derive(Clone, Copy)]
struct BonePair {
    part: usize,
    host: usize,
}

/// The text to compare for each bone of the two rigs. An empty key matches nothing.
struct BoneKeys {
    host: Vec<String>,
    part: Vec<String>,
}

impl Matching {
    /// Matches as many of the part's bones as it can. It fails only if a name in `renames` does not
    /// lead to exactly one bone.
    pub fn new(host: &Rig, part: &Rig, renames: &[BoneRename]) -> Result<Self, String> {
        let mut matching = Self {
            bones: vec![None; part.bones.len()],
        };
        for rename in renames {
            let part_bone = part
                .find(&rename.part_bone)
                .map_err(|reason| format!("in Renames, Part Bone is wrong: {reason}"))?;
            let host_bone = host
                .find(&rename.host_bone)
                .map_err(|reason| format!("in Renames, Host Bone is wrong: {reason}"))?;
            matching.bones[part_bone] = Some((host_bone, MatchKind::Rename));
        }

        // Exact names mislead where a rig has an affix on every bone, which can spell another
        // bone's name: the suffix `.001` turns `spine` into `spine.001`.
        let (similar_keys, has_affixes) = best_similar_keys(host, part);
        if !has_affixes {
            matching.match_by_key(host, part, &exact_keys(host, part), MatchKind::ExactName);
        }
        matching.match_by_key(host, part, &similar_keys, MatchKind::SimilarName);

        if host.humanoid.is_complete() {
            matching.drop_misnumbered_matches(host, part);
            matching.match_by_role(host, part);
        }
        matching.drop_coincidental_matches(host, part);
        Ok(matching)
    }

    /// Matches the bones of two humanoids by their roles alone, for rigs whose names mislead.
    pub fn by_role(host: &Rig, part: &Rig) -> Self {
        let mut matching = Self {
            bones: vec![None; part.bones.len()],
        };
        matching.match_by_role(host, part);
        matching
    }

    /// Returns the host's bone that one of the part's bones is matched to, if any.
    pub fn host_bone(&self, part_bone: usize) -> Option<usize> {
        self.bones[part_bone].map(|(host_bone, _)| host_bone)
    }

    /// Whether any bone was matched by its humanoid role.
    pub fn uses_roles(&self) -> bool {
        self.bones
            .iter()
            .flatten()
            .any(|&(_, kind)| kind == MatchKind::Role)
    }

    /// Returns the nearest ancestor of a part's bone that has a match, together with that match.
    fn matched_ancestor(&self, part: &Rig, part_bone: usize) -> Option<BonePair> {
        part.above(part_bone).find_map(|ancestor| {
            Some(BonePair {
                part: ancestor,
                host: self.host_bone(ancestor)?,
            })
        })
    }

    /// Matches each bone that has no match yet to the host's bone with the same key. If several
    /// have that key and nothing tells them apart, the bone stays unmatched.
    fn match_by_key(&mut self, host: &Rig, part: &Rig, keys: &BoneKeys, kind: MatchKind) {
        let mut host_bones_by_key: HashMap<&str, Vec<usize>> = HashMap::new();
        for host_bone in host.joints() {
            let key = keys.host[host_bone].as_str();
            host_bones_by_key.entry(key).or_default().push(host_bone);
        }

        for part_bone in part.joints() {
            let key = keys.part[part_bone].as_str();
            if key.is_empty() || self.bones[part_bone].is_some() {
                continue;
            }
            let Some(mut candidates) = host_bones_by_key.get(key).cloned() else {
                continue;
            };

            // Similar names must not pair different roles: Synty's `Shoulder_L` is an upper arm,
            // and Quaternius's `Shoulder.L` is a clavicle.
            if kind == MatchKind::SimilarName
                && let Some(part_role) = part.humanoid.role(part_bone)
            {
                candidates.retain(|&host_bone| {
                    let host_role = host.humanoid.role(host_bone);
                    host_role.is_none_or(|host_role| host_role == part_role)
                });
            }

            self.break_ties(host, part, keys, part_bone, &mut candidates);
            if let [host_bone] = candidates[..] {
                self.bones[part_bone] = Some((host_bone, kind));
            }
        }
    }

    /// Narrows down the host's bones that have the same key as `part_bone`.
    fn break_ties(
        &self,
        host: &Rig,
        part: &Rig,
        keys: &BoneKeys,
        part_bone: usize,
        candidates: &mut Vec<usize>,
    ) {
        // A file may have idle copies of its skeleton. Only the one that moves the skin has the roles.
        if let Some(role) = part.humanoid.role(part_bone) {
            prefer(candidates, |bone| host.humanoid.role(bone) == Some(role));
        }

        // Then prefer the same position in the hierarchy: any descendant, and then a direct child.
        if let Some(ancestor) = self.matched_ancestor(part, part_bone) {
            prefer(candidates, |bone| host.is_under(bone, ancestor.host));
            prefer(candidates, |bone| {
                host.bones[bone].parent == Some(ancestor.host)
            });
        }

        // Then prefer a bone with a child of the same name, and last a bone that moves the skin.
        prefer(candidates, |bone| {
            child_joints(host, bone).any(|host_child| {
                child_joints(part, part_bone)
                    .any(|part_child| keys.host[host_child] == keys.part[part_child])
            })
        });
        prefer(candidates, |bone| host.bones[bone].carries);
    }

    /// Returns the pairs that were matched by an exact or a similar name, parents first.
    fn name_matches(&self) -> Vec<BonePair> {
        let mut pairs = Vec::new();
        for (part, &found) in self.bones.iter().enumerate() {
            if let Some((host, MatchKind::ExactName | MatchKind::SimilarName)) = found {
                pairs.push(BonePair { part, host });
            }
        }
        pairs
    }

    /// Drops all the matches of generic names, such as `Bone.003`, if one of them pairs a limb's
    /// long bone with a bone of another role. That shows that the rigs are numbered differently.
    fn drop_misnumbered_matches(&mut self, host: &Rig, part: &Rig) {
        let mut numbered = self.name_matches();
        numbered.retain(|pair| names::is_generic(&part.bones[pair.part].name));

        let roles_disagree = |pair: &BonePair| {
            let Some(part_role) = part.humanoid.role(pair.part) else {
                return false;
            };

            let host_role = host.humanoid.role(pair.host);
            part_role.is_long_bone() && host_role.is_some_and(|host_role| host_role != part_role)
        };
        if numbered.iter().any(roles_disagree) {
            for pair in numbered {
                self.bones[pair.part] = None;
            }
        }
    }

    /// Drops each match by name that the hierarchy, the position and the role all fail to confirm.
    /// For example, a cap's `Bone` is not the `Bone` of the host's tail.
    fn drop_coincidental_matches(&mut self, host: &Rig, part: &Rig) {
        let mut matched_host_bones: HashSet<usize> = self
            .bones
            .iter()
            .flatten()
            .map(|&(host_bone, _)| host_bone)
            .collect();

        for pair in self.name_matches() {
            let Some(ancestor) = self.matched_ancestor(part, pair.part) else {
                continue;
            };

            // A generic name is weak evidence, so the nearest matched ancestors must be a pair.
            let has_same_ancestor = if names::is_generic(&part.bones[pair.part].name) {
                let nearest_matched = host
                    .above(pair.host)
                    .find(|bone| matched_host_bones.contains(bone));
                nearest_matched == Some(ancestor.host)
            } else {
                host.is_under(pair.host, ancestor.host)
            };
            let has_same_role = part
                .humanoid
                .role(pair.part)
                .is_some_and(|role| host.humanoid.role(pair.host) == Some(role));

            if !(has_same_ancestor || has_same_offset(host, part, pair, ancestor) || has_same_role)
            {
                self.bones[pair.part] = None;
                matched_host_bones.remove(&pair.host);
            }
        }
    }

    /// Matches the remaining bones of the spine, of the humanoid roles and of the fingers.
    fn match_by_role(&mut self, host: &Rig, part: &Rig) {
        // Spines differ in their number of bones, so each bone takes the one that is as far along.
        let host_spine = host.humanoid.spine();
        let part_spine = part.humanoid.spine();
        for (index, &part_bone) in part_spine.iter().enumerate() {
            let fraction = if part_spine.len() > 1 {
                index as f32 / (part_spine.len() - 1) as f32
            } else {
                0.0
            };
            let host_index = (fraction * (host_spine.len() as f32 - 1.0)).round() as usize;
            if let Some(&host_bone) = host_spine.get(host_index) {
                self.add_role_match(part_bone, host_bone);
            }
        }

        for (&role, &part_bone) in &part.humanoid.roles {
            if let Some(host_bone) = host.humanoid.bone(role) {
                self.add_role_match(part_bone, host_bone);
            }
        }

        for arm in Role::ARMS {
            let host_fingers = fingers(host, arm);
            let part_fingers = fingers(part, arm);
            for (part_finger, host_finger) in part_fingers.iter().zip(&host_fingers) {
                for (&part_bone, &host_bone) in part_finger.iter().zip(host_finger) {
                    self.add_role_match(part_bone, host_bone);
                }
            }
        }
    }

    /// Records a match by role, unless the part's bone already has a match.
    fn add_role_match(&mut self, part_bone: usize, host_bone: usize) {
        if self.bones[part_bone].is_none() {
            self.bones[part_bone] = Some((host_bone, MatchKind::Role));
        }
    }
}

/// Keeps only the preferred candidates, unless that would leave none.
fn prefer(candidates: &mut Vec<usize>, is_preferred: impl Fn(usize) -> bool) {
    if candidates.len() > 1 && candidates.iter().any(|&bone| is_preferred(bone)) {
        candidates.retain(|&bone| is_preferred(bone));
    }
}

fn child_joints(rig: &Rig, parent: usize) -> impl Iterator<Item = usize> {
    rig.joints()
        .filter(move |&child| rig.bones[child].parent == Some(parent))
}

/// Whether the two bones of `pair` have about the same bind-pose offset from those of `ancestor`.
fn has_same_offset(host: &Rig, part: &Rig, pair: BonePair, ancestor: BonePair) -> bool {
    /// How much the offsets may differ, as a fraction of the length of the host's.
    const TOLERANCE: f32 = 0.3;
    /// The rigs may have the same unit, or one may be in centimetres and the other in metres.
    const UNIT_SCALES: [f32; 3] = [1.0, 0.01, 100.0];

    let part_offset = part.bind_position(pair.part) - part.bind_position(ancestor.part);
    let host_offset = host.bind_position(pair.host) - host.bind_position(ancestor.host);
    UNIT_SCALES
        .into_iter()
        .any(|scale| (part_offset * scale - host_offset).norm() <= TOLERANCE * host_offset.norm())
}

/// Returns the bones of each finger of one of [`Role::ARMS`], found by their names. The thumb comes
/// first, and each finger is listed from the knuckle outwards.
pub fn fingers(rig: &Rig, [.., forearm, hand]: [Role; 4]) -> [Vec<usize>; 5] {
    let mut fingers: [Vec<usize>; 5] = Default::default();

    // A rig with no hand bone may have its fingers on the forearm.
    let Some(hand_bone) = rig.humanoid.bone(hand).or(rig.humanoid.bone(forearm)) else {
        return fingers;
    };
    for index in rig.joints().filter(|&bone| rig.is_under(bone, hand_bone)) {
        let bone = &rig.bones[index];
        // A role that the file declares for the bone, as VRM does, goes before its name.
        let name = bone.role_declared_in_file.as_ref().unwrap_or(&bone.name);
        if let Some(finger) = role::finger(name) {
            fingers[finger].push(index);
        }
    }
    fingers
}

/// Returns the bones' names as they are, for matching exact names.
fn exact_keys(host: &Rig, part: &Rig) -> BoneKeys {
    let mut keys = BoneKeys {
        host: host.bones.iter().map(|bone| bone.name.clone()).collect(),
        part: part.bones.iter().map(|bone| bone.name.clone()).collect(),
    };

    // The importer numbers the nodes that have no name. Those numbers mean the same bones only if
    // the two rigs list exactly the same names.
    if keys.host != keys.part {
        for name in &mut keys.part {
            if names::is_unnamed(name) {
                name.clear();
            }
        }
    }
    keys
}

/// Tries each of the host's [`key_variants`] with each of the part's. Returns the keys under which
/// the most bones match, and whether those have an affix cut off in either rig.
fn best_similar_keys(host: &Rig, part: &Rig) -> (BoneKeys, bool) {
    let host_variants = key_variants(host);
    let part_variants = key_variants(part);

    let mut best_host_variant = 0;
    let mut best_part_variant = 0;
    let mut max_matches = 0;
    for (host_variant, host_keys) in host_variants.iter().enumerate() {
        let known: HashSet<_> = host.joints().map(|bone| &host_keys[bone]).collect();
        for (part_variant, part_keys) in part_variants.iter().enumerate() {
            let match_count = part
                .joints()
                .filter(|&bone| !part_keys[bone].is_empty() && known.contains(&part_keys[bone]))
                .count();
            if match_count > max_matches {
                best_host_variant = host_variant;
                best_part_variant = part_variant;
                max_matches = match_count;
            }
        }
    }

    let keys = BoneKeys {
        host: host_variants[best_host_variant].clone(),
        part: part_variants[best_part_variant].clone(),
    };
    let has_affixes = best_host_variant != 0 || best_part_variant != 0;
    (keys, has_affixes)
}

/// Returns one list of keys, with a key for each bone, for each choice of a prefix and a suffix to
/// cut off. An affix is a run of words that the names of all [`affix_sample`] bones start or end
/// with, such as `coat` and `001` in `Coat_Hips.001`. The first list has nothing cut off.
fn key_variants(rig: &Rig) -> Vec<Vec<String>> {
    /// The most words that a prefix or a suffix may have.
    const MAX_AFFIX_WORDS: usize = 5;

    let mut bone_words: Vec<Vec<String>> = Vec::new();
    for bone in &rig.bones {
        if names::is_unnamed(&bone.name) {
            bone_words.push(Vec::new());
        } else {
            bone_words.push(names::words(&bone.name));
        }
    }
    let sample: Vec<&[String]> = affix_sample(rig)
        .into_iter()
        .map(|bone| bone_words[bone].as_slice())
        .collect();

    // Whatever all the names share, the first one has. At least one of its words must remain.
    let first: &[String] = sample.first().copied().unwrap_or_default();
    let max_length = first.len().saturating_sub(1).min(MAX_AFFIX_WORDS);
    let mut prefixes = Vec::new();
    let mut suffixes = Vec::new();
    for length in 0..=max_length {
        let prefix = &first[..length];
        if !mentions_side(prefix) && sample.iter().all(|words| words.starts_with(prefix)) {
            prefixes.push(prefix);
        }
        let suffix = &first[first.len() - length..];
        if !mentions_side(suffix) && sample.iter().all(|words| words.ends_with(suffix)) {
            suffixes.push(suffix);
        }
    }

    let mut variants = Vec::new();
    for &prefix in &prefixes {
        for &suffix in &suffixes {
            let keys: Vec<String> = bone_words
                .iter()
                .map(|words| key_without_affixes(words, prefix, suffix))
                .collect();
            variants.push(keys);
        }
    }
    variants
}

/// Returns the bones in whose names to look for a shared affix: those of the deforming skins.
fn affix_sample(rig: &Rig) -> Vec<usize> {
    /// With no skin to tell bones from the nodes that hold the skeleton, a joint counts as a bone
    /// if it has at least this many ancestors.
    const MIN_UNSKINNED_DEPTH: usize = 3;

    let skinned: Vec<_> = rig
        .skins
        .iter()
        .filter(|skin| !skin.has_no_skin_weights)
        .flat_map(|skin| &skin.joints)
        .map(|joint| joint.bone)
        .collect();
    if !skinned.is_empty() {
        return skinned;
    }
    rig.joints()
        .filter(|&bone| rig.above(bone).count() >= MIN_UNSKINNED_DEPTH)
        .collect()
}

/// Whether any of the words names a side. A side is never cut off as an affix, or a left glove
/// would fit the right hand.
fn mentions_side(words: &[String]) -> bool {
    words
        .iter()
        .any(|word| matches!(word.as_str(), "l" | "r" | "left" | "right"))
}

/// Joins the words of a name without the prefix and the suffix. It keeps them if the rest would no
/// longer identify a bone, so that `Tail1` does not match `Wing1`.
fn key_without_affixes(words: &[String], prefix: &[String], suffix: &[String]) -> String {
    /// The fewest letters that can still name a bone, as in `arm`.
    const MIN_LETTERS: usize = 3;

    let after_prefix = words.strip_prefix(prefix).unwrap_or(words);
    let between_affixes = after_prefix.strip_suffix(suffix).unwrap_or(after_prefix);
    let key: String = between_affixes.concat();

    let letter_count = key.chars().filter(|c| c.is_alphabetic()).count();
    if letter_count < MIN_LETTERS || key == "left" || key == "right" {
        words.concat()
    } else {
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{self, SampleBone, UNREAL, mixamo};

    const NO_RENAMES: &[BoneRename] = &[];

    /// Returns the Mixamo sample with every bone renamed.
    fn renamed(rename: impl Fn(&str) -> String) -> Vec<SampleBone> {
        mixamo()
            .into_iter()
            .map(|(name, parent, position)| (rename(&name), parent, position))
            .collect()
    }

    /// Matches a part to a Mixamo host, and leaves the part's root out of the result.
    fn matched(
        part: &[SampleBone],
        renames: &[BoneRename],
    ) -> Result<Vec<Option<(usize, MatchKind)>>, String> {
        Ok(
            Matching::new(&samples::rig(&mixamo()), &samples::rig(part), renames)?
                .bones
                .split_off(1),
        )
    }

    #[test]
    fn each_bone_finds_its_twin_by_the_surest_means() {
        for (part, kind) in [
            (mixamo(), MatchKind::ExactName),
            (
                renamed(|name| format!("mixamorig:{name}")),
                MatchKind::SimilarName,
            ),
            (
                renamed(|name| format!("Coat_{name}.001")),
                MatchKind::SimilarName,
            ),
        ] {
            // The host's root is bone 0, so the sample's bones are numbered from 1.
            let expected: Vec<_> = (1..=part.len()).map(|bone| Some((bone, kind))).collect();
            let (first_name, ..) = &part[0];
            assert_eq!(matched(&part, NO_RENAMES), Ok(expected), "{first_name}");
        }
    }

    #[test]
    fn another_convention_matches_by_role() {
        let part = samples::humanoid(UNREAL, ["l", "r"]);
        for (index, found) in matched(&part, NO_RENAMES).unwrap().into_iter().enumerate() {
            let (name, ..) = &part[index];
            // Only the head has the same name in both conventions, but for its case.
            let kind = if name == "head" {
                MatchKind::SimilarName
            } else {
                MatchKind::Role
            };
            assert_eq!(found, Some((index + 1, kind)), "{name}");
        }
    }

    #[test]
    fn a_rename_wins_and_a_wrong_one_is_named() {
        let rename = |part: &str, host: &str| {
            [BoneRename {
                part_bone: part.into(),
                host_bone: host.into(),
            }]
        };
        // The hips are the sample's first bone. The host has a root, hips, a spine and a neck
        // before its head.
        let (part_hips, host_head) = (0, 4);
        assert_eq!(
            matched(&mixamo(), &rename("Hips", "Head")).unwrap()[part_hips],
            Some((host_head, MatchKind::Rename))
        );
        assert!(
            matched(&mixamo(), &rename("Tail", "Head"))
                .unwrap_err()
                .contains("Part Bone is wrong")
        );
        assert!(
            matched(&mixamo(), &rename("Hips", "Tail"))
                .unwrap_err()
                .contains("Host Bone is wrong")
        );
    }

    #[test]
    fn a_stranger_and_an_empty_rig_match_nothing() {
        assert_eq!(
            matched(&[("Tail".into(), None, Default::default())], NO_RENAMES),
            Ok(vec![None])
        );
        assert_eq!(matched(&[], NO_RENAMES), Ok(Vec::new()));
    }
}
