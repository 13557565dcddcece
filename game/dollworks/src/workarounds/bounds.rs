//! Fault: a skinned mesh is culled by its bind-pose box, placed by the mesh node's own transform, so
//! it vanishes once its bones have carried it away.
//!
//! That transform plays no part in drawing a skinned mesh, so we use it to put the box where we like.

use crate::math::{self, Mat4, Vec3};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        graph::Graph,
        mesh::{
            MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        node::Node,
    },
};
use std::sync::LazyLock;

/// How far a body may move before its bounds must follow, as a share of their radius.
pub(crate) const SLACK: f32 = 0.1;

/// The engine reads every vertex to find a new mesh's box, which `enclose` then stretches anyway. So a mesh
/// starts as a cube, and gets its real surfaces after that: `set_surfaces` keeps the box.
pub(crate) fn unit_box_mesh(base: BaseBuilder) -> MeshBuilder {
    static CUBE: LazyLock<SurfaceResource> =
        LazyLock::new(|| SurfaceResource::new_embedded(SurfaceData::make_cube(Mat4::identity())));
    MeshBuilder::new(base).with_surfaces(vec![SurfaceBuilder::new(CUBE.clone()).build()])
}

/// Makes the bounds of a mesh whose surfaces are all skinned hold this sphere. False if they cannot,
/// and the mesh is no longer culled.
pub(crate) fn enclose(
    graph: &mut Graph,
    mesh: Handle<Node>,
    world_centre: Vec3,
    world_radius: f32,
) -> bool {
    let Ok(node) = graph.try_get_node(mesh) else {
        return false;
    };
    /// A box is flat if its shortest side is under this share of its longest.
    const FLAT: f32 = 1e-3;
    let own = node.local_bounding_box();
    let half = own.half_extents();
    // Moving the node would move its children, and no scale gives a flat box any depth.
    if !node.children().is_empty() || half.min() <= half.max() * FLAT {
        graph[mesh].set_frustum_culling(false);
        return false;
    }
    let to_parent: Mat4 = math::inverse(&math::world_transform(graph, node.parent()));
    let longest_axis = (0..3)
        .map(|row| to_parent.fixed_view::<1, 3>(row, 0).norm())
        .fold(0.0, f32::max);
    let scale = half.map(|half| world_radius * longest_axis / half);
    let position = math::point(&to_parent, world_centre) - own.center().component_mul(&scale);
    let transform = graph[mesh].local_transform_mut();
    transform
        .set_position(position)
        .set_rotation(Default::default())
        .set_scale(scale);
    true
}
