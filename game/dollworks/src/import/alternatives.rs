//! The meshes of a file that are not meant to be seen together.
//!
//! There are three kinds: those that the author has hidden, the coarser levels of detail, and the
//! other characters of a file that has several on one skeleton. Each is imported as an invisible
//! mesh. It counts as a part of a body only if it is visible when that body's skeleton is read.

use super::{document::list, properties, warnings::Warnings};
use crate::{
    geometry::{Geometry, GeometryExt},
    math,
    problem::listed,
};
use dollworks_core::{
    mesh::strongest_joint,
    rig::{Role, names, role},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// The name of the property that marks such a mesh. Its value is one of the next three.
const ALTERNATIVE: &str = "dollworks:alternative";
const HIDDEN_BY_AUTHOR: &str = "hidden";
const LEVEL_OF_DETAIL: &str = "level of detail";
const BODY: &str = "body";

/// Two whole figures may be a body and its armour. They count as two characters only if each has one
/// of these words in its name, or if their names give two sexes.
const CHARACTER_WORDS: [&str; 3] = ["character", "chr", "char"];
const MALE_WORDS: [&str; 3] = ["male", "man", "boy"];
const FEMALE_WORDS: [&str; 3] = ["female", "woman", "girl"];

/// Whether a node is an alternative mesh that is not shown at present.
pub(crate) fn is_unused(node: &Node) -> bool {
    !node.visibility() && properties::text(node, ALTERNATIVE).is_some()
}

/// Whether a node is one of several characters that its file has on one skeleton.
pub(crate) fn is_body(node: &Node) -> bool {
    properties::text(node, ALTERNATIVE) == Some(BODY)
}

/// Finds, marks and hides the alternatives of a model that has just been built. `handles` has the
/// handle of each of the document's nodes.
pub(super) fn hide(
    json: &Value,
    handles: &[Handle<Node>],
    graph: &mut Graph,
    warnings: &mut Warnings,
) {
    let mut shown: Vec<Handle<Node>> = handles
        .iter()
        .copied()
        .filter(|&node| graph.try_get_of_type::<Mesh>(node).is_ok())
        .collect();

    let hidden = hidden_by_author(json, handles, graph, &shown);
    if hidden.len() < shown.len() {
        put_away(graph, &hidden, HIDDEN_BY_AUTHOR, &mut shown);
    } else if !hidden.is_empty() {
        warnings.add("all of its meshes are hidden in the file, so they are all shown.");
    }

    let coarse = coarser_levels(graph, &shown, warnings);
    put_away(graph, &coarse, LEVEL_OF_DETAIL, &mut shown);

    if let Some((&first, others)) = separate_characters(graph, &shown).split_first() {
        properties::add_text(&mut graph[first], ALTERNATIVE, BODY);
        put_away(graph, others, BODY, &mut shown);
        warnings.add(format!(
            "it has {} characters on one skeleton, and \"{}\" is shown. Choose another as FOLDER/MESH in a look, or as FILE#MESH in `try`: {}.",
            others.len() + 1,
            graph[first].name(),
            listed(others.iter().map(|&other| graph[other].name())),
        ));
    }
}

/// Marks and hides `meshes`, and takes them out of `shown`.
fn put_away(graph: &mut Graph, meshes: &[Handle<Node>], kind: &str, shown: &mut Vec<Handle<Node>>) {
    for &mesh in meshes {
        properties::add_text(&mut graph[mesh], ALTERNATIVE, kind);
        graph[mesh].set_visibility(false);
    }
    shown.retain(|&mesh| graph[mesh].visibility());
}

/// Those of `meshes` that the extension `KHR_node_visibility` hides, itself or by a node above.
fn hidden_by_author(
    json: &Value,
    handles: &[Handle<Node>],
    graph: &Graph,
    meshes: &[Handle<Node>],
) -> Vec<Handle<Node>> {
    let invisible: HashSet<Handle<Node>> = list(json, "nodes")
        .iter()
        .zip(handles)
        .filter(|(node, _)| node["extensions"]["KHR_node_visibility"]["visible"] == false)
        .map(|(_, &handle)| handle)
        .collect();
    let is_hidden =
        |&mesh: &Handle<Node>| math::ancestors(graph, mesh).any(|node| invisible.contains(&node));
    meshes.iter().copied().filter(is_hidden).collect()
}

/// A name such as `Body_LOD1`, taken apart.
struct LevelName {
    /// The name's other words, joined as [`names::key`] joins them.
    subject: String,
    level: u32,
}

impl LevelName {
    fn parse(name: &str) -> Option<Self> {
        let mut words = names::words(names::without_duplicate_suffix(name));
        let position = words.iter().rposition(|word| word == "lod")?;
        let level = words.get(position + 1)?.parse().ok()?;
        words.drain(position..=position + 1);
        Some(Self {
            subject: words.concat(),
            level,
        })
    }
}

/// Those of `meshes` whose name, or whose group's name, gives a coarser level of detail than the
/// finest in the file.
fn coarser_levels(
    graph: &Graph,
    meshes: &[Handle<Node>],
    warnings: &mut Warnings,
) -> Vec<Handle<Node>> {
    // The root is named after the file, which may be one level of a set of files.
    let level_name = |mesh: Handle<Node>| {
        math::ancestors(graph, mesh)
            .take_while(|&node| node != graph.get_root())
            .find_map(|node| LevelName::parse(graph[node].name()))
    };
    let levels: HashMap<Handle<Node>, LevelName> = meshes
        .iter()
        .filter_map(|&mesh| Some((mesh, level_name(mesh)?)))
        .collect();
    let Some(finest) = levels.values().map(|name| name.level).min() else {
        return Vec::new();
    };

    // `Body` is the finest level of `Body_LOD1`.
    let plain_names: HashSet<String> = meshes
        .iter()
        .filter(|mesh| !levels.contains_key(mesh))
        .map(|&mesh| names::key(graph[mesh].name()))
        .collect();
    let is_coarse = |mesh: &Handle<Node>| {
        levels.get(mesh).is_some_and(|name| {
            name.level > finest || (name.level > 0 && plain_names.contains(&name.subject))
        })
    };
    let (coarse, shown): (Vec<_>, Vec<_>) = meshes.iter().copied().partition(is_coarse);

    let mut shown_subjects = plain_names.clone();
    shown_subjects.extend(
        shown
            .iter()
            .filter_map(|mesh| Some(levels.get(mesh)?.subject.clone())),
    );
    for mesh in coarse
        .iter()
        .filter(|mesh| !shown_subjects.contains(&levels[mesh].subject))
    {
        warnings.add(format!(
        "\"{}\" is hidden as a coarser level of detail, though no finer one has its name. To show it, rename it or switch its visibility on.",
        graph[*mesh].name()
    ));
    }
    coarse
}

/// Those of `meshes` that are each a character, on one skeleton. It is empty unless there are several.
fn separate_characters(graph: &Graph, meshes: &[Handle<Node>]) -> Vec<Handle<Node>> {
    if meshes.len() < 2 {
        return Vec::new();
    }
    let mut figures = Vec::new();
    let mut shared_head = None;
    for &mesh in meshes {
        if let Some(head) = head_of_whole_figure(graph, graph[mesh].as_mesh())
            && *shared_head.get_or_insert(head) == head
        {
            figures.push(mesh);
        }
    }

    let count_named = |words: [&str; 3]| {
        let has_word = |&&mesh: &&Handle<Node>| {
            names::words(graph[mesh].name())
                .iter()
                .any(|word| words.contains(&word.as_str()))
        };
        figures.iter().filter(has_word).count()
    };
    let are_characters = match figures.len() {
        0 | 1 => false,
        2 => {
            count_named(CHARACTER_WORDS) == 2
                || (count_named(MALE_WORDS) == 1 && count_named(FEMALE_WORDS) == 1)
        }
        _ => true,
    };
    if are_characters { figures } else { Vec::new() }
}

/// The head bone of a mesh that has skin on the head, both forearms and both feet.
fn head_of_whole_figure(graph: &Graph, mesh: &Mesh) -> Option<Handle<Node>> {
    let mut bones_with_skin = HashSet::new();
    for surface in mesh
        .surfaces()
        .iter()
        .filter(|surface| !surface.bones().is_empty())
    {
        let vertices = Geometry::read(surface.data_ref()).vertices;
        bones_with_skin.extend(
            vertices
                .iter()
                .filter_map(|vertex| surface.bones().get(strongest_joint(vertex)?)),
        );
    }

    let mut bones_by_role = HashMap::new();
    for &bone in bones_with_skin {
        if let Some(suggestion) = role::suggested_by(graph[bone].name()) {
            // Skins that bind a bone differently each get a child of it, which has its name.
            let parent = graph[bone].parent();
            let stands_for_parent =
                names::key(graph[parent].name()) == names::key(graph[bone].name());
            bones_by_role.insert(
                suggestion.role,
                if stands_for_parent { parent } else { bone },
            );
        }
    }

    let extremities = [
        Role::LeftForearm,
        Role::RightForearm,
        Role::LeftFoot,
        Role::RightFoot,
    ];
    let is_whole = extremities
        .iter()
        .all(|role| bones_by_role.contains_key(role));
    bones_by_role.get(&Role::Head).copied().filter(|_| is_whole)
}
