//! The [`CrowdBudget`] script, which makes small, unseen and dead characters cheap.

use super::{lod::LodRules, packed};
use crate::{
    character::{bones, system},
    problem::{Problem, ProblemKind, Problems},
    ranges,
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{camera::Camera, graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};

/// The search for new cameras is spread over this many ticks.
const SEARCH_TICKS: u32 = 30;

/// Animates each character of a scene only as often as it shows, and packs far ones and old corpses. Put one on any node.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0ab01")]
#[visit(optional)]
pub struct CrowdBudget {
    /// A character that fills this share of the screen's height is animated on every tick, and one of half that size on every second.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.01)]
    pub full_rate_size: InheritableVariable<f32>,
    /// The most ticks from one pose to the next, however small a character in view is.
    #[reflect(min_value = 1.0, max_value = 60.0)]
    pub longest_wait: InheritableVariable<u32>,
    /// The most characters that are animated in one tick. Those that look furthest behind go first. 0 means no limit.
    pub max_animated: InheritableVariable<u32>,
    /// The seconds after which a still corpse becomes one node. Handles to its bones are not valid meanwhile. 0 means never.
    #[reflect(min_value = 0.0, max_value = 3600.0, step = 1.0)]
    pub pack_after: InheritableVariable<f32>,
    /// A living character under this share of the screen's height becomes one node too, and goes on moving. 0 means never.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.01)]
    pub pack_below_size: InheritableVariable<f32>,
    /// Characters that are animated on every tick and never packed, such as those whose bones the game reads.
    pub keep: InheritableVariable<Vec<Handle<Node>>>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    /// Disabled ones too.
    cameras: Vec<Handle<Node>>,
    /// The place in the graph at which the search goes on.
    searched: u32,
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
            run: Runtime::default(),
        }
    }
}

impl CrowdBudget {
    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    /// For the editor's previews: it only checks its settings.
    #[doc(hidden)]
    pub fn set_still(&mut self) {
        self.run.is_still = true;
    }

    fn find_cameras(&mut self, graph: &Graph, is_first: bool) {
        let (run, is_camera) = (&mut *self.run, |&node: &_| {
            graph.try_get_of_type::<Camera>(node).is_ok()
        });
        // A camera that goes is likely to have been replaced.
        let is_urgent = is_first || !run.cameras.iter().all(is_camera);
        run.cameras.retain(is_camera);
        let count = graph
            .capacity()
            .div_ceil(if is_urgent { 1 } else { SEARCH_TICKS });
        let nodes = (0..count)
            .map(|step| graph.handle_from_index((run.searched + step) % graph.capacity()));
        let new: Vec<_> = nodes
            .filter(is_camera)
            .filter(|node| !run.cameras.contains(node))
            .collect();
        run.cameras.extend(new);
        run.searched = (run.searched + count) % graph.capacity();
    }

    /// Gives the scene's animation LOD its rules for this tick, unless a setting is wrong.
    fn post_rules(&mut self, ctx: &mut ScriptContext, is_first: bool) {
        let graph = &mut ctx.scene.graph;
        self.find_cameras(graph, is_first);

        let faults = ranges::faults(self);
        for fault in &faults {
            let message = format!(
                "its Crowd Budget is off, since {} is {}. Use {} to {}.",
                fault.name, fault.value, fault.min, fault.max
            );
            self.run.problems.report(Problem::new(
                ProblemKind::BadSetting,
                graph[ctx.handle].name(),
                message,
            ));
        }
        let rules = (faults.is_empty() && !self.run.is_still).then(|| LodRules {
            full_rate_size: *self.full_rate_size,
            longest_wait: *self.longest_wait,
            max_animated: *self.max_animated,
            pack_after: *self.pack_after,
            pack_below_size: *self.pack_below_size,
            cameras: self.run.cameras.clone(),
            keep: self.keep.to_vec(),
        });
        system::state(graph).lod.set_rules(rules);
    }
}

impl ScriptTrait for CrowdBudget {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.post_rules(ctx, true);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.post_rules(ctx, false);
        Ok(())
    }
}

/// Whether a body at or under this node is packed.
pub fn is_packed(graph: &Graph, character: Handle<Node>) -> bool {
    !packed::roots(graph, character).is_empty()
}

/// Gives each packed body at or under this node its own nodes back at once, under their old handles.
pub fn unpack(graph: &mut Graph, character: Handle<Node>) {
    bones::open_all(graph, character);
}
