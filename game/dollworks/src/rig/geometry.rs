//! The one way to read a surface's vertices and triangles. They are copied, and can be changed.

use crate::math::Vec3;
use fyrox::{
    core::{algebra::Vector4, math::TriangleDefinition},
    scene::mesh::{
        buffer::{TriangleBuffer, VertexAttributeUsage as Usage, VertexBuffer, VertexReadTrait},
        surface::{BlendShapesContainer, SurfaceData, SurfaceResource},
        vertex::AnimatedVertex,
    },
};

#[derive(Default)]
pub(crate) struct Geometry {
    /// Rigid geometry has every vertex on the surface's first bone.
    pub vertices: Vec<AnimatedVertex>,
    pub triangles: Vec<[u32; 3]>,
    /// These go by vertex index, so they hold only while `vertices` keeps its order.
    pub shapes: Option<BlendShapesContainer>,
}

impl Geometry {
    pub fn read(data: &SurfaceResource) -> Self {
        let data = data.data_ref();
        let Some(data) = data.as_loaded_ref() else {
            return Self::default();
        };
        let vertices = data.vertex_buffer.iter().map(|vertex| AnimatedVertex {
            position: vertex.read_3_f32(Usage::Position).unwrap_or_default(),
            tex_coord: vertex.read_2_f32(Usage::TexCoord0).unwrap_or_default(),
            normal: vertex.read_3_f32(Usage::Normal).unwrap_or(Vec3::y()),
            tangent: vertex.read_4_f32(Usage::Tangent).unwrap_or(Vector4::new(1.0, 0.0, 0.0, 1.0)),
            bone_weights: vertex.read_4_f32(Usage::BoneWeight).unwrap_or(Vector4::x()).into(),
            bone_indices: vertex.read_4_u8(Usage::BoneIndices).unwrap_or_default().into(),
        });
        let vertices: Vec<_> = vertices.collect();
        let triangles = data.geometry_buffer.iter().map(|triangle| triangle.0);
        let triangles = triangles
            .filter(|triangle| triangle.iter().all(|&index| (index as usize) < vertices.len()))
            .collect();
        Self { vertices, triangles, shapes: data.blend_shapes_container.clone() }
    }

    /// Drops the vertices that no triangle uses, unless blend shapes go by their order.
    pub fn without_loose_vertices(self) -> Self {
        if self.shapes.is_some() {
            return self;
        }
        let (mut places, mut vertices) = (vec![None; self.vertices.len()], Vec::new());
        let mut place = |index: u32| {
            *places[index as usize].get_or_insert_with(|| {
                vertices.push(self.vertices[index as usize]);
                vertices.len() as u32 - 1
            })
        };
        let triangles = self.triangles.iter().map(|triangle| triangle.map(&mut place)).collect();
        Self { vertices, triangles, shapes: None }
    }

    /// Always new data: a clone of the old would share its buffer on the GPU.
    pub fn into_data(mut self) -> SurfaceResource {
        self.vertices.shrink_to_fit();
        self.triangles.shrink_to_fit();
        let vertices = VertexBuffer::new(self.vertices.len(), self.vertices).unwrap_or_default();
        let triangles = TriangleBuffer::new(self.triangles.into_iter().map(TriangleDefinition).collect());
        let mut data = SurfaceData::new(vertices, triangles);
        data.blend_shapes_container = self.shapes;
        SurfaceResource::new_embedded(data)
    }
}

/// A vertex's bones, as indices into its surface's, and their weights.
pub(crate) fn influences(vertex: &AnimatedVertex) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
    vertex
        .bone_indices
        .map(usize::from)
        .into_iter()
        .zip(vertex.bone_weights)
        .filter(|&(_, weight)| weight > 0.0)
}

/// The size of a surface's vertices and triangles.
pub(crate) fn bytes(data: &SurfaceResource) -> usize {
    let data = data.data_ref();
    data.as_loaded_ref().map_or(0, |data| {
        data.vertex_buffer.raw_data().len() + size_of_val(data.geometry_buffer.triangles_ref())
    })
}
