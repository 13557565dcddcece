//! Traces a scene node back, through any prefabs, to the file that it came from.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};

/// Calls `read` on the node as its file has it. `None` for a node that was made in the scene.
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
        Some(deeper) if deeper != resource => with(source, read),
        _ => Some(read(&resource, graph, handle)),
    }
}

/// Whether the node stands for a whole model file or prefab.
pub(crate) fn is_model_root(node: &Node) -> bool {
    with(node, |_, graph, handle| handle == graph.get_root()).unwrap_or(false)
}
