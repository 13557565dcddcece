//! Takes bone names apart, so that different exporters' spellings compare equal.

use crate::text;

/// Drops the ` #2` that the importer gives to namesakes.
pub(crate) fn without_count(name: &str) -> &str {
    name.rsplit_once(" #")
        .filter(|(_, count)| is_number(count))
        .map_or(name, |(name, _)| name)
}

/// The importer calls a node that has no name `#12`.
pub(super) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.strip_prefix('#').is_some_and(is_number)
}

pub(crate) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a name is one that a tool gave, such as `Bone.003`, or nothing at all once tidied.
pub(super) fn says_nothing(name: &str) -> bool {
    const STOCK: [&str; 7] = ["bone", "joint", "node", "object", "null", "ボーン", "骨"];
    words(name)
        .iter()
        .all(|word| is_number(word) || STOCK.contains(&word.as_str()))
}

/// The names without the letters that most of `sample` start and end with, nor a number that most end with.
pub(super) fn without_affixes(names: &[&str], sample: &[usize]) -> Vec<String> {
    let is_most = |count: usize| count * 4 >= sample.len() * 3;
    let is_numbered = is_most(
        sample
            .iter()
            .filter(|&&i| names[i].ends_with(|c: char| c.is_ascii_digit()))
            .count(),
    );
    let unnumbered = |name: &&str| {
        name.trim_end_matches(|c: char| is_numbered && c.is_ascii_digit())
            .chars()
            .collect()
    };
    let mut names: Vec<Vec<char>> = names.iter().map(unnumbered).collect();
    // Once from the front, and once from the back.
    for _ in 0..2 {
        let mut sorted: Vec<_> = sample.iter().map(|&i| names[i].clone()).collect();
        sorted.sort();
        // What most names start with, the middle one does.
        let middle = sorted.get(sorted.len() / 2).cloned().unwrap_or_default();
        let is_shared = |&length: &usize| {
            is_most(
                sorted
                    .iter()
                    .filter(|name| name.starts_with(&middle[..length]))
                    .count(),
            )
        };
        let affix = &middle[..(0..=middle.len()).take_while(is_shared).last().unwrap_or(0)];
        for name in &mut names {
            *name = name
                .strip_prefix(affix)
                .unwrap_or(name)
                .iter()
                .rev()
                .copied()
                .collect();
        }
    }
    names.into_iter().map(String::from_iter).collect()
}

/// The lower-case words and numbers of a name, without its namespace: `mixamorig1:LeftUpLeg` gives
/// `left`, `up`, `leg`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let name = name
        .rsplit([':', '|'])
        .find(|part| !is_number(part))
        .unwrap_or(name);
    // Some formats cannot hold the colon, and glue Mixamo's namespace to the name.
    let glued = name
        .get(..9)
        .is_some_and(|start| start.eq_ignore_ascii_case("mixamorig"));
    let name = if glued {
        name[9..].trim_start_matches(|c: char| c.is_ascii_digit())
    } else {
        name
    };

    let letters: Vec<char> = text::composed(name).chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (i, letter) in letters
        .iter()
        .enumerate()
        .filter(|(_, letter)| letter.is_alphanumeric())
    {
        let continues = i.checked_sub(1).map(|i| letters[i]).is_some_and(|before| {
            let capital_starts = !before.is_uppercase()
                || letters.get(i + 1).is_some_and(|next| next.is_lowercase());
            before.is_alphanumeric()
                && before.is_numeric() == letter.is_numeric()
                && !(letter.is_uppercase() && capital_starts)
        });
        match words.last_mut() {
            Some(word) if continues => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// The same for all spellings of a name.
pub(crate) fn key(name: &str) -> String {
    words(name).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_at_case_digits_and_separators() {
        for (name, expected) in [
            ("mixamorig1:LeftUpLeg", "left up leg"),
            ("mixamorig7LeftArm", "left arm"),
            ("Armature|upperarm_l", "upperarm l"),
            ("DEF-spine.003", "def spine 003"),
            ("IKFootL2", "ik foot l 2"),
            ("Hips:1", "hips"),
            ("左腕", "左腕"),
            (" _.", ""),
        ] {
            assert_eq!(words(name).join(" "), expected, "{name}");
        }
    }

    #[test]
    fn spellings_share_a_key_and_other_bones_do_not() {
        let spellings = [
            "LeftForeArm",
            "left_fore_arm",
            "LEFTFOREARM",
            "Rig|Left Forearm",
        ];
        assert_eq!(spellings.map(key), ["leftforearm"; 4]);
        assert_eq!(key("E\u{301}paule"), key("\u{c9}paule"));
        assert_ne!(key("Spine1"), key("Spine2"));
    }

    #[test]
    fn only_the_importers_own_marks_are_dropped() {
        assert_eq!(
            ["Bone #2", "Bone #", "Bone #x", "Bone#2"].map(without_count),
            ["Bone", "Bone #", "Bone #x", "Bone#2"]
        );
        assert_eq!(
            ["", "#12", "#", "12"].map(is_unnamed),
            [true, true, false, false]
        );
    }
}
