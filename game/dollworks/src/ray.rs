//! Rays against the physics of a scene.

use crate::math::Vec3;
use fyrox::{
    graph::SceneGraph,
    scene::{
        collider::InteractionGroups,
        graph::{
            Graph,
            physics::{Intersection, RayCastOptions},
        },
    },
};

/// The nearest thing along a ray that these groups would hit. Sensors, and a shape that the ray
/// starts in, do not count.
pub fn first_solid(
    graph: &Graph,
    origin: Vec3,
    direction: Vec3,
    length: f32,
    groups: InteractionGroups,
) -> Option<Intersection> {
    let ray = RayCastOptions {
        ray_origin: origin.into(),
        ray_direction: direction,
        max_len: length,
        groups,
        sort_results: true,
    };
    let mut hits = Vec::new();
    graph.physics.cast_ray(ray, &mut hits);
    hits.into_iter()
        .find(|hit| hit.toi > 0.0 && graph.try_get(hit.collider).is_ok_and(|collider| !collider.is_sensor()))
}
