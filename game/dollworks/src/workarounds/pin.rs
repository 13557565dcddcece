//! Fault: the engine misreads about one rotation in 2,000, by up to 166 degrees, and on the next tick
//! writes its mistake back into the physics. That tears a quarter of plain ragdolls.
//!
//! It misreads only large rotations, and writes back only when a body's global transform changes.
//! So each body gets a pivot that we keep at its true pose, leaving the engine a small turn to read,
//! and a local transform that holds its global one still. **Read the pivot, never the body.**

use crate::math::{self, Quat};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    scene::{graph::Graph, node::Node},
};

pub(crate) struct Pin {
    pivot: Handle<Node>,
    body: Handle<Node>,
    written: Isometry3<f32>,
}

impl Pin {
    /// `body` is a child of `pivot` with no transform of its own, and `pivot` is in world space.
    pub fn new(pivot: Handle<Node>, body: Handle<Node>) -> Self {
        Self {
            pivot,
            body,
            written: Isometry3::identity(),
        }
    }

    /// Returns the body's true pose. Call it on every tick.
    pub fn update(&mut self, graph: &mut Graph) -> Isometry3<f32> {
        let (pivot, body) = (local(&graph[self.pivot]), local(&graph[self.body]));
        // If physics has not run, there is nothing new to read.
        if body == self.written {
            return pivot;
        }
        let mut pose = pivot * body;
        pose.rotation.renormalize();
        let held = math::isometry(&graph[self.body].global_transform());
        self.write(graph, pose, pose.inv_mul(&held));
        pose
    }

    /// Puts the body at `pose`, unless the engine would misread that. Returns whether it did.
    pub fn place(&mut self, graph: &mut Graph, pose: Isometry3<f32>) -> bool {
        /// In radians.
        const MISREAD: f32 = 2e-3;
        // As the engine reads it.
        let read = Quat::from_matrix_eps(
            pose.rotation.to_rotation_matrix().matrix(),
            f32::EPSILON,
            16,
            Quat::identity(),
        );
        let is_read_well = 2.0 * (read.inverse() * pose.rotation).imag().norm() < MISREAD;
        if is_read_well {
            self.write(graph, pose, Isometry3::identity());
        }
        is_read_well
    }

    fn write(&mut self, graph: &mut Graph, pivot: Isometry3<f32>, body: Isometry3<f32>) {
        self.written = body;
        for (node, local) in [(self.pivot, pivot), (self.body, body)] {
            graph[node]
                .local_transform_mut()
                .set_position(local.translation.vector)
                .set_rotation(local.rotation);
        }
    }
}

fn local(node: &Node) -> Isometry3<f32> {
    let transform = node.local_transform();
    Isometry3::from_parts((**transform.position()).into(), **transform.rotation())
}
