//! The [`CrowdBudget`] script, which makes small, unseen and dead characters cheap.

use crate::{
    importance::{self, Rules},
    problem::{Problem, ProblemKind, Problems},
    rig::packed,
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
    script::{ScriptContext, ScriptDeinitContext, ScriptTrait},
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

    fn post(&mut self, ctx: &ScriptContext, is_first: bool) {
        let graph = &ctx.scene.graph;
        self.find_cameras(graph, is_first);
        let rules = Rules {
            full_rate_size: *self.full_rate_size,
            longest_wait: *self.longest_wait,
            max_animated: *self.max_animated,
            pack_after: *self.pack_after,
            pack_below_size: *self.pack_below_size,
            cameras: self.run.cameras.clone(),
            keep: self.keep.to_vec(),
        };
        let ranges = [
            ("Full Rate Size", rules.full_rate_size, 0.0, 1.0),
            ("Longest Wait", rules.longest_wait as f32, 1.0, 60.0),
            ("Pack After", rules.pack_after, 0.0, 3600.0),
            ("Pack Below Size", rules.pack_below_size, 0.0, 1.0),
        ];
        let mut is_on = !self.run.is_still;
        for (name, value, least, most) in ranges
            .into_iter()
            .filter(|own| !(own.2..=own.3).contains(&own.1))
        {
            let message =
                format!("its Crowd Budget is off, since {name} is {value}. Use {least} to {most}.");
            self.run.problems.report(Problem::new(
                ProblemKind::BadSetting,
                graph[ctx.handle].name(),
                message,
            ));
            is_on = false;
        }
        if is_on {
            importance::post(graph, ctx.elapsed_time, rules)
        } else {
            importance::withdraw(graph)
        }
    }
}

impl ScriptTrait for CrowdBudget {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.post(ctx, true);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        self.post(ctx, false);
        Ok(())
    }

    fn on_deinit(&mut self, ctx: &mut ScriptDeinitContext) -> GameResult {
        importance::withdraw(&ctx.scene.graph);
        Ok(())
    }
}

/// Whether a body at or under this node is packed.
pub fn is_packed(graph: &Graph, character: Handle<Node>) -> bool {
    !packed::roots(graph, character).is_empty()
}

/// Gives each packed body at or under this node its own nodes back at once, under their old handles.
pub fn unpack(graph: &mut Graph, character: Handle<Node>) {
    packed::unpack_all(graph, character);
}
