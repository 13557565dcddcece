//! Samples a clip for a falling body to follow.

use super::{buffer::LocalPose, repertoire::Repertoire};
use crate::math::{self, Mat4};
use fyrox::{graph::SceneGraph, scene::graph::Graph};

/// A clip's length in seconds, and a way to get each bone's world transform at a time in it. The model's root stays
/// where it is now.
pub(crate) fn guide(
    graph: &Graph,
    repertoire: &Repertoire,
    name: &str,
) -> Result<(f32, impl FnMut(f32) -> Vec<Mat4> + Send + use<>), String> {
    let (clip, host) = (repertoire.find(name)?, &repertoire.host);
    let (rig, root) = (host.rig.clone(), math::world_transform(graph, host.root()));
    let local = |&node| {
        graph
            .try_get_node(node)
            .map(|node| LocalPose::of(node.local_transform()))
            .unwrap_or_default()
    };
    let mut locals: Vec<_> = host.nodes.iter().map(local).collect();
    Ok((clip.length(), move |time: f32| {
        clip.pose(time.min(clip.length()), &mut locals);
        let mut world: Vec<Mat4> = Vec::with_capacity(locals.len());
        for (bone, local) in rig.bones.iter().zip(&locals) {
            world.push(
                bone.parent
                    .map_or(root, |parent| world[parent] * local.matrix()),
            );
        }
        world
    }))
}
