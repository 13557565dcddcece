//! Finds the chains of a body or an item. It gathers what only the scene knows, the model's clips
//! and the springs of a VRM file, and hands that to the search in `dollworks-core`.
//!
//! A chain is a line of bones that swings, such as a tail. The host is the character's body, and a
//! [`Fit`] matches an item's bones to the host's.

use crate::{
    import,
    pose::{clip, clip_set::ClipSet, clips},
    skeleton::Skeleton,
};
use dollworks_core::{
    rig::{Fit, Rig},
    springs::{Chains, ItemClip, Spring, VrmSource},
};
use fyrox::scene::graph::Graph;
use std::sync::Arc;

/// Finds the chains among a body's bones, and applies `settings` to them. Their problems have an
/// empty subject, the name of what they are about, since characters of different names share the
/// result.
pub(super) fn of_body(
    graph: &Graph,
    host: &Skeleton,
    clips: &ClipSet,
    settings: &[Spring],
) -> Arc<Chains> {
    // A bone that the body's own clips move, such as that of a wagging tail, is left to them.
    let animated_bones: Vec<_> = host
        .rig
        .joints()
        .filter(|&bone| clips.rotates_bone(bone))
        .collect();
    with_vrm(graph, host, |vrm| {
        dollworks_core::springs::of_body(&host.rig, vrm, &animated_bones, settings)
    })
}

/// Finds an item's chains on a host, with the item's clips that animate them. `part` is the item's
/// model in `graph`, and `name` is what a problem calls it.
pub(crate) fn of_item(
    host: &Rig,
    fit: &Fit,
    graph: &Graph,
    part: &Skeleton,
    name: &str,
) -> Arc<Chains> {
    let mut chains = with_vrm(graph, part, |vrm| {
        dollworks_core::springs::of_item(host, fit, vrm, name)
    });

    if !chains.is_empty()
        && let Some(player) = clips::find_player(graph, part.root())
    {
        let animations = graph[player].animations();
        // `source_bone_index` is an index in the item's rig.
        let source_bones: Vec<_> = chains
            .bones
            .iter()
            .map(|bone| bone.source_bone_index)
            .collect();
        let item_clips = clip::item_clips(animations.iter(), part, &source_bones);
        chains.clips = item_clips
            .into_iter()
            .map(|(name, clip)| ItemClip {
                name,
                clip: Arc::new(clip),
            })
            .collect();

        // Only a sole clip plays by default. An item that was cut out of a whole character still
        // has all of that character's clips, and should play none of them.
        let has_one_clip = animations.iter().count() == 1 && chains.clips.len() == 1;
        chains.default_clip_index = has_one_clip.then_some(0);
    }
    // Caches tell one set of chains from another by its id.
    Arc::new(chains.with_updated_id())
}

/// Calls `read` with the model's VRM spring data, or with `None` if it has none.
fn with_vrm<T>(graph: &Graph, model: &Skeleton, read: impl FnOnce(Option<VrmSource>) -> T) -> T {
    let json = model
        .nodes
        .iter()
        .find_map(|&node| import::declared_springs(&graph[node]));
    let node_names: Vec<_> = model.nodes.iter().map(|&node| graph[node].name()).collect();
    let vrm = json.map(|json| VrmSource {
        json,
        node_names: &node_names,
    });
    read(vrm)
}
