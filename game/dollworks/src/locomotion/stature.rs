//! Scales a model to a given height, and stands it upright on its character's node.

use crate::{
    math::{self, Vec3},
    skeleton::height::{height_factor, lift},
};
use dollworks_core::animation::HumanoidMetrics;
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};

/// Scales `model` to be `height` metres tall. Unless it is the `character` itself, it is also stood
/// on its parent's origin, facing +Z.
///
/// A model that differs from `height` by no more than the fraction `leeway` keeps its size.
pub(super) fn fit(
    graph: &mut Graph,
    character: Handle<Node>,
    model: Handle<Node>,
    metrics: &HumanoidMetrics,
    height: f32,
    leeway: f32,
) {
    let is_within_leeway = (metrics.height / height - 1.0).abs() <= leeway;
    let scale_to_height = if is_within_leeway {
        1.0
    } else {
        height / metrics.height
    };
    // The character's body shape may make it taller or shorter than others, and that applies on
    // top.
    let scale = scale_to_height * height_factor(&graph[model]);

    let mut fitted = graph[model].local_transform().clone();
    fitted.set_scale(Vec3::repeat(scale));
    // Only the game may move and rotate the character's own node.
    if model != character {
        // Upright space has the model's units, with the floor at 0, Y up and Z ahead.
        let raised = math::position(&metrics.model_to_upright) + Vec3::y() * lift(&graph[model]);
        fitted
            .set_rotation(math::rotation(&metrics.model_to_upright))
            .set_position(raised * scale);
    }

    // Setting an equal value would still cut the transform's link to the prefab.
    if fitted.matrix() != graph[model].local_transform().matrix() {
        *graph[model].local_transform_mut() = fitted;
    }
}
