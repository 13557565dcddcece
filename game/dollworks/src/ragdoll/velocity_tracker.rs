//! Measures the speed of a living character, so that a death can keep its momentum.

use crate::math::{self, Vec3};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// If the velocities of two ticks in a row differ by more than this, one of them had a cut between
/// clips, or a correction of the character's position. In metres per second.
const MAX_SMOOTH_CHANGE: f32 = 1.5;

/// Measures the world velocities of a body's middle bone (a humanoid's hips) and of its model's
/// root, by finite differences.
#[derive(Default)]
pub(super) struct VelocityTracker {
    middle: Handle<Node>,
    /// The middle bone's world position at the last sample, and the number of that tick.
    last_middle: Option<(Vec3, u64)>,
    middle_velocity: Vec3,
    root: Handle<Node>,
    last_root: Option<Vec3>,
    /// The root's velocity in each of the last two ticks, the earlier first.
    root_velocities: [Vec3; 2],
}

impl VelocityTracker {
    /// Makes a tracker for these two nodes, with no samples yet.
    pub fn new(middle: Handle<Node>, root: Handle<Node>) -> Self {
        Self {
            middle,
            root,
            ..Self::default()
        }
    }

    /// Samples both nodes. Call it on each tick, with the tick's number and its length in seconds.
    pub fn watch(&mut self, graph: &Graph, tick: u64, dt: f32) {
        if dt > 0.0
            && let Ok(root) = graph.try_get_node(self.root)
        {
            let position = root.global_position();
            let last = self.last_root.replace(position).unwrap_or(position);
            let [_, previous_velocity] = self.root_velocities;
            self.root_velocities = [previous_velocity, (position - last) / dt];
        }

        let Ok(middle) = graph.try_get_node(self.middle) else {
            return;
        };
        match self.last_middle {
            Some((last, last_tick)) if dt > 0.0 && tick <= last_tick + 1 => {
                self.middle_velocity = (middle.global_position() - last) / dt;
                self.last_middle = Some((middle.global_position(), tick));
            }
            // Start again. The global position of a node that is new, or was disabled, may be
            // stale.
            _ => {
                self.middle_velocity = Vec3::zeros();
                let position = math::position(&math::world_transform(graph, self.middle));
                self.last_middle = Some((position, tick));
            }
        }
    }

    /// The velocity of the model's root: the slower of the last two, in case one was a teleport.
    pub fn root_velocity(&self) -> Vec3 {
        let [earlier, later] = self.root_velocities;
        slower(later, earlier)
    }

    /// A velocity to give the whole body, if its motion in this tick cannot be trusted: the slower
    /// of this tick's and the last one's. `None` if the two are alike, so that each limb can keep
    /// its measured velocity. It is zero if the middle bone is gone.
    pub fn steadier_velocity(&self, graph: &Graph, dt: f32) -> Option<Vec3> {
        let Ok(middle) = graph.try_get_node(self.middle) else {
            return Some(Vec3::zeros());
        };
        // The engine's global position is a tick old, while `world_transform` is up to date.
        let position = math::position(&math::world_transform(graph, self.middle));
        let latest = (position - middle.global_position()) / dt;
        let has_jumped = (latest - self.middle_velocity).norm() > MAX_SMOOTH_CHANGE;
        has_jumped.then(|| slower(latest, self.middle_velocity))
    }
}

fn slower(a: Vec3, b: Vec3) -> Vec3 {
    if a.norm() < b.norm() { a } else { b }
}
