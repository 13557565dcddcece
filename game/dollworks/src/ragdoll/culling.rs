//! Keeps a corpse's meshes from being culled when its bones leave its node behind.

use crate::{
    math::{self, Vec3},
    mesh::bounds::refresh_bounds,
    skeleton::Skeleton,
};
use fyrox::{graph::SceneGraph, scene::graph::Graph};

/// Refreshes the bounds of a body whose bones are on the move, as seldom as it can.
#[derive(Default)]
pub(super) struct MovingBounds {
    /// Where the middle of the body was at the last refresh, in the model's space.
    centre: Vec3,
    slack: f32,
}

impl MovingBounds {
    pub fn follow(&mut self, graph: &mut Graph, skeleton: &Skeleton) {
        let [root, middle] =
            [skeleton.root(), skeleton.middle()].map(|node| math::world_transform(graph, node));
        let middle = math::position(&middle);
        if (middle - math::point(&root, self.centre)).norm() >= self.slack
            && graph.is_valid_handle(skeleton.root())
        {
            (self.centre, self.slack) = (
                math::point(&math::inverse(&root), middle),
                refresh_bounds(graph, skeleton, true),
            );
        }
    }
}
