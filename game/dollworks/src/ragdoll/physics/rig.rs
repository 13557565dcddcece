//! The physical rig: one ragdoll's rigid bodies and joints, and the passes that correct them.
//!
//! The rig keeps its own copy of each limb's position and velocity. In each tick,
//! [`PhysicalRig::after_step`] fills that copy from the last physics step, [`PhysicalRig::push`]
//! may change it, and [`PhysicalRig::before_step`] writes it back to the bodies for the next step.
//!
//! A pass is a correction that is laid over the engine's physics. Each is called in one statement,
//! and has its numbers in `dollworks_core::ragdoll::tuning`.
//!
//! "Bone targets" are a world transform for each bone that a limb drives, and `None` for the rest.
//!
//! The hips are limb 0, which all the others hang from. The level is whatever the limbs collide
//! with, apart from other limbs. To buckle is to unlock the knees and tip the balance of a body
//! that stands.

use super::{
    bodies::{self, Bodies, BodySettings},
    collapse::KinematicCollapse,
    depenetration,
    ground::{self, GroundTracker},
    impact::{Impact, ImpactDetector},
    time_scale,
    tunneling::TunnelingRecovery,
};
use crate::{
    character::sweeper,
    math::{self, Mat4, Vec3},
    ragdoll::relocation::Relocation,
};
use dollworks_core::{
    gravity::Gravity,
    ragdoll::{
        Aim, Capsule, Cause, Guide, LimbMotion, LimbState, Limbs, MAX_SPEED, Muscle, Push, Reflex,
        ToppleAssist,
        rest::Rest,
        tuning::{
            rest::{LONGEST_REST_TIME, REST_TIME},
            rolling_damping::{BASE_ANGULAR_DAMPING, MAX_OVERTIME},
            time_scale::SHORTEST_STEP,
        },
    },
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

/// A death clip is sampled at the ends of this many equal intervals, to find how far its joints go.
const CLIP_INTERVALS: u8 = 24;

/// One falling ragdoll in the engine's physics.
pub(crate) struct PhysicalRig {
    /// The limbs' velocities here are relative to the ground, and not slowed by the time scale.
    limbs: Limbs,
    settings: BodySettings,
    bodies: Bodies,
    /// The fraction of real time at which the bodies run: see `time_scale.rs`.
    time_scale: f32,
    /// The angular damping that the bodies were last given, before the time scale.
    angular_damping: f32,
    /// Whether the limbs have velocities that the bodies have yet to get.
    has_unwritten_velocities: bool,
    /// Whether it has just buckled, which means that it was standing on its feet.
    has_buckled: bool,
    /// Whether it has come to rest, and its bodies are static.
    is_static: bool,
    /// Whether the origin has shifted in this tick. The level's colliders are then still in their
    /// old place, so rays tell nothing.
    is_level_stale: bool,
    /// The centre of the hips when the fall began, in the world.
    start_hips: Vec3,
    /// Tracks the rigid body of the level that it is over, such as a lift.
    body_under: GroundTracker,
    tunneling: TunnelingRecovery,
    /// Times the fall. `seconds_still` counts the time for which no limb has moved, and
    /// `overtime_seconds` that since a plain fall would have been over.
    rest: Rest,
    muscle: Option<Muscle>,
    /// Leans over a body that would come to rest sitting or kneeling. Only one that has fallen from
    /// life has it.
    topple_assist: Option<ToppleAssist>,
    impacts: ImpactDetector,
}

/// Starting a fall.
impl PhysicalRig {
    /// Makes a rig of these limbs. It has no bodies until [`Self::build`], but keeps any pushes
    /// until then.
    pub fn new(limbs: Limbs, settings: BodySettings) -> Self {
        Self {
            start_hips: limbs.states[0].capsule.centre(),
            limbs,
            is_level_stale: false,
            settings,
            bodies: Bodies::default(),
            time_scale: 1.0,
            angular_damping: BASE_ANGULAR_DAMPING,
            has_unwritten_velocities: true,
            has_buckled: false,
            is_static: false,
            body_under: GroundTracker::default(),
            tunneling: TunnelingRecovery::default(),
            rest: Rest::default(),
            muscle: None,
            topple_assist: None,
            impacts: ImpactDetector::default(),
        }
    }

    /// Moves the limbs out of the level, and returns bone targets if any limb was in it. Call it
    /// before [`Self::build`].
    ///
    /// `stands_at_root` says that the body still stands at its model's root, as a corpse does not.
    pub fn depenetrate(
        &mut self,
        graph: &Graph,
        stands_at_root: bool,
    ) -> Option<Vec<Option<Mat4>>> {
        // The first transform of a pose is that of the model's root.
        let standing_point = stands_at_root.then(|| math::position(&self.limbs.start_pose[0]));
        let has_moved =
            depenetration::depenetrate(graph, &mut self.limbs, standing_point, self.settings.level);
        has_moved.then(|| self.limbs.bone_targets())
    }

    /// Starts to track the ground under the body. With `starts_aboard`, the limbs start with the
    /// ground's speed. Call it before [`Self::build`].
    pub fn find_ground(&mut self, graph: &Graph, starts_aboard: bool) {
        let ground = ground::body_under(graph, &self.limbs, self.settings.level);
        self.body_under = GroundTracker::new(graph, ground, starts_aboard);
    }

    /// Carries a rig that has no bodies yet along with its ground, and through a `relocation`, for
    /// a step of `dt` seconds. Call it in place of [`Self::after_step`]. It returns bone targets if
    /// the limbs have moved.
    pub fn ride_ground_unbuilt(
        &mut self,
        graph: &mut Graph,
        relocation: Relocation,
        dt: f32,
    ) -> Option<Vec<Option<Mat4>>> {
        let mut ground_shift = None;
        if relocation.origin_shift.is_none() && dt > 0.0 {
            let update = self
                .body_under
                .update(graph, &mut self.limbs, self.settings.level, dt);
            ground_shift = update.world_movement;
        }
        if let Some(shift) = &ground_shift {
            self.limbs.shift(shift);
        }
        self.relocate(graph, relocation);
        (ground_shift.is_some() || relocation.is_any()).then(|| self.limbs.bone_targets())
    }

    /// Adds the bodies and joints to the scene, tagged as those of `character`.
    pub fn build(&mut self, graph: &mut Graph, character: Handle<Node>) -> Result<(), VisitError> {
        self.bodies = bodies::build(
            graph,
            character,
            &self.limbs.plan,
            &self.limbs.start_pose,
            &self.settings,
        )?;
        Ok(())
    }

    /// Gives the limbs muscles that pull toward a reflex pose, in answer to the push just made.
    ///
    /// `strengths` has each limb's, from 0 to 1. They fade over `fade_seconds`.
    pub fn start_reflex(
        &mut self,
        cause: Cause,
        strengths: Vec<f32>,
        fade_seconds: f32,
        random: &mut StdRng,
    ) {
        let reflex = Reflex::new(&self.limbs, cause, self.settings.mass, random);
        // Only a body that was standing has feet to twist itself round with.
        if self.has_buckled {
            let hips = self.limbs.states[0].capsule.centre();
            // The spin is given for a human's size, and a larger body turns more slowly.
            let twist = reflex.twist_spin / self.limbs.size_relative_to_human.sqrt();
            self.limbs.spin_about(hips, self.limbs.gravity.up * twist);
        }
        self.start_muscle(Muscle::new(Aim::Reflex(reflex), strengths, fade_seconds));
    }

    /// Gives the limbs muscles that follow a clip, and fade at its end. `guide` gives each bone's
    /// world transform at a time in the clip. Call it before [`Self::build`], since it widens the
    /// joints' limits to allow the clip's poses.
    pub fn follow_clip(
        &mut self,
        mut guide: Guide,
        clip_seconds: f32,
        strengths: Vec<f32>,
        fade_seconds: f32,
    ) {
        let poses = (0..=CLIP_INTERVALS)
            .map(|sample| guide(clip_seconds * f32::from(sample) / f32::from(CLIP_INTERVALS)));
        self.limbs.plan = Arc::new(self.limbs.plan.widened_for_poses(poses));

        let aim = Aim::Clip {
            guide,
            length: clip_seconds,
            // This becomes true if the body is held too far from the clip's path to follow it.
            is_lost: false,
        };
        self.start_muscle(Muscle::new(aim, strengths, fade_seconds));
    }

    fn start_muscle(&mut self, muscle: Muscle) {
        self.muscle = Some(muscle);
        self.topple_assist = Some(ToppleAssist::default());
        self.has_buckled = false;
    }
}

/// After a physics step.
impl PhysicalRig {
    /// Reads the last physics step, of `dt` seconds, runs the passes that follow a step, and
    /// returns bone targets. `None` if the bodies are gone, or a position is not finite.
    ///
    /// A `relocation` removes the bodies, so that [`Self::build`] must be called again.
    pub fn after_step(
        &mut self,
        graph: &mut Graph,
        relocation: Relocation,
        dt: f32,
    ) -> Option<Vec<Option<Mat4>>> {
        self.limbs.gravity = Gravity::of(*graph.physics.gravity);
        let states_before = self.limbs.states.clone();
        let has_all_bodies = self.read_bodies(graph);
        if !has_all_bodies {
            return None;
        }

        if dt > 0.0 {
            self.has_unwritten_velocities |= self
                .limbs
                .undo_amplified_push(&states_before, self.time_scale);
            let simulated_dt = dt * self.time_scale;
            self.detect_impacts(graph, &states_before, dt);
            if relocation.origin_shift.is_none() {
                self.ride_moving_ground(graph, dt);
            }
            self.rest.advance_timers(&self.limbs, dt, self.time_scale);
            self.flex_muscle(simulated_dt);
            self.assist_topple(simulated_dt);
        }
        self.relocate(graph, relocation);

        let is_finite = self
            .limbs
            .states
            .iter()
            .all(|limb| math::is_finite(&limb.capsule.centre()));
        is_finite.then(|| self.limbs.bone_targets())
    }

    /// Takes the limbs along with a shift of the origin, and to the body's new size. The rigid
    /// bodies cannot follow either, so they are removed.
    fn relocate(&mut self, graph: &mut Graph, relocation: Relocation) {
        if !relocation.is_any() {
            return;
        }

        // Scaling about the lowest point keeps a body that has landed on the ground.
        let mut change = math::scaling_about(
            self.limbs.point_under_hips(),
            relocation.growth.unwrap_or(1.0),
        );
        if let Some(shift) = relocation.origin_shift {
            change = shift.to_homogeneous() * change;
            self.body_under.skip_movement(graph);
            self.is_level_stale = true;
        }
        self.limbs = self.limbs.transformed(&change);
        self.start_hips = math::point(&change, self.start_hips);
        self.rest.move_with_ground(&change);
        if let Some(muscle) = &mut self.muscle {
            muscle.transform_path(&change);
        }

        sweeper::remove(graph, std::mem::take(&mut self.bodies).root);
        self.tunneling = TunnelingRecovery::default();
        self.has_unwritten_velocities = true;
        self.is_static = false;
    }

    /// Copies each body's pose and velocity to its limb. Returns false if a body is gone.
    fn read_bodies(&mut self, graph: &mut Graph) -> bool {
        for (index, body) in self.bodies.limbs.iter_mut().enumerate() {
            let Ok(node) = graph.try_get(body.node) else {
                return false;
            };
            let limb = &mut self.limbs.states[index];
            // A push that the bodies have yet to get must not be overwritten.
            if !self.has_unwritten_velocities {
                limb.velocity =
                    (node.lin_vel() - self.body_under.simulated_velocity) / self.time_scale;
                limb.spin = node.ang_vel() / self.time_scale;
            }

            // The pin gives the body's world pose. Bodies are built with no rotation, so that
            // pose's rotation is how far the limb has turned since.
            let pose = body.pin.update(graph);
            let start = &self.limbs.start_capsules[index];
            limb.rotation_since_start = pose.rotation;
            limb.capsule.ends = start
                .ends
                .map(|end| pose.translation.vector + pose.rotation * (end - start.centre()));
        }
        true
    }

    /// The pass that notes where limbs have struck something, for [`Self::take_impacts`].
    fn detect_impacts(&mut self, graph: &Graph, states_before: &[LimbState], dt: f32) {
        self.impacts.detect(
            graph,
            &self.bodies,
            states_before,
            &self.limbs.states,
            self.limbs.size_relative_to_human,
            dt,
        );
    }

    /// The pass that takes the body along with a lift or a boat, and lets it come to rest there.
    fn ride_moving_ground(&mut self, graph: &mut Graph, dt: f32) {
        let update = self
            .body_under
            .update(graph, &mut self.limbs, self.settings.level, dt);
        if update.has_changed_velocities {
            self.has_unwritten_velocities = true;
        }
        let Some(shift) = update.world_movement else {
            return;
        };

        self.rest.move_with_ground(&shift.to_homogeneous());
        let is_carried_by_physics = update.is_simulated && !self.is_static;
        if is_carried_by_physics {
            return;
        }

        // The physics sees no teleport coming, so it would let the ground carry limbs into a wall.
        let ground = self.body_under.body();
        let blocked =
            ground::blocked_movement(graph, &self.capsules(), ground, &shift, self.settings.level);
        let mut free_shift = shift;
        free_shift.translation.vector -= blocked.unwrap_or_default();
        self.teleport_bodies(graph, free_shift);
    }

    /// Moves each body and its limb by a rigid transform in the world.
    fn teleport_bodies(&mut self, graph: &mut Graph, shift: Isometry3<f32>) {
        for (limb, body) in self.limbs.states.iter_mut().zip(&mut self.bodies.limbs) {
            let pose = shift
                * Isometry3::from_parts(limb.capsule.centre().into(), limb.rotation_since_start);
            // A body whose new rotation the engine would misread is left for its joints to pull.
            let is_placed = body.pin.try_teleport(graph, pose);
            if is_placed {
                limb.capsule = limb.capsule.transformed(&shift.to_homogeneous());
                limb.rotation_since_start = pose.rotation;
            }
        }
    }

    /// The pass that lets the muscles pull on the limbs, until they have faded.
    fn flex_muscle(&mut self, dt: f32) {
        let Some(muscle) = &mut self.muscle else {
            return;
        };
        let has_strength = muscle.flex(&mut self.limbs, self.settings.mass, dt);
        if has_strength {
            self.keep_moving();
        } else {
            self.muscle = None;
        }
    }

    /// The pass that leans over a body which would come to rest sitting or kneeling.
    fn assist_topple(&mut self, dt: f32) {
        let muscle_allows = self
            .muscle
            .as_ref()
            .is_none_or(Muscle::allows_topple_assist);
        if !self.limbs.gravity.pulls() || self.is_static || !muscle_allows {
            return;
        }
        let Some(topple_assist) = &mut self.topple_assist else {
            return;
        };
        let is_leaning =
            topple_assist.lean_body_over(&mut self.limbs, self.rest.seconds_since_push, dt);
        if is_leaning {
            self.keep_moving();
        }
    }

    /// Notes that a pass is moving the limbs, so that the body does not count as still.
    fn keep_moving(&mut self) {
        self.has_unwritten_velocities = true;
        self.rest.seconds_still = 0.0;
    }
}

/// Before a physics step.
impl PhysicalRig {
    /// Changes the limbs' velocities, and restarts the wait for the body to come to rest.
    pub fn push(&mut self, push: Push) {
        if matches!(push, Push::Buckle(_)) {
            self.has_buckled = true;
            self.topple_assist = Some(ToppleAssist::default());
        }
        push.apply(&mut self.limbs, self.settings.mass);
        self.has_unwritten_velocities = true;
        self.is_static = false;
        self.rest = Rest::default();
    }

    /// Runs the passes that come before a physics step of `dt` seconds, and gives the bodies
    /// whatever has changed.
    pub fn before_step(&mut self, graph: &mut Graph, dt: f32) {
        if self.is_static || !self.is_built() {
            return;
        }

        if dt < SHORTEST_STEP {
            self.sit_out_step(graph);
            return;
        }

        let is_level_stale = std::mem::take(&mut self.is_level_stale);
        if !is_level_stale {
            self.recover_from_tunneling(graph, dt);
        }
        self.limit_speed();
        let time_scale = if is_level_stale {
            self.time_scale
        } else {
            time_scale::safe_time_scale(graph, &self.limbs, self.settings.level, dt)
        };
        let angular_damping = self.rolling_damping();

        let has_changed = self.has_unwritten_velocities
            || time_scale != self.time_scale
            || angular_damping != self.angular_damping;
        if has_changed {
            self.time_scale = time_scale;
            self.angular_damping = angular_damping;
            self.write_bodies(graph);
        }
    }

    /// The pass that holds the bodies still through a step that is too short for the physics. The
    /// limbs keep their velocities, which the bodies get back before the next step.
    fn sit_out_step(&mut self, graph: &mut Graph) {
        self.hold_bodies_still(graph);
        self.has_unwritten_velocities = true;
    }

    /// The pass that frees limbs which are caught in the level, or among other limbs.
    fn recover_from_tunneling(&mut self, graph: &mut Graph, dt: f32) {
        let is_due = self.tunneling.count_down_to_check(dt);
        // A slowed body is the most likely to tunnel, so it is checked on every step.
        let is_slowed = self.time_scale != 1.0;
        if !is_due && !is_slowed {
            return;
        }
        let has_pushed = self.tunneling.free_limbs(
            graph,
            &mut self.limbs,
            &self.bodies,
            &self.settings,
            self.rest.seconds_still,
        );
        if has_pushed {
            self.has_unwritten_velocities = true;
        }
    }

    /// The pass that keeps a push from making any limb faster than [`MAX_SPEED`].
    fn limit_speed(&mut self) {
        if self.has_unwritten_velocities {
            for limb in &mut self.limbs.states {
                limb.velocity = limb.velocity.cap_magnitude(MAX_SPEED);
            }
        }
    }

    /// The pass that raises the angular damping as a fall goes into overtime. Capsules would
    /// otherwise roll down a slope for far longer than a body does.
    fn rolling_damping(&self) -> f32 {
        // It rises in steps, so that the bodies need not be written on every tick.
        let whole_seconds = self.rest.overtime_seconds.floor().min(MAX_OVERTIME);
        BASE_ANGULAR_DAMPING * (1.0 + whole_seconds.powi(2))
    }

    /// Gives each body its limb's velocity, and its gravity and damping, all at the time scale.
    fn write_bodies(&mut self, graph: &mut Graph) {
        let time_scale = self.time_scale;
        for (limb, body) in self.limbs.states.iter().zip(&self.bodies.limbs) {
            let Ok(node) = graph.try_get_mut(body.node) else {
                continue;
            };
            if node.body_type() != RigidBodyType::Dynamic {
                node.set_body_type(RigidBodyType::Dynamic);
            }
            node.set_lin_vel(limb.velocity * time_scale + self.body_under.simulated_velocity);
            node.set_ang_vel(limb.spin * time_scale);
            node.set_gravity_scale(time_scale * time_scale);
            node.set_ang_damping(self.angular_damping * time_scale);
        }
        self.has_unwritten_velocities = false;
    }
}

/// Ending a fall.
impl PhysicalRig {
    /// Makes the bodies static once they have been still for long enough. Returns whether they may
    /// now be removed.
    ///
    /// They stay while they touch a limb that still moves. Otherwise each ragdoll in a heap would
    /// sink into the one that had just been removed beneath it.
    pub fn make_static_if_still(&mut self, graph: &mut Graph) -> bool {
        // It waits longer unless the last few checks have all found no limb caught in anything.
        let seconds_needed = if self.tunneling.is_clear() {
            REST_TIME
        } else {
            LONGEST_REST_TIME
        };
        if !self.is_static && self.rest.seconds_still >= seconds_needed {
            self.is_static = true;
            self.hold_bodies_still(graph);
        }
        self.is_static && !self.touches_moving_limb(graph)
    }

    fn hold_bodies_still(&self, graph: &mut Graph) {
        for body in &self.bodies.limbs {
            let Ok(node) = graph.try_get_mut(body.node) else {
                continue;
            };
            node.set_body_type(RigidBodyType::Static);
            node.set_lin_vel(Vec3::zeros());
            node.set_ang_vel(Vec3::zeros());
        }
    }

    fn touches_moving_limb(&self, graph: &Graph) -> bool {
        self.bodies
            .limbs
            .iter()
            .filter_map(|body| graph.try_get(body.collider).ok())
            .flat_map(|collider| collider.contacts(&graph.physics))
            .any(|contact| {
                self.is_moving_limb(graph, contact.collider1)
                    || self.is_moving_limb(graph, contact.collider2)
            })
    }

    /// Whether a collider is in the limbs' collision group, and on a dynamic body.
    fn is_moving_limb(&self, graph: &Graph, collider: Handle<Collider>) -> bool {
        let Ok(collider) = graph.try_get::<Collider>(collider) else {
            return false;
        };
        let body = graph.try_get_of_type::<RigidBody>(collider.parent());
        collider.collision_groups().memberships == self.settings.limb_collision_groups.memberships
            && body.is_ok_and(|body| body.body_type() == RigidBodyType::Dynamic)
    }

    /// Plans a way to lay the body down with no physics. `None` if there is no gravity.
    pub fn plan_collapse(
        &self,
        graph: &Graph,
        model_root: Handle<Node>,
    ) -> Option<KinematicCollapse> {
        KinematicCollapse::new(graph, &self.limbs, model_root, self.settings.level)
    }

    /// Takes the bodies and joints out of the scene.
    pub fn remove(self, graph: &mut Graph) {
        sweeper::remove(graph, self.bodies.root);
    }
}

/// Queries.
impl PhysicalRig {
    /// Whether [`Self::build`] has added the bodies to the scene.
    pub fn is_built(&self) -> bool {
        self.bodies.root.is_some()
    }

    /// Whether bodies that it had are gone, as after its character was disabled.
    pub fn is_lost(&self, graph: &Graph) -> bool {
        self.bodies
            .limbs
            .iter()
            .any(|body| !graph.is_valid_handle(body.node))
    }

    /// Returns the impacts that have been found since the last call.
    pub fn take_impacts(&mut self) -> Vec<Impact> {
        std::mem::take(&mut self.impacts.untaken_impacts)
    }

    /// Each limb's capsule, in the world.
    pub fn capsules(&self) -> Vec<Capsule> {
        self.limbs.states.iter().map(|limb| limb.capsule).collect()
    }

    /// The speed of its fastest limb relative to the ground, in metres per second.
    pub fn max_limb_speed(&self) -> f32 {
        self.limbs
            .states
            .iter()
            .map(|limb| limb.velocity.norm())
            .fold(0.0, f32::max)
    }

    /// How each limb moves in the world, for [`Push::Motion`].
    pub fn motion(&self) -> Vec<LimbMotion> {
        let ground_velocity = self.body_under.velocity.unwrap_or_default();
        self.limbs
            .states
            .iter()
            .map(|limb| LimbMotion {
                velocity: limb.velocity + ground_velocity,
                spin: limb.spin,
            })
            .collect()
    }

    /// The velocity of the body's centre of mass, in the world.
    pub fn velocity(&self) -> Vec3 {
        self.limbs.velocity() + self.body_under.velocity.unwrap_or_default()
    }

    /// Where the limbs are, and how they move relative to the ground.
    pub fn limbs(&self) -> &Limbs {
        &self.limbs
    }

    /// The rigid body of the level that it was last found to be over, or `Handle::NONE`.
    pub fn ground(&self) -> Handle<Node> {
        self.body_under.body()
    }

    /// The seconds since it was last pushed.
    pub fn time_since_push(&self) -> f32 {
        self.rest.seconds_since_push
    }

    /// How far the hips are below where they started, in metres.
    pub fn drop_height(&self) -> f32 {
        let hips = self.limbs.states[0].capsule.centre();
        self.limbs.gravity.height(self.start_hips - hips)
    }
}
