//! Finds, adds and chooses the clips of the engine's animation player.

use super::{clip::Clip, retarget::retarget};
use crate::{
    problem::{Problem, ProblemKind, listed},
    skeleton::{
        Skeleton,
        nodes::{add_child, character_nodes},
        origin,
    },
};
use dollworks_core::{
    cache::Cache,
    rig::{Rig, names},
};
use fyrox::{
    core::{Uuid, pool::Handle},
    generic_animation::value::ValueBinding,
    graph::SceneGraph,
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
};
use std::{path::Path, sync::Arc};

/// The character's own animation player, and not that of a thing that it wears or carries.
pub fn find_player(graph: &Graph, character: Handle<Node>) -> Option<Handle<AnimationPlayer>> {
    let own = graph
        .is_valid_handle(character)
        .then(|| character_nodes(graph, character))?;
    own.into_iter()
        .find(|&node| graph[node].cast::<AnimationPlayer>().is_some())
        .map(|node| node.transmute())
}

/// Letter case is ignored, and so is the `Armature|` that exporters put before a name.
pub fn find_clip(clips: &AnimationContainer, name: &str) -> Result<Handle<Animation>, NoSuchClip> {
    let exact = clips.pair_iter().find(|(_, clip)| clip.name() == name);
    let similar = || {
        clips
            .pair_iter()
            .find(|(_, clip)| names::key(clip.name()) == names::key(name))
    };
    let found = exact.or_else(similar).map(|(handle, _)| handle);
    found.ok_or_else(|| no_such_clip(name, clips.iter().map(|clip| clip.name().into()).collect()))
}

/// A name that is no clip's. Its text lists the clips that there are.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no clip \"{name}\". Choose from {}.", listed(clips))]
#[non_exhaustive]
pub struct NoSuchClip {
    /// The name that was asked for.
    pub name: String,
    /// The names that there are. Those that are like it come first, since the text cuts the list short.
    pub clips: Vec<String>,
}

/// Lets `?` pass it on where the error is a message.
impl From<NoSuchClip> for String {
    fn from(error: NoSuchClip) -> Self {
        error.to_string()
    }
}

pub(super) fn no_such_clip(name: &str, mut clips: Vec<String>) -> NoSuchClip {
    /// The Jaro-Winkler similarity from which two names are alike.
    const ALIKE: f64 = 0.8;

    clips.sort_by_cached_key(|clip| {
        strsim::jaro_winkler(&names::key(clip), &names::key(name)) < ALIKE
    });
    NoSuchClip {
        name: name.into(),
        clips,
    }
}

/// Enables one clip, and disables all the others. `Handle::NONE` disables them all.
pub fn play_only(clips: &mut AnimationContainer, chosen: Handle<Animation>) {
    for (handle, clip) in clips.pair_iter_mut() {
        clip.set_enabled(handle == chosen);
    }
}

/// Stops the clips of the character's animation player, and puts what they moved back to rest. It
/// would otherwise stay in mid-move.
pub(crate) fn stop_engine_clips(graph: &mut Graph, character: Handle<Node>) {
    let Some(player) = find_player(graph, character) else {
        return;
    };
    // A ragdoll switches the player off, and its bones must lie where they fell.
    if graph[player].is_enabled() && graph[player].is_auto_apply() {
        let playing = graph[player]
            .animations()
            .iter()
            .filter(|clip| clip.is_enabled());
        let moved: Vec<_> = playing.flat_map(keyed_properties).collect();
        put_back_to_rest(graph, &moved);
    }
    play_only(
        graph[player].animations_mut().get_value_mut_silent(),
        Handle::NONE,
    );
}

/// Each node that a clip keys, with the property of it.
pub(super) fn keyed_properties(clip: &Animation) -> Vec<(Handle<Node>, ValueBinding)> {
    let tracks = clip.tracks_data().data_ref();
    let tracks = tracks
        .as_loaded_ref()
        .into_iter()
        .flat_map(|data| data.tracks());
    let keyed = tracks.filter_map(|track| {
        let binding = clip
            .track_bindings()
            .get(&track.id())
            .filter(|binding| binding.is_enabled())?;
        Some((binding.target(), track.value_binding().clone()))
    });
    keyed.collect()
}

/// Gives these parts of nodes' transforms the values that their files have.
pub(super) fn put_back_to_rest(graph: &mut Graph, properties: &[(Handle<Node>, ValueBinding)]) {
    for (node, binding) in properties {
        let Ok(node) = graph.try_get_node_mut(*node) else {
            continue;
        };
        let Some(rest) = origin::with(node, |_, file, source| {
            file[source].local_transform().clone()
        }) else {
            continue;
        };
        let local = node.local_transform_mut();
        match binding {
            ValueBinding::Position => local.set_position(**rest.position()),
            ValueBinding::Rotation => local.set_rotation(**rest.rotation()),
            ValueBinding::Scale => local.set_scale(**rest.scale()),
            ValueBinding::Property { .. } => continue,
        };
    }
}

/// The clips of one file, or of one animation player, for one rig.
pub(crate) struct ClipList {
    /// Tells it from every other list, as a key for what is made from it.
    pub id: Uuid,
    pub clips: Vec<Clip>,
}

impl ClipList {
    pub(super) fn new(clips: Vec<Clip>) -> Self {
        Self {
            id: Uuid::new_v4(),
            clips,
        }
    }
}

/// By the host's rig, a hash of the source, and an id that a reload of its file changes.
pub(super) static CLIPS: Cache<(u64, u64, Uuid), ClipList> =
    Cache::sized("clips", |list| list.clips.iter().map(Clip::bytes).sum());

/// A loaded file's clips, for the host's bones.
pub(super) fn retargeted(
    host: &Rig,
    file: &ModelResource,
    path: &Path,
) -> Result<Arc<ClipList>, Problem> {
    let refuse = |kind, why| Problem::new(kind, path.display(), why);
    let model = file.data_ref();
    let model = model.as_loaded_ref().ok_or_else(|| {
        refuse(
            ProblemKind::BadFile,
            "it is not loaded. Wait for it first.".into(),
        )
    })?;
    let graph = &model.get_scene().graph;
    let source = Skeleton::of_part(graph, graph.get_root())
        .map_err(|why| refuse(ProblemKind::BadFile, why))?;
    let key = (host.id, source.rig.id, graph[source.root()].instance_id().0);
    CLIPS
        .get(key, || {
            retarget(host, graph, &source, path).map(ClipList::new)
        })
        .map_err(|why| refuse(ProblemKind::BonesDoNotMatch, why))
}

/// The name of a file's only clip.
pub(super) fn single_name(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .rsplit('@')
        .next()
        .unwrap_or_default()
        .into()
}

/// Adds a loaded file's clips, stopped, to the host's animation player, which is made if need be.
/// They replace any of the same name. The one clip of a file is named after it: `hero@run.fbx` gives `run`.
pub fn add_clips(
    graph: &mut Graph,
    host: &Skeleton,
    file: &ModelResource,
    path: &Path,
) -> Result<Vec<Handle<Animation>>, Problem> {
    let list = retargeted(&host.rig, file, path)?;
    let clips = &list.clips;
    let player = find_player(graph, host.root()).unwrap_or_else(|| {
        let player =
            AnimationPlayerBuilder::new(BaseBuilder::new().with_name("Clips")).build_node();
        add_child(graph, host.root(), player).transmute()
    });
    let own = graph[player].animations_mut().get_value_mut_silent();
    let add = |clip: &Clip| {
        let mut clip = clip.for_instance(host);
        if clips.len() == 1 {
            clip.set_name(single_name(path));
        }
        let namesake = own
            .pair_iter()
            .find(|(_, other)| other.name() == clip.name())
            .map(|(handle, _)| handle);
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
    node.cast::<AnimationPlayer>().is_some()
        || node.cast::<AnimationBlendingStateMachine>().is_some()
}
