//! The one way to read a surface's vertices and triangles. They are copied, and can be changed.

use crate::math::Vec3;
use fyrox::{
    core::{
        algebra::{Vector2, Vector4},
        math::TriangleDefinition,
    },
    scene::mesh::{
        buffer::{
            TriangleBuffer, VertexAttributeDataType as DataType, VertexAttributeDescriptor,
            VertexAttributeUsage as Usage, VertexBuffer, VertexReadTrait, VertexWriteTrait,
        },
        surface::{BlendShapesContainer, SurfaceData, SurfaceResource},
        vertex::{AnimatedVertex, StaticVertex},
    },
};

#[derive(Default)]
pub(crate) struct Geometry {
    /// Rigid geometry has every vertex on the surface's first bone.
    pub vertices: Vec<AnimatedVertex>,
    /// One for each vertex, or none at all.
    pub extras: Vec<Extra>,
    pub triangles: Vec<[u32; 3]>,
    /// These go by vertex index, so they hold only while `vertices` keeps its order.
    pub shapes: Option<BlendShapesContainer>,
}

/// What few meshes have, so that the rest do not pay for it.
#[derive(Clone, Copy)]
pub(crate) struct Extra {
    pub second_uv: Vector2<f32>,
    /// In sRGB, with alpha.
    pub colour: [u8; 4],
}

impl Extra {
    pub const WHITE: [u8; 4] = [u8::MAX; 4];
    const PLAIN: Self = Self { second_uv: Vector2::new(0.0, 0.0), colour: Self::WHITE };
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
        let has_extras =
            [Usage::TexCoord1, Usage::Color].into_iter().any(|usage| data.vertex_buffer.has_attribute(usage));
        let extras = data.vertex_buffer.iter().take_while(|_| has_extras).map(|vertex| Extra {
            second_uv: vertex.read_2_f32(Usage::TexCoord1).unwrap_or_default(),
            colour: vertex.read_4_u8(Usage::Color).map_or(Extra::WHITE, Into::into),
        });
        Self { vertices, extras: extras.collect(), triangles, shapes: data.blend_shapes_container.clone() }
    }

    pub fn is_painted(&self) -> bool {
        self.extras.iter().any(|extra| extra.colour != Extra::WHITE)
    }

    /// Appends one of another's vertices, and returns its index here.
    pub fn copy_vertex(&mut self, from: &Self, index: u32) -> u32 {
        let extra = from.extras.get(index as usize);
        if extra.is_some() || !self.extras.is_empty() {
            self.extras.resize(self.vertices.len(), Extra::PLAIN);
            self.extras.push(extra.copied().unwrap_or(Extra::PLAIN));
        }
        self.vertices.push(from.vertices[index as usize]);
        self.vertices.len() as u32 - 1
    }

    /// Drops the vertices that no triangle uses, unless blend shapes go by their order.
    pub fn without_loose_vertices(self) -> Self {
        if self.shapes.is_some() {
            return self;
        }
        let (mut places, mut kept) = (vec![None; self.vertices.len()], Self::default());
        let mut place =
            |index: u32| *places[index as usize].get_or_insert_with(|| kept.copy_vertex(&self, index));
        let triangles = self.triangles.iter().map(|triangle| triangle.map(&mut place)).collect();
        Self { triangles, ..kept }
    }

    /// Always new data: a clone of the old would share its buffer on the GPU.
    pub fn into_data(self) -> SurfaceResource {
        SurfaceResource::new_embedded(self.into_surface_data(true))
    }

    pub fn into_surface_data(mut self, with_bones: bool) -> SurfaceData {
        self.vertices.shrink_to_fit();
        self.triangles.shrink_to_fit();
        let rigid = |&AnimatedVertex { position, tex_coord, normal, tangent, .. }: &_| StaticVertex {
            position,
            tex_coord,
            normal,
            tangent,
        };
        let vertices = match with_bones {
            true => VertexBuffer::new(self.vertices.len(), self.vertices),
            false => VertexBuffer::new(self.vertices.len(), self.vertices.iter().map(rigid).collect()),
        };
        let mut vertices = vertices.unwrap_or_default();
        if !self.extras.is_empty() {
            add_extras(&mut vertices, &self.extras);
        }
        let triangles = TriangleBuffer::new(self.triangles.into_iter().map(TriangleDefinition).collect());
        let mut data = SurfaceData::new(vertices, triangles);
        data.blend_shapes_container = self.shapes;
        data
    }
}

/// The locations are those of `material/vertex.glsl`.
fn add_extras(vertices: &mut VertexBuffer, extras: &[Extra]) {
    let attribute = |usage, data_type, size, shader_location| VertexAttributeDescriptor {
        usage,
        data_type,
        size,
        divisor: 0,
        shader_location,
        normalized: usage == Usage::Color,
    };
    let mut vertices = vertices.modify();
    vertices.add_attribute(attribute(Usage::TexCoord1, DataType::F32, 2, 6), [0f32; 2]).ok();
    vertices.add_attribute(attribute(Usage::Color, DataType::U8, 4, 7), Extra::WHITE).ok();
    for (mut vertex, extra) in vertices.iter_mut().zip(extras) {
        vertex.write_2_f32(Usage::TexCoord1, extra.second_uv).ok();
        vertex.write_4_u8(Usage::Color, extra.colour.into()).ok();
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
