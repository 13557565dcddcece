//! Traces a scene node back, through any prefabs, to the file that it came from.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};

/// Calls `read` with the model file that a node came from, that file's graph, and the node's handle
/// in it. Returns `None` for a node that was made in the scene, or whose file is not loaded.
///
/// The file is locked during the call, so `read` must not lock it again.
pub(crate) fn with<T>(
    node: &Node,
    read: impl FnOnce(&ModelResource, &Graph, Handle<Node>) -> T,
) -> Option<T> {
    let resource = node.resource()?;
    let model = resource.data_ref();
    let graph = &model.as_loaded_ref()?.get_scene().graph;
    let handle = node.original_handle_in_resource();
    let source = graph.try_get_node(handle).ok()?;
    match source.resource() {
        // The resource is a prefab, which has the node from yet another file.
        Some(inner_resource) if inner_resource != resource => with(source, read),
        _ => Some(read(&resource, graph, handle)),
    }
}

/// Whether the node is the root of an instance of a model file or prefab.
pub(crate) fn is_model_root(node: &Node) -> bool {
    with(node, |_, graph, handle| handle == graph.get_root()).unwrap_or(false)
}
