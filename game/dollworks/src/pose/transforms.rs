//! Converts between the engine's transforms and poses.

use crate::math::{Quat, Vec3};
use dollworks_core::{
    animation::{LocalPose, Pivots},
    simd::{self, Affine},
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, transform::Transform},
};

/// A node's position, rotation and scale.
pub(crate) fn local_pose(transform: &Transform) -> LocalPose {
    LocalPose::new(
        **transform.position(),
        **transform.rotation(),
        **transform.scale(),
    )
}

/// Gives a transform a pose, and sets only the parts that differ. Setting an equal value would
/// still cut its link to the prefab.
pub(crate) fn apply(pose: &LocalPose, transform: &mut Transform) {
    if **transform.position() != pose.position {
        transform.set_position(pose.position);
    }
    if **transform.rotation() != pose.rotation {
        transform.set_rotation(pose.rotation);
    }
    if **transform.scale() != pose.scale {
        transform.set_scale(pose.scale);
    }
}

/// Gives a node a pose, unless it has it already. Each write costs the engine a message.
pub(crate) fn write(pose: &LocalPose, node: &mut Node) {
    if local_pose(node.local_transform()) != *pose {
        apply(pose, node.local_transform_mut());
        // This fills the engine's cached matrix, which is quicker while the node is in the CPU
        // cache.
        node.local_transform().matrix();
    }
}

/// Folds a transform's FBX-style pivots, offsets, and pre- and post-rotations into fixed matrices.
/// `None` for a transform that is only a position, a rotation and a scale.
pub(super) fn pivots(transform: &Transform) -> Option<Pivots> {
    let rotation_offset = **transform.rotation_offset();
    let rotation_pivot = **transform.rotation_pivot();
    let scaling_offset = **transform.scaling_offset();
    let scaling_pivot = **transform.scaling_pivot();
    let pre_rotation = **transform.pre_rotation();
    let post_rotation = **transform.post_rotation();

    let offsets = [
        rotation_offset,
        rotation_pivot,
        scaling_offset,
        scaling_pivot,
    ];
    if offsets == [Vec3::zeros(); 4] && [pre_rotation, post_rotation] == [Quat::identity(); 2] {
        return None;
    }
    let translate = |by: Vec3| Affine::from_translation(simd::vector(by).into());
    let rotate = |by: Quat| Affine::from_quat(simd::rotation(by));
    Some(Pivots {
        before_rotation: translate(rotation_offset + rotation_pivot) * rotate(pre_rotation),
        before_scale: rotate(post_rotation.inverse())
            * translate(scaling_offset + scaling_pivot - rotation_pivot),
        after_scale: translate(-scaling_pivot),
    })
}

/// Asks the processor for these nodes' transforms ahead of their use.
pub(crate) fn prefetch(graph: &Graph, nodes: impl IntoIterator<Item = Handle<Node>>) {
    for node in nodes {
        if let Ok(node) = graph.try_get_node(node) {
            dollworks_core::prefetch::value(node.local_transform());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pivots_give_the_engines_matrix() {
        let mut transform = Transform::identity();
        transform
            .set_position(Vec3::new(1.0, 2.0, 3.0))
            .set_rotation(Quat::from_euler_angles(0.3, 0.5, 0.7))
            .set_scale(Vec3::new(1.5, 0.5, 2.0));
        assert!(pivots(&transform).is_none());

        transform
            .set_pre_rotation(Quat::from_euler_angles(1.0, 0.0, 0.2))
            .set_post_rotation(Quat::from_euler_angles(0.0, 0.8, 0.1))
            .set_rotation_offset(Vec3::x())
            .set_rotation_pivot(Vec3::y())
            .set_scaling_offset(Vec3::z())
            .set_scaling_pivot(Vec3::new(0.1, 0.2, 0.3));
        let ours = pivots(&transform)
            .unwrap()
            .transform(&local_pose(&transform));
        assert!((simd::matrix(ours) - transform.matrix()).amax() < 1e-5);
    }
}
