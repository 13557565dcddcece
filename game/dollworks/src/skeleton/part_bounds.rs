//! Keeps the bounds of a bound part around its host, wherever the part's own nodes are.

use super::search::Skeleton;
use crate::{
    math::{self, Mat4},
    workarounds::bounds,
};
use dollworks_core::rig::Fit;
use fyrox::{
    core::{pool::Handle, variable::mark_inheritable_properties_non_modified},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

pub(super) struct PartBounds {
    host: Skeleton,
    /// The radius of the bounds, divided by that of the host's.
    growth: f32,
    /// Each mesh, and the sphere that its bounds last held, in the space of the mesh's parent.
    meshes: Vec<(Handle<Node>, Option<Mat4>)>,
}

impl PartBounds {
    pub fn new(
        graph: &mut Graph,
        host: Skeleton,
        fit: &Fit,
        meshes: impl Iterator<Item = Handle<Node>>,
    ) -> Self {
        // The bounds are placed by the mesh's transform. Only a file can give that back after a save.
        let (from_file, made_in_scene): (Vec<_>, Vec<_>) =
            meshes.partition(|&mesh| graph[mesh].resource().is_some());
        made_in_scene
            .into_iter()
            .for_each(|mesh| _ = graph[mesh].set_frustum_culling(false));
        // A part may be larger than its host, as wings are.
        let growth = 1.0 + fit.part.reach().1 * fit.scale / host.rig.reach().1.max(f32::EPSILON);
        Self {
            host,
            growth,
            meshes: from_file.into_iter().map(|mesh| (mesh, None)).collect(),
        }
    }

    pub fn follow(&mut self, graph: &mut Graph) {
        let (centre, radius) = self.host.world_reach(graph);
        let radius = radius * self.growth;
        let sphere = Mat4::new_scaling(radius).append_translation(&centre);
        // The engine adds the bones' last places to the bounds. After a jump, they are set again in the next tick.
        let middle = graph.try_get_node(self.host.middle());
        let has_jumped = middle.is_ok_and(|bone| (bone.global_position() - centre).norm() > radius);
        for (mesh, held) in &mut self.meshes {
            let Ok(node) = graph.try_get_node(*mesh) else {
                continue;
            };
            let parent = math::world_transform(graph, node.parent());
            let is_near = |held: &Mat4| {
                let held = parent * held;
                (math::position(&held) - centre).norm() + (math::scale(&held) - radius).abs()
                    < bounds::SLACK * radius
            };
            if node.frustum_culling() && !held.as_ref().is_some_and(is_near) {
                *held = (!has_jumped).then(|| math::inverse(&parent) * sphere);
                if bounds::enclose(graph, *mesh, centre, radius) {
                    mark_inheritable_properties_non_modified(
                        graph[*mesh].local_transform_mut(),
                        &[],
                    );
                }
            }
        }
    }
}
