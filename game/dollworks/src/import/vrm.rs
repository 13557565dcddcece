//! What a VRM file adds to glTF: its facing, humanoid bones, toon materials and springs.
//!
//! MToon is VRM's toon shader. Springs are the bones that swing, such as hair. Version 0 of the
//! format is the extension `VRM`, and version 1 is those named `VRMC_*`.
//!
//! `number` and `vector` read a JSON value. Their last argument stands in for a missing number.

use super::{
    appearance::{AlphaMode, Appearance},
    document::{Document, index, list, number, objects_mut, vector},
    gltf_material,
};
use crate::material::{shader, texels};
use fyrox::{
    core::pool::Handle,
    scene::{
        base::{Property, PropertyValue},
        graph::Graph,
        node::Node,
    },
};
use serde_json::{Value, json};

/// The name of a bone's property that holds its name in the VRM standard, such as `leftUpperArm`.
const BONE: &str = "vrm:bone";
/// The name of the root's property that holds the file's spring data as JSON, with the names of
/// nodes in place of their indices.
const SPRINGS: &str = "vrm:springs";

/// The humanoid bone that a VRM file says this node is.
pub(crate) fn declared_bone(node: &Node) -> Option<&str> {
    text_property(node, BONE)
}

/// A VRM file's spring data, as JSON. Only the root of a model has it.
pub(crate) fn declared_springs(node: &Node) -> Option<&str> {
    text_property(node, SPRINGS)
}

fn text_property<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    let property = node
        .properties
        .iter()
        .find(|property| property.name == name)?;
    match &property.value {
        PropertyValue::String(text) => Some(text),
        _ => None,
    }
}

/// Makes toon materials matt, and repairs and rotates a version 0 model. Call it once the
/// document's materials and roots are read.
pub(super) fn translate(document: &mut Document) {
    let json = &document.json;
    for (material_index, appearance) in document.materials.iter_mut().enumerate() {
        let vrm0_material = &json["extensions"]["VRM"]["materialProperties"][material_index];
        let is_vrm0_toon = vrm0_material["shader"] == "VRM/MToon";
        let extensions = &json["materials"][material_index]["extensions"];
        let is_vrm1_toon = extensions.get("VRMC_materials_mtoon").is_some();
        if !is_vrm0_toon && !is_vrm1_toon {
            continue;
        }

        if is_vrm0_toon {
            read_vrm0_toon(json, vrm0_material, appearance);
        }
        appearance.unlit = false;
        appearance.metallic = 0.0;
        appearance.roughness = 1.0;
        appearance
            .undrawn_feature_warnings
            .push("MToon is drawn as a matt material, with no outline, rim light or toon shade");
    }

    if json["extensions"].get("VRM").is_some() {
        repair_vrm0_meshes(&mut document.json);
        // A version 0 model faces -Z, so a new root rotates it by 180 degrees about Y.
        let half_turn =
            json!({ "name": "VRM", "rotation": [0, 1, 0, 0], "children": document.roots });
        document.roots = vec![document.push("nodes", half_turn)];
    }
}

/// Reads a version 0 toon material, which keeps its true values under Unity's names. Its glTF
/// material is only a stand-in.
fn read_vrm0_toon(json: &Value, toon: &Value, appearance: &mut Appearance) {
    let floats = &toon["floatProperties"];
    let vectors = &toon["vectorProperties"];
    if let Some(colour) = vectors.get("_Color") {
        appearance.colour = vector(colour, 1.0).map(texels::linear);
        appearance.opacity = number(&colour[3], 1.0);
    }
    if let Some(emission) = vectors.get("_EmissionColor") {
        appearance.emission = vector(emission, 0.0);
    }

    // MToon's blend modes are 0 for opaque, 1 for cut-out, and higher for transparent.
    appearance.alpha = match floats["_BlendMode"].as_f64() {
        None => appearance.alpha,
        Some(0.0) => AlphaMode::Opaque,
        Some(1.0) => AlphaMode::Mask {
            cutoff: number(&floats["_Cutoff"], 0.5),
        },
        Some(_) => AlphaMode::Blend,
    };
    if let Some(cull_mode) = floats["_CullMode"].as_f64() {
        // Cull mode 0 is off.
        appearance.two_sided = cull_mode == 0.0;
    }

    for (binding, name) in [
        (shader::BASE, "_MainTex"),
        (shader::NORMAL, "_BumpMap"),
        (shader::EMISSION, "_EmissionMap"),
    ] {
        if appearance.texture(binding).is_none() {
            let texture_info = json!({ "index": toon["textureProperties"][name] });
            if let Some(texture) = gltf_material::texture(json, binding, &texture_info) {
                appearance.textures.push(texture);
            }
        }
    }
}

/// Undoes two habits of the first VRM exporter: it wrote -1 for an accessor that is not there, and
/// put the names of blend shapes on each primitive.
fn repair_vrm0_meshes(json: &mut Value) {
    for mesh in objects_mut(json, "meshes") {
        let names = mesh.pointer("/primitives/0/extras/targetNames").cloned();
        if let Some(names) = names
            && mesh.pointer("/extras/targetNames").is_none()
        {
            mesh["extras"] = json!({ "targetNames": names });
        }
        for primitive in objects_mut(mesh, "primitives") {
            for target in objects_mut(primitive, "targets") {
                remove_absent_accessors(target);
            }
            if let Some(attributes) = primitive.get_mut("attributes") {
                remove_absent_accessors(attributes);
            }
        }
    }
}

/// Removes the attributes whose accessor index is -1.
fn remove_absent_accessors(attributes: &mut Value) {
    if let Some(attributes) = attributes.as_object_mut() {
        attributes.retain(|_, accessor| *accessor != -1);
    }
}

/// Puts the humanoid bones and the springs into the properties of the finished nodes.
pub(super) fn annotate(json: &Value, nodes: &[Handle<Node>], graph: &mut Graph) {
    for (bone_name, node_index) in humanoid_bones(json) {
        if let Some(node) = imported_node(nodes, node_index) {
            add_text_property(&mut graph[node], BONE, bone_name.to_owned());
        }
    }

    if let Some(mut springs) = spring_data(json) {
        let holds_nodes = false;
        replace_node_indices(&mut springs, holds_nodes, &|node_index| {
            imported_node(nodes, node_index)
                .map(|node| graph[node].name())
                .into()
        });
        let root = graph.get_root();
        add_text_property(&mut graph[root], SPRINGS, springs.to_string());
    }
}

/// The standard name and the node index of each humanoid bone, in either version of VRM.
fn humanoid_bones(json: &Value) -> Vec<(&str, &Value)> {
    let mut bones = Vec::new();
    for bone in list(&json["extensions"]["VRM"]["humanoid"], "humanBones") {
        if let Some(name) = bone["bone"].as_str() {
            bones.push((name, &bone["node"]));
        }
    }
    let vrm1_bones = &json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"];
    if let Some(vrm1_bones) = vrm1_bones.as_object() {
        for (name, bone) in vrm1_bones {
            bones.push((name.as_str(), &bone["node"]));
        }
    }
    bones
}

/// A copy of the file's spring data, under the key that tells its version of VRM.
fn spring_data(json: &Value) -> Option<Value> {
    if let Some(springs) = json["extensions"].get("VRMC_springBone") {
        return Some(json!({ "VRMC_springBone": springs }));
    }
    let springs = json["extensions"]["VRM"].get("secondaryAnimation")?;
    Some(json!({ "secondaryAnimation": springs }))
}

/// The handle of the document's node with this index, if it was imported.
fn imported_node(nodes: &[Handle<Node>], node_index: &Value) -> Option<Handle<Node>> {
    nodes
        .get(index(node_index)?)
        .copied()
        .filter(|node| node.is_some())
}

fn add_text_property(node: &mut Node, name: &str, text: String) {
    node.properties.push(Property {
        name: name.into(),
        value: PropertyValue::String(text),
    });
}

/// Replaces each node index in spring data with `name_of` it. `holds_nodes` says whether `value` is
/// under a key whose values are node indices.
fn replace_node_indices(value: &mut Value, holds_nodes: bool, name_of: &dyn Fn(&Value) -> Value) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let is_node_key = ["node", "center", "bones"].contains(&key.as_str());
                replace_node_indices(field, is_node_key, name_of);
            }
        }
        Value::Array(items) => {
            for item in items {
                replace_node_indices(item, holds_nodes, name_of);
            }
        }
        _ if holds_nodes => *value = name_of(value),
        _ => {}
    }
}
