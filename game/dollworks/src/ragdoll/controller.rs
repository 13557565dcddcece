//! The [`RagdollController`] script: its settings, and its place in the tick.
//!
//! The script's update only enrols its node. The scene's character system then calls [`advance`]
//! and [`obey_requests`] in a pass: one run of its stages over the enrolled nodes.
//!
//! A body is down while it is falling or frozen. A packed body is one whose bone nodes a Crowd
//! Budget has taken out of the graph. Capitalised names, such as Death Blast, are settings in the
//! Inspector.

use super::{
    context::{Context, MortalBody, SavedState, Topic},
    lifecycle::{Lifecycle, Phase},
    made_for::MadeFor,
    messages::{LimbImpact, RagdollEvent, RagdollMessage, RagdollState, Request},
    physics::bodies::BodySettings,
    posture::Posture,
    reactions::Reactions,
    relocation::MIN_SCALE,
    settings::{Freeze, LimbStrength},
    shapes::{self, LimbHit, Shapes},
    suspend::Suspended,
};
use crate::{
    character::{Stage, Tick, system},
    math::{self, Vec3},
    pose::{clip_player::ClipPlayer, limp::HeldLimp, missed_steps::Feet, runner},
    problem::{Problem, Problems},
    ranges::{self, RangeFault},
    runtime::Runtime,
    workarounds::announce,
};
use dollworks_core::ragdoll::{Blast, Capsule, Limb, RagdollPlan, Shot};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
    },
    script::{
        ScriptContext, ScriptDeinitContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait,
    },
};
use std::sync::Arc;

/// The bit of the collision group that limbs and dropped items are in by default. Living characters
/// walk through this group. It is the last bit, to leave the low ones to the game.
pub(crate) const LIMB_GROUP_BIT: usize = 31;

/// Makes a character mortal. Put it on the character, at or above its model.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a204")]
#[visit(optional)]
pub struct RagdollController {
    /// The mass of the whole body, in kilograms.
    #[reflect(min_value = 0.001, max_value = 100000.0, step = 1.0)]
    pub mass: InheritableVariable<f32>,
    /// The push that a plain kill gives. Its point is in the character's own space, with Z ahead.
    pub death_blast: InheritableVariable<Blast>,
    /// How much chance adds to a blast, from 0 for nothing to 1.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub variety: InheritableVariable<f32>,
    /// Any number but 0 gives the same series of pushes and death poses on every run.
    pub seed: InheritableVariable<u64>,
    /// How strongly a falling body clutches, buckles or braces before it goes limp, from 0 for not
    /// at all to 1.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub muscle: InheritableVariable<f32>,
    /// About how many seconds a dying human takes to lose its Muscle. A larger body takes longer.
    #[reflect(min_value = 0.1, max_value = 10.0, step = 0.1)]
    pub muscle_time: InheritableVariable<f32>,
    /// A clip that a plain kill follows with its Muscle, in the place of Death Blast. Physics takes
    /// over toward its end.
    pub death_clip: InheritableVariable<String>,
    /// Weak limbs. They hang while the character lives, and have less Muscle when it falls.
    pub strengths: InheritableVariable<Vec<LimbStrength>>,
    /// The most that a flinch turns one joint, in degrees.
    #[reflect(min_value = 0.0, max_value = 60.0, step = 1.0)]
    pub flinch_angle: InheritableVariable<f32>,
    /// When a corpse keeps its pose and gives up its physics: on coming to rest, or after Delay.
    pub freeze: InheritableVariable<Freeze>,
    /// For freezing after a delay: the seconds from the last push.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 0.5)]
    pub delay: InheritableVariable<f32>,
    /// For freezing at rest: the seconds after which a body that still moves is frozen anyway.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 1.0)]
    pub time_limit: InheritableVariable<f32>,
    /// A body that drops this many metres has fallen out of the world, and is frozen.
    #[reflect(min_value = 0.0, step = 10.0)]
    pub max_drop: InheritableVariable<f32>,
    /// The seconds that it takes to blend from the corpse into the animation.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 0.1)]
    pub get_up_time: InheritableVariable<f32>,
    /// More nodes to switch off while dead, such as a navigation agent. Animation and the
    /// character's own body always are.
    pub switch_off: InheritableVariable<Vec<Handle<Node>>>,
    /// How well limbs grip the ground. At 0 a corpse slides for ever.
    #[reflect(min_value = 0.0, max_value = 10.0, step = 0.1)]
    pub friction: InheritableVariable<f32>,
    /// The collision group of the limbs. Use it for nothing else.
    pub group: InheritableVariable<BitMask>,
    /// The collision groups of the level that limbs hit.
    pub hits_groups: InheritableVariable<BitMask>,
    /// Whether limbs hit other limbs: their own, and those of other corpses that are still falling.
    pub hits_corpses: InheritableVariable<bool>,
    /// Whether it lands on frozen corpses too, and comes down when one under it goes. It needs Hits
    /// Corpses.
    pub piles_up: InheritableVariable<bool>,
    /// Whether falling corpses hit this character while it lives. Read when the scene starts.
    pub hit_while_alive: InheritableVariable<bool>,
    /// During a fall the scene's Num Internal Pgs Iterations is at least this, or joints would give.
    /// 1 leaves the scene alone.
    #[reflect(min_value = 1.0, max_value = 16.0)]
    pub solver_passes: InheritableVariable<u32>,
    /// The pieces of the ragdoll. Leave it empty, and they are fitted by themselves. After a change
    /// of body, they are fitted anew.
    pub limbs: InheritableVariable<Vec<Limb>>,
    /// The current phase, in the form that is saved.
    #[reflect(hidden)]
    state: RagdollState,
    /// The living pose and the nodes that were switched off, to be restored on revival.
    #[reflect(hidden)]
    life: Suspended,
    /// Records which model the list of Limbs was made for.
    #[reflect(hidden)]
    made_for: MadeFor,
    /// How many random generators have been made from the seed, so that the next one differs.
    #[reflect(hidden)]
    pushes: u64,
    /// Whether it is down from a knock-down, and has had no deadly hit since.
    #[reflect(hidden)]
    is_knocked_down: bool,
    /// What the controller has been told to do, and has not yet done.
    #[reflect(hidden)]
    requests: Vec<Request>,
    /// The state that is worked out while the game runs. Its `HeldLimp` component tells other
    /// features which model this script holds limp.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[component(include, path = "runtime.body.held", dest_type = "HeldLimp")]
    #[visit(skip)]
    #[reflect(hidden)]
    runtime: Runtime<RagdollRuntime>,
}

/// What a controller works out while the game runs. None of it is saved.
#[derive(Default)]
struct RagdollRuntime {
    phase: Phase,
    body: MortalBody,
    /// When it died, by the scene's clock. A corpse from a saved scene counts from the load.
    death_seconds: Option<f64>,
    /// Whether Death Clip has been looked up once, to report a wrong name before any death.
    is_death_clip_checked: bool,
    /// Whether a query has given the game handles to bones. If a Crowd Budget has packed the bones
    /// out of the graph, they must be brought back. It is atomic because queries take `&self`,
    /// since they read the graph that the script is in.
    has_given_bones: std::sync::atomic::AtomicBool,
    /// Whether it is on a hidden character that a Crowd is getting ready.
    is_backstage: bool,
    problems: Problems<Topic>,
}

impl Default for RagdollController {
    fn default() -> Self {
        Self {
            mass: 70.0.into(),
            death_blast: Blast {
                point: Vec3::new(0.0, 1.1, 1.0),
                // The speed that it gives, in metres per second.
                strength: 4.0,
                radius: 4.0,
                // How much of that is upward.
                lift: 0.5,
            }
            .into(),
            variety: 0.5.into(),
            seed: 0.into(),
            muscle: 1.0.into(),
            muscle_time: 1.2.into(),
            death_clip: String::new().into(),
            strengths: Vec::new().into(),
            flinch_angle: 25.0.into(),
            freeze: Freeze::AtRest.into(),
            delay: 2.0.into(),
            time_limit: 15.0.into(),
            max_drop: 200.0.into(),
            get_up_time: 0.6.into(),
            switch_off: Vec::new().into(),
            friction: 0.8.into(),
            group: BitMask::none().with(LIMB_GROUP_BIT).into(),
            hits_groups: BitMask::all().into(),
            hits_corpses: true.into(),
            piles_up: true.into(),
            hit_while_alive: false.into(),
            solver_passes: 4.into(),
            limbs: Vec::new().into(),
            state: RagdollState::Alive,
            life: Suspended::default(),
            made_for: MadeFor::default(),
            pushes: 0,
            is_knocked_down: false,
            requests: Vec::new(),
            runtime: Runtime::default(),
        }
    }
}

/// Commands and status. Each command takes effect on the script's next update, before the physics
/// step that follows it.
impl RagdollController {
    /// Makes the character fall with its Death Clip, or else its Death Blast. Does nothing to a
    /// corpse.
    pub fn kill(&mut self) {
        self.queue(RagdollMessage::Kill);
    }

    /// Makes the character fall with a blast in the world, even one that is out of range. Does
    /// nothing to a corpse.
    pub fn kill_with(&mut self, blast: Blast) {
        self.queue(RagdollMessage::KillWith(blast));
    }

    /// Makes the character fall, or throws its corpse, if the blast reaches it.
    pub fn blast(&mut self, blast: Blast) {
        self.queue(RagdollMessage::Blast(blast));
    }

    /// Makes the character fall, or wakes its corpse, and pushes one limb.
    pub fn shoot(&mut self, shot: Shot) {
        self.queue(RagdollMessage::Shoot(shot));
    }

    /// Jolts the limb that is hit, over whatever animation is playing. A body that is down is
    /// pushed, as by `shoot`.
    pub fn flinch(&mut self, shot: Shot) {
        self.queue(RagdollMessage::Flinch(shot));
    }

    /// Flinches, and moves the character a step or two along the shot.
    pub fn stumble(&mut self, shot: Shot) {
        self.queue(RagdollMessage::Stumble(shot));
    }

    /// Acts as [`Self::shoot`], but a character with Muscle braces for the ground, as if it will
    /// survive.
    pub fn knock_down(&mut self, shot: Shot) {
        self.queue(RagdollMessage::KnockDown(shot));
    }

    /// Acts as [`Self::kill_with`], but a character with Muscle braces for the ground.
    pub fn knock_down_with(&mut self, blast: Blast) {
        self.queue(RagdollMessage::KnockDownWith(blast));
    }

    /// Pulls a body that is down by one of its bones toward a point in the world, until
    /// [`Self::let_go`].
    pub fn drag(&mut self, bone: Handle<Node>, to: Vec3) {
        self.queue(RagdollMessage::Drag { bone, to });
    }

    /// Ends a [`Self::drag`].
    pub fn let_go(&mut self) {
        self.queue(RagdollMessage::LetGo);
    }

    /// Makes the character a corpse in this posture, with no fall. If the posture is from a body of
    /// another size, physics then settles the corpse.
    pub fn set_posture(&mut self, posture: Posture) {
        self.requests.push(Request::Lie(posture));
    }

    /// Stops a fall where it is.
    pub fn freeze_now(&mut self) {
        self.queue(RagdollMessage::Freeze);
    }

    /// Lets a frozen corpse fall again, as when its floor is gone.
    pub fn wake(&mut self) {
        self.queue(RagdollMessage::Wake);
    }

    /// Moves the character to where its hips lie, and blends into its animation.
    pub fn get_up(&mut self) {
        self.queue(RagdollMessage::GetUp);
    }

    /// Brings the character back at once, exactly as it was before it fell.
    pub fn reset(&mut self) {
        self.queue(RagdollMessage::Reset);
    }

    /// Whether the character is alive, falling, frozen or getting up.
    pub fn state(&self) -> RagdollState {
        self.state
    }

    /// Whether a stumble is moving it.
    pub fn is_stumbling(&self) -> bool {
        self.runtime
            .phase
            .reactions()
            .is_some_and(Reactions::is_stumbling)
    }

    /// What has gone wrong, such as a wrong setting or a refused request.
    pub fn problems(&self) -> &[Problem] {
        self.runtime.problems.list()
    }
}

/// Queries. They need no physics, so they work in any state.
impl RagdollController {
    /// Where the middle of the body is in the world. A corpse leaves its character's node behind.
    pub fn centre(&self, graph: &Graph) -> Vec3 {
        let to_world = self.read_body(graph, |body| match body.current_skeleton(graph) {
            Ok(skeleton) => {
                // `reach` is the body's bounding sphere: the bone at its centre, and its radius.
                // The true pose is up to date even if a Crowd Budget has let the bone nodes fall
                // behind. Foot IK hardly moves the hips, so its cost is spared.
                let (centre_bone, _) = skeleton.rig.reach();
                runner::true_pose(graph, &skeleton, Feet::AsAnimated)[centre_bone]
            }
            Err(_) => math::world_transform(graph, body.character),
        });
        math::position(&to_world)
    }

    /// The first limb that a ray meets. A ray that is not made of numbers meets none.
    pub fn cast_ray(
        &self,
        graph: &Graph,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<LimbHit> {
        let direction = math::direction(direction)
            .filter(|_| math::is_finite(&origin) && max_distance >= 0.0)?;
        if let Some((centre, radius)) = self.known_bounds(graph) {
            let distance_to_nearest = (centre - origin).dot(&direction).clamp(0.0, max_distance);
            if (origin + direction * distance_to_nearest - centre).norm() > radius {
                return None;
            }
        }

        let shapes = self.shapes(graph).ok()?;
        let hit = shapes.cast_ray(graph, origin, direction, max_distance)?;
        self.note_given_bones();
        Some(hit)
    }

    /// The centre and the radius of a sphere round the body, if that is known without a search.
    pub(super) fn known_bounds(&self, graph: &Graph) -> Option<(Vec3, f32)> {
        let body = &self.runtime.body;
        let skeleton = body
            .skeleton
            .as_ref()
            .filter(|_| !body.has_replaced_model(graph))?;
        shapes::broadphase_sphere(graph, skeleton)
    }

    /// Each limb's bone, and its shape in the world as the bones have it now.
    pub fn limb_shapes(&self, graph: &Graph) -> Vec<(Handle<Node>, Capsule)> {
        self.note_given_bones();
        self.shapes(graph)
            .map(|shapes| shapes.capsules(graph, Feet::Planted))
            .unwrap_or_default()
    }

    /// Each joint's swing limit as an outline in the world, for drawing.
    pub fn joint_limits(&self, graph: &Graph) -> Vec<Vec<Vec3>> {
        self.shapes(graph)
            .map(|shapes| shapes.joint_limits(graph))
            .unwrap_or_default()
    }

    /// Whether the body lies on its back. Ask before [`Self::get_up`], to choose the clip.
    pub fn is_face_up(&self, graph: &Graph) -> bool {
        self.shapes(graph)
            .is_ok_and(|shapes| shapes.is_face_up(graph))
    }

    /// Records how the body lies now, for [`Self::set_posture`].
    pub fn posture(&self, graph: &Graph) -> Result<Posture, Problem> {
        let shapes = self.shapes(graph)?;
        Ok(Posture::of(
            &shapes.skeleton.rig,
            &shapes.plan,
            &shapes.pose(graph),
        ))
    }

    pub(super) fn note_given_bones(&self) {
        self.runtime
            .has_given_bones
            .store(true, std::sync::atomic::Ordering::Relaxed);
    }

    /// The body's skeleton and limbs.
    pub(super) fn shapes(&self, graph: &Graph) -> Result<Shapes, Problem> {
        self.read_body(graph, |body| {
            body.shapes(graph, &self.limbs, &self.made_for)
        })
    }

    /// Keeps `blast_all` and `cast_ray_all` from reaching it, while a Crowd has its character hidden.
    pub(crate) fn set_backstage(&mut self, is_backstage: bool) {
        self.runtime.is_backstage = is_backstage;
    }

    pub(super) fn is_backstage(&self) -> bool {
        self.runtime.is_backstage
    }

    /// Lends what is known of the body. A script that has not started yet, as just after a load,
    /// does not know its node, and searches the graph for itself.
    fn read_body<T>(&self, graph: &Graph, read: impl FnOnce(&MortalBody) -> T) -> T {
        if self.runtime.body.character.is_some() {
            return read(&self.runtime.body);
        }
        let is_own_node = |node: &Node| {
            node.try_get_script::<Self>()
                .is_some_and(|script| std::ptr::eq(script, self))
        };
        let own_node = graph.pair_iter().find(|(_, node)| is_own_node(node));
        read(&MortalBody {
            character: own_node.map_or(Handle::NONE, |(handle, _)| handle),
            ..MortalBody::default()
        })
    }
}

impl RagdollController {
    /// A controller with muscle, which piles up on corpses. The default has both too.
    pub fn lifelike() -> Self {
        Self::default()
    }

    /// The collision groups with which limbs hit the level, but not other limbs.
    pub(crate) fn level(&self) -> InteractionGroups {
        InteractionGroups::new(*self.group, BitMask(self.hits_groups.0 & !self.group.0))
    }

    /// The mass, friction and collision groups for the limbs' rigid bodies.
    pub(super) fn body_settings(&self) -> BodySettings {
        let level = self.level();
        let other_limbs = if *self.hits_corpses {
            *self.group
        } else {
            BitMask::none()
        };
        let groups = InteractionGroups {
            filter: level.filter | other_limbs,
            ..level
        };
        BodySettings {
            mass: *self.mass,
            friction: *self.friction,
            level,
            limb_collision_groups: groups,
        }
    }

    /// Says why it cannot fall with these settings, if it cannot. `model` is the root of the body.
    pub(super) fn check(&self, graph: &Graph, model: Handle<Node>) -> Result<(), String> {
        if let Some(RangeFault {
            name,
            value,
            min,
            max,
        }) = ranges::faults(self).into_iter().next()
        {
            return Err(format!(
                "its {name} is {value}. Use a number from {min} to {max}."
            ));
        }
        let to_world = math::world_transform(graph, model);
        let scales = Vec3::from_fn(|axis, _| to_world.column(axis).norm());
        if !(to_world.iter().all(|number| number.is_finite()) && scales.min() >= MIN_SCALE) {
            return Err("its scale is zero, or its transform is not a number. Give it a size before it falls.".into());
        }
        if *self.group == BitMask::none() {
            return Err("its Group is empty, so limbs would hit nothing. Set one bit.".into());
        }
        if math::ancestors(graph, model).any(|node| self.switch_off.contains(&node)) {
            return Err(
                "Switch Off lists the character itself, or a node above it. Remove that entry."
                    .into(),
            );
        }
        Ok(())
    }

    /// Where its limbs lie, if it is a frozen corpse that another may lie on.
    pub(super) fn lying_limbs(&self) -> Option<&[Capsule]> {
        match &self.runtime.phase {
            Phase::Frozen(corpse) => corpse.limbs(),
            _ => None,
        }
    }

    /// The velocity of the body as a whole, in the world. It is zero for a frozen corpse.
    pub(crate) fn body_velocity(&self) -> Vec3 {
        match &self.runtime.phase {
            Phase::Falling(fall) => fall.rig().velocity(),
            Phase::Frozen(_) => Vec3::zeros(),
            Phase::Alive(_) | Phase::GettingUp(..) => {
                self.runtime.body.velocity_tracker.root_velocity()
            }
        }
    }

    /// Whether it has been told to do something, and has not yet done it.
    pub(crate) fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    /// Whether it is down, and not only knocked down.
    pub(crate) fn is_dead(&self) -> bool {
        matches!(self.state, RagdollState::Falling | RagdollState::Frozen) && !self.is_knocked_down
    }

    /// The limbs and the joints of its body.
    pub(crate) fn plan(&self, graph: &Graph) -> Result<Arc<RagdollPlan>, Problem> {
        Ok(self.shapes(graph)?.plan)
    }

    /// When it died, by the scene's clock. `None` while it lives, and while it is only knocked down.
    pub(super) fn death_seconds(&self) -> Option<f64> {
        self.runtime.death_seconds
    }

    /// Whether its settings must be checked in this tick: to see whether a wrong one is mended, or
    /// to report a wrong Death Clip long before the death.
    fn needs_settings_check(&self) -> bool {
        let has_unchecked_clip =
            !self.runtime.is_death_clip_checked && !self.death_clip.trim().is_empty();
        has_unchecked_clip || self.runtime.problems.has(Topic::Settings)
    }

    /// Checks the settings, and lists what is wrong with them now.
    fn check_settings(&mut self, tick: &mut Tick, character: Handle<Node>) {
        let are_clips_loading = tick.graph[character]
            .try_get_script::<ClipPlayer>()
            .is_some_and(ClipPlayer::is_loading);
        self.runtime.is_death_clip_checked =
            !are_clips_loading && !self.death_clip.trim().is_empty();
        self.with_lifecycle(tick, |lifecycle| {
            lifecycle.check_settings(!are_clips_loading);
            Ok(())
        });
    }

    /// Keeps a message for [`obey_requests`] to carry out.
    pub(crate) fn queue(&mut self, message: RagdollMessage) {
        self.requests.push(Request::Plain(message));
    }

    /// Finds the body, and takes up the state in which it was saved.
    pub(super) fn start(&mut self, tick: &mut Tick, character: Handle<Node>) {
        self.runtime.body.character = character;
        let saved_state = self.state;
        self.with_lifecycle(tick, |lifecycle| {
            let result = lifecycle.start(saved_state);
            // The Clip Player has not looked at its files yet.
            let checks_death_clip = false;
            lifecycle.check_settings(checks_death_clip);
            result
        });
    }

    /// Enrols its node for the stages that have work for it in this tick.
    pub(super) fn enrol(&mut self, graph: &mut Graph, character: Handle<Node>, dt: f32) {
        let shared = system::state(graph);
        let tick = shared.tick_number;
        // The broadphase tells frozen corpses where other ragdolls are falling.
        let are_others_falling = !shared.fall_broadphase.is_empty();

        if !self.runtime.phase.is_down() {
            self.runtime.body.velocity_tracker.watch(graph, tick, dt);
        }
        if self.needs_advance(graph, are_others_falling) {
            system::state(graph).enrol(Stage::Ragdolls, character);
        }
        if !self.requests.is_empty() {
            system::state(graph).enrol(Stage::RagdollRequests, character);
        }
    }

    /// Whether the stage that moves ragdolls has anything to do for it in this tick.
    fn needs_advance(&mut self, graph: &Graph, are_others_falling: bool) -> bool {
        if *self.runtime.has_given_bones.get_mut() || self.needs_settings_check() {
            return true;
        }
        match &self.runtime.phase {
            Phase::Alive(reactions) => {
                // A stumble must not take one more step before the reset that ends it.
                let is_reset =
                    |request: &Request| matches!(request, Request::Plain(RagdollMessage::Reset));
                (reactions.are_active() || !self.strengths.is_empty())
                    && !self.requests.iter().any(is_reset)
            }
            Phase::Frozen(corpse) => are_others_falling || !corpse.is_packed_and_still(graph),
            Phase::Falling(_) | Phase::GettingUp(..) => true,
        }
    }

    /// Calls `act` with a [`Lifecycle`], which takes this character from one phase to the next, and
    /// adds any error to the controller's problems.
    fn with_lifecycle(
        &mut self,
        tick: &mut Tick,
        act: impl FnOnce(&mut Lifecycle) -> Result<(), Problem>,
    ) {
        // What changes is moved out, so that `self` can be borrowed as the read-only settings.
        let mut runtime = std::mem::take(&mut *self.runtime);
        let mut saved = SavedState {
            suspended: std::mem::take(&mut self.life),
            made_for: self.made_for,
            draws: self.pushes,
            is_knocked_down: self.is_knocked_down,
        };
        let context = Context {
            tick,
            settings: self,
            body: &mut runtime.body,
            saved: &mut saved,
            problems: &mut runtime.problems,
        };
        let result = act(&mut Lifecycle::new(context, &mut runtime.phase));
        runtime.problems.check(result);

        self.state = runtime.phase.state();
        self.life = saved.suspended;
        self.made_for = saved.made_for;
        self.pushes = saved.draws;
        self.is_knocked_down = saved.is_knocked_down;
        let is_dead = runtime.phase.is_down() && !self.is_knocked_down;
        runtime.death_seconds =
            is_dead.then(|| runtime.death_seconds.unwrap_or(tick.shared.seconds));
        *self.runtime = runtime;
    }
}

/// The stage of the character system that reads the last physics step, and moves flinches, corpses
/// and those that are getting up.
pub(crate) fn advance(tick: &mut Tick, character: Handle<Node>) {
    tick.with_script(character, |controller: &mut RagdollController, tick| {
        let has_given_bones = std::mem::take(controller.runtime.has_given_bones.get_mut());
        let problem_count = controller.problems().len();
        controller.with_lifecycle(tick, |lifecycle| {
            if has_given_bones {
                lifecycle.keep_bones_in_scene();
            }
            lifecycle.advance()
        });

        // A new problem may be that of a setting. The check files it under that topic.
        if controller.problems().len() != problem_count || controller.needs_settings_check() {
            controller.check_settings(tick, character);
        }
    });
}

/// The stage of the character system that carries out a controller's queued requests. It also moves
/// the ragdoll over to a new model, if the old one has been replaced.
pub(crate) fn obey_requests(tick: &mut Tick, character: Handle<Node>) {
    tick.with_script(character, |controller: &mut RagdollController, tick| {
        let requests = std::mem::take(&mut controller.requests);
        if requests.is_empty() {
            // With no request, the character was enrolled because its model was replaced.
            controller.with_lifecycle(tick, |lifecycle| lifecycle.obey(None));
        } else {
            controller.runtime.problems.mend(Topic::Request);
        }
        for request in requests {
            controller.with_lifecycle(tick, |lifecycle| lifecycle.obey(Some(request)));
        }

        // A request may have failed on a setting. The check files the problem under that topic.
        if !controller.problems().is_empty() {
            controller.check_settings(tick, character);
        }
    });
}

/// Tells a character's controller to do something in this pass.
pub(super) fn request(tick: &mut Tick, character: Handle<Node>, request: Request) {
    if let Ok(controller) = tick
        .graph
        .try_get_script_of_mut::<RagdollController>(character)
    {
        controller.requests.push(request);
        tick.shared.enrol(Stage::RagdollRequests, character);
    }
}

impl ScriptTrait for RagdollController {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<RagdollMessage>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<Posture>(ctx.handle);
        // The engine would warn of each event that no script subscribes to.
        announce::allow_unheard::<RagdollEvent>(ctx);
        announce::allow_unheard::<LimbImpact>(ctx);

        system::with_state(&mut ctx.scene.graph, |graph, shared| {
            let mut tick = Tick {
                graph,
                shared,
                resources: ctx.resource_manager,
                sender: Some(ctx.message_sender),
                dt: ctx.dt,
            };
            self.start(&mut tick, ctx.handle);
        });
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.enrol(&mut ctx.scene.graph, ctx.handle, ctx.dt);
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        let request = if let Some(&message) = message.downcast_ref::<RagdollMessage>() {
            Request::Plain(message)
        } else if let Some(posture) = message.downcast_ref::<Posture>() {
            Request::Lie(posture.clone())
        } else {
            return Ok(());
        };
        self.requests.push(request);
        // A message may arrive after this tick's pass. `enrol_late` then asks for another pass.
        system::enrol_late(ctx, Stage::RagdollRequests);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        system::with_state(&mut ctx.scene.graph, |graph, shared| {
            let mut tick = Tick {
                graph,
                shared,
                resources: ctx.resource_manager,
                sender: Some(ctx.message_sender),
                dt: 0.0,
            };
            self.with_lifecycle(&mut tick, |lifecycle| {
                // This removes its rigid bodies.
                lifecycle.stop_moving();
                Ok(())
            });
        });
        Ok(())
    }
}
