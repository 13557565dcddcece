//! Keeps a character's pose pipeline in the scene while a stage is active.
//!
//! The pipeline lives on a node called Pose under the model's root, so that a save or a copy of the
//! character takes its source pose along. A character with no active stage has no such node.
//!
//! A pipeline's stages are the steps that change the pose, such as an [`edit`]. `Stage::Poses` is
//! something else: the step of the character system that runs the pipelines.
//!
//! The source pose is what the bones had before any stage, and a displaced bone is one that a stage
//! has moved from it. A pass is one run of the scene's character system over the nodes that have
//! enrolled. A packed body is one whose bone nodes a Crowd Budget has taken out of the graph.
//!
//! A host is a character's body, without what it wears or carries.

use super::{
    limp,
    missed_steps::Feet,
    pipeline::{Pipeline, StoredPose},
    stages::Edit,
};
use crate::{
    character::{SceneState, Stage, Tick, bones, system},
    crowd::lod::LodChoice,
    math::Mat4,
    problem::Problem,
    runtime::Runtime,
    skeleton::{Skeleton, nodes},
};
use dollworks_core::animation::Pose;
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::{base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder},
    script::{ScriptContext, ScriptTrait},
};

/// The tag of the nodes that hold a pipeline. A runner on any other node does nothing.
const TAG: &str = "dollworks:pose";

/// Holds a character's pose pipeline. It is added and removed by itself, and does nothing if added
/// by hand.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a108")]
#[visit(optional)]
pub(crate) struct PoseRunner {
    #[visit(rename = "Displaced")]
    #[reflect(hidden)]
    slot: PipelineSlot,
    /// Whether the next pass of the character system will visit it.
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    is_enrolled: Runtime<bool>,
}

/// A pipeline, or the part of one that is saved and copied.
enum PipelineSlot {
    /// Only what it has changed on the nodes, as after a load or a copy.
    Stored(StoredPose),
    /// A pipeline that is in use.
    Running(Box<Pipeline>),
}

impl PipelineSlot {
    fn stored(&self) -> StoredPose {
        match self {
            Self::Stored(stored) => stored.clone(),
            Self::Running(pipeline) => pipeline.stored(),
        }
    }
}

impl Default for PipelineSlot {
    fn default() -> Self {
        Self::Stored(StoredPose::default())
    }
}

impl Clone for PipelineSlot {
    fn clone(&self) -> Self {
        Self::Stored(self.stored())
    }
}

impl std::fmt::Debug for PipelineSlot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.stored().fmt(formatter)
    }
}

impl Visit for PipelineSlot {
    fn visit(&mut self, name: &str, visitor: &mut Visitor) -> VisitResult {
        let mut stored = self.stored();
        stored.bones.visit(name, visitor)?;
        // A scene that an earlier version saved has no such field.
        if visitor.has_region("MovedShapes") || !visitor.is_reading() {
            stored.shapes.visit("MovedShapes", visitor)?;
        }
        if visitor.is_reading() {
            *self = Self::Stored(stored);
        }
        Ok(())
    }
}

impl ScriptTrait for PoseRunner {
    fn on_start(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if graph[ctx.handle].tag() == TAG && matches!(self.slot, PipelineSlot::Stored(_)) {
            // A saved or copied body may be packed.
            let root = graph[ctx.handle].parent();
            bones::open_all(graph, root);
        }
        // The system must be there before the first update.
        system::state(graph);
        Ok(())
    }

    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let graph = &mut ctx.scene.graph;
        if !*self.is_enrolled && graph[ctx.handle].tag() == TAG {
            *self.is_enrolled = true;
            system::state(graph).enrol(Stage::Poses, ctx.handle);
        }
        Ok(())
    }
}

/// Changes a character's pose in this tick, on top of its animation. Call it in each `on_update`
/// for as long as the change is wanted: the bones go back when you stop.
///
/// `change` runs later in the tick, perhaps more than once, and not at all on a corpse. Its error
/// is logged once. This fails if `character` has no rigged model at or under it.
pub fn edit(
    graph: &mut Graph,
    character: Handle<Node>,
    change: impl Fn(&mut Pose) -> Result<(), String> + Send + 'static,
) -> Result<(), Problem> {
    // A script that holds the body limp makes it a corpse, which is spared the skeleton search.
    if graph.try_get_node(character).is_ok_and(limp::holds_any) {
        return Ok(());
    }
    let skeleton = match running_skeleton(graph, character) {
        Some(skeleton) => skeleton,
        None => system::with_state(graph, |graph, shared| {
            shared.skeletons.find(graph, character)
        })?,
    };
    system::with_state(graph, |graph, shared| {
        edit_skeleton(graph, shared, character, &skeleton, Box::new(change))
    });
    Ok(())
}

/// Does as [`edit`] does, for a caller that knows the skeleton.
pub(crate) fn edit_skeleton(
    graph: &mut Graph,
    shared: &mut SceneState,
    character: Handle<Node>,
    skeleton: &Skeleton,
    change: Edit,
) {
    if limp::holder(graph, skeleton).is_none() {
        with_pipeline(graph, shared, character, skeleton, |pipeline, _| {
            pipeline.add_edit(change)
        });
    }
}

/// Lends a character's pipeline, which is made if it has none. The next pass runs it.
pub(crate) fn with_pipeline<T>(
    graph: &mut Graph,
    shared: &mut SceneState,
    character: Handle<Node>,
    skeleton: &Skeleton,
    act: impl FnOnce(&mut Pipeline, &mut Graph) -> T,
) -> T {
    let root = skeleton.root();
    let cached_node = shared
        .pose_nodes
        .get(&root)
        .copied()
        .filter(|&node| graph.is_valid_handle(node));
    // `Handle::NONE` if the character has no pipeline yet.
    let node = cached_node
        .or_else(|| nodes::tagged_child(graph, root, TAG))
        .unwrap_or_default();

    let mut pipeline = match take_slot(graph, node) {
        PipelineSlot::Running(pipeline) => pipeline,
        PipelineSlot::Stored(stored) => {
            Box::new(Pipeline::new(graph, character, skeleton.clone(), stored))
        }
    };
    pipeline.follow(graph, character, skeleton);
    let result = act(&mut pipeline, graph);

    if pipeline.is_idle() || !graph.is_valid_handle(root) {
        remove(graph, shared, node, root);
        return result;
    }
    let node = if node.is_some() {
        node
    } else {
        add_node(graph, root)
    };
    if cached_node.is_none() {
        shared.pose_nodes.insert(root, node);
    }
    if let Ok(runner) = graph.try_get_script_of_mut::<PoseRunner>(node) {
        runner.slot = PipelineSlot::Running(pipeline);
        if !*runner.is_enrolled {
            *runner.is_enrolled = true;
            shared.enrol(Stage::Poses, node);
        }
    }
    result
}

/// The stage of the character system that chooses levels of detail, and runs the pipelines.
pub(crate) fn run_pipelines(tick: &mut Tick) {
    let mut pipelines = Vec::new();
    for node in tick.shared.take_enrolled(Stage::Poses) {
        if let Some(pipeline) = take_pipeline(tick.graph, node) {
            pipelines.push((node, pipeline));
        }
    }

    let choices = if tick.shared.lod.is_on() && !tick.shared.has_chosen_lod {
        let candidates: Vec<_> = pipelines
            .iter()
            .map(|(_, pipeline)| pipeline.lod_candidate())
            .collect();
        tick.shared
            .lod
            .choose(tick.graph, tick.shared.tick_number, &candidates)
    } else {
        // The LOD is off, or this is a later pass, whose new input must show at once.
        vec![LodChoice::FULL; pipelines.len()]
    };
    tick.shared.has_chosen_lod = true;

    let pipeline_count = pipelines.len();
    for ((node, mut pipeline), choice) in pipelines.into_iter().zip(choices) {
        pipeline.finish_tick(tick, choice);
        if pipeline.is_idle() {
            remove(tick.graph, tick.shared, node, pipeline.skeleton().root());
        } else if let Ok(runner) = tick.graph.try_get_script_of_mut::<PoseRunner>(node) {
            runner.slot = PipelineSlot::Running(pipeline);
        }
    }
    // Forget the nodes of characters that the game has removed. Waiting until there are twice as
    // many entries as pipelines avoids a scan on each tick.
    if tick.shared.pose_nodes.len() > 2 * pipeline_count {
        tick.shared
            .pose_nodes
            .retain(|_, &mut node| tick.graph.is_valid_handle(node));
    }
}

/// Each bone's transform in the world, even if a Crowd Budget has let the bones in the scene fall
/// behind.
pub(crate) fn true_pose(graph: &Graph, skeleton: &Skeleton, feet: Feet) -> Vec<Mat4> {
    let pipeline = running_pipeline(graph, skeleton)
        .filter(|pipeline| pipeline.skeleton().nodes == skeleton.nodes);
    pipeline
        .and_then(|pipeline| pipeline.unskipped_world_pose(graph, feet))
        .unwrap_or_else(|| skeleton.world_pose(graph))
}

/// Whether a Crowd Budget has skipped the write to these bones in `since_tick` or a later tick.
pub(crate) fn was_behind(graph: &Graph, skeleton: &Skeleton, since_tick: u64) -> bool {
    running_pipeline(graph, skeleton)
        .is_some_and(|pipeline| pipeline.skipped_write_since(since_tick))
}

fn running_pipeline<'a>(graph: &'a Graph, skeleton: &Skeleton) -> Option<&'a Pipeline> {
    pipeline_on(&graph[nodes::tagged_child(graph, skeleton.root(), TAG)?])
}

fn pipeline_on(node: &Node) -> Option<&Pipeline> {
    match &node.try_get_script::<PoseRunner>()?.slot {
        PipelineSlot::Running(pipeline) => Some(pipeline),
        PipelineSlot::Stored(_) => None,
    }
}

/// The skeleton of the character's pipeline, if it has one. This is far quicker than a search for
/// it.
fn running_skeleton(graph: &Graph, character: Handle<Node>) -> Option<Skeleton> {
    // Search breadth first, and not inside what the character wears or carries.
    let mut queue =
        std::collections::VecDeque::from_iter(graph.try_get_node(character).ok()?.children());
    while let Some(&handle) = queue.pop_front() {
        let node = &graph[handle];
        if let Some(pipeline) =
            pipeline_on(node).filter(|pipeline| pipeline.character() == character)
        {
            let skeleton = pipeline.skeleton();
            return skeleton
                .is_intact_or_packed(graph)
                .then(|| skeleton.clone());
        }
        if !nodes::is_attached(node) {
            queue.extend(node.children());
        }
    }
    None
}

/// Takes what the runner on `node` holds. It is empty if there is no such node or runner.
fn take_slot(graph: &mut Graph, node: Handle<Node>) -> PipelineSlot {
    let runner = graph.try_get_script_of_mut::<PoseRunner>(node);
    runner
        .map(|runner| std::mem::take(&mut runner.slot))
        .unwrap_or_default()
}

/// Takes the pipeline out of a node that has enrolled. That of a saved or copied character is made
/// anew, so that it puts the source pose back.
fn take_pipeline(graph: &mut Graph, node: Handle<Node>) -> Option<Box<Pipeline>> {
    let runner = graph.try_get_script_of_mut::<PoseRunner>(node).ok()?;
    *runner.is_enrolled = false;
    let stored = match std::mem::take(&mut runner.slot) {
        PipelineSlot::Running(pipeline) => return Some(pipeline),
        PipelineSlot::Stored(stored) => stored,
    };
    let root = graph[node].parent();
    let Ok(skeleton) = Skeleton::of_animated(graph, root) else {
        graph.remove_node(node);
        return None;
    };
    Some(Box::new(Pipeline::new(graph, root, skeleton, stored)))
}

/// Adds the node that holds a pipeline under a model's root.
fn add_node(graph: &mut Graph, root: Handle<Node>) -> Handle<Node> {
    let base = BaseBuilder::new()
        .with_name("Pose")
        .with_tag(TAG.into())
        .with_script(PoseRunner::default());
    nodes::add_child(graph, root, PivotBuilder::new(base).build_node())
}

/// Removes the pipeline's `node` from the model at `root`.
fn remove(graph: &mut Graph, shared: &mut SceneState, node: Handle<Node>, root: Handle<Node>) {
    shared.pose_nodes.remove(&root);
    nodes::remove_all(graph, [node]);
}
