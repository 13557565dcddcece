//! The [`RagdollController`] script: its settings, and its place in the tick.

use super::{
    lifecycle::Lifecycle,
    made_for::MadeFor,
    messages::{Interrupt, LimbImpact, RagdollEvent, RagdollMessage, RagdollState},
    run::{Request, Run},
    settings::{Freeze, LimbStrength, Settings, level},
    suspend::Suspended,
};
use crate::{
    math::Vec3,
    physics::{Blast, Limb, Posture},
    pose::{BodyChanged, HeldLimp, Revived},
    runtime::Runtime,
    workarounds::announce,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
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
    /// Any number but 0 gives the same series of deaths on every run.
    pub seed: InheritableVariable<u64>,
    /// How strongly a falling body clutches, buckles or braces before it goes limp, from 0 for not at all to 1.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.1)]
    pub muscle: InheritableVariable<f32>,
    /// About how many seconds a dying human takes to lose its Muscle. A larger body takes longer.
    #[reflect(min_value = 0.1, max_value = 10.0, step = 0.1)]
    pub muscle_time: InheritableVariable<f32>,
    /// A clip that a plain kill follows with its Muscle, in the place of Death Blast. Physics takes over toward its end.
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
    /// More nodes to switch off while dead, such as a navigation agent. Animation and the character's own body always are.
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
    /// Whether it lands on frozen corpses too, and comes down when one under it goes. It needs Hits Corpses.
    pub piles_up: InheritableVariable<bool>,
    /// Whether falling corpses hit this character while it lives. Read when the scene starts.
    pub hit_while_alive: InheritableVariable<bool>,
    /// At a death, the scene's Num Internal Pgs Iterations is raised to this, or joints would give. 1 leaves the scene alone.
    #[reflect(min_value = 1.0, max_value = 16.0)]
    pub solver_passes: InheritableVariable<u32>,
    /// The pieces of the ragdoll. Leave it empty, and they are fitted by themselves. After a change of body, they are fitted anew.
    pub limbs: InheritableVariable<Vec<Limb>>,
    #[reflect(hidden)]
    pub(super) state: RagdollState,
    #[reflect(hidden)]
    life: Suspended,
    #[reflect(hidden)]
    pub(super) made_for: MadeFor,
    /// Counts the draws from the seed.
    #[reflect(hidden)]
    pushes: u64,
    #[component(include, path = "run.held", dest_type = "HeldLimp")]
    #[visit(skip)]
    #[reflect(hidden)]
    pub(super) run: Runtime<Run>,
}

impl Default for RagdollController {
    fn default() -> Self {
        Self {
            mass: 70.0.into(),
            death_blast: Blast {
                point: Vec3::new(0.0, 1.1, 1.0),
                strength: 4.0,
                radius: 4.0,
                lift: 0.5,
            }
            .into(),
            variety: 0.5.into(),
            seed: 0.into(),
            muscle: 0.0.into(),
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
            group: BitMask::none().with(31).into(),
            hits_groups: BitMask::all().into(),
            hits_corpses: true.into(),
            piles_up: false.into(),
            hit_while_alive: false.into(),
            solver_passes: 4.into(),
            limbs: Vec::new().into(),
            state: RagdollState::Alive,
            life: Suspended::default(),
            made_for: MadeFor::default(),
            pushes: 0,
            run: Runtime::default(),
        }
    }
}

impl RagdollController {
    /// What a new character gets: it has Muscle, and piles up. The default falls limp.
    pub fn lifelike() -> Self {
        Self {
            muscle: 1.0.into(),
            piles_up: true.into(),
            ..Self::default()
        }
    }

    /// What its limbs hit, other limbs aside.
    pub(crate) fn level(&self) -> InteractionGroups {
        level(*self.group, *self.hits_groups)
    }

    fn lifecycle<'a>(&'a mut self, graph: &'a mut Graph, now: f32) -> Lifecycle<'a> {
        let settings = Settings {
            mass: *self.mass,
            death_blast: *self.death_blast,
            variety: *self.variety,
            seed: *self.seed,
            muscle: *self.muscle,
            muscle_time: *self.muscle_time,
            death_clip: self.death_clip.trim(),
            strengths: &self.strengths,
            flinch_angle: *self.flinch_angle,
            piles_up: *self.piles_up,
            freeze: *self.freeze,
            delay: *self.delay,
            time_limit: *self.time_limit,
            max_drop: *self.max_drop,
            get_up_time: *self.get_up_time,
            switch_off: &self.switch_off,
            friction: *self.friction,
            group: *self.group,
            hits_groups: *self.hits_groups,
            hits_corpses: *self.hits_corpses,
            hit_while_alive: *self.hit_while_alive,
            solver_passes: *self.solver_passes,
            limbs: &self.limbs,
        };
        let Self {
            state,
            life,
            made_for,
            pushes,
            run,
            ..
        } = self;
        Lifecycle {
            settings,
            state,
            suspended: life,
            made_for,
            draws: pushes,
            run,
            graph,
            now,
        }
    }
}

impl ScriptTrait for RagdollController {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher
            .subscribe_to::<RagdollMessage>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<Posture>(ctx.handle);
        ctx.message_dispatcher.subscribe_to::<Interrupt>(ctx.handle);
        ctx.message_dispatcher
            .subscribe_to::<BodyChanged>(ctx.handle);
        announce::allow_unheard::<RagdollEvent>(ctx);
        announce::allow_unheard::<LimbImpact>(ctx);
        announce::allow_unheard::<Revived>(ctx);
        self.run.character = ctx.handle;
        let result = self
            .lifecycle(&mut ctx.scene.graph, ctx.elapsed_time)
            .start();
        self.run.problems.check(result);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // Messages arrive after every script's update, so a death sees all of this tick's movement.
        if !self.run.requests.is_empty() {
            for request in self.run.requests.drain(..) {
                match request {
                    Request::Plain(message) => {
                        ctx.message_sender.send_to_target(ctx.handle, message)
                    }
                    Request::Lie(posture) => ctx.message_sender.send_to_target(ctx.handle, posture),
                }
            }
        }
        if std::mem::take(self.run.is_asked.get_mut()) {
            self.lifecycle(&mut ctx.scene.graph, ctx.elapsed_time)
                .unpack();
        } else if self.run.is_undisturbed(&ctx.scene.graph, ctx.elapsed_time) {
            return Ok(());
        }
        if !self.run.is_clip_checked && !self.death_clip.trim().is_empty() {
            self.lifecycle(&mut ctx.scene.graph, ctx.elapsed_time)
                .check_death_clip();
        }
        if matches!(self.state, RagdollState::Alive | RagdollState::GettingUp) {
            self.run
                .track
                .watch(&ctx.scene.graph, ctx.elapsed_time, ctx.dt);
            if self.run.reacting.is_some() || !self.strengths.is_empty() {
                let result = self
                    .lifecycle(&mut ctx.scene.graph, ctx.elapsed_time)
                    .react(ctx.dt);
                self.run.problems.check(result);
            }
        }
        if self.state != RagdollState::Alive {
            let mut lifecycle = self.lifecycle(&mut ctx.scene.graph, ctx.elapsed_time);
            let result = lifecycle.advance(ctx.dt);
            lifecycle.finish(result, ctx.dt, ctx.message_sender);
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        let mut lifecycle = self.lifecycle(&mut ctx.scene.graph, ctx.elapsed_time);
        let result = if let Some(&request) = message.downcast_ref::<RagdollMessage>() {
            lifecycle.obey(request, ctx.dt)
        } else if let Some(posture) = message.downcast_ref() {
            lifecycle.lie(posture)
        } else if message.downcast_ref::<Interrupt>().is_some() {
            lifecycle.follow_body().map(|()| lifecycle.interrupt())
        } else if message.downcast_ref::<BodyChanged>().is_some() {
            lifecycle.follow_body()
        } else {
            return Ok(());
        };
        lifecycle.finish(result, ctx.dt, ctx.message_sender);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        self.lifecycle(&mut ctx.scene.graph, ctx.elapsed_time)
            .stop_moving();
        Ok(())
    }
}
