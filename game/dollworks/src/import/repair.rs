//! Rewrites a document into a shape that the parser takes, and that saved scenes can refer to.

use super::{
    appearance::Appearance,
    document::{Document, index, list, objects_mut, take, take_list},
    warnings::Warnings,
};
use fyrox::core::ImmutableString;
use gltf::json::accessor::UNSIGNED_BYTE;
use serde_json::{Value, json};
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

/// Saved scenes find a model's nodes by name, so each needs its own. Bones choose first, so that a mesh
/// called `Head` does not cost the bone its name. The rest get ` #2`, ` #3`, which the bone search ignores.
pub(super) fn names(document: &mut Document, path: &Path) {
    let skins = list(&document.json, "skins").iter();
    let joints: HashSet<_> = skins
        .flat_map(|skin| list(skin, "joints"))
        .filter_map(index)
        .collect();
    let root = path.file_name().unwrap_or_default().to_string_lossy();
    let mut taken = HashSet::from([root.into_owned(), "AnimationPlayer".into(), String::new()]);
    let mut counts = HashMap::new();

    let mut nodes: Vec<_> = objects_mut(&mut document.json, "nodes")
        .enumerate()
        .collect();
    nodes.sort_by_key(|(number, node)| (!joints.contains(number), node.get("mesh").is_some()));
    for (number, node) in nodes {
        let wanted = node["name"].as_str().unwrap_or_default().to_owned();
        let mut name = if wanted.is_empty() {
            format!("#{number}")
        } else {
            wanted.clone()
        };
        // The engine stores names by a weak hash, and turns `Feather92` into `Feather19` if it has that.
        while ImmutableString::new(&name).as_str() != name || !taken.insert(name.clone()) {
            let count = counts.entry(wanted.clone()).or_insert(1);
            *count += 1;
            name = format!("{wanted} #{count}");
        }
        node["name"] = name.into();
    }
}

/// Leaves only primitives with triangles, each with a material and with no list that we do not read.
pub(super) fn meshes(document: &mut Document, warnings: &mut Warnings) {
    let plain = document.materials.len();
    document.materials.push(Appearance::default());
    document.json["materials"] = vec![json!({}); plain + 1].into();
    let mut is_weighted = Vec::new();
    for mesh in objects_mut(&mut document.json, "meshes") {
        let mut primitives = take_list(mesh, "primitives");
        // Modes below 4 are points and lines.
        let (count, is_faces) = (primitives.len(), |primitive: &Value| {
            index(&primitive["mode"]).is_none_or(|mode| mode >= 4)
        });
        primitives.retain(|primitive| {
            is_faces(primitive) && primitive["attributes"].get("POSITION").is_some()
        });
        if primitives.len() < count {
            warnings
                .add("loose points and lines are left out, and so is a mesh with no positions.");
        }
        is_weighted.push(
            primitives
                .iter()
                .any(|primitive| primitive["attributes"].get("WEIGHTS_0").is_some()),
        );
        mesh["primitives"] = primitives.into();
        for primitive in objects_mut(mesh, "primitives") {
            if primitive["material"].is_null() {
                primitive["material"] = plain.into();
            }
            let is_read = |name: &str| {
                [
                    "POSITION",
                    "NORMAL",
                    "TANGENT",
                    "TEXCOORD_",
                    "COLOR_0",
                    "JOINTS_",
                    "WEIGHTS_",
                ]
                .iter()
                .any(|start| name.starts_with(start))
            };
            primitive["attributes"]
                .as_object_mut()
                .into_iter()
                .for_each(|lists| lists.retain(|name, _| is_read(name)));
        }
    }
    take(&mut document.json, "cameras");
    for node in objects_mut(&mut document.json, "nodes") {
        take(node, "camera");
        if index(&node["mesh"]).and_then(|mesh| is_weighted.get(mesh)) != Some(&true) {
            take(node, "skin");
        }
    }
}

pub(super) fn accessors(document: &mut Document) {
    let zeros = document.push_view([0; size_of::<[f32; 16]>()]);
    for accessor in objects_mut(&mut document.json, "accessors") {
        // The parser insists on the bounds of positions. Nothing reads them, and some files omit them.
        if accessor["type"] == "VEC3" {
            accessor["min"] = json!([0, 0, 0]);
            accessor["max"] = json!([0, 0, 0]);
        }
        // A list with no view is all zeros. The parser takes that only from a sparse one.
        if accessor.get("bufferView").is_none() && accessor.get("sparse").is_none() {
            let indices = json!({ "bufferView": zeros, "componentType": UNSIGNED_BYTE });
            accessor["sparse"] =
                json!({ "count": 1, "indices": indices, "values": { "bufferView": zeros } });
        }
    }
}

/// Leaves only the channels that move a node or its blend shapes.
pub(super) fn channels(document: &mut Document, warnings: &mut Warnings) {
    for clip in objects_mut(&mut document.json, "animations") {
        let mut channels = take_list(clip, "channels");
        let count = channels.len();
        channels.retain(|channel| {
            let target = &channel["target"];
            target.get("node").is_some()
                && ["translation", "rotation", "scale", "weights"]
                    .iter()
                    .any(|path| target["path"] == *path)
        });
        if channels.len() < count {
            warnings.add(
                "a clip changes a material, a light or the like. That part of it is not played.",
            );
        }
        clip["channels"] = channels.into();
    }
}
