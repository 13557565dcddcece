//! The [`CrowdBudget`] script, which makes small, unseen and dead characters cheap.
//!
//! The script checks its settings, keeps a list of the scene's cameras, and hands both to the
//! animation LOD, which makes the decisions.
//!
//! To pack a body is to take its bone and mesh nodes out of the graph, and leave one node that
//! holds and draws them all.

use super::{lod::LodRules, packed};
use crate::{
    character::{bones, node_search::NodeSearch, system},
    problem::{Problem, ProblemKind, Problems},
    ranges,
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};

/// Animates each character of a scene only as often as it shows, and packs far ones and old
/// corpses. Put one on any node.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab01")]
#[visit(optional)]
pub struct CrowdBudget {
    /// A character that fills this fraction of the screen's height is animated on every tick, and
    /// one of half that size on every second tick.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.01)]
    pub full_rate_size: InheritableVariable<f32>,
    /// The most ticks from one pose to the next, however small a character in view is.
    #[reflect(min_value = 1.0, max_value = 60.0)]
    pub longest_wait: InheritableVariable<u32>,
    /// The most characters that are animated in one tick. Those that look furthest behind go first.
    /// 0 means no limit.
    pub max_animated: InheritableVariable<u32>,
    /// The seconds after which a still corpse becomes one node. Handles to its bones are not valid
    /// meanwhile. 0 means never.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 1.0)]
    pub pack_after: InheritableVariable<f32>,
    /// A living character under this fraction of the screen's height becomes one node too, and goes
    /// on moving. 0 means never.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.01)]
    pub pack_below_size: InheritableVariable<f32>,
    /// Characters that are animated on every tick and never packed, such as those whose bones the
    /// game reads.
    pub keep: InheritableVariable<Vec<Handle<Node>>>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<BudgetState>,
}

#[derive(Default)]
struct BudgetState {
    cameras: NodeSearch,
    /// The Keep setting as it was in the last tick.
    kept: Vec<Handle<Node>>,
    /// Whether the script is in an editor preview, and leaves the animation LOD off.
    is_still: bool,
    problems: Problems,
}

impl Default for CrowdBudget {
    fn default() -> Self {
        Self {
            full_rate_size: 0.12.into(),
            longest_wait: 6.into(),
            max_animated: 0.into(),
            pack_after: 0.0.into(),
            pack_below_size: 0.0.into(),
            keep: Vec::new().into(),
            state: Runtime::default(),
        }
    }
}

impl CrowdBudget {
    /// What is wrong with its settings.
    pub fn problems(&self) -> &[Problem] {
        self.state.problems.list()
    }

    /// Makes the script only check its settings, for the editor's previews.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.state.is_still = true;
    }

    /// Gives the scene's animation LOD its rules for this tick, unless a setting is wrong.
    fn submit_rules(&mut self, ctx: &mut ScriptContext) {
        let graph = &mut ctx.scene.graph;
        self.state.cameras.update(graph, Node::is_camera);
        if self.state.kept != *self.keep {
            // A packed corpse does not look at the rules again, so it is unpacked from here.
            self.state.kept = self.keep.to_vec();
            for &character in &self.state.kept {
                bones::open_all(graph, character);
            }
        }

        // A fault is a setting that is NaN, or outside the range in its `reflect` attribute.
        let faults = ranges::faults(self);
        self.state.problems.clear();
        for fault in &faults {
            let message = format!(
                "its Crowd Budget is off, since {} is {}. Use {} to {}.",
                fault.name, fault.value, fault.min, fault.max
            );
            self.state.problems.report(Problem::new(
                ProblemKind::BadSetting,
                graph[ctx.handle].name(),
                message,
            ));
        }

        let is_active = faults.is_empty() && !self.state.is_still;
        let rules = is_active.then(|| LodRules {
            full_rate_size: *self.full_rate_size,
            max_ticks_between_poses: *self.longest_wait,
            max_animated: *self.max_animated,
            pack_after: *self.pack_after,
            pack_below_size: *self.pack_below_size,
            cameras: self.state.cameras.found().to_vec(),
            keep: self.keep.to_vec(),
        });
        system::state(graph).lod.set_rules(rules);
    }
}

impl ScriptTrait for CrowdBudget {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.submit_rules(ctx);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.submit_rules(ctx);
        Ok(())
    }
}

/// Whether a body at or under this node is packed.
pub fn is_packed(graph: &Graph, character: Handle<Node>) -> bool {
    !packed::roots(graph, character).is_empty()
}

/// Gives each packed body at or under this node its nodes back at once, under their old handles.
pub fn unpack(graph: &mut Graph, character: Handle<Node>) {
    bones::open_all(graph, character);
}
