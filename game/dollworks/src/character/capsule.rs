//! Finds the rigid body with which a game moves a character, and tells it from the level.

use crate::math::{self, Vec3};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape},
        graph::Graph,
        node::Node,
        rigidbody::RigidBody,
    },
};

/// The node to move or remove in order to move or remove a whole character. That is the rigid body
/// with a capsule that it is a child of, if it is, or else the character's own node.
pub(crate) fn top_node(graph: &Graph, character: Handle<Node>) -> Handle<Node> {
    parent_capsule_body(graph, character).unwrap_or(character)
}

/// Moves a character, or the capsule that carries it, by an offset in the world.
pub(crate) fn move_character(graph: &mut Graph, character: Handle<Node>, world_offset: Vec3) {
    let mover = top_node(graph, character);
    let to_parent = math::inverse(&math::world_transform(graph, graph[mover].parent()));
    graph[mover]
        .local_transform_mut()
        .offset(to_parent.transform_vector(&world_offset));
}

/// The character's parent, if that is a rigid body with a capsule collider, as a game's character
/// controller is. The capsule tells it from a lift or a boat that carries the character.
pub(crate) fn parent_capsule_body(graph: &Graph, character: Handle<Node>) -> Option<Handle<Node>> {
    let parent = graph[character].parent();
    if graph.try_get_of_type::<RigidBody>(parent).is_err() {
        return None;
    }
    let has_capsule = colliders(graph, parent)
        .into_iter()
        .any(|node| matches!(graph[node].as_collider().shape(), ColliderShape::Capsule(_)));
    has_capsule.then_some(parent)
}

/// The colliders that are children of `body`.
pub(crate) fn colliders(graph: &Graph, body: Handle<Node>) -> Vec<Handle<Node>> {
    graph[body]
        .children()
        .iter()
        .copied()
        .filter(|&child| graph[child].cast::<Collider>().is_some())
        .collect()
}

/// Whether a collider is the character's own: on its capsule, or on a rigid body under its node.
pub(crate) fn is_collider_of(
    graph: &Graph,
    collider: Handle<Node>,
    character: Handle<Node>,
) -> bool {
    graph.is_valid_handle(character)
        && (math::ancestors(graph, collider).any(|node| node == character)
            || parent_capsule_body(graph, character) == Some(graph[collider].parent()))
}
