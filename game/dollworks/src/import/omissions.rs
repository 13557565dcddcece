//! Rewrites the ways in which exporters say that something is absent or empty, and that the glTF
//! specification does not allow. Early versions of UniVRM wrote all of them.

use super::document::{index, list, objects_mut, take, take_list};
use serde_json::Value;

/// The top-level lists in which every whole number is an index, a count or a size. So -1 can only
/// mean that the field is absent.
const LISTS_OF_INDICES: [&str; 7] = [
    "accessors",
    "bufferViews",
    "images",
    "meshes",
    "nodes",
    "skins",
    "textures",
];

/// Removes empty primitives, and each field that only says that it has no value.
pub(super) fn remove(json: &mut Value) {
    remove_empty_parts(json);
    for name in LISTS_OF_INDICES {
        for entry in objects_mut(json, name) {
            remove_absent_fields(entry);
        }
    }

    for view in objects_mut(json, "bufferViews") {
        // It is only a hint for the graphics card, and may be 0.
        take(view, "target");
        if view["byteStride"] == 0 {
            take(view, "byteStride");
        }
    }
    for accessor in objects_mut(json, "accessors") {
        if index(&accessor["sparse"]["count"]).is_none_or(|count| count == 0) {
            take(accessor, "sparse");
        }
        // The parser refuses an empty accessor even if nothing uses it. This makes it one zero.
        if accessor["count"] == 0 {
            accessor["count"] = 1.into();
            take(accessor, "bufferView");
        }
    }
}

/// Removes each primitive with no vertices, and each channel with no keys. For its indices, UniVRM
/// writes -1 to mean that a primitive has no triangles.
fn remove_empty_parts(json: &mut Value) {
    let counts: Vec<Option<usize>> = list(json, "accessors")
        .iter()
        .map(|accessor| index(&accessor["count"]))
        .collect();
    let is_empty = |accessor: &Value| {
        *accessor == -1
            || index(accessor).is_some_and(|accessor| counts.get(accessor) == Some(&Some(0)))
    };

    for mesh in objects_mut(json, "meshes") {
        let mut primitives = take_list(mesh, "primitives");
        primitives.retain(|primitive| {
            !is_empty(&primitive["indices"]) && !is_empty(&primitive["attributes"]["POSITION"])
        });
        mesh["primitives"] = primitives.into();
    }
    for clip in objects_mut(json, "animations") {
        let mut channels = take_list(clip, "channels");
        channels.retain(|channel| {
            index(&channel["sampler"])
                .is_none_or(|sampler| !is_empty(&clip["samplers"][sampler]["input"]))
        });
        clip["channels"] = channels.into();
    }
}

/// Removes the fields that are -1 or null, at any depth. Extensions have rules of their own.
fn remove_absent_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| *field != -1 && !field.is_null());
            for (name, field) in fields {
                if name != "extensions" {
                    remove_absent_fields(field);
                }
            }
        }
        Value::Array(items) => {
            for item in items {
                remove_absent_fields(item);
            }
        }
        _ => {}
    }
}
