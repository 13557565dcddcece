//! Keeps a corpse's meshes from being culled when its bones leave its node behind.

use crate::{
    math::{self, Vec3},
    mesh::bounds::refresh_bounds,
    skeleton::Skeleton,
};
use fyrox::{graph::SceneGraph, scene::graph::Graph};

/// Refreshes the culling bounds of a body whose bones are on the move, as seldom as it can.
#[derive(Default)]
pub(super) struct MovingBounds {
    /// Where the middle of the body was at the last refresh, in the model's space.
    local_centre: Vec3,
    /// How far the middle may move from there before the next refresh, in metres. It starts at 0,
    /// so that the first call refreshes.
    max_drift: f32,
}

impl MovingBounds {
    /// Refreshes the bounds if the body has moved too far for the old ones. Call it after moving
    /// the bones.
    pub fn refresh_if_moved(&mut self, graph: &mut Graph, skeleton: &Skeleton) {
        let model_to_world = math::world_transform(graph, skeleton.root());
        let world_centre = math::position(&math::world_transform(graph, skeleton.centre_node()));
        let drift = (world_centre - math::point(&model_to_world, self.local_centre)).norm();
        if drift >= self.max_drift && graph.is_valid_handle(skeleton.root()) {
            self.local_centre = math::point(&math::inverse(&model_to_world), world_centre);
            // The body's meshes are refreshed along with the worn ones.
            let with_body = true;
            self.max_drift = refresh_bounds(graph, skeleton, with_body);
        }
    }
}
