//! Rewrites a document into a shape that the `gltf` crate's parser takes, and that saved scenes can
//! refer to.
//!
//! `list` and `objects_mut` read the array in a JSON field, and `index` reads a whole number.
//! `take` and `take_list` remove a field.

use super::{
    appearance::Appearance,
    document::{Document, index, list, number, objects_mut, take, take_list},
    warnings::Warnings,
};
use crate::math::{self, Mat4};
use dollworks_core::animation::LocalPose;
use fyrox::core::ImmutableString;
use gltf::json::accessor::UNSIGNED_BYTE;
use serde_json::{Value, json};
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

/// Prefixes of the vertex attributes that the importer reads.
const READ_ATTRIBUTES: [&str; 7] = [
    "POSITION",
    "NORMAL",
    "TANGENT",
    "TEXCOORD_",
    "COLOR_0",
    "JOINTS_",
    "WEIGHTS_",
];

/// glTF's primitive modes below this are points and lines.
const FIRST_TRIANGLE_MODE: usize = 4;

/// The properties of a node that a clip can animate.
const ANIMATED_PATHS: [&str; 4] = ["translation", "rotation", "scale", "weights"];

/// Gives each node a unique name, because saved scenes find a model's nodes by name.
///
/// Bones choose first, so that a mesh called `Head` does not cost the bone its name. Duplicates get
/// ` #2`, ` #3` and so on, which the bone search ignores.
pub(super) fn names(document: &mut Document, path: &Path) {
    let skins = list(&document.json, "skins").iter();
    let joints: HashSet<_> = skins
        .flat_map(|skin| list(skin, "joints"))
        .filter_map(index)
        .collect();
    let root_name = path.file_name().unwrap_or_default().to_string_lossy();
    // The importer adds a root and an animation player with these names, and no name may be empty.
    let mut taken = HashSet::from([
        root_name.into_owned(),
        "AnimationPlayer".into(),
        String::new(),
    ]);
    let mut counts = HashMap::new();

    let mut nodes: Vec<_> = objects_mut(&mut document.json, "nodes")
        .enumerate()
        .collect();
    // `false` sorts first: bones come before other nodes, and in each group meshes come last.
    nodes.sort_by_key(|(node_index, node)| {
        (!joints.contains(node_index), node.get("mesh").is_some())
    });
    for (node_index, node) in nodes {
        let wanted = node["name"].as_str().unwrap_or_default().to_owned();
        let mut name = if wanted.is_empty() {
            format!("#{node_index}")
        } else {
            wanted.clone()
        };
        // The engine interns names by a weak hash, and turns `Feather92` into `Feather19` if it
        // already has that. So a name must also survive interning.
        while ImmutableString::new(&name).as_str() != name || taken.contains(&name) {
            let count = counts.entry(wanted.clone()).or_insert(1);
            *count += 1;
            name = format!("{wanted} #{count}");
        }
        taken.insert(name.clone());
        node["name"] = name.into();
    }
}

/// Repairs each mesh's primitives, and removes cameras and the skins of meshes with no weights.
pub(super) fn meshes(document: &mut Document, warnings: &mut Warnings) {
    let default_material = document.materials.len();
    document.materials.push(Appearance::default());
    // The parser checks material indices, so the JSON needs a placeholder for each material. The
    // real ones have been read into `document.materials`.
    document.json["materials"] = vec![json!({}); default_material + 1].into();

    let mut mesh_has_weights = Vec::new();
    for mesh in objects_mut(&mut document.json, "meshes") {
        repair_primitives(mesh, default_material, warnings);
        let has_weights = list(mesh, "primitives")
            .iter()
            .any(|primitive| primitive["attributes"].get("WEIGHTS_0").is_some());
        mesh_has_weights.push(has_weights);
    }

    take(&mut document.json, "cameras");
    for node in objects_mut(&mut document.json, "nodes") {
        take(node, "camera");
        let has_weights = index(&node["mesh"]).and_then(|mesh| mesh_has_weights.get(mesh));
        if has_weights != Some(&true) {
            take(node, "skin");
        }
    }
}

/// Leaves only primitives with triangles, each with a material and with no unread attribute.
fn repair_primitives(mesh: &mut Value, default_material: usize, warnings: &mut Warnings) {
    let mut primitives = take_list(mesh, "primitives");
    let original_count = primitives.len();
    primitives.retain(|primitive| {
        let has_triangles =
            index(&primitive["mode"]).is_none_or(|mode| mode >= FIRST_TRIANGLE_MODE);
        has_triangles && primitive["attributes"].get("POSITION").is_some()
    });
    if primitives.len() < original_count {
        warnings.add("loose points and lines are left out, and so is a mesh with no positions.");
    }
    mesh["primitives"] = primitives.into();

    for primitive in objects_mut(mesh, "primitives") {
        if primitive["material"].is_null() {
            primitive["material"] = default_material.into();
        }
        if let Some(attributes) = primitive["attributes"].as_object_mut() {
            attributes.retain(|name, _| {
                READ_ATTRIBUTES
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
            });
        }
    }
}

/// Fills in what the parser demands of an accessor and a usable file can lack.
pub(super) fn accessors(document: &mut Document) {
    // Enough zeros for the largest kind of element, a 4x4 matrix.
    let zeros = document.push_view([0; size_of::<[f32; 16]>()]);
    for accessor in objects_mut(&mut document.json, "accessors") {
        // The parser insists on bounds for positions. Nothing reads them, and some files omit them.
        if accessor["type"] == "VEC3" {
            accessor["min"] = json!([0, 0, 0]);
            accessor["max"] = json!([0, 0, 0]);
        }
        // An accessor with no view is all zeros. The parser takes that only from a sparse one.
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
                && ANIMATED_PATHS.iter().any(|path| target["path"] == *path)
        });
        if channels.len() < count {
            warnings.add(
                "a clip changes a material, a light or the like. That part of it is not played.",
            );
        }
        clip["channels"] = channels.into();
    }
}

/// Replaces each node's matrix that has a scale of zero, by which some tools hide a node, with a
/// translation, a rotation and a scale. The parser would divide by that zero.
pub(super) fn zero_matrices(document: &mut Document) {
    for node in objects_mut(&mut document.json, "nodes") {
        let numbers = list(node, "matrix");
        if numbers.len() != 16 {
            continue;
        }
        let matrix = Mat4::from_iterator(numbers.iter().map(|element| number(element, f32::NAN)));
        if math::linear(&matrix).determinant() == 0.0 {
            let pose = LocalPose::from_matrix(&matrix);
            take(node, "matrix");
            node["translation"] = pose.position.as_slice().into();
            node["rotation"] = pose.rotation.coords.as_slice().into();
            node["scale"] = pose.scale.as_slice().into();
        }
    }
}
