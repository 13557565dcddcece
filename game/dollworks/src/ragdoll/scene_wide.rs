//! Blasts and rays that reach every character in a scene.

use super::{controller::RagdollController, shapes::LimbHit};
use crate::{character::capsule, crowd::Crowd, math::Vec3, ray::solids};
use dollworks_core::ragdoll::Blast;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// Makes every character that the blast reaches fall, and throws every corpse that it reaches. That
/// includes the members of each Crowd.
pub fn blast_all(graph: &mut Graph, blast: Blast) {
    for node in graph.linear_iter_mut() {
        if !node.has_scripts_assigned() || !node.is_globally_enabled() {
            continue;
        }
        if let Some(controller) = node.try_get_script_mut::<RagdollController>()
            && !controller.is_backstage()
        {
            controller.blast(blast);
        }
        if let Some(crowd) = node.try_get_script_mut::<Crowd>() {
            crowd.blast(&blast);
        }
    }
}

/// Finds the first character that a ray hits, living or dead, unless the level is in the way.
/// Returns its node, and where it is hit.
///
/// The character `except` is ignored. Pass the one who shoots, or `Handle::NONE`.
pub fn cast_ray_all(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
    except: Handle<Node>,
) -> Option<(Handle<Node>, LimbHit)> {
    let mortals = mortals(graph);
    let (character, controller, hit) = mortals
        .iter()
        .filter(|&&(character, _)| character != except)
        .filter_map(|&(character, controller)| {
            let hit = controller.cast_ray(graph, origin, direction, max_distance)?;
            Some((character, controller, hit))
        })
        .min_by(|(_, _, a), (_, _, b)| a.distance.total_cmp(&b.distance))?;

    // A wall is whatever the character's limbs would hit, apart from the capsules of characters.
    // `level` has the collision groups of those limbs. A shape that the ray starts in has a `toi` of 0.
    let is_on_character = |collider: Handle<Node>| {
        let mut characters = mortals
            .iter()
            .map(|&(character, _)| character)
            .chain([except]);
        characters.any(|character| capsule::is_collider_of(graph, collider, character))
    };
    let is_behind_wall = solids(graph, origin, direction, hit.distance, controller.level())
        .any(|wall| wall.toi > 0.0 && !is_on_character(wall.collider.to_base()));
    (!is_behind_wall).then_some((character, hit))
}

/// Each enabled node that has a ragdoll, with its controller.
fn mortals(graph: &Graph) -> Vec<(Handle<Node>, &RagdollController)> {
    graph
        .pair_iter()
        .filter(|(_, node)| node.has_scripts_assigned() && node.is_globally_enabled())
        .filter_map(|(character, node)| {
            Some((character, node.try_get_script::<RagdollController>()?))
        })
        .filter(|(_, controller)| !controller.is_backstage())
        .collect()
}
