//! Keeps a physics step from leaving a scene with exactly one collider.
//!
//! Fault: the physics' tree of colliders is corrupted by a step that takes it from three or more to
//! exactly one, and a later step panics. Removing a ragdoll does that in a scene with only a floor.
//!
//! So a spare collider, which collides with nothing, stays in such a scene for that one step.

use super::slots;
use crate::math;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        base::BaseBuilder,
        collider::{BitMask, Collider, ColliderBuilder, ColliderShape, InteractionGroups},
        graph::Graph,
        node::Node,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
    },
    script::ScriptTrait,
};

/// The tag of the rigid body that holds the spare collider.
const TAG: &str = "dollworks:spare";

/// Whether a node is the rigid body that [`add_spare`] made.
pub(crate) fn is_spare(node: &Node) -> bool {
    node.tag() == TAG
}

/// Adds the spare collider if the scene needs one. Call it after removing colliders.
///
/// `script` is put on the spare body, and must call [`release`] on each tick.
pub(crate) fn add_spare(graph: &mut Graph, script: impl ScriptTrait) {
    if !needs_spare(graph) {
        return;
    }
    // The body must come before its collider in the graph's pool, or the collider joins the physics
    // a tick late. `lowest_first` returns free handles of that pool, in order.
    let [body, collider] = slots::lowest_first(graph, 2)[..] else {
        return;
    };

    let base = BaseBuilder::new()
        .with_name("Spare body")
        .with_tag(TAG.into())
        .with_script(script);
    graph.add_node_at_handle(
        RigidBodyBuilder::new(base)
            .with_body_type(RigidBodyType::Static)
            .build_node(),
        body,
    );

    let shape = ColliderBuilder::new(BaseBuilder::new().with_name("Spare shape"))
        .with_shape(ColliderShape::ball(0.01))
        .with_collision_groups(InteractionGroups::new(BitMask::none(), BitMask::none()));
    graph.add_node_at_handle(shape.build_node(), collider);
    graph.link_nodes(collider, body);

    graph.update_hierarchical_data_for_descendants(body);
    release(graph, body);
}

/// Whether the scene is down to one or two active colliders, of which none is a spare. Two count,
/// since the game may remove one of them in this same tick.
fn needs_spare(graph: &Graph) -> bool {
    let colliders = graph.pair_iter().filter(|(handle, node)| {
        node.cast::<Collider>().is_some() && math::is_active(graph, *handle)
    });
    // Finding a third is enough to know that there are more than two.
    let bodies: Vec<_> = colliders.map(|(_, node)| node.parent()).take(3).collect();
    matches!(bodies.len(), 1 | 2) && !bodies.iter().any(|&body| is_spare(&graph[body]))
}

/// Has the engine remove the spare body after the next physics step.
///
/// The engine removes a node with no lifetime left after the tick's step. While the physics is
/// paused there is no step, so the spare's lifetime is then unlimited.
pub(crate) fn release(graph: &mut Graph, spare: Handle<Node>) {
    let lifetime = graph.physics.enabled.then_some(0.0);
    graph[spare].set_lifetime(lifetime);
}
