//! Skins vertices on the CPU as the engine's shader does.

use crate::{
    geometry::{Geometry, influences},
    math::{self, Mat4, Vec3},
};
use fyrox::{
    graph::SceneGraph,
    resource::texture::TextureKind,
    scene::{
        graph::Graph,
        mesh::{Mesh, surface::Surface},
    },
};
use half::f16;

/// Where a surface's vertices are drawn, blend shapes included.
pub fn world_vertices(graph: &Graph, mesh: &Mesh, surface: &Surface) -> Vec<Vec3> {
    let matrix = |&bone| match graph.try_get_node(bone) {
        Ok(bone) => bone.global_transform() * bone.inv_bind_pose_transform(),
        Err(_) => Mat4::identity(),
    };
    let palette: Vec<_> = surface.bones().iter().map(matrix).collect();
    let mut offsets = blend_offsets(mesh, surface).unwrap_or_default().into_iter();
    let vertices = Geometry::read(surface.data_ref()).vertices.into_iter().map(|vertex| {
        let position = vertex.position + offsets.next().unwrap_or_default();
        let moved = |(joint, weight): (usize, f32)| Some(math::point(palette.get(joint)?, position) * weight);
        match palette.is_empty() {
            true => math::point(&mesh.global_transform(), position),
            false => influences(&vertex).filter_map(moved).sum(),
        }
    });
    vertices.collect()
}

/// The engine keeps offsets in a texture: a layer for each shape, and in it three half-float pixels
/// (position, normal, tangent) for each vertex.
fn blend_offsets(mesh: &Mesh, surface: &Surface) -> Option<Vec<Vec3>> {
    const VERTEX_BYTES: usize = 18;
    const FULL_WEIGHT: f32 = 100.0;
    let data = surface.data_ref().data_ref();
    let texture =
        data.as_loaded_ref()?.blend_shapes_container.as_ref()?.blend_shape_storage.as_ref()?.data_ref();
    let TextureKind::Volume { width, height, .. } = texture.kind() else {
        return None;
    };
    let mut offsets = vec![Vec3::zeros(); (width / 3 * height).max(1) as usize];
    for (layer, shape) in texture.data().chunks_exact(offsets.len() * VERTEX_BYTES).zip(mesh.blend_shapes()) {
        for (offset, bytes) in offsets.iter_mut().zip(layer.chunks_exact(VERTEX_BYTES)) {
            let full = Vec3::from_fn(|i, _| f16::from_ne_bytes([bytes[2 * i], bytes[2 * i + 1]]).to_f32());
            *offset += full * shape.weight / FULL_WEIGHT;
        }
    }
    Some(offsets)
}
