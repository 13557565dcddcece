//! The factor by which a look's height has scaled a model's root.
//!
//! A property of the root keeps it, so that a saved or copied character is not scaled twice.

use crate::math::Vec3;
use fyrox::scene::{
    base::{Property, PropertyValue},
    node::Node,
};

const NOTE: &str = "dollworks:height";

pub fn height_factor(root: &Node) -> f32 {
    match root
        .properties
        .iter()
        .find(|property| property.name == NOTE)
        .map(|property| &property.value)
    {
        Some(&PropertyValue::F32(factor)) if factor > 0.0 => factor,
        _ => 1.0,
    }
}

/// `feet` stay where they are. They are in the model's space.
pub(crate) fn set_height_factor(root: &mut Node, factor: f32, feet: impl FnOnce() -> Vec3) {
    let ratio = factor / height_factor(root);
    if ratio == 1.0 {
        return;
    }
    root.properties.retain(|property| property.name != NOTE);
    root.properties.extend((factor != 1.0).then(|| Property {
        name: NOTE.into(),
        value: PropertyValue::F32(factor),
    }));
    let transform = root.local_transform_mut();
    let shift = transform.matrix().transform_vector(&feet()) * (1.0 - ratio);
    let scale = **transform.scale() * ratio;
    transform.set_scale(scale).offset(shift);
}
