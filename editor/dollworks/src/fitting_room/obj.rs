//! Writes posed meshes as Wavefront OBJ, in world space.

use super::part::Object;
use dollworks::skeleton::world_vertices;
use fyrox::scene::graph::Graph;

/// The text of an OBJ file that has the triangles of each object, under its name.
pub(super) fn text(graph: &Graph, objects: &[Object<'_>]) -> String {
    let mut text = String::new();
    // OBJ numbers its vertices through the whole file, from 1.
    let mut first_vertex = 1;

    for object in objects {
        text += &format!("o {}\n", object.name);
        for mesh in object.meshes.iter().map(|&mesh| graph[mesh].as_mesh()) {
            for surface in mesh.surfaces() {
                let vertices = world_vertices(graph, mesh, surface);
                let data = surface.data_ref().data_ref();
                // A surface with morph targets keeps the vertices of the triangles that are cut out.
                let mut used: Vec<u32> = data
                    .geometry_buffer
                    .iter()
                    .flat_map(|face| face.0)
                    .collect();
                used.sort_unstable();
                used.dedup();

                for vertex in used.iter().map(|&index| vertices[index as usize]) {
                    text += &format!("v {:.6} {:.6} {:.6}\n", vertex.x, vertex.y, vertex.z);
                }
                for triangle in data.geometry_buffer.iter() {
                    let [a, b, c] = triangle
                        .0
                        .map(|index| first_vertex + used.partition_point(|&other| other < index));
                    text += &format!("f {a} {b} {c}\n");
                }
                first_vertex += used.len();
            }
        }
    }
    text
}
