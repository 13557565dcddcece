//! Reads one primitive's triangles, vertices and blend shapes, and checks their numbers.

use super::{
    accessors::floats,
    appearance::{Alpha, Appearance, Mapping},
    limits::are_numbers,
    refusal::{Refusal, damaged, not_a_number},
    shading,
};
use crate::{
    geometry::{Extra, Geometry},
    material::{shader, texels},
    math::Vec3,
};
use fyrox::{
    core::algebra::{Vector2, Vector3},
    fxhash::FxHashMap,
    scene::mesh::{
        surface::{BlendShape, InputBlendShapeData},
        vertex::AnimatedVertex,
    },
};
use gltf::{Accessor, Primitive, Semantic, accessor::Dimensions, mesh::Mode};
use half::f16;

/// The geometry with no weights yet, and each vertex's place in the primitive's lists. `mesh` is a name for messages.
pub(super) fn read(
    primitive: &Primitive,
    appearance: &Appearance,
    bin: &[u8],
    mesh: &str,
) -> Result<(Geometry, Vec<u32>), Refusal> {
    let positions = primitive
        .get(&Semantic::Positions)
        .map(|list| floats::<3>(&list, bin))
        .unwrap_or_default();
    if !are_numbers(positions.as_flattened()) {
        return Err(not_a_number(&format!("a vertex of \"{mesh}\"")));
    }
    let mut triangles = triangles(primitive, positions.len(), bin, mesh)?;
    let normals = primitive
        .get(&Semantic::Normals)
        .map(|list| floats::<3>(&list, bin));
    let normals = match normals.filter(|normals| are_numbers(normals.as_flattened())) {
        Some(normals) => normals.into_iter().map(shading::unit_normal).collect(),
        None => shading::normals(&positions, &triangles),
    };
    let uvs = |set| {
        let list = primitive
            .get(&Semantic::TexCoords(set))
            .or_else(|| primitive.get(&Semantic::TexCoords(0)));
        list.map(|list| floats::<2>(&list, bin))
    };

    let normal_map = appearance.texture(shader::NORMAL);
    let given = primitive
        .get(&Semantic::Tangents)
        .map(|list| floats::<4>(&list, bin));
    let corners = given
        .is_none()
        .then(|| uvs(normal_map.map_or(0, |map| map.mapping.set)))
        .flatten();
    let corners =
        corners.map(|uvs| shading::corner_tangents(&positions, &normals, &uvs, &triangles));
    let mut sources = drop_unused(&mut triangles, positions.len());
    let tangents = match given {
        Some(given) => sources
            .iter()
            .map(|&source| given[source as usize])
            .collect(),
        None => shading::vertex_tangents(
            &corners.unwrap_or_default(),
            &mut triangles,
            &mut sources,
            normal_map.is_some(),
        ),
    };

    let mapped = |mapping: &Mapping| {
        let (uvs, mapping) = (uvs(mapping.set), *mapping);
        move |source: usize| {
            let uv = mapping.apply(uvs.as_ref().map_or([0.0; 2], |uvs| uvs[source]));
            if are_numbers(&uv) {
                uv
            } else {
                Vector2::zeros()
            }
        }
    };
    let mappings = appearance.mappings();
    let (first_uv, second_uv) = (
        mapped(&mappings.first().copied().unwrap_or_default()),
        mappings.get(1).map(mapped),
    );
    let places = || sources.iter().map(|&source| source as usize);
    let vertices = places()
        .zip(tangents)
        .map(|(source, tangent)| AnimatedVertex {
            position: positions[source].into(),
            tex_coord: first_uv(source),
            normal: normals[source].into(),
            tangent: shading::usable_tangent(tangent, normals[source].into()),
            bone_weights: [1.0, 0.0, 0.0, 0.0],
            bone_indices: [0; 4],
        });

    let colours = primitive
        .get(&Semantic::Colors(0))
        .map(|list| colours(&list, appearance.alpha, bin));
    let colours = colours.filter(|colours| places().any(|source| colours[source] != [u8::MAX; 4]));
    let extras = places()
        .filter(|_| colours.is_some() || second_uv.is_some())
        .map(|source| Extra {
            second_uv: second_uv.as_ref().map_or(Vector2::zeros(), |uv| uv(source)),
            colour: colours.as_ref().map_or(Extra::WHITE, |colours| {
                colours[source].map(|byte| f32::from(byte) / 255.0).into()
            }),
        });
    Ok((
        Geometry {
            vertices: vertices.collect(),
            extras: extras.collect(),
            triangles,
            shapes: None,
        },
        sources,
    ))
}

fn triangles(
    primitive: &Primitive,
    count: usize,
    bin: &[u8],
    mesh: &str,
) -> Result<Vec<[u32; 3]>, Refusal> {
    let indices: Vec<u32> = match primitive.reader(|_| Some(bin)).read_indices() {
        Some(indices) => indices.into_u32().collect(),
        None => (0..count as u32).collect(),
    };
    if indices.iter().any(|&index| index as usize >= count) {
        return Err(damaged(format!(
            "a triangle of \"{mesh}\" uses a vertex that is not there"
        )));
    }
    if indices.len() < 3 || primitive.mode() == Mode::Triangles && !indices.len().is_multiple_of(3)
    {
        return Err(damaged(format!("a triangle of \"{mesh}\" lacks a corner")));
    }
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

/// Renumbers the triangles, and returns the vertices that they use. A VRM's primitives all share one list.
fn drop_unused(triangles: &mut [[u32; 3]], count: usize) -> Vec<u32> {
    let mut places = vec![None; count];
    triangles
        .as_flattened()
        .iter()
        .for_each(|&index| places[index as usize] = Some(0));
    let sources: Vec<u32> = (0..count as u32)
        .filter(|&index| places[index as usize].is_some())
        .collect();
    sources
        .iter()
        .zip(0..)
        .for_each(|(&source, place)| places[source as usize] = Some(place));
    triangles
        .as_flattened_mut()
        .iter_mut()
        .for_each(|index| *index = places[*index as usize].unwrap_or(0));
    sources
}

fn colours(list: &Accessor, alpha: Alpha, bin: &[u8]) -> Vec<[u8; 4]> {
    let encode = |[r, g, b, a]: [f32; 4]| {
        let colour = texels::encoded(
            Vec3::new(r, g, b),
            if alpha == Alpha::Opaque { 1.0 } else { a },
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

/// `shapes` gives the mesh's names and weights for them.
pub(super) fn blend_shapes(
    primitive: &Primitive,
    shapes: &[BlendShape],
    sources: &[u32],
    bin: &[u8],
    mesh: &str,
) -> Result<Vec<InputBlendShapeData>, Refusal> {
    let offsets = |list: Option<Accessor>| -> Result<FxHashMap<u32, Vector3<f16>>, Refusal> {
        let Some(all) = list.map(|list| floats::<3>(&list, bin)) else {
            return Ok(Default::default());
        };
        // The engine keeps these as 16-bit floats.
        if !all
            .as_flattened()
            .iter()
            .all(|x| x.abs() <= f16::MAX.to_f32())
        {
            return Err(not_a_number(&format!("a blend shape of \"{mesh}\"")));
        }
        let own = (0..).zip(sources.iter().map(|&source| all[source as usize]));
        Ok(own
            .filter(|(_, offset)| *offset != [0.0; 3])
            .map(|(i, offset)| (i, offset.map(f16::from_f32).into()))
            .collect())
    };
    let read = |(target, shape): (gltf::mesh::MorphTarget, &BlendShape)| {
        Ok(InputBlendShapeData {
            default_weight: shape.weight,
            name: shape.name.clone(),
            positions: offsets(target.positions())?,
            normals: offsets(target.normals())?,
            tangents: offsets(target.tangents())?,
        })
    };
    primitive.morph_targets().zip(shapes).map(read).collect()
}
