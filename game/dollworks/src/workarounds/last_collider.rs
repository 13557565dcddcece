//! Fault: the physics' tree of colliders is corrupted by a step that takes it from three or more to exactly
//! one, and a later step panics. The end of a fall does that in a scene with only a floor.
//!
//! So a spare collider, which meets nothing, stays in such a scene for that one step.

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

const TAG: &str = "dollworks:spare";

pub(crate) fn is_spare(node: &Node) -> bool {
    node.tag() == TAG
}

/// Call it after removing colliders. `script` must call [`release`] on each tick.
pub(crate) fn add_spare(graph: &mut Graph, script: impl ScriptTrait) {
    let colliders = graph.pair_iter().filter(|(handle, node)| {
        node.cast::<Collider>().is_some() && math::is_active(graph, *handle)
    });
    let left: Vec<_> = colliders.map(|(_, node)| node.parent()).take(3).collect();
    // Of two, the game may remove one in this same tick.
    if !matches!(left.len(), 1 | 2) || left.iter().any(|&body| is_spare(&graph[body])) {
        return;
    }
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

/// The engine removes a node with no lifetime left after the tick's physics step. In a pause there is no step.
pub(crate) fn release(graph: &mut Graph, spare: Handle<Node>) {
    let lifetime = graph.physics.enabled.then_some(0.0);
    graph[spare].set_lifetime(lifetime);
}
