//! Takes a frozen corpse along with the lift or the boat that it lies on.

use crate::{
    math::{self, Mat4},
    skeleton::Skeleton,
};
use dollworks_core::ragdoll::RagdollPlan;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Ties a corpse to the ground under it. It reads no bone while that ground is still.
pub(super) struct Ride {
    ground: Handle<Node>,
    model_root: Handle<Node>,
    /// The ground's global transform at the last call of [`Self::follow`].
    last_ground_transform: Mat4,
    /// The ground's world transform when it was last still.
    ground_at_rest: Mat4,
    /// The world transform of the model's root at that same time.
    root_at_rest: Mat4,
    /// Each bone's transform in the ground's space. It is kept only while the ground moves.
    pose_on_ground: Option<Vec<Mat4>>,
}

impl Ride {
    /// Ties a corpse to `ground`, where both are now. `None` if there is no such node.
    pub fn new(graph: &Graph, ground: Handle<Node>, skeleton: &Skeleton) -> Option<Self> {
        let last_ground_transform = graph.try_get_node(ground).ok()?.global_transform();
        let model_root = skeleton.root();
        Some(Self {
            ground,
            model_root,
            last_ground_transform,
            ground_at_rest: math::world_transform(graph, ground),
            root_at_rest: math::world_transform(graph, model_root),
            pose_on_ground: None,
        })
    }

    /// Whether neither the ground nor the model's root has moved, so that [`Self::follow`] has
    /// nothing to do.
    pub fn is_unmoved(&self, graph: &Graph) -> bool {
        is_gone_or_at(graph, self.ground, &self.ground_at_rest)
            && is_gone_or_at(graph, self.model_root, &self.root_at_rest)
    }

    /// If the ground has moved, returns a new world transform for each bone that a limb drives.
    /// Call it on each tick.
    pub fn follow(
        &mut self,
        graph: &Graph,
        skeleton: &Skeleton,
        plan: &RagdollPlan,
    ) -> Option<Vec<Option<Mat4>>> {
        // The global transform is a tick old, but costs nothing, so it serves to notice a move.
        let ground_transform = graph.try_get_node(self.ground).ok()?.global_transform();
        let is_still = ground_transform == self.last_ground_transform;
        self.last_ground_transform = ground_transform;
        if is_still {
            self.root_at_rest = graph.try_get_node(self.model_root).ok()?.global_transform();
            self.ground_at_rest = ground_transform;
            self.pose_on_ground = None;
            return None;
        }

        let pose_on_ground = self.pose_on_ground.get_or_insert_with(|| {
            let world_pose = skeleton.world_pose(graph);
            pose_in_ground_space(&world_pose, &self.ground_at_rest, &self.root_at_rest)
        });
        let ground_to_world =
            math::isometry(&math::world_transform(graph, self.ground)).to_homogeneous();
        Some(plan.driven_bone_transforms(pose_on_ground.iter().map(|bone| ground_to_world * bone)))
    }
}

fn is_gone_or_at(graph: &Graph, node: Handle<Node>, transform: &Mat4) -> bool {
    match graph.try_get_node(node) {
        Ok(node) => node.global_transform() == *transform,
        Err(_) => true,
    }
}

/// Each bone's transform relative to the ground, as it was before the ground began to move.
///
/// The model's root may have moved already, if it is a child of the ground. So the bones are first
/// taken back to where the root was.
fn pose_in_ground_space(
    world_pose: &[Mat4],
    ground_at_rest: &Mat4,
    root_at_rest: &Mat4,
) -> Vec<Mat4> {
    let rest_to_ground = math::isometry(ground_at_rest).inverse().to_homogeneous();
    // The first transform of a pose is that of the model's root.
    let world_to_model = math::inverse(&world_pose[0]);
    let world_to_ground = rest_to_ground * root_at_rest * world_to_model;
    world_pose
        .iter()
        .map(|bone| world_to_ground * bone)
        .collect()
}
