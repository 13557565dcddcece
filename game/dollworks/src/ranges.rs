//! Checks settings against the ranges that their fields declare for the Inspector. Those do not bind
//! a file or a game's code.

use fyrox::core::{reflect::Reflect, variable::InheritableVariable};
use std::any::Any;

/// A number that is outside the range of its field.
pub(crate) struct RangeFault {
    /// As the Inspector shows it.
    pub name: String,
    pub value: f32,
    pub min: f64,
    pub max: f64,
}

/// The fields of a script whose numbers are outside their ranges, or are not numbers.
pub(crate) fn faults(script: &dyn Reflect) -> Vec<RangeFault> {
    let mut faults = Vec::new();
    script.fields_ref(&mut |fields| {
        for field in fields {
            let Some(min) = field.min_value else { continue };
            let max = field.max_value.unwrap_or(f64::INFINITY);
            if let Some(value) = number(field.value.field_value_as_any_ref())
                && !(min as f32..=max as f32).contains(&value)
            {
                faults.push(RangeFault {
                    name: field.display_name.into(),
                    value,
                    min,
                    max,
                });
            }
        }
    });
    faults
}

fn number(value: &dyn Any) -> Option<f32> {
    match value.downcast_ref::<InheritableVariable<u32>>() {
        Some(whole) => Some(**whole as f32),
        None => value
            .downcast_ref::<InheritableVariable<f32>>()
            .map(|real| **real),
    }
}
