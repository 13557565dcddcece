//! The physical rig: one ragdoll's bodies and joints, and what can be done with them.
//!
//! In each tick: [`PhysicalRig::read`] the last step, [`PhysicalRig::push`] at will, and then
//! [`PhysicalRig::drive`] the next one.

use super::{
    bodies::{self, ANGULAR_DAMPING, Bodies, BodySettings},
    collapse::KinematicCollapse,
    depenetration,
    ground::{self, Ground, Motion},
    impact::{Impact, Impacts},
    time_scale,
    tunneling::TunnelingRecovery,
};
use crate::{
    character::sweeper,
    math::{self, Mat4, Vec3},
};
use dollworks_core::ragdoll::tuning::rest::{LONGEST_REST_TIME, REST_TIME};
use dollworks_core::ragdoll::{
    Aim, Capsule, Cause, Guide, LimbMotion, Limbs, MAX_SPEED, Muscle, Push, RagdollPlan, Reflex,
    ToppleAssist, rest::Rest,
};
use fyrox::{
    core::{algebra::Isometry3, pool::Handle, rand::rngs::StdRng, visitor::error::VisitError},
    graph::SceneGraph,
    scene::{
        collider::Collider,
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};
use std::sync::Arc;

/// The damping grows for this many seconds of overtime.
const DAMPING_STEPS: f32 = 3.0;

pub(crate) struct PhysicalRig {
    limbs: Limbs,
    settings: BodySettings,
    bodies: Bodies,
    /// See `time_scale.rs`. The bodies' velocities are the limbs' times this, and the ground's drift.
    pace: f32,
    damping: f32,
    /// Whether the limbs have velocities that the bodies have yet to get.
    is_pushed: bool,
    /// Whether it has buckled, and so stood on its feet.
    has_buckled: bool,
    /// Whether it has come to rest, and its bodies are static.
    is_fixed: bool,
    ground: Ground,
    snags: TunnelingRecovery,
    rest: Rest,
    muscle: Option<Muscle>,
    /// For a body that has fallen from life, and so might end sitting or kneeling.
    topple_assist: Option<ToppleAssist>,
    impacts: Impacts,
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
            has_buckled: false,
            is_fixed: false,
            ground: Ground::default(),
            snags: TunnelingRecovery::default(),
            rest: Rest::default(),
            muscle: None,
            topple_assist: None,
            impacts: Impacts::default(),
        }
    }

    /// Call it before [`Self::build`]. If the limbs are in the level, it moves them out, and returns the bones' targets.
    /// `is_at_node` says that the body still stands at its model's root, as a corpse does not.
    pub fn leave_level(&mut self, graph: &Graph, is_at_node: bool) -> Option<Vec<Option<Mat4>>> {
        let home = is_at_node.then(|| math::position(&self.limbs.start_pose[0]));
        depenetration::clear(graph, &mut self.limbs, home, self.settings.level)
            .then(|| self.limbs.bone_targets())
    }

    /// Call it before [`Self::build`]. With `is_aboard`, the limbs start with the ground's speed.
    pub fn find_ground(&mut self, graph: &Graph, is_aboard: bool) {
        self.ground = Ground::new(graph, self.ground(graph), is_aboard);
    }

    /// Takes the place of [`Self::read`] while it has no bodies. It returns targets if the ground has moved.
    pub fn wait(&mut self, graph: &Graph, dt: f32) -> Option<Vec<Option<Mat4>>> {
        let motion = (dt > 0.0)
            .then(|| {
                self.ground
                    .follow(graph, &mut self.limbs, self.settings.level, dt)
            })?
            .0?;
        self.limbs.shift(&motion.shift);
        Some(self.limbs.bone_targets())
    }

    /// Adds the bodies and joints to the scene, marked as those of `owner`.
    pub fn build(&mut self, graph: &mut Graph, owner: Handle<Node>) -> Result<(), VisitError> {
        self.bodies = bodies::build(
            graph,
            owner,
            &self.limbs.plan,
            &self.limbs.start_pose,
            &self.settings,
        )?;
        Ok(())
    }

    pub fn is_built(&self) -> bool {
        self.bodies.root.is_some()
    }

    /// Whether bodies that it had are gone, as after its owner was disabled.
    pub fn is_lost(&self, graph: &Graph) -> bool {
        !self
            .bodies
            .limbs
            .iter()
            .all(|body| graph.is_valid_handle(body.node))
    }

    /// Reads the last physics step, of `dt` seconds, and returns a target in the world for each bone that a limb
    /// drives. `None` if the bodies are gone, or their place is not a number.
    pub fn read(&mut self, graph: &mut Graph, dt: f32) -> Option<Vec<Option<Mat4>>> {
        let (before, was) = (self.limbs.velocity(), self.limbs.states.clone());
        let Limbs {
            states,
            start_capsules,
            ..
        } = &mut self.limbs;
        for ((limb, body), start) in states
            .iter_mut()
            .zip(&mut self.bodies.limbs)
            .zip(&*start_capsules)
        {
            let node = graph.try_get(body.node).ok()?;
            if !self.is_pushed {
                (limb.velocity, limb.spin) = (
                    (node.lin_vel() - self.ground.drift) / self.pace,
                    node.ang_vel() / self.pace,
                );
            }
            let pose = body.pin.update(graph);
            limb.turn = pose.rotation;
            limb.capsule.ends = start
                .ends
                .map(|end| pose.translation.vector + pose.rotation * (end - start.centre()));
        }
        if dt > 0.0 {
            self.impacts.find(
                graph,
                &self.bodies,
                [&was, &self.limbs.states],
                self.limbs.size,
                dt,
            );
            self.is_pushed |=
                time_scale::drop_false_speed(graph, &mut self.limbs, before, self.pace, dt);
            self.go_with_ground(graph, dt);
            self.rest.watch(&self.limbs, dt, self.pace);
            self.flex(*graph.physics.gravity != Vec3::zeros(), dt * self.pace);
        }
        let is_finite = self
            .limbs
            .states
            .iter()
            .all(|limb| math::is_finite(&limb.capsule.centre()));
        is_finite.then(|| self.limbs.bone_targets())
    }

    fn flex(&mut self, has_weight: bool, dt: f32) {
        let Self {
            muscle,
            topple_assist,
            limbs,
            settings,
            rest,
            ..
        } = self;
        muscle.take_if(|muscle| !muscle.flex(limbs, settings.mass, dt));
        let may_lean = has_weight
            && !self.is_fixed
            && muscle.as_ref().is_none_or(Muscle::allows_topple_assist);
        let leans = may_lean
            && topple_assist
                .as_mut()
                .is_some_and(|topple_assist| topple_assist.lean(limbs, rest.age, dt));
        if leans || muscle.is_some() {
            (self.is_pushed, rest.seconds_still) = (true, 0.0);
        }
    }

    /// Makes the limbs answer to what has just pushed them. `strengths` has each one's, from 0 to 1, and they
    /// fade over `time` seconds.
    pub fn react(&mut self, cause: Cause, strengths: Vec<f32>, time: f32, random: &mut StdRng) {
        let reflex = Reflex::new(&self.limbs, cause, self.settings.mass, random);
        // It takes feet on the ground to turn, as it does to buckle.
        if self.has_buckled {
            let (hips, spin) = (
                self.limbs.states[0].capsule.centre(),
                reflex.twist / self.limbs.size.sqrt(),
            );
            self.limbs.spin_about(hips, Vec3::y() * spin);
        }
        self.tense(Muscle::new(Aim::Reflex(reflex), strengths, time));
    }

    /// The same, but they follow a clip of `length` seconds, and fade at its end. Call it before [`Self::build`].
    pub fn follow(&mut self, mut guide: Guide, length: f32, strengths: Vec<f32>, time: f32) {
        const SAMPLES: u8 = 24;
        let poses = (0..=SAMPLES).map(|step| guide(length * f32::from(step) / f32::from(SAMPLES)));
        self.limbs.plan = Arc::new(self.limbs.plan.widened(poses));
        self.tense(Muscle::new(
            Aim::Clip {
                guide,
                length,
                is_lost: false,
            },
            strengths,
            time,
        ));
    }

    fn tense(&mut self, muscle: Muscle) {
        self.muscle = Some(muscle);
        self.topple_assist = Some(ToppleAssist::default());
        self.has_buckled = false;
    }

    /// Those since the last call.
    pub fn take_impacts(&mut self) -> Vec<Impact> {
        std::mem::take(&mut self.impacts.found)
    }

    pub fn capsules(&self) -> Vec<Capsule> {
        self.limbs.states.iter().map(|limb| limb.capsule).collect()
    }

    /// Of its fastest limb, in metres per second.
    pub fn speed(&self) -> f32 {
        self.limbs
            .states
            .iter()
            .map(|limb| limb.velocity.norm())
            .fold(0.0, f32::max)
    }

    fn go_with_ground(&mut self, graph: &mut Graph, dt: f32) {
        let (motion, is_pushed) =
            self.ground
                .follow(graph, &mut self.limbs, self.settings.level, dt);
        self.is_pushed |= is_pushed;
        let Some(Motion {
            shift,
            is_simulated,
        }) = motion
        else {
            return;
        };
        self.rest.carry(&shift.to_homogeneous());
        if is_simulated && !self.is_fixed {
            return;
        }
        for (limb, body) in self.limbs.states.iter_mut().zip(&mut self.bodies.limbs) {
            let pose = shift * Isometry3::from_parts(limb.capsule.centre().into(), limb.turn);
            // Its joints bring along a limb that cannot be placed.
            if body.pin.place(graph, pose) {
                (limb.capsule, limb.turn) = (
                    limb.capsule.transformed(&shift.to_homogeneous()),
                    pose.rotation,
                );
            }
        }
    }

    pub fn push(&mut self, push: Push) {
        if matches!(push, Push::Buckle(_)) {
            self.has_buckled = true;
            self.topple_assist = Some(ToppleAssist::default());
        }
        push.apply(&mut self.limbs, self.settings.mass);
        (self.is_pushed, self.is_fixed, self.rest) = (true, false, Rest::default());
    }

    /// Prepares the next physics step, which is `dt` seconds long.
    pub fn drive(&mut self, graph: &mut Graph, dt: f32) {
        if self.is_fixed || !self.is_built() {
            return;
        }

        if self.snags.is_due(dt) || self.pace != 1.0 {
            self.is_pushed |= self.snags.free(
                graph,
                &mut self.limbs,
                &self.bodies,
                &self.settings,
                self.rest.seconds_still,
            );
        }
        if self.is_pushed {
            self.limbs
                .states
                .iter_mut()
                .for_each(|limb| limb.velocity = limb.velocity.cap_magnitude(MAX_SPEED));
        }
        let pace = time_scale::safe_pace(graph, &self.limbs, self.settings.level, dt);
        // Capsules would roll down a slope for far longer than a body does.
        let damping =
            ANGULAR_DAMPING * (1.0 + self.rest.overtime.floor().min(DAMPING_STEPS).powi(2));
        if pace == self.pace && damping == self.damping && !self.is_pushed {
            return;
        }
        (self.pace, self.damping, self.is_pushed) = (pace, damping, false);
        for (limb, body) in self.limbs.states.iter().zip(&self.bodies.limbs) {
            let Ok(node) = graph.try_get_mut(body.node) else {
                continue;
            };
            if node.body_type() != RigidBodyType::Dynamic {
                node.set_body_type(RigidBodyType::Dynamic);
            }
            node.set_lin_vel(limb.velocity * pace + self.ground.drift);
            node.set_ang_vel(limb.spin * pace);
            node.set_gravity_scale(pace * pace);
            node.set_ang_damping(damping * pace);
        }
    }

    /// Makes the bodies static once they have stopped. True when they also bear no limb that still moves:
    /// otherwise each ragdoll in a heap would sink into the one that had just been removed beneath it.
    pub fn settle(&mut self, graph: &mut Graph) -> bool {
        let wait = if self.snags.are_clear() {
            REST_TIME
        } else {
            LONGEST_REST_TIME
        };
        if !self.is_fixed && self.rest.seconds_still >= wait {
            self.is_fixed = true;
            for body in &self.bodies.limbs {
                graph[body.node].set_body_type(RigidBodyType::Static);
                graph[body.node].set_lin_vel(Vec3::zeros());
                graph[body.node].set_ang_vel(Vec3::zeros());
            }
        }
        let is_moving_limb = |collider| {
            let Ok(collider) = graph.try_get::<Collider>(collider) else {
                return false;
            };
            let body = graph.try_get_of_type::<RigidBody>(collider.parent());
            collider.collision_groups().memberships == self.settings.groups.memberships
                && body.is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
        };
        let colliders = self
            .bodies
            .limbs
            .iter()
            .filter_map(|body| graph.try_get(body.collider).ok());
        let mut contacts = colliders.flat_map(|collider| collider.contacts(&graph.physics));
        self.is_fixed
            && !contacts.any(|contact| {
                is_moving_limb(contact.collider1) || is_moving_limb(contact.collider2)
            })
    }

    pub fn remove(self, graph: &mut Graph) {
        sweeper::remove(graph, self.bodies.root);
    }

    /// How each limb moves in the world, for [`Push::Motion`].
    pub fn motion(&self) -> Vec<LimbMotion> {
        let ground = self.ground.velocity.unwrap_or_default();
        self.limbs
            .states
            .iter()
            .map(|limb| LimbMotion {
                velocity: limb.velocity + ground,
                spin: limb.spin,
            })
            .collect()
    }

    /// The body of the level that it is over, if any.
    pub fn ground(&self, graph: &Graph) -> Handle<Node> {
        ground::under(graph, &self.limbs, self.settings.level)
    }

    /// A way to the ground that needs no bodies.
    pub fn slump(&self, graph: &Graph) -> Option<KinematicCollapse> {
        KinematicCollapse::new(graph, &self.limbs, self.settings.level)
    }

    /// In seconds.
    pub fn time_since_push(&self) -> f32 {
        self.rest.age
    }

    /// How far the first limb is below where it started, in metres.
    pub fn dropped(&self) -> f32 {
        self.limbs.start_capsules[0].centre().y - self.limbs.states[0].capsule.centre().y
    }
}
