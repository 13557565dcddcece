//! Decodes the text of files, and compares text.

use std::borrow::Cow;

pub(crate) use dollworks_core::text::composed;

/// Reads UTF-8, or the encoding that a byte order mark names. `None` if the bytes are not text.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (!has_errors).then_some(text)
}

/// Whether two strings are equal, for a setting that is compared on every tick. With `==`, two
/// empty strings take some processors over 100 ns.
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(|(a, b)| a == b)
}

/// The same text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}
