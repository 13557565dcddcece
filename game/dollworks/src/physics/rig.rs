//! The physical rig: one ragdoll's bodies and joints, and what can be done with them.
//!
//! In each tick: [`PhysicalRig::read`] the last step, [`PhysicalRig::push`] at will, and then
//! [`PhysicalRig::drive`] the next one.

use super::{
    blast::MAX_SPEED,
    bodies::{self, ANGULAR_DAMPING, Bodies, BodySettings},
    limbs::Limbs,
    pace,
    plan::RagdollPlan,
    push::{self, Push},
    rest::{LONGEST_REST_TIME, REST_TIME, Rest},
    snag::Snags,
};
use crate::{
    math::{self, Mat4, Vec3},
    rig::nodes,
};
use fyrox::{
    core::{pool::Handle, visitor::error::VisitError},
    graph::SceneGraph,
    scene::{
        collider::Collider,
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};
use std::sync::Arc;

/// The seconds after buckling at which a human that still sits is tipped over.
const TOPPLE_TIME: f32 = 1.2;
/// The damping grows for this many seconds of overtime.
const DAMPING_STEPS: f32 = 3.0;

pub(crate) struct PhysicalRig {
    limbs: Limbs,
    settings: BodySettings,
    bodies: Bodies,
    /// See `pace.rs`. The bodies' velocities are the limbs' times this.
    pace: f32,
    damping: f32,
    /// Whether the limbs have velocities that the bodies have yet to get.
    is_pushed: bool,
    may_topple: bool,
    /// Whether it has come to rest, and its bodies are static.
    is_fixed: bool,
    snags: Snags,
    rest: Rest,
}

impl PhysicalRig {
    /// `pose` has each bone's world transform. There are no bodies until [`Self::build`], but pushes are kept.
    pub fn new(plan: Arc<RagdollPlan>, pose: Vec<Mat4>, settings: BodySettings) -> Self {
        Self {
            limbs: Limbs::at_rest(plan, pose),
            settings,
            bodies: Bodies::default(),
            pace: 1.0,
            damping: ANGULAR_DAMPING,
            is_pushed: true,
            may_topple: false,
            is_fixed: false,
            snags: Snags::default(),
            rest: Rest::default(),
        }
    }

    /// Adds the bodies and joints to the scene, marked as those of `owner`.
    pub fn build(&mut self, graph: &mut Graph, owner: Handle<Node>) -> Result<(), VisitError> {
        self.bodies = bodies::build(graph, owner, &self.limbs.plan, &self.limbs.start_pose, &self.settings)?;
        Ok(())
    }

    pub fn is_built(&self) -> bool {
        self.bodies.root.is_some()
    }

    /// Reads the last physics step, and returns a target in the world for each bone that a limb drives.
    /// `None` if the bodies are gone, or their place is not a number.
    pub fn read(&mut self, graph: &mut Graph, dt: f32) -> Option<Vec<Option<Mat4>>> {
        let Limbs { states, start_capsules, .. } = &mut self.limbs;
        for ((limb, body), start) in states.iter_mut().zip(&mut self.bodies.limbs).zip(&*start_capsules) {
            let node = graph.try_get(body.node).ok()?;
            if !self.is_pushed {
                (limb.velocity, limb.spin) = (node.lin_vel() / self.pace, node.ang_vel() / self.pace);
            }
            let pose = body.pin.update(graph);
            limb.turn = pose.rotation;
            limb.capsule.ends =
                start.ends.map(|end| pose.translation.vector + pose.rotation * (end - start.centre()));
        }
        self.rest.watch(&self.limbs, dt, self.pace);
        let is_finite = self.limbs.states.iter().all(|limb| math::is_finite(&limb.capsule.centre()));
        is_finite.then(|| self.limbs.bone_targets())
    }

    pub fn push(&mut self, push: Push) {
        self.may_topple |= matches!(push, Push::Buckle(_));
        push.apply(&mut self.limbs, &self.settings);
        (self.is_pushed, self.is_fixed, self.rest) = (true, false, Rest::default());
    }

    /// Prepares the next physics step, which is `dt` seconds long.
    pub fn drive(&mut self, graph: &mut Graph, dt: f32) {
        if self.is_fixed || !self.is_built() {
            return;
        }
        if self.may_topple && self.rest.age > TOPPLE_TIME * self.limbs.size.sqrt() {
            self.may_topple = false;
            if push::topple(&mut self.limbs) {
                (self.is_pushed, self.rest.still_for) = (true, 0.0);
            }
        }
        if self.snags.is_due(dt) || self.pace != 1.0 {
            self.is_pushed |=
                self.snags.free(graph, &mut self.limbs, &self.bodies, &self.settings, self.rest.still_for);
        }
        if self.is_pushed {
            self.limbs
                .states
                .iter_mut()
                .for_each(|limb| limb.velocity = limb.velocity.cap_magnitude(MAX_SPEED));
        }
        let pace = pace::safe_pace(graph, &self.limbs, self.settings.level, dt);
        // Capsules would roll down a slope for far longer than a body does.
        let damping = ANGULAR_DAMPING * (1.0 + self.rest.overtime.floor().min(DAMPING_STEPS).powi(2));
        if pace == self.pace && damping == self.damping && !self.is_pushed {
            return;
        }
        (self.pace, self.damping, self.is_pushed) = (pace, damping, false);
        for (limb, body) in self.limbs.states.iter().zip(&self.bodies.limbs) {
            let Ok(node) = graph.try_get_mut(body.node) else { continue };
            if node.body_type() != RigidBodyType::Dynamic {
                node.set_body_type(RigidBodyType::Dynamic);
            }
            node.set_lin_vel(limb.velocity * pace);
            node.set_ang_vel(limb.spin * pace);
            node.set_gravity_scale(pace * pace);
            node.set_ang_damping(damping * pace);
        }
    }

    /// Makes the bodies static once they have stopped. True when they also bear no limb that still moves:
    /// otherwise each ragdoll in a heap would sink into the one that had just been removed beneath it.
    pub fn settle(&mut self, graph: &mut Graph) -> bool {
        let wait = if self.snags.are_clear() { REST_TIME } else { LONGEST_REST_TIME };
        if !self.is_fixed && self.rest.still_for >= wait {
            self.is_fixed = true;
            for body in &self.bodies.limbs {
                graph[body.node].set_body_type(RigidBodyType::Static);
                graph[body.node].set_lin_vel(Vec3::zeros());
                graph[body.node].set_ang_vel(Vec3::zeros());
            }
        }
        let is_moving_limb = |collider| {
            let Ok(collider) = graph.try_get::<Collider>(collider) else { return false };
            let body = graph.try_get_of_type::<RigidBody>(collider.parent());
            collider.collision_groups().memberships == self.settings.groups.memberships
                && body.is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
        };
        let colliders = self.bodies.limbs.iter().filter_map(|body| graph.try_get(body.collider).ok());
        let mut contacts = colliders.flat_map(|collider| collider.contacts(&graph.physics));
        self.is_fixed
            && !contacts.any(|contact| is_moving_limb(contact.collider1) || is_moving_limb(contact.collider2))
    }

    pub fn remove(self, graph: &mut Graph) {
        nodes::remove_all(graph, [self.bodies.root]);
    }

    /// In seconds.
    pub fn time_since_push(&self) -> f32 {
        self.rest.age
    }

    /// Of the first limb, in the world.
    pub fn position(&self) -> Vec3 {
        self.limbs.states[0].capsule.centre()
    }

    /// How far the first limb is below where it started, in metres.
    pub fn dropped(&self) -> f32 {
        self.limbs.start_capsules[0].centre().y - self.position().y
    }
}
