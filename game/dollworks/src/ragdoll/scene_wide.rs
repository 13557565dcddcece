//! Blasts, rays and shapes that reach every character in a scene.

use super::{controller::RagdollController, shapes::LimbHit, sweeps::SweptPath};
use crate::{
    character::capsule,
    crowd::Crowd,
    math::{self, Vec3},
    ray::solids,
};
use dollworks_core::ragdoll::{Blast, Capsule};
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

    let is_behind_wall = is_wall_between(graph, &mortals, except, controller, origin, hit.point);
    (!is_behind_wall).then_some((character, hit))
}

/// Finds each character that a shape touches as each of its ends goes straight from one place to another.
/// Returns their nodes, and where each is first touched, the earliest first. The level does not stop it.
///
/// The character `except` is ignored. A shape that is not made of numbers touches none.
pub fn sweep_all(
    graph: &Graph,
    from: Capsule,
    to: Capsule,
    except: Handle<Node>,
) -> Vec<(Handle<Node>, LimbHit)> {
    let path = SweptPath::new(vec![from, to]);
    let mut touches: Vec<_> = mortals(graph)
        .into_iter()
        .filter(|&(character, _)| character != except)
        .filter_map(|(character, controller)| {
            Some((character, path.first_touch(graph, controller)?))
        })
        .collect();
    touches.sort_by(|(_, a), (_, b)| a.progress.total_cmp(&b.progress));
    touches
        .into_iter()
        .map(|(character, touch)| (character, touch.hit))
        .collect()
}

/// Finds each character that a shape overlaps, but for `except`. Returns their nodes, each with the limb that
/// is nearest to the shape's middle.
pub fn overlap_all(
    graph: &Graph,
    shape: Capsule,
    except: Handle<Node>,
) -> Vec<(Handle<Node>, LimbHit)> {
    sweep_all(graph, shape, shape, except)
}

/// Whether the level is between an attacker's point and its victim's. A wall is whatever the `victim`'s
/// limbs would hit, apart from the capsules of characters.
pub(super) fn is_wall_between(
    graph: &Graph,
    mortals: &[(Handle<Node>, &RagdollController)],
    attacker: Handle<Node>,
    victim: &RagdollController,
    from: Vec3,
    to: Vec3,
) -> bool {
    let Some(direction) = math::direction(to - from) else {
        return false;
    };
    let is_on_character = |collider: Handle<Node>| {
        let mut characters = mortals
            .iter()
            .map(|&(character, _)| character)
            .chain([attacker]);
        characters.any(|character| capsule::is_collider_of(graph, collider, character))
    };
    // A shape that the ray starts in has a `toi` of 0.
    solids(graph, from, direction, (to - from).norm(), victim.level())
        .any(|wall| wall.toi > 0.0 && !is_on_character(wall.collider.to_base()))
}

/// Each enabled node that has a ragdoll, with its controller.
pub(super) fn mortals(graph: &Graph) -> Vec<(Handle<Node>, &RagdollController)> {
    graph
        .pair_iter()
        .filter(|(_, node)| node.has_scripts_assigned() && node.is_globally_enabled())
        .filter_map(|(character, node)| {
            Some((character, node.try_get_script::<RagdollController>()?))
        })
        .filter(|(_, controller)| !controller.is_backstage())
        .collect()
}
