//! What a VRM file adds to glTF: its facing, its humanoid bones, its toon materials and its springs.

use super::{
    appearance::{Alpha, Appearance},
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

/// A bone's property: its name in the VRM standard, such as `leftUpperArm`.
const BONE: &str = "vrm:bone";
/// The root's property: the file's spring data as JSON, with the names of nodes in place of their numbers.
const SPRINGS: &str = "vrm:springs";

/// What the file says that this bone is.
pub(crate) fn declared_bone(node: &Node) -> Option<&str> {
    property(node, BONE)
}

/// As JSON. Only the root of a model has them.
pub(crate) fn declared_springs(node: &Node) -> Option<&str> {
    property(node, SPRINGS)
}

fn property<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    match &node
        .properties
        .iter()
        .find(|property| property.name == name)?
        .value
    {
        PropertyValue::String(text) => Some(text),
        _ => None,
    }
}

/// Call it once the materials are read.
pub(super) fn translate(document: &mut Document) {
    let json = &document.json;
    for (place, appearance) in document.materials.iter_mut().enumerate() {
        let old = &json["extensions"]["VRM"]["materialProperties"][place];
        if old["shader"] == "VRM/MToon" {
            read_old_toon(json, old, appearance);
        } else if json["materials"][place]["extensions"]
            .get("VRMC_materials_mtoon")
            .is_none()
        {
            continue;
        }
        (appearance.unlit, appearance.metallic, appearance.roughness) = (false, 0.0, 1.0);
        appearance
            .left_out
            .push("MToon is drawn as a matt material, with no outline, rim light or toon shade");
    }
    if json["extensions"].get("VRM").is_some() {
        mend_old_meshes(&mut document.json);
        // Version 0 faces -Z.
        let turn = json!({ "name": "VRM", "rotation": [0, 1, 0, 0], "children": document.roots });
        document.roots = vec![document.push("nodes", turn)];
    }
}

/// Version 0 keeps the true values under Unity's names. The glTF material is only a stand-in.
fn read_old_toon(json: &Value, toon: &Value, appearance: &mut Appearance) {
    let (floats, vectors) = (&toon["floatProperties"], &toon["vectorProperties"]);
    if let Some(colour) = vectors.get("_Color") {
        (appearance.colour, appearance.opacity) = (
            vector(colour, 1.0).map(texels::linear),
            number(&colour[3], 1.0),
        );
    }
    if let Some(emission) = vectors.get("_EmissionColor") {
        appearance.emission = vector(emission, 0.0);
    }
    appearance.alpha = match floats["_BlendMode"].as_f64() {
        None => appearance.alpha,
        Some(0.0) => Alpha::Opaque,
        Some(1.0) => Alpha::Mask {
            cutoff: number(&floats["_Cutoff"], 0.5),
        },
        Some(_) => Alpha::Blend,
    };
    appearance.two_sided = floats["_CullMode"]
        .as_f64()
        .map_or(appearance.two_sided, |mode| mode == 0.0);
    for (binding, name) in [
        (shader::BASE, "_MainTex"),
        (shader::NORMAL, "_BumpMap"),
        (shader::EMISSION, "_EmissionMap"),
    ] {
        if appearance.texture(binding).is_none() {
            let used = json!({ "index": toon["textureProperties"][name] });
            appearance
                .textures
                .extend(gltf_material::texture(json, binding, &used));
        }
    }
}

/// The first exporter wrote -1 for a list that is not there, and the names of blend shapes on each primitive.
fn mend_old_meshes(json: &mut Value) {
    for mesh in objects_mut(json, "meshes") {
        let names = mesh.pointer("/primitives/0/extras/targetNames").cloned();
        if let (Some(names), None) = (names, mesh.pointer("/extras/targetNames")) {
            mesh["extras"] = json!({ "targetNames": names });
        }
        for primitive in objects_mut(mesh, "primitives") {
            let keep_present = |lists: &mut Value| {
                lists
                    .as_object_mut()
                    .into_iter()
                    .for_each(|lists| lists.retain(|_, list| *list != -1))
            };
            objects_mut(primitive, "targets").for_each(keep_present);
            primitive
                .get_mut("attributes")
                .into_iter()
                .for_each(keep_present);
        }
    }
}

/// Puts the humanoid bones and the springs into the properties of the finished nodes.
pub(super) fn annotate(json: &Value, nodes: &[Handle<Node>], graph: &mut Graph) {
    let (old, new) = (&json["extensions"]["VRM"], &json["extensions"]["VRMC_vrm"]);
    let node = |number: &Value| {
        nodes
            .get(index(number)?)
            .copied()
            .filter(|node| node.is_some())
    };
    let old_bones = list(&old["humanoid"], "humanBones").iter();
    let old_bones = old_bones.filter_map(|bone| Some((bone["bone"].as_str()?, &bone["node"])));
    let new_bones = new["humanoid"]["humanBones"]
        .as_object()
        .into_iter()
        .flatten();
    let bones = old_bones.chain(new_bones.map(|(name, bone)| (name.as_str(), &bone["node"])));
    let mut notes: Vec<_> = bones
        .filter_map(|(name, number)| Some((node(number)?, BONE, name.to_owned())))
        .collect();

    let springs = [
        ("VRMC_springBone", &json["extensions"]),
        ("secondaryAnimation", old),
    ];
    if let Some((name, springs)) = springs
        .into_iter()
        .find_map(|(name, owner)| Some((name, owner.get(name)?)))
    {
        let mut springs = json!({ name: springs });
        name_nodes(&mut springs, false, &|number| {
            node(number).map(|node| graph[node].name()).into()
        });
        notes.push((graph.get_root(), SPRINGS, springs.to_string()));
    }
    for (node, name, text) in notes {
        graph[node].properties.push(Property {
            name: name.into(),
            value: PropertyValue::String(text),
        });
    }
}

fn name_nodes(value: &mut Value, holds_nodes: bool, name: &dyn Fn(&Value) -> Value) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                name_nodes(
                    field,
                    ["node", "center", "bones"].contains(&key.as_str()),
                    name,
                );
            }
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| name_nodes(item, holds_nodes, name)),
        _ if holds_nodes => *value = name(value),
        _ => {}
    }
}
