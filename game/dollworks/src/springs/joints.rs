//! Joins a [`Swing`] to the scene: it reads the bones that chains hang from, and writes the chains' joints.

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
    /// One for each of the plan's frames. The first is the model's root.
    frame_nodes: Vec<Handle<Node>>,
    /// One for each of the plan's joints.
    joint_nodes: Vec<Handle<Node>>,
    feet: Vec<Handle<Node>>,
}

/// A node of the body or of a chain has been removed.
pub(super) struct NodeIsGone;

impl SwingingJoints {
    /// Joints that `old` has too go on as they were.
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
            feet: plan.feet.iter().map(|&foot| host.nodes[foot]).collect(),
            swing: Swing::new(plan, old.map(|old| old.swing)),
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.swing.is_asleep()
    }

    /// Whether they sleep on a corpse that has not moved. This reads few nodes.
    pub fn lie_still(&self, graph: &Graph) -> bool {
        self.swing.lies_still(|frame| {
            Some(simd::affine(
                &graph
                    .try_get_node(self.frame_nodes[frame])
                    .ok()?
                    .global_transform(),
            ))
        })
    }

    /// Swings for `dt` seconds. `level` has the groups that the chains of a limp body lie on.
    pub fn advance(
        &mut self,
        graph: &mut Graph,
        environment: Environment,
        level: Option<InteractionGroups>,
        dt: f32,
    ) -> Result<(), NodeIsGone> {
        self.swing.prefetch();
        transforms::prefetch(graph, self.frame_nodes.iter().copied());
        let frames = self.read_frames(graph).ok_or(NodeIsGone)?;
        transforms::prefetch(graph, self.joint_nodes.iter().copied());

        let feet = || {
            self.feet
                .iter()
                .map(|&foot| simd::affine(&math::world_transform(graph, foot)).translation)
                .collect()
        };
        let cast_ray =
            |origin, direction, length| ray::hit(graph, origin, direction, length, level?);
        match self
            .swing
            .advance(frames, &feet, environment, &cast_ray, dt)
        {
            Some(played) => self.write(graph, &played),
            None => Ok(()),
        }
    }

    /// Puts the joints back as they were modelled.
    pub fn put_back(&self, graph: &mut Graph) {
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
        for (&node, frame) in self
            .frame_nodes
            .iter()
            .zip(&self.swing.plan().frames)
            .skip(1)
        {
            let local = graph.try_get_node(node).ok()?.local_transform().matrix();
            frames.push(frames[frame.parent] * simd::affine(&local));
        }
        Some(frames)
    }

    /// `played` has the joints that an item's clip turns, in their order. A clip of the body that keys
    /// a still bone puts it back on each tick, so sleeping joints are written too.
    fn write(&self, graph: &mut Graph, played: &[(usize, LocalPose)]) -> Result<(), NodeIsGone> {
        let mut played = played.iter().peekable();
        for (joint, (&node, rotation)) in self
            .joint_nodes
            .iter()
            .zip(self.swing.rotations())
            .enumerate()
        {
            let node = graph.try_get_node_mut(node).map_err(|_| NodeIsGone)?;
            if let Some((_, local)) = played.next_if(|(index, _)| *index == joint) {
                transforms::write(local, node);
            } else if let Some(rotation) = rotation
                && **node.local_transform().rotation() != rotation
            {
                // The engine keeps the matrix, which is quicker to work out while the node is at hand.
                node.local_transform_mut().set_rotation(rotation).matrix();
            }
        }
        Ok(())
    }
}
