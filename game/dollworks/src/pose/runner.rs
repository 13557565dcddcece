//! Keeps a character's pipeline in the scene while a stage is active, and runs it at the end of each tick.
//!
//! It lives on a node of its own under the model's root. So a character has one pipeline whichever
//! scripts it has, and a character with no active stage has none.

use super::{
    buffer::{Changed, Pose},
    held::{held_by, holder},
    pipeline::Pipeline,
    stages::Edit,
};
use crate::{
    importance,
    math::Mat4,
    problem::Problem,
    rig::{Skeleton, nodes, packed},
    runtime::Runtime,
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder},
    script::{ScriptContext, ScriptMessageContext, ScriptMessagePayload, ScriptTrait},
};
use std::{collections::VecDeque, sync::Arc};

const TAG: &str = "dollworks:pose";

/// Runs a character's pose pipeline. It is added and removed by itself, and does nothing if added by hand.
#[derive(Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider, Clone)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a108")]
#[visit(optional)]
pub(crate) struct PoseRunner {
    /// The pipeline's, kept here so that a saved or copied character can go back to its source pose.
    #[reflect(hidden)]
    displaced: Vec<Changed>,
    #[visit(skip)]
    #[reflect(hidden)]
    pipeline: Runtime<Option<Box<Pipeline>>>,
    /// Its place among those that wait for a Crowd Budget's choice in this tick.
    #[visit(skip)]
    #[reflect(hidden)]
    number: Runtime<Option<usize>>,
}

/// Messages arrive after every script's update, whatever the order of the nodes.
#[derive(Debug, ScriptMessagePayload)]
struct EndOfTick;

impl ScriptTrait for PoseRunner {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        ctx.message_dispatcher.subscribe_to::<EndOfTick>(ctx.handle);
        // A saved or copied body has no bones to be found until then.
        let root = ctx.scene.graph[ctx.handle].parent();
        packed::unpack(&mut ctx.scene.graph, root);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &ctx.scene.graph;
        if self.pipeline.is_some() || graph[ctx.handle].tag() == TAG {
            ctx.message_sender.send_to_target(ctx.handle, EndOfTick);
            *self.number = self
                .pipeline
                .as_ref()
                .and_then(|own| importance::enrol(graph, ctx.elapsed_time, || own.candidate()));
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        message: &mut dyn ScriptMessagePayload,
        ctx: &mut ScriptMessageContext,
    ) -> GameResult {
        if message.downcast_ref::<EndOfTick>().is_none() {
            return Ok(());
        }
        let graph = &mut ctx.scene.graph;
        if let Some((number, pipeline)) = self.number.zip(self.pipeline.as_mut()) {
            let choice = importance::choice(graph, ctx.elapsed_time, number);
            if pipeline.wait(graph, &self.displaced, choice, ctx.elapsed_time, ctx.dt) {
                return Ok(());
            }
        }
        let root = graph[ctx.handle].parent();
        let pipeline = self
            .lend()
            .or_else(|| Some(self.resume(root, Skeleton::of_host(graph, root).ok()?)));
        let Some(mut pipeline) = pipeline else {
            graph.remove_node(ctx.handle);
            return Ok(());
        };
        pipeline.run(graph, ctx.elapsed_time);
        if pipeline.is_idle() {
            graph.remove_node(ctx.handle);
        } else {
            pipeline.drop_input();
            self.keep(pipeline);
        }
        Ok(())
    }
}

impl PoseRunner {
    /// The pipeline of a runner that is new, loaded or copied.
    fn resume(&mut self, character: Handle<Node>, skeleton: Skeleton) -> Box<Pipeline> {
        Box::new(Pipeline::new(
            character,
            skeleton,
            std::mem::take(&mut self.displaced),
        ))
    }

    fn lend(&mut self) -> Option<Box<Pipeline>> {
        let mut pipeline = self.pipeline.take()?;
        pipeline.displaced = std::mem::take(&mut self.displaced);
        Some(pipeline)
    }

    fn keep(&mut self, mut pipeline: Box<Pipeline>) {
        self.displaced = std::mem::take(&mut pipeline.displaced);
        *self.pipeline = Some(pipeline);
    }
}

/// Changes a character's pose in this tick, on top of its animation. Call it in each `on_update` for as
/// long as the change is wanted: the bones go back when you stop.
///
/// `change` runs later in the tick, perhaps more than once, and not at all on a corpse. Its error is
/// logged once. This fails if `character` has no rigged model at or under it.
pub fn edit(
    graph: &mut Graph,
    character: Handle<Node>,
    change: impl Fn(&mut Pose) -> Result<(), String> + Send + 'static,
) -> Result<(), Problem> {
    // This spares a corpse the search for its skeleton.
    if graph
        .try_get_node(character)
        .is_ok_and(|node| held_by(node).is_some())
    {
        return Ok(());
    }
    let skeleton = running_skeleton(graph, character)
        .map_or_else(|| Skeleton::of_host(graph, character), Ok)?;
    edit_skeleton(graph, character, &skeleton, Box::new(change));
    Ok(())
}

pub(crate) fn edit_skeleton(
    graph: &mut Graph,
    character: Handle<Node>,
    skeleton: &Skeleton,
    change: Edit,
) {
    if holder(graph, skeleton).is_none() {
        let mut pipeline = take(graph, character, skeleton);
        pipeline.add_edit(change);
        put_back(graph, pipeline);
    }
}

/// Gives a stage its input on each tick. It remembers the runner's node, which is quicker than a search.
/// Make a new one for each skeleton.
#[derive(Default)]
pub(crate) struct Feeder(Handle<Node>);

impl Feeder {
    pub fn feed(
        &mut self,
        graph: &mut Graph,
        character: Handle<Node>,
        skeleton: &Skeleton,
        give: impl FnOnce(&mut Pipeline),
    ) {
        let running = graph
            .try_get_script_of_mut::<PoseRunner>(self.0)
            .ok()
            .and_then(|own| own.pipeline.as_mut());
        if let Some(pipeline) =
            running.filter(|own| Arc::ptr_eq(&own.skeleton().rig, &skeleton.rig))
        {
            return give(pipeline);
        }
        with_pipeline(graph, character, skeleton, |pipeline, _| give(pipeline));
        self.0 = nodes::tagged_child(graph, skeleton.root(), TAG).unwrap_or_default();
    }
}

/// Lends the pipeline of a character to a stage.
pub(crate) fn with_pipeline<T>(
    graph: &mut Graph,
    character: Handle<Node>,
    skeleton: &Skeleton,
    act: impl FnOnce(&mut Pipeline, &mut Graph) -> T,
) -> T {
    let mut pipeline = take(graph, character, skeleton);
    pipeline.character = character;
    let result = act(&mut pipeline, graph);
    put_back(graph, pipeline);
    result
}

/// Whether the bones may still change at the end of this tick.
pub(crate) fn has_pipeline(graph: &Graph, skeleton: &Skeleton) -> bool {
    nodes::tagged_child(graph, skeleton.root(), TAG).is_some()
}

/// Each bone's transform in the world, even if a Crowd Budget has let the bones in the scene fall behind.
pub(crate) fn true_pose(graph: &Graph, skeleton: &Skeleton) -> Vec<Mat4> {
    let own = running(graph, skeleton).filter(|own| own.1.skeleton().nodes == skeleton.nodes);
    let pose = own.and_then(|(runner, pipeline)| pipeline.true_pose(graph, &runner.displaced));
    pose.unwrap_or_else(|| skeleton.world_pose(graph))
}

/// Whether its bones were left as they were in a tick at or after this elapsed time.
pub(crate) fn was_behind(graph: &Graph, skeleton: &Skeleton, since: f32) -> bool {
    running(graph, skeleton)
        .and_then(|own| own.1.waiting.skipped_at)
        .is_some_and(|time| time >= since)
}

fn running<'a>(graph: &'a Graph, skeleton: &Skeleton) -> Option<(&'a PoseRunner, &'a Pipeline)> {
    let runner: &PoseRunner =
        graph[nodes::tagged_child(graph, skeleton.root(), TAG)?].try_get_script()?;
    Some((runner, runner.pipeline.as_deref()?))
}

/// The skeleton of the character's pipeline, if it has one. This is far quicker than a search for it.
fn running_skeleton(graph: &Graph, character: Handle<Node>) -> Option<Skeleton> {
    let mut queue = VecDeque::from_iter(graph.try_get_node(character).ok()?.children());
    while let Some(&handle) = queue.pop_front() {
        let node = &graph[handle];
        let pipeline = node
            .try_get_script::<PoseRunner>()
            .and_then(|runner| runner.pipeline.as_ref());
        if let Some(pipeline) = pipeline.filter(|pipeline| pipeline.character == character) {
            return pipeline
                .skeleton()
                .is_whole(graph)
                .then(|| pipeline.skeleton().clone());
        } else if !nodes::is_guest(node) {
            queue.extend(node.children());
        }
    }
    None
}

fn runner<'a>(graph: &'a mut Graph, skeleton: &Skeleton) -> Option<&'a mut PoseRunner> {
    let node = nodes::tagged_child(graph, skeleton.root(), TAG)?;
    graph[node].try_get_script_mut()
}

fn take(graph: &mut Graph, character: Handle<Node>, skeleton: &Skeleton) -> Box<Pipeline> {
    let mut new = PoseRunner::default();
    let runner = runner(graph, skeleton).unwrap_or(&mut new);
    let mut pipeline = runner
        .lend()
        .unwrap_or_else(|| runner.resume(character, skeleton.clone()));
    if pipeline.skeleton().nodes != skeleton.nodes {
        pipeline.set_skeleton(skeleton);
    }
    pipeline
}

fn put_back(graph: &mut Graph, pipeline: Box<Pipeline>) {
    let root = pipeline.skeleton().root();
    if pipeline.is_idle() {
        let node = nodes::tagged_child(graph, root, TAG);
        nodes::remove_all(graph, node);
    } else if let Some(runner) = runner(graph, pipeline.skeleton()) {
        runner.keep(pipeline);
    } else if graph.is_valid_handle(root) {
        let mut runner = PoseRunner::default();
        runner.keep(pipeline);
        let base = BaseBuilder::new()
            .with_name("Pose")
            .with_tag(TAG.into())
            .with_script(runner);
        nodes::add_child(graph, root, PivotBuilder::new(base).build_node());
    }
}
