//! A ragdoll while it falls: reads the bodies, pushes them, and moves the bones.

use super::{
    Blast, Capsule, JointKind, Shot,
    blast::MAX_SPEED,
    bodies::{self, ANGULAR_DAMPING, Bodies, Material},
    pace,
    plan::Plan,
    snag::{self, Snag},
};
use crate::{
    math::{self, Mat4, Quat, Vec3},
    skeleton::Skeleton,
};
use fyrox::{
    core::{
        pool::Handle,
        rand::{Rng, rngs::StdRng},
        visitor::error::VisitError,
    },
    graph::SceneGraph,
    scene::{
        collider::{BitMask, Collider, InteractionGroups},
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};
use std::sync::Arc;

/// In seconds. Long enough for gravity to show, at the top of a throw.
const REST_TIME: f32 = 0.5;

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
    plan: Arc<Plan>,
    bodies: Bodies,
    material: Material,
    /// Each bone's world transform, and each limb's capsule, when the fall began.
    start_pose: Vec<Mat4>,
    start_capsules: Vec<Capsule>,
    limbs: Vec<Moving>,
    /// About 1 for a human.
    size: f32,
    /// See `pace.rs`. The bodies' velocities are ours times this.
    pace: f32,
    pushed: bool,
    /// Whether it has come to rest, and its bodies are fixed.
    resting: bool,
    /// One bit for each limb that no longer hits other limbs.
    wedged: u32,
    /// In seconds from now.
    next_snag_check: f32,
    /// How many checks in a row have found nothing caught and no joint open.
    sound_checks: u32,
    /// Seconds since the last push.
    pub age: f32,
    /// Seconds since the body as a whole last moved fast.
    calm: f32,
    /// Where the limbs were when they last moved by much, and for how long they have stayed there.
    settled: (Vec<Capsule>, f32),
}

impl Fall {
    pub fn begin(
        graph: &mut Graph,
        character: Handle<Node>,
        plan: Arc<Plan>,
        pose: Vec<Mat4>,
        material: &Material,
    ) -> Result<Self, VisitError> {
        let bodies = bodies::build(graph, character, &plan, &pose, material)?;
        let capsules: Vec<_> = plan.world_capsules(&pose).collect();
        let still = |&capsule| Moving {
            capsule,
            turn: Quat::identity(),
            velocity: Vec3::zeros(),
            spin: Vec3::zeros(),
        };
        let limbs = capsules.iter().map(still).collect();
        let size = capsules.iter().map(Capsule::length).sum::<f32>() / capsules.len() as f32 / 0.35;
        let settled = (capsules.clone(), 0.0);
        Ok(Self {
            plan,
            bodies,
            material: *material,
            wedged: 0,
            resting: false,
            next_snag_check: 0.0,
            sound_checks: 0,
            start_pose: pose,
            start_capsules: capsules,
            limbs,
            size,
            pace: 1.0,
            pushed: true,
            age: 0.0,
            calm: 0.0,
            settled,
        })
    }

    /// Gives each limb the speed with which it came from where it was `dt` seconds before.
    pub fn keep_momentum(&mut self, before: &[Mat4], dt: f32) {
        // Anything faster is a teleport, or a cut between clips.
        const FASTEST_BODY: f32 = 60.0;
        const FASTEST_LIMB: f32 = 20.0;
        for ((limb, planned), was) in
            self.limbs.iter_mut().zip(&self.plan.limbs).zip(self.plan.world_capsules(before))
        {
            limb.velocity = (limb.capsule.centre() - was.centre()) / dt;
            let [now, was] = [&self.start_pose, before].map(|pose| math::rotation(&pose[planned.bone]));
            limb.spin = (now * was.inverse()).scaled_axis() / dt;
        }
        let whole =
            Some(self.limbs[0].velocity).filter(|whole| whole.norm() < FASTEST_BODY).unwrap_or_default();
        if !self.limbs.iter().all(|limb| (limb.velocity - whole).norm() < FASTEST_LIMB * self.size) {
            self.limbs.iter_mut().for_each(|limb| (limb.velocity, limb.spin) = (whole, Vec3::zeros()));
        }
    }

    /// Takes each limb's velocity and spin, in order.
    pub fn set_motion(&mut self, motion: impl IntoIterator<Item = (Vec3, Vec3)>) {
        for (limb, motion) in self.limbs.iter_mut().zip(motion) {
            (limb.velocity, limb.spin) = motion;
        }
    }

    /// Unlocks the knees and tips the balance, or a body that nothing pushes could stay standing.
    pub fn buckle(&mut self, random: &mut StdRng) {
        let tip = jitter(random).component_mul(&Vec3::new(1.0, 0.0, 1.0)) * 0.5;
        let hips = self.limbs[0].capsule.centre();
        for (limb, planned) in self.limbs.iter_mut().zip(&self.plan.limbs) {
            limb.velocity += tip.cross(&(limb.capsule.centre() - hips));
            limb.spin += tip;
            if planned.joint == JointKind::Hinge {
                let axis = (self.start_pose[planned.bone] * planned.to_bone)
                    .transform_vector(&(planned.frame * Vec3::x()));
                limb.spin += math::direction(axis).unwrap_or_default() * random.gen_range(2.0..5.0);
            }
        }
    }

    pub fn blast(&mut self, blast: &Blast, variety: f32, random: &mut StdRng) {
        let hips = self.limbs[0].capsule.centre();
        let tumble = jitter(random) * variety * 0.6 / self.size;
        for limb in &mut self.limbs {
            let push = blast.velocity(&limb.capsule);
            let (speed, tumble) = (push.norm(), tumble * push.norm().min(10.0));
            limb.velocity += push
                + tumble.cross(&(limb.capsule.centre() - hips))
                + jitter(random) * variety * 0.3 * speed.min(10.0);
            limb.spin += tumble;
        }
        self.restart_clocks();
    }

    pub fn shoot(&mut self, shot: &Shot) {
        // What a light limb cannot take without tearing off goes on to its parent, then to the whole.
        const MOST_SPEED: f32 = 8.0;
        const MOST_SPIN: f32 = 15.0;
        let distance = |&index: &usize| self.limbs[index].capsule.distance(shot.point);
        let hit = (0..self.limbs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let mut left = shot.impulse;
        for index in std::iter::successors(hit, |&index| self.plan.limbs[index].parent) {
            let (limb, body) = (&mut self.limbs[index], &self.bodies.limbs[index]);
            let taken = left.cap_magnitude(MOST_SPEED * body.mass);
            limb.velocity += taken / body.mass;
            if Some(index) == hit {
                limb.spin += ((shot.point - limb.capsule.centre()).cross(&taken) / body.inertia)
                    .cap_magnitude(MOST_SPIN);
            }
            left -= taken;
        }
        let mass: f32 = self.bodies.limbs.iter().map(|body| body.mass).sum();
        self.limbs.iter_mut().for_each(|limb| limb.velocity += left / mass);
        self.restart_clocks();
    }

    fn restart_clocks(&mut self) {
        (self.pushed, self.resting, self.age, self.calm, self.settled.1) = (true, false, 0.0, 0.0, 0.0);
    }

    /// Reads the last physics step. False if the bodies are gone, or their numbers are.
    pub fn read(&mut self, graph: &mut Graph, dt: f32) -> bool {
        for ((limb, body), start) in
            self.limbs.iter_mut().zip(&mut self.bodies.limbs).zip(&self.start_capsules)
        {
            let Ok(node) = graph.try_get(body.node) else {
                return false;
            };
            (limb.velocity, limb.spin) = (node.lin_vel() / self.pace, node.ang_vel() / self.pace);
            let pose = body.pin.update(graph);
            limb.turn = pose.rotation;
            limb.capsule.ends =
                start.ends.map(|end| pose.translation.vector + pose.rotation * (end - start.centre()));
        }
        self.age += dt;
        self.settled.1 += dt * self.pace;
        // A limp body creeps for a long time, so the longer it lies, the more counts as still.
        self.calm = if self.limbs[0].velocity.norm() < 2.5 * self.size { self.calm + dt } else { 0.0 };
        let still = (0.015 + 0.02 * (self.calm - 1.0).max(0.0).powi(2)).min(0.15) * self.size;
        let moved = |(limb, was): (&Moving, &Capsule)| {
            (0..2).any(|end| (limb.capsule.ends[end] - was.ends[end]).norm() > still)
        };
        if self.limbs.iter().zip(&self.settled.0).any(moved) {
            self.settled.0.iter_mut().zip(&self.limbs).for_each(|(was, limb)| *was = limb.capsule);
            self.settled.1 = 0.0;
        }
        self.limbs.iter().all(|limb| math::is_finite(&limb.capsule.centre()))
    }

    /// Prepares the next physics step, which is `dt` seconds long. Call it after any push.
    pub fn steer(&mut self, graph: &mut Graph, dt: f32) {
        if self.resting {
            return;
        }
        self.next_snag_check -= dt;
        if self.next_snag_check <= 0.0 || self.pace < 1.0 {
            self.free_snags(graph);
        }
        if self.pushed {
            self.limbs.iter_mut().for_each(|limb| limb.velocity = limb.velocity.cap_magnitude(MAX_SPEED));
        }
        let pace = pace::safe_pace(graph, &self.limbs, self.material.level, self.size, dt);
        if pace == self.pace && !self.pushed {
            return;
        }
        (self.pace, self.pushed) = (pace, false);
        for (limb, body) in self.limbs.iter().zip(&self.bodies.limbs) {
            let Ok(node) = graph.try_get_mut(body.node) else { continue };
            if node.body_type() != RigidBodyType::Dynamic {
                node.set_body_type(RigidBodyType::Dynamic);
            }
            node.set_lin_vel(limb.velocity * pace);
            node.set_ang_vel(limb.spin * pace);
            node.set_gravity_scale(pace * pace);
            node.set_ang_damping(ANGULAR_DAMPING * pace);
        }
    }

    /// A limb behind the level hits nothing until it is back. One that is wedged among other limbs,
    /// holding a joint open, stops hitting those.
    fn free_snags(&mut self, graph: &mut Graph) {
        let ways = snag::find(graph, &self.plan, &self.limbs, self.material.level);
        let snagged = ways.iter().any(Option::is_some);
        self.next_snag_check = if snagged || self.settled.1 >= REST_TIME - 0.1 { 0.0 } else { 0.1 };
        let in_trouble = snagged || (0..self.limbs.len()).any(|limb| self.is_open(limb));
        self.sound_checks = if in_trouble { 0 } else { self.sound_checks + 1 };
        for (index, way) in ways.into_iter().enumerate() {
            let parent_is_wedged =
                self.plan.limbs[index].parent.is_some_and(|parent| self.wedged >> parent & 1 == 1);
            if way.is_some() || self.settled.1 >= REST_TIME && self.is_open(index) {
                self.wedged |= 1 << index | 1 << self.plan.limbs[index].parent.unwrap_or(index);
            }
            self.wedged |= u32::from(parent_is_wedged) << index;
            let mut groups =
                if self.wedged >> index & 1 == 1 { self.material.level } else { self.material.groups };
            if let Some(Snag::Through(way)) = way {
                let velocity = &mut self.limbs[index].velocity;
                *velocity += way * (2.0 * self.size - velocity.dot(&way)).max(0.0);
                (groups, self.pushed) = (InteractionGroups { filter: BitMask::none(), ..groups }, true);
            }
            if let Ok(collider) = graph.try_get_mut(self.bodies.limbs[index].collider)
                && collider.collision_groups() != groups
            {
                collider.set_collision_groups(groups);
            }
        }
    }

    /// Whether the limb's joint to its parent has come apart by more than a millimetre or so.
    fn is_open(&self, index: usize) -> bool {
        let joint = math::position(&self.start_pose[self.plan.limbs[index].bone]);
        let on = |limb: usize| {
            self.limbs[limb].capsule.centre()
                + self.limbs[limb].turn * (joint - self.start_capsules[limb].centre())
        };
        self.plan.limbs[index]
            .parent
            .is_some_and(|parent| (on(parent) - on(index)).norm() > 0.0012 * self.size.max(1.0))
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

    /// A ragdoll at rest stays on, fixed, while it bears one that still moves. Otherwise each corpse in
    /// a heap would sink into the one that had just frozen beneath it.
    pub fn comes_to_rest(&mut self, graph: &mut Graph) -> bool {
        if !self.resting && self.settled.1 >= REST_TIME * if self.sound_checks >= 3 { 1.0 } else { 2.5 } {
            self.resting = true;
            for body in &self.bodies.limbs {
                graph[body.node].set_body_type(RigidBodyType::Static);
                graph[body.node].set_lin_vel(Vec3::zeros());
                graph[body.node].set_ang_vel(Vec3::zeros());
            }
        }
        let is_moving_limb = |collider| {
            let Ok(collider) = graph.try_get::<Collider>(collider) else { return false };
            let body = graph.try_get_of_type::<RigidBody>(collider.parent());
            collider.collision_groups().memberships == self.material.groups.memberships
                && body.is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
        };
        let colliders = self.bodies.limbs.iter().filter_map(|body| graph.try_get(body.collider).ok());
        let mut contacts = colliders.flat_map(|collider| collider.contacts(&graph.physics));
        self.resting
            && !contacts.any(|contact| is_moving_limb(contact.collider1) || is_moving_limb(contact.collider2))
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

pub(super) fn jitter(random: &mut StdRng) -> Vec3 {
    Vec3::from_fn(|_, _| random.gen_range(-1.0..1.0))
}
