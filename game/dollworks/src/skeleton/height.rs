//! Scales a model's root for the height slider of its character's `BodyShape`, and raises it by the
//! soles of its shoes.
//!
//! Both are recorded in properties of the root, so that they are not applied twice to a saved or
//! copied character.

use crate::math::Vec3;
use fyrox::scene::{
    base::{Property, PropertyValue},
    node::Node,
};

/// The names of the node properties that record the factor and the lift.
const FACTOR_PROPERTY: &str = "dollworks:height";
const LIFT_PROPERTY: &str = "dollworks:lift";

/// Returns the factor by which a body shape's height has scaled a model's root, or 1 if none has.
pub fn height_factor(root: &Node) -> f32 {
    (read(root, FACTOR_PROPERTY).filter(|&factor| factor > 0.0)).unwrap_or(1.0)
}

/// Returns how far its soles have raised a model's root, in the units of the model.
pub(crate) fn lift(root: &Node) -> f32 {
    read(root, LIFT_PROPERTY).unwrap_or(0.0)
}

/// Returns how far its soles have moved a model's root, in the space of its parent.
pub fn lift_offset(root: &Node) -> Vec3 {
    Vec3::y() * lift(root) * root.local_transform().scale().abs().mean()
}

/// Replaces the lift of a model's root, which is in the units of the model.
pub(crate) fn set_lift(root: &mut Node, new_lift: f32) {
    if new_lift == lift(root) {
        return;
    }
    let old_offset = lift_offset(root);
    write(
        root,
        LIFT_PROPERTY,
        Some(new_lift).filter(|&lift| lift != 0.0),
    );
    let shift = lift_offset(root) - old_offset;
    root.local_transform_mut().offset(shift);
}

/// Replaces the height factor of a model's root, and scales the root about the model's feet.
///
/// `feet` gives their position in the model's space. It is only called if the factor changes.
pub(crate) fn set_height_factor(root: &mut Node, factor: f32, feet: impl FnOnce() -> Vec3) {
    let ratio = factor / height_factor(root);
    if ratio == 1.0 {
        return;
    }

    write(
        root,
        FACTOR_PROPERTY,
        Some(factor).filter(|&factor| factor != 1.0),
    );
    // The lift is in the model's units, so it grows with the model.
    let lift_shift = lift_offset(root) * (ratio - 1.0);

    // Scaling moves feet that are not at the model's origin. The shift moves them back.
    let transform = root.local_transform_mut();
    let shift = transform.matrix().transform_vector(&feet()) * (1.0 - ratio);
    let scale = **transform.scale() * ratio;
    transform.set_scale(scale).offset(shift + lift_shift);
}

fn read(root: &Node, name: &str) -> Option<f32> {
    let property = root
        .properties
        .iter()
        .find(|property| property.name == name)?;
    match property.value {
        PropertyValue::F32(number) => Some(number),
        _ => None,
    }
}

/// Sets a property, or removes it if there is no value.
fn write(root: &mut Node, name: &str, value: Option<f32>) {
    root.properties.retain(|property| property.name != name);
    root.properties.extend(value.map(|number| Property {
        name: name.into(),
        value: PropertyValue::F32(number),
    }));
}
