//! Keeps a character's meshes from being frustum-culled, wherever its bones take them.
//!
//! A skeleton's nodes, and its rig's `bones`, list every node of the model in the same order, its
//! meshes too. A "spring chain" is a run of swinging bones that an item brings, as a cape does.

use crate::{math::Vec3, skeleton::Skeleton, springs::item_bones, workarounds::bounds};
use dollworks_core::rig::BoneKind;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};

/// The tag of the meshes that are being worn, and of the helper nodes that they need.
pub(super) const WORN_TAG: &str = "dollworks:worn";

/// Returns the centre and the radius, in world space, of a sphere that holds the body in any pose,
/// along with the longest spring chain that it wears.
pub(super) fn bounding_sphere(graph: &Graph, skeleton: &Skeleton) -> (Vec3, f32) {
    let (world_centre, world_body_radius) = skeleton.world_bounding_sphere(graph);

    let (_, model_body_radius) = skeleton.rig.reach();
    let model_body_radius = model_body_radius.max(f32::EPSILON);
    // `kept_on` lists the bones that each worn item has added to the skeleton.
    // `max_tail_distance` is measured from the sphere's centre.
    let model_dressed_radius = item_bones::kept_on(graph, skeleton)
        .map(|kept| kept.chains.max_tail_distance(&skeleton.rig))
        .fold(model_body_radius, f32::max);

    (
        world_centre,
        world_body_radius * model_dressed_radius / model_body_radius,
    )
}

/// Moves the bounds of the worn meshes to where the body is now, and those of the body's meshes too
/// if `with_body` is set. Returns how far the hips may move, in metres, before this is needed
/// again.
pub(crate) fn refresh_bounds(graph: &mut Graph, skeleton: &Skeleton, with_body: bool) -> f32 {
    let (centre, radius) = bounding_sphere(graph, skeleton);

    let mut meshes: Vec<_> = graph[skeleton.root()]
        .children()
        .iter()
        .copied()
        .filter(|&child| graph[child].tag() == WORN_TAG)
        .collect();
    if with_body {
        // The first node is the model's root.
        meshes.extend_from_slice(&skeleton.nodes[1..]);
    }
    meshes.retain(|&node| graph.try_get_node(node).is_ok_and(is_skinned_mesh));

    for mesh in meshes {
        // `enclose` moves a mesh's bounds by moving its node. If that node is also a joint, the
        // vertices that are skinned to it would move too.
        if is_also_joint(skeleton, mesh) {
            graph[mesh].set_frustum_culling(false);
        } else {
            bounds::enclose(graph, mesh, centre, radius);
            // The engine's update would miss a mesh that was put on in this tick, in a freed slot.
            graph.update_hierarchical_data_for_descendants(mesh);
        }
    }
    // `SLACK` is the fraction of the radius that the body may move within its bounds.
    radius * bounds::SLACK
}

/// Whether a node is a mesh whose surfaces all have bones.
fn is_skinned_mesh(node: &Node) -> bool {
    node.cast::<Mesh>().is_some_and(|mesh| {
        mesh.surfaces()
            .iter()
            .all(|surface| !surface.bones().is_empty())
    })
}

fn is_also_joint(skeleton: &Skeleton, mesh: Handle<Node>) -> bool {
    let rig = &skeleton.rig;
    rig.meshes()
        .any(|bone| skeleton.nodes[bone] == mesh && rig.bones[bone].kind == BoneKind::Joint)
}
