//! Takes bone names apart, so that different exporters' spellings compare equal.

use crate::text;

/// Returns a name without the ` #2` that the importer appends when several nodes share a name.
pub fn without_duplicate_suffix(name: &str) -> &str {
    match name.rsplit_once(" #") {
        Some((base, count)) if is_number(count) => base,
        _ => name,
    }
}

/// Whether a node had no name in its file. The importer calls such a node `#12`, for example.
pub fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.strip_prefix('#').is_some_and(is_number)
}

/// Whether a word is one or more ASCII digits, and nothing else.
pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a name is generic: it has no words but numbers and a modelling tool's default names, as
/// in `Bone.003`.
pub fn is_generic(name: &str) -> bool {
    const DEFAULT_NAMES: [&str; 7] = ["bone", "joint", "node", "object", "null", "ボーン", "骨"];
    words(name)
        .iter()
        .all(|word| is_number(word) || DEFAULT_NAMES.contains(&word.as_str()))
}

/// Returns `names` without the prefix and the suffix that most of a sample of them share. If most
/// of the sample end with a number, then trailing numbers are removed first.
///
/// `sample` holds indices into `names`, and "most" means at least three quarters. It compares
/// characters and not words, so an affix needs no separator.
pub fn without_affixes(names: &[&str], sample: &[usize]) -> Vec<String> {
    let numbered_count = sample
        .iter()
        .filter(|&&index| names[index].ends_with(|c: char| c.is_ascii_digit()))
        .count();
    let trims_numbers = is_large_majority(numbered_count, sample.len());

    let mut trimmed: Vec<Vec<char>> = Vec::new();
    for &name in names {
        let kept = if trims_numbers {
            name.trim_end_matches(|c: char| c.is_ascii_digit())
        } else {
            name
        };
        trimmed.push(kept.chars().collect());
    }

    strip_shared_prefix(&mut trimmed, sample);
    // A suffix is a prefix of the reversed name.
    reverse_each(&mut trimmed);
    strip_shared_prefix(&mut trimmed, sample);
    reverse_each(&mut trimmed);

    trimmed.into_iter().map(String::from_iter).collect()
}

/// Whether `count` is at least three quarters of `total`.
fn is_large_majority(count: usize, total: usize) -> bool {
    count * 4 >= total * 3
}

fn reverse_each(names: &mut [Vec<char>]) {
    for name in names {
        name.reverse();
    }
}

/// Finds the longest prefix that a large majority of the sample has, and removes it from every name
/// that has it.
fn strip_shared_prefix(names: &mut [Vec<char>], sample: &[usize]) {
    // Sorting puts names with the same prefix side by side, so the median has a majority's prefix.
    let mut sorted: Vec<Vec<char>> = sample.iter().map(|&index| names[index].clone()).collect();
    sorted.sort();
    let Some(median) = sorted.get(sorted.len() / 2) else {
        return;
    };

    let is_shared = |&length: &usize| {
        let prefix = &median[..length];
        let count = sorted
            .iter()
            .filter(|name| name.starts_with(prefix))
            .count();
        is_large_majority(count, sorted.len())
    };
    let prefix_length = (1..=median.len()).take_while(is_shared).count();

    for name in names {
        if name.starts_with(&median[..prefix_length]) {
            name.drain(..prefix_length);
        }
    }
}

/// Splits a name into lower-case words and numbers, without its namespace: `mixamorig1:LeftUpLeg`
/// gives `left`, `up`, `leg`.
pub fn words(name: &str) -> Vec<String> {
    // `composed` gives Unicode's NFC form, so both ways of writing an accent compare equal.
    let characters: Vec<char> = text::composed(without_namespace(name)).chars().collect();

    let mut words: Vec<String> = Vec::new();
    for (index, character) in characters.iter().enumerate() {
        if !character.is_alphanumeric() {
            continue;
        }
        if continues_word(&characters, index)
            && let Some(word) = words.last_mut()
        {
            word.extend(character.to_lowercase());
        } else {
            words.push(character.to_lowercase().collect());
        }
    }
    words
}

/// Returns the last piece of a name between `:` and `|` separators that is neither empty nor a number.
fn without_namespace(name: &str) -> &str {
    const MIXAMO_NAMESPACE: &str = "mixamorig";

    let name = name
        .rsplit([':', '|'])
        .find(|piece| !piece.is_empty() && !is_number(piece))
        .unwrap_or(name);

    // Some formats cannot hold the colon, and join Mixamo's numbered namespace to the name.
    match name.split_at_checked(MIXAMO_NAMESPACE.len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case(MIXAMO_NAMESPACE) => {
            let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            // A bone may have nothing but the namespace for a name.
            if rest.contains(char::is_alphanumeric) {
                rest
            } else {
                start
            }
        }
        _ => name,
    }
}

/// Whether the letter or digit at `index` belongs to the same word as the character before it.
fn continues_word(characters: &[char], index: usize) -> bool {
    if index == 0 {
        return false;
    }
    let previous = characters[index - 1];
    let current = characters[index];
    let next = characters.get(index + 1);

    // A capital starts a word, except within a run of capitals: `IKFoot` is `ik` and `foot`.
    let is_initial_capital = current.is_uppercase()
        && (!previous.is_uppercase() || next.is_some_and(|next| next.is_lowercase()));

    previous.is_alphanumeric()
        && previous.is_numeric() == current.is_numeric()
        && !is_initial_capital
}

/// Returns a name's [`words`] joined together, which is the same for all its spellings.
pub fn key(name: &str) -> String {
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
            ("mixamorig:", "mixamorig"),
            ("mixamorig2_", "mixamorig"),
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
            ["Bone #2", "Bone #", "Bone #x", "Bone#2"].map(without_duplicate_suffix),
            ["Bone", "Bone #", "Bone #x", "Bone#2"]
        );
        assert_eq!(
            ["", "#12", "#", "12"].map(is_unnamed),
            [true, true, false, false]
        );
    }
}
