//! Runs one character's stages in their order.
//!
//! Each run starts again from the source pose, so a tick can have several. A stage's input lasts until
//! the end of the tick, and a stage with no input is idle.

use super::{
    buffer::{Changed, LocalPose, Pose},
    footwork::Feet,
    layers::{self, MovedShapes, Playback},
    stages::{Edit, Input},
};
use crate::{
    math::Mat4,
    physics::Reaction,
    prefetch,
    problem::{Problem, ProblemKind, Problems},
    rig::{BoneKind, Skeleton},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::sync::Arc;

/// In seconds. After a longer wait, the feet are planted anew.
const LONGEST_STEP: f32 = 0.25;

/// The input of the physics stage.
pub(crate) enum Physics {
    /// A target in the world for each bone that a limb drives. The result is kept as the new source pose.
    Limp(Vec<Option<Mat4>>),
    /// Blends from `from`, which has each bone, to the earlier stages' pose. At a `progress` of 1 it is there.
    Blend {
        from: Arc<[LocalPose]>,
        progress: f32,
    },
}

pub(crate) struct Pipeline {
    pub(super) character: Handle<Node>,
    pub(super) pose: Pose,
    pub(super) input: Input,
    feet: Feet,
    shapes: MovedShapes,
    pub(super) physics: Option<Physics>,
    /// The bones in the scene that hold a stage's result, with their source pose.
    pub(super) displaced: Vec<Changed>,
    /// The engine's elapsed time at the last run.
    pub(super) last_run: Option<f32>,
    has_new_input: bool,
    pub(super) waiting: Waiting,
    problems: Problems,
}

/// What a pipeline needs in order to skip ticks under a Crowd Budget. See `waiting.rs`.
#[derive(Default)]
pub(super) struct Waiting {
    /// The runs so far with this skeleton.
    pub runs: u8,
    /// Whether something else may write the same bones on each tick.
    pub is_shared: bool,
    /// While the bones in the scene are behind: the input of the last tick.
    pub skipped: Option<Input>,
    /// The engine's elapsed time at the last tick that was skipped.
    pub skipped_at: Option<f32>,
    /// The ticks that have been skipped since the last run, and their seconds.
    pub missed: (u32, f32),
    /// While it has packed the body: the source pose.
    pub packed_source: Option<Vec<LocalPose>>,
    /// In ticks.
    pub unpacked_for: u16,
}

impl Pipeline {
    pub(super) fn new(
        character: Handle<Node>,
        skeleton: Skeleton,
        mut displaced: Vec<Changed>,
    ) -> Self {
        displaced.retain(|changed| (changed.bone as usize) < skeleton.nodes.len());
        Self {
            character,
            pose: Pose::new(skeleton),
            input: Input::default(),
            feet: Feet::default(),
            shapes: Vec::new(),
            physics: None,
            displaced,
            last_run: None,
            has_new_input: false,
            waiting: Waiting {
                is_shared: true,
                ..Waiting::default()
            },
            problems: Problems::default(),
        }
    }

    pub(super) fn skeleton(&self) -> &Skeleton {
        &self.pose.skeleton
    }

    /// Goes on with other nodes for the same body, as when one has been added or removed.
    pub(super) fn set_skeleton(&mut self, skeleton: &Skeleton) {
        self.waiting.runs = 0;
        let old = std::mem::replace(&mut self.pose, Pose::new(skeleton.clone())).skeleton;
        self.displaced.retain_mut(|changed| {
            let bone = skeleton
                .nodes
                .iter()
                .position(|&node| node == old.nodes[changed.bone as usize]);
            bone.inspect(|&bone| changed.bone = bone as u32).is_some()
        });
        (
            self.input.playback,
            self.input.reaction,
            self.waiting.skipped,
            self.feet,
            self.shapes,
        ) = Default::default();
        self.set_physics(None);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.input.is_empty()
            && self.waiting.skipped.is_none()
            && self.waiting.packed_source.is_none()
            && self.shapes.is_empty()
            && self.physics.is_none()
            && self.displaced.is_empty()
    }

    pub fn set_playback(&mut self, playback: Playback) {
        (self.input.playback, self.has_new_input) = (Some(playback), true);
    }

    pub(super) fn add_edit(&mut self, edit: Edit) {
        self.input.edits.push(edit);
        self.has_new_input = true;
    }

    pub fn set_reaction(&mut self, reaction: Arc<Reaction>) {
        (self.input.reaction, self.has_new_input) = (Some(reaction), true);
    }

    pub fn set_physics(&mut self, physics: Option<Physics>) {
        (self.physics, self.has_new_input) = (physics, true);
    }

    /// Replaces the source pose of these bones.
    pub fn set_source(&mut self, graph: &mut Graph, now: f32, bones: &[(usize, LocalPose)]) {
        // This takes in what the engine has written, so that the next run does not.
        self.run(graph, now);
        for &(bone, source) in bones {
            self.displaced
                .retain(|changed| changed.bone as usize != bone);
            self.displaced.push(Changed {
                bone: bone as u32,
                source,
                written: None,
            });
        }
        self.has_new_input = true;
    }

    /// Makes this tick's result the source pose, and drops all input. Returns the source pose before that.
    pub fn bake(&mut self, graph: &mut Graph, now: f32) -> Vec<LocalPose> {
        if let Some(skipped) = self
            .waiting
            .skipped
            .take()
            .filter(|_| self.waiting.skipped_at == Some(now))
        {
            (self.input, self.has_new_input) = (skipped, true);
        }
        self.run(graph, now);
        self.pose.read(graph, |_| true);
        let mut source = self.pose.locals().to_vec();
        self.displaced
            .drain(..)
            .for_each(|changed| source[changed.bone as usize] = changed.source);
        self.drop_input();
        source
    }

    /// Drops all input, and puts the source pose back.
    pub fn stop(&mut self, graph: &mut Graph, now: f32) {
        self.drop_input();
        self.has_new_input = true;
        self.run(graph, now);
    }

    /// Brings the bones in the scene up to date. `now` is the engine's elapsed time.
    pub fn run(&mut self, graph: &mut Graph, now: f32) {
        let is_new_tick = self.last_run.replace(now) != Some(now);
        if !std::mem::take(&mut self.has_new_input) && !is_new_tick {
            return;
        }
        (self.waiting.skipped, self.waiting.runs) = (None, self.waiting.runs.saturating_add(1));
        if self.waiting.packed_source.take().is_some() {
            self.skeleton().unpack(graph);
        }
        if self.is_idle() {
            return;
        }
        prefetch::value(&self.displaced[..]);
        self.input
            .reaction
            .iter()
            .for_each(|reaction| reaction.prefetch());
        self.catch_up();
        self.waiting.is_shared = read_source(
            graph,
            &mut self.pose,
            &self.displaced,
            &self.input,
            self.physics.is_some(),
        );
        let layers = self
            .input
            .playback
            .as_ref()
            .map_or(&[][..], Playback::shown);
        layers::move_shapes(graph, &self.pose, layers, &mut self.shapes);
        self.apply(graph, now);
        self.run_physics();
        let bones = self
            .displaced
            .iter()
            .chain(&self.pose.changed)
            .map(|changed| changed.bone as usize);
        self.pose.write(graph, bones);
        self.displaced.clear();
        if !matches!(self.physics, Some(Physics::Limp(_))) {
            let written = |own: &Changed| Changed {
                written: Some(self.pose.local(own.bone as usize)),
                ..*own
            };
            self.displaced.extend(self.pose.changed.iter().map(written));
        }
        self.pose.release();
    }

    pub(super) fn apply(&mut self, graph: &Graph, now: f32) {
        for why in self.input.apply(graph, &mut self.pose, &mut self.feet, now) {
            let name = graph
                .try_get_node(self.character)
                .map_or("", |node| node.name());
            self.problems.report(Problem::new(
                ProblemKind::BadSetting,
                name,
                format!("a pose edit is wrong: {why}"),
            ));
        }
    }

    pub(super) fn drop_input(&mut self) {
        (self.input.playback, self.input.reaction, self.physics) = (None, None, None);
        self.input.edits.clear();
    }

    /// The feet take the skipped ticks as one step.
    pub(super) fn catch_up(&mut self) {
        let (_, seconds) = std::mem::take(&mut self.waiting.missed);
        if seconds > LONGEST_STEP {
            self.feet = Feet::default();
        } else if let Some(footing) = self
            .input
            .playback
            .as_mut()
            .and_then(|own| own.footing.as_mut())
        {
            footing.dt += seconds;
        }
    }

    fn run_physics(&mut self) {
        match &self.physics {
            None => {}
            Some(Physics::Limp(targets)) => self.pose.set_world(targets),
            Some(Physics::Blend { from, progress }) => {
                for (bone, from) in from.iter().enumerate() {
                    if self.pose.rig().bones[bone].kind == BoneKind::Joint {
                        let to = self.pose.local(bone);
                        let (position, rotation) = (
                            from.position.lerp(&to.position, *progress),
                            from.rotation.slerp(&to.rotation, *progress),
                        );
                        self.pose.set_local(
                            bone,
                            LocalPose {
                                position,
                                rotation,
                                ..to
                            },
                        );
                    }
                }
            }
        }
    }
}

/// Returns false if the bones are sure to be as the last run has left them.
pub(super) fn read_source(
    graph: &Graph,
    pose: &mut Pose,
    displaced: &[Changed],
    input: &Input,
    needs_all: bool,
) -> bool {
    // A reaction by itself needs few bones, and most of a read is the wait for each node's memory.
    let is_alone = input.playback.is_none() && input.edits.is_empty() && !needs_all;
    let reads = input.reaction.as_ref().map(|reaction| &reaction.reads);
    match reads.filter(|_| is_alone) {
        Some(reads) if displaced.iter().all(|changed| reads[changed.bone as usize]) => {
            pose.read(graph, |bone| reads[bone])
        }
        _ => pose.read(graph, |_| true),
    }
    let mut is_shared = displaced.is_empty();
    for changed in displaced {
        let (bone, now) = (changed.bone as usize, pose.local(changed.bone as usize));
        let is_ours = changed.written == Some(now);
        pose.overwrite(
            bone,
            if is_ours {
                changed.source
            } else {
                changed.source_under(now)
            },
        );
        is_shared |= !is_ours;
    }
    is_shared
}
