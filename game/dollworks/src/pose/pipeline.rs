//! Runs one character's stages in their order.
//!
//! Each run starts again from the source pose, so a tick can have several. A stage's input lasts until
//! the end of the tick, and a stage with no input is idle.

use super::{
    buffer::{Changed, LocalPose, Pose},
    layers::{ClipStage, Playback},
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

pub(crate) type Edit = Box<dyn Fn(&mut Pose) -> Result<(), String> + Send>;

/// The input of the physics stage.
pub(crate) enum Physics {
    /// A target in the world for each bone that a limb drives. The result is kept as the new source pose.
    Limp(Vec<Option<Mat4>>),
    /// Blends from `from`, which has each bone, to the earlier stages' pose. At a `progress` of 1 it is there.
    Blend { from: Arc<[LocalPose]>, progress: f32 },
}

pub(crate) struct Pipeline {
    pub(super) character: Handle<Node>,
    pose: Pose,
    clips: ClipStage,
    edits: Vec<Edit>,
    reaction: Option<Arc<Reaction>>,
    physics: Option<Physics>,
    /// The bones in the scene that hold a stage's result, with their source pose.
    pub(super) displaced: Vec<Changed>,
    /// The engine's elapsed time at the last run.
    last_run: Option<f32>,
    has_new_input: bool,
    problems: Problems,
}

impl Pipeline {
    pub(super) fn new(character: Handle<Node>, skeleton: Skeleton, mut displaced: Vec<Changed>) -> Self {
        displaced.retain(|changed| (changed.bone as usize) < skeleton.nodes.len());
        Self {
            character,
            pose: Pose::new(skeleton),
            clips: ClipStage::default(),
            edits: Vec::new(),
            reaction: None,
            physics: None,
            displaced,
            last_run: None,
            has_new_input: false,
            problems: Problems::default(),
        }
    }

    pub(super) fn skeleton(&self) -> &Skeleton {
        &self.pose.skeleton
    }

    /// Goes on with other nodes for the same body, as when one has been added or removed.
    pub(super) fn set_skeleton(&mut self, skeleton: &Skeleton) {
        let old = std::mem::replace(&mut self.pose, Pose::new(skeleton.clone())).skeleton;
        self.displaced.retain_mut(|changed| {
            let bone = skeleton.nodes.iter().position(|&node| node == old.nodes[changed.bone as usize]);
            bone.inspect(|&bone| changed.bone = bone as u32).is_some()
        });
        (self.clips, self.reaction) = (ClipStage::default(), None);
        self.set_physics(None);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.clips.is_idle()
            && self.edits.is_empty()
            && self.reaction.is_none()
            && self.physics.is_none()
            && self.displaced.is_empty()
    }

    pub(super) fn set_playback(&mut self, playback: Playback) {
        (self.clips.input, self.has_new_input) = (Some(playback), true);
    }

    pub(super) fn add_edit(&mut self, edit: Edit) {
        self.edits.push(edit);
        self.has_new_input = true;
    }

    pub fn set_reaction(&mut self, reaction: Arc<Reaction>) {
        (self.reaction, self.has_new_input) = (Some(reaction), true);
    }

    pub fn set_physics(&mut self, physics: Option<Physics>) {
        (self.physics, self.has_new_input) = (physics, true);
    }

    /// Replaces the source pose of these bones.
    pub fn set_source(&mut self, graph: &mut Graph, now: f32, bones: &[(usize, LocalPose)]) {
        // This takes in what the engine has written, so that the next run does not.
        self.run(graph, now);
        for &(bone, source) in bones {
            self.displaced.retain(|changed| changed.bone as usize != bone);
            self.displaced.push(Changed { bone: bone as u32, source, written: None });
        }
        self.has_new_input = true;
    }

    /// Makes this tick's result the source pose, and drops all input. Returns the source pose before that.
    pub fn bake(&mut self, graph: &mut Graph, now: f32) -> Vec<LocalPose> {
        self.run(graph, now);
        self.pose.read(graph, |_| true);
        let mut source: Vec<_> = (0..self.skeleton().nodes.len()).map(|bone| self.pose.local(bone)).collect();
        self.displaced.drain(..).for_each(|changed| source[changed.bone as usize] = changed.source);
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
        if !std::mem::take(&mut self.has_new_input) && !is_new_tick || self.is_idle() {
            return;
        }
        prefetch::value(&self.displaced[..]);
        prefetch::value(&self.pose.changed[..]);
        self.reaction.iter().for_each(|reaction| reaction.prefetch());
        self.read_source(graph);
        self.clips.run(graph, &mut self.pose, now);
        self.run_edits(graph);
        self.run_reaction();
        self.run_physics();
        let bones = self.displaced.iter().chain(&self.pose.changed).map(|changed| changed.bone as usize);
        self.pose.write(graph, bones);
        self.displaced.clear();
        if !matches!(self.physics, Some(Physics::Limp(_))) {
            let written =
                |own: &Changed| Changed { written: Some(self.pose.local(own.bone as usize)), ..*own };
            self.displaced.extend(self.pose.changed.iter().map(written));
        }
        self.pose.release();
    }

    pub(super) fn drop_input(&mut self) {
        self.clips.input = None;
        self.edits.clear();
        (self.reaction, self.physics) = (None, None);
    }

    fn read_source(&mut self, graph: &Graph) {
        // A reaction by itself needs no fingers, and most of a read is the wait for each node's memory.
        let is_alone = self.clips.is_idle() && self.edits.is_empty() && self.physics.is_none();
        let reads =
            self.reaction.as_ref().map(|reaction| &reaction.reads).filter(|reads| {
                is_alone && self.displaced.iter().all(|changed| reads[changed.bone as usize])
            });
        self.pose.read(graph, |bone| reads.is_none_or(|reads| reads[bone]));
        for changed in &self.displaced {
            let bone = changed.bone as usize;
            self.pose.overwrite(bone, changed.source_under(self.pose.local(bone)));
        }
    }

    fn run_edits(&mut self, graph: &Graph) {
        let mut errors: Vec<_> = self.edits.iter().filter_map(|edit| edit(&mut self.pose).err()).collect();
        for index in 0..self.pose.changed.len() {
            let Changed { bone, source, .. } = self.pose.changed[index];
            if !self.pose.local(bone as usize).is_finite() {
                self.pose.overwrite(bone as usize, source);
                let name = &self.pose.rig().bones[bone as usize].name;
                errors.push(format!(
                    "it gives \"{name}\" a value that is not a number. Check how that is worked out."
                ));
            }
        }
        for why in errors {
            let name = graph.try_get_node(self.character).map_or("", |node| node.name());
            self.problems.report(Problem::new(
                ProblemKind::BadSetting,
                name,
                format!("a pose edit is wrong: {why}"),
            ));
        }
    }

    fn run_reaction(&mut self) {
        let Some(reaction) = &self.reaction else { return };
        // With a velocity from the game, the gait does not see that the node moves.
        let footing = self.clips.input.as_ref().and_then(|input| input.footing.as_ref());
        let takes_steps = footing.is_none_or(|footing| footing.velocity.is_some());
        let pose = self.pose.about_root(&reaction.reads);
        reaction.changes(&pose, takes_steps, |bone, turn, shift| self.pose.nudge(&pose, bone, turn, shift));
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
                        self.pose.set_local(bone, LocalPose { position, rotation, ..to });
                    }
                }
            }
        }
    }
}
