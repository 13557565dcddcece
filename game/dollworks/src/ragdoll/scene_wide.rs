//! Blasts and rays that reach every character in a scene.

use super::{controller::RagdollController, shapes::LimbHit};
use crate::math::Vec3;
use dollworks_core::ragdoll::Blast;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Fells every character that the blast reaches, and throws every corpse.
pub fn blast_all(graph: &mut Graph, blast: Blast) {
    let nodes = graph
        .linear_iter_mut()
        .filter(|node| node.is_globally_enabled());
    for controller in nodes.filter_map(|node| node.try_get_script_mut::<RagdollController>()) {
        controller.blast(blast);
    }
}

/// The first character that a ray meets, living or dead, and where. `except` is for the one who shoots.
pub fn cast_ray_all(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
    except: Handle<Node>,
) -> Option<(Handle<Node>, LimbHit)> {
    let nodes = graph
        .pair_iter()
        .filter(|(handle, node)| *handle != except && node.is_globally_enabled());
    let hits = nodes.filter_map(|(handle, node)| {
        Some((
            handle,
            node.try_get_script::<RagdollController>()?.cast_ray(
                graph,
                origin,
                direction,
                max_distance,
            )?,
        ))
    });
    hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
}
