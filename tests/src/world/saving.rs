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
    /// Saves the scene in the test's folder, and returns the file's path.
    pub fn save(&mut self, name: &str) -> PathBuf {
        let path = self.path(name);
        save(self.scene_mut(), &path);
        path
    }

    /// Replaces the scene with a saved and reloaded copy. Node handles stay valid.
    pub fn save_and_load(&mut self) {
        let path = self.save("saved.rgs");
        let scene = self.load_scene(path).unwrap();
        self.set_scene(scene);
    }

    /// Copies a node with all its descendants, and returns the copy. It goes through a second
    /// graph, because the engine's `copy_node_inplace` loses all below the node's children.
    pub fn copy_node(&mut self, node: Handle<Node>) -> Handle<Node> {
        let mut scratch = Graph::new();
        let in_scratch = copy_between(self.graph(), node, &mut scratch);
        copy_between(&scratch, in_scratch, self.graph_mut())
    }

    /// Writes a prefab that holds a model with a script on it.
    pub fn prefab(&self, name: &str, model: impl AsRef<Path>, script: impl ScriptTrait) -> PathBuf {
        self.prefab_with(name, model, |graph, root| graph[root].add_script(script))
    }

    /// Writes a prefab that holds a model, after `change` has edited it. `change` gets the model's
    /// root.
    pub fn prefab_with(
        &self,
        name: &str,
        model: impl AsRef<Path>,
        change: impl FnOnce(&mut Graph, Handle<Node>),
    ) -> PathBuf {
        let mut scene = Scene::new();
        let path = self.path(name);
        let root = self.load_model(model).unwrap().instantiate(&mut scene);
        change(&mut scene.graph, root);
        save(&mut scene, &path);
        path
    }
}

fn copy_between(from: &Graph, node: Handle<Node>, to: &mut Graph) -> Handle<Node> {
    let preserve_handles = false;
    // The filter takes every node, and the two callbacks change none.
    let (copy, _) = from.copy_node(
        node,
        to,
        preserve_handles,
        &mut |_, _| true,
        &mut |_, _| {},
        &mut |_, _, _| {},
    );
    copy
}

fn save(scene: &mut Scene, path: &Path) {
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor.save_ascii_to_file(path).unwrap();
}
