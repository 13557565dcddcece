//! Takes bone names apart, so that different exporters' spellings compare equal.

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
pub(super) fn words(name: &str) -> Vec<String> {
    let name = name.rsplit([':', '|']).find(|part| !is_number(part)).unwrap_or(name);
    // Some formats cannot hold the colon, and glue Mixamo's namespace to the name.
    let glued = name.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("mixamorig"));
    let name = if glued { name[9..].trim_start_matches(|c: char| c.is_ascii_digit()) } else { name };

    let letters: Vec<char> = name.chars().collect();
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
