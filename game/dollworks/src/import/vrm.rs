//! What a VRM file adds to glTF: its facing, humanoid bones, constraints, springs, expressions and terms of use.
//!
//! Springs are the bones that swing, such as hair. Version 0 of the format is the extension `VRM`,
//! and version 1 is those named `VRMC_*`. A `.vrma` file has a clip, and names its bones as those do.

use super::{
    document::{Document, index, list, objects_mut},
    properties, terms, vrm_expressions,
    warnings::Warnings,
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use serde_json::{Value, json};

/// The name of a bone's property that holds its name in the VRM standard, such as `leftUpperArm`.
const BONE: &str = "vrm:bone";
/// The name of the root's property that holds the file's spring data as JSON, with the names of
/// nodes in place of their indices.
const SPRINGS: &str = "vrm:springs";
/// The name of a bone's property that holds its constraint, in the same form.
const CONSTRAINT: &str = "vrm:constraint";
/// The name of the root's property that holds the file's expressions, as JSON.
const EXPRESSIONS: &str = "vrm:expressions";

/// A VRM file's expressions, as JSON. Only the root of a model has them.
pub(crate) fn declared_expressions(node: &Node) -> Option<&str> {
    properties::text(node, EXPRESSIONS)
}

/// The humanoid bone that a VRM file says this node is.
pub(crate) fn declared_bone(node: &Node) -> Option<&str> {
    properties::text(node, BONE)
}

/// The constraint that a VRM file puts on this node, as JSON.
pub(crate) fn declared_constraint(node: &Node) -> Option<&str> {
    properties::text(node, CONSTRAINT)
}

/// A VRM file's spring data, as JSON. Only the root of a model has it.
pub(crate) fn declared_springs(node: &Node) -> Option<&str> {
    properties::text(node, SPRINGS)
}

/// Repairs and rotates a version 0 model. Call it once the document's roots are read.
pub(super) fn translate(document: &mut Document, warnings: &mut Warnings) {
    let extensions = &document.json["extensions"];
    if extensions["VRMC_vrm_animation"]
        .get("expressions")
        .is_some_and(has_node)
    {
        warnings.add("the clip's expressions are left out, so only the body moves.");
    }

    if extensions.get("VRM").is_some() {
        move_shape_names_to_meshes(&mut document.json);
        // A version 0 model faces -Z, so a new root rotates it by 180 degrees about Y.
        let half_turn =
            json!({ "name": "VRM", "rotation": [0, 1, 0, 0], "children": document.roots });
        document.roots = vec![document.push("nodes", half_turn)];
    }
}

/// Whether an object, or any within it, refers to a node.
fn has_node(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|fields| fields.contains_key("node") || fields.values().any(has_node))
}

/// Gives each mesh the names of its blend shapes. The first VRM exporter put them on the primitives.
fn move_shape_names_to_meshes(json: &mut Value) {
    for mesh in objects_mut(json, "meshes") {
        let names = mesh.pointer("/primitives/0/extras/targetNames").cloned();
        if let Some(names) = names
            && mesh.pointer("/extras/targetNames").is_none()
        {
            mesh["extras"] = json!({ "targetNames": names });
        }
    }
}

/// Puts the humanoid bones, the constraints, the springs, the expressions and the terms into the properties of the finished nodes.
pub(super) fn annotate(json: &Value, nodes: &[Handle<Node>], graph: &mut Graph) {
    for (bone_name, node_index) in humanoid_bones(json) {
        if let Some(node) = imported_node(nodes, node_index) {
            properties::add_text(&mut graph[node], BONE, bone_name.to_owned());
        }
    }

    for (node_json, &node) in list(json, "nodes").iter().zip(nodes) {
        if let Some(constraint) = node_json["extensions"]["VRMC_node_constraint"].get("constraint")
            && node.is_some()
        {
            let constraint = with_node_names(constraint.clone(), nodes, graph);
            properties::add_text(&mut graph[node], CONSTRAINT, constraint);
        }
    }

    let root = graph.get_root();
    if let Some(springs) = spring_data(json) {
        let springs = with_node_names(springs, nodes, graph);
        properties::add_text(&mut graph[root], SPRINGS, springs);
    }
    let name_of = |node: usize| Some(graph[imported_node(nodes, &node.into())?].name_owned());
    let expressions = vrm_expressions::read(json, name_of);
    if !expressions.is_empty() {
        properties::add_text(
            &mut graph[root],
            EXPRESSIONS,
            json!(expressions).to_string(),
        );
    }
    terms::annotate(json, &mut graph[root]);
}

/// The text of some JSON, with the names of nodes in place of their indices.
fn with_node_names(mut data: Value, nodes: &[Handle<Node>], graph: &Graph) -> String {
    let holds_nodes = false;
    replace_node_indices(&mut data, holds_nodes, &|node_index| {
        imported_node(nodes, node_index)
            .map(|node| graph[node].name())
            .into()
    });
    data.to_string()
}

/// The standard name and the node index of each humanoid bone, in either version of VRM.
fn humanoid_bones(json: &Value) -> Vec<(&str, &Value)> {
    let mut bones = Vec::new();
    for bone in list(&json["extensions"]["VRM"]["humanoid"], "humanBones") {
        if let Some(name) = bone["bone"].as_str() {
            bones.push((name, &bone["node"]));
        }
    }
    for extension in ["VRMC_vrm", "VRMC_vrm_animation"] {
        let named_bones = json["extensions"][extension]["humanoid"]["humanBones"].as_object();
        for (name, bone) in named_bones.into_iter().flatten() {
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

/// Replaces each node index in `value` with `name_of` it. `holds_nodes` says whether `value` is
/// under a key whose values are node indices.
fn replace_node_indices(value: &mut Value, holds_nodes: bool, name_of: &dyn Fn(&Value) -> Value) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let is_node_key = ["node", "center", "bones", "source"].contains(&key.as_str());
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
