//! Tells a living character's speed from a jump in its place, such as a teleport or a cut between clips.

use crate::math::{self, Vec3};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// A larger change of velocity from one tick to the next is a jump. In metres per second.
const LARGEST_CHANGE: f32 = 1.5;

/// Follows the middle of a body.
#[derive(Default)]
pub(crate) struct Track {
    node: Handle<Node>,
    /// Where it was drawn, and the engine's elapsed time at that look.
    last: Option<(Vec3, f32)>,
    velocity: Vec3,
    root: Handle<Node>,
    /// Where the model's root was drawn, and its velocity in the last two ticks.
    root_was: Option<Vec3>,
    travels: [Vec3; 2],
}

impl Track {
    pub fn new([node, root]: [Handle<Node>; 2]) -> Self {
        Self {
            node,
            root,
            ..Self::default()
        }
    }

    /// Call it on each tick. `now` is the engine's elapsed time.
    pub fn watch(&mut self, graph: &Graph, now: f32, dt: f32) {
        if let Some(place) = graph
            .try_get_node(self.root)
            .ok()
            .filter(|_| dt > 0.0)
            .map(|own| own.global_position())
        {
            self.travels = [
                self.travels[1],
                (place - self.root_was.replace(place).unwrap_or(place)) / dt,
            ];
        }
        let Ok(node) = graph.try_get_node(self.node) else {
            return;
        };
        // A node that is new, or was disabled, may not have been drawn where it is.
        let (position, velocity) = match self
            .last
            .filter(|&(_, time)| dt > 0.0 && now - time < 1.5 * dt)
        {
            Some((last, _)) => (node.global_position(), (node.global_position() - last) / dt),
            None => (
                math::position(&math::world_transform(graph, self.node)),
                Vec3::zeros(),
            ),
        };
        (self.last, self.velocity) = (Some((position, now)), velocity);
    }

    /// For a body whose bones have not moved on each tick: its root's velocity, the slower of the last two, to miss a jump.
    pub fn travel(&self) -> Vec3 {
        self.travels[usize::from(self.travels[1].norm() < self.travels[0].norm())]
    }

    /// If this tick's move or the last one's was a jump: the velocity of the other.
    pub fn across_jump(&self, graph: &Graph, dt: f32) -> Option<Vec3> {
        let Ok(node) = graph.try_get_node(self.node) else {
            return Some(Vec3::zeros());
        };
        let latest = (math::position(&math::world_transform(graph, self.node))
            - node.global_position())
            / dt;
        let slower = if latest.norm() < self.velocity.norm() {
            latest
        } else {
            self.velocity
        };
        ((latest - self.velocity).norm() > LARGEST_CHANGE).then_some(slower)
    }
}
