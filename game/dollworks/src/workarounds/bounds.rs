//! Keeps the bounding box of a skinned mesh round its bones.
//!
//! Fault: the engine culls a skinned mesh by its bind-pose box, placed by the mesh node's
//! transform, so the mesh vanishes once its bones have carried it away.
//!
//! That transform plays no part in drawing a skinned mesh, so we use it to move and scale the box.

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

/// How far a character may move before its bounds must follow, as a fraction of their radius.
pub(crate) const SLACK: f32 = 0.1;

/// A box counts as flat if its shortest side is at most this fraction of its longest.
const MAX_FLAT_RATIO: f32 = 1e-3;

/// Starts a mesh as a unit cube, to be given its real surfaces once it is built.
///
/// The engine reads every vertex to find a new mesh's box, which [`enclose`] then stretches anyway.
/// Starting as a cube saves that work, since `set_surfaces` keeps the box.
pub(crate) fn unit_box_mesh(base: BaseBuilder) -> MeshBuilder {
    static CUBE: LazyLock<SurfaceResource> =
        LazyLock::new(|| SurfaceResource::new_embedded(SurfaceData::make_cube(Mat4::identity())));
    MeshBuilder::new(base).with_surfaces(vec![SurfaceBuilder::new(CUBE.clone()).build()])
}

/// Makes the bounds of a mesh whose surfaces are all skinned hold this sphere. If they cannot, it
/// switches off the mesh's frustum culling and returns false.
pub(crate) fn enclose(
    graph: &mut Graph,
    mesh: Handle<Node>,
    world_centre: Vec3,
    world_radius: f32,
) -> bool {
    let Ok(node) = graph.try_get_node(mesh) else {
        return false;
    };
    let local_box = node.local_bounding_box();
    let half_extents = local_box.half_extents();

    // Moving the node would move its children, and no scale gives a flat box any depth.
    let is_flat = half_extents.min() <= half_extents.max() * MAX_FLAT_RATIO;
    if !node.children().is_empty() || is_flat {
        graph[mesh].set_frustum_culling(false);
        return false;
    }

    let world_to_parent: Mat4 = math::inverse(&math::world_transform(graph, node.parent()));
    // The parent's scale may differ by axis, so take the axis along which the sphere is widest.
    let max_scale = (0..3)
        .map(|row| world_to_parent.fixed_view::<1, 3>(row, 0).norm())
        .fold(0.0, f32::max);
    let scale = half_extents.map(|half_extent| world_radius * max_scale / half_extent);
    let position =
        math::point(&world_to_parent, world_centre) - local_box.center().component_mul(&scale);

    let transform = graph[mesh].local_transform_mut();
    transform
        .set_position(position)
        .set_rotation(Default::default())
        .set_scale(scale);
    true
}
