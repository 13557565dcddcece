//! The body of the level that a ragdoll is over. On a lift or a boat, limbs move and rest against that.

use crate::{
    math::{self, Vec3},
    ray::first_solid,
};
use dollworks_core::ragdoll::Limbs;
use fyrox::{
    core::{
        algebra::{Isometry3, Point3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{
        collider::InteractionGroups,
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// The seconds between two searches.
const INTERVAL: f32 = 0.1;
/// How far under a limb the ground may be. In metres, for a human.
const DEPTH: f32 = 1.5;

#[derive(Default)]
pub(super) struct Ground {
    body: Handle<Node>,
    place: Isometry3<f32>,
    /// The limbs' velocities count from this. `None` until it has been measured.
    pub velocity: Option<Vec3>,
    /// The same, if the physics knows of it. It takes a body that is moved by its transform for a still one.
    pub drift: Vec3,
    /// In seconds from now.
    next_search: f32,
    /// Whether `place` is from the middle of a tick, and so gives no velocity.
    is_new: bool,
    /// Whether the limbs' first velocities count from the ground's already.
    is_aboard: bool,
}

pub(super) struct Motion {
    pub shift: Isometry3<f32>,
    /// Whether the physics has taken the limbs along.
    pub is_simulated: bool,
}

impl Ground {
    pub fn new(graph: &Graph, body: Handle<Node>, is_aboard: bool) -> Self {
        Self {
            body,
            place: place(graph, body),
            next_search: INTERVAL,
            is_new: true,
            is_aboard,
            ..Self::default()
        }
    }

    /// Call it after each step of `dt` seconds. Returns how the ground has moved, and whether the limbs'
    /// bodies need their velocities again.
    pub fn follow(
        &mut self,
        graph: &Graph,
        limbs: &mut Limbs,
        level: InteractionGroups,
        dt: f32,
    ) -> (Option<Motion>, bool) {
        let (before, drift_before) = (self.velocity, self.drift);
        self.next_search -= dt;
        let body = if self.next_search > 0.0 {
            self.body
        } else {
            self.next_search = INTERVAL;
            under(graph, limbs, level)
        };
        let place = place(graph, body);
        let is_same =
            std::mem::replace(&mut self.body, body) == body && graph.is_valid_handle(body);
        let last = std::mem::replace(&mut self.place, place);
        let shift = (is_same && last != place).then(|| place * last.inverse());

        let hips = limbs.states[0].capsule.centre();
        let simulated = graph
            .try_get_of_type::<RigidBody>(body)
            .ok()
            .filter(|body| {
                matches!(
                    body.body_type(),
                    RigidBodyType::Dynamic | RigidBodyType::KinematicVelocityBased
                )
            });
        let drift = simulated
            .map(|body| body.lin_vel() + body.ang_vel().cross(&(hips - place.translation.vector)));
        let measured = shift.map_or(Vec3::zeros(), |shift| {
            ((shift * Point3::from(hips)).coords - hips) / dt
        });
        let is_measured = !std::mem::take(&mut self.is_new) && is_same;
        (self.velocity, self.drift) = (
            drift.or(is_measured.then_some(measured)),
            drift.unwrap_or_default(),
        );

        // A transform can jump, so only a change of ground passes its speed on to the limbs.
        let is_carried = is_same && drift.is_none() && before.is_some() || self.is_aboard;
        self.is_aboard &= is_same && self.velocity.is_none();
        let change = if is_carried {
            Vec3::zeros()
        } else {
            before.unwrap_or_default() - self.velocity.unwrap_or_default()
        };
        limbs
            .states
            .iter_mut()
            .for_each(|limb| limb.velocity += change);
        (
            shift.map(|shift| Motion {
                shift,
                is_simulated: drift.is_some(),
            }),
            change != drift_before - self.drift,
        )
    }
}

/// The identity for a body that is gone.
pub(super) fn place(graph: &Graph, body: Handle<Node>) -> Isometry3<f32> {
    math::isometry(&math::world_transform(graph, body))
}

/// The body under the first limb. A loose one counts only if it is under every limb, as a crate is not.
pub(super) fn under(graph: &Graph, limbs: &Limbs, level: InteractionGroups) -> Handle<Node> {
    let mut bodies = limbs.states.iter().map(|limb| {
        let hit = first_solid(
            graph,
            limb.capsule.centre(),
            -Vec3::y(),
            DEPTH * limbs.size,
            level,
        );
        hit.map_or(Handle::NONE, |hit| graph[hit.collider].parent())
    });
    let first = bodies.next().unwrap_or_default();
    let is_loose = graph
        .try_get_of_type::<RigidBody>(first)
        .is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic);
    if is_loose && bodies.any(|other| other != first) {
        Handle::NONE
    } else {
        first
    }
}
