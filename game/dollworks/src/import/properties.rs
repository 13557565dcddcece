//! Keeps facts from a model's file on its nodes, as text properties. Each instance inherits them.

use fyrox::scene::{
    base::{Property, PropertyValue},
    node::Node,
};

/// The text of the node's property with this name.
pub(super) fn text<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    let property = node
        .properties
        .iter()
        .find(|property| property.name == name)?;
    match &property.value {
        PropertyValue::String(text) => Some(text),
        _ => None,
    }
}

/// Gives the node a text property.
pub(super) fn add_text(node: &mut Node, name: &str, text: impl Into<String>) {
    node.properties.push(Property {
        name: name.into(),
        value: PropertyValue::String(text.into()),
    });
}
