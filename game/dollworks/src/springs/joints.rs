//! Connects the spring solver, [`Swing`], to the scene.
//!
//! The solver reads a [`SpringPlan`]'s frames, which are the bones of the body whose world
//! transforms it needs. It writes the plan's joints, which are the bones of the chains.
//!
//! A chain is a line of bones that swings, such as a tail. The host is the body that has the
//! chains, and it is limp while it is a falling ragdoll or a corpse.

use crate::{math, pose::transforms, ray, skeleton::Skeleton};
use dollworks_core::{
    animation::LocalPose,
    simd::{self, Affine},
    springs::{Environment, SpringPlan, Swing},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{collider::InteractionGroups, graph::Graph, node::Node},
};
use std::sync::Arc;

/// A character's chains in motion, with their nodes.
pub(super) struct SwingingJoints {
    swing: Swing,
    /// The node of each of the plan's frames. The first is the model's root.
    frame_nodes: Vec<Handle<Node>>,
    /// The node of each of the plan's joints.
    joint_nodes: Vec<Handle<Node>>,
    foot_nodes: Vec<Handle<Node>>,
}

/// The error that a node of the body or of a chain has been removed.
pub(super) struct NodeIsGone;

impl SwingingJoints {
    /// Starts to swing the joints of `plan`. Those that `old` also has keep their motion.
    pub fn new(
        plan: Arc<SpringPlan>,
        host: &Skeleton,
        joint_nodes: Vec<Handle<Node>>,
        old: Option<Self>,
    ) -> Self {
        Self {
            frame_nodes: plan
                .frames
                .iter()
                .map(|frame| host.nodes[frame.bone])
                .collect(),
            joint_nodes,
            foot_nodes: plan
                .foot_bones
                .iter()
                .map(|&foot| host.nodes[foot])
                .collect(),
            swing: Swing::new(plan, old.map(|old| old.swing)),
        }
    }

    /// Whether all chains have come to rest.
    pub fn is_asleep(&self) -> bool {
        self.swing.is_asleep()
    }

    /// Whether the chains sleep on a corpse that has not moved, so that a tick can be skipped. This
    /// is cheap, since it reads only the bones that the chains hang from.
    pub fn sleep_on_unmoved_corpse(&self, graph: &Graph) -> bool {
        self.swing.lies_still(|frame| {
            let node = graph.try_get_node(self.frame_nodes[frame]).ok()?;
            Some(simd::affine(&node.global_transform()))
        })
    }

    /// Swings the chains for `dt` seconds, and writes the result to their nodes.
    ///
    /// `ground_groups` selects the colliders that the chains of a limp body lie on. With `None`, no
    /// ray is cast to find them.
    pub fn advance(
        &mut self,
        graph: &mut Graph,
        environment: Environment,
        ground_groups: Option<InteractionGroups>,
        dt: f32,
    ) -> Result<(), NodeIsGone> {
        // The prefetches load memory into the processor's cache a step before it is needed.
        self.swing.prefetch();
        transforms::prefetch(graph, self.frame_nodes.iter().copied());
        let frames = self.read_frames(graph).ok_or(NodeIsGone)?;
        transforms::prefetch(graph, self.joint_nodes.iter().copied());

        let world_feet = || {
            self.foot_nodes
                .iter()
                .map(|&foot| simd::affine(&math::world_transform(graph, foot)).translation)
                .collect()
        };
        let cast_ray =
            |origin, direction, length| ray::hit(graph, origin, direction, length, ground_groups?);
        let result = self
            .swing
            .advance(frames, &world_feet, environment, &cast_ray, dt);

        // The solver gives no pose if a frame is not finite or has no size.
        match result {
            Some(clip_poses) => self.write_joints(graph, &clip_poses),
            None => Ok(()),
        }
    }

    /// Puts the joints back in their rest pose.
    pub fn reset_to_rest(&self, graph: &mut Graph) {
        for (joint, &node) in self.swing.plan().joints.iter().zip(&self.joint_nodes) {
            if let Ok(node) = graph.try_get_node_mut(node) {
                transforms::apply(&joint.rest, node.local_transform_mut());
            }
        }
    }

    /// Each frame's transform in the world, as of now. `None` if a node is gone.
    fn read_frames(&self, graph: &Graph) -> Option<Vec<Affine>> {
        let root = self.frame_nodes[0];
        if !graph.is_valid_handle(root) {
            return None;
        }

        let mut frames = Vec::with_capacity(self.frame_nodes.len());
        frames.push(simd::affine(&math::world_transform(graph, root)));

        let below_root = self
            .frame_nodes
            .iter()
            .zip(&self.swing.plan().frames)
            .skip(1);
        for (&node, frame) in below_root {
            let local = graph.try_get_node(node).ok()?.local_transform().matrix();
            frames.push(frames[frame.parent] * simd::affine(&local));
        }
        Some(frames)
    }

    /// Writes the solver's result to the joints' nodes. `clip_poses` has the index and local pose
    /// of each joint that an item's clip animates, in the order of the joints.
    ///
    /// Sleeping joints are written too, since a clip of the body that has a constant key for such a
    /// bone resets it on each tick.
    fn write_joints(
        &self,
        graph: &mut Graph,
        clip_poses: &[(usize, LocalPose)],
    ) -> Result<(), NodeIsGone> {
        let mut clip_poses = clip_poses.iter().peekable();
        let joints = self.joint_nodes.iter().zip(self.swing.rotations());
        for (joint, (&handle, swung_rotation)) in joints.enumerate() {
            let node = graph.try_get_node_mut(handle).map_err(|_| NodeIsGone)?;
            if let Some((_, local_pose)) = clip_poses.next_if(|(index, _)| *index == joint) {
                transforms::write(local_pose, node);
            } else if let Some(rotation) = swung_rotation
                && **node.local_transform().rotation() != rotation
            {
                let transform = node.local_transform_mut();
                transform.set_rotation(rotation);
                // The engine caches the matrix. It is cheaper to compute now, while the node is in
                // the processor's cache, than when the engine asks for it.
                transform.matrix();
            }
        }
        Ok(())
    }
}
