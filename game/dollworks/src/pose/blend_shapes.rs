//! Plays the blend shapes (morph targets) of clips and of the face, and restores their weights once
//! nothing moves them any more.
//!
//! A layer is one clip at one time, with the weight by which it is blended over the layers below.

use crate::skeleton::Skeleton;
use dollworks_core::animation::{Layer, Part, Playback};
use fyrox::{
    core::{pool::Handle, visitor::prelude::*},
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};

/// The engine's weights are in percent.
const FULL_WEIGHT: f32 = 100.0;

/// The blend shapes that clips or the face control at present. The caller keeps it from one tick to the next.
pub(super) type MovedShapes = Vec<MovedShape>;

/// A blend shape whose weight a clip or the face has changed.
#[derive(Clone, Copy, Debug, Default, Visit)]
pub(super) struct MovedShape {
    /// The mesh's index among the skeleton's nodes.
    mesh: usize,
    /// The shape's index in that mesh.
    shape: usize,
    /// The weight that it had before that.
    original_weight: f32,
}

/// The result of blending the layers for one [`MovedShape`].
#[derive(Clone, Copy)]
struct BlendedWeight {
    weight: f32,
    /// Whether any of this tick's layers keys the shape.
    is_keyed: bool,
}

impl BlendedWeight {
    fn unkeyed(weight: f32) -> Self {
        Self {
            weight,
            is_keyed: false,
        }
    }
}

/// The same shapes, for a changed skeleton of the same body. Those of a mesh that has gone are left out.
pub(super) fn renumbered(moved: &[MovedShape], old: &Skeleton, new: &Skeleton) -> MovedShapes {
    let in_new = |entry: &MovedShape| {
        let mesh = new
            .nodes
            .iter()
            .position(|node| Some(node) == old.nodes.get(entry.mesh))?;
        Some(MovedShape { mesh, ..*entry })
    };
    moved.iter().filter_map(in_new).collect()
}

/// Blends the shape weights of the layers, the lowest first, and then those of the face. It writes them to
/// the meshes.
///
/// A shape joins `moved` when a layer first keys it. Once no layer does, it gets its original
/// weight back and leaves the list.
pub(super) fn move_shapes(
    graph: &mut Graph,
    skeleton: &Skeleton,
    playback: Option<&Playback>,
    moved: &mut MovedShapes,
) {
    let mut blended: Vec<BlendedWeight> = moved
        .iter()
        .map(|entry| BlendedWeight::unkeyed(entry.original_weight))
        .collect();
    if let Some(playback) = playback {
        for layer in playback.visible_layers() {
            blend_layer(graph, skeleton, layer, moved, &mut blended);
        }
        for face_shape in &playback.face_shapes {
            if let Some(index) = find_or_add(
                graph,
                skeleton,
                face_shape.mesh,
                face_shape.shape,
                moved,
                &mut blended,
            ) {
                let result = &mut blended[index];
                result.weight += (FULL_WEIGHT - result.weight) * face_shape.weight;
                result.is_keyed = true;
            }
        }
    }

    let mut kept_count = 0;
    for (index, result) in blended.iter().enumerate() {
        let entry = moved[index];
        // A saved entry may be for a model that has changed since.
        let node = skeleton.nodes.get(entry.mesh).copied().unwrap_or_default();
        let shape_exists = write_weight(graph, node, entry.shape, result.weight);
        if shape_exists && result.is_keyed {
            moved[kept_count] = entry;
            kept_count += 1;
        }
    }
    moved.truncate(kept_count);
}

/// Blends one layer over `blended`, which has an entry for each of `moved`, in the same order. A
/// shape that is keyed for the first time is added to both.
fn blend_layer(
    graph: &Graph,
    skeleton: &Skeleton,
    layer: &Layer,
    moved: &mut MovedShapes,
    blended: &mut Vec<BlendedWeight>,
) {
    let lower_layers = blended.clone();

    // A whole-body layer fades the shapes that it does not key back to their original weights.
    // Those that it does key are overwritten below.
    if layer.part == Part::Whole {
        for (result, entry) in blended.iter_mut().zip(moved.iter()) {
            result.weight += (entry.original_weight - result.weight) * layer.weight;
        }
    }

    for (mesh, shape, keyed_weight) in layer.clip.blend_shape_weights_at(layer.time) {
        let Some(index) = find_or_add(graph, skeleton, mesh, shape, moved, blended) else {
            continue;
        };

        let weight_below = match lower_layers.get(index) {
            Some(below) => below.weight,
            None => moved[index].original_weight,
        };
        blended[index] = BlendedWeight {
            weight: weight_below + (keyed_weight - weight_below) * layer.weight,
            is_keyed: true,
        };
    }
}

/// The index of a shape in `moved` and in `blended`, to both of which it is added if it is new. `None` if
/// there is no such mesh or shape.
fn find_or_add(
    graph: &Graph,
    skeleton: &Skeleton,
    mesh: usize,
    shape: usize,
    moved: &mut MovedShapes,
    blended: &mut Vec<BlendedWeight>,
) -> Option<usize> {
    let original_weight = read_weight(graph, skeleton.nodes[mesh], shape)?;
    let known = moved
        .iter()
        .position(|entry| entry.mesh == mesh && entry.shape == shape);
    if known.is_none() {
        moved.push(MovedShape {
            mesh,
            shape,
            original_weight,
        });
        blended.push(BlendedWeight::unkeyed(original_weight));
    }
    Some(known.unwrap_or(moved.len() - 1))
}

/// The weight of a mesh's blend shape. `None` if there is no such mesh or shape.
fn read_weight(graph: &Graph, node: Handle<Node>, shape: usize) -> Option<f32> {
    let mesh = graph.try_get_of_type::<Mesh>(node).ok()?;
    Some(mesh.blend_shapes().get(shape)?.weight)
}

/// Sets the weight of a mesh's blend shape. Returns false if there is no such mesh or shape.
fn write_weight(graph: &mut Graph, node: Handle<Node>, shape: usize, weight: f32) -> bool {
    let Ok(mesh) = graph.try_get_mut_of_type::<Mesh>(node) else {
        return false;
    };
    let Some(blend_shape) = mesh.blend_shapes_mut().get_mut(shape) else {
        return false;
    };
    blend_shape.weight = weight;
    true
}
