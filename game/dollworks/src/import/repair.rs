//! Rewrites a document's structure into a shape that the engine imports correctly.

use super::{
    document::{Document, index, list, objects_mut, take, take_list},
    limits::LARGEST,
};
use fyrox::core::ImmutableString;
use serde_json::{Value, json};
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

/// Saved scenes find a model's nodes by name, so each needs its own. Left to itself, the engine
/// renames both of two namesakes, and a mesh called `Head` would cost the bone its name. Here bones
/// choose first, and the rest get ` #2`, ` #3`, which the bone search ignores.
pub(super) fn names(document: &mut Document, path: &Path) {
    let skins = list(&document.json, "skins").iter();
    let joints: HashSet<_> = skins.flat_map(|skin| list(skin, "joints")).filter_map(index).collect();
    let root = path.file_name().unwrap_or_default().to_string_lossy();
    let mut taken = HashSet::from([root.into_owned(), "AnimationPlayer".into(), String::new()]);
    let mut counts = HashMap::new();

    let mut nodes: Vec<_> = objects_mut(&mut document.json, "nodes").enumerate().collect();
    nodes.sort_by_key(|(number, node)| (!joints.contains(number), node.get("mesh").is_some()));
    for (number, node) in nodes {
        let wanted = node["name"].as_str().unwrap_or_default().to_owned();
        let mut name = if wanted.is_empty() { format!("#{number}") } else { wanted.clone() };
        // The engine stores names by a weak hash, and turns `Feather92` into `Feather19` if it has that.
        while ImmutableString::new(&name).as_str() != name || !taken.insert(name.clone()) {
            let count = counts.entry(wanted.clone()).or_insert(1);
            *count += 1;
            name = format!("{wanted} #{count}");
        }
        node["name"] = name.into();
    }
}

/// The engine assumes that the k-th node with a mesh uses mesh k, and drops a primitive that has no
/// material.
pub(super) fn meshes(document: &mut Document) {
    let plain =
        json!({ "name": "Default", "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.8 } });
    let plain = document.push("materials", plain);
    let meshes = take_list(&mut document.json, "meshes");
    let mut in_node_order = Vec::new();
    for node in objects_mut(&mut document.json, "nodes") {
        let Some(number) = node.get("mesh") else {
            continue;
        };
        let mesh = index(number).and_then(|number| meshes.get(number));
        let Some(mut mesh) = mesh.filter(|mesh| mesh.is_object()).cloned() else {
            // An index that the parser is sure to refuse.
            node["mesh"] = u32::MAX.into();
            continue;
        };
        let mut primitives = take_list(&mut mesh, "primitives");
        // Modes below 4 are points and lines, which the engine does not draw.
        primitives.retain(|primitive| index(&primitive["mode"]).is_none_or(|mode| mode >= 4));
        mesh["primitives"] = primitives.into();
        for primitive in objects_mut(&mut mesh, "primitives") {
            if primitive["material"].is_null() {
                primitive["material"] = plain.into();
            }
        }
        if !list(&mesh, "primitives").iter().any(|p| p["attributes"].get("WEIGHTS_0").is_some()) {
            take(node, "skin");
        }
        if let weights @ Value::Array(_) = take(node, "weights") {
            mesh["weights"] = weights;
        }
        // The engine warns about any other extras.
        let names = take_list(&mut take(&mut mesh, "extras"), "targetNames");
        if !names.is_empty() {
            mesh["extras"] = json!({ "targetNames": names });
        }
        node["mesh"] = in_node_order.len().into();
        in_node_order.push(mesh);
    }
    document.json["meshes"] = in_node_order.into();

    // The parser insists on the bounds of positions. Nothing reads them, and some files omit them.
    for accessor in objects_mut(&mut document.json, "accessors") {
        if accessor["type"] == "VEC3" {
            accessor["min"] = json!([0, 0, 0]);
            accessor["max"] = json!([0, 0, 0]);
        }
    }
}

/// A base colour is linear in the file, but the engine lights it as sRGB, which is far too dark.
pub(super) fn materials(document: &mut Document) {
    for material in objects_mut(&mut document.json, "materials") {
        clamp(material);
        if material["pbrMetallicRoughness"].is_null() {
            material["pbrMetallicRoughness"] = json!({});
        }
        let colour = material.pointer_mut("/pbrMetallicRoughness/baseColorFactor");
        for channel in colour.and_then(Value::as_array_mut).into_iter().flatten().take(3) {
            *channel = channel.as_f64().unwrap_or(1.0).max(0.0).powf(1.0 / 2.2).into();
        }
    }
}

/// Exporters write the largest float for a factor with no end.
fn clamp(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(clamp),
        Value::Object(fields) => fields.values_mut().for_each(clamp),
        _ => {
            if let Some(number) = value.as_f64().filter(|number| number.abs() > LARGEST.into()) {
                *value = (LARGEST.copysign(number as f32)).into();
            }
        }
    }
}
