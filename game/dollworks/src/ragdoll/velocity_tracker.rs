//! Measures the speed of a living character, so that a death can keep its momentum.

use crate::math::{self, Vec3};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// If the velocities of two ticks in a row differ by more than this, one of them had a cut between
/// clips, or a correction of the character's place. In metres per second.
const MAX_SMOOTH_CHANGE: f32 = 1.5;

/// Follows the middle of a body, and its model's root.
#[derive(Default)]
pub(super) struct VelocityTracker {
    middle: Handle<Node>,
    /// Where the middle was drawn, and the tick of that look.
    last_middle: Option<(Vec3, u64)>,
    middle_velocity: Vec3,
    root: Handle<Node>,
    last_root: Option<Vec3>,
    /// In the last two ticks.
    root_velocities: [Vec3; 2],
}

impl VelocityTracker {
    pub fn new(middle: Handle<Node>, root: Handle<Node>) -> Self {
        Self {
            middle,
            root,
            ..Self::default()
        }
    }

    /// Call it on each tick, with the number and the length of that.
    pub fn watch(&mut self, graph: &Graph, tick: u64, dt: f32) {
        if dt > 0.0
            && let Ok(root) = graph.try_get_node(self.root)
        {
            let position = root.global_position();
            let last = self.last_root.replace(position).unwrap_or(position);
            self.root_velocities = [self.root_velocities[1], (position - last) / dt];
        }

        let Ok(middle) = graph.try_get_node(self.middle) else {
            return;
        };
        match self.last_middle {
            Some((last, last_tick)) if dt > 0.0 && tick <= last_tick + 1 => {
                self.middle_velocity = (middle.global_position() - last) / dt;
                self.last_middle = Some((middle.global_position(), tick));
            }
            // A node that is new, or was disabled, may not have been drawn where it is.
            _ => {
                self.middle_velocity = Vec3::zeros();
                self.last_middle = Some((
                    math::position(&math::world_transform(graph, self.middle)),
                    tick,
                ));
            }
        }
    }

    /// The velocity of the model's root: the slower of the last two, in case one was a teleport.
    pub fn root_velocity(&self) -> Vec3 {
        let [earlier, later] = self.root_velocities;
        slower(later, earlier)
    }

    /// The slower of this tick's velocity and the last one's, unless the two are alike.
    pub fn steadier_velocity(&self, graph: &Graph, dt: f32) -> Option<Vec3> {
        let Ok(middle) = graph.try_get_node(self.middle) else {
            return Some(Vec3::zeros());
        };
        let latest = (math::position(&math::world_transform(graph, self.middle))
            - middle.global_position())
            / dt;
        ((latest - self.middle_velocity).norm() > MAX_SMOOTH_CHANGE)
            .then(|| slower(latest, self.middle_velocity))
    }
}

fn slower(a: Vec3, b: Vec3) -> Vec3 {
    if a.norm() < b.norm() { a } else { b }
}
