//! Reads fields of a model's JSON, which may be missing or of the wrong type.

use crate::math::Vec3;
use serde_json::Value;

/// The largest magnitude that is accepted. Larger numbers overflow when they are multiplied.
pub const LARGEST: f32 = 1e9;

/// The array in a field of `owner`. It is empty if the field is missing or is not an array.
pub fn list<'a>(owner: &'a Value, name: &str) -> &'a [Value] {
    owner[name].as_array().map_or(&[], Vec::as_slice)
}

/// Reads a whole number that is not negative.
pub fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Reads a number, clamped to [`LARGEST`]: exporters write the largest float to mean "no limit".
pub fn number(value: &Value, default: f32) -> f32 {
    value
        .as_f64()
        .map_or(default, |number| (number as f32).clamp(-LARGEST, LARGEST))
}

/// Reads the first three numbers of an array, with `default` for each that is missing.
pub fn vector(value: &Value, default: f32) -> Vec3 {
    Vec3::from_fn(|i, _| number(&value[i], default))
}
