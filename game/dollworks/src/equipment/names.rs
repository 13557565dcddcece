//! How the names of slots, items, variants and characters compare.

use crate::text;

/// Letter case, spaces at the ends, and the Unicode form do not count.
pub(super) fn key(name: &str) -> String {
    text::composed(&name.trim().to_lowercase()).into_owned()
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.trim().eq_ignore_ascii_case(b.trim())
    } else {
        key(a) == key(b)
    }
}
