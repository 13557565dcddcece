//! Posed triangles as Wavefront OBJ, in world space.

use dollworks::skeleton::world_vertices;
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

pub(super) fn text(graph: &Graph, objects: &[(&str, Vec<Handle<Node>>)]) -> String {
    let mut text = String::new();
    // Indices run through the whole file, from 1.
    let mut first = 1;
    for (name, meshes) in objects {
        text += &format!("o {name}\n");
        for mesh in meshes.iter().map(|&mesh| graph[mesh].as_mesh()) {
            for surface in mesh.surfaces() {
                let vertices = world_vertices(graph, mesh, surface);
                text.extend(
                    vertices
                        .iter()
                        .map(|v| format!("v {:.6} {:.6} {:.6}\n", v.x, v.y, v.z)),
                );
                let data = surface.data_ref().data_ref();
                let triangles = data
                    .geometry_buffer
                    .iter()
                    .map(|triangle| triangle.0.map(|index| first + index as usize));
                text.extend(triangles.map(|[a, b, c]| format!("f {a} {b} {c}\n")));
                first += vertices.len();
            }
        }
    }
    text
}
