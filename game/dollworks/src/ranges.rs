//! Checks settings against the ranges that their fields declare for the Inspector. Only the
//! Inspector enforces those ranges, so a file or a game's code can set any value.

use fyrox::core::{reflect::Reflect, variable::InheritableVariable};
use std::any::Any;

/// A number that is outside the range of its field.
pub(crate) struct RangeFault {
    /// The field's name, as the Inspector shows it.
    pub name: String,
    /// The field's value.
    pub value: f32,
    /// The smallest value allowed.
    pub min: f64,
    /// The largest value allowed. It is infinite if the field declares none.
    pub max: f64,
}

/// Lists the fields of a script whose numbers are outside their ranges, or are NaN. Only fields
/// that declare a minimum are checked.
pub(crate) fn faults(script: &dyn Reflect) -> Vec<RangeFault> {
    let mut faults = Vec::new();
    script.fields_ref(&mut |fields| {
        for field in fields {
            let Some(min) = field.min_value else { continue };
            let max = field.max_value.unwrap_or(f64::INFINITY);
            if let Some(value) = as_number(field.value.field_value_as_any_ref())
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

/// The value of an inheritable `u32` or `f32` field. `None` for a field of any other type.
fn as_number(value: &dyn Any) -> Option<f32> {
    if let Some(integer) = value.downcast_ref::<InheritableVariable<u32>>() {
        return Some(**integer as f32);
    }
    let float = value.downcast_ref::<InheritableVariable<f32>>()?;
    Some(**float)
}
