//! Mends an item's prefab whose model has been exported again with other names for its meshes.
//!
//! A prefab finds its model's nodes by name. For a name that is gone, the engine keeps an empty
//! node, and does not add the renamed one. The prefab's file is not changed here.

use super::outfit::Outfit;
use dollworks_core::rig::names;
use fyrox::{
    core::pool::Handle,
    graph::{NodeMapping, PrefabData, SceneGraph},
    resource::model::{Model, ModelResource},
    scene::{graph::Graph, node::Node},
};

/// A mesh node of a prefab whose name its model file no longer has.
struct StaleMesh {
    node: Handle<Node>,
    /// The name of the file's mesh that now has this one's handle in the file, if the prefab has no
    /// node for that.
    new_name: Option<String>,
}

/// Gives a loaded prefab the meshes that its model has now. It does nothing to any other model.
pub(super) fn mend(prefab: &ModelResource) {
    let (stale_meshes, mut scene) = {
        let data = prefab.data_ref();
        let Some(scene) = data.as_loaded_ref().map(Model::get_scene) else {
            return;
        };
        let stale_meshes = find_stale_meshes(&scene.graph);
        if stale_meshes.is_empty() {
            return;
        }
        let (copy, _handle_map) = scene.clone_one_to_one();
        (stale_meshes, copy)
    };

    for StaleMesh { node, new_name } in stale_meshes {
        match new_name {
            Some(name) => rename(&mut scene.graph, node, &name),
            None => remove_but_keep_children(&mut scene.graph, node),
        }
    }
    // Resolving fills in the renamed nodes, and adds those of the file that have no node yet.
    scene.resolve();
    *prefab.data_ref() = Model::new(NodeMapping::UseHandles, scene);
}

fn find_stale_meshes(graph: &Graph) -> Vec<StaleMesh> {
    let mut stale_meshes = Vec::new();
    for (handle, node) in graph.pair_iter().filter(|(_, node)| node.is_mesh()) {
        let Some(model) = node.resource() else {
            continue;
        };
        let model = model.data_ref();
        // The nodes of a prefab within the prefab are found by their handles, whatever their names.
        if let Some(model) = model.as_loaded_ref()
            && model.mapping() == NodeMapping::UseNames
            && let file = &model.get_scene().graph
            && file.find_by_name_from_root(node.name()).is_none()
        {
            let in_old_place = file.try_get_node(node.original_handle_in_resource()).ok();
            let successor = in_old_place.filter(|mesh| {
                mesh.is_mesh() && graph.find_by_name_from_root(mesh.name()).is_none()
            });
            stale_meshes.push(StaleMesh {
                node: handle,
                new_name: successor.map(|mesh| mesh.name_owned()),
            });
        }
    }
    stale_meshes
}

/// Renames a mesh node, and its entry under the Outfit's Meshes.
fn rename(graph: &mut Graph, mesh: Handle<Node>, new_name: &str) {
    let old_key = names::key(graph[mesh].name());
    graph[mesh].set_name(new_name);
    for outfit in graph
        .linear_iter_mut()
        .filter_map(|node| node.try_get_script_mut::<Outfit>())
    {
        for name in outfit
            .meshes
            .iter_mut()
            .filter(|name| names::key(name) == old_key)
        {
            *name = new_name.into();
        }
    }
}

fn remove_but_keep_children(graph: &mut Graph, node: Handle<Node>) {
    let parent = graph[node].parent();
    for child in graph[node].children().to_vec() {
        graph.link_nodes(child, parent);
    }
    graph.remove_node(node);
}
