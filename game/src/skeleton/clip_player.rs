//! The [`ClipPlayer`] script, and the functions under it.

use super::{
    Skeleton, binding, body, names,
    retarget::{Clip, retarget},
    search::own_nodes,
};
use crate::{
    cache::Cache,
    import,
    problem::{Problem, ProblemKind, Problems, listed},
    runtime::Runtime,
};
use fyrox::{
    core::{
        Uuid, pool::Handle, reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    plugin::error::GameResult,
    resource::model::ModelResource,
    scene::{
        animation::{
            Animation, AnimationContainer, AnimationPlayer, AnimationPlayerBuilder,
            absm::AnimationBlendingStateMachine,
        },
        base::BaseBuilder,
        graph::Graph,
        node::Node,
    },
    script::{ScriptContext, ScriptTrait},
};
use std::path::Path;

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
        let clips = graph[player].animations_mut().get_value_mut_silent();
        let wanted = find_clip(clips, &self.clip).map_err(refuse)?;
        for (handle, clip) in clips.pair_iter_mut() {
            clip.set_enabled(handle == wanted);
        }
        clips[wanted].rewind();
        Ok(())
    }
}

impl ScriptTrait for ClipPlayer {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, run) = (&mut ctx.scene.graph, &mut *self.run);
        if run.body.is_none() || body::is_replaced(graph, run.body) {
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

/// The character's own animation player, and not that of a thing that it wears or carries.
pub fn find_player(graph: &Graph, character: Handle<Node>) -> Option<Handle<AnimationPlayer>> {
    let own = graph.is_valid_handle(character).then(|| own_nodes(graph, character))?;
    own.into_iter().find(|&node| graph[node].cast::<AnimationPlayer>().is_some()).map(|node| node.transmute())
}

/// Letter case is ignored, and so is the `Armature|` that exporters put before a name.
pub fn find_clip(clips: &AnimationContainer, name: &str) -> Result<Handle<Animation>, String> {
    let exact = clips.pair_iter().find(|(_, clip)| clip.name() == name);
    let similar = || clips.pair_iter().find(|(_, clip)| names::key(clip.name()) == names::key(name));
    let found = exact.or_else(similar).map(|(handle, _)| handle);
    found.ok_or_else(|| {
        format!("there is no clip \"{name}\". Choose from {}.", listed(clips.iter().map(Animation::name)))
    })
}

pub(super) static CLIPS: Cache<(u64, u64, Uuid), Vec<Clip>> = Cache::new();

/// Adds a loaded file's clips, stopped, to the host's animation player, which is made if need be.
/// They replace any of the same name. The one clip of a file is named after it: `hero@run.fbx` gives `run`.
pub fn add_clips(
    graph: &mut Graph,
    host: &Skeleton,
    file: &ModelResource,
    path: &Path,
) -> Result<Vec<Handle<Animation>>, Problem> {
    let clips = {
        let refuse = |kind, why| Problem::new(kind, path.display(), why);
        let model = file.data_ref();
        let model = model
            .as_loaded_ref()
            .ok_or_else(|| refuse(ProblemKind::BadFile, "it is not loaded. Wait for it first.".into()))?;
        let source_graph = &model.get_scene().graph;
        let source = Skeleton::of_part(source_graph, source_graph.get_root())
            .map_err(|why| refuse(ProblemKind::BadFile, why))?;
        let key = (host.rig.id, source.rig.id, source_graph[source.root()].instance_id().0);
        CLIPS
            .get(key, || retarget(&host.rig, source_graph, &source, path))
            .map_err(|why| refuse(ProblemKind::BonesDoNotMatch, why))?
    };
    let player = find_player(graph, host.root()).unwrap_or_else(|| {
        let player = AnimationPlayerBuilder::new(BaseBuilder::new().with_name("Clips")).build_node();
        binding::add_child(graph, host.root(), player).transmute()
    });
    let own = graph[player].animations_mut().get_value_mut_silent();
    let add = |clip: &Clip| {
        let mut clip = clip.for_instance(host);
        if clips.len() == 1 {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            clip.set_name(stem.rsplit('@').next().unwrap_or_default());
        }
        let namesake =
            own.pair_iter().find(|(_, other)| other.name() == clip.name()).map(|(handle, _)| handle);
        match namesake {
            Some(handle) => {
                clip.set_enabled(own[handle].is_enabled());
                own[handle] = clip;
                handle
            }
            None => own.add(clip),
        }
    };
    Ok(clips.iter().map(add).collect())
}

/// Whether the node moves bones: an animation player or a state machine.
pub(crate) fn animates(node: &Node) -> bool {
    node.cast::<AnimationPlayer>().is_some() || node.cast::<AnimationBlendingStateMachine>().is_some()
}
