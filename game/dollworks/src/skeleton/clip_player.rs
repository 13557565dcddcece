//! The [`ClipPlayer`] script.

use crate::{
    import,
    pose::clips::{add_clips, find_clip, find_player, play_only, rest_before},
    problem::{Problem, ProblemKind, Problems},
    released_names::std,
    rig::{Skeleton, nodes},
    runtime::Runtime,
};
use fyrox::{
    core::{
        pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
    script::{ScriptContext, ScriptTrait},
};

/// Gives a character the clips of other files, and plays one clip by name. Put it on the character.
#[derive(Clone, Debug, Default, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a107")]
#[visit(optional)]
pub struct ClipPlayer {
    /// Model files whose clips are added to the character's own. Their meshes and bones stay out of the scene.
    pub files: InheritableVariable<Vec<Option<ModelResource>>>,
    /// The name of the clip to play. Empty leaves the choice to the animation player or a state machine.
    pub clip: InheritableVariable<String>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    added: Vec<ModelResource>,
    playing: String,
    body: Handle<Node>,
    problems: Problems,
}

impl ClipPlayer {
    /// Plays the clip from its start, on the next tick.
    pub fn play(&mut self, clip: &str) {
        self.clip.set_value_and_mark_modified(clip.into());
        self.run.playing.clear();
    }

    pub fn problems(&self) -> &[Problem] {
        self.run.problems.list()
    }

    fn switch(&self, graph: &mut Graph, character: Handle<Node>) -> Result<(), Problem> {
        let name = graph[character].name_owned();
        let refuse = |why| Problem::new(ProblemKind::BadSetting, &name, format!("its Clip is wrong: {why}"));
        let player = find_player(graph, character)
            .ok_or_else(|| refuse("it has no clips. Add a file of them to Files.".into()))?;
        let wanted = find_clip(graph[player].animations(), &self.clip).map_err(refuse)?;
        // A ragdoll switches the player off, and its bones must lie where they fell.
        if graph[player].is_enabled() && graph[player].is_auto_apply() {
            rest_before(graph, player, wanted);
        }
        let clips = graph[player].animations_mut().get_value_mut_silent();
        play_only(clips, wanted);
        clips[wanted].rewind();
        Ok(())
    }
}

impl ScriptTrait for ClipPlayer {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, run) = (&mut ctx.scene.graph, &mut *self.run);
        if run.body.is_none() || nodes::is_replaced(graph, run.body) {
            run.body = Skeleton::of_host(graph, ctx.handle).map_or(ctx.handle, |host| host.root());
            run.added.clear();
            run.playing.clear();
        }
        for file in self.files.iter().flatten() {
            if run.added.contains(file) {
                continue;
            }
            let Some(loaded) = import::outcome(ctx.resource_manager, file) else {
                return Ok(());
            };
            run.added.push(file.clone());
            let added = loaded.and_then(|path| {
                let host = Skeleton::of_host(graph, ctx.handle)?;
                add_clips(graph, &host, file, &path)
            });
            run.problems.check(added);
        }
        if run.playing != *self.clip {
            run.playing = self.clip.to_string();
            if !self.clip.is_empty() {
                let result = self.switch(graph, ctx.handle);
                self.run.problems.check(result);
            }
        }
        Ok(())
    }
}
