//! A ragdoll while it falls: reads the bodies, prepares their next step, and moves the bones.
//! `push.rs`, `snag.rs` and `rest.rs` add to it.

use super::{
    Capsule,
    blast::MAX_SPEED,
    bodies::{self, ANGULAR_DAMPING, Bodies, Material},
    pace,
    plan::Plan,
    rest::Rest,
    snag::Snags,
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    skeleton::Skeleton,
};
use fyrox::{
    core::{pool::Handle, visitor::error::VisitError},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use std::sync::Arc;

/// One limb in the world, as of now.
#[derive(Clone, Copy)]
pub(super) struct Moving {
    pub capsule: Capsule,
    /// Since the fall began.
    pub turn: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Moving {
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(&(point - self.capsule.centre()))
    }
}

pub(super) struct Fall {
    pub plan: Arc<Plan>,
    pub bodies: Bodies,
    /// The ticks for which it has waited for its bodies, holding its pose and keeping its pushes.
    pub waited: u32,
    pub material: Material,
    /// Each bone's world transform, and each limb's capsule, when the fall began.
    pub start_pose: Vec<Mat4>,
    pub start_capsules: Vec<Capsule>,
    pub limbs: Vec<Moving>,
    /// About 1 for a human.
    pub size: f32,
    /// See `pace.rs`. The bodies' velocities are ours times this.
    pub pace: f32,
    damping: f32,
    /// Whether `limbs` holds velocities that the bodies have yet to get.
    pub pushed: bool,
    /// Whether it has yet to be checked for having sat down.
    pub may_topple: bool,
    pub snags: Snags,
    pub rest: Rest,
}

impl Fall {
    /// It has no bodies until [`Self::build`], but can be pushed.
    pub fn begin(plan: Arc<Plan>, pose: Vec<Mat4>, material: &Material) -> Self {
        let capsules: Vec<_> = plan.world_capsules(&pose).collect();
        let still = |&capsule| Moving {
            capsule,
            turn: Quat::identity(),
            velocity: Vec3::zeros(),
            spin: Vec3::zeros(),
        };
        let limbs = capsules.iter().map(still).collect();
        let size = capsules.iter().map(Capsule::length).sum::<f32>() / capsules.len() as f32 / 0.35;
        Self {
            plan,
            bodies: Bodies::default(),
            waited: 0,
            material: *material,
            start_pose: pose,
            start_capsules: capsules,
            limbs,
            size,
            pace: 1.0,
            damping: ANGULAR_DAMPING,
            pushed: true,
            may_topple: false,
            snags: Snags::default(),
            rest: Rest::default(),
        }
    }

    pub fn is_built(&self) -> bool {
        self.bodies.root.is_some()
    }

    pub fn build(&mut self, graph: &mut Graph, character: Handle<Node>) -> Result<(), VisitError> {
        self.bodies = bodies::build(graph, character, &self.plan, &self.start_pose, &self.material)?;
        Ok(())
    }

    /// Reads the last physics step. False if the bodies are gone, or their numbers are.
    pub fn read(&mut self, graph: &mut Graph, dt: f32) -> bool {
        for ((limb, body), start) in
            self.limbs.iter_mut().zip(&mut self.bodies.limbs).zip(&self.start_capsules)
        {
            let Ok(node) = graph.try_get(body.node) else {
                return false;
            };
            if !self.pushed {
                (limb.velocity, limb.spin) = (node.lin_vel() / self.pace, node.ang_vel() / self.pace);
            }
            let pose = body.pin.update(graph);
            limb.turn = pose.rotation;
            limb.capsule.ends =
                start.ends.map(|end| pose.translation.vector + pose.rotation * (end - start.centre()));
        }
        self.rest.watch(&self.limbs, self.size, dt, self.pace);
        self.limbs.iter().all(|limb| math::is_finite(&limb.capsule.centre()))
    }

    /// Prepares the next physics step, which is `dt` seconds long. Call it after any push.
    pub fn steer(&mut self, graph: &mut Graph, dt: f32) {
        if self.rest.reached {
            return;
        }
        if self.may_topple && self.rest.age > 1.2 * self.size.sqrt() {
            self.may_topple = false;
            self.topple();
        }
        self.free_snags(graph, dt);
        if self.pushed {
            self.limbs.iter_mut().for_each(|limb| limb.velocity = limb.velocity.cap_magnitude(MAX_SPEED));
        }
        let pace = pace::safe_pace(graph, &self.limbs, self.material.level, self.size, dt);
        // Capsules would roll down a slope for far longer than a body does.
        let damping = ANGULAR_DAMPING * (1.0 + self.rest.overtime.floor().min(3.0).powi(2));
        if pace == self.pace && damping == self.damping && !self.pushed {
            return;
        }
        (self.pace, self.damping, self.pushed) = (pace, damping, false);
        for (limb, body) in self.limbs.iter().zip(&self.bodies.limbs) {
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

    /// Takes only the first limb's position and each limb's rotation from the physics, so that bones
    /// keep their lengths and the skin cannot tear even when a joint gives.
    pub fn move_bones(&self, graph: &mut Graph, skeleton: &Skeleton) {
        let mut moves: Vec<Mat4> = Vec::with_capacity(self.limbs.len());
        for (limb, planned) in self.limbs.iter().zip(&self.plan.limbs) {
            let joint = math::position(&self.start_pose[planned.bone]);
            let (from, to) = match planned.parent {
                Some(parent) => (joint, math::point(&moves[parent], joint)),
                None => (self.start_capsules[0].centre(), limb.capsule.centre()),
            };
            moves.push(limb.turn.to_homogeneous().append_translation(&(to - limb.turn * from)));
        }
        let wanted = |bone: usize| self.plan.drivers[bone].map(|limb| moves[limb] * self.start_pose[bone]);
        skeleton.set_world_pose(graph, wanted);
    }

    /// In metres, since the fall began.
    pub fn dropped(&self) -> f32 {
        self.start_capsules[0].centre().y - self.limbs[0].capsule.centre().y
    }

    pub fn position(&self) -> Vec3 {
        self.limbs[0].capsule.centre()
    }

    pub fn end(self, graph: &mut Graph) {
        if graph.is_valid_handle(self.bodies.root) {
            graph.remove_node(self.bodies.root);
        }
    }
}
