//! Presses hair under a hat, so that none comes through it.
//!
//! All of it works in form space: upright, facing +Z, standing on Y = 0 and 1.7 m tall.

use super::{anatomy::Anatomy, mesh_query::MeshQuery, rebuild::rebuild, welded_mesh::WeldedMesh};
use crate::{
    math::{self, Quat, Vec3},
    rig::{Role, SkinnedSurface, Sockets},
};
use std::f32::consts::TAU;

/// How far pressed hair stays under the hat, as a fraction of the hat's distance from the middle
/// of the head. It allows for the flat faces between the points that are pressed.
const GAP: f32 = 0.05;
/// A face of the hat that is nearer than this fraction of the skull's least radius is inside the
/// head, as the floor of a closed hat is.
const MIN_HAT_DISTANCE: f32 = 0.7;
/// Hair within these angles of the hat's edge, in radians, is pressed by this fraction of the way.
/// It would otherwise bulge out round the edge.
const FALLOFF: [(f32, f32); 2] = [(0.12, 1.0), (0.26, 0.5)];
/// The number of rays round each point, at each of those angles.
const RAYS_ROUND: usize = 6;

/// Returns `hair` with each point moved towards the middle of the head until it is under `hat`, or
/// `None` if none has to move. Both are bound to the bones of `body`.
pub fn press_under_hat(
    body: &Anatomy,
    hair: &[SkinnedSurface],
    hat: &[SkinnedSurface],
) -> Option<Vec<SkinnedSurface>> {
    let skull = Sockets::of(&body.rig)?.on(body.rig.humanoid.bone(Role::Head)?)?;
    let centre = math::point(&body.model_to_form, skull.origin);
    let radii = skull.half_extents * math::scale(&body.model_to_form);
    let hat = WeldedMesh::weld(body, hat);
    let hat = MeshQuery::new(&hat.points, &hat.triangles)?;

    // How far out hair may be in a direction, if the hat is nearer than `radius` there.
    let start = MIN_HAT_DISTANCE * radii.min();
    let limit = |direction: Vec3, radius: f32| {
        let length = (radius / (1.0 - GAP) - start).max(0.0);
        let hit = hat
            .hits(centre + direction * start, direction, length)
            .next()?;
        Some((start + hit.distance) * (1.0 - GAP))
    };

    let mut mesh = WeldedMesh::weld(body, hair);
    let original_points = mesh.points.clone();
    for point in &mut mesh.points {
        let radius = (*point - centre).norm();
        let Some(direction) = math::direction(*point - centre) else {
            continue;
        };

        let mut pressed = limit(direction, radius).unwrap_or(radius);
        // Hair that is not under the hat stays outside the skull.
        let on_skull = 1.0 / direction.component_div(&radii).norm() / (1.0 - GAP);
        for (angle, strength) in FALLOFF {
            let tilted = Quat::new(math::perpendicular(direction) * angle) * direction;
            for ray in 0..RAYS_ROUND {
                let round = Quat::new(direction * TAU * ray as f32 / RAYS_ROUND as f32);
                if let Some(limit) = limit(round * tilted, radius) {
                    pressed = pressed.min(radius + (limit.max(on_skull) - radius) * strength);
                }
            }
        }
        if pressed < radius {
            *point = centre + direction * pressed;
        }
    }

    if mesh.points == original_points {
        return None;
    }
    rebuild(body, hair, &original_points, &mesh).ok()
}
