//! Takes bone names apart, so that different exporters' spellings compare equal.

use crate::text;

/// Drops the ` #2` that the importer gives to namesakes.
pub(super) fn without_count(name: &str) -> &str {
    name.rsplit_once(" #").filter(|(_, count)| is_number(count)).map_or(name, |(name, _)| name)
}

/// The importer calls a node that has no name `#12`.
pub(super) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.strip_prefix('#').is_some_and(is_number)
}

pub(super) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The lower-case words and numbers of a name, without its namespace: `mixamorig1:LeftUpLeg` gives
/// `left`, `up`, `leg`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let name = name.rsplit([':', '|']).find(|part| !is_number(part)).unwrap_or(name);
    // Some formats cannot hold the colon, and glue Mixamo's namespace to the name.
    let glued = name.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("mixamorig"));
    let name = if glued { name[9..].trim_start_matches(|c: char| c.is_ascii_digit()) } else { name };

    let letters: Vec<char> = text::composed(name).chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (i, letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphanumeric()) {
        let continues = i.checked_sub(1).map(|i| letters[i]).is_some_and(|before| {
            let capital_starts =
                !before.is_uppercase() || letters.get(i + 1).is_some_and(|next| next.is_lowercase());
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
        let spellings = ["LeftForeArm", "left_fore_arm", "LEFTFOREARM", "Rig|Left Forearm"];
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
        assert_eq!(["", "#12", "#", "12"].map(is_unnamed), [true, true, false, false]);
    }
}
