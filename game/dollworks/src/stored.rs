//! Puts values that have a serde form into a saved scene.

use fyrox::core::visitor::{error::VisitError, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

/// Saves or loads `value` as one field of JSON text, so that it needs no second stored form.
pub(crate) fn visit_as_json<T: Serialize + DeserializeOwned>(
    value: &mut T,
    name: &str,
    visitor: &mut Visitor,
) -> VisitResult {
    let as_visit_error = |error: serde_json::Error| VisitError::User(error.to_string());
    let mut text = serde_json::to_string(value).map_err(as_visit_error)?;
    text.visit(name, visitor)?;
    if visitor.is_reading() {
        *value = serde_json::from_str(&text).map_err(as_visit_error)?;
    }
    Ok(())
}
