//! Plays the blend shapes that clips key, and puts them back afterwards.

use crate::skeleton::Skeleton;
use dollworks_core::animation::{Layer, Part};
use fyrox::graph::SceneGraph;
use fyrox::scene::{graph::Graph, mesh::Mesh};

/// The blend shapes that clips have moved: a mesh, a shape, and its weight before that.
pub(super) type MovedShapes = Vec<(usize, usize, f32)>;

pub(super) fn move_shapes(
    graph: &mut Graph,
    skeleton: &Skeleton,
    layers: &[Layer],
    moved: &mut MovedShapes,
) {
    let mut weights: Vec<_> = moved.iter().map(|&(.., source)| (source, false)).collect();
    let node = |mesh: usize| skeleton.nodes[mesh];
    for layer in layers {
        let below = weights.clone();
        if layer.part == Part::Whole {
            weights
                .iter_mut()
                .zip(&*moved)
                .for_each(|(own, moved)| own.0 += (moved.2 - own.0) * layer.weight);
        }
        for (mesh, shape, weight) in layer.clip.shapes(layer.time) {
            let Some(own) = graph
                .try_get_of_type::<Mesh>(node(mesh))
                .ok()
                .and_then(|own| own.blend_shapes().get(shape))
            else {
                continue;
            };
            let place = moved
                .iter()
                .position(|moved| (moved.0, moved.1) == (mesh, shape))
                .unwrap_or_else(|| {
                    moved.push((mesh, shape, own.weight));
                    weights.push((own.weight, false));
                    moved.len() - 1
                });
            let from = below.get(place).map_or(moved[place].2, |below| below.0);
            weights[place] = (from + (weight - from) * layer.weight, true);
        }
    }
    let mut weights = weights.into_iter();
    moved.retain(|&(mesh, shape, _)| {
        let (weight, is_keyed) = weights.next().unwrap_or_default();
        let mesh = graph.try_get_mut_of_type::<Mesh>(node(mesh)).ok();
        mesh.and_then(|mesh| mesh.blend_shapes_mut().get_mut(shape))
            .map(|own| own.weight = weight)
            .is_some()
            && is_keyed
    });
}
