//! Finds, adds and chooses the clips of the engine's animation player.

use super::{clip::Clip, retarget::retarget};
use crate::{
    cache::Cache,
    problem::{Problem, ProblemKind, listed},
    rig::{
        Rig, Skeleton, names,
        nodes::{add_child, own_nodes},
        origin,
    },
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
        .then(|| own_nodes(graph, character))?;
    own.into_iter()
        .find(|&node| graph[node].cast::<AnimationPlayer>().is_some())
        .map(|node| node.transmute())
}

/// Letter case is ignored, and so is the `Armature|` that exporters put before a name.
pub fn find_clip(clips: &AnimationContainer, name: &str) -> Result<Handle<Animation>, String> {
    let exact = clips.pair_iter().find(|(_, clip)| clip.name() == name);
    let similar = || {
        clips
            .pair_iter()
            .find(|(_, clip)| names::key(clip.name()) == names::key(name))
    };
    let found = exact.or_else(similar).map(|(handle, _)| handle);
    found.ok_or_else(|| no_such_clip(name, clips.iter().map(|clip| clip.name().into()).collect()))
}

/// The message's list is cut short, so the clips that are like `name` come first.
pub(super) fn no_such_clip(name: &str, mut clips: Vec<String>) -> String {
    const ALIKE: f64 = 0.8;
    clips.sort_by_cached_key(|clip| {
        strsim::jaro_winkler(&names::key(clip), &names::key(name)) < ALIKE
    });
    format!(
        "there is no clip \"{name}\". Choose from {}.",
        listed(clips)
    )
}

/// Enables one clip, and disables all the others. `Handle::NONE` disables them all.
pub fn play_only(clips: &mut AnimationContainer, chosen: Handle<Animation>) {
    for (handle, clip) in clips.pair_iter_mut() {
        clip.set_enabled(handle == chosen);
    }
}

/// Plays only `next`, from its start. `Handle::NONE` plays nothing.
pub(crate) fn switch(graph: &mut Graph, player: Handle<AnimationPlayer>, next: Handle<Animation>) {
    // A ragdoll switches the player off, and its bones must lie where they fell.
    if graph[player].is_enabled() && graph[player].is_auto_apply() {
        rest_before(graph, player, next);
    }
    let clips = graph[player].animations_mut().get_value_mut_silent();
    play_only(clips, next);
    clips
        .try_get_mut(next)
        .into_iter()
        .for_each(|clip| _ = clip.rewind());
}

/// Puts back to rest what the enabled clips move and `next` does not. It would otherwise stay in mid-move.
fn rest_before(graph: &mut Graph, player: Handle<AnimationPlayer>, next: Handle<Animation>) {
    let moved = |clip: &Animation| -> Vec<_> {
        let tracks = clip.tracks_data().data_ref();
        let tracks = tracks
            .as_loaded_ref()
            .into_iter()
            .flat_map(|data| data.tracks());
        tracks
            .filter_map(|track| {
                Some((
                    clip.track_bindings().get(&track.id())?.target(),
                    track.value_binding().clone(),
                ))
            })
            .collect()
    };
    let clips = graph[player].animations();
    let (kept, mut left) = (
        clips.try_get(next).map(moved).unwrap_or_default(),
        clips
            .iter()
            .filter(|clip| clip.is_enabled())
            .flat_map(moved)
            .collect::<Vec<_>>(),
    );
    left.retain(|target| !kept.contains(target));
    for (node, binding) in left {
        let Ok(node) = graph.try_get_node_mut(node) else {
            continue;
        };
        let Some(rest) = origin::with(node, |_, graph, source| {
            graph[source].local_transform().clone()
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

pub(super) static CLIPS: Cache<(u64, u64, Uuid), Vec<Clip>> = Cache::new();

/// A loaded file's clips, for the host's bones.
pub(super) fn retargeted(
    host: &Rig,
    file: &ModelResource,
    path: &Path,
) -> Result<Arc<Vec<Clip>>, Problem> {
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
        .get(key, || retarget(host, graph, &source, path))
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
    let clips = retargeted(&host.rig, file, path)?;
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
