//! Blasts and rays that reach every character in a scene.

use super::{controller::RagdollController, shapes::LimbHit};
use crate::math::Vec3;
use dollworks_core::ragdoll::Blast;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Makes every character that the blast reaches fall, and throws every corpse that it reaches.
pub fn blast_all(graph: &mut Graph, blast: Blast) {
    for node in graph.linear_iter_mut() {
        if node.is_globally_enabled()
            && let Some(controller) = node.try_get_script_mut::<RagdollController>()
        {
            controller.blast(blast);
        }
    }
}

/// Finds the first character that a ray hits, living or dead. Returns its node, and where it is
/// hit.
///
/// The character `except` is ignored. Pass the one who shoots, or `Handle::NONE`.
pub fn cast_ray_all(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
    except: Handle<Node>,
) -> Option<(Handle<Node>, LimbHit)> {
    graph
        .pair_iter()
        .filter(|(character, node)| *character != except && node.is_globally_enabled())
        .filter_map(|(character, node)| {
            let controller = node.try_get_script::<RagdollController>()?;
            let hit = controller.cast_ray(graph, origin, direction, max_distance)?;
            Some((character, hit))
        })
        .min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
}
