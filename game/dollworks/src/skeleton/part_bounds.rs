//! Keeps the culling bounds of a bound part around its host, wherever the part's nodes are.
//!
//! The engine places a skinned mesh's bounds by the mesh node's transform, which plays no part in
//! drawing it. So that transform is moved along with the host: see [`bounds::enclose`].
//!
//! A "part" is a model, such as a coat, that is skinned to the bones of a "host" character.

use super::search::Skeleton;
use crate::{
    math::{self, Mat4, Vec3},
    workarounds::bounds,
};
use dollworks_core::rig::Fit;
use fyrox::{
    core::{pool::Handle, variable::mark_inheritable_properties_non_modified},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// The culling bounds of one part's meshes.
pub(super) struct PartBounds {
    host: Skeleton,
    /// The radius of the part's bounds, divided by that of the host's.
    radius_factor: f32,
    meshes: Vec<MeshBounds>,
}

struct MeshBounds {
    node: Handle<Node>,
    /// The sphere that the bounds were last set to hold, as a transform of the unit sphere into the
    /// space of the mesh's parent. `None` if they must be set in the next tick.
    local_sphere: Option<Mat4>,
}

impl PartBounds {
    /// Takes charge of the bounds of `meshes`. Those that come from no file are never culled.
    pub fn new(
        graph: &mut Graph,
        host: Skeleton,
        fit: &Fit,
        meshes: impl Iterator<Item = Handle<Node>>,
    ) -> Self {
        // Moving a mesh's bounds overwrites its node's transform. After a save, only the mesh's
        // model file can give the original transform back.
        let mut from_file = Vec::new();
        for node in meshes {
            if graph[node].resource().is_some() {
                from_file.push(MeshBounds {
                    node,
                    local_sphere: None,
                });
            } else {
                graph[node].set_frustum_culling(false);
            }
        }

        // A part may reach beyond its host, as wings do, so its radius is added to the host's.
        //
        // `fit.part` is the part's rig, and `reach` gives a rig's bounding radius in its model's
        // units. `fit.scale` is the host's size divided by the part's.
        let (_, part_radius) = fit.part.reach();
        let (_, host_radius) = host.rig.reach();
        let radius_factor = 1.0 + part_radius * fit.scale / host_radius.max(f32::EPSILON);

        Self {
            host,
            radius_factor,
            meshes: from_file,
        }
    }

    /// Moves the bounds of each mesh that the host has moved too far from. Call it on each tick.
    pub fn follow(&mut self, graph: &mut Graph) {
        let (centre, host_radius) = self.host.world_bounding_sphere(graph);
        let radius = host_radius * self.radius_factor;
        let world_sphere = Mat4::new_scaling(radius).append_translation(&centre);

        // The engine extends the bounds to the bones' global positions, which are a tick old. After
        // a teleport that makes the bounds too large, so they are set again in the next tick.
        // The centre node is the bone in the middle of the body: on a humanoid, the hips.
        let are_globals_far_behind = graph
            .try_get_node(self.host.centre_node())
            .is_ok_and(|bone| (bone.global_position() - centre).norm() > radius);

        for mesh in &mut self.meshes {
            let Ok(node) = graph.try_get_node(mesh.node) else {
                continue;
            };
            let parent_to_world = math::world_transform(graph, node.parent());
            let is_up_to_date = mesh
                .local_sphere
                .is_some_and(|sphere| is_within_slack(&(parent_to_world * sphere), centre, radius));
            if !node.frustum_culling() || is_up_to_date {
                continue;
            }

            mesh.local_sphere = if are_globals_far_behind {
                None
            } else {
                Some(math::inverse(&parent_to_world) * world_sphere)
            };
            if bounds::enclose(graph, mesh.node, centre, radius) {
                // A transform that counts as unmodified is taken from the file again after a load.
                let transform = graph[mesh.node].local_transform_mut();
                mark_inheritable_properties_non_modified(transform, &[]);
            }
        }
    }
}

/// Whether `sphere`, a transform of the unit sphere, is close to the one of `centre` and `radius`.
fn is_within_slack(sphere: &Mat4, centre: Vec3, radius: f32) -> bool {
    let centre_error = (math::position(sphere) - centre).norm();
    let radius_error = (math::scale(sphere) - radius).abs();
    centre_error + radius_error < bounds::SLACK * radius
}
