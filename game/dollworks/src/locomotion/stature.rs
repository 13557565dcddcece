//! Brings a model to a height, and stands it on its character.

use crate::{
    math::{self, Vec3},
    skeleton::height::height_factor,
};
use dollworks_core::animation::HumanoidMetrics;
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// A model whose height is within `leeway` of the wanted one, as a share, keeps its own.
pub(super) fn fit(
    graph: &mut Graph,
    character: Handle<Node>,
    model: Handle<Node>,
    metrics: &HumanoidMetrics,
    height: f32,
    leeway: f32,
) {
    let scale = if (metrics.height / height - 1.0).abs() <= leeway {
        1.0
    } else {
        height / metrics.height
    };
    let scale = scale * height_factor(&graph[model]);
    let mut wanted = graph[model].local_transform().clone();
    wanted.set_scale(Vec3::repeat(scale));
    // The character's own node is the game's to move and turn.
    if model != character {
        wanted
            .set_rotation(math::rotation(&metrics.upright))
            .set_position(math::position(&metrics.upright) * scale);
    }
    // Setting an equal value would still cut its link to the prefab.
    if wanted.matrix() != graph[model].local_transform().matrix() {
        *graph[model].local_transform_mut() = wanted;
    }
}
