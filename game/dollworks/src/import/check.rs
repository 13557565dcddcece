//! The checks that keep a damaged model file away from the engine.

use super::{
    document::{Document, LARGEST, index, list},
    limits::{MAX_DEPTH, MAX_NODES, MAX_VERTICES, are_numbers, limit, too_deep},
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

/// Floats, or what they are quantised to.
const NUMBERS: &[DataType] = &[F32, I8, U8, I16, U16];

/// A document that passes can be read with the `gltf` crate's readers, which panic on a bad one.
pub(super) fn parse(document: &Document) -> Result<gltf::Document, Refusal> {
    limit("nodes", list(&document.json, "nodes").len(), MAX_NODES)?;
    unchecked_indices(&document.json)?;
    let root = serde_json::from_str(&document.json.to_string()).map_err(damaged)?;
    let parsed = gltf::Document::from_json(root).map_err(damaged)?;
    if parsed.nodes().len() == 0 {
        return Err("there is nothing in it. Check what was selected when it was exported.".into());
    }
    parsed
        .accessors()
        .try_for_each(|accessor| bounds(&accessor, &document.bin))?;
    hierarchy(&parsed)?;
    meshes(&parsed)?;
    if document
        .roots
        .iter()
        .any(|&root| root >= parsed.nodes().len())
    {
        return Err(damaged("its scene lists a node that is not there"));
    }
    for skin in parsed.skins() {
        let bones = skin.joints().len();
        if let Some(matrices) = skin.inverse_bind_matrices() {
            holds(&matrices, &[Mat4], &[F32])?;
            if matrices.count() < bones {
                return Err(damaged("a skin has fewer bind matrices than bones"));
            }
        }
    }
    for channel in parsed.animations().flat_map(|clip| clip.channels()) {
        holds(&channel.sampler().input(), &[Scalar], &[F32])?;
        let output = channel.sampler().output();
        match channel.target().property() {
            Property::Translation | Property::Scale => holds(&output, &[Vec3], &[F32])?,
            Property::Rotation => holds(&output, &[Vec4], NUMBERS)?,
            Property::MorphTargetWeights => holds(&output, &[Scalar], NUMBERS)?,
        }
    }
    Ok(parsed)
}

/// What the parser follows without checking it first.
fn unchecked_indices(json: &Value) -> Result<(), Refusal> {
    let within = |value: &Value, name| index(value).is_some_and(|i| i < list(json, name).len());
    let mut primitives = list(json, "meshes")
        .iter()
        .flat_map(|mesh| list(mesh, "primitives"));
    if !primitives.all(|primitive| within(&primitive["attributes"]["POSITION"], "accessors")) {
        return Err(damaged("a mesh has no positions"));
    }
    let mut channels = list(json, "animations")
        .iter()
        .flat_map(|clip| list(clip, "channels"));
    if !channels.all(|channel| within(&channel["target"]["node"], "nodes")) {
        return Err(damaged("a clip moves something that is not there"));
    }
    Ok(())
}

fn bounds(accessor: &Accessor, bin: &[u8]) -> Result<(), Refusal> {
    limit("values in one list", accessor.count(), 6 * MAX_VERTICES)?;
    let fits = |view: View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = count.checked_sub(1).map(|last| {
            last.saturating_mul(stride)
                .saturating_add(offset)
                .saturating_add(size)
        });
        stride >= size
            && end.is_some_and(|end| end <= view.length())
            && view.offset().saturating_add(view.length()) <= bin.len()
    };
    let size = accessor.size();
    let dense = accessor
        .view()
        .is_none_or(|view| fits(view, accessor.offset(), accessor.count(), size));
    let sparse = accessor.sparse().is_none_or(|sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        fits(
            indices.view(),
            indices.offset(),
            sparse.count(),
            indices.index_type().size(),
        ) && fits(values.view(), values.offset(), sparse.count(), size)
    });
    if !(dense && sparse) {
        return Err(damaged(format!(
            "accessor {} is empty, or runs past its data",
            accessor.index()
        )));
    }
    Ok(())
}

fn holds(accessor: &Accessor, shapes: &[Dimensions], types: &[DataType]) -> Result<(), Refusal> {
    if !shapes.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
        return Err(damaged(format!(
            "accessor {} holds the wrong kind of numbers",
            accessor.index()
        )));
    }
    Ok(())
}

fn hierarchy(parsed: &gltf::Document) -> Result<(), Refusal> {
    let mut parents = vec![None; parsed.nodes().len()];
    for node in parsed.nodes() {
        let name = node.name().unwrap_or_default();
        let (position, rotation, scale) = node.transform().decomposed();
        if !are_numbers(position.iter().chain(&rotation).chain(&scale))
            || rotation.iter().all(|x| x.abs() < 1.0 / LARGEST)
        {
            return Err(not_a_number(&format!("the transform of \"{name}\"")));
        }
        if node
            .children()
            .any(|child| parents[child.index()].replace(node.index()).is_some())
        {
            return Err(damaged(format!("a child of \"{name}\" has two parents")));
        }
    }
    for node in 0..parents.len() {
        if std::iter::successors(Some(node), |&node| parents[node])
            .nth(MAX_DEPTH)
            .is_some()
        {
            return Err(too_deep());
        }
    }
    Ok(())
}

fn meshes(parsed: &gltf::Document) -> Result<(), Refusal> {
    let of_meshes = parsed.meshes().map(|mesh| (mesh.name(), mesh.weights()));
    let mut weights = of_meshes.chain(parsed.nodes().map(|node| (node.name(), node.weights())));
    if let Some((name, _)) = weights.find(|(_, weights)| !are_numbers(weights.unwrap_or_default()))
    {
        return Err(not_a_number(&format!(
            "a blend shape's weight in \"{}\"",
            name.unwrap_or_default()
        )));
    }
    for primitive in parsed.meshes().flat_map(|mesh| mesh.primitives()) {
        let count = primitive
            .get(&Semantic::Positions)
            .map_or(0, |positions| positions.count());
        for (semantic, accessor) in primitive.attributes() {
            if accessor.count() != count {
                return Err(damaged(format!(
                    "a mesh's {} list does not match its vertices",
                    semantic.to_string()
                )));
            }
            match semantic {
                Semantic::Positions | Semantic::Normals => holds(&accessor, &[Vec3], NUMBERS)?,
                Semantic::Tangents => holds(&accessor, &[Vec4], NUMBERS)?,
                Semantic::TexCoords(_) => holds(&accessor, &[Vec2], NUMBERS)?,
                Semantic::Colors(_) => holds(&accessor, &[Vec3, Vec4], NUMBERS)?,
                Semantic::Joints(_) => holds(&accessor, &[Vec4], &[U8, U16])?,
                Semantic::Weights(_) => holds(&accessor, &[Vec4], &[F32, U8, U16])?,
                _ => {}
            }
        }
        if let Some(indices) = primitive.indices() {
            holds(&indices, &[Scalar], &[U8, U16, U32])?;
        }
        for list in primitive
            .morph_targets()
            .flat_map(|shape| [shape.positions(), shape.normals(), shape.tangents()])
            .flatten()
        {
            holds(&list, &[Vec3], NUMBERS)?;
            if list.count() != count {
                return Err(damaged("a blend shape does not match its mesh's vertices"));
            }
        }
    }
    Ok(())
}

/// Scales that are each in range can still multiply out of it.
pub(super) fn placed(graph: &Graph) -> Result<(), Refusal> {
    match graph
        .linear_iter()
        .find(|node| !are_numbers(&node.global_transform()))
    {
        Some(node) => Err(not_a_number(&format!(
            "the transform of \"{}\"",
            node.name()
        ))),
        None => Ok(()),
    }
}
