//! Brings text into one Unicode form.

use icu_normalizer::ComposingNormalizerBorrowed;
use std::borrow::Cow;

/// The text in Unicode's composed form (NFC), so that names which look alike compare equal.
///
/// macOS may write `é` in a file's name as two characters, and a keyboard types it as one.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        ComposingNormalizerBorrowed::new_nfc().normalize(text)
    }
}
