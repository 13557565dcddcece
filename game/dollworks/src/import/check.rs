//! The checks that keep a damaged model file away from the engine.

use super::{
    document::{Document, LARGEST, index, list},
    limits::{MAX_DEPTH, MAX_NODES, MAX_TRIANGLES, are_valid_numbers, check_limit, too_deep},
    refusal::{Refusal, damaged, not_a_number},
};
use fyrox::scene::graph::Graph;
use gltf::{
    Accessor, Semantic,
    accessor::{
        DataType::{self, F32, I8, I16, U8, U16, U32},
        Dimensions::{self, Mat4, Scalar, Vec2, Vec3, Vec4},
    },
    animation::Property,
    buffer::View,
};
use serde_json::Value;

/// The component types that can be read as floats: floats, and their quantised forms.
const FLOAT_TYPES: &[DataType] = &[F32, I8, U8, I16, U16];

/// The most elements in one accessor: three indices for each of the most triangles.
const MAX_ACCESSOR_ELEMENTS: usize = 3 * MAX_TRIANGLES;

/// Parses and validates a document. One that passes can be read with the `gltf` crate's readers,
/// which panic on a bad one.
pub(super) fn parse(document: &Document) -> Result<gltf::Document, Refusal> {
    check_limit("nodes", list(&document.json, "nodes").len(), MAX_NODES)?;
    check_raw_indices(&document.json)?;

    let root = serde_json::from_str(&document.json.to_string()).map_err(damaged)?;
    let parsed = gltf::Document::from_json(root).map_err(damaged)?;
    let node_count = parsed.nodes().len();
    if node_count == 0 {
        return Err("there is nothing in it. Check what was selected when it was exported.".into());
    }

    for accessor in parsed.accessors() {
        check_bounds(&accessor, &document.bin)?;
    }
    check_hierarchy(&parsed)?;
    check_morph_weights(&parsed)?;
    for primitive in parsed.meshes().flat_map(|mesh| mesh.primitives()) {
        check_primitive(&primitive)?;
    }
    if document.roots.iter().any(|&root| root >= node_count) {
        return Err(damaged("its scene lists a node that is not there"));
    }
    check_skins(&parsed)?;
    check_channels(&parsed)?;
    Ok(parsed)
}

fn check_skins(parsed: &gltf::Document) -> Result<(), Refusal> {
    for skin in parsed.skins() {
        if let Some(matrices) = skin.inverse_bind_matrices() {
            check_format(&matrices, &[Mat4], &[F32])?;
            if matrices.count() < skin.joints().len() {
                return Err(damaged("a skin has fewer bind matrices than bones"));
            }
        }
    }
    Ok(())
}

fn check_channels(parsed: &gltf::Document) -> Result<(), Refusal> {
    for channel in parsed.animations().flat_map(|clip| clip.channels()) {
        check_format(&channel.sampler().input(), &[Scalar], &[F32])?;
        let output = channel.sampler().output();
        match channel.target().property() {
            Property::Translation | Property::Scale => check_format(&output, &[Vec3], &[F32])?,
            Property::Rotation => check_format(&output, &[Vec4], FLOAT_TYPES)?,
            Property::MorphTargetWeights => check_format(&output, &[Scalar], FLOAT_TYPES)?,
        }
    }
    Ok(())
}

/// Checks the indices that the `gltf` crate's parser follows without checking them first.
fn check_raw_indices(json: &Value) -> Result<(), Refusal> {
    let points_into =
        |value: &Value, name| index(value).is_some_and(|i| i < list(json, name).len());

    let mut primitives = list(json, "meshes")
        .iter()
        .flat_map(|mesh| list(mesh, "primitives"));
    if !primitives.all(|primitive| points_into(&primitive["attributes"]["POSITION"], "accessors")) {
        return Err(damaged("a mesh has no positions"));
    }

    let mut channels = list(json, "animations")
        .iter()
        .flat_map(|clip| list(clip, "channels"));
    if !channels.all(|channel| points_into(&channel["target"]["node"], "nodes")) {
        return Err(damaged("a clip moves something that is not there"));
    }
    Ok(())
}

/// Checks that an accessor has elements, and that all of them are inside the buffer.
fn check_bounds(accessor: &Accessor, bin: &[u8]) -> Result<(), Refusal> {
    check_limit(
        "values in one list",
        accessor.count(),
        MAX_ACCESSOR_ELEMENTS,
    )?;

    let element_size = accessor.size();
    let dense_fits = accessor.view().is_none_or(|view| {
        fits_in_view(
            &view,
            accessor.offset(),
            accessor.count(),
            element_size,
            bin,
        )
    });
    let sparse_fits = accessor.sparse().is_none_or(|sparse| {
        let indices = sparse.indices();
        let values = sparse.values();
        let count = sparse.count();
        let index_size = indices.index_type().size();
        fits_in_view(&indices.view(), indices.offset(), count, index_size, bin)
            && fits_in_view(&values.view(), values.offset(), count, element_size, bin)
    });
    if !(dense_fits && sparse_fits) {
        return Err(damaged(format!(
            "accessor {} is empty, or runs past its data",
            accessor.index()
        )));
    }
    Ok(())
}

/// Whether `count` elements, starting `offset` bytes into a view, are inside both the view and the
/// buffer. A count of zero does not fit.
fn fits_in_view(view: &View, offset: usize, count: usize, element_size: usize, bin: &[u8]) -> bool {
    let Some(last) = count.checked_sub(1) else {
        return false;
    };
    let stride = view.stride().unwrap_or(element_size);
    let end = last
        .saturating_mul(stride)
        .saturating_add(offset)
        .saturating_add(element_size);
    stride >= element_size
        && end <= view.length()
        && view.offset().saturating_add(view.length()) <= bin.len()
}

/// Checks that an accessor has one of these dimensions, and one of these component types.
fn check_format(
    accessor: &Accessor,
    dimensions: &[Dimensions],
    types: &[DataType],
) -> Result<(), Refusal> {
    if !dimensions.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
        return Err(damaged(format!(
            "accessor {} holds the wrong kind of numbers",
            accessor.index()
        )));
    }
    Ok(())
}

/// Checks that the nodes have valid transforms, and form trees that are not too deep.
fn check_hierarchy(parsed: &gltf::Document) -> Result<(), Refusal> {
    let mut parents = vec![None; parsed.nodes().len()];
    for node in parsed.nodes() {
        let name = node.name().unwrap_or_default();
        let (position, rotation, scale) = node.transform().decomposed();
        // `LARGEST` is the greatest magnitude that a valid number may have. A quaternion whose
        // parts are all under `1 / LARGEST` is too near zero to be normalised.
        let is_zero_rotation = rotation.iter().all(|x| x.abs() < 1.0 / LARGEST);
        if !are_valid_numbers(position.iter().chain(&rotation).chain(&scale)) || is_zero_rotation {
            return Err(not_a_number(&format!("the transform of \"{name}\"")));
        }
        for child in node.children() {
            if parents[child.index()].is_some() {
                return Err(damaged(format!("a child of \"{name}\" has two parents")));
            }
            parents[child.index()] = Some(node.index());
        }
    }

    // A loop of parents has no end, so the depth limit catches that too.
    for node in 0..parents.len() {
        let mut ancestors = std::iter::successors(Some(node), |&node| parents[node]);
        if ancestors.nth(MAX_DEPTH).is_some() {
            return Err(too_deep());
        }
    }
    Ok(())
}

/// Checks the default morph target weights, which both meshes and nodes can give.
fn check_morph_weights(parsed: &gltf::Document) -> Result<(), Refusal> {
    let of_meshes = parsed.meshes().map(|mesh| (mesh.name(), mesh.weights()));
    let of_nodes = parsed.nodes().map(|node| (node.name(), node.weights()));
    for (name, weights) in of_meshes.chain(of_nodes) {
        if !are_valid_numbers(weights.unwrap_or_default()) {
            let name = name.unwrap_or_default();
            return Err(not_a_number(&format!(
                "a blend shape's weight in \"{name}\""
            )));
        }
    }
    Ok(())
}

/// Checks the format of each of a primitive's accessors, and that they agree on the vertex count.
fn check_primitive(primitive: &gltf::Primitive) -> Result<(), Refusal> {
    let vertex_count = primitive
        .get(&Semantic::Positions)
        .map_or(0, |positions| positions.count());
    for (semantic, accessor) in primitive.attributes() {
        if accessor.count() != vertex_count {
            return Err(damaged(format!(
                "a mesh's {} list does not match its vertices",
                semantic.to_string()
            )));
        }
        match semantic {
            Semantic::Positions | Semantic::Normals => {
                check_format(&accessor, &[Vec3], FLOAT_TYPES)?
            }
            Semantic::Tangents => check_format(&accessor, &[Vec4], FLOAT_TYPES)?,
            Semantic::TexCoords(_) => check_format(&accessor, &[Vec2], FLOAT_TYPES)?,
            Semantic::Colors(_) => check_format(&accessor, &[Vec3, Vec4], FLOAT_TYPES)?,
            Semantic::Joints(_) => check_format(&accessor, &[Vec4], &[U8, U16])?,
            Semantic::Weights(_) => check_format(&accessor, &[Vec4], &[F32, U8, U16])?,
            _ => {}
        }
    }

    if let Some(indices) = primitive.indices() {
        check_format(&indices, &[Scalar], &[U8, U16, U32])?;
    }

    for target in primitive.morph_targets() {
        let accessors = [target.positions(), target.normals(), target.tangents()];
        for offsets in accessors.into_iter().flatten() {
            check_format(&offsets, &[Vec3], FLOAT_TYPES)?;
            if offsets.count() != vertex_count {
                return Err(damaged("a blend shape does not match its mesh's vertices"));
            }
        }
    }
    Ok(())
}

/// Checks the world transforms of a built scene. Scales that are each in range can still multiply
/// out of it.
pub(super) fn world_transforms(graph: &Graph) -> Result<(), Refusal> {
    for node in graph.linear_iter() {
        if !are_valid_numbers(&node.global_transform()) {
            let name = node.name();
            return Err(not_a_number(&format!("the transform of \"{name}\"")));
        }
    }
    Ok(())
}
