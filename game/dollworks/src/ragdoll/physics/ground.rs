//! Tracks the rigid body of the level that a ragdoll is over, so that it can ride a lift or a boat.
//!
//! The limbs' velocities are kept relative to that ground. There are two kinds:
//!
//! - A simulated ground has a velocity in the physics, and carries the limbs by contact.
//! - Any other is moved by its transform. The physics takes it for still, so the caller has to move
//!   the limbs along with it.
//!
//! The hips are limb 0, which all the others hang from. `level` has the collision groups with which
//! a ray hits the level, and no limb.

use crate::{
    math::{self, Vec3},
    ray::{first_solid, solids},
};
use dollworks_core::{
    ragdoll::{
        Capsule, Limbs,
        tuning::moving_ground::{MAX_GROUND_DISTANCE, MIN_SHARED_MOVEMENT, SEARCH_INTERVAL},
    },
    teleport,
};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle},
    graph::SceneGraph,
    scene::{
        collider::InteractionGroups,
        graph::{Graph, physics::Intersection},
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// The ground under one falling body, and how that moves.
#[derive(Default)]
pub(super) struct GroundTracker {
    body: Handle<Node>,
    /// The ground's pose in the world, as of the last update.
    pose: Isometry3<f32>,
    /// The ground's velocity at the hips, which the limbs' velocities are relative to. It is `None`
    /// until it has been measured.
    pub velocity: Option<Vec3>,
    /// The ground's velocity as the physics sees it, which is zero unless the ground is simulated.
    pub simulated_velocity: Vec3,
    seconds_to_search: f32,
    /// Whether `pose` was taken in the middle of a tick, so that no velocity can be measured from
    /// it.
    is_new: bool,
    /// Whether the limbs' starting velocities are relative to the ground already, as are those of
    /// a corpse that wakes on it. This holds until the ground's velocity is first known.
    starts_aboard: bool,
}

/// What [`GroundTracker::update`] has found.
pub(super) struct GroundUpdate {
    /// The rigid transform by which the ground has moved in the world, if it has.
    pub world_movement: Option<Isometry3<f32>>,
    /// Whether the ground is simulated, so that the physics has taken the limbs along.
    pub is_simulated: bool,
    /// Whether the limbs' rigid bodies must be given their velocities again.
    pub has_changed_velocities: bool,
}

impl GroundTracker {
    /// Starts on `body`. With `starts_aboard`, the limbs start with its speed added to theirs.
    pub fn new(graph: &Graph, body: Handle<Node>, starts_aboard: bool) -> Self {
        Self {
            body,
            pose: world_pose(graph, body),
            seconds_to_search: SEARCH_INTERVAL,
            is_new: true,
            starts_aboard,
            ..Self::default()
        }
    }

    /// The rigid body that it tracks, or `Handle::NONE`.
    pub fn body(&self) -> Handle<Node> {
        self.body
    }

    /// Takes the ground to have been where it is now all along, as after a shift of the origin.
    pub fn skip_movement(&mut self, graph: &Graph) {
        self.pose = world_pose(graph, self.body);
    }

    /// Measures how the ground has moved in a physics step of `dt` seconds, and makes the limbs'
    /// velocities relative to its new velocity.
    pub fn update(
        &mut self,
        graph: &Graph,
        limbs: &mut Limbs,
        level: InteractionGroups,
        dt: f32,
    ) -> GroundUpdate {
        let old_body = self.body;
        let old_pose = self.pose;
        let old_velocity = self.velocity;
        let old_simulated_velocity = self.simulated_velocity;

        self.search_when_due(graph, limbs, level, dt);
        self.pose = world_pose(graph, self.body);
        let is_same_ground = self.body == old_body && graph.is_valid_handle(self.body);
        let has_moved = is_same_ground && old_pose != self.pose;
        let shift = has_moved.then(|| self.pose * old_pose.inverse());

        let hips = limbs.states[0].capsule.centre();
        let simulated_velocity = self.simulated_velocity_at(graph, hips);
        let is_simulated = simulated_velocity.is_some();
        let can_measure = is_same_ground && !self.is_new;
        let measured_velocity = can_measure.then(|| {
            let step = shift.map_or(Vec3::zeros(), |shift| math::displacement(&shift, hips));
            match old_velocity {
                Some(old)
                    if teleport::is_certain_teleport(
                        step,
                        old,
                        dt,
                        limbs.size_relative_to_human,
                    ) =>
                {
                    old
                }
                _ => step / dt,
            }
        });
        self.velocity = simulated_velocity.or(measured_velocity);
        self.simulated_velocity = simulated_velocity.unwrap_or_default();
        self.is_new = false;

        // The limbs usually keep their velocity in the world when the ground's changes. But a
        // transform can jump, which would fling them, so on such a ground they keep their relative
        // one.
        let stays_on_unsimulated_ground = is_same_ground && !is_simulated && old_velocity.is_some();
        let velocity_change = if stays_on_unsimulated_ground || self.starts_aboard {
            Vec3::zeros()
        } else {
            old_velocity.unwrap_or_default() - self.velocity.unwrap_or_default()
        };
        for limb in &mut limbs.states {
            limb.velocity += velocity_change;
        }
        if !is_same_ground || self.velocity.is_some() {
            self.starts_aboard = false;
        }

        // A rigid body has its limb's velocity plus `simulated_velocity`. It needs no new velocity
        // if the changes to those two cancel.
        let cancelling_change = old_simulated_velocity - self.simulated_velocity;
        GroundUpdate {
            world_movement: shift,
            is_simulated,
            has_changed_velocities: velocity_change != cancelling_change,
        }
    }

    fn search_when_due(&mut self, graph: &Graph, limbs: &Limbs, level: InteractionGroups, dt: f32) {
        self.seconds_to_search -= dt;
        if self.seconds_to_search > 0.0 {
            return;
        }
        self.seconds_to_search = SEARCH_INTERVAL;
        self.body = body_under(graph, limbs, level);
    }

    /// The ground's velocity in the physics, at a point in the world. `None` unless it is
    /// simulated.
    fn simulated_velocity_at(&self, graph: &Graph, point: Vec3) -> Option<Vec3> {
        let body = graph.try_get_of_type::<RigidBody>(self.body).ok()?;
        match body.body_type() {
            RigidBodyType::Dynamic | RigidBodyType::KinematicVelocityBased => {
                let offset = point - self.pose.translation.vector;
                Some(body.lin_vel() + body.ang_vel().cross(&offset))
            }
            _ => None,
        }
    }
}

/// Looks for a wall that limbs would run into if the rigid body `ground` carried them by `shift`.
/// Returns the part of that movement which goes into the first such wall.
pub(in crate::ragdoll) fn blocked_movement(
    graph: &Graph,
    limbs: &[Capsule],
    ground: Handle<Node>,
    shift: &Isometry3<f32>,
    level: InteractionGroups,
) -> Option<Vec3> {
    for limb in limbs {
        for end in limb.ends {
            let step = math::displacement(shift, end);
            let Some(direction) = math::direction(step) else {
                continue;
            };
            let mut hits = solids(graph, end, direction, step.norm() + limb.radius, level);
            if let Some(wall) =
                hits.find(|hit| hit.toi > 0.0 && stands_in_the_way(graph, hit, ground, step))
            {
                return Some(wall.normal * step.dot(&wall.normal));
            }
        }
    }
    None
}

/// Whether the collider that a ray has hit stays behind while `ground` moves by `step`. Loose
/// things do not count, since the physics pushes those aside.
fn stands_in_the_way(graph: &Graph, hit: &Intersection, ground: Handle<Node>, step: Vec3) -> bool {
    let body = graph[hit.collider].parent();
    if body == ground || is_dynamic(graph, body) {
        return false;
    }
    // The engine's global transform is a tick old.
    let earlier_pose = math::isometry(&graph[body].global_transform());
    let wall_step = math::displacement(
        &(world_pose(graph, body) * earlier_pose.inverse()),
        hit.position.coords,
    );
    wall_step.dot(&step) < MIN_SHARED_MOVEMENT * step.norm_squared()
}

/// Whether a node is a loose rigid body, which the physics alone moves.
pub(in crate::ragdoll) fn is_dynamic(graph: &Graph, body: Handle<Node>) -> bool {
    graph
        .try_get_of_type::<RigidBody>(body)
        .is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
}

/// The position and rotation of a body in the world. It is the identity for a body that is gone.
pub(in crate::ragdoll) fn world_pose(graph: &Graph, body: Handle<Node>) -> Isometry3<f32> {
    math::isometry(&math::world_transform(graph, body))
}

/// The rigid body of the level that is under the hips, or `Handle::NONE`.
///
/// A dynamic one counts only if it is under every limb. So a raft is a ground, and a crate is not.
pub(in crate::ragdoll) fn body_under(
    graph: &Graph,
    limbs: &Limbs,
    level: InteractionGroups,
) -> Handle<Node> {
    let max_distance = MAX_GROUND_DISTANCE * limbs.size_relative_to_human;
    let mut under_each_limb = limbs.states.iter().map(|limb| {
        first_solid(
            graph,
            limb.capsule.centre(),
            -limbs.gravity.up,
            max_distance,
            level,
        )
        .map_or(Handle::NONE, |hit| graph[hit.collider].parent())
    });

    let under_hips = under_each_limb.next().unwrap_or_default();
    if is_dynamic(graph, under_hips) && under_each_limb.any(|body| body != under_hips) {
        Handle::NONE
    } else {
        under_hips
    }
}
