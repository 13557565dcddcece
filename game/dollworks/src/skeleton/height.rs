//! Scales a model's root for the height slider of its character's `BodyShape`.
//!
//! The factor is recorded in a property of the root, so that a saved or copied character is not
//! scaled twice.

use crate::math::Vec3;
use fyrox::scene::{
    base::{Property, PropertyValue},
    node::Node,
};

/// The name of the node property that records the factor.
const PROPERTY_NAME: &str = "dollworks:height";

/// Returns the factor by which a body shape's height has scaled a model's root, or 1 if none has.
pub fn height_factor(root: &Node) -> f32 {
    let property = root
        .properties
        .iter()
        .find(|property| property.name == PROPERTY_NAME);
    match property.map(|property| &property.value) {
        Some(&PropertyValue::F32(factor)) if factor > 0.0 => factor,
        _ => 1.0,
    }
}

/// Replaces the height factor of a model's root, and scales the root about the model's feet.
///
/// `feet` gives their position in the model's space. It is only called if the factor changes.
pub(crate) fn set_height_factor(root: &mut Node, factor: f32, feet: impl FnOnce() -> Vec3) {
    let ratio = factor / height_factor(root);
    if ratio == 1.0 {
        return;
    }

    root.properties
        .retain(|property| property.name != PROPERTY_NAME);
    if factor != 1.0 {
        root.properties.push(Property {
            name: PROPERTY_NAME.into(),
            value: PropertyValue::F32(factor),
        });
    }

    // Scaling moves feet that are not at the model's origin. The shift moves them back.
    let transform = root.local_transform_mut();
    let shift = transform.matrix().transform_vector(&feet()) * (1.0 - ratio);
    let scale = **transform.scale() * ratio;
    transform.set_scale(scale).offset(shift);
}
