//! Finds, adds, plays and stops the clips of the engine's animation player. It also holds the cache
//! of clips that have been retargeted to a *host*, the body that is to play them.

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

/// Finds the character's own animation player, and not that of a thing that it wears or carries.
pub fn find_player(graph: &Graph, character: Handle<Node>) -> Option<Handle<AnimationPlayer>> {
    if !graph.is_valid_handle(character) {
        return None;
    }
    character_nodes(graph, character)
        .into_iter()
        .find(|&node| graph[node].cast::<AnimationPlayer>().is_some())
        .map(|node| node.transmute())
}

/// Finds a clip by name. If none has exactly that name, letter case is ignored, and so is the
/// `Armature|` that exporters put before a name.
pub fn find_clip(clips: &AnimationContainer, name: &str) -> Result<Handle<Animation>, NoSuchClip> {
    if let Some(handle) = find_by_exact_name(clips, name) {
        return Ok(handle);
    }

    let key = names::key(name);
    for (handle, clip) in clips.pair_iter() {
        if names::key(clip.name()) == key {
            return Ok(handle);
        }
    }

    let all_names = clips.iter().map(|clip| clip.name().into()).collect();
    Err(no_such_clip(name, all_names))
}

fn find_by_exact_name(clips: &AnimationContainer, name: &str) -> Option<Handle<Animation>> {
    clips
        .pair_iter()
        .find(|(_, clip)| clip.name() == name)
        .map(|(handle, _)| handle)
}

/// The error for a name that no clip has. Its text lists the clips that there are.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no clip \"{name}\". Choose from {}.", listed(clips))]
#[non_exhaustive]
pub struct NoSuchClip {
    /// The name that was asked for.
    pub name: String,
    /// The names that there are. Those that resemble `name` come first, since the text cuts the
    /// list short.
    pub clips: Vec<String>,
}

/// Lets `?` pass this error on in a function whose error type is `String`.
impl From<NoSuchClip> for String {
    fn from(error: NoSuchClip) -> Self {
        error.to_string()
    }
}

/// Makes the error for `name`, given the names of all the `clips` that there are.
pub(super) fn no_such_clip(name: &str, mut clips: Vec<String>) -> NoSuchClip {
    /// The Jaro-Winkler similarity, from 0 to 1, from which one name resembles another.
    const MIN_SIMILARITY: f64 = 0.8;

    // `false` sorts first, and the sort is stable: similar names move up, and keep their order.
    let key = names::key(name);
    clips.sort_by_cached_key(|clip| strsim::jaro_winkler(&names::key(clip), &key) < MIN_SIMILARITY);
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

/// Stops the clips of the character's animation player, and puts the nodes that they moved back to
/// rest. Those would otherwise stay frozen in mid-move.
pub(crate) fn stop_engine_clips(graph: &mut Graph, character: Handle<Node>) {
    let Some(player) = find_player(graph, character) else {
        return;
    };

    // A ragdoll switches the player off, and its bones must then lie where they fell.
    if graph[player].is_enabled() && graph[player].is_auto_apply() {
        let animated_properties: Vec<_> = graph[player]
            .animations()
            .iter()
            .filter(|clip| clip.is_enabled())
            .flat_map(keyed_properties)
            .collect();
        put_back_to_rest(graph, &animated_properties);
    }

    let animations = graph[player].animations_mut().get_value_mut_silent();
    play_only(animations, Handle::NONE);
}

/// The node and the property that each of a clip's enabled tracks moves.
pub(super) fn keyed_properties(clip: &Animation) -> Vec<(Handle<Node>, ValueBinding)> {
    let mut properties = Vec::new();
    let guard = clip.tracks_data().data_ref();
    if let Some(data) = guard.as_loaded_ref() {
        for track in data.tracks() {
            if let Some(binding) = clip.track_bindings().get(&track.id())
                && binding.is_enabled()
            {
                properties.push((binding.target(), track.value_binding().clone()));
            }
        }
    }
    properties
}

/// Resets each listed position, rotation or scale to the value in its node's model file. Other
/// properties, and nodes that come from no file, are left alone.
pub(super) fn put_back_to_rest(graph: &mut Graph, properties: &[(Handle<Node>, ValueBinding)]) {
    for (handle, binding) in properties {
        let Ok(node) = graph.try_get_node_mut(*handle) else {
            continue;
        };
        let transform_in_file = origin::with(node, |_, file_graph, original| {
            file_graph[original].local_transform().clone()
        });
        let Some(rest) = transform_in_file else {
            continue;
        };

        let local = node.local_transform_mut();
        match binding {
            ValueBinding::Position => {
                local.set_position(**rest.position());
            }
            ValueBinding::Rotation => {
                local.set_rotation(**rest.rotation());
            }
            ValueBinding::Scale => {
                local.set_scale(**rest.scale());
            }
            ValueBinding::Property { .. } => {}
        }
    }
}

/// The clips of one file, or of one animation player, for one rig.
pub(crate) struct ClipList {
    /// Identifies this list, as a cache key for what is made from it.
    pub id: Uuid,
    /// The clips, in the order of their file or player.
    pub clips: Vec<Clip>,
    /// The [`Rig::leg_fraction`] of the body that they were made for.
    pub leg_fraction: Option<f32>,
}

impl ClipList {
    /// Makes a list with a new id, of clips that were made for this rig.
    pub(super) fn new(clips: Vec<Clip>, made_for: &Rig) -> Self {
        Self {
            id: Uuid::new_v4(),
            clips,
            leg_fraction: made_for.leg_fraction(),
        }
    }
}

/// The clip lists that all characters share. The key has three parts:
///
/// 1. The id of the host's rig.
/// 2. The id of the file's rig, or for the host's own animation player a hash of its clips.
/// 3. The instance id of the file's root, which changes when the file is reloaded. It is nil for
///    an animation player.
pub(super) static CLIPS: Cache<(u64, u64, Uuid), ClipList> =
    Cache::sized("clips", |list| list.clips.iter().map(Clip::bytes).sum());

/// A loaded file's clips, retargeted to the host's rig. The result is cached. `path` names the file
/// in messages.
pub(super) fn retargeted_clips(
    host: &Arc<Rig>,
    file: &ModelResource,
    path: &Path,
) -> Result<Arc<ClipList>, Problem> {
    let problem = |kind: ProblemKind, reason: String| Problem::new(kind, path.display(), reason);

    let guard = file.data_ref();
    let Some(model) = guard.as_loaded_ref() else {
        let reason = "it is not loaded. Wait for it first.".to_owned();
        return Err(problem(ProblemKind::BadFile, reason));
    };
    let graph = &model.get_scene().graph;
    // `of_part` reads all of the file's nodes as one skeleton.
    let source = Skeleton::of_part(graph, graph.get_root())
        .map_err(|reason| problem(ProblemKind::BadFile, reason))?;

    let root_instance_id = graph[source.root()].instance_id().0;
    let cache_key = (host.id, source.rig.id, root_instance_id);
    CLIPS
        .get(cache_key, || {
            retarget(host, graph, &source, path).map(|clips| ClipList::new(clips, &source.rig))
        })
        .map_err(|reason| problem(ProblemKind::BonesDoNotMatch, reason))
}

/// The name for a file's only clip: the file's stem, or what follows the last `@` in it.
pub(super) fn clip_name_from_path(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.rsplit('@').next().unwrap_or_default().to_owned()
}

/// Adds a loaded file's clips, stopped, to the host's animation player, and returns their handles.
///
/// The player is made if the host has none. A clip replaces one of the same name, and plays if that
/// one did. The only clip of a file is named after the file: `hero@run.fbx` gives `run`.
pub fn add_clips(
    graph: &mut Graph,
    host: &Skeleton,
    file: &ModelResource,
    path: &Path,
) -> Result<Vec<Handle<Animation>>, Problem> {
    let list = retargeted_clips(&host.rig, file, path)?;
    let player = match find_player(graph, host.root()) {
        Some(player) => player,
        None => add_player(graph, host.root()),
    };
    let animations = graph[player].animations_mut().get_value_mut_silent();

    let mut handles = Vec::new();
    for clip in &list.clips {
        let mut animation = clip.for_instance(host);
        if list.clips.len() == 1 {
            animation.set_name(clip_name_from_path(path));
        }
        handles.push(add_or_replace(animations, animation));
    }
    Ok(handles)
}

/// Adds an empty animation player under `parent`.
fn add_player(graph: &mut Graph, parent: Handle<Node>) -> Handle<AnimationPlayer> {
    let player = AnimationPlayerBuilder::new(BaseBuilder::new().with_name("Clips")).build_node();
    add_child(graph, parent, player).transmute()
}

/// Adds a clip. If there is one of the same name, the new one takes over its handle, and is enabled
/// if that one was.
fn add_or_replace(clips: &mut AnimationContainer, mut clip: Animation) -> Handle<Animation> {
    let Some(handle) = find_by_exact_name(clips, clip.name()) else {
        return clips.add(clip);
    };
    clip.set_enabled(clips[handle].is_enabled());
    clips[handle] = clip;
    handle
}

/// Whether the node is of a kind that moves bones: an animation player or a state machine.
pub(crate) fn animates(node: &Node) -> bool {
    node.cast::<AnimationPlayer>().is_some()
        || node.cast::<AnimationBlendingStateMachine>().is_some()
}
