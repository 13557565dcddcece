//! Runs one character's pose stages in their order, or skips the tick if the animation LOD says so.
//!
//! Each run starts again from the source pose, so a tick can have several. A stage's input lasts
//! until the end of the tick.
//!
//! The source pose is what the bones had before any stage, and a displaced bone is one that a stage
//! has moved from it. A packed body has no bone nodes in the graph, and is drawn straight from the
//! pose. The work budget limits how many bodies are packed in one tick.

use super::{
    blend_shapes::{self, MovedShapes},
    missed_steps::{Feet, MissedSteps},
    scene_pose::{DisplacedBone, ScenePose, SourcePose},
    stages::{Edit, Ground, PhysicsInput, StageInput},
};
use crate::{
    character::{Tick, Work, bones},
    crowd::{
        lod::{LodCandidate, LodChoice},
        packed,
    },
    math::Mat4,
    problem::{Problem, ProblemKind, Problems},
    skeleton::Skeleton,
};
use dollworks_core::{
    animation::{FootIk, LocalPose, Playback, PlaybackState, Pose, constraints},
    ragdoll::Reaction,
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// The longest skipped time that foot IK catches up on. After more, the feet are planted anew.
const MAX_FOOT_IK_STEP_SECONDS: f32 = 0.25;

/// A body stays unpacked for at least this many ticks, since whoever has needed its bones may need
/// them again.
const MIN_TICKS_UNPACKED: u16 = 60;

/// One character's pose pipeline.
pub(crate) struct Pipeline {
    /// The character's node, whose name is used in problems.
    character: Handle<Node>,
    bones: ScenePose,
    input: StageInput,
    physics: Option<PhysicsInput>,
    /// Whether the input has changed since the last run, so that this tick needs another.
    has_new_input: bool,
    /// Whether the last tick had an edit. Even one that moves no bone must keep the pipeline alive,
    /// or a new pipeline would log the edit's error again on each tick.
    was_edited: bool,
    /// What foot IK and inertialisation remember between runs.
    playback_state: PlaybackState,
    /// The blend shapes that the clips or the face have changed.
    moved_shapes: MovedShapes,
    /// The tick of the last run.
    last_run: Option<u64>,
    lod: LodState,
    problems: Problems,
}

/// What a save or a copy needs of a pipeline, in order to undo what that has written to the nodes.
#[derive(Clone, Debug, Default)]
pub(super) struct StoredPose {
    /// The bones that the stages have changed, with their source poses.
    pub bones: Vec<DisplacedBone>,
    /// The blend shapes that they have changed, with the weights from before.
    pub shapes: MovedShapes,
}

/// What a pipeline needs in order to skip ticks under a Crowd Budget.
#[derive(Default)]
struct LodState {
    /// The runs so far with this skeleton. It takes two to tell whether there is another writer.
    run_count: u8,
    /// Whether something else, such as the engine's animation, writes the same bones on each tick.
    has_other_writer: bool,
    /// Whether the last run gave the face any shapes. Packing would freeze them.
    has_face_shapes: bool,
    /// The input of the last tick, if that tick did not write the bone nodes.
    skipped_input: Option<StageInput>,
    /// The skipped ticks before that one.
    missed_steps: MissedSteps,
    /// The last tick in which the bones in the scene were not written.
    last_skipped: Option<u64>,
    /// The ticks that have been skipped since the pose was last worked out.
    ticks_missed: u32,
    /// The total length of those ticks.
    seconds_missed: f32,
    /// The source pose, while this pipeline keeps the body packed.
    packed_source: Option<Vec<LocalPose>>,
    /// The ticks spent unpacked since the last attempt to pack the body.
    ticks_unpacked: u16,
}

impl Pipeline {
    /// Makes a pipeline with no input. It assumes another writer until a run shows otherwise.
    pub(super) fn new(
        graph: &Graph,
        character: Handle<Node>,
        skeleton: Skeleton,
        stored: StoredPose,
    ) -> Self {
        Self {
            character,
            bones: ScenePose::new(graph, skeleton, stored.bones),
            input: StageInput::default(),
            physics: None,
            has_new_input: false,
            was_edited: false,
            playback_state: PlaybackState::default(),
            moved_shapes: stored.shapes,
            last_run: None,
            lod: LodState {
                has_other_writer: true,
                ..LodState::default()
            },
            problems: Problems::default(),
        }
    }

    /// The node of the character that it poses.
    pub(super) fn character(&self) -> Handle<Node> {
        self.character
    }

    /// The skeleton that it poses.
    pub(super) fn skeleton(&self) -> &Skeleton {
        self.bones.skeleton()
    }

    /// What a save or a copy needs of it.
    pub(super) fn stored(&self) -> StoredPose {
        StoredPose {
            bones: self.bones.displaced_bones.clone(),
            shapes: self.moved_shapes.clone(),
        }
    }

    /// Switches to the caller's character node and skeleton. If the skeleton has other nodes than
    /// before, all state that refers to bones by index is dropped.
    pub(super) fn follow(&mut self, graph: &Graph, character: Handle<Node>, skeleton: &Skeleton) {
        self.character = character;
        if self.skeleton().nodes == skeleton.nodes {
            return;
        }
        self.moved_shapes = blend_shapes::renumbered(&self.moved_shapes, self.skeleton(), skeleton);
        self.bones = self.bones.with_skeleton(graph, skeleton);
        // All of these hold bone indices of the old skeleton.
        self.input.playback = None;
        self.input.reaction = None;
        self.lod.skipped_input = None;
        self.lod.missed_steps.clear();
        self.lod.run_count = 0;
        self.playback_state = PlaybackState::default();
        self.set_physics(None);
    }

    /// Whether it has nothing to do, and nothing to put back.
    pub(super) fn is_idle(&self) -> bool {
        self.input.is_empty()
            && !self.was_edited
            && self.physics.is_none()
            && self.lod.skipped_input.is_none()
            && self.lod.packed_source.is_none()
            && self.moved_shapes.is_empty()
            && self.bones.displaced_bones.is_empty()
    }

    /// Sets the clips of this tick. `ground` is what the feet stand on.
    pub fn set_playback(&mut self, playback: Playback, ground: Option<Ground>) {
        self.input.playback = Some(playback);
        self.input.ground = ground;
        self.has_new_input = true;
    }

    /// Adds a change to this tick's pose, to be made after the clips and the earlier edits.
    pub fn add_edit(&mut self, edit: Edit) {
        self.input.edits.push(edit);
        self.has_new_input = true;
    }

    /// Sets this tick's hit reaction, which is applied after the edits.
    pub fn set_reaction(&mut self, reaction: Arc<Reaction>) {
        self.input.reaction = Some(reaction);
        self.has_new_input = true;
    }

    /// Sets or clears this tick's input to the physics stage, which comes last.
    pub fn set_physics(&mut self, physics: Option<PhysicsInput>) {
        self.physics = physics;
        self.has_new_input = true;
    }

    /// Replaces the source pose of these bones.
    pub fn set_source(&mut self, graph: &mut Graph, tick: u64, sources: &[(usize, LocalPose)]) {
        // Run first to take in what the engine has written. The next run would otherwise treat that
        // as newer than `sources`.
        self.run(graph, tick);
        for &(bone, source) in sources {
            self.bones.set_source(bone, source);
        }
        self.has_new_input = true;
    }

    /// Makes this tick's result the source pose, and drops all input. Returns the source pose
    /// before that.
    pub fn bake_into_source_pose(&mut self, graph: &mut Graph, tick: u64) -> Vec<LocalPose> {
        if let Some(skipped) = self.lod.skipped_input.take()
            && self.lod.last_skipped == Some(tick)
        {
            self.input = skipped;
            self.has_new_input = true;
        }
        self.run(graph, tick);
        self.drop_input();
        self.bones.bake_into_source_pose(graph)
    }

    /// Drops all input, and puts the source pose back.
    pub fn stop(&mut self, graph: &mut Graph, tick: u64) {
        self.drop_input();
        self.has_new_input = true;
        self.run(graph, tick);
    }

    /// Brings the bones in the scene up to date.
    pub fn run(&mut self, graph: &mut Graph, tick: u64) {
        if self.last_run == Some(tick) && !self.has_new_input {
            return;
        }
        self.last_run = Some(tick);
        self.has_new_input = false;
        self.lod.skipped_input = None;
        self.lod.run_count = self.lod.run_count.saturating_add(1);
        if self.lod.packed_source.take().is_some() {
            // Unpacks the body, which puts its bone nodes back in the graph.
            bones::open(graph, self.bones.skeleton());
        }
        if self.is_idle() {
            return;
        }

        // The prefetches load memory into the processor's cache before it is needed.
        dollworks_core::prefetch::value(&self.bones.displaced_bones[..]);
        if let Some(reaction) = &self.input.reaction {
            reaction.prefetch();
        }
        // `None` means all bones.
        let bones_to_read = if self.physics.is_none() && self.skeleton().rig.constraints.is_empty()
        {
            self.input.bones_read()
        } else {
            None
        };
        let SourcePose {
            mut pose,
            has_other_writer,
        } = self.bones.read(graph, bones_to_read);
        self.lod.has_other_writer = has_other_writer;
        let source = pose.locals().to_vec();

        let playback = self.input.playback.as_ref();
        self.lod.has_face_shapes =
            playback.is_some_and(|playback| !playback.face_shapes.is_empty());
        blend_shapes::move_shapes(
            graph,
            self.bones.skeleton(),
            playback,
            &mut self.moved_shapes,
        );
        self.apply_stages(graph, &mut pose, tick);
        if let Some(physics) = &self.physics {
            physics.apply(&mut pose);
        }
        constraints::apply(&mut pose);

        self.bones.write(graph, &source, &pose);
        if matches!(self.physics, Some(PhysicsInput::Limp(_))) {
            // The limp pose is the new source, so a corpse that lies still needs no pipeline.
            self.bones.displaced_bones.clear();
        }
    }

    /// What the animation LOD needs to know in order to choose for it.
    pub(super) fn lod_candidate(&self) -> LodCandidate {
        LodCandidate {
            body: self.skeleton().body_sphere(),
            ticks_waited: self.lod.ticks_missed.saturating_add(1),
            has_other_writer: self.lod.has_other_writer,
            is_packed: self.lod.packed_source.is_some(),
        }
    }

    /// Ends the tick in one of three ways, as `choice` allows: it runs and writes the bone nodes,
    /// it poses the packed body, or it skips the tick.
    pub(super) fn finish_tick(&mut self, tick: &mut Tick, choice: LodChoice) {
        let now = tick.shared.tick_number;
        self.was_edited = !self.input.edits.is_empty();

        let can_skip = self.physics.is_none()
            && !self.input.is_empty()
            && self.lod.run_count > 1
            && self.last_run != Some(now);
        let can_pack = can_skip
            && choice.is_packed
            && !self.lod.has_other_writer
            && (self.input.playback.as_ref()).is_some_and(|playback| {
                !playback.layers.is_empty() && playback.face_shapes.is_empty()
            })
            && !self.lod.has_face_shapes;
        let was_packed = self.lod.packed_source.is_some();
        let is_packed = self.update_packing(tick, can_pack);

        // `is_due` means that the LOD wants a new pose in this tick.
        if !is_packed && (was_packed || choice.is_due || !can_skip) {
            self.run(tick.graph, now);
            self.drop_input();
            return;
        }

        // The bone nodes are not written. Only a packed body can be due here.
        if choice.is_due {
            self.pose_packed_body(tick.graph, now);
        } else {
            self.record_missed_step(tick.graph);
            self.lod.ticks_missed = self.lod.ticks_missed.saturating_add(1);
            self.lod.seconds_missed += tick.dt;
        }
        self.lod.skipped_input = Some(std::mem::take(&mut self.input));
        self.lod.last_skipped = Some(now);
    }

    /// Moves the input of the tick before to the missed steps, if that tick was skipped too.
    fn record_missed_step(&mut self, graph: &Graph) {
        if let Some(input) = self.lod.skipped_input.take()
            && let Some(tick) = self.lod.last_skipped
            && let Ok(root) = graph.try_get_node(self.skeleton().root())
        {
            // The engine's global transform is a tick old, as that input is.
            self.lod
                .missed_steps
                .record(tick, input, root.global_transform());
        }
    }

    /// Whether the write to the bone nodes was skipped in `since_tick` or a later tick.
    pub(super) fn skipped_write_since(&self, since_tick: u64) -> bool {
        self.lod.last_skipped.is_some_and(|tick| tick >= since_tick)
    }

    /// The world transform that each bone would have if the last tick had not been skipped. `None`
    /// if the body is already drawn in that pose.
    pub(super) fn unskipped_world_pose(&self, graph: &Graph, feet: Feet) -> Option<Vec<Mat4>> {
        let input = self.lod.skipped_input.as_ref()?;
        if self.lod.ticks_missed == 0 && self.skeleton().packed(graph).is_some() {
            return None;
        }
        let all_bones = None;
        let mut pose = match &self.lod.packed_source {
            Some(source) => self.bones.pose_of(graph, source.clone()),
            None => self.bones.read(graph, all_bones).pose,
        };
        let mut state = PlaybackState {
            foot_ik: FootIk::default(),
            inertia: self.playback_state.inertia.clone(),
        };
        if feet == Feet::Planted {
            self.lod.missed_steps.replay(graph, &pose, &mut state);
        }
        input.apply(graph, &mut pose, &mut state, self.lod.last_skipped?);
        Some(pose.all_in_world())
    }

    /// Packs the body if it may be, has been unpacked for long enough, and the work budget allows.
    /// Returns whether it is to stay packed. If not, the next run unpacks it.
    fn update_packing(&mut self, tick: &mut Tick, can_pack: bool) -> bool {
        if self.lod.packed_source.is_some() {
            // Other code may have unpacked it, in which case its nodes are back in the graph.
            // The centre node, which on a humanoid is the hips, stands for them all.
            return can_pack && !tick.graph.is_valid_handle(self.skeleton().centre_node());
        }
        self.lod.ticks_unpacked = self.lod.ticks_unpacked.saturating_add(1);
        // Packing is never urgent, so it claims no wait that would put it ahead of the budget.
        let ticks_waited = 0;
        if can_pack
            && self.lod.ticks_unpacked >= MIN_TICKS_UNPACKED
            && tick.shared.work_budget.try_spend(Work::Pack, ticks_waited)
        {
            self.pack(tick.graph);
        }
        self.lod.packed_source.is_some()
    }

    /// Takes the bone nodes out of the graph and keeps their source pose, unless something else is
    /// writing them.
    fn pack(&mut self, graph: &mut Graph) {
        self.lod.ticks_unpacked = 0;
        let all_bones = None;
        let source = self.bones.read(graph, all_bones);
        self.lod.has_other_writer = source.has_other_writer;
        if source.has_other_writer {
            return;
        }
        self.skeleton().pack(graph);
        if self.skeleton().packed(graph).is_some() {
            self.lod.packed_source = Some(source.pose.locals().into());
        }
    }

    /// Gives the result to the node that draws the packed body. No bone is written.
    fn pose_packed_body(&mut self, graph: &mut Graph, tick: u64) {
        let Some(source) = self.lod.packed_source.clone() else {
            return;
        };
        let mut pose = self.bones.pose_of(graph, source);
        self.apply_stages(graph, &mut pose, tick);
        constraints::apply(&mut pose);
        // The drawing grows its bounds by `reach`, the body's bounding sphere.
        if let Some(packed) = packed::under_mut(graph, self.skeleton().root()) {
            packed
                .drawing
                .set_pose(pose.all_in_model(), self.skeleton().rig.reach());
        }
    }

    /// Runs the stages before physics.
    fn apply_stages(&mut self, graph: &Graph, pose: &mut Pose, tick: u64) {
        self.catch_up_foot_ik();
        for error in self
            .input
            .apply(graph, pose, &mut self.playback_state, tick)
        {
            let name = graph
                .try_get_node(self.character)
                .map_or("", |node| node.name());
            let message = format!("a pose edit is wrong: {error}");
            self.problems
                .report(Problem::new(ProblemKind::BadSetting, name, message));
        }
    }

    /// Adds the skipped time to foot IK's next step, or resets foot IK if that time is too long.
    fn catch_up_foot_ik(&mut self) {
        self.lod.ticks_missed = 0;
        self.lod.missed_steps.clear();
        let seconds = std::mem::take(&mut self.lod.seconds_missed);
        if seconds > MAX_FOOT_IK_STEP_SECONDS {
            self.playback_state.foot_ik = FootIk::default();
        } else if let Some(playback) = &mut self.input.playback
            && let Some(foot_ik) = &mut playback.foot_ik
        {
            foot_ik.dt += seconds;
        }
    }

    fn drop_input(&mut self) {
        self.input = StageInput::default();
        self.physics = None;
    }
}
