//! Loads a prefab from an outfit pack, which comes from outside the game and is not trusted.

use fyrox::{
    asset::{
        io::ResourceIo,
        loader::{BoxedLoaderFuture, LoaderPayload},
        state::LoadError,
    },
    core::Uuid,
    graph::NodeMapping,
    resource::model::{Model, loader::ModelLoader},
    scene::{SceneLoader, graph::Graph},
};
use std::{collections::HashSet, path::PathBuf, sync::Arc};

/// Loads a prefab as the engine's `loader` would, but refuses it if any of its nodes has a script
/// whose type is not among `allowed_scripts`.
pub(super) fn load(
    loader: &ModelLoader,
    path: PathBuf,
    io: Arc<dyn ResourceIo>,
    allowed_scripts: HashSet<Uuid>,
) -> BoxedLoaderFuture {
    let serialization_context = loader.serialization_context.clone();
    let constructors = loader.dyn_type_constructors.clone();
    let resources = loader.resource_manager.clone();
    Box::pin(async move {
        let (scene_loader, _bytes) =
            SceneLoader::from_file(&path, &*io, serialization_context, constructors, resources)
                .await
                .map_err(LoadError::new)?;
        let scene = scene_loader.finish().await;
        if let Some(script) = forbidden_script(&scene.graph, &allowed_scripts) {
            return Err(LoadError::new(format!(
                "it comes from a pack, and has the script {script}, which the game does not allow there. Remove that, or call packs::allow_script for it."
            )));
        }
        Ok(LoaderPayload::new(Model::new(
            NodeMapping::UseHandles,
            scene,
        )))
    })
}

/// The type name of the first script in the graph that is not allowed.
fn forbidden_script(graph: &Graph, allowed_scripts: &HashSet<Uuid>) -> Option<&'static str> {
    let mut scripts = graph.linear_iter().flat_map(|node| node.scripts());
    let script = scripts.find(|script| !allowed_scripts.contains(&script.id()))?;
    Some((**script).type_name())
}
