//! Reads the engine's surfaces as plain [`Geometry`], and makes surfaces of it again.

use crate::math::Vec3;
use dollworks_core::mesh::{GeometryStore, MorphOffsets, MorphTargets, SharedGeometry};
use fyrox::{
    asset::untyped::ResourceKind,
    core::{Uuid, algebra::Vector4, math::TriangleDefinition},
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
use std::{any::Any, sync::Arc};

pub(crate) use dollworks_core::mesh::{Extra, Geometry, Vertex, pieces};

/// Conversions between [`Geometry`] and the engine's surfaces.
pub(crate) trait GeometryExt {
    /// Copies a surface. One that has not loaded is empty.
    fn read(data: &SurfaceResource) -> Self;

    /// Always new data: a clone of the old would share its buffer on the GPU.
    fn into_data(self) -> SurfaceResource;

    /// Without `with_bones`, the vertices lose their bone weights.
    fn into_surface_data(self, with_bones: bool) -> SurfaceData;
}

impl GeometryExt for Geometry {
    fn read(data: &SurfaceResource) -> Self {
        let data = data.data_ref();
        let Some(data) = data.as_loaded_ref() else {
            return Self::default();
        };
        let vertices = data.vertex_buffer.iter().map(|vertex| Vertex {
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
            shapes: data
                .blend_shapes_container
                .clone()
                .map(EngineMorphTargets::shared),
        }
    }

    fn into_data(self) -> SurfaceResource {
        SurfaceResource::new_embedded(self.into_surface_data(true))
    }

    fn into_surface_data(mut self, with_bones: bool) -> SurfaceData {
        let count = self.vertices.len();
        let vertices = if with_bones {
            VertexBuffer::new(count, self.vertices.iter().map(animated_vertex).collect())
        } else {
            VertexBuffer::new(count, self.vertices.iter().map(static_vertex).collect())
        };
        let mut vertices = vertices.unwrap_or_default();
        if !self.extras.is_empty() {
            add_extras(&mut vertices, &self.extras);
        }

        self.triangles.shrink_to_fit();
        let triangles =
            TriangleBuffer::new(self.triangles.into_iter().map(TriangleDefinition).collect());
        let mut data = SurfaceData::new(vertices, triangles);
        if let Some(shapes) = &self.shapes
            && let Some(EngineMorphTargets(container)) =
                (shapes.as_ref() as &dyn Any).downcast_ref()
        {
            data.blend_shapes_container = Some(container.clone());
        }
        data
    }
}

fn animated_vertex(vertex: &Vertex) -> AnimatedVertex {
    AnimatedVertex {
        position: vertex.position,
        tex_coord: vertex.tex_coord,
        normal: vertex.normal,
        tangent: vertex.tangent,
        bone_weights: vertex.bone_weights,
        bone_indices: vertex.bone_indices,
    }
}

fn static_vertex(vertex: &Vertex) -> StaticVertex {
    StaticVertex {
        position: vertex.position,
        tex_coord: vertex.tex_coord,
        normal: vertex.normal,
        tangent: vertex.tangent,
    }
}

/// Geometry that is stored in one of the engine's surfaces.
struct EngineGeometry(SurfaceResource);

/// Lends a surface to the arithmetic, with no copy.
pub(crate) fn share(data: &SurfaceResource) -> SharedGeometry {
    Arc::new(EngineGeometry(data.clone()))
}

/// The reverse of [`share`]. Geometry that is stored elsewhere is copied into a new surface.
pub(crate) fn to_surface(shared: &SharedGeometry) -> SurfaceResource {
    match (shared.as_ref() as &dyn Any).downcast_ref() {
        Some(EngineGeometry(data)) => data.clone(),
        None => shared.read().into_data(),
    }
}

impl GeometryStore for EngineGeometry {
    fn read(&self) -> Geometry {
        Geometry::read(&self.0)
    }

    fn store_alike(&self, geometry: Geometry) -> SharedGeometry {
        Arc::new(Self(geometry.into_data()))
    }

    fn shape_names(&self) -> Vec<String> {
        shape_names(&self.0)
    }

    fn bytes(&self) -> usize {
        bytes(&self.0)
    }

    fn id(&self) -> u64 {
        self.0.key()
    }
}

/// Morph targets that are stored in the engine's texture.
struct EngineMorphTargets(BlendShapesContainer);

impl EngineMorphTargets {
    fn shared(container: BlendShapesContainer) -> Arc<dyn MorphTargets> {
        Arc::new(Self(container))
    }
}

impl MorphTargets for EngineMorphTargets {
    fn offsets(&self, target: usize, vertex_count: usize) -> Vec<MorphOffsets> {
        let Some(texture) = &self.0.blend_shape_storage else {
            return Vec::new();
        };
        let texture = texture.data_ref();
        let layer = texture
            .as_loaded_ref()
            .and_then(|texture| shape_layers(texture)?.nth(target));
        let vertices = layer.unwrap_or_default().chunks_exact(OFFSET_BYTES);
        vertices.take(vertex_count).map(offsets).collect()
    }

    fn edited(
        &self,
        vertex_count: usize,
        keep: &dyn Fn(usize) -> bool,
        edit: &dyn Fn(usize, MorphOffsets) -> MorphOffsets,
    ) -> Option<Arc<dyn MorphTargets>> {
        let texture = self.0.blend_shape_storage.as_ref()?.data_ref();
        let TextureKind::Volume { width, height, .. } = texture.kind() else {
            return None;
        };

        let mut bytes = Vec::new();
        for (target, layer) in shape_layers(&texture)?.enumerate() {
            if !keep(target) {
                continue;
            }
            let start = bytes.len();
            bytes.extend(layer);
            let vertices = bytes[start..]
                .chunks_exact_mut(OFFSET_BYTES)
                .take(vertex_count);
            for (vertex, vertex_bytes) in vertices.enumerate() {
                if vertex_bytes.iter().any(|&byte| byte != 0) {
                    write_offsets(edit(vertex, offsets(vertex_bytes)), vertex_bytes);
                }
            }
        }

        let targets = self.0.blend_shapes.iter().enumerate();
        let blend_shapes: Vec<_> = targets
            .filter(|&(target, _)| keep(target))
            .map(|(_, shape)| shape.clone())
            .collect();
        if blend_shapes.is_empty() {
            return None;
        }
        let kind = TextureKind::Volume {
            width,
            height,
            depth: blend_shapes.len() as u32,
        };
        let blend_shape_storage = TextureResource::from_bytes(
            Uuid::new_v4(),
            kind,
            texture.pixel_kind(),
            bytes,
            ResourceKind::Embedded,
        );
        Some(Self::shared(BlendShapesContainer {
            blend_shapes,
            blend_shape_storage,
        }))
    }
}

fn write_offsets(offsets: MorphOffsets, bytes: &mut [u8]) {
    for (pair, &number) in bytes.chunks_exact_mut(2).zip(offsets.iter().flatten()) {
        pair.copy_from_slice(&f16::from_f32(number).to_ne_bytes());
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

/// The size of a surface's vertices and triangles.
pub(crate) fn bytes(data: &SurfaceResource) -> usize {
    let data = data.data_ref();
    data.as_loaded_ref().map_or(0, |data| {
        data.vertex_buffer.raw_data().len() + size_of_val(data.geometry_buffer.triangles_ref())
    })
}
