//! Decides which of the host's bones each of a part's bones is.

use super::{
    bones::Rig,
    names,
    role::{self, Role},
};
use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use std::collections::{HashMap, HashSet};
use strum_macros::Display;

#[derive(Clone, Debug, Default, PartialEq, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a104")]
#[visit(optional)]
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
    Rename,
    #[strum(serialize = "exact name")]
    ExactName,
    /// The names differ only in case, separators, namespace, or what all of a rig's names share.
    #[strum(serialize = "similar name")]
    SimilarName,
    #[strum(serialize = "humanoid role")]
    Role,
}

#[non_exhaustive]
pub struct Matching {
    /// For each of the part's bones: the host's, if there is one.
    pub bones: Vec<Option<(usize, MatchKind)>>,
}

impl Matching {
    /// Fails only on a rename that names no bone.
    pub fn new(host: &Rig, part: &Rig, renames: &[BoneRename]) -> Result<Self, String> {
        let mut matching = Self {
            bones: vec![None; part.bones.len()],
        };
        for BoneRename {
            part_bone,
            host_bone,
        } in renames
        {
            let from = part
                .find(part_bone)
                .map_err(|why| format!("in Renames, Part Bone is wrong: {why}"))?;
            let to = host
                .find(host_bone)
                .map_err(|why| format!("in Renames, Host Bone is wrong: {why}"))?;
            matching.bones[from] = Some((to, MatchKind::Rename));
        }

        let (host_keys, part_keys, is_cut) = best_keys(host, part);
        // A suffix on every bone can spell another bone's name: `spine` becomes `spine.001`.
        if !is_cut {
            let all_names = |rig: &Rig| {
                rig.bones
                    .iter()
                    .map(|bone| bone.name.clone())
                    .collect::<Vec<_>>()
            };
            let (host_names, mut part_names) = (all_names(host), all_names(part));
            if host_names != part_names {
                part_names
                    .iter_mut()
                    .filter(|name| names::is_unnamed(name))
                    .for_each(String::clear);
            }
            matching.by_name(host, part, &host_names, &part_names, MatchKind::ExactName);
        }
        matching.by_name(host, part, &host_keys, &part_keys, MatchKind::SimilarName);
        if host.humanoid.is_complete() {
            matching.drop_wrong_roles(host, part);
            matching.by_role(host, part);
        }
        matching.drop_strays(host, part);
        Ok(matching)
    }

    pub fn host_bone(&self, part_bone: usize) -> Option<usize> {
        self.bones[part_bone].map(|(bone, _)| bone)
    }

    pub(crate) fn uses_roles(&self) -> bool {
        self.bones
            .iter()
            .flatten()
            .any(|&(_, kind)| kind == MatchKind::Role)
    }

    fn by_name(
        &mut self,
        host: &Rig,
        part: &Rig,
        host_names: &[String],
        part_names: &[String],
        kind: MatchKind,
    ) {
        let mut named: HashMap<&str, Vec<usize>> = HashMap::new();
        host.joints()
            .for_each(|bone| named.entry(&host_names[bone]).or_default().push(bone));
        for bone in part.joints().filter(|&bone| !part_names[bone].is_empty()) {
            let (None, Some(candidates)) = (self.bones[bone], named.get(part_names[bone].as_str()))
            else {
                continue;
            };
            let mut candidates = candidates.clone();
            // Synty's `Shoulder_L` is not Quaternius's `Shoulder.L`.
            if let (MatchKind::SimilarName, Some(role)) = (kind, part.humanoid.role(bone)) {
                candidates
                    .retain(|&other| host.humanoid.role(other).is_none_or(|other| other == role));
            }
            let parent = part.above(bone).find_map(|above| self.host_bone(above));
            let children = |rig: &Rig, bone| {
                rig.joints()
                    .filter(|&child| rig.bones[child].parent == Some(bone))
                    .collect::<Vec<_>>()
            };
            let tie_breaks: [&dyn Fn(usize) -> bool; 4] = [
                &|other| parent.is_some_and(|parent| host.is_under(other, parent)),
                &|other| parent.is_some() && host.bones[other].parent == parent,
                &|other| {
                    children(host, other).iter().any(|&a| {
                        children(part, bone)
                            .iter()
                            .any(|&b| host_names[a] == part_names[b])
                    })
                },
                &|other| host.bones[other].carries,
            ];
            for prefers in tie_breaks {
                if candidates.len() > 1 && candidates.iter().any(|&other| prefers(other)) {
                    candidates.retain(|&other| prefers(other));
                }
            }
            if let [only] = candidates[..] {
                self.bones[bone] = Some((only, kind));
            }
        }
    }

    /// The bones that are matched by a name alone, each with the host's.
    fn namesakes(&self) -> Vec<(usize, usize)> {
        let by_name = |(bone, found): (usize, &Option<(usize, MatchKind)>)| match *found {
            Some((other, MatchKind::ExactName | MatchKind::SimilarName)) => Some((bone, other)),
            _ => None,
        };
        self.bones.iter().enumerate().filter_map(by_name).collect()
    }

    /// Two rigs that only number their bones need not count in the same order.
    fn drop_wrong_roles(&mut self, host: &Rig, part: &Rig) {
        let is_numbered = |&(bone, _): &(usize, usize)| names::says_nothing(&part.bones[bone].name);
        let numbered: Vec<_> = self.namesakes().into_iter().filter(is_numbered).collect();
        let disagrees = |&(bone, other): &(usize, usize)| {
            part.humanoid
                .role(bone)
                .zip(host.humanoid.role(other))
                .is_some_and(|(ours, theirs)| ours != theirs && ours.tip().is_some())
        };
        if numbered.iter().any(disagrees) {
            numbered
                .into_iter()
                .for_each(|(bone, _)| self.bones[bone] = None);
        }
    }

    /// A namesake that hangs elsewhere, and lies elsewhere, is another bone: a cap's `Bone` is not a tail's.
    fn drop_strays(&mut self, host: &Rig, part: &Rig) {
        /// As a share of the distance from the parent.
        const SAME_PLACE: f32 = 0.3;
        let matched: HashSet<_> = self.bones.iter().flatten().map(|found| found.0).collect();
        let mut strays = HashSet::new();
        for (bone, other) in self.namesakes() {
            let Some((parent, theirs)) = part
                .above(bone)
                .find_map(|above| Some((above, self.host_bone(above)?)))
            else {
                continue;
            };
            let hangs_alike = match names::says_nothing(&part.bones[bone].name) {
                true => {
                    host.above(other)
                        .find(|above| matched.contains(above) && !strays.contains(above))
                        == Some(theirs)
                }
                false => host.is_under(other, theirs),
            };
            let (ours, wanted) = (
                part.bind_position(bone) - part.bind_position(parent),
                host.bind_position(other) - host.bind_position(theirs),
            );
            let lies_alike = [1.0, 0.01, 100.0]
                .iter()
                .any(|unit| (ours * *unit - wanted).norm() <= SAME_PLACE * wanted.norm());
            let plays_alike = part
                .humanoid
                .role(bone)
                .is_some_and(|role| host.humanoid.role(other) == Some(role));
            if !(hangs_alike || lies_alike || plays_alike) {
                self.bones[bone] = None;
                strays.insert(other);
            }
        }
    }

    fn by_role(&mut self, host: &Rig, part: &Rig) {
        let (theirs, ours) = (host.humanoid.spine(), part.humanoid.spine());
        let mut pairs = Vec::new();
        for (step, &bone) in ours.iter().enumerate() {
            let share = if ours.len() > 1 {
                step as f32 / (ours.len() - 1) as f32
            } else {
                0.0
            };
            pairs.push((
                bone,
                theirs
                    .get((share * (theirs.len() as f32 - 1.0)).round() as usize)
                    .copied(),
            ));
        }
        pairs.extend(
            part.humanoid
                .roles
                .iter()
                .map(|(&role, &bone)| (bone, host.humanoid.bone(role))),
        );
        for arm in Role::ARMS {
            for (theirs, ours) in fingers(host, arm).into_iter().zip(fingers(part, arm)) {
                pairs.extend(ours.into_iter().zip(theirs.into_iter().map(Some)));
            }
        }
        for (bone, other) in pairs {
            if self.bones[bone].is_none() {
                self.bones[bone] = other.map(|other| (other, MatchKind::Role));
            }
        }
    }
}

/// The bones of each finger, from the knuckle outwards.
pub(super) fn fingers(rig: &Rig, [.., forearm, hand]: [Role; 4]) -> [Vec<usize>; 5] {
    let mut fingers: [Vec<usize>; 5] = Default::default();
    let hand = rig.humanoid.bone(hand).or(rig.humanoid.bone(forearm));
    for bone in rig
        .joints()
        .filter(|&bone| hand.is_some_and(|hand| rig.is_under(bone, hand)))
    {
        if let Some(finger) = role::finger(
            rig.bones[bone]
                .declared
                .as_ref()
                .unwrap_or(&rig.bones[bone].name),
        ) {
            fingers[finger].push(bone);
        }
    }
    fingers
}

/// The loose keys for both rigs under which most bones match, and whether that took a cut.
fn best_keys(host: &Rig, part: &Rig) -> (Vec<String>, Vec<String>, bool) {
    let (host_cuts, part_cuts) = (cuts(host), cuts(part));
    let (mut best, mut most) = ((0, 0), 0);
    for (h, host_keys) in host_cuts.iter().enumerate() {
        let known: HashSet<_> = host.joints().map(|bone| &host_keys[bone]).collect();
        for (p, part_keys) in part_cuts.iter().enumerate() {
            let count = part
                .joints()
                .filter(|&bone| !part_keys[bone].is_empty() && known.contains(&part_keys[bone]))
                .count();
            if count > most {
                (best, most) = ((h, p), count);
            }
        }
    }
    (
        host_cuts[best.0].clone(),
        part_cuts[best.1].clone(),
        best != (0, 0),
    )
}

/// Each bone's key, for each way of cutting off words that all skin bones start or end with. The
/// first way cuts nothing.
fn cuts(rig: &Rig) -> Vec<Vec<String>> {
    let name_words = |name: &str| {
        if names::is_unnamed(name) {
            Vec::new()
        } else {
            names::words(name)
        }
    };
    let words: Vec<_> = rig
        .bones
        .iter()
        .map(|bone| name_words(&bone.name))
        .collect();
    let skinned = rig
        .skins
        .iter()
        .filter(|skin| !skin.rigid)
        .flat_map(|skin| &skin.joints);
    let mut sample: Vec<_> = skinned.map(|joint| &words[joint.bone]).collect();
    if sample.is_empty() {
        // With no skin to tell bones from the nodes above them, go by those that are deep enough.
        sample.extend(
            rig.joints()
                .filter(|&bone| rig.above(bone).count() > 2)
                .map(|bone| &words[bone]),
        );
    }
    let first = sample.first().map_or(&[][..], |words| &words[..]);
    // A side is no affix: a left glove must not fit the right hand.
    let cuttable = |cut: &&[String]| {
        !cut.iter()
            .any(|word| matches!(word.as_str(), "l" | "r" | "left" | "right"))
    };
    let lengths = 0..first.len().clamp(1, 6);
    let starts = lengths.clone().map(|n| &first[..n]).filter(cuttable);
    let starts = starts.filter(|start| sample.iter().all(|words| words.starts_with(start)));
    let ends = lengths.map(|n| &first[first.len() - n..]).filter(cuttable);
    let ends: Vec<_> = ends
        .filter(|end| sample.iter().all(|words| words.ends_with(end)))
        .collect();

    let key = |words: &[String], start: &[String], end: &[String]| {
        let rest = words.strip_prefix(start).unwrap_or(words);
        let key = rest.strip_suffix(end).unwrap_or(rest).concat();
        // What is left must still be a name: `Tail1` is not `Wing1`.
        if key.chars().filter(|c| c.is_alphabetic()).count() < 3 || key == "left" || key == "right"
        {
            words.concat()
        } else {
            key
        }
    };
    let cuts = starts.flat_map(|start| ends.iter().map(move |&end| (start, end)));
    cuts.map(|(start, end)| words.iter().map(|words| key(words, start, end)).collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rig::samples::{self, SampleBone, UNREAL, mixamo};

    fn renamed(rename: impl Fn(&str) -> String) -> Vec<SampleBone> {
        mixamo()
            .into_iter()
            .map(|(name, parent, at)| (rename(&name), parent, at))
            .collect()
    }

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
            let expected: Vec<_> = (1..=part.len()).map(|bone| Some((bone, kind))).collect();
            assert_eq!(matched(&part, &[]), Ok(expected), "{}", part[0].0);
        }
    }

    #[test]
    fn another_convention_matches_by_role() {
        let part = samples::humanoid(UNREAL, ["l", "r"]);
        for (index, found) in matched(&part, &[]).unwrap().into_iter().enumerate() {
            let kind = if part[index].0 == "head" {
                MatchKind::SimilarName
            } else {
                MatchKind::Role
            };
            assert_eq!(found, Some((index + 1, kind)), "{}", part[index].0);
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
        assert_eq!(
            matched(&mixamo(), &rename("Hips", "Head")).unwrap()[0],
            Some((4, MatchKind::Rename))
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
            matched(&[("Tail".into(), None, Default::default())], &[]),
            Ok(vec![None])
        );
        assert_eq!(matched(&[], &[]), Ok(Vec::new()));
    }
}
