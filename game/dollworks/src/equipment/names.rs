//! How the names of slots, items, variants and characters compare.

use crate::text;

/// The form in which a name is compared or used as a map's key: trimmed, in lower case, and with
/// its Unicode characters composed.
pub(super) fn key(name: &str) -> String {
    text::composed(&name.trim().to_lowercase()).into_owned()
}

/// Whether two names have the same [`key`]. ASCII names are compared without allocating.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.trim().eq_ignore_ascii_case(b.trim())
    } else {
        key(a) == key(b)
    }
}
