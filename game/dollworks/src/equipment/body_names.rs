//! The names of the bodies in a file that has several characters on one skeleton.
//!
//! The one that the file or its prefab shows has the name of its folder in the catalog, such as `pack`. Each of the others has that
//! name, a slash and the name of its mesh: `pack/Knight`. The catalog lists only the folder, since
//! it loads no file.

use super::names::same_name;
use crate::{import::alternatives, problem::listed, skeleton::nodes};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// What comes between a folder's name and a mesh's. No folder can have it in its name.
const SEPARATOR: char = '/';

/// The name of the catalog's folder that has the named body.
pub(super) fn folder_of(name: &str) -> &str {
    name.split_once(SEPARATOR)
        .map_or(name, |(folder, _)| folder)
}

/// The body `name`, with its folder spelled as `folder`.
pub(super) fn in_folder(folder: &str, name: &str) -> String {
    match name.split_once(SEPARATOR) {
        Some((_, mesh)) => format!("{folder}{SEPARATOR}{}", mesh.trim()),
        None => folder.into(),
    }
}

/// The names of all the bodies of the model at `root`, which is in the catalog's `folder`.
pub(super) fn all(graph: &Graph, root: Handle<Node>, folder: &str) -> Vec<String> {
    let mut names = vec![folder.to_owned()];
    for &mesh in body_meshes(graph, root).iter().skip(1) {
        names.push(format!("{folder}{SEPARATOR}{}", graph[mesh].name()));
    }
    names
}

/// The name of the body that the model at `root` shows.
pub(super) fn shown(graph: &Graph, root: Handle<Node>, folder: &str) -> String {
    let index = body_meshes(graph, root)
        .into_iter()
        .position(|mesh| graph[mesh].visibility())
        .unwrap_or(0);
    all(graph, root, folder).swap_remove(index)
}

/// Has a new instance of a model show the body `name`. Returns that name as [`shown`] spells it, or
/// else a message that lists the bodies.
pub(super) fn show(graph: &mut Graph, root: Handle<Node>, name: &str) -> Result<String, String> {
    let Some((folder, mesh)) = name.split_once(SEPARATOR) else {
        return Ok(name.into());
    };
    if show_body_mesh(graph, root, mesh) {
        Ok(shown(graph, root, folder))
    } else {
        Err(format!(
            "it has no body \"{mesh}\". Choose from {}.",
            listed(all(graph, root, folder))
        ))
    }
}

/// Shows the character whose mesh has this name, and hides the model's others. Returns whether the
/// model has such a character.
pub fn show_body_mesh(graph: &mut Graph, root: Handle<Node>, name: &str) -> bool {
    let meshes = body_meshes(graph, root);
    let Some(&wanted) = meshes
        .iter()
        .find(|&&mesh| same_name(graph[mesh].name(), name))
    else {
        return false;
    };
    for mesh in meshes {
        graph[mesh].set_visibility(mesh == wanted);
    }
    true
}

/// The meshes under `root` that are each a character. The one that a new instance shows comes first,
/// and then the rest in the order of their file. It is empty for a model with only one character.
pub fn body_meshes(graph: &Graph, root: Handle<Node>) -> Vec<Handle<Node>> {
    let mut meshes = nodes::character_nodes(graph, root);
    meshes.retain(|&node| alternatives::is_body(&graph[node]));
    meshes.sort_by_cached_key(|&mesh| !is_visible_in_resource(&graph[mesh]));
    meshes
}

/// Whether a node is visible in the model or the prefab that it is an instance of.
fn is_visible_in_resource(node: &Node) -> bool {
    let Some(resource) = node.resource() else {
        return false;
    };
    let model = resource.data_ref();
    let original = model.as_loaded_ref().and_then(|model| {
        model
            .get_scene()
            .graph
            .try_get_node(node.original_handle_in_resource())
            .ok()
    });
    original.is_some_and(|original| original.visibility())
}
