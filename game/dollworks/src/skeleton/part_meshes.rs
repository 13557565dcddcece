//! Remembers the meshes of a part, so that binding it can be undone.
//!
//! A "part" is a model, such as a coat, that is bound to another character's bones. Binding
//! replaces the surfaces of its meshes. It also overwrites their local transforms, since a skinned
//! mesh's culling bounds are moved by moving its node.

use super::{
    nodes::{is_generated, walk},
    origin,
};
use crate::math;
use fyrox::{
    core::{pool::Handle, variable::mark_inheritable_properties_non_modified},
    graph::SceneGraph,
    scene::{
        graph::Graph,
        mesh::{Mesh, surface::Surface},
        node::Node,
        transform::Transform,
    },
};

/// A snapshot of the surfaces and local transforms of a part's meshes, which binding overwrites.
#[derive(Default)]
pub(super) struct PartMeshes {
    meshes: Vec<PartMesh>,
}

struct PartMesh {
    node: Handle<Node>,
    surfaces: Vec<Surface>,
    transform: Transform,
}

impl PartMeshes {
    /// Takes a snapshot of the meshes at and under `root`, apart from those that the library
    /// has generated.
    pub fn of(graph: &Graph, root: Handle<Node>) -> Self {
        let meshes = walk(graph, root, |node| is_generated(&graph[node]))
            .into_iter()
            .filter_map(|node| PartMesh::of(graph, node))
            .collect();
        Self { meshes }
    }

    /// Writes the snapshot back to the meshes. They keep their current materials, which the game
    /// may have changed since.
    pub fn restore(&self, graph: &mut Graph) {
        for snapshot in &self.meshes {
            let Ok(mesh) = graph.try_get_mut_of_type::<Mesh>(snapshot.node) else {
                continue;
            };

            for (surface, original) in mesh.surfaces_mut().iter_mut().zip(&snapshot.surfaces) {
                let current_material = surface.material().clone();
                *surface = original.clone();
                if current_material != *surface.material() {
                    surface.set_material(current_material);
                }
            }

            // A mesh node with children is never moved for culling, since they would move too. So
            // its transform needs no restoring.
            if mesh.children().is_empty() {
                mesh.local_transform_mut().clone_from(&snapshot.transform);
            }
        }
    }

    /// Restores the bones and transforms of the meshes at and under `root` from their model files,
    /// and their vertices too if `with_geometry` is set.
    ///
    /// This is for a part that was copied or saved while it was bound, and so has no snapshot.
    pub fn restore_from_files(graph: &mut Graph, root: Handle<Node>, with_geometry: bool) {
        let mut snapshot = Self::of(graph, root);
        for mesh in &mut snapshot.meshes {
            mesh.reset_to_file(graph, with_geometry);
        }
        snapshot.restore(graph);
    }
}

impl PartMesh {
    /// Returns `None` if the node is not a mesh.
    fn of(graph: &Graph, node: Handle<Node>) -> Option<Self> {
        let mesh = graph[node].cast::<Mesh>()?;
        Some(Self {
            node,
            surfaces: mesh.surfaces().to_vec(),
            transform: mesh.local_transform().clone(),
        })
    }

    /// Changes this snapshot to what the mesh's model file has. The scene is not touched.
    fn reset_to_file(&mut self, graph: &Graph, with_geometry: bool) {
        let is_model_root = |node: Handle<Node>| origin::is_model_root(&graph[node]);
        let Some(model_root) = math::ancestors(graph, self.node).find(|&node| is_model_root(node))
        else {
            return;
        };
        // Other models that are nested in this one are left out, since their bone names may clash.
        let model_nodes = walk(graph, model_root, is_model_root);

        // `file` is the graph of the model file that the mesh came from, and `source` is the mesh
        // in it.
        origin::with(&graph[self.node], |_, file, source| {
            // A bone of the file is matched to its instance in the scene by name.
            let bone_in_scene = |&bone: &Handle<Node>| {
                let name = file.try_get_node(bone).ok()?.name();
                model_nodes
                    .iter()
                    .copied()
                    .find(|&node| graph[node].name() == name)
            };

            let file_surfaces = file[source].cast::<Mesh>().map_or(&[][..], Mesh::surfaces);
            for (surface, file_surface) in self.surfaces.iter_mut().zip(file_surfaces) {
                let bones: Option<Vec<Handle<Node>>> =
                    file_surface.bones().iter().map(bone_in_scene).collect();
                let Some(bones) = bones else {
                    continue;
                };
                if with_geometry {
                    *surface = file_surface.clone();
                }
                surface.bones.set_value_silent(bones);
            }

            // A transform that was moved for culling is marked as unmodified. So a modified one was
            // set by the user, and stays.
            if !self.transform.position().is_modified() {
                self.transform.clone_from(file[source].local_transform());
                mark_inheritable_properties_non_modified(&mut self.transform, &[]);
            }
        });
    }
}
