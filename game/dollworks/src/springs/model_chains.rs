//! Finds the chains of a body or an item from its nodes: its clips, and the springs of a VRM file.

use crate::pose::clips;
use crate::{
    import::{self},
    pose::{clip, clip_set::ClipSet},
    skeleton::Skeleton,
};
use dollworks_core::{
    rig::{Fit, Rig},
    springs::{Chains, ItemClip, Spring, VrmSource},
};
use fyrox::scene::graph::Graph;
use std::sync::Arc;

/// A body's own chains. Their problems have no subject.
pub(super) fn of_body(
    graph: &Graph,
    host: &Skeleton,
    clips: &ClipSet,
    settings: &[Spring],
) -> Arc<Chains> {
    let turned: Vec<_> = host
        .rig
        .joints()
        .filter(|&bone| clips.turns(bone))
        .collect();
    with_vrm(graph, host, |vrm| {
        dollworks_core::springs::of_body(&host.rig, vrm, &turned, settings)
    })
}

/// An item's chains on a host. `part` is the item's model in `graph`, and `name` is what a problem calls it.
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
        let bones: Vec<_> = chains.bones.iter().map(|bone| bone.source).collect();
        let clips = clip::item_clips(animations.iter(), part, &bones);
        chains.clips = clips
            .into_iter()
            .map(|(name, clip)| ItemClip {
                name,
                clip: Arc::new(clip),
            })
            .collect();
        // An item that is cut out of a whole character has that one's many clips, and plays none by default.
        let has_one_clip = animations.iter().count() == 1 && chains.clips.len() == 1;
        chains.clip = has_one_clip.then_some(0);
    }
    Arc::new(chains.sealed())
}

fn with_vrm<T>(graph: &Graph, model: &Skeleton, read: impl FnOnce(Option<VrmSource>) -> T) -> T {
    let json = model
        .nodes
        .iter()
        .find_map(|&node| import::declared_springs(&graph[node]));
    let node_names: Vec<_> = model.nodes.iter().map(|&node| graph[node].name()).collect();
    read(json.map(|json| VrmSource {
        json,
        node_names: &node_names,
    }))
}
