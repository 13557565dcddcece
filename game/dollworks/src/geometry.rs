//! The one way to read a surface's vertices and triangles. They are copied, and can be changed.

use crate::math::Vec3;
use fyrox::{
    asset::untyped::ResourceKind,
    core::{
        Uuid,
        algebra::{Vector2, Vector4},
        math::TriangleDefinition,
    },
    resource::texture::{Texture, TextureKind, TextureResource, TextureResourceExtension},
    scene::mesh::{
        buffer::{
            TriangleBuffer, VertexAttributeDataType as DataType, VertexAttributeDescriptor,
            VertexAttributeUsage as Usage, VertexBuffer, VertexReadTrait, VertexWriteTrait,
        },
        surface::{BlendShapesContainer, SurfaceData, SurfaceResource},
        vertex::{AnimatedVertex, StaticVertex},
    },
};
use half::f16;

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
    /// In sRGB, with alpha. Over 1 it lightens.
    pub colour: Vector4<f32>,
}

impl Extra {
    pub const WHITE: Vector4<f32> = Vector4::new(1.0, 1.0, 1.0, 1.0);
    pub const PLAIN: Self = Self {
        second_uv: Vector2::new(0.0, 0.0),
        colour: Self::WHITE,
    };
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
            tangent: vertex
                .read_4_f32(Usage::Tangent)
                .unwrap_or(Vector4::new(1.0, 0.0, 0.0, 1.0)),
            bone_weights: vertex
                .read_4_f32(Usage::BoneWeight)
                .unwrap_or(Vector4::x())
                .into(),
            bone_indices: vertex
                .read_4_u8(Usage::BoneIndices)
                .unwrap_or_default()
                .into(),
        });
        let vertices: Vec<_> = vertices.collect();
        let triangles = data.geometry_buffer.iter().map(|triangle| triangle.0);
        let triangles = triangles
            .filter(|triangle| {
                triangle
                    .iter()
                    .all(|&index| (index as usize) < vertices.len())
            })
            .collect();
        let has_extras = [Usage::TexCoord1, Usage::Color]
            .into_iter()
            .any(|usage| data.vertex_buffer.has_attribute(usage));
        let has_bytes = data
            .vertex_buffer
            .layout()
            .iter()
            .any(|own| own.usage == Usage::Color && own.data_type == DataType::U8);
        let extras = data
            .vertex_buffer
            .iter()
            .take_while(|_| has_extras)
            .map(|vertex| Extra {
                second_uv: vertex.read_2_f32(Usage::TexCoord1).unwrap_or_default(),
                colour: match has_bytes {
                    true => vertex
                        .read_4_u8(Usage::Color)
                        .map(|colour| colour.cast() / 255.0),
                    false => vertex.read_4_f32(Usage::Color),
                }
                .unwrap_or(Extra::WHITE),
            });
        Self {
            vertices,
            extras: extras.collect(),
            triangles,
            shapes: data.blend_shapes_container.clone(),
        }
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
        let mut place = |index: u32| {
            *places[index as usize].get_or_insert_with(|| kept.copy_vertex(&self, index))
        };
        let triangles = self
            .triangles
            .iter()
            .map(|triangle| triangle.map(&mut place))
            .collect();
        Self { triangles, ..kept }
    }

    /// For each vertex: how far one blend shape moves its position, its normal and its tangent.
    pub fn shape_offsets(&self, layer: usize) -> Vec<[Vec3; 3]> {
        let texture = self
            .shapes
            .as_ref()
            .and_then(|shapes| shapes.blend_shape_storage.as_ref());
        let texture = texture.map(|texture| texture.data_ref());
        let layers = texture
            .as_ref()
            .and_then(|texture| shape_layers(texture.as_loaded_ref()?)?.nth(layer));
        layers
            .unwrap_or_default()
            .chunks_exact(OFFSET_BYTES)
            .take(self.vertices.len())
            .map(offsets)
            .collect()
    }

    /// Keeps some of the blend shapes, and changes the offsets of each vertex that they move.
    pub fn edit_shapes(
        &mut self,
        keep: impl Fn(usize) -> bool,
        edit: impl Fn(usize, [Vec3; 3]) -> [Vec3; 3],
    ) {
        let Some(BlendShapesContainer {
            blend_shapes,
            blend_shape_storage: Some(texture),
        }) = self.shapes.take()
        else {
            return;
        };
        let (texture, mut bytes) = (texture.data_ref(), Vec::new());
        let TextureKind::Volume { width, height, .. } = texture.kind() else {
            return;
        };
        for (_, layer) in shape_layers(&texture)
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|own| keep(own.0))
        {
            let start = bytes.len();
            bytes.extend(layer);
            let all = bytes[start..]
                .chunks_exact_mut(OFFSET_BYTES)
                .take(self.vertices.len())
                .enumerate();
            for (vertex, own) in all.filter(|own| own.1.iter().any(|&byte| byte != 0)) {
                let numbers = edit(vertex, offsets(own)).map(|offset| offset.data.0[0]);
                for (pair, &number) in own.chunks_exact_mut(2).zip(numbers.as_flattened()) {
                    pair.copy_from_slice(&f16::from_f32(number).to_ne_bytes());
                }
            }
        }
        let kept = blend_shapes
            .into_iter()
            .enumerate()
            .filter(|own| keep(own.0));
        let blend_shapes: Vec<_> = kept.map(|own| own.1).collect();
        let kind = TextureKind::Volume {
            width,
            height,
            depth: blend_shapes.len() as u32,
        };
        self.shapes = (!blend_shapes.is_empty()).then(|| BlendShapesContainer {
            blend_shapes,
            blend_shape_storage: TextureResource::from_bytes(
                Uuid::new_v4(),
                kind,
                texture.pixel_kind(),
                bytes,
                ResourceKind::Embedded,
            ),
        });
    }

    /// Always new data: a clone of the old would share its buffer on the GPU.
    pub fn into_data(self) -> SurfaceResource {
        SurfaceResource::new_embedded(self.into_surface_data(true))
    }

    pub fn into_surface_data(mut self, with_bones: bool) -> SurfaceData {
        self.vertices.shrink_to_fit();
        self.triangles.shrink_to_fit();
        let rigid = |&AnimatedVertex {
                         position,
                         tex_coord,
                         normal,
                         tangent,
                         ..
                     }: &_| StaticVertex {
            position,
            tex_coord,
            normal,
            tangent,
        };
        let vertices = match with_bones {
            true => VertexBuffer::new(self.vertices.len(), self.vertices),
            false => VertexBuffer::new(
                self.vertices.len(),
                self.vertices.iter().map(rigid).collect(),
            ),
        };
        let mut vertices = vertices.unwrap_or_default();
        if !self.extras.is_empty() {
            add_extras(&mut vertices, &self.extras);
        }
        let triangles =
            TriangleBuffer::new(self.triangles.into_iter().map(TriangleDefinition).collect());
        let mut data = SurfaceData::new(vertices, triangles);
        data.blend_shapes_container = self.shapes;
        data
    }
}

/// The engine keeps blend shapes in a texture: a layer for each, and in it three half-float pixels for each vertex.
const OFFSET_BYTES: usize = 18;

fn shape_layers(texture: &Texture) -> Option<impl Iterator<Item = &[u8]>> {
    let TextureKind::Volume { width, height, .. } = texture.kind() else {
        return None;
    };
    Some(
        texture
            .data()
            .chunks_exact((width / 3 * height).max(1) as usize * OFFSET_BYTES),
    )
}

fn offsets(bytes: &[u8]) -> [Vec3; 3] {
    let number =
        |place: usize| f16::from_ne_bytes([bytes[2 * place], bytes[2 * place + 1]]).to_f32();
    [0, 3, 6].map(|first| Vec3::from_fn(|axis, _| number(first + axis)))
}

/// The names of a surface's blend shapes.
pub(crate) fn shape_names(data: &SurfaceResource) -> Vec<String> {
    let data = data.data_ref();
    let shapes = data
        .as_loaded_ref()
        .and_then(|data| data.blend_shapes_container.as_ref());
    shapes
        .iter()
        .flat_map(|shapes| &shapes.blend_shapes)
        .map(|shape| shape.name.clone())
        .collect()
}

/// The vertices of each piece of a mesh that is not joined to the others.
pub(crate) fn pieces(vertices: usize, triangles: &[[u32; 3]]) -> Vec<Vec<usize>> {
    fn root(parents: &mut [usize], mut vertex: usize) -> usize {
        while parents[vertex] != vertex {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        vertex
    }
    let mut parents: Vec<_> = (0..vertices).collect();
    for triangle in triangles {
        let roots = triangle.map(|corner| root(&mut parents, corner as usize));
        roots.into_iter().for_each(|own| parents[own] = roots[0]);
    }
    let mut pieces = vec![Vec::new(); vertices];
    (0..vertices).for_each(|vertex| pieces[root(&mut parents, vertex)].push(vertex));
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The locations are those of `material/vertex.glsl`.
fn add_extras(vertices: &mut VertexBuffer, extras: &[Extra]) {
    let attribute = |usage, data_type, size, shader_location| VertexAttributeDescriptor {
        usage,
        data_type,
        size,
        divisor: 0,
        shader_location,
        normalized: false,
    };
    let mut vertices = vertices.modify();
    vertices
        .add_attribute(attribute(Usage::TexCoord1, DataType::F32, 2, 6), [0f32; 2])
        .ok();
    vertices
        .add_attribute(attribute(Usage::Color, DataType::F32, 4, 7), [1f32; 4])
        .ok();
    for (mut vertex, extra) in vertices.iter_mut().zip(extras) {
        vertex.write_2_f32(Usage::TexCoord1, extra.second_uv).ok();
        vertex.write_4_f32(Usage::Color, extra.colour).ok();
    }
}

/// A vertex's bones, as indices into its surface's, and their weights.
pub(crate) fn influences(
    vertex: &AnimatedVertex,
) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
    vertex
        .bone_indices
        .map(usize::from)
        .into_iter()
        .zip(vertex.bone_weights)
        .filter(|&(_, weight)| weight > 0.0)
}

/// The one of [`influences`] with the most weight.
pub(crate) fn strongest_joint(vertex: &AnimatedVertex) -> Option<usize> {
    influences(vertex)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(joint, _)| joint)
}

/// The size of a surface's vertices and triangles.
pub(crate) fn bytes(data: &SurfaceResource) -> usize {
    let data = data.data_ref();
    data.as_loaded_ref().map_or(0, |data| {
        data.vertex_buffer.raw_data().len() + size_of_val(data.geometry_buffer.triangles_ref())
    })
}
