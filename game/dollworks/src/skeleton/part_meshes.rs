//! Remembers the meshes of a part, so that binding it can be undone.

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

#[derive(Default)]
pub(super) struct PartMeshes(Vec<PartMesh>);

struct PartMesh {
    node: Handle<Node>,
    surfaces: Vec<Surface>,
    transform: Transform,
}

impl PartMeshes {
    pub fn of(graph: &Graph, root: Handle<Node>) -> Self {
        let mesh = |node: Handle<Node>| {
            let mesh = graph[node].cast::<Mesh>()?;
            Some(PartMesh {
                node,
                surfaces: mesh.surfaces().to_vec(),
                transform: mesh.local_transform().clone(),
            })
        };
        Self(
            walk(graph, root, |node| is_generated(&graph[node]))
                .into_iter()
                .filter_map(mesh)
                .collect(),
        )
    }

    /// Keeps the materials, which the game may have changed since.
    pub fn restore(&self, graph: &mut Graph) {
        for PartMesh {
            node,
            surfaces,
            transform,
        } in &self.0
        {
            let Ok(mesh) = graph.try_get_mut_of_type::<Mesh>(*node) else {
                continue;
            };
            for (surface, wanted) in mesh.surfaces_mut().iter_mut().zip(surfaces) {
                let material = std::mem::replace(surface, wanted.clone())
                    .material()
                    .clone();
                if material != *surface.material() {
                    surface.set_material(material);
                }
            }
            if mesh.children().is_empty() {
                mesh.local_transform_mut().clone_from(transform);
            }
        }
    }

    /// A part that was copied or saved while bound remembers nothing, so its file gives its bones and places,
    /// and `with_geometry` its vertices too.
    pub fn restore_from_files(graph: &mut Graph, root: Handle<Node>, with_geometry: bool) {
        let mut meshes = Self::of(graph, root);
        for PartMesh {
            node,
            surfaces,
            transform,
        } in &mut meshes.0
        {
            let is_model_root = |node: Handle<Node>| origin::is_model_root(&graph[node]);
            let Some(model) = math::ancestors(graph, *node).find(|&node| is_model_root(node))
            else {
                continue;
            };
            let own = walk(graph, model, is_model_root);
            origin::with(&graph[*node], |_, file, source| {
                let sources = file[source].cast::<Mesh>().map_or(&[][..], Mesh::surfaces);
                for (surface, source) in surfaces.iter_mut().zip(sources) {
                    let find = |&bone: &Handle<Node>| {
                        let name = file.try_get_node(bone).ok()?.name();
                        own.iter().copied().find(|&node| graph[node].name() == name)
                    };
                    if let Some(bones) = source.bones().iter().map(find).collect() {
                        if with_geometry {
                            *surface = source.clone();
                        }
                        surface.bones.set_value_silent(bones);
                    }
                }
                if !transform.position().is_modified() {
                    transform.clone_from(file[source].local_transform());
                    mark_inheritable_properties_non_modified(transform, &[]);
                }
            });
        }
        meshes.restore(graph);
    }
}
