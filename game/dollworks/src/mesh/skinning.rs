//! Skins vertices on the CPU as the engine's shader does.

use crate::{
    geometry::GeometryExt,
    math::{self, Mat4, Vec3},
};
use dollworks_core::mesh::Geometry;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        graph::Graph,
        mesh::{Mesh, surface::Surface},
        node::Node,
    },
};

/// Where a surface's vertices are drawn, blend shapes included.
pub fn world_vertices(graph: &Graph, mesh: &Mesh, surface: &Surface) -> Vec<Vec3> {
    const FULL_WEIGHT: f32 = 100.0;
    let matrix = |&bone| match graph.try_get_node(bone) {
        Ok(bone) => bone.global_transform() * bone.inv_bind_pose_transform(),
        Err(_) => Mat4::identity(),
    };
    let palette: Vec<_> = surface.bones().iter().map(matrix).collect();
    let mut geometry = Geometry::read(surface.data_ref());
    for (layer, shape) in mesh
        .blend_shapes()
        .iter()
        .enumerate()
        .filter(|own| own.1.weight != 0.0)
    {
        for (offsets, vertex) in geometry
            .shape_offsets(layer)
            .into_iter()
            .zip(&mut geometry.vertices)
        {
            vertex.position += offsets[0] * shape.weight / FULL_WEIGHT;
        }
    }
    let vertices = geometry.vertices.into_iter().map(|vertex| {
        if palette.is_empty() {
            math::point(&mesh.global_transform(), vertex.position)
        } else {
            dollworks_core::mesh::skinning::skinned_position(&vertex, &palette)
        }
    });
    vertices.collect()
}

/// The corners of all the triangles that these meshes draw.
pub(super) fn world_triangles(graph: &Graph, meshes: &[Handle<Node>]) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for mesh in meshes
        .iter()
        .filter_map(|&mesh| graph.try_get_of_type::<Mesh>(mesh).ok())
    {
        for surface in mesh.surfaces() {
            let (vertices, own) = (
                world_vertices(graph, mesh, surface),
                Geometry::read(surface.data_ref()).triangles,
            );
            triangles.extend(
                own.iter()
                    .map(|triangle| triangle.map(|corner| vertices[corner as usize])),
            );
        }
    }
    triangles
}
