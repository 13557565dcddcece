//! Reads and sets the pose of a rigid body without the engine's faulty conversion of rotations.
//!
//! Fault: the engine misreads about one rotation in 2,000, by up to 166 degrees, when it converts a
//! matrix to a quaternion. On the next tick it writes its mistake back into the physics. Without
//! this workaround, that pulls the joints of a quarter of all ragdolls apart.
//!
//! It misreads only large rotations, and writes back only when a body's global transform changes.
//! So each body gets a parent pivot that we keep at its true pose, which leaves the engine only a
//! small rotation to read. The body's local transform cancels the pivot's movement, so that its
//! global transform does not change. **Read the pivot, never the body.**

use crate::math::{self, Quat};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    scene::{graph::Graph, node::Node},
};

/// The largest error in the engine's reading of a rotation that counts as correct, in radians.
const MAX_READ_ERROR: f32 = 2e-3;

/// The iterations that the engine allows its conversion from a matrix to a quaternion.
const ENGINE_ITERATIONS: usize = 16;

/// A rigid body and the pivot that tracks its true pose.
pub(crate) struct Pin {
    pivot: Handle<Node>,
    body: Handle<Node>,
    /// The local pose that we last gave the body. Any other was written by the physics.
    written_local_pose: Isometry3<f32>,
}

impl Pin {
    /// Pins `body`, which is a child of `pivot` with an identity local transform. The pivot's local
    /// transform is in world space.
    pub fn new(pivot: Handle<Node>, body: Handle<Node>) -> Self {
        Self {
            pivot,
            body,
            written_local_pose: Isometry3::identity(),
        }
    }

    /// Moves the pivot to the body's true world pose, and returns that. Call it on every tick.
    pub fn update(&mut self, graph: &mut Graph) -> Isometry3<f32> {
        let pivot_pose = local_pose(&graph[self.pivot]);
        let body_local_pose = local_pose(&graph[self.body]);
        // If physics has not run, there is nothing new to read.
        if body_local_pose == self.written_local_pose {
            return pivot_pose;
        }

        let mut true_pose = pivot_pose * body_local_pose;
        true_pose.rotation.renormalize();

        // The body keeps its old global transform, so that the engine writes nothing back.
        let old_global_pose = math::isometry(&graph[self.body].global_transform());
        self.write(graph, true_pose, true_pose.inv_mul(&old_global_pose));
        true_pose
    }

    /// Teleports the body to a world pose, unless the engine would misread its rotation. Returns
    /// whether it did.
    pub fn try_teleport(&mut self, graph: &mut Graph, pose: Isometry3<f32>) -> bool {
        let as_engine_reads_it = Quat::from_matrix_eps(
            pose.rotation.to_rotation_matrix().matrix(),
            f32::EPSILON,
            ENGINE_ITERATIONS,
            Quat::identity(),
        );
        // For a small rotation, the angle is twice the length of the quaternion's vector part.
        let error_radians = 2.0 * (as_engine_reads_it.inverse() * pose.rotation).imag().norm();

        let is_read_well = error_radians < MAX_READ_ERROR;
        if is_read_well {
            self.write(graph, pose, Isometry3::identity());
        }
        is_read_well
    }

    fn write(
        &mut self,
        graph: &mut Graph,
        pivot_pose: Isometry3<f32>,
        body_local_pose: Isometry3<f32>,
    ) {
        self.written_local_pose = body_local_pose;
        set_local_pose(&mut graph[self.pivot], pivot_pose);
        set_local_pose(&mut graph[self.body], body_local_pose);
    }
}

fn set_local_pose(node: &mut Node, pose: Isometry3<f32>) {
    node.local_transform_mut()
        .set_position(pose.translation.vector)
        .set_rotation(pose.rotation);
}

fn local_pose(node: &Node) -> Isometry3<f32> {
    let transform = node.local_transform();
    Isometry3::from_parts((**transform.position()).into(), **transform.rotation())
}
