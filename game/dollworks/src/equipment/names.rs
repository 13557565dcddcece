//! How the names of slots, items, variants and characters compare.

/// Letter case and spaces at the ends do not count.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    a == b || a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}
