//! All that the characters of one scene share. None of it is saved.

use super::work_budget::WorkBudget;
use crate::{
    crowd::lod::AnimationLod,
    equipment::scene_catalogs::SceneCatalogs,
    pose::limp::Revival,
    ragdoll::{RagdollEvent, fall_broadphase::FallBroadphase},
};
use fyrox::{core::pool::Handle, fxhash::FxHashMap, scene::node::Node};

/// A part of the tick for which a script can enrol its node. `system.rs` has their order.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    /// A ragdoll that is falling, lying, getting up or flinching.
    Ragdolls,
    /// A Clip Player or a Locomotion.
    Clips,
    /// A ragdoll that has been told to do something.
    RagdollRequests,
    /// A Ragdoll Budget.
    RagdollBudgets,
    /// The node of a pose pipeline.
    Poses,
    /// A Springs script.
    Springs,
    /// A Shared Skeleton.
    PartBounds,
}

const STAGE_COUNT: usize = Stage::PartBounds as usize + 1;

/// The state of a scene's character system.
#[derive(Default)]
pub(crate) struct SceneState {
    /// The number of this tick, from 0.
    pub tick: u64,
    /// The sum of the lengths of all ticks.
    pub seconds: f64,
    pub work: WorkBudget,
    pub lod: AnimationLod,
    /// Whether a pass of this tick has made the LOD's choice.
    pub has_chosen_lod: bool,
    pub falls: FallBroadphase,
    pub catalogs: SceneCatalogs,
    /// The ragdolls' changes of state that the budgets have yet to hear of.
    pub ragdoll_events: Vec<RagdollEvent>,
    /// Those that have come back to life in this pass, each by a node at or above its model.
    pub revivals: Vec<(Handle<Node>, Revival)>,
    /// The node of each model's pose pipeline, by the model's root.
    pub pose_nodes: FxHashMap<Handle<Node>, Handle<Node>>,
    /// By [`Stage`]: the nodes that the next pass visits.
    enrolled: [Vec<Handle<Node>>; STAGE_COUNT],
    /// Whether the message that starts a pass is on its way.
    pub is_pass_due: bool,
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

    /// The nodes that have enrolled in this tick for a stage that every pass runs on all of them.
    pub fn enrolled_in_tick(&self, stage: Stage) -> Vec<Handle<Node>> {
        self.enrolled[stage as usize].clone()
    }

    /// Whether any node waits for this stage.
    pub fn has_enrolled(&self, stage: Stage) -> bool {
        !self.enrolled[stage as usize].is_empty()
    }

    /// Moves on to the next tick, which is `dt` seconds long.
    pub fn begin_tick(&mut self, dt: f32) {
        self.tick += 1;
        self.seconds += f64::from(dt);
        self.work = WorkBudget::default();
        for stage in [Stage::RagdollBudgets, Stage::PartBounds] {
            self.enrolled[stage as usize].clear();
        }
        self.lod.begin_tick();
        self.has_chosen_lod = false;
        self.falls.begin_tick(dt);
        self.catalogs.begin_tick();
    }
}
