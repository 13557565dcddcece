//! The [`RagdollController`] script: its settings and its calls. `states.rs` carries them out.

use super::{
    Blast, Limb, RagdollMessage, RagdollState, Shot, bodies::Material, life::Life, plan::Plan, states::Run,
};
use crate::{
    math::{self, Vec3},
    problem::{Problem, ProblemKind},
    runtime::Runtime,
    skeleton::{Skeleton, body},
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    scene::{
        collider::{BitMask, InteractionGroups},
        graph::Graph,
        node::Node,
    },
};
use std::sync::Arc;
use strum_macros::{AsRefStr, EnumString, VariantNames};

// Saved by position: only append.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Visit,
    Reflect,
    TypeUuidProvider,
    AsRefStr,
    EnumString,
    VariantNames,
)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a203")]
#[non_exhaustive]
pub enum Freeze {
    #[default]
    AtRest,
    AfterDelay,
}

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
    /// Whether falling corpses hit this character while it lives. Read when the scene starts.
    pub hit_while_alive: InheritableVariable<bool>,
    /// At a death, the scene's Num Internal Pgs Iterations is raised to this, or joints would give. 1 leaves the scene alone.
    #[reflect(min_value = 1.0, max_value = 16.0)]
    pub solver_passes: InheritableVariable<u32>,
    /// The pieces of the ragdoll. Leave it empty for a humanoid, and they are fitted by themselves.
    pub limbs: InheritableVariable<Vec<Limb>>,
    #[reflect(hidden)]
    pub(super) state: RagdollState,
    #[reflect(hidden)]
    pub(super) life: Life,
    #[reflect(hidden)]
    pub(super) pushes: u64,
    #[visit(skip)]
    #[reflect(hidden)]
    pub(super) run: Runtime<Run>,
}

impl Default for RagdollController {
    fn default() -> Self {
        Self {
            mass: 70.0.into(),
            death_blast: Blast { point: Vec3::new(0.0, 1.1, 1.0), strength: 4.0, radius: 4.0, lift: 0.5 }
                .into(),
            variety: 0.5.into(),
            seed: 0.into(),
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
            hit_while_alive: false.into(),
            solver_passes: 4.into(),
            limbs: Vec::new().into(),
            state: RagdollState::Alive,
            life: Life::default(),
            pushes: 0,
            run: Runtime::default(),
        }
    }
}

/// Each call takes effect on the script's next update, before the physics step that follows it.
impl RagdollController {
    /// Fells the character with its own Death Blast. Does nothing to a corpse.
    pub fn kill(&mut self) {
        self.run.requests.push(RagdollMessage::Kill);
    }

    /// Fells the character with a blast in the world, even one that is out of range. Does nothing to a corpse.
    pub fn kill_with(&mut self, blast: Blast) {
        self.run.requests.push(RagdollMessage::KillWith(blast));
    }

    /// Fells the character or throws its corpse, if the blast reaches it.
    pub fn blast(&mut self, blast: Blast) {
        self.run.requests.push(RagdollMessage::Blast(blast));
    }

    /// Fells the character or wakes its corpse, and pushes one limb.
    pub fn shoot(&mut self, shot: Shot) {
        self.run.requests.push(RagdollMessage::Shoot(shot));
    }

    /// Stops a fall where it is.
    pub fn freeze_now(&mut self) {
        self.run.requests.push(RagdollMessage::Freeze);
    }

    /// Lets a frozen corpse fall again, as when its floor is gone.
    pub fn wake(&mut self) {
        self.run.requests.push(RagdollMessage::Wake);
    }

    /// Moves the character to where its hips lie, and blends into its animation.
    pub fn get_up(&mut self) {
        self.run.requests.push(RagdollMessage::GetUp);
    }

    /// Brings the character back at once, exactly as it was before it fell.
    pub fn reset(&mut self) {
        self.run.requests.push(RagdollMessage::Reset);
    }

    pub fn state(&self) -> RagdollState {
        self.state
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }
}

impl RagdollController {
    pub(super) fn rigged(&self, graph: &Graph) -> Result<(Skeleton, Arc<Plan>), Problem> {
        let known = self
            .run
            .skeleton
            .clone()
            .filter(|skeleton| skeleton.is_intact(graph) && !body::is_replaced(graph, skeleton.root()));
        let skeleton = known.map_or_else(|| Skeleton::of_host(graph, self.run.character), Ok)?;
        let name = graph.try_get_node(self.run.character).map_or("", |node| node.name());
        let plan = Plan::shared(&skeleton.rig, &self.limbs, name)?;
        Ok((skeleton, plan))
    }

    pub(super) fn material(&self) -> Material {
        let others = if *self.hits_corpses { *self.group } else { BitMask::none() };
        let level = self.level();
        Material {
            mass: *self.mass,
            friction: *self.friction,
            level,
            groups: InteractionGroups { filter: level.filter | others, ..level },
        }
    }

    /// The groups with which a ray meets what a limb would, other limbs aside.
    pub(super) fn level(&self) -> InteractionGroups {
        InteractionGroups::new(*self.group, BitMask(self.hits_groups.0 & !self.group.0))
    }

    /// The Inspector's ranges do not bind a file or a game's code.
    pub(super) fn check(&self, graph: &Graph, skeleton: &Skeleton) -> Result<(), Problem> {
        let ranges = [
            ("Mass", *self.mass, 0.001..=100_000.0),
            ("Variety", *self.variety, 0.0..=1.0),
            ("Delay", *self.delay, 0.0..=3600.0),
            ("Time Limit", *self.time_limit, 0.0..=3600.0),
            ("Max Drop", *self.max_drop, 0.0..=f32::INFINITY),
            ("Get Up Time", *self.get_up_time, 0.0..=3600.0),
            ("Solver Passes", *self.solver_passes as f32, 1.0..=16.0),
            ("Friction", *self.friction, 0.0..=10.0),
        ];
        let world = math::world_transform(graph, skeleton.root());
        let scales = Vec3::from_fn(|axis, _| world.column(axis).norm());
        let why = if let Some((name, value, range)) =
            ranges.iter().find(|(_, value, range)| !range.contains(value))
        {
            format!("its {name} is {value}. Use a number from {} to {}.", range.start(), range.end())
        } else if !(world.iter().all(|x| x.is_finite()) && scales.min() >= 1e-4) {
            "its scale is zero, or its transform is not a number. Give it a size before it falls.".into()
        } else if *self.group == BitMask::none() {
            "its Group is empty, so limbs would hit nothing. Set one bit.".into()
        } else if math::ancestors(graph, skeleton.root()).any(|node| self.switch_off.contains(&node)) {
            "Switch Off lists the character itself, or a node above it. Remove that entry.".into()
        } else {
            return Ok(());
        };
        Err(self.refuse(graph, why))
    }

    pub(super) fn refuse(&self, graph: &Graph, why: String) -> Problem {
        Problem::new(ProblemKind::BadSetting, graph[self.run.character].name(), why)
    }
}
