//! Notices when the game shifts the world's origin under a falling body, or changes its size.
//!
//! A falling body does not follow its character's node. But if that node and the level both jump by
//! the same offset, the whole world has been moved, and the body must go along.

use super::physics::ground;
use crate::{
    math::{self, Vec3},
    ray::solids,
};
use dollworks_core::{ragdoll::Limbs, teleport};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{
        collider::InteractionGroups,
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// A model with a smaller scale counts as scaled to nothing, and cannot fall.
pub(super) const MIN_SCALE: f32 = 1e-4;
/// A falling body keeps its size through a smaller change of scale, as a fraction. Each change
/// makes it new rigid bodies.
const MIN_GROWTH: f32 = 0.005;
/// The level has jumped with a model if their jumps differ by less than this fraction of the model's.
/// So the level's jump must be more like that than like standing still.
const MAX_DISAGREEMENT: f32 = 0.5;

/// What has happened to a body's model in one tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Relocation {
    /// The rigid transform by which the whole world has jumped.
    pub origin_shift: Option<Isometry3<f32>>,
    /// The factor by which the model's scale has changed.
    pub growth: Option<f32>,
}

impl Relocation {
    /// Whether anything has happened.
    pub fn is_any(&self) -> bool {
        self.origin_shift.is_some() || self.growth.is_some()
    }
}

/// Watches the root of a falling body's model, and a landmark in the level.
pub(super) struct RelocationWatch {
    model_root: Handle<Node>,
    /// The root's position and rotation in the world, at the last call of [`Self::update`].
    model_pose: Isometry3<f32>,
    /// How fast the root's movement would then have carried the body's hips.
    model_velocity: Vec3,
    /// The root's scale in the world, as the rigid bodies have it.
    model_scale: f32,
    /// The last ground that the body was over. Until there is one, it is from [`find_landmark`].
    landmark: Handle<Node>,
    landmark_pose: Isometry3<f32>,
}

impl RelocationWatch {
    /// Starts to watch, from where both nodes are now.
    pub fn new(graph: &Graph, model_root: Handle<Node>, landmark: Handle<Node>) -> Self {
        let model_to_world = math::world_transform(graph, model_root);
        Self {
            model_root,
            model_pose: math::isometry(&model_to_world),
            model_velocity: Vec3::zeros(),
            model_scale: math::scale(&model_to_world),
            landmark,
            landmark_pose: ground::world_pose(graph, landmark),
        }
    }

    /// Returns what has happened since the last call, which was `dt` seconds ago. `ground` is the
    /// rigid body that the limbs are over, or `Handle::NONE`. Returns `None` if the model has been
    /// scaled to nothing.
    pub fn update(
        &mut self,
        graph: &Graph,
        limbs: &Limbs,
        ground: Handle<Node>,
        dt: f32,
    ) -> Option<Relocation> {
        let model_to_world = math::world_transform(graph, self.model_root);
        let scale = math::scale(&model_to_world);
        if !(MIN_SCALE..f32::INFINITY).contains(&scale) {
            return None;
        }
        let growth =
            Some(scale / self.model_scale).filter(|factor| (factor - 1.0).abs() > MIN_GROWTH);
        if growth.is_some() {
            self.model_scale = scale;
        }

        let origin_shift = self.origin_shift(graph, math::isometry(&model_to_world), limbs, dt);
        if graph.is_valid_handle(ground) && !ground::is_dynamic(graph, ground) {
            self.landmark = ground;
        } else if !graph.is_valid_handle(self.landmark) {
            self.landmark = any_landmark(graph);
        }
        self.landmark_pose = ground::world_pose(graph, self.landmark);
        Some(Relocation {
            origin_shift,
            growth,
        })
    }

    /// Records the root's new pose. Returns its jump, if the landmark has made the same one or is gone.
    fn origin_shift(
        &mut self,
        graph: &Graph,
        model_pose: Isometry3<f32>,
        limbs: &Limbs,
        dt: f32,
    ) -> Option<Isometry3<f32>> {
        let earlier_pose = std::mem::replace(&mut self.model_pose, model_pose);
        let earlier_velocity = std::mem::take(&mut self.model_velocity);
        if model_pose == earlier_pose {
            return None;
        }

        let hips = limbs.states[0].capsule.centre();
        let size = limbs.size_relative_to_human;
        let model_shift = model_pose * earlier_pose.inverse();
        let step = math::displacement(&model_shift, hips);
        if dt > 0.0 {
            self.model_velocity = step / dt;
        }
        if !teleport::is_certain_teleport(step, earlier_velocity, dt, size) {
            return None;
        }

        if !graph.is_valid_handle(self.landmark) {
            return Some(model_shift);
        }
        let level_shift = ground::world_pose(graph, self.landmark) * self.landmark_pose.inverse();
        // The game may also have moved the character within the level in this tick.
        let disagreement = math::displacement(&level_shift, hips) - step;
        (disagreement.norm() < MAX_DISAGREEMENT * step.norm()).then_some(level_shift)
    }
}

/// A node that stands for the level. It is the first rigid body under the hips that is not loose, at
/// most `max_depth` metres down. With none there, it is [`any_landmark`].
pub(super) fn find_landmark(
    graph: &Graph,
    limbs: &Limbs,
    level: InteractionGroups,
    max_depth: f32,
) -> Handle<Node> {
    let hips = limbs.states[0].capsule.centre();
    let mut bodies_under = solids(graph, hips, -limbs.gravity.up, max_depth, level)
        .map(|hit| graph[hit.collider].parent());
    if let Some(body) = bodies_under.find(|&body| !ground::is_dynamic(graph, body)) {
        return body;
    }

    // The ray also misses if the physics has not run since the last shift.
    any_landmark(graph)
}

/// The first static rigid body of the level, or else the scene's root.
fn any_landmark(graph: &Graph) -> Handle<Node> {
    let is_static = |node: &Node| {
        node.cast::<RigidBody>()
            .is_some_and(|body| body.body_type() == RigidBodyType::Static)
    };
    // Searching from the root leaves out the bodies of ragdolls, which have no parent.
    let mut nodes = graph.traverse_iter(graph.get_root());
    nodes
        .find(|(_, node)| is_static(node))
        .map_or(graph.get_root(), |(handle, _)| handle)
}
