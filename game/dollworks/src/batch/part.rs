//! A part: one surface with its levels of detail, in the form that the batch shader draws.
//!
//! Its vertices are in a texture. The engine is given only indices, for many copies of a level in a
//! row, and the shader splits each index into a copy and a vertex.

use super::{data_texture::DataTexture, overlay::OverlayTable};
use dollworks_core::mesh::{Extra, Geometry, Vertex, lod};
use fyrox::{
    core::{Uuid, math::TriangleDefinition, parking_lot::Mutex},
    fxhash::FxHashMap,
    resource::texture::TextureResource,
    scene::mesh::{
        buffer::{
            BytesStorage, TriangleBuffer, VertexAttributeDataType, VertexAttributeDescriptor,
            VertexAttributeUsage, VertexBuffer,
        },
        surface::{SurfaceData, SurfaceResource},
    },
};
use std::sync::Arc;

/// The texels that [`push_vertex`] stores for each vertex. `vertex.glsl` has the same number.
const TEXELS_PER_VERTEX: usize = 6;

/// The limit of a level's depth bias, in metres. With more, bare feet would be drawn under the ground.
const MAX_DEPTH_BIAS_METRES: f32 = 0.04;

/// How a part's vertices refer to the matrices of a pose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JointNumbers {
    /// By their places in [`Part::joints`], so that a pose needs no other matrices.
    Compact,
    /// As the surface has them, so that all of a body's parts can share one pose.
    Unchanged,
}

/// A surface that is ready to be drawn in batches.
pub(crate) struct Part {
    /// Identifies it in keys.
    pub id: Uuid,
    /// Its levels of detail, from the finest. There is at least one.
    pub(super) levels: Vec<Level>,
    /// The joints that move it, as indices into the surface's bones. Those of the coarser levels come
    /// first, so a pose for one level also serves them. It is empty for [`JointNumbers::Unchanged`].
    pub(super) joints: Vec<u8>,
    /// The vertices of each level in turn.
    pub(super) vertices: TextureResource,
    /// For each of those, its index in the original surface.
    pub(super) original_indices: Vec<u32>,
    /// Each way in which the part is covered or recoloured.
    pub(super) overlays: Mutex<OverlayTable>,
    /// The largest index buffer that has been made for it.
    copies: Mutex<Option<Arc<Copies>>>,
}

/// One level of detail of a part.
pub(super) struct Level {
    /// It may be used where an error of this size goes unnoticed, in the surface's units.
    pub tolerance: f32,
    /// How far it is from the original, in the same units.
    pub error: f32,
    /// A covered part is drawn further away by a multiple of this, in the same units, so that it stays
    /// behind clothes that have been simplified too.
    pub depth_bias: f32,
    /// The index of its first vertex among all of the part's.
    pub first_vertex: usize,
    pub vertex_count: usize,
    /// Its triangles, whose indices count from `first_vertex`.
    pub triangles: Vec<[u32; 3]>,
    /// How many of the part's [`Part::joints`] move it. A coarse level has fewer.
    pub joint_count: usize,
}

/// The indices of several copies of each level. They are in one surface, since the engine then sets
/// the material up once for all of them.
pub(super) struct Copies {
    pub surface: SurfaceResource,
    /// For each level, the index of its first triangle in that.
    pub first_triangles: Vec<usize>,
    /// For each level, how many copies there are.
    counts: Vec<usize>,
}

impl Part {
    /// Simplifies a surface, which takes milliseconds. [`lod::levels`] explains `metre` and
    /// `neighbours`. `None` if it is too large.
    pub fn new(
        geometry: &Geometry,
        metre: f32,
        neighbours: &[Geometry],
        joint_numbers: JointNumbers,
    ) -> Option<Self> {
        let mut vertices = DataTexture::default();
        let mut original_indices = Vec::new();
        let mut levels = Vec::new();

        let mut joints = Vec::new();

        for simplified in lod::levels(geometry, metre, neighbours).into_iter().rev() {
            let mut triangles = simplified.triangles.clone();
            let used = renumber(triangles.as_flattened_mut());
            if !vertices.has_room_for(used.len() * TEXELS_PER_VERTEX) {
                return None;
            }

            let first_vertex = original_indices.len();
            for &index in &used {
                let (mut vertex, original) = simplified.vertex(geometry, index);
                original_indices.push(original);
                if joint_numbers == JointNumbers::Compact {
                    renumber_joints(&mut vertex, &mut joints);
                }
                let extra = geometry.extras.get(original as usize);
                push_vertex(&mut vertices, &vertex, extra.unwrap_or(&Extra::PLAIN));
            }
            levels.push(Level {
                tolerance: simplified.tolerance,
                error: simplified.error,
                depth_bias: simplified.error.min(MAX_DEPTH_BIAS_METRES * metre),
                first_vertex,
                vertex_count: used.len(),
                triangles,
                joint_count: joints.len(),
            });
        }
        levels.reverse();

        Some(Self {
            id: Uuid::new_v4(),
            levels,
            joints,
            vertices: vertices.into_texture(),
            original_indices,
            overlays: Mutex::default(),
            copies: Mutex::default(),
        })
    }

    /// The index of the coarsest level that may be used at `tolerance`, or that errs by at most
    /// `error_hidden_by_blur`. Both are in the surface's units. `None` if even the finest is too coarse.
    pub fn level_within(&self, tolerance: f32, error_hidden_by_blur: f32) -> Option<usize> {
        self.levels
            .iter()
            .rposition(|level| level.tolerance <= tolerance || level.error <= error_hidden_by_blur)
    }

    /// The tolerance from which the level at this index may be used, if there is one.
    pub fn tolerance_of(&self, level: usize) -> Option<f32> {
        Some(self.levels.get(level)?.tolerance)
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.vertices.data_ref().data().len()
    }

    /// Returns the indices of at least so many copies of each level.
    pub(super) fn copies(&self, counts: &[usize]) -> Arc<Copies> {
        let mut copies = self.copies.lock();
        if let Some(made) = &*copies
            && counts
                .iter()
                .zip(&made.counts)
                .all(|(count, made)| count <= made)
        {
            return made.clone();
        }
        let grown = counts.iter().enumerate().map(|(level, count)| {
            let made = copies.as_ref().map_or(0, |made| made.counts[level]);
            count.next_power_of_two().max(made)
        });
        let made = Arc::new(Copies::new(&self.levels, grown.collect()));
        copies.insert(made).clone()
    }
}

impl Copies {
    fn new(levels: &[Level], counts: Vec<usize>) -> Self {
        let mut triangles = Vec::new();
        let mut first_triangles = Vec::new();
        for (level, &count) in levels.iter().zip(&counts) {
            first_triangles.push(triangles.len());
            for copy in 0..count {
                let offset = (copy * level.vertex_count) as u32;
                let of_copy =
                    |triangle: &[u32; 3]| TriangleDefinition(triangle.map(|index| index + offset));
                triangles.extend(level.triangles.iter().map(of_copy));
            }
        }

        // The engine needs a vertex. With a divisor, this one serves for every index.
        let layout = [VertexAttributeDescriptor {
            usage: VertexAttributeUsage::Position,
            data_type: VertexAttributeDataType::F32,
            size: 3,
            divisor: 1,
            shader_location: 0,
            normalized: false,
        }];
        let unread_vertex =
            VertexBuffer::new_with_layout(&layout, 1, BytesStorage::new(vec![0.0f32; 3]));
        let data = SurfaceData::new(
            unread_vertex.unwrap_or_default(),
            TriangleBuffer::new(triangles),
        );
        Self {
            surface: SurfaceResource::new_embedded(data),
            first_triangles,
            counts,
        }
    }
}

/// Numbers the vertices that `indices` use from 0, and returns the old index of each.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = Vec::new();
    let mut new_indices = FxHashMap::default();
    for index in indices {
        *index = *new_indices.entry(*index).or_insert_with(|| {
            used.push(*index);
            used.len() as u32 - 1
        });
    }
    used
}

/// Has a vertex refer to its joints by their places in `joints`, which gains any that it lacks.
fn renumber_joints(vertex: &mut Vertex, joints: &mut Vec<u8>) {
    for (joint, weight) in vertex.bone_indices.iter_mut().zip(vertex.bone_weights) {
        if weight > 0.0 && !joints.contains(joint) {
            joints.push(*joint);
        }
        *joint = joints
            .iter()
            .position(|listed| listed == joint)
            .unwrap_or(0) as u8;
    }
}

/// Stores a vertex as `vertex.glsl` reads it.
fn push_vertex(texture: &mut DataTexture, vertex: &Vertex, extra: &Extra) {
    texture.push(vertex.position.push(vertex.tex_coord.x).into());
    texture.push(vertex.normal.push(vertex.tex_coord.y).into());
    texture.push(vertex.tangent.into());
    // The whole part of each number is a joint, and the fraction is half its weight.
    texture.push([0, 1, 2, 3].map(|slot| {
        f32::from(vertex.bone_indices[slot]) + vertex.bone_weights[slot].clamp(0.0, 1.0) / 2.0
    }));
    texture.push(extra.colour.into());
    texture.push([extra.second_uv.x, extra.second_uv.y, 0.0, 0.0]);
}
