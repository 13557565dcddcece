//! All that the characters of one scene share. None of it is saved.
//!
//! A pass is one run of the character system's stages over the nodes that have enrolled for them. A
//! tick has one pass, and more if messages bring work after it.

use super::{latecomers::SpawnWatch, skeletons::SceneSkeletons, work_budget::WorkBudget};
use crate::{
    batch::scene_node::SceneBatches,
    crowd::lod::AnimationLod,
    equipment::scene_catalogs::SceneCatalogs,
    pose::limp::Revival,
    ragdoll::{RagdollEvent, downed::DownedBodies, fall_broadphase::FallBroadphase},
    skeleton::Skeleton,
};
use dollworks_core::animation::Wielded;
use fyrox::{core::pool::Handle, fxhash::FxHashMap, scene::node::Node, script::Script};

/// A step of the character system's pass. A script enrols its node to be visited in that step.
/// `run_pass` in `system.rs` sets their order.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// Advances each ragdoll that is falling, lying, getting up or flinching.
    Ragdolls,
    /// Advances each Clip Player and Locomotion.
    Clips,
    /// Carries out what each ragdoll has been asked to do.
    RagdollRequests,
    /// Enforces the limits of each Ragdoll Budget.
    RagdollBudgets,
    /// Drops the loot of each character that has fallen in this pass.
    Loot,
    /// Runs each pose pipeline. The enrolled node is the one that holds the pipeline.
    Poses,
    /// Sweeps the weapon of each character whose clip is in a strike.
    Blows,
    /// Swings the chains of each Springs script.
    Springs,
    /// Moves the culling bounds of each worn mesh with a Shared Skeleton script to the final pose
    /// of the body that wears it.
    PartBounds,
}

/// The number of stages. `PartBounds` must stay the last variant.
const STAGE_COUNT: usize = Stage::PartBounds as usize + 1;

/// The state of a scene's character system.
#[derive(Default)]
pub(crate) struct SceneState {
    /// The number of this tick. The system's first tick is 0, and has no [`Self::begin_tick`].
    pub tick_number: u64,
    /// The sum of the lengths of all ticks.
    pub seconds: f64,
    /// The length of this tick, in seconds.
    dt: f32,
    /// The length of the tick before.
    pub last_dt: f32,
    /// How much expensive work has been asked for in this tick.
    pub work_budget: WorkBudget,
    /// The animation LOD, which chooses how often each character is posed.
    pub lod: AnimationLod,
    /// Whether the animation LOD has run in this tick. Only a tick's first pass runs it.
    pub has_chosen_lod: bool,
    /// Tells frozen corpses where other ragdolls are falling.
    pub fall_broadphase: FallBroadphase,
    /// The bodies that are falling, frozen or getting up.
    pub downed: DownedBodies,
    /// The most iterations of the physics solver that any falling ragdoll has asked for in this
    /// tick.
    pub solver_passes_needed: usize,
    /// The skeleton that each model's scripts share.
    pub skeletons: SceneSkeletons,
    /// Whether the engine has a window to draw in. A server has none, and batches nothing.
    pub has_graphics: bool,
    /// The node that draws the characters in batches.
    pub batches: SceneBatches,
    /// Lists the nodes that have just been spawned.
    pub spawn_watch: SpawnWatch,
    /// The item catalogs that the scene's Equipment Managers share.
    pub catalogs: SceneCatalogs,
    /// The ragdolls' changes of state that the budgets have yet to hear of.
    pub ragdoll_events: Vec<RagdollEvent>,
    /// The characters that were revived in this pass, each as a node at or above its model, and
    /// whether it gets up or stands at once. The pass animates them before it runs the pipelines.
    pub revivals: Vec<(Handle<Node>, Revival)>,
    /// The node of each model's pose pipeline, by the model's root.
    pub pose_nodes: FxHashMap<Handle<Node>, Handle<Node>>,
    /// What each character has in its main hand, by its model's root. Its Equipment Manager says so in each tick.
    pub wielded: FxHashMap<Handle<Node>, Wielded>,
    /// Default scripts, which stand in on a node for one that has been taken out to run.
    pub stand_ins: Vec<Script>,
    /// What [`Self::next_stagger`] gives next.
    stagger: f32,
    /// The nodes that the next pass visits, indexed by [`Stage`].
    enrolled: [Vec<Handle<Node>>; STAGE_COUNT],
    /// Whether the message that starts a pass has been sent, and not yet received.
    pub is_pass_due: bool,
    /// Whether the pass in progress is the tick's last, which readies the characters that the game has
    /// just spawned or enabled. Their own scripts have not run in this tick.
    pub is_ending_tick: bool,
}

impl SceneState {
    /// Has the next pass visit a node in this stage.
    pub fn enrol(&mut self, stage: Stage, node: Handle<Node>) {
        self.enrolled[stage as usize].push(node);
    }

    /// Takes the nodes that have enrolled for a stage, in the order in which they did.
    pub fn take_enrolled(&mut self, stage: Stage) -> Vec<Handle<Node>> {
        let nodes = &mut self.enrolled[stage as usize];
        std::mem::replace(nodes, Vec::with_capacity(nodes.len()))
    }

    /// Copies the nodes that have enrolled in this tick, and leaves them enrolled. It is for the
    /// stages that visit all of their nodes in every pass, which [`Self::begin_tick`] clears.
    pub fn enrolled_in_tick(&self, stage: Stage) -> Vec<Handle<Node>> {
        self.enrolled[stage as usize].clone()
    }

    /// Whether any node waits for this stage.
    pub fn has_enrolled(&self, stage: Stage) -> bool {
        !self.enrolled[stage as usize].is_empty()
    }

    /// What a body has in its main hand in this tick.
    pub fn wielded_by(&self, body: &Skeleton) -> Option<&Wielded> {
        self.wielded
            .get(&body.root())
            .filter(|wielded| wielded.item.rig_id == body.rig.id)
    }

    /// Returns the fraction of a clip, from 0 to 1, at which one more character is to start it, so
    /// that characters with the same clip do not move in step. The first gets 0.
    pub fn next_stagger(&mut self) -> f32 {
        /// Steps of the golden ratio spread any number of characters evenly.
        const STEP: f32 = 0.618_034;

        let stagger = self.stagger;
        self.stagger = (stagger + STEP).fract();
        stagger
    }

    /// Moves on to the next tick, which is `dt` seconds long.
    pub fn begin_tick(&mut self, dt: f32) {
        self.tick_number += 1;
        self.seconds += f64::from(dt);
        self.last_dt = std::mem::replace(&mut self.dt, dt);
        self.work_budget.begin_tick();
        self.solver_passes_needed = 0;
        for stage in [Stage::RagdollBudgets, Stage::PartBounds] {
            self.enrolled[stage as usize].clear();
        }
        self.wielded.clear();
        self.lod.begin_tick();
        self.has_chosen_lod = false;
        self.fall_broadphase.begin_tick(dt);
        self.catalogs.begin_tick();
    }
}
