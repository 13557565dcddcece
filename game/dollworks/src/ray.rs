//! Casts rays against the colliders of a scene.

use crate::math::Vec3;
use dollworks_core::ray::RayHit;
use fyrox::{
    graph::SceneGraph,
    scene::{
        collider::{BitMask, ColliderShape, InteractionGroups},
        graph::{
            Graph,
            physics::{Intersection, RayCastOptions},
        },
    },
};

/// Finds the nearest collider along a ray that these groups would hit. Sensors, colliders that have
/// just been disabled, and a shape that the ray starts in do not count.
pub fn first_solid(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    length: f32,
    groups: InteractionGroups,
) -> Option<Intersection> {
    solids(graph, origin, direction, length, groups).find(|hit| hit.toi > 0.0)
}

/// Finds all the enabled colliders along a ray that are not sensors, nearest first. A shape that
/// the ray starts in is hit at a distance (`toi`) of 0.
pub(crate) fn solids(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    length: f32,
    groups: InteractionGroups,
) -> impl Iterator<Item = Intersection> {
    let ray = RayCastOptions {
        ray_origin: origin.into(),
        ray_direction: direction,
        max_len: length,
        groups,
        sort_results: true,
    };
    let mut hits = Vec::new();
    graph.physics.cast_ray(ray, &mut hits);
    hits.into_iter().filter(|hit| {
        graph
            .try_get(hit.collider)
            .is_ok_and(|collider| !collider.is_sensor() && collider.is_enabled())
    })
}

/// As [`first_solid`], but returns the [`RayHit`] that `dollworks-core` takes.
pub(crate) fn hit(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    length: f32,
    groups: InteractionGroups,
) -> Option<RayHit> {
    first_solid(graph, origin, direction, length, groups).map(as_ray_hit)
}

/// The nearest part of the level along a ray, among these collision groups. A capsule is taken to be a
/// character, and does not count.
pub(crate) fn level_hit(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    length: f32,
    level: BitMask,
) -> Option<RayHit> {
    let groups = InteractionGroups::new(BitMask::all(), level);
    let is_capsule =
        |hit: &Intersection| matches!(graph[hit.collider].shape(), ColliderShape::Capsule(_));
    solids(graph, origin, direction, length, groups)
        .find(|hit| hit.toi > 0.0 && !is_capsule(hit))
        .map(as_ray_hit)
}

/// A hit in the form that `dollworks-core` takes.
pub(crate) fn as_ray_hit(hit: Intersection) -> RayHit {
    RayHit {
        position: hit.position.coords,
        normal: hit.normal,
        distance: hit.toi,
    }
}
