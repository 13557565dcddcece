//! Skins vertices on the CPU, as the engine's shader does on the GPU.

use crate::{
    geometry::GeometryExt,
    math::{self, Mat4, Vec3},
};
use dollworks_core::{
    mesh::{Geometry, skinning::skinned_position},
    tailor::Sunk,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        graph::Graph,
        mesh::{Mesh, surface::Surface},
        node::Node,
    },
};

/// The weight at which a blend shape applies in full. The engine counts in percent.
const FULL_BLEND_SHAPE_WEIGHT: f32 = 100.0;

/// Returns the world positions at which a surface's vertices are drawn, blend shapes included.
pub fn world_vertices(graph: &Graph, mesh: &Mesh, surface: &Surface) -> Vec<Vec3> {
    let palette: Vec<_> = surface
        .bones()
        .iter()
        .map(|&bone| bone_matrix(graph, bone))
        .collect();

    let mut geometry = Geometry::read(surface.data_ref());
    for (shape_index, shape) in mesh.blend_shapes().iter().enumerate() {
        if shape.weight == 0.0 {
            continue;
        }
        let shape_offsets = geometry.shape_offsets(shape_index);
        for (offsets, vertex) in shape_offsets.into_iter().zip(&mut geometry.vertices) {
            let [position_offset, _normal_offset, _tangent_offset] = offsets;
            vertex.position += position_offset * shape.weight / FULL_BLEND_SHAPE_WEIGHT;
        }
    }

    geometry
        .vertices
        .into_iter()
        .map(|vertex| {
            if palette.is_empty() {
                math::point(&mesh.global_transform(), vertex.position)
            } else {
                skinned_position(&vertex, &palette)
            }
        })
        .collect()
}

/// Returns a bone's skinning matrix, from the bind pose to world space. A bone that is gone moves
/// nothing.
fn bone_matrix(graph: &Graph, bone: Handle<Node>) -> Mat4 {
    match graph.try_get_node(bone) {
        Ok(bone) => bone.global_transform() * bone.inv_bind_pose_transform(),
        Err(_) => Mat4::identity(),
    }
}

/// Returns the corners, in world space, of all the triangles that these meshes draw.
pub fn world_triangles(graph: &Graph, meshes: &[Handle<Node>]) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for &handle in meshes {
        let Ok(mesh) = graph.try_get_of_type::<Mesh>(handle) else {
            continue;
        };
        for surface in mesh.surfaces() {
            let positions = world_vertices(graph, mesh, surface);
            let geometry = Geometry::read(surface.data_ref());
            for triangle in &geometry.triangles {
                triangles.push(triangle.map(|index| positions[index as usize]));
            }
        }
    }
    triangles
}

/// Measures how much of an item's meshes is inside a body's, in the current pose.
pub fn sunk(graph: &Graph, body: &[Handle<Node>], item: &[Handle<Node>]) -> Sunk {
    Sunk::measure(&world_triangles(graph, body), &world_triangles(graph, item))
}
