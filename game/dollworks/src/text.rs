//! Turns the bytes of a file into text.

use std::borrow::Cow;

/// Reads UTF-8, or the encoding that a byte order mark names. `None` if the bytes are not text.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (!has_errors).then_some(text)
}
