//! Saves and copies scenes and prefabs, as a game or the editor would.

use super::World;
use fyrox::{
    core::{pool::Handle, visitor::Visitor},
    resource::model::ModelResourceExtension,
    scene::{Scene, graph::Graph, node::Node},
    script::ScriptTrait,
};
use std::path::{Path, PathBuf};

impl World {
    /// Saves the scene to a file, and returns that.
    pub fn save(&mut self, name: &str) -> PathBuf {
        let path = self.path(name);
        save(self.scene_mut(), &path);
        path
    }

    /// Handles stay good across this.
    pub fn save_and_load(&mut self) {
        let path = self.save("saved.rgs");
        let scene = self.load_scene(path).unwrap();
        self.set_scene(scene);
    }

    /// The engine's `copy_node_inplace` loses all below the node's children.
    pub fn copy_node(&mut self, node: Handle<Node>) -> Handle<Node> {
        let copy = |from: &Graph, node: Handle<Node>, to: &mut Graph| {
            from.copy_node(
                node,
                to,
                false,
                &mut |_, _| true,
                &mut |_, _| {},
                &mut |_, _, _| {},
            )
            .0
        };
        let mut between = Graph::new();
        let node = copy(self.graph(), node, &mut between);
        copy(&between, node, self.graph_mut())
    }

    /// Writes a prefab that holds a model with a script on it.
    pub fn prefab(&self, name: &str, model: impl AsRef<Path>, script: impl ScriptTrait) -> PathBuf {
        self.prefab_with(name, model, |graph, root| graph[root].add_script(script))
    }

    /// `change` gets the root of the model.
    pub fn prefab_with(
        &self,
        name: &str,
        model: impl AsRef<Path>,
        change: impl FnOnce(&mut Graph, Handle<Node>),
    ) -> PathBuf {
        let (mut scene, path) = (Scene::new(), self.path(name));
        let root = self.load_model(model).unwrap().instantiate(&mut scene);
        change(&mut scene.graph, root);
        save(&mut scene, &path);
        path
    }
}

fn save(scene: &mut Scene, path: &Path) {
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_ascii_to_file(path).unwrap();
}
