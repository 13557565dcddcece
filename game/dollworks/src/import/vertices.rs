//! Reads one primitive's triangles, vertices and blend shapes, and checks their numbers.
//!
//! A valid number is neither NaN nor huge. `bin` is the document's buffer.

use super::{
    accessors::floats,
    appearance::{AlphaMode, Appearance, UvMapping},
    limits::are_valid_numbers,
    refusal::{Refusal, damaged, not_a_number},
    shading,
};
use crate::geometry::Vertex;
use crate::{
    geometry::{Extra, Geometry},
    material::{shader, texels},
    math::Vec3,
};
use fyrox::{
    core::algebra::{Vector2, Vector3},
    fxhash::FxHashMap,
    scene::mesh::surface::{BlendShape, InputBlendShapeData},
};
use gltf::{Accessor, Primitive, Semantic, accessor::Dimensions, mesh::Mode};
use half::f16;

/// The vertex colour that tints nothing.
const WHITE: [u8; 4] = [u8::MAX; 4];

/// Reads a primitive's geometry, with no skin weights yet. Also returns each vertex's source: its
/// index in the primitive's accessors.
pub(super) fn read(
    primitive: &Primitive,
    appearance: &Appearance,
    bin: &[u8],
    mesh_name: &str,
) -> Result<(Geometry, Vec<u32>), Refusal> {
    let positions = primitive
        .get(&Semantic::Positions)
        .map(|list| floats::<3>(&list, bin))
        .unwrap_or_default();
    if !are_valid_numbers(positions.as_flattened()) {
        return Err(not_a_number(&format!("a vertex of \"{mesh_name}\"")));
    }
    let mut triangles = read_triangles(primitive, positions.len(), bin, mesh_name)?;

    let mut sources = drop_unused(&mut triangles, positions.len());
    let mut normals = read_normals(primitive, &positions, &mut triangles, &mut sources, bin);
    let tangents = match primitive.get(&Semantic::Tangents) {
        Some(stored) => gather(&floats::<4>(&stored, bin), &sources),
        None => {
            let normal_map = appearance.texture(shader::NORMAL);
            let uvs = read_uvs(primitive, normal_map.map_or(0, |map| map.mapping.set), bin);
            let corner_tangents = uvs.map_or_else(Vec::new, |uvs| {
                let used_positions = gather(&positions, &sources);
                shading::corner_tangents(
                    &used_positions,
                    &normals,
                    &gather(&uvs, &sources),
                    &triangles,
                )
            });

            let splits_mirror_seams = normal_map.is_some();
            let mut originals: Vec<u32> = (0..sources.len() as u32).collect();
            let tangents = shading::vertex_tangents(
                &corner_tangents,
                &mut triangles,
                &mut originals,
                splits_mirror_seams,
            );
            sources = gather(&sources, &originals);
            normals = gather(&normals, &originals);
            tangents
        }
    };

    // A mapping is a UV set with a transform. A vertex has room for the material's first two.
    let mappings = appearance.mappings();
    let first_uvs = MappedUvs::read(
        primitive,
        mappings.first().copied().unwrap_or_default(),
        bin,
    );
    let second_uvs = mappings
        .get(1)
        .map(|&mapping| MappedUvs::read(primitive, mapping, bin));

    let mut vertices = Vec::with_capacity(sources.len());
    for ((&source, normal), tangent) in sources.iter().zip(normals).zip(tangents) {
        let source = source as usize;
        vertices.push(Vertex {
            position: positions[source].into(),
            tex_coord: first_uvs.get(source),
            normal: normal.into(),
            tangent: shading::usable_tangent(tangent, normal.into()),
            bone_weights: [1.0, 0.0, 0.0, 0.0],
            bone_indices: [0; 4],
        });
    }

    let colours = primitive
        .get(&Semantic::Colors(0))
        .filter(|_| appearance.shows_vertex_colours)
        .map(|list| read_colours(&list, appearance.alpha, bin));
    let extras = vertex_extras(&sources, second_uvs, colours);
    let geometry = Geometry {
        vertices,
        extras,
        triangles,
        morph_targets: None,
    };
    Ok((geometry, sources))
}

/// The elements of `values` at `indices`.
fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices
        .iter()
        .map(|&index| values[index as usize])
        .collect()
}

/// Returns the unit normal of each of `sources`. A primitive with none is shaded flat, as glTF
/// asks, which splits its vertices. Normals that are not numbers are replaced by smooth ones.
fn read_normals(
    primitive: &Primitive,
    positions: &[[f32; 3]],
    triangles: &mut [[u32; 3]],
    sources: &mut Vec<u32>,
    bin: &[u8],
) -> Vec<[f32; 3]> {
    let Some(accessor) = primitive.get(&Semantic::Normals) else {
        let flat = shading::split_by_face(&gather(positions, sources), triangles);
        *sources = gather(sources, &flat.originals);
        return flat.normals;
    };

    let stored = gather(&floats::<3>(&accessor, bin), sources);
    if are_valid_numbers(stored.as_flattened()) {
        stored.into_iter().map(shading::unit_normal).collect()
    } else {
        shading::normals(&gather(positions, sources), triangles)
    }
}

/// Whether a primitive's vertices have colours, other than plain white.
pub(super) fn is_painted(primitive: &Primitive, bin: &[u8]) -> bool {
    primitive.get(&Semantic::Colors(0)).is_some_and(|list| {
        let colours = read_colours(&list, AlphaMode::Opaque, bin);
        colours.iter().any(|&colour| colour != WHITE)
    })
}

/// Reads one UV set, or the first if the primitive lacks that one.
fn read_uvs(primitive: &Primitive, set: u32, bin: &[u8]) -> Option<Vec<[f32; 2]>> {
    let accessor = primitive
        .get(&Semantic::TexCoords(set))
        .or_else(|| primitive.get(&Semantic::TexCoords(0)))?;
    Some(floats::<2>(&accessor, bin))
}

/// A primitive's texture coordinates, with the transform that is to be baked into them.
struct MappedUvs {
    uvs: Option<Vec<[f32; 2]>>,
    mapping: UvMapping,
}

impl MappedUvs {
    fn read(primitive: &Primitive, mapping: UvMapping, bin: &[u8]) -> Self {
        Self {
            uvs: read_uvs(primitive, mapping.set, bin),
            mapping,
        }
    }

    /// The transformed coordinates of a vertex, or zero if they are not valid numbers.
    fn get(&self, source: usize) -> Vector2<f32> {
        let stored = self.uvs.as_ref().map_or([0.0; 2], |uvs| uvs[source]);
        let uv = self.mapping.apply(stored);
        if are_valid_numbers(&uv) {
            uv
        } else {
            Vector2::zeros()
        }
    }
}

/// Each vertex's second UV and colour. Empty if there is no second UV set and all are white.
fn vertex_extras(
    sources: &[u32],
    second_uvs: Option<MappedUvs>,
    colours: Option<Vec<[u8; 4]>>,
) -> Vec<Extra> {
    let colours = colours.filter(|colours| {
        sources
            .iter()
            .any(|&source| colours[source as usize] != WHITE)
    });
    if colours.is_none() && second_uvs.is_none() {
        return Vec::new();
    }

    let mut extras = Vec::with_capacity(sources.len());
    for &source in sources {
        let source = source as usize;
        extras.push(Extra {
            second_uv: second_uvs
                .as_ref()
                .map_or(Vector2::zeros(), |uvs| uvs.get(source)),
            colour: colours.as_ref().map_or(Extra::WHITE, |colours| {
                colours[source].map(|byte| f32::from(byte) / 255.0).into()
            }),
        });
    }
    extras
}

/// Reads a triangle list, strip or fan as a list of triangles.
fn read_triangles(
    primitive: &Primitive,
    vertex_count: usize,
    bin: &[u8],
    mesh_name: &str,
) -> Result<Vec<[u32; 3]>, Refusal> {
    let indices: Vec<u32> = match primitive.reader(|_| Some(bin)).read_indices() {
        Some(indices) => indices.into_u32().collect(),
        None => (0..vertex_count as u32).collect(),
    };
    if indices.iter().any(|&index| index as usize >= vertex_count) {
        return Err(damaged(format!(
            "a triangle of \"{mesh_name}\" uses a vertex that is not there"
        )));
    }
    if indices.len() < 3 || primitive.mode() == Mode::Triangles && !indices.len().is_multiple_of(3)
    {
        return Err(damaged(format!(
            "a triangle of \"{mesh_name}\" lacks a corner"
        )));
    }

    // Each run of three indices is a triangle of a strip, with every other one reversed to keep the
    // winding. A fan replaces the first corner, and a list takes every third run.
    let triangles =
        indices
            .windows(3)
            .enumerate()
            .filter_map(|(i, corners)| match primitive.mode() {
                Mode::TriangleFan => Some([indices[0], corners[1], corners[2]]),
                Mode::TriangleStrip if i % 2 == 1 => Some([corners[1], corners[0], corners[2]]),
                Mode::Triangles if i % 3 != 0 => None,
                _ => Some([corners[0], corners[1], corners[2]]),
            });
    Ok(triangles.collect())
}

/// Renumbers the triangles to skip unused vertices, and returns the old index of each that is left.
/// A VRM's primitives all share one list of vertices, so most are unused in each.
fn drop_unused(triangles: &mut [[u32; 3]], vertex_count: usize) -> Vec<u32> {
    let mut is_used = vec![false; vertex_count];
    for &index in triangles.as_flattened() {
        is_used[index as usize] = true;
    }
    let sources: Vec<u32> = (0..vertex_count as u32)
        .filter(|&index| is_used[index as usize])
        .collect();

    let mut new_indices = vec![0u32; vertex_count];
    for (new_index, &source) in sources.iter().enumerate() {
        new_indices[source as usize] = new_index as u32;
    }
    for index in triangles.as_flattened_mut() {
        *index = new_indices[*index as usize];
    }
    sources
}

/// Reads linear vertex colours as sRGB bytes. An opaque material ignores their alpha.
fn read_colours(list: &Accessor, alpha: AlphaMode, bin: &[u8]) -> Vec<[u8; 4]> {
    let encode = |[r, g, b, a]: [f32; 4]| {
        let colour = texels::encoded(
            Vec3::new(r, g, b),
            if alpha == AlphaMode::Opaque { 1.0 } else { a },
        );
        [colour.r, colour.g, colour.b, colour.a]
    };
    match list.dimensions() {
        Dimensions::Vec3 => floats::<3>(list, bin)
            .into_iter()
            .map(|[r, g, b]| encode([r, g, b, 1.0]))
            .collect(),
        _ => floats::<4>(list, bin).into_iter().map(encode).collect(),
    }
}

/// Reads a primitive's morph targets. `shapes` gives their names and default weights.
pub(super) fn blend_shapes(
    primitive: &Primitive,
    shapes: &[BlendShape],
    sources: &[u32],
    bin: &[u8],
    mesh_name: &str,
) -> Result<Vec<InputBlendShapeData>, Refusal> {
    let offsets = |accessor: Option<Accessor>| read_offsets(accessor, sources, bin, mesh_name);
    let mut targets = Vec::new();
    for (target, shape) in primitive.morph_targets().zip(shapes) {
        targets.push(InputBlendShapeData {
            default_weight: shape.weight,
            name: shape.name.clone(),
            positions: offsets(target.positions())?,
            normals: offsets(target.normals())?,
            tangents: offsets(target.tangents())?,
        });
    }
    Ok(targets)
}

/// Reads the non-zero offsets of one attribute of a morph target, by new vertex index.
fn read_offsets(
    accessor: Option<Accessor>,
    sources: &[u32],
    bin: &[u8],
    mesh_name: &str,
) -> Result<FxHashMap<u32, Vector3<f16>>, Refusal> {
    let Some(accessor) = accessor else {
        return Ok(Default::default());
    };
    let stored = floats::<3>(&accessor, bin);
    // The engine keeps offsets as 16-bit floats.
    let fits_f16 = stored
        .as_flattened()
        .iter()
        .all(|x| x.abs() <= f16::MAX.to_f32());
    if !fits_f16 {
        return Err(not_a_number(&format!("a blend shape of \"{mesh_name}\"")));
    }

    let mut offsets: FxHashMap<u32, Vector3<f16>> = FxHashMap::default();
    for (vertex, &source) in sources.iter().enumerate() {
        let offset = stored[source as usize];
        if offset != [0.0; 3] {
            offsets.insert(vertex as u32, offset.map(f16::from_f32).into());
        }
    }
    Ok(offsets)
}
