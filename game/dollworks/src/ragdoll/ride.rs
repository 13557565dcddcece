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

pub(super) struct Ride {
    ground: Handle<Node>,
    root: Handle<Node>,
    /// The ground's global transform at the last look.
    drawn_at: Mat4,
    /// Where the ground and the model's root were, when the corpse last lay still.
    at_rest: [Mat4; 2],
    /// While the ground moves: each bone in its space.
    aboard: Option<Vec<Mat4>>,
}

impl Ride {
    pub fn new(graph: &Graph, ground: Handle<Node>, skeleton: &Skeleton) -> Option<Self> {
        let (drawn_at, root) = (
            graph.try_get_node(ground).ok()?.global_transform(),
            skeleton.root(),
        );
        Some(Self {
            ground,
            root,
            drawn_at,
            at_rest: [ground, root].map(|node| math::world_transform(graph, node)),
            aboard: None,
        })
    }

    /// Whether [`Self::follow`] would find all as it was.
    pub fn is_unmoved(&self, graph: &Graph) -> bool {
        let is_there = |(&node, place)| {
            graph
                .try_get_node(node)
                .ok()
                .is_none_or(|own| own.global_transform() == place)
        };
        [self.ground, self.root]
            .iter()
            .zip(self.at_rest)
            .all(is_there)
    }

    /// Call it on each tick. If the ground has moved, it returns a target in the world for each driven bone.
    pub fn follow(
        &mut self,
        graph: &Graph,
        skeleton: &Skeleton,
        plan: &RagdollPlan,
    ) -> Option<Vec<Option<Mat4>>> {
        let ground = graph.try_get_node(self.ground).ok()?.global_transform();
        if std::mem::replace(&mut self.drawn_at, ground) == ground {
            (self.at_rest, self.aboard) = (
                [
                    ground,
                    graph.try_get_node(self.root).ok()?.global_transform(),
                ],
                None,
            );
            return None;
        }
        let aboard = self.aboard.get_or_insert_with(|| {
            // The model's root may have gone along already, as the ground's child.
            let (pose, [ground, root]) = (skeleton.world_pose(graph), self.at_rest);
            let to_ground =
                math::isometry(&ground).inverse().to_homogeneous() * root * math::inverse(&pose[0]);
            pose.iter().map(|bone| to_ground * bone).collect()
        });
        let ground = math::isometry(&math::world_transform(graph, self.ground)).to_homogeneous();
        Some(plan.targets(aboard.iter().map(|bone| ground * bone)))
    }
}
