//! Converts between the engine's surfaces and the plain [`Geometry`] that `dollworks-core` works
//! on.
//!
//! A geometry's extras are its second texture coordinates and vertex colours, which few meshes
//! have.

use crate::math::Vec3;
use dollworks_core::mesh::{GeometryStore, MorphOffsets, MorphTargets, SharedGeometry};
use fyrox::{
    asset::untyped::ResourceKind,
    core::{Uuid, algebra::Vector4, math::TriangleDefinition},
    resource::texture::{Texture, TextureKind, TextureResource, TextureResourceExtension},
    scene::mesh::{
        buffer::{
            TriangleBuffer, VertexAttributeDataType as DataType, VertexAttributeDescriptor,
            VertexAttributeUsage as Usage, VertexBuffer, VertexReadTrait, VertexViewRef,
            VertexWriteTrait,
        },
        surface::{BlendShapesContainer, SurfaceData, SurfaceResource},
        vertex::{AnimatedVertex, StaticVertex},
    },
};
use half::f16;
use std::{any::Any, sync::Arc};

pub(crate) use dollworks_core::mesh::{Extra, Geometry, Vertex};

/// The shader location of the second texture coordinates in `material/vertex.glsl`.
const SECOND_UV_LOCATION: u8 = 6;

/// The shader location of the vertex colour in `material/vertex.glsl`.
const COLOUR_LOCATION: u8 = 7;

/// The pixels that one vertex takes in a morph target's layer: the offsets of its position, its
/// normal and its tangent.
const PIXELS_PER_VERTEX: u32 = 3;

/// The bytes that one vertex takes in a morph target's layer: three pixels of three half floats.
const BYTES_PER_VERTEX: usize = 18;

/// Conversions between [`Geometry`] and the engine's surfaces.
pub(crate) trait GeometryExt {
    /// Copies a surface. One that has not loaded is empty.
    fn read(data: &SurfaceResource) -> Self;

    /// Makes a new surface resource, with bone weights. An edited clone of the old surface would
    /// not do, as it would share its buffer on the GPU.
    fn into_data(self) -> SurfaceResource;

    /// Makes the data of a surface. Without `with_bones`, the vertices lose their bone weights.
    fn into_surface_data(self, with_bones: bool) -> SurfaceData;
}

impl GeometryExt for Geometry {
    fn read(data: &SurfaceResource) -> Self {
        let data = data.data_ref();
        let Some(data) = data.as_loaded_ref() else {
            return Self::default();
        };

        let vertices: Vec<Vertex> = data.vertex_buffer.iter().map(read_vertex).collect();
        // A damaged file can have triangles that name vertices which do not exist.
        let triangles = data
            .geometry_buffer
            .iter()
            .map(|&TriangleDefinition(indices)| indices)
            .filter(|indices| {
                indices
                    .iter()
                    .all(|&index| (index as usize) < vertices.len())
            })
            .collect();

        Self {
            vertices,
            extras: read_extras(&data.vertex_buffer),
            triangles,
            morph_targets: data
                .blend_shapes_container
                .clone()
                .map(EngineMorphTargets::shared),
        }
    }

    fn into_data(self) -> SurfaceResource {
        let with_bones = true;
        SurfaceResource::new_embedded(self.into_surface_data(with_bones))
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
        if let Some(shapes) = &self.morph_targets
            && let Some(EngineMorphTargets { container }) =
                (shapes.as_ref() as &dyn Any).downcast_ref()
        {
            data.blend_shapes_container = Some(container.clone());
        }
        data
    }
}

/// Copies a vertex, with a default for each attribute that its buffer lacks.
fn read_vertex(vertex: VertexViewRef<'_>) -> Vertex {
    Vertex {
        position: vertex.read_3_f32(Usage::Position).unwrap_or_default(),
        tex_coord: vertex.read_2_f32(Usage::TexCoord0).unwrap_or_default(),
        normal: vertex.read_3_f32(Usage::Normal).unwrap_or(Vec3::y()),
        tangent: vertex
            .read_4_f32(Usage::Tangent)
            .unwrap_or(Vector4::new(1.0, 0.0, 0.0, 1.0)),
        // A vertex with no weights follows its first bone entirely.
        bone_weights: vertex
            .read_4_f32(Usage::BoneWeight)
            .unwrap_or(Vector4::x())
            .into(),
        bone_indices: vertex
            .read_4_u8(Usage::BoneIndices)
            .unwrap_or_default()
            .into(),
    }
}

/// Copies each vertex's second texture coordinates and colour. Empty if the buffer has neither.
fn read_extras(buffer: &VertexBuffer) -> Vec<Extra> {
    if !buffer.has_attribute(Usage::TexCoord1) && !buffer.has_attribute(Usage::Color) {
        return Vec::new();
    }

    let has_byte_colours = buffer
        .layout()
        .iter()
        .any(|attribute| attribute.usage == Usage::Color && attribute.data_type == DataType::U8);
    buffer
        .iter()
        .map(|vertex| {
            let colour = if has_byte_colours {
                vertex
                    .read_4_u8(Usage::Color)
                    .map(|colour| colour.cast::<f32>() / 255.0)
            } else {
                vertex.read_4_f32(Usage::Color)
            };
            Extra {
                second_uv: vertex.read_2_f32(Usage::TexCoord1).unwrap_or_default(),
                colour: colour.unwrap_or(Extra::WHITE),
            }
        })
        .collect()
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
struct EngineGeometry {
    surface: SurfaceResource,
}

/// Wraps a surface so that `dollworks-core` can read it. The vertices are not copied.
pub(crate) fn as_shared(data: &SurfaceResource) -> SharedGeometry {
    Arc::new(EngineGeometry {
        surface: data.clone(),
    })
}

/// The reverse of [`as_shared`]. Geometry that is stored elsewhere is copied into a new surface.
pub(crate) fn to_surface(shared: &SharedGeometry) -> SurfaceResource {
    match (shared.as_ref() as &dyn Any).downcast_ref() {
        Some(EngineGeometry { surface }) => surface.clone(),
        None => shared.read().into_data(),
    }
}

impl GeometryStore for EngineGeometry {
    fn read(&self) -> Geometry {
        Geometry::read(&self.surface)
    }

    fn store_alike(&self, geometry: Geometry) -> SharedGeometry {
        Arc::new(Self {
            surface: geometry.into_data(),
        })
    }

    fn shape_names(&self) -> Vec<String> {
        shape_names(&self.surface)
    }

    fn bytes(&self) -> usize {
        size_in_bytes(&self.surface)
    }

    fn id(&self) -> u64 {
        fyrox::fxhash::hash64(&self.surface.resource_uuid())
    }
}

/// Morph targets, which the engine calls blend shapes, as it stores them: in a volume texture with
/// a layer for each target.
struct EngineMorphTargets {
    container: BlendShapesContainer,
}

impl EngineMorphTargets {
    fn shared(container: BlendShapesContainer) -> Arc<dyn MorphTargets> {
        Arc::new(Self { container })
    }
}

impl MorphTargets for EngineMorphTargets {
    fn offsets(&self, target: usize, vertex_count: usize) -> Vec<MorphOffsets> {
        let Some(texture) = &self.container.blend_shape_storage else {
            return Vec::new();
        };
        let texture = texture.data_ref();
        let layer = texture
            .as_loaded_ref()
            .and_then(|texture| target_layers(texture)?.nth(target));
        let vertices = layer.unwrap_or_default().chunks_exact(BYTES_PER_VERTEX);
        vertices.take(vertex_count).map(read_offsets).collect()
    }

    fn edited(
        &self,
        vertex_count: usize,
        keep: &dyn Fn(usize) -> bool,
        edit: &dyn Fn(usize, MorphOffsets) -> MorphOffsets,
    ) -> Option<Arc<dyn MorphTargets>> {
        let texture = self.container.blend_shape_storage.as_ref()?.data_ref();
        let TextureKind::Volume { width, height, .. } = texture.kind() else {
            return None;
        };

        // Copy the layers of the targets that are kept, and edit each copy in place.
        let mut bytes = Vec::new();
        for (target, layer) in target_layers(&texture)?.enumerate() {
            if !keep(target) {
                continue;
            }
            let start = bytes.len();
            bytes.extend(layer);
            let vertices = bytes[start..]
                .chunks_exact_mut(BYTES_PER_VERTEX)
                .take(vertex_count);
            for (vertex, vertex_bytes) in vertices.enumerate() {
                let is_moved_by_target = vertex_bytes.iter().any(|&byte| byte != 0);
                if is_moved_by_target {
                    let edited = edit(vertex, read_offsets(vertex_bytes));
                    write_offsets(edited, vertex_bytes);
                }
            }
        }

        let targets = self.container.blend_shapes.iter().enumerate();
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

/// Splits the texture of morph targets into the bytes of each target. `None` if it is no volume.
fn target_layers(texture: &Texture) -> Option<impl Iterator<Item = &[u8]>> {
    let TextureKind::Volume { width, height, .. } = texture.kind() else {
        return None;
    };
    let vertices_per_layer = (width / PIXELS_PER_VERTEX * height).max(1) as usize;
    Some(
        texture
            .data()
            .chunks_exact(vertices_per_layer * BYTES_PER_VERTEX),
    )
}

/// Decodes the nine half floats of one vertex in a morph target's layer.
fn read_offsets(bytes: &[u8]) -> MorphOffsets {
    let half_float =
        |index: usize| f16::from_ne_bytes([bytes[2 * index], bytes[2 * index + 1]]).to_f32();
    // The offsets of the position, the normal and the tangent start at these half floats.
    [0, 3, 6].map(|first| Vec3::from_fn(|axis, _| half_float(first + axis)))
}

/// The reverse of [`read_offsets`].
fn write_offsets(offsets: MorphOffsets, bytes: &mut [u8]) {
    for (half_float, &number) in bytes.chunks_exact_mut(2).zip(offsets.iter().flatten()) {
        half_float.copy_from_slice(&f16::from_f32(number).to_ne_bytes());
    }
}

/// The names of a surface's blend shapes.
pub(crate) fn shape_names(data: &SurfaceResource) -> Vec<String> {
    let data = data.data_ref();
    let container = data
        .as_loaded_ref()
        .and_then(|data| data.blend_shapes_container.as_ref());
    let Some(container) = container else {
        return Vec::new();
    };
    container
        .blend_shapes
        .iter()
        .map(|shape| shape.name.clone())
        .collect()
}

/// Adds the second texture coordinates and the colour to each vertex of a buffer.
fn add_extras(vertices: &mut VertexBuffer, extras: &[Extra]) {
    // `size` is the number of components.
    let attribute = |usage, data_type, size, shader_location| VertexAttributeDescriptor {
        usage,
        data_type,
        size,
        divisor: 0,
        shader_location,
        normalized: false,
    };
    let second_uv = attribute(Usage::TexCoord1, DataType::F32, 2, SECOND_UV_LOCATION);
    let colour = attribute(Usage::Color, DataType::F32, 4, COLOUR_LOCATION);

    let mut vertices = vertices.modify();
    vertices.add_attribute(second_uv, [0f32; 2]).ok();
    vertices.add_attribute(colour, [1f32; 4]).ok();
    for (mut vertex, extra) in vertices.iter_mut().zip(extras) {
        vertex.write_2_f32(Usage::TexCoord1, extra.second_uv).ok();
        vertex.write_4_f32(Usage::Color, extra.colour).ok();
    }
}

/// Whether a surface draws nothing, as that of a body does once its clothes are cut out of it.
pub(crate) fn has_no_triangles(data: &SurfaceResource) -> bool {
    let data = data.data_ref();
    (data.as_loaded_ref()).is_some_and(|data| data.geometry_buffer.is_empty())
}

/// The size of a surface's vertices and triangles, in bytes.
pub(crate) fn size_in_bytes(data: &SurfaceResource) -> usize {
    let data = data.data_ref();
    data.as_loaded_ref().map_or(0, |data| {
        data.vertex_buffer.raw_data().len() + size_of_val(data.geometry_buffer.triangles_ref())
    })
}
