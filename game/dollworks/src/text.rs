//! Turns the bytes of a file into text, and text into one Unicode form, and compares it.

use icu_normalizer::ComposingNormalizerBorrowed;
use std::borrow::Cow;

/// Reads UTF-8, or the encoding that a byte order mark names. `None` if the bytes are not text.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (!has_errors).then_some(text)
}

/// NFC. macOS may write `é` in a file's name as two characters, and a keyboard types it as one.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        ComposingNormalizerBorrowed::new_nfc().normalize(text)
    }
}

/// For a setting that is compared on every tick. With `==`, two empty strings take some processors over 100 ns.
pub(crate) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(|(a, b)| a == b)
}
