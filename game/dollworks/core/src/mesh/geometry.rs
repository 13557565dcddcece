//! Holds a surface as plain, editable lists of vertices and triangles, with its morph targets.

use crate::math::Vec3;
use nalgebra::{Vector2, Vector4};
use std::{any::Any, sync::Arc};

/// The vertices and triangles of one surface.
#[derive(Clone, Default)]
pub struct Geometry {
    /// The vertices. Rigid geometry has every vertex on the surface's first bone.
    pub vertices: Vec<Vertex>,
    /// The optional attributes of each vertex. It is empty if the surface has none.
    pub extras: Vec<Extra>,
    /// The triangles, each as three indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
    /// The morph targets. They go by vertex index, so they are valid only while `vertices` keeps
    /// its order.
    pub morph_targets: Option<Arc<dyn MorphTargets>>,
}

/// The vertex attributes that few meshes have. They are stored apart from [`Vertex`], so that the
/// other meshes do not pay for them.
#[derive(Clone, Copy)]
pub struct Extra {
    /// The second set of texture coordinates.
    pub second_uv: Vector2<f32>,
    /// The vertex colour, in sRGB, with alpha. A value over 1 lightens the surface.
    pub colour: Vector4<f32>,
}

impl Extra {
    /// Opaque white, which is the vertex colour that changes nothing.
    pub const WHITE: Vector4<f32> = Vector4::new(1.0, 1.0, 1.0, 1.0);
    /// The values for a vertex that has no such attributes.
    pub const PLAIN: Self = Self {
        second_uv: Vector2::new(0.0, 0.0),
        colour: Self::WHITE,
    };
}

impl Geometry {
    /// Returns how far one morph target moves each vertex. It is empty if there are no targets.
    pub fn shape_offsets(&self, target: usize) -> Vec<MorphOffsets> {
        match &self.morph_targets {
            Some(targets) => targets.offsets(target, self.vertices.len()),
            None => Vec::new(),
        }
    }

    /// Keeps the morph targets for whose index `keep` is true. For each vertex that they move,
    /// `edit` gets its index and its offsets, and returns the new offsets.
    pub fn edit_shapes(
        &mut self,
        keep: impl Fn(usize) -> bool,
        edit: impl Fn(usize, MorphOffsets) -> MorphOffsets,
    ) {
        if let Some(targets) = self.morph_targets.take() {
            self.morph_targets = targets.edited(self.vertices.len(), &keep, &edit);
        }
    }

    /// Whether any vertex has a colour other than opaque white.
    pub fn has_vertex_colours(&self) -> bool {
        self.extras.iter().any(|extra| extra.colour != Extra::WHITE)
    }

    /// Appends the vertex at `index` in `source`, with its [`Extra`], and returns its new index.
    pub fn copy_vertex(&mut self, source: &Self, index: u32) -> u32 {
        // Once one vertex has extra attributes, every vertex needs them.
        let extra = source.extras.get(index as usize);
        if extra.is_some() || !self.extras.is_empty() {
            self.extras.resize(self.vertices.len(), Extra::PLAIN);
            self.extras.push(extra.copied().unwrap_or(Extra::PLAIN));
        }

        self.vertices.push(source.vertices[index as usize]);
        self.vertices.len() as u32 - 1
    }

    /// Keeps the triangles for whose index `keep` is true, and nothing of the others' vertices.
    /// `target_count` is the number of its morph targets, which go if none moves what is left.
    pub fn with_only(mut self, keep: impl Fn(usize) -> bool, target_count: usize) -> Self {
        let mut indices = 0..;
        self.triangles.retain(|_| indices.next().is_some_and(&keep));
        let mut is_used = vec![false; self.vertices.len()];
        for &corner in self.triangles.as_flattened() {
            is_used[corner as usize] = true;
        }

        let moves_used_vertex = |target: usize| {
            let mut offsets = self.shape_offsets(target).into_iter().zip(&is_used);
            offsets.any(|([position, ..], &is_used)| is_used && position != Vec3::zeros())
        };
        if !(0..target_count).any(moves_used_vertex) {
            self.morph_targets = None;
            return self.without_loose_vertices();
        }

        // Morph targets go by vertex index, so each unused vertex stays, as a copy of a used one.
        let stand_in = self.vertices[self.triangles[0][0] as usize];
        for (vertex, is_used) in self.vertices.iter_mut().zip(is_used) {
            if !is_used {
                *vertex = stand_in;
            }
        }
        self
    }

    /// Drops the vertices that no triangle uses, and renumbers the rest. Geometry with morph
    /// targets is returned unchanged, since those go by vertex index.
    pub fn without_loose_vertices(self) -> Self {
        if self.morph_targets.is_some() {
            return self;
        }

        let mut compacted = Self {
            triangles: Vec::with_capacity(self.triangles.len()),
            ..Self::default()
        };
        let mut new_indices: Vec<Option<u32>> = vec![None; self.vertices.len()];
        for mut triangle in self.triangles.iter().copied() {
            for corner in &mut triangle {
                let old_index = *corner;
                *corner = *new_indices[old_index as usize]
                    .get_or_insert_with(|| compacted.copy_vertex(&self, old_index));
            }
            compacted.triangles.push(triangle);
        }
        compacted
    }
}

/// Returns the vertex indices of each connected component of a mesh. A vertex that no triangle uses
/// is a component by itself.
pub fn pieces(vertex_count: usize, triangles: &[[u32; 3]]) -> Vec<Vec<usize>> {
    // This is union-find: each set of connected vertices is a tree, whose root points to itself.
    let mut parents: Vec<_> = (0..vertex_count).collect();
    for triangle in triangles {
        let roots = triangle.map(|corner| find_root(&mut parents, corner as usize));
        for root in roots {
            parents[root] = roots[0];
        }
    }

    let mut pieces = vec![Vec::new(); vertex_count];
    for vertex in 0..vertex_count {
        let root = find_root(&mut parents, vertex);
        pieces[root].push(vertex);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Returns the indices of the triangles of each connected component of a mesh.
pub fn triangle_pieces(vertex_count: usize, triangles: &[[u32; 3]]) -> Vec<Vec<usize>> {
    let vertex_sets = pieces(vertex_count, triangles);
    let mut set_of_vertex = vec![0; vertex_count];
    for (set, vertices) in vertex_sets.iter().enumerate() {
        for &vertex in vertices {
            set_of_vertex[vertex] = set;
        }
    }

    let mut triangle_sets = vec![Vec::new(); vertex_sets.len()];
    for (index, triangle) in triangles.iter().enumerate() {
        triangle_sets[set_of_vertex[triangle[0] as usize]].push(index);
    }
    triangle_sets.retain(|set| !set.is_empty());
    triangle_sets
}

/// Returns the root of a vertex's union-find tree. It halves the path as it goes, so that later
/// searches are quicker.
fn find_root(parents: &mut [usize], mut vertex: usize) -> usize {
    while parents[vertex] != vertex {
        parents[vertex] = parents[parents[vertex]];
        vertex = parents[vertex];
    }
    vertex
}

/// One vertex of a skinned surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// The position, in the local space of its mesh.
    pub position: Vec3,
    /// The first set of texture coordinates.
    pub tex_coord: Vector2<f32>,
    /// The normal, in the local space of its mesh.
    pub normal: Vec3,
    /// The tangent, in the same space. The fourth number is the handedness of the tangent frame.
    pub tangent: Vector4<f32>,
    /// The skinning weight of each of `bone_indices`.
    pub bone_weights: [f32; 4],
    /// The bones that move the vertex, as indices into its surface's list of bones.
    pub bone_indices: [u8; 4],
}

/// How far a morph target moves a vertex's position, its normal and its tangent.
pub type MorphOffsets = [Vec3; 3];

/// A surface's morph targets (blend shapes), wherever they are stored.
pub trait MorphTargets: Any + Send + Sync {
    /// Returns the offsets of one target, for the first `vertex_count` vertices.
    fn offsets(&self, target: usize, vertex_count: usize) -> Vec<MorphOffsets>;

    /// Returns a copy, edited as [`Geometry::edit_shapes`] describes, or `None` if no target is
    /// left.
    fn edited(
        &self,
        vertex_count: usize,
        keep: &dyn Fn(usize) -> bool,
        edit: &dyn Fn(usize, MorphOffsets) -> MorphOffsets,
    ) -> Option<Arc<dyn MorphTargets>>;
}
